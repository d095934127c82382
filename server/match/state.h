// The match's data, its handles, and the functions that its files share. Private to this module and to tests.
#pragma once

#include <tidewire_game.h>

#include "core/assert.h"
#include "core/random.h"
#include "match/commands.h"
#include "world/world.h"

// Converts between a public geometry type and the engine's type with the same layout.
#define TW_CONVERT(type, value)                        \
    ((union {                                          \
         typeof_unqual(value) in;                      \
         type out;                                     \
         static_assert(sizeof(type) == sizeof(value)); \
     }){.in = (value)}                                 \
         .out)

typedef struct {
    tidewire_player_id id; // 0 while the number is free
    tidewire_body_id body, held, line_end;
    tw_input input;
    uint16_t pressed; // buttons that went down in this tick
    uint8_t delay_ticks;
    bool is_host;
    void *state; // the game's
} tw_player;

struct tidewire_match {
    // Constant after `on_start`.
    const tidewire_game *game;
    const tw_scene *scene;
    double rules[TIDEWIRE_MAX_RULES];
    uint32_t swimmer_kind;
    tw_error rejection; // empty unless the game has rejected the scene

    // What a save must hold: plain data, and arrays of it.
    tw_world *world;
    void *state;                 // the game's
    TW_ARRAY(tw_player) players; // by number
    tw_game_state game_state;
    tw_waves base_waves; // what the wave scales multiply
    struct {
        tw_random random;
        uint64_t total_points;
        tw_tick banner_end_tick;
        uint32_t join_count; // the generation of the latest player handle
        uint32_t disc_sample_count;
        float wave_scale, requested_wave_scale;
    } data;
    bool is_weather_overridden;

    // Scratch space for queries.
    tw_id_array indices;
    tw_contact_event_array events;
    TW_ARRAY(tidewire_body_id) overlaps;
    TW_ARRAY(tidewire_contact) contacts;
};

// A handle's high half is its generation, and its low half its index. A player's also has this bit, so that a handle
// of one type is never valid as the other.
constexpr uint32_t TW_PLAYER_HANDLE_BIT = 1u << 31;

static inline tidewire_body_id tw_match_get_body_handle(const tidewire_match *match, uint32_t index)
{
    tw_body_id id = tw_world_get_body_id(match->world, index);
    return (uint64_t)id.generation << 32 | id.index;
}

// TW_NO_BODY for an invalid handle.
static inline uint32_t tw_match_resolve_body(const tidewire_match *match, tidewire_body_id body)
{
    return tw_world_is_body_valid(match->world, (tw_body_id){(uint32_t)body, (uint32_t)(body >> 32)}) ? (uint32_t)body
                                                                                                      : TW_NO_BODY;
}

// nullptr if the number is free.
static inline tw_player *tw_match_find_player(const tidewire_match *match, uint32_t number)
{
    return number < match->players.count && match->players.items[number].id ? &match->players.items[number] : nullptr;
}

// nullptr for an invalid handle.
static inline tw_player *tw_match_resolve_player(const tidewire_match *match, tidewire_player_id id)
{
    tw_player *player = tw_match_find_player(match, (uint32_t)id ^ TW_PLAYER_HANDLE_BIT);
    return player && player->id == id ? player : nullptr;
}

static inline uint32_t tw_player_get_number(const tw_player *player)
{
    TW_ASSERT(player->id);
    return (uint32_t)player->id ^ TW_PLAYER_HANDLE_BIT;
}

#define TW_EACH_PLAYER(player, match)  \
    TW_EACH (player, (match)->players) \
        if ((player)->id)

// hud.c
void tw_unpack_colour(uint32_t colour, uint8_t rgb[3]);
// The player's row of the scoreboard, marked as changed.
tw_player_info *tw_match_edit_player_info(tidewire_match *match, uint32_t number);
// Valid until the next call.
tw_body_tag *tw_match_edit_tag(tidewire_match *match, uint32_t index);
// `recipient` is TW_NO_PLAYER for everyone, and `name` is empty for a notice.
void tw_match_add_chat_line(tidewire_match *match, uint32_t recipient, const char *name, const char *text);
void tw_match_expire_banner(tidewire_match *match);

// bodies.c
// TW_NO_BODY for scenery, a character or an invalid handle.
uint32_t tw_match_resolve_movable_body(const tidewire_match *match, tidewire_body_id body);
tw_player *tw_match_find_holder(const tidewire_match *match, tidewire_body_id body);
tidewire_body_id tw_match_spawn_character(tidewire_match *match, tidewire_spawn_point spawn, bool is_player);
tw_gait tw_get_gait(const tw_swimmer *swimmer, tw_input input);

// carrying.c
// Moves the held body to the player's hands, and returns the pose that holds it.
tw_action tw_match_carry_body(tidewire_match *match, const tw_player *player);

// players.c
void tw_match_apply_player_command(tidewire_match *match, const tw_command *command);
// After the world's step: moves held bodies, and updates the players' tags.
void tw_match_animate_players(tidewire_match *match);

// weather.c
[[nodiscard]] bool tw_match_get_weather_target(const tidewire_match *match, const tw_command *command, tw_waves *target,
                                               tw_error *error);
void tw_match_apply_weather_command(tidewire_match *match, const tw_command *command);
void tw_match_apply_wave_keys(tidewire_match *match, const tw_player *host);
void tw_match_update_weather(tidewire_match *match);
