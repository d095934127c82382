// Percentiles of any number of samples in fixed memory, accurate to 1%.
#pragma once

#include <stdint.h>

constexpr int TW_HISTOGRAM_STEPS = 64;
constexpr int TW_HISTOGRAM_MIN_EXPONENT = -24;
constexpr int TW_HISTOGRAM_EXPONENT_COUNT = 56;

// A zeroed histogram is empty. It resolves values from 6e-8 to 2e9.
typedef struct {
    uint64_t count;
    double sum, max;
    uint64_t buckets[TW_HISTOGRAM_EXPONENT_COUNT * TW_HISTOGRAM_STEPS];
} tw_histogram;

void tw_histogram_add(tw_histogram *histogram, double value);

// The value that `fraction` of the samples do not exceed, or 0 if there are none.
double tw_histogram_get_quantile(const tw_histogram *histogram, double fraction);
