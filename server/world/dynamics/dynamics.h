// Collision response between bodies, and against the static world's ground. A body collides if its kind is solid and it
// is not held. To a dynamic body, any other has infinite mass and the velocity in its columns. `plane` bodies also
// collide with each other, scenery and the ground, and respond by sliding and yawing. A swimmer pushes only the bodies
// that its own step ignores (physics/swimmer.h).
#pragma once

#include "collision/static_world.h"
#include "core/cpu.h"
#include "core/thread_pool.h"
#include "physics/bodies.h"

typedef struct tw_dynamics tw_dynamics;

// The arguments must outlive the result.
[[nodiscard]] tw_dynamics *tw_dynamics_create(tw_bodies *bodies, const tw_static_world *static_world, tw_simd simd,
                                              tw_thread_pool *pool);
void tw_dynamics_destroy(tw_dynamics *dynamics);
void tw_dynamics_visit_state(tw_dynamics *dynamics, tw_state_stream *stream);

// Runs between tw_floating_accelerate and tw_floating_integrate. It changes only bodies that receive an impulse.
void tw_dynamics_step(tw_dynamics *dynamics);

// Two things that pushed on each other in the last step.
typedef struct {
    uint32_t a, b;  // body indices, a < b. `b` is TW_NO_BODY for the ground
    tw_point point; // the centre of pressure
    tw_vec3 normal; // from `a` towards `b`
    float impulse;  // N s along the normal, on `b`. `a` received the opposite
    float speed;    // m/s at which they were approaching
} tw_contact_event;
typedef TW_ARRAY(tw_contact_event) tw_contact_event_array;

// Replaces the contents of `events`. A pair with a mesh may appear once for each convex part.
void tw_dynamics_get_contacts(const tw_dynamics *dynamics, tw_contact_event_array *events);

// In the last step, including those that carried no impulse.
uint32_t tw_dynamics_get_manifold_count(const tw_dynamics *dynamics);

// The queries below are thread-safe. They find only bodies that collide, and not the ground. A body that was
// created, released or teleported is found from the next step on.

// Replaces the contents of `indices` with the bodies whose bounding boxes overlap a box, in ascending order.
void tw_dynamics_query_box(const tw_dynamics *dynamics, tw_point centre, tw_vec3 half_extents, tw_id_array *indices);

// The first body other than `ignored` that a moving capsule, sphere or point hits (tw_shape_cast_capsule), or
// TW_NO_BODY.
[[nodiscard]] uint32_t tw_dynamics_cast_capsule(const tw_dynamics *dynamics, tw_capsule capsule, tw_vec3 direction,
                                                float max_distance, uint32_t ignored, tw_hit *hit);
