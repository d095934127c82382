#include "bots/commands.h"

#include <errno.h>
#include <string.h>

#include "bots/html_report.h"
#include "bots/json_report.h"
#include "bots/load_generator.h"
#include "cli/files.h"
#include "cli/report.h"
#include "core/math.h"
#include "platform/clock.h"
#include "platform/process.h"

constexpr char BOTS_FELL_BEHIND[] =
    "the bots could not keep up, so these timings say nothing against the server: run fewer on each machine";

// Checked before the run, without changing an existing file.
static bool check_html_path(const tw_load_options *options, tw_error *error)
{
    if (!tw_check_output_type(options->html, TW_OUTPUT_HTML, error))
        return false;
    int error_code = options->html ? tw_path_check_writable(options->html) : 0;
    return !error_code || tw_fail(error, "cannot write %s: %s", options->html, strerror(error_code));
}

// Releases `report`, and returns the exit status.
static int write_reports(const tw_load_options *options, const tw_statistics *statistics, json_t *report,
                         bool has_passed, const char *verdict)
{
    tw_error error;
    json_object_set_new(report, "passed", json_boolean(has_passed));
    json_object_set_new(report, "verdict", json_string(verdict));
    if (options->html && !tw_write_html_report(options->html, statistics, report, &error)) {
        tw_log(TW_LOG_ERROR, "page", "%s", error.text);
        has_passed = false;
    }
    if (options->output.json)
        tw_statistics_add_detail(statistics, report);
    if (!options->output.json && statistics->drops.count == 0)
        json_object_del(report, "drops_by_reason");
    if (!options->output.json && statistics->refusals.count == 0)
        json_object_del(report, "refusals_by_reason");
    int status = tw_print_report(report, options->output.json);
    return has_passed ? status : TW_EXIT_FAILED;
}

// `failure` is a reason to fail that the statistics do not show, or nullptr.
static int evaluate_run(const tw_load_options *options, const tw_statistics *statistics, const char *failure)
{
    json_t *report = tw_statistics_to_report(statistics);
    const char *failed_threshold = tw_thresholds_evaluate(&options->thresholds, report);
    const uint64_t *totals = statistics->totals;
    unsigned long long refused = totals[TW_TOTAL_REFUSED], dropped = totals[TW_TOTAL_DROPPED];
    unsigned long long bots = totals[TW_TOTAL_BOTS], joined = totals[TW_TOTAL_JOINED];
    tw_bytes verdict = {};
    if (refused + dropped > 0)
        tw_bytes_append_format(&verdict, "%llu could not join and %llu dropped out", refused, dropped);
    else if (joined < bots)
        tw_bytes_append_format(&verdict, "it was stopped when only %llu of %llu had joined", joined, bots);
    else if (totals[TW_TOTAL_RECONNECTIONS] > 0)
        tw_bytes_append_format(&verdict, "bots lost the server and had to reconnect");
    else if (failure)
        tw_bytes_append_format(&verdict, "%s", failure);
    else if (failed_threshold)
        tw_bytes_append_format(&verdict, "%s does not hold", failed_threshold);
    bool has_passed = verdict.count == 0;
    if (has_passed)
        tw_bytes_append_format(&verdict, "%llu joined and none dropped out%s", joined,
                               options->thresholds.count > 0 ? ", and every threshold holds" : "");
    if (totals[TW_TOTAL_WITNESS_MISMATCHES] > 0)
        tw_bytes_append_format(&verdict, "; a witness saw a world that differs from the server's");
    if (statistics->bots_fell_behind)
        tw_bytes_append_format(&verdict, "; %s", BOTS_FELL_BEHIND);
    int status = write_reports(options, statistics, report, has_passed, (char *)verdict.items);
    free(verdict.items);
    return status;
}

// Returns a reason to fail, or nullptr.
static const char *run_phases(const tw_load_options *options, tw_load_generator *generator)
{
    tw_sampler *sampler = tw_load_generator_get_sampler(generator);
    sampler->statistics->totals[TW_TOTAL_BOTS] = (uint64_t)options->count;
    double ramp_up = options->ramp_up >= 0 ? options->ramp_up : (double)(options->count - 1) / TW_JOINS_PER_SECOND;
    if (!tw_load_generator_ramp(generator, (uint32_t)options->count, ramp_up))
        return "it was stopped during the ramp-up";
    tw_log(TW_LOG_INFO, "joined", "%llu of %lld bots are playing",
           (unsigned long long)sampler->statistics->totals[TW_TOTAL_JOINED], (long long)options->count);
    tw_sampler_restart(sampler, tw_get_monotonic_time());
    bool is_held = tw_load_generator_hold(generator, options->seconds > 0 ? options->seconds : INFINITY);
    bool has_server = tw_load_generator_check_server(generator);
    tw_sampler_stop(sampler, tw_get_monotonic_time());
    if (is_held && has_server && options->ramp_down > 0) {
        // The last bot stays until the end, to check the server.
        double interval = options->ramp_down / (double)options->count;
        if (tw_load_generator_ramp(generator, 1, options->ramp_down - interval))
            tw_load_generator_hold(generator, interval);
        has_server = tw_load_generator_check_server(generator);
    }
    if (!has_server)
        return "the server was lost";
    return !is_held && options->seconds > 0 ? "it was stopped before --seconds had elapsed" : nullptr;
}

