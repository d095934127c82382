// A scene being played: its world, its game and the game state that clients see. The live server, `simulate` and
// `replay` all step one with commands. Games use it through <tidewire_game.h>, which this module implements.
#pragma once

#include "match/commands.h"
#include "world/world.h"

typedef struct tidewire_match tw_match;
typedef struct tidewire_game tidewire_game;

// Runs the game among `games`, which ends with nullptr, that the scene names. Fails, with the file, line and column, if
// the scene's `game` or `rules` are invalid or the game rejects the scene. `scene` must outlive the match.
[[nodiscard]] tw_match *tw_match_create(const tidewire_game *const *games, const tw_scene *scene,
                                        tw_world_options options, tw_error *error);
void tw_match_destroy(tw_match *match);

// Applies the commands in order, runs the game's callbacks and steps the world.
void tw_match_step(tw_match *match, const tw_command *commands, size_t count);

// Whether a WEATHER command would be accepted at the next step.
[[nodiscard]] bool tw_match_check_weather(const tw_match *match, const tw_command *command, tw_error *error);

// Callers may read the world and set its `on_stage_end`. Any other change is missing from recordings.
tw_world *tw_match_get_world(const tw_match *match);
const tw_game_state *tw_match_get_game_state(const tw_match *match);

// TW_NO_BODY if the player is absent. A player keeps one body from JOIN to LEAVE.
uint32_t tw_match_get_player_body(const tw_match *match, uint32_t player);

tw_hash tw_match_get_hash(const tw_match *match);

// The points scored since tick 0, including those of earlier rounds and of players who have left.
uint64_t tw_match_get_total_points(const tw_match *match);
