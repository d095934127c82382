// Depression filling on a height field (Planchon and Darboux, 2002): flood every column, then lower each level to the
// higher of the column's top and its lowest neighbour's level, until nothing changes.
#include "collision/hull_cavity.h"

#include "core/assert.h"

constexpr double EDGE_SAMPLES_PER_COLUMN = 1.5;
constexpr double MAP_MARGIN_CELLS = 3;
constexpr double MIN_MAP_HALF_SIZE = 1e-3; // m
constexpr double MIN_MAP_DEPTH = 0.02;     // m: a shallower cavity gets no map
constexpr float EMPTY_SPAN_HEIGHT = 1e6f;  // m: finite, so that a shader can interpolate it

tw_hull_cavity tw_hull_cavity_create(tw_point min, tw_point max, int size)
{
    TW_ASSERT(size >= 3 && min.x < max.x && min.z < max.z);
    tw_hull_cavity cavity = {min, max, size, .columns = TW_NEW(tw_cavity_column, (size_t)size * (size_t)size)};
    for (int i = 0; i < size * size; i++)
        cavity.columns[i] = (tw_cavity_column){INFINITY, -INFINITY, -INFINITY};
    return cavity;
}

void tw_hull_cavity_clear(tw_hull_cavity *cavity)
{
    free(cavity->columns);
    free(cavity->crossings.items);
    *cavity = (tw_hull_cavity){};
}

// Column (i, j) is at x = i, z = j. It is slightly off its cell's centre, to miss the edges of a symmetric model.
static tw_point convert_to_grid(const tw_hull_cavity *cavity, tw_point point)
{
    return (tw_point){(point.x - cavity->min.x) / (cavity->max.x - cavity->min.x) * cavity->size - 0.500137, point.y,
                      (point.z - cavity->min.z) / (cavity->max.z - cavity->min.z) * cavity->size - 0.499729};
}

static void include_height(tw_cavity_column *column, double y)
{
    column->bottom = TW_MIN(column->bottom, y);
    column->top = TW_MAX(column->top, y);
}

// Exactly negated for the reversed edge, so that no column passes between two adjacent triangles.
static double evaluate_edge_function(tw_point a, tw_point b, double x, double z)
{
    return (a.x - x) * (b.z - z) - (a.z - z) * (b.x - x);
}

static void rasterize_interior(tw_hull_cavity *cavity, const tw_point p[3], uint32_t shell)
{
    int min_x = (int)ceil(TW_MIN(p[0].x, TW_MIN(p[1].x, p[2].x)));
    int min_z = (int)ceil(TW_MIN(p[0].z, TW_MIN(p[1].z, p[2].z)));
    double max_x = TW_MAX(p[0].x, TW_MAX(p[1].x, p[2].x)), max_z = TW_MAX(p[0].z, TW_MAX(p[1].z, p[2].z));
    TW_ASSERT(min_x >= 0 && min_z >= 0 && max_x < cavity->size && max_z < cavity->size);
    for (int z = min_z; z <= max_z; z++)
        for (int x = min_x; x <= max_x; x++) {
            double a = evaluate_edge_function(p[1], p[2], x, z), b = evaluate_edge_function(p[2], p[0], x, z);
            double c = evaluate_edge_function(p[0], p[1], x, z);
            if (!(a > 0 && b > 0 && c > 0) && !(a < 0 && b < 0 && c < 0))
                continue;
            tw_column_crossing crossing = {(uint32_t)(z * cavity->size + x), shell, a > 0 ? 1 : -1,
                                           (a * p[0].y + b * p[1].y + c * p[2].y) / (a + b + c)};
            TW_PUSH(cavity->crossings, crossing);
            include_height(&cavity->columns[crossing.column], crossing.y);
        }
}

// A wall can be thinner than the column spacing, so each edge also marks every column that it passes.
static void rasterize_edge(tw_hull_cavity *cavity, tw_point from, tw_point to)
{
    int step_count = 1 + (int)(EDGE_SAMPLES_PER_COLUMN * TW_MAX(fabs(to.x - from.x), fabs(to.z - from.z)));
    for (int step = 0; step <= step_count; step++) {
        tw_point point = tw_point_lerp(from, to, (double)step / step_count);
        // The cast rounds towards zero, which keeps the grid's lower boundary in column 0.
        int x = TW_MIN((int)(point.x + 0.5), cavity->size - 1), z = TW_MIN((int)(point.z + 0.5), cavity->size - 1);
        include_height(&cavity->columns[z * cavity->size + x], point.y);
    }
}

