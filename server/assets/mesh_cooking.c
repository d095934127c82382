#include "assets/mesh_pipeline.h"
#include "collision/hull_cavity.h"
#include "physics/kind.h"

constexpr int SIMPLIFIED_HULL_FACES = 320;
constexpr int MAX_CAVITY_FACES = 128;
constexpr int MAX_SEPARATE_SHELLS = 24;
// Fractions of the volume below which an overlap, and a cavity, are not worth a coarser hull.
constexpr double MIN_OVERLAP_FRACTION = 0.01;
constexpr double MIN_CAVITY_FRACTION = 0.1;
constexpr int GRID_SIZE = 96;
constexpr int COLUMN_COUNT = GRID_SIZE * GRID_SIZE;
constexpr int MAX_CROSSINGS = 400 * COLUMN_COUNT; // far more layers than any real model has

// ---- A solid as spans on vertical lines, which gives the union of shells that overlap ----

typedef struct {
    uint32_t column;
    double bottom, top;
} column_span;

typedef struct {
    tw_point_bounds bounds;
    TW_ARRAY(column_span) spans; // by column, then upwards. None overlap
    double volume;
} column_solid;

// One of the closed shells that make up a surface.
typedef struct {
    const tw_surface *surface;
    uint32_t end;    // its faces follow those of the previous shell
    double fraction; // of its volume that remains when each overlap is divided evenly among its shells
} column_shell;

static int compare_heights(const void *left, const void *right)
{
    const tw_column_crossing *a = left, *b = right;
    return a->y != b->y ? (a->y > b->y) - (a->y < b->y) : b->winding - a->winding; // at one height, entries go first
}

