// One SIMD vector of a layout's bodies, and the water round them, for the floating kernels.
#pragma once

#include "core/simd_transpose.h"
#include "physics/floating.h"
#include "water/wave_lanes.h"

constexpr float RIPPLE_WAVENUMBER_SQUARED = 4; // of a typical ripple, 3 m long

typedef struct {
    TW_FLOAT_TERMS(tw_floats, tw_vec3s, tw_mat3s)
} tw_term_lanes;
static_assert(sizeof(tw_term_lanes) == sizeof(tw_float_terms) * TW_LANES, "the terms are all floats");
static_assert(sizeof(tw_term_lanes) % sizeof(tw_rows) == 0, "the terms are whole rows");

// Spare lanes repeat the last body. They compute the same values, so writing them back is harmless.
typedef struct {
    tw_bodies *bodies;
    const tw_layout *layout;
    const uint32_t *next, *end;
    uint32_t ids[TW_LANES];
    bool is_contiguous; // the ids are consecutive, so whole vectors can be read and written
    tw_ints flags;
    tw_uints kinds;
    tw_term_lanes terms;
} tw_batch;

static inline bool tw_batch_next(tw_batch *batch)
{
    if (batch->next == batch->end)
        return false;
    ptrdiff_t count = TW_MIN(batch->end - batch->next, TW_LANES);
    const uint8_t *flags = batch->bodies->flags;
    batch->is_contiguous = count == TW_LANES && batch->next[TW_LANES - 1] - batch->next[0] == TW_LANES - 1;
    if (batch->is_contiguous) {
        memcpy(batch->ids, batch->next, sizeof batch->ids);
        batch->flags = tw_load_bytes(flags + batch->ids[0]);
    } else {
        for (int lane = 0; lane < TW_LANES; lane++) {
            batch->ids[lane] = batch->next[TW_MIN(lane, count - 1)];
            batch->flags[lane] = flags[batch->ids[lane]];
        }
    }
    batch->next += count;
    return true;
}

// Sets TW_BODY_INVALID on the lanes outside `is_valid`, and returns whether there were any.
static inline bool tw_batch_mark_invalid(const tw_batch *batch, tw_ints is_valid)
{
    uint32_t invalid = tw_mask_bits(~is_valid);
    for (uint32_t remaining = invalid; remaining; remaining &= remaining - 1)
        batch->bodies->flags[batch->ids[__builtin_ctz(remaining)]] |= TW_BODY_INVALID;
    return invalid != 0;
}

// For any column of four-byte values.
TW_INLINE tw_uints tw_batch_read_bits(const tw_batch *batch, const void *column)
{
    tw_uints lanes = {};
    if (batch->is_contiguous) {
        memcpy(&lanes, (const char *)column + 4 * batch->ids[0], sizeof lanes);
        return lanes;
    }
    for (int lane = 0; lane < TW_LANES; lane++) {
        uint32_t value;
        memcpy(&value, (const char *)column + 4 * batch->ids[lane], sizeof value);
        lanes[lane] = value;
    }
    return lanes;
}

// Brings the first `size` bytes of `terms` up to date. It costs nothing while the kinds stay the same.
static inline void tw_batch_read_terms(tw_batch *batch, size_t size)
{
    tw_uints kinds = tw_batch_read_bits(batch, batch->bodies->kind);
    if (!tw_any(kinds != batch->kinds))
        return;
    batch->kinds = kinds;
    const void *terms[TW_LANES];
    for (int lane = 0; lane < TW_LANES; lane++)
        terms[lane] = &batch->bodies->layouts->terms.items[kinds[lane]];
    for (size_t offset = 0; offset < size; offset += sizeof(tw_rows)) {
        tw_rows rows = tw_gather_rows(terms, offset / TW_LANES);
        memcpy((char *)&batch->terms + offset, &rows, sizeof rows);
    }
}

TW_INLINE tw_floats tw_batch_read(const tw_batch *batch, const float *column)
{
    return (tw_floats)tw_batch_read_bits(batch, column);
}

