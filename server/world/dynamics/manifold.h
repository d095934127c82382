// Contact manifolds, and the scalar code that finds them for any shapes, one pair of convex parts at a time.
#pragma once

#include "world/dynamics/solver_bodies.h"

constexpr int TW_MANIFOLD_POINTS = 4;
constexpr float TW_NO_GAP = 1e6f; // the gap of an unused point

// m: faces that overlap by less than this do not touch, so a body slides from one block to the next without catching.
constexpr float TW_SEAM_TOLERANCE = 5e-4f;

// A slight tilt that selects the same deepest corner of a flat contact in every tick, whatever the rounding.
constexpr float TW_TIE_SLOPE_U = 2e-4f;
constexpr float TW_TIE_SLOPE_V = 1.3e-4f;

typedef struct {
    tw_vec3 position; // on the surface of `b`, relative to its centre of mass, in world axes
    float gap;        // along the normal, at the start of the tick. Negative for an overlap
} tw_contact_point;

// Where two convex shapes touch, or may touch within this tick. It begins with four rows of eight floats.
typedef struct tw_manifold {
    tw_vec3 normal;       // from `a` towards `b`
    tw_vec3 offset_to_a;  // between the centres of mass, at the time of impact
    float approach_speed; // m/s before the solver
    float is_impact;      // 1 or 0. An impact's impulses do not warm-start the next tick

    tw_contact_point points[TW_MANIFOLD_POINTS];

    float impulses[TW_MANIFOLD_POINTS];
    tw_vec3 friction_impulse; // on `b`
    float twist_impulse;

    uint32_t a, b;                      // solver bodies
    uint32_t part_key;                  // distinguishes a pair's manifolds, which are in its ascending order
    uint32_t simplex_cache;             // as in tw_separation, or 0
    const struct tw_manifold *previous; // with the same key in the last tick, or null
} tw_manifold;

typedef TW_ARRAY(tw_manifold) tw_manifold_array;

static inline float tw_manifold_get_impulse(const tw_manifold *manifold)
{
    return (manifold->impulses[0] + manifold->impulses[1]) + (manifold->impulses[2] + manifold->impulses[3]);
}

// A pair whose bounding spheres may meet in this tick.
typedef struct {
    tw_body_pair *pair;
    const tw_manifold *previous;
    uint32_t previous_count;
    uint32_t a, b; // solver bodies

    // Only for tw_collide_convex_parts.
    tw_vec3 travel; // of `b` relative to `a` in this tick
    float margin;   // how much rotation and other contacts may also close the gap
    bool needs_sweep;
} tw_candidate;

// Each appends the candidate's manifolds, and counts them in its pair.
void tw_collide_convex_parts(const tw_candidate *candidate, const tw_solver_bodies *solver_bodies,
                             const tw_bodies *bodies, tw_manifold_array *manifolds);
void tw_collide_ground(const tw_candidate *candidate, const tw_solver_bodies *solver_bodies,
                       const tw_dynamics_context *context, tw_manifold_array *manifolds);
