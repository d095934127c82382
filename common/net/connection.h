// An endpoint is a UDP socket with its ENet host, connections and event queue. The server and the client each have one.
//
// ENet runs inside the encryption. Its intercept callback passes each datagram to the endpoint first, and gets back
// only decrypted and validated commands. Its checksum callback runs just before a send, and encrypts the datagram.
#pragma once

#include "net/reliable_channel.h"
#include "net/send_thread.h"

// It must not move while its channel is open.
typedef struct {
    struct tw_endpoint *endpoint;
    tw_net_session session;
    tw_reliable_channel channel;
    tw_address address;
    uint32_t peer;           // for its events
    tw_net_traffic *traffic; // counted in addition to the endpoint's; may be nullptr
} tw_connection;

typedef struct {
    tw_address address;
    uint32_t max_channels;
    size_t max_message_size;   // of incoming reliable messages
    size_t socket_buffer_size; // 0 for the default
    void *owner;
    // False if the datagram is rejected. `size` is from TW_DATAGRAM_OVERHEAD to TW_DATAGRAM_MAX_SIZE.
    bool (*on_datagram)(void *owner, tw_address source, const uint8_t *datagram, size_t size);
    // It must close the connection's channel.
    void (*on_channel_error)(void *owner, tw_connection *connection, tw_reason reason);
} tw_endpoint_options;

typedef struct {
    tw_net_event event;
    uint32_t data_offset; // in `event_data`
} tw_queued_event;

// It must not move while it is open.
typedef struct tw_endpoint {
    tw_endpoint_options options; // with the assigned port and the granted buffer size
    ENetHost *host;
    tw_send_thread *send_thread; // for unreliable messages; the owner may set it, and then destroys it
    TW_ARRAY(tw_queued_event) events;
    tw_bytes event_data;
    uint32_t next_event;
    tw_net_traffic traffic;
    bool has_unsent_segments; // the owner sets it when tw_reliable_channel_fill_window returns true
    bool has_enet_commands;   // in the datagram that is being received
    tw_datagram sealed;
} tw_endpoint;

[[nodiscard]] bool tw_endpoint_open(tw_endpoint *endpoint, const tw_endpoint_options *options, tw_error *error);
// Close every channel first.
void tw_endpoint_close(tw_endpoint *endpoint);

// Copies `data` but not `text`. Pushing an event that has data invalidates the data of events already polled.
void tw_endpoint_push_event(tw_endpoint *endpoint, tw_net_event event);
[[nodiscard]] bool tw_endpoint_poll_event(tw_endpoint *endpoint, tw_net_event *event);

// Calls `on_datagram` for each queued datagram, up to a limit, and lets ENet acknowledge and retransmit.
void tw_endpoint_receive(tw_endpoint *endpoint, double now);
// Sends the segments that ENet holds, and the send thread's remaining packets.
void tw_endpoint_flush(tw_endpoint *endpoint, double now);
void tw_endpoint_send(tw_endpoint *endpoint, tw_address destination, const uint8_t *datagram, size_t size);

// Encrypts and sends immediately.
void tw_connection_send(tw_connection *connection, tw_datagram_kind kind, const void *payload, size_t size);
// False if the message is too long.
[[nodiscard]] bool tw_connection_send_message(tw_connection *connection, tw_delivery delivery, const void *data,
                                              size_t size, size_t max_reliable_size);
// Sends several copies, because a disconnect is never retransmitted.
void tw_connection_send_disconnect(tw_connection *connection, const tw_close_cause *cause);

// For `on_datagram`. Delivery accepts only the payload of a MESSAGE or ENET datagram.
[[nodiscard]] bool tw_connection_decrypt(tw_connection *connection, const uint8_t *datagram, size_t size,
                                         tw_datagram *payload);
[[nodiscard]] bool tw_connection_deliver(tw_connection *connection, tw_datagram_kind kind, const tw_datagram *payload);