TW_INLINE void tw_batch_write(const tw_batch *batch, float *column, tw_floats lanes)
{
    if (batch->is_contiguous)
        tw_store(column + batch->ids[0], lanes);
    else
        for (int lane = 0; lane < TW_LANES; lane++)
            column[batch->ids[lane]] = lanes[lane];
}

TW_INLINE void tw_batch_read_doubles(const tw_batch *batch, const double *column, tw_doubles *lanes)
{
    if (batch->is_contiguous)
        memcpy(lanes, column + batch->ids[0], sizeof *lanes);
    else
        for (int lane = 0; lane < TW_LANES; lane++)
            (*lanes)[lane] = column[batch->ids[lane]];
}

TW_INLINE void tw_batch_write_doubles(const tw_batch *batch, double *column, const tw_doubles *lanes)
{
    if (batch->is_contiguous)
        memcpy(column + batch->ids[0], lanes, sizeof *lanes);
    else
        for (int lane = 0; lane < TW_LANES; lane++)
            column[batch->ids[lane]] = (*lanes)[lane];
}

TW_INLINE tw_vec3s tw_batch_read_vectors(const tw_batch *batch, float *const columns[3])
{
    return (tw_vec3s){tw_batch_read(batch, columns[0]), tw_batch_read(batch, columns[1]),
                      tw_batch_read(batch, columns[2])};
}

TW_INLINE void tw_batch_write_vectors(const tw_batch *batch, float *const columns[3], tw_vec3s lanes)
{
    tw_batch_write(batch, columns[0], lanes.x);
    tw_batch_write(batch, columns[1], lanes.y);
    tw_batch_write(batch, columns[2], lanes.z);
}

TW_INLINE void tw_batch_write_rotations(const tw_batch *batch, tw_quats rotation)
{
    tw_batch_write_vectors(batch, batch->bodies->rotation, (tw_vec3s){rotation.x, rotation.y, rotation.z});
    tw_batch_write(batch, batch->bodies->rotation[3], rotation.w);
}

typedef struct {
    tw_doubles x, z;
    tw_floats y;
    tw_quats rotation;
    tw_vec3s velocity, angular_velocity;
} tw_state_lanes;

TW_INLINE void tw_batch_read_states(const tw_batch *batch, tw_state_lanes *state)
{
    const tw_bodies *bodies = batch->bodies;
    tw_batch_read_doubles(batch, bodies->x, &state->x);
    tw_batch_read_doubles(batch, bodies->z, &state->z);
    state->y = tw_batch_read(batch, bodies->y);
    tw_vec3s axis = tw_batch_read_vectors(batch, bodies->rotation);
    state->rotation = (tw_quats){axis.x, axis.y, axis.z, tw_batch_read(batch, bodies->rotation[3])};
    state->velocity = tw_batch_read_vectors(batch, bodies->velocity);
    state->angular_velocity = tw_batch_read_vectors(batch, bodies->angular_velocity);
}

TW_INLINE tw_vec2s tw_state_get_xz(const tw_state_lanes *state)
{
    return (tw_vec2s){__builtin_convertvector(state->x, tw_floats), __builtin_convertvector(state->z, tw_floats)};
}

// Finite, and inside the world.
TW_INLINE tw_ints tw_state_is_valid(const tw_state_lanes *state)
{
    constexpr float limit = (float)TW_MAX_COORDINATE;
    tw_vec2s xz = tw_state_get_xz(state);
    tw_quats q = state->rotation;
    tw_floats norm = q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w;
    tw_floats speed_squared =
        tw_vec3s_dot(state->velocity, state->velocity) + tw_vec3s_dot(state->angular_velocity, state->angular_velocity);
    return (tw_abs(xz.x) <= limit) & (tw_abs(xz.z) <= limit) & (tw_abs(state->y) <= limit) & (tw_abs(norm - 1) < 0.5f) &
           (speed_squared < INFINITY);
}

// Approximates exp(-amount).
TW_INLINE tw_floats tw_get_damping_factor(tw_floats amount)
{
    return 1 / (1 + amount * (1 + amount / 2));
}

