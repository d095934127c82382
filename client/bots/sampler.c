#include "bots/sampler.h"

#include <math.h>
#include <string.h>
#include <tidewire.h>

#include "platform/clock.h"

constexpr int MAX_TIMELINE_POINTS = 600;
constexpr int MAX_TICK_LAG = 600;

// Above this, the bots' own delays would show in what they measure of the server.
constexpr double MAX_BOT_LAG_MS = 25;

tw_sampler *tw_sampler_create(double now)
{
    tw_sampler *sampler = TW_NEW(tw_sampler, 1);
    sampler->statistics = tw_statistics_create();
    sampler->point_interval = 1;
    sampler->next_point = now + 1;
    sampler->started_at = now;
    return sampler;
}

void tw_sampler_destroy(tw_sampler *sampler)
{
    tw_statistics_destroy(sampler->statistics);
    free(sampler);
}

void tw_sampler_restart(tw_sampler *sampler, double now)
{
    for (int i = 0; i < TW_MEASURE_COUNT; i++)
        if (i != TW_MEASURE_JOIN)
            memset(&sampler->statistics->measures[i], 0, sizeof(tw_histogram));
    sampler->started_at = now;
    sampler->is_stopped = false;
}

void tw_sampler_stop(tw_sampler *sampler, double now)
{
    if (sampler->is_stopped)
        return;
    tw_statistics *statistics = sampler->statistics;
    sampler->is_stopped = true;
    statistics->seconds = now - sampler->started_at;
    statistics->bots_fell_behind =
        tw_histogram_get_quantile(&statistics->measures[TW_MEASURE_BOT_LAG], 0.99) > MAX_BOT_LAG_MS;
}

void tw_sampler_add(tw_sampler *sampler, tw_measure measure, double value)
{
    value = fmin(fmax(value, 0), 1e9); // some come from the server
    tw_histogram_add(&sampler->recent[measure], value);
    if (!sampler->is_stopped || measure == TW_MEASURE_JOIN)
        tw_histogram_add(&sampler->statistics->measures[measure], value);
}

void tw_sampler_add_tick(tw_sampler *sampler, uint64_t tick, double seconds, double now)
{
    bool has_restarted = sampler->sampled_at == 0 || tick + MAX_TICK_LAG < sampler->sampled_tick ||
                         (tick < sampler->sampled_tick && now - sampler->sampled_at > 1);
    if (has_restarted) {
        sampler->counted_tick = tick;
        sampler->counted_at = now;
    } else if (tick < sampler->sampled_tick + TIDEWIRE_SNAPSHOT_TICKS) {
        return;
    }
    sampler->sampled_tick = tick;
    sampler->sampled_at = now;
    tw_sampler_add(sampler, TW_MEASURE_TICK, 1000 * seconds);
    if (now - sampler->counted_at >= 0.99) {
        tw_sampler_add(sampler, TW_MEASURE_TICK_RATE,
                       (double)(tick - sampler->counted_tick) / (now - sampler->counted_at));
        sampler->counted_tick = tick;
        sampler->counted_at = now;
    }
}

const tw_timeline_point *tw_sampler_update_timeline(tw_sampler *sampler, uint32_t players, double now)
{
    if (now < sampler->next_point)
        return nullptr;
    tw_statistics *statistics = sampler->statistics;
    if (statistics->timeline.count == MAX_TIMELINE_POINTS) {
        tw_statistics_downsample_timeline(statistics);
        sampler->point_interval *= 2;
    }
    sampler->next_point = now + sampler->point_interval;

    tw_timeline_point point = {.time = tw_get_unix_time(), .players = players};
    for (int i = 0; i < TW_MEASURE_COUNT; i++) {
        const tw_histogram *recent = &sampler->recent[i];
        point.median[i] = recent->count ? tw_histogram_get_quantile(recent, 0.5) : NAN;
        point.tail[i] =
            recent->count ? tw_histogram_get_quantile(recent, tw_measure_names[i].is_low_bad ? 0.01 : 0.99) : NAN;
    }
    memset(sampler->recent, 0, sizeof sampler->recent);
    TW_PUSH(statistics->timeline, point);
    return &statistics->timeline.items[statistics->timeline.count - 1];
}
