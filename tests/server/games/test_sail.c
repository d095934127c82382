#include <string.h>

#include "server/match/match_fixture.h"

static void walk_to(tw_match *match, uint32_t body, tw_vec3 local, unsigned buttons)
{
    for (int i = 0; i < 1200; i++) {
        tw_point goal = tw_to_world(tw_world_get_body_pose(match->world, body), local);
        if (tw_horizontal_distance(get_player_position(match, 0), goal) < 0.3f ||
            (i > 5 && has_prompt(match, 0, "take_cargo") && body)) {
            hold_input(match, 0, 0, 0, 0, 0);
            return;
        }
        hold_input(match, 0, 1, 0, get_heading_to(match, 0, goal), buttons);
    }
    tw_vec3 stuck = get_local_position(match, 0, body);
    fail_msg("stuck at %.1f %.1f %.1f", stuck.x, stuck.y, stuck.z);
}

static void teleport_to_ship(tw_match *match, uint32_t player, tw_vec3 local)
{
    tw_point at = tw_to_world(tw_world_get_body_pose(match->world, find_body(match, "ship")), local);
    teleport_player(match, player, at.x, at.y, at.z);
}

static uint32_t find_marked_body(const tw_match *match, const char *id)
{
    for (int i = 0; i < TW_SHARED_HUD_ITEMS; i++)
        if (!strcmp(match->game_state.hud[i].id, id))
            return match->game_state.hud[i].body;
    return TW_NO_BODY;
}

TEST(the_crew_spawns_on_deck_and_the_ship_stays_upright_through_the_storm)
{
    tw_match *match = create_match_with_players("sea", 12);
    uint32_t ship = find_body(match, "ship");
    double calm = tw_waves_get_significant_height(&match->scene->waves), max_height = 0;
    EACH_TICK (match, 240) {
        max_height =
            fmax(max_height,
                 tw_waves_get_significant_height(tw_weather_get_waves(&match->world->weather, match->world->tick)));
        assert_at_least(tw_rotate(tw_world_get_body_pose(match->world, ship).rotation, TW_UP).y,
                        cos(28 * TW_RADIANS_PER_DEGREE));
        if (match->world->tick == 50 * TW_TICKS_PER_SECOND) {
            assert_near(tw_to_local(tw_world_get_body_pose(match->world, ship),
                                    get_body_position(match, find_body(match, "crate")))
                            .y,
                        1.65, 0.03);
            TW_EACH_PLAYER (player, match)
                assert_int_equal(tw_movers_get_deck(match->world->movers, (uint32_t)player->body), ship);
        }
    }
    assert_near(max_height, 3 * calm, 0.05);
    assert_near(tw_waves_get_significant_height(tw_weather_get_waves(&match->world->weather, match->world->tick)), calm,
                0.05);
    destroy_match(match);
}

TEST(a_crate_is_pushed_down_the_ramp_into_the_sea)
{
    tw_match *match = create_match_with_players("sea", 1);
    teleport_to_ship(match, 0, (tw_vec3){2.5f, 2.1f, 0});
    walk_to(match, find_body(match, "ship"), (tw_vec3){2.5f, 0, 4.5f}, 0);
    step_seconds(match, 3);
    assert_at_least(match->world->bodies.submersion[find_body(match, "crate")], 0.02);
    destroy_match(match);
}

TEST(cargo_scores_when_it_is_carried_up_the_ramp_or_the_ladder)
{
    tw_match *match = create_match_with_players("sea", 1);
    for (int side = 0; side < 2; side++) {
        tw_point cargo = get_body_position(match, find_marked_body(match, "cargo"));
        teleport_player(match, 0, cargo.x - 1, cargo.y - 0.4, cargo.z);
        step_seconds(match, 0.1f);
        press_button(match, 0, 0, TW_BUTTON_USE);
        assert_int_not_equal(get_held_body(match, 0), TW_NO_BODY);
        teleport_to_ship(match, 0, (tw_vec3){2.5f, -0.4f, side ? -9 : 9});
        step_seconds(match, 1);
        assert_int_equal(tw_match_get_total_points(match), side);
        walk_to(match, find_body(match, "ship"), (tw_vec3){side ? 2.5f : 1.4f, 0, side ? -1 : 2},
                side ? TW_BUTTON_JUMP : 0);
        step_seconds(match, 1.5f);
        assert_int_equal(tw_match_get_total_points(match), side + 1);
        assert_int_equal(get_held_body(match, 0), TW_NO_BODY);
    }
    destroy_match(match);
}

