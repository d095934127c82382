// What clients are shown: widgets, chat, teams, scores and tints. Each change takes a new revision of the game state.
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "core/text.h"
#include "match/state.h"

constexpr uint32_t BANNER_SLOT = TW_SHARED_HUD_ITEMS - 1;
constexpr int METER_STEP = 5; // 255ths. Every change is sent, so a meter is quantised

#define FORMAT_ARGUMENTS(text, format)                    \
    do {                                                  \
        va_list arguments;                                \
        va_start(arguments, format);                      \
        vsnprintf(text, sizeof(text), format, arguments); \
        va_end(arguments);                                \
    } while (false)

// Returns whether `destination` changed. Most calls repeat the present text, and skip the escaping.
static bool update_text(char *destination, size_t size, const char *text)
{
    if (!strcmp(destination, text))
        return false;
    char escaped[TW_LABEL_BYTES] = "";
    tw_escape_text(text, escaped, size);
    bool has_changed = strcmp(destination, escaped) != 0;
    memcpy(destination, escaped, size);
    return has_changed;
}

static void update_item(tidewire_match *match, tw_hud_item *item, uint32_t *revision, const tidewire_widget *widget)
{
    if (!widget->text || !widget->type || (unsigned)widget->type >= TW_HUD_TYPE_COUNT) {
        if (item->type != TW_HUD_NONE) {
            *item = (tw_hud_item){};
            *revision = ++match->game_state.revision;
        }
        return;
    }
    uint8_t value = (uint8_t)(METER_STEP * rintf(tw_clamp(widget->value, 0, 1) * UINT8_MAX / METER_STEP));
    uint32_t body = tw_match_resolve_body(match, widget->body);
    bool has_new_text = update_text(item->text, sizeof item->text, widget->text);
    bool has_new_id = update_text(item->id, sizeof item->id, widget->id ? widget->id : "");
    if (has_new_text || has_new_id || item->type != widget->type || item->value != value ||
        item->tick != widget->tick || item->body != body || item->offset.x != widget->offset.x ||
        item->offset.y != widget->offset.y || item->offset.z != widget->offset.z)
        *revision = ++match->game_state.revision;
    item->type = (uint8_t)widget->type;
    item->value = value;
    item->tick = widget->tick;
    item->body = body;
    item->offset = TW_CONVERT(tw_vec3, widget->offset);
}

void tidewire_set_widget(tidewire_match *match, uint32_t slot, tidewire_widget widget)
{
    if (slot < BANNER_SLOT)
        update_item(match, &match->game_state.hud[slot], &match->game_state.hud_revision, &widget);
}

void tidewire_player_set_widget(tidewire_match *match, tidewire_player_id player, uint32_t slot, tidewire_widget widget)
{
    const tw_player *found = tw_match_resolve_player(match, player);
    if (!found || slot >= TW_OWN_HUD_ITEMS)
        return;
    tw_player_info *info = &match->game_state.players.items[tw_player_get_number(found)];
    update_item(match, &info->hud[slot], &info->hud_revision, &widget);
}

void tidewire_show_banner(tidewire_match *match, float seconds, const char *format, ...)
{
    char text[2 * TW_LABEL_BYTES];
    FORMAT_ARGUMENTS(text, format);
    update_item(match, &match->game_state.hud[BANNER_SLOT], &match->game_state.hud_revision,
                &(tidewire_widget){TIDEWIRE_WIDGET_BANNER, .text = text});
    match->data.banner_end_tick = match->world->tick + tidewire_seconds_to_ticks(seconds);
}

void tw_match_expire_banner(tidewire_match *match)
{
    if (match->world->tick >= match->data.banner_end_tick)
        update_item(match, &match->game_state.hud[BANNER_SLOT], &match->game_state.hud_revision, &(tidewire_widget){});
}

