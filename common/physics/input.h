// What a player does in one tick, already quantised, so that the server and a predicting client use the same bits.
// Every value of every field is valid, and a zeroed input does nothing.
#pragma once

#include "core/geometry.h"
#include "core/state_stream.h"

// Buttons are levels, not events: compare two ticks to detect a press.
enum {
    TW_BUTTON_JUMP = 1 << 0,       // Space: jump, surface, climb out, leap
    TW_BUTTON_DIVE = 1 << 1,       // C
    TW_BUTTON_SPRINT = 1 << 2,     // Shift
    TW_BUTTON_PRIMARY = 1 << 3,    // left click
    TW_BUTTON_SECONDARY = 1 << 4,  // right click
    TW_BUTTON_USE = 1 << 5,        // E
    TW_BUTTON_SPAWN = 1 << 6,      // Q
    TW_BUTTON_WAVES_UP = 1 << 7,   // ], for the host
    TW_BUTTON_WAVES_DOWN = 1 << 8, // [, for the host
    TW_BUTTON_BITS = 9
};

typedef struct {
    int8_t forward, right; // 127ths of full speed, along the ground, relative to `yaw`
    uint16_t yaw;          // of the view: 65536ths of a turn from +x towards +z. Right of +x is +z
    int8_t pitch;          // 127ths of a quarter turn above the horizon
    uint16_t buttons;
} tw_input;

// `forward` and `right` run from -1 to 1, and the angles are radians. Anything out of range, NaN included, is clamped.
static inline tw_input tw_input_make(float forward, float right, float yaw, float pitch, unsigned buttons)
{
    float turns = isfinite(yaw) ? tw_clamp(tw_wrap_angle(yaw) / TW_TAU_F, -0.5f, 0.5f) : 0;
    return (tw_input){.forward = (int8_t)rintf(127 * tw_clamp(isnan(forward) ? 0 : forward, -1, 1)),
                      .right = (int8_t)rintf(127 * tw_clamp(isnan(right) ? 0 : right, -1, 1)),
                      .yaw = (uint16_t)(int32_t)rintf(65536 * turns),
                      .pitch = (int8_t)rintf(127 * tw_clamp(isnan(pitch) ? 0 : pitch / (TW_PI_F / 2), -1, 1)),
                      .buttons = (uint16_t)(buttons & ((1u << TW_BUTTON_BITS) - 1))};
}

static inline bool tw_inputs_equal(tw_input a, tw_input b)
{
    return a.forward == b.forward && a.right == b.right && a.yaw == b.yaw && a.pitch == b.pitch &&
           a.buttons == b.buttons;
}

static inline void tw_input_visit_state(tw_input *input, tw_state_stream *stream)
{
    TW_STATE_VALUE(stream, input->forward);
    TW_STATE_VALUE(stream, input->right);
    TW_STATE_VALUE(stream, input->yaw);
    TW_STATE_VALUE(stream, input->pitch);
    TW_STATE_VALUE(stream, input->buttons);
}

static inline float tw_input_decode_axis(int8_t value)
{
    return TW_MAX((float)value / 127, -1.0f);
}

static inline float tw_input_get_yaw(tw_input input)
{
    return tw_wrap_angle((float)input.yaw * (TW_TAU_F / 65536));
}

static inline float tw_input_get_pitch(tw_input input)
{
    return tw_input_decode_axis(input.pitch) * (TW_PI_F / 2);
}

// Horizontal, in the world's axes, and never longer than 1, so that a diagonal is no faster.
static inline tw_vec3 tw_input_get_move_direction(tw_input input)
{
    if (!input.forward && !input.right)
        return (tw_vec3){};
    float forward = tw_input_decode_axis(input.forward), right = tw_input_decode_axis(input.right);
    float yaw = tw_input_get_yaw(input), x = tw_cosf(yaw), z = tw_sinf(yaw);
    return tw_clamp_length((tw_vec3){forward * x - right * z, 0, forward * z + right * x}, 1);
}
