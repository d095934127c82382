#include "server/match/match_fixture.h"
#include "world/world.h"

static void step_until_prompt(tw_match *match, uint32_t player, const char *prompt)
{
    for (int i = 0; i < 3600 && !has_prompt(match, player, prompt); i++)
        tw_match_step(match, nullptr, 0);
    assert_true(has_prompt(match, player, prompt));
}

static tw_match *create_match_with_bite(void)
{
    tw_match *match = create_match_with_players("arctic", 1);
    assert_int_equal(get_swimmer(match, 0)->mode, TW_SWIMMER_WALKING);
    teleport_player(match, 0, -1, 1.25, 0);
    hold_input(match, 0, 0, 0, 0, TW_BUTTON_PRIMARY);
    step_seconds(match, 0.4f);
    hold_input(match, 0, 0, 0, 0, 0);
    step_until_prompt(match, 0, "strike");
    step_seconds(match, 0.4f);
    assert_at_most(
        get_body_position(match, tw_game_state_get_tag(&match->game_state, tw_match_get_player_body(match, 0)).line_end)
            .y,
        -0.2);
    return match;
}

TEST(a_fish_is_landed_by_striking_in_time_and_easing_off_when_it_runs)
{
    tw_match *match = create_match_with_bite();
    for (int i = 0; i < 1800 && !tw_match_get_total_points(match); i++)
        hold_input(match, 0, 0, 0, 0, has_prompt(match, 0, "ease_off") ? 0 : TW_BUTTON_PRIMARY);
    assert_int_equal(match->game_state.players.items[0].score, 1);
    destroy_match(match);
}

TEST(a_fish_is_lost_by_a_late_strike_a_broken_line_or_a_slack_one)
{
    static const struct {
        unsigned strike_buttons, later_buttons;
        const char *prompt_id;
    } cases[] = {{0, 0, "struck_late"},
                 {TW_BUTTON_PRIMARY, TW_BUTTON_PRIMARY, "line_broke"},
                 {TW_BUTTON_PRIMARY, 0, "line_slack"}};
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        tw_match *match = create_match_with_bite();
        hold_input(match, 0, 0, 0, 0, cases[i].strike_buttons);
        hold_input(match, 0, 0, 0, 0, cases[i].later_buttons);
        step_until_prompt(match, 0, cases[i].prompt_id);
        assert_int_equal(tw_match_get_total_points(match), 0);
        destroy_match(match);
    }
}

TEST(an_angler_who_leaves_frees_the_hooked_fish_and_takes_the_bobber)
{
    tw_match *match = create_match_with_bite();
    uint32_t bodies = tw_world_get_body_count(match->world);
    press_button(match, 0, 0, TW_BUTTON_PRIMARY);
    uint32_t hooked = TW_NO_BODY;
    tw_point bobber = get_body_position(
        match, tw_game_state_get_tag(&match->game_state, tw_match_get_player_body(match, 0)).line_end);
    TW_EACH (fish, *tw_schools_get_fish(match->world->schools))
        if (tw_horizontal_distance(get_body_position(match, *fish), bobber) < 0.05f)
            hooked = *fish;
    assert_int_not_equal(hooked, TW_NO_BODY);
    remove_player(match, 0);
    step_seconds(match, 8);
    assert_int_equal(tw_world_get_body_count(match->world), bodies - 2);
    assert_int_equal(tw_world_find_nearest_fish(match->world, get_body_position(match, hooked), 0.01f), hooked);
    destroy_match(match);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fish_is_landed_by_striking_in_time_and_easing_off_when_it_runs),
        cmocka_unit_test(a_fish_is_lost_by_a_late_strike_a_broken_line_or_a_slack_one),
        cmocka_unit_test(an_angler_who_leaves_frees_the_hooked_fish_and_takes_the_bobber),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