void tw_hull_cavity_add_triangle(tw_hull_cavity *cavity, const tw_point corners[3], uint32_t shell)
{
    tw_point points[3];
    for (int i = 0; i < 3; i++)
        points[i] = convert_to_grid(cavity, corners[i]);
    rasterize_interior(cavity, points, shell);
    for (int i = 0; i < 3; i++)
        rasterize_edge(cavity, points[i], points[(i + 1) % 3]);
}

// Water drains at the grid's border and wherever there is no mesh. Sweeps alternate in direction to converge quickly.
static void drain_levels(const tw_hull_cavity *cavity, double *levels)
{
    int size = cavity->size, count = size * size;
    for (int i = 0; i < count; i++) {
        bool is_border = i < size || i >= count - size || i % size == 0 || i % size == size - 1;
        levels[i] = is_border || cavity->columns[i].top == -INFINITY ? cavity->columns[i].top : INFINITY;
    }
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (int step = 0; step < 2 * count; step++) {
            int i = step < count ? step : 2 * count - 1 - step;
            if (levels[i] <= cavity->columns[i].top)
                continue;
            double outlet = TW_MIN(TW_MIN(levels[i - 1], levels[i + 1]), TW_MIN(levels[i - size], levels[i + size]));
            has_changed |= outlet < levels[i];
            levels[i] = TW_MIN(levels[i], TW_MAX(outlet, cavity->columns[i].top));
        }
    }
}

void tw_hull_cavity_fill(tw_hull_cavity *cavity)
{
    int size = cavity->size;
    double *levels = TW_NEW(double, (size_t)size *(size_t)size);
    drain_levels(cavity, levels);
    // A rasterized wall is wider than the real one, so its columns share the level of the flooded columns beside them.
    // A flooded column is never on the border.
    for (int i = 0; i < size * size; i++)
        for (int offset = 0; offset < 9 && levels[i] > cavity->columns[i].top; offset++) {
            tw_cavity_column *neighbour = &cavity->columns[i + (offset / 3 - 1) * size + offset % 3 - 1];
            neighbour->spill_level = TW_MAX(neighbour->spill_level, levels[i]);
        }
    free(levels);
}

static double get_map_half_size(double min, double max)
{
    return TW_MAX((max - min) / 2 * TW_CAVITY_MAP_SIZE / (TW_CAVITY_MAP_SIZE - 2 * MAP_MARGIN_CELLS),
                  MIN_MAP_HALF_SIZE);
}

tw_cavity_map tw_cavity_map_compute(const tw_vec3 *vertices, const uint32_t *indices, uint32_t triangle_count)
{
    if (!triangle_count)
        return (tw_cavity_map){};
    const uint32_t *end = indices + 3 * (size_t)triangle_count;
    tw_vec3 min = vertices[indices[0]], max = min;
    for (const uint32_t *index = indices; index < end; index++) {
        min = tw_vec3_min(min, vertices[*index]);
        max = tw_vec3_max(max, vertices[*index]);
    }
    tw_point centre = tw_point_lerp(tw_vec3_to_point(min), tw_vec3_to_point(max), 0.5);
    tw_point half = {get_map_half_size(min.x, max.x), 0, get_map_half_size(min.z, max.z)};
    tw_hull_cavity cavity =
        tw_hull_cavity_create(tw_point_sub(centre, half), tw_point_add(centre, half), TW_CAVITY_MAP_SIZE);
    for (const uint32_t *index = indices; index < end; index += 3) {
        tw_point corners[3];
        for (int i = 0; i < 3; i++)
            corners[i] = tw_vec3_to_point(vertices[index[i]]);
        tw_hull_cavity_add_triangle(&cavity, corners, 0);
        cavity.crossings.count = 0;
    }
    tw_hull_cavity_fill(&cavity);

    tw_cavity_span *spans = TW_NEW(tw_cavity_span, TW_CAVITY_MAP_SIZE * TW_CAVITY_MAP_SIZE);
    bool has_cavity = false;
    for (uint32_t i = 0; i < TW_CAVITY_MAP_SIZE * TW_CAVITY_MAP_SIZE; i++) {
        tw_cavity_column column = cavity.columns[i];
        spans[i] = (tw_cavity_span){EMPTY_SPAN_HEIGHT, -EMPTY_SPAN_HEIGHT};
        if (column.bottom > column.top)
            continue;
        spans[i] = (tw_cavity_span){(float)column.bottom, (float)TW_MAX(column.top, column.spill_level)};
        has_cavity |= column.spill_level > column.top + MIN_MAP_DEPTH;
    }
    tw_hull_cavity_clear(&cavity);
    if (!has_cavity)
        free(spans);
    return (tw_cavity_map){(float)centre.x, (float)centre.z, (float)half.x, (float)half.z,
                           has_cavity ? spans : nullptr};
}
