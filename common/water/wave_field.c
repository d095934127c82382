#include "water/wave_field.h"

#include "core/assert.h"

static uint32_t round_to_32_bits(uint64_t turns)
{
    return (uint32_t)((turns + 0x80000000u) >> 32);
}

static tw_wave_terms compute_terms(const tw_wave *wave, tw_tick tick, float fraction, float weight)
{
    double k = tw_wave_get_wavenumber(wave), kx = (double)wave->kx * 0x1p-48, kz = (double)wave->kz * 0x1p-48;
    double direction_x = k > 0 ? TW_TAU * kx / k : 0, direction_z = k > 0 ? TW_TAU * kz / k : 0;
    double omega = tw_wave_get_angular_frequency(wave);
    double amplitude = tw_lerp_fade(wave->amplitude, weight),
           horizontal_amplitude = tw_lerp_fade(wave->horizontal_amplitude, weight);
    uint64_t elapsed = wave->rate * tick + (wave->rate >> 24) * (uint64_t)(tw_clamp(fraction, 0, 1) * 0x1p24f);
    return (tw_wave_terms){
        .phase = round_to_32_bits(wave->phase - elapsed),
        .anchor_x = round_to_32_bits((uint64_t)wave->kx * TW_ANCHOR_METRES << 16),
        .anchor_z = round_to_32_bits((uint64_t)wave->kz * TW_ANCHOR_METRES << 16),
        .kx = (float)kx,
        .kz = (float)kz,
        .amplitude = (float)amplitude,
        .horizontal_amplitude_x = (float)(horizontal_amplitude * direction_x),
        .horizontal_amplitude_z = (float)(horizontal_amplitude * direction_z),
        .flow_y = (float)(amplitude * omega),
        .flow_x = (float)(horizontal_amplitude * direction_x * omega),
        .flow_z = (float)(horizontal_amplitude * direction_z * omega),
        .slope_x = (float)(amplitude * k * direction_x),
        .slope_z = (float)(amplitude * k * direction_z),
        .strain_xx = (float)(horizontal_amplitude * k * direction_x * direction_x),
        .strain_xz = (float)(horizontal_amplitude * k * direction_x * direction_z),
        .strain_zz = (float)(horizontal_amplitude * k * direction_z * direction_z),
        .wavenumber_squared = (float)(k * k),
    };
}

static void compute_bounds(tw_wave_field *field)
{
    float slope = 0, second_derivative = 0, energy = 0, weighted_wavenumber = 0;
    for (const tw_wave_terms *terms = field->terms; terms < field->terms + field->count; terms++) {
        float amplitude = fabsf(terms->amplitude), k = sqrtf(terms->wavenumber_squared);
        float strain = fabsf(terms->strain_xx + terms->strain_zz);
        field->max_height += amplitude;
        field->steepness += strain;
        slope += amplitude * k;
        second_derivative += TW_MAX(amplitude * k, strain) * k;
        energy += amplitude * amplitude;
        weighted_wavenumber += amplitude * amplitude * k;
    }
    if (energy > 0)
        field->peak_wavenumber = weighted_wavenumber / energy;
    // The error of a first-order step is at most half this curvature times the step squared.
    float curvature = second_derivative * (1 + slope / TW_MAX(1 - field->steepness, 0.01f));
    field->tolerance_squared = tw_clamp(2e-4f / (curvature + 1e-6f), 1e-9f, 1e-2f);
}

void tw_wave_field_evaluate(tw_wave_field *field, const tw_waves *waves, tw_tick tick, float fraction, tw_simd simd)
{
    TW_ASSERT(waves->count <= TW_MAX_WAVES);
    float weight = tw_waves_get_fade_weight(waves, tick, fraction);
    double seconds = waves->environment.clock + ((double)tick + fraction) / TW_TICKS_PER_SECOND;
    field->simd = simd;
    field->is_cartoon = waves->is_cartoon;
    field->cartoon_size = waves->cartoon_size;
    field->cartoon_drift = seconds * waves->cartoon_speed / 2;
    field->cartoon_height = tw_lerp_fade(waves->cartoon_height, weight);
    field->cartoon_speed = (float)waves->cartoon_speed;
    field->max_height = fabsf(field->cartoon_height) * 2.1231f * 2.1231f;
    field->peak_wavenumber = (float)fabs(waves->cartoon_size);
    field->steepness = 0;
    field->count = 0;
    for (uint32_t i = 0; i < waves->count; i++)
        if (tw_lerp_fade(waves->wave[i].amplitude, weight) != 0)
            field->terms[field->count++] = compute_terms(&waves->wave[i], tick, fraction, weight);
    compute_bounds(field);
}

void tw_wave_field_sample(const tw_wave_field *field, const tw_point *points, size_t count, tw_water_sample *samples)
{
    TW_SELECT_KERNEL(field->simd, tw_sample_waves)(field, points, count, samples);
}

tw_point tw_wave_field_displace(const tw_wave_field *field, tw_point rest, tw_water_sample *sample)
{
    return TW_SELECT_KERNEL(field->simd, tw_displace_by_waves)(field, rest, sample);
}

static float wrap_turns(double turns)
{
    return (float)(turns - rint(turns));
}

float tw_wave_get_phase(const tw_wave_terms *terms, double x, double z)
{
    double anchor_x = rint(x / TW_ANCHOR_METRES), anchor_z = rint(z / TW_ANCHOR_METRES);
    uint32_t phase =
        terms->phase + terms->anchor_x * (uint32_t)(int64_t)anchor_x + terms->anchor_z * (uint32_t)(int64_t)anchor_z;
    return wrap_turns(phase * 0x1p-32 + terms->kx * (x - anchor_x * TW_ANCHOR_METRES) +
                      terms->kz * (z - anchor_z * TW_ANCHOR_METRES));
}

tw_cartoon_anchor tw_cartoon_get_anchor(const tw_wave_field *field, double x, double z)
{
    double u_x = (x + field->cartoon_drift) * field->cartoon_size,
           u_y = (z + field->cartoon_drift) * field->cartoon_size;
    double length = sqrt(u_x * u_x + u_y * u_y);
    return (tw_cartoon_anchor){(float)u_x, (float)u_y, (float)length, wrap_turns(length / TW_TAU),
                               wrap_turns((u_y + 1) / TW_TAU)};
}
