// Resting contact: stacks, cargo, slopes and floors.
#include <stdio.h>

#include "fixture.h"

static const char *const shapes[] = {"size: [1, 0.5, 0.8]", "shape: sphere, radius: 0.4",
                                     "shape: capsule, radius: 0.2, length: 1, rotation: [0, 0, 90]",
                                     (L_MESH ", rotation: [90, 0, 0]"), ROCK_MESH};
// Of each one's origin, lying on its flattest side. The last is an icosahedron's inradius.
static const double resting_heights[] = {0.25, 0.4, 0.2, 0.2, 0.5 * 0.794654};

static tw_world *create_barge_with_stack(const char *water, double x)
{
    char crates[1024] = "";
    for (int i = 0, length = 0; i < 5; i++)
        length +=
            sprintf(crates + length, ", {shape: box, position: [%f, %f, 0], rotation: [0, %d, 0]}", x, 1.9 + i, 7 * i);
    return create_world("water: {%s}\nbodies: [{size: [16, 2, 8], density: 300, position: [%f, 0.4, 0]}%s]", water, x,
                        crates);
}

static void assert_stack_stands(tw_world *world)
{
    run_seconds(world, 5);
    tw_vec3 start[6];
    for (uint32_t id = 1; id <= 5; id++)
        start[id] = tw_to_local(get_state(world, 0).pose, get_state(world, id).pose.position);
    float roll = 0;
    for (int second = 0; second < 60; second++) {
        run_seconds(world, 1);
        roll = TW_MAX(roll, tw_length(get_state(world, 0).angular_velocity));
        for (uint32_t id = 1; id <= 5; id++) {
            tw_vec3 now = tw_to_local(get_state(world, 0).pose, get_state(world, id).pose.position);
            assert_at_most(tw_length(tw_sub(now, start[id])), 0.005);
            assert_near(now.y, 0.5 + id, 0.003);
        }
    }
    assert_at_least(roll, 0.01);
    destroy_world(world);
}

TEST(five_crates_stand_on_a_barge_for_a_minute_in_a_light_sea)
{
    assert_stack_stands(create_barge_with_stack("sea: {height: 0.4, period: 5, seed: 3}", 0));
}

TEST(the_stack_stands_100_km_from_the_origin)
{
    assert_stack_stands(create_barge_with_stack("sea: {height: 0.4, period: 5, seed: 3}", 1e5));
}

TEST(a_stack_lowers_its_barge_by_its_weight)
{
    tw_world *world = create_barge_with_stack("ripples: false", 0);
    run_seconds(world, 40);
    double draft = 1 - get_state(world, 0).pose.position.y, cargo_draft = 5 * 500 / (1000.0 * 16 * 8);
    assert_near(draft - 0.6, cargo_draft, 0.01 * cargo_draft);
    destroy_world(world);
}

// With so many contacts, the solver splits the barge's mass.
TEST(two_hundred_crates_lower_their_barge_by_their_weight)
{
    tw_world *world =
        create_world("water: {ripples: false}\nbodies:\n- {size: [30, 2, 15], density: 300, position: [0, 0.2, 0]}\n"
                     "- {shape: box, position: [0, 1.7, 0], grid: {count: [20, 10], pitch: 1.4}}");
    run_seconds(world, 20);
    double draft = (30 * 2 * 15 * 300 + 200 * 500) / (1000.0 * 30 * 15);
    assert_near(1 - get_state(world, 0).pose.position.y, draft, 0.01 * draft);
    for (uint32_t id = 1; id <= 200; id++) {
        tw_vec3 moved =
            tw_offset(tw_scene_get_body_state(world->scene, id).pose.position, get_state(world, id).pose.position);
        assert_at_most(hypotf(moved.x, moved.z), 0.005);
        assert_near(get_box_overlap(world, 0, id), 0, 0.001);
    }
    destroy_world(world);
}

