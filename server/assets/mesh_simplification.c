// Edge collapse by quadric error (Garland and Heckbert, 1997), with each new point set so that the volume is kept
// (Lindstrom and Turk, 1998). Draft follows volume, which is why a general simplifier will not do.
#include <string.h>

#include "assets/mesh_pipeline.h"
#include "core/assert.h"

constexpr double EDGE_LENGTH_WEIGHT = 1e-6;   // of the length to the fourth power, in an edge's cost
constexpr double MIN_NORMAL_COSINE = 0.1;     // between a face's normals before and after a collapse
constexpr uint32_t MIN_PROGRESS_DIVISOR = 50; // a pass that removes less than 1/50 of the faces has stalled

// The sum of squared distances from some planes: the upper triangle of a 4 x 4 matrix.
typedef struct {
    double term[10];
} quadric;

typedef struct {
    uint32_t kept, dropped;
} edge_collapse;

typedef struct {
    tw_surface *surface;
    quadric *quadrics;
    tw_buckets corners; // by point, each as 3 x face + corner
    bool *is_locked;    // already changed in this pass, so its list of corners is stale
    uint32_t live_faces;
} mesh_simplifier;

static void add_plane(quadric *q, tw_point area, tw_point point)
{
    tw_point n = tw_point_normalize(area);
    double plane[4] = {n.x, n.y, n.z, -tw_point_dot(n, point)}, weight = tw_point_length(area), *term = q->term;
    for (int i = 0; i < 4; i++)
        for (int j = i; j < 4; j++)
            *term++ += (i == j ? 1 : 2) * weight * plane[i] * plane[j];
}

static double evaluate_quadric(const quadric *q, tw_point p)
{
    const double *t = q->term;
    return p.x * (t[0] * p.x + t[1] * p.y + t[2] * p.z + t[3]) + p.y * (t[4] * p.y + t[5] * p.z + t[6]) +
           p.z * (t[7] * p.z + t[8]) + t[9];
}

static quadric add_quadrics(const quadric *a, const quadric *b)
{
    quadric sum;
    for (size_t k = 0; k < TW_COUNT(sum.term); k++)
        sum.term[k] = a->term[k] + b->term[k];
    return sum;
}

static double choose_position(const mesh_simplifier *simplifier, uint32_t a, uint32_t b, tw_point *position)
{
    tw_point from = simplifier->surface->points.items[a], to = simplifier->surface->points.items[b];
    quadric both = add_quadrics(&simplifier->quadrics[a], &simplifier->quadrics[b]);
    const double fractions[] = {0.5, 0, 1};
    double min_error = INFINITY, length_squared = tw_point_dot(tw_point_sub(to, from), tw_point_sub(to, from));
    for (size_t i = 0; i < TW_COUNT(fractions); i++) {
        double error = evaluate_quadric(&both, tw_point_lerp(from, to, fractions[i]));
        if (error < min_error || i == 0) {
            min_error = error;
            *position = tw_point_lerp(from, to, fractions[i]);
        }
    }
    return min_error + EDGE_LENGTH_WEIGHT * length_squared * length_squared; // on a flat region, short edges go first
}

// Moves `position` to where the volume is unchanged. Returns false if a face would flip.
static bool preserve_volume(const mesh_simplifier *simplifier, edge_collapse edge, tw_point *position)
{
    const tw_point *points = simplifier->surface->points.items;
    tw_point gradient = {};
    double volume_loss = 0; // three times the volume, as `gradient` is three times its derivative
    bool is_unflipped = true;
    const uint32_t ends[2] = {edge.kept, edge.dropped};
    for (int end = 0; end < 2; end++)
        for (uint32_t index = simplifier->corners.first[ends[end]]; index < simplifier->corners.first[ends[end] + 1];
             index++) {
            const tw_face *face = &simplifier->surface->faces.items[simplifier->corners.items[index] / 3];
            if (tw_face_is_collapsed(face))
                continue;
            uint32_t i = face->corner[1] == ends[end] ? 1 : face->corner[2] == ends[end] ? 2 : 0;
            uint32_t b = face->corner[(i + 1) % 3], c = face->corner[(i + 2) % 3];
            if (b == ends[!end] || c == ends[!end])
                continue; // it vanishes, and `position` is in its plane
            tw_point before = tw_face_get_area_vector(simplifier->surface, face),
                     after = tw_get_area_vector(*position, points[b], points[c]);
            volume_loss += tw_point_dot(before, tw_point_sub(points[b], *position));
            gradient = tw_point_add(gradient, after);
            is_unflipped = is_unflipped && tw_point_dot(before, after) >=
                                               MIN_NORMAL_COSINE * tw_point_length(before) * tw_point_length(after);
        }
    double edge_length = tw_point_length(tw_point_sub(points[edge.kept], points[edge.dropped]));
    if (fabs(volume_loss) < edge_length * tw_point_length(gradient))
        *position = tw_point_add(*position, tw_point_scale(gradient, volume_loss / tw_point_dot(gradient, gradient)));
    return is_unflipped;
}

