// The waves at one instant, and queries on them.
#pragma once

#include "core/cpu.h"
#include "core/geometry.h"
#include "water/waves.h"

// Phase is exact, in wrapping integers, at anchors this many metres apart. Floats cover the rest of the way.
constexpr int TW_ANCHOR_METRES = 16;

// One wave's coefficients. With theta = 2 pi (phase at the anchor + kx dx + kz dz), the water whose rest position is
// (dx, dz) from the anchor is at height `amplitude` cos theta, and moved by -horizontal_amplitude sin theta.
typedef struct {
    uint32_t phase, anchor_x, anchor_z; // 2^-32 turns: at the origin, and per anchor
    float kx, kz;                       // turns per metre
    // The kernel loads these in fours. A flow is an amplitude times the angular frequency.
    float amplitude, flow_x, flow_z, flow_y;
    float horizontal_amplitude_x, horizontal_amplitude_z, slope_x,
        slope_z;                           // a slope is the amplitude times the wavenumber
    float strain_xx, strain_xz, strain_zz; // the horizontal amplitude times the wavenumber
    float wavenumber_squared;              // in radians
} tw_wave_terms;

typedef struct {
    tw_simd simd;
    bool is_cartoon;
    double cartoon_size, cartoon_drift; // u = ((x, z) + drift) * size
    float cartoon_height, cartoon_speed;
    float max_height; // the surface is never further than this from y = 0
    float steepness;  // the sum of horizontal amplitude x wavenumber
    float peak_wavenumber;
    float tolerance_squared; // of a Newton step that leaves under 0.1 mm of error in the height
    uint32_t count;
    tw_wave_terms terms[TW_MAX_WAVES];
} tw_wave_field;

// `fraction` is of a tick after `tick`, for drawing. Simulation passes 0.
void tw_wave_field_evaluate(tw_wave_field *field, const tw_waves *waves, tw_tick tick, float fraction, tw_simd simd);

typedef struct {
    float height;
    tw_vec3 normal;
    tw_vec3 velocity; // of the water at the surface
} tw_water_sample;

// The waves above world points, whose y is ignored. The sideways shift is inverted until the height is good to
// 0.1 mm. The result depends on nothing but the field and the point.
void tw_wave_field_sample(const tw_wave_field *field, const tw_point *points, size_t count, tw_water_sample *samples);

static inline tw_water_sample tw_wave_field_sample_at(const tw_wave_field *field, tw_point point)
{
    tw_water_sample sample;
    tw_wave_field_sample(field, &point, 1, &sample);
    return sample;
}

// The current position of the water whose rest position is `rest`, and the surface there.
tw_point tw_wave_field_displace(const tw_wave_field *field, tw_point rest, tw_water_sample *sample);

// For a GPU that works in offsets from the point (x, z): a wave's phase there, from -0.5 to 0.5 turns.
float tw_wave_get_phase(const tw_wave_terms *terms, double x, double z);

// The same for the cartoon wave: u0 at a point, its length, and the two sines' phases there in turns.
typedef struct {
    float u_x, u_y, u_length;
    float ring_phase, band_phase; // of |u0|, and of u0.y + 1
} tw_cartoon_anchor;

tw_cartoon_anchor tw_cartoon_get_anchor(const tw_wave_field *field, double x, double z);

// Internal.

TW_DECLARE_KERNEL(void, tw_sample_waves,
                  (const tw_wave_field *field, const tw_point *points, size_t count, tw_water_sample *samples));
TW_DECLARE_KERNEL(tw_point, tw_displace_by_waves, (const tw_wave_field *field, tw_point rest, tw_water_sample *sample));