int tw_run_load(const tw_load_options *options)
{
    tw_error error;
    tw_trace *trace;
    if (!check_html_path(options, &error) || !tw_trace_open(options->trace, &trace, &error))
        return tw_report_error(TW_EXIT_BAD_INPUT, "%s", error.text);
    tw_load_generator *generator = tw_load_generator_create(options, trace, &error);
    if (!generator) {
        tw_trace_close(trace, nullptr);
        return tw_report_error(TW_EXIT_BAD_INPUT, "%s", error.text);
    }

    const char *failure = run_phases(options, generator);
    tw_load_generator_stop(generator);

    bool is_traced = tw_trace_close(trace, &error);
    if (!is_traced)
        tw_log(TW_LOG_ERROR, "trace", "%s", error.text);
    int status = evaluate_run(options, tw_load_generator_get_sampler(generator)->statistics, failure);
    tw_load_generator_destroy(generator);
    return is_traced ? status : TW_EXIT_FAILED;
}

constexpr double SETTLING_SECONDS = 1;

typedef struct {
    uint32_t capacity;
    tw_statistics *best; // of the highest load that passed
    json_t *steps;
    char limit[128];
    bool has_lost_server;
} capacity_search;

// Returns false if it was interrupted. Otherwise `search->limit` is empty if this load passed.
static bool try_load(const tw_load_options *options, tw_load_generator *generator, uint32_t count,
                     capacity_search *search)
{
    tw_sampler *sampler = tw_load_generator_get_sampler(generator);
    tw_statistics *statistics = sampler->statistics;
    bool is_complete = tw_load_generator_hold(generator, SETTLING_SECONDS);
    tw_sampler_restart(sampler, tw_get_monotonic_time());
    is_complete = is_complete && tw_load_generator_hold(generator, options->seconds);
    search->has_lost_server =
        !tw_load_generator_check_server(generator) || statistics->totals[TW_TOTAL_RECONNECTIONS] > 0;
    tw_sampler_stop(sampler, tw_get_monotonic_time());
    if (tw_is_stop_requested())
        return false;

    statistics->totals[TW_TOTAL_BOTS] = count;
    json_t *report = tw_statistics_to_report(statistics);
    const char *limit = tw_thresholds_evaluate(&options->thresholds, report);
    if (statistics->bots_fell_behind)
        limit = "bots";
    if (search->has_lost_server)
        limit = "lost_server";
    if (statistics->drops.count > 0 || statistics->refusals.count > 0)
        limit = (statistics->drops.count > 0 ? statistics->drops : statistics->refusals).items[0].reason;
    snprintf(search->limit, sizeof search->limit, "%s", limit ? limit : "");
    json_t *tick = json_object_get(json_object_get(report, "tick_ms"), "p99");
    json_array_append_new(search->steps, json_pack("{sIsOss}", "bots", (json_int_t)count, "tick_ms_p99", tick, "result",
                                                   limit ? limit : "passed"));
    tw_log(TW_LOG_INFO, "step", "%u bots: p99 tick %.1f ms: %s%s", count, json_number_value(tick),
           limit ? "limited by " : "passed", search->limit);
    json_decref(report);
    if (!limit) {
        tw_statistics_destroy(search->best);
        search->best = tw_statistics_create();
        tw_statistics_merge(search->best, statistics);
        search->capacity = count;
    }
    return is_complete && !search->has_lost_server;
}

static void increase_load(const tw_load_options *options, tw_load_generator *generator, capacity_search *search)
{
    const tw_statistics *statistics = tw_load_generator_get_sampler(generator)->statistics;
    while (search->capacity < options->count && search->limit[0] == '\0') {
        uint32_t count = (uint32_t)TW_MIN(search->capacity + options->step, options->count);
        tw_load_generator_ramp(generator, count, (count - search->capacity) / TW_JOINS_PER_SECOND);
        if (!try_load(options, generator, count, search))
            return;
        // A load that only failed a threshold is retried once, so that a transient stall does not set the capacity.
        bool has_lost_bots = statistics->drops.count > 0 || statistics->refusals.count > 0;
        if (search->limit[0] && !has_lost_bots && !try_load(options, generator, count, search))
            return;
    }
}

