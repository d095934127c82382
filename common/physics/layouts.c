#include "physics/layouts.h"

#include "core/units.h"

constexpr uint32_t MAX_CELLS = 64;
constexpr int MAX_CELLS_PER_SIDE = 8;
constexpr uint32_t MAX_REFINED_TRIANGLES = 1024;
constexpr float MIN_CELL_SIZE = 2;        // metres
constexpr float MAX_EDGE_LENGTH = 1.6f;   // cells
constexpr float MIN_CAVITY_RATIO = 1.02f; // a hull with this many times its mesh's volume encloses a cavity

// Sample grids and hulls.

static tw_sample_grid get_volume_grid(const tw_shape *shape)
{
    if (shape->type == TW_SHAPE_SPHERE)
        return (tw_sample_grid){1, 1, 1};
    tw_vec3 size = tw_scale(shape->half_extents, 2);
    float cell = TW_MAX(MIN_CELL_SIZE, TW_MAX(size.x, TW_MAX(size.y, size.z)) / MAX_CELLS_PER_SIDE);
    if (shape->type == TW_SHAPE_CAPSULE) // each cap and each section of the tube lies under one plane
        return (tw_sample_grid){1, (uint32_t)(0.999f * size.y / TW_MAX(cell, size.x)) + 1, 1};
    for (;; cell *= 1.125f) {
        tw_vec3 cells = tw_scale(size, 0.999f / cell);
        tw_sample_grid grid = {(uint32_t)cells.x + 1, (uint32_t)cells.y + 1, (uint32_t)cells.z + 1};
        if (grid.x * grid.y * grid.z <= MAX_CELLS)
            return grid;
    }
}

// In cells, from the centre of the first.
static tw_vec3 get_grid_position(const tw_shape *shape, tw_sample_grid grid, const tw_hull_vertex *vertex)
{
    tw_vec3 unit = vertex->position, half = shape->half_extents;
    if (shape->type == TW_SHAPE_MESH) {
        unit = tw_sub(unit, shape->box_centre);
        unit = (tw_vec3){unit.x / half.x, unit.y / half.y, unit.z / half.z};
    }
    return (tw_vec3){((unit.x + 1) * (float)grid.x - 1) / 2, ((unit.y + 1) * (float)grid.y - 1) / 2,
                     ((unit.z + 1) * (float)grid.z - 1) / 2};
}

static void add_triangle(tw_buoyancy_hull *hull, uint32_t a, uint32_t b, uint32_t c)
{
    TW_PUSH(hull->triangles, (typeof(*hull->triangles.items)){{a, b, c}});
}

static void add_triangles(tw_buoyancy_hull *hull, const tw_vec3 *vertices, uint32_t vertex_count,
                          const uint32_t *indices, uint32_t triangle_count)
{
    for (uint32_t i = 0; i < vertex_count; i++)
        TW_PUSH(hull->vertices, (tw_hull_vertex){.position = vertices[i]});
    for (uint32_t i = 0; i < 3 * triangle_count; i += 3)
        add_triangle(hull, indices[i], indices[i + 1], indices[i + 2]);
}

static uint32_t find_or_add_midpoint(tw_buoyancy_hull *hull, uint32_t a, uint32_t b)
{
    const tw_hull_vertex *vertices = hull->vertices.items;
    tw_vec3 midpoint = tw_scale(tw_add(vertices[a].position, vertices[b].position), 0.5f);
    for (uint32_t i = hull->vertices.count; i-- > 0;)
        if (tw_length(tw_sub(vertices[i].position, midpoint)) == 0)
            return i;
    TW_PUSH(hull->vertices, (tw_hull_vertex){.position = midpoint});
    return hull->vertices.count - 1;
}

