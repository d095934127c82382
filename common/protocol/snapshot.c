#include "protocol/snapshot.h"

#include <string.h>

constexpr int MOTION_TICK_BITS = 6;
constexpr int SPLASH_TICK_BITS = 16;

static constexpr float MAX_SMALL_COMPONENT = 0.70710678f; // of a unit quaternion, other than its largest
static constexpr int MAX_QUANTISED = 16383;               // 15 bits in zigzag form
static constexpr float MAX_UPRIGHT_TILT = 2e-5f;          // of a quaternion's x and z together

static unsigned get_component_width(const tw_motion *motion)
{
    return 10 + 2u * motion->precision;
}

static uint32_t code_id(tw_bits *bits, uint32_t id)
{
    return tw_bits_code_sized(bits, id, 2, 5);
}

static uint32_t code_optional_id(tw_bits *bits, uint32_t id)
{
    return tw_bits_code_flag(bits, id != TW_NO_BODY) ? code_id(bits, id) : TW_NO_BODY;
}

static void code_motion(tw_bits *bits, tw_motion *motion, tw_tick now)
{
    motion->tick = tw_bits_code_tick(bits, motion->tick, MOTION_TICK_BITS, now);
    tw_bits_code_triple(bits, motion->offset, 4);
    motion->precision = (uint8_t)tw_bits_code(bits, motion->precision, 2);
    motion->is_upright = tw_bits_code_flag(bits, motion->is_upright);
    if (motion->is_upright) {
        motion->parts[0] = tw_bits_code(bits, motion->parts[0], get_component_width(motion) + 1);
    } else {
        motion->largest = (uint8_t)tw_bits_code(bits, motion->largest, 2);
        for (int i = 0; i < 3; i++)
            motion->parts[i] = tw_bits_code(bits, motion->parts[i], get_component_width(motion));
    }
    tw_bits_code_triple(bits, motion->velocity, 4);
    tw_bits_code_triple(bits, motion->spin, 4);
}

static void code_tag(tw_bits *bits, tw_body_tag *tag)
{
    tag->gait = (uint8_t)tw_bits_code_bounded(bits, tag->gait, 4, TW_GAIT_COUNT);
    tag->action = (uint8_t)tw_bits_code_bounded(bits, tag->action, 4, TW_ACTION_COUNT);
    if (tw_bits_code_flag(bits, tag->tint[0] | tag->tint[1] | tag->tint[2]))
        for (int i = 0; i < 3; i++)
            tag->tint[i] = (uint8_t)tw_bits_code(bits, tag->tint[i], 8);
    tag->held = code_optional_id(bits, tag->held);
    tag->line_end = code_optional_id(bits, tag->line_end);
}

static void code_baseline(tw_bits *bits, tw_baseline *baseline)
{
    baseline->kind = code_id(bits, baseline->kind);
    baseline->generation = (uint8_t)tw_bits_code(bits, baseline->generation, 8);
    baseline->deck = code_optional_id(bits, baseline->deck);
    tw_bits_code_triple(bits, baseline->anchor, 5);
    for (int i = 0; i < 3; i++)
        bits->has_failed |= abs(baseline->anchor[i]) > TW_MAX_COORDINATE * TW_ANCHOR_UNITS;
    code_tag(bits, &baseline->tag);
}

static tw_span code_exact(tw_bits *bits, tw_span exact)
{
    size_t size = tw_bits_code_bounded(bits, (uint32_t)exact.size, 10, TW_MAX_EXACT_BYTES + 1),
           offset = tw_bits_align(bits);
    bits->has_failed |= size > bits->size - offset;
    if (bits->has_failed)
        return (tw_span){};
    bits->offset += size;
    if (!bits->output)
        return (tw_span){bits->input + offset, size};
    memcpy(bits->output + offset, exact.data, size);
    return exact;
}

