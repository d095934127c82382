// Admission control, and resistance to capture, replay, alteration and floods.
#include "network_fixture.h"

#include <enet/enet.h>
#include <string.h>

static const tw_network_conditions ideal = {};
static const tw_key key = {{1}}, other_key = {{2}};
static const tw_credential key_credential = {.kind = TW_CREDENTIAL_KEY, .secret = {{1}}};

static tw_credential mint_token(uint64_t player, int64_t lifetime)
{
    return tw_token_mint(&key, (tw_claims){.expires = (uint64_t)(TEST_UNIX_TIME + lifetime), .player = player});
}

static void assert_refused(network_fixture *fixture, const tw_credential *credential, tw_reason reason)
{
    uint32_t joins = fixture->log.count[TW_NET_JOINED];
    uint64_t refusals = tw_net_server_get_stats(fixture->server).refusals[reason];
    test_client *client = fixture_join(fixture, credential);
    fixture_run(fixture, 1);
    assert_string_equal(tw_reason_get_name(client->log.reason), tw_reason_get_name(reason));
    assert_int_equal(client->log.count[TW_NET_JOINED], 0);
    assert_int_equal(fixture->log.count[TW_NET_JOINED], joins);
    assert_int_equal(tw_net_server_get_stats(fixture->server).refusals[reason], refusals + 1);
}

static void assert_admitted(network_fixture *fixture, const tw_credential *credential)
{
    assert_int_equal(fixture_join(fixture, credential)->log.count[TW_NET_JOINED], 1);
}

TEST(a_keyed_server_names_each_refusal)
{
    network_fixture *fixture =
        fixture_create((tw_net_server_options){.key = &key}, (tw_network_conditions){.delay = 0.15});
    tw_credential wrong = tw_credential_from_key(&other_key), expired = mint_token(0, -1), token = mint_token(0, 60);
    tw_credential foreign = tw_token_mint(&other_key, token.claims), too_long_lived = mint_token(0, 25 * 3600);
    assert_refused(fixture, nullptr, TW_REASON_KEY_NEEDED);
    assert_refused(fixture, &wrong, TW_REASON_WRONG_KEY);
    assert_refused(fixture, &foreign, TW_REASON_WRONG_KEY);
    assert_refused(fixture, &expired, TW_REASON_TOKEN_EXPIRED);
    assert_refused(fixture, &too_long_lived, TW_REASON_TOKEN_EXPIRED);
    assert_admitted(fixture, &token);
    assert_refused(fixture, &token, TW_REASON_TOKEN_REUSED);
    assert_admitted(fixture, &key_credential);
    tw_net_server_set_refusal_reason(fixture->server, TW_REASON_DRAINING);
    assert_refused(fixture, &key_credential, TW_REASON_DRAINING);
    fixture_destroy(fixture);
}

TEST(a_wrong_version_and_a_full_server_give_their_numbers)
{
    network_fixture *fixture = fixture_create((tw_net_server_options){.max_peers = 2}, ideal);
    test_client *old = fixture_add_client_with(fixture, (tw_net_client_options){.version = TEST_VERSION - 1});
    test_client *clients[] = {fixture_add_client(fixture, nullptr), fixture_add_client(fixture, nullptr),
                              fixture_add_client(fixture, nullptr)};
    fixture_run(fixture, 1);
    assert_int_equal(old->log.reason, TW_REASON_WRONG_VERSION);
    assert_string_equal(old->log.text,
                        "the server uses protocol version 7 and this client version 6: update the client");
    assert_int_equal(fixture->log.count[TW_NET_JOINED], 2);
    assert_string_equal(clients[2]->log.text, "the server is full (2 of 2 players)");
    assert_refused(fixture, nullptr, TW_REASON_FULL);
    fixture_destroy(fixture);
}

TEST(a_client_with_a_key_does_not_join_a_server_without_one)
{
    network_fixture *fixture = fixture_create((tw_net_server_options){}, ideal);
    assert_refused(fixture, &key_credential, TW_REASON_WRONG_KEY);
    fixture_destroy(fixture);
}

