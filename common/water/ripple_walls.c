#include "water/ripple_walls.h"

constexpr int CIRCLE_EDGE_COUNT = 48;
enum { X, Z };
constexpr int RASTER_SIDE = TW_RIPPLE_TILE + 2; // a tile, and the grid points round it

typedef struct {
    double min[2], max[2];
} extent;

typedef struct {
    extent bounds;
    uint32_t first_edge, edge_count;
} outline;

typedef TW_ARRAY(tw_wall_edge) edge_array;

struct tw_ripple_walls {
    const tw_static_world *world;
    double water_half[2]; // infinite at sea
    edge_array edges;
    outline *outlines; // for each of the world's scenery. Its edges form closed loops; a loop inside another is a hole
};

// Cuts a closed mesh with the plane y = 0. A vertex on the plane counts as above it.
static void slice_triangles(edge_array *edges, const tw_vec3 *vertices, const uint32_t *indices, uint32_t count,
                            tw_pose pose)
{
    for (uint32_t triangle = 0; triangle < count; triangle++) {
        tw_point corners[3];
        for (uint32_t i = 0; i < 3; i++)
            corners[i] = tw_to_world(pose, vertices[indices[3 * triangle + i]]);
        tw_wall_edge edge = {};
        int ends = 0;
        for (int i = 0; i < 3; i++) {
            tw_point a = corners[i], b = corners[(i + 1) % 3];
            if ((a.y < 0) == (b.y < 0))
                continue;
            // Always from below, so that both triangles at an edge get the same bits and the loop closes.
            tw_point below = a.y < 0 ? a : b, above = a.y < 0 ? b : a;
            double fraction = below.y / (below.y - above.y);
            edge.x[ends] = below.x + (above.x - below.x) * fraction;
            edge.z[ends++] = below.z + (above.z - below.z) * fraction;
        }
        if (ends)
            TW_PUSH(*edges, edge);
    }
}

// The cross-section is convex, so its support points in evenly spaced directions outline it.
static void slice_capsule(edge_array *edges, double radius, float length, tw_pose pose)
{
    tw_vec3 axis = tw_rotate(pose.rotation, (tw_vec3){0, length / 2, 0});
    if (fabs(pose.position.y) >= radius + fabsf(axis.y))
        return;
    double x[CIRCLE_EDGE_COUNT], z[CIRCLE_EDGE_COUNT];
    for (int i = 0; i < CIRCLE_EDGE_COUNT; i++) {
        double direction_x = tw_cos_turns((double)i / CIRCLE_EDGE_COUNT),
               direction_z = tw_sin_turns((double)i / CIRCLE_EDGE_COUNT);
        double projection = axis.x * direction_x + axis.z * direction_z, fraction = copysign(1, projection);
        if (axis.y != 0) {
            double best_y =
                radius * projection * copysign(1, axis.y) / sqrt(projection * projection + (double)axis.y * axis.y);
            fraction = TW_MIN(TW_MAX((best_y - pose.position.y) / axis.y, -1), 1);
        }
        double y = pose.position.y + fraction * axis.y, disc = sqrt(TW_MAX(radius * radius - y * y, 0));
        x[i] = pose.position.x + fraction * axis.x + disc * direction_x;
        z[i] = pose.position.z + fraction * axis.z + disc * direction_z;
    }
    for (int i = 0, last = CIRCLE_EDGE_COUNT - 1; i < CIRCLE_EDGE_COUNT; last = i++)
        TW_PUSH(*edges, (tw_wall_edge){{x[last], x[i]}, {z[last], z[i]}});
}