// The water is planar across each triangle, so a long triangle would miss the waves along it.
static void split_longest_edge(tw_buoyancy_hull *hull, const tw_shape *shape, tw_sample_grid grid, uint32_t index)
{
    auto triangle = hull->triangles.items[index];
    uint32_t *vertex = triangle.vertex, longest = 3;
    float max_length = MAX_EDGE_LENGTH;
    for (uint32_t i = 0; i < 3; i++) {
        tw_vec3 edge = tw_sub(get_grid_position(shape, grid, &hull->vertices.items[vertex[i]]),
                              get_grid_position(shape, grid, &hull->vertices.items[vertex[(i + 1) % 3]]));
        float length = tw_length((tw_vec3){grid.x > 1 ? edge.x : 0, grid.y > 1 ? edge.y : 0, grid.z > 1 ? edge.z : 0});
        if (length > max_length) {
            max_length = length;
            longest = i;
        }
    }
    if (longest == 3)
        return;
    uint32_t next = (longest + 1) % 3, midpoint = find_or_add_midpoint(hull, vertex[longest], vertex[next]);
    hull->triangles.items[index].vertex[next] = midpoint;
    add_triangle(hull, midpoint, vertex[next], vertex[(next + 1) % 3]);
}

static float get_linear_weight(float position, uint32_t cell, uint32_t cell_count)
{
    return 1 - TW_MIN(fabsf(tw_clamp(position, 0, (float)(cell_count - 1)) - (float)cell), 1);
}

static void add_trilinear_weights(tw_buoyancy_hull *hull, tw_sample_grid grid, tw_hull_vertex *vertex, tw_vec3 position)
{
    vertex->first_weight = hull->weights.count;
    for (uint32_t cell = 0; cell < grid.x * grid.y * grid.z; cell++) {
        float weight = get_linear_weight(position.x, cell % grid.x, grid.x) *
                       get_linear_weight(position.y, cell / grid.x % grid.y, grid.y) *
                       get_linear_weight(position.z, cell / grid.x / grid.y, grid.z);
        if (weight > 0)
            TW_PUSH(hull->weights, (tw_hull_weight){cell, weight});
    }
    vertex->weight_count = hull->weights.count - vertex->first_weight;
}

// It serves every kind with this shape type, mesh and grid. It is empty for spheres and capsules.
static tw_buoyancy_hull build_hull(const tw_shape *shape, tw_sample_grid grid)
{
    tw_buoyancy_hull hull = {};
    if (shape->type == TW_SHAPE_BOX) {
        tw_convex box;
        tw_shape_get_part(&(tw_shape){.half_extents = {1, 1, 1}, .type = TW_SHAPE_BOX}, 0, &box);
        add_triangles(&hull, box.points, box.count, box.indices, box.triangle_count);
    } else if (shape->type == TW_SHAPE_MESH) {
        const tw_triangles *mesh = &shape->mesh->hull;
        add_triangles(&hull, mesh->vertices, mesh->vertex_count, mesh->indices, mesh->triangle_count);
    }
    for (uint32_t count = 0; count != hull.triangles.count;) {
        count = hull.triangles.count;
        for (uint32_t i = 0; i < count && hull.triangles.count < MAX_REFINED_TRIANGLES; i++)
            split_longest_edge(&hull, shape, grid, i);
    }
    TW_EACH (vertex, hull.vertices)
        add_trilinear_weights(&hull, grid, vertex, get_grid_position(shape, grid, vertex));
    return hull;
}

// Terms.

// A simplified hull is corrected to the mesh's true volume and centroid, unless it encloses a cavity, as an open
// boat's does.
static void fit_hull_to_mesh(tw_float_terms *terms, const tw_kind *kind)
{
    const tw_mesh *mesh = kind->shape.mesh;
    float volume = 0;
    tw_vec3 moment = {};
    for (uint32_t i = 0; i < 3 * mesh->hull.triangle_count; i += 3) {
        tw_vec3 v[3];
        for (uint32_t j = 0; j < 3; j++)
            v[j] = tw_sub(mesh->hull.vertices[mesh->hull.indices[i + j]], mesh->centroid);
        float tetrahedron_volume = tw_dot(v[0], tw_cross(v[1], v[2])) / 6;
        volume += tetrahedron_volume;
        moment = tw_add_scaled(moment, tw_add(tw_add(v[0], v[1]), v[2]), tetrahedron_volume / 4);
    }
    terms->hull_scale = (tw_vec3){1, 1, 1};
    terms->hull_volume = volume > kind->volume / 16 ? volume : kind->volume;
    tw_vec3 centroid_error = tw_scale(moment, 1 / terms->hull_volume);
    if (terms->hull_volume > MIN_CAVITY_RATIO * kind->volume)
        terms->volume = terms->hull_volume / kind->mass;
    else
        terms->hull_offset = tw_sub(terms->hull_offset, centroid_error);
    terms->centroid = tw_add(tw_add(mesh->centroid, centroid_error), terms->hull_offset);
}

