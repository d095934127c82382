// Records matches as they are played. Every function accepts a nullptr recorder, and then does nothing.
#pragma once

#include "match/match.h"

typedef struct tw_recorder tw_recorder;

// Reports a problem that does not stop the game, on the calling thread. `event` is a fixed word, such as "record".
typedef struct {
    void (*report)(void *context, bool is_error, const char *event, const char *message); // may be nullptr
    void *context;
} tw_reporter;

// See tw_recording_writer_create.
[[nodiscard]] tw_recorder *tw_recorder_open(const char *path, bool is_blocking, tw_error *error);
void tw_recorder_set_reporter(tw_recorder *recorder, tw_reporter reporter);
const char *tw_recorder_get_path(const tw_recorder *recorder);

typedef enum {
    TW_RECORDER_OFF, // the recorder is nullptr
    TW_RECORDER_ON,
    TW_RECORDER_BEHIND, // frames are being skipped
    TW_RECORDER_FAILED,
} tw_recorder_state;

tw_recorder_state tw_recorder_get_state(const tw_recorder *recorder);

// Ends the previous level and begins one at tick 0. `match` must stay valid until its level ends.
void tw_recorder_begin_level(tw_recorder *recorder, const tw_match *match);
// Call it after each step, with that step's commands.
void tw_recorder_record_tick(tw_recorder *recorder, const tw_command *commands, size_t count);

// Fails if the recording is incomplete.
[[nodiscard]] bool tw_recorder_close(tw_recorder *recorder, tw_error *error);
