// Run-time selection of SIMD kernels. Each *_kernel.c is compiled once per instruction set.
#pragma once

typedef enum { TW_SIMD_BASELINE, TW_SIMD_AVX2, TW_SIMD_AVX512, TW_SIMD_COUNT } tw_simd;

// The lane count of the widest path. Arrays that kernels read whole vectors from are padded to a multiple of it.
constexpr int TW_MAX_LANES = 16;

// The widest path that this CPU runs. It runs every narrower one too.
tw_simd tw_simd_get_best(void);
const char *tw_simd_get_name(tw_simd simd);

// In a header:   TW_DECLARE_KERNEL(void, tw_blur, (float *cells, int count));
// In the kernel: void TW_KERNEL(tw_blur)(float *cells, int count) { ... }
// In a caller:   TW_SELECT_KERNEL(simd, tw_blur)(cells, count);
// NOLINTBEGIN(bugprone-macro-parentheses)
#define TW_DECLARE_KERNEL(result, name, parameters) \
    result name##_baseline parameters, name##_avx2 parameters, name##_avx512 parameters
// NOLINTEND(bugprone-macro-parentheses)
#ifdef __x86_64__
#define TW_SELECT_KERNEL(simd, name) \
    ((simd) == TW_SIMD_AVX512 ? name##_avx512 : (simd) == TW_SIMD_AVX2 ? name##_avx2 : name##_baseline)
#else
#define TW_SELECT_KERNEL(simd, name) ((void)(simd), name##_baseline)
#endif
