#include "net/connection.h"

#include "platform/thread.h"

#include <errno.h>
#include <sodium.h>
#include <string.h>

constexpr int MAX_RETAINED_EVENT_BYTES = 1 << 20;
constexpr int SENT_TIME_SIZE = 2;
constexpr int ENET_BATCH_SIZE = 256; // the most datagrams that enet_host_service() reads
constexpr int MAX_SERVICE_CALLS = 64;
constexpr int DISCONNECT_COPIES = 3;

// What ENet expects before the commands when it has a checksum callback. Only `sent_time` is sent.
typedef struct {
    uint16_t peer_and_flags, sent_time;
    uint32_t checksum;
} enet_header;

// ENet's clock is global and follows the wall clock, so each use sets it while holding this mutex.
static tw_mutex enet_clock_mutex;

static void lock_enet_clock(double now)
{
    tw_mutex_lock(&enet_clock_mutex);
    enet_time_set((uint32_t)(int64_t)(now * 1000));
}

static void count_sent(tw_net_traffic *traffic, size_t size)
{
    if (!traffic)
        return;
    traffic->datagrams_sent++;
    traffic->bytes_sent += size + TW_IP_UDP_HEADER_SIZE;
}

static void count_received(tw_net_traffic *traffic, size_t size)
{
    traffic->datagrams_received++;
    traffic->bytes_received += size + TW_IP_UDP_HEADER_SIZE;
}

static uint32_t seal_for_enet(const ENetBuffer *buffers, size_t count)
{
    if (count == 1)
        return 0; // ENet is checking a datagram from tw_connection_deliver()
    ENetHost *host = (ENetHost *)((const char *)buffers - offsetof(ENetHost, buffers));
    tw_endpoint *endpoint = host->compressor.context;
    uint32_t peer;
    memcpy(&peer, (const char *)buffers[0].data + buffers[0].dataLength - sizeof peer, sizeof peer);
    tw_connection *connection = host->peers[peer].data;

    uint8_t payload[TW_DATAGRAM_MAX_PAYLOAD_SIZE];
    uint16_t sent_time = ENET_HOST_TO_NET_16((uint16_t)host->serviceTime);
    size_t size = SENT_TIME_SIZE;
    memcpy(payload, &sent_time, size);
    for (size_t i = 1; i < count; size += buffers[i++].dataLength)
        memcpy(payload + size, buffers[i].data, buffers[i].dataLength);
    tw_datagram_seal(&connection->session, TW_DATAGRAM_ENET, payload, size, &endpoint->sealed);
    count_sent(&endpoint->traffic, endpoint->sealed.size);
    count_sent(connection->traffic, endpoint->sealed.size);

    host->peers[peer].address = (ENetAddress){ENET_HOST_TO_NET_32(connection->address.host), connection->address.port};
    host->buffers[0] = (ENetBuffer){.data = endpoint->sealed.bytes, .dataLength = endpoint->sealed.size};
    host->bufferCount = 1;
    return 0;
}

static void receive_segment(tw_endpoint *endpoint, tw_connection *connection, ENetPacket *segment)
{
    tw_bytes_append(&connection->channel.incoming, segment->data, segment->dataLength);
    enet_packet_destroy(segment);
    tw_net_event event = {.kind = TW_NET_MESSAGE, .peer = connection->peer, .delivery = TW_RELIABLE};
    for (;;) {
        tw_reliable_status status = tw_reliable_channel_read(&connection->channel, endpoint->options.max_message_size,
                                                             &event.data, &event.size);
        if (status == TW_RELIABLE_TOO_LONG)
            endpoint->options.on_channel_error(endpoint->options.owner, connection, TW_REASON_BAD_MESSAGE);
        if (status != TW_RELIABLE_MESSAGE)
            return;
        tw_endpoint_push_event(endpoint, event);
    }
}

static void process_enet_events(tw_endpoint *endpoint)
{
    ENetEvent event;
    while (enet_host_check_events(endpoint->host, &event) > 0) {
        if (event.type == ENET_EVENT_TYPE_RECEIVE)
            receive_segment(endpoint, event.peer->data, event.packet);
        else
            endpoint->options.on_channel_error(endpoint->options.owner, event.peer->data, TW_REASON_TOO_SLOW);
    }
}

