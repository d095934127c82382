#include "collision/shape.h"

#include <stdlib.h>

#include "core/assert.h"

constexpr float MIN_CLOSING_RATE = 1e-5f; // per metre of a cast. Below it the capsule slides along the surface
constexpr float CAST_MARGIN = 1e-3f;      // metres

void tw_mesh_compute_part_bounds(tw_mesh *mesh)
{
    TW_ASSERT(mesh->part_count <= TW_MAX_MESH_PARTS);
    for (uint32_t i = 0; i < mesh->part_count; i++) {
        const tw_triangles *part = &mesh->parts[i];
        mesh->part_bounds[i] = part->vertex_count ? tw_bounds_from_points(part->vertices, part->vertex_count)
                                                  : tw_bounds_from_points(&mesh->centroid, 1);
    }
}

static bool are_triangles_valid(const tw_triangles *triangles, uint32_t max_vertices, uint32_t max_triangles)
{
    bool is_valid = triangles->vertex_count <= max_vertices && triangles->triangle_count <= max_triangles;
    for (uint32_t i = 0; is_valid && i < triangles->vertex_count; i++)
        is_valid = tw_length(triangles->vertices[i]) <= 2 * TW_MAX_SHAPE_SIZE;
    for (uint32_t i = 0; is_valid && i < 3 * triangles->triangle_count; i++)
        is_valid = triangles->indices[i] < triangles->vertex_count;
    return is_valid;
}

bool tw_mesh_is_valid(const tw_mesh *mesh)
{
    if (!mesh || mesh->part_count > TW_MAX_MESH_PARTS ||
        !are_triangles_valid(&mesh->hull, 3 * TW_MAX_HULL_TRIANGLES, TW_MAX_HULL_TRIANGLES))
        return false;
    for (uint32_t i = 0; i < mesh->part_count; i++)
        if (!are_triangles_valid(&mesh->parts[i], TW_MAX_PART_VERTICES, 2 * TW_MAX_PART_VERTICES))
            return false;
    float determinant = tw_dot(mesh->inertia.x, tw_cross(mesh->inertia.y, mesh->inertia.z));
    return mesh->volume >= 1e-10f && mesh->volume <= 1e13f && tw_length(mesh->centroid) <= 2 * TW_MAX_SHAPE_SIZE &&
           determinant >= 1e-30f && determinant <= 1e30f;
}

static void free_triangles(tw_triangles *triangles)
{
    free(triangles->vertices);
    free(triangles->indices);
}

void tw_mesh_clear(tw_mesh *mesh)
{
    free_triangles(&mesh->drawn);
    free_triangles(&mesh->hull);
    for (uint32_t i = 0; i < mesh->part_count; i++)
        free_triangles(&mesh->parts[i]);
    free(mesh->parts);
    free(mesh->colours);
    *mesh = (tw_mesh){};
}

tw_shape tw_shape_make_box(tw_vec3 size)
{
    tw_vec3 half = tw_scale(size, 0.5f);
    return (tw_shape){.half_extents = half, .bounding_radius = tw_length(half), .type = TW_SHAPE_BOX};
}

tw_shape tw_shape_make_capsule(float radius, float length)
{
    float half_height = radius + length / 2;
    return (tw_shape){{}, {radius, half_height, radius}, half_height, TW_SHAPE_CAPSULE, radius, length, nullptr};
}

tw_shape tw_shape_make_mesh(const tw_mesh *mesh)
{
    tw_shape shape = {.type = TW_SHAPE_MESH, .mesh = mesh};
    tw_vec3 min = mesh->centroid, max = min;
    for (uint32_t part = 0; part <= mesh->part_count; part++) {
        const tw_triangles *triangles = part ? &mesh->parts[part - 1] : &mesh->hull;
        for (uint32_t i = 0; i < triangles->vertex_count; i++) {
            min = tw_vec3_min(min, triangles->vertices[i]);
            max = tw_vec3_max(max, triangles->vertices[i]);
            shape.bounding_radius = TW_MAX(shape.bounding_radius, tw_length(triangles->vertices[i]));
        }
    }
    shape.box_centre = tw_scale(tw_add(min, max), 0.5f);
    shape.half_extents = tw_scale(tw_sub(max, min), 0.5f);
    return shape;
}

// Leaves the unused points uninitialised: zeroing them would cost as much as a query.
static void set_segment(tw_convex *convex, tw_vec3 from, tw_vec3 to, bool has_length, float radius)
{
    convex->points[0] = from;
    convex->points[1] = to;
    convex->count = has_length ? 2 : 1;
    convex->radius = radius;
    convex->indices = nullptr;
    convex->triangle_count = 0;
}

