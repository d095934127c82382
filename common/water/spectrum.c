// A sea state, drawn as Gerstner waves from the JONSWAP spectrum (Hasselmann and others, 1973).

#include "core/math.h"
#include "core/random.h"
#include "water/waves.h"

// In multiples of the peak frequency. Nearly all of the energy lies between these.
constexpr double MIN_FREQUENCY = 0.68;
constexpr double MAX_FREQUENCY = 5;
constexpr double MAX_GENERATED_STEEPNESS = 0.9;

tw_sea_state tw_sea_from_wind(double wind)
{
    return (tw_sea_state){
        .height = 0.20925 * wind * wind / TW_GRAVITY, .period = TW_TAU * wind / (0.877 * TW_GRAVITY), .peakedness = 1};
}

// `ratio` is the frequency over the peak's.
static double get_spectral_density(double ratio, double peakedness)
{
    double width = ratio <= 1 ? 0.07 : 0.09, off_peak = (ratio - 1) / width, fourth = ratio * ratio * ratio * ratio;
    return tw_exp(-1.25 / fourth) / (fourth * ratio) * tw_pow(peakedness, tw_exp(-off_peak * off_peak / 2));
}

// Bands are narrow near the peak, where the energy is, so that no single wave dominates.
static double get_band_edge(double fraction)
{
    return MIN_FREQUENCY * tw_pow(MAX_FREQUENCY / MIN_FREQUENCY, fraction * (0.45 + 0.55 * fraction));
}

static double integrate_band(double low, double high, double peakedness)
{
    constexpr int STEP_COUNT = 16;
    double sum = 0;
    for (int step = 0; step < STEP_COUNT; step++)
        sum += get_spectral_density(low + (high - low) * (step + 0.5) / STEP_COUNT, peakedness);
    return sum * (high - low) / STEP_COUNT;
}

// Solves omega^2 = g k tanh(k depth) by bisection.
static double solve_wavenumber(double omega, double depth)
{
    double low = omega * omega / TW_GRAVITY;
    if (depth <= 0)
        return low;
    double high = low + omega / sqrt(TW_GRAVITY * depth);
    for (int i = 0; i < 48; i++) {
        double middle = (low + high) / 2;
        *(TW_GRAVITY * middle * tw_tanh(middle * depth) < omega * omega ? &low : &high) = middle;
    }
    return low;
}

// The logistic distribution's quantile, with a standard deviation of 1.
static double get_logistic_quantile(double fraction)
{
    fraction = 0.01 + 0.98 * fraction;
    return tw_ln(fraction / (1 - fraction)) * 0.6;
}

void tw_waves_from_sea(tw_waves *waves, tw_wave_environment environment, tw_sea_state sea)
{
    uint32_t count = sea.waves > 0 ? (uint32_t)TW_MIN(sea.waves, TW_MAX_SCENE_WAVES) : TW_DEFAULT_SEA_WAVES;
    double peakedness = sea.peakedness > 0 ? sea.peakedness : 3.3, spread = sea.spread > 0 ? sea.spread : 30;
    if (!(sea.height > 0 && sea.period > 0))
        count = 0;

    tw_wave_desc list[TW_MAX_SCENE_WAVES];
    tw_random random = {sea.seed};
    double energy = 0, quantile = tw_random_unit(&random);
    for (uint32_t i = 0; i < count; i++) {
        double low = get_band_edge((double)i / count), high = get_band_edge((i + 1.0) / count);
        double ratio = count == 1 ? 1 : low + (high - low) * (0.15 + 0.7 * tw_random_unit(&random));
        double band = integrate_band(low, high, peakedness);
        // Steps of the golden ratio give neighbouring bands well separated directions. Short waves spread wider.
        quantile = fmod(quantile + 0.6180339887498949, 1);
        list[i] = (tw_wave_desc){.length = TW_TAU / solve_wavenumber(ratio * TW_TAU / sea.period, environment.depth),
                                 .amplitude = sqrt(2 * band),
                                 .direction = sea.direction + (count > 1) * spread * get_logistic_quantile(quantile) *
                                                                  sqrt(TW_MAX(ratio, 1)),
                                 .phase = 360 * tw_random_unit(&random)};
        energy += band;
    }

    double steepness = 0;
    for (uint32_t i = 0; i < count; i++) {
        list[i].amplitude *= sea.height / (4 * sqrt(energy));
        steepness += TW_TAU / list[i].length * list[i].amplitude;
    }
    for (uint32_t i = 0; i < count; i++)
        list[i].steepness = TW_MIN(1, MAX_GENERATED_STEEPNESS / steepness);
    uint32_t steepest;
    tw_waves_from_list(waves, environment, list, count, &steepest, nullptr);
}