TEST(joining_times_out_after_ten_seconds)
{
    network_fixture *fixture = fixture_create((tw_net_server_options){}, (tw_network_conditions){.loss = 1});
    double began = fixture->now;
    assert_int_equal(fixture_join(fixture, nullptr)->log.reason, TW_REASON_NO_ANSWER);
    assert_near(fixture->now - began, 10, 0.1);
    fixture_destroy(fixture);
}

TEST(claims_are_accepted_only_from_an_unaltered_token)
{
    network_fixture *fixture = fixture_create((tw_net_server_options){.key = &key, .is_public = true}, ideal);
    tw_credential promoted = mint_token(5, 60), prolonged = mint_token(5, -1);
    promoted.claims.is_host = true;
    prolonged.claims.expires += 100;
    assert_refused(fixture, &promoted, TW_REASON_WRONG_KEY);
    assert_refused(fixture, &prolonged, TW_REASON_WRONG_KEY);
    assert_admitted(fixture, &(tw_credential){.claims = {.is_host = true, .player = 5}});
    tw_net_peer peer = tw_net_server_get_peer(fixture->server, 0);
    assert_true(peer.credential == TW_CREDENTIAL_NONE && !peer.claims.is_host && peer.claims.player == 0);
    fixture_destroy(fixture);
}

TEST(only_one_of_two_concurrent_clients_with_one_token_is_admitted)
{
    for (uint64_t seed = 0; seed < 10; seed++) {
        network_fixture *fixture =
            fixture_create((tw_net_server_options){.key = &key}, TW_POOR_NETWORK_CONDITIONS(seed));
        tw_credential token = mint_token(0, 60);
        test_client *first = fixture_add_client(fixture, &token), *second = fixture_add_client(fixture, &token);
        fixture_run(fixture, 11);
        assert_int_equal(fixture->log.count[TW_NET_JOINED], 1);
        assert_int_equal(first->log.reason + second->log.reason, TW_REASON_TOKEN_REUSED);
        fixture_destroy(fixture);
    }
}

TEST(a_token_survives_the_loss_of_everything_after_the_response)
{
    network_fixture *fixture = fixture_create((tw_net_server_options){.key = &key}, ideal);
    tw_credential token = mint_token(0, 60);
    test_client *client = fixture_add_client(fixture, &token);
    fixture_run(fixture, 2 * TICK_SECONDS); // its hello is now on the way
    tw_network_simulator_set_conditions(fixture->simulator, &(tw_network_conditions){.loss = 1});
    fixture_run(fixture, 4);
    assert_int_equal(fixture->log.count[TW_NET_JOINED], 1);
    assert_int_equal(client->log.count[TW_NET_JOINED], 0);
    tw_network_simulator_set_conditions(fixture->simulator, &ideal);
    fixture_run(fixture, 1);
    assert_int_equal(client->log.count[TW_NET_JOINED], 1);
    assert_int_equal(tw_net_server_get_stats(fixture->server).peers, 1);
    fixture_destroy(fixture);
}

TEST(a_used_token_stays_invalid_when_the_system_clock_steps_back)
{
    network_fixture *fixture = fixture_create((tw_net_server_options){.key = &key}, ideal);
    tw_credential used = mint_token(0, 60), later = mint_token(0, 7200);
    assert_admitted(fixture, &used);
    fixture->unix_time += 3600;
    assert_admitted(fixture, &later);
    fixture->unix_time -= 3600;
    assert_refused(fixture, &used, TW_REASON_TOKEN_REUSED);
    tw_credential fresh[20];
    for (int i = 0; i < 20; i++) {
        fresh[i] = mint_token(0, 30);
        assert_admitted(fixture, &fresh[i]);
    }
    for (int i = 0; i < 20; i++)
        assert_refused(fixture, &fresh[i], TW_REASON_TOKEN_REUSED);
    assert_int_equal(fixture->log.count[TW_NET_LOST] + fixture->log.count[TW_NET_LEFT], 0);
    fixture_destroy(fixture);
}

