// The client's side of the game protocol: it validates and acknowledges the server's messages, queues them for the
// view, synchronizes the clocks and writes input messages. It is independent of the transport.
#pragma once

#include <tidewire.h>

#include "client/clock_sync.h"
#include "physics/avatar.h"
#include "protocol/messages.h"

// Messages for the view, in order of arrival. The zero value is empty. Release it with free(bytes.items).
typedef struct {
    tw_bytes bytes;
    uint32_t pop_offset, scan_offset; // messages before `pop_offset` are freed. `scan_offset` is for reading ahead
} tw_message_queue;

// Moves all messages from `source` to the end of `queue`.
void tw_message_queue_transfer(tw_message_queue *queue, tw_message_queue *source);
// Reads at `*offset`, which is one of the queue's two cursors, and advances it. False at the end of `queue`, or if the
// message is a snapshot later than `max_tick`.
[[nodiscard]] bool tw_message_queue_read(const tw_message_queue *queue, uint32_t *offset, tw_tick max_tick,
                                         tw_span *message);

static inline void tw_message_queue_reset(tw_message_queue *queue)
{
    queue->bytes.count = queue->pop_offset = queue->scan_offset = 0;
}

constexpr uint32_t TW_INPUT_HISTORY_SIZE = 128;

// The player's input for each tick, kept for retransmission and for prediction.
typedef struct {
    tw_input current;
    uint16_t latched_buttons;     // down at any time since the last tick was committed
    tw_tick first_tick, end_tick; // the committed range in `ring`; `end_tick` is exclusive
    tw_tick first_unacknowledged_tick;
    tw_input ring[TW_INPUT_HISTORY_SIZE];
} tw_input_history;

void tw_input_history_set_current(tw_input_history *inputs, tw_input input);
// The input that the next tick would have if it were committed now.
tw_input tw_input_history_get_pending(const tw_input_history *inputs);
// Outside the committed range, returns an idle input with the current look direction.
tw_input tw_input_history_get(const tw_input_history *inputs, tw_tick tick);

// The state of the player's own swimmer or fish at `tick`.
typedef struct {
    uint32_t serial; // counts the states received; 0 before the first
    tw_tick tick;
    tw_point position; // in world space
    tw_avatar avatar;
} tw_own_state;

// Everything that the view needs besides messages. The view works on a copy, so a frame never blocks the connection.
typedef struct {
    uint32_t serial; // of the stream
    bool is_loaded;  // the other fields are undefined until it is set
    tw_welcome welcome;
    tw_tick first_tick, loaded_tick, newest_tick; // of snapshots
    tw_tick max_view_tick;                        // all splashes up to this tick have arrived
    tw_clock_sync clock;
    tw_input_history inputs;
    tw_own_state own;
    bool has_point_of_view;
    tw_point point_of_view;   // as requested
    tw_point interest_centre; // around which the server last sent splashes
} tw_sync_state;

// Whether the view can start.
bool tw_sync_state_is_ready(const tw_sync_state *sync);

typedef struct {
    double due_time, send_time;
    tw_tick end_tick; // exclusive
} tw_sent_input;

constexpr uint32_t TW_SENT_INPUT_HISTORY_SIZE = 128;

// The zero value waits for a scene. Only `queue` needs releasing.
typedef struct {
    bool is_light;
    tw_sync_state sync;
    tw_message_queue queue;
    tw_tick view_tick;

    bool has_scene, has_weather, has_welcome;
    bool needs_restart; // the view is too far behind. The caller sends a restart message and clears this
    uint32_t kind_count;
    uint8_t weather_revision;
    size_t initial_state_bytes; // queued up to and including the welcome

    uint16_t newest_packet;
    uint32_t ack_bits;
    double snapshot_arrival_time;

    uint16_t input_sequence, echoed_sequence;
    double next_input_time;
    tw_sent_input sent_inputs[TW_SENT_INPUT_HISTORY_SIZE];

    tidewire_stats stats; // only the snapshot, input and reconnection fields
} tw_server_connection;

// Ignores all messages until the next scene.
void tw_server_connection_abandon_stream(tw_server_connection *connection);

// Returns null, or the name of the message's invalid field.
const char *tw_server_connection_receive(tw_server_connection *connection, tw_span message, double now);

// Updates the clocks, and commits the input of each tick that has ended. `now` must not decrease.
void tw_server_connection_update(tw_server_connection *connection, double now);

// Call after an update. False if no input message is due.
bool tw_server_connection_write_input(tw_server_connection *connection, double now, tw_bytes *message);
