// A match that a test drives with the commands that a server would send. Players are numbers, and bodies are indices.
#pragma once

#include "check.h"
#include "games/games.h"
#include "match/match.h"
#include "match/state.h"

// `source` is YAML if it has a colon, and otherwise a built-in scene or a file. The test fails if it is rejected.
tw_match *create_custom_match(const tidewire_game *const *games, const char *source, int thread_count);
tw_match *create_match(const char *source);
// Returns one second after the players have joined.
tw_match *create_match_with_players(const char *source, uint32_t player_count);
void destroy_match(tw_match *match);

// Each of these steps one tick. Player 0 is the host.
void join_player(tw_match *match, uint32_t player);
void remove_player(tw_match *match, uint32_t player);
void hold_input(tw_match *match, uint32_t player, float forward, float right, float yaw, unsigned buttons);
void send_input(tw_match *match, uint32_t player, tw_input input, uint8_t delay_ticks);
// Two ticks: down, then up.
void press_button(tw_match *match, uint32_t player, float yaw, unsigned button);
void step_seconds(tw_match *match, float seconds);

// The first body with that name.
uint32_t find_body(const tw_match *match, const char *name);
tw_body_state get_body_state(const tw_match *match, uint32_t body);
tw_point get_body_position(const tw_match *match, uint32_t body);
// Upright, and not rotating.
void place_body(tw_match *match, uint32_t body, tw_point position, tw_vec3 velocity);

void teleport_player(tw_match *match, uint32_t player, double x, double y, double z);
tw_point get_player_position(const tw_match *match, uint32_t player);
// In the frame of `body`.
tw_vec3 get_local_position(const tw_match *match, uint32_t player, uint32_t body);
float get_heading_to(const tw_match *match, uint32_t player, tw_point point);
const tw_swimmer *get_swimmer(const tw_match *match, uint32_t player);
// As clients see it, or TW_NO_BODY.
uint32_t get_held_body(const tw_match *match, uint32_t player);
bool has_prompt(const tw_match *match, uint32_t player, const char *id);

#define EACH_TICK(match, seconds)                                                                                  \
    for (uint32_t left_ = tidewire_seconds_to_ticks(seconds); left_ && (tw_match_step((match), nullptr, 0), true); \
         left_--)