// Of a body that starts from rest on a slope, over its second half second.
static double measure_slope_acceleration(const char *body, double height, double degrees, double friction)
{
    double angle = degrees * TW_RADIANS_PER_DEGREE, lift = 0.5 + height;
    tw_world *world = create_world(
        "bodies:\n- {size: [40, 1, 10], fixed: true, position: [0, 30, 0], rotation: [0, 0, %f], friction: %f}\n"
        "- {%s, position: [%f, %f, 0], rotation: [90, 0, %f], friction: %f, drag: 0}",
        degrees, friction, body, -lift * sin(angle), 30 + lift * cos(angle), degrees, friction);
    run_seconds(world, 0.5);
    double before = tw_length(get_state(world, 1).velocity);
    run_seconds(world, 0.5);
    double after = tw_length(get_state(world, 1).velocity);
    destroy_world(world);
    return (after - before) / 0.5;
}

TEST(bodies_slide_down_a_ramp_by_the_friction_law)
{
    const double cases[][2] = {{20, 0}, {20, 0.2}, {30, 0.5}, {27, 0.5}, {26, 0.5}, {10, 0.5}, {40, 0.9}, {50, 0.9}};
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        double angle = cases[i][0] * TW_RADIANS_PER_DEGREE, friction = cases[i][1];
        double expected = TW_MAX(TW_GRAVITY * (sin(angle) - friction * cos(angle)), 0);
        assert_near(measure_slope_acceleration("size: [1, 1, 0.4]", 0.2, cases[i][0], friction), expected,
                    0.01 * expected + 0.002);
        assert_near(measure_slope_acceleration(L_MESH, 0.2, cases[i][0], friction), expected, 0.01 * expected + 0.002);
    }
}

TEST(a_ball_rolls_down_a_ramp_at_five_sevenths_of_a_slide)
{
    double expected = 5.0 / 7 * TW_GRAVITY * sin(20 * TW_RADIANS_PER_DEGREE);
    assert_near(measure_slope_acceleration("shape: sphere, radius: 0.3", 0.3, 20, 0.5), expected, 0.01 * expected);
}

TEST(a_crate_slides_into_the_sea_and_floats)
{
    tw_world *world = create_world(
        "bodies:\n- {size: [10, 0.4, 4], fixed: true, position: [0, 1, 0], rotation: [0, 0, 25], friction: 0.1}\n"
        "- {size: [1, 0.5, 1], position: [3, 3, 0], rotation: [0, 0, 25], friction: 0.1}");
    run_seconds(world, 30);
    assert_at_most(get_state(world, 1).pose.position.x, -2);
    assert_near(get_state(world, 1).pose.position.y, 0, 0.01);
    destroy_world(world);
}

TEST(sunk_bodies_rest_on_the_basin_floor_and_on_scenery)
{
    for (size_t i = 0; i < 2 * TW_COUNT(shapes); i++) {
        const char *slab = i % 2 ? ", {size: [8, 1, 8], fixed: true, position: [0, -3.5, 0]}" : "";
        tw_world *world = create_world("water: {basin: {size: [10, 10], depth: %d}}\nbodies: [{%s, density: 2500}%s]",
                                       i % 2 ? 5 : 3, shapes[i / 2], slab);
        run_seconds(world, 12);
        tw_body_state before = get_state(world, 0);
        run_seconds(world, 2);
        assert_near(get_state(world, 0).pose.position.y, -3 + resting_heights[i / 2], 0.001);
        assert_at_most(tw_length(tw_offset(before.pose.position, get_state(world, 0).pose.position)), 0.001);
        destroy_world(world);
    }
}

TEST(a_crate_crosses_the_seams_of_a_tiled_floor_without_catching)
{
    for (int is_mesh = 0; is_mesh < 2; is_mesh++) {
        tw_world *world =
            create_world("bodies:\n- {%s, position: [-4, 5.7, 0.3], velocity: [2, 0, 0], friction: 0, drag: 0}\n"
                         "- {shape: box, fixed: true, position: [0, 5, 0], grid: {count: [11, 3], pitch: 1}}",
                         is_mesh ? L_MESH ", rotation: [90, 0, 0]" : "size: [0.8, 0.4, 0.8]");
        run_seconds(world, 4);
        assert_near(get_state(world, 0).velocity.x, 2, 0.02);
        assert_near(get_state(world, 0).pose.position.y, 5.7, 0.002);
        destroy_world(world);
    }
}

