#include "server/recorder.h"

#include "core/assert.h"
#include "recording/writer.h"
#include "replication/reliable_messages.h"
#include "server/command_log.h"

// The frames of one block hold at most about this many, which keeps it within TW_MAX_BLOCK_BYTES.
constexpr int MAX_BLOCK_BODIES = 500000;

// A block that is being filled.
typedef struct {
    tw_block_header header;
    bool is_open;
    tw_bytes bytes;
} pending_block;

struct tw_recorder {
    tw_recording_writer *writer;
    const tw_match *match;
    tw_reliable_messages messages; // the recorder subscribes like a client
    tw_subscriber subscriber;
    tw_reporter reporter;
    bool has_failed;
    bool records_weather;

    pending_block steps, splashes, frames;
    uint32_t bodies_in_block;
    bool is_skipping_frames;
    tw_recorded_frame frame;
    tw_bytes game_state, scratch;
};

static void report_problem(const tw_recorder *recorder, bool is_error, const char *message)
{
    if (recorder->reporter.report)
        recorder->reporter.report(recorder->reporter.context, is_error, "record", message);
}

// False once the writer has failed, which is reported once.
static bool check_writer(tw_recorder *recorder)
{
    tw_error error;
    if (!recorder->has_failed && !tw_recording_writer_check(recorder->writer, &error)) {
        recorder->has_failed = true;
        report_problem(recorder, true, error.text);
    }
    return !recorder->has_failed;
}

static void record_message(void *context, uint32_t, tw_span message)
{
    tw_recorder *recorder = context;
    tw_tick tick = tw_match_get_world(recorder->match)->tick;
    tw_codec reader = tw_begin_read(message);
    tw_message_type type = tw_code_type(&reader, 0);
    tw_block_header header = {.tick = tick, .last_tick = tick};
    tw_codec game_state = tw_begin_append(&recorder->game_state);
    if (type == TW_MESSAGE_GAME_STATE)
        tw_code_bin(&game_state, "message", message);
    else if (type == TW_MESSAGE_SCENE || type == TW_MESSAGE_KINDS)
        header.type = type == TW_MESSAGE_SCENE ? TW_BLOCK_SCENE : TW_BLOCK_KINDS;
    else if (type == TW_MESSAGE_WEATHER && recorder->records_weather)
        header.type = TW_BLOCK_WEATHER;
    if (header.type)
        tw_recording_writer_add_block(recorder->writer, header, message);
}

static tw_codec extend_block(pending_block *block, tw_block_type type, tw_tick tick, tw_tick last_tick)
{
    if (!block->is_open)
        block->header = (tw_block_header){.type = type, .tick = tick};
    block->is_open = true;
    block->header.last_tick = TW_MAX(block->header.last_tick, last_tick);
    return tw_begin_append(&block->bytes);
}

static void flush_block(tw_recorder *recorder, pending_block *block)
{
    if (block->is_open)
        tw_recording_writer_add_block(recorder->writer, block->header, tw_span_from_bytes(block->bytes));
    block->is_open = false;
    block->bytes.count = 0;
}

// Frames go last, so that none is ever in the file without its splashes.
static void flush_blocks(tw_recorder *recorder)
{
    flush_block(recorder, &recorder->steps);
    flush_block(recorder, &recorder->splashes);
    flush_block(recorder, &recorder->frames);
    recorder->bodies_in_block = 0;
}

static void capture_bodies(tw_recorded_frame *frame, const tw_world *world, const tw_game_state *game_state)
{
    const tw_bodies *bodies = &world->bodies;
    TW_RESERVE(frame->bodies, bodies->count);
    frame->bodies.count = bodies->count;
    for (uint32_t index = 0; index < bodies->count; index++) {
        if (!tw_bodies_is_alive(bodies, index)) {
            frame->bodies.items[index] = (tw_frame_body){};
            continue;
        }
        bool is_character = tw_bodies_get_kind(bodies, index)->desc.mover == TW_MOVER_SWIMMER;
        frame->bodies.items[index] = tw_frame_body_quantise(
            &(tw_recorded_body){bodies->kind[index], (uint8_t)tw_world_get_generation(world, index),
                                is_character ? tw_movers_get_deck(world->movers, index) : TW_NO_BODY,
                                tw_game_state_get_tag(game_state, index), tw_world_get_body_pose(world, index)});
    }
}

