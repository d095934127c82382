// The bodies that have a candidate contact in this tick, copied from their columns into rows that kernels can gather.
#pragma once

#include "world/dynamics/broad_phase.h"

constexpr uint32_t TW_GROUND_SOLVER_BODY = 0; // stands for the ground

typedef struct {
    tw_vec3 velocity, angular_velocity;
    float inverse_mass, padding;
} tw_solver_motion;

// Four rows of eight floats.
typedef struct {
    // The centre of its bounding box. Each horizontal coordinate is the sum of two floats. `y` is NaN if it is invalid.
    float x_high, x_low, z_high, z_low, y;
    tw_vec3 mass_offset; // from there to the centre of mass

    tw_quat rotation;
    tw_vec3 half_extents;
    float radius; // of a sphere or capsule, which is a box of zero thickness inflated by this. Otherwise 0

    float inverse_inertia[6]; // xx, yy, zz, xy, xz, yz, in world axes
    float sqrt_friction;      // negative for the ground, which takes the other body's friction
    float restitution;

    tw_solver_motion motion; // before contacts
} tw_solver_body;

typedef struct {
    uint32_t index; // in tw_bodies
    uint16_t shape;
    uint16_t needs_refit; // not a bool, so that there is no padding
} tw_solver_body_tag;

// Zeroed, it is empty.
typedef struct {
    TW_ARRAY(tw_solver_body) rows;
    TW_ARRAY(tw_solver_body_tag) tags;
    uint32_t *row_by_body; // 0 for a body that has none
    uint32_t body_capacity;
} tw_solver_bodies;

void tw_solver_bodies_clear(tw_solver_bodies *solver_bodies);

// Removes all but the ground's row, and reserves `max_count` more for body indices below `body_capacity`.
void tw_solver_bodies_reset(tw_solver_bodies *solver_bodies, uint32_t body_capacity, uint32_t max_count);

// Returns the body's row, which it adds if there is none.
static inline uint32_t tw_solver_bodies_add(tw_solver_bodies *solver_bodies, uint32_t index)
{
    if (index == TW_NO_BODY)
        return TW_GROUND_SOLVER_BODY;
    if (!solver_bodies->row_by_body[index]) {
        solver_bodies->row_by_body[index] = solver_bodies->tags.count;
        solver_bodies->tags.items[solver_bodies->tags.count++].index = index;
    }
    return solver_bodies->row_by_body[index];
}

// Fills the rows of the added bodies.
void tw_solver_bodies_load(tw_solver_bodies *solver_bodies, const tw_dynamics_context *context);

// Gives each pushed body its `final_motions` entry, and offsets its pose so that integration moves it as far as its
// `travel_motions` entry would. Queues the bodies that will leave their boxes for a refit.
void tw_solver_bodies_store(tw_solver_bodies *solver_bodies, const tw_solver_motion *travel_motions,
                            const tw_solver_motion *final_motions, tw_bodies *bodies, tw_broad_phase *broad,
                            const tw_dynamics_context *context);

static inline tw_point tw_solver_body_get_centre_of_mass(const tw_solver_body *body)
{
    tw_point centre = {(double)body->x_high + body->x_low, body->y, (double)body->z_high + body->z_low};
    return tw_translate(centre, body->mass_offset);
}
