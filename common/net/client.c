#include "net/client.h"

#include "core/assert.h"
#include "net/connection.h"
#include "net/handshake.h"

#include <math.h>
#include <sodium.h>
#include <string.h>

constexpr int MAX_QUEUED_BYTES = 64 << 10;
constexpr int INITIAL_PING_COUNT = 4;

// In seconds.
constexpr double DEFAULT_JOIN_TIMEOUT = 10;
constexpr double ROUND_TRIP_SLACK = 0.1;
constexpr double RETRANSMIT_INTERVAL = 0.2;
constexpr double ATTEMPT_TIMEOUT = 3;
constexpr double PING_INTERVAL = 1;
constexpr double INITIAL_PING_INTERVAL = 0.1;

typedef enum { NEW, SENDING_REQUEST, SENDING_HELLO, CONNECTED, CLOSED } connection_state;

struct tw_net_client {
    tw_endpoint endpoint;
    tw_connection connection;
    tw_net_client_options options;
    uint8_t hello[TW_NET_MAX_HELLO_SIZE];
    tw_network_simulator *simulator;
    connection_state state;
    tw_noise noise;
    tw_datagram request;
    tw_credential ticket;
    bool has_joined;
    bool is_resuming; // the caller has received JOINED for the ticket's peer index
    double now, last_receive_time;
    double deadline, attempt_deadline; // for connecting, and for this handshake
    double next_send_time;             // of a request, a hello or a ping
    double round_trip;
    uint32_t pong_count;
    tw_close_cause cause;
};

static void push_event(tw_net_client *client, tw_net_event_kind kind, tw_reason reason, const char *text)
{
    tw_endpoint_push_event(&client->endpoint, (tw_net_event){.kind = kind, .reason = reason, .text = text});
}

static void end_connection(tw_net_client *client, tw_close_cause cause)
{
    tw_reliable_channel_close(&client->connection.channel);
    client->state = CLOSED;
    client->cause = cause;
    push_event(client, TW_NET_LEFT, cause.reason, client->cause.text);
}

// A ticket takes precedence: the server may have admitted this client and consumed its token, and the reply been lost.
static void start_handshake(tw_net_client *client)
{
    const tw_credential *credential = client->ticket.kind ? &client->ticket : &client->options.credential;
    client->noise = tw_handshake_write_request(client->options.version, credential, &client->request);
    client->state = SENDING_REQUEST;
    client->next_send_time = client->now;
    client->attempt_deadline = client->now + ATTEMPT_TIMEOUT;
}

static void start_reconnecting(tw_net_client *client)
{
    tw_reliable_channel_close(&client->connection.channel);
    push_event(client, TW_NET_LOST, TW_REASON_TIMED_OUT, "the server has stopped answering");
    client->deadline = client->now + TW_NET_RESUME_TIMEOUT;
    start_handshake(client);
}

static void receive_refusal(tw_net_client *client, tw_close_cause cause)
{
    if (cause.reason != TW_REASON_TICKET_UNKNOWN || !client->ticket.kind) {
        end_connection(client, cause);
        return;
    }
    client->ticket = (tw_credential){};
    client->is_resuming = false;
    start_handshake(client);
}

static bool receive_handshake_reply(tw_net_client *client, const uint8_t *datagram, size_t size)
{
    tw_close_cause cause;
    if (tw_handshake_read_refusal(&client->request, datagram, size, &cause)) {
        receive_refusal(client, cause);
        return true;
    }
    if (!tw_handshake_read_response(&client->noise, datagram, size, &client->connection.session, &client->ticket))
        return false;
    client->state = SENDING_HELLO;
    client->next_send_time = client->now;
    client->attempt_deadline = client->now + ATTEMPT_TIMEOUT;
    return true;
}

static void complete_handshake(tw_net_client *client)
{
    tw_reliable_channel_open(&client->connection.channel, client->endpoint.host, &client->connection);
    push_event(client, client->is_resuming ? TW_NET_RESUMED : TW_NET_JOINED, TW_REASON_NONE, nullptr);
    client->state = CONNECTED;
    client->has_joined = client->is_resuming = true;
    client->next_send_time = client->now;
    client->pong_count = 0;
}