TEST(logs_lie_still_across_a_beam_and_on_each_other)
{
    tw_world *world =
        create_world("bodies:\n- {size: [0.6, 1, 6], fixed: true, position: [0, 2, 0]}\n"
                     "- {shape: capsule, radius: 0.1, length: 3, position: [0.1, 2.6, -0.5], rotation: [0, 0, 90]}\n"
                     "- {shape: capsule, radius: 0.1, length: 3, position: [0.1, 2.6, 0.5], rotation: [0, 0, 90]}\n"
                     "- {shape: capsule, radius: 0.1, length: 2, position: [0, 2.8, 0], rotation: [90, 0, 0]}");
    run_seconds(world, 5);
    for (uint32_t id = 1; id <= 3; id++)
        assert_at_most(tw_length(tw_offset(tw_scene_get_body_state(world->scene, id).pose.position,
                                           get_state(world, id).pose.position)),
                       0.002);
    destroy_world(world);
}

TEST(a_light_crate_bears_one_that_is_far_heavier)
{
    for (int ratio = 10; ratio <= 10000; ratio *= 10) {
        tw_world *world = create_world(
            "bodies:\n- {size: [6, 1, 6], fixed: true, position: [0, 2, 0]}\n"
            "- {shape: box, mass: 10, position: [0, 3, 0]}\n- {shape: box, mass: %d, position: [0.1, 4, 0]}",
            10 * ratio);
        run_seconds(world, 5);
        for (int tick = 0; tick < 60; tick++) {
            tw_world_step(world);
            assert_at_most(tw_length(tw_offset((tw_point){0.1, 4, 0}, get_state(world, 2).pose.position)), 0.02);
            assert_at_most(tw_length(get_state(world, 2).velocity), 0.01);
        }
        destroy_world(world);
    }
}

TEST(thirty_six_stacks_of_seven_stand_on_one_deck)
{
    char layers[1024] = "";
    for (int i = 0, length = 0; i < 7; i++)
        length += sprintf(layers + length,
                          "- {shape: box, float: probes, position: [0, %f, 0], rotation: [0, %d, 0], grid: {count: [6, "
                          "6], pitch: 1.5}}\n",
                          1.75 + i, i * 7 % 11);
    tw_world *world = create_world("water: {sea: {height: 0.3, period: 5}, ripples: false}\nbodies:\n"
                                   "- {size: [30, 2, 30], density: 300, position: [0, 0.25, 0]}\n%s",
                                   layers);
    run_seconds(world, 20);
    for (uint32_t id = 1; id < world->bodies.count; id++) {
        tw_vec3 start = tw_offset((tw_point){0, 0.25, 0}, tw_scene_get_body_state(world->scene, id).pose.position);
        assert_at_most(
            tw_length(tw_sub(tw_to_local(get_state(world, 0).pose, get_state(world, id).pose.position), start)), 0.01);
    }
    destroy_world(world);
}

TEST(cargo_dropped_into_a_boat_of_one_skin_stays_aboard_in_a_sea)
{
    for (size_t i = 0; i < TW_COUNT(shapes); i++) {
        tw_world *world = create_world("water: {sea: {height: 0.8, period: 4}, ripples: false}\nbodies:\n- {" TUB_MESH
                                       ", density: 200, position: [0, 0.3, 0]}\n"
                                       "- {%s, mass: 150, position: [0, 6, 0], grid: {count: [2, 1], pitch: 1.6}}",
                                       shapes[i]);
        run_seconds(world, 2);
        for (int tick = 0; tick < 1200; tick++) {
            tw_world_step(world);
            for (uint32_t id = 1; id <= 2; id++) {
                tw_vec3 aboard = tw_to_local(get_state(world, 0).pose, get_state(world, id).pose.position);
                assert_near(aboard.x, 0, 1.81);
                assert_near(aboard.z, 0, 1.31);
                assert_at_least(aboard.y, -0.5 + resting_heights[i] - 0.005);
            }
        }
        destroy_world(world);
    }
}

TEST(stacks_stand_at_any_size)
{
    const double sizes[] = {0.02, 0.1, 10, 200};
    for (size_t i = 0; i < TW_COUNT(sizes); i++) {
        double size = sizes[i];
        char boxes[512] = "";
        for (int level = 0, length = 0; level < 4; level++)
            length +=
                sprintf(boxes + length, ", {size: [%g, %g, %g], position: [%f, %f, 0], rotation: [0, %d, 0]}", size,
                        size, size, 3000 + 0.05 * size * level, 2 + size * (0.51 + 1.01 * level), 20 * level);
        tw_world *world = create_world("bodies: [{size: [9000, 2, 9000], fixed: true, position: [0, 1, 0]}%s]", boxes);
        run_seconds(world, 20);
        tw_point expected = {3000 + 0.15 * size, 2 + 3.5 * size, 0};
        assert_at_most(tw_length(tw_offset(expected, get_state(world, 4).pose.position)), 0.002 + 0.005 * size);
        destroy_world(world);
    }
}

