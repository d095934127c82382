#pragma once

#include <limits.h>
#include <math.h>
#include <time.h>

// Clamps `time`, which may be infinite.
static inline struct timespec tw_to_timespec(double time)
{
    double clamped = fmin(fmax(time, 0), INT_MAX), seconds = floor(clamped);
    return (struct timespec){(time_t)seconds, (long)((clamped - seconds) * 1e9)};
}