static int intercept_datagram(ENetHost *host, ENetEvent *)
{
    tw_endpoint *endpoint = host->compressor.context;
    process_enet_events(endpoint); // so that a message is delivered before a disconnect that was sent after it

    size_t size = host->receivedDataLength;
    tw_address source = {ENET_NET_TO_HOST_32(host->receivedAddress.host), host->receivedAddress.port};
    count_received(&endpoint->traffic, size);
    endpoint->has_enet_commands = false;
    if (size < TW_DATAGRAM_OVERHEAD || size > TW_DATAGRAM_MAX_SIZE ||
        !endpoint->options.on_datagram(endpoint->options.owner, source, host->receivedData, size))
        endpoint->traffic.datagrams_rejected++;
    return !endpoint->has_enet_commands;
}

bool tw_endpoint_open(tw_endpoint *endpoint, const tw_endpoint_options *options, tw_error *error)
{
    if (sodium_init() < 0 || enet_initialize() != 0)
        return tw_fail(error, "cannot start libsodium and ENet");
    ENetHost *host = enet_host_create(nullptr, options->max_channels, 1, 0, 0);
    if (!host)
        return tw_fail(error, "cannot open a UDP socket: %s", strerror(errno));

    tw_address address = options->address;
    enet_socket_set_option(host->socket, ENET_SOCKOPT_BROADCAST, 0);
    // ENet stops reading at an empty datagram and fails at an oversized one. Without the filter they only cost time.
    tw_udp_filter_by_size(host->socket, TW_DATAGRAM_OVERHEAD, TW_DATAGRAM_MAX_SIZE);
    int status = tw_udp_bind(host->socket, &address);
    if (status != 0) {
        tw_fail(error, "cannot listen on %s: %s", tw_address_format(options->address).text, strerror(status));
        enet_host_destroy(host);
        return false;
    }
    host->intercept = intercept_datagram;
    host->checksum = seal_for_enet;
    host->compressor.context = endpoint; // an ENet host has no user pointer
    host->maximumPacketSize = TW_RELIABLE_SEGMENT_SIZE;
    host->maximumWaitingData = 2 * TW_RELIABLE_WINDOW * TW_RELIABLE_SEGMENT_SIZE;

    *endpoint = (tw_endpoint){.options = *options, .host = host};
    endpoint->options.address.port = address.port;
    if (options->socket_buffer_size > 0)
        endpoint->options.socket_buffer_size = tw_socket_set_buffer_size(host->socket, options->socket_buffer_size);
    return true;
}

void tw_endpoint_close(tw_endpoint *endpoint)
{
    enet_host_destroy(endpoint->host);
    free(endpoint->events.items);
    free(endpoint->event_data.items);
}

void tw_endpoint_push_event(tw_endpoint *endpoint, tw_net_event event)
{
    TW_PUSH(endpoint->events, (tw_queued_event){event, endpoint->event_data.count});
    tw_bytes_append(&endpoint->event_data, event.data, event.size);
}

bool tw_endpoint_poll_event(tw_endpoint *endpoint, tw_net_event *event)
{
    if (endpoint->next_event == endpoint->events.count)
        return false;
    const tw_queued_event *queued = &endpoint->events.items[endpoint->next_event++];
    *event = queued->event;
    event->data = event->size > 0 ? endpoint->event_data.items + queued->data_offset : (const uint8_t *)"";
    if (!event->text)
        event->text = tw_reason_get_text(event->reason);
    return true;
}

static void reset_event_queue(tw_endpoint *endpoint)
{
    endpoint->next_event = endpoint->events.count = endpoint->event_data.count = 0;
    if (endpoint->event_data.capacity > MAX_RETAINED_EVENT_BYTES) {
        free(endpoint->event_data.items);
        endpoint->event_data = (tw_bytes){};
    }
}

void tw_endpoint_receive(tw_endpoint *endpoint, double now)
{
    if (endpoint->next_event == endpoint->events.count)
        reset_event_queue(endpoint);
    // A failed send ends a service early. The segment counts as sent, so the next service gets further.
    for (int service = 0; service < MAX_SERVICE_CALLS; service++) {
        uint64_t previous_count = endpoint->traffic.datagrams_received;
        lock_enet_clock(now);
        int status = enet_host_service(endpoint->host, nullptr, 0);
        tw_mutex_unlock(&enet_clock_mutex);
        process_enet_events(endpoint);
        if (status >= 0 && endpoint->traffic.datagrams_received - previous_count < ENET_BATCH_SIZE)
            break;
    }
}

void tw_endpoint_flush(tw_endpoint *endpoint, double now)
{
    if (endpoint->send_thread)
        tw_send_thread_flush(endpoint->send_thread);
    if (!endpoint->has_unsent_segments)
        return;
    endpoint->has_unsent_segments = false;
    lock_enet_clock(now);
    enet_host_flush(endpoint->host);
    tw_mutex_unlock(&enet_clock_mutex);
}