static uint32_t convert_to_microseconds(double seconds)
{
    return (uint32_t)llround(seconds * 1e6);
}

static void receive_pong(tw_net_client *client, const tw_datagram *pong)
{
    uint32_t sent_time = (uint32_t)tw_load_little_endian(pong->bytes, TW_PING_FIELD_SIZE);
    double sample = (convert_to_microseconds(client->now) - sent_time) * 1e-6;
    if (sample > TW_NET_IDLE_TIMEOUT)
        return;
    // Clamps outliers: a ping that was delayed by a stall does not reflect the later round trip.
    if (client->pong_count > 0)
        sample = fmin(sample, 2 * client->round_trip + ROUND_TRIP_SLACK);
    client->pong_count += client->pong_count < INITIAL_PING_COUNT;
    client->round_trip += (sample - client->round_trip) / client->pong_count;
}

// The source is ignored, because a multihomed server may reply from any of its addresses.
static bool receive_datagram(void *owner, tw_address, const uint8_t *datagram, size_t size)
{
    tw_net_client *client = owner;
    tw_datagram_kind kind = tw_datagram_get_kind(datagram);
    tw_datagram payload;
    if (client->state == SENDING_REQUEST)
        return receive_handshake_reply(client, datagram, size);
    if (client->state == NEW || client->state == CLOSED)
        return client->state == CLOSED;
    if (!tw_connection_decrypt(&client->connection, datagram, size, &payload))
        return false;

    client->last_receive_time = client->now;
    if (kind == TW_DATAGRAM_DISCONNECT) {
        tw_close_cause cause = tw_close_cause_read(payload.bytes, payload.size);
        if (client->state == SENDING_HELLO)
            receive_refusal(client, cause);
        else
            end_connection(client, cause);
        return true;
    }
    if (client->state == SENDING_HELLO)
        complete_handshake(client);
    if (kind == TW_DATAGRAM_PONG && payload.size == TW_PING_FIELD_SIZE)
        receive_pong(client, &payload);
    else if (kind == TW_DATAGRAM_CHALLENGE)
        tw_connection_send(&client->connection, kind, payload.bytes, payload.size);
    else if (kind != TW_DATAGRAM_HELLO)
        return tw_connection_deliver(&client->connection, kind, &payload);
    return true;
}

static void handle_channel_error(void *owner, tw_connection *, tw_reason reason)
{
    if (reason == TW_REASON_TOO_SLOW)
        start_reconnecting(owner);
    else
        tw_net_client_close(owner, reason, nullptr);
}

tw_net_client *tw_net_client_create(const tw_net_client_options *options, tw_error *error)
{
    TW_ASSERT(options->hello_size <= TW_NET_MAX_HELLO_SIZE);
    if (options->server.port == 0) {
        tw_fail(error, "a server's port cannot be 0");
        return nullptr;
    }
    tw_net_client *client = TW_NEW(tw_net_client, 1);
    client->options = *options;
    if (options->hello_size > 0)
        memcpy(client->hello, options->hello, options->hello_size);
    // A server bound to every interface reports 0.0.0.0, which for a client means loopback.
    tw_address server = {options->server.host ? options->server.host : TW_LOOPBACK, options->server.port};
    if (!tw_network_conditions_are_ideal(&options->conditions)) {
        client->simulator = tw_network_simulator_create(server, &options->conditions, error);
        if (!client->simulator) {
            free(client);
            return nullptr;
        }
        server = tw_network_simulator_get_address(client->simulator);
    }
    client->connection = (tw_connection){&client->endpoint, .address = server};
    tw_endpoint_options endpoint = {.address = tw_address_get_bind_address(server),
                                    .max_channels = 1,
                                    .max_message_size = TW_NET_MAX_SIZE_TO_CLIENT,
                                    .owner = client,
                                    .on_datagram = receive_datagram,
                                    .on_channel_error = handle_channel_error};
    if (!tw_endpoint_open(&client->endpoint, &endpoint, error)) {
        tw_network_simulator_destroy(client->simulator);
        free(client);
        return nullptr;
    }
    return client;
}

void tw_net_client_destroy(tw_net_client *client)
{
    if (!client)
        return;
    tw_net_client_close(client, TW_REASON_LEFT, nullptr);
    tw_network_simulator_destroy(client->simulator);
    tw_endpoint_close(&client->endpoint);
    sodium_memzero(client, sizeof *client);
    free(client);
}

