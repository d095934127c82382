// One test for each ENet limitation that the transport hides from its callers.
#include "core/random.h"
#include "net/admission.h"
#include "network_fixture.h"

#include <stdio.h>
#include <string.h>

static const tw_network_conditions ideal = {}, outage = {.loss = 1};

static void send_enet_command(raw_client *raw, const void *command, size_t size)
{
    uint8_t payload[TW_DATAGRAM_MAX_PAYLOAD_SIZE] = {};
    memcpy(payload + 2, command, size);
    raw_client_send_sealed(raw, TW_DATAGRAM_ENET, payload, 2 + size);
}

static void send_segment(raw_client *raw, uint16_t number, uint32_t message_length)
{
    ENetProtocolSendReliable command = {
        {ENET_PROTOCOL_COMMAND_SEND_RELIABLE | (uint8_t)ENET_PROTOCOL_COMMAND_FLAG_ACKNOWLEDGE, 0, htons(number)},
        htons(4)};
    uint8_t bytes[sizeof command + 4];
    memcpy(bytes, &command, sizeof command);
    tw_store_little_endian(bytes + sizeof command, 4, message_length);
    send_enet_command(raw, bytes, sizeof bytes);
}

TEST(a_peer_cannot_send_enet_throttle_fragment_or_disconnect_commands)
{
    network_fixture *fixture = fixture_create((tw_net_server_options){}, ideal);
    raw_client player = raw_client_open(fixture, 1);
    raw_client_join(fixture, &player);
    for (uint8_t number = ENET_PROTOCOL_COMMAND_CONNECT; number < (uint8_t)ENET_PROTOCOL_COMMAND_COUNT; number++)
        send_enet_command(&player, &(ENetProtocol){.header.command = number}, enet_protocol_command_size(number));
    fixture_step(fixture);
    assert_int_equal(tw_net_server_get_stats(fixture->server).traffic.datagrams_rejected, 11);
    assert_true(tw_net_server_get_peer(fixture->server, 0).is_connected);
    tw_socket_close(player.socket);
    fixture_destroy(fixture);
}

static void update_max_size(void *max_size, bool, uint8_t *, size_t size)
{
    if (size > *(size_t *)max_size)
        *(size_t *)max_size = size;
}

TEST(a_long_unreliable_message_is_refused_and_no_datagram_passes_1200_bytes)
{
    static const uint8_t bytes[20000];
    network_fixture *fixture = fixture_create((tw_net_server_options){}, ideal);
    test_client *client = fixture_join(fixture, nullptr);
    size_t max_size = 0;
    tw_network_simulator_set_tap(fixture->simulator, update_max_size, &max_size);
    assert_false(tw_net_server_send(fixture->server, 0, TW_UNRELIABLE, bytes, TW_NET_MAX_UNRELIABLE_SIZE + 1));
    assert_false(tw_net_client_send(client->net, TW_UNRELIABLE, bytes, TW_NET_MAX_UNRELIABLE_SIZE + 1));
    tw_network_simulator_set_conditions(fixture->simulator, &outage);
    assert_true(tw_net_server_send(fixture->server, 0, TW_UNRELIABLE, bytes, TW_NET_MAX_UNRELIABLE_SIZE));
    assert_true(tw_net_server_send(fixture->server, 0, TW_RELIABLE, bytes, sizeof bytes));
    fixture_step(fixture);
    tw_network_simulator_set_conditions(fixture->simulator, &ideal);
    fixture_run(fixture, 2);
    assert_int_equal(client->log.unreliable.count, 0);
    assert_int_equal(client->log.reliable.count, sizeof bytes);
    assert_between(max_size, TW_NET_MAX_UNRELIABLE_SIZE, 1200);
    fixture_destroy(fixture);
}

static void count_kinds_to_client(void *counts, bool to_server, uint8_t *data, size_t)
{
    ((int *)counts)[tw_datagram_get_kind(data)] += !to_server;
}

