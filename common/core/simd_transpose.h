// For kernels: turns one row of eight floats from each lane's record into eight vectors, and back. Shuffles do this
// several times faster than the CPU's own gathers.
#pragma once

#include <stddef.h>

#include "core/simd_geometry.h"

typedef struct {
    tw_floats at[8];
} tw_rows;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TW_QUARTER(first, a, b, c, d) first + a, first + b, first + c, first + d
#if TW_LANES == 16
#define TW_QUARTERS(...) \
    TW_QUARTER(0, __VA_ARGS__), TW_QUARTER(4, __VA_ARGS__), TW_QUARTER(8, __VA_ARGS__), TW_QUARTER(12, __VA_ARGS__)
#define TW_ALTERNATE(first)                                                                            \
    TW_QUARTER(first, 0, 1, 2, 3), TW_QUARTER(first, 16, 17, 18, 19), TW_QUARTER(first, 8, 9, 10, 11), \
        TW_QUARTER(first, 24, 25, 26, 27)
#elif TW_LANES == 8
#define TW_QUARTERS(...) TW_QUARTER(0, __VA_ARGS__), TW_QUARTER(4, __VA_ARGS__)
#define TW_ALTERNATE(first) TW_QUARTER(first, 0, 1, 2, 3), TW_QUARTER(first, 8, 9, 10, 11)
#else
#define TW_QUARTERS(...) TW_QUARTER(0, __VA_ARGS__)
#endif
// NOLINTEND(bugprone-macro-parentheses)

// Transposes each block of four by four.
TW_INLINE tw_rows tw_transpose_blocks(tw_rows rows)
{
    constexpr int N = TW_LANES;
    TW_UNROLLED
    for (int first = 0; first < 8; first += 4) {
        tw_floats *v = rows.at + first;
        tw_floats a = __builtin_shufflevector(v[0], v[1], TW_QUARTERS(0, N, 1, N + 1));
        tw_floats b = __builtin_shufflevector(v[2], v[3], TW_QUARTERS(0, N, 1, N + 1));
        tw_floats c = __builtin_shufflevector(v[0], v[1], TW_QUARTERS(2, N + 2, 3, N + 3));
        tw_floats d = __builtin_shufflevector(v[2], v[3], TW_QUARTERS(2, N + 2, 3, N + 3));
        v[0] = __builtin_shufflevector(a, b, TW_QUARTERS(0, 1, N, N + 1));
        v[1] = __builtin_shufflevector(a, b, TW_QUARTERS(2, 3, N + 2, N + 3));
        v[2] = __builtin_shufflevector(c, d, TW_QUARTERS(0, 1, N, N + 1));
        v[3] = __builtin_shufflevector(c, d, TW_QUARTERS(2, 3, N + 2, N + 3));
    }
    return rows;
}

// Swaps the blocks that lie off the diagonal.
TW_INLINE tw_rows tw_exchange_blocks(tw_rows rows)
{
#if TW_LANES > 4
    TW_UNROLLED
    for (int i = 0; i < 4; i++) {
        tw_floats low = rows.at[i], high = rows.at[i + 4];
        rows.at[i] = __builtin_shufflevector(low, high, TW_ALTERNATE(0));
        rows.at[i + 4] = __builtin_shufflevector(low, high, TW_ALTERNATE(4));
    }
#endif
    return rows;
}

// The row that begins `offset` bytes into each record.
TW_INLINE tw_rows tw_gather_rows(const void *const records[TW_LANES], size_t offset)
{
    tw_rows rows;
    TW_UNROLLED
    for (int i = 0; i < 8; i++) {
        const float *row = (const float *)((const char *)records[i % TW_LANES] + offset);
#if TW_LANES == 16
        const float *other = (const float *)((const char *)records[i + 8] + offset);
        rows.at[i] = _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_loadu_ps(row)), _mm256_loadu_ps(other), 1);
#else
        rows.at[i] = tw_load(row + i / TW_LANES * 4);
#endif
    }
    return tw_exchange_blocks(tw_transpose_blocks(rows));
}

TW_INLINE void tw_scatter_rows(void *const records[TW_LANES], size_t offset, tw_rows rows)
{
    rows = tw_transpose_blocks(tw_exchange_blocks(rows));
    TW_UNROLLED
    for (int i = 0; i < 8; i++) {
        float *row = (float *)((char *)records[i % TW_LANES] + offset);
#if TW_LANES == 16
        _mm256_storeu_ps(row, _mm512_castps512_ps256(rows.at[i]));
        _mm256_storeu_ps((float *)((char *)records[i + 8] + offset), _mm512_extractf32x8_ps(rows.at[i], 1));
#else
        tw_store(row + i / TW_LANES * 4, rows.at[i]);
#endif
    }
}

TW_INLINE tw_vec3s tw_rows_get_vec3s(const tw_rows *rows, int first)
{
    return (tw_vec3s){rows->at[first], rows->at[first + 1], rows->at[first + 2]};
}
