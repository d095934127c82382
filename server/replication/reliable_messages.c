#include "replication/reliable_messages.h"

#include <string.h>

#include "core/assert.h"
#include "protocol/scene_message.h"

// Every player's row goes to every player, so changes are batched for one more snapshot for each this many players.
static constexpr int PLAYERS_PER_BATCHED_SNAPSHOT = 32;

static void write_waves(tw_bytes *bytes, uint32_t revision, tw_tick from, const tw_waves *waves)
{
    tw_codec codec = tw_begin_message(bytes, TW_MESSAGE_WEATHER);
    tw_code_weather(&codec, &(tw_weather_message){(uint8_t)revision, from, *waves});
}

static void write_weather(tw_reliable_messages *messages)
{
    const tw_weather *weather = &messages->world->weather;
    messages->weather_revision = weather->revision;
    if (!weather->revision) {
        write_waves(&messages->weather, 0, 0, &weather->current);
        return;
    }
    write_waves(&messages->previous_weather, weather->revision - 1, 0, &weather->current);
    write_waves(&messages->weather, weather->revision, weather->next.fade_start, &weather->next);
}

uint8_t tw_reliable_messages_get_weather_revision(const tw_reliable_messages *messages)
{
    const tw_world *world = messages->world;
    const tw_weather *weather = &world->weather;
    return (uint8_t)(weather->revision -
                     (weather->revision && tw_weather_get_waves(weather, world->tick) != &weather->next));
}

void tw_reliable_messages_begin(tw_reliable_messages *messages)
{
    TW_ASSERT(messages->send && messages->world && messages->game_state && !messages->scene.items);
    const tw_game_state *state = messages->game_state;
    messages->teams_revision = state->teams_revision;
    messages->players_revision = state->players_revision;
    messages->hud_revision = state->hud_revision;
    memcpy(messages->hud, state->hud, sizeof messages->hud);
    write_weather(messages);
    tw_write_scene_message(&messages->scene, messages->world->scene, state);
}

void tw_reliable_messages_clear(tw_reliable_messages *messages)
{
    free(messages->scene.items);
    free(messages->previous_weather.items);
    free(messages->weather.items);
    free(messages->delta.items);
    free(messages->message.items);
    tw_game_state_message_clear(&messages->changes);
}

static tw_game_state_message *begin_changes(tw_reliable_messages *messages)
{
    tw_game_state_message *changes = &messages->changes;
    changes->has_teams = false;
    changes->hud.count = changes->players.count = changes->chat.count = 0;
    return changes;
}

// Returns false if `changes` is empty.
static bool write_changes(tw_game_state_message *changes, tw_bytes *bytes)
{
    if (!changes->has_teams && !changes->hud.count && !changes->players.count && !changes->chat.count)
        return false;
    tw_codec codec = tw_begin_message(bytes, TW_MESSAGE_GAME_STATE);
    tw_code_game_state(&codec, changes);
    return true;
}

static void add_teams(tw_game_state_message *changes, const tw_game_state *state)
{
    changes->has_teams = true;
    changes->team_count = state->team_count;
    memcpy(changes->teams, state->teams, sizeof changes->teams);
}

static void add_player(tw_game_state_message *changes, const tw_game_state *state, uint32_t number)
{
    const tw_player_info *player = &state->players.items[number];
    tw_player_row row = {number, player->is_present, player->team, .score = player->score, .body = player->body};
    memcpy(row.name, player->name, sizeof row.name);
    TW_PUSH(changes->players, row);
}

static bool are_hud_items_equal(const tw_hud_item *a, const tw_hud_item *b)
{
    return a->type == b->type && a->value == b->value && !memcmp(a->colour, b->colour, sizeof a->colour) &&
           !strcmp(a->text, b->text) && !strcmp(a->id, b->id) && a->tick == b->tick && a->body == b->body &&
           a->offset.x == b->offset.x && a->offset.y == b->offset.y && a->offset.z == b->offset.z;
}

static void write_delta(tw_reliable_messages *messages, tw_tick tick, uint32_t player_count)
{
    const tw_game_state *state = messages->game_state;
    tw_game_state_message *changes = begin_changes(messages);
    if (state->teams_revision != messages->teams_revision)
        add_teams(changes, state);
    messages->teams_revision = state->teams_revision;
    for (int slot = 0; slot < TW_SHARED_HUD_ITEMS && state->hud_revision != messages->hud_revision; slot++)
        if (!are_hud_items_equal(&messages->hud[slot], &state->hud[slot]))
            TW_PUSH(changes->hud, (tw_hud_change){(uint8_t)slot, messages->hud[slot] = state->hud[slot]});
    messages->hud_revision = state->hud_revision;
    if (state->players_revision != messages->players_revision &&
        tick - messages->players_tick >= player_count / PLAYERS_PER_BATCHED_SNAPSHOT * TW_SNAPSHOT_TICKS) {
        for (uint32_t number = 0; number < state->players.count; number++)
            if ((int32_t)(state->players.items[number].revision - messages->players_revision) > 0)
                add_player(changes, state, number);
        messages->players_revision = state->players_revision;
        messages->players_tick = tick;
    }
    messages->delta_number += write_changes(changes, &messages->delta);
}

