// Joining, leaving, reconnecting, and the game state.
#include "server_fixture.h"

#include <string.h>

#include "net/client.h"

#define SEA "{water: {sea: {height: 1, period: 6}}, gauges: [[0, 0]], bodies: [{position: [30, 0, 0]}]}"

static tidewire_state get_state(const server_fixture *fixture)
{
    return tidewire_get_status(fixture->client).state;
}

static void run_until(server_fixture *fixture, tidewire_state expected, double timeout)
{
    for (double start = fixture->now; get_state(fixture) != expected; fixture_advance_tick(fixture))
        assert_at_most(fixture->now - start, timeout);
}

static void check_client_works(server_fixture *fixture)
{
    fixture_run(fixture, 1.5);
    fixture_reset_accuracy(fixture);
    tw_point before = fixture_get_own_position(fixture);
    tidewire_set_input(fixture->client, (tidewire_input){.forward = 1, .yaw = TW_PI_F / 2});
    fixture_run(fixture, 2);
    tidewire_set_input(fixture->client, (tidewire_input){});
    assert_at_least(fixture_get_own_position(fixture).z - before.z, 2);
    assert_at_least(fixture->accuracy.water_samples, 110);
    assert_at_most(fixture->accuracy.max_water_error, 0.001);
    assert_at_least(fixture->accuracy.body_samples, 110);
    assert_at_most(fixture->accuracy.max_body_error, 0.02);
}

TEST(a_reconnected_player_keeps_the_same_body)
{
    server_fixture *fixture = fixture_create(SEA, TW_POOR_NETWORK_CONDITIONS(40), (tw_game_server_options){});
    fixture_join(fixture);
    uint32_t body = tidewire_get_status(fixture->client).body;
    tidewire_set_input(fixture->client, (tidewire_input){.forward = 1, .yaw = TW_PI_F / 2});
    fixture_run(fixture, 1);
    tw_point before = fixture_get_own_position(fixture);
    tw_network_simulator_set_conditions(fixture->simulator, &(tw_network_conditions){.loss = 1});
    fixture_run(fixture, 20);
    assert_int_equal(get_state(fixture), TIDEWIRE_RECONNECTING);
    assert_non_null(strstr(tidewire_get_status(fixture->client).text, "reconnecting to 127.0.0.1:"));
    assert_non_null(tidewire_own_body(fixture->client));
    assert_at_most(tw_world_get_body_pose(fixture_get_world(fixture), body).position.z - before.z, 5);

    tw_tick stalled_tick = tidewire_get_moment(fixture->client).tick;
    tw_network_simulator_change_address(fixture->simulator);
    tw_network_simulator_set_conditions(fixture->simulator, &TW_POOR_NETWORK_CONDITIONS(0));
    run_until(fixture, TIDEWIRE_PLAYING, 5);
    check_client_works(fixture);
    assert_true(tidewire_get_moment(fixture->client).tick > stalled_tick);
    assert_int_equal(tidewire_own_body(fixture->client)->id, body);
    assert_int_equal(tidewire_get_stats(fixture->client).reconnections, 1);
    assert_int_equal(fixture->changes[TW_PLAYER_JOINED], 1);
    assert_int_equal(fixture->changes[TW_PLAYER_RESUMED], 1);
    fixture_destroy(fixture);
}

TEST(an_address_change_causes_no_reconnection)
{
    server_fixture *fixture = fixture_create(SEA, TW_POOR_NETWORK_CONDITIONS(41), (tw_game_server_options){});
    fixture_join(fixture);
    tw_network_simulator_change_address(fixture->simulator);
    check_client_works(fixture);
    assert_int_equal(tidewire_get_stats(fixture->client).reconnections, 0);
    fixture_destroy(fixture);
}

TEST(a_client_rejoins_a_server_that_was_killed)
{
    server_fixture *fixture = fixture_create(SEA, IDEAL_NETWORK, (tw_game_server_options){});
    fixture_join(fixture);
    fixture_run(fixture, 20);
    uint32_t serial = tidewire_get_scene(fixture->client)->serial;
    fixture_restart_server(fixture);
    fixture->skips_advance = true;
    run_until(fixture, TIDEWIRE_RECONNECTING, 10);
    run_until(fixture, TIDEWIRE_PLAYING, 10);
    fixture->skips_advance = false;
    check_client_works(fixture);
    assert_int_not_equal(tidewire_get_scene(fixture->client)->serial, serial);
    fixture_destroy(fixture);
}

