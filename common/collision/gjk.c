// The distance algorithm of Gilbert, Johnson and Keerthi (1988), in doubles, since one shape may be 10 km long and the
// other 2 mm. It runs on the cores, which are the shapes without their radii.
#include "collision/gjk.h"

#include <string.h>

#include "core/assert.h"

constexpr int MAX_ITERATIONS = 32;
constexpr int MAX_DESCENT_STEPS = 6;
constexpr float CONTACT_TOLERANCE = 1e-4f;    // metres: a sweep ends this close
constexpr double MIN_DISTANCE = 1e-6;         // metres: below it, the direction between two cores is noise
constexpr double MAX_WARM_START_DEPTH = 0.01; // metres: a warm start with less penetration is near the optimum

void tw_convex_transform(tw_convex *convex, tw_mat3 rotation, tw_vec3 translation)
{
    for (uint32_t i = 0; i < convex->count; i++)
        convex->points[i] = tw_add(tw_transform(rotation, convex->points[i]), translation);
}

tw_bounds tw_convex_get_bounds(const tw_convex *convex)
{
    return tw_bounds_expand(tw_bounds_from_points(convex->points, convex->count), convex->radius);
}

static inline uint32_t find_support(const tw_convex *convex, tw_point direction)
{
    uint32_t best = 0;
    double max_projection = tw_point_dot(tw_vec3_to_point(convex->points[0]), direction);
    for (uint32_t i = 1; i < convex->count; i++) {
        double projection = tw_point_dot(tw_vec3_to_point(convex->points[i]), direction);
        best = projection > max_projection ? i : best;
        max_projection = projection > max_projection ? projection : max_projection;
    }
    return best;
}

typedef struct {
    const tw_convex *a, *b;
    tw_point offset; // of b
} shape_pair;

// A point of b minus a point of a. Their Minkowski difference holds the origin if the two overlap.
typedef struct {
    tw_point position;
    uint32_t index_a, index_b;
} simplex_vertex;

static inline simplex_vertex make_vertex(const shape_pair *pair, uint32_t index_a, uint32_t index_b)
{
    return (simplex_vertex){
        tw_point_sub(tw_translate(pair->offset, pair->b->points[index_b]), tw_vec3_to_point(pair->a->points[index_a])),
        index_a, index_b};
}

static inline simplex_vertex find_min_vertex(const shape_pair *pair, tw_point direction)
{
    return make_vertex(pair, find_support(pair->a, direction), find_support(pair->b, tw_point_scale(direction, -1)));
}

// Up to three vertices, and the point in their hull that is nearest to the origin.
typedef struct {
    simplex_vertex vertices[3];
    double weights[3];
    uint32_t count;
    tw_point nearest;
    double distance_squared;
} simplex;

// Replaces `best` if it is empty or `nearest` is nearer. Zeroing the unused vertices would cost as much as the test.
static inline void keep_nearer(simplex *best, tw_point nearest, uint32_t count, const simplex_vertex *const vertices[],
                               const double weights[])
{
    double distance_squared = tw_point_dot(nearest, nearest);
    if (best->count && !(distance_squared < best->distance_squared))
        return;
    for (uint32_t i = 0; i < count; i++) {
        best->vertices[i] = *vertices[i];
        best->weights[i] = weights[i];
    }
    best->count = count;
    best->nearest = nearest;
    best->distance_squared = distance_squared;
}

static inline void test_edge(simplex *best, const simplex_vertex *p, const simplex_vertex *q)
{
    tw_point edge = tw_point_sub(q->position, p->position);
    double projection = -tw_point_dot(p->position, edge), length_squared = tw_point_dot(edge, edge);
    if (!(projection > 0 && projection < length_squared))
        return;
    double t = projection / length_squared;
    keep_nearer(best, tw_point_add_scaled(p->position, edge, t), 2, (const simplex_vertex *[]){p, q},
                (double[]){1 - t, t});
}

static inline void test_triangle(simplex *best, const simplex_vertex *p, const simplex_vertex *q,
                                 const simplex_vertex *r)
{
    tw_point base = p->position, to_q = tw_point_sub(q->position, base), to_r = tw_point_sub(r->position, base);
    tw_point normal = tw_point_cross(to_q, to_r);
    // Barycentric coordinates, times `scale`.
    double u = tw_point_dot(tw_point_cross(to_r, base), normal), v = tw_point_dot(tw_point_cross(base, to_q), normal);
    double scale = tw_point_dot(normal, normal);
    if (!(u >= 0 && v >= 0 && u + v <= scale && scale > 1e-22 * tw_point_dot(to_q, to_q) * tw_point_dot(to_r, to_r)))
        return;
    double inverse = 1 / scale;
    keep_nearer(best, tw_point_scale(normal, tw_point_dot(base, normal) * inverse), 3,
                (const simplex_vertex *[]){p, q, r}, (double[]){1 - (u + v) * inverse, u * inverse, v * inverse});
}

