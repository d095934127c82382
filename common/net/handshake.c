#include "net/handshake.h"

#include <sodium.h>
#include <string.h>

// Offsets in a request. Everything before REQUEST_NOISE is Noise's prologue. So that any two versions can report a
// mismatch, the offsets of the version and the id, and the format of a refusal, must never change.
constexpr int REQUEST_VERSION = 9;
constexpr int REQUEST_KIND = REQUEST_VERSION + 4;
constexpr int REQUEST_CLAIMS = REQUEST_KIND + 1;
constexpr int REQUEST_NOISE = REQUEST_CLAIMS + TW_CLAIMS_SIZE;
constexpr int MAC_SIZE = 16;
constexpr int REQUEST_MAC = TW_HANDSHAKE_REQUEST_SIZE - MAC_SIZE;

// Offsets in a response's payload.
constexpr int PAYLOAD_SERIAL = 2;
constexpr int PAYLOAD_SECRET = PAYLOAD_SERIAL + 8;
constexpr int PAYLOAD_SIZE = PAYLOAD_SECRET + TW_KEY_SIZE;

constexpr int REFUSAL_CAUSE = 1 + TW_REQUEST_ID_SIZE;

static_assert(TW_HANDSHAKE_RESPONSE_SIZE == 1 + TW_NOISE_OVERHEAD + PAYLOAD_SIZE, "handshake.h states the size");
static_assert(REFUSAL_CAUSE + TW_CLOSE_CAUSE_MAX_SIZE <= TW_HANDSHAKE_REQUEST_SIZE,
              "a refusal must not amplify a flood");

static const uint8_t request_magic[REQUEST_VERSION] = {
    TW_DATAGRAM_REQUEST << 4, 't', 'i', 'd', 'e', 'w', 'i', 'r', 'e'};

// Like WireGuard's mac1, this lets the server drop an unauthenticated request at the cost of one hash. The
// purpose string is part of the wire format.
static tw_key compute_mac(const uint8_t *request, const tw_key *secret)
{
    return tw_key_derive(secret, "tidewire knock", request, REQUEST_MAC);
}

tw_noise tw_handshake_write_request(uint32_t version, const tw_credential *credential, tw_datagram *request)
{
    *request = (tw_datagram){.size = TW_HANDSHAKE_REQUEST_SIZE};
    memcpy(request->bytes, request_magic, sizeof request_magic);
    tw_store_little_endian(request->bytes + REQUEST_VERSION, 4, version);
    request->bytes[REQUEST_KIND] = (uint8_t)credential->kind;
    tw_claims_write(credential->claims, request->bytes + REQUEST_CLAIMS);

    tw_key ephemeral = tw_key_generate();
    tw_noise noise = tw_noise_start(true, &credential->secret, &ephemeral, request->bytes, REQUEST_NOISE);
    sodium_memzero(&ephemeral, sizeof ephemeral);
    tw_noise_write(&noise, nullptr, 0, request->bytes + REQUEST_NOISE);
    tw_key mac = compute_mac(request->bytes, &credential->secret);
    memcpy(request->bytes + REQUEST_MAC, mac.bytes, MAC_SIZE);
    return noise;
}

bool tw_handshake_read_request(const uint8_t *datagram, size_t size, tw_connection_request *request)
{
    if (size != TW_HANDSHAKE_REQUEST_SIZE || memcmp(datagram, request_magic, sizeof request_magic) != 0)
        return false;
    request->version = (uint32_t)tw_load_little_endian(datagram + REQUEST_VERSION, 4);
    request->kind = (tw_credential_kind)datagram[REQUEST_KIND];
    request->claims = tw_claims_read(datagram + REQUEST_CLAIMS);
    memcpy(request->id.bytes, datagram + REQUEST_NOISE, TW_REQUEST_ID_SIZE);
    return true;
}

bool tw_handshake_verify_request(const uint8_t request[TW_HANDSHAKE_REQUEST_SIZE], const tw_key *secret)
{
    tw_key mac = compute_mac(request, secret);
    return crypto_verify_16(request + REQUEST_MAC, mac.bytes) == 0;
}

bool tw_handshake_write_response(const uint8_t request[TW_HANDSHAKE_REQUEST_SIZE], const tw_key *secret,
                                 const tw_credential *ticket, tw_net_session *session,
                                 uint8_t response[TW_HANDSHAKE_RESPONSE_SIZE])
{
    uint8_t payload[PAYLOAD_SIZE];
    tw_store_little_endian(payload, 2, session->index);
    tw_store_little_endian(payload + PAYLOAD_SERIAL, 8, ticket->claims.serial);
    memcpy(payload + PAYLOAD_SECRET, ticket->secret.bytes, TW_KEY_SIZE);

    tw_key ephemeral = tw_key_generate();
    tw_noise noise = tw_noise_start(false, secret, &ephemeral, request, REQUEST_NOISE);
    sodium_memzero(&ephemeral, sizeof ephemeral);
    response[0] = TW_DATAGRAM_RESPONSE << 4;
    if (!tw_noise_read(&noise, request + REQUEST_NOISE, nullptr, 0) ||
        !tw_noise_write(&noise, payload, PAYLOAD_SIZE, response + 1))
        return false;
    tw_noise_split(&noise, &session->send_key, &session->receive_key);
    return true;
}

bool tw_handshake_read_response(tw_noise *noise, const uint8_t *datagram, size_t size, tw_net_session *session,
                                tw_credential *ticket)
{
    uint8_t payload[PAYLOAD_SIZE];
    if (size != TW_HANDSHAKE_RESPONSE_SIZE || datagram[0] != TW_DATAGRAM_RESPONSE << 4 ||
        !tw_noise_read(noise, datagram + 1, payload, PAYLOAD_SIZE))
        return false;
    *session = (tw_net_session){.index = (uint16_t)(tw_load_little_endian(payload, 2) % TW_DATAGRAM_MAX_SESSIONS)};
    tw_noise_split(noise, &session->send_key, &session->receive_key);
    *ticket = (tw_credential){.kind = TW_CREDENTIAL_TICKET,
                              .claims.serial = tw_load_little_endian(payload + PAYLOAD_SERIAL, 8)};
    memcpy(ticket->secret.bytes, payload + PAYLOAD_SECRET, TW_KEY_SIZE);
    return true;
}

void tw_handshake_write_refusal(const tw_connection_request *request, const tw_close_cause *cause, tw_datagram *refusal)
{
    refusal->bytes[0] = TW_DATAGRAM_REFUSAL << 4;
    memcpy(refusal->bytes + 1, request->id.bytes, TW_REQUEST_ID_SIZE);
    refusal->size = REFUSAL_CAUSE + tw_close_cause_write(cause, refusal->bytes + REFUSAL_CAUSE);
}

bool tw_handshake_read_refusal(const tw_datagram *request, const uint8_t *datagram, size_t size, tw_close_cause *cause)
{
    if (size <= REFUSAL_CAUSE || datagram[0] != TW_DATAGRAM_REFUSAL << 4 ||
        sodium_memcmp(datagram + 1, request->bytes + REQUEST_NOISE, TW_REQUEST_ID_SIZE) != 0)
        return false;
    *cause = tw_close_cause_read(datagram + REFUSAL_CAUSE, size - REFUSAL_CAUSE);
    return true;
}
