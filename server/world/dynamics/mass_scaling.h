// An iterative solver cannot pass a large load through a light body, and would let a steel block sink into the plank
// under it. So a body that was compressed in one tick gets extra inertia in the next, in proportion to its load. The
// extra mass starts at the body's velocity from the end of the last tick, so it adds no weight.
#pragma once

#include "world/dynamics/narrow_phase.h"

typedef struct {
    uint32_t index, kind;
    float mass; // including the extra
    tw_vec3 velocity, angular_velocity;
} tw_scaled_body;

typedef struct {
    tw_vec3 net_impulse;
    float total_impulse;
    float stability; // 1 if it rests on a body that it presses against, and towards 0 the faster it slips
} tw_body_load;

// Zeroed, it is empty.
typedef struct {
    TW_ARRAY(tw_scaled_body) bodies;
    TW_ARRAY(tw_body_load) loads; // scratch, by solver body
    bool is_active;
} tw_mass_scaling;

void tw_mass_scaling_clear(tw_mass_scaling *scaling);
void tw_mass_scaling_visit_state(tw_mass_scaling *scaling, tw_state_stream *stream, uint32_t body_count);
// Before the solver: scales the listed solver bodies, and empties the list.
void tw_mass_scaling_apply(tw_mass_scaling *scaling, tw_solver_bodies *solver_bodies, const tw_bodies *bodies);
// After it: lists the compressed bodies. The solver converges for loads up to `max_mass_ratio` times a body's mass.
void tw_mass_scaling_update(tw_mass_scaling *scaling, const tw_narrow_phase *narrow, const tw_bodies *bodies,
                            const tw_solver_motion *motions, float max_mass_ratio);
