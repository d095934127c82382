// The client side of the transport. See net.h.
//
// Events come in the order JOINED, messages, LEFT, or just LEFT for a refusal. After LOST the client reconnects by
// itself, and then comes RESUMED, or JOINED again if its ticket is unknown (as after a server restart), or LEFT.
#pragma once

#include "net/net.h"
#include "net/network_simulator.h"

typedef struct tw_net_client tw_net_client;

// Zero means the default.
typedef struct {
    tw_address server;
    uint32_t version;
    tw_credential credential;
    const void *hello; // copied; reaches the server, encrypted, in its JOINED and RESUMED events
    size_t hello_size;
    double join_timeout;              // seconds; 10
    tw_network_conditions conditions; // unless zeroed, traffic passes through a private network simulator
} tw_net_client_options;

// Joining starts at the first flush.
[[nodiscard]] tw_net_client *tw_net_client_create(const tw_net_client_options *options, tw_error *error);
// Disconnects with TW_REASON_LEFT if it is still connected.
void tw_net_client_destroy(tw_net_client *client);

// Only for polling, with a timeout of at most about 20 ms.
tw_socket tw_net_client_get_socket(const tw_net_client *client);

void tw_net_client_receive(tw_net_client *client, double now);
[[nodiscard]] bool tw_net_client_poll_event(tw_net_client *client, tw_net_event *event);

// Copies the message. False if it is too long, the client is not connected, or 64 KiB are already queued.
bool tw_net_client_send(tw_net_client *client, tw_delivery delivery, const void *data, size_t size);
// Call it in every iteration, even with nothing to send.
void tw_net_client_flush(tw_net_client *client, double now);

// Sends a disconnect immediately. A LEFT event follows. `text` may be nullptr.
void tw_net_client_close(tw_net_client *client, tw_reason reason, const char *text);

tw_net_stats tw_net_client_get_stats(const tw_net_client *client);
