#include <stdio.h>

#include "match_fixture.h"
#include "water/ripples.h"

enum { SHIP };
static const char *const float_modes[] = {"volume", "plane"};

#define SEA "sea: {height: 1.6, period: 5.5, direction: 70}, ripples: false"

static tw_match *create_ship_match(const char *water, const char *floating, const char *extra_bodies)
{
    char yaml[512];
    snprintf(yaml, sizeof yaml,
             "water: {%s}\nspawn: [0, 40]\nbodies:\n"
             "  - {size: [18, 3, 7], density: 350, float: %s, top_speed: 8, turn_rate: 15}\n%s",
             water, floating, extra_bodies);
    tw_match *match = create_match(yaml);
    step_seconds(match, 4);
    return match;
}

static void join_on_deck(tw_match *match, float x, float z)
{
    join_player(match, 0);
    tw_point above = tw_to_world(tw_world_get_body_pose(match->world, SHIP), (tw_vec3){x, 2.6f, z});
    teleport_player(match, 0, above.x, above.y, above.z);
    step_seconds(match, 1.5f);
    assert_int_equal(tw_movers_get_deck(match->world->movers, tw_match_get_player_body(match, 0)), SHIP);
}

static tw_vec3 get_local_velocity(const tw_match *match)
{
    tw_body_state ship = get_body_state(match, SHIP);
    return tw_inverse_rotate(ship.pose.rotation, ship.velocity);
}

TEST(thrust_brings_a_ship_to_its_top_speed_and_it_stops_without)
{
    for (size_t i = 0; i < TW_COUNT(float_modes); i++) {
        tw_match *match = create_ship_match("ripples: false", float_modes[i], "");
        tw_movers_steer_ship(match->world->movers, SHIP, 1, 0);
        step_seconds(match, 12);
        assert_near(get_body_state(match, SHIP).velocity.x, 8, 0.1);
        assert_near(get_body_position(match, SHIP).z, 0, 0.1);
        tw_movers_steer_ship(match->world->movers, SHIP, 0, 0);
        step_seconds(match, 12);
        assert_at_most(tw_length(get_body_state(match, SHIP).velocity), 0.3);
        destroy_match(match);
    }
}

TEST(the_rudder_turns_it_to_starboard_at_its_turn_rate_and_the_keel_holds_it)
{
    for (size_t i = 0; i < TW_COUNT(float_modes); i++) {
        tw_match *match = create_ship_match("ripples: false", float_modes[i], "");
        tw_movers_steer_ship(match->world->movers, SHIP, 1, 1);
        step_seconds(match, 12);
        assert_near(get_body_state(match, SHIP).angular_velocity.y / TW_RADIANS_PER_DEGREE, -15, 0.5);
        assert_at_least(get_body_position(match, SHIP).z, 20);
        assert_near(get_local_velocity(match).z, 0, 1.2);
        destroy_match(match);
    }
}

TEST(a_ship_under_way_leaves_a_wake)
{
    for (size_t i = 0; i < TW_COUNT(float_modes); i++) {
        tw_match *match = create_ship_match("", float_modes[i], "");
        step_seconds(match, 20);
        assert_false(tw_ripples_may_exceed(match->world->ripples, 0, 0, 20, 0.001f));
        tw_movers_steer_ship(match->world->movers, SHIP, 1, 0);
        step_seconds(match, 6);
        assert_true(tw_ripples_may_exceed(match->world->ripples, get_body_position(match, SHIP).x - 12, 0, 5, 0.01f));
        destroy_match(match);
    }
}