TEST(a_ban_goes_by_player_number_and_otherwise_by_address)
{
    network_fixture *fixture = fixture_create((tw_net_server_options){.key = &key}, ideal);
    tw_credential first = mint_token(7, 60), again = mint_token(7, 60), other_player = mint_token(8, 60);
    test_client *banned = fixture_join(fixture, &first);
    tw_net_server_ban_peer(fixture->server, 0, nullptr);
    assert_refused(fixture, &again, TW_REASON_BANNED);
    assert_int_equal(banned->log.reason, TW_REASON_BANNED);
    assert_admitted(fixture, &other_player);
    assert_admitted(fixture, &key_credential);
    tw_net_server_ban_peer(fixture->server, fixture->log.peer, nullptr);
    assert_refused(fixture, &key_credential, TW_REASON_BANNED);
    tw_net_server_clear_bans(fixture->server);
    assert_admitted(fixture, &again);
    fixture_destroy(fixture);
}

static void send_request_only(const raw_client *raw)
{
    tw_datagram request;
    tw_handshake_write_request(TEST_VERSION, &(tw_credential){}, &request);
    raw_client_send(raw, request.bytes, request.size);
}

TEST(an_unfinished_handshake_gets_one_response_and_expires_in_five_seconds)
{
    network_fixture *fixture = fixture_create((tw_net_server_options){.max_peers = 1}, ideal);
    raw_client raw = raw_client_open(fixture, 1);
    send_request_only(&raw);
    fixture_run(fixture, 4.9);
    assert_int_equal(tw_net_server_get_stats(fixture->server).handshakes, 1);
    assert_admitted(fixture, nullptr); // it never held the only peer index
    fixture_run(fixture, 0.2);
    assert_int_equal(tw_net_server_get_stats(fixture->server).handshakes, 0);
    assert_int_equal(tw_net_server_get_stats(fixture->server).refusals[TW_REASON_UNFINISHED], 1);

    tw_datagram reply;
    assert_true(raw_client_receive(&raw, &reply));
    assert_int_equal(reply.size, TW_HANDSHAKE_RESPONSE_SIZE);
    assert_false(raw_client_receive(&raw, &reply));
    tw_socket_close(raw.socket);
    fixture_destroy(fixture);
}

TEST(unfinished_handshakes_are_limited_and_never_keep_out_a_player_with_the_key)
{
    constexpr int ADDRESSES = 12;
    network_fixture *fixture =
        fixture_create((tw_net_server_options){.key = &key, .is_public = true}, TW_POOR_NETWORK_CONDITIONS(2));
    raw_client anonymous[ADDRESSES];
    for (int i = 0; i < ADDRESSES; i++)
        anonymous[i] = raw_client_open(fixture, (uint8_t)(1 + i)); // the first shares the player's address
    for (int i = 0; i < 100; i++)
        send_request_only(&anonymous[0]);
    fixture_run(fixture, 0.5);
    assert_int_equal(tw_net_server_get_stats(fixture->server).handshakes, 32);

    test_client *player = nullptr;
    for (int tick = 0; tick < 90; tick++) {
        for (int i = 0; i < 2 * ADDRESSES; i++)
            send_request_only(&anonymous[i % ADDRESSES]);
        fixture_step(fixture);
        if (tick == 30) {
            assert_int_equal(tw_net_server_get_stats(fixture->server).handshakes, 256);
            player = fixture_add_client(fixture, &key_credential);
        }
    }
    assert_int_equal(player->log.count[TW_NET_JOINED], 1);
    for (int i = 0; i < ADDRESSES; i++)
        tw_socket_close(anonymous[i].socket);
    fixture_destroy(fixture);
}

TEST(a_flood_of_requests_with_one_token_blocks_no_other_client)
{
    network_fixture *fixture = fixture_create((tw_net_server_options){.key = &key}, ideal);
    raw_client holder = raw_client_open(fixture, 2);
    tw_credential token = mint_token(0, 60);
    test_client *player = nullptr;
    for (int tick = 0; tick < 20; tick++) {
        for (int i = 0; i < 50; i++) {
            tw_datagram request;
            tw_handshake_write_request(TEST_VERSION, &token, &request);
            raw_client_send(&holder, request.bytes, request.size);
        }
        player = tick == 15 ? fixture_add_client(fixture, &key_credential) : player;
        fixture_step(fixture);
    }
    assert_int_equal(player->log.count[TW_NET_JOINED], 1);
    assert_int_equal(tw_net_server_get_stats(fixture->server).handshakes, 1);
    tw_socket_close(holder.socket);
    fixture_destroy(fixture);
}