TEST(every_client_moves_to_a_new_scene)
{
    server_fixture *fixture = fixture_create("koi", TW_POOR_NETWORK_CONDITIONS(42), (tw_game_server_options){});
    fixture_join(fixture);
    tidewire_client *other = fixture_add_light_client(fixture, "Grace");
    fixture_run(fixture, 1);
    assert_string_equal(tidewire_get_scene(fixture->client)->game, "koi");
    fixture->skips_advance = true;
    fixture_change_scene(fixture, "polo");
    fixture_advance_tick(fixture);
    fixture_change_scene(fixture, SEA);
    fixture_run(fixture, 3);
    fixture->skips_advance = false;
    check_client_works(fixture);
    assert_string_equal(tidewire_get_scene(fixture->client)->game, "sandbox");
    assert_int_equal(tidewire_get_bodies(fixture->client).count, 3);
    assert_int_equal(tidewire_get_status(other).state, TIDEWIRE_PLAYING);
    assert_string_equal(tidewire_get_board(fixture->client)->players[tidewire_get_status(other).player].name, "Grace");
    assert_int_equal(fixture->changes[TW_PLAYER_JOINED], 2);
    fixture_destroy(fixture);
}

TEST(a_scene_too_large_to_send_is_rejected_and_the_old_one_continues)
{
    server_fixture *fixture = fixture_create(SEA, IDEAL_NETWORK, (tw_game_server_options){});
    fixture_join(fixture);
    tw_error error;
    tw_scene *scene = tw_scene_parse("{}", &error);
    tw_match *match = tw_match_create(tw_built_in_games, scene, (tw_world_options){tw_simd_get_best(), 1}, &error);
    tw_mesh *huge = TW_NEW(tw_mesh, 1);
    huge->drawn.vertex_count = 6000000;
    huge->drawn.vertices = TW_NEW(tw_vec3, huge->drawn.vertex_count);
    TW_PUSH(scene->meshes, huge);
    assert_false(tw_game_server_change_match(fixture->server, match, &error));
    assert_string_equal(error.text, "the scene's meshes and scenery take 68.7 MiB to send, and the limit is 64 MiB");
    tw_match_destroy(match);
    tw_scene_destroy(scene);
    check_client_works(fixture);
    fixture_destroy(fixture);
}

TEST(a_full_server_and_a_kick_report_their_reasons)
{
    server_fixture *fixture = fixture_create(SEA, IDEAL_NETWORK, (tw_game_server_options){.link.max_peers = 1});
    fixture_join(fixture);
    tidewire_client *other = fixture_add_light_client(fixture, "Grace");
    fixture_run(fixture, 1);
    tidewire_status status = tidewire_get_status(other);
    assert_int_equal(status.state, TIDEWIRE_CLOSED);
    assert_false(status.has_played);
    assert_string_equal(status.reason, "full");
    assert_non_null(strstr(status.text, "cannot join 127.0.0.1:"));
    assert_non_null(strstr(status.text, ": the server is full (1 of 1 players)"));

    tw_net_server_close_peer(tw_game_server_get_network(fixture->server), 0, TW_REASON_KICKED, "too good");
    fixture_run(fixture, 1);
    status = tidewire_get_status(fixture->client);
    assert_true(status.has_played);
    assert_string_equal(status.reason, "kicked");
    assert_non_null(strstr(status.text, "too good"));
    assert_int_equal(tw_world_get_body_count(fixture_get_world(fixture)), 1);
    fixture_destroy(fixture);
}

