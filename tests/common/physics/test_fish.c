#include "check.h"
#include "core/random.h"
#include "physics/avatar.h"

#define SPEED 1.5f
#define LENGTH 0.6f

typedef struct {
    tw_kind kind;
    tw_fish fish;
    tw_nearby_colliders nearby;
    double max_y;
} fish_fixture;

static const tw_static_world open_sea;

static fish_fixture make_calm_fixture(void)
{
    tw_kind_desc desc = tw_fish_make_kind(LENGTH, SPEED);
    assert_true(tw_kind_desc_validate(&desc, nullptr));
    return (fish_fixture){tw_kind_derive(&desc),
                          tw_fish_make((tw_point){0, -0.8, 0}, 0),
                          {.water.normal = TW_UP, .static_world = &open_sea},
                          -INFINITY};
}

static void step_fish(fish_fixture *fixture, tw_input input, int ticks)
{
    while (ticks-- > 0) {
        tw_fish_step(&fixture->fish, &fixture->kind, input, &fixture->nearby, nullptr);
        fixture->max_y = fmax(fixture->max_y, fixture->fish.position.y);
    }
}

TEST(it_cruises_where_the_player_looks_darts_and_glides_to_a_stop)
{
    fish_fixture fixture = make_calm_fixture();
    step_fish(&fixture, tw_input_make(1, 0, 2.5f, 0, 0), 240);
    assert_near(fixture.fish.velocity.x, SPEED * cos(2.5), 0.02);
    assert_near(fixture.fish.velocity.z, SPEED * sin(2.5), 0.02);
    tw_vec3 nose = tw_rotate(tw_fish_get_body_state(&fixture.fish).pose.rotation, (tw_vec3){1, 0, 0});
    assert_near(tw_dot(nose, fixture.fish.velocity), SPEED, 0.02);
    step_fish(&fixture, tw_input_make(1, 0, 2.5f, 0, TW_BUTTON_SPRINT), 20);
    assert_near(tw_length(fixture.fish.velocity), 3 * SPEED, 0.1);
    step_fish(&fixture, (tw_input){}, 30);
    assert_at_least(tw_length(fixture.fish.velocity), SPEED);
    step_fish(&fixture, (tw_input){}, 400);
    assert_at_most(tw_length(fixture.fish.velocity), 0.01);
    assert_near(fixture.fish.position.y, -0.8, 0.01);
}

TEST(it_stays_in_the_water_unless_it_leaps)
{
    fish_fixture fixture = make_calm_fixture();
    step_fish(&fixture, tw_input_make(1, 0, 0, 1.5f, TW_BUTTON_SPRINT), 300);
    assert_between(fixture.max_y, -0.2, -0.05);
    for (int tick = 0; tick < 60 && !fixture.fish.is_airborne; tick++)
        step_fish(&fixture, tw_input_make(1, 0, 0, 0, TW_BUTTON_JUMP), 1);
    step_fish(&fixture, (tw_input){}, 120);
    assert_between(fixture.max_y, 0.9 * LENGTH, 2 * LENGTH);
    assert_true(!fixture.fish.is_airborne && fixture.fish.position.y < 0);
}

TEST(no_input_takes_it_through_a_thin_wall_or_out_of_its_basin)
{
    tw_kind_desc desc = tw_kind_desc_default();
    desc.size = (tw_vec3){0.02f, 20, 20};
    desc.mover = TW_MOVER_FIXED;
    tw_static_world world = {.basin = {6, 1.5f, 4}};
    tw_kind_add_scenery(&world, &desc, (tw_pose){{1, 0, 0}, TW_QUAT_IDENTITY}, 7);
    tw_static_world_build_tree(&world);
    fish_fixture fixture = make_calm_fixture();
    fixture.nearby.static_world = &world;
    tw_random random = {1};
    for (int n = 0; n < 600; n++) {
        uint64_t bits = tw_random_bits(&random);
        tw_input input = {(int8_t)bits, (int8_t)(bits >> 8), (uint16_t)(bits >> 16), (int8_t)(bits >> 32),
                          (uint16_t)(bits >> 40)};
        for (int tick = 0; tick < 40; tick++) {
            step_fish(&fixture, input, 1);
            assert_between(fixture.fish.position.x, -3, 1);
            assert_between(fixture.fish.position.y, -1.5, 2 * LENGTH);
            assert_between(fixture.fish.position.z, -2, 2);
        }
        uint8_t bytes[TW_MAX_AVATAR_BYTES], second_bytes[TW_MAX_AVATAR_BYTES];
        tw_avatar copy;
        size_t size = tw_avatar_export(&(tw_avatar){true, .fish = fixture.fish}, bytes);
        assert_true(tw_avatar_import(&copy, bytes, size) && copy.is_fish);
        assert_int_equal(tw_avatar_export(&copy, second_bytes), size);
        assert_memory_equal(bytes, second_bytes, size);
    }
    tw_static_world_clear(&world);
}

TEST(it_applies_an_impulse_to_a_body_that_it_hits)
{
    tw_kind_desc desc = tw_kind_desc_default();
    tw_kind crate = tw_kind_derive(&desc);
    tw_collider collider = {7, &crate, {.pose = {{2, -0.8, 0}, TW_QUAT_IDENTITY}}};
    fish_fixture fixture = make_calm_fixture();
    fixture.nearby.colliders = &collider;
    fixture.nearby.collider_count = 1;
    tw_body_impulses impulses = {};
    for (int tick = 0; tick < 200 && !impulses.count; tick++)
        tw_fish_step(&fixture.fish, &fixture.kind, tw_input_make(1, 0, 0, 0, 0), &fixture.nearby, &impulses);
    assert_true(impulses.count == 1 && impulses.items[0].id == 7);
    assert_between(impulses.items[0].impulse.x, 1e-3, fixture.kind.mass * SPEED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_cruises_where_the_player_looks_darts_and_glides_to_a_stop),
        cmocka_unit_test(it_stays_in_the_water_unless_it_leaps),
        cmocka_unit_test(no_input_takes_it_through_a_thin_wall_or_out_of_its_basin),
        cmocka_unit_test(it_applies_an_impulse_to_a_body_that_it_hits),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
