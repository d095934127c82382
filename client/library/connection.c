#include "client/connection.h"

#include <string.h>

#include "protocol/scene_message.h"
#include "protocol/snapshot.h"

constexpr size_t MAX_INITIAL_STATE_BYTES = 256 << 20;
constexpr size_t MAX_QUEUED_BYTES = 32 << 20;
constexpr tw_tick MAX_QUEUED_TICKS = 60 * TW_TICKS_PER_SECOND;
constexpr tw_tick MAX_START_DELAY_TICKS = TW_TICKS_PER_SECOND / 4; // of the view, after loading
constexpr tw_tick INPUT_RESYNC_TICKS = 30;
constexpr uint16_t FIRST_SEQUENCE = UINT16_MAX - 100; // every stream wraps early, which exposes wraparound bugs
constexpr double INPUT_SECONDS = (double)TW_INPUT_TICKS / TW_TICKS_PER_SECOND;

typedef struct {
    tw_tick tick; // of a snapshot; 0 for other messages
    size_t size;
} queue_entry;

static void push_message(tw_message_queue *queue, tw_span message, tw_tick tick)
{
    tw_bytes_append(&queue->bytes, &(queue_entry){tick, message.size}, sizeof(queue_entry));
    tw_bytes_append(&queue->bytes, message.data, message.size);
}

void tw_message_queue_transfer(tw_message_queue *queue, tw_message_queue *source)
{
    if (queue->pop_offset > queue->bytes.count / 2) {
        memmove(queue->bytes.items, queue->bytes.items + queue->pop_offset, queue->bytes.count - queue->pop_offset);
        queue->bytes.count -= queue->pop_offset;
        queue->scan_offset -= TW_MIN(queue->scan_offset, queue->pop_offset);
        queue->pop_offset = 0;
    }
    if (source->bytes.count)
        tw_bytes_append(&queue->bytes, source->bytes.items + source->pop_offset,
                        source->bytes.count - source->pop_offset);
    tw_message_queue_reset(source);
}

bool tw_message_queue_read(const tw_message_queue *queue, uint32_t *offset, tw_tick max_tick, tw_span *message)
{
    queue_entry entry;
    if (*offset == queue->bytes.count)
        return false;
    memcpy(&entry, queue->bytes.items + *offset, sizeof entry);
    if (entry.tick > max_tick)
        return false;
    *message = (tw_span){queue->bytes.items + *offset + sizeof entry, entry.size};
    *offset += (uint32_t)(sizeof entry + entry.size);
    return true;
}

void tw_input_history_set_current(tw_input_history *inputs, tw_input input)
{
    inputs->current = input;
    inputs->latched_buttons |= input.buttons;
}

tw_input tw_input_history_get_pending(const tw_input_history *inputs)
{
    tw_input input = inputs->current;
    input.buttons |= inputs->latched_buttons;
    return input;
}

// Commits the input of every tick that has ended by `time`.
static void commit_inputs(tw_input_history *inputs, double time)
{
    tw_tick end = (tw_tick)fmax(0, fmin(time, (double)TW_MAX_TICK));
    if (end > inputs->end_tick + INPUT_RESYNC_TICKS || end + INPUT_RESYNC_TICKS < inputs->end_tick)
        inputs->first_tick = inputs->end_tick = inputs->first_unacknowledged_tick = end;
    for (; inputs->end_tick < end; inputs->end_tick++) {
        inputs->ring[inputs->end_tick % TW_INPUT_HISTORY_SIZE] = tw_input_history_get_pending(inputs);
        inputs->latched_buttons = 0;
    }
    if (inputs->end_tick - inputs->first_tick > TW_INPUT_HISTORY_SIZE)
        inputs->first_tick = inputs->end_tick - TW_INPUT_HISTORY_SIZE;
    if (inputs->end_tick - inputs->first_unacknowledged_tick > TW_MAX_INPUTS)
        inputs->first_unacknowledged_tick = inputs->end_tick - TW_MAX_INPUTS;
}

