// SplitMix64 (Steele, Lea and Flood, 2014). For simulation and tests, never for secrets.
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t state; // any value is a good seed
} tw_random;

static inline uint64_t tw_random_bits(tw_random *random)
{
    uint64_t bits = random->state += 0x9e3779b97f4a7c15u;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebu;
    return bits ^ (bits >> 31);
}

// From 0 up to, but not including, 1.
static inline double tw_random_unit(tw_random *random)
{
    return (double)(tw_random_bits(random) >> 11) * 0x1p-53;
}

// C does not fix the order in which arguments or initialisers are evaluated: draw one number per statement.
static inline float tw_random_between(tw_random *random, float low, float high)
{
    return (float)(low + (high - low) * tw_random_unit(random));
}

static inline uint32_t tw_random_below(tw_random *random, uint32_t limit)
{
    return (uint32_t)((tw_random_bits(random) >> 32) * limit >> 32);
}
