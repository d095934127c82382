// Message delivery, timeouts and resumption.
#include "core/random.h"
#include "network_fixture.h"

#include <string.h>

static const tw_network_conditions ideal = {}, outage = {.loss = 1};

static uint8_t *generate_bytes(size_t size, uint64_t seed)
{
    tw_random random = {seed};
    uint8_t *bytes = TW_NEW(uint8_t, size);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)tw_random_bits(&random);
    return bytes;
}

TEST(a_client_joins_exchanges_messages_and_leaves)
{
    network_fixture *fixture = fixture_create((tw_net_server_options){}, ideal);
    test_client *client = fixture_join(fixture, nullptr);
    assert_int_equal(fixture->log.count[TW_NET_JOINED], 1);
    assert_string_equal(fixture->log.hello.items, TEST_HELLO);

    assert_true(tw_net_server_send(fixture->server, 0, TW_UNRELIABLE, "wave", 5));
    assert_true(tw_net_server_send(fixture->server, 0, TW_RELIABLE, "scene", 6));
    assert_true(tw_net_client_send(client->net, TW_UNRELIABLE, "input", 6));
    assert_true(tw_net_client_send(client->net, TW_RELIABLE, "chat", 5));
    fixture_step(fixture);
    tw_net_client_close(client->net, TW_REASON_LEFT, "bye\x1b[2J");
    fixture_step(fixture);
    assert_string_equal(client->log.unreliable.items, "wave");
    assert_string_equal(client->log.reliable.items, "scene");
    assert_string_equal(fixture->log.unreliable.items, "input");
    assert_string_equal(fixture->log.reliable.items, "chat");
    assert_int_equal(fixture->log.reason, TW_REASON_LEFT);
    assert_string_equal(fixture->log.text, "bye?[2J");
    assert_int_equal(tw_net_server_get_stats(fixture->server).peers, 0);
    fixture_destroy(fixture);
}

TEST(reliable_messages_arrive_once_and_in_order_on_any_link)
{
    constexpr int TOTAL = 300000;
    for (uint64_t seed = 1; seed <= 8; seed++) {
        tw_random random = {seed};
        tw_network_conditions conditions = {
            .seed = seed, .delay = 0.05, .jitter = 0.04, .reorder = 0.1, .duplicate = 0.1};
        conditions.loss = tw_random_between(&random, 0, 0.25f);
        conditions.burst = (double)(seed % 4);
        conditions.rate = seed % 2 ? 0 : 1e6;
        network_fixture *fixture = fixture_create((tw_net_server_options){}, conditions);
        test_client *client = fixture_join(fixture, nullptr);
        uint8_t *bytes = generate_bytes(TOTAL, seed);
        size_t down = 0, up = 0, messages = 0;
        for (int tick = 0; tick < 7200 && (client->log.reliable.count < TOTAL || fixture->log.reliable.count < up);
             tick++) {
            size_t size = tw_random_below(&random, tick % 16 ? 300 : 30000);
            size = size < TOTAL - down ? size : TOTAL - down;
            if (down < TOTAL) {
                assert_true(tw_net_server_send(fixture->server, 0, TW_RELIABLE, bytes + down, size));
                down += size;
                messages++;
                up += tw_net_client_send(client->net, TW_RELIABLE, bytes + up, size / 4) ? size / 4 : 0;
            }
            fixture_step(fixture);
        }
        assert_int_equal(client->log.count[TW_NET_MESSAGE], messages);
        assert_int_equal(client->log.reliable.count, TOTAL);
        assert_memory_equal(client->log.reliable.items, bytes, TOTAL);
        assert_int_equal(fixture->log.reliable.count, up);
        assert_memory_equal(fixture->log.reliable.items, bytes, up);
        free(bytes);
        fixture_destroy(fixture);
    }
}

TEST(a_scene_of_8_mib_arrives_whole)
{
    constexpr int SIZE = 8 << 20;
    network_fixture *fixture = fixture_create((tw_net_server_options){}, ideal);
    test_client *client = fixture_join(fixture, nullptr);
    uint8_t *bytes = generate_bytes(SIZE, 1);
    assert_true(tw_net_server_send(fixture->server, 0, TW_RELIABLE, bytes, SIZE));
    fixture_run(fixture, 5);
    assert_int_equal(client->log.count[TW_NET_MESSAGE], 1);
    assert_memory_equal(client->log.reliable.items, bytes, SIZE);
    assert_int_equal(tw_net_server_get_peer(fixture->server, 0).stats.queued_bytes, 0);
    free(bytes);
    fixture_destroy(fixture);
}