tw_input tw_input_history_get(const tw_input_history *inputs, tw_tick tick)
{
    if (tick >= inputs->first_tick && tick < inputs->end_tick)
        return inputs->ring[tick % TW_INPUT_HISTORY_SIZE];
    return (tw_input){.yaw = inputs->current.yaw, .pitch = inputs->current.pitch};
}

void tw_server_connection_abandon_stream(tw_server_connection *connection)
{
    connection->has_scene = connection->has_welcome = connection->sync.is_loaded = false;
    tw_message_queue_reset(&connection->queue);
}

static void begin_stream(tw_server_connection *connection)
{
    tw_sync_state *sync = &connection->sync;
    tw_server_connection_abandon_stream(connection);
    *sync = (tw_sync_state){.serial = sync->serial + 1,
                            .inputs.current = sync->inputs.current,
                            .own.position = sync->own.position,
                            .has_point_of_view = sync->has_point_of_view,
                            .point_of_view = sync->point_of_view};
    connection->has_scene = true;
    connection->has_weather = false;
    connection->kind_count = connection->ack_bits = 0;
    connection->input_sequence = connection->echoed_sequence = FIRST_SEQUENCE;
}

static void receive_welcome(tw_server_connection *connection, tw_codec *codec, double now)
{
    tw_require(codec, "type", !connection->has_welcome && connection->has_weather);
    tw_code_welcome(codec, &connection->sync.welcome);
    connection->has_welcome = tw_end_read(codec);
    connection->initial_state_bytes = connection->queue.bytes.count;
    connection->next_input_time = now;
}

static void receive_weather(tw_server_connection *connection, tw_codec *codec)
{
    tw_weather_message weather = {};
    tw_code_weather(codec, &weather);
    connection->has_weather = tw_end_read(codec);
    connection->weather_revision = weather.revision;
}

// Returns whether the client has every kind that the records refer to.
static bool validate_payload(const tw_server_connection *connection, tw_codec *codec, tw_snapshot_payload payload,
                             tw_tick tick)
{
    tw_bits bits = tw_bits_begin_read(payload.splashes);
    while (tw_bits_has_more(&bits))
        tw_code_splash(&bits, &(tw_splash){}, tick);
    tw_require(codec, "splashes", !bits.has_failed);
    bool has_kinds = true;
    for (bits = tw_bits_begin_read(payload.records); tw_bits_has_more(&bits);) {
        tw_record record = {};
        tw_code_record(&bits, &record, tick);
        has_kinds &= record.type != TW_RECORD_BASELINE || record.baseline.kind < connection->kind_count;
    }
    tw_require(codec, "records", !bits.has_failed);
    return has_kinds;
}

static bool read_own_state(const tw_snapshot_header *header, tw_own_state *own)
{
    own->tick = header->tick;
    own->position = header->own_position;
    return tw_avatar_import(&own->avatar, header->own.data, header->own.size);
}

// False for a duplicate, or for a packet too old for the ack bits.
static bool acknowledge_packet(tw_server_connection *connection, uint16_t sequence)
{
    int gap = connection->ack_bits ? (int16_t)(sequence - connection->newest_packet) : 1;
    if (gap > 0) {
        connection->ack_bits = (gap < TW_ACKNOWLEDGED_BITS ? connection->ack_bits << gap : 0) | 1;
        connection->newest_packet = sequence;
    } else if (-gap < TW_ACKNOWLEDGED_BITS && !(connection->ack_bits >> -gap & 1)) {
        connection->ack_bits |= 1u << -gap;
    } else {
        return false;
    }
    tw_clock_sync_record_packet(&connection->sync.clock, (uint32_t)TW_MAX(gap, 0));
    return true;
}