TEST(a_rider_moves_under_a_centimetre_in_a_minute_on_a_deck_that_turns_and_rolls)
{
    for (size_t i = 0; i < TW_COUNT(float_modes); i++) {
        tw_match *match = create_ship_match(SEA, float_modes[i], "");
        join_on_deck(match, 6, 2.5f);
        tw_movers_steer_ship(match->world->movers, SHIP, 1, 0.7f);
        tw_vec3 start = get_local_position(match, 0, SHIP);
        float max_tilt = 0;
        EACH_TICK (match, 60) {
            assert_at_most(tw_length(tw_sub(get_local_position(match, 0, SHIP), start)), 0.01);
            max_tilt = fmaxf(max_tilt, acosf(tw_rotate(tw_world_get_body_pose(match->world, SHIP).rotation, TW_UP).y));
        }
        assert_at_least(max_tilt / TW_RADIANS_PER_DEGREE, 4);
        destroy_match(match);
    }
}

TEST(a_jump_from_a_ship_doing_8_metres_a_second_lands_within_5_centimetres)
{
    for (size_t i = 0; i < TW_COUNT(float_modes); i++) {
        tw_match *match = create_ship_match(SEA, float_modes[i], "");
        join_on_deck(match, -5, 1);
        tw_movers_steer_ship(match->world->movers, SHIP, 1, 0.3f);
        step_seconds(match, 10);
        for (int jump = 0; jump < 5; jump++) {
            assert_near(get_local_velocity(match).x, 8, 0.5);
            tw_vec3 start = get_local_position(match, 0, SHIP);
            press_button(match, 0, 0, TW_BUTTON_JUMP);
            step_seconds(match, 0.45f);
            assert_at_least(get_local_position(match, 0, SHIP).y - start.y, 0.9);
            step_seconds(match, 1);
            assert_int_equal(get_swimmer(match, 0)->mode, TW_SWIMMER_WALKING);
            assert_at_most(tw_length(tw_sub(get_local_position(match, 0, SHIP), start)), 0.05);
        }
        destroy_match(match);
    }
}

TEST(a_rider_walks_at_its_own_speed_and_goes_overboard_with_the_ships)
{
    for (size_t i = 0; i < TW_COUNT(float_modes); i++) {
        tw_match *match = create_ship_match("ripples: false", float_modes[i], "");
        join_on_deck(match, 0, -3);
        tw_movers_steer_ship(match->world->movers, SHIP, 1, 0);
        step_seconds(match, 10);
        hold_input(match, 0, 0, 1, 0, 0);
        step_seconds(match, 0.3f);
        float from = get_local_position(match, 0, SHIP).z;
        step_seconds(match, 1);
        assert_near(get_local_position(match, 0, SHIP).z - from, TW_WALK_SPEED, 0.02);
        while (get_swimmer(match, 0)->mode != TW_SWIMMER_SWIMMING && match->world->tick < 2000) {
            assert_near(get_local_position(match, 0, SHIP).x, 0, 0.1);
            tw_match_step(match, nullptr, 0);
        }
        step_seconds(match, 3);
        assert_at_most(get_local_position(match, 0, SHIP).x, -12);
        destroy_match(match);
    }
}

TEST(a_ship_pushes_a_swimmer_along_and_never_passes_through)
{
    tw_match *match = create_ship_match("ripples: false", "volume", "");
    join_player(match, 0);
    teleport_player(match, 0, 50, -0.4, 0);
    tw_movers_steer_ship(match->world->movers, SHIP, 1, 0);
    EACH_TICK (match, 14) {
        tw_vec3 local = get_local_position(match, 0, SHIP);
        assert_false(fabsf(local.x) < 9 && fabsf(local.y) < 1.5f && fabsf(local.z) < 3.5f);
    }
    assert_at_least(get_player_position(match, 0).x, 52);
    destroy_match(match);
}

TEST(a_riders_weight_lowers_a_raft_by_the_water_that_it_displaces)
{
    tw_match *match =
        create_match("water: {ripples: false}\nspawn: [0, 40]\nbodies: [{size: [3, 0.4, 3], density: 500}]");
    step_seconds(match, 5);
    join_player(match, 0);
    teleport_player(match, 0, 0, 1.2, 0);
    step_seconds(match, 15);
    assert_near(get_body_position(match, SHIP).y, -TW_SWIMMER_MASS / (1000 * 3 * 3), 0.001);
    destroy_match(match);
}

