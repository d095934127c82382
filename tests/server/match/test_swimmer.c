#include "match_fixture.h"
#include "water/ripples.h"

#define CALM "water: {ripples: false}\n"
#define SWELL "water: {ripples: false, waves: [{length: 20, amplitude: 0.6}]}\n"
#define ROUGH "water: {ripples: false, sea: {height: 3, period: 6}}\n"
// It rises 1 in 5 towards +x, and meets the water at x = 0.
#define BEACH "bodies: [{size: [60, 1, 20], rotation: [0, 0, 11.31], position: [0, -0.51, 0], fixed: true}]\n"

static tw_match *create_swimmer_match(const char *scene, double x, double y, double z)
{
    tw_match *match = create_match(scene);
    join_player(match, 0);
    teleport_player(match, 0, x, y, z);
    step_seconds(match, 2);
    return match;
}

static double get_depth(const tw_match *match)
{
    return tw_world_sample_water(match->world, get_player_position(match, 0)).height - get_player_position(match, 0).y;
}

static int count_mode_changes(tw_match *match, float seconds)
{
    int changes = 0;
    tw_swimmer_mode before = get_swimmer(match, 0)->mode;
    EACH_TICK (match, seconds) {
        changes += get_swimmer(match, 0)->mode != before;
        before = get_swimmer(match, 0)->mode;
    }
    return changes;
}

TEST(it_walks_down_a_beach_swims_and_walks_back_with_one_change_each_way)
{
    tw_match *match = create_swimmer_match(CALM BEACH, 5, 2, 0);
    assert_int_equal(get_swimmer(match, 0)->mode, TW_SWIMMER_WALKING);
    hold_input(match, 0, 1, 0, TW_PI_F, 0);
    assert_int_equal(count_mode_changes(match, 6), 1);
    assert_int_equal(get_swimmer(match, 0)->mode, TW_SWIMMER_SWIMMING);
    hold_input(match, 0, 1, 0, 0, 0);
    assert_int_equal(count_mode_changes(match, 7), 1);
    assert_int_equal(get_swimmer(match, 0)->mode, TW_SWIMMER_WALKING);
    destroy_match(match);
}

TEST(it_does_not_creep_down_a_slope)
{
    tw_match *match = create_swimmer_match(CALM BEACH, 5, 2, 0);
    tw_point before = get_player_position(match, 0);
    step_seconds(match, 10);
    assert_at_most(tw_distance(before, get_player_position(match, 0)), 1e-4);
    destroy_match(match);
}

TEST(it_does_not_flicker_at_any_depth_of_a_rippled_waterline)
{
    for (int step = 0; step < 16; step++) {
        double x = -7.5 + 0.25 * step;
        tw_match *match =
            create_swimmer_match("water: {ripples: false, waves: [{length: 2, amplitude: 0.08}]}\n" BEACH, x, 0, 0);
        assert_at_most(count_mode_changes(match, 8), 1);
        destroy_match(match);
    }
}

TEST(it_stays_at_the_surface_of_a_rough_sea)
{
    tw_match *match = create_swimmer_match(ROUGH, 0, 0, 0);
    hold_input(match, 0, 1, 0, 2.5f, TW_BUTTON_SPRINT);
    EACH_TICK (match, 30) {
        assert_int_equal(get_swimmer(match, 0)->mode, TW_SWIMMER_SWIMMING);
        assert_near(get_depth(match), TW_SWIMMER_DRAFT, 0.05);
    }
    destroy_match(match);
}

TEST(waves_carry_it_round_the_orbit_of_the_water)
{
    tw_match *match = create_swimmer_match(SWELL, 0, 0, 0);
    double min_x = INFINITY, max_x = -INFINITY;
    EACH_TICK (match, 3.6f) {
        min_x = fmin(min_x, get_player_position(match, 0).x);
        max_x = fmax(max_x, get_player_position(match, 0).x);
    }
    assert_near(max_x - min_x, 2 * 0.6, 0.1);
    destroy_match(match);
}

TEST(a_jump_ends_the_swim_only_once_it_is_a_margin_above_the_surface)
{
    tw_match *match = create_swimmer_match(CALM, 0, 0, 0);
    press_button(match, 0, 0, TW_BUTTON_JUMP);
    for (int i = 0; i < 60 && get_swimmer(match, 0)->mode == TW_SWIMMER_SWIMMING; i++)
        tw_match_step(match, nullptr, 0);
    assert_int_equal(get_swimmer(match, 0)->mode, TW_SWIMMER_AIRBORNE);
    assert_between(get_player_position(match, 0).y, 0.3, 0.5);
    assert_int_equal(count_mode_changes(match, 3), 1);
    assert_near(get_depth(match), TW_SWIMMER_DRAFT, 0.01);
    destroy_match(match);
}