static void apply_echo(tw_server_connection *connection, const tw_snapshot_header *header, double now)
{
    if (!tw_is_sequence_after(header->echo, connection->echoed_sequence) ||
        (uint16_t)(connection->input_sequence - header->echo) >= TW_SENT_INPUT_HISTORY_SIZE ||
        header->echo_age == UINT8_MAX || header->echo_age > header->tick)
        return;
    uint16_t message_count = (uint16_t)(header->echo - connection->echoed_sequence);
    connection->echoed_sequence = header->echo;
    tw_sent_input *sent = &connection->sent_inputs[header->echo % TW_SENT_INPUT_HISTORY_SIZE];
    connection->stats.input_messages += message_count;
    connection->stats.input_delay = now - sent->due_time;
    tw_clock_sync_record_echo(&connection->sync.clock, header->tick - header->echo_age, sent->send_time, now);
    tw_input_history *inputs = &connection->sync.inputs;
    if (sent->end_tick <= inputs->first_unacknowledged_tick || sent->end_tick > inputs->end_tick)
        return;
    inputs->first_unacknowledged_tick = sent->end_tick;
    connection->stats.acknowledged_input = sent->end_tick - 1;
}

static void apply_header(tw_server_connection *connection, const tw_snapshot_header *header, const tw_own_state *own,
                         double now)
{
    tw_sync_state *sync = &connection->sync;
    if (!sync->clock.view.count)
        connection->view_tick = sync->first_tick = header->tick;
    if (!sync->clock.view.count || header->tick > sync->newest_tick) {
        connection->stats.newest_tick = sync->newest_tick = header->tick;
        connection->stats.snapshots++;
        connection->snapshot_arrival_time = now;
        tw_clock_sync_record_snapshot(&sync->clock, header->tick, now);
    }
    if (header->is_first) {
        apply_echo(connection, header, now);
        connection->stats.server_tick_time = (double)header->tick_time / TW_TICK_TIME_UNITS;
        if (header->own.size)
            sync->own = *own;
        sync->interest_centre =
            header->focus.is_set ? (tw_point){header->focus.x, 0, header->focus.z} : sync->own.position;
    }
    if (header->is_loaded && !sync->is_loaded && sync->own.serial && tw_clock_sync_is_ready(&sync->clock)) {
        sync->is_loaded = true;
        sync->loaded_tick = header->tick;
    }
}

// Returns whether the packet is accepted. A rejected packet is not acknowledged, so the server resends its contents.
static bool receive_snapshot(tw_server_connection *connection, tw_codec *codec, double now)
{
    tw_snapshot_header header = {};
    tw_snapshot_payload payload = {};
    tw_own_state own = {.serial = connection->sync.own.serial + 1};
    tw_code_snapshot_header(codec, &header);
    tw_code_snapshot_payload(codec, &payload);
    bool has_kinds = validate_payload(connection, codec, payload, header.tick);
    tw_require(codec, "own", !header.own.size || read_own_state(&header, &own));
    if (!tw_end_read(codec) || !connection->has_welcome || header.stream != connection->sync.welcome.stream ||
        !has_kinds || (int8_t)(header.weather - connection->weather_revision) > 0 ||
        header.tick < connection->sync.newest_tick || !acknowledge_packet(connection, header.sequence))
        return false;
    apply_header(connection, &header, &own, now);
    tw_tick complete_tick = header.tick - TW_MIN(header.tick, payload.hold);
    connection->sync.max_view_tick = TW_MAX(connection->sync.max_view_tick, complete_tick);
    return true;
}

static void enqueue_for_view(tw_server_connection *connection, tw_codec *codec, tw_span message, tw_tick tick)
{
    push_message(&connection->queue, message, tick);
    size_t queued_bytes = connection->queue.bytes.count;
    if (!connection->has_welcome) {
        tw_require(codec, "length", queued_bytes <= MAX_INITIAL_STATE_BYTES);
    } else if (queued_bytes > connection->initial_state_bytes + MAX_QUEUED_BYTES ||
               tick > connection->view_tick + MAX_QUEUED_TICKS) {
        // The view has not advanced for a long time. Restarting the stream is faster than catching up.
        tw_server_connection_abandon_stream(connection);
        connection->needs_restart = true;
    }
}

