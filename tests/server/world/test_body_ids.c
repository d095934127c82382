#include "check.h"
#include "yaml_world.h"

static tw_body_id create_crate(tw_world *world)
{
    return tw_world_create_body(world, 0, (tw_body_state){.pose = {{9, 0, 0}, TW_QUAT_IDENTITY}});
}

TEST(an_id_stays_invalid_however_often_its_index_is_reused)
{
    tw_world *world = create_world("bodies: [{shape: box}]");
    tw_body_id first = create_crate(world), latest = first;
    assert_true(tw_world_is_body_valid(world, first));
    for (int i = 0; i < 70000; i++) { // past 16 bits
        tw_world_destroy_body(world, latest);
        assert_false(tw_world_is_body_valid(world, latest));
        latest = create_crate(world);
        assert_int_equal(latest.index, first.index);
        assert_false(tw_world_is_body_valid(world, first));
    }
    tw_world_destroy_body(world, first);
    assert_true(tw_world_is_body_valid(world, latest));
    assert_int_equal(tw_world_get_body_count(world), 2);
    destroy_world(world);
}

TEST(a_zeroed_or_out_of_range_id_refers_to_no_body)
{
    tw_world *world = create_world("bodies: [{shape: box}]");
    const tw_body_id ids[] = {{}, {1, 1}, {TW_NO_BODY, 1}, tw_world_get_body_id(world, TW_NO_BODY)};
    for (size_t i = 0; i < TW_COUNT(ids); i++) {
        assert_false(tw_world_is_body_valid(world, ids[i]));
        tw_world_destroy_body(world, ids[i]);
    }
    assert_true(tw_world_is_body_valid(world, tw_world_get_body_id(world, 0)));
    destroy_world(world);
}

TEST(the_scenes_indices_are_never_reused_and_its_fish_cannot_be_destroyed)
{
    tw_world *world = create_world("bodies: [{shape: box}]\nschools: [{count: 2}]");
    tw_world_destroy_body(world, tw_world_get_body_id(world, 0));
    tw_world_destroy_body(world, tw_world_get_body_id(world, 1));
    assert_int_equal(tw_world_get_body_count(world), 2);
    assert_int_equal(create_crate(world).index, 3);
    destroy_world(world);
}

TEST(destroying_a_players_body_removes_the_player)
{
    tw_world *world = create_world("bodies: [{shape: box}]");
    tw_kind_desc desc = tw_swimmer_make_kind();
    uint32_t index = tw_world_add_mover(world, tw_bodies_add_kind(&world->bodies, &desc), (tw_point){5, 0, 0}, 0, true);
    tw_world_destroy_body(world, tw_world_get_body_id(world, index));
    assert_int_equal(create_crate(world).index, index);
    run_ticks(world, 2);
    assert_null(tw_movers_get_avatar(world->movers, index));
    assert_int_equal(tw_movers_get_player_count(world->movers), 0);
    assert_near(world->bodies.x[index], 9, 0.01);
    destroy_world(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_id_stays_invalid_however_often_its_index_is_reused),
        cmocka_unit_test(a_zeroed_or_out_of_range_id_refers_to_no_body),
        cmocka_unit_test(the_scenes_indices_are_never_reused_and_its_fish_cannot_be_destroyed),
        cmocka_unit_test(destroying_a_players_body_removes_the_player),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