// This and tw_code_splash are flattened, and work on a copy of the stream, so that it stays in registers.
[[gnu::flatten]] void tw_code_record(tw_bits *stream, tw_record *record, tw_tick now)
{
    tw_bits copy = *stream, *bits = &copy;
    record->type = tw_bits_code(bits, record->type, 2);
    record->id = code_id(bits, record->id);
    if (record->type == TW_RECORD_MOTION)
        code_motion(bits, &record->motion, now);
    else if (record->type == TW_RECORD_BASELINE)
        code_baseline(bits, &record->baseline);
    else if (record->type == TW_RECORD_EXACT)
        record->exact = code_exact(bits, record->exact);
    tw_bits_align(bits);
    *stream = copy;
}

static int32_t code_signed(tw_bits *bits, int32_t value, unsigned count_width, unsigned step)
{
    return tw_decode_zigzag(tw_bits_code_sized(bits, tw_encode_zigzag(value), count_width, step));
}

[[gnu::flatten]] void tw_code_splash(tw_bits *stream, tw_splash *splash, tw_tick now)
{
    tw_bits copy = *stream, *bits = &copy;
    splash->tick = tw_bits_code_tick(bits, splash->tick, SPLASH_TICK_BITS, now);
    splash->x = code_signed(bits, splash->x, 3, 4);
    splash->z = code_signed(bits, splash->z, 3, 4);
    splash->radius = (uint16_t)tw_bits_code_sized(bits, splash->radius, 2, 4);
    splash->depth = (int16_t)code_signed(bits, splash->depth, 2, 4);
    splash->lifetime = (uint16_t)tw_bits_code_sized(bits, splash->lifetime, 1, 5);
    if (tw_bits_code_flag(bits, splash->duplicate_index))
        splash->duplicate_index = (uint16_t)tw_bits_code(bits, splash->duplicate_index, 16);
    int32_t velocity[3] = {splash->velocity[0], splash->velocity[1], splash->velocity[2]};
    tw_bits_code_triple(bits, velocity, 4);
    for (int i = 0; i < 3; i++)
        splash->velocity[i] = (int8_t)velocity[i];
    splash->cause = (uint8_t)tw_bits_code_bounded(bits, splash->cause, 2, TW_SPLASH_CAUSE_COUNT);
    tw_bits_align(bits);
    *stream = copy;
}

// A field is sent only if it differs from the previous tick's.
static uint32_t code_change(tw_bits *bits, uint32_t value, uint32_t previous, unsigned width)
{
    return tw_bits_code_flag(bits, value != previous) ? tw_bits_code(bits, value, width) : previous;
}

void tw_code_inputs(tw_bits *bits, tw_input *inputs, uint32_t count)
{
    tw_input previous = {};
    for (tw_input *input = inputs; input < inputs + count; previous = *input++) {
        input->forward = (int8_t)code_change(bits, (uint8_t)input->forward, (uint8_t)previous.forward, 8);
        input->right = (int8_t)code_change(bits, (uint8_t)input->right, (uint8_t)previous.right, 8);
        input->yaw = (uint16_t)code_change(bits, input->yaw, previous.yaw, 16);
        input->pitch = (int8_t)code_change(bits, (uint8_t)input->pitch, (uint8_t)previous.pitch, 8);
        input->buttons = (uint16_t)code_change(bits, input->buttons, previous.buttons, TW_BUTTON_BITS);
    }
    tw_bits_align(bits);
}

// A vector that is out of range is scaled down, which preserves its direction.
static void quantise_vector(tw_vec3 value, float units, int32_t quantised[3])
{
    float max_component = TW_MAX(TW_MAX(fabsf(value.x), fabsf(value.y)), fabsf(value.z));
    if (max_component * units > MAX_QUANTISED)
        units = MAX_QUANTISED / max_component;
    const float parts[3] = {value.x, value.y, value.z};
    for (int i = 0; i < 3; i++)
        quantised[i] = (int32_t)rintf(tw_clamp(parts[i] * units, -MAX_QUANTISED, MAX_QUANTISED));
}

