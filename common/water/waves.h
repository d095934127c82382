// The Gerstner waves, as both ends hold them: a pure function of the tick.
#pragma once

#include "core/state_stream.h"
#include "core/units.h"

constexpr int TW_MAX_SCENE_WAVES = 128;
constexpr int TW_MAX_WAVES = 2 * TW_MAX_SCENE_WAVES; // the old sea and the new one, during a change of weather
constexpr int TW_DEFAULT_SEA_WAVES = 32;

constexpr double TW_MAX_STEEPNESS = 0.95; // of the sum of steepness x k x amplitude; at 1 the surface can fold over

// A wave as a scene lists it. Metres and degrees.
typedef struct {
    double length, amplitude, direction, phase, steepness;
} tw_wave_desc;

// A sea as a forecast gives it.
typedef struct {
    double height, period; // significant height and peak period
    double direction;      // degrees
    double spread;         // degrees: the standard deviation of the directions near the peak. 0 means 30
    double peakedness;     // JONSWAP's gamma. 0 means 3.3, and 1 is Pierson-Moskowitz
    uint64_t seed;
    int waves; // 0 means TW_DEFAULT_SEA_WAVES
} tw_sea_state;

typedef struct {
    double height, size, speed;
} tw_cartoon_wave;

typedef struct {
    double clock; // seconds on the wave clock at tick 0
    double depth; // 0 for deep water
} tw_wave_environment;

typedef struct {
    int64_t kx, kz;                // 2^-48 turns per metre
    uint64_t rate;                 // 2^-64 turns per tick
    uint64_t phase;                // 2^-64 turns, at the origin at tick 0
    float amplitude[2];            // before and after the fade
    float horizontal_amplitude[2]; // steepness x amplitude, likewise
} tw_wave;

// Zeroed, it is a calm sea.
typedef struct {
    tw_wave_environment environment;
    tw_tick fade_start, fade_end;
    bool is_cartoon;
    double cartoon_size, cartoon_speed;
    float cartoon_height[2];
    uint32_t count;
    tw_wave wave[TW_MAX_WAVES];
} tw_waves;

// Fails if the waves could fold over, naming the steepest (counted from 1) and giving its index in `steepest`.
bool tw_waves_from_list(tw_waves *waves, tw_wave_environment environment, const tw_wave_desc *list, uint32_t count,
                        uint32_t *steepest, tw_error *error);
void tw_waves_from_sea(tw_waves *waves, tw_wave_environment environment, tw_sea_state sea);
void tw_waves_from_cartoon(tw_waves *waves, tw_wave_environment environment, tw_cartoon_wave cartoon);

// The fully developed sea for a wind speed in m/s (Pierson-Moskowitz). Sets height, period and peakedness.
tw_sea_state tw_sea_from_wind(double wind);

// Whether waves that came from outside the process are safe to evaluate.
bool tw_waves_are_valid(const tw_waves *waves);

// 4 x the standard deviation of the height, once any fade is over.
double tw_waves_get_significant_height(const tw_waves *waves);

// In radians per metre and per second.
double tw_wave_get_wavenumber(const tw_wave *wave);
double tw_wave_get_angular_frequency(const tw_wave *wave);

// The sum of horizontal amplitude x wavenumber, before the fade (side 0) or after it (1).
double tw_waves_get_steepness(const tw_waves *waves, int side);

// From 0 before the fade to 1 after it.
float tw_waves_get_fade_weight(const tw_waves *waves, tw_tick tick, float fraction);

static inline float tw_lerp_fade(const float values[2], float weight)
{
    return weight < 1 ? values[0] + (values[1] - values[0]) * weight : values[1];
}

// Writes waves that equal `from` up to the tick `start`, and cross-fade into `target` with its heights multiplied by
// `scale`. The fade is lengthened if `seconds` would move the surface too fast. Fails between a cartoon wave and any
// other, and if an unfinished fade leaves no room for more waves.
[[nodiscard]] bool tw_waves_fade(tw_waves *faded, const tw_waves *from, const tw_waves *target, double scale,
                                 tw_tick start, double seconds, tw_error *error);

// The waves now, and a change that has been announced so that clients know of it before it begins.
typedef struct {
    tw_waves current, next; // `next` takes over at next.fade_start
    uint32_t revision;      // 0 until the first change
} tw_weather;

void tw_weather_visit_state(tw_weather *weather, tw_state_stream *stream);

static inline const tw_waves *tw_weather_get_waves(const tw_weather *weather, tw_tick tick)
{
    return weather->revision && tick >= weather->next.fade_start ? &weather->next : &weather->current;
}
