// Turns splash requests into splash events, and stamps those into the ripple field, which it owns. Requests that
// overlap are merged, and a budget for each area bounds what any client is sent. It keeps each event for as long as a
// client may need it. In a scene without ripples there are no splashes.
#pragma once

#include "world/step_context.h"

// Token buckets: splashes per second, and the most that can be saved up. A region is 4 x 4 areas.
constexpr int TW_AREA_SPLASH_RATE = 12;
constexpr int TW_AREA_SPLASH_BURST = 24;
constexpr int TW_REGION_SPLASH_RATE = 48;
constexpr int TW_REGION_SPLASH_BURST = 96;

// The splashes that a client may still need.
typedef struct {
    tw_tick tick;
    tw_splash_array splashes; // in order of tick
    // Each one's centre and largest radius in metres, as columns for searching. TW_MAX_LANES more can be read.
    TW_ARRAY(float) x, z, reach;
} tw_splash_history;

typedef struct tw_splashes tw_splashes;

// Stamps the scene's splashes for tick 0. The arguments must outlive the result.
[[nodiscard]] tw_splashes *tw_splashes_create(const tw_scene *scene, const tw_static_world *static_world, tw_simd simd);
void tw_splashes_destroy(tw_splashes *splashes);
// `tick` is the world's.
void tw_splashes_visit_state(tw_splashes *splashes, tw_state_stream *stream, tw_tick tick);

// Requests a splash for the next tick. Over budget, the weakest requests are dropped. Any `desc` is accepted.
void tw_splashes_add_request(tw_splashes *splashes, tw_splash_desc desc);

// Advances the ripples by one tick, and stamps that tick's splashes.
void tw_splashes_step(tw_splashes *splashes, tw_thread_pool *pool);

// Null if the scene has none.
tw_ripples *tw_splashes_get_ripples(tw_splashes *splashes);
// Those of the current tick.
const tw_splash_array *tw_splashes_get_latest(const tw_splashes *splashes);
const tw_splash_history *tw_splashes_get_history(const tw_splashes *splashes);
