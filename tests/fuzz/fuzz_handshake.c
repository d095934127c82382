// A server and a client on loopback. The input is a script of steps, each an action, a length and that many bytes.
// Some actions sign or seal their bytes first, as a peer that has the key could, so that they get past the cipher.
#include "net/admission.h"
#include "net/client.h"
#include "net/server.h"

#include <string.h>

enum {
    RAW_TO_SERVER,
    RAW_TO_CLIENT,
    SEALED_TO_SERVER,
    SEALED_TO_CLIENT,
    REQUEST,
    REFUSAL,
    WAIT,
    SEND_MESSAGE,
    ACTION_COUNT
};
constexpr int MAX_STEPS = 40;

static const tw_key key = {{1}};

typedef struct {
    tw_net_server *server;
    tw_admission *admission;
    tw_net_client *client;
    tw_address client_address;
    double now;
} connection_pair;

static void check_event(const tw_net_event *event)
{
    for (const char *character = event->text; *character; character++)
        if (*character < ' ' || *character > '~')
            abort();
    if (event->reason >= TW_REASON_COUNT)
        abort();
    free(tw_duplicate(event->data, event->size, 1)); // so that AddressSanitizer checks its extent
}

static void step_pair(connection_pair *pair)
{
    tw_net_event event;
    tw_net_server_receive(pair->server, pair->now, 1000);
    while (tw_net_server_poll_event(pair->server, &event))
        check_event(&event);
    tw_net_server_flush(pair->server, pair->now);
    tw_net_client_receive(pair->client, pair->now);
    while (tw_net_client_poll_event(pair->client, &event))
        check_event(&event);
    tw_net_client_flush(pair->client, pair->now);
}

static void send_raw(const connection_pair *pair, bool to_server, const uint8_t *bytes, size_t size)
{
    tw_socket socket = to_server ? tw_net_client_get_socket(pair->client) : pair->admission->endpoint->host->socket;
    tw_address destination = to_server ? tw_net_server_get_address(pair->server) : pair->client_address;
    tw_udp_send(socket, (tw_udp_packet){destination, bytes, size});
}

static void send_sealed(const connection_pair *pair, bool to_server, const uint8_t *bytes, size_t size)
{
    tw_session_slot *slot = pair->admission->slots, *end = slot + pair->admission->slot_count;
    while (slot < end && (slot->state != TW_SLOT_ESTABLISHED || slot->connection.peer != 0))
        slot++;
    if (slot == end || size == 0)
        return;
    tw_net_session *own = &slot->connection.session;
    tw_net_session as_client = {
        .index = own->index, .send_key = own->receive_key, .next_send_counter = own->next_receive_counter};
    tw_datagram sealed;
    tw_datagram_seal(to_server ? &as_client : own, (tw_datagram_kind)(bytes[0] % 16), bytes + 1, size - 1, &sealed);
    send_raw(pair, to_server, sealed.bytes, sealed.size);
}

static void send_request(const connection_pair *pair, const uint8_t *bytes, size_t size)
{
    uint8_t fields[2 + TW_CLAIMS_SIZE] = {};
    memcpy(fields, bytes, size < sizeof fields ? size : sizeof fields);
    tw_credential credential = {.kind = (tw_credential_kind)fields[1], .claims = tw_claims_read(fields + 2)};
    if (credential.kind == TW_CREDENTIAL_TOKEN)
        credential.secret = tw_token_derive_secret(&key, credential.claims);
    else if (credential.kind == TW_CREDENTIAL_TICKET)
        credential = tw_admission_derive_ticket(pair->admission, pair->admission->reservations[0].ticket_serial);
    else if (credential.kind != TW_CREDENTIAL_NONE)
        credential.secret = key;
    tw_datagram request;
    tw_handshake_write_request(fields[0], &credential, &request);
    send_raw(pair, true, request.bytes, request.size);
}

static void read_refusal(const uint8_t *bytes, size_t size)
{
    tw_close_cause cause;
    if (tw_handshake_read_refusal(&(tw_datagram){}, bytes, size, &cause))
        check_event(&(tw_net_event){.reason = cause.reason, .text = cause.text});
}

static void run_action(connection_pair *pair, int action, const uint8_t *bytes, size_t size)
{
    if (action == RAW_TO_SERVER || action == RAW_TO_CLIENT)
        send_raw(pair, action == RAW_TO_SERVER, bytes, size);
    else if (action == SEALED_TO_SERVER || action == SEALED_TO_CLIENT)
        send_sealed(pair, action == SEALED_TO_SERVER, bytes, size);
    else if (action == REQUEST)
        send_request(pair, bytes, size);
    else if (action == REFUSAL)
        read_refusal(bytes, size);
    else if (action == WAIT)
        pair->now += (double)(size * size) / 16;
    else if (tw_net_client_send(pair->client, TW_RELIABLE, bytes, size))
        tw_net_server_send(pair->server, 0, TW_RELIABLE, bytes, size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    connection_pair pair = {.now = 1};
    tw_net_server_options server_options = {
        .address.host = TW_LOOPBACK, .max_peers = 2, .key = &key, .is_public = true};
    pair.server = tw_net_server_create(&server_options, nullptr);
    pair.admission = tw_net_server_get_admission(pair.server);
    tw_net_client_options client_options = {tw_net_server_get_address(pair.server),
                                            .credential = tw_credential_from_key(&key)};
    pair.client = tw_net_client_create(&client_options, nullptr);
    for (int turn = 0; turn < 3; turn++)
        step_pair(&pair);
    pair.client_address = tw_net_server_get_peer(pair.server, 0).address;

    for (int step = 0; step < MAX_STEPS && size >= 2; step++) {
        size_t length = data[1] + (size_t)(data[0] >> 7) * 256;
        length = length < size - 2 ? length : size - 2;
        run_action(&pair, data[0] % ACTION_COUNT, data + 2, length);
        step_pair(&pair);
        data += 2 + length;
        size -= 2 + length;
    }
    tw_net_client_destroy(pair.client);
    tw_net_server_destroy(pair.server);
    return 0;
}