const char *tw_server_connection_receive(tw_server_connection *connection, tw_span message, double now)
{
    tw_codec codec = tw_begin_read(message);
    tw_message_type type = tw_code_type(&codec, 0);
    tw_require(&codec, "type", type <= TW_MESSAGE_WELCOME);
    if (type == TW_MESSAGE_SCENE)
        begin_stream(connection);
    if (codec.invalid_field || !connection->has_scene)
        return codec.invalid_field;
    if (type == TW_MESSAGE_SNAPSHOT && !receive_snapshot(connection, &codec, now))
        return codec.invalid_field;
    if (type == TW_MESSAGE_WELCOME)
        receive_welcome(connection, &codec, now);
    else if (type == TW_MESSAGE_WEATHER)
        receive_weather(connection, &codec);
    else if (type == TW_MESSAGE_KINDS)
        connection->kind_count += tw_peek_kind_count(&codec, TW_MAX_KINDS - connection->kind_count);
    if (!codec.invalid_field && !connection->is_light)
        enqueue_for_view(connection, &codec, message, type == TW_MESSAGE_SNAPSHOT ? connection->sync.newest_tick : 0);
    return codec.invalid_field;
}

void tw_server_connection_update(tw_server_connection *connection, double now)
{
    tw_sync_state *sync = &connection->sync;
    tw_clock_sync_update(&sync->clock, now);
    if (connection->has_welcome && tw_clock_sync_is_ready(&sync->clock))
        commit_inputs(&sync->inputs, tw_clock_sync_get_input_time(&sync->clock, now));
}

bool tw_sync_state_is_ready(const tw_sync_state *sync)
{
    return sync->is_loaded &&
           (tw_clock_sync_get_view_time(&sync->clock, sync->clock.now) >= (double)sync->loaded_tick ||
            sync->newest_tick > sync->loaded_tick + MAX_START_DELAY_TICKS);
}

bool tw_server_connection_write_input(tw_server_connection *connection, double now, tw_bytes *message)
{
    // Sending slightly early is better than sending one service interval late.
    if (!connection->has_welcome || now < connection->next_input_time - INPUT_SECONDS / 8)
        return false;
    const tw_sync_state *sync = &connection->sync;
    const tw_input_history *inputs = &sync->inputs;
    tw_input_message input = {
        .stream = sync->welcome.stream,
        .sequence = ++connection->input_sequence,
        .newest_packet = connection->newest_packet,
        .received = connection->ack_bits,
        .focus = {sync->has_point_of_view, (int32_t)rint(sync->point_of_view.x), (int32_t)rint(sync->point_of_view.z)},
        .delay = (uint8_t)tw_clamp((float)(sync->clock.input.offset + sync->clock.view.offset), 0, UINT8_MAX),
        .first_tick = inputs->first_unacknowledged_tick,
        .count = (uint32_t)(inputs->end_tick - inputs->first_unacknowledged_tick)};
    for (uint32_t i = 0; i < input.count; i++)
        input.inputs[i] = tw_input_history_get(inputs, input.first_tick + i);
    tw_codec codec = tw_begin_message(message, TW_MESSAGE_INPUT);
    tw_code_input(&codec, &input);

    tw_sent_input *sent = &connection->sent_inputs[input.sequence % TW_SENT_INPUT_HISTORY_SIZE];
    sent->due_time = fmin(connection->next_input_time, now);
    sent->send_time = now;
    sent->end_tick = inputs->end_tick;
    connection->stats.sent_input = inputs->end_tick - (inputs->end_tick > 0);
    connection->next_input_time = fmax(connection->next_input_time + INPUT_SECONDS, now + INPUT_SECONDS / 4);
    return true;
}
