#include "app/monitoring.h"
#include "platform/process.h"

#include <errno.h>
#include <inttypes.h>
#include <microhttpd.h>
#include <string.h>

constexpr unsigned MAX_CONNECTIONS = 256;
constexpr unsigned MAX_CONNECTIONS_PER_HOST = 64;
constexpr unsigned IDLE_TIMEOUT_SECONDS = 5;

static void write_header(tw_bytes *page, const char *name, const char *type, const char *help)
{
    tw_bytes_append_format(page, "# HELP %s %s.\n# TYPE %s %s\n", name, help, name, type);
}

// `stage` may be nullptr.
static void write_histogram(tw_bytes *page, const char *name, const char *stage, const tw_timing *timing)
{
    char first_label[48] = "", only_label[48] = "";
    if (stage) {
        snprintf(first_label, sizeof first_label, "stage=\"%s\",", stage);
        snprintf(only_label, sizeof only_label, "{stage=\"%s\"}", stage);
    }
    double count = 0;
    for (int i = 0; i < TW_TIMING_BOUND_COUNT; i++) {
        count += (double)timing->counts[i];
        tw_bytes_append_format(page, "%s_bucket{%sle=\"%g\"} %.0f\n", name, first_label, tw_timing_bounds[i], count);
    }
    count += (double)timing->counts[TW_TIMING_BOUND_COUNT];
    tw_bytes_append_format(page, "%s_bucket{%sle=\"+Inf\"} %.0f\n", name, first_label, count);
    tw_bytes_append_format(page, "%s_sum%s %.9f\n", name, only_label, timing->sum);
    tw_bytes_append_format(page, "%s_count%s %.0f\n", name, only_label, count);
}

static void write_reason_counters(tw_bytes *page, const char *name, const char *help, const uint64_t *counts)
{
    write_header(page, name, "counter", help);
    for (tw_reason reason = TW_REASON_NONE + 1; reason < TW_REASON_COUNT; reason++)
        tw_bytes_append_format(page, "%s{reason=\"%s\"} %" PRIu64 "\n", name, tw_reason_get_name(reason),
                               counts[reason]);
}

static void write_labelled_metrics(tw_bytes *page, const tw_health *health)
{
    static const char *const phase_names[TW_PHASE_COUNT] = {
        [TW_PHASE_RULES] = "rules", [TW_PHASE_RECEIVE] = "receive", [TW_PHASE_SEND] = "send"};
    write_header(page, "tidewire_tick_seconds", "histogram", "Duration of a tick");
    write_histogram(page, "tidewire_tick_seconds", nullptr, &health->tick);
    write_header(page, "tidewire_stage_seconds", "histogram", "Duration of each stage of a tick");
    for (int phase = 0; phase < TW_PHASE_COUNT; phase++) {
        const char *stage = phase_names[phase] ? phase_names[phase] : tw_stage_get_name((tw_stage)phase);
        write_histogram(page, "tidewire_stage_seconds", stage, &health->phases[phase]);
    }
    write_reason_counters(page, "tidewire_refusals_total", "Peers that were not admitted", health->network.refusals);
    write_reason_counters(page, "tidewire_departures_total", "Players who have left", health->network.departures);
    write_header(page, "tidewire_build_info", "gauge", "The server's version");
    tw_bytes_append_format(page, "tidewire_build_info{version=\"%s\"} 1\n", TW_VERSION);
}

