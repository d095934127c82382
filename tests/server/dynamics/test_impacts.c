// Bodies that hit things: bounces, sweeps and the basin's walls.
#include "fixture.h"

static void launch_body(tw_world *world, uint32_t id, tw_point from, tw_quat rotation, tw_vec3 velocity)
{
    tw_bodies_set_state(&world->bodies, id, (tw_body_state){.pose = {from, rotation}, .velocity = velocity});
}

static void step_contacts_for(tw_world *world, int ticks)
{
    while (ticks-- > 0)
        step_contacts(world);
}

static const char *const posts[] = {"size: [0.05, 3, 0.05]", "shape: capsule, radius: 0.025, length: 3"};

TEST(a_ball_at_40_m_s_never_passes_through_a_5_cm_post)
{
    tw_random random = {1};
    for (size_t i = 0; i < 2 * TW_COUNT(posts); i++) {
        double x = i % 2 ? 1e5 : 0;
        tw_world *world = create_world("bodies:\n- {%s, fixed: true, position: [%f, 5, 0]}\n"
                                       "- {shape: sphere, radius: 0.1106, mass: 0.425, restitution: 0.6}",
                                       posts[i / 2], x);
        for (int shot = 0; shot < 300; shot++) {
            float lateral_offset = tw_random_between(&random, -0.13f, 0.13f);
            launch_body(world, 1, (tw_point){x - tw_random_between(&random, 1, 3), 5, lateral_offset}, TW_QUAT_IDENTITY,
                        (tw_vec3){40, 0, 0});
            for (int tick = 0; tick < 8; tick++) {
                tw_world_step(world);
                tw_point at = get_state(world, 1).pose.position;
                assert_at_least(hypot(at.x - x, at.z), 0.1106 + 0.025 - 0.002);
            }
            tw_vec3 velocity = get_state(world, 1).velocity;
            if (fabsf(lateral_offset) < 0.02f)
                assert_at_most(velocity.x, -20);
            else if (fabsf(lateral_offset) > 0.026f) // past the square post's face
                assert_at_least(velocity.z * copysignf(1, lateral_offset), 0.01);
        }
        destroy_world(world);
    }
}

TEST(a_fast_body_that_just_misses_a_post_flies_straight_on)
{
    const char *const bodies[] = {"shape: sphere, radius: 0.1", "size: [0.2, 0.2, 0.2]", "shape: capsule, radius: 0.1"};
    tw_random random = {2};
    for (size_t i = 0; i < TW_COUNT(posts) * TW_COUNT(bodies); i++) {
        tw_world *world = create_world("bodies: [{%s, fixed: true}, {%s}]", posts[i % 2], bodies[i / 2]);
        for (int shot = 0; shot < 50; shot++) {
            launch_body(world, 1, (tw_point){-tw_random_between(&random, 1, 3), 0, 0.128}, TW_QUAT_IDENTITY,
                        (tw_vec3){40, 0, 0});
            step_contacts_for(world, 8);
            assert_near(get_state(world, 1).velocity.z, 0, 0);
        }
        destroy_world(world);
    }
}

TEST(no_shape_passes_through_a_thin_wall_at_any_speed)
{
    const char *const bodies[] = {"shape: sphere, radius: 0.02",
                                  "size: [0.1, 0.05, 0.2]",
                                  "size: [1, 1, 1]",
                                  "shape: capsule, radius: 0.03, length: 0.5",
                                  ROCK_MESH,
                                  L_MESH};
    tw_random random = {3};
    for (size_t i = 0; i < TW_COUNT(bodies); i++) {
        tw_world *world =
            create_world("bodies: [{size: [0.01, 200, 200], fixed: true}, {%s, restitution: 0.3}]", bodies[i]);
        for (int shot = 0; shot < 100; shot++) {
            float speed = tw_random_between(&random, 10, 250);
            tw_vec3 velocity = tw_add(make_random_vector(&random, speed / 3), (tw_vec3){speed, 0, 0});
            tw_quat rotation = make_random_rotation(&random);
            launch_body(world, 1, (tw_point){-tw_random_between(&random, 1, 2), 0, 0}, rotation, velocity);
            for (int tick = 0; tick < 25; tick++) {
                step_contacts(world);
                assert_at_most(get_state(world, 1).pose.position.x, 0);
            }
        }
        destroy_world(world);
    }
}

