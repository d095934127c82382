#include "replication/client_state.h"

#include "core/assert.h"

static constexpr int MAX_PACKETS_PER_SNAPSHOT = 32;
static constexpr int MAX_PACKETS_IN_FLIGHT = 256 - TW_MAX_UNCHECKED_PACKETS - MAX_PACKETS_PER_SNAPSHOT;
static constexpr uint16_t FIRST_SEQUENCE = UINT16_MAX - 100; // every stream wraps, so a bug there cannot stay hidden
static constexpr int MAX_INPUT_REPEAT_TICKS = 30;
static constexpr uint32_t RETAINED_SPLASH_CAPACITY = 256;

static void advance_oldest(tw_ack_window *acks)
{
    while (acks->oldest != acks->next && acks->status[(uint8_t)acks->oldest] != TW_PACKET_IN_FLIGHT)
        acks->oldest++;
}

uint16_t tw_ack_window_add_packet(tw_ack_window *acks, uint8_t snapshot)
{
    if ((uint16_t)(acks->next - acks->oldest) >= MAX_PACKETS_IN_FLIGHT) {
        acks->status[(uint8_t)acks->oldest] = TW_PACKET_LOST;
        advance_oldest(acks);
    }
    acks->status[(uint8_t)acks->next] = TW_PACKET_IN_FLIGHT;
    acks->snapshot[(uint8_t)acks->next] = snapshot;
    if (acks->recent_loss)
        acks->recent_loss--;
    return acks->next++;
}

void tw_ack_window_acknowledge(tw_ack_window *acks, uint16_t newest, uint32_t received)
{
    unsigned span = (uint16_t)(newest - acks->oldest);
    if (!(received & 1) || span >= (uint16_t)(acks->next - acks->oldest))
        return;
    for (unsigned age = 0; age <= span; age++) {
        uint8_t packet = (uint8_t)(newest - age);
        if (acks->status[packet] != TW_PACKET_IN_FLIGHT)
            continue;
        if (age < TW_ACKNOWLEDGED_BITS && (received >> age & 1)) {
            acks->status[packet] = TW_PACKET_RECEIVED;
        } else if (acks->snapshot[packet] != acks->snapshot[(uint8_t)newest]) {
            acks->status[packet] = TW_PACKET_LOST; // a client drops any packet that precedes its newest snapshot
            acks->recent_loss = UINT8_MAX;
        }
    }
    advance_oldest(acks);
}

bool tw_input_buffer_add(tw_input_buffer *buffer, const tw_input_message *message, tw_tick tick)
{
    TW_ASSERT(message->count <= TW_MAX_INPUTS);
    if (buffer->has_received && !tw_is_sequence_after(message->sequence, buffer->sequence))
        return false;
    buffer->has_received = true;
    buffer->sequence = message->sequence;
    buffer->receive_tick = tick;
    buffer->delay = message->delay;
    for (uint32_t i = 0; i < message->count && message->first_tick + i < tick + TW_INPUT_WINDOW; i++) {
        tw_tick input_tick = message->first_tick + i;
        tw_input input = message->inputs[i];
        if (input_tick >= tick) {
            buffer->slots[input_tick % TW_INPUT_WINDOW].tick_plus_one = input_tick + 1;
            buffer->slots[input_tick % TW_INPUT_WINDOW].input = input;
        } else if (input_tick >= buffer->end_tick) {
            // It is too late for its own tick, but a button press must not be lost.
            buffer->late_presses |= (uint16_t)(input.buttons & ~buffer->latest.buttons);
            buffer->latest = input;
            buffer->latest_tick = tick;
        }
        buffer->end_tick = TW_MAX(buffer->end_tick, input_tick + 1);
    }
    return true;
}

bool tw_input_buffer_take(tw_input_buffer *buffer, tw_tick tick, tw_input *input)
{
    bool has_arrived = buffer->slots[tick % TW_INPUT_WINDOW].tick_plus_one == tick + 1;
    if (has_arrived) {
        buffer->latest = buffer->slots[tick % TW_INPUT_WINDOW].input;
        buffer->latest_tick = tick;
    } else if (tick - buffer->latest_tick > MAX_INPUT_REPEAT_TICKS) {
        buffer->latest = (tw_input){.yaw = buffer->latest.yaw, .pitch = buffer->latest.pitch};
    }
    *input = buffer->latest;
    input->buttons |= buffer->late_presses;
    buffer->late_presses = 0;
    return has_arrived;
}

void tw_splash_queue_add(tw_splash_queue *queue, tw_splash splash, tw_splash_priority priority)
{
    tw_queued_splash queued = {(uint32_t)tw_splash_get_end_tick(&splash), .priority = priority,
                               .tick = (uint16_t)splash.tick};
    tw_bits bits = tw_bits_begin_write(queued.bytes, sizeof queued.bytes);
    tw_code_splash(&bits, &splash, splash.tick);
    queued.size = (uint8_t)bits.offset;
    TW_PUSH(queue->splashes, queued);
}

