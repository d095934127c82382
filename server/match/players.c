// Players joining, leaving, sending input and chatting, in any game.
#include <stdio.h>
#include <string.h>

#include "core/text.h"
#include "match/state.h"

static const uint32_t tints[] = {0xe24a33, 0x348ad8, 0xf0be32, 0x46aa64, 0xa060c8, 0xf58728, 0xec78aa, 0x32bebe};

// Copies `text`, which need not be terminated, into `buffer`. Returns the copy without its leading spaces.
static const char *trim_text(char *buffer, const char *text, size_t size)
{
    snprintf(buffer, size, "%.*s", (int)size - 1, text);
    return buffer + strspn(buffer, " ");
}

static void free_player(tidewire_match *match, tw_player *player)
{
    uint32_t number = tw_player_get_number(player);
    match->game_state.players.items[number] = (tw_player_info){.body = TW_NO_BODY};
    tw_match_edit_player_info(match, number);
    *player = (tw_player){.state = memset(player->state, 0, match->game->player_state_size)};
}

static tidewire_spawn_point get_default_spawn_point(tidewire_match *match, tidewire_player_id)
{
    tidewire_point centre = {match->scene->spawn.x, 0, match->scene->spawn.z};
    return (tidewire_spawn_point){.position = tidewire_find_free_position(match, centre, match->scene->spawn_radius)};
}

static void add_player(tidewire_match *match, const tw_command *command)
{
    uint32_t number = command->player;
    while (match->players.count <= number) {
        TW_PUSH(match->players, (tw_player){.state = tw_allocate(1, match->game->player_state_size + 1)});
        TW_PUSH(match->game_state.players, (tw_player_info){.body = TW_NO_BODY});
    }
    tw_player *player = &match->players.items[number];
    player->id = (uint64_t)++match->data.join_count << 32 | TW_PLAYER_HANDLE_BIT | number;
    player->is_host = command->join.is_host;

    tw_player_info *info = tw_match_edit_player_info(match, number);
    info->is_present = true;
    info->hud_revision = info->revision;
    char buffer[TW_NAME_BYTES];
    tw_escape_text(trim_text(buffer, command->join.name, sizeof buffer), info->name, sizeof info->name);
    if (!*info->name)
        snprintf(info->name, sizeof info->name, "Player %u", number + 1);

    auto get_spawn_point = match->game->on_player_join ? match->game->on_player_join : get_default_spawn_point;
    player->body = tw_match_spawn_character(match, get_spawn_point(match, player->id), true);
    if (!player->body) {
        tidewire_player_release(match, player->id, (tidewire_vec3){});
        free_player(match, player);
        return;
    }
    info->body = (uint32_t)player->body;
    tidewire_body_set_tint(match, player->body, tints[number % TW_COUNT(tints)]);
    tidewire_player_set_team(match, player->id, info->team);
}

static void remove_player(tidewire_match *match, tw_player *player)
{
    if (match->game->on_player_leave)
        match->game->on_player_leave(match, player->id);
    tidewire_player_release(match, player->id, (tidewire_vec3){});
    tidewire_body_id body = player->body;
    free_player(match, player);
    tidewire_body_destroy(match, body);
}

void tw_match_apply_player_command(tidewire_match *match, const tw_command *command)
{
    tw_player *player = tw_match_find_player(match, command->player);
    if (!player) {
        if (command->type == TW_COMMAND_JOIN && command->player < TW_MAX_PLAYERS)
            add_player(match, command);
    } else if (command->type == TW_COMMAND_INPUT) {
        player->pressed |= command->input.input.buttons & (uint16_t)~player->input.buttons;
        player->input = command->input.input;
        player->delay_ticks = TW_MIN(command->input.delay_ticks, (uint8_t)TW_MAX_DELAY_TICKS);
        tw_movers_set_input(match->world->movers, (uint32_t)player->body, player->input);
    } else if (command->type == TW_COMMAND_LEAVE) {
        remove_player(match, player);
    } else if (command->type == TW_COMMAND_CHAT) {
        char buffer[TW_CHAT_BYTES];
        const char *text = trim_text(buffer, command->chat, sizeof buffer);
        if (*text)
            tw_match_add_chat_line(match, TW_NO_PLAYER, match->game_state.players.items[command->player].name, text);
    } else if (command->type == TW_COMMAND_CHAT_REJECTED) {
        tw_match_add_chat_line(match, command->player, "", "Not sent: you are typing too fast.");
    }
}

