#include "app/session_output.h"
#include "cli/files.h"

#include <inttypes.h>
#include <string.h>

static void trace_world(void *trace, const tw_world *world)
{
    if (!tw_trace_is_due(trace, world->tick))
        return;
    tw_trace_begin(trace, world->tick);
    TW_EACH (gauge, world->scene->gauges)
        tw_trace_add_gauge(trace, tw_world_sample_water(world, (tw_point){gauge->x, 0, gauge->z}).height);
    for (uint32_t index = 0; index < world->bodies.count; index++)
        if (tw_bodies_is_alive(&world->bodies, index))
            tw_trace_add_body(trace, index, tw_world_get_body_pose(world, index));
    tw_trace_end(trace);
}

static void log_problem(void *, bool is_error, const char *event, const char *message)
{
    tw_log(is_error ? TW_LOG_ERROR : TW_LOG_WARNING, event, "%s", message);
}

static bool open_files(tw_server_session *session, const tw_server_options *options, bool is_blocking, tw_error *error)
{
    tw_trace *opened_trace;
    tw_trace_options trace = options->trace;
    trace.is_blocking = is_blocking;
    // Checked first, so that a refusal creates no recording.
    if (!tw_check_output_type(trace.path, TW_OUTPUT_TRACE, error))
        return false;
    session->recorder = options->record ? tw_recorder_open(options->record, is_blocking, error) : nullptr;
    if (options->record && !session->recorder)
        return false;
    if (!tw_check_not_overwritten(options->scene, trace.path, error) ||
        !tw_check_not_overwritten(tw_recorder_get_path(session->recorder), trace.path, error) ||
        !tw_trace_open(trace, &opened_trace, error))
        return false;
    if (session->recorder)
        tw_log(TW_LOG_INFO, "record", "recording to %s", tw_recorder_get_path(session->recorder));
    session->reporter.report = log_problem;
    session->on_tick = trace_world;
    session->context = opened_trace;
    return true;
}

int tw_open_session_output(tw_server_session *session, const tw_server_options *options, bool is_blocking,
                           tw_error *error)
{
    if (open_files(session, options, is_blocking, error)) {
        tw_server_session_begin(session);
        return TW_EXIT_OK;
    }
    // A tw_error has no code. Every failure but this one, from tw_async_queue_create, is caused by a path.
    constexpr char THREAD_ERROR[] = "cannot start a thread";
    return strncmp(error->text, THREAD_ERROR, strlen(THREAD_ERROR)) == 0 ? TW_EXIT_FAILED : TW_EXIT_BAD_INPUT;
}

json_t *tw_create_session_report(const tw_server_session *session)
{
    uint64_t points = session->previous_level_points + tw_match_get_total_points(session->level.match);
    return json_pack("{sIsIsosI}", "ticks", (json_int_t)session->tick_count, "bodies",
                     (json_int_t)tw_world_get_body_count(tw_server_session_get_world(session)), "hash",
                     json_sprintf("%016" PRIx64, tw_match_get_hash(session->level.match)), "points",
                     (json_int_t)points);
}

int tw_close_session_output(tw_server_session *session)
{
    tw_error error;
    bool is_recorded = tw_server_session_close(session, &error);
    if (!is_recorded)
        tw_log(TW_LOG_ERROR, "record", "%s", error.text);
    bool is_traced = tw_trace_close(session->context, &error);
    if (!is_traced)
        tw_log(TW_LOG_ERROR, "trace", "%s", error.text);
    return is_recorded && is_traced ? TW_EXIT_OK : TW_EXIT_FAILED;
}
