#include "server/match/match_fixture.h"

// Player 0 is red and attacks +x. Player 1 is blue, and out of the way.
static tw_match *create_match_with_holder(double x, double z)
{
    tw_match *match = create_match_with_players("polo", 2);
    teleport_player(match, 0, x, -0.4, z);
    teleport_player(match, 1, -10, -0.4, -8);
    place_body(match, find_body(match, "ball"), (tw_point){x + 0.6, 0.1, z}, (tw_vec3){});
    step_seconds(match, 0.5f);
    assert_int_equal(get_held_body(match, 0), find_body(match, "ball"));
    return match;
}

static tw_vec3 get_ball_velocity(const tw_match *match)
{
    return get_body_state(match, find_body(match, "ball")).velocity;
}

// The fraction of its x velocity that the ball keeps through its first contact with the water.
static float measure_skip_ratio(unsigned button, float *speed, double *height)
{
    tw_match *match = create_match_with_holder(-12, 6);
    press_button(match, 0, 0, button);
    *speed = tw_length(get_ball_velocity(match));
    float along = get_ball_velocity(match).x;
    for (*height = 0; get_ball_velocity(match).x > 0.98f * along && match->world->tick < 400;
         tw_match_step(match, nullptr, 0))
        *height = fmax(*height, get_body_position(match, find_body(match, "ball")).y);
    step_seconds(match, 0.2f);
    float kept = get_ball_velocity(match).x / along;
    destroy_match(match);
    return kept;
}

TEST(a_shot_is_fast_and_flat_and_skips_and_a_lob_is_slow_and_high_and_does_not)
{
    float speed;
    double height;
    assert_at_least(measure_skip_ratio(TW_BUTTON_PRIMARY, &speed, &height), 0.6);
    assert_near(speed, 20, 0.2);
    assert_at_most(height, 1);
    assert_at_most(measure_skip_ratio(TW_BUTTON_SECONDARY, &speed, &height), 0.4);
    assert_near(speed, 11, 0.3);
    assert_at_least(height, 3);
}

TEST(the_ball_loses_30_percent_at_a_wall_from_any_angle_and_never_sticks)
{
    tw_match *match = create_match("polo");
    uint32_t ball = find_body(match, "ball");
    for (int degrees = 15; degrees <= 90; degrees += 25) {
        place_body(match, ball, (tw_point){0, 3, 9.2},
                   tw_scale(tw_direction_from_angles((float)degrees / 57.296f, 0), 15));
        float before = 0;
        for (int i = 0; i < 60 && get_ball_velocity(match).z > 0.1f; i++) {
            before = hypotf(get_ball_velocity(match).x, get_ball_velocity(match).z);
            tw_match_step(match, nullptr, 0);
        }
        step_seconds(match, 0.05f);
        assert_at_most(get_ball_velocity(match).z, -1);
        assert_near(hypotf(get_ball_velocity(match).x, get_ball_velocity(match).z) / before, 0.7, 0.01);
    }
    place_body(match, ball, (tw_point){3, 0.1, 9.83}, (tw_vec3){});
    step_seconds(match, 5);
    assert_at_most(get_body_position(match, ball).z, 9.3);
    destroy_match(match);
}

TEST(the_wall_loss_does_not_depend_on_the_restitution)
{
    tw_match *match = create_match("game: polo\nwater: {basin: {size: [30, 20], depth: 2}}\nbodies:\n"
                                   "  - {name: ball, shape: sphere, radius: 0.17, mass: 1.2, restitution: 0.4}\n"
                                   "  - {name: red_goal, fixed: true, position: [-13, 0, 0]}\n"
                                   "  - {name: blue_goal, fixed: true, position: [13, 0, 0]}");
    place_body(match, find_body(match, "ball"), (tw_point){0, 3, 9.2}, (tw_vec3){0, 0, 15});
    step_seconds(match, 0.15f);
    assert_near(get_ball_velocity(match).z, -0.7 * 15, 0.15);
    destroy_match(match);
}

TEST(the_goalie_blocks_a_shot_at_it_and_one_in_the_corner_scores_and_restarts_play)
{
    tw_match *match = create_match_with_holder(8, 0);
    press_button(match, 0, 0, TW_BUTTON_PRIMARY);
    step_seconds(match, 1);
    assert_int_equal(tw_match_get_total_points(match), 0);
    destroy_match(match);

    match = create_match_with_holder(8, 0);
    press_button(match, 0, get_heading_to(match, 0, (tw_point){13.5, 0, 1.6}), TW_BUTTON_PRIMARY);
    step_seconds(match, 2);
    assert_int_equal(match->game_state.teams[0].score, 1);
    assert_int_equal(match->game_state.players.items[0].score, 1);
    assert_between(get_body_position(match, find_body(match, "ball")).x, 13.3, 14.85);
    step_seconds(match, 1.5f);
    assert_int_equal(tw_match_get_total_points(match), 1);
    assert_near(get_body_position(match, find_body(match, "ball")).x, 0, 0.1);
    assert_true(get_player_position(match, 0).x < 0 && get_player_position(match, 1).x > 0);

    // At full time the scores start again, and the points stand.
    step_seconds(match, 245);
    assert_int_equal(match->game_state.teams[0].score, 0);
    assert_int_equal(tw_match_get_total_points(match), 1);
    destroy_match(match);
}