TEST(cargo_stays_put_on_a_deck_that_is_under_way_or_rides_a_plane)
{
    const char *const decks[] = {"velocity: [8, 0, 0], drag: 0", "float: plane"};
    for (size_t i = 0; i < TW_COUNT(decks); i++) {
        tw_world *world =
            create_world("water: {sea: {height: %g, period: 6}, ripples: false}\nbodies:\n- {size: [16, 2, 8], %s}\n"
                         "- {shape: box, position: [3, 1.8, 1], velocity: [%d, 0, 0]}\n- {" L_MESH
                         ", position: [-3, 1.6, 0], rotation: [90, 0, 0], velocity: [%d, 0, 0]}",
                         i ? 0.8 : 0.02, decks[i], i ? 0 : 8, i ? 0 : 8);
        run_seconds(world, 3);
        tw_vec3 start[3];
        for (uint32_t id = 1; id < 3; id++)
            start[id] = tw_to_local(get_state(world, 0).pose, get_state(world, id).pose.position);
        run_seconds(world, 60);
        for (uint32_t id = 1; id < 3; id++)
            assert_at_most(
                tw_length(tw_sub(tw_to_local(get_state(world, 0).pose, get_state(world, id).pose.position), start[id])),
                0.01);
        destroy_world(world);
    }
}

TEST(a_bouncy_ball_that_is_trapped_under_a_hull_comes_to_rest)
{
    tw_world *world =
        create_world("water: {ripples: false}\nbodies:\n- {size: [8, 2, 8], fixed: true}\n"
                     "- {shape: sphere, radius: 0.11, mass: 0.425, restitution: 0.9, position: [0, -2, 0]}");
    run_seconds(world, 8);
    assert_near(get_state(world, 1).pose.position.y, -1.11, 0.001);
    assert_at_most(tw_length(get_state(world, 1).velocity), 0.001);
    destroy_world(world);
}

TEST(near_misses_leave_a_body_coasting)
{
    tw_world *world =
        create_world("water: {ripples: false}\nbodies: [{size: [1, 0.4, 1], grid: {count: [3, 3], pitch: 1.01}}]");
    run_seconds(world, 2);
    for (uint32_t id = 0; id < 9; id++)
        assert_true(world->bodies.flags[id] & TW_BODY_COASTING);
    destroy_world(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(five_crates_stand_on_a_barge_for_a_minute_in_a_light_sea),
        cmocka_unit_test(the_stack_stands_100_km_from_the_origin),
        cmocka_unit_test(a_stack_lowers_its_barge_by_its_weight),
        cmocka_unit_test(two_hundred_crates_lower_their_barge_by_their_weight),
        cmocka_unit_test(bodies_slide_down_a_ramp_by_the_friction_law),
        cmocka_unit_test(a_ball_rolls_down_a_ramp_at_five_sevenths_of_a_slide),
        cmocka_unit_test(a_crate_slides_into_the_sea_and_floats),
        cmocka_unit_test(sunk_bodies_rest_on_the_basin_floor_and_on_scenery),
        cmocka_unit_test(a_crate_crosses_the_seams_of_a_tiled_floor_without_catching),
        cmocka_unit_test(logs_lie_still_across_a_beam_and_on_each_other),
        cmocka_unit_test(a_light_crate_bears_one_that_is_far_heavier),
        cmocka_unit_test(thirty_six_stacks_of_seven_stand_on_one_deck),
        cmocka_unit_test(cargo_dropped_into_a_boat_of_one_skin_stays_aboard_in_a_sea),
        cmocka_unit_test(stacks_stand_at_any_size),
        cmocka_unit_test(cargo_stays_put_on_a_deck_that_is_under_way_or_rides_a_plane),
        cmocka_unit_test(a_bouncy_ball_that_is_trapped_under_a_hull_comes_to_rest),
        cmocka_unit_test(near_misses_leave_a_body_coasting),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
