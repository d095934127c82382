// The world at the displayed instant, built from the server's messages. It never passes the newest snapshot, so every
// splash and exact state arrives before its tick is displayed.
#pragma once

#include "client/prediction.h"
#include "client/scene.h"
#include "recording/frames.h"

// The zero value has no scene. It holds pointers into itself, so it must not be moved.
typedef struct {
    uint32_t serial; // of the stream
    bool is_ready;
    tw_message_queue queue;
    const char *invalid_field; // of a message. The view is never ready again once this is set

    tw_client_scene scene;
    tw_client_game_state game_state;
    tw_client_water water;
    tw_interpolator interpolator;
    tw_prediction prediction;
    uint32_t own_body;

    double last_update_time, target_ticks;

    bool has_witness_samples;
    tw_tick witness_tick;
    tw_witness_samples witness_samples;

    bool are_bodies_current;
    TW_ARRAY(tidewire_body) bodies; // sorted by id

    tidewire_stats stats; // only the correction and witness fields
} tw_view;

void tw_view_clear(tw_view *view);

// Takes the queued messages of `connection` and copies its sync state, for tw_view_advance. False while it is loading.
[[nodiscard]] bool tw_view_take_messages(tw_view *view, tw_server_connection *connection, tw_sync_state *sync);

// Advances to the time due at `sync->clock.now`, or with `is_single_tick` to the next tick if that is due. Returns
// whether it advanced.
bool tw_view_advance(tw_view *view, const tw_sync_state *sync, bool is_single_tick);

// Reads the rest of a scene, kinds, weather or game state message into the tw_view `context`.
void tw_view_read_message(void *context, tw_message_type type, tw_codec *codec);

// To rebuild `bodies`: empty it, add the bodies in order of id with either of the first two, then call the third.
void tw_view_add_live_bodies(tw_view *view);
tidewire_body *tw_view_add_body(tw_view *view, uint32_t id, const tw_recorded_body *source, tw_vec3 velocity);
void tw_view_finish_bodies(tw_view *view);

// These two use `bodies`. The second implements tidewire_cast.
tidewire_body *tw_view_find_body(const tw_view *view, uint32_t id);
float tw_view_cast_sphere(const tw_view *view, tw_capsule sphere, tw_vec3 direction, float max_distance);
