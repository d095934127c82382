#include "check.h"
#include "physics/kind.h"
#include "world/world.h"
#include "yaml_world.h"

#define SCHOOL "schools: [{count: 80, position: [0, -1, 0], radius: 10, length: 0.4, speed: 0.8}]"

typedef struct {
    tw_point centre;
    double polarisation; // the length of the mean heading: 1 if all swim the same way
    double spacing;      // the mean distance to the nearest other
    double spread, speed;
} school_statistics;

static school_statistics measure_school(const tw_world *world)
{
    const tw_id_array *ids = tw_schools_get_fish(world->schools);
    float weight = 1 / (float)ids->count;
    tw_vec3 centre = {}, heading = {};
    school_statistics result = {};
    TW_EACH (id, *ids) {
        tw_body_state fish = tw_bodies_get_state(&world->bodies, *id);
        centre = tw_add_scaled(centre, tw_offset((tw_point){}, fish.pose.position), weight);
        heading = tw_add_scaled(heading, tw_normalize(fish.velocity), weight);
        result.speed += weight * tw_length(fish.velocity);
        float nearest = INFINITY;
        TW_EACH (other, *ids)
            if (other != id)
                nearest = fminf(
                    nearest, tw_length(tw_offset(fish.pose.position, tw_bodies_get_position(&world->bodies, *other))));
        result.spacing += weight * nearest;
        assert_near(tw_dot(tw_rotate(fish.pose.rotation, (tw_vec3){1, 0, 0}), tw_normalize(fish.velocity)), 1, 1e-3);
    }
    result.centre = tw_translate((tw_point){}, centre);
    result.polarisation = tw_length(heading);
    TW_EACH (id, *ids)
        result.spread += weight * tw_length(tw_offset(result.centre, tw_bodies_get_position(&world->bodies, *id)));
    return result;
}

static int count_within(const tw_world *world, tw_point at, float radius)
{
    int count = 0;
    TW_EACH (id, *tw_schools_get_fish(world->schools))
        count += tw_length(tw_offset(at, tw_bodies_get_position(&world->bodies, *id))) < radius;
    return count;
}

TEST(a_school_keeps_together_keeps_apart_and_swims_one_way_near_its_home)
{
    tw_world *world = create_world(SCHOOL);
    double polarisation = 0;
    for (int sample = 0; sample < 30; sample++) {
        run_ticks(world, 240);
        school_statistics now = measure_school(world);
        assert_between(now.spacing, 0.25, 0.9);
        assert_at_most(now.spread, 4);
        assert_near(now.speed, 0.8, 0.2);
        assert_int_equal(count_within(world, (tw_point){0, -1, 0}, 11), 80);
        polarisation += now.polarisation / 30;
    }
    assert_at_least(polarisation, 0.7);
    destroy_world(world);
}

TEST(fish_scatter_from_a_splash_and_gather_at_bait)
{
    tw_world *world = create_world("{" SCHOOL ", splashes: [{time: 0.1, position: [0, 0], radius: 0.5, depth: 0.2}]}");
    tw_point middle = {0, -1, 0}, bait = {-3, -1.2, 4};
    int before = count_within(world, middle, 2);
    run_ticks(world, 30);
    assert_at_least(measure_school(world).speed, 1.5);
    assert_int_equal(tw_world_find_nearest_fish(world, middle, 2), TW_NO_BODY);
    run_ticks(world, 60);
    assert_at_most(count_within(world, middle, 2), before / 5.0);
    for (int tick = 0; tick < 1200; tick++) {
        tw_schools_add_bait(world->schools, bait, 12);
        tw_world_step(world);
    }
    assert_at_least(count_within(world, bait, 2), 60);
    assert_int_not_equal(tw_world_find_nearest_fish(world, bait, 0.6f), TW_NO_BODY);
    destroy_world(world);
}

TEST(fish_stay_under_the_waves_inside_the_basin_and_out_of_scenery)
{
    tw_world *world =
        create_world("{water: {basin: {size: [8, 6], depth: 1.5}, waves: [{length: 5, amplitude: 0.2}]},"
                     "bodies: [{size: [2, 4, 1], fixed: true, rotation: [0, 30, 0]},"
                     "{shape: capsule, radius: 0.1, length: 5, fixed: true, position: [2.5, 0, 1]}],"
                     "schools: [{count: 60, position: [0, -0.3, 0], radius: 10, length: 0.4, speed: 1}]}");
    for (int tick = 0; tick < 1500; tick++) {
        tw_schools_add_bait(world->schools, (tw_point){0, 0.5, 0}, tick < 500 ? 10 : 0);
        if (tick % 200 == 199)
            tw_schools_add_threat(world->schools, (tw_point){2, -2, 0}, 6);
        tw_world_step(world);
        TW_EACH (id, *tw_schools_get_fish(world->schools)) {
            tw_point at = tw_bodies_get_position(&world->bodies, *id);
            assert_between(at.y, -1.5, tw_wave_field_sample_at(&world->waves, at).height);
            assert_true(fabs(at.x) < 4 && fabs(at.z) < 3);
            tw_hit hit;
            for (uint32_t solid = 0; solid < 2 && tick % 5 == 0; solid++)
                assert_int_equal(tw_shape_collide_capsule(&tw_bodies_get_kind(&world->bodies, solid)->shape,
                                                          tw_world_get_body_pose(world, solid),
                                                          (tw_capsule){.centre = at, .radius = 0.05f}, 0, &hit, 1),
                                 0);
        }
    }
    destroy_world(world);
}

TEST(a_captured_fish_stays_where_it_is_put_and_falls_back_in_when_released)
{
    tw_world *world = create_world(SCHOOL);
    uint32_t id = tw_schools_get_fish(world->schools)->items[5];
    tw_world_capture_fish(world, id);
    tw_bodies_set_state(&world->bodies, id, (tw_body_state){.pose = {{20, 2, 0}, TW_QUAT_IDENTITY}});
    run_ticks(world, 30);
    assert_true(world->bodies.y[id] == 2);
    assert_int_equal(tw_world_find_nearest_fish(world, (tw_point){20, 2, 0}, 1), TW_NO_BODY);
    tw_world_release_fish(world, id, false);
    run_ticks(world, 30);
    assert_near(world->bodies.y[id], 2 - 9.81 * 0.25 / 2, 0.2);
    run_ticks(world, 1800);
    assert_at_most(world->bodies.y[id], 0);
    assert_int_equal(count_within(world, (tw_point){0, -1, 0}, 11), 80);
    destroy_world(world);
}

TEST(threads_do_not_change_where_fish_swim)
{
    tw_world *single_threaded =
        create_world("{water: {sea: {wind: 5}}, schools: [{count: 1500}, {count: 100, length: 1}]}");
    tw_world *multi_threaded = tw_world_create(single_threaded->scene, (tw_world_options){TW_SIMD_BASELINE, 3});
    run_ticks(single_threaded, 40);
    run_ticks(multi_threaded, 40);
    assert_int_equal(tw_world_get_hash(single_threaded), tw_world_get_hash(multi_threaded));
    tw_world_destroy(multi_threaded);
    destroy_world(single_threaded);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_school_keeps_together_keeps_apart_and_swims_one_way_near_its_home),
        cmocka_unit_test(fish_scatter_from_a_splash_and_gather_at_bait),
        cmocka_unit_test(fish_stay_under_the_waves_inside_the_basin_and_out_of_scenery),
        cmocka_unit_test(a_captured_fish_stays_where_it_is_put_and_falls_back_in_when_released),
        cmocka_unit_test(threads_do_not_change_where_fish_swim),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
