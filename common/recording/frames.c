#include "recording/frames.h"

#include <string.h>

#include "protocol/messages.h"

enum { KIND, GENERATION, DECK, ANIMATION, TINT, HELD, LINE_END, X, Y, Z, ROTATION };
constexpr double POSITION_UNITS = 1000; // per metre
constexpr float ROTATION_UNITS = 8192;

static uint32_t round_to_field(double value)
{
    return (uint32_t)(int32_t)rint(TW_MAX(TW_MIN(value, INT32_MAX), -INT32_MAX));
}

tw_frame_body tw_frame_body_quantise(const tw_recorded_body *body)
{
    const tw_body_tag *tag = &body->tag;
    tw_point p = body->pose.position;
    tw_quat q = body->pose.rotation;
    return (tw_frame_body){{body->kind + 1, body->generation, body->deck + 1, (uint32_t)(tag->gait | tag->action << 8),
                            (uint32_t)(tag->tint[0] << 16 | tag->tint[1] << 8 | tag->tint[2]), tag->held + 1,
                            tag->line_end + 1, round_to_field(p.x * POSITION_UNITS),
                            round_to_field(p.y * POSITION_UNITS), round_to_field(p.z * POSITION_UNITS),
                            round_to_field(q.x * ROTATION_UNITS), round_to_field(q.y * ROTATION_UNITS),
                            round_to_field(q.z * ROTATION_UNITS), round_to_field(q.w * ROTATION_UNITS)}};
}

tw_recorded_body tw_frame_body_dequantise(const tw_frame_body *body)
{
    const uint32_t *f = body->field;
    const int32_t *values = (const int32_t *)f, *q = values + ROTATION;
    uint8_t gait = (uint8_t)f[ANIMATION], action = (uint8_t)(f[ANIMATION] >> 8);
    return (tw_recorded_body){
        .kind = f[KIND] - 1,
        .generation = (uint8_t)f[GENERATION],
        .deck = f[DECK] - 1,
        .tag = {gait < TW_GAIT_COUNT ? gait : 0,
                action < TW_ACTION_COUNT ? action : 0,
                {(uint8_t)(f[TINT] >> 16), (uint8_t)(f[TINT] >> 8), (uint8_t)f[TINT]},
                f[HELD] - 1,
                f[LINE_END] - 1},
        .pose = {{values[X] / POSITION_UNITS, values[Y] / POSITION_UNITS, values[Z] / POSITION_UNITS},
                 q[0] | q[1] | q[2] | q[3]
                     ? tw_quat_normalize((tw_quat){(float)q[0], (float)q[1], (float)q[2], (float)q[3]})
                     : TW_QUAT_IDENTITY}};
}

// Poses are extrapolated linearly, and the other fields are held constant.
static inline uint32_t predict_field(const tw_frame_coder *coder, uint32_t id, int field)
{
    if (id >= coder->latest.bodies.count)
        return 0;
    uint32_t latest = coder->latest.bodies.items[id].field[field];
    return field < X || id >= coder->earlier.bodies.count ? latest
                                                          : 2 * latest - coder->earlier.bodies.items[id].field[field];
}

static void begin_frame(tw_frame_coder *coder, uint32_t body_count)
{
    if (!coder->count++)
        coder->latest.bodies.count = coder->earlier.bodies.count = 0;
    TW_RESERVE(coder->earlier.bodies, body_count + 1);
}

// The new frame has overwritten `earlier`.
static void end_frame(tw_frame_coder *coder, tw_tick tick, uint32_t body_count)
{
    tw_recorded_frame newest = {tick, {coder->earlier.bodies.items, body_count, coder->earlier.bodies.capacity}};
    coder->earlier = coder->latest;
    coder->latest = newest;
}

// Returns `fields`, the residuals.
static tw_span code_frame(tw_codec *codec, tw_tick *tick, tw_span *game_state, uint32_t *body_count, tw_span fields)
{
    TW_IN_MAP (codec, "frame") {
        *tick = tw_code_u64(codec, "tick", *tick, TW_MAX_TICK);
        *game_state = tw_code_bin(codec, "game_state", *game_state);
        *body_count = (uint32_t)tw_code_u64(codec, "bodies", *body_count, TW_MAX_BODIES);
        fields = tw_code_bin(codec, "fields", fields);
    }
    return fields;
}