TEST(a_helmsman_who_leaves_frees_the_helm_and_the_ship_stops)
{
    tw_match *match = create_match_with_players("sea", 2);
    uint32_t ship = find_body(match, "ship");
    teleport_to_ship(match, 0, (tw_vec3){-2, 2.1f, 2.6f});
    walk_to(match, ship, (tw_vec3){-6.5f, 0, 2.6f}, 0);
    walk_to(match, ship, (tw_vec3){-8, 0, 0.5f}, 0);
    press_button(match, 0, 0, TW_BUTTON_USE);
    hold_input(match, 0, 1, 0.3f, 0, 0);
    step_seconds(match, 8);
    assert_at_least(tw_length(get_body_state(match, ship).velocity), 7);
    assert_int_equal(find_marked_body(match, "helm"), TW_NO_BODY);
    remove_player(match, 0);
    step_seconds(match, 10);
    assert_at_most(tw_length(get_body_state(match, ship).velocity), 1);
    teleport_to_ship(match, 1, (tw_vec3){-8, 3.6f, 0});
    press_button(match, 1, 0, TW_BUTTON_USE);
    step_seconds(match, 0.1f);
    assert_true(has_prompt(match, 1, "steer"));
    destroy_match(match);
}

TEST(a_ship_that_runs_aground_at_full_sail_stays_upright_and_backs_off)
{
    tw_match *match = create_match("sea");
    uint32_t ship = find_body(match, "ship");
    place_body(match, ship, (tw_point){70, 0, -60}, (tw_vec3){});
    tw_movers_steer_ship(match->world->movers, ship, 1, 0);
    EACH_TICK (match, 25) {
        assert_at_least(tw_rotate(tw_world_get_body_pose(match->world, ship).rotation, TW_UP).y, 0.85);
        assert_at_most(get_body_position(match, ship).y, 8 * 8 / (2 * TW_GRAVITY));
    }
    tw_point aground = get_body_position(match, ship);
    assert_between(aground.x, 105, 125); // the beach begins at 120, and the bow is 12 m ahead
    assert_at_most(tw_length(get_body_state(match, ship).velocity), 0.5);
    tw_movers_steer_ship(match->world->movers, ship, -0.5f, 0);
    step_seconds(match, 20);
    assert_at_least(tw_distance(aground, get_body_position(match, ship)), 10);
    destroy_match(match);
}

TEST(a_distant_player_teleports_back_to_the_ship)
{
    tw_match *match = create_match_with_players("cartoon", 1);
    teleport_player(match, 0, -70, 0, 0);
    press_button(match, 0, 0, TW_BUTTON_SPAWN);
    step_seconds(match, 1);
    assert_int_equal(tw_movers_get_deck(match->world->movers, tw_match_get_player_body(match, 0)),
                     find_body(match, "ship"));
    destroy_match(match);
}

TEST(cargo_never_appears_inside_land)
{
    tw_match *match = create_match("game: sail\nrules: {cargo: 40}\nkinds: {cargo: {size: [0.6, 0.6, 0.6]}}\nbodies:\n"
                                   "  - {name: ship, size: [10, 2, 4], top_speed: 5}\n"
                                   "  - {size: [100, 40, 200], position: [60, 0, 0], fixed: true}");
    assert_int_equal(tw_world_get_body_count(match->world), 2 + 40);
    for (uint32_t cargo = 2; cargo < 2 + 40; cargo++)
        assert_at_most(get_body_position(match, cargo).x, 10 - 0.3);
    destroy_match(match);
}

TEST(the_toy_boat_is_deflected_by_an_islet_without_gaining_speed)
{
    tw_match *match = create_match("cartoon");
    uint32_t ship = find_body(match, "ship");
    place_body(match, ship, (tw_point){20, 0, -30}, (tw_vec3){});
    tw_movers_steer_ship(match->world->movers, ship, 1, 0);
    tw_point islet = {75, 0, -30}; // 22 m by 18 m
    EACH_TICK (match, 20) {
        assert_at_least(tw_horizontal_distance(get_body_position(match, ship), islet), 9);
        assert_at_most(tw_length(get_body_state(match, ship).velocity), 1.1 * 8);
    }
    assert_at_least(get_body_position(match, ship).x, islet.x);
    destroy_match(match);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_crew_spawns_on_deck_and_the_ship_stays_upright_through_the_storm),
        cmocka_unit_test(a_crate_is_pushed_down_the_ramp_into_the_sea),
        cmocka_unit_test(cargo_scores_when_it_is_carried_up_the_ramp_or_the_ladder),
        cmocka_unit_test(a_helmsman_who_leaves_frees_the_helm_and_the_ship_stops),
        cmocka_unit_test(a_ship_that_runs_aground_at_full_sail_stays_upright_and_backs_off),
        cmocka_unit_test(a_distant_player_teleports_back_to_the_ship),
        cmocka_unit_test(cargo_never_appears_inside_land),
        cmocka_unit_test(the_toy_boat_is_deflected_by_an_islet_without_gaining_speed),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
