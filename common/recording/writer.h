// Writes a recording. Its own thread encodes frames, compresses and writes, so the calling thread only copies.
#pragma once

#include "recording/container.h"
#include "recording/frames.h"

typedef struct tw_recording_writer tw_recording_writer;

// Refuses a file that is not empty. If `path` is a directory, it creates a file there that is named after the time.
// Unless `is_blocking` is set, the caller never waits for the disk.
[[nodiscard]] tw_recording_writer *tw_recording_writer_create(const char *path, uint32_t simulation_version,
                                                              bool is_blocking, tw_error *error);
const char *tw_recording_writer_get_path(const tw_recording_writer *writer);

// Returns false, and fills `error` if it is not nullptr, once an I/O error has stopped the recording.
bool tw_recording_writer_check(const tw_recording_writer *writer, tw_error *error);

// Only the type and the ticks of `header` are read. A TW_BLOCK_FRAMES gets the frames added since the last one.
void tw_recording_writer_add_block(tw_recording_writer *writer, tw_block_header header, tw_span contents);

// Whether so much is queued that frames should be dropped. Add or drop all the frames of a block together.
bool tw_recording_writer_is_behind(const tw_recording_writer *writer);
// `game_state` is as for tw_frame_write.
void tw_recording_writer_add_frame(tw_recording_writer *writer, const tw_recorded_frame *frame, tw_span game_state);

// Fails if the recording is incomplete.
[[nodiscard]] bool tw_recording_writer_close(tw_recording_writer *writer, tw_error *error);