void tw_reliable_messages_update(tw_reliable_messages *messages, uint32_t player_count)
{
    const tw_world *world = messages->world;
    if (world->weather.revision != messages->weather_revision)
        write_weather(messages);
    if (world->tick % TW_SNAPSHOT_TICKS == 0)
        write_delta(messages, world->tick, player_count);
}

static void send_bytes(const tw_reliable_messages *messages, const tw_subscriber *subscriber, tw_bytes bytes)
{
    messages->send(messages->context, subscriber->player, tw_span_from_bytes(bytes));
}

void tw_reliable_messages_send_scene(tw_reliable_messages *messages, tw_subscriber *subscriber)
{
    subscriber->kind_count = 0;
    send_bytes(messages, subscriber, messages->scene);
}

bool tw_reliable_messages_send_kinds(tw_reliable_messages *messages, tw_subscriber *subscriber)
{
    const tw_world *world = messages->world;
    tw_kind_desc batch[TW_MAX_MESSAGE_KINDS];
    tw_kinds_message message = {.kinds.items = batch};
    while (subscriber->kind_count < world->bodies.kinds.count && message.kinds.count < TW_COUNT(batch))
        batch[message.kinds.count++] = world->bodies.kinds.items[subscriber->kind_count++].desc;
    tw_mesh_array meshes = {world->scene->meshes.items, world->scene->meshes.count, 0};
    tw_codec codec = tw_begin_message(&messages->message, TW_MESSAGE_KINDS);
    tw_code_kinds(&codec, &message, &meshes);
    send_bytes(messages, subscriber, messages->message);
    return subscriber->kind_count == world->bodies.kinds.count;
}

// Adds the subscriber's own HUD items and chat lines.
static void add_private_changes(tw_game_state_message *changes, const tw_game_state *state, tw_subscriber *subscriber,
                                bool is_first)
{
    static const tw_player_info spectator;
    const tw_player_info *player =
        subscriber->player == TW_NO_PLAYER ? &spectator : &state->players.items[subscriber->player];
    if (is_first || player->hud_revision != subscriber->own_hud_revision)
        for (int i = 0; i < TW_OWN_HUD_ITEMS; i++)
            TW_PUSH(changes->hud, (tw_hud_change){(uint8_t)(TW_SHARED_HUD_ITEMS + i), player->hud[i]});
    subscriber->own_hud_revision = player->hud_revision;
    if (state->chat_count - subscriber->chat_count > TW_CHAT_HISTORY)
        subscriber->chat_count = state->chat_count - TW_CHAT_HISTORY;
    for (; subscriber->chat_count != state->chat_count; subscriber->chat_count++) {
        const tw_chat_line *line = &state->chat[subscriber->chat_count % TW_CHAT_HISTORY];
        if (line->recipient == TW_NO_PLAYER || line->recipient == subscriber->player)
            TW_PUSH(changes->chat, *line);
    }
}

void tw_reliable_messages_send_welcome(tw_reliable_messages *messages, tw_subscriber *subscriber, tw_welcome welcome)
{
    if (messages->weather_revision)
        send_bytes(messages, subscriber, messages->previous_weather);
    send_bytes(messages, subscriber, messages->weather);
    subscriber->weather_revision = messages->weather_revision;

    const tw_game_state *state = messages->game_state;
    tw_game_state_message *changes = begin_changes(messages);
    add_teams(changes, state);
    for (int slot = 0; slot < TW_SHARED_HUD_ITEMS; slot++)
        TW_PUSH(changes->hud, (tw_hud_change){(uint8_t)slot, messages->hud[slot]});
    for (uint32_t number = 0; number < state->players.count; number++)
        if (state->players.items[number].is_present)
            add_player(changes, state, number);
    add_private_changes(changes, state, subscriber, true);
    write_changes(changes, &messages->message);
    send_bytes(messages, subscriber, messages->message);
    subscriber->delta_number = messages->delta_number;

    tw_codec codec = tw_begin_message(&messages->message, TW_MESSAGE_WELCOME);
    tw_code_welcome(&codec, &welcome);
    send_bytes(messages, subscriber, messages->message);
}

void tw_reliable_messages_send_changes(tw_reliable_messages *messages, tw_subscriber *subscriber)
{
    if (subscriber->kind_count < messages->world->bodies.kinds.count)
        tw_reliable_messages_send_kinds(messages, subscriber);
    if (subscriber->weather_revision != messages->weather_revision)
        send_bytes(messages, subscriber, messages->weather);
    subscriber->weather_revision = messages->weather_revision;
    if (subscriber->delta_number != messages->delta_number)
        send_bytes(messages, subscriber, messages->delta);
    subscriber->delta_number = messages->delta_number;
    add_private_changes(begin_changes(messages), messages->game_state, subscriber, false);
    if (write_changes(&messages->changes, &messages->message))
        send_bytes(messages, subscriber, messages->message);
}