void tw_shape_get_part(const tw_shape *shape, uint32_t part, tw_convex *convex)
{
    static const uint32_t box_indices[] = {0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4,
                                           2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6};
    TW_ASSERT(part < tw_shape_get_part_count(shape));
    convex->radius = 0;
    if (shape->type == TW_SHAPE_BOX) {
        tw_vec3 half = shape->half_extents;
        for (int i = 0; i < 8; i++)
            convex->points[i] = (tw_vec3){i & 1 ? half.x : -half.x, i & 2 ? half.y : -half.y, i & 4 ? half.z : -half.z};
        convex->count = 8;
        convex->indices = box_indices;
        convex->triangle_count = 12;
    } else if (shape->type == TW_SHAPE_MESH) {
        const tw_triangles *triangles = &shape->mesh->parts[part];
        convex->points[0] = shape->mesh->centroid; // represents a part that has no vertices
        for (uint32_t i = 0; i < triangles->vertex_count; i++)
            convex->points[i] = triangles->vertices[i];
        convex->count = TW_MAX(triangles->vertex_count, 1);
        convex->indices = triangles->indices;
        convex->triangle_count = triangles->triangle_count;
    } else {
        float half = shape->length / 2;
        set_segment(convex, (tw_vec3){0, half, 0}, (tw_vec3){0, -half, 0}, half > 0, shape->radius);
    }
}

static void get_local_capsule(tw_pose pose, tw_capsule capsule, tw_convex *convex)
{
    tw_vec3 centre = tw_to_local(pose, capsule.centre), half = tw_inverse_rotate(pose.rotation, capsule.half_axis);
    set_segment(convex, tw_add(centre, half), tw_sub(centre, half), tw_dot(half, half) > 0, capsule.radius);
}

// The first part from `part` on whose bounds overlap `query`, or the part count.
static uint32_t find_overlapping_part(const tw_shape *shape, uint32_t part, tw_bounds query)
{
    uint32_t count = tw_shape_get_part_count(shape);
    tw_bounds bounds = {tw_sub(shape->box_centre, shape->half_extents), tw_add(shape->box_centre, shape->half_extents)};
    if (part == 0 && !tw_bounds_overlap(bounds, query))
        return count;
    while (part < count && shape->type == TW_SHAPE_MESH && !tw_bounds_overlap(shape->mesh->part_bounds[part], query))
        part++;
    return part;
}

static tw_hit make_world_hit(tw_pose pose, tw_separation separation, float distance)
{
    return (tw_hit){distance, tw_rotate(pose.rotation, separation.normal), tw_to_world(pose, separation.point)};
}

uint32_t tw_shape_collide_capsule(const tw_shape *shape, tw_pose pose, tw_capsule capsule, float max_distance,
                                  tw_hit *hits, uint32_t capacity)
{
    tw_convex local, part;
    get_local_capsule(pose, capsule, &local);
    tw_bounds query = tw_bounds_expand(tw_convex_get_bounds(&local), TW_MAX(max_distance, 0));
    uint32_t count = 0;
    for (uint32_t i = 0; (i = find_overlapping_part(shape, i, query)) < tw_shape_get_part_count(shape); i++) {
        tw_shape_get_part(shape, i, &part);
        tw_separation separation = tw_convex_get_separation(&part, &local, max_distance);
        if (!(separation.distance <= max_distance))
            continue;
        uint32_t index = count; // insertion sort
        count += count < capacity;
        for (; index > 0 && hits[index - 1].distance > separation.distance; index--)
            if (index < capacity)
                hits[index] = hits[index - 1];
        if (index < capacity)
            hits[index] = make_world_hit(pose, separation, separation.distance);
    }
    return count;
}

bool tw_shape_cast_capsule(const tw_shape *shape, tw_pose pose, tw_capsule capsule, tw_vec3 direction,
                           float max_distance, tw_hit *hit)
{
    tw_convex local, part;
    get_local_capsule(pose, capsule, &local);
    // Nothing lies beyond the shape's far side, and a shorter translation is more precise.
    max_distance = TW_MIN(max_distance, tw_length(local.points[0]) + tw_length(capsule.half_axis) * 2 + local.radius +
                                            shape->bounding_radius);
    tw_vec3 heading = tw_inverse_rotate(pose.rotation, direction), translation = tw_scale(heading, max_distance);
    tw_bounds start = tw_bounds_expand(tw_convex_get_bounds(&local), CAST_MARGIN);
    tw_bounds query = {tw_add(start.min, tw_vec3_min(translation, (tw_vec3){})),
                       tw_add(start.max, tw_vec3_max(translation, (tw_vec3){}))};
    bool found = false;
    for (uint32_t i = 0; (i = find_overlapping_part(shape, i, query)) < tw_shape_get_part_count(shape); i++) {
        tw_shape_get_part(shape, i, &part);
        tw_sweep sweep = tw_convex_sweep(&part, &local, translation, (tw_separation){}, max_distance + CAST_MARGIN);
        float distance = sweep.fraction * max_distance;
        if (sweep.hit && tw_dot(heading, sweep.separation.normal) < -MIN_CLOSING_RATE &&
            (!found || distance < hit->distance)) {
            *hit = make_world_hit(pose, sweep.separation, distance);
            found = true;
        }
    }
    return found;
}