TEST(ten_minutes_on_a_poor_network_lose_five_percent_and_duplicate_nothing)
{
    constexpr int SNAPSHOTS = 12000;
    tw_network_conditions conditions = TW_POOR_NETWORK_CONDITIONS(3);
    conditions.duplicate = 0.2;
    network_fixture *fixture = fixture_create((tw_net_server_options){}, conditions);
    test_client *client = fixture_join(fixture, nullptr);
    for (uint32_t number = 0; number < SNAPSHOTS; number++) {
        assert_true(tw_net_server_send(fixture->server, 0, TW_UNRELIABLE, &number, sizeof number));
        fixture_run(fixture, 0.05);
    }
    bool *observed = TW_NEW(bool, SNAPSHOTS);
    for (uint32_t at = 0, number; at < client->log.unreliable.count; at += sizeof number) {
        memcpy(&number, client->log.unreliable.items + at, sizeof number);
        assert_false(observed[number]);
        observed[number] = true;
    }
    assert_near(client->log.count[TW_NET_MESSAGE] / (double)SNAPSHOTS, 0.95, 0.01);
    assert_int_equal(client->log.count[TW_NET_LOST], 0);

    tw_net_stats stats = tw_net_client_get_stats(client->net);
    assert_near(stats.traffic.datagrams_lost,
                (double)tw_network_simulator_get_stats(fixture->simulator).to_clients.dropped, 5);
    assert_between(stats.round_trip, 0.13, 0.2);
    assert_between(tw_net_server_get_peer(fixture->server, 0).stats.round_trip, 0.13, 0.2);
    free(observed);
    fixture_destroy(fixture);
}

TEST(the_send_thread_sends_every_message_once)
{
    constexpr int PLAYERS = 40; // more in a tick than the thread's batches hold
    constexpr int EACH = 20;    // more in a tick than the thread's batches hold
    constexpr int TICKS = 30;   // more in a tick than the thread's batches hold
    network_fixture *fixture = fixture_create((tw_net_server_options){.uses_send_thread = true}, ideal);
    for (int i = 0; i < PLAYERS; i++)
        fixture_add_client_with(fixture, (tw_net_client_options){.server = fixture->options.address});
    fixture_run(fixture, 1);
    for (uint32_t tick = 0; tick < TICKS; tick++) {
        for (uint32_t i = 0; i < PLAYERS * EACH; i++)
            assert_true(tw_net_server_send(fixture->server, i % PLAYERS, TW_UNRELIABLE, &tick, sizeof tick));
        fixture_step(fixture);
    }
    tw_net_server_destroy(fixture->server); // which waits for the thread
    fixture->server = nullptr;
    fixture_step(fixture);
    for (int i = 0; i < PLAYERS; i++) {
        tw_net_traffic traffic = tw_net_client_get_stats(fixture->clients[i].net).traffic;
        assert_int_equal(traffic.datagrams_rejected + traffic.datagrams_lost, 0);
        assert_int_equal(fixture->clients[i].log.count[TW_NET_MESSAGE], TICKS * EACH);
    }
    fixture_destroy(fixture);
}

TEST(byte_counts_match_the_traffic_on_the_wire)
{
    network_fixture *fixture = fixture_create((tw_net_server_options){}, ideal);
    test_client *client = fixture_join(fixture, nullptr);
    tw_net_server_send(fixture->server, 0, TW_RELIABLE, (char[5000]){}, 5000);
    fixture_run(fixture, 2);
    tw_network_simulator_stats wire = tw_network_simulator_get_stats(fixture->simulator);
    assert_int_equal(tw_net_client_get_stats(client->net).traffic.bytes_received, wire.to_clients.bytes);
    assert_int_equal(tw_net_client_get_stats(client->net).traffic.bytes_sent, wire.to_server.bytes);
    assert_int_equal(tw_net_server_get_stats(fixture->server).traffic.bytes_sent, wire.to_clients.bytes);

    tw_net_server_send(fixture->server, 0, TW_UNRELIABLE, (char[100]){}, 100);
    tw_network_simulator_update(fixture->simulator, fixture->now);
    assert_int_equal(tw_network_simulator_get_stats(fixture->simulator).to_clients.bytes - wire.to_clients.bytes,
                     100 + TW_NET_OVERHEAD);
    fixture_destroy(fixture);
}