TEST(a_rider_whose_deck_is_removed_falls_in)
{
    tw_match *match = create_ship_match("ripples: false", "volume", "");
    join_on_deck(match, 4, 0);
    tw_world_destroy_body(match->world, tw_world_get_body_id(match->world, SHIP));
    tw_world_create_body(match->world, 0, (tw_body_state){.pose = {{500, 0, 0}, TW_QUAT_IDENTITY}});
    step_seconds(match, 3);
    assert_int_equal(get_swimmer(match, 0)->mode, TW_SWIMMER_SWIMMING);
    assert_near(get_player_position(match, 0).x, 4, 0.5);
    destroy_match(match);
}

// The greatest projection on `direction` of the ship's corners at the waterline.
static double get_support_distance(const tw_match *match, tw_vec3 direction)
{
    double max_distance = -INFINITY;
    for (int i = 0; i < 4; i++) {
        tw_point corner =
            tw_to_world(tw_world_get_body_pose(match->world, SHIP), (tw_vec3){i & 1 ? 9 : -9, 0, i & 2 ? 3.5f : -3.5f});
        max_distance = fmax(max_distance, corner.x * direction.x + corner.z * direction.z);
    }
    return max_distance;
}

TEST(a_thin_wall_stops_a_ship_that_meets_it_square_and_it_backs_off)
{
    for (size_t i = 0; i < TW_COUNT(float_modes); i++) {
        tw_match *match = create_ship_match("ripples: false", float_modes[i],
                                            "  - {size: [0.05, 20, 200], position: [60, 0, 0], fixed: true}");
        tw_movers_steer_ship(match->world->movers, SHIP, 1, 0);
        EACH_TICK (match, 15)
            assert_at_most(get_support_distance(match, (tw_vec3){1, 0, 0}), 60);
        assert_near(get_body_position(match, SHIP).x, 60 - 9, 0.2);
        assert_at_most(tw_length(get_body_state(match, SHIP).velocity), 0.1);
        tw_movers_steer_ship(match->world->movers, SHIP, -1, 0);
        step_seconds(match, 10);
        assert_at_most(get_body_position(match, SHIP).x, 40);
        destroy_match(match);
    }
}

TEST(a_plane_ship_slides_along_a_wall_that_it_meets_at_a_slant_and_keeps_its_crew)
{
    // The wall's face passes through (60, 0), and runs 30 degrees to starboard.
    tw_match *match = create_ship_match(
        SEA, "plane", "  - {size: [600, 20, 2], position: [60.5, 0, -0.866], rotation: [0, -30, 0], fixed: true}");
    join_on_deck(match, 0, 0);
    tw_movers_steer_ship(match->world->movers, SHIP, 1, 0);
    EACH_TICK (match, 25)
        assert_at_most(get_support_distance(match, (tw_vec3){0.5f, 0, -0.866f}), 30 + 0.05);
    assert_at_least(get_body_position(match, SHIP).z, 40);
    assert_at_least(tw_length(get_body_state(match, SHIP).velocity), 6);
    assert_int_equal(tw_movers_get_deck(match->world->movers, tw_match_get_player_body(match, 0)), SHIP);
    destroy_match(match);
}

TEST(a_gentle_beach_stops_a_plane_ship_in_a_swell)
{
    // It rises 1 in 10, and is as deep as the ship's keel, 1.5 m, at x = 65.
    tw_match *match = create_ship_match(
        SEA, "plane", "  - {size: [100, 1, 400], position: [80, -0.5, 0], rotation: [0, 0, 5.71], fixed: true}");
    tw_movers_steer_ship(match->world->movers, SHIP, 1, 0);
    EACH_TICK (match, 40)
        assert_at_most(get_support_distance(match, (tw_vec3){1, 0, 0}), 65 + 10 * 1.6);
    assert_at_least(get_support_distance(match, (tw_vec3){1, 0, 0}), 55);
    destroy_match(match);
}

