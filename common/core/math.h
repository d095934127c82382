// Functions that give the same bits on every platform. Of libm, simulation code may use only what IEEE 754 defines
// exactly: sqrt, fabs, floor, ceil, rint, round, fmod, copysign, frexp and ldexp.
#pragma once

#include <math.h>

constexpr double TW_PI = 3.14159265358979323846;
constexpr double TW_TAU = 2 * TW_PI;
constexpr float TW_PI_F = (float)TW_PI;
constexpr float TW_TAU_F = (float)TW_TAU;
constexpr double TW_RADIANS_PER_DEGREE = TW_PI / 180;

#define TW_UNROLLED _Pragma("GCC unroll 16")

#define TW_MIN(a, b) ((a) < (b) ? (a) : (b))
#define TW_MAX(a, b) ((a) > (b) ? (a) : (b))

// Each is accurate to a few units in the last place of a double.
double tw_sin_turns(double turns);
double tw_cos_turns(double turns);
double tw_atan2(double y, double x);
double tw_exp(double x);
double tw_ln(double x);
double tw_pow(double positive, double exponent);
double tw_tanh(double x);

static inline float tw_sinf(float radians)
{
    return (float)tw_sin_turns(radians / TW_TAU);
}

static inline float tw_cosf(float radians)
{
    return (float)tw_cos_turns(radians / TW_TAU);
}

// NaN gives `low`.
static inline float tw_clamp(float value, float low, float high)
{
    return value > low ? TW_MIN(value, high) : low;
}

static inline float tw_lerp(float from, float to, float fraction)
{
    return from + (to - from) * fraction;
}

// The same angle, from -pi to pi.
static inline float tw_wrap_angle(float radians)
{
    return radians - TW_TAU_F * rintf(radians / TW_TAU_F);
}
