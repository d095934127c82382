#include "match_fixture.h"

#include <string.h>

#include "assets/scene_loader.h"

tw_match *create_custom_match(const tidewire_game *const *games, const char *source, int thread_count)
{
    tw_error error;
    tw_scene *scene = strchr(source, ':') ? tw_scene_parse(source, &error) : tw_scene_load(source, &error);
    tw_match *match =
        scene ? tw_match_create(games, scene, (tw_world_options){tw_simd_get_best(), thread_count}, &error) : nullptr;
    if (!match)
        fail_msg("%s", error.text);
    return match;
}

tw_match *create_match(const char *source)
{
    return create_custom_match(tw_built_in_games, source, 1);
}

tw_match *create_match_with_players(const char *source, uint32_t player_count)
{
    tw_match *match = create_match(source);
    for (uint32_t i = 0; i < player_count; i++)
        join_player(match, i);
    step_seconds(match, 1);
    return match;
}

void destroy_match(tw_match *match)
{
    tw_scene *scene = (tw_scene *)match->scene;
    tw_match_destroy(match);
    tw_scene_destroy(scene);
}

void join_player(tw_match *match, uint32_t player)
{
    tw_match_step(match, &(tw_command){.type = TW_COMMAND_JOIN, .player = player, .join.is_host = player == 0}, 1);
}

void remove_player(tw_match *match, uint32_t player)
{
    tw_match_step(match, &(tw_command){.type = TW_COMMAND_LEAVE, .player = player}, 1);
}

void send_input(tw_match *match, uint32_t player, tw_input input, uint8_t delay_ticks)
{
    tw_match_step(match, &(tw_command){.type = TW_COMMAND_INPUT, .player = player, .input = {input, delay_ticks}}, 1);
}

void hold_input(tw_match *match, uint32_t player, float forward, float right, float yaw, unsigned buttons)
{
    send_input(match, player, tw_input_make(forward, right, yaw, 0, buttons), 0);
}

void press_button(tw_match *match, uint32_t player, float yaw, unsigned button)
{
    hold_input(match, player, 0, 0, yaw, button);
    hold_input(match, player, 0, 0, yaw, 0);
}

void step_seconds(tw_match *match, float seconds)
{
    for (uint32_t left = tidewire_seconds_to_ticks(seconds); left; left--)
        tw_match_step(match, nullptr, 0);
}

uint32_t find_body(const tw_match *match, const char *name)
{
    return tw_scene_find_body(match->scene, name, 0);
}

tw_body_state get_body_state(const tw_match *match, uint32_t body)
{
    assert_true(tw_bodies_is_alive(&match->world->bodies, body));
    return tw_bodies_get_state(&match->world->bodies, body);
}

tw_point get_body_position(const tw_match *match, uint32_t body)
{
    assert_true(tw_bodies_is_alive(&match->world->bodies, body));
    return tw_world_get_body_pose(match->world, body).position;
}

void place_body(tw_match *match, uint32_t body, tw_point position, tw_vec3 velocity)
{
    tw_bodies_set_state(&match->world->bodies, body,
                        (tw_body_state){{position, TW_QUAT_IDENTITY}, .velocity = velocity});
}

void teleport_player(tw_match *match, uint32_t player, double x, double y, double z)
{
    assert_non_null(tw_match_find_player(match, player));
    tw_world_teleport_mover(match->world, tw_match_get_player_body(match, player), (tw_point){x, y, z}, 0);
}

tw_point get_player_position(const tw_match *match, uint32_t player)
{
    return get_body_position(match, tw_match_get_player_body(match, player));
}

tw_vec3 get_local_position(const tw_match *match, uint32_t player, uint32_t body)
{
    return tw_to_local(tw_world_get_body_pose(match->world, body), get_player_position(match, player));
}

float get_heading_to(const tw_match *match, uint32_t player, tw_point point)
{
    return tw_get_heading(tw_offset(get_player_position(match, player), point));
}

const tw_swimmer *get_swimmer(const tw_match *match, uint32_t player)
{
    const tw_swimmer *swimmer = tw_movers_get_swimmer(match->world->movers, tw_match_get_player_body(match, player));
    assert_non_null(swimmer);
    return swimmer;
}

uint32_t get_held_body(const tw_match *match, uint32_t player)
{
    return tw_game_state_get_tag(&match->game_state, tw_match_get_player_body(match, player)).held;
}

bool has_prompt(const tw_match *match, uint32_t player, const char *id)
{
    const tw_hud_item *item = &match->game_state.players.items[player].hud[0];
    return item->type == TW_HUD_PROMPT && !strcmp(item->id, id);
}
