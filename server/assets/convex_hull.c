// Quickhull (Barber, Dobkin and Huhdanpaa, 1996), always adding the furthest point, so that it can stop at any size.
// Which side of a face a point lies on is decided exactly, on a grid of integers.
#include "assets/mesh_pipeline.h"
#include "core/assert.h"

// Three differences on this grid multiply within an int64.
constexpr double GRID_STEPS = 1 << 19;
// A point that is outside by less than this does not become a vertex.
constexpr double TOLERANCE_STEPS = 24;
constexpr double RADIUS_PRIORITY_WEIGHT = 2e-3;
constexpr double PLATE_HALF_THICKNESS = 1e-3; // of the diagonal, for coplanar points

typedef struct {
    uint32_t corner[3];
    int64_t normal[3];
    double inverse_length; // of the normal
    bool is_removed;
} facet;

// A point that lies outside a facet.
typedef struct {
    uint32_t point, facet;
    double priority;
} outside_point;

typedef struct {
    tw_point *grid; // integers, relative to the centre of the points
    uint32_t count;
    TW_ARRAY(facet) facets;
    TW_ARRAY(outside_point) outside_points;
    tw_id_array visible_facets;
} hull_builder;

static int64_t get_height(const hull_builder *builder, const facet *f, uint32_t point)
{
    tw_point d = tw_point_sub(builder->grid[point], builder->grid[f->corner[0]]);
    return f->normal[0] * (int64_t)d.x + f->normal[1] * (int64_t)d.y + f->normal[2] * (int64_t)d.z;
}

// Of points about equally far out, this prefers the ends of an edge to its midpoint, which would leave slivers.
static double get_priority(const hull_builder *builder, uint32_t point, double distance)
{
    return distance > TOLERANCE_STEPS ? distance + RADIUS_PRIORITY_WEIGHT / GRID_STEPS *
                                                       tw_point_dot(builder->grid[point], builder->grid[point])
                                      : 0;
}

static void add_facet(hull_builder *builder, uint32_t a, uint32_t b, uint32_t c)
{
    tw_point n = tw_point_scale(tw_get_area_vector(builder->grid[a], builder->grid[b], builder->grid[c]),
                                2); // exact: it is under 2^53
    TW_PUSH(builder->facets,
            (facet){{a, b, c}, {(int64_t)n.x, (int64_t)n.y, (int64_t)n.z}, 1 / tw_point_length(n), false});
}

// Assigns the point to the facet, from `first` on, that it is furthest above.
static outside_point assign_point(const hull_builder *builder, uint32_t point, uint32_t first)
{
    outside_point result = {.point = point};
    double furthest = 0;
    for (uint32_t i = first; i < builder->facets.count; i++) {
        double distance =
            (double)get_height(builder, &builder->facets.items[i], point) * builder->facets.items[i].inverse_length;
        if (distance > furthest) {
            furthest = distance;
            result.facet = i;
        }
    }
    result.priority = get_priority(builder, point, furthest);
    return result;
}

// Finds up to four points, each furthest from the span of the previous ones, and returns their count.
static uint32_t find_simplex(const hull_builder *builder, uint32_t corners[4], tw_point *normal)
{
    tw_point origin = {}, line_direction = {};
    for (uint32_t found = 0; found < 4; found++) {
        double best = 0;
        for (uint32_t i = 0; i < builder->count; i++) {
            tw_point d = tw_point_sub(builder->grid[i], origin);
            double distance = found == 3 ? fabs(tw_point_dot(d, *normal))
                                         : tw_point_length(found == 2 ? tw_point_cross(d, line_direction) : d);
            if (get_priority(builder, i, distance) > best) {
                best = get_priority(builder, i, distance);
                corners[found] = i;
            }
        }
        if (best == 0)
            return found;
        origin = builder->grid[corners[0]];
        tw_point direction = tw_point_sub(builder->grid[corners[found]], origin);
        if (found == 1)
            line_direction = tw_point_normalize(direction);
        if (found == 2)
            *normal = tw_point_normalize(tw_point_cross(line_direction, direction));
    }
    return 4;
}

static void add_simplex(hull_builder *builder, const uint32_t c[4], tw_point normal)
{
    bool is_above = tw_point_dot(tw_point_sub(builder->grid[c[3]], builder->grid[c[0]]), normal) > 0;
    uint32_t second = c[is_above ? 2 : 1], third = c[is_above ? 1 : 2];
    add_facet(builder, c[0], second, third);
    add_facet(builder, second, c[0], c[3]);
    add_facet(builder, third, second, c[3]);
    add_facet(builder, c[0], third, c[3]);
    for (uint32_t i = 0; i < builder->count; i++) {
        outside_point assigned = assign_point(builder, i, 0);
        if (assigned.priority > 0)
            TW_PUSH(builder->outside_points, assigned);
    }
}

static bool has_visible_edge(const hull_builder *builder, uint32_t from, uint32_t to)
{
    TW_EACH (index, builder->visible_facets)
        for (int i = 0; i < 3; i++)
            if (builder->facets.items[*index].corner[i] == from &&
                builder->facets.items[*index].corner[(i + 1) % 3] == to)
                return true;
    return false;
}

