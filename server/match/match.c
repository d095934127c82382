#include "match/match.h"

#include <stdio.h>

#include "match/state.h"

// The public header repeats these values, because it includes nothing of the engine.
static_assert(TIDEWIRE_TICKS_PER_SECOND == TW_TICKS_PER_SECOND && TIDEWIRE_MAX_DELAY_TICKS == TW_MAX_DELAY_TICKS);
static_assert(+TIDEWIRE_BUTTON_JUMP == TW_BUTTON_JUMP && +TIDEWIRE_BUTTON_SPAWN == TW_BUTTON_SPAWN);
static_assert(+TIDEWIRE_POSE_REEL == TW_ACTION_COUNT - 1 && +TIDEWIRE_WIDGET_MARKER == TW_HUD_TYPE_COUNT - 1);

static const tidewire_game *find_game(const tidewire_game *const *games, const tw_scene *scene, tw_error *error)
{
    TW_ARRAY(const char *) names = {};
    while (games[names.count]) {
        const char *name = games[names.count]->name;
        TW_PUSH(names, name);
    }
    size_t index = 0;
    bool is_found = tw_scene_find_game(scene, names.items, names.count, &index, error);
    free((void *)names.items);
    return is_found ? games[index] : nullptr;
}

static bool read_rules(tw_match *match, tw_error *error)
{
    tw_rule_spec specs[TIDEWIRE_MAX_RULES];
    size_t count = 0;
    for (const tidewire_rule *rule = match->game->rules; count < TIDEWIRE_MAX_RULES && rule->name; rule++)
        specs[count++] = (tw_rule_spec){rule->name, rule->default_value, rule->min, rule->max, rule->is_integer};
    return tw_scene_read_rules(match->scene, specs, count, match->rules, error);
}

tw_match *tw_match_create(const tidewire_game *const *games, const tw_scene *scene, tw_world_options options,
                          tw_error *error)
{
    TW_ASSERT(games && scene);
    tw_match *match = TW_NEW(tw_match, 1);
    const tidewire_game *game = match->game = find_game(games, scene, error);
    match->scene = scene;
    if (!game || !read_rules(match, error)) {
        free(match);
        return nullptr;
    }
    match->world = tw_world_create(scene, options);
    match->state = tw_allocate(1, game->state_size + 1);
    tw_kind_desc swimmer = tw_swimmer_make_kind();
    match->swimmer_kind = tw_bodies_add_kind(&match->world->bodies, &swimmer);
    match->base_waves = scene->waves;
    match->data.wave_scale = match->data.requested_wave_scale = 1;
    snprintf(match->game_state.game, sizeof match->game_state.game, "%s", game->name);
    snprintf(match->game_state.help, sizeof match->game_state.help, "%s", game->help);
    if (game->on_start)
        game->on_start(match);
    if (!*match->rejection.text)
        return match;
    tw_scene_fail(scene, scene->game_location, error, "%s", match->rejection.text);
    tw_match_destroy(match);
    return nullptr;
}

void tw_match_destroy(tw_match *match)
{
    if (!match)
        return;
    TW_EACH (player, match->players)
        free(player->state);
    free(match->players.items);
    free(match->game_state.players.items);
    free(match->game_state.tags.items);
    free(match->indices.items);
    free(match->events.items);
    free(match->overlaps.items);
    free(match->contacts.items);
    free(match->state);
    tw_world_destroy(match->world);
    free(match);
}

void tw_match_step(tw_match *match, const tw_command *commands, size_t count)
{
    TW_ASSERT(commands || !count);
    for (size_t i = 0; i < count; i++) {
        if (commands[i].type == TW_COMMAND_WEATHER)
            tw_match_apply_weather_command(match, &commands[i]);
        else
            tw_match_apply_player_command(match, &commands[i]);
    }
    tw_match_expire_banner(match);
    TW_EACH_PLAYER (player, match) {
        tw_match_edit_tag(match, (uint32_t)player->body)->action = TW_ACTION_NONE;
        if (player->is_host)
            tw_match_apply_wave_keys(match, player);
        if (match->game->on_player_tick)
            match->game->on_player_tick(match, player->id);
    }
    if (match->game->on_tick)
        match->game->on_tick(match);
    tw_match_update_weather(match);
    tw_world_step(match->world);
    tw_match_animate_players(match);
}

bool tw_match_check_weather(const tw_match *match, const tw_command *command, tw_error *error)
{
    TW_ASSERT(command->type == TW_COMMAND_WEATHER);
    tw_waves target;
    return tw_match_get_weather_target(match, command, &target, error) &&
           tw_world_check_weather_change(match->world, &target, command->weather.scale, command->weather.seconds,
                                         error);
}

tw_world *tw_match_get_world(const tw_match *match)
{
    return match->world;
}

const tw_game_state *tw_match_get_game_state(const tw_match *match)
{
    return &match->game_state;
}

uint32_t tw_match_get_player_body(const tw_match *match, uint32_t player)
{
    const tw_player *found = tw_match_find_player(match, player);
    return found ? (uint32_t)found->body : TW_NO_BODY;
}

tw_hash tw_match_get_hash(const tw_match *match)
{
    tw_hash hash = tw_world_get_hash(match->world);
    TW_HASH_VALUE(&hash, match->data);
    TW_HASH_VALUE(&hash, match->is_weather_overridden);
    tw_hash_add(&hash, match->state, match->game->state_size);
    for (uint32_t team = 0; team < match->game_state.team_count; team++)
        TW_HASH_VALUE(&hash, match->game_state.teams[team].score);
    TW_EACH_PLAYER (player, match) {
        const tw_player_info *info = &match->game_state.players.items[tw_player_get_number(player)];
        uint64_t fields[] = {player->id, player->body, player->held, info->team, (uint32_t)info->score};
        TW_HASH_VALUE(&hash, fields);
        tw_hash_add(&hash, player->state, match->game->player_state_size);
    }
    return hash;
}

uint64_t tw_match_get_total_points(const tw_match *match)
{
    return match->data.total_points;
}

tidewire_match_info tidewire_get_match_info(const tidewire_match *match)
{
    const tw_scene *scene = match->scene;
    return (tidewire_match_info){.spawn_centre = {scene->spawn.x, 0, scene->spawn.z},
                                 .spawn_radius = scene->spawn_radius,
                                 .player_count = tw_movers_get_player_count(match->world->movers),
                                 .is_enclosed = tw_static_world_is_enclosed(&scene->static_world),
                                 .has_schools = scene->schools.count,
                                 .has_scheduled_weather = scene->weather.count,
                                 .is_weather_overridden = match->is_weather_overridden};
}

void *tidewire_get_state(const tidewire_match *match)
{
    return match->state;
}

uint64_t tidewire_get_tick(const tidewire_match *match)
{
    return match->world->tick;
}

float tidewire_get_rule(const tidewire_match *match, int index)
{
    return index >= 0 && index < TIDEWIRE_MAX_RULES ? (float)match->rules[index] : 0;
}

float tidewire_get_random(tidewire_match *match, float min, float max)
{
    return tw_random_between(&match->data.random, min, max);
}
