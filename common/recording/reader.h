// Reads one level of a recording in order of time, and keeps the frames on either side of the current tick.
#pragma once

#include "protocol/messages.h"
#include "recording/container.h"
#include "recording/frames.h"

// One match: a source block and the blocks up to the next one. At least one of them holds frames.
typedef struct {
    uint32_t first_block, end_block;
    tw_tick last_tick;
    uint64_t start_tick; // ticks of the recording that precede it
} tw_recording_level;

typedef TW_ARRAY(tw_recording_level) tw_recording_level_array;

// The caller frees the items.
tw_recording_level_array tw_recording_list_levels(const tw_recording *recording);

// Set the first four members, and zero the rest.
typedef struct tw_recording_reader {
    const tw_recording *recording;
    // Reads the fields of a SCENE, KINDS, WEATHER or GAME_STATE message. The reader then checks `codec`.
    void (*on_message)(void *context, tw_message_type type, tw_codec *codec);
    // Called ahead of the splash's tick, and only if it has not ended by the current tick. It is not validated.
    void (*on_splash)(void *context, const tw_splash *splash);
    void *context;

    tw_recording_level level;
    tw_tick tick;
    tw_error error;             // empty until the file is found to be corrupt. Nothing is read after that
    tw_recorded_frame previous; // the latest frame up to `tick`

    uint32_t next_block, first_unread_kinds_block;
    bool has_next_frame; // which is `coder.latest`
    tw_frame_coder coder;
    tw_span next_game_state; // the next frame's messages, in `frame_block`
    tw_bytes frame_block, other_block;
    tw_codec frame_codec; // at the unread part of `frame_block`
    uint64_t frame_block_offset;
    tw_splash_array splashes; // scratch
} tw_recording_reader;

void tw_recording_reader_clear(tw_recording_reader *reader);

// These three return false if the file is corrupt. The first delivers the level's scene and initial kinds. The second
// delivers all the weather, the game state and the splashes that `tick` needs, and any kinds not yet delivered. The
// third continues from the current tick.
bool tw_recording_reader_load_level(tw_recording_reader *reader, tw_recording_level level);
bool tw_recording_reader_seek(tw_recording_reader *reader, tw_tick tick);
bool tw_recording_reader_advance(tw_recording_reader *reader, tw_tick tick);

// Reports the level as corrupt, unless `invalid_field` is nullptr. For the caller's own validation.
void tw_recording_reader_reject(tw_recording_reader *reader, const char *invalid_field);

// Interpolates body `id`, which is below previous.bodies.count, at `time` in ticks. Its kind is not validated.
tw_recorded_body tw_recording_reader_get_body(const tw_recording_reader *reader, uint32_t id, double time,
                                              tw_vec3 *velocity);
