// Everything that a load test measures, in a form that can be added to another machine's.
#pragma once

#include "cli/histogram.h"
#include "core/array.h"

typedef enum {
    TW_MEASURE_JOIN,
    TW_MEASURE_ROUND_TRIP,
    TW_MEASURE_INPUT,
    TW_MEASURE_SNAPSHOT_AGE,
    TW_MEASURE_SNAPSHOTS,
    TW_MEASURE_DOWN,
    TW_MEASURE_UP,
    TW_MEASURE_TICK,
    TW_MEASURE_TICK_RATE,
    TW_MEASURE_BOT_LAG,
    TW_MEASURE_COUNT
} tw_measure;

typedef struct {
    const char *key; // in the report
    const char *title, *unit;
    bool is_low_bad; // so its tail is the 1st percentile rather than the 99th
} tw_measure_name;

extern const tw_measure_name tw_measure_names[TW_MEASURE_COUNT];

typedef enum {
    TW_TOTAL_BOTS,
    TW_TOTAL_JOINED,  // bots that played at all
    TW_TOTAL_DROPPED, // after they had played
    TW_TOTAL_REFUSED, // before
    TW_TOTAL_JOINS,   // more than JOINED with --stay
    TW_TOTAL_RECONNECTIONS,
    TW_TOTAL_DATAGRAMS,
    TW_TOTAL_DATAGRAMS_LOST,
    TW_TOTAL_WITNESS_CHECKS,
    TW_TOTAL_WITNESS_MISMATCHES,
    TW_TOTAL_COUNT
} tw_total;

extern const char *const tw_total_names[TW_TOTAL_COUNT];

typedef struct {
    char reason[32];
    uint64_t count;
} tw_reason_count;

typedef TW_ARRAY(tw_reason_count) tw_reason_counts;

// One point of the plots. A measure with no samples is NaN.
typedef struct {
    double time; // Unix seconds
    double players;
    double median[TW_MEASURE_COUNT], tail[TW_MEASURE_COUNT];
} tw_timeline_point;

typedef struct {
    uint64_t totals[TW_TOTAL_COUNT];
    tw_reason_counts drops, refusals;
    double seconds;                 // that the measures cover
    double water_error, body_error; // the worst that a witness saw, in metres
    bool bots_fell_behind;
    tw_histogram measures[TW_MEASURE_COUNT];
    TW_ARRAY(tw_timeline_point) timeline;
} tw_statistics;

// Allocated, because the histograms are too large for the stack.
tw_statistics *tw_statistics_create(void);
void tw_statistics_destroy(tw_statistics *statistics);

// Returns the reason's new count.
uint64_t tw_count_reason(tw_reason_counts *counts, const char *reason, uint64_t increment);

// Halves the timeline's length, keeping the worse of each pair.
void tw_statistics_downsample_timeline(tw_statistics *statistics);

// Adds a concurrent run.
void tw_statistics_merge(tw_statistics *into, const tw_statistics *other);
