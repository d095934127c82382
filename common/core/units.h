#pragma once

#include <stdint.h>

// Tick N is the state after N steps.
typedef uint64_t tw_tick;

constexpr int TW_TICKS_PER_SECOND = 60;
constexpr float TW_TICK_SECONDS = 1.0f / TW_TICKS_PER_SECOND;
constexpr double TW_GRAVITY = 9.81; // m/s^2
constexpr float TW_GRAVITY_F = 9.81f;

// Nothing lies further than this from the origin along any axis, in metres.
constexpr double TW_MAX_COORDINATE = 1e6;