// The ball flies past at 20 m/s, and the press arrives `late` ticks after it was level with the player.
static bool try_catch(int late_ticks, uint8_t delay_ticks)
{
    tw_match *match = create_match_with_players("polo", 1);
    teleport_player(match, 0, 0, -0.4, 5);
    place_body(match, find_body(match, "ball"), (tw_point){-2, 0.7, 5.6}, (tw_vec3){20, 1.2f, 0});
    for (int i = 0; i < 6 + late_ticks; i++)
        send_input(match, 0, (tw_input){}, delay_ticks);
    send_input(match, 0, (tw_input){.buttons = TW_BUTTON_USE}, delay_ticks);
    bool has_ball = get_held_body(match, 0) != TW_NO_BODY;
    destroy_match(match);
    return has_ball;
}

TEST(a_catch_has_lag_compensation_up_to_200_ms)
{
    assert_true(try_catch(0, 0));
    assert_false(try_catch(12, 0));
    assert_true(try_catch(12, 12));
    assert_false(try_catch(18, 18));
}

static bool try_steal(uint8_t delay_ticks)
{
    tw_match *match = create_match_with_holder(0, 5);
    hold_input(match, 0, 1, 0, 0, TW_BUTTON_SPRINT);
    step_seconds(match, 1.5f);
    tw_point ball = get_body_position(match, find_body(match, "ball"));
    teleport_player(match, 1, ball.x - 1.3, -0.4, ball.z + 0.2);
    send_input(match, 1, (tw_input){.buttons = TW_BUTTON_USE}, delay_ticks);
    bool has_ball = get_held_body(match, 1) != TW_NO_BODY;
    assert_true(has_ball != (get_held_body(match, 0) != TW_NO_BODY));
    destroy_match(match);
    return has_ball;
}

TEST(a_steal_has_lag_compensation)
{
    assert_false(try_steal(0));
    assert_true(try_steal(12));
}

TEST(a_holder_who_leaves_drops_the_ball_for_the_next)
{
    tw_match *match = create_match_with_holder(0, 5);
    remove_player(match, 0);
    step_seconds(match, 2);
    tw_point ball = get_body_position(match, find_body(match, "ball"));
    assert_near(ball.y, 0.1, 0.15);
    teleport_player(match, 1, ball.x + 0.7, -0.4, ball.z);
    step_seconds(match, 0.2f);
    assert_int_equal(get_held_body(match, 1), find_body(match, "ball"));
    destroy_match(match);
}

static int get_team_size(const tw_match *match, uint8_t team)
{
    int size = 0;
    TW_EACH (info, match->game_state.players)
        size += info->is_present && info->team == team;
    return size;
}

TEST(when_a_whole_team_leaves_half_of_the_other_changes_sides_but_not_the_holder)
{
    tw_match *match = create_match_with_players("polo", 8);
    tidewire_player_pick_up(match, tw_match_find_player(match, 6)->id, tidewire_find_named_body(match, "ball", 0));
    for (uint32_t blue = 1; blue < 8; blue += 2)
        remove_player(match, blue);
    assert_true(get_team_size(match, 1) == 2 && get_team_size(match, 2) == 2);
    assert_int_equal(match->game_state.players.items[6].team, 1);
    const tw_player_info *moved = &match->game_state.players.items[4];
    assert_int_equal(moved->team, 2);
    assert_int_equal(moved->hud[1].body, find_body(match, "red_goal"));
    assert_memory_equal(tw_game_state_get_tag(&match->game_state, moved->body).tint, match->game_state.teams[1].colour,
                        3);
    assert_string_equal(match->game_state.chat[0].text, "Player 5 now plays for Blue, to even the teams.");
    destroy_match(match);
}

TEST(however_players_come_and_go_the_teams_differ_by_one_at_most)
{
    tw_match *match = create_match("polo");
    tw_random random = {5};
    for (int i = 0; i < 400; i++) {
        uint32_t player = tw_random_below(&random, 10);
        (tw_match_find_player(match, player) ? remove_player : join_player)(match, player);
        assert_near(get_team_size(match, 1), get_team_size(match, 2), 1);
    }
    destroy_match(match);
}

TEST(a_goalie_throws_out_a_ball_that_lies_by_it)
{
    tw_match *match = create_match("polo");
    place_body(match, find_body(match, "ball"), (tw_point){12, 0.1, 1}, (tw_vec3){});
    step_seconds(match, 1.4f);
    assert_at_least(get_body_position(match, find_body(match, "ball")).x, 11);
    step_seconds(match, 2);
    assert_at_most(get_body_position(match, find_body(match, "ball")).x, 6);
    destroy_match(match);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_shot_is_fast_and_flat_and_skips_and_a_lob_is_slow_and_high_and_does_not),
        cmocka_unit_test(the_ball_loses_30_percent_at_a_wall_from_any_angle_and_never_sticks),
        cmocka_unit_test(the_wall_loss_does_not_depend_on_the_restitution),
        cmocka_unit_test(the_goalie_blocks_a_shot_at_it_and_one_in_the_corner_scores_and_restarts_play),
        cmocka_unit_test(a_catch_has_lag_compensation_up_to_200_ms),
        cmocka_unit_test(a_steal_has_lag_compensation),
        cmocka_unit_test(a_holder_who_leaves_drops_the_ball_for_the_next),
        cmocka_unit_test(when_a_whole_team_leaves_half_of_the_other_changes_sides_but_not_the_holder),
        cmocka_unit_test(however_players_come_and_go_the_teams_differ_by_one_at_most),
        cmocka_unit_test(a_goalie_throws_out_a_ball_that_lies_by_it),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
