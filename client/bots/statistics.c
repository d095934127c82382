#include "bots/statistics.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

const tw_measure_name tw_measure_names[TW_MEASURE_COUNT] = {
    [TW_MEASURE_JOIN] = {"join_ms", "Time to join", "ms", false},
    [TW_MEASURE_ROUND_TRIP] = {"round_trip_ms", "Round trip", "ms", false},
    [TW_MEASURE_INPUT] = {"input_ms", "Input to acknowledgement", "ms", false},
    [TW_MEASURE_SNAPSHOT_AGE] = {"snapshot_age_ms", "Snapshot age", "ms", false},
    [TW_MEASURE_SNAPSHOTS] = {"snapshots_per_second", "Snapshots to each bot", "per second", true},
    [TW_MEASURE_DOWN] = {"down_kbit", "Bandwidth to each bot", "kbit/s", false},
    [TW_MEASURE_UP] = {"up_kbit", "Bandwidth from each bot", "kbit/s", false},
    [TW_MEASURE_TICK] = {"tick_ms", "Server's tick time", "ms", false},
    [TW_MEASURE_TICK_RATE] = {"ticks_per_second", "Server's tick rate", "per second", true},
    [TW_MEASURE_BOT_LAG] = {"bot_lag_ms", "The bots' own lateness", "ms", false},
};

const char *const tw_total_names[TW_TOTAL_COUNT] = {
    [TW_TOTAL_BOTS] = "bots",
    [TW_TOTAL_JOINED] = "joined",
    [TW_TOTAL_DROPPED] = "dropped",
    [TW_TOTAL_REFUSED] = "refused",
    [TW_TOTAL_JOINS] = "joins",
    [TW_TOTAL_RECONNECTIONS] = "reconnections",
    [TW_TOTAL_DATAGRAMS] = "datagrams",
    [TW_TOTAL_DATAGRAMS_LOST] = "datagrams_lost",
    [TW_TOTAL_WITNESS_CHECKS] = "witness_checks",
    [TW_TOTAL_WITNESS_MISMATCHES] = "witness_mismatches",
};

tw_statistics *tw_statistics_create(void)
{
    return TW_NEW(tw_statistics, 1);
}

void tw_statistics_destroy(tw_statistics *statistics)
{
    if (!statistics)
        return;
    free(statistics->drops.items);
    free(statistics->refusals.items);
    free(statistics->timeline.items);
    free(statistics);
}

uint64_t tw_count_reason(tw_reason_counts *counts, const char *reason, uint64_t increment)
{
    tw_reason_count added = {.count = increment};
    snprintf(added.reason, sizeof added.reason, "%s", reason);
    TW_EACH (known, *counts)
        if (strcmp(known->reason, added.reason) == 0)
            return known->count += increment;
    TW_PUSH(*counts, added);
    return increment;
}

static void merge_worst(tw_timeline_point *point, const tw_timeline_point *other)
{
    for (int i = 0; i < TW_MEASURE_COUNT; i++) {
        double (*worse)(double, double) = tw_measure_names[i].is_low_bad ? fmin : fmax;
        point->median[i] = worse(point->median[i], other->median[i]);
        point->tail[i] = worse(point->tail[i], other->tail[i]);
    }
}

void tw_statistics_downsample_timeline(tw_statistics *statistics)
{
    tw_timeline_point *points = statistics->timeline.items;
    statistics->timeline.count /= 2;
    for (size_t i = 0; i < statistics->timeline.count; i++) {
        tw_timeline_point later = points[2 * i + 1];
        merge_worst(&later, &points[2 * i]);
        points[i] = later;
    }
}

static void merge_timelines(tw_statistics *into, const tw_statistics *other)
{
    const tw_timeline_point *added = other->timeline.items, *own = into->timeline.items;
    uint32_t added_count = other->timeline.count, own_count = into->timeline.count, next = 0;
    typeof(into->timeline) merged = {};
    while (next < added_count && (own_count == 0 || added[next].time < own[0].time - 0.5))
        TW_PUSH(merged, added[next++]);
    for (uint32_t i = 0; i < own_count; i++) {
        tw_timeline_point point = own[i];
        while (next < added_count && added[next].time < point.time + 0.5)
            merge_worst(&point, &added[next++]);
        if (next > 0 && point.time < added[added_count - 1].time + 0.5)
            point.players += added[next - 1].players;
        TW_PUSH(merged, point);
    }
    while (next < added_count)
        TW_PUSH(merged, added[next++]);
    free(into->timeline.items);
    into->timeline = merged;
}

void tw_statistics_merge(tw_statistics *into, const tw_statistics *other)
{
    for (int i = 0; i < TW_TOTAL_COUNT; i++)
        into->totals[i] += other->totals[i];
    TW_EACH (drop, other->drops)
        tw_count_reason(&into->drops, drop->reason, drop->count);
    TW_EACH (refusal, other->refusals)
        tw_count_reason(&into->refusals, refusal->reason, refusal->count);
    into->seconds = fmax(into->seconds, other->seconds);
    into->water_error = fmax(into->water_error, other->water_error);
    into->body_error = fmax(into->body_error, other->body_error);
    into->bots_fell_behind |= other->bots_fell_behind;
    for (int i = 0; i < TW_MEASURE_COUNT; i++) {
        tw_histogram *sum = &into->measures[i];
        const tw_histogram *added = &other->measures[i];
        sum->count += added->count;
        sum->sum += added->sum;
        sum->max = fmax(sum->max, added->max);
        for (size_t bucket = 0; bucket < TW_COUNT(sum->buckets); bucket++)
            sum->buckets[bucket] += added->buckets[bucket];
    }
    merge_timelines(into, other);
}