// The width of the area of water that one sample represents. A disc has the area of a square 0.87 times as wide.
static float get_patch_width(const tw_shape *shape, tw_sample_grid grid)
{
    tw_vec3 size = tw_scale(shape->half_extents, 2);
    float x = size.x / (float)grid.x, y = size.y / (float)grid.y, z = size.z / (float)grid.z;
    return sqrtf(x * y * z / tw_min_component((tw_vec3){x, y, z})) * (shape->type == TW_SHAPE_SPHERE ? 0.87f : 1);
}

// Integrates the drag on the faces of a box that rotates about its side `axial`, and divides by its inertia.
static float get_angular_drag_area(float axial, float a, float b)
{
    return axial * (a * a * a * a + b * b * b * b) / 64 / ((a * a + b * b) / 12);
}

static tw_float_terms compute_terms(const tw_kind *kind, tw_sample_grid grid)
{
    // `drag` is the drag coefficient times the fraction of the bounding box's face that the shape covers.
    // `angular_drag` is relative to a box's.
    static const struct {
        float added_mass, drag, angular_drag;
    } shape_defaults[TW_SHAPE_COUNT] = {[TW_SHAPE_BOX] = {0.65f, 1.05f, 1},
                                        [TW_SHAPE_SPHERE] = {0.5f, 0.37f, 0.1f},
                                        [TW_SHAPE_CAPSULE] = {0.7f, 0.6f, 0.4f},
                                        [TW_SHAPE_MESH] = {0.4f, 0.5f, 0.6f}};
    constexpr float viscous_fraction = 0.03f; // of sqrt(g / radius), so that every size damps alike
    const tw_kind_desc *desc = &kind->desc;
    auto defaults = shape_defaults[desc->shape];
    tw_vec3 size = tw_scale(kind->shape.half_extents, 2), origin = tw_scale(kind->centre_of_mass, -1);
    float width = get_patch_width(&kind->shape, grid), has_default_drag = desc->drag < 0 ? 1 : 0;
    float viscosity = has_default_drag * viscous_fraction * sqrtf(TW_GRAVITY_F / kind->shape.bounding_radius);
    tw_vec3 face_areas = {size.y * size.z, size.x * size.z, size.x * size.y};
    tw_vec3 angular_areas = {get_angular_drag_area(size.x, size.y, size.z),
                             get_angular_drag_area(size.y, size.x, size.z),
                             get_angular_drag_area(size.z, size.x, size.y)};
    tw_float_terms terms = {
        .centre_of_mass = kind->centre_of_mass,
        .box_centre = tw_sub(kind->shape.box_centre, kind->centre_of_mass),
        .half_extents = kind->shape.half_extents,
        .centroid = origin,
        .hull_scale = kind->shape.half_extents,
        .hull_offset = origin,
        .hull_volume = kind->volume,
        .inertia = tw_mat3_scale(kind->inertia, 1 / kind->mass),
        .inverse_inertia = tw_mat3_scale(kind->inverse_inertia, kind->mass),
        .volume = kind->volume / kind->mass,
        .added_mass = desc->added_mass < 0 ? defaults.added_mass : desc->added_mass,
        .blur = width * width / 48,
        .drag = TW_MAX(desc->drag, 0),
        .has_default_drag = has_default_drag,
        .viscosity = viscosity,
        .angular_viscosity = viscosity * (1 + 6 * defaults.angular_drag),
        .drag_area = tw_scale(face_areas, has_default_drag * defaults.drag / 2 / kind->mass),
        .angular_drag_area = tw_scale(angular_areas, has_default_drag * defaults.angular_drag / kind->mass),
        .linear_damping = desc->linear_damping,
        .angular_damping = desc->angular_damping,
        .push = desc->push,
    };
    if (desc->shape == TW_SHAPE_MESH)
        fit_hull_to_mesh(&terms, kind);
    return terms;
}

// Layouts.