typedef struct {
    TW_ARRAY(tw_datagram) to_server, to_client;
    bool alters;
} capture;

static void capture_datagram(void *context, bool to_server, uint8_t *data, size_t size)
{
    capture *observed = context;
    tw_datagram copy = {.size = size};
    memcpy(copy.bytes, data, size);
    if (to_server)
        TW_PUSH(observed->to_server, copy);
    else
        TW_PUSH(observed->to_client, copy);
    if (observed->alters)
        data[(observed->to_server.count + observed->to_client.count) % size] ^= 1;
}

static void exchange_messages(network_fixture *fixture, const test_client *client)
{
    for (tw_delivery delivery = TW_UNRELIABLE; delivery <= TW_RELIABLE; delivery++) {
        assert_true(tw_net_client_send(client->net, delivery, TEST_HELLO, sizeof TEST_HELLO));
        assert_true(tw_net_server_send(fixture->server, 0, delivery, TEST_HELLO, sizeof TEST_HELLO));
    }
    fixture_run(fixture, 0.5);
}

static void assert_absent(const capture *observed, const void *secret, size_t size)
{
    TW_EACH (datagram, observed->to_server)
        assert_null(memmem(datagram->bytes, datagram->size, secret, size));
    TW_EACH (datagram, observed->to_client)
        assert_null(memmem(datagram->bytes, datagram->size, secret, size));
}

static tw_address get_local_address(tw_socket socket)
{
    ENetAddress address;
    assert_int_equal(enet_socket_get_address(socket, &address), 0);
    return (tw_address){TW_LOOPBACK, address.port};
}

TEST(a_capture_holds_no_name_and_replaying_it_does_nothing)
{
    tw_key random_key = tw_key_generate();
    tw_credential credential = tw_credential_from_key(&random_key);
    network_fixture *fixture = fixture_create((tw_net_server_options){.key = &random_key}, ideal);
    capture observed = {};
    tw_network_simulator_set_tap(fixture->simulator, capture_datagram, &observed);
    test_client *client = fixture_join(fixture, &credential);
    exchange_messages(fixture, client);
    tw_network_simulator_set_tap(fixture->simulator, nullptr, nullptr);
    assert_true(observed.to_server.count > 4 && observed.to_client.count > 4);
    assert_absent(&observed, "Marina", 6);
    assert_absent(&observed, random_key.bytes, 8);

    raw_client replayer = raw_client_open(fixture, 2);
    tw_address client_address = get_local_address(tw_net_client_get_socket(client->net));
    TW_EACH (datagram, observed.to_server) {
        raw_client_send(&replayer, datagram->bytes, datagram->size);
        fixture_step(fixture);
    }
    TW_EACH (datagram, observed.to_client)
        tw_udp_send(replayer.socket, (tw_udp_packet){client_address, datagram->bytes, datagram->size});
    fixture_run(fixture, 6);
    assert_int_equal(fixture->log.count[TW_NET_JOINED], 1);
    assert_int_equal(fixture->log.count[TW_NET_MESSAGE], 2);
    assert_int_equal(client->log.count[TW_NET_MESSAGE], 2);
    assert_int_equal(tw_net_client_get_stats(client->net).traffic.datagrams_rejected, observed.to_client.count);
    assert_int_equal(tw_net_server_get_peer(fixture->server, 0).address.host, TW_LOOPBACK);
    tw_socket_close(replayer.socket);
    free(observed.to_server.items);
    free(observed.to_client.items);
    fixture_destroy(fixture);
}

