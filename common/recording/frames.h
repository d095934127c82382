// The frames and splashes of a recording. A frame is every body's pose at one tick. Displaying it needs no physics, so
// a recording still plays after the simulation has changed.
#pragma once

#include "physics/bodies.h"
#include "protocol/game_state.h"
#include "protocol/serializer.h"
#include "water/splash.h"

constexpr int TW_FRAME_TICKS = 3;

typedef struct {
    uint32_t kind; // TW_NO_BODY if the id is not in use
    uint8_t generation;
    uint32_t deck;
    tw_body_tag tag;
    tw_pose pose;
} tw_recorded_body;

// A tw_recorded_body quantised to 1 mm and 0.01 degrees. Zeroed, it is an unused id.
constexpr int TW_FRAME_FIELDS = 14;
typedef struct {
    uint32_t field[TW_FRAME_FIELDS];
} tw_frame_body;

tw_frame_body tw_frame_body_quantise(const tw_recorded_body *body);
// Any bits give a finite pose.
tw_recorded_body tw_frame_body_dequantise(const tw_frame_body *body);

typedef struct {
    tw_tick tick;
    TW_ARRAY(tw_frame_body) bodies; // by id
} tw_recorded_frame;

// A frame is stored as its residual from a prediction by the two before it in its block. Zeroed, a coder is at the
// start of a block.
typedef struct {
    tw_recorded_frame latest, earlier;
    uint32_t count; // of frames so far: set it to 0 for the next block
    tw_bytes scratch;
} tw_frame_coder;

// `game_state` is game state messages, each as a bin. In the first frame of a block they give the whole state.
void tw_frame_write(tw_codec *codec, tw_frame_coder *coder, const tw_recorded_frame *frame, tw_span game_state);
// Sets `coder->latest`, unless the frame is invalid, and returns its `game_state`.
tw_span tw_frame_read(tw_codec *codec, tw_frame_coder *coder);
void tw_frame_coder_clear(tw_frame_coder *coder);

// One tick's splashes. A reader appends them to `splashes`, and the caller validates them.
void tw_write_recorded_splashes(tw_codec *codec, const tw_splash_array *splashes, tw_bytes *scratch);
void tw_read_recorded_splashes(tw_codec *codec, tw_splash_array *splashes);
