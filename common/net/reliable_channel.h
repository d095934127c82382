// Reliable messages, as one byte stream in each direction. ENet acknowledges, retransmits and orders the stream's
// segments. It holds only a window of them at a time, each fitting one datagram, which bounds its memory use.
#pragma once

#include "core/array.h"
#include "net/net.h"

#include <enet/enet.h>

constexpr int TW_RELIABLE_SEGMENT_SIZE = 1140;
constexpr int TW_RELIABLE_WINDOW = 64; // segments

// It must not move while it is open.
typedef struct {
    ENetPeer *peer; // nullptr when closed
    tw_bytes outgoing, incoming;
    uint32_t outgoing_offset, incoming_offset;    // of the first byte that has not been consumed
    uint16_t in_flight_sizes[TW_RELIABLE_WINDOW]; // of unacknowledged segments, by sequence number
    uint32_t oldest_sequence, next_sequence;
    size_t queued_bytes;         // not yet acknowledged
    size_t largest_message_size; // since the queue was last empty
} tw_reliable_channel;

// The ENet peer starts connected, since the Noise handshake is complete. `host` must have a free peer.
void tw_reliable_channel_open(tw_reliable_channel *channel, ENetHost *host, void *owner);
void tw_reliable_channel_close(tw_reliable_channel *channel);

void tw_reliable_channel_write(tw_reliable_channel *channel, const void *message, size_t size);
// Passes ENet as many segments as the window allows. True if it passed any.
[[nodiscard]] bool tw_reliable_channel_fill_window(tw_reliable_channel *channel);

// Whether ENet may parse these commands: only acknowledgements, and segments inside the window.
[[nodiscard]] bool tw_reliable_channel_validate_commands(const tw_reliable_channel *channel, const uint8_t *commands,
                                                         size_t size);

typedef enum { TW_RELIABLE_INCOMPLETE, TW_RELIABLE_MESSAGE, TW_RELIABLE_TOO_LONG } tw_reliable_status;

// Call it after appending a segment to `incoming`, until it returns no message. `message` is valid until the next call.
[[nodiscard]] tw_reliable_status tw_reliable_channel_read(tw_reliable_channel *channel, size_t max_size,
                                                          const uint8_t **message, size_t *size);
