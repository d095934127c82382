// The bit-packed records of snapshots and inputs. Each is byte-aligned and self-contained, so the server encodes it
// once and copies it to every client that needs it.
#pragma once

#include "physics/bodies.h"
#include "physics/input.h"
#include "protocol/bit_stream.h"
#include "protocol/game_state.h"
#include "water/splash.h"

typedef enum {
    TW_RECORD_MOTION,   // a body's pose, relative to its baseline, and its velocities
    TW_RECORD_BASELINE, // its kind, tag and anchor
    TW_RECORD_EXACT,    // it is coasting: its whole state at the snapshot's tick
    TW_RECORD_REMOVAL,  // it was removed, or is out of range
} tw_record_type;

constexpr int TW_ANCHOR_UNITS = 4;     // per metre
constexpr int TW_POSITION_UNITS = 512; // per metre
constexpr int TW_VELOCITY_UNITS = 64;  // per m/s
constexpr int TW_SPIN_UNITS = 32;      // per rad/s, times 4 for each step of precision
constexpr int TW_MAX_EXACT_BYTES = 768;
constexpr int TW_MAX_BASELINE_BYTES = 32;
constexpr int TW_MAX_MOTION_BYTES = 32;
constexpr int TW_MAX_SPLASH_BYTES = 26;
constexpr int TW_MAX_INPUT_BYTES = 7;
constexpr int TW_MAX_KINDS = TW_MAX_BODIES;
constexpr int TW_MAX_RELEVANT_BODIES = 1 << 17; // for one client, besides scenery
constexpr int TW_MAX_EXTRAPOLATION_TICKS = 60;  // of a motion record

typedef struct {
    uint32_t kind;
    uint8_t generation;
    uint32_t deck; // the body whose frame its anchor and motions are in, or TW_NO_BODY
    int32_t anchor[3];
    tw_body_tag tag;
} tw_baseline;

typedef struct {
    tw_tick tick;
    int32_t offset[3]; // from the anchor
    uint8_t precision; // 0 to 3. Each part of the rotation has 10 bits, and 2 more for each step
    bool is_upright;   // then the rotation is `parts[0]`, a fraction of a turn about y, in one bit more
    uint8_t largest;   // the quaternion's component that is omitted
    uint32_t parts[3];
    int32_t velocity[3], spin[3];
} tw_motion;

typedef struct {
    tw_record_type type;
    uint32_t id;
    union {
        tw_motion motion;
        tw_baseline baseline;
        tw_span exact;
    };
} tw_record;

// `now` is the snapshot's tick. To read, pass a zeroed record.
void tw_code_record(tw_bits *stream, tw_record *record, tw_tick now);
void tw_code_splash(tw_bits *stream, tw_splash *splash, tw_tick now);
// Inputs of successive ticks.
void tw_code_inputs(tw_bits *bits, tw_input *inputs, uint32_t count);

// In the next three, a state's velocity is that of the shape's origin. `radius` is the body's: a large one's rotation
// needs more bits.
tw_motion tw_motion_quantise(const tw_body_state *state, const tw_baseline *baseline, float radius, tw_tick tick);
tw_body_state tw_motion_dequantise(const tw_motion *motion, const tw_baseline *baseline);

// Dead reckoning: what the server assumes that a client shows, `ticks` after a motion.
tw_pose tw_extrapolate_pose(const tw_body_state *state, float ticks);

// Changes a state's velocity from that of the centre of mass to that of the origin.
static inline tw_body_state tw_get_origin_state(tw_body_state state, const tw_kind *kind)
{
    state.velocity =
        tw_sub(state.velocity, tw_cross(state.angular_velocity, tw_rotate(state.pose.rotation, kind->centre_of_mass)));
    return state;
}

// The rotation vector, in the world's axes, that takes `from` to `to`. Accurate for small angles.
static inline tw_vec3 tw_get_rotation_delta(tw_quat from, tw_quat to)
{
    tw_quat turn = tw_quat_multiply(to, tw_quat_inverse(from));
    return tw_scale((tw_vec3){turn.x, turn.y, turn.z}, turn.w < 0 ? -2 : 2);
}
