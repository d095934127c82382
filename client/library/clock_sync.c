#include "client/clock_sync.h"

#include "protocol/messages.h"

constexpr double RESYNC_TICKS = 30; // a larger change is a stall or a recovery, not jitter
constexpr double SLEW_SECONDS = 0.7;
constexpr double DECAY_PER_PACKET = 0.998;
constexpr double LOSSY_THRESHOLD = 0.007;
constexpr uint32_t MAX_COUNTED_GAP = 8; // packets

// The loss estimate starts from a prior of 2%.
constexpr double PRIOR_PACKETS = 30;
constexpr double PRIOR_LOST_PACKETS = 0.6;

double tw_clock_sync_get_loss(const tw_clock_sync *clock)
{
    return clock->expected_packets > 0 ? fmax(0, 1 - clock->received_packets / clock->expected_packets) : 0;
}

static bool is_lossy(const tw_clock_sync *clock)
{
    return clock->expected_packets - clock->received_packets + PRIOR_LOST_PACKETS >
           LOSSY_THRESHOLD * (clock->expected_packets + PRIOR_PACKETS);
}

// In ticks. Two snapshot intervals cover one lost snapshot.
static double get_view_margin(const tw_clock_sync *clock)
{
    return 0.5 + TW_SNAPSHOT_TICKS * (is_lossy(clock) ? 3 : 2);
}

// In ticks. An input is committed when its tick ends, then waits for a service call and the next message. Each message
// repeats the unacknowledged inputs, so one more interval covers a loss.
static double get_input_margin(const tw_clock_sync *clock)
{
    return 3 + TW_INPUT_TICKS * (is_lossy(clock) ? 3 : 1);
}

static double get_90th_percentile(const tw_clock_filter *filter)
{
    double largest[TW_CLOCK_SAMPLE_COUNT / 10 + 1] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY};
    uint32_t last = filter->count / 10;
    for (uint32_t i = 0; i < filter->count; i++) {
        uint32_t index = last;
        if (filter->samples[i] <= largest[last])
            continue;
        for (; index > 0 && filter->samples[i] > largest[index - 1]; index--)
            largest[index] = largest[index - 1];
        largest[index] = filter->samples[i];
    }
    return largest[last];
}

static void add_sample(tw_clock_filter *filter, double sample, double now, double margin)
{
    if (!filter->count || fabs(sample - filter->percentile_90) > RESYNC_TICKS) {
        filter->count = 1;
        filter->samples[filter->newest_index = 0] = sample;
    } else if (now == filter->last_sample_time) {
        // In a batch, all but the last packet were delayed by the network or by a late service call.
        filter->samples[filter->newest_index] = fmin(filter->samples[filter->newest_index], sample);
    } else {
        filter->count += filter->count < TW_CLOCK_SAMPLE_COUNT;
        filter->samples[filter->newest_index = (filter->newest_index + 1) % TW_CLOCK_SAMPLE_COUNT] = sample;
    }
    filter->last_sample_time = now;
    filter->percentile_90 = get_90th_percentile(filter);
    if (filter->count == 1 || fabs(filter->percentile_90 + margin - filter->offset) > RESYNC_TICKS)
        filter->offset = filter->percentile_90 + margin;
}

void tw_clock_sync_record_packet(tw_clock_sync *clock, uint32_t sequence_gap)
{
    // The gap is capped because an outage is a poor predictor of future loss.
    for (uint32_t i = 0; i < TW_MIN(sequence_gap, MAX_COUNTED_GAP); i++) {
        clock->expected_packets = clock->expected_packets * DECAY_PER_PACKET + 1;
        clock->received_packets *= DECAY_PER_PACKET;
    }
    clock->received_packets++;
}

void tw_clock_sync_record_snapshot(tw_clock_sync *clock, tw_tick tick, double now)
{
    add_sample(&clock->view, now * TW_TICKS_PER_SECOND - (double)tick, now, get_view_margin(clock));
}

void tw_clock_sync_record_echo(tw_clock_sync *clock, tw_tick tick, double send_time, double now)
{
    add_sample(&clock->input, (double)tick - send_time * TW_TICKS_PER_SECOND, now, get_input_margin(clock));
}

static void slew_offset(tw_clock_filter *filter, double margin, double seconds)
{
    double max_change = seconds * TW_TICKS_PER_SECOND / 2;
    double change = (filter->percentile_90 + margin - filter->offset) * fmin(seconds / SLEW_SECONDS, 1);
    filter->offset += fmax(-max_change, fmin(change, max_change));
}

void tw_clock_sync_update(tw_clock_sync *clock, double now)
{
    if (tw_clock_sync_is_ready(clock)) {
        slew_offset(&clock->view, get_view_margin(clock), now - clock->now);
        slew_offset(&clock->input, get_input_margin(clock), now - clock->now);
    }
    clock->now = now;
}
