#include "server/match/match_fixture.h"

static void press_with_pitch(tw_match *match, float pitch, unsigned buttons)
{
    send_input(match, 0, tw_input_make(0, 0, 0, pitch, buttons), 0);
    send_input(match, 0, tw_input_make(0, 0, 0, pitch, 0), 0);
}

TEST(a_sandbox_player_spawns_grabs_lifts_dunks_and_throws)
{
    tw_match *match = create_match("spawn_radius: 0");
    join_player(match, 0);
    press_with_pitch(match, 0, TW_BUTTON_SPAWN);
    uint32_t crate = tw_match_get_player_body(match, 0) + 1;
    step_seconds(match, 4);
    assert_near(get_body_position(match, crate).y, 0.2, 0.2);
    press_with_pitch(match, 0.8f, TW_BUTTON_USE);
    step_seconds(match, 1);
    assert_at_least(get_body_position(match, crate).y, 2);
    press_with_pitch(match, -1.2f, 0);
    step_seconds(match, 2);
    assert_at_most(get_body_position(match, crate).y, -1.5);

    press_with_pitch(match, -1.2f, TW_BUTTON_USE);
    double max_height = -INFINITY;
    EACH_TICK (match, 3)
        max_height = fmax(max_height, get_body_position(match, crate).y);
    assert_at_least(max_height, 0.4);

    press_with_pitch(match, 0.3f, TW_BUTTON_USE);
    step_seconds(match, 1);
    press_with_pitch(match, 0.3f, TW_BUTTON_PRIMARY);
    assert_near(tw_length(get_body_state(match, crate).velocity), 14, 0.4);
    step_seconds(match, 3);
    assert_at_least(get_body_position(match, crate).x, 15);
    destroy_match(match);
}

TEST(spawned_bodies_are_limited_and_the_oldest_is_replaced)
{
    tw_match *match = create_match("rules: {most_spawned: 5}");
    join_player(match, 0);
    for (int i = 0; i < 20; i++) {
        press_with_pitch(match, 0, TW_BUTTON_SPAWN | TW_BUTTON_USE);
        step_seconds(match, 0.25f);
    }
    assert_int_equal(tw_world_get_body_count(match->world), 1 + 5);
    destroy_match(match);
}

TEST(a_player_whose_grabbed_body_is_taken_stops_facing_it)
{
    tw_match *match = create_match_with_players("bodies: [{density: 200, position: [2, 0, 0]}]", 2);
    teleport_player(match, 0, 0, -0.4, 0);
    teleport_player(match, 1, 4, -0.4, 0);
    press_button(match, 0, 0, TW_BUTTON_USE);
    assert_true(get_swimmer(match, 0)->faces_view);
    press_button(match, 1, TW_PI_F, TW_BUTTON_USE);
    assert_true(get_swimmer(match, 1)->faces_view);
    assert_false(get_swimmer(match, 0)->faces_view);
    destroy_match(match);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sandbox_player_spawns_grabs_lifts_dunks_and_throws),
        cmocka_unit_test(spawned_bodies_are_limited_and_the_oldest_is_replaced),
        cmocka_unit_test(a_player_whose_grabbed_body_is_taken_stops_facing_it),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
