#include "net/reliable_channel.h"

#include "core/assert.h"
#include "core/math.h"
#include "net/datagram.h"

#include <string.h>

constexpr int LENGTH_SIZE = 4;
constexpr int MAX_RETAINED_CAPACITY = 4096; // a buffer that has grown past this is freed once it is empty
constexpr int INITIAL_ROUND_TRIP_MS = 300;
constexpr int MIN_RETRANSMIT_MS = 50;
constexpr int MAX_RETRANSMIT_MS = 1000;
constexpr int ACK_TIMEOUT_MS = 30000; // for a peer that sends but acknowledges nothing

static_assert(TW_RELIABLE_SEGMENT_SIZE + sizeof(ENetProtocolHeader) + sizeof(uint32_t) +
                      sizeof(ENetProtocolSendFragment) <=
                  TW_DATAGRAM_MAX_PAYLOAD_SIZE,
              "ENet would fragment a segment");

void tw_reliable_channel_open(tw_reliable_channel *channel, ENetHost *host, void *owner)
{
    TW_ASSERT(!channel->peer);
    ENetPeer *peer = enet_host_connect(host, &(ENetAddress){}, 1, 0);
    if (!peer)
        abort();
    // ENet's own handshake would cost one and a half round trips, so its CONNECT command is removed.
    free(enet_list_remove(enet_list_begin(&peer->outgoingCommands)));
    enet_peer_on_connect(peer);
    peer->state = ENET_PEER_STATE_CONNECTED;
    peer->outgoingPeerID = 0;
    peer->incomingSessionID = peer->outgoingSessionID = 0;
    peer->connectID = peer->incomingPeerID; // the only way for the checksum callback to identify the peer
    peer->mtu = TW_DATAGRAM_MAX_PAYLOAD_SIZE;
    peer->roundTripTime = INITIAL_ROUND_TRIP_MS;
    peer->data = owner;
    enet_peer_ping_interval(peer, UINT32_MAX); // the transport has its own pings, which allocate nothing
    enet_peer_timeout(peer, 0, ACK_TIMEOUT_MS, ACK_TIMEOUT_MS);
    *channel = (tw_reliable_channel){.peer = peer};
}

void tw_reliable_channel_close(tw_reliable_channel *channel)
{
    if (channel->peer) {
        enet_peer_reset(channel->peer);
        channel->peer->data = nullptr;
    }
    free(channel->outgoing.items);
    free(channel->incoming.items);
    *channel = (tw_reliable_channel){};
}

// Waits until half of the buffer is consumed, so that a long message is not copied repeatedly.
static void compact_buffer(tw_bytes *buffer, uint32_t *offset)
{
    if (*offset == 0 || *offset < buffer->count / 2)
        return;
    buffer->count -= *offset;
    memmove(buffer->items, buffer->items + *offset, buffer->count);
    *offset = 0;
    if (buffer->count == 0 && buffer->capacity > MAX_RETAINED_CAPACITY) {
        free(buffer->items);
        *buffer = (tw_bytes){};
    }
}

void tw_reliable_channel_write(tw_reliable_channel *channel, const void *message, size_t size)
{
    TW_ASSERT(channel->peer);
    uint8_t length[LENGTH_SIZE];
    tw_store_little_endian(length, LENGTH_SIZE, size);
    tw_bytes_append(&channel->outgoing, length, LENGTH_SIZE);
    tw_bytes_append(&channel->outgoing, message, size);
    if (channel->queued_bytes == 0 || size > channel->largest_message_size)
        channel->largest_message_size = size;
    channel->queued_bytes += LENGTH_SIZE + size;
}

static void release_segment(ENetPacket *packet)
{
    *(uint16_t *)packet->userData = 0;
}

// ENet doubles its retransmission timeout without limit, so recovery from an outage would take as long as the outage.
static void clamp_retransmit_timeouts(ENetPeer *peer)
{
    uint32_t max_timeout = MAX_RETRANSMIT_MS + peer->roundTripTime;
    ENetList *sent = &peer->sentReliableCommands;
    for (ENetListIterator node = enet_list_begin(sent); node != enet_list_end(sent); node = enet_list_next(node)) {
        ENetOutgoingCommand *command = (ENetOutgoingCommand *)node;
        command->roundTripTimeout = TW_MAX(MIN_RETRANSMIT_MS, TW_MIN(command->roundTripTimeout, max_timeout));
    }
    peer->nextTimeout = peer->host->serviceTime;
}