// The water round a batch: waves, warm-started from the sample cache, plus ripples.
typedef struct {
    const tw_batch *batch;
    const tw_floating_context *context;
    tw_state_lanes state;
    tw_ints active;        // the lanes that step on this tick. Only their cache changes
    tw_floats step;        // seconds until their next step
    uint32_t ripple_lanes; // a bit for each lane that ripples act on
    tw_uints cache_offsets;
    float *cache_row; // set if the offsets are consecutive
    tw_anchors anchors;
} tw_water_samples;

static inline uint32_t find_ripple_lanes(const tw_water_samples *samples)
{
    const tw_batch *batch = samples->batch;
    uint32_t ripple_lanes = 0;
    for (uint32_t remaining =
             tw_mask_bits(samples->active & ((batch->flags & (TW_BODY_COASTING | TW_BODY_SPLASHING)) == 0));
         remaining; remaining &= remaining - 1) {
        int lane = __builtin_ctz(remaining);
        float radius = tw_bodies_get_kind(batch->bodies, batch->ids[lane])->shape.bounding_radius;
        if (batch->terms.blur[lane] * RIPPLE_WAVENUMBER_SQUARED < 1 &&
            tw_ripples_prefetch(samples->context->ripples, samples->state.x[lane], samples->state.z[lane], radius))
            ripple_lanes |= 1u << lane;
    }
    return ripple_lanes;
}

// Reads the batch's states and terms. Invalid bodies are marked and made inactive; returns whether there were any.
static inline bool tw_samples_begin(tw_water_samples *samples, tw_batch *batch, const tw_floating_context *context,
                                    tw_ints active, tw_floats step)
{
    tw_state_lanes *state = &samples->state;
    samples->batch = batch;
    samples->context = context;
    samples->step = step;
    tw_batch_read_terms(batch, sizeof batch->terms);
    tw_batch_read_states(batch, state);
    tw_ints is_valid = tw_state_is_valid(state);
    bool has_invalid = tw_batch_mark_invalid(batch, is_valid);
    for (int lane = 0; has_invalid && lane < TW_LANES; lane++)
        if (!is_valid[lane])
            state->x[lane] = state->z[lane] = 0;
    samples->active = active & is_valid;
    samples->cache_offsets = tw_batch_read_bits(batch, batch->bodies->cache_offset);
    samples->cache_row = tw_any(samples->cache_offsets - (tw_uints)tw_get_lane_indices() != samples->cache_offsets[0])
                             ? nullptr
                             : batch->bodies->sample_cache.items + samples->cache_offsets[0];
    samples->ripple_lanes = context->ripples ? find_ripple_lanes(samples) : 0;
    TW_KERNEL(tw_anchor_lanes)
    (context->waves, (const double *)&state->x, (const double *)&state->z, &samples->anchors);
    return has_invalid;
}

// Ripples that are short relative to a sample's patch cancel across it, so they are attenuated.
static inline void tw_samples_add_ripples(const tw_water_samples *samples, tw_vec2s offset, tw_surfaces *surfaces)
{
    for (uint32_t remaining = samples->ripple_lanes; remaining; remaining &= remaining - 1) {
        int lane = __builtin_ctz(remaining);
        float gain = 1 - samples->batch->terms.blur[lane] * RIPPLE_WAVENUMBER_SQUARED;
        tw_ripple_sample ripple = tw_ripples_sample(samples->context->ripples, samples->state.x[lane] + offset.x[lane],
                                                    samples->state.z[lane] + offset.z[lane]);
        surfaces->height[lane] += gain * gain * ripple.height;
        surfaces->slope.x[lane] += gain * gain * ripple.slope_x;
        surfaces->slope.z[lane] += gain * gain * ripple.slope_z;
    }
}

