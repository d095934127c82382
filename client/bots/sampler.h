// Collects statistics during a run. Its percentiles cover the hold, and its timeline the ramps as well.
#pragma once

#include "bots/statistics.h"

typedef struct {
    tw_statistics *statistics;
    tw_histogram recent[TW_MEASURE_COUNT]; // since the timeline's last point
    double point_interval, next_point;
    double started_at; // of what the percentiles cover
    bool is_stopped;
    uint64_t sampled_tick, counted_tick; // the server's, when its tick time was last sampled and its rate last computed
    double sampled_at, counted_at;
} tw_sampler;

tw_sampler *tw_sampler_create(double now);
void tw_sampler_destroy(tw_sampler *sampler);

// Discards all samples except the join times.
void tw_sampler_restart(tw_sampler *sampler, double now);
// Later samples reach only the timeline.
void tw_sampler_stop(tw_sampler *sampler, double now);

void tw_sampler_add(tw_sampler *sampler, tw_measure measure, double value);
// Any number of bots may report the same tick, and it counts once.
void tw_sampler_add_tick(tw_sampler *sampler, uint64_t tick, double seconds, double now);

// Adds a point to the timeline if one is due, and returns it, or nullptr.
const tw_timeline_point *tw_sampler_update_timeline(tw_sampler *sampler, uint32_t players, double now);