bool tw_reliable_channel_fill_window(tw_reliable_channel *channel)
{
    if (channel->queued_bytes == 0)
        return false;
    clamp_retransmit_timeouts(channel->peer);
    while (channel->oldest_sequence != channel->next_sequence &&
           channel->in_flight_sizes[channel->oldest_sequence % TW_RELIABLE_WINDOW] == 0)
        channel->oldest_sequence++;

    uint32_t first_sequence = channel->next_sequence;
    while (channel->outgoing_offset < channel->outgoing.count &&
           channel->next_sequence - channel->oldest_sequence < TW_RELIABLE_WINDOW) {
        uint32_t size = TW_MIN(channel->outgoing.count - channel->outgoing_offset, TW_RELIABLE_SEGMENT_SIZE);
        ENetPacket *packet =
            enet_packet_create(channel->outgoing.items + channel->outgoing_offset, size, ENET_PACKET_FLAG_RELIABLE);
        if (!packet || enet_peer_send(channel->peer, 0, packet) != 0)
            abort(); // out of memory
        uint16_t *slot = &channel->in_flight_sizes[channel->next_sequence++ % TW_RELIABLE_WINDOW];
        *slot = (uint16_t)size;
        packet->userData = slot;
        packet->freeCallback = release_segment;
        channel->outgoing_offset += size;
    }

    channel->queued_bytes = channel->outgoing.count - channel->outgoing_offset;
    for (size_t i = 0; i < TW_RELIABLE_WINDOW; i++)
        channel->queued_bytes += channel->in_flight_sizes[i];
    compact_buffer(&channel->outgoing, &channel->outgoing_offset);
    return channel->next_sequence != first_sequence;
}

bool tw_reliable_channel_validate_commands(const tw_reliable_channel *channel, const uint8_t *commands, size_t size)
{
    if (!channel->peer || channel->peer->state != ENET_PEER_STATE_CONNECTED)
        return false;
    while (size > 0) {
        ENetProtocolSendReliable command = {};
        memcpy(&command, commands, TW_MIN(size, sizeof command));
        size_t length = sizeof(ENetProtocolAcknowledge);
        if (command.header.command ==
            (ENET_PROTOCOL_COMMAND_SEND_RELIABLE | (uint8_t)ENET_PROTOCOL_COMMAND_FLAG_ACKNOWLEDGE)) {
            uint16_t distance = (uint16_t)(ENET_NET_TO_HOST_16(command.header.reliableSequenceNumber) -
                                           channel->peer->channels[0].incomingReliableSequenceNumber);
            bool is_retransmitted = distance > UINT16_MAX - ENET_PEER_RELIABLE_WINDOW_SIZE;
            if ((distance > TW_RELIABLE_WINDOW && !is_retransmitted) || command.dataLength == 0)
                return false;
            length = sizeof command + ENET_NET_TO_HOST_16(command.dataLength);
        } else if (command.header.command != ENET_PROTOCOL_COMMAND_ACKNOWLEDGE) {
            return false;
        }
        if (command.header.channelID != 0 || length > size)
            return false;
        commands += length;
        size -= length;
    }
    return true;
}

tw_reliable_status tw_reliable_channel_read(tw_reliable_channel *channel, size_t max_size, const uint8_t **message,
                                            size_t *size)
{
    compact_buffer(&channel->incoming, &channel->incoming_offset);
    size_t available = channel->incoming.count - channel->incoming_offset;
    if (available < LENGTH_SIZE)
        return TW_RELIABLE_INCOMPLETE;
    *size = tw_load_little_endian(channel->incoming.items + channel->incoming_offset, LENGTH_SIZE);
    if (*size > max_size)
        return TW_RELIABLE_TOO_LONG;
    if (available < LENGTH_SIZE + *size)
        return TW_RELIABLE_INCOMPLETE;
    *message = channel->incoming.items + channel->incoming_offset + LENGTH_SIZE;
    channel->incoming_offset += (uint32_t)(LENGTH_SIZE + *size);
    return TW_RELIABLE_MESSAGE;
}
