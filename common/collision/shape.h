// Collision shapes, and queries against one shape at one pose. Queries keep no state and are deterministic.
#pragma once

#include "collision/gjk.h"

constexpr float TW_MIN_SHAPE_SIZE = 0.002f; // metres
constexpr float TW_MAX_SHAPE_SIZE = 10000.0f;
constexpr int TW_MAX_HULL_TRIANGLES = 512;
constexpr int TW_MAX_MESH_PARTS = 64;

typedef struct {
    tw_vec3 *vertices;
    uint32_t *indices; // three for each triangle, anticlockwise seen from outside
    uint32_t vertex_count, triangle_count;
} tw_triangles;

// In metres, about the mesh's own origin.
typedef struct {
    tw_triangles drawn;
    uint8_t *colours;    // sRGB, three bytes for each drawn triangle, or nullptr for the body's own colour
    tw_triangles hull;   // closed and simplified: the shape that displaces water
    tw_triangles *parts; // closed and convex: together, the shape that collides
    uint32_t part_count;
    tw_bounds part_bounds[TW_MAX_MESH_PARTS];
    float volume;
    tw_vec3 centroid;
    tw_mat3 inertia; // about the centroid, per kilogram
} tw_mesh;

// Call this once `parts` is complete.
void tw_mesh_compute_part_bounds(tw_mesh *mesh);
// Whether a mesh from outside the process is safe to simulate. `mesh` may be nullptr.
bool tw_mesh_is_valid(const tw_mesh *mesh);
// Frees what the mesh points to.
void tw_mesh_clear(tw_mesh *mesh);

typedef enum { TW_SHAPE_BOX, TW_SHAPE_SPHERE, TW_SHAPE_CAPSULE, TW_SHAPE_MESH, TW_SHAPE_COUNT } tw_shape_type;

typedef struct {
    tw_vec3 box_centre, half_extents; // the bounding box in the shape's axes
    float bounding_radius;            // about the shape's origin
    tw_shape_type type;
    float radius, length; // of a sphere or capsule; `length` is along y, caps excluded, and 0 for a sphere
    const tw_mesh *mesh;
} tw_shape;

tw_shape tw_shape_make_box(tw_vec3 size);
// A `length` of 0 gives a sphere's geometry.
tw_shape tw_shape_make_capsule(float radius, float length);
// `mesh` must outlive the shape.
tw_shape tw_shape_make_mesh(const tw_mesh *mesh);

static inline uint32_t tw_shape_get_part_count(const tw_shape *shape)
{
    return shape->type == TW_SHAPE_MESH ? shape->mesh->part_count : 1;
}

// One convex part, in the shape's axes. Bits 0, 1 and 2 of a box vertex's index mean that x, y and z are positive.
void tw_shape_get_part(const tw_shape *shape, uint32_t part, tw_convex *convex);

// Everything within `radius` of the segment from centre - half_axis to centre + half_axis. With no axis it is a
// sphere, and with no radius either, a point.
typedef struct {
    tw_point centre;
    tw_vec3 half_axis;
    float radius;
} tw_capsule;

typedef struct {
    float distance;
    tw_vec3 normal; // of unit length, out of the shape and towards the capsule
    tw_point point; // on the shape's surface
} tw_hit;

// Writes one hit for each convex part within `max_distance` of the capsule, nearest first, and returns their count.
// A negative `distance` is a penetration, which a translation of -distance along `normal` resolves.
uint32_t tw_shape_collide_capsule(const tw_shape *shape, tw_pose pose, tw_capsule capsule, float max_distance,
                                  tw_hit *hits, uint32_t capacity);

// Sweeps the capsule along the unit vector `direction`. `distance` is how far it travels before it touches. A capsule
// that starts in contact hits at 0 if it is moving further in, and otherwise does not hit.
bool tw_shape_cast_capsule(const tw_shape *shape, tw_pose pose, tw_capsule capsule, tw_vec3 direction,
                           float max_distance, tw_hit *hit);

static inline bool tw_shape_cast_ray(const tw_shape *shape, tw_pose pose, tw_point from, tw_vec3 direction,
                                     float max_distance, tw_hit *hit)
{
    return tw_shape_cast_capsule(shape, pose, (tw_capsule){.centre = from}, direction, max_distance, hit);
}
