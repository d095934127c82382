// Client-side prediction of the player's swimmer or fish. It is simulated ahead of the server from the local inputs,
// resimulated from each authoritative state, and displayed relative to the displayed water or deck.
#pragma once

#include "client/connection.h"
#include "client/interpolation.h"
#include "physics/nearby_colliders.h"

typedef struct {
    tw_own_state state;
    bool follows_water;
} tw_predicted_state;

// Set the first two members, and zero the rest.
typedef struct {
    const tw_interpolator *interpolator;
    const tw_static_world *static_world;
    const tw_sync_state *sync; // valid only during an update, as is `kind`
    const tw_kind *kind;

    bool is_active;
    tw_body_state displayed;
    uint32_t deck;

    tw_predicted_state predicted;
    tw_error_smoothing smoothing;

    TW_ARRAY(struct tw_neighbour) neighbours; // the bodies that it may touch, sorted by id
    tw_id_array held_ids;                     // scratch, as is `colliders`
    TW_ARRAY(tw_collider) colliders;
} tw_prediction;

void tw_prediction_clear(tw_prediction *prediction);

// Call after the view has advanced. Counts corrections in `stats`.
void tw_prediction_update(tw_prediction *prediction, const tw_sync_state *sync, tidewire_stats *stats);
