#include "net/server.h"

#include "core/assert.h"
#include "net/admission.h"

#include <math.h>
#include <string.h>

// A token bucket for each peer: several times what a client needs, including acknowledgements of a large scene.
constexpr double DATAGRAMS_PER_SECOND = 500;
constexpr double DATAGRAM_BURST = 1000;
constexpr double CHALLENGE_INTERVAL_SECONDS = 0.1;
constexpr size_t DEFAULT_MAX_QUEUED_BYTES = 1 << 20;

// A peer is PEER_LEAVING until the caller has polled its LEFT event.
typedef enum : uint8_t { PEER_FREE, PEER_CONNECTED, PEER_LOST, PEER_LEAVING } peer_state;

typedef struct {
    peer_state state;
    bool drops_messages;   // the server closed it, so its pending message events are discarded
    tw_session_slot *slot; // while it is connected
    double last_receive_time;
    double rate_limit_tokens;
    double round_trip;
    tw_address address;
    tw_credential_kind credential;
    tw_claims claims;
    tw_net_traffic traffic;
    uint64_t challenge; // the nonce that `challenged_address` must echo before the connection migrates there, or 0
    tw_address challenged_address;
    double challenge_time;
    tw_close_cause cause;
    uint64_t join_number;
} server_peer;

struct tw_net_server {
    tw_endpoint endpoint;
    tw_admission admission;
    size_t max_queued_bytes;
    double now;
    TW_ARRAY(server_peer) peers; // all max_peers of them
    uint64_t join_count;
    uint64_t departure_counts[TW_REASON_COUNT];
};

static uint32_t get_peer_index(const tw_net_server *server, const server_peer *peer)
{
    return (uint32_t)(peer - server->peers.items);
}

// Returns nullptr unless the peer is connected or lost.
static server_peer *find_active_peer(const tw_net_server *server, uint32_t index)
{
    server_peer *peer = index < server->peers.count ? &server->peers.items[index] : nullptr;
    return peer && (peer->state == PEER_CONNECTED || peer->state == PEER_LOST) ? peer : nullptr;
}

// `event` is LOST or LEFT.
static void end_connection(tw_net_server *server, server_peer *peer, tw_net_event event)
{
    if (peer->slot)
        tw_session_slot_clear(peer->slot);
    peer->slot = nullptr;
    peer->challenge = 0;
    peer->state = event.kind == TW_NET_LOST ? PEER_LOST : PEER_LEAVING;
    event.peer = get_peer_index(server, peer);
    tw_endpoint_push_event(&server->endpoint, event);
}

static void mark_peer_lost(tw_net_server *server, server_peer *peer)
{
    end_connection(server, peer, (tw_net_event){.kind = TW_NET_LOST, .reason = TW_REASON_TIMED_OUT});
}

static void remove_peer(tw_net_server *server, server_peer *peer, tw_close_cause cause)
{
    peer->cause = cause;
    server->departure_counts[cause.reason]++;
    tw_admission_revoke_peer(&server->admission, get_peer_index(server, peer));
    end_connection(server, peer, (tw_net_event){.kind = TW_NET_LEFT, .reason = cause.reason, .text = peer->cause.text});
}

static void accept_connection(tw_net_server *server, tw_session_slot *slot, const tw_datagram *hello)
{
    tw_connection *connection = &slot->connection;
    server_peer *peer = &server->peers.items[connection->peer];
    bool is_new = peer->state == PEER_FREE;
    if (is_new)
        *peer = (server_peer){
            .credential = slot->request.kind, .claims = slot->request.claims, .join_number = server->join_count++};
    else if (peer->state == PEER_CONNECTED)
        mark_peer_lost(server, peer); // the old connection timed out on the client first
    peer->state = PEER_CONNECTED;
    peer->slot = slot;
    peer->address = connection->address;
    peer->last_receive_time = server->now;
    peer->rate_limit_tokens = DATAGRAM_BURST;

    connection->traffic = &peer->traffic;
    tw_reliable_channel_open(&connection->channel, server->endpoint.host, connection);
    tw_connection_send(connection, TW_DATAGRAM_HELLO, nullptr, 0);
    tw_net_event event = {is_new ? TW_NET_JOINED : TW_NET_RESUMED, connection->peer, .data = hello->bytes,
                          .size = hello->size};
    tw_endpoint_push_event(&server->endpoint, event);
}