TEST(it_dives_to_the_floor_and_surfaces)
{
    tw_match *match = create_swimmer_match("water: {basin: {size: [30, 20], depth: 4}}", 0, 0, 0);
    hold_input(match, 0, 0, 0, 0, TW_BUTTON_DIVE);
    assert_at_most(count_mode_changes(match, 3), 1);
    assert_int_equal(get_swimmer(match, 0)->mode, TW_SWIMMER_DIVING);
    assert_near(get_player_position(match, 0).y, -4 + TW_SWIMMER_HALF_HEIGHT, 0.01);
    hold_input(match, 0, 0, 0, 0, 0);
    assert_int_equal(count_mode_changes(match, 6), 1);
    assert_near(get_depth(match), TW_SWIMMER_DRAFT, 0.02);
    destroy_match(match);
}

static double measure_speed(const char *scene, double y, tw_input input)
{
    tw_match *match = create_swimmer_match(scene, 0, y, 0);
    send_input(match, 0, input, 0);
    step_seconds(match, 1);
    tw_point from = get_player_position(match, 0);
    step_seconds(match, 1);
    double speed = tw_distance(from, get_player_position(match, 0));
    destroy_match(match);
    return speed;
}

TEST(its_speed_is_the_same_diagonally_and_wherever_the_camera_points)
{
    tw_random random = {1};
    for (int i = 0; i < 24; i++) {
        float yaw = tw_random_between(&random, -4, 4);
        float pitch = tw_random_between(&random, -1.57f, 1.57f);
        tw_input input = tw_input_make(i % 3 ? 1 : 0, i % 3 == 1 ? 0 : -1, yaw, pitch, 0);
        assert_near(measure_speed(CALM, 0, input), TW_SWIM_SPEED, 0.005);
        assert_near(measure_speed(CALM "bodies: [{size: [99, 2, 99], fixed: true}]", 2, input), TW_WALK_SPEED, 0.005);
        input.buttons = TW_BUTTON_DIVE;
        assert_near(measure_speed(CALM, 0, input), TW_SWIM_SPEED, 0.005);
    }
}

TEST(nothing_takes_it_through_a_thin_wall_or_a_roof_that_the_waves_cover)
{
    tw_match *match =
        create_swimmer_match(ROUGH "bodies:\n"
                                   "  - {size: [0.02, 30, 6], fixed: true, grid: {count: [2, 1], pitch: 4}}\n"
                                   "  - {size: [6, 30, 0.02], fixed: true, grid: {count: [1, 2], pitch: 4}}\n"
                                   "  - {size: [6, 0.02, 6], fixed: true, position: [0, 0.6, 0]}\n",
                             0, -1, 0);
    tw_random random = {2};
    for (int i = 0; i < 120; i++) {
        unsigned buttons = tw_random_below(&random, 8);
        hold_input(match, 0, 1, 0, tw_random_between(&random, -3.2f, 3.2f), buttons);
        EACH_TICK (match, 0.5f) {
            tw_point at = get_player_position(match, 0);
            assert_at_most(fmax(fabs(at.x), fabs(at.z)), 2 - TW_SWIMMER_RADIUS);
            assert_at_most(at.y, 0.6 - TW_SWIMMER_HALF_HEIGHT);
        }
    }
    destroy_match(match);
}

TEST(a_long_fall_stops_on_a_thin_floor)
{
    tw_match *match =
        create_swimmer_match(CALM "bodies: [{size: [4, 0.02, 4], position: [0, 3, 0], fixed: true}]", 0, 200, 0);
    step_seconds(match, 8);
    assert_near(get_player_position(match, 0).y, 3.01 + TW_SWIMMER_HALF_HEIGHT, 0.002);
    destroy_match(match);
}

static double measure_climb_height(const char *scene, unsigned buttons)
{
    tw_match *match = create_swimmer_match(scene, 0, 0, 0);
    hold_input(match, 0, 1, 0, 0, 0);
    step_seconds(match, 2);
    hold_input(match, 0, 1, 0, 0, buttons);
    for (int i = 0; i < 240 && get_swimmer(match, 0)->mode != TW_SWIMMER_WALKING; i++)
        tw_match_step(match, nullptr, 0);
    hold_input(match, 0, 1, 0, 0, 0);
    step_seconds(match, 2);
    double height = get_player_position(match, 0).y - TW_SWIMMER_HALF_HEIGHT;
    destroy_match(match);
    return height;
}