void tw_match_animate_players(tidewire_match *match)
{
    TW_EACH_PLAYER (player, match) {
        player->pressed = 0;
        const tw_swimmer *swimmer = tw_movers_get_swimmer(match->world->movers, (uint32_t)player->body);
        tw_body_tag *tag = tw_match_edit_tag(match, (uint32_t)player->body);
        tw_action action = player->held ? tw_match_carry_body(match, player) : TW_ACTION_NONE;
        tag->gait = (uint8_t)(swimmer ? tw_get_gait(swimmer, player->input) : TW_GAIT_NONE);
        tag->action = tag->action != TW_ACTION_NONE ? tag->action : (uint8_t)action;
        tag->held = player->held ? (uint32_t)player->held : TW_NO_BODY;
        tag->line_end = player->line_end ? tw_match_resolve_body(match, player->line_end) : TW_NO_BODY;
    }
}

tidewire_player_id tidewire_get_next_player(const tidewire_match *match, tidewire_player_id previous)
{
    for (uint64_t number = previous ? ((uint32_t)previous ^ TW_PLAYER_HANDLE_BIT) + 1ull : 0;
         number < match->players.count; number++)
        if (match->players.items[number].id)
            return match->players.items[number].id;
    return 0;
}

// A zeroed player for an invalid handle.
static const tw_player *get_player(const tidewire_match *match, tidewire_player_id id)
{
    static const tw_player absent = {};
    const tw_player *player = tw_match_resolve_player(match, id);
    return player ? player : &absent;
}

bool tidewire_player_is_valid(const tidewire_match *match, tidewire_player_id player)
{
    return tw_match_resolve_player(match, player);
}

tidewire_player_info tidewire_player_get_info(const tidewire_match *match, tidewire_player_id player)
{
    if (!tidewire_player_is_valid(match, player))
        return (tidewire_player_info){.name = ""};
    uint32_t number = tw_player_get_number(get_player(match, player));
    const tw_player_info *info = &match->game_state.players.items[number];
    return (tidewire_player_info){info->name, number, info->team, info->score};
}

void *tidewire_player_get_state(const tidewire_match *match, tidewire_player_id player)
{
    return get_player(match, player)->state;
}

tidewire_body_id tidewire_player_get_body(const tidewire_match *match, tidewire_player_id player)
{
    return get_player(match, player)->body;
}

tidewire_body_id tidewire_player_get_held_body(const tidewire_match *match, tidewire_player_id player)
{
    return get_player(match, player)->held;
}

tidewire_controls tidewire_player_get_controls(const tidewire_match *match, tidewire_player_id player)
{
    const tw_player *found = get_player(match, player);
    tw_input input = found->input;
    return (tidewire_controls){tw_input_decode_axis(input.forward),
                               tw_input_decode_axis(input.right),
                               tw_input_get_yaw(input),
                               tw_input_get_pitch(input),
                               input.buttons,
                               found->pressed,
                               found->delay_ticks};
}

tidewire_vec3 tidewire_player_get_aim(const tidewire_match *match, tidewire_player_id player, float extra_pitch)
{
    tidewire_controls controls = tidewire_player_get_controls(match, player);
    return tidewire_get_direction(controls.yaw, TW_MIN(controls.pitch + extra_pitch, TW_PI_F / 2));
}

void tidewire_player_set_line(tidewire_match *match, tidewire_player_id player, tidewire_body_id end)
{
    if (tidewire_player_is_valid(match, player))
        tw_match_resolve_player(match, player)->line_end = end;
}
