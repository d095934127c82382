// Turns pairs into manifolds. Boxes, spheres and capsules go through kernels with one pair in each lane. Meshes, and
// the few cases that the kernels pass on, go one at a time through manifold.h.
#pragma once

#include "world/dynamics/manifold.h"

constexpr int TW_PAIRS_PER_TASK = 1024;

typedef struct {
    TW_ARRAY(tw_candidate) candidates;
    tw_manifold_array manifolds, previous_manifolds;
} tw_narrow_task;

// Zeroed, it is empty.
typedef struct {
    TW_ARRAY(tw_narrow_task) tasks; // never shrinks: those past the last pair are empty
    uint32_t manifold_count;
    tw_solver_bodies solver_bodies; // that the manifolds refer to
} tw_narrow_phase;

void tw_narrow_phase_clear(tw_narrow_phase *narrow);
void tw_narrow_phase_update(tw_narrow_phase *narrow, tw_broad_phase *broad, const tw_dynamics_context *context);
void tw_narrow_phase_visit_state(tw_narrow_phase *narrow, tw_state_stream *stream, const tw_broad_phase *broad,
                                 tw_contact_group group);

typedef enum { TW_ROUTE_BOXES, TW_ROUTE_ROUND, TW_ROUTE_CONVEX, TW_ROUTE_GROUND, TW_ROUTE_COUNT } tw_collision_route;

typedef struct {
    uint32_t count;
    uint16_t candidates[TW_PAIRS_PER_TASK];
} tw_candidate_queue;

// One task's work, for the kernel.
typedef struct {
    const tw_solver_bodies *solver_bodies;
    tw_candidate *candidates;
    tw_candidate_queue unrouted, routes[TW_ROUTE_COUNT];
    tw_manifold_array *manifolds; // has capacity for one for each candidate
} tw_narrow_job;

// Routes the `unrouted` candidates whose boxes may meet, and finds the manifolds of TW_ROUTE_BOXES and TW_ROUTE_ROUND.
// Those two queues end with only the candidates that got one.
TW_DECLARE_KERNEL(void, tw_collide_primitives, (tw_narrow_job * job));