TEST(a_client_of_protocol_1_is_refused_with_wrong_version)
{
    server_fixture *fixture = fixture_create(SEA, IDEAL_NETWORK, (tw_game_server_options){});
    static const uint8_t hello[] = {6, 0xa1, 'a', 0xc2};
    tw_net_client_options options = {fixture->options.link.address, .version = 1, .hello = hello,
                                     .hello_size = sizeof hello};
    tw_net_client *client = tw_net_client_create(&options, nullptr);
    assert_non_null(client);
    tw_net_event event = {};
    for (int tick = 0; tick < 60 && !tw_net_client_poll_event(client, &event); tick++) {
        tw_net_client_flush(client, fixture->now);
        fixture_advance_tick(fixture);
        tw_net_client_receive(client, fixture->now);
    }
    assert_int_equal(event.kind, TW_NET_LEFT);
    assert_string_equal(tw_reason_get_name(event.reason), "wrong_version");
    assert_int_equal(fixture->changes[TW_PLAYER_JOINED], 0);
    tw_net_client_destroy(client);
    fixture_destroy(fixture);
}

static int count_chat_lines(const tidewire_board *board, const char *name)
{
    int count = 0;
    for (uint32_t n = 0; n < TW_MIN(board->chat_count, TIDEWIRE_CHAT_HISTORY); n++)
        count += !strcmp(board->chat[n].name, name);
    return count;
}

TEST(the_game_state_tracks_players_and_carries_chat)
{
    server_fixture *fixture = fixture_create("polo", TW_POOR_NETWORK_CONDITIONS(43), (tw_game_server_options){});
    fixture_join(fixture);
    tidewire_client *other = fixture_add_light_client(fixture, "Zoë 海\x1b[2J");
    fixture_run(fixture, 1.5);
    const char *name = "Zoë 海\\x1b[2J";
    const tidewire_board *board = tidewire_get_board(fixture->client);
    assert_int_equal(board->player_count, 2);
    assert_int_equal(board->team_count, 2);
    assert_string_equal(board->players[0].name, "Ada");
    assert_string_equal(board->players[1].name, name);
    assert_int_not_equal(board->players[0].team, board->players[1].team);
    assert_int_equal(tidewire_find_body(fixture->client, board->players[1].body)->player, 1);
    assert_non_null(strchr(tidewire_get_scene(fixture->client)->help, '\n'));
    assert_string_equal(tidewire_get_scene(fixture->client)->help, tw_match_get_game_state(fixture->match)->help);
    for (int i = 0; i < TW_SHARED_HUD_ITEMS; i++)
        assert_int_equal(board->hud[i].type, tw_match_get_game_state(fixture->match)->hud[i].type);

    assert_true(tidewire_chat(other, "100% «fine» %s"));
    fixture_run(fixture, 1.5);
    assert_string_equal(board->chat[(board->chat_count - 1) % TIDEWIRE_CHAT_HISTORY].text, "100% «fine» %s");

    uint32_t body = board->players[1].body;
    tidewire_close(other);
    fixture->light_clients[0] = nullptr;
    fixture_run(fixture, 1.5);
    assert_false(board->players[1].is_present);
    assert_null(tidewire_find_body(fixture->client, body));
    fixture_destroy(fixture);
}

TEST(chat_is_limited_to_a_burst_of_4_lines_and_then_one_every_2_seconds)
{
    server_fixture *fixture = fixture_create("{}", IDEAL_NETWORK, (tw_game_server_options){});
    fixture_join(fixture);
    const tidewire_board *board = tidewire_get_board(fixture->client);
    int notice_count = count_chat_lines(board, "");
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < 100; i++)
            tidewire_chat(fixture->client, "again");
        fixture_run(fixture, 2.2);
        assert_int_equal(count_chat_lines(board, "Ada"), 4 + round);
        assert_int_equal(count_chat_lines(board, ""), notice_count + 1 + round);
        assert_string_equal(board->chat[board->chat_count - 1].text, "Not sent: you are typing too fast.");
    }
    fixture_destroy(fixture);
}

