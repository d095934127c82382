// The client's copies of the scene and the game state, and their conversion to the public types.
#pragma once

#include <tidewire.h>

#include "protocol/messages.h"
#include "protocol/scene_message.h"
#include "water/ripple_walls.h"

// The zero value is empty. It must not be moved.
typedef struct {
    tw_scene_message message;
    tw_static_world static_world;
    tw_ripple_walls *walls; // null without ripples
    tidewire_scene exported;
    TW_ARRAY(tidewire_mesh) meshes;
    TW_ARRAY(tidewire_kind) kinds;
} tw_client_scene;

void tw_client_scene_clear(tw_client_scene *scene);

// Call these in order. Kinds are added to `bodies`, and more may follow at any time.
void tw_client_scene_read(tw_client_scene *scene, tw_codec *codec, uint32_t serial);
void tw_client_scene_read_kinds(tw_client_scene *scene, tw_codec *codec, tw_bodies *bodies);
// Builds the static world and the ripple walls. Returns null, or the name of the invalid field.
[[nodiscard]] const char *tw_client_scene_finish(tw_client_scene *scene, const tw_bodies *bodies);

// The zero value is empty.
typedef struct {
    tidewire_board exported;
    TW_ARRAY(tidewire_player) players;
    tw_game_state_message message; // scratch
} tw_client_game_state;

void tw_client_game_state_clear(tw_client_game_state *state);
// For a new scene. Keeps the chat history.
void tw_client_game_state_reset(tw_client_game_state *state);
void tw_client_game_state_read(tw_client_game_state *state, tw_codec *codec);

static inline tidewire_vec3 tw_export_vec3(tw_vec3 v)
{
    return (tidewire_vec3){v.x, v.y, v.z};
}

static inline tidewire_point tw_export_point(tw_point p)
{
    return (tidewire_point){p.x, p.y, p.z};
}
