#include "core/state_stream.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "core/assert.h"

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "values are stored in the machine's byte order");

constexpr size_t MIN_VECTOR_HASH_SIZE = 256; // bytes. XXH3 is scalar for shorter inputs

bool tw_state_check(tw_state_stream *stream, bool is_valid, const char *format, ...)
{
    if (is_valid || !tw_state_is_restoring(stream))
        return !stream->has_failed;
    char message[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    stream->has_failed = true;
    return tw_fail(stream->error, "invalid state: %s", message);
}

void tw_state_visit_bytes(tw_state_stream *stream, void *data, size_t size)
{
    TW_ASSERT(data || !size);
    if (!size)
        return;
    if (stream->mode == TW_STATE_HASH) {
        tw_simd simd = size < MIN_VECTOR_HASH_SIZE ? TW_SIMD_BASELINE : tw_simd_get_best();
        stream->hash = TW_SELECT_KERNEL(simd, tw_hash_state_bytes)(stream->hash, data, size);
    } else if (stream->mode == TW_STATE_SAVE) {
        tw_bytes_append(stream->output, data, size);
    } else if (tw_state_check(stream, size <= stream->input_size, "truncated: %zu bytes are needed and %zu remain",
                              size, stream->input_size)) {
        memcpy(data, stream->input, size);
        stream->input += size;
        stream->input_size -= size;
    }
}

void tw_state_visit_bool(tw_state_stream *stream, bool *value)
{
    uint8_t byte = *value;
    TW_STATE_VALUE(stream, byte);
    if (tw_state_is_restoring(stream) && tw_state_check(stream, byte <= 1, "a boolean is %u", byte))
        *value = byte;
}

void tw_state_visit_floats(tw_state_stream *stream, float *values, size_t size, float max_magnitude, const char *name)
{
    tw_state_visit_bytes(stream, values, size);
    for (size_t i = 0; tw_state_is_restoring(stream) && i < size / sizeof *values; i++)
        tw_state_check(stream, fabsf(values[i]) <= max_magnitude, "%s holds %g, and its limit is %g", name, values[i],
                       max_magnitude);
}

void tw_state_visit_doubles(tw_state_stream *stream, double *values, size_t size, double max_magnitude,
                            const char *name)
{
    tw_state_visit_bytes(stream, values, size);
    for (size_t i = 0; tw_state_is_restoring(stream) && i < size / sizeof *values; i++)
        tw_state_check(stream, fabs(values[i]) <= max_magnitude, "%s holds %g, and its limit is %g", name, values[i],
                       max_magnitude);
}

uint32_t tw_state_visit_count(tw_state_stream *stream, uint32_t count, uint32_t max_count, size_t min_item_size,
                              const char *name)
{
    TW_STATE_VALUE(stream, count);
    if (stream->mode != TW_STATE_RESTORE)
        return count;
    tw_state_check(stream, count <= max_count, "%s has %u items, and its limit is %u", name, count, max_count);
    tw_state_check(stream, (uint64_t)count * min_item_size <= stream->input_size,
                   "truncated: %s has %u items, and %zu bytes remain", name, count, stream->input_size);
    return stream->has_failed ? 0 : count;
}
