// The client's two clocks, in ticks. The view clock runs behind the server, so that snapshots arrive before they are
// displayed. The input clock runs ahead of it, so that inputs arrive before they are simulated.
#pragma once

#include "core/units.h"

constexpr uint32_t TW_CLOCK_SAMPLE_COUNT = 40;

// Recent differences between the local clock and the server's, and a smoothed offset that tracks their 90th percentile.
typedef struct {
    double samples[TW_CLOCK_SAMPLE_COUNT];
    uint32_t count, newest_index;
    double last_sample_time;
    double percentile_90;
    double offset;
} tw_clock_filter;

// The zero value is unsynchronized.
typedef struct {
    tw_clock_filter view, input;
    double expected_packets, received_packets; // exponentially weighted
    double now;
} tw_clock_sync;

// `sequence_gap` is how far the packet's sequence number is ahead of the newest so far, or 0 if it is out of order.
void tw_clock_sync_record_packet(tw_clock_sync *clock, uint32_t sequence_gap);
void tw_clock_sync_record_snapshot(tw_clock_sync *clock, tw_tick tick, double now);
// The input message sent at `send_time` reached the server at `tick`.
void tw_clock_sync_record_echo(tw_clock_sync *clock, tw_tick tick, double send_time, double now);

// Slews both clocks towards their targets.
void tw_clock_sync_update(tw_clock_sync *clock, double now);

double tw_clock_sync_get_loss(const tw_clock_sync *clock);

// The two times below are undefined until this is true.
static inline bool tw_clock_sync_is_ready(const tw_clock_sync *clock)
{
    return clock->view.count && clock->input.count;
}

static inline double tw_clock_sync_get_view_time(const tw_clock_sync *clock, double now)
{
    return now * TW_TICKS_PER_SECOND - clock->view.offset;
}

static inline double tw_clock_sync_get_input_time(const tw_clock_sync *clock, double now)
{
    return now * TW_TICKS_PER_SECOND + clock->input.offset;
}
