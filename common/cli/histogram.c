#include "cli/histogram.h"

#include "core/array.h"
#include "core/assert.h"
#include "core/math.h"

void tw_histogram_add(tw_histogram *histogram, double value)
{
    const int last = (int)TW_COUNT(histogram->buckets) - 1;
    int exponent, bucket = 0;
    if (value > 0) {
        double mantissa = frexp(fmin(value, 1e300), &exponent);
        bucket = (exponent - TW_HISTOGRAM_MIN_EXPONENT) * TW_HISTOGRAM_STEPS +
                 (int)((2 * mantissa - 1) * TW_HISTOGRAM_STEPS);
    }
    histogram->buckets[TW_MIN(TW_MAX(bucket, 0), last)]++;
    histogram->count++;
    histogram->sum += value;
    histogram->max = fmax(histogram->max, value);
}

double tw_histogram_get_quantile(const tw_histogram *histogram, double fraction)
{
    TW_ASSERT(fraction >= 0 && fraction <= 1);
    double rank = fmax(ceil(fraction * (double)histogram->count), 1);
    uint64_t cumulative_count = 0;
    for (int bucket = 0; bucket < (int)TW_COUNT(histogram->buckets); bucket++) {
        cumulative_count += histogram->buckets[bucket];
        if ((double)cumulative_count < rank)
            continue;
        double middle = 1 + (bucket % TW_HISTOGRAM_STEPS + 0.5) / TW_HISTOGRAM_STEPS;
        int exponent = bucket / TW_HISTOGRAM_STEPS + TW_HISTOGRAM_MIN_EXPONENT - 1;
        return bucket ? fmin(ldexp(middle, exponent), histogram->max) : 0;
    }
    return 0;
}
