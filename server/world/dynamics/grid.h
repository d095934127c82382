// A hierarchical spatial hash of axis-aligned boxes. Each box is stored in the cell of its centre, on a level whose
// cells are at least as wide as the box, so neither empty space nor a mix of sizes adds cost.
#pragma once

#include "core/array.h"
#include "core/geometry.h"
#include "core/state_stream.h"

constexpr int TW_GRID_LEVEL_COUNT = 24;

// Eight words, so that a kernel loads it as one row.
typedef struct {
    tw_vec3 centre;
    float slack; // user data, which the grid ignores
    tw_vec3 half_extents;
    uint32_t next; // in its bucket's list
} tw_proxy;

#define TW_NO_PROXY ((tw_proxy){.slack = INFINITY, .half_extents = {-INFINITY, -INFINITY, -INFINITY}})

typedef struct {
    int32_t x, y, z;
} tw_grid_cell;

typedef struct {
    tw_grid_cell min, max;
} tw_cell_range;

// Zeroed, it is empty.
typedef struct {
    tw_proxy *proxies; // by body index. One that is not in the grid has TW_NO_PROXY's extents
    uint32_t capacity; // a multiple of TW_MAX_LANES
    uint32_t *buckets;
    uint32_t bucket_mask;
    uint32_t level_counts[TW_GRID_LEVEL_COUNT];
    tw_cell_range level_ranges[TW_GRID_LEVEL_COUNT]; // the cells used since the level was last empty
} tw_grid;

void tw_grid_clear(tw_grid *grid);
void tw_grid_reserve(tw_grid *grid, uint32_t count);
void tw_grid_insert(tw_grid *grid, uint32_t index, tw_proxy proxy);
void tw_grid_remove(tw_grid *grid, uint32_t index);
// Restoring fails if the grid contains an index of `max_count` or more.
void tw_grid_visit_state(tw_grid *grid, tw_state_stream *stream, uint32_t max_count);

// Calls `visit` once for each proxy that overlaps the box, until it returns false.
typedef bool tw_grid_visitor(void *context, uint32_t index);
void tw_grid_query(const tw_grid *grid, tw_vec3 centre, tw_vec3 half_extents, tw_grid_visitor *visit, void *context);

static inline bool tw_grid_contains(const tw_grid *grid, uint32_t index)
{
    return grid->proxies[index].half_extents.x >= 0;
}

static inline bool tw_proxies_overlap(const tw_proxy *a, const tw_proxy *b)
{
    return (fabsf(a->centre.x - b->centre.x) <= a->half_extents.x + b->half_extents.x) &
           (fabsf(a->centre.y - b->centre.y) <= a->half_extents.y + b->half_extents.y) &
           (fabsf(a->centre.z - b->centre.z) <= a->half_extents.z + b->half_extents.z);
}

// An upper bound on the error of rounding `position` to floats, in metres.
static inline float tw_get_rounding_error(tw_point position)
{
    return (float)(fabs(position.x) + fabs(position.y) + fabs(position.z)) * 2.5e-7f;
}
