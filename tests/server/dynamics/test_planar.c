// `plane` bodies against each other, scenery and the ground.
#include "fixture.h"

#define CALM "water: {ripples: false}\nbodies:\n"

TEST(two_ships_that_meet_head_on_stop_bow_to_bow)
{
    tw_world *world =
        create_world(CALM "- {size: [12, 2, 4], float: plane, position: [-10, 0, 0], velocity: [8, 0, 0]}\n"
                          "- {size: [12, 2, 4], float: plane, position: [10, 0, 0], velocity: [-8, 0, 0]}");
    for (int tick = 0; tick < 120; tick++) {
        tw_world_step(world);
        assert_at_least(world->bodies.x[1] - world->bodies.x[0], 12 - 0.002);
    }
    assert_near(world->bodies.x[1] - world->bodies.x[0], 12, 0.01);
    assert_at_most(tw_length(get_state(world, 0).velocity), 0.001);
    destroy_world(world);
}

// A perfectly inelastic collision: 3000 kg at 4 m/s and 1000 kg at rest continue at 3 m/s.
TEST(colliding_plane_bodies_of_any_shape_conserve_momentum_and_stay_level)
{
    const char *const shapes[] = {"size: [2, 1, 2]", "radius: 0.5", "shape: capsule, radius: 0.4"};
    for (size_t i = 0; i < TW_COUNT(shapes); i++) {
        tw_world *world = create_world(CALM "- {size: [4, 1, 3], mass: 3000, float: plane, velocity: [4, 0, 0]}\n"
                                            "- {%s, mass: 1000, float: plane, position: [5, 0, 0]}",
                                       shapes[i]);
        run_seconds(world, 1);
        for (uint32_t index = 0; index < 2; index++) {
            assert_near(get_state(world, index).velocity.x, 3, 0.01);
            assert_near(get_state(world, index).pose.position.y, 0, 1e-4);
            assert_near(tw_rotate(get_state(world, index).pose.rotation, TW_UP).y, 1, 1e-6);
        }
        destroy_world(world);
    }
}

// An impulse J at a distance r from the centre of a hull of mass m and yaw inertia I, from a ball of mass m at speed v:
//     J = v / (2 / m + r^2 / I),  I = m (10^2 + 1^2) / 12
TEST(an_off_centre_impact_yaws_a_plane_body_as_rigid_body_theory_says)
{
    tw_world *world =
        create_world(CALM "- {size: [10, 1, 1], mass: 1000, float: plane}\n"
                          "- {radius: 0.4, mass: 1000, float: plane, position: [4, 0, -1], velocity: [0, 0, 2]}");
    run_seconds(world, 0.1);
    double inertia = 1000 * 101 / 12.0, impulse = 2 / (2 / 1000.0 + 16 / inertia);
    assert_near(get_state(world, 0).velocity.z, impulse / 1000, 0.01);
    assert_near(get_state(world, 0).angular_velocity.y, -4 * impulse / inertia, 0.005);
    destroy_world(world);
}

TEST(a_plane_body_slides_along_a_wall_without_friction_and_reports_the_contact)
{
    const char *const walls[] = {"water: {ripples: false, basin: {size: [10, 100], depth: 2}}\nbodies:\n",
                                 CALM "- {size: [0.05, 4, 100], fixed: true, position: [5.025, 0, 0]}\n"};
    for (uint32_t i = 0; i < TW_COUNT(walls); i++) {
        tw_world *world = create_world("%s- {radius: 0.5, mass: 10, float: plane, velocity: [30, 0, 5]}", walls[i]);
        tw_contact_event_array events = {};
        double impulse = 0;
        for (int tick = 0; tick < 60; tick++) {
            tw_world_step(world);
            assert_at_most(world->bodies.x[i], 4.5 + 0.002);
            tw_world_get_contacts(world, &events);
            TW_EACH (event, events)
                impulse += event->impulse;
        }
        assert_near(world->bodies.x[i], 4.5, 0.002);
        assert_near(get_state(world, i).velocity.z, 5, 0.001);
        assert_near(impulse, 10 * 30, 0.1);
        free(events.items);
        destroy_world(world);
    }
}