static tw_vec3 dequantise_vector(const int32_t quantised[3], float units)
{
    return tw_scale((tw_vec3){(float)quantised[0], (float)quantised[1], (float)quantised[2]}, 1 / units);
}

static tw_point get_anchor(const tw_baseline *baseline)
{
    const double unit = 1.0 / TW_ANCHOR_UNITS;
    return (tw_point){baseline->anchor[0] * unit, baseline->anchor[1] * unit, baseline->anchor[2] * unit};
}

static void quantise_rotation(tw_motion *motion, tw_quat rotation)
{
    unsigned bits = get_component_width(motion);
    motion->is_upright = fabsf(rotation.x) + fabsf(rotation.z) < MAX_UPRIGHT_TILT;
    if (motion->is_upright) {
        double turns = tw_atan2(rotation.y, rotation.w) / TW_PI;
        motion->parts[0] = (uint32_t)(int32_t)rint(turns * (2 << bits)) & ((2u << bits) - 1);
        return;
    }
    const float q[4] = {rotation.x, rotation.y, rotation.z, rotation.w};
    for (uint8_t i = 1; i < 4; i++)
        if (fabsf(q[i]) > fabsf(q[motion->largest]))
            motion->largest = i;
    float half = (float)((1 << (bits - 1)) - 1), scale = copysignf(half / MAX_SMALL_COMPONENT, q[motion->largest]);
    for (int i = 0; i < 3; i++)
        motion->parts[i] = (uint32_t)(half + rintf(tw_clamp(q[i + (i >= motion->largest)] * scale, -half, half)));
}

static tw_quat dequantise_rotation(const tw_motion *motion)
{
    unsigned bits = get_component_width(motion);
    if (motion->is_upright)
        return tw_quat_from_axis_angle(TW_UP, (float)motion->parts[0] * TW_TAU_F / (float)(2 << bits));
    float q[4], half = (float)((1 << (bits - 1)) - 1), largest_squared = 1;
    for (int i = 0; i < 3; i++) {
        float part = ((float)motion->parts[i] - half) * (MAX_SMALL_COMPONENT / half);
        q[i + (i >= motion->largest)] = part;
        largest_squared -= part * part;
    }
    q[motion->largest] = sqrtf(TW_MAX(largest_squared, 0.0f));
    return tw_quat_normalize((tw_quat){q[0], q[1], q[2], q[3]});
}

tw_motion tw_motion_quantise(const tw_body_state *state, const tw_baseline *baseline, float radius, tw_tick tick)
{
    // Each step of precision is for 4 times the radius, in metres.
    tw_motion motion = {.tick = tick, .precision = (uint8_t)((radius > 1.25f) + (radius > 5) + (radius > 20))};
    quantise_vector(tw_offset(get_anchor(baseline), state->pose.position), TW_POSITION_UNITS, motion.offset);
    quantise_rotation(&motion, state->pose.rotation);
    quantise_vector(state->velocity, TW_VELOCITY_UNITS, motion.velocity);
    quantise_vector(state->angular_velocity, (float)(TW_SPIN_UNITS << 2 * motion.precision), motion.spin);
    return motion;
}

tw_body_state tw_motion_dequantise(const tw_motion *motion, const tw_baseline *baseline)
{
    return (tw_body_state){{tw_translate(get_anchor(baseline), dequantise_vector(motion->offset, TW_POSITION_UNITS)),
                            dequantise_rotation(motion)},
                           dequantise_vector(motion->velocity, TW_VELOCITY_UNITS),
                           dequantise_vector(motion->spin, (float)(TW_SPIN_UNITS << 2 * motion->precision))};
}

tw_pose tw_extrapolate_pose(const tw_body_state *state, float ticks)
{
    float seconds = TW_MIN(ticks, (float)TW_MAX_EXTRAPOLATION_TICKS) * TW_TICK_SECONDS;
    return (tw_pose){tw_translate(state->pose.position, tw_scale(state->velocity, seconds)),
                     tw_quat_integrate(state->pose.rotation, tw_scale(state->angular_velocity, seconds))};
}
