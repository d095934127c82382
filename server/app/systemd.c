// Readiness, a status line and the watchdog.
#include "app/monitoring.h"

#include <systemd/sd-daemon.h>

constexpr double STATUS_SECONDS = 2;
constexpr int PINGS_PER_TIMEOUT = 3;

void *tw_report_to_systemd(void *monitor)
{
    if (sd_notify(0, "READY=1") <= 0)
        return nullptr;
    uint64_t watchdog_us = 0;
    bool is_watched = sd_watchdog_enabled(0, &watchdog_us) > 0;
    double interval = fmin(is_watched ? (double)watchdog_us * 1e-6 / PINGS_PER_TIMEOUT : INFINITY, STATUS_SECONDS);
    do {
        tw_health health = tw_monitor_read(monitor);
        if (tw_health_is_ok(&health, tw_get_monotonic_time()))
            sd_notifyf(0, "%sSTATUS=%u of %u players%s%s", is_watched ? "WATCHDOG=1\n" : "", health.game.players,
                       health.max_players, health.is_draining ? ", draining" : "",
                       health.pacer.is_overloaded ? ", overloaded" : "");
    } while (tw_monitor_wait(monitor, tw_get_monotonic_time() + interval));
    sd_notify(0, "STOPPING=1");
    return nullptr;
}
