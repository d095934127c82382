// Bots play each game with packet loss, delay and jitter.
#include <string.h>

#include "bot_match_fixture.h"

static const tw_game_state *get_game_state(const bot_match *fixture)
{
    return tw_match_get_game_state(fixture->match);
}

static void play_until_points(bot_match *fixture, uint64_t points, double seconds)
{
    for (double deadline = fixture->now + seconds; tw_match_get_total_points(fixture->match) < points;
         step_bot_match(fixture))
        assert_at_most(fixture->now, deadline);
}

static void assert_same_scores(const tw_game_state *expected, const tidewire_board *actual)
{
    assert_int_equal(actual->team_count, expected->team_count);
    for (uint32_t team = 0; team < expected->team_count; team++)
        assert_int_equal(actual->teams[team].score, expected->teams[team].score);
    for (uint32_t i = 0; i < expected->players.count; i++) {
        const tw_player_info *player = &expected->players.items[i];
        assert_int_equal(i < actual->player_count && actual->players[i].is_present, player->is_present);
        if (player->is_present)
            assert_int_equal(actual->players[i].score, player->score);
    }
}

// Stops the bots. After 4 s with no score, every client must have the server's scores.
static void check_scores_and_destroy(bot_match *fixture)
{
    fixture->is_input_disabled = true;
    for (double last_score_time = fixture->now; fixture->now < last_score_time + 4;) {
        uint64_t points = tw_match_get_total_points(fixture->match);
        step_bot_match(fixture);
        last_score_time = points == tw_match_get_total_points(fixture->match) ? last_score_time : fixture->now;
    }
    for (bot_client *bot = fixture->bots; bot < fixture->bots + fixture->bot_count; bot++)
        if (bot->client) {
            assert_int_equal(tidewire_get_status(bot->client).state, TIDEWIRE_PLAYING);
            assert_same_scores(get_game_state(fixture), tidewire_get_board(bot->client));
        }
    assert_int_equal(tw_game_server_get_stats(fixture->server).bad_messages, 0);
    destroy_bot_match(fixture);
}

// Disconnects the first bot for which `predicate` holds. The others must then score twice.
static void disconnect_first_bot(bot_match *fixture, bool (*predicate)(tidewire_client *client), double seconds)
{
    for (double deadline = fixture->now + seconds;; step_bot_match(fixture)) {
        assert_at_most(fixture->now, deadline);
        for (bot_client *bot = fixture->bots; bot < fixture->bots + fixture->bot_count; bot++)
            if (tidewire_own_body(bot->client) && predicate(bot->client)) {
                disconnect_bot(bot);
                play_until_points(fixture, tw_match_get_total_points(fixture->match) + 2, seconds);
                return;
            }
    }
}

static bool has_meter(tidewire_client *client, const char *id)
{
    const tidewire_board *board = tidewire_get_board(client);
    for (int i = 0; i < TIDEWIRE_HUD_ITEMS; i++)
        if (board->hud[i].type == TIDEWIRE_HUD_METER && !strcmp(board->hud_ids[i], id))
            return true;
    return false;
}

static bool is_at_helm(tidewire_client *client)
{
    return has_meter(client, "throttle");
}

static bool has_hooked_fish(tidewire_client *client)
{
    return has_meter(client, "tension");
}

static bool is_holding_body(tidewire_client *client)
{
    return tidewire_own_body(client)->held != TIDEWIRE_NONE;
}

TEST(a_crew_salvages_cargo_and_continues_when_its_helmsman_leaves)
{
    bot_match *fixture = create_bot_match("sea", 4, 1);
    play_until_points(fixture, 1, 40);
    disconnect_first_bot(fixture, is_at_helm, 400);
    check_scores_and_destroy(fixture);
}

TEST(a_crew_salvages_cargo_in_the_released_scene_which_has_no_waypoints)
{
    bot_match *fixture = create_bot_match(TW_SOURCE_DIRECTORY "/tests/compatibility/fixtures/scenes/sea.yaml", 4, 6);
    play_until_points(fixture, 4, 90);
    check_scores_and_destroy(fixture);
}

TEST(a_crew_salvages_cargo_on_the_cartoon_sea)
{
    bot_match *fixture = create_bot_match("cartoon", 3, 2);
    play_until_points(fixture, 2, 90);
    check_scores_and_destroy(fixture);
}

TEST(both_polo_teams_score_and_continue_when_the_holder_leaves)
{
    bot_match *fixture = create_bot_match("polo", 4, 3);
    play_until_points(fixture, 1, 120);
    for (; !get_game_state(fixture)->teams[0].score || !get_game_state(fixture)->teams[1].score;
         step_bot_match(fixture))
        assert_at_most(fixture->now, 900);
    disconnect_first_bot(fixture, is_holding_body, 300);
    check_scores_and_destroy(fixture);
}

TEST(koi_eat_food)
{
    bot_match *fixture = create_bot_match("koi", 3, 4);
    play_until_points(fixture, 4, 60);
    check_scores_and_destroy(fixture);
}

TEST(anglers_land_fish_and_continue_when_one_leaves_with_a_hooked_fish)
{
    bot_match *fixture = create_bot_match("arctic", 3, 5);
    play_until_points(fixture, 1, 60);
    disconnect_first_bot(fixture, has_hooked_fish, 200);
    check_scores_and_destroy(fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_crew_salvages_cargo_and_continues_when_its_helmsman_leaves),
        cmocka_unit_test(a_crew_salvages_cargo_in_the_released_scene_which_has_no_waypoints),
        cmocka_unit_test(a_crew_salvages_cargo_on_the_cartoon_sea),
        cmocka_unit_test(both_polo_teams_score_and_continue_when_the_holder_leaves),
        cmocka_unit_test(koi_eat_food),
        cmocka_unit_test(anglers_land_fish_and_continue_when_one_leaves_with_a_hooked_fish),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
