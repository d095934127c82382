// The step of every free body, for both ends. From tick N to N + 1:
//
//     tw_floating_accelerate(bodies, &context);   // waves at tick N
//     ... the server solves contacts ...
//     tw_floating_integrate(bodies, &context);
#pragma once

#include "core/thread_pool.h"
#include "physics/bodies.h"
#include "water/ripples.h"
#include "water/wave_field.h"

// Accelerates every free body horizontally towards a point.
typedef struct {
    double x, z;
    float acceleration;
} tw_attractor;

typedef struct {
    tw_tick tick;
    const tw_wave_field *waves;
    const tw_ripples *ripples; // may be nullptr. They do not act on coasting bodies
    float water_density;
    tw_attractor attractor;
    tw_thread_pool *pool;
    tw_id_array *invalid_ids; // nullptr, or receives the bodies that hold a NaN or are about to leave the world
} tw_floating_context;

// Applies gravity, buoyancy and drag to the velocities, and sets `submersion` and `inverse_mass_scale`. A `plane` body
// gets the velocity that takes it to its fitted plane.
void tw_floating_accelerate(tw_bodies *bodies, const tw_floating_context *context);

// Moves free bodies by their velocities. An invalid body does not move.
void tw_floating_integrate(tw_bodies *bodies, const tw_floating_context *context);

// For a `point` body this derives the pose from the water; `ripples` may be nullptr.
tw_pose tw_floating_get_pose(const tw_bodies *bodies, uint32_t id, const tw_wave_field *waves,
                             const tw_ripples *ripples);

// For debug views: where a body of this kind samples the water, in its own axes. Returns the count.
constexpr int TW_MAX_WATER_SAMPLES = TW_MAX_PROBES_PER_SIDE * TW_MAX_PROBES_PER_SIDE;
uint32_t tw_floating_get_sample_points(const tw_bodies *bodies, uint32_t kind_index,
                                       tw_vec3 points[TW_MAX_WATER_SAMPLES]);

// Internal. Runs one stage of one task, and returns whether it marked any body as invalid.
TW_DECLARE_KERNEL(bool, tw_floating_run_task,
                  (tw_bodies * bodies, const tw_floating_context *context, tw_layout_task task, bool is_integration));
