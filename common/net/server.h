// The server side of the transport. See net.h.
//
// A peer index is allocated at JOINED, reserved through LOST for a player who returns with a resume ticket, and
// released after LEFT. A connection that migrates to a new address raises no event.
#pragma once

#include "net/net.h"

constexpr int TW_NET_SOCKET_BUFFER_SIZE = 4 << 20;

typedef struct tw_net_server tw_net_server;

// Zero means the default.
typedef struct {
    tw_address address;      // port 0 selects a free port
    uint32_t version;        // of the application protocol; a client with another version is refused
    uint32_t max_peers;      // TW_NET_DEFAULT_MAX_PEERS
    const tw_key *key;       // without one, anyone may join
    bool is_public;          // admits players with no credential even though there is a key
    size_t max_queued_bytes; // of reliable messages for one peer, excluding the largest message; 1 MiB
    bool uses_send_thread;   // a second thread may encrypt and send unreliable messages before the flush
} tw_net_server_options;

[[nodiscard]] tw_net_server *tw_net_server_create(const tw_net_server_options *options, tw_error *error);
// Disconnects the remaining peers with TW_REASON_SHUTTING_DOWN.
void tw_net_server_destroy(tw_net_server *server);

tw_address tw_net_server_get_address(const tw_net_server *server);
// The bans, used tokens and session slots: see admission.h.
struct tw_admission *tw_net_server_get_admission(tw_net_server *server);

// `unix_time` is used only to expire tokens, and need not be monotonic.
void tw_net_server_receive(tw_net_server *server, double now, uint64_t unix_time);
[[nodiscard]] bool tw_net_server_poll_event(tw_net_server *server, tw_net_event *event);

// Copies the message. False if it is too long or the peer is not connected. A peer whose reliable queue overflows is
// closed with TW_REASON_TOO_SLOW.
bool tw_net_server_send(tw_net_server *server, uint32_t index, tw_delivery delivery, const void *data, size_t size);
// Prefetches the memory that a send to this peer reads.
void tw_net_server_prefetch_peer(const tw_net_server *server, uint32_t index);
// Call it once per tick, after all sends.
void tw_net_server_flush(tw_net_server *server, double now);

// Sends a disconnect ahead of any queued message, and revokes the resume ticket. `text` may be nullptr. A LEFT event
// follows, and the peer's pending message events are discarded.
void tw_net_server_close_peer(tw_net_server *server, uint32_t index, tw_reason reason, const char *text);
// Refuses the peer's token's player number or, without one, its IP address until the server stops. Closes every peer
// that the ban matches.
void tw_net_server_ban_peer(tw_net_server *server, uint32_t index, const char *text);
void tw_net_server_clear_bans(tw_net_server *server);
// Refuses new players with `reason`, such as TW_REASON_DRAINING, until it is TW_REASON_NONE. Resuming still works.
void tw_net_server_set_refusal_reason(tw_net_server *server, tw_reason reason);

typedef struct {
    bool is_connected;
    tw_address address;
    tw_credential_kind credential; // of its first connection
    tw_claims claims;              // of its token
    tw_net_stats stats;
    uint64_t join_number; // counts JOINED events from 0. Unlike the index, it is never reused
} tw_net_peer;

tw_net_peer tw_net_server_get_peer(const tw_net_server *server, uint32_t index);

typedef struct {
    tw_net_traffic traffic;
    uint64_t refusals[TW_REASON_COUNT];   // clients that were never admitted
    uint64_t departures[TW_REASON_COUNT]; // LEFT events
    uint32_t peers, handshakes;           // current counts
    size_t socket_buffer_size;            // as granted by the kernel, at most TW_NET_SOCKET_BUFFER_SIZE
} tw_net_server_stats;

tw_net_server_stats tw_net_server_get_stats(const tw_net_server *server);