TEST(a_ball_that_is_struck_does_not_pass_through_the_wall_behind_it)
{
    tw_random random = {4};
    tw_world *world =
        create_world("bodies: [{size: [0.02, 9, 9], fixed: true}, {shape: sphere, radius: 0.05, mass: 0.1},"
                     " {shape: sphere, radius: 0.3, mass: 2}]");
    for (int shot = 0; shot < 200; shot++) {
        launch_body(world, 1, (tw_point){-tw_random_between(&random, 0.1f, 0.6f), 0, 0}, TW_QUAT_IDENTITY, (tw_vec3){});
        launch_body(world, 2, (tw_point){-tw_random_between(&random, 1, 3), 0, 0}, TW_QUAT_IDENTITY,
                    (tw_vec3){60, 0, 0});
        for (int tick = 0; tick < 10; tick++) {
            step_contacts(world);
            assert_at_most(get_state(world, 1).pose.position.x, 0);
        }
    }
    destroy_world(world);
}

TEST(bodies_part_at_their_restitution_times_the_speed_they_met_at)
{
    const char *const bodies[] = {"shape: sphere", "shape: box", "shape: capsule", ROCK_MESH};
    const double speeds[] = {1, 7, 45}, bounces[] = {0, 0.4, 1};
    for (size_t i = 0; i < TW_COUNT(bodies) * 9; i++) {
        double speed = speeds[i % 3], bounce = bounces[i / 3 % 3];
        tw_world *world =
            create_world("bodies:\n- {size: [2, 2, 2], mass: 30, restitution: %f}\n"
                         "- {%s, mass: 10, restitution: %f, position: [-1.83, 0, 0], velocity: [%f, 0, 0]}",
                         bounce, bodies[i / 9], bounce, speed);
        step_contacts_for(world, 40);
        assert_near(get_state(world, 0).velocity.x, speed * (1 + bounce) / 4, 0.005 * speed);
        assert_near(get_state(world, 1).velocity.x, speed * (1 - 3 * bounce) / 4, 0.005 * speed);
        destroy_world(world);
    }
}

TEST(a_dropped_ball_comes_back_to_its_restitution_squared_and_ends_at_rest)
{
    tw_world *world = create_world("bodies:\n- {size: [4, 1, 4], fixed: true, position: [0, 1.5, 0]}\n"
                                   "- {shape: sphere, radius: 0.2, position: [0, 12.2, 0], restitution: 0.7, drag: 0}");
    run_seconds(world, 1.5);
    double top = 0;
    for (int tick = 0; tick < 90; tick++) {
        tw_world_step(world);
        top = TW_MAX(top, get_state(world, 1).pose.position.y - 2.2);
    }
    assert_near(top, 4.9, 0.1);
    run_seconds(world, 10);
    assert_near(get_state(world, 1).pose.position.y, 2.2, 0.001);
    assert_at_most(tw_length(get_state(world, 1).velocity), 0.001);
    destroy_world(world);
}

// Friction takes at most its coefficient times the normal impulse, and no more than starts the ball rolling.
TEST(a_glancing_ball_loses_the_speed_that_friction_allows)
{
    const double cases[][2] = {{0, 10}, {0.1, 10 - 0.1 * 1.5 * 4}, {1, 10 * 5.0 / 7}};
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        tw_world *world = create_world(
            "bodies:\n- {size: [40, 1, 4], fixed: true, friction: %f}\n- {shape: sphere, position: [0, 1.3, 0],"
            " velocity: [10, -4, 0], restitution: 0.5, friction: %f}",
            cases[i][0], cases[i][0]);
        step_contacts_for(world, 20);
        assert_near(get_state(world, 1).velocity.x, cases[i][1], 0.02);
        assert_near(get_state(world, 1).velocity.y, 2, 0.02);
        destroy_world(world);
    }
}