static void collapse_edge(mesh_simplifier *simplifier, edge_collapse edge, tw_point position)
{
    simplifier->surface->points.items[edge.kept] = position;
    simplifier->quadrics[edge.kept] =
        add_quadrics(&simplifier->quadrics[edge.kept], &simplifier->quadrics[edge.dropped]);
    for (uint32_t index = simplifier->corners.first[edge.dropped]; index < simplifier->corners.first[edge.dropped + 1];
         index++) {
        tw_face *face = &simplifier->surface->faces.items[simplifier->corners.items[index] / 3];
        if (tw_face_is_collapsed(face))
            continue;
        for (int i = 0; i < 3; i++)
            face->corner[i] = face->corner[i] == edge.dropped ? edge.kept : face->corner[i];
        simplifier->live_faces -= tw_face_is_collapsed(face);
    }
    simplifier->is_locked[edge.kept] = simplifier->is_locked[edge.dropped] = true;
}

static tw_buckets sort_corners_by_point(const tw_surface *surface)
{
    uint32_t count = 3 * surface->faces.count, *points TW_AUTO_FREE = TW_NEW(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        points[i] = surface->faces.items[i / 3].corner[i % 3];
    tw_buckets corners = tw_sort_into_buckets(points, count, surface->points.count);
    return corners;
}

// A positive float's leading bits increase with its value, and this many resolve costs to 1 part in 32.
constexpr int RANK_BITS = 13;

static uint32_t get_cost_rank(double cost)
{
    float positive = cost > 0 ? (float)TW_MIN(cost, 1e30) : 0;
    uint32_t bits;
    memcpy(&bits, &positive, sizeof bits);
    return bits >> (31 - RANK_BITS);
}

// Collapses the cheapest edges that share no point.
static void run_pass(mesh_simplifier *simplifier, uint32_t max_faces, bool may_flip_faces)
{
    simplifier->corners = sort_corners_by_point(simplifier->surface);
    memset(simplifier->is_locked, 0, simplifier->surface->points.count * sizeof *simplifier->is_locked);
    TW_ARRAY(edge_collapse) edges TW_AUTO_FREE = {};
    tw_id_array ranks TW_AUTO_FREE = {};
    tw_point position;
    TW_EACH (face, simplifier->surface->faces)
        for (int i = 0; i < 3; i++) {
            uint32_t a = face->corner[i], b = face->corner[(i + 1) % 3];
            if (a < b) {
                TW_PUSH(edges, (edge_collapse){a, b});
                TW_PUSH(ranks, get_cost_rank(choose_position(simplifier, a, b, &position)));
            }
        }
    tw_buckets by_cost TW_CLEANUP(tw_buckets_clear) = tw_sort_into_buckets(ranks.items, ranks.count, 1 << RANK_BITS);
    for (uint32_t i = 0; i < (edges.count + 2) / 3 && simplifier->live_faces > max_faces; i++) {
        edge_collapse edge = edges.items[by_cost.items[i]];
        if (simplifier->is_locked[edge.kept] || simplifier->is_locked[edge.dropped])
            continue;
        choose_position(simplifier, edge.kept, edge.dropped, &position);
        if (preserve_volume(simplifier, edge, &position) || may_flip_faces)
            collapse_edge(simplifier, edge, position);
    }
    tw_buckets_clear(&simplifier->corners);
    uint32_t kept = 0;
    TW_EACH (face, simplifier->surface->faces)
        if (!tw_face_is_collapsed(face))
            simplifier->surface->faces.items[kept++] = *face;
    simplifier->live_faces = simplifier->surface->faces.count = kept;
}

void tw_simplify_surface(tw_surface *surface, uint32_t max_faces)
{
    TW_ASSERT(max_faces >= 4);
    if (surface->faces.count <= max_faces)
        return;
    double volume = tw_surface_get_volume(surface);
    tw_point centroid = tw_surface_get_centroid(surface);
    TW_EACH (point, surface->points)
        *point = tw_point_sub(*point, centroid); // for the quadrics' precision

    uint32_t count = surface->points.count;
    mesh_simplifier simplifier = {surface, TW_NEW(quadric, count), .is_locked = TW_NEW(bool, count),
                                  .live_faces = surface->faces.count};
    TW_EACH (face, surface->faces)
        for (uint32_t i = 0; i < 3; i++)
            add_plane(&simplifier.quadrics[face->corner[i]], tw_face_get_area_vector(surface, face),
                      tw_face_get_point(surface, face, i));
    for (bool has_stalled = false; simplifier.live_faces > max_faces;) {
        uint32_t before = simplifier.live_faces;
        run_pass(&simplifier, max_faces, has_stalled);
        has_stalled = simplifier.live_faces > before - before / MIN_PROGRESS_DIVISOR;
    }
    free(simplifier.quadrics);
    free(simplifier.is_locked);
    tw_surface_drop_unused_points(surface);
    tw_surface_fit(surface, volume, centroid);
}