static void record_frame(tw_recorder *recorder)
{
    const tw_world *world = tw_match_get_world(recorder->match);
    recorder->frame.tick = world->tick;
    recorder->game_state.count = 0;
    recorder->records_weather = true;
    tw_reliable_messages_send_changes(&recorder->messages, &recorder->subscriber);
    if (!recorder->frames.is_open) {
        bool was_skipping = recorder->is_skipping_frames;
        recorder->is_skipping_frames = world->tick && tw_recording_writer_is_behind(recorder->writer);
        if (recorder->is_skipping_frames && !was_skipping)
            report_problem(recorder, false,
                           "the disk is too slow: until it catches up, only what replay needs is kept");
        if (recorder->is_skipping_frames)
            return;
        recorder->records_weather = world->tick == 0;
        // A welcome includes the full game state, which makes the block self-contained.
        tw_reliable_messages_send_welcome(&recorder->messages, &recorder->subscriber, (tw_welcome){});
    }
    extend_block(&recorder->frames, TW_BLOCK_FRAMES, world->tick, world->tick);
    capture_bodies(&recorder->frame, world, tw_match_get_game_state(recorder->match));
    tw_recording_writer_add_frame(recorder->writer, &recorder->frame, tw_span_from_bytes(recorder->game_state));
    recorder->bodies_in_block += recorder->frame.bodies.count;
}

void tw_recorder_record_tick(tw_recorder *recorder, const tw_command *commands, size_t count)
{
    if (!recorder || !check_writer(recorder))
        return;
    const tw_world *world = tw_match_get_world(recorder->match);
    tw_codec codec = extend_block(&recorder->steps, TW_BLOCK_STEPS, world->tick, world->tick);
    tw_code_command_log_entry(&codec, &(tw_command_log_entry){{(tw_command *)commands, (uint32_t)count, 0},
                                                              tw_match_get_hash(recorder->match)});

    const tw_splash_array *splashes = tw_splashes_get_latest(world->splashes);
    TW_EACH (splash, *splashes)
        codec = extend_block(&recorder->splashes, TW_BLOCK_SPLASHES, world->tick,
                             TW_MAX(world->tick, tw_splash_get_end_tick(splash)));
    tw_write_recorded_splashes(&codec, splashes, &recorder->scratch);

    tw_reliable_messages_update(&recorder->messages, 0);
    if (world->tick % TW_FRAME_TICKS == 0)
        record_frame(recorder);
    if (world->tick % TW_BLOCK_TICKS == 0 || recorder->bodies_in_block > MAX_BLOCK_BODIES)
        flush_blocks(recorder);
}

static void end_level(tw_recorder *recorder)
{
    if (!recorder->match)
        return;
    if (check_writer(recorder) && tw_match_get_world(recorder->match)->tick != recorder->frame.tick)
        record_frame(recorder);
    flush_blocks(recorder);
    tw_reliable_messages_clear(&recorder->messages);
}

void tw_recorder_begin_level(tw_recorder *recorder, const tw_match *match)
{
    if (!recorder)
        return;
    const tw_world *world = tw_match_get_world(match);
    TW_ASSERT(world->tick == 0);
    end_level(recorder);
    recorder->match = match;
    recorder->messages =
        (tw_reliable_messages){record_message, recorder, world, .game_state = tw_match_get_game_state(match)};
    recorder->subscriber = (tw_subscriber){.player = TW_NO_PLAYER};
    tw_recording_writer_add_block(recorder->writer, (tw_block_header){.type = TW_BLOCK_SOURCE},
                                  tw_span_from_bytes(world->scene->packed));
    tw_reliable_messages_begin(&recorder->messages);
    tw_reliable_messages_send_scene(&recorder->messages, &recorder->subscriber);
    while (!tw_reliable_messages_send_kinds(&recorder->messages, &recorder->subscriber)) {
    }
    tw_recorder_record_tick(recorder, nullptr, 0);
}

tw_recorder *tw_recorder_open(const char *path, bool is_blocking, tw_error *error)
{
    tw_recording_writer *writer = tw_recording_writer_create(path, TW_SIMULATION_VERSION, is_blocking, error);
    return writer ? tw_duplicate(&(tw_recorder){.writer = writer}, 1, sizeof(tw_recorder)) : nullptr;
}

void tw_recorder_set_reporter(tw_recorder *recorder, tw_reporter reporter)
{
    if (recorder)
        recorder->reporter = reporter;
}

const char *tw_recorder_get_path(const tw_recorder *recorder)
{
    return recorder ? tw_recording_writer_get_path(recorder->writer) : nullptr;
}

tw_recorder_state tw_recorder_get_state(const tw_recorder *recorder)
{
    if (!recorder)
        return TW_RECORDER_OFF;
    return recorder->has_failed           ? TW_RECORDER_FAILED
           : recorder->is_skipping_frames ? TW_RECORDER_BEHIND
                                          : TW_RECORDER_ON;
}

bool tw_recorder_close(tw_recorder *recorder, tw_error *error)
{
    if (!recorder)
        return true;
    end_level(recorder);
    bool is_complete = tw_recording_writer_close(recorder->writer, error);
    void *owned[] = {recorder->steps.bytes.items, recorder->splashes.bytes.items, recorder->frame.bodies.items,
                     recorder->game_state.items,  recorder->scratch.items,        recorder};
    for (size_t i = 0; i < TW_COUNT(owned); i++)
        free(owned[i]);
    return is_complete;
}