TEST(an_altered_datagram_is_treated_as_lost)
{
    network_fixture *fixture = fixture_create((tw_net_server_options){.key = &key}, ideal);
    test_client *client = fixture_join(fixture, &key_credential);
    capture observed = {.alters = true};
    tw_network_simulator_set_tap(fixture->simulator, capture_datagram, &observed);
    for (int i = 0; i < 10; i++)
        exchange_messages(fixture, client);
    assert_int_equal(fixture->log.count[TW_NET_MESSAGE] + client->log.count[TW_NET_MESSAGE], 0);
    observed.alters = false;
    fixture_run(fixture, 2);
    assert_int_equal(fixture->log.unreliable.count + client->log.unreliable.count, 0);
    assert_int_equal(fixture->log.reliable.count, 10 * sizeof TEST_HELLO);
    assert_int_equal(client->log.reliable.count, 10 * sizeof TEST_HELLO);
    free(observed.to_server.items);
    free(observed.to_client.items);
    fixture_destroy(fixture);
}

TEST(a_connection_does_not_migrate_without_a_challenge_response)
{
    network_fixture *fixture = fixture_create((tw_net_server_options){}, ideal);
    raw_client player = raw_client_open(fixture, 1), spoofed = raw_client_open(fixture, 2);
    raw_client_join(fixture, &player);
    spoofed.session = player.session;
    raw_client_send_sealed(&spoofed, TW_DATAGRAM_MESSAGE, (char[8]){}, 8);
    raw_client_send_sealed(&spoofed, TW_DATAGRAM_CHALLENGE, (char[8]){1}, 8);
    fixture_step(fixture);
    tw_net_server_send(fixture->server, 0, TW_UNRELIABLE, (char[1000]){}, 1000);
    tw_datagram reply;
    assert_true(raw_client_receive(&spoofed, &reply));
    assert_int_equal(reply.size, TW_DATAGRAM_OVERHEAD + 8);
    assert_false(raw_client_receive(&spoofed, &reply));
    assert_true(raw_client_receive(&player, &reply));
    tw_socket_close(player.socket);
    tw_socket_close(spoofed.socket);
    fixture_destroy(fixture);
}

TEST(a_peer_is_limited_to_500_datagrams_per_second)
{
    network_fixture *fixture = fixture_create((tw_net_server_options){}, ideal);
    test_client *client = fixture_join(fixture, nullptr);
    for (int tick = 0; tick < 120; tick++) {
        for (int i = 0; i < 50; i++)
            tw_net_client_send(client->net, TW_UNRELIABLE, "", 1);
        fixture_step(fixture);
    }
    assert_near(fixture->log.count[TW_NET_MESSAGE], 1000 + 2 * 500, 40);
    fixture_destroy(fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_keyed_server_names_each_refusal),
        cmocka_unit_test(a_wrong_version_and_a_full_server_give_their_numbers),
        cmocka_unit_test(a_client_with_a_key_does_not_join_a_server_without_one),
        cmocka_unit_test(joining_times_out_after_ten_seconds),
        cmocka_unit_test(claims_are_accepted_only_from_an_unaltered_token),
        cmocka_unit_test(only_one_of_two_concurrent_clients_with_one_token_is_admitted),
        cmocka_unit_test(a_token_survives_the_loss_of_everything_after_the_response),
        cmocka_unit_test(a_used_token_stays_invalid_when_the_system_clock_steps_back),
        cmocka_unit_test(a_ban_goes_by_player_number_and_otherwise_by_address),
        cmocka_unit_test(an_unfinished_handshake_gets_one_response_and_expires_in_five_seconds),
        cmocka_unit_test(unfinished_handshakes_are_limited_and_never_keep_out_a_player_with_the_key),
        cmocka_unit_test(a_flood_of_requests_with_one_token_blocks_no_other_client),
        cmocka_unit_test(a_capture_holds_no_name_and_replaying_it_does_nothing),
        cmocka_unit_test(an_altered_datagram_is_treated_as_lost),
        cmocka_unit_test(a_connection_does_not_migrate_without_a_challenge_response),
        cmocka_unit_test(a_peer_is_limited_to_500_datagrams_per_second),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