int tw_find_capacity(const tw_load_options *options)
{
    tw_error error;
    tw_load_generator *generator =
        check_html_path(options, &error) ? tw_load_generator_create(options, nullptr, &error) : nullptr;
    if (!generator)
        return tw_report_error(TW_EXIT_BAD_INPUT, "%s", error.text);
    capacity_search search = {.steps = json_array()};
    increase_load(options, generator, &search);
    tw_load_generator_stop(generator);

    char verdict[512];
    bool is_stopped = tw_is_stop_requested(), is_complete = !is_stopped && !search.has_lost_server;
    const char *limit = is_stopped ? "stopped" : search.limit[0] ? search.limit : "count";
    if (!is_complete && (is_stopped || search.capacity > 0))
        snprintf(verdict, sizeof verdict, "the search %s after %u players had passed",
                 is_stopped ? "was stopped" : "lost the server", search.capacity);
    else if (strcmp(limit, "bots") == 0)
        snprintf(verdict, sizeof verdict, "the capacity is at least %u players; above that %s", search.capacity,
                 BOTS_FELL_BEHIND);
    else if (search.limit[0])
        snprintf(verdict, sizeof verdict, "the capacity is %u players, limited by %s", search.capacity, limit);
    else
        snprintf(verdict, sizeof verdict, "the capacity is at least %u players: no more were tried", search.capacity);

    // The figures are those of the highest load that passed, and the plots cover the whole search.
    const tw_statistics *whole = tw_load_generator_get_sampler(generator)->statistics;
    json_t *report = tw_statistics_to_report(search.best ? search.best : whole);
    tw_thresholds_evaluate(&options->thresholds, report);
    json_object_update_new(report, json_pack("{sosIss}", "steps", search.steps, "capacity", (json_int_t)search.capacity,
                                             "limited_by", limit));
    if (search.best) {
        search.best->timeline.count = 0;
        TW_EACH (point, whole->timeline)
            TW_PUSH(search.best->timeline, *point);
    }
    int status =
        write_reports(options, search.best ? search.best : whole, report, is_complete && search.capacity > 0, verdict);
    tw_statistics_destroy(search.best);
    tw_load_generator_destroy(generator);
    return status;
}

typedef struct {
    tw_statistics *sum;
    uint32_t report_count;
    tw_error failure; // of the first report that did not pass, or empty
} merge_result;

static bool merge_report(merge_result *merged, const char *path, json_t *report, tw_error *error)
{
    tw_statistics *statistics = tw_statistics_from_report(report, error);
    if (!statistics)
        return false;
    tw_statistics_merge(merged->sum, statistics);
    tw_statistics_destroy(statistics);
    merged->report_count++;
    char escaped_path[256]; // the verdict must be valid UTF-8
    if (!json_is_true(json_object_get(report, "passed")) && !merged->failure.text[0])
        tw_fail(&merged->failure, "a run in %s failed", tw_escape_text(path, escaped_path, sizeof escaped_path));
    return true;
}

// A log can have other lines around its reports. A report starts a line, and may be pretty-printed.
static bool merge_text(merge_result *merged, const char *path, const char *text, tw_error *error)
{
    bool is_valid = true;
    for (const char *brace = text; is_valid && (brace = strchr(brace, '{')); brace++) {
        if (brace > text && brace[-1] != '\n')
            continue;
        json_t *value = json_loads(brace, JSON_DISABLE_EOF_CHECK, nullptr);
        if (json_object_get(value, tw_total_names[TW_TOTAL_BOTS]))
            is_valid = merge_report(merged, path, value, error);
        else if (!value && strncmp(brace + 1 + strspn(brace + 1, " \t\r\n"), "\"bots\"", 6) == 0)
            is_valid = tw_fail(error, "it holds a truncated report");
        json_decref(value);
    }
    return is_valid;
}

static bool merge_file(merge_result *merged, const char *path, tw_error *error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return tw_fail(error, "%s", strerror(errno));
    uint32_t previous_count = merged->report_count;
    char *text = nullptr;
    size_t capacity = 0;
    bool is_valid = true;
    while (is_valid && getdelim(&text, &capacity, '\0', file) > 0)
        is_valid = merge_text(merged, path, text + (strncmp(text, "\ufeff", 3) == 0 ? 3 : 0), error);
    free(text);
    fclose(file);
    return is_valid &&
           (merged->report_count > previous_count || tw_fail(error, "it is not a report from tidewire-bots --json"));
}

int tw_merge_reports(const tw_load_options *options, const char *const *paths, int count)
{
    tw_error error;
    if (!check_html_path(options, &error))
        return tw_report_error(TW_EXIT_BAD_INPUT, "%s", error.text);
    merge_result merged = {.sum = tw_statistics_create()};
    int status = TW_EXIT_OK;
    for (int i = 0; i < count && status == TW_EXIT_OK; i++)
        if (!tw_check_not_overwritten(paths[i], options->html, &error) || !merge_file(&merged, paths[i], &error))
            status = tw_report_error(TW_EXIT_BAD_INPUT, "cannot merge %s: %s", paths[i], error.text);
    if (status == TW_EXIT_OK)
        status = evaluate_run(options, merged.sum, merged.failure.text[0] ? merged.failure.text : nullptr);
    tw_statistics_destroy(merged.sum);
    return status;
}
