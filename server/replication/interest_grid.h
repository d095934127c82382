// A uniform grid of body positions that all clients' relevancy queries share. It is up to 15 ticks out of date.
#pragma once

#include "core/grid_map.h"
#include "world/world.h"

typedef struct {
    float x, z; // from its cell's corner
    uint32_t id;
} tw_interest_grid_entry;

// Set `radius`, and zero the rest.
typedef struct {
    float radius;            // of every query, in metres
    tw_tick expiry_tick;     // set it to 0 to force a rebuild
    tw_grid_map cells;       // the index of each in `cell_starts`
    tw_id_array cell_starts; // in `entries`, followed by the end of the last cell
    TW_ARRAY(tw_interest_grid_entry) entries;
    tw_id_array large_ids;  // bodies that are too large to locate by their centres
    tw_id_array body_cells; // scratch
} tw_interest_grid;

void tw_interest_grid_clear(tw_interest_grid *grid);

// Rebuilds the grid if it has expired.
void tw_interest_grid_update(tw_interest_grid *grid, const tw_world *world);

// Sets `ids` to a superset of the bodies, other than scenery, that were within the radius of `centre` at the rebuild.
void tw_interest_grid_query(const tw_interest_grid *grid, tw_point_xz centre, tw_id_array *ids);
