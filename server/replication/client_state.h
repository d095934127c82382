// What the server stores about one client's stream, from its welcome until the connection breaks or the scene changes:
// which packets it has acknowledged, its buffered inputs, and the bodies and splashes that it is being sent.
#pragma once

#include "protocol/messages.h"
#include "scene/scene.h"

// A record stores the low byte of its packet's sequence number. Those bytes wrap, so a record's status must be read by
// the first snapshot after this many more packets have been sent.
constexpr int TW_MAX_UNCHECKED_PACKETS = 64;

typedef enum : uint8_t { TW_PACKET_IN_FLIGHT, TW_PACKET_RECEIVED, TW_PACKET_LOST } tw_ack_status;

typedef struct {
    uint16_t oldest, next; // sequence numbers. No packet before `oldest` is in flight
    uint8_t recent_loss;   // counts packets down from the last loss
    tw_ack_status status[256];
    uint8_t snapshot[256]; // the low byte of the number of each packet's snapshot
} tw_ack_window;

// Returns the new packet's sequence number.
uint16_t tw_ack_window_add_packet(tw_ack_window *acks, uint8_t snapshot);
// The arguments come from the client, and any values are safe.
void tw_ack_window_acknowledge(tw_ack_window *acks, uint16_t newest, uint32_t received);

// Inputs by tick. However fast they are sent, a tick consumes one. Zeroed, it is empty.
typedef struct {
    bool has_received;
    uint16_t sequence;    // of the newest message
    tw_tick receive_tick; // when that arrived
    uint8_t delay;

    tw_tick end_tick; // one past the latest tick of any input
    tw_input latest;  // is repeated for a tick whose own input is missing
    tw_tick latest_tick;
    uint16_t late_presses;
    struct {
        tw_tick tick_plus_one;
        tw_input input;
    } slots[TW_INPUT_WINDOW];
} tw_input_buffer;

// The next step starts from `tick`. Returns false for a message that is not the newest.
bool tw_input_buffer_add(tw_input_buffer *buffer, const tw_input_message *message, tw_tick tick);
// Sets `input` for the step from `tick`, and returns whether that tick's own input had arrived.
bool tw_input_buffer_take(tw_input_buffer *buffer, tw_tick tick, tw_input *input);

enum {
    TW_RELEVANT_PENDING = 1 << 0,            // it needs a record even if unchanged: it is new, leaving, or was lost
    TW_RELEVANT_IN_FLIGHT = 1 << 1,          // `packet` has its latest record
    TW_RELEVANT_BASELINE_IN_FLIGHT = 1 << 2, // `baseline_packet` has its baseline
    TW_RELEVANT_HAS_BASELINE = 1 << 3,       // the client has acknowledged `baseline_revision`
    TW_RELEVANT_NEW = 1 << 4,                // the client has acknowledged nothing about it
    TW_RELEVANT_LEAVING = 1 << 5,            // its next or latest record is a removal
    TW_RELEVANT_UNSETTLED = TW_RELEVANT_PENDING | TW_RELEVANT_IN_FLIGHT | TW_RELEVANT_BASELINE_IN_FLIGHT,
};

// The relevancy state of one body for one client.
typedef struct {
    uint32_t key; // its id and tolerance level: see tw_make_cache_key
    uint16_t sent_revision, baseline_revision;
    uint8_t timestamp; // of its last record: see tw_make_record_timestamp
    uint8_t flags;
    uint8_t packet, baseline_packet;
} tw_relevant_body;

typedef TW_ARRAY(tw_relevant_body) tw_relevant_body_array;

static inline uint8_t tw_make_record_timestamp(tw_tick tick)
{
    return (uint8_t)(tick >> 2);
}

// In ticks, to the nearest 4. Each relevancy query clamps it to 2 s, so it never wraps.
static inline unsigned tw_get_record_age(const tw_relevant_body *body, tw_tick tick)
{
    return 4u * (uint8_t)(tw_make_record_timestamp(tick) - body->timestamp);
}

// Every relevancy query calls this, which keeps it within TW_MAX_UNCHECKED_PACKETS.
static inline void tw_update_ack_status(tw_relevant_body *body, const tw_ack_window *acks)
{
    unsigned flags = body->flags;
    tw_ack_status status = acks->status[body->baseline_packet];
    if ((flags & TW_RELEVANT_BASELINE_IN_FLIGHT) && status != TW_PACKET_IN_FLIGHT) {
        flags &= ~(unsigned)TW_RELEVANT_BASELINE_IN_FLIGHT;
        if (status == TW_PACKET_RECEIVED)
            flags = (flags | TW_RELEVANT_HAS_BASELINE) & ~(unsigned)TW_RELEVANT_NEW;
    }
    status = acks->status[body->packet];
    if ((flags & TW_RELEVANT_IN_FLIGHT) && status != TW_PACKET_IN_FLIGHT) {
        flags &= ~(unsigned)TW_RELEVANT_IN_FLIGHT;
        if (status == TW_PACKET_LOST)
            flags |= TW_RELEVANT_PENDING;
        else if (!(flags & TW_RELEVANT_LEAVING))
            flags = (flags | TW_RELEVANT_HAS_BASELINE) & ~(unsigned)TW_RELEVANT_NEW;
    }
    body->flags = (uint8_t)flags;
}