// The attractor's horizontal acceleration.
static inline tw_vec2s tw_get_attraction(const tw_water_samples *samples)
{
    tw_attractor attractor = samples->context->attractor;
    if (attractor.acceleration == 0)
        return (tw_vec2s){};
    tw_floats x = __builtin_convertvector(attractor.x - samples->state.x, tw_floats),
              z = __builtin_convertvector(attractor.z - samples->state.z, tw_floats);
    tw_floats distance = tw_sqrt(x * x + z * z),
              scale = tw_mask_lanes(distance > 1e-6f, attractor.acceleration / distance);
    return (tw_vec2s){x * scale, z * scale};
}

TW_INLINE tw_floats tw_cache_read(const tw_water_samples *samples, uint32_t sample, uint32_t value)
{
    uint32_t index = (sample * samples->batch->layout->values_per_sample + value) * TW_CACHE_STRIDE;
    if (samples->cache_row)
        return tw_load(samples->cache_row + index);
    tw_floats lanes = {};
    for (int lane = 0; lane < TW_LANES; lane++)
        lanes[lane] = samples->batch->bodies->sample_cache.items[samples->cache_offsets[lane] + index];
    return lanes;
}

TW_INLINE void tw_cache_write(const tw_water_samples *samples, uint32_t sample, uint32_t value, tw_ints mask,
                              tw_floats lanes)
{
    uint32_t index = (sample * samples->batch->layout->values_per_sample + value) * TW_CACHE_STRIDE;
    if (samples->cache_row) {
        tw_store(samples->cache_row + index, tw_select(mask, lanes, tw_load(samples->cache_row + index)));
        return;
    }
    for (uint32_t remaining = tw_mask_bits(mask); remaining; remaining &= remaining - 1)
        samples->batch->bodies->sample_cache.items[samples->cache_offsets[__builtin_ctz(remaining)] + index] =
            lanes[__builtin_ctz(remaining)];
}

// The waves at an offset from the shape's origin, for `lanes_due`. Extrapolates the cached shift by `seconds`.
TW_INLINE void tw_samples_evaluate_waves(const tw_water_samples *samples, uint32_t sample, tw_vec2s offset,
                                         tw_wave_detail detail, tw_ints lanes_due, tw_floats seconds,
                                         tw_surfaces *water)
{
    tw_wave_query query;
    query.offset = offset;
    query.shift =
        (tw_vec2s){tw_cache_read(samples, sample, TW_CACHE_SHIFT_X), tw_cache_read(samples, sample, TW_CACHE_SHIFT_Z)};
    query.blur = samples->batch->terms.blur;
    query.active = lanes_due;
    query.detail = detail;
    query.is_single_point = false;
    TW_KERNEL(tw_sample_lanes)(samples->context->waves, &samples->anchors, &query, water);
    tw_cache_write(samples, sample, TW_CACHE_SHIFT_X, lanes_due, query.shift.x - seconds * water->velocity.x);
    tw_cache_write(samples, sample, TW_CACHE_SHIFT_Z, lanes_due, query.shift.z - seconds * water->velocity.z);
}

// A plane of the water, whose height is `height` + `slope` . offset.
typedef struct {
    tw_floats height;
    tw_vec2s slope;
} water_plane;

// Arms are from the centre of mass, in the world's axes.
typedef struct {
    tw_mat3s axes;
    tw_vec3s centre; // of mass, from the shape's origin
} tw_frame_lanes;

// The first five are integrals over the submerged part, divided by the whole volume.
typedef struct {
    tw_floats fraction;             // of 1
    tw_vec3s moment;                // of the arm
    tw_vec3s flow;                  // of the water's velocity
    tw_vec3s flow_moment;           // of arm x that velocity
    tw_vec3s spin_moment;           // of arm x (angular velocity x arm)
    tw_floats waterplane;           // the derivative of `fraction` by depth
    tw_floats max_depth, min_depth; // of its lowest and highest points
    tw_floats surface_speed;        // vertical, of the surface over it
    tw_vec2s slope;                 // of that surface
} tw_submersion;

// For `volume` and `probes` bodies.
void TW_KERNEL(tw_compute_submersion)(const tw_water_samples *samples, const tw_frame_lanes *frame,
                                      tw_submersion *submersion);
