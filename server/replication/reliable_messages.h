// Sends the scene, the kinds, the weather and the game state. What every client gets is encoded once. For one thread.
#pragma once

#include "protocol/messages.h"
#include "world/world.h"

typedef struct {
    void (*send)(void *context, uint32_t player, tw_span message);
    void *context;
    const tw_world *world;
    const tw_game_state *game_state;

    tw_bytes scene;
    uint32_t weather_revision;
    tw_bytes previous_weather, weather; // the waves until the last change begins, and from then on

    // The latest changes to the game state that all players see. Every client is sent one delta before the next.
    uint32_t delta_number;
    tw_bytes delta;
    uint32_t teams_revision, players_revision, hud_revision;
    tw_tick players_tick;
    tw_hud_item hud[TW_SHARED_HUD_ITEMS]; // as of that delta

    tw_game_state_message changes; // this and the next are scratch
    tw_bytes message;
} tw_reliable_messages;

// What one client has been sent.
typedef struct {
    uint32_t player; // TW_NO_PLAYER for a recording
    uint32_t kind_count, weather_revision, delta_number, own_hud_revision, chat_count;
} tw_subscriber;

// Set the first four members of `messages`, and zero the rest.
void tw_reliable_messages_begin(tw_reliable_messages *messages);
void tw_reliable_messages_clear(tw_reliable_messages *messages);

// After every step.
void tw_reliable_messages_update(tw_reliable_messages *messages, uint32_t player_count);
// The low bits of the revision of the weather in force.
uint8_t tw_reliable_messages_get_weather_revision(const tw_reliable_messages *messages);

// A stream begins with these three, in order. The second sends one batch, and returns whether that was the last.
void tw_reliable_messages_send_scene(tw_reliable_messages *messages, tw_subscriber *subscriber);
bool tw_reliable_messages_send_kinds(tw_reliable_messages *messages, tw_subscriber *subscriber);
void tw_reliable_messages_send_welcome(tw_reliable_messages *messages, tw_subscriber *subscriber, tw_welcome welcome);

// From then on, every TW_SNAPSHOT_TICKS.
void tw_reliable_messages_send_changes(tw_reliable_messages *messages, tw_subscriber *subscriber);