TEST(a_reliable_message_follows_an_outage_within_two_seconds)
{
    network_fixture *fixture = fixture_create((tw_net_server_options){}, ideal);
    test_client *client = fixture_join(fixture, nullptr);
    tw_network_simulator_set_conditions(fixture->simulator, &outage);
    tw_net_server_send(fixture->server, 0, TW_RELIABLE, "goal", 5);
    fixture_run(fixture, 5);
    tw_network_simulator_set_conditions(fixture->simulator, &ideal);
    fixture_run(fixture, 2);
    assert_int_equal(client->log.reliable.count, 5);
    assert_int_equal(client->log.count[TW_NET_LOST], 0);
    fixture_destroy(fixture);
}

TEST(a_lost_player_resumes_with_the_same_index_without_a_new_token)
{
    tw_key key = tw_key_generate();
    tw_credential key_credential = tw_credential_from_key(&key);
    tw_credential token = tw_token_mint(&key, (tw_claims){.expires = TEST_UNIX_TIME + 5, .player = 42});
    network_fixture *fixture =
        fixture_create((tw_net_server_options){.key = &key, .max_peers = 2}, TW_POOR_NETWORK_CONDITIONS(1));
    test_client *other_client = fixture_add_client_with(
        fixture, (tw_net_client_options){fixture->options.address, .credential = key_credential});
    fixture_run(fixture, 1);
    test_client *client = fixture_join(fixture, &token);

    tw_network_simulator_set_conditions(fixture->simulator, &outage);
    fixture_run(fixture, 30);
    assert_int_equal(client->log.count[TW_NET_LOST], 1);
    assert_int_equal(fixture->log.count[TW_NET_LOST], 1);
    assert_false(tw_net_server_send(fixture->server, 1, TW_UNRELIABLE, "", 1));
    fixture->unix_time += 30;
    tw_net_server_set_refusal_reason(fixture->server, TW_REASON_DRAINING);
    tw_network_simulator_change_address(fixture->simulator);
    tw_network_simulator_set_conditions(fixture->simulator, &TW_POOR_NETWORK_CONDITIONS(1));
    fixture_run(fixture, 2);

    assert_int_equal(client->log.count[TW_NET_RESUMED], 1);
    assert_int_equal(fixture->log.count[TW_NET_RESUMED], 1);
    assert_int_equal(fixture->log.peer, 1);
    assert_string_equal(fixture->log.hello.items, TEST_HELLO);
    assert_int_equal(tw_net_server_get_peer(fixture->server, 1).claims.player, 42);
    assert_int_equal(other_client->log.count[TW_NET_LOST], 0);
    tw_net_server_send(fixture->server, 1, TW_RELIABLE, "again", 6);
    fixture_run(fixture, 2);
    assert_string_equal(client->log.reliable.items, "again");
    fixture_destroy(fixture);
}

TEST(a_client_that_was_suspended_resumes_at_once)
{
    network_fixture *fixture = fixture_create((tw_net_server_options){}, ideal);
    test_client *client = fixture_join(fixture, nullptr);
    client->is_suspended = true;
    tw_net_server_send(fixture->server, 0, TW_UNRELIABLE, "", 1);
    fixture_run(fixture, 9);
    client->is_suspended = false;
    fixture_run(fixture, 0.2);
    assert_int_equal(client->log.count[TW_NET_RESUMED], 1);
    fixture_destroy(fixture);
}

TEST(a_lost_player_is_removed_after_38_seconds)
{
    network_fixture *fixture = fixture_create((tw_net_server_options){}, ideal);
    test_client *client = fixture_join(fixture, nullptr);
    tw_network_simulator_set_conditions(fixture->simulator, &outage);
    fixture_run(fixture, 37.5);
    assert_int_equal(fixture->log.count[TW_NET_LEFT] + client->log.count[TW_NET_LEFT], 0);
    fixture_run(fixture, 1);
    assert_int_equal(fixture->log.count[TW_NET_LEFT] + client->log.count[TW_NET_LEFT], 2);
    assert_int_equal(fixture->log.reason, TW_REASON_TIMED_OUT);
    assert_int_equal(client->log.reason, TW_REASON_TIMED_OUT);
    fixture_destroy(fixture);
}

TEST(a_client_joins_a_restarted_server_as_a_new_player)
{
    network_fixture *fixture = fixture_create((tw_net_server_options){}, ideal);
    test_client *client = fixture_join(fixture, nullptr);
    tw_network_simulator_set_conditions(fixture->simulator, &outage); // so that no disconnect arrives, as after a crash
    tw_net_server_destroy(fixture->server);
    fixture->server = tw_net_server_create(&fixture->options, nullptr);
    assert_non_null(fixture->server);
    fixture_run(fixture, 1);
    tw_network_simulator_set_conditions(fixture->simulator, &ideal);
    fixture_run(fixture, 9);
    assert_int_equal(client->log.count[TW_NET_LOST], 1);
    assert_int_equal(client->log.count[TW_NET_JOINED], 2);
    assert_int_equal(client->log.count[TW_NET_RESUMED], 0);
    fixture_destroy(fixture);
}