// A source address can be spoofed, so a connection migrates only to an address that has echoed a nonce.
static void send_challenge(tw_net_server *server, server_peer *peer, tw_address source)
{
    if (peer->challenge != 0 && server->now - peer->challenge_time < CHALLENGE_INTERVAL_SECONDS)
        return;
    if (peer->challenge == 0 || !tw_address_is_equal(peer->challenged_address, source))
        peer->challenge = tw_generate_nonce() | 1;
    peer->challenged_address = source;
    peer->challenge_time = server->now;
    tw_datagram sealed;
    tw_datagram_seal(&peer->slot->connection.session, TW_DATAGRAM_CHALLENGE, &peer->challenge, sizeof peer->challenge,
                     &sealed);
    tw_endpoint_send(&server->endpoint, source, sealed.bytes, sealed.size);
}

static bool receive_from_peer(tw_net_server *server, server_peer *peer, tw_address source, tw_datagram_kind kind,
                              const tw_datagram *payload)
{
    tw_connection *connection = &peer->slot->connection;
    double refill = (server->now - peer->last_receive_time) * DATAGRAMS_PER_SECOND;
    peer->rate_limit_tokens = fmin(peer->rate_limit_tokens + refill, DATAGRAM_BURST);
    peer->last_receive_time = server->now;
    if (peer->rate_limit_tokens < 1 && kind != TW_DATAGRAM_DISCONNECT)
        return false;
    peer->rate_limit_tokens--;

    if (kind == TW_DATAGRAM_CHALLENGE && peer->challenge != 0 && payload->size == sizeof peer->challenge &&
        memcmp(payload->bytes, &peer->challenge, payload->size) == 0) {
        peer->address = connection->address = peer->challenged_address;
        peer->challenge = 0;
    } else if (!tw_address_is_equal(source, peer->address)) {
        send_challenge(server, peer, source);
    }

    switch (kind) {
    case TW_DATAGRAM_CHALLENGE:
        return true;
    case TW_DATAGRAM_HELLO: // a retransmission, so the reply was lost
        tw_connection_send(connection, TW_DATAGRAM_HELLO, nullptr, 0);
        return true;
    case TW_DATAGRAM_PING:
        if (payload->size != TW_PING_SIZE)
            return false;
        peer->round_trip =
            (double)tw_load_little_endian(payload->bytes + TW_PING_FIELD_SIZE, TW_PING_FIELD_SIZE) * 1e-6;
        tw_connection_send(connection, TW_DATAGRAM_PONG, payload->bytes, TW_PING_FIELD_SIZE);
        return true;
    case TW_DATAGRAM_DISCONNECT:
        // A client may not report a reason that only the server decides, such as banned or full.
        tw_close_cause cause = tw_close_cause_read(payload->bytes, payload->size);
        if (cause.reason != TW_REASON_BAD_MESSAGE && cause.reason != TW_REASON_TOO_SLOW)
            cause.reason = TW_REASON_LEFT;
        remove_peer(server, peer, cause);
        return true;
    default:
        return tw_connection_deliver(connection, kind, payload);
    }
}

static bool receive_datagram(void *owner, tw_address source, const uint8_t *datagram, size_t size)
{
    tw_net_server *server = owner;
    tw_datagram_kind kind = tw_datagram_get_kind(datagram);
    if (kind == TW_DATAGRAM_REQUEST)
        return tw_admission_receive_request(&server->admission, source, datagram, size);
    if (tw_datagram_get_session_index(datagram) >= server->admission.slot_count)
        return false;
    tw_session_slot *slot = &server->admission.slots[tw_datagram_get_session_index(datagram)];
    if (slot->state == TW_SLOT_FREE)
        return kind == TW_DATAGRAM_DISCONNECT; // its redundant copies are expected

    tw_datagram payload;
    if (!tw_connection_decrypt(&slot->connection, datagram, size, &payload))
        return false;
    if (slot->state == TW_SLOT_ESTABLISHED)
        return receive_from_peer(server, &server->peers.items[slot->connection.peer], source, kind, &payload);
    if (kind != TW_DATAGRAM_HELLO || payload.size > TW_NET_MAX_HELLO_SIZE)
        return false;
    if (tw_admission_complete_handshake(&server->admission, slot))
        accept_connection(server, slot, &payload);
    return true;
}

