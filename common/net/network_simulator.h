// A UDP relay on loopback with seeded loss and delay. Clients send to its address instead of the server's.
#pragma once

#include "net/address.h"

// Each applies independently to each direction of each client. Zeroed conditions are an ideal network.
typedef struct {
    uint64_t seed;
    double loss;      // fraction of datagrams, 0 to 1
    double burst;     // mean number of consecutive losses; up to 1 means independent losses
    double delay;     // seconds, one way
    double jitter;    // seconds added to or subtracted from each delay, uniformly; can reorder datagrams
    double reorder;   // fraction delayed by another 50 ms
    double duplicate; // fraction sent twice
    double rate;      // bit/s with IP and UDP headers, behind a queue of 250 ms
} tw_network_conditions;

// 5% loss each way, a round trip of 150 ms and 20 ms of jitter.
#define TW_POOR_NETWORK_CONDITIONS(seed_value) \
    ((tw_network_conditions){.seed = (seed_value), .loss = 0.05, .delay = 0.075, .jitter = 0.02})

bool tw_network_conditions_are_ideal(const tw_network_conditions *conditions);

typedef struct tw_network_simulator tw_network_simulator;

[[nodiscard]] tw_network_simulator *
tw_network_simulator_create(tw_address server, const tw_network_conditions *conditions, tw_error *error);
// Forwards the queued datagrams, so that a disconnect arrives.
void tw_network_simulator_destroy(tw_network_simulator *simulator);
tw_address tw_network_simulator_get_address(const tw_network_simulator *simulator);

// Receives new datagrams and forwards those that are due. In simulated time, call it after each flush.
void tw_network_simulator_update(tw_network_simulator *simulator, double now);

// Changes everything but the seed.
void tw_network_simulator_set_conditions(tw_network_simulator *simulator, const tw_network_conditions *conditions);
// Delivers nothing before `end_time`, and then everything queued. For an outage, set a loss of 1 instead.
void tw_network_simulator_stall(tw_network_simulator *simulator, double end_time);
// Gives every client a new source port, as in a NAT rebinding.
void tw_network_simulator_change_address(tw_network_simulator *simulator);

// Called for each datagram on arrival, before any loss. The tap may change its bytes.
typedef void tw_network_tap(void *context, bool to_server, uint8_t *data, size_t size);
void tw_network_simulator_set_tap(tw_network_simulator *simulator, tw_network_tap *tap, void *context);

typedef struct {
    uint64_t datagrams, bytes; // received, with IP and UDP headers
    uint64_t dropped;
    double last_drop_time;
} tw_network_flow_stats;

typedef struct {
    tw_network_flow_stats to_server, to_clients;
} tw_network_simulator_stats;

tw_network_simulator_stats tw_network_simulator_get_stats(const tw_network_simulator *simulator);
