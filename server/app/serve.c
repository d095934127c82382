#include "app/access.h"
#include "app/admin.h"
#include "app/monitoring.h"
#include "platform/file.h"
#include "platform/process.h"

#include <inttypes.h>
#include <string.h>

// With more players than this, one tick's input can overflow the default socket buffer.
constexpr uint32_t MAX_PLAYERS_FOR_DEFAULT_BUFFER = 200;

typedef struct {
    const tw_server_options *options;
    tw_running_server server;
    tw_key key;
    bool has_key;
    tw_monitor monitor;
    tw_metrics *metrics;
    tw_admin *admin;
    tw_thread systemd_thread, agones_thread, watchdog_thread;
    double last_occupied_time; // 0 until a player has joined or Agones has allocated the server
} server_process;

static void log_player(void *context, const tw_player_event *event)
{
    static const char *const events[] = {[TW_PLAYER_JOINED] = "joined",
                                         [TW_PLAYER_LOST] = "lost",
                                         [TW_PLAYER_RESUMED] = "resumed",
                                         [TW_PLAYER_LEFT] = "left"};
    bool has_reason = event->change == TW_PLAYER_LOST || event->change == TW_PLAYER_LEFT;
    const tw_running_server *server = context;
    // The name comes last, so that it cannot spoof another field.
    tw_log(TW_LOG_INFO, events[event->change], "player=%" PRIu64 " address=%s%s%s name=%s",
           tw_net_server_get_peer(server->network, event->player).join_number, tw_address_format(event->address).text,
           has_reason ? " reason=" : "", has_reason ? tw_reason_get_name(event->reason) : "", event->name);
}

// Called once per second, so that a flood of refusals does not flood the log.
static void log_refusals(const tw_net_server_stats *stats, uint64_t *logged_counts)
{
    for (tw_reason reason = 0; reason < TW_REASON_COUNT; reason++) {
        unsigned long long count = stats->refusals[reason] - logged_counts[reason];
        if (count > 0)
            tw_log(TW_LOG_INFO, "refused", "count=%llu reason=%s", count, tw_reason_get_name(reason));
        logged_counts[reason] = stats->refusals[reason];
    }
}

static const char *get_stop_reason(const server_process *process)
{
    const tw_running_server *server = &process->server;
    const tw_server_options *options = process->options;
    if (tw_is_stop_requested())
        return "received a signal";
    if (options->seconds > 0 &&
        server->health.pacer.next_tick_time > server->start_time + options->seconds + TW_TICK_PERIOD / 2)
        return "--seconds has elapsed";
    if (server->health.is_draining && !server->health.game.players)
        return "the drain is complete";
    if (options->stop_when_empty > 0 && process->last_occupied_time > 0 &&
        server->health.last_tick_time - process->last_occupied_time > options->stop_when_empty)
        return "every player has left";
    return nullptr;
}

static void run_main_loop(server_process *process)
{
    tw_running_server *server = &process->server;
    uint64_t refusals[TW_REASON_COUNT] = {};
    server->start_time = tw_get_monotonic_time();
    server->health.pacer.next_tick_time = server->start_time + TW_TICK_PERIOD;
    const char *reason;
    while (!(reason = get_stop_reason(process))) {
        tw_sleep_until(server->health.pacer.next_tick_time);
        double start_time = tw_get_monotonic_time();
        tw_admin_poll(process->admin, server);
        tw_running_server_tick(server, start_time);
        tw_monitor_publish(&process->monitor, &server->health);
        if (server->health.game.players)
            process->last_occupied_time = server->health.last_tick_time;
        process->last_occupied_time = fmax(process->last_occupied_time, process->monitor.last_allocation_time);
        if (server->session.tick_count % TW_TICKS_PER_SECOND == 0)
            log_refusals(&server->health.network, refusals);
    }
    log_refusals(&server->health.network, refusals);
    tw_log(TW_LOG_INFO, "stopping", "%s", reason);
}

