// A visitor that saves, restores or hashes simulation state. Each module lists its state once, in a function
//
//     void tw_thing_visit_state(tw_thing *thing, tw_state_stream *stream);
//
// so the three operations cannot disagree. Such a function:
//   - writes to `thing` only when restoring, so that saving and hashing may cast away const;
//   - visits the same bytes on every SIMD path and for every thread count: no padding, pointers or unused capacity;
//   - validates with tw_state_check every restored index, count, enum and number that a later step relies on;
//   - rebuilds derived data under tw_state_is_restoring, rather than visiting it;
//   - leaves `thing` safe to destroy after a failure.
//
// Failure is sticky: later visits change nothing, and counts read as 0. Values are stored little-endian.
#pragma once

#include "core/array.h"
#include "core/cpu.h"
#include "core/error.h"
#include "core/hash.h"

typedef enum : uint8_t { TW_STATE_HASH, TW_STATE_SAVE, TW_STATE_RESTORE } tw_state_mode;

// Set `mode` and that mode's fields, and zero the rest.
typedef struct {
    tw_state_mode mode;
    bool has_failed;
    tw_hash hash;         // TW_STATE_HASH: the result
    tw_bytes *output;     // TW_STATE_SAVE: appended to
    const uint8_t *input; // TW_STATE_RESTORE: the bytes that have not been read yet
    size_t input_size;
    tw_error *error; // TW_STATE_RESTORE: receives the first failure. May be null
} tw_state_stream;

// True while restoring, until the first failure.
static inline bool tw_state_is_restoring(const tw_state_stream *stream)
{
    return stream->mode == TW_STATE_RESTORE && !stream->has_failed;
}

// For numbers, and for arrays and structs of numbers that have no padding and no bool.
void tw_state_visit_bytes(tw_state_stream *stream, void *data, size_t size);
#define TW_STATE_VALUE(stream, value) tw_state_visit_bytes((stream), &(value), sizeof(value))

// Restoring fails unless the stored byte is 0 or 1.
void tw_state_visit_bool(tw_state_stream *stream, bool *value);

// For `size` bytes of floats or doubles. Restoring fails on a NaN, or a magnitude above `max_magnitude`.
void tw_state_visit_floats(tw_state_stream *stream, float *values, size_t size, float max_magnitude, const char *name);
void tw_state_visit_doubles(tw_state_stream *stream, double *values, size_t size, double max_magnitude,
                            const char *name);
// `value` is one number, or an array or struct of only that type, such as a tw_vec3 or a tw_point.
#define TW_STATE_FLOATS(stream, value, max_magnitude) \
    tw_state_visit_floats((stream), (float *)&(value), sizeof(value), (max_magnitude), #value)
#define TW_STATE_DOUBLES(stream, value, max_magnitude) \
    tw_state_visit_doubles((stream), (double *)&(value), sizeof(value), (max_magnitude), #value)

// Returns `count`, or the stored count when restoring. Restoring fails if that exceeds `max_count`, or if the input is
// too short for that many items of `min_item_size` bytes, so a corrupt count cannot cause a large allocation.
[[nodiscard]] uint32_t tw_state_visit_count(tw_state_stream *stream, uint32_t count, uint32_t max_count,
                                            size_t min_item_size, const char *name);

// Visits the count of a TW_ARRAY. Restoring resizes the array and zeroes its items, which the caller then visits.
#define TW_STATE_ARRAY_COUNT(stream, array, max_count, min_item_size)                                            \
    do {                                                                                                         \
        uint32_t visited_ = tw_state_visit_count((stream), (array).count, (max_count), (min_item_size), #array); \
        if ((stream)->mode == TW_STATE_RESTORE) {                                                                \
            TW_RESERVE(array, visited_);                                                                         \
            for ((array).count = 0; (array).count < visited_; (array).count++)                                   \
                (array).items[(array).count] = (typeof(*(array).items)){};                                       \
        }                                                                                                        \
    } while (false)

// Visits a whole TW_ARRAY whose items suit tw_state_visit_bytes.
#define TW_STATE_ARRAY(stream, array, max_count)                                              \
    do {                                                                                      \
        TW_STATE_ARRAY_COUNT(stream, array, max_count, sizeof *(array).items);                \
        tw_state_visit_bytes((stream), (array).items, (array).count * sizeof *(array).items); \
    } while (false)

// When restoring, fails with "invalid state: MESSAGE" unless `is_valid`. Returns whether the stream has not failed.
[[gnu::format(printf, 3, 4)]] bool tw_state_check(tw_state_stream *stream, bool is_valid, const char *format, ...);

// tw_hash_add for each SIMD path. A recording hashes the whole state in every tick.
TW_DECLARE_KERNEL(tw_hash, tw_hash_state_bytes, (tw_hash hash, const void *data, size_t size));
