// The benchmark waves of docs/performance.md, as the value of a scene's `waves` key.
#pragma once

#include <stdio.h>

#include "core/math.h"

// From 60 m down to 1.5 m long, each with an amplitude of 1/250 of its length. More than 32 are lower, so that they
// cannot fold over. The text is valid until the next call.
static inline const char *benchmark_waves(int count)
{
    static char text[128 * 128];
    int used = 0;
    for (int i = 0; i < count; i++) {
        double length = 60 * pow(1.5 / 60, i / (count - 1.0));
        used += snprintf(text + used, sizeof text - (size_t)used,
                         "%c{length: %.9g, amplitude: %.9g, direction: %.9g, phase: %.9g}%s", i ? ',' : '[', length,
                         length / 250 * TW_MIN(1, 32.0 / count), 0.9 * sin(2.4 * i) / TW_RADIANS_PER_DEGREE,
                         fmod(1.7 * i / TW_RADIANS_PER_DEGREE, 360), i == count - 1 ? "]" : "");
    }
    return text;
}