TEST(a_closed_peer_receives_the_reason_and_its_pending_messages_are_dropped)
{
    network_fixture *fixture = fixture_create((tw_net_server_options){}, ideal);
    test_client *kicked = fixture_join(fixture, nullptr), *other = fixture_join(fixture, nullptr);
    tw_net_client_send(kicked->net, TW_UNRELIABLE, "late", 5);
    tw_network_simulator_update(fixture->simulator, fixture->now);
    tw_net_server_receive(fixture->server, fixture->now, fixture->unix_time);
    tw_net_server_close_peer(fixture->server, 0, TW_REASON_KICKED, "no splashing");
    fixture_step(fixture);
    assert_int_equal(fixture->log.count[TW_NET_MESSAGE], 0);
    assert_int_equal(fixture->log.count[TW_NET_LEFT], 1);
    assert_int_equal(kicked->log.reason, TW_REASON_KICKED);
    assert_string_equal(kicked->log.text, "no splashing");

    tw_net_server_destroy(fixture->server);
    fixture->server = nullptr;
    fixture_step(fixture);
    assert_int_equal(other->log.reason, TW_REASON_SHUTTING_DOWN);
    fixture_destroy(fixture);
}

TEST(everyone_reconnects_at_once)
{
    constexpr int PLAYERS = 200;
    network_fixture *fixture = fixture_create((tw_net_server_options){.max_peers = PLAYERS}, ideal);
    for (int i = 0; i < PLAYERS; i++)
        fixture_add_client(fixture, nullptr);
    fixture_run(fixture, 2);
    assert_int_equal(fixture->log.count[TW_NET_JOINED], PLAYERS);
    tw_network_simulator_set_conditions(fixture->simulator, &outage);
    fixture->now += 8;
    fixture_run(fixture, 0.5);
    assert_int_equal(fixture->log.count[TW_NET_LOST], PLAYERS);
    tw_network_simulator_set_conditions(fixture->simulator, &ideal);
    fixture_run(fixture, 2);
    assert_int_equal(fixture->log.count[TW_NET_RESUMED], PLAYERS);
    assert_int_equal(fixture->log.count[TW_NET_JOINED], PLAYERS);
    fixture_destroy(fixture);
}

TEST(a_clients_own_simulator_adds_delay_and_forwards_its_disconnect)
{
    network_fixture *fixture = fixture_create((tw_net_server_options){}, ideal);
    test_client *client =
        fixture_add_client_with(fixture, (tw_net_client_options){fixture->options.address, .conditions.delay = 0.1});
    fixture_run(fixture, 3);
    assert_between(tw_net_client_get_stats(client->net).round_trip, 0.2, 0.2 + 3.1 * TICK_SECONDS);
    tw_net_client_destroy(client->net);
    client->net = nullptr;
    fixture_step(fixture);
    assert_int_equal(fixture->log.reason, TW_REASON_LEFT);
    fixture_destroy(fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_client_joins_exchanges_messages_and_leaves),
        cmocka_unit_test(reliable_messages_arrive_once_and_in_order_on_any_link),
        cmocka_unit_test(a_scene_of_8_mib_arrives_whole),
        cmocka_unit_test(ten_minutes_on_a_poor_network_lose_five_percent_and_duplicate_nothing),
        cmocka_unit_test(the_send_thread_sends_every_message_once),
        cmocka_unit_test(byte_counts_match_the_traffic_on_the_wire),
        cmocka_unit_test(a_reliable_message_follows_an_outage_within_two_seconds),
        cmocka_unit_test(a_lost_player_resumes_with_the_same_index_without_a_new_token),
        cmocka_unit_test(a_client_that_was_suspended_resumes_at_once),
        cmocka_unit_test(a_lost_player_is_removed_after_38_seconds),
        cmocka_unit_test(a_client_joins_a_restarted_server_as_a_new_player),
        cmocka_unit_test(a_closed_peer_receives_the_reason_and_its_pending_messages_are_dropped),
        cmocka_unit_test(everyone_reconnects_at_once),
        cmocka_unit_test(a_clients_own_simulator_adds_delay_and_forwards_its_disconnect),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
