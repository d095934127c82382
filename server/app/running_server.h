// The state and the tick of a server that is running in real time. Only the tick thread may use it.
#pragma once

#include "app/health.h"
#include "app/session_output.h"

typedef struct {
    tw_server_session session;
    tw_game_server *game_server;
    tw_net_server *network; // the game server's
    double start_time;

    bool has_weather; // an admin's command, for the next step
    tw_command weather;
    TW_ARRAY(tw_command) commands;

    tw_health health;
    tw_histogram tick_ms;
    double last_tick_seconds, phase_start_time, phase_seconds[TW_PHASE_COUNT];
} tw_running_server;

// Receives, steps and sends, then updates `health`. The work since `start_time` counts as part of the tick.
void tw_running_server_tick(tw_running_server *server, double start_time);
void tw_running_server_update_health(tw_running_server *server, double now);
// The session's report, with the tick statistics.
json_t *tw_running_server_create_report(const tw_running_server *server);
