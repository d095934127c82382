// The handshake's datagrams. A client sends a request, and the server responds or refuses. The client's first
// encrypted datagram, its hello, proves that the request was not replayed and that its source address is real.
#pragma once

#include "net/datagram.h"

constexpr int TW_HANDSHAKE_REQUEST_SIZE = 256; // padded, so that no reply is larger than its request
constexpr int TW_HANDSHAKE_RESPONSE_SIZE = 91;
constexpr int TW_REQUEST_ID_SIZE = 24;

// The start of the client's ephemeral key. A refusal echoes it, so an off-path attacker cannot forge one.
typedef struct {
    uint8_t bytes[TW_REQUEST_ID_SIZE];
} tw_request_id;

// A request's plaintext fields.
typedef struct {
    uint32_t version;
    tw_credential_kind kind;
    tw_claims claims;
    tw_request_id id;
    bool has_credential; // set by the server: a key, a token, or the ticket of a player who had one
} tw_connection_request;

// The client's side.
tw_noise tw_handshake_write_request(uint32_t version, const tw_credential *credential, tw_datagram *request);
// False if it is not the response to this handshake. Otherwise the handshake is over and `noise` is wiped.
[[nodiscard]] bool tw_handshake_read_response(tw_noise *noise, const uint8_t *datagram, size_t size,
                                              tw_net_session *session, tw_credential *ticket);
[[nodiscard]] bool tw_handshake_read_refusal(const tw_datagram *request, const uint8_t *datagram, size_t size,
                                             tw_close_cause *cause);

// The server's side. False if the datagram is not a request.
[[nodiscard]] bool tw_handshake_read_request(const uint8_t *datagram, size_t size, tw_connection_request *request);
// Whether the sender has this secret. It takes under a microsecond, and comes before all of Noise's work.
[[nodiscard]] bool tw_handshake_verify_request(const uint8_t request[TW_HANDSHAKE_REQUEST_SIZE], const tw_key *secret);
// Sets the keys of `session`, whose index must already be set.
[[nodiscard]] bool tw_handshake_write_response(const uint8_t request[TW_HANDSHAKE_REQUEST_SIZE], const tw_key *secret,
                                               const tw_credential *ticket, tw_net_session *session,
                                               uint8_t response[TW_HANDSHAKE_RESPONSE_SIZE]);
void tw_handshake_write_refusal(const tw_connection_request *request, const tw_close_cause *cause,
                                tw_datagram *refusal);