static outline add_outline(edge_array *edges, const tw_static_shape *scenery)
{
    const tw_shape *shape = &scenery->shape;
    uint32_t first = edges->count;
    if (shape->type == TW_SHAPE_BOX) {
        tw_convex box;
        tw_shape_get_part(shape, 0, &box);
        slice_triangles(edges, box.points, box.indices, box.triangle_count, scenery->pose);
    } else if (shape->type == TW_SHAPE_MESH) {
        const tw_triangles *hull = &shape->mesh->hull;
        slice_triangles(edges, hull->vertices, hull->indices, hull->triangle_count, scenery->pose);
    } else {
        slice_capsule(edges, shape->radius, shape->length, scenery->pose);
    }
    extent box = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    for (uint32_t i = 2 * first; i < 2 * edges->count; i++) {
        double x = edges->items[i / 2].x[i % 2], z = edges->items[i / 2].z[i % 2];
        box = (extent){{TW_MIN(box.min[X], x), TW_MIN(box.min[Z], z)}, {TW_MAX(box.max[X], x), TW_MAX(box.max[Z], z)}};
    }
    return (outline){box, first, edges->count - first};
}

tw_ripple_walls *tw_ripple_walls_build(const tw_static_world *world)
{
    tw_ripple_walls *walls = TW_NEW(tw_ripple_walls, 1);
    tw_vec3 half = tw_static_world_get_water_bounds(world).max;
    bool is_enclosed = tw_static_world_is_enclosed(world);
    *walls = (tw_ripple_walls){.world = world,
                               .water_half = {is_enclosed ? half.x : INFINITY, is_enclosed ? half.z : INFINITY},
                               .outlines = TW_NEW(outline, world->scenery.count)};
    for (uint32_t i = 0; i < world->scenery.count; i++)
        walls->outlines[i] = add_outline(&walls->edges, &world->scenery.items[i]);
    return walls;
}

void tw_ripple_walls_destroy(tw_ripple_walls *walls)
{
    if (!walls)
        return;
    free(walls->edges.items);
    free(walls->outlines);
    free(walls);
}

// The grid points of one tile and its border, which outlines make dry.
typedef struct {
    double cell;
    int32_t first[2];
    bool is_dry[RASTER_SIDE][RASTER_SIDE];
} raster;

// Marks the points of one grid line that the outline encloses as dry. A wall that lies between two points marks the
// nearer one, so that no wall is too thin to reflect.
static void scan_line(raster *grid, const tw_wall_edge *edges, uint32_t count, int axis, int line)
{
    constexpr int GAPS = RASTER_SIDE + 1; // gap n lies just before point n
    uint32_t crossings[GAPS] = {}, crossings_before = 0;
    double sums[GAPS] = {}, coordinate = (grid->first[!axis] + line) * grid->cell;
    for (uint32_t i = 0; i < count; i++) {
        const double *u = axis == X ? edges[i].x : edges[i].z, *v = axis == X ? edges[i].z : edges[i].x;
        if ((v[0] <= coordinate) == (v[1] <= coordinate))
            continue;
        double crossing = u[0] + (u[1] - u[0]) * ((coordinate - v[0]) / (v[1] - v[0]));
        double cells = crossing / grid->cell, gap = ceil(cells) - grid->first[axis];
        if (gap < 0) {
            crossings_before++;
        } else if (gap < GAPS) {
            crossings[(int)gap]++;
            sums[(int)gap] += ceil(cells) - cells;
        }
    }
    for (int gap = 0; gap < GAPS; gap++) {
        crossings_before += crossings[gap];
        bool is_inside = crossings_before & 1;
        if (!is_inside && crossings[gap] < 2)
            continue;
        int point = gap - (!is_inside && sums[gap] > 0.5 * crossings[gap]);
        if (point >= 0 && point < RASTER_SIDE)
            grid->is_dry[axis == X ? line : point][axis == X ? point : line] = true;
    }
}

typedef struct {
    const tw_ripple_walls *walls;
    extent box;
    raster *grid;
    bool found;
} outline_query;

static void visit_outline(void *context, const tw_static_shape *scenery)
{
    outline_query *query = context;
    const outline *shape = &query->walls->outlines[scenery - query->walls->world->scenery.items];
    for (int axis = X; axis <= Z; axis++)
        if (shape->bounds.min[axis] > query->box.max[axis] || shape->bounds.max[axis] < query->box.min[axis])
            return;
    query->found = true;
    for (int axis = X; query->grid && axis <= Z; axis++)
        for (int line = 0; line < RASTER_SIDE; line++) {
            double coordinate = (query->grid->first[!axis] + line) * query->grid->cell;
            if (coordinate >= shape->bounds.min[!axis] && coordinate <= shape->bounds.max[!axis])
                scan_line(query->grid, query->walls->edges.items + shape->first_edge, shape->edge_count, axis, line);
        }
}