TEST(it_climbs_out_on_a_quay_or_a_basins_edge_when_asked_but_not_up_a_cliff)
{
    const char *quay = CALM "bodies: [{size: [40, 4, 9], position: [22, 0, 0], fixed: true}]";
    assert_near(measure_climb_height(quay, TW_BUTTON_JUMP), 2, 0.01);
    assert_at_most(measure_climb_height(quay, 0), -1);
    assert_near(measure_climb_height("water: {basin: {size: [6, 6], depth: 3}}", TW_BUTTON_JUMP), TW_GROUND_HEIGHT,
                0.01);
    assert_at_most(measure_climb_height("water: {basin: {size: [6, 6], depth: 3}}", 0), -1);
    assert_at_most(
        measure_climb_height(CALM "bodies: [{size: [40, 8, 9], position: [22, 0, 0], fixed: true}]", TW_BUTTON_JUMP),
        -1);
}

TEST(it_steps_up_a_kerb_and_is_stopped_by_a_steep_slope)
{
    tw_match *match =
        create_swimmer_match(CALM "bodies:\n"
                                  "  - {size: [40, 2, 9], fixed: true}\n"
                                  "  - {size: [10, 2.4, 9], position: [7, 0, 0], fixed: true}\n"
                                  "  - {size: [20, 1, 9], position: [8, 1, 0], rotation: [0, 0, 65], fixed: true}\n",
                             0, 2, 0);
    hold_input(match, 0, 1, 0, 0, 0);
    step_seconds(match, 5);
    assert_at_least(get_player_position(match, 0).x, 6);
    assert_near(get_player_position(match, 0).y, 1.2 + TW_SWIMMER_HALF_HEIGHT, 0.1);
    destroy_match(match);
}

TEST(it_pushes_a_crate_and_displaces_a_light_ball)
{
    tw_match *match = create_swimmer_match(CALM "bodies:\n"
                                                "  - {size: [40, 2, 9], fixed: true}\n"
                                                "  - {size: [0.9, 0.9, 0.9], mass: 90, position: [2, 1.45, 0]}\n"
                                                "  - {radius: 0.3, mass: 1, position: [0.9, 1.3, 0.35]}\n",
                                           0, 2, 0);
    hold_input(match, 0, 1, 0, 0, 0);
    step_seconds(match, 3);
    assert_at_least(get_body_position(match, 1).x, 4);
    assert_near(get_body_position(match, 1).y, 1.45, 0.02);
    assert_at_least(get_body_position(match, 2).z, 0.6);
    destroy_match(match);
}

TEST(a_swimmer_leaves_a_wake_and_one_at_rest_leaves_none)
{
    tw_match *match = create_swimmer_match("spawn_radius: 0", 0, -TW_SWIMMER_DRAFT, 0);
    step_seconds(match, 15);
    assert_int_equal(tw_ripples_get_tile_count(match->world->ripples), 0);
    hold_input(match, 0, 1, 0, 0, 0);
    step_seconds(match, 3);
    assert_true(tw_ripples_may_exceed(match->world->ripples, get_player_position(match, 0).x - 2, 0, 1, 0.002f));
    destroy_match(match);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_walks_down_a_beach_swims_and_walks_back_with_one_change_each_way),
        cmocka_unit_test(it_does_not_creep_down_a_slope),
        cmocka_unit_test(it_does_not_flicker_at_any_depth_of_a_rippled_waterline),
        cmocka_unit_test(it_stays_at_the_surface_of_a_rough_sea),
        cmocka_unit_test(waves_carry_it_round_the_orbit_of_the_water),
        cmocka_unit_test(a_jump_ends_the_swim_only_once_it_is_a_margin_above_the_surface),
        cmocka_unit_test(it_dives_to_the_floor_and_surfaces),
        cmocka_unit_test(its_speed_is_the_same_diagonally_and_wherever_the_camera_points),
        cmocka_unit_test(nothing_takes_it_through_a_thin_wall_or_a_roof_that_the_waves_cover),
        cmocka_unit_test(a_long_fall_stops_on_a_thin_floor),
        cmocka_unit_test(it_climbs_out_on_a_quay_or_a_basins_edge_when_asked_but_not_up_a_cliff),
        cmocka_unit_test(it_steps_up_a_kerb_and_is_stopped_by_a_steep_slope),
        cmocka_unit_test(it_pushes_a_crate_and_displaces_a_light_ball),
        cmocka_unit_test(a_swimmer_leaves_a_wake_and_one_at_rest_leaves_none),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