// Snapshots go through the send thread's batches, so ENet's throttle and its ordering cannot affect them.
TEST(unreliable_messages_bypass_enet_and_a_lost_reliable_message)
{
    network_fixture *fixture = fixture_create((tw_net_server_options){.uses_send_thread = true}, ideal);
    test_client *client = fixture_join(fixture, nullptr);
    tw_network_simulator_set_conditions(fixture->simulator, &outage);
    tw_net_server_send(fixture->server, 0, TW_RELIABLE, "", 1);
    fixture_step(fixture);

    int counts[16] = {};
    tw_network_simulator_set_conditions(fixture->simulator, &ideal);
    tw_network_simulator_set_tap(fixture->simulator, count_kinds_to_client, counts);
    for (int i = 0; i < 10; i++)
        tw_net_server_send(fixture->server, 0, TW_UNRELIABLE, "", 1);
    fixture_step(fixture);
    assert_int_equal(counts[TW_DATAGRAM_MESSAGE], 10);
    assert_int_equal(counts[TW_DATAGRAM_ENET], 0);
    assert_int_equal(client->log.unreliable.count, 10);
    assert_int_equal(client->log.reliable.count, 0);
    fixture_destroy(fixture);
}

TEST(a_peer_that_stops_reading_is_dropped_at_its_queues_limit)
{
    static const uint8_t bytes[10000];
    network_fixture *fixture = fixture_create((tw_net_server_options){.max_queued_bytes = 100000}, ideal);
    test_client *suspended = fixture_join(fixture, nullptr), *other = fixture_join(fixture, nullptr);
    suspended->is_suspended = true;
    int accepted = 0;
    for (int tick = 0; tick < 50; tick++) {
        accepted += tw_net_server_send(fixture->server, 0, TW_RELIABLE, bytes, sizeof bytes);
        assert_true(tw_net_server_send(fixture->server, 1, TW_RELIABLE, bytes, sizeof bytes));
        fixture_step(fixture);
    }
    assert_int_equal(accepted, 10);
    assert_int_equal(fixture->log.reason, TW_REASON_TOO_SLOW);
    assert_int_equal(other->log.count[TW_NET_MESSAGE], 50);
    fixture_destroy(fixture);
}

TEST(a_peer_that_sends_but_acknowledges_nothing_is_dropped)
{
    network_fixture *fixture = fixture_create((tw_net_server_options){}, ideal);
    raw_client player = raw_client_open(fixture, 1);
    raw_client_join(fixture, &player);
    tw_net_server_send(fixture->server, 0, TW_RELIABLE, "", 1);
    for (int second = 0; second < 33; second++) {
        raw_client_send_sealed(&player, TW_DATAGRAM_MESSAGE, "", 1);
        fixture_run(fixture, 1);
    }
    assert_int_equal(fixture->log.count[TW_NET_LEFT], 1);
    assert_int_equal(fixture->log.reason, TW_REASON_TOO_SLOW);
    tw_socket_close(player.socket);
    fixture_destroy(fixture);
}

TEST(a_player_cannot_make_the_server_hold_more_than_a_window)
{
    network_fixture *fixture = fixture_create((tw_net_server_options){}, ideal);
    raw_client player = raw_client_open(fixture, 1);
    raw_client_join(fixture, &player);
    for (uint16_t number = 2; number <= 200; number++)
        send_segment(&player, number, 0);
    fixture_step(fixture);
    assert_int_equal(tw_net_server_get_stats(fixture->server).traffic.datagrams_rejected, 200 - TW_RELIABLE_WINDOW);
    send_segment(&player, 1, TW_NET_MAX_SIZE_TO_SERVER + 1);
    fixture_step(fixture);
    assert_int_equal(fixture->log.reason, TW_REASON_BAD_MESSAGE);
    assert_int_equal(fixture->log.count[TW_NET_MESSAGE], 0);
    tw_socket_close(player.socket);
    fixture_destroy(fixture);
}

TEST(a_plain_enet_connect_takes_no_slot_and_gets_no_reply)
{
    network_fixture *fixture = fixture_create((tw_net_server_options){.max_peers = 1}, ideal);
    ENetHost *host = enet_host_create(&(ENetAddress){htonl(TW_LOOPBACK), 0}, 4, 1, 0, 0);
    for (int i = 0; i < 4; i++)
        enet_host_connect(host, &(ENetAddress){htonl(TW_LOOPBACK), fixture->options.address.port}, 1, 0);
    enet_host_flush(host);
    assert_int_equal(fixture_join(fixture, nullptr)->log.count[TW_NET_JOINED], 1);
    assert_int_equal(tw_net_server_get_stats(fixture->server).traffic.datagrams_rejected, 4);
    assert_int_equal(recv(host->socket, (char[64]){}, 64, MSG_DONTWAIT), -1);
    enet_host_destroy(host);
    fixture_destroy(fixture);
}