TEST(nothing_is_thrown_out_of_a_basin)
{
    tw_random random = {5};
    tw_world *world =
        create_world("water: {basin: {size: [8, 6], depth: 2}, ripples: false}\nbodies:\n"
                     "- {shape: sphere, radius: 0.11, mass: 0.425, restitution: 0.8, position: [-2, 0, 0]}\n"
                     "- {shape: box, density: 3000}\n- {" L_MESH ", position: [2, 0, 0]}\n"
                     "- {shape: capsule, radius: 0.1, position: [0, 0, 2]}");
    for (int tick = 0; tick < 1500; tick++) {
        if (tick % 10 == 0)
            tw_bodies_set_velocity(&world->bodies, (uint32_t)tick / 10 % 4, make_random_vector(&random, 60),
                                   (tw_vec3){});
        tw_world_step(world);
        for (uint32_t id = 0; id < 4; id++) {
            tw_point at = get_state(world, id).pose.position;
            assert_near(at.x, 0, 4);
            assert_near(at.z, 0, 3);
            assert_at_least(at.y, -2);
        }
    }
    destroy_world(world);
}

TEST(a_ball_rolls_over_the_ground_and_drops_into_the_basin)
{
    tw_world *world =
        create_world("water: {basin: {size: [8, 6], depth: 2}}\n"
                     "bodies: [{shape: sphere, radius: 0.2, position: [-9, 0.8, 0], velocity: [3, 0, 0]}]");
    run_seconds(world, 1.5);
    assert_near(get_state(world, 0).pose.position.y, TW_GROUND_HEIGHT + 0.2, 0.001);
    run_seconds(world, 20);
    assert_near(get_state(world, 0).pose.position.x, 0, 3.8001);
    assert_near(get_state(world, 0).pose.position.y, 0, 0.01);
    destroy_world(world);
}

TEST(a_contact_event_has_the_point_impulse_and_speed)
{
    tw_world *world = create_world(
        "water: {basin: {size: [8, 6], depth: 2}}\nbodies:\n- {shape: box, fixed: true}\n"
        "- {shape: sphere, radius: 0.1, mass: 2, restitution: 0.5, position: [1, 0.2, 0], velocity: [-30, 0, 0]}");
    const tw_contact_event expected[] = {{0, 1, {0.5, 0.2, 0}, {1, 0, 0}, 2 * 45, 30},
                                         {1, TW_NO_BODY, {4, 0.2, 0}, {1, 0, 0}, 2 * 22.5f, 15}};
    tw_contact_event_array events = {};
    size_t event_count = 0;
    for (int tick = 0; tick < 20; tick++) {
        step_contacts(world);
        tw_world_get_contacts(world, &events);
        TW_EACH (event, events) {
            assert_in_range(event_count, 0, 1);
            const tw_contact_event *reference = &expected[event_count++];
            assert_true(event->a == reference->a && event->b == reference->b);
            assert_at_most(tw_length(tw_offset(event->point, reference->point)), 0.001);
            assert_near(tw_dot(event->normal, reference->normal), 1, 1e-5);
            assert_near(event->impulse, reference->impulse, 0.01);
            assert_near(event->speed, reference->speed, 0.01);
        }
    }
    assert_int_equal(event_count, 2);
    free(events.items);
    destroy_world(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ball_at_40_m_s_never_passes_through_a_5_cm_post),
        cmocka_unit_test(a_fast_body_that_just_misses_a_post_flies_straight_on),
        cmocka_unit_test(no_shape_passes_through_a_thin_wall_at_any_speed),
        cmocka_unit_test(a_ball_that_is_struck_does_not_pass_through_the_wall_behind_it),
        cmocka_unit_test(bodies_part_at_their_restitution_times_the_speed_they_met_at),
        cmocka_unit_test(a_dropped_ball_comes_back_to_its_restitution_squared_and_ends_at_rest),
        cmocka_unit_test(a_glancing_ball_loses_the_speed_that_friction_allows),
        cmocka_unit_test(nothing_is_thrown_out_of_a_basin),
        cmocka_unit_test(a_ball_rolls_over_the_ground_and_drops_into_the_basin),
        cmocka_unit_test(a_contact_event_has_the_point_impulse_and_speed),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
