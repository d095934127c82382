// The ripple field: a damped wave equation, in tiles that exist only where the water is disturbed. It is a linear
// function of recent splashes and nothing else, and gives the same bits on every SIMD path and thread count.
//
// The grid holds the coefficients of a cubic B-spline rather than heights. The stencil is the same for both, and 4 x 4
// coefficients follow a splash between grid points nine times more closely than a cubic through 4 x 4 heights.
#pragma once

#include "core/state_stream.h"
#include "core/thread_pool.h"
#include "water/ripple_walls.h"
#include "water/splash.h"
#include "water/wave_field.h"

typedef struct tw_ripples tw_ripples;

// No field has more tiles than this (1.3 GB). The server stops making splashes of its own at an eighth of it.
constexpr int TW_MAX_RIPPLE_TILES = 1 << 17;

// `settings` must be valid. `walls` may be nullptr, and must outlive the field.
tw_ripples *tw_ripples_create(tw_ripple_settings settings, const tw_ripple_walls *walls, tw_simd simd);
void tw_ripples_destroy(tw_ripples *ripples);

// Makes it flat, and keeps its memory.
void tw_ripples_clear(tw_ripples *ripples);

// One tick. `pool` may be nullptr.
void tw_ripples_step(tw_ripples *ripples, tw_thread_pool *pool);

// Adds a splash as it is at its own tick.
void tw_ripples_stamp(tw_ripples *ripples, const tw_splash *splash);

// Makes the field what these splashes alone have become by `tick`. They are in order of tick, and none is after it.
void tw_ripples_replay(tw_ripples *ripples, const tw_splash *splashes, uint32_t count, tw_tick tick);

// Adds a field with the same settings and walls. Adding a replay of late splashes repairs a field that missed them.
void tw_ripples_add(tw_ripples *ripples, const tw_ripples *other);

typedef struct {
    float height, slope_x, slope_z;
} tw_ripple_sample;

// These three may be called from several threads at once, and are cheap where the water is flat.
tw_ripple_sample tw_ripples_sample(const tw_ripples *ripples, double x, double z);
// False only if |height| is at most `height` everywhere within `radius` metres.
bool tw_ripples_may_exceed(const tw_ripples *ripples, double x, double z, float radius, float height);
// Starts to bring that water into the cache, for either of the above. False only if it is all flat.
bool tw_ripples_prefetch(const tw_ripples *ripples, double x, double z, float radius);

uint32_t tw_ripples_get_tile_count(const tw_ripples *ripples);

typedef struct {
    int32_t x, z;
    const float *now, *before; // TW_RIPPLE_TILE_CELLS each, along x first
} tw_ripple_tile_view;

tw_ripple_tile_view tw_ripples_get_tile(const tw_ripples *ripples, uint32_t index);

// Restoring replaces every tile, and needs the settings and walls that were present when saving.
void tw_ripples_visit_state(tw_ripples *ripples, tw_state_stream *stream);

// The whole surface, given the waves above the point. `ripples` may be nullptr.
static inline tw_water_sample tw_add_ripples(tw_water_sample water, const tw_ripples *ripples, tw_point point)
{
    if (!ripples)
        return water;
    tw_ripple_sample ripple = tw_ripples_sample(ripples, point.x, point.z);
    water.height += ripple.height;
    water.normal =
        tw_normalize(tw_add_scaled(water.normal, (tw_vec3){ripple.slope_x, 0, ripple.slope_z}, -water.normal.y));
    return water;
}
