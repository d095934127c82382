// Vectors of lanes, for *_kernel.c files. A lane is a body, a cell or a contact. Nothing here mixes one lane's value
// into another's, and every operation rounds as IEEE 754 says, so results do not depend on the width.
#pragma once

#include <stdint.h>
#include <string.h>

#include "core/cpu.h"
#include "core/math.h"

#if defined(__AVX512F__)
#include <immintrin.h>
#define TW_LANES 16
#define TW_X86(name) _mm512_##name##_ps
#elif defined(__AVX2__)
#include <immintrin.h>
#define TW_LANES 8
#define TW_X86(name) _mm256_##name##_ps
#elif defined(__x86_64__)
#include <emmintrin.h>
#define TW_LANES 4
#define TW_X86(name) _mm_##name##_ps
#else
#define TW_LANES 4
#endif

#define TW_CONCAT_TOKENS(name, path) name##_##path
#define TW_CONCAT(name, path) TW_CONCAT_TOKENS(name, path)
#define TW_KERNEL(name) TW_CONCAT(name, TW_SIMD_PATH)
#define TW_INLINE [[gnu::always_inline]] static inline

typedef float tw_floats __attribute__((vector_size(4 * TW_LANES)));
typedef double tw_doubles __attribute__((vector_size(8 * TW_LANES)));
typedef int32_t tw_ints __attribute__((vector_size(4 * TW_LANES))); // also masks: all ones or zero
typedef uint32_t tw_uints __attribute__((vector_size(4 * TW_LANES)));

TW_INLINE tw_floats tw_splat(float value)
{
    return value - (tw_floats){}; // subtracting keeps the sign of a negative zero
}

TW_INLINE tw_floats tw_load(const float *from)
{
    tw_floats lanes;
    memcpy(&lanes, from, sizeof lanes);
    return lanes;
}

TW_INLINE tw_ints tw_load_bytes(const uint8_t *from)
{
#if TW_LANES == 16 // GCC widens bytes one at a time
    return (tw_ints)_mm512_cvtepu8_epi32(_mm_loadu_si128((const __m128i *)from));
#elif TW_LANES == 8
    return (tw_ints)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)from));
#else
    return (tw_ints){from[0], from[1], from[2], from[3]};
#endif
}

TW_INLINE tw_ints tw_get_lane_indices(void)
{
    static const int32_t indices[TW_MAX_LANES] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    tw_ints lanes;
    memcpy(&lanes, indices, sizeof lanes);
    return lanes;
}

TW_INLINE void tw_store(float *to, tw_floats lanes)
{
    memcpy(to, &lanes, sizeof lanes);
}

TW_INLINE tw_floats tw_select(tw_ints mask, tw_floats if_set, tw_floats if_clear)
{
#if TW_LANES == 16
    return (tw_floats)_mm512_ternarylogic_epi32((__m512i)mask, (__m512i)if_set, (__m512i)if_clear, 0xca);
#elif TW_LANES == 8
    return _mm256_blendv_ps(if_clear, if_set, (tw_floats)mask);
#else
    return (tw_floats)((mask & (tw_ints)if_set) | (~mask & (tw_ints)if_clear));
#endif
}

// Zero outside the mask.
TW_INLINE tw_floats tw_mask_lanes(tw_ints mask, tw_floats lanes)
{
    return (tw_floats)(mask & (tw_ints)lanes);
}

// Bit n is set if lane n is.
TW_INLINE uint32_t tw_mask_bits(tw_ints mask)
{
#if TW_LANES == 16
    return _mm512_movepi32_mask((__m512i)mask);
#elif defined(TW_X86)
    return (uint32_t)TW_X86(movemask)((tw_floats)mask);
#else
    return (uint32_t)((mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8));
#endif
}

TW_INLINE bool tw_any(tw_ints mask)
{
    return tw_mask_bits(mask) != 0;
}

// Like the x86 instruction, gives `b` if the two are equal or either is NaN.
TW_INLINE tw_floats tw_min(tw_floats a, tw_floats b)
{
#ifdef TW_X86
    return TW_X86(min)(a, b);
#else
    return tw_select(a < b, a, b);
#endif
}

TW_INLINE tw_floats tw_max(tw_floats a, tw_floats b)
{
#ifdef TW_X86
    return TW_X86(max)(a, b);
#else
    return tw_select(a > b, a, b);
#endif
}

TW_INLINE tw_floats tw_sqrt(tw_floats lanes)
{
#ifdef TW_X86
    return TW_X86(sqrt)(lanes);
#else
    for (int lane = 0; lane < TW_LANES; lane++)
        lanes[lane] = __builtin_sqrtf(lanes[lane]);
    return lanes;
#endif
}

TW_INLINE tw_floats tw_abs(tw_floats lanes)
{
    return (tw_floats)((tw_ints)lanes & INT32_MAX);
}

TW_INLINE tw_floats tw_clamp_lanes(tw_floats lanes, tw_floats low, tw_floats high)
{
    return tw_min(tw_max(lanes, low), high);
}

// To the nearest integer, for magnitudes under 2^22.
TW_INLINE tw_floats tw_round(tw_floats lanes)
{
    return (lanes + 0x1.8p23f) - 0x1.8p23f;
}