static void add_vertex(hull_builder *builder, uint32_t point)
{
    uint32_t first_new = builder->facets.count, kept = 0;
    builder->visible_facets.count = 0;
    for (uint32_t i = 0; i < first_new; i++)
        if (!builder->facets.items[i].is_removed && get_height(builder, &builder->facets.items[i], point) > 0) {
            builder->facets.items[i].is_removed = true;
            TW_PUSH(builder->visible_facets, i);
        }
    TW_EACH (index, builder->visible_facets)
        for (int i = 0; i < 3; i++) {
            uint32_t from = builder->facets.items[*index].corner[i],
                     to = builder->facets.items[*index].corner[(i + 1) % 3];
            if (!has_visible_edge(builder, to, from))
                add_facet(builder, from, to, point);
        }
    TW_EACH (old, builder->outside_points) {
        outside_point updated =
            builder->facets.items[old->facet].is_removed ? assign_point(builder, old->point, first_new) : *old;
        if (updated.priority > 0)
            builder->outside_points.items[kept++] = updated;
    }
    builder->outside_points.count = kept;
}

static hull_builder create_builder(const tw_point *points, uint32_t count)
{
    tw_point_bounds bounds = tw_get_point_bounds(points, count);
    tw_point centre = tw_point_lerp(bounds.min, bounds.max, 0.5);
    double per_metre = GRID_STEPS / TW_MAX(tw_get_bounds_diagonal(bounds), 1e-12);
    hull_builder builder = {.grid = TW_NEW(tw_point, count), .count = count};
    for (uint32_t i = 0; i < count; i++) {
        tw_point p = tw_point_scale(tw_point_sub(points[i], centre), per_metre);
        builder.grid[i] = (tw_point){rint(p.x), rint(p.y), rint(p.z)};
    }
    return builder;
}

// `normal` is left zero for collinear points.
static tw_surface run_quickhull(const tw_point *points, uint32_t count, uint32_t max_vertices, tw_point *normal)
{
    hull_builder builder = create_builder(points, count);
    uint32_t simplex[4] = {};
    if (find_simplex(&builder, simplex, normal) == 4)
        add_simplex(&builder, simplex, *normal);
    for (uint32_t corners = 4; corners < max_vertices && builder.outside_points.count; corners++) {
        const outside_point *best = builder.outside_points.items;
        TW_EACH (other, builder.outside_points)
            best = other->priority > best->priority ? other : best;
        add_vertex(&builder, best->point);
    }
    tw_surface hull = {.points = {tw_duplicate(points, count, sizeof *points), count, count}};
    TW_EACH (f, builder.facets)
        if (!f->is_removed)
            TW_PUSH(hull.faces, (tw_face){{f->corner[0], f->corner[1], f->corner[2]}, TW_BODY_COLOUR});
    tw_surface_drop_unused_points(&hull);
    free(builder.grid);
    free(builder.facets.items);
    free(builder.outside_points.items);
    free(builder.visible_facets.items);
    return hull;
}

// A vertex that lies on the opposite edge of its face, whose normal is therefore unreliable, or UINT32_MAX.
static uint32_t find_redundant_vertex(const tw_surface *hull)
{
    double min_height = TOLERANCE_STEPS / GRID_STEPS * tw_get_bounds_diagonal(tw_surface_get_bounds(hull));
    TW_EACH (face, hull->faces)
        for (uint32_t i = 0; i < 3; i++) {
            tw_point corner = tw_face_get_point(hull, face, i);
            tw_point a = tw_point_sub(tw_face_get_point(hull, face, i + 1), corner),
                     b = tw_point_sub(tw_face_get_point(hull, face, i + 2), corner);
            if (tw_point_dot(a, b) < 0 &&
                tw_point_length(tw_point_cross(a, b)) < min_height * tw_point_length(tw_point_sub(a, b)))
                return face->corner[i];
        }
    return UINT32_MAX;
}

static tw_surface build_hull(const tw_point *points, uint32_t count, uint32_t max_vertices, tw_point *normal)
{
    tw_surface hull = run_quickhull(points, count, max_vertices, normal);
    for (uint32_t redundant; (redundant = find_redundant_vertex(&hull)) != UINT32_MAX;) {
        hull.points.items[redundant] = hull.points.items[--hull.points.count];
        tw_surface rebuilt = run_quickhull(hull.points.items, hull.points.count, max_vertices, normal);
        tw_surface_clear(&hull);
        hull = rebuilt;
    }
    return hull;
}

tw_surface tw_build_convex_hull(const tw_point *points, uint32_t count, uint32_t max_vertices)
{
    TW_ASSERT(max_vertices >= 4);
    tw_point normal = {};
    tw_surface hull = build_hull(points, count, max_vertices, &normal);
    if (hull.faces.count || tw_point_length(normal) == 0)
        return hull;
    tw_surface_clear(&hull);
    tw_point half =
        tw_point_scale(normal, PLATE_HALF_THICKNESS * tw_get_bounds_diagonal(tw_get_point_bounds(points, count)));
    tw_point *plate TW_AUTO_FREE = TW_NEW(tw_point, 2 * (size_t)count);
    for (uint32_t i = 0; i < count; i++) {
        plate[2 * i] = tw_point_add(points[i], half);
        plate[2 * i + 1] = tw_point_sub(points[i], half);
    }
    hull = build_hull(plate, 2 * count, max_vertices, &normal);
    return hull;
}