static tw_layout make_layout(const tw_kind *kind)
{
    const tw_kind_desc *desc = &kind->desc;
    tw_layout layout = {.floating = desc->floating, .values_per_sample = TW_CACHE_SIZE_SHIFT};
    if (desc->floating == TW_FLOAT_PLANE) {
        layout.fit = desc->fit;
        layout.grid = (tw_sample_grid){1, 1, 1};
        layout.sample_count = layout.samples_per_tick = TW_PLANE_SAMPLES;
        layout.values_per_sample = TW_CACHE_SIZE_PLANE;
        return layout;
    }
    if (desc->floating == TW_FLOAT_VOLUME) {
        layout.shape = desc->shape;
        layout.mesh = kind->shape.mesh;
        layout.grid = get_volume_grid(&kind->shape);
    } else {
        layout.grid = (tw_sample_grid){desc->probes_x, 1, desc->probes_z};
    }
    layout.sample_count = layout.samples_per_tick = layout.grid.x * layout.grid.y * layout.grid.z;
    if (desc->floating == TW_FLOAT_PROBES && desc->probes_per_tick > 0 && desc->probes_per_tick < layout.sample_count) {
        layout.samples_per_tick = desc->probes_per_tick;
        layout.values_per_sample = TW_CACHE_SIZE_STAGGERED;
    }
    return layout;
}

static tw_vec3 get_sample_point(const tw_layout *layout, uint32_t sample)
{
    static const tw_vec3 sides[TW_PLANE_SAMPLES] = {{0, 0, 0}, {1, 0, 0}, {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}};
    static const tw_vec3 corners[TW_PLANE_SAMPLES] = {{0, 0, 0}, {1, 0, 1}, {-1, 0, -1}, {-1, 0, 1}, {1, 0, -1}};
    if (layout->floating == TW_FLOAT_PLANE)
        return layout->fit == TW_FIT_CORNERS ? corners[sample] : sides[sample];
    tw_sample_grid grid = layout->grid;
    uint32_t x = sample % grid.x, y = sample / grid.x % grid.y, z = sample / grid.x / grid.y;
    return (tw_vec3){(float)(2 * x + 1) / (float)grid.x - 1, (float)(2 * y + 1) / (float)grid.y - 1,
                     (float)(2 * z + 1) / (float)grid.z - 1};
}

static bool are_layouts_equal(const tw_layout *a, const tw_layout *b)
{
    return a->floating == b->floating && a->shape == b->shape && a->mesh == b->mesh && a->fit == b->fit &&
           a->grid.x == b->grid.x && a->grid.y == b->grid.y && a->grid.z == b->grid.z &&
           a->samples_per_tick == b->samples_per_tick;
}

uint32_t tw_layouts_add_kind(tw_layouts *layouts, const tw_kind *kind)
{
    if (kind->desc.mover != TW_MOVER_FREE || kind->desc.floating == TW_FLOAT_POINT) {
        TW_PUSH(layouts->terms, (tw_float_terms){});
        return TW_NO_LAYOUT;
    }
    tw_layout layout = make_layout(kind);
    TW_PUSH(layouts->terms, compute_terms(kind, layout.grid));
    for (uint32_t index = 0; index < layouts->all.count; index++)
        if (are_layouts_equal(&layouts->all.items[index], &layout))
            return index;
    if (layout.floating == TW_FLOAT_VOLUME)
        layout.hull = build_hull(&kind->shape, layout.grid);
    layout.points = TW_NEW(tw_vec3, layout.sample_count);
    for (uint32_t sample = 0; sample < layout.sample_count; sample++)
        layout.points[sample] = get_sample_point(&layout, sample);
    TW_PUSH(layouts->all, layout);
    return layouts->all.count - 1;
}

void tw_layouts_destroy(tw_layouts *layouts)
{
    if (!layouts)
        return;
    TW_EACH (layout, layouts->all) {
        free(layout->hull.vertices.items);
        free(layout->hull.weights.items);
        free(layout->hull.triangles.items);
        free(layout->points);
        free(layout->ids.items);
        free(layout->free_offsets.items);
    }
    free(layouts->all.items);
    free(layouts->terms.items);
    free(layouts->tasks.items);
    free(layouts);
}