// Returns whether any packet that has the splash was received, and forgets those that were lost.
static bool update_splash_ack_status(tw_queued_splash *splash, const tw_ack_window *acks)
{
    for (uint32_t remaining = splash->in_flight; remaining; remaining &= remaining - 1) {
        int age = __builtin_ctz(remaining);
        tw_ack_status status = acks->status[(uint8_t)(splash->packet - age)];
        if (status == TW_PACKET_RECEIVED)
            return true;
        if (status == TW_PACKET_LOST)
            splash->in_flight &= ~(1u << age);
    }
    return false;
}

void tw_splash_queue_update(tw_splash_queue *queue, const tw_ack_window *acks, tw_tick tick)
{
    uint32_t count = 0;
    queue->unsent_bytes = queue->repeat_bytes = queue->history_count = 0;
    TW_EACH (splash, queue->splashes) {
        if (update_splash_ack_status(splash, acks) || (int32_t)(splash->end_tick - (uint32_t)tick) <= 0)
            continue;
        *(splash->in_flight ? &queue->repeat_bytes : &queue->unsent_bytes) += splash->size;
        queue->history_count += splash->priority == TW_SPLASH_IS_HISTORY;
        queue->splashes.items[count++] = *splash;
    }
    queue->splashes.count = count;
    // The initial history can be many times larger than anything that the client needs later.
    if (queue->splashes.capacity > 4 * RETAINED_SPLASH_CAPACITY && count < RETAINED_SPLASH_CAPACITY / 2) {
        queue->splashes.capacity = RETAINED_SPLASH_CAPACITY;
        queue->splashes.items =
            tw_resize(queue->splashes.items, count, RETAINED_SPLASH_CAPACITY, sizeof(tw_queued_splash));
    }
}

unsigned tw_splash_queue_get_lag(const tw_splash_queue *queue, tw_tick tick)
{
    if (queue->unsent_bytes)
        TW_EACH (splash, queue->splashes)
            if (!splash->in_flight && splash->priority == TW_SPLASH_IS_FRESH)
                return (uint16_t)(tick - splash->tick) + 1u;
    return 0;
}

static void write_splash(tw_queued_splash *splash, uint8_t packet, tw_bytes *output)
{
    unsigned age = (uint8_t)(packet - splash->packet);
    splash->in_flight = (age < 32 ? splash->in_flight << age : 0) | 1;
    splash->packet = packet;
    tw_bytes_append(output, splash->bytes, splash->size);
}

uint32_t tw_splash_queue_write_unsent(tw_splash_queue *queue, uint8_t packet, size_t max_bytes, tw_bytes *output)
{
    uint32_t count = 0;
    for (int is_fresh = 1; is_fresh >= 0 && queue->unsent_bytes; is_fresh--) {
        TW_EACH (splash, queue->splashes) {
            if (splash->in_flight || (splash->priority == TW_SPLASH_IS_FRESH) != is_fresh)
                continue;
            if (splash->size > max_bytes)
                return count;
            max_bytes -= splash->size;
            queue->unsent_bytes -= splash->size;
            write_splash(splash, packet, output);
            count++;
        }
    }
    return count;
}

uint32_t tw_splash_queue_write_repeats(tw_splash_queue *queue, uint8_t packet, size_t max_bytes, tw_bytes *output)
{
    // Newest first, because only those can still arrive before they are displayed.
    uint32_t count = 0;
    for (uint32_t i = queue->splashes.count; i-- > 0;) {
        tw_queued_splash *splash = &queue->splashes.items[i];
        if (!splash->in_flight || splash->packet == packet)
            continue;
        if (splash->size > max_bytes)
            break;
        max_bytes -= splash->size;
        write_splash(splash, packet, output);
        count++;
    }
    return count;
}

void tw_client_state_init(tw_client_state *client, tw_welcome welcome, bool is_witness)
{
    *client = (tw_client_state){welcome.stream, welcome.player, welcome.body, is_witness,
                                .acks = {.oldest = FIRST_SEQUENCE, .next = FIRST_SEQUENCE}};
}

void tw_client_state_clear(tw_client_state *client)
{
    free(client->relevant.bodies.items);
    free(client->relevant.entered_ids.items);
    free(client->relevant.dropped_ids.items);
    free(client->splashes.splashes.items);
    *client = (tw_client_state){};
}

void tw_client_state_receive_input(tw_client_state *client, const tw_input_message *message, tw_tick tick)
{
    if (message->stream != client->stream || !tw_input_buffer_add(&client->inputs, message, tick))
        return;
    client->focus = message->focus;
    tw_ack_window_acknowledge(&client->acks, message->newest_packet, message->received);
}
