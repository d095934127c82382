// The game of the tutorial in docs/games.md.
#include "server/match/match_fixture.h"

extern const tidewire_game tw_race_game;

TEST(a_swimmer_who_follows_the_markers_wins_the_race)
{
    tw_match *match = create_custom_match((const tidewire_game *[]){&tw_race_game, nullptr},
                                          TW_SOURCE_DIRECTORY "/examples/race/race.yaml", 1);
    join_player(match, 0);
    while (!tw_match_get_total_points(match) && match->world->tick < 40 * 60) {
        tw_point next = get_body_position(match, match->game_state.players.items[0].hud[0].body);
        hold_input(match, 0, 1, 0, get_heading_to(match, 0, next), 0);
    }
    // The course is about 50 m long, and a swimmer does 2.4 m/s.
    assert_between(match->world->tick, 17 * 60, 26 * 60);
    destroy_match(match);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_swimmer_who_follows_the_markers_wins_the_race)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