static void handle_channel_error(void *owner, tw_connection *connection, tw_reason reason)
{
    tw_net_server *server = owner;
    server_peer *peer = &server->peers.items[connection->peer];
    if (reason == TW_REASON_TOO_SLOW && server->now - peer->last_receive_time > TW_NET_IDLE_TIMEOUT)
        mark_peer_lost(server, peer);
    else
        tw_net_server_close_peer(server, connection->peer, reason, nullptr);
}

tw_net_server *tw_net_server_create(const tw_net_server_options *options, tw_error *error)
{
    uint32_t max_peers = options->max_peers ? options->max_peers : TW_NET_DEFAULT_MAX_PEERS;
    if (max_peers > TW_NET_MAX_PEERS) {
        tw_fail(error, "one server holds at most %d players, not %u", TW_NET_MAX_PEERS, max_peers);
        return nullptr;
    }
    tw_net_server *server = TW_NEW(tw_net_server, 1);
    tw_endpoint_options endpoint = {.address = options->address,
                                    .max_channels = max_peers,
                                    .max_message_size = TW_NET_MAX_SIZE_TO_SERVER,
                                    .socket_buffer_size = TW_NET_SOCKET_BUFFER_SIZE,
                                    .owner = server,
                                    .on_datagram = receive_datagram,
                                    .on_channel_error = handle_channel_error};
    if (!tw_endpoint_open(&server->endpoint, &endpoint, error)) {
        free(server);
        return nullptr;
    }
    if (options->uses_send_thread)
        server->endpoint.send_thread = tw_send_thread_create(server->endpoint.host->socket);
    server->max_queued_bytes = options->max_queued_bytes ? options->max_queued_bytes : DEFAULT_MAX_QUEUED_BYTES;
    server->peers = (typeof(server->peers)){TW_NEW(server_peer, max_peers), max_peers, max_peers};
    server->admission = (tw_admission){&server->endpoint,
                                       options->version,
                                       max_peers,
                                       .has_key = options->key,
                                       .is_public = options->is_public,
                                       .key = options->key ? *options->key : (tw_key){}};
    tw_admission_init(&server->admission);
    return server;
}

void tw_net_server_destroy(tw_net_server *server)
{
    if (!server)
        return;
    tw_send_thread_destroy(server->endpoint.send_thread); // first, so that the disconnects are sent last
    for (uint32_t index = 0; index < server->peers.count; index++)
        tw_net_server_close_peer(server, index, TW_REASON_SHUTTING_DOWN, nullptr);
    tw_endpoint_close(&server->endpoint);
    tw_admission_clear(&server->admission);
    free(server->peers.items);
    free(server);
}

tw_address tw_net_server_get_address(const tw_net_server *server)
{
    return server->endpoint.options.address;
}

tw_admission *tw_net_server_get_admission(tw_net_server *server)
{
    return &server->admission;
}

void tw_net_server_receive(tw_net_server *server, double now, uint64_t unix_time)
{
    server->now = now;
    tw_admission_update(&server->admission, now, unix_time);
    tw_endpoint_receive(&server->endpoint, now);
    TW_EACH (peer, server->peers) {
        double idle_time = now - peer->last_receive_time;
        if (peer->state == PEER_CONNECTED && idle_time > TW_NET_IDLE_TIMEOUT)
            mark_peer_lost(server, peer);
        else if (peer->state == PEER_LOST && idle_time > TW_NET_IDLE_TIMEOUT + TW_NET_RESUME_TIMEOUT)
            remove_peer(server, peer, tw_close_cause_create(TW_REASON_TIMED_OUT, nullptr));
    }
}

