#include "water/waves.h"

#include "core/assert.h"
#include "core/math.h"

constexpr double MAX_AMPLITUDE = 1e4;
constexpr double MAX_TURNS_PER_METRE = 1e3;

static uint64_t turns_to_fixed(double turns)
{
    double wrapped = turns - rint(turns);
    return (uint64_t)(int64_t)rint(wrapped * 0x1p63) << 1;
}

static tw_wave quantise_wave(tw_wave_desc desc, tw_wave_environment environment)
{
    double k = TW_TAU / desc.length;
    double hertz = sqrt(TW_GRAVITY * k * (environment.depth > 0 ? tw_tanh(k * environment.depth) : 1)) / TW_TAU;
    float amplitude = (float)desc.amplitude, horizontal_amplitude = (float)(desc.steepness * desc.amplitude);
    return (tw_wave){.kx = (int64_t)rint(tw_cos_turns(desc.direction / 360) / desc.length * 0x1p48),
                     .kz = (int64_t)rint(tw_sin_turns(desc.direction / 360) / desc.length * 0x1p48),
                     .rate = turns_to_fixed(hertz / TW_TICKS_PER_SECOND),
                     .phase = turns_to_fixed(desc.phase / 360) - turns_to_fixed(hertz * environment.clock),
                     .amplitude = {amplitude, amplitude},
                     .horizontal_amplitude = {horizontal_amplitude, horizontal_amplitude}};
}

double tw_wave_get_wavenumber(const tw_wave *wave)
{
    double kx = (double)wave->kx, kz = (double)wave->kz;
    return sqrt(kx * kx + kz * kz) * (TW_TAU * 0x1p-48);
}

double tw_wave_get_angular_frequency(const tw_wave *wave)
{
    return (double)wave->rate * (TW_TAU * TW_TICKS_PER_SECOND * 0x1p-64);
}

double tw_waves_get_steepness(const tw_waves *waves, int side)
{
    TW_ASSERT(side == 0 || side == 1);
    double sum = 0;
    for (uint32_t i = 0; i < waves->count; i++)
        sum += fabsf(waves->wave[i].horizontal_amplitude[side]) * tw_wave_get_wavenumber(&waves->wave[i]);
    return sum;
}

bool tw_waves_from_list(tw_waves *waves, tw_wave_environment environment, const tw_wave_desc *list, uint32_t count,
                        uint32_t *steepest, tw_error *error)
{
    *waves = (tw_waves){.environment = environment};
    *steepest = 0;
    if (count > TW_MAX_SCENE_WAVES)
        return tw_fail(error, "%u waves are listed, but the maximum is %d", count, TW_MAX_SCENE_WAVES);
    double sum = 0, max_steepness = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!(list[i].length * MAX_TURNS_PER_METRE > 1)) {
            *steepest = i;
            return tw_fail(error, "wave %u must be longer than %g m", i + 1, 1 / MAX_TURNS_PER_METRE);
        }
        double steepness = fabs(list[i].steepness * list[i].amplitude) * TW_TAU / list[i].length;
        sum += steepness;
        if (steepness > max_steepness) {
            max_steepness = steepness;
            *steepest = i;
        }
        waves->wave[i] = quantise_wave(list[i], environment);
    }
    if (sum > TW_MAX_STEEPNESS)
        return tw_fail(
            error,
            "the waves are steep enough to fold over: steepness x 2 pi / length x amplitude sums to %.3g, and the "
            "maximum is %g. Wave %u (length %g, amplitude %g) adds %.3g: lower its amplitude or its steepness",
            sum, TW_MAX_STEEPNESS, *steepest + 1, list[*steepest].length, list[*steepest].amplitude, max_steepness);
    waves->count = count;
    return true;
}

void tw_waves_from_cartoon(tw_waves *waves, tw_wave_environment environment, tw_cartoon_wave cartoon)
{
    *waves = (tw_waves){.environment = environment,
                        .is_cartoon = true,
                        .cartoon_size = cartoon.size,
                        .cartoon_speed = cartoon.speed,
                        .cartoon_height = {(float)cartoon.height, (float)cartoon.height}};
}

bool tw_waves_are_valid(const tw_waves *waves)
{
    if (waves->count > TW_MAX_WAVES || waves->fade_end < waves->fade_start ||
        !(fabs(waves->environment.clock) <= 1e13) || !(fabs(waves->cartoon_size) <= MAX_TURNS_PER_METRE) ||
        !(fabs(waves->cartoon_speed) <= 1e4))
        return false;
    for (int side = 0; side < 2; side++) {
        if (!(fabsf(waves->cartoon_height[side]) <= MAX_AMPLITUDE) ||
            !(tw_waves_get_steepness(waves, side) <= TW_MAX_STEEPNESS + 1e-4))
            return false;
        for (uint32_t i = 0; i < waves->count; i++) {
            const tw_wave *wave = &waves->wave[i];
            if (!(fabsf(wave->amplitude[side]) <= MAX_AMPLITUDE) ||
                !(fabsf(wave->horizontal_amplitude[side]) <= MAX_AMPLITUDE) ||
                tw_wave_get_wavenumber(wave) > TW_TAU * MAX_TURNS_PER_METRE)
                return false;
        }
    }
    return true;
}

double tw_waves_get_significant_height(const tw_waves *waves)
{
    if (waves->is_cartoon) // the standard deviation of 2.1231^(sin a + sin b) is 1.00
        return 4.0 * fabsf(waves->cartoon_height[1]);
    double variance = 0;
    for (uint32_t i = 0; i < waves->count; i++)
        variance += (double)waves->wave[i].amplitude[1] * waves->wave[i].amplitude[1] / 2;
    return 4 * sqrt(variance);
}

float tw_waves_get_fade_weight(const tw_waves *waves, tw_tick tick, float fraction)
{
    if (tick >= waves->fade_end)
        return 1;
    if (tick < waves->fade_start)
        return 0;
    float weight = ((float)(tick - waves->fade_start) + fraction) / (float)(waves->fade_end - waves->fade_start);
    return weight * weight * (3 - 2 * weight);
}