// The residuals are varints in field-major order, which gives zstd long runs of zeros.
void tw_frame_write(tw_codec *codec, tw_frame_coder *coder, const tw_recorded_frame *frame, tw_span game_state)
{
    uint32_t count = frame->bodies.count;
    begin_frame(coder, count);
    TW_RESERVE(coder->scratch, 5 * TW_FRAME_FIELDS * (size_t)count + 1);
    uint8_t *output = coder->scratch.items;
    for (int field = 0; field < TW_FRAME_FIELDS; field++)
        for (uint32_t id = 0; id < count; id++) {
            uint32_t residual =
                tw_encode_zigzag((int32_t)(frame->bodies.items[id].field[field] - predict_field(coder, id, field)));
            for (; residual >= 128; residual >>= 7)
                *output++ = (uint8_t)(residual | 128);
            *output++ = (uint8_t)residual;
        }
    if (count)
        memcpy(coder->earlier.bodies.items, frame->bodies.items, count * sizeof(tw_frame_body));
    end_frame(coder, frame->tick, count);
    code_frame(codec, &(tw_tick){frame->tick}, &game_state, &count,
               (tw_span){coder->scratch.items, (size_t)(output - coder->scratch.items)});
}

tw_span tw_frame_read(tw_codec *codec, tw_frame_coder *coder)
{
    tw_tick tick = 0;
    tw_span game_state = {};
    uint32_t count = 0;
    tw_span fields = code_frame(codec, &tick, &game_state, &count, (tw_span){});
    tw_require(codec, "fields", fields.size >= (size_t)TW_FRAME_FIELDS * count);
    if (codec->invalid_field)
        return (tw_span){};
    begin_frame(coder, count);
    size_t offset = 0;
    for (int field = 0; field < TW_FRAME_FIELDS; field++)
        for (uint32_t id = 0; id < count; id++) {
            uint32_t residual = 0, byte = 128;
            for (int shift = 0; byte >= 128 && shift < 32; shift += 7, offset++) {
                byte = offset < fields.size ? fields.data[offset] : 0;
                residual |= (byte & 127) << shift;
            }
            coder->earlier.bodies.items[id].field[field] =
                predict_field(coder, id, field) + (uint32_t)tw_decode_zigzag(residual);
        }
    end_frame(coder, tick, count);
    tw_require(codec, "fields", offset == fields.size);
    return game_state;
}

void tw_frame_coder_clear(tw_frame_coder *coder)
{
    free(coder->latest.bodies.items);
    free(coder->earlier.bodies.items);
    free(coder->scratch.items);
    *coder = (tw_frame_coder){};
}

static tw_span code_splash_group(tw_codec *codec, tw_tick *tick, tw_span records)
{
    TW_IN_MAP (codec, "splashes") {
        *tick = tw_code_u64(codec, "tick", *tick, TW_MAX_TICK);
        records = tw_code_bin(codec, "splashes", records);
    }
    return records;
}

void tw_write_recorded_splashes(tw_codec *codec, const tw_splash_array *splashes, tw_bytes *scratch)
{
    if (!splashes->count)
        return;
    TW_RESERVE(*scratch, (size_t)splashes->count * TW_MAX_SPLASH_BYTES);
    tw_bits bits = tw_bits_begin_write(scratch->items, scratch->capacity);
    tw_tick tick = splashes->items[0].tick;
    TW_EACH (splash, *splashes) {
        tw_splash copy = *splash;
        tw_code_splash(&bits, &copy, tick);
    }
    code_splash_group(codec, &tick, (tw_span){scratch->items, bits.offset});
}

void tw_read_recorded_splashes(tw_codec *codec, tw_splash_array *splashes)
{
    tw_tick tick = 0;
    tw_bits bits = tw_bits_begin_read(code_splash_group(codec, &tick, (tw_span){}));
    while (tw_bits_has_more(&bits) && splashes->count < TW_MAX_BODIES) {
        tw_splash splash = {};
        tw_code_splash(&bits, &splash, tick);
        TW_PUSH(*splashes, splash);
    }
    tw_require(codec, "splashes", !bits.has_failed);
}