TEST(no_helm_takes_a_plane_ship_out_of_a_basin)
{
    tw_match *match = create_ship_match("ripples: false, basin: {size: [60, 90], depth: 5}", "plane", "");
    tw_random random = {4};
    for (int leg = 0; leg < 20; leg++) {
        tw_movers_steer_ship(match->world->movers, SHIP, leg % 4 == 3 ? -1 : 1, tw_random_between(&random, -1, 1));
        EACH_TICK (match, 8)
            for (int side = -1; side <= 1; side += 2) {
                assert_at_most(get_support_distance(match, (tw_vec3){(float)side, 0, 0}), 30 + 0.02);
                assert_at_most(get_support_distance(match, (tw_vec3){0, 0, (float)side}), 45 + 0.02);
            }
    }
    destroy_match(match);
}

TEST(a_plane_body_that_only_drifts_is_stopped_too)
{
    tw_match *match = create_match("pull: {towards: [20, 0], acceleration: 1}\nbodies:\n"
                                   "  - {radius: 0.5, float: plane}\n"
                                   "  - {size: [1, 4, 20], position: [10, 0, 0], fixed: true}");
    step_seconds(match, 10);
    assert_near(get_body_position(match, 0).x, 9, 0.01);
    destroy_match(match);
}

TEST(a_plane_body_that_is_spawned_later_is_stopped_too)
{
    tw_match *match = create_match("pull: {towards: [20, 0], acceleration: 1}\nbodies:\n"
                                   "  - {size: [1, 4, 20], position: [10, 0, 0], fixed: true}");
    step_seconds(match, 1);
    tw_kind_desc desc = tw_kind_desc_default();
    desc.shape = TW_SHAPE_SPHERE;
    desc.floating = TW_FLOAT_PLANE;
    uint32_t kind = tw_bodies_add_kind(&match->world->bodies, &desc);
    uint32_t body = tw_world_create_body(match->world, kind, (tw_body_state){.pose.rotation = TW_QUAT_IDENTITY}).index;
    step_seconds(match, 10);
    assert_near(get_body_position(match, body).x, 9, 0.01);
    destroy_match(match);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(thrust_brings_a_ship_to_its_top_speed_and_it_stops_without),
        cmocka_unit_test(the_rudder_turns_it_to_starboard_at_its_turn_rate_and_the_keel_holds_it),
        cmocka_unit_test(a_ship_under_way_leaves_a_wake),
        cmocka_unit_test(a_rider_moves_under_a_centimetre_in_a_minute_on_a_deck_that_turns_and_rolls),
        cmocka_unit_test(a_jump_from_a_ship_doing_8_metres_a_second_lands_within_5_centimetres),
        cmocka_unit_test(a_rider_walks_at_its_own_speed_and_goes_overboard_with_the_ships),
        cmocka_unit_test(a_ship_pushes_a_swimmer_along_and_never_passes_through),
        cmocka_unit_test(a_riders_weight_lowers_a_raft_by_the_water_that_it_displaces),
        cmocka_unit_test(a_rider_whose_deck_is_removed_falls_in),
        cmocka_unit_test(a_thin_wall_stops_a_ship_that_meets_it_square_and_it_backs_off),
        cmocka_unit_test(a_plane_ship_slides_along_a_wall_that_it_meets_at_a_slant_and_keeps_its_crew),
        cmocka_unit_test(a_gentle_beach_stops_a_plane_ship_in_a_swell),
        cmocka_unit_test(no_helm_takes_a_plane_ship_out_of_a_basin),
        cmocka_unit_test(a_plane_body_that_only_drifts_is_stopped_too),
        cmocka_unit_test(a_plane_body_that_is_spawned_later_is_stopped_too),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