// A metric is a counter if its name ends in _total, and otherwise a gauge.
static void write_scalar_metrics(tw_bytes *page, const tw_health *health)
{
    const tw_game_server_stats *game = &health->game;
    const tw_net_traffic *traffic = &health->network.traffic;
    tw_process_info process = tw_get_process_info();
    const struct {
        const char *name, *help;
        double value;
    } metrics[] = {
        {"tidewire_ticks_total", "Ticks stepped", (double)health->ticks},
        {"tidewire_late_ticks_total", "Ticks that ended after the next was due", (double)health->pacer.late_ticks},
        {"tidewire_lost_seconds_total", "Time dropped by slowing the clock", health->pacer.lost_seconds},
        {"tidewire_overloaded", "1 while the clock is being slowed", health->pacer.is_overloaded},
        {"tidewire_bodies", "Bodies in the world", health->bodies},
        {"tidewire_ripple_tiles", "Active ripple tiles", health->ripple_tiles},
        {"tidewire_players", "Players, including those who are reconnecting", game->players},
        {"tidewire_max_players", "Player limit", health->max_players},
        {"tidewire_draining", "1 while new players are refused by a drain", health->is_draining},
        {"tidewire_handshakes", "Handshakes in progress", health->network.handshakes},
        {"tidewire_snapshots_total", "Snapshots sent", (double)game->snapshots},
        {"tidewire_budget_bytes_per_second", "Current bandwidth budget per player", game->budget / 8.0},
        {"tidewire_over_budget_snapshots_total", "Snapshots that deferred updates", (double)game->over_budget},
        {"tidewire_late_inputs_total", "Ticks for which a player's input had not arrived", (double)game->late_inputs},
        {"tidewire_bad_messages_total", "Malformed messages from players", (double)game->bad_messages},
        {"tidewire_sent_bytes_total", "Bytes sent, with IP and UDP headers", (double)traffic->bytes_sent},
        {"tidewire_received_bytes_total", "Bytes received, with IP and UDP headers", (double)traffic->bytes_received},
        {"tidewire_sent_datagrams_total", "Datagrams sent", (double)traffic->datagrams_sent},
        {"tidewire_received_datagrams_total", "Datagrams received", (double)traffic->datagrams_received},
        {"tidewire_lost_datagrams_total", "Datagrams from players that were lost", (double)traffic->datagrams_lost},
        {"tidewire_rejected_datagrams_total", "Invalid or replayed datagrams", (double)traffic->datagrams_rejected},
        {"tidewire_recording", "1 while a recording is being written",
         health->recorder_state == TW_RECORDER_ON || health->recorder_state == TW_RECORDER_BEHIND},
        {"tidewire_recording_failed", "1 once a write error has ended the recording",
         health->recorder_state == TW_RECORDER_FAILED},
        {"tidewire_trace_failed", "1 once a write error or an overflow has ended the trace", health->has_trace_failed},
        {"tidewire_dropped_log_lines_total", "Log lines that could not be written", (double)tw_log_get_dropped_count()},
        {"tidewire_peak_memory_bytes", "Peak resident memory", (double)process.peak_memory_bytes},
        {"process_cpu_seconds_total", "User and system CPU time", process.cpu_seconds},
    };
    for (auto metric = metrics; metric < metrics + TW_COUNT(metrics); metric++) {
        bool is_counter = strcmp(strrchr(metric->name, '_'), "_total") == 0;
        write_header(page, metric->name, is_counter ? "counter" : "gauge", metric->help);
        tw_bytes_append_format(page, "%s %.15g\n", metric->name, metric->value);
    }
}

static unsigned write_page(tw_bytes *page, tw_monitor *monitor, const char *method, const char *path)
{
    if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
        return MHD_HTTP_METHOD_NOT_ALLOWED;
    tw_health health = tw_monitor_read(monitor);
    if (strcmp(path, "/healthz") == 0) {
        bool is_healthy = tw_health_is_ok(&health, tw_get_monotonic_time());
        tw_bytes_append_format(page, "%s\n", is_healthy ? "ok" : "the tick has stalled");
        return is_healthy ? MHD_HTTP_OK : MHD_HTTP_SERVICE_UNAVAILABLE;
    }
    if (strcmp(path, "/metrics") != 0) {
        tw_bytes_append_format(page, "there are only /metrics and /healthz\n");
        return MHD_HTTP_NOT_FOUND;
    }
    write_labelled_metrics(page, &health);
    write_scalar_metrics(page, &health);
    return MHD_HTTP_OK;
}

static enum MHD_Result handle_request(void *monitor, struct MHD_Connection *connection, const char *path,
                                      const char *method, const char *, const char *, size_t *, void **)
{
    tw_bytes page = {};
    unsigned status = write_page(&page, monitor, method, path);
    struct MHD_Response *response = MHD_create_response_from_buffer(page.count, page.items, MHD_RESPMEM_MUST_FREE);
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8");
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

tw_metrics *tw_metrics_start(tw_address address, tw_monitor *monitor, tw_error *error)
{
    tw_socket listener;
    int status = tw_tcp_listen(&address, &listener);
    if (status != 0) {
        tw_fail(error, "cannot serve metrics on %s: %s", tw_address_format(address).text, strerror(status));
        return nullptr;
    }
    // The daemon takes ownership of `listener`.
    tw_metrics *metrics =
        MHD_start_daemon(MHD_USE_AUTO_INTERNAL_THREAD | MHD_USE_ITC, 0, nullptr, nullptr, handle_request, monitor,
                         MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS,
                         MHD_OPTION_PER_IP_CONNECTION_LIMIT, MAX_CONNECTIONS_PER_HOST, MHD_OPTION_CONNECTION_TIMEOUT,
                         IDLE_TIMEOUT_SECONDS, MHD_OPTION_END);
    if (!metrics) {
        tw_fail(error, "cannot start the HTTP server for metrics: %s", strerror(errno));
        return nullptr;
    }
    tw_log(TW_LOG_INFO, "metrics", "http://%s/metrics", tw_address_format(address).text);
    return metrics;
}

void tw_metrics_stop(tw_metrics *metrics)
{
    if (metrics)
        MHD_stop_daemon(metrics);
}
