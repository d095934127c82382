// Decides which bodies coast, that is, are a function of the waves alone, so that clients can step them. Of those, it
// moves the ones that are far from every player to the cheaper level of detail.
#pragma once

#include "core/grid_map.h"
#include "world/step_context.h"

typedef struct {
    double x, z;
    uint32_t next; // in its cell, or TW_NOT_IN_GRID
} tw_player_position;

// Zeroed, it is empty.
typedef struct {
    // By body index. It changes when the body starts to coast or changes its level of detail, so a client's exact state
    // stays valid while TW_BODY_COASTING is set and the epoch is the same.
    TW_ARRAY(uint16_t) epochs;

    double cell_size;
    TW_ARRAY(tw_player_position) players;
    tw_grid_map first_player_by_cell;
} tw_coasting;

void tw_coasting_clear(tw_coasting *coasting);
void tw_coasting_visit_state(tw_coasting *coasting, tw_state_stream *stream, uint32_t body_count);

// Adds epochs for any new body indices.
void tw_coasting_reserve(tw_coasting *coasting, uint32_t body_count);

// At the start of a step: records the positions that tw_coasting_update measures distances from.
void tw_coasting_set_players(tw_coasting *coasting, const tw_scene *scene, const tw_bodies *bodies,
                             const tw_id_array *players);

// At the end of a step, with `context` at the new tick.
void tw_coasting_update(tw_coasting *coasting, const tw_step_context *context, tw_bodies *bodies);
