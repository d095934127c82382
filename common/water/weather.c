// A change of weather cross-fades amplitudes. Changing a wavelength instead would shift distant phases rapidly.

#include "core/math.h"
#include "water/waves.h"

constexpr double MAX_FADE_SECONDS = 86400;

static tw_wave *find_matching_wave(tw_waves *waves, const tw_wave *wave)
{
    for (tw_wave *other = waves->wave; other < waves->wave + waves->count; other++)
        if (other->kx == wave->kx && other->kz == wave->kz && other->rate == wave->rate && other->phase == wave->phase)
            return other;
    return nullptr;
}

// The fade moves the surface at up to 1.5 x the change in height / its length. This keeps that under a quarter of the
// speed at which the rougher sea moves by itself.
static double get_min_fade_seconds(const tw_waves *waves)
{
    double change = 0, speed[2] = {0, 0};
    for (uint32_t i = 0; i < waves->count; i++) {
        const float *amplitude = waves->wave[i].amplitude;
        double omega = tw_wave_get_angular_frequency(&waves->wave[i]);
        change += (double)(amplitude[1] - amplitude[0]) * (amplitude[1] - amplitude[0]);
        for (int side = 0; side < 2; side++)
            speed[side] += omega * omega * amplitude[side] * amplitude[side];
    }
    if (waves->is_cartoon) {
        double omega = waves->cartoon_size * waves->cartoon_speed / 3;
        const float *height = waves->cartoon_height;
        change = (double)(height[1] - height[0]) * (height[1] - height[0]);
        for (int side = 0; side < 2; side++)
            speed[side] = omega * omega * height[side] * height[side];
    }
    double max_speed = TW_MAX(speed[0], speed[1]);
    return max_speed > 0 ? 6 * sqrt(change / max_speed) : 0;
}

// Starts from the amplitudes in force at `start`, fading to nothing.
static void fade_out(tw_waves *faded, const tw_waves *from, tw_tick start)
{
    float weight = tw_waves_get_fade_weight(from, start, 0);
    *faded = *from;
    faded->count = 0;
    faded->cartoon_height[0] = tw_lerp_fade(from->cartoon_height, weight);
    for (uint32_t i = 0; i < from->count; i++) {
        tw_wave wave = from->wave[i];
        wave.amplitude[0] = tw_lerp_fade(wave.amplitude, weight);
        wave.horizontal_amplitude[0] = tw_lerp_fade(wave.horizontal_amplitude, weight);
        wave.amplitude[1] = wave.horizontal_amplitude[1] = 0;
        if (wave.amplitude[0] != 0)
            faded->wave[faded->count++] = wave;
    }
}

static bool fade_in(tw_waves *faded, const tw_waves *target, double scale)
{
    double steepness = tw_waves_get_steepness(target, 1);
    double horizontal_scale = steepness * scale > TW_MAX_STEEPNESS ? TW_MAX_STEEPNESS / steepness : scale;
    faded->cartoon_height[1] = (float)(target->cartoon_height[1] * scale);
    for (const tw_wave *wave = target->wave; wave < target->wave + target->count; wave++) {
        if (wave->amplitude[1] * scale == 0)
            continue;
        tw_wave *slot = find_matching_wave(faded, wave);
        if (!slot) {
            if (faded->count == TW_MAX_WAVES)
                return false;
            slot = &faded->wave[faded->count++];
            *slot = (tw_wave){.kx = wave->kx, .kz = wave->kz, .rate = wave->rate, .phase = wave->phase};
        }
        slot->amplitude[1] += (float)(wave->amplitude[1] * scale);
        slot->horizontal_amplitude[1] += (float)(wave->horizontal_amplitude[1] * horizontal_scale);
    }
    return true;
}

bool tw_waves_fade(tw_waves *faded, const tw_waves *from, const tw_waves *target, double scale, tw_tick start,
                   double seconds, tw_error *error)
{
    if (!(scale >= 0) || !(seconds >= 0))
        return tw_fail(error, "the scale and the length of a change of weather cannot be negative");
    bool to_calm = !target->is_cartoon && target->count == 0;
    if (!to_calm && (from->is_cartoon != target->is_cartoon || from->cartoon_size != target->cartoon_size ||
                     from->cartoon_speed != target->cartoon_speed))
        return tw_fail(error, "the cartoon wave can change only its height, and cannot fade to or from other waves");

    tw_waves result;
    fade_out(&result, from, start);
    if (!fade_in(&result, target, scale))
        return tw_fail(error, "the weather is still changing: try again when it has settled");
    seconds = TW_MAX(seconds, get_min_fade_seconds(&result));
    result.fade_start = start;
    result.fade_end = start + 1 + (tw_tick)(TW_MIN(seconds, MAX_FADE_SECONDS) * TW_TICKS_PER_SECOND);
    if (!tw_waves_are_valid(&result))
        return tw_fail(error, "those waves would be too high");
    *faded = result;
    return true;
}

static void visit_waves(tw_waves *waves, tw_state_stream *stream)
{
    TW_STATE_DOUBLES(stream, waves->environment, 1e13);
    TW_STATE_VALUE(stream, waves->fade_start);
    TW_STATE_VALUE(stream, waves->fade_end);
    tw_state_visit_bool(stream, &waves->is_cartoon);
    TW_STATE_VALUE(stream, waves->cartoon_size);
    TW_STATE_VALUE(stream, waves->cartoon_speed);
    TW_STATE_VALUE(stream, waves->cartoon_height);
    uint32_t count = tw_state_visit_count(stream, waves->count, TW_MAX_WAVES, sizeof(tw_wave), "waves");
    tw_state_visit_bytes(stream, waves->wave, count * sizeof(tw_wave));
    if (tw_state_is_restoring(stream)) {
        waves->count = count;
        tw_state_check(stream, tw_waves_are_valid(waves), "the waves are out of range");
    }
}

void tw_weather_visit_state(tw_weather *weather, tw_state_stream *stream)
{
    visit_waves(&weather->current, stream);
    visit_waves(&weather->next, stream);
    TW_STATE_VALUE(stream, weather->revision);
}
