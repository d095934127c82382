// Everything that never moves: the ground and the scenery. The server and each client build it from the scene and get
// the same bits from every query. Queries keep no state, so any number of threads may run them.
//
// The ground is the open sea's floor, or a basin: a box-shaped hole in a plane at TW_GROUND_HEIGHT. Only
// static_world.c knows that geometry.
#pragma once

#include "collision/shape.h"
#include "core/array.h"

constexpr float TW_GROUND_HEIGHT = 0.3f; // metres, of the land round a basin
constexpr float TW_SEA_FLOOR_HEIGHT = -10000.0f;

// Whole lengths in metres, centred on the origin. All zero for the open sea.
typedef struct {
    float size_x, depth, size_z;
} tw_basin;

typedef struct {
    tw_shape shape;
    tw_pose pose;
    uint32_t body; // the index of the fixed body that it belongs to
} tw_static_shape;

// Zeroed, it is the open sea with no scenery. Set `basin`, add the scenery, then call tw_static_world_build_tree.
typedef struct {
    tw_basin basin;
    TW_ARRAY(tw_static_shape) scenery;
    TW_ARRAY(struct tw_bvh_node) nodes;
} tw_static_world;

// Copies `shape`, whose mesh must outlive the world.
void tw_static_world_add_scenery(tw_static_world *world, const tw_shape *shape, tw_pose pose, uint32_t body);
void tw_static_world_build_tree(tw_static_world *world);
void tw_static_world_clear(tw_static_world *world);

// Depth queries. They ignore the scenery, and the y of `point`.

// Whether land surrounds the water.
bool tw_static_world_is_enclosed(const tw_static_world *world);
// A box that holds all of the still water. At sea it extends to TW_MAX_COORDINATE and the sea floor.
tw_bounds tw_static_world_get_water_bounds(const tw_static_world *world);
bool tw_static_world_is_over_water(const tw_static_world *world, tw_point point);
// Negative under water, where it is minus the depth.
float tw_static_world_get_ground_height(const tw_static_world *world, tw_point point);
// The nearest point that is at least `margin` from the shore, at the same y.
tw_point tw_static_world_clamp_to_water(const tw_static_world *world, tw_point point, float margin);

// Distance and sweep queries, with the conventions of tw_shape_collide_capsule and tw_shape_cast_capsule.

typedef struct {
    tw_hit hit;
    const tw_static_shape *scenery; // nullptr for the ground
} tw_static_hit;

// Reports the faces of the ground, and then the convex parts of the scenery, within `max_distance` of the capsule.
// `half_axis` must point up, since only the capsule's lower end is tested against the ground.
typedef void tw_static_hit_callback(void *context, const tw_static_hit *hit);
void tw_static_world_collide_capsule(const tw_static_world *world, tw_capsule capsule, float max_distance,
                                     tw_static_hit_callback *callback, void *context);

// The first hit on the ground or the scenery.
bool tw_static_world_cast_capsule(const tw_static_world *world, tw_capsule capsule, tw_vec3 direction,
                                  float max_distance, tw_static_hit *hit);
// The same, for the ground alone. At the edge of a wall the capsule counts as its bounding box.
bool tw_static_world_cast_ground(const tw_static_world *world, tw_capsule capsule, tw_vec3 direction,
                                 float max_distance, tw_hit *hit);

// Contact queries, for a solver.

// Reports the scenery whose bounds overlap a box, in the same order on every machine.
typedef void tw_static_shape_callback(void *context, const tw_static_shape *scenery);
void tw_static_world_query_scenery(const tw_static_world *world, tw_point centre, tw_vec3 half_extents,
                                   tw_static_shape_callback *callback, void *context);

// Whether a box may touch a contact plane. The sea floor has none, since the integrator stops bodies there.
bool tw_static_world_overlaps_ground(const tw_static_world *world, tw_vec3 centre, tw_vec3 half_extents);

typedef struct {
    tw_vec3 normal;  // out of the ground
    double distance; // of the query's point above the plane
    uint32_t id;     // the same on every tick, for warm starting
} tw_ground_plane;

constexpr uint32_t TW_MAX_GROUND_PLANES = 5;

// The planes that bound the free space round `point`, and their count. A point inside the ground gets those of the
// nearest exit.
uint32_t tw_static_world_get_planes(const tw_static_world *world, tw_point point,
                                    tw_ground_plane planes[static TW_MAX_GROUND_PLANES]);

// Clamps `velocity` so that one tick of it takes a sphere in the water no further into a wall or the floor.
tw_vec3 tw_static_world_clamp_velocity(const tw_static_world *world, tw_point centre, float radius, tw_vec3 velocity);
