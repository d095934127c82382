// Tick pacing, and the state that the tick thread publishes to metrics, systemd's watchdog and Agones.
#pragma once

#include "platform/thread.h"
#include "server/game_server.h"
#include "server/recorder.h"

// Paces the ticks. A short delay is caught up. A longer one is dropped, so an overloaded server slows its clock
// instead of accumulating a backlog.
constexpr double TW_TICK_PERIOD = 1.0 / TW_TICKS_PER_SECOND;
constexpr double TW_MAX_BACKLOG = 0.25; // seconds

// Start with `next_tick_time` set and the rest zeroed.
typedef struct {
    double next_tick_time;
    uint64_t late_ticks; // that ended after the next was due
    double lost_seconds, last_loss_time;
    bool is_overloaded;
} tw_pacer;

// Call it as each tick ends. Returns whether `is_overloaded` changed.
bool tw_pacer_finish_tick(tw_pacer *pacer, double now);

// The world's own stages come first.
enum { TW_PHASE_RULES = TW_STAGE_COUNT, TW_PHASE_RECEIVE, TW_PHASE_SEND, TW_PHASE_COUNT };

constexpr int TW_TIMING_BOUND_COUNT = 12;
extern const double tw_timing_bounds[TW_TIMING_BOUND_COUNT]; // seconds

typedef struct {
    uint64_t counts[TW_TIMING_BOUND_COUNT + 1]; // not cumulative; the last bucket has no upper bound
    double sum;
} tw_timing;

void tw_timing_add(tw_timing *timing, double seconds);

typedef struct {
    double last_tick_time; // monotonic, at its end
    uint64_t ticks;
    tw_pacer pacer;
    tw_timing tick, phases[TW_PHASE_COUNT];
    uint32_t max_players, bodies, ripple_tiles;
    bool is_draining, has_trace_failed;
    tw_recorder_state recorder_state;
    tw_game_server_stats game;
    tw_net_server_stats network;
} tw_health;

// False once the tick has stalled for two seconds.
bool tw_health_is_ok(const tw_health *health, double now);

// A zeroed monitor is ready for use.
typedef struct {
    tw_mutex mutex;
    tw_condition closed_condition;
    bool is_closed;
    tw_health health;
    _Atomic double last_allocation_time; // monotonic; 0 until Agones allocates this server
    double stall_timeout;                // seconds; 0 disables tw_run_watchdog
} tw_monitor;

// Never blocks: if a reader holds the mutex, this update is skipped.
void tw_monitor_publish(tw_monitor *monitor, const tw_health *health);
tw_health tw_monitor_read(tw_monitor *monitor);

// Sleeps until `time`. Returns false immediately when the server is stopping.
bool tw_monitor_wait(tw_monitor *monitor, double time);
void tw_monitor_close(tw_monitor *monitor);

// A thread function, whose `argument` is a tw_monitor. Exits the process with 1 if no tick is published for its
// `stall_timeout`.
void *tw_run_watchdog(void *argument);