TEST(every_built_in_scene_replicates_within_tolerance)
{
    char name[TW_MAX_SCENE_NAME_LENGTH + 1];
    for (uint32_t i = 0; tw_scene_get_built_in_name(i, name); i++) {
        server_fixture *fixture = fixture_create(name, IDEAL_NETWORK, (tw_game_server_options){});
        fixture_run(fixture, 3);
        fixture_join(fixture);
        fixture_run(fixture, 2);
        fixture_reset_accuracy(fixture);
        double kilobits = fixture_measure_bandwidth(fixture, 3);
        print_message("%s: %u bodies, %.1f kbit/s, %llu of %llu out of tolerance, worst %.1f mm\n", name,
                      fixture->accuracy.min_body_count, kilobits, (unsigned long long)fixture->accuracy.body_errors,
                      (unsigned long long)fixture->accuracy.body_samples, 1000 * fixture->accuracy.max_body_error);
        assert_int_equal(tidewire_get_scene(fixture->client)->mesh_count, fixture->scene->meshes.count);
        assert_at_most(fixture->accuracy.body_errors, (double)fixture->accuracy.body_samples / 100);
        assert_int_equal(tidewire_get_stats(fixture->client).witness_mismatches, 0);
        fixture_destroy(fixture);
    }
}

TEST(a_crowd_of_300_splashing_stays_within_each_budget)
{
    constexpr int PLAYER_COUNT = 300;
    server_fixture *fixture =
        fixture_create("{spawn_radius: 20, water: {sea: {height: 1, period: 6}}, gauges: [[0, 0], [7, 7]]}",
                       IDEAL_NETWORK, (tw_game_server_options){.link.max_peers = PLAYER_COUNT + 1});
    for (int i = 0; i < PLAYER_COUNT; i++) {
        fixture_add_light_client(fixture, "swimmer");
        if (i % 8 == 0)
            fixture_advance_tick(fixture);
    }
    fixture_connect(fixture, (tidewire_options){});
    uint64_t received[PLAYER_COUNT] = {};
    for (int tick = 0; tick <= 4 * 60; tick++) {
        for (int i = 0; i < PLAYER_COUNT; i++) {
            tidewire_set_input(fixture->light_clients[i],
                               (tidewire_input){.forward = 1,
                                                .yaw = (float)(tick + 17 * i) / 30,
                                                .buttons = (tick + i) % 60 < 5 ? TIDEWIRE_JUMP : 0});
            if (tick % 60)
                continue;
            uint64_t total = tidewire_get_stats(fixture->light_clients[i]).bytes_received;
            if (tick > 60)
                assert_between((double)(total - received[i]) * 8, 128000, 256000);
            received[i] = total;
        }
        if (tick == 3 * 60)
            fixture_reset_accuracy(fixture);
        fixture_advance_tick(fixture);
    }
    assert_int_equal(fixture->accuracy.min_body_count, PLAYER_COUNT + 1);
    assert_at_most(fixture->accuracy.max_body_age, 1);

    // An overloaded server sends less, and the water stays accurate.
    fixture->tick_seconds = 0.03;
    fixture_run(fixture, 1);
    assert_between(fixture_measure_bandwidth(fixture, 1), 64, 0.35 * 256 + 10);
    assert_near(tidewire_get_stats(fixture->client).server_tick_time, 0.03, 0.0002);
    assert_at_least(fixture->accuracy.water_samples, 300);
    assert_at_most(fixture->accuracy.max_water_error, 0.001);
    fixture_destroy(fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reconnected_player_keeps_the_same_body),
        cmocka_unit_test(an_address_change_causes_no_reconnection),
        cmocka_unit_test(a_client_rejoins_a_server_that_was_killed),
        cmocka_unit_test(every_client_moves_to_a_new_scene),
        cmocka_unit_test(a_scene_too_large_to_send_is_rejected_and_the_old_one_continues),
        cmocka_unit_test(a_full_server_and_a_kick_report_their_reasons),
        cmocka_unit_test(the_game_state_tracks_players_and_carries_chat),
        cmocka_unit_test(a_client_of_protocol_1_is_refused_with_wrong_version),
        cmocka_unit_test(chat_is_limited_to_a_burst_of_4_lines_and_then_one_every_2_seconds),
        cmocka_unit_test(every_built_in_scene_replicates_within_tolerance),
        cmocka_unit_test(a_crowd_of_300_splashing_stays_within_each_budget),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
