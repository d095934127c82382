#include "app/running_server.h"

#include "platform/clock.h"

#include <string.h>

static void end_phase(tw_running_server *server, int phase)
{
    double now = tw_get_monotonic_time();
    server->phase_seconds[phase] += now - server->phase_start_time;
    server->phase_start_time = now;
}

static void end_stage(void *server, tw_stage stage)
{
    end_phase(server, (int)stage);
}

static void step_session(tw_running_server *server, tw_command_span commands)
{
    if (server->has_weather) {
        server->commands.count = 0;
        for (size_t i = 0; i < commands.count; i++)
            TW_PUSH(server->commands, commands.items[i]);
        TW_PUSH(server->commands, server->weather);
        commands = (tw_command_span){server->commands.items, server->commands.count};
        server->has_weather = false;
    }
    tw_world *world = tw_server_session_get_world(&server->session);
    world->on_stage_end = end_stage;
    world->stage_context = server;
    tw_server_session_step(&server->session, commands.items, commands.count);
}

void tw_running_server_update_health(tw_running_server *server, double now)
{
    const tw_world *world = tw_server_session_get_world(&server->session);
    server->health.last_tick_time = now;
    server->health.ticks = server->session.tick_count;
    server->health.bodies = tw_world_get_body_count(world);
    server->health.ripple_tiles = world->ripples ? tw_ripples_get_tile_count(world->ripples) : 0;
    server->health.recorder_state = tw_recorder_get_state(server->session.recorder);
    server->health.has_trace_failed = tw_trace_has_failed(tw_get_session_trace(&server->session));
    server->health.game = tw_game_server_get_stats(server->game_server);
    server->health.network = tw_net_server_get_stats(server->network);
}

void tw_running_server_tick(tw_running_server *server, double start_time)
{
    server->phase_start_time = start_time;
    memset(server->phase_seconds, 0, sizeof server->phase_seconds);
    tw_command_span commands = tw_game_server_receive(server->game_server, start_time, (uint64_t)tw_get_unix_time());
    end_phase(server, TW_PHASE_RECEIVE);
    step_session(server, commands);
    end_phase(server, TW_PHASE_RULES);
    tw_game_server_send(server->game_server, server->phase_start_time, server->last_tick_seconds);
    end_phase(server, TW_PHASE_SEND);

    double end_time = server->phase_start_time, seconds = end_time - start_time;
    tw_histogram_add(&server->tick_ms, seconds * 1e3);
    tw_timing_add(&server->health.tick, seconds);
    for (int phase = 0; phase < TW_PHASE_COUNT; phase++)
        tw_timing_add(&server->health.phases[phase], server->phase_seconds[phase]);
    tw_pacer *pacer = &server->health.pacer;
    if (tw_pacer_finish_tick(pacer, end_time)) {
        if (pacer->is_overloaded)
            tw_log(TW_LOG_WARNING, "overloaded", "slowing the clock: ticks are not keeping up (the last took %.1f ms)",
                   seconds * 1e3);
        else
            tw_log(TW_LOG_INFO, "recovered", "back at 60 ticks a second, with %.1f s lost since the start",
                   pacer->lost_seconds);
    }
    server->last_tick_seconds = seconds;
    tw_running_server_update_health(server, end_time);
}

json_t *tw_running_server_create_report(const tw_running_server *server)
{
    json_t *report = tw_create_session_report(&server->session);
    json_object_set_new(report, "tick_ms", tw_json_from_percentiles(&server->tick_ms, 4));
    json_object_set_new(report, "late_ticks", json_integer((json_int_t)server->health.pacer.late_ticks));
    json_object_set_new(report, "lost_seconds", tw_json_from_rounded(server->health.pacer.lost_seconds, 3));
    return report;
}
