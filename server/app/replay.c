// Runs a recording's commands again, and checks the hash of every tick.
#include <inttypes.h>

#include "app/session_output.h"
#include "assets/scene_loader.h"
#include "platform/process.h"
#include "recording/container.h"
#include "server/command_log.h"

typedef struct {
    tw_server_options options;
    tw_recording *recording;
    tw_server_session session;
    uint32_t level_count;
    tw_tick next_tick; // in this level
    tw_bytes contents;
    tw_command_log_entry entry;
    tw_error error;
} replay_state;

static int begin_level(replay_state *replay, const tw_block *block)
{
    tw_level level = {};
    tw_error cause;
    if (!tw_level_create(&level, tw_scene_unpack(replay->contents.items, replay->contents.count, &cause),
                         tw_get_world_options(&replay->options), &cause)) {
        tw_recording_fail(replay->recording, block->offset, cause.text, &replay->error);
        return TW_EXIT_BAD_INPUT;
    }
    replay->next_tick = 0;
    if (replay->level_count++) {
        tw_server_session_swap_level(&replay->session, &level);
        tw_level_destroy(&level);
        return TW_EXIT_OK;
    }
    replay->session.level = level;
    return tw_open_session_output(&replay->session, &replay->options, true, &replay->error);
}

static int run_steps(replay_state *replay, const tw_block *block)
{
    tw_codec codec = tw_recording_begin_read(replay->recording, tw_span_from_bytes(replay->contents));
    tw_require(&codec, "tick", block->header.tick == replay->next_tick);
    for (; codec.input.size && !tw_is_stop_requested(); replay->next_tick++) {
        tw_code_command_log_entry(&codec, &replay->entry);
        if (codec.invalid_field) {
            tw_fail(&replay->error, "a command log entry has an invalid \"%s\"", codec.invalid_field);
            tw_recording_fail(replay->recording, block->offset, replay->error.text, &replay->error);
            return TW_EXIT_BAD_INPUT;
        }
        if (replay->next_tick)
            tw_server_session_step(&replay->session, replay->entry.commands.items, replay->entry.commands.count);
        tw_hash hash = tw_match_get_hash(replay->session.level.match);
        if (hash != replay->entry.hash) {
            tw_fail(&replay->error,
                    "%s: tick %" PRIu64 " is the first that differs, in scene %u: its hash is %016" PRIx64
                    ", and was %016" PRIx64,
                    replay->recording->path, replay->next_tick, replay->level_count, hash, replay->entry.hash);
            return TW_EXIT_FAILED;
        }
    }
    return TW_EXIT_OK;
}

static int run_blocks(replay_state *replay)
{
    const tw_recording *recording = replay->recording;
    TW_EACH (block, recording->blocks) {
        // Unused blocks are read too, so that replay verifies the whole file.
        if (!tw_recording_read_block(recording, block, &replay->contents, &replay->error))
            return TW_EXIT_BAD_INPUT;
        int status = block->header.type == TW_BLOCK_SOURCE  ? begin_level(replay, block)
                     : block->header.type == TW_BLOCK_STEPS ? run_steps(replay, block)
                                                            : TW_EXIT_OK;
        if (status != TW_EXIT_OK)
            return status;
        if (tw_is_stop_requested()) {
            tw_fail(&replay->error, "interrupted at tick %" PRIu64, replay->session.tick_count);
            return TW_EXIT_FAILED;
        }
    }
    if (recording->end == TW_RECORDING_CORRUPT) {
        tw_recording_fail(recording, recording->end_offset, "a block header is invalid", &replay->error);
        return TW_EXIT_BAD_INPUT;
    }
    if (recording->end == TW_RECORDING_TRUNCATED)
        tw_log(TW_LOG_WARNING, "replay", "%s is truncated, and was replayed up to its last complete block",
               recording->path);
    tw_log(TW_LOG_INFO, "replay", "all %" PRIu64 " ticks match", replay->session.tick_count);
    return TW_EXIT_OK;
}

static bool open_recording(replay_state *replay, const char *path)
{
    replay->recording = tw_recording_open(path, &replay->error);
    if (replay->recording && replay->recording->header.simulation != TW_SIMULATION_VERSION)
        return tw_fail(&replay->error,
                       "%s was made with version %u of the simulation, and this is version %d, so it cannot be run "
                       "again. tidewire watch still plays it",
                       path, replay->recording->header.simulation, TW_SIMULATION_VERSION);
    return replay->recording;
}

int tw_run_replay(const tw_server_options *options, const tw_invocation *invocation)
{
    replay_state replay = {.options = *options};
    replay.options.scene = invocation->arguments[0]; // this prevents the trace from overwriting it
    tw_catch_stop_signals();
    int status = open_recording(&replay, replay.options.scene) ? run_blocks(&replay) : TW_EXIT_BAD_INPUT;
    json_t *report = status == TW_EXIT_BAD_INPUT ? nullptr : tw_create_session_report(&replay.session);
    if (report) {
        json_object_set_new(report, "matches", json_boolean(status == TW_EXIT_OK));
        json_object_set_new(report, "cut_short", json_boolean(replay.recording->end != TW_RECORDING_COMPLETE));
    }
    int close_status = tw_close_session_output(&replay.session);
    int print_status = report ? tw_print_report(report, options->output.json) : 0;
    tw_recording_close(replay.recording);
    free(replay.contents.items);
    free(replay.entry.commands.items);
    return status != TW_EXIT_OK ? tw_report_error(status, "%s", replay.error.text) : TW_MAX(close_status, print_status);
}