bool tw_net_server_poll_event(tw_net_server *server, tw_net_event *event)
{
    while (tw_endpoint_poll_event(&server->endpoint, event)) {
        server_peer *peer = &server->peers.items[event->peer];
        if (event->kind == TW_NET_LEFT) {
            peer->state = PEER_FREE;
            tw_admission_release_peer(&server->admission, event->peer);
        }
        if (event->kind != TW_NET_MESSAGE || !peer->drops_messages)
            return true;
    }
    return false;
}

bool tw_net_server_send(tw_net_server *server, uint32_t index, tw_delivery delivery, const void *data, size_t size)
{
    server_peer *peer = find_active_peer(server, index);
    if (!peer || !peer->slot)
        return false;
    tw_connection *connection = &peer->slot->connection;
    if (!tw_connection_send_message(connection, delivery, data, size, TW_NET_MAX_SIZE_TO_CLIENT))
        return false;
    if (delivery == TW_UNRELIABLE ||
        connection->channel.queued_bytes <= connection->channel.largest_message_size + server->max_queued_bytes)
        return true;
    tw_net_server_close_peer(server, index, TW_REASON_TOO_SLOW, nullptr);
    return false;
}

void tw_net_server_prefetch_peer(const tw_net_server *server, uint32_t index)
{
    const server_peer *peer = find_active_peer(server, index);
    if (peer && peer->slot)
        tw_prefetch(&peer->slot->connection, sizeof(tw_connection));
}

void tw_net_server_flush(tw_net_server *server, double now)
{
    TW_EACH (peer, server->peers)
        if (peer->slot)
            server->endpoint.has_unsent_segments |= tw_reliable_channel_fill_window(&peer->slot->connection.channel);
    tw_endpoint_flush(&server->endpoint, now);
}

void tw_net_server_close_peer(tw_net_server *server, uint32_t index, tw_reason reason, const char *text)
{
    if (index < server->peers.count)
        server->peers.items[index].drops_messages = true;
    server_peer *peer = find_active_peer(server, index);
    if (!peer)
        return;
    tw_close_cause cause = tw_close_cause_create(reason, text);
    if (peer->slot)
        tw_connection_send_disconnect(&peer->slot->connection, &cause);
    remove_peer(server, peer, cause);
}

void tw_net_server_ban_peer(tw_net_server *server, uint32_t index, const char *text)
{
    const server_peer *peer = find_active_peer(server, index);
    if (!peer)
        return;
    tw_ban ban = {.player = peer->claims.player, .host = peer->address.host};
    TW_PUSH(server->admission.bans, ban);
    TW_EACH (other, server->peers)
        if (tw_ban_matches(ban, other->claims, other->address))
            tw_net_server_close_peer(server, get_peer_index(server, other), TW_REASON_BANNED, text);
}

void tw_net_server_clear_bans(tw_net_server *server)
{
    server->admission.bans.count = 0;
}

void tw_net_server_set_refusal_reason(tw_net_server *server, tw_reason reason)
{
    TW_ASSERT(reason < TW_REASON_COUNT);
    server->admission.refusal_reason = reason;
}

tw_net_peer tw_net_server_get_peer(const tw_net_server *server, uint32_t index)
{
    if (index >= server->peers.count)
        return (tw_net_peer){};
    const server_peer *peer = &server->peers.items[index];
    tw_net_stats stats = {peer->traffic, peer->round_trip,
                          peer->slot ? peer->slot->connection.channel.queued_bytes : 0};
    return (tw_net_peer){
        peer->state == PEER_CONNECTED, peer->address, peer->credential, peer->claims, stats, peer->join_number};
}

tw_net_server_stats tw_net_server_get_stats(const tw_net_server *server)
{
    tw_net_server_stats stats = {.traffic = server->endpoint.traffic,
                                 .peers = server->admission.peer_count,
                                 .handshakes = server->admission.handshakes.count,
                                 .socket_buffer_size = server->endpoint.options.socket_buffer_size};
    memcpy(stats.refusals, server->admission.refusal_counts, sizeof stats.refusals);
    memcpy(stats.departures, server->departure_counts, sizeof stats.departures);
    return stats;
}
