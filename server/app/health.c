#include "app/health.h"
#include "cli/flags.h"
#include "cli/log.h"
#include "core/assert.h"
#include "platform/clock.h"

#include <stdlib.h>

constexpr int STALL_SECONDS = 2;

const double tw_timing_bounds[TW_TIMING_BOUND_COUNT] = {0.00005, 0.0001, 0.00025, 0.0005, 0.001, 0.002,
                                                        0.004,   0.008,  0.012,   0.0167, 0.033, 0.1};

void tw_timing_add(tw_timing *timing, double seconds)
{
    int bucket = 0;
    while (bucket < TW_TIMING_BOUND_COUNT && seconds > tw_timing_bounds[bucket])
        bucket++;
    timing->counts[bucket]++;
    timing->sum += seconds;
}

bool tw_health_is_ok(const tw_health *health, double now)
{
    return now - health->last_tick_time < STALL_SECONDS;
}

void tw_monitor_publish(tw_monitor *monitor, const tw_health *health)
{
    if (!tw_mutex_try_lock(&monitor->mutex))
        return;
    monitor->health = *health;
    tw_mutex_unlock(&monitor->mutex);
}

tw_health tw_monitor_read(tw_monitor *monitor)
{
    tw_mutex_lock(&monitor->mutex);
    tw_health health = monitor->health;
    tw_mutex_unlock(&monitor->mutex);
    return health;
}

bool tw_monitor_wait(tw_monitor *monitor, double time)
{
    tw_mutex_lock(&monitor->mutex);
    while (!monitor->is_closed && tw_condition_wait_until(&monitor->closed_condition, &monitor->mutex, time)) {
    }
    bool is_open = !monitor->is_closed;
    tw_mutex_unlock(&monitor->mutex);
    return is_open;
}

void tw_monitor_close(tw_monitor *monitor)
{
    tw_mutex_lock(&monitor->mutex);
    monitor->is_closed = true;
    tw_condition_broadcast(&monitor->closed_condition);
    tw_mutex_unlock(&monitor->mutex);
}

// Counts polls instead of elapsed time, so that suspending the whole process (docker pause) is not a stall.
void *tw_run_watchdog(void *argument)
{
    constexpr int POLLS_PER_TIMEOUT = 10;
    tw_monitor *monitor = argument;
    double interval = monitor->stall_timeout / POLLS_PER_TIMEOUT;
    uint64_t previous_ticks = 0;
    int stalled_poll_count = 0;
    while (interval > 0 && tw_monitor_wait(monitor, tw_get_monotonic_time() + interval)) {
        uint64_t ticks = tw_monitor_read(monitor).ticks;
        stalled_poll_count = ticks == previous_ticks ? stalled_poll_count + 1 : 0;
        previous_ticks = ticks;
        if (stalled_poll_count == POLLS_PER_TIMEOUT) {
            // Not tw_report_error, which waits for a standard error that is blocked.
            tw_log(TW_LOG_ERROR, "failed", "no tick ended within --stall-timeout (%g s)", monitor->stall_timeout);
            tw_log_stop();
            _Exit(TW_EXIT_FAILED);
        }
    }
    return nullptr;
}

constexpr int RECOVERY_SECONDS = 2;

bool tw_pacer_finish_tick(tw_pacer *pacer, double now)
{
    TW_ASSERT(pacer->next_tick_time > 0);
    bool was_overloaded = pacer->is_overloaded;
    pacer->next_tick_time += TW_TICK_PERIOD;
    double backlog = now - pacer->next_tick_time;
    pacer->late_ticks += backlog > 0;
    if (backlog > TW_MAX_BACKLOG) {
        pacer->lost_seconds += backlog;
        pacer->next_tick_time = pacer->last_loss_time = now;
        pacer->is_overloaded = true;
    } else if (backlog <= 0 && now - pacer->last_loss_time > RECOVERY_SECONDS) {
        pacer->is_overloaded = false;
    }
    return pacer->is_overloaded != was_overloaded;
}
