// Continuous collision detection after the solver. Manifolds were found for the velocities that bodies had before it,
// so a body whose velocity it changed by much could tunnel. This sweeps such bodies, and shortens their travel.
#pragma once

#include "world/dynamics/solver_bodies.h"

// `travel_motions` is indexed by solver body.
void tw_ccd_limit_travel(tw_solver_motion *travel_motions, const tw_solver_bodies *solver_bodies, const tw_grid *grid,
                         const tw_dynamics_context *context);