TEST(empty_random_and_oversized_datagrams_delay_nobody)
{
    static uint8_t bytes[65000];
    network_fixture *fixture = fixture_create((tw_net_server_options){}, ideal);
    test_client *client = fixture_join(fixture, nullptr);
    raw_client raw = raw_client_open(fixture, 2);
    tw_random random = {1};
    const size_t sizes[] = {0, 1, 20, 21, 256, 1200, 1201, 4096, 4097, sizeof bytes};
    for (uint32_t round = 1; round <= 10; round++) {
        for (int i = 0; i < 300; i++) { // more than one service reads
            tw_store_little_endian(bytes, 8, tw_random_bits(&random));
            raw_client_send(&raw, bytes, i < 10 ? sizes[i] : tw_random_below(&random, 60));
        }
        tw_net_client_send(client->net, TW_UNRELIABLE, "", 1);
        fixture_step(fixture);
        assert_int_equal(fixture->log.count[TW_NET_MESSAGE], round);
    }
    tw_socket_close(raw.socket);
    fixture_destroy(fixture);
}

TEST(a_failed_send_starves_no_later_peer)
{
    network_fixture *fixture = fixture_create((tw_net_server_options){.uses_send_thread = true}, ideal);
    test_client *later = nullptr;
    for (int i = 0; i < 4; i++)
        later = fixture_join(fixture, nullptr);
    for (int i = 0; i < 3; i++)
        tw_net_server_get_admission(fixture->server)->slots[i].connection.address.port =
            0; // the kernel refuses to send there
    for (uint32_t round = 1; round <= 20; round++) {
        for (uint32_t peer = 0; peer < 4; peer++) {
            tw_net_server_send(fixture->server, peer, TW_RELIABLE, (char[5000]){}, 5000);
            tw_net_server_send(fixture->server, peer, TW_UNRELIABLE, "", 1);
        }
        fixture_run(fixture, 2 * TICK_SECONDS);
        assert_int_equal(later->log.count[TW_NET_MESSAGE], 2 * round);
    }
    fixture_destroy(fixture);
}

TEST(the_enet_clock_may_step_or_wrap)
{
    network_fixture *fixture = fixture_create((tw_net_server_options){}, TW_POOR_NETWORK_CONDITIONS(4));
    fixture->now = 0x1p32 / 1000 - 10; // where its milliseconds wrap, after 50 days
    test_client *client = fixture_join(fixture, nullptr);
    for (uint32_t tick = 0; tick < 1200; tick++) {
        enet_time_set(tick * 2654435761u); // all that ENet would see of a step in the system's time
        tw_net_server_send(fixture->server, 0, TW_RELIABLE, "", 1);
        fixture_step(fixture);
    }
    fixture->now += 5; // both ends paused
    fixture_run(fixture, 3);
    assert_int_equal(client->log.reliable.count, 1200);
    assert_int_equal(client->log.count[TW_NET_LOST] + fixture->log.count[TW_NET_LOST], 0);
    assert_between(tw_net_client_get_stats(client->net).round_trip, 0.12, 0.3);
    fixture_destroy(fixture);
}

TEST(enet_sequence_numbers_wrap)
{
    constexpr int SEGMENT_COUNT = 70000;
    static const uint8_t bytes[100 * TW_RELIABLE_SEGMENT_SIZE - 4];
    network_fixture *fixture =
        fixture_create((tw_net_server_options){}, (tw_network_conditions){.loss = 0.002, .duplicate = 0.002});
    test_client *client = fixture_join(fixture, nullptr);
    for (int sent = 0; sent < SEGMENT_COUNT / 100; fixture_step(fixture)) {
        if (tw_net_server_get_peer(fixture->server, 0).stats.queued_bytes < sizeof bytes)
            sent += tw_net_server_send(fixture->server, 0, TW_RELIABLE, bytes, sizeof bytes);
        assert_int_equal(fixture->log.count[TW_NET_LEFT], 0);
        client->log.reliable.count = 0;
    }
    fixture_run(fixture, 3);
    assert_int_equal(client->log.count[TW_NET_MESSAGE], SEGMENT_COUNT / 100);
    fixture_destroy(fixture);
}

