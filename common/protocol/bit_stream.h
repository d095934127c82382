// Bit packing, lowest bit first. As with protocol/serializer.h, one function describes a record for both writing and
// reading.
#pragma once

#include "core/assert.h"
#include "protocol/serializer.h"

#include <string.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "words, meshes and scenery are sent in their memory layout");

typedef struct {
    uint8_t *output; // nullptr when reading
    const uint8_t *input;
    size_t size, offset; // bytes
    uint64_t pending;    // bits that are not yet stored, or not yet returned
    unsigned pending_count;
    bool has_failed; // it ran out of bytes, or read a value that is out of range
} tw_bits;

// The writer may overwrite any of the `size` bytes, including those beyond `offset`.
static inline tw_bits tw_bits_begin_write(uint8_t *output, size_t size)
{
    return (tw_bits){.output = output, .size = size};
}

static inline tw_bits tw_bits_begin_read(tw_span input)
{
    return (tw_bits){.input = input.data, .size = input.size};
}

// Whether a reader has another record.
static inline bool tw_bits_has_more(const tw_bits *bits)
{
    return !bits->has_failed && bits->offset < bits->size;
}

// `width` is at most 32. Higher bits of `value` are dropped.
static inline uint32_t tw_bits_code(tw_bits *bits, uint32_t value, unsigned width)
{
    TW_ASSERT(width <= 32);
    uint64_t mask = ((uint64_t)1 << width) - 1;
    if (bits->output) {
        bits->pending |= (value & mask) << bits->pending_count;
        bits->pending_count += width;
        if (bits->size - bits->offset >= sizeof(uint64_t)) {
            // A branch on the number of bytes would be unpredictable, here and in the reader.
            memcpy(bits->output + bits->offset, &bits->pending, sizeof(uint64_t));
            bits->offset += bits->pending_count / 8;
            bits->pending >>= bits->pending_count / 8 * 8;
            bits->pending_count %= 8;
        }
        for (; bits->pending_count >= 8; bits->pending_count -= 8, bits->pending >>= 8) {
            if (bits->offset < bits->size)
                bits->output[bits->offset++] = (uint8_t)bits->pending;
            else
                bits->has_failed = true;
        }
        return (uint32_t)(value & mask);
    }
    if (bits->size - bits->offset >= sizeof(uint64_t)) {
        unsigned refill_width = (width + 7 - bits->pending_count) / 8 * 8;
        uint64_t word;
        memcpy(&word, bits->input + bits->offset, sizeof word);
        bits->pending |= (word & (((uint64_t)1 << refill_width) - 1)) << bits->pending_count;
        bits->pending_count += refill_width;
        bits->offset += refill_width / 8;
    }
    for (; bits->pending_count < width; bits->pending_count += 8) {
        if (bits->offset < bits->size)
            bits->pending |= (uint64_t)bits->input[bits->offset++] << bits->pending_count;
        else
            bits->has_failed = true;
    }
    value = (uint32_t)(bits->pending & mask);
    bits->pending >>= width;
    bits->pending_count -= width;
    return value;
}

// Ends a record on a whole byte, so that records can be concatenated. Returns the offset.
static inline size_t tw_bits_align(tw_bits *bits)
{
    tw_bits_code(bits, 0, bits->output ? -bits->pending_count % 8 : bits->pending_count);
    return bits->offset;
}

static inline uint32_t tw_bits_code_bounded(tw_bits *bits, uint32_t value, unsigned width, uint32_t limit)
{
    value = tw_bits_code(bits, value, width);
    bits->has_failed |= value >= limit;
    return value < limit ? value : 0;
}

static inline bool tw_bits_code_flag(tw_bits *bits, bool value)
{
    return tw_bits_code(bits, value, 1);
}

// 0, -1, 1, -2... become 0, 1, 2, 3...
static inline uint32_t tw_encode_zigzag(int32_t value)
{
    return (uint32_t)value << 1 ^ (value < 0 ? UINT32_MAX : 0);
}

static inline int32_t tw_decode_zigzag(uint32_t value)
{
    return (int32_t)(value >> 1 ^ -(value & 1));
}

static inline unsigned tw_get_bit_width(uint32_t value)
{
    return value ? 32 - (unsigned)__builtin_clz(value) : 0;
}

// A count k in `count_width` bits, then the value in (k + 1) x `step` bits.
static inline uint32_t tw_bits_code_sized(tw_bits *bits, uint32_t value, unsigned count_width, unsigned step)
{
    unsigned steps = tw_bits_code(bits, (tw_get_bit_width(value | 1) - 1) / step, count_width) + 1;
    return tw_bits_code(bits, value, steps * step);
}

// Three signed numbers of one width, which precedes them in `width_width` bits.
static inline void tw_bits_code_triple(tw_bits *bits, int32_t values[3], unsigned width_width)
{
    uint32_t combined = tw_encode_zigzag(values[0]) | tw_encode_zigzag(values[1]) | tw_encode_zigzag(values[2]);
    unsigned width = tw_bits_code(bits, tw_get_bit_width(combined), width_width);
    for (int i = 0; i < 3; i++)
        values[i] = tw_decode_zigzag(tw_bits_code(bits, tw_encode_zigzag(values[i]), width));
}

// Only the low `width` bits are sent. They decode to the latest such tick up to `now`, which must exist.
static inline uint64_t tw_bits_code_tick(tw_bits *bits, uint64_t tick, unsigned width, uint64_t now)
{
    uint64_t low = tw_bits_code(bits, (uint32_t)tick, width), age = (now - low) & (((uint64_t)1 << width) - 1);
    bits->has_failed |= age > now;
    return now - TW_MIN(age, now);
}