// Ring n extends 5 x 2^n m from the viewpoint, and the last is unbounded. Each ring has a priority bucket. Coasting
// bodies that the client has not loaded have one more, because their records are large.
enum { TW_RING_COUNT = 7, TW_LOADING_BUCKET = TW_RING_COUNT, TW_BUCKET_COUNT };

// A range of the relevant bodies, which are served round-robin.
typedef struct {
    uint32_t start, count;
    uint32_t cursor;       // the next to be examined, from `start`
    uint32_t active_count; // approximately how many need records
    int32_t credit;        // bytes
} tw_priority_bucket;

typedef struct {
    bool needs_query;
    uint16_t query_sequence; // the next packet at the last query
    tw_tick next_query_tick; // 0 before the first
    tw_point_xz query_viewpoint;
    tw_id_array entered_ids, dropped_ids; // by the last query. The next shared pass updates their watcher counts
    tw_relevant_body_array bodies;        // by bucket
    tw_priority_bucket buckets[TW_BUCKET_COUNT];
} tw_relevant_set;

// The client has been given the splashes up to `tick` that reach a square around `centre`. Zeroed, it has none.
typedef struct {
    bool is_set;
    tw_tick tick;
    tw_point_xz centre;
} tw_splash_interest_area;

typedef enum : uint8_t {
    TW_SPLASH_IS_HISTORY, // the client cannot begin without it
    TW_SPLASH_IS_FRESH,   // the client's view will soon reach its tick
    TW_SPLASH_IS_OLD,     // the client's ripple window is moving towards it
} tw_splash_priority;

typedef struct {
    uint32_t end_tick;  // the low bits
    uint32_t in_flight; // bit n: the packet n before `packet` has it, and may still arrive
    uint8_t packet;
    tw_splash_priority priority;
    uint16_t tick; // the low bits
    uint8_t size, bytes[TW_MAX_SPLASH_BYTES];
} tw_queued_splash;

// The unacknowledged splashes. Each is repeated in every snapshot that has space for it.
typedef struct {
    TW_ARRAY(tw_queued_splash) splashes; // oldest first
    uint32_t history_count;              // this and the next two are as of the last update
    size_t unsent_bytes, repeat_bytes;
} tw_splash_queue;

void tw_splash_queue_add(tw_splash_queue *queue, tw_splash splash, tw_splash_priority priority);
// Once per snapshot, after adding: removes those that were acknowledged or have ended, and counts the rest.
void tw_splash_queue_update(tw_splash_queue *queue, const tw_ack_window *acks, tw_tick tick);
// The ticks since the tick before the oldest unsent fresh splash, or 0 if there is none.
unsigned tw_splash_queue_get_lag(const tw_splash_queue *queue, tw_tick tick);
// These append up to `max_bytes` for the packet with that sequence number, and return the number of splashes.
uint32_t tw_splash_queue_write_unsent(tw_splash_queue *queue, uint8_t packet, size_t max_bytes, tw_bytes *output);
uint32_t tw_splash_queue_write_repeats(tw_splash_queue *queue, uint8_t packet, size_t max_bytes, tw_bytes *output);

typedef struct {
    uint8_t stream;
    uint32_t player, body;
    bool is_witness;

    tw_tick active_tick; // of the last input that was not idle
    tw_focus focus;
    tw_point_xz viewpoint; // the focus, or else the body

    tw_splash_interest_area splash_interest;
    tw_splash_queue splashes;
    uint32_t snapshot_count; // wraps
    bool has_begun, is_loaded;
    bool is_over_budget; // its last snapshot deferred records

    int32_t credit;      // bytes in its token bucket
    uint32_t allowance;  // bytes for its next snapshot
    uint64_t bytes_sent; // by the connection, as of the last snapshot

    tw_relevant_set relevant;
    tw_ack_window acks;
    tw_input_buffer inputs; // last, because a tick reads little of it
} tw_client_state;

void tw_client_state_init(tw_client_state *client, tw_welcome welcome, bool is_witness);
// Call tw_relevancy_release first, unless the replication cache has been reset.
void tw_client_state_clear(tw_client_state *client);

// `tick` is the world's. A message for another stream is ignored.
void tw_client_state_receive_input(tw_client_state *client, const tw_input_message *message, tw_tick tick);
