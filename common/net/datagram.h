// The datagram kinds, and the encryption of those after the handshake. docs/security.md has the layouts.
#pragma once

#include "net/net.h"

// The high four bits of the first byte. The values are part of the wire format.
typedef enum : uint8_t {
    TW_DATAGRAM_REQUEST = 1, // the first three are the handshake
    TW_DATAGRAM_RESPONSE,
    TW_DATAGRAM_REFUSAL,
    TW_DATAGRAM_HELLO, // this and the rest are encrypted
    TW_DATAGRAM_MESSAGE,
    TW_DATAGRAM_ENET,
    TW_DATAGRAM_PING,
    TW_DATAGRAM_PONG,
    TW_DATAGRAM_CHALLENGE, // sent to a player's new address, which echoes it
    TW_DATAGRAM_DISCONNECT,
} tw_datagram_kind;

constexpr int TW_DATAGRAM_MAX_SIZE = 1200;
constexpr int TW_DATAGRAM_HEADER_SIZE = 5;
constexpr int TW_DATAGRAM_OVERHEAD = TW_DATAGRAM_HEADER_SIZE + TW_NOISE_TAG_SIZE;
constexpr int TW_DATAGRAM_MAX_PAYLOAD_SIZE = TW_DATAGRAM_MAX_SIZE - TW_DATAGRAM_OVERHEAD;
constexpr int TW_DATAGRAM_MAX_SESSIONS = 4096;
constexpr int TW_IP_UDP_HEADER_SIZE = 28;
constexpr int TW_REPLAY_WINDOW = 1024;

// A ping has two fields, in microseconds: the client's clock, which a pong returns, and its smoothed round trip.
constexpr int TW_PING_FIELD_SIZE = 4;
constexpr int TW_PING_SIZE = 2 * TW_PING_FIELD_SIZE;

static_assert(TW_DATAGRAM_OVERHEAD + TW_IP_UDP_HEADER_SIZE == TW_NET_OVERHEAD, "net.h states the overhead");

typedef struct {
    size_t size;
    uint8_t bytes[TW_DATAGRAM_MAX_SIZE];
} tw_datagram;

// Both require a datagram of at least TW_DATAGRAM_OVERHEAD bytes.
static inline tw_datagram_kind tw_datagram_get_kind(const uint8_t *datagram)
{
    return (tw_datagram_kind)(datagram[0] >> 4);
}

static inline uint16_t tw_datagram_get_session_index(const uint8_t *datagram)
{
    return (uint16_t)((datagram[0] & 15) << 8 | datagram[1]);
}

// The keys and counters of one connection.
typedef struct {
    uint16_t index; // of the server's session slot
    tw_key send_key, receive_key;
    uint64_t next_send_counter;
    uint64_t next_receive_counter; // one more than the highest counter received
    uint64_t received_count;
    uint64_t replay_window[TW_REPLAY_WINDOW / 64]; // a circular bitmap of received counters
} tw_net_session;

// Returns the counter that it consumed.
uint64_t tw_datagram_write_header(tw_net_session *session, tw_datagram_kind kind,
                                  uint8_t header[TW_DATAGRAM_HEADER_SIZE]);
// `size` is at most TW_DATAGRAM_MAX_PAYLOAD_SIZE.
void tw_datagram_seal(tw_net_session *session, tw_datagram_kind kind, const void *payload, size_t size,
                      tw_datagram *sealed);
// False if the datagram is altered, replayed, too old or for another session, and then the session is unchanged.
[[nodiscard]] bool tw_datagram_open(tw_net_session *session, const uint8_t *datagram, size_t size,
                                    tw_datagram *payload);

// Why a connection ends, in a disconnect or a refusal.
typedef struct {
    tw_reason reason;
    char text[TW_NET_MAX_TEXT_LENGTH + 1]; // printable ASCII, and never empty
} tw_close_cause;

constexpr int TW_CLOSE_CAUSE_MAX_SIZE = 1 + TW_NET_MAX_TEXT_LENGTH;

// `text` may be nullptr.
tw_close_cause tw_close_cause_create(tw_reason reason, const char *text);
size_t tw_close_cause_write(const tw_close_cause *cause, uint8_t bytes[TW_CLOSE_CAUSE_MAX_SIZE]);
tw_close_cause tw_close_cause_read(const uint8_t *bytes, size_t size);