void tw_match_add_chat_line(tidewire_match *match, uint32_t recipient, const char *name, const char *text)
{
    tw_game_state *state = &match->game_state;
    tw_chat_line *line = &state->chat[state->chat_count++ % TW_CHAT_HISTORY];
    *line = (tw_chat_line){.revision = ++state->revision, .recipient = recipient};
    snprintf(line->name, sizeof line->name, "%s", name);
    tw_escape_text(text, line->text, sizeof line->text);
}

void tidewire_broadcast_notice(tidewire_match *match, const char *format, ...)
{
    char text[2 * TW_CHAT_BYTES];
    FORMAT_ARGUMENTS(text, format);
    tw_match_add_chat_line(match, TW_NO_PLAYER, "", text);
}

tw_body_tag *tw_match_edit_tag(tidewire_match *match, uint32_t index)
{
    TW_ASSERT(tw_bodies_is_alive(&match->world->bodies, index));
    while (match->game_state.tags.count <= index)
        TW_PUSH(match->game_state.tags, TW_NO_TAG);
    return &match->game_state.tags.items[index];
}

void tw_unpack_colour(uint32_t colour, uint8_t rgb[3])
{
    for (int i = 0; i < 3; i++)
        rgb[i] = (uint8_t)(colour >> (16 - 8 * i));
}

void tidewire_body_set_tint(tidewire_match *match, tidewire_body_id body, uint32_t colour)
{
    if (tidewire_body_is_valid(match, body))
        tw_unpack_colour(colour, tw_match_edit_tag(match, (uint32_t)body)->tint);
}

tw_player_info *tw_match_edit_player_info(tidewire_match *match, uint32_t number)
{
    tw_game_state *state = &match->game_state;
    TW_ASSERT(number < state->players.count);
    state->players.items[number].revision = state->players_revision = ++state->revision;
    return &state->players.items[number];
}

static tw_team_info *edit_team(tw_game_state *state, uint32_t team)
{
    state->teams_revision = ++state->revision;
    return &state->teams[team - 1];
}

uint32_t tidewire_add_team(tidewire_match *match, const char *name, uint32_t colour)
{
    if (match->game_state.team_count == TW_MAX_TEAMS)
        return 0;
    tw_team_info *team = edit_team(&match->game_state, ++match->game_state.team_count);
    tw_escape_text(name, team->name, sizeof team->name);
    tw_unpack_colour(colour, team->colour);
    return match->game_state.team_count;
}

void tidewire_player_set_team(tidewire_match *match, tidewire_player_id player, uint32_t team)
{
    const tw_player *found = tw_match_resolve_player(match, player);
    if (!found || team > match->game_state.team_count)
        return;
    tw_match_edit_player_info(match, tw_player_get_number(found))->team = (uint8_t)team;
    if (team && found->body)
        memcpy(tw_match_edit_tag(match, (uint32_t)found->body)->tint, match->game_state.teams[team - 1].colour, 3);
}

int32_t tidewire_get_team_score(const tidewire_match *match, uint32_t team)
{
    return team - 1 < match->game_state.team_count ? match->game_state.teams[team - 1].score : 0;
}

static void saturating_add(int32_t *score, uint32_t points)
{
    *score = (int32_t)TW_MIN((int64_t)*score + points, INT32_MAX);
}

void tidewire_add_score(tidewire_match *match, tidewire_player_id player, uint32_t team, uint32_t points)
{
    const tw_player *found = tw_match_resolve_player(match, player);
    bool has_team = team - 1 < match->game_state.team_count;
    match->data.total_points += found || has_team ? points : 0;
    if (found)
        saturating_add(&tw_match_edit_player_info(match, tw_player_get_number(found))->score, points);
    if (has_team)
        saturating_add(&edit_team(&match->game_state, team)->score, points);
}

void tidewire_clear_scores(tidewire_match *match)
{
    TW_EACH_PLAYER (player, match)
        tw_match_edit_player_info(match, tw_player_get_number(player))->score = 0;
    for (uint32_t team = 1; team <= match->game_state.team_count; team++)
        edit_team(&match->game_state, team)->score = 0;
}