// Whether the origin is in the tetrahedron of a triangle and an apex on the origin's side of it.
static bool encloses_origin(const simplex_vertex triangle[3], tw_point apex)
{
    double first = tw_point_dot(tw_point_cross(triangle[0].position, triangle[1].position), apex);
    double second = tw_point_dot(tw_point_cross(triangle[1].position, triangle[2].position), apex);
    double third = tw_point_dot(tw_point_cross(triangle[2].position, triangle[0].position), apex);
    double base = tw_point_dot(tw_point_cross(triangle[0].position, triangle[1].position), triangle[2].position);
    return first * base <= 0 && second * base <= 0 && third * base <= 0;
}

static void test_features(simplex *best, const simplex_vertex *added, const simplex_vertex *others, uint32_t count)
{
    keep_nearer(best, added->position, 1, &added, (double[]){1});
    for (uint32_t i = 0; i < count; i++) {
        test_edge(best, added, &others[i]);
        for (uint32_t j = 0; j < i; j++)
            test_triangle(best, added, &others[i], &others[j]);
    }
}

// A simplex cache is the vertex count, and then the two point indices of each vertex.
constexpr int COUNT_BITS = 2;
constexpr int INDEX_BITS = 5;
constexpr int INDEX_MASK = (1 << INDEX_BITS) - 1;
static_assert(TW_MAX_PART_VERTICES <= 1 << INDEX_BITS, "a point's index must fit");

static uint32_t pack_simplex(const simplex *result)
{
    uint32_t bits = 0;
    for (uint32_t i = result->count; i-- > 0;)
        bits = (bits << INDEX_BITS | result->vertices[i].index_b) << INDEX_BITS | result->vertices[i].index_a;
    return bits << COUNT_BITS | result->count;
}

static simplex_vertex unpack_vertex(const shape_pair *pair, uint32_t bits)
{
    return make_vertex(pair, TW_MIN(bits & INDEX_MASK, pair->a->count - 1),
                       TW_MIN(bits >> INDEX_BITS & INDEX_MASK, pair->b->count - 1));
}

static void init_simplex(const shape_pair *pair, tw_point direction, uint32_t packed, simplex *result)
{
    simplex_vertex vertices[3];
    uint32_t count = packed % (1 << COUNT_BITS);
    packed >>= COUNT_BITS;
    result->count = 0;
    for (uint32_t i = 0; i < TW_MAX(count, 1); i++) {
        vertices[i] = count ? unpack_vertex(pair, packed >> 2 * INDEX_BITS * i) : find_min_vertex(pair, direction);
        test_features(result, &vertices[i], vertices, i);
    }
}

// Refines `result`, and stops early once the cores are provably over `max_distance` apart. False if they overlap.
static bool run_gjk(const shape_pair *pair, double max_distance, simplex *result)
{
    for (int step = 0; step < MAX_ITERATIONS && result->distance_squared > MIN_DISTANCE * MIN_DISTANCE; step++) {
        simplex_vertex added = find_min_vertex(pair, result->nearest);
        double previous = result->distance_squared, lower_bound = tw_point_dot(added.position, result->nearest);
        if (previous - lower_bound <= 1e-9 * previous ||
            (lower_bound > 0 && lower_bound * lower_bound > max_distance * max_distance * previous))
            break;
        uint32_t count = result->count;
        simplex_vertex old[3];
        memcpy(old, result->vertices, sizeof old);
        if (count == 3 && encloses_origin(old, added.position))
            return false;
        test_features(result, &added, old, count);
        if (!(result->distance_squared < previous))
            break;
    }
    return result->distance_squared > MIN_DISTANCE * MIN_DISTANCE;
}

// A direction, and the distance between the cores along it.
typedef struct {
    tw_point normal;
    double distance;
} separating_axis;

static void test_axis(const shape_pair *pair, tw_point direction, separating_axis *best)
{
    double distance_squared = tw_point_dot(direction, direction);
    if (!(distance_squared > 1e-30))
        return;
    tw_point normal = tw_point_scale(direction, 1 / sqrt(distance_squared));
    double distance = tw_point_dot(find_min_vertex(pair, normal).position, normal);
    if (distance > best->distance)
        *best = (separating_axis){normal, distance};
}

static void test_faces(const shape_pair *pair, const tw_convex *convex, double sign, separating_axis *best)
{
    for (const uint32_t *i = convex->indices, *end = i ? i + 3 * convex->triangle_count : i; i < end; i += 3) {
        tw_point p = tw_vec3_to_point(convex->points[i[0]]);
        tw_point normal = tw_point_cross(tw_point_sub(tw_vec3_to_point(convex->points[i[1]]), p),
                                         tw_point_sub(tw_vec3_to_point(convex->points[i[2]]), p));
        test_axis(pair, tw_point_scale(normal, sign), best);
    }
}