// Whether any outline's bounds overlap the box. Each that does is rasterised, unless `grid` is nullptr.
static bool visit_outlines(const tw_ripple_walls *walls, extent box, raster *grid)
{
    outline_query query = {walls, box, grid, false};
    tw_point centre = {(box.min[X] + box.max[X]) / 2, 0, (box.min[Z] + box.max[Z]) / 2};
    tw_vec3 half_extents = {(float)(box.max[X] - centre.x), 0, (float)(box.max[Z] - centre.z)};
    tw_static_world_query_scenery(walls->world, centre, half_extents, visit_outline, &query);
    return query.found;
}

static bool crosses_shore(const tw_ripple_walls *walls, extent box)
{
    return TW_MAX(-box.min[X], box.max[X]) > walls->water_half[X] ||
           TW_MAX(-box.min[Z], box.max[Z]) > walls->water_half[Z];
}

bool tw_ripple_walls_overlap(const tw_ripple_walls *walls, double x, double z, double half)
{
    extent box = {{x - half, z - half}, {x + half, z + half}};
    return walls && (crosses_shore(walls, box) || visit_outlines(walls, box, nullptr));
}

tw_wall_edge tw_ripple_walls_clip(const tw_ripple_walls *walls, double x, double z, double half, double margin)
{
    double max_x = walls ? walls->water_half[X] + margin : INFINITY,
           max_z = walls ? walls->water_half[Z] + margin : INFINITY;
    return (tw_wall_edge){{TW_MAX(x - half, -max_x), TW_MIN(x + half, max_x)},
                          {TW_MAX(z - half, -max_z), TW_MIN(z + half, max_z)}};
}

static void rasterise_land(raster *grid, const tw_ripple_walls *walls)
{
    double margin = grid->cell / 1000; // a point on the wall is wet, however the cell was rounded
    for (int row = 0; row < RASTER_SIDE; row++)
        for (int column = 0; column < RASTER_SIDE; column++)
            grid->is_dry[row][column] |= fabs((grid->first[X] + column) * grid->cell) > walls->water_half[X] + margin ||
                                         fabs((grid->first[Z] + row) * grid->cell) > walls->water_half[Z] + margin;
}

tw_tile_cover tw_ripple_walls_build_mask(const tw_ripple_walls *walls, double cell, int32_t tile_x, int32_t tile_z,
                                         uint8_t mask[TW_RIPPLE_TILE_CELLS])
{
    if (!walls)
        return TW_TILE_OPEN;
    raster grid = {.cell = cell, .first = {tile_x * TW_RIPPLE_TILE - 1, tile_z * TW_RIPPLE_TILE - 1}};
    extent box = {{(grid.first[X] - 1) * cell, (grid.first[Z] - 1) * cell},
                  {(grid.first[X] + RASTER_SIDE) * cell, (grid.first[Z] + RASTER_SIDE) * cell}};
    bool has_outlines = visit_outlines(walls, box, &grid);
    if (crosses_shore(walls, box))
        rasterise_land(&grid, walls);
    else if (!has_outlines)
        return TW_TILE_OPEN;

    int dry_points = 0, open_points = 0;
    for (int row = 1; row <= TW_RIPPLE_TILE; row++)
        for (int column = 1; column <= TW_RIPPLE_TILE; column++) {
            int dry_sides = grid.is_dry[row][column - 1] + grid.is_dry[row][column + 1] + grid.is_dry[row - 1][column] +
                            grid.is_dry[row + 1][column];
            int value = grid.is_dry[row][column] ? TW_RIPPLE_DRY : dry_sides;
            *mask++ = (uint8_t)value;
            dry_points += value == TW_RIPPLE_DRY;
            open_points += value == 0;
        }
    if (dry_points == TW_RIPPLE_TILE_CELLS)
        return TW_TILE_DRY;
    return open_points == TW_RIPPLE_TILE_CELLS ? TW_TILE_OPEN : TW_TILE_WALLED;
}
