// A swimmer against the static world. Expected heights are those of the surfaces, plus half of its 1.7 m.
#include "check.h"
#include "physics/swimmer.h"

static void step_swimmer(tw_swimmer *swimmer, const tw_static_world *world, tw_input input, int tick_count)
{
    tw_nearby_colliders nearby = {.water.normal = TW_UP, .static_world = world};
    while (tick_count-- > 0)
        tw_swimmer_step(swimmer, input, &nearby, nullptr);
}

TEST(a_swimmer_stops_at_a_wall_and_climbs_out_when_it_jumps)
{
    tw_static_world pool = {.basin = {10, 3, 10}};
    tw_swimmer swimmer = tw_swimmer_make((tw_point){}, 0);
    step_swimmer(&swimmer, &pool, tw_input_make(1, 0, 0, 0, 0), 300);
    assert_int_equal(swimmer.mode, TW_SWIMMER_SWIMMING);
    assert_near(swimmer.position.x, 5 - 0.3, 1e-3);
    step_swimmer(&swimmer, &pool, tw_input_make(1, 0, 0, 0, TW_BUTTON_JUMP), 60);
    step_swimmer(&swimmer, &pool, tw_input_make(1, 0, 0, 0, 0), 120);
    assert_int_equal(swimmer.mode, TW_SWIMMER_WALKING);
    assert_at_least(swimmer.position.x, 6);
    assert_near(swimmer.position.y, 0.3 + 0.85, 1e-3);
}

TEST(a_swimmer_walks_up_low_scenery_and_stops_at_high_scenery)
{
    tw_static_world world = {.basin = {2, 1, 2}};
    tw_shape step = tw_shape_make_box((tw_vec3){10, 0.2f, 10}), wall = tw_shape_make_box((tw_vec3){0.02f, 4, 10});
    tw_static_world_add_scenery(&world, &step, (tw_pose){{17, 0.4, 0}, TW_QUAT_IDENTITY}, 0);
    tw_static_world_add_scenery(&world, &wall, (tw_pose){{15, 2, 0}, TW_QUAT_IDENTITY}, 1);
    tw_static_world_build_tree(&world);
    tw_swimmer swimmer = tw_swimmer_make((tw_point){10, 1.2, 0}, 0);
    step_swimmer(&swimmer, &world, tw_input_make(1, 0, 0, 0, TW_BUTTON_SPRINT), 200);
    assert_near(swimmer.position.x, 15 - 0.01 - 0.3, 1e-3);
    assert_near(swimmer.position.y, 0.5 + 0.85, 1e-3);
    assert_int_equal(swimmer.deck, TW_NO_BODY);
    tw_static_world_clear(&world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_swimmer_stops_at_a_wall_and_climbs_out_when_it_jumps),
        cmocka_unit_test(a_swimmer_walks_up_low_scenery_and_stops_at_high_scenery),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
