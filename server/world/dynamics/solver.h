// Finds contact impulses by warm-started projected Gauss-Seidel. docs/contacts.md explains the passes.
#pragma once

#include "world/dynamics/graph_colouring.h"

constexpr int TW_CONSTRAINT_FLOATS = 88; // storage for each lane of a constraint in solver_kernel.c

// Zeroed, it is empty. It keeps nothing but memory from one run to the next.
typedef struct {
    tw_contact_graph graph;                    // its `motions` end as the velocities that the bodies keep
    TW_ARRAY(tw_solver_motion) travel_motions; // the velocities at which they move in this tick
    TW_ARRAY(float) constraints;
    tw_bytes has_impact;       // by batch
    TW_ARRAY(float) residuals; // by task
    uint32_t max_passes;       // in the last run
} tw_solver;

void tw_solver_clear(tw_solver *solver);
// Also writes each manifold's impulses. `narrow` must have a manifold.
void tw_solver_run(tw_solver *solver, tw_narrow_phase *narrow, const tw_dynamics_context *context);

typedef enum {
    TW_PASS_PREPARE,       // builds constraints from manifolds
    TW_PASS_WARM_START,    // applies the last tick's impulses
    TW_PASS_SOLVE,         // normal and friction impulses
    TW_PASS_SEPARATE,      // split impulses, which only remove overlap
    TW_PASS_TARGET_REST,   // sets the target speed of impacting points to zero
    TW_PASS_TARGET_BOUNCE, // adds restitution to it
    TW_PASS_NORMALS,
    TW_PASS_FRICTION,
    TW_PASS_STORE, // copies the impulses to the manifolds
} tw_solver_pass;

typedef struct {
    const tw_manifold_batch *batches;
    const tw_solver_body *solver_bodies;
    void *constraints; // aligned for the widest vector
    tw_solver_motion *motions;
    uint8_t *has_impact;
    bool solves_only_impacts; // skips the other batches
} tw_solver_job;

// Runs a pass over the batches in [first, end). Returns about the largest change of any velocity, in m/s.
TW_DECLARE_KERNEL(float, tw_run_solver_pass,
                  (const tw_solver_job *job, tw_solver_pass pass, uint32_t first, uint32_t end));