static int open_server(server_process *process, tw_error *error)
{
    tw_running_server *server = &process->server;
    const tw_server_options *options = process->options;
    tw_address metrics;
    if (options->metrics && !tw_address_parse(options->metrics, &metrics, error)) {
        tw_fail(error, "--metrics: %s", error->text);
        return TW_EXIT_BAD_INPUT;
    }
    if (!tw_load_level(&server->session.level, options->scene, options, error) ||
        !tw_choose_key(options, &process->key, &process->has_key, error))
        return TW_EXIT_BAD_INPUT;
    tw_game_server_options game_options = {.link = {.address = options->listen,
                                                    .max_peers = (uint32_t)options->max_players,
                                                    .key = process->has_key ? &process->key : nullptr,
                                                    .is_public = options->is_public,
                                                    .uses_send_thread = options->threads > 1},
                                           .budget = (uint32_t)(options->budget_kbit * 1e3),
                                           .interest = (float)options->interest,
                                           .on_player = log_player,
                                           .context = server};
    server->game_server = tw_game_server_create(&game_options, server->session.level.match, error);
    if (!server->game_server)
        return TW_EXIT_FAILED;
    server->network = tw_game_server_get_network(server->game_server);
    server->health.max_players = (uint32_t)options->max_players;
    tw_running_server_update_health(server, tw_get_monotonic_time());
    tw_monitor_publish(&process->monitor, &server->health);
    if (options->metrics) {
        process->metrics = tw_metrics_start(metrics, &process->monitor, error);
        if (!process->metrics)
            return TW_EXIT_FAILED;
    }
    if (!tw_admin_start(&process->admin, options, error))
        return TW_EXIT_FAILED;
    return tw_open_session_output(&server->session, options, false, error);
}

static void announce_server(const server_process *process)
{
    const tw_running_server *server = &process->server;
    tw_address address = tw_net_server_get_address(server->network);
    bool needs_key = process->has_key && !process->options->is_public;
    tw_bytes text = {};
    tw_bytes_append_format(&text, "listening on %s\n", tw_address_format(address).text);
    if (needs_key && tw_file_is_terminal(stdout))
        tw_bytes_append_format(&text, "invite: %s\n", tw_create_invite(address, &process->key).text);
    int status = tw_file_write(stdout, text.items, text.count);
    free(text.items);
    if (status != 0)
        tw_log(TW_LOG_WARNING, "serving", "cannot write to standard output: %s", strerror(status));
    tw_log(TW_LOG_INFO, "serving", "address=%s access=%s max_players=%u simd=%s threads=%d scene=%s",
           tw_address_format(address).text, needs_key ? "key" : "open", server->health.max_players,
           tw_simd_get_name((tw_simd)process->options->simd), (int)process->options->threads, process->options->scene);
    if (server->health.network.socket_buffer_size < TW_NET_SOCKET_BUFFER_SIZE &&
        server->health.max_players > MAX_PLAYERS_FOR_DEFAULT_BUFFER)
        tw_log(TW_LOG_WARNING, "socket", "the buffer is only %zu bytes: set net.core.rmem_max and wmem_max to %d",
               server->health.network.socket_buffer_size, TW_NET_SOCKET_BUFFER_SIZE);
}

static int start_supervisor_threads(server_process *process, tw_error *error)
{
    int status = tw_thread_start(&process->systemd_thread, tw_report_to_systemd, &process->monitor);
    if (status == 0)
        status = tw_thread_start(&process->agones_thread, tw_report_to_agones, &process->monitor);
    if (status == 0)
        status = tw_thread_start(&process->watchdog_thread, tw_run_watchdog, &process->monitor);
    if (status != 0)
        tw_fail(error, "cannot start a supervisor thread: %s", strerror(status));
    return status == 0 ? TW_EXIT_OK : TW_EXIT_FAILED;
}

int tw_run_server(const tw_server_options *options, const tw_invocation *)
{
    server_process process = {.options = options, .monitor.stall_timeout = options->stall_timeout};
    tw_running_server *server = &process.server;
    tw_catch_stop_signals();
    tw_error error;
    int failure = open_server(&process, &error);
    if (!failure) {
        tw_running_server_update_health(server, tw_get_monotonic_time()); // now with the recording and the trace
        announce_server(&process);
        failure = start_supervisor_threads(&process, &error);
    }
    if (!failure)
        run_main_loop(&process);

    // Players are disconnected first, and files are closed before Agones is told that it may delete the pod.
    if (server->game_server)
        tw_game_server_destroy(server->game_server);
    tw_admin_stop(process.admin);
    tw_metrics_stop(process.metrics);
    free(server->commands.items);
    json_t *report = failure ? nullptr : tw_running_server_create_report(server);
    int status = tw_close_session_output(&server->session);
    tw_monitor_close(&process.monitor);
    tw_thread_join(&process.systemd_thread);
    tw_thread_join(&process.agones_thread);
    tw_thread_join(&process.watchdog_thread);
    if (failure)
        return tw_report_error(failure, "%s", error.text);
    return tw_print_report(report, options->output.json) ? TW_EXIT_FAILED : status;
}