TEST(a_plane_body_passes_over_level_ground_and_is_not_pushed_by_dynamic_bodies)
{
    tw_world *world = create_world(CALM "- {size: [2, 2, 2], mass: 10, float: plane, velocity: [2, 0, 0]}\n"
                                        "- {size: [100, 1, 100], fixed: true, position: [0, -1.4, 0]}\n"
                                        "- {shape: box, position: [4, 0, 0]}");
    run_seconds(world, 5);
    assert_near(world->bodies.x[0], 10, 0.001);
    assert_at_least(world->bodies.x[2], 11.4);
    destroy_world(world);
}

TEST(a_jetty_of_overlapping_pieces_that_is_built_into_a_bank_stays_in_place_and_coasts)
{
    tw_world *world =
        create_world("water: {ripples: false, waves: [{length: 20, amplitude: 0.2}]}\nbodies:\n"
                     "- {size: [4, 1, 2], float: plane}\n- {size: [4, 1, 2], float: plane, position: [3.5, 0, 0]}\n"
                     "- {size: [4, 6, 9], fixed: true, position: [-3.5, 0, 0]}");
    run_seconds(world, 10);
    for (uint32_t index = 0; index < 2; index++) {
        assert_near(world->bodies.x[index], 3.5 * index, 1e-6);
        assert_true(world->bodies.flags[index] & TW_BODY_COASTING);
    }
    destroy_world(world);
}

// The thrust that the wall cancels in each tick must not reach the cargo.
TEST(cargo_does_not_creep_on_a_ship_that_drives_against_a_wall)
{
    tw_world *world =
        create_world(CALM "- {size: [12, 2, 4], float: plane, top_speed: 8}\n- {shape: box, position: [0, 1.5, 0]}\n"
                          "- {size: [1, 9, 50], fixed: true, position: [6.6, 0, 0]}");
    tw_movers_steer_ship(world->movers, 0, 1, 0);
    run_seconds(world, 3);
    double start = world->bodies.x[1];
    run_seconds(world, 20);
    assert_near(world->bodies.x[0], 0.1, 0.002);
    assert_near(world->bodies.x[1], start, 0.001);
    destroy_world(world);
}

TEST(a_ship_pushes_another_in_a_sea_and_both_keep_their_riders)
{
    tw_world *world = create_world("water: {sea: {height: 0.8, period: 6, direction: 70}, ripples: false}\nbodies:\n"
                                   "- {size: [12, 3, 5], float: plane, top_speed: 3}\n"
                                   "- {size: [12, 3, 5], float: plane, linear_damping: 0.2, position: [13, 0, 0]}");
    tw_kind_desc desc = tw_swimmer_make_kind();
    uint32_t kind = tw_bodies_add_kind(&world->bodies, &desc), riders[2];
    run_seconds(world, 0.1);
    for (uint32_t ship = 0; ship < 2; ship++) {
        riders[ship] = tw_world_add_mover(world, kind, (tw_point){}, 0, true);
        tw_world_place_on_deck(world, riders[ship], ship, (tw_vec3){0, 1.5f + TW_SWIMMER_HALF_HEIGHT, 0});
    }
    tw_movers_steer_ship(world->movers, 0, 1, 0);
    for (int tick = 0; tick < 900; tick++) {
        tw_world_step(world);
        assert_at_most(get_box_overlap(world, 0, 1), 0.05);
    }
    assert_at_least(world->bodies.x[1], 13 + 15);
    for (uint32_t ship = 0; ship < 2; ship++)
        assert_int_equal(tw_movers_get_deck(world->movers, riders[ship]), ship);
    destroy_world(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_ships_that_meet_head_on_stop_bow_to_bow),
        cmocka_unit_test(colliding_plane_bodies_of_any_shape_conserve_momentum_and_stay_level),
        cmocka_unit_test(an_off_centre_impact_yaws_a_plane_body_as_rigid_body_theory_says),
        cmocka_unit_test(a_plane_body_slides_along_a_wall_without_friction_and_reports_the_contact),
        cmocka_unit_test(a_plane_body_passes_over_level_ground_and_is_not_pushed_by_dynamic_bodies),
        cmocka_unit_test(a_jetty_of_overlapping_pieces_that_is_built_into_a_bank_stays_in_place_and_coasts),
        cmocka_unit_test(cargo_does_not_creep_on_a_ship_that_drives_against_a_wall),
        cmocka_unit_test(a_ship_pushes_another_in_a_sea_and_both_keep_their_riders),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