void tw_endpoint_send(tw_endpoint *endpoint, tw_address destination, const uint8_t *datagram, size_t size)
{
    tw_udp_send(endpoint->host->socket, (tw_udp_packet){destination, datagram, size});
    count_sent(&endpoint->traffic, size);
}

void tw_connection_send(tw_connection *connection, tw_datagram_kind kind, const void *payload, size_t size)
{
    tw_datagram sealed;
    tw_datagram_seal(&connection->session, kind, payload, size, &sealed);
    tw_endpoint_send(connection->endpoint, connection->address, sealed.bytes, sealed.size);
    count_sent(connection->traffic, sealed.size);
}

bool tw_connection_send_message(tw_connection *connection, tw_delivery delivery, const void *data, size_t size,
                                size_t max_reliable_size)
{
    tw_endpoint *endpoint = connection->endpoint;
    if (size > (delivery == TW_RELIABLE ? max_reliable_size : TW_NET_MAX_UNRELIABLE_SIZE))
        return false;
    if (delivery == TW_RELIABLE) {
        tw_reliable_channel_write(&connection->channel, data, size);
    } else if (endpoint->send_thread) {
        tw_send_thread_enqueue(endpoint->send_thread, &connection->session, connection->address, data, size);
        count_sent(&endpoint->traffic, size + TW_DATAGRAM_OVERHEAD);
        count_sent(connection->traffic, size + TW_DATAGRAM_OVERHEAD);
    } else {
        tw_connection_send(connection, TW_DATAGRAM_MESSAGE, data, size);
    }
    return true;
}

void tw_connection_send_disconnect(tw_connection *connection, const tw_close_cause *cause)
{
    uint8_t bytes[TW_CLOSE_CAUSE_MAX_SIZE];
    size_t size = tw_close_cause_write(cause, bytes);
    for (int i = 0; i < DISCONNECT_COPIES; i++)
        tw_connection_send(connection, TW_DATAGRAM_DISCONNECT, bytes, size);
}

bool tw_connection_decrypt(tw_connection *connection, const uint8_t *datagram, size_t size, tw_datagram *payload)
{
    tw_net_session *session = &connection->session;
    uint64_t gap_count = session->next_receive_counter - session->received_count;
    bool is_valid = tw_datagram_open(session, datagram, size, payload);
    // Wraps to -1 when a late datagram fills a gap.
    uint64_t new_gap_count = session->next_receive_counter - session->received_count - gap_count;
    connection->endpoint->traffic.datagrams_lost += new_gap_count;
    if (connection->traffic) {
        count_received(connection->traffic, size);
        connection->traffic->datagrams_lost += new_gap_count;
        connection->traffic->datagrams_rejected += !is_valid;
    }
    return is_valid;
}

static bool pass_to_enet(tw_connection *connection, const tw_datagram *payload)
{
    const uint8_t *commands = payload->bytes + SENT_TIME_SIZE;
    size_t size = payload->size - SENT_TIME_SIZE;
    if (payload->size < SENT_TIME_SIZE || !tw_reliable_channel_validate_commands(&connection->channel, commands, size))
        return false;

    // The session determines the peer id, so a client cannot impersonate another.
    ENetPeer *peer = connection->channel.peer;
    enet_header header = {.peer_and_flags =
                              ENET_HOST_TO_NET_16(peer->incomingPeerID | ENET_PROTOCOL_HEADER_FLAG_SENT_TIME)};
    memcpy(&header.sent_time, payload->bytes, SENT_TIME_SIZE);
    ENetHost *host = peer->host;
    memcpy(host->receivedData, &header, sizeof header);
    memcpy(host->receivedData + sizeof header, commands, size);
    host->receivedDataLength = sizeof header + size;
    host->receivedAddress = peer->address;
    connection->endpoint->has_enet_commands = true;
    return true;
}

bool tw_connection_deliver(tw_connection *connection, tw_datagram_kind kind, const tw_datagram *payload)
{
    if (kind == TW_DATAGRAM_ENET)
        return pass_to_enet(connection, payload);
    if (kind != TW_DATAGRAM_MESSAGE || payload->size > TW_NET_MAX_UNRELIABLE_SIZE)
        return false;
    tw_net_event event = {TW_NET_MESSAGE, connection->peer, TW_UNRELIABLE, .data = payload->bytes,
                          .size = payload->size};
    tw_endpoint_push_event(connection->endpoint, event);
    return true;
}
