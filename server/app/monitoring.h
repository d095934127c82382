// The threads that report a server's health: /metrics and /healthz over HTTP, systemd and Agones.
#pragma once

#include "app/health.h"
#include "cli/flags.h"
#include "cli/log.h"
#include "platform/clock.h"

typedef struct MHD_Daemon tw_metrics;

[[nodiscard]] tw_metrics *tw_metrics_start(tw_address address, tw_monitor *monitor, tw_error *error);
void tw_metrics_stop(tw_metrics *metrics); // accepts nullptr

// Thread functions. Each returns when its tw_monitor is closed, or immediately if the environment has no such
// supervisor.
void *tw_report_to_systemd(void *monitor);
void *tw_report_to_agones(void *monitor);
