#include "server/match/match_fixture.h"
#include "world/world.h"

TEST(a_koi_eats_the_food_and_nudges_a_lily_pad)
{
    tw_match *match = create_match_with_players("koi", 1);
    const tw_bodies *bodies = &match->world->bodies;
    uint32_t food = 0, pad = 0;
    while (!tw_bodies_is_alive(bodies, food) || bodies->kind[food] != tw_scene_find_kind(match->scene, "food"))
        assert_at_most(++food, bodies->count);
    while (bodies->kind[pad] != tw_scene_find_kind(match->scene, "pad"))
        pad++;
    for (int i = 0; i < 900 && !tw_match_get_total_points(match); i++)
        send_input(match, 0, tw_input_make(1, 0, get_heading_to(match, 0, get_body_position(match, food)), 0.5f, 0), 0);
    assert_int_equal(match->game_state.players.items[0].score, 1);

    tw_point before = get_body_position(match, pad);
    teleport_player(match, 0, before.x - 1.2, -0.1, before.z);
    hold_input(match, 0, 1, 0, 0, 0);
    step_seconds(match, 3);
    assert_at_least(tw_horizontal_distance(before, get_body_position(match, pad)), 0.1);
    assert_at_least(tw_rotate(tw_world_get_body_pose(match->world, pad).rotation, TW_UP).y, 0.9);
    destroy_match(match);
}

static double get_mean_nearby_fish(bool has_player)
{
    tw_match *match = create_match_with_players("koi", has_player);
    tw_point corner = {-4, -0.6, -3};
    if (has_player)
        teleport_player(match, 0, corner.x, corner.y, corner.z);
    step_seconds(match, 8);
    double near = 0;
    EACH_TICK (match, 20)
        TW_EACH (fish, *tw_schools_get_fish(match->world->schools))
            near += tw_distance(get_body_position(match, *fish), corner) < 2.5f;
    destroy_match(match);
    return near / tidewire_seconds_to_ticks(20);
}

TEST(the_school_gathers_around_a_player)
{
    double alone = get_mean_nearby_fish(false), with_player = get_mean_nearby_fish(true);
    assert_at_least(with_player, fmax(6, 2 * alone));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_koi_eats_the_food_and_nudges_a_lily_pad),
        cmocka_unit_test(the_school_gathers_around_a_player),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
