// The server's admission control: it authenticates connection requests, runs their handshakes and allocates peer
// indices. A request that does not prove its secret allocates no state.
#pragma once

#include "net/connection.h"
#include "net/handshake.h"

constexpr int TW_MAX_HANDSHAKES = 256;
constexpr int TW_REFUSAL_HISTORY_LENGTH = 32;

static_assert(TW_NET_MAX_PEERS + TW_MAX_HANDSHAKES <= TW_DATAGRAM_MAX_SESSIONS, "a session index has 12 bits");

typedef enum : uint8_t { TW_SLOT_FREE, TW_SLOT_HANDSHAKE, TW_SLOT_ESTABLISHED } tw_session_slot_state;

// Holds a handshake, and then the connection that results. Its index is the session index in datagram headers.
typedef struct {
    tw_connection connection;
    tw_session_slot_state state;
    double request_time;
    tw_connection_request request;
    tw_credential ticket;
    uint8_t response[TW_HANDSHAKE_RESPONSE_SIZE];
} tw_session_slot;

// One for each peer index.
typedef struct {
    uint64_t ticket_serial;
    bool is_allocated, is_resumable;
    bool has_credential; // the peer first joined with the key or a token
} tw_peer_reservation;

typedef struct {
    uint64_t player; // if 0, `host` is banned
    uint32_t host;
} tw_ban;

static inline bool tw_ban_matches(tw_ban ban, tw_claims claims, tw_address address)
{
    return ban.player ? ban.player == claims.player : ban.host == address.host;
}

typedef struct {
    uint64_t serial, expires;
    double use_time;
} tw_used_token;

typedef struct {
    tw_address source;
    uint8_t bytes[TW_HANDSHAKE_REQUEST_SIZE];
} tw_queued_request;

// A handshake takes about 0.1 ms, so each update starts a limited number and queues the other requests.
typedef struct {
    int remaining_budget;
    TW_ARRAY(tw_queued_request) requests;
} tw_handshake_queue;

typedef struct tw_admission {
    // Set these and zero the rest, then call tw_admission_init.
    tw_endpoint *endpoint;
    uint32_t version, max_peers;
    bool has_key, is_public;
    tw_key key;

    tw_reason refusal_reason; // for every new player, unless it is TW_REASON_NONE
    TW_ARRAY(tw_ban) bans;
    TW_ARRAY(tw_used_token) used_tokens; // sorted by serial
    tw_key ticket_key;                   // random, so tickets do not outlive the process
    double now;
    uint64_t unix_time;
    tw_peer_reservation *reservations;
    uint32_t peer_count, leaving_count; // a leaving peer is revoked but not yet released, and is in both counts
    tw_session_slot *slots;
    uint32_t slot_count, next_slot;
    tw_id_array handshakes;       // slot indices, oldest first
    tw_handshake_queue queues[2]; // indexed by tw_connection_request.has_credential
    int refusal_budget;           // replies that this update may still send
    tw_request_id refusal_history[TW_REFUSAL_HISTORY_LENGTH];
    uint32_t refusal_history_count;
    uint64_t refusal_counts[TW_REASON_COUNT];
} tw_admission;

void tw_admission_init(tw_admission *admission);
void tw_admission_clear(tw_admission *admission);

// Expires old handshakes and starts queued ones. Call it before each receive.
void tw_admission_update(tw_admission *admission, double now, uint64_t unix_time);
// False if the datagram is rejected without a reply.
bool tw_admission_receive_request(tw_admission *admission, tw_address source, const uint8_t *datagram, size_t size);
// Establishes the slot's connection, for a new peer index or its ticket's. False if it is refused, which frees the
// slot, or if it must wait for a leaving peer's index, which a retransmitted hello then takes.
[[nodiscard]] bool tw_admission_complete_handshake(tw_admission *admission, tw_session_slot *slot);
// Invalidates the peer's ticket. Its index stays allocated until it is released.
void tw_admission_revoke_peer(tw_admission *admission, uint32_t peer);
void tw_admission_release_peer(tw_admission *admission, uint32_t peer);

tw_credential tw_admission_derive_ticket(const tw_admission *admission, uint64_t serial);
void tw_session_slot_clear(tw_session_slot *slot);
