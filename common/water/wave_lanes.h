// The waves above a vector of points, for kernels. Anchor once, then sample any number of points near the anchors.
#pragma once

#include "core/simd_geometry.h"
#include "water/wave_field.h"

typedef struct {
    tw_vec2s offset;                                      // from the anchors to the points that they were chosen for
    tw_floats u_x, u_y, u_length, ring_phase, band_phase; // see tw_cartoon_anchor
    tw_floats phase[TW_MAX_WAVES];                        // in turns
} tw_anchors;

typedef struct {
    tw_floats height;
    tw_vec2s slope;
    tw_vec3s velocity;
} tw_surfaces;

// `x` and `z` hold a vector's worth of coordinates each.
void TW_KERNEL(tw_anchor_lanes)(const tw_wave_field *field, const double *x, const double *z, tw_anchors *anchors);

typedef enum {
    TW_WAVES_EXACT,
    TW_WAVES_FILTERED,    // averaged over a patch
    TW_WAVES_APPROXIMATE, // the height to about a millimetre and the velocity, but no slope
} tw_wave_detail;

typedef struct {
    tw_vec2s offset; // from the anchored points
    // In: an estimate of the water's rest position, as an offset from the point. Out: the solution. From the last
    // tick's solution one evaluation is enough. Zero is a valid estimate.
    tw_vec2s shift;
    tw_floats blur; // the patch's width squared, over 48
    tw_ints active; // the results in other lanes are unspecified
    tw_wave_detail detail;
    bool is_single_point; // every lane holds the same point
} tw_wave_query;

void TW_KERNEL(tw_sample_lanes)(const tw_wave_field *field, const tw_anchors *anchors, tw_wave_query *query,
                                tw_surfaces *surfaces);

// How fast the height changes above a point that moves at `velocity`.
TW_INLINE tw_floats tw_get_surface_speed(const tw_surfaces *surface, tw_vec3s velocity)
{
    return surface->velocity.y + surface->slope.x * (velocity.x - surface->velocity.x) +
           surface->slope.z * (velocity.z - surface->velocity.z);
}

TW_INLINE tw_vec3s tw_get_normals(tw_vec2s slope)
{
    tw_floats up = 1 / tw_sqrt(1 + slope.x * slope.x + slope.z * slope.z);
    return (tw_vec3s){-slope.x * up, up, -slope.z * up};
}