TEST(the_server_reports_the_granted_socket_buffer_size)
{
    char text[32] = "";
    FILE *file = fopen("/proc/sys/net/core/rmem_max", "r");
    if (!file)
        skip();
    assert_non_null(fgets(text, sizeof text, file));
    fclose(file);
    network_fixture *fixture = fixture_create((tw_net_server_options){}, ideal);
    assert_int_equal(tw_net_server_get_stats(fixture->server).socket_buffer_size,
                     (size_t)fmin(strtod(text, nullptr), 4 << 20));
    fixture_destroy(fixture);
}

TEST(reliable_messages_wait_for_the_flush_and_share_a_datagram)
{
    network_fixture *fixture = fixture_create((tw_net_server_options){}, ideal);
    fixture_join(fixture, nullptr);
    uint64_t before = tw_net_server_get_stats(fixture->server).traffic.datagrams_sent;
    for (int i = 0; i < 100; i++)
        tw_net_server_send(fixture->server, 0, TW_RELIABLE, "", 1);
    assert_int_equal(tw_net_server_get_stats(fixture->server).traffic.datagrams_sent, before);
    tw_net_server_flush(fixture->server, fixture->now);
    assert_int_equal(tw_net_server_get_stats(fixture->server).traffic.datagrams_sent, before + 1);
    fixture_destroy(fixture);
}

TEST(more_peers_than_a_host_can_hold_are_refused_by_name)
{
    tw_error error;
    assert_null(tw_net_server_create(&(tw_net_server_options){{TW_LOOPBACK, 0}, .max_peers = 3801}, &error));
    assert_string_equal(error.text, "one server holds at most 3800 players, not 3801");
    network_fixture *fixture = fixture_create((tw_net_server_options){.max_peers = 3800}, ideal);
    tw_admission *admission = tw_net_server_get_admission(fixture->server);
    admission->next_slot = admission->slot_count - 1;
    assert_int_equal(fixture_join(fixture, nullptr)->log.count[TW_NET_JOINED], 1);
    assert_int_equal(fixture_join(fixture, nullptr)->log.count[TW_NET_JOINED], 1);
    fixture_destroy(fixture);
}

TEST(a_connection_migrates_to_a_new_address)
{
    network_fixture *fixture = fixture_create((tw_net_server_options){}, TW_POOR_NETWORK_CONDITIONS(5));
    test_client *client = fixture_join(fixture, nullptr);
    tw_address before = tw_net_server_get_peer(fixture->server, 0).address;
    tw_network_simulator_change_address(fixture->simulator);
    tw_net_server_send(fixture->server, 0, TW_RELIABLE, "moved", 6);
    fixture_run(fixture, 4);
    assert_string_equal(client->log.reliable.items, "moved");
    assert_int_not_equal(tw_net_server_get_peer(fixture->server, 0).address.port, before.port);
    assert_int_equal(client->log.count[TW_NET_LOST] + fixture->log.count[TW_NET_LOST], 0);
    fixture_destroy(fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {

        cmocka_unit_test(a_peer_cannot_send_enet_throttle_fragment_or_disconnect_commands),
        cmocka_unit_test(a_long_unreliable_message_is_refused_and_no_datagram_passes_1200_bytes),
        cmocka_unit_test(unreliable_messages_bypass_enet_and_a_lost_reliable_message),
        cmocka_unit_test(a_peer_that_stops_reading_is_dropped_at_its_queues_limit),
        cmocka_unit_test(a_peer_that_sends_but_acknowledges_nothing_is_dropped),
        cmocka_unit_test(a_player_cannot_make_the_server_hold_more_than_a_window),
        cmocka_unit_test(a_plain_enet_connect_takes_no_slot_and_gets_no_reply),
        cmocka_unit_test(empty_random_and_oversized_datagrams_delay_nobody),
        cmocka_unit_test(a_failed_send_starves_no_later_peer),
        cmocka_unit_test(the_enet_clock_may_step_or_wrap),
        cmocka_unit_test(enet_sequence_numbers_wrap),
        cmocka_unit_test(the_server_reports_the_granted_socket_buffer_size),
        cmocka_unit_test(reliable_messages_wait_for_the_flush_and_share_a_datagram),
        cmocka_unit_test(more_peers_than_a_host_can_hold_are_refused_by_name),
        cmocka_unit_test(a_connection_migrates_to_a_new_address),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
