// Types shared by the client and the server. The transport carries opaque messages over UDP, with encryption and replay
// protection.
//
// Each iteration of the caller's loop is: receive, poll every event, send, flush. No call blocks or reads a clock:
// `now` is seconds on any monotonic clock, so a test can run both sides on one thread in simulated time. A client or a
// server must be used by one thread at a time.
#pragma once

#include "net/address.h"
#include "net/credential.h"

typedef enum {
    TW_UNRELIABLE, // one datagram: may be lost or reordered, but never duplicated or blocked by a reliable message
    TW_RELIABLE,   // once and in order, for as long as the connection lasts
} tw_delivery;

constexpr int TW_NET_MAX_UNRELIABLE_SIZE = 1150;
constexpr int TW_NET_OVERHEAD = 49;                 // bytes added to an unreliable message, with IP and UDP headers
constexpr int TW_NET_MAX_SIZE_TO_CLIENT = 64 << 20; // bytes in a reliable message
constexpr int TW_NET_MAX_SIZE_TO_SERVER = 8 << 10;
constexpr int TW_NET_MAX_HELLO_SIZE = 512;
constexpr int TW_NET_MAX_TEXT_LENGTH = 200; // of a disconnect's text, which is truncated to this
constexpr int TW_NET_DEFAULT_MAX_PEERS = 64;
constexpr int TW_NET_MAX_PEERS = 3800;

// In seconds.
constexpr int TW_NET_HANDSHAKE_TIMEOUT = 5;
constexpr int TW_NET_IDLE_TIMEOUT = 8;
constexpr int TW_NET_RESUME_TIMEOUT = 30; // starts when the idle timeout expires

// Why a player was refused or a connection ended. The values are part of the wire format: only append.
typedef enum : uint8_t {
    TW_REASON_NONE,
    TW_REASON_LEFT,
    TW_REASON_TIMED_OUT,
    TW_REASON_NO_ANSWER,
    TW_REASON_WRONG_VERSION,
    TW_REASON_FULL,
    TW_REASON_KEY_NEEDED,
    TW_REASON_WRONG_KEY,
    TW_REASON_TOKEN_EXPIRED,
    TW_REASON_TOKEN_REUSED,
    TW_REASON_TICKET_UNKNOWN,
    TW_REASON_KICKED,
    TW_REASON_BANNED,
    TW_REASON_SHUTTING_DOWN,
    TW_REASON_DRAINING,
    TW_REASON_TOO_SLOW,    // stopped reading
    TW_REASON_BAD_MESSAGE, // also used by the application protocol
    TW_REASON_UNFINISHED,  // a handshake
    TW_REASON_COUNT,
} tw_reason;

const char *tw_reason_get_name(tw_reason reason); // "wrong_key", for metrics and JSON
const char *tw_reason_get_text(tw_reason reason); // "the key or token is wrong"

typedef enum {
    TW_NET_JOINED,  // a new player. On the server, `data` is the client's hello
    TW_NET_MESSAGE, // only between JOINED or RESUMED, and LOST or LEFT
    TW_NET_LOST,    // the connection timed out and messages in flight are lost. The client is reconnecting
    TW_NET_RESUMED, // the same player after LOST. On the server, `data` is the hello again
    TW_NET_LEFT,    // final: a disconnect, a refusal (on the client), or the resume timeout
} tw_net_event_kind;

// Pointers are valid until the next receive.
typedef struct {
    tw_net_event_kind kind;
    uint32_t peer; // on the server: below max_peers, and the same from JOINED to LEFT
    tw_delivery delivery;
    const uint8_t *data;
    size_t size;
    tw_reason reason; // of LOST and LEFT
    const char *text; // of LOST and LEFT: a description, never nullptr. Printable ASCII only
} tw_net_event;

// Totals since joining, across resumes. Bytes are those on the wire, with IP and UDP headers and retransmissions.
typedef struct {
    uint64_t bytes_sent, bytes_received;
    uint64_t datagrams_sent, datagrams_received;
    uint64_t datagrams_lost;     // inbound, from gaps in their counters
    uint64_t datagrams_rejected; // altered, replayed or malformed
} tw_net_traffic;

typedef struct {
    tw_net_traffic traffic;
    double round_trip;   // seconds, smoothed; 0 until measured
    size_t queued_bytes; // reliable bytes not yet acknowledged
} tw_net_stats;
