#include "core/cpu.h"

tw_simd tw_simd_get_best(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512bw"))
        return TW_SIMD_AVX512;
    if (__builtin_cpu_supports("avx2"))
        return TW_SIMD_AVX2;
#endif
    return TW_SIMD_BASELINE;
}

const char *tw_simd_get_name(tw_simd simd)
{
    static const char *const names[TW_SIMD_COUNT] = {"baseline", "avx2", "avx512"};
    return names[simd];
}