// A copy of the crossings, by column and then upwards. Release with free().
static tw_column_crossing *sort_crossings(const tw_hull_cavity *cavity)
{
    uint32_t count = cavity->crossings.count, *keys TW_AUTO_FREE = TW_NEW(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        keys[i] = cavity->crossings.items[i].column;
    tw_buckets columns TW_CLEANUP(tw_buckets_clear) = tw_sort_into_buckets(keys, count, COLUMN_COUNT);
    tw_column_crossing *sorted = TW_NEW(tw_column_crossing, count);
    for (uint32_t i = 0; i < count; i++)
        sorted[i] = cavity->crossings.items[columns.items[i]];
    for (const uint32_t *first = columns.first; first < columns.first + COLUMN_COUNT; first++)
        if (first[1] > first[0])
            qsort(sorted + first[0], first[1] - first[0], sizeof *sorted, compare_heights);
    return sorted;
}

static void add_span(column_solid *columns, column_span span)
{
    tw_point size = tw_point_sub(columns->bounds.max, columns->bounds.min);
    TW_PUSH(columns->spans, span);
    columns->volume += (span.top - span.bottom) * (size.x * size.z / COLUMN_COUNT);
}

static tw_hull_cavity rasterize_shells(const tw_surface *closed, const column_shell *shells)
{
    tw_point_bounds bounds = tw_surface_get_bounds(closed);
    tw_hull_cavity cavity = tw_hull_cavity_create(bounds.min, bounds.max, GRID_SIZE);
    for (uint32_t face = 0, shell = 0; face < closed->faces.count && cavity.crossings.count <= MAX_CROSSINGS; face++) {
        shell += face == shells[shell].end;
        tw_point corners[3];
        for (uint32_t i = 0; i < 3; i++)
            corners[i] = tw_face_get_point(closed, &closed->faces.items[face], i);
        tw_hull_cavity_add_triangle(&cavity, corners, shell);
    }
    if (cavity.crossings.count > MAX_CROSSINGS)
        cavity.crossings.count = 0;
    tw_hull_cavity_fill(&cavity);
    return cavity;
}

// The union of the rasterized shells. Sets each one's `fraction`.
static column_solid build_union(const tw_hull_cavity *cavity, column_shell *shells, uint32_t count)
{
    column_solid columns = {.bounds = {cavity->min, cavity->max}};
    tw_column_crossing *crossings TW_AUTO_FREE = sort_crossings(cavity);
    // Solid length up a column: in total, and divided by the number of shells at each height. A shell's lengths are the
    // increase between its entry and its exit.
    typedef struct {
        double total, shared;
    } lengths;
    lengths accumulated = {}, *shell_lengths TW_AUTO_FREE = TW_NEW(lengths, count);
    int32_t depth = 0;
    double bottom = 0;
    for (const tw_column_crossing *crossing = crossings; crossing < crossings + cavity->crossings.count; crossing++) {
        if (crossing == crossings || crossing[-1].column != crossing->column) {
            depth = 0;
            accumulated = (lengths){};
        } else if (depth > 0) {
            accumulated.total += crossing->y - crossing[-1].y;
            accumulated.shared += (crossing->y - crossing[-1].y) / depth;
        }
        shell_lengths[crossing->shell].total -= crossing->winding * accumulated.total;
        shell_lengths[crossing->shell].shared -= crossing->winding * accumulated.shared;
        depth += crossing->winding;
        if (depth == 1 && crossing->winding > 0)
            bottom = crossing->y;
        if (depth == 0 && crossing->winding < 0)
            add_span(&columns, (column_span){crossing->column, bottom, crossing->y});
    }
    for (uint32_t i = 0; i < count; i++)
        shells[i].fraction = shell_lengths[i].shared > 0 && shell_lengths[i].shared < shell_lengths[i].total
                                 ? shell_lengths[i].shared / shell_lengths[i].total
                                 : 1;
    return columns;
}

// The space above each span of `solid`, up to the spill level or the next span.
static column_solid build_cavity_spans(const tw_hull_cavity *cavity, const column_solid *solid)
{
    column_solid result = {.bounds = solid->bounds};
    result.bounds.min.y = INFINITY;
    result.bounds.max.y = -INFINITY;
    TW_EACH (span, solid->spans) {
        double top = cavity->columns[span->column].spill_level;
        if (span + 1 < solid->spans.items + solid->spans.count && span[1].column == span->column)
            top = TW_MIN(top, span[1].bottom);
        if (top <= span->top)
            continue;
        add_span(&result, (column_span){span->column, span->top, top});
        result.bounds.min.y = TW_MIN(result.bounds.min.y, span->top);
        result.bounds.max.y = TW_MAX(result.bounds.max.y, top);
    }
    return result;
}

// ---- Surface nets (Gibson, 1998) over a grid of occupancy ----

constexpr int COLUMNS_PER_CELL = 4; // along each side
constexpr int NET_SIZE = GRID_SIZE / COLUMNS_PER_CELL;
constexpr int PADDED_SIZE = NET_SIZE + 2; // an empty outer layer closes the surface
static const int CELL_STRIDES[3] = {1, PADDED_SIZE, (PADDED_SIZE * PADDED_SIZE)};
constexpr double MIN_EXTRACTED_FRACTION = 0.8; // of the volume of the spans

static void compute_occupancy(double *occupancy, const column_solid *columns)
{
    double min = columns->bounds.min.y, per_metre = NET_SIZE / (columns->bounds.max.y - min);
    TW_EACH (span, columns->spans) {
        int x = (int)span->column % GRID_SIZE / COLUMNS_PER_CELL;
        int z = (int)span->column / GRID_SIZE / COLUMNS_PER_CELL;
        double bottom = (span->bottom - min) * per_metre, top = (span->top - min) * per_metre;
        for (int y = (int)bottom; y < top && y < NET_SIZE; y++)
            occupancy[(x + 1) * CELL_STRIDES[0] + (y + 1) * CELL_STRIDES[1] + (z + 1) * CELL_STRIDES[2]] +=
                (TW_MIN(top, y + 1) - TW_MAX(bottom, y)) / (COLUMNS_PER_CELL * COLUMNS_PER_CELL);
    }
}

typedef struct {
    tw_surface surface;
    uint32_t *point_indices; // plus one, for the cube whose lowest corner is the centre of that cell
    uint8_t *crossings;      // that have been averaged into that point
} surface_net;

static uint32_t add_crossing(surface_net *net, int cube, tw_point crossing)
{
    if (!net->point_indices[cube]) {
        TW_PUSH(net->surface.points, crossing);
        net->point_indices[cube] = net->surface.points.count;
    }
    tw_point *point = &net->surface.points.items[net->point_indices[cube] - 1];
    *point = tw_point_lerp(*point, crossing, 1.0 / ++net->crossings[cube]);
    return net->point_indices[cube] - 1;
}

static void add_quad(surface_net *net, const double *occupancy, int cell, int axis)
{
    double inner = occupancy[cell], outer = occupancy[cell + CELL_STRIDES[axis]], position[3];
    for (int i = 0; i < 3; i++)
        position[i] = cell / CELL_STRIDES[i] % PADDED_SIZE - 0.5;
    position[axis] += inner > 0.5 ? inner + outer - 0.5 : 1.5 - inner - outer; // exact for an axis-aligned wall
    int u = CELL_STRIDES[(axis + 1) % 3], v = CELL_STRIDES[(axis + 2) % 3],
        cubes[4] = {cell - u - v, cell - v, cell, cell - u};
    uint32_t corner[4];
    for (int i = 0; i < 4; i++)
        corner[inner > 0.5 ? i : 3 - i] =
            add_crossing(net, cubes[i], (tw_point){position[0], position[1], position[2]});
    TW_PUSH(net->surface.faces, (tw_face){{corner[0], corner[1], corner[2]}, TW_BODY_COLOUR});
    TW_PUSH(net->surface.faces, (tw_face){{corner[0], corner[2], corner[3]}, TW_BODY_COLOUR});
}

static tw_point get_span_centroid(const column_solid *columns)
{
    tw_point sum = {};
    double length = 0;
    TW_EACH (span, columns->spans) {
        uint32_t x = span->column % GRID_SIZE, z = span->column / GRID_SIZE;
        tw_point centre = {x + 0.5, (span->bottom + span->top) / 2, z + 0.5};
        sum = tw_point_add_scaled(sum, centre, span->top - span->bottom);
        length += span->top - span->bottom;
    }
    tw_point mean = tw_point_scale(sum, 1 / length), min = columns->bounds.min;
    tw_point pitch = tw_point_scale(tw_point_sub(columns->bounds.max, min), 1.0 / GRID_SIZE);
    return (tw_point){min.x + mean.x * pitch.x, mean.y, min.z + mean.z * pitch.z};
}

// A closed surface around the spans, with their volume and centroid. It is empty if they are too thin to resolve.
static tw_surface extract_surface(const column_solid *columns)
{
    constexpr int CELL_COUNT = PADDED_SIZE * PADDED_SIZE * PADDED_SIZE;
    double *occupancy TW_AUTO_FREE = TW_NEW(double, CELL_COUNT);
    surface_net net = {.point_indices = TW_NEW(uint32_t, CELL_COUNT), .crossings = TW_NEW(uint8_t, CELL_COUNT)};
    compute_occupancy(occupancy, columns);
    for (int axis = 0; axis < 3; axis++)
        for (int cell = 0; cell + CELL_STRIDES[axis] < CELL_COUNT; cell++)
            if ((occupancy[cell] > 0.5) != (occupancy[cell + CELL_STRIDES[axis]] > 0.5))
                add_quad(&net, occupancy, cell, axis);
    free(net.point_indices);
    free(net.crossings);

    tw_point min = columns->bounds.min, cell = tw_point_scale(tw_point_sub(columns->bounds.max, min), 1.0 / NET_SIZE);
    TW_EACH (p, net.surface.points)
        *p = tw_point_add(min, (tw_point){p->x * cell.x, p->y * cell.y, p->z * cell.z});
    if (tw_surface_get_volume(&net.surface) < MIN_EXTRACTED_FRACTION * columns->volume)
        tw_surface_clear(&net.surface);
    tw_surface_fit(&net.surface, columns->volume, get_span_centroid(columns));
    return net.surface;
}

// ---- The cooked mesh ----

static void build_drawn_mesh(tw_mesh *mesh, const tw_shell_array *shells, const uint8_t body_colour[3])
{
    tw_surface drawn TW_CLEANUP(tw_surface_clear) = {};
    TW_EACH (shell, *shells) {
        if (!shell->is_visible || shell->type == TW_SHELL_VOID)
            continue;
        tw_surface_append(&drawn, &shell->surface);
        if (!tw_shell_is_skin(shell))
            continue;
        uint32_t back = drawn.faces.count;
        tw_surface_append(&drawn, &shell->surface);
        for (; back < drawn.faces.count; back++)
            drawn.faces.items[back] = tw_face_reverse(drawn.faces.items[back]);
    }
    uint32_t kept = 0;
    bool has_colours = false;
    TW_EACH (face, drawn.faces) {
        has_colours = has_colours || face->colour < TW_BODY_COLOUR;
        if (face->colour != TW_CAP_COLOUR)
            drawn.faces.items[kept++] = *face;
    }
    drawn.faces.count = kept;
    tw_surface_drop_unused_points(&drawn);
    mesh->drawn = tw_surface_export(&drawn);
    mesh->colours = has_colours ? TW_NEW(uint8_t, 3 * kept) : nullptr;
    for (uint32_t i = 0; has_colours && i < 3 * kept; i++) {
        uint32_t colour = drawn.faces.items[i / 3].colour;
        mesh->colours[i] = colour == TW_BODY_COLOUR ? body_colour[i % 3] : (uint8_t)(colour >> (16 - 8 * (i % 3)));
    }
}

static void set_mass_properties(tw_mesh *mesh, const tw_surface *solid, const tw_shell_array *shells)
{
    tw_point origin = tw_surface_get_centroid(solid);
    tw_moments moments = {};
    tw_moments_add(&moments, solid, origin, 1);
    TW_EACH (shell, *shells)
        if (shell->floats && shell->type == TW_SHELL_VOID)
            tw_moments_add(&moments, &shell->surface, origin, -1);
    if (!(moments.volume > 0))
        return;
    double centroid[3], covariance[3][3];
    for (int i = 0; i < 3; i++)
        centroid[i] = moments.first[i] / moments.volume;
    for (int i = 0; i < 9; i++)
        covariance[i / 3][i % 3] = moments.second[i / 3][i % 3] / moments.volume - centroid[i / 3] * centroid[i % 3];
    float xy = (float)-covariance[0][1], yz = (float)-covariance[1][2], zx = (float)-covariance[0][2];
    mesh->volume = (float)moments.volume;
    mesh->centroid = tw_point_to_vec3(tw_point_add(origin, (tw_point){centroid[0], centroid[1], centroid[2]}));
    mesh->inertia = (tw_mat3){{(float)(covariance[1][1] + covariance[2][2]), xy, zx},
                              {xy, (float)(covariance[0][0] + covariance[2][2]), yz},
                              {zx, yz, (float)(covariance[0][0] + covariance[1][1])}};
}

// The shells that displace water, as one surface.
typedef struct {
    tw_surface surface;
    TW_ARRAY(column_shell) shells;
} shell_assembly;

static tw_surface shrink_shells(const shell_assembly *solid)
{
    tw_surface all = {};
    TW_EACH (shell, solid->shells) {
        tw_surface copy TW_CLEANUP(tw_surface_clear) = {};
        tw_surface_append(&copy, shell->surface);
        tw_surface_shrink(&copy, shell->fraction * tw_surface_get_volume(&copy));
        tw_surface_append(&all, &copy);
    }
    return all;
}

// Replaces shells that overlap, or are too many to simplify one by one, with one surface around them all. Shells that
// are too slender for that stay separate, and each shrinks to its own fraction of the union.
static void merge_shells(shell_assembly *solid, const column_solid *columns)
{
    double volume = 0;
    TW_EACH (shell, solid->shells)
        volume += shell->fraction * tw_surface_get_volume(shell->surface);
    bool has_overlap = volume <= (1 - MIN_OVERLAP_FRACTION) * tw_surface_get_volume(&solid->surface);
    bool has_too_many_shells =
        solid->shells.count > MAX_SEPARATE_SHELLS && solid->surface.faces.count > TW_MAX_HULL_TRIANGLES;
    if (!has_overlap && !has_too_many_shells)
        return;
    tw_surface merged = extract_surface(columns);
    if (merged.faces.count)
        tw_surface_fit(&merged, volume, tw_surface_get_centroid(&merged));
    else
        merged = shrink_shells(solid);
    tw_surface_clear(&solid->surface);
    solid->surface = merged;
}

static tw_surface build_cavity_surface(const tw_hull_cavity *cavity, const column_solid *solid)
{
    column_solid columns = build_cavity_spans(cavity, solid);
    tw_surface surface =
        columns.volume > MIN_CAVITY_FRACTION * solid->volume ? extract_surface(&columns) : (tw_surface){};
    free(columns.spans.items);
    tw_simplify_surface(&surface, MAX_CAVITY_FACES);
    return surface;
}

static void build_hull(tw_mesh *mesh, const tw_shell_array *shells)
{
    shell_assembly solid = {};
    bool is_convex = false;
    TW_EACH (shell, *shells)
        if (shell->floats && shell->type != TW_SHELL_SHEET && shell->type != TW_SHELL_VOID) {
            tw_surface_append(&solid.surface, &shell->surface);
            is_convex = solid.shells.count == 0 && shell->type == TW_SHELL_CONVEX;
            TW_PUSH(solid.shells, (column_shell){&shell->surface, .end = solid.surface.faces.count});
        }
    tw_surface cavity_surface TW_CLEANUP(tw_surface_clear) = {}, *hull = &solid.surface;
    if (!is_convex && tw_surface_get_volume(hull) > 0) {
        tw_hull_cavity cavity TW_CLEANUP(tw_hull_cavity_clear) = rasterize_shells(hull, solid.shells.items);
        column_solid columns = build_union(&cavity, solid.shells.items, solid.shells.count);
        cavity_surface = build_cavity_surface(&cavity, &columns);
        merge_shells(&solid, &columns);
        free(columns.spans.items);
    }
    set_mass_properties(mesh, hull, shells);
    if (hull->faces.count + cavity_surface.faces.count > TW_MAX_HULL_TRIANGLES)
        tw_simplify_surface(hull, SIMPLIFIED_HULL_FACES);
    tw_surface_append(hull, &cavity_surface);
    mesh->hull = tw_surface_export(hull);
    tw_surface_clear(hull);
    free(solid.shells.items);
}

static bool check_radius(const tw_shell_array *shells, tw_error *error)
{
    double radius = 0;
    TW_EACH (shell, *shells)
        TW_EACH (point, shell->surface.points)
            radius = TW_MAX(radius, tw_point_length(*point));
    return radius <= TW_MAX_SHAPE_SIZE ||
           tw_fail(error,
                   "it reaches %.6g m from its origin, and the limit is %g m (for millimetres, give scale: 0.001)",
                   radius, TW_MAX_SHAPE_SIZE);
}

bool tw_cook_mesh(tw_mesh *mesh, const tw_shell_array *shells, const uint8_t body_colour[3], tw_error *error)
{
    *mesh = (tw_mesh){};
    if (!check_radius(shells, error))
        return false;
    build_hull(mesh, shells);
    if (mesh->volume == 0)
        return tw_fail(error, "it encloses no volume, so it can have no mass: its faces are flat sheets or are not "
                              "connected, or no part floats. Close it, or give it a thickness");
    if (mesh->volume < TW_MIN_SHAPE_SIZE * TW_MIN_SHAPE_SIZE * TW_MIN_SHAPE_SIZE / 2)
        return tw_fail(error, "it is too small to simulate: make it at least %g m each way", TW_MIN_SHAPE_SIZE);
    tw_decompose_mesh(mesh, shells);
    build_drawn_mesh(mesh, shells, body_colour);
    return true;
}