static tw_point get_segment(const tw_convex *convex)
{
    return tw_point_sub(tw_vec3_to_point(convex->points[convex->count - 1]), tw_vec3_to_point(convex->points[0]));
}

static separating_axis find_initial_axis(const shape_pair *pair, tw_point warm_start)
{
    separating_axis best = {{0, 1, 0}, -INFINITY};
    test_axis(pair, warm_start, &best);
    if (best.distance > -MAX_WARM_START_DEPTH)
        return best;
    test_faces(pair, pair->a, 1, &best);
    test_faces(pair, pair->b, -1, &best);
    if (!pair->a->triangle_count && !pair->b->triangle_count) { // points and segments separate at right angles
        tw_point a = get_segment(pair->a), b = get_segment(pair->b), longer = pair->a->count > 1 ? a : b;
        test_axis(pair, tw_point_cross(a, b), &best);
        test_axis(pair, tw_point_cross(longer, (tw_point){0, 0, 1}), &best);
        test_axis(pair, tw_point_cross(longer, (tw_point){1, 0, 0}), &best);
    }
    test_axis(pair, (tw_point){0, 1, 0}, &best);
    return best;
}

// Moving b out along any axis and running GJK there gives an axis with no more penetration than that.
static separating_axis find_penetration_axis(const shape_pair *pair, tw_point warm_start, simplex *result)
{
    separating_axis best = find_initial_axis(pair, warm_start);
    for (int descent = 0; descent < MAX_DESCENT_STEPS; descent++) {
        shape_pair separated = {pair->a, pair->b,
                                tw_point_add_scaled(pair->offset, best.normal, 1e-4 - 1.01 * TW_MIN(best.distance, 0))};
        double previous = best.distance;
        init_simplex(&separated, best.normal, 0, result);
        if (run_gjk(&separated, INFINITY, result))
            test_axis(pair, result->nearest, &best);
        if (best.distance < previous + 1e-6)
            break;
    }
    return best;
}

static tw_separation find_separation(const tw_convex *a, const tw_convex *b, tw_vec3 offset, tw_separation warm_start,
                                     float max_distance)
{
    TW_ASSERT(a->count > 0 && b->count > 0);
    shape_pair pair = {a, b, tw_vec3_to_point(offset)};
    simplex result;
    init_simplex(&pair, tw_vec3_to_point(warm_start.normal), warm_start.simplex_cache, &result);
    separating_axis axis;
    if (run_gjk(&pair, TW_MAX(max_distance, 0) + a->radius + b->radius, &result)) {
        axis.distance = sqrt(result.distance_squared);
        axis.normal = tw_point_scale(result.nearest, 1 / axis.distance);
    } else {
        axis = find_penetration_axis(&pair, tw_vec3_to_point(warm_start.normal), &result);
    }
    tw_point point = tw_point_scale(axis.normal, a->radius);
    for (uint32_t i = 0; i < result.count; i++)
        point = tw_point_add_scaled(point, tw_vec3_to_point(a->points[result.vertices[i].index_a]), result.weights[i]);
    return (tw_separation){(float)(axis.distance - a->radius - b->radius), tw_point_to_vec3(axis.normal),
                           tw_point_to_vec3(point), pack_simplex(&result)};
}

tw_separation tw_convex_get_separation(const tw_convex *a, const tw_convex *b, float max_distance)
{
    return find_separation(a, b, (tw_vec3){}, (tw_separation){}, max_distance);
}

// Conservative advancement: the plane through the nearest points separates the shapes until b has crossed the gap.
tw_sweep tw_convex_sweep(const tw_convex *a, const tw_convex *b, tw_vec3 translation, tw_separation warm_start,
                         float max_distance)
{
    tw_sweep sweep = {.separation = find_separation(a, b, (tw_vec3){}, warm_start, max_distance)};
    float tolerance = CONTACT_TOLERANCE + 3e-7f * tw_length(translation);
    for (int step = 0;; step++) {
        float closing = -tw_dot(translation, sweep.separation.normal);
        if (!(closing > 0) || sweep.separation.distance > closing * (1 - sweep.fraction))
            return sweep;
        sweep.hit = sweep.separation.distance <= tolerance || step == MAX_ITERATIONS;
        if (sweep.hit)
            return sweep;
        sweep.fraction += (sweep.separation.distance - tolerance / 2) / closing;
        sweep.separation = find_separation(a, b, tw_scale(translation, sweep.fraction), sweep.separation, max_distance);
    }
}