tw_socket tw_net_client_get_socket(const tw_net_client *client)
{
    return client->endpoint.host->socket;
}

void tw_net_client_receive(tw_net_client *client, double now)
{
    // After such a pause the server has timed out, even if old datagrams are still queued here.
    bool was_suspended = now - client->now > TW_NET_IDLE_TIMEOUT && client->state == CONNECTED;
    client->now = now;
    if (client->simulator)
        tw_network_simulator_update(client->simulator, now);
    tw_endpoint_receive(&client->endpoint, now);

    bool is_joining = client->state == SENDING_REQUEST || client->state == SENDING_HELLO;
    if (client->state == CONNECTED && (was_suspended || now - client->last_receive_time > TW_NET_IDLE_TIMEOUT))
        start_reconnecting(client);
    else if (is_joining && now > client->deadline)
        end_connection(client,
                       tw_close_cause_create(client->has_joined ? TW_REASON_TIMED_OUT : TW_REASON_NO_ANSWER, nullptr));
    else if (is_joining && now > client->attempt_deadline)
        start_handshake(client);
}

bool tw_net_client_poll_event(tw_net_client *client, tw_net_event *event)
{
    return tw_endpoint_poll_event(&client->endpoint, event);
}

bool tw_net_client_send(tw_net_client *client, tw_delivery delivery, const void *data, size_t size)
{
    if (client->state != CONNECTED ||
        (delivery == TW_RELIABLE && client->connection.channel.queued_bytes >= MAX_QUEUED_BYTES))
        return false;
    return tw_connection_send_message(&client->connection, delivery, data, size, TW_NET_MAX_SIZE_TO_SERVER);
}

// Sends the current state's periodic datagram, and returns the interval until the next.
static double send_periodic_datagram(tw_net_client *client)
{
    if (client->state == SENDING_REQUEST) {
        tw_endpoint_send(&client->endpoint, client->connection.address, client->request.bytes, client->request.size);
        return RETRANSMIT_INTERVAL;
    }
    if (client->state == SENDING_HELLO) {
        tw_connection_send(&client->connection, TW_DATAGRAM_HELLO, client->hello, client->options.hello_size);
        return RETRANSMIT_INTERVAL;
    }
    uint8_t ping[TW_PING_SIZE];
    tw_store_little_endian(ping, TW_PING_FIELD_SIZE, convert_to_microseconds(client->now));
    tw_store_little_endian(ping + TW_PING_FIELD_SIZE, TW_PING_FIELD_SIZE, convert_to_microseconds(client->round_trip));
    tw_connection_send(&client->connection, TW_DATAGRAM_PING, ping, sizeof ping);
    return client->pong_count < INITIAL_PING_COUNT ? INITIAL_PING_INTERVAL : PING_INTERVAL;
}

void tw_net_client_flush(tw_net_client *client, double now)
{
    client->now = now;
    if (client->state == NEW) {
        client->deadline =
            now + (client->options.join_timeout > 0 ? client->options.join_timeout : DEFAULT_JOIN_TIMEOUT);
        start_handshake(client);
    }
    if (client->state != CLOSED && now >= client->next_send_time)
        client->next_send_time = now + send_periodic_datagram(client);
    if (client->state == CONNECTED)
        client->endpoint.has_unsent_segments |= tw_reliable_channel_fill_window(&client->connection.channel);
    tw_endpoint_flush(&client->endpoint, now);
    if (client->simulator)
        tw_network_simulator_update(client->simulator, now);
}

void tw_net_client_close(tw_net_client *client, tw_reason reason, const char *text)
{
    if (client->state == CLOSED)
        return;
    tw_close_cause cause = tw_close_cause_create(reason, text);
    if (client->state == SENDING_HELLO || client->state == CONNECTED)
        tw_connection_send_disconnect(&client->connection, &cause);
    end_connection(client, cause);
}

tw_net_stats tw_net_client_get_stats(const tw_net_client *client)
{
    return (tw_net_stats){.traffic = client->endpoint.traffic,
                          .round_trip = client->round_trip,
                          .queued_bytes = client->connection.channel.queued_bytes};
}
