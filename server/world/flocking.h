// Reynolds's separation, alignment and cohesion, in linear time at any density. Members are binned in two sparse grids:
// a fine one lists close neighbours, and a coarse one holds sums. Each member reads one cell of each. The grids get a
// random offset on each build, which averages out their cell borders.
#pragma once

#include "core/array.h"
#include "core/geometry.h"
#include "core/grid_map.h"

constexpr uint32_t TW_MAX_FLOCK_GROUPS = 128;

typedef struct {
    tw_vec3 position, heading;
    float length;
    uint32_t group; // below TW_MAX_FLOCK_GROUPS. Only members of one group affect each other
} tw_flock_member;

// Zeroed, it is empty. The caller fills `members`, and tw_flock_build derives the rest.
typedef struct {
    TW_ARRAY(tw_flock_member) members;
    TW_ARRAY(struct tw_flock_location) locations; // by member
    TW_ARRAY(struct tw_flock_fine_cell) fine_cells;
    TW_ARRAY(struct tw_flock_coarse_cell) coarse_cells;
    TW_ARRAY(tw_vec3) sorted_positions; // by fine cell
    tw_grid_map fine_grid, coarse_grid;
} tw_flock;

void tw_flock_clear(tw_flock *flock);
void tw_flock_build(tw_flock *flock, uint64_t seed);

// Each has a length of up to about 1.
typedef struct {
    tw_vec3 separation, alignment, cohesion;
} tw_flock_steering;

tw_flock_steering tw_flock_get_steering(const tw_flock *flock, uint32_t member);
