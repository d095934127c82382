// A server and its clients, connected through a network simulator on loopback, in one thread and in simulated time.
#pragma once

#include "check.h"
#include "core/array.h"
#include "net/client.h"
#include "net/handshake.h"
#include "net/server.h"

constexpr int TEST_VERSION = 7;
constexpr int MAX_TEST_CLIENTS = 300;
#define TICK_SECONDS (1.0 / 60)
#define TEST_UNIX_TIME 1800000000
#define TEST_HELLO "Marina Featherstonehaugh"

// The events that one side has received.
typedef struct {
    uint32_t count[TW_NET_LEFT + 1]; // by kind of event
    tw_reason reason;
    char text[TW_NET_MAX_TEXT_LENGTH + 1];
    uint32_t peer;                 // of the last event
    tw_bytes hello;                // the last
    tw_bytes reliable, unreliable; // every message, concatenated
} event_log;

typedef struct {
    tw_net_client *net;
    event_log log;
    bool is_suspended;
} test_client;

typedef struct {
    double now;
    uint64_t unix_time;
    tw_net_server_options options;
    tw_net_server *server; // may be set to nullptr
    event_log log;
    tw_network_simulator *simulator;
    test_client clients[MAX_TEST_CLIENTS];
    uint32_t client_count;
} network_fixture;

network_fixture *fixture_create(tw_net_server_options options, tw_network_conditions conditions);
void fixture_destroy(network_fixture *fixture);

// `credential` may be nullptr. The first only creates the client, and the second runs until it is admitted or refused.
test_client *fixture_add_client(network_fixture *fixture, const tw_credential *credential);
test_client *fixture_join(network_fixture *fixture, const tw_credential *credential);
test_client *fixture_add_client_with(network_fixture *fixture, tw_net_client_options options);

void fixture_step(network_fixture *fixture);
void fixture_run(network_fixture *fixture, double seconds);

// A plain UDP socket, for sending the fixture's server what a correct client never would.
typedef struct {
    tw_socket socket;
    tw_address server;
    tw_net_session session;
} raw_client;

// At 127.0.0.`host`.
raw_client raw_client_open(const network_fixture *fixture, uint8_t host);
void raw_client_send(const raw_client *raw, const void *data, size_t size);
// False if nothing has arrived.
bool raw_client_receive(const raw_client *raw, tw_datagram *datagram);
// Joins a server that needs no key.
void raw_client_join(network_fixture *fixture, raw_client *raw);
void raw_client_send_sealed(raw_client *raw, tw_datagram_kind kind, const void *payload, size_t size);
