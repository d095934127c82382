#include "cli/trace.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "cli/files.h"
#include "cli/log.h"
#include "core/array.h"
#include "core/async_queue.h"

constexpr int BLOCKING_QUEUE_BYTES = 1 << 20;
constexpr int LIVE_QUEUE_BYTES = 256 << 20;

// A line is queued as an array of these: the tick, the gauges, then the bodies.
typedef struct {
    enum { TICK, GAUGE, BODY } type;
    uint64_t number; // the tick, or a body's id
    tw_pose pose;    // a gauge's height is position.y
} trace_item;

struct tw_trace {
    tw_trace_options options;
    FILE *file;
    tw_async_queue *queue;
    TW_ARRAY(trace_item) line;
    tw_bytes output; // of the queue's thread
    bool has_overflowed;
    atomic_int write_error;
};

typedef struct {
    int digits;
    long long scale;
} precision;

static const precision GAUGE_PRECISION = {5, 100000}, POSITION_PRECISION = {6, 1000000},
                       ROTATION_PRECISION = {7, 10000000};

static void append_text(tw_bytes *output, const char *text)
{
    tw_bytes_append(output, text, strlen(text));
}

// As integers, which print several times as fast as doubles do.
static void write_number(tw_bytes *output, const char *prefix, double value, precision format)
{
    char text[32] = "null";
    if (fabs(value) < 1e11) {
        long long units = llrint(value * (double)format.scale);
        snprintf(text, sizeof text, "%s%lld.%0*lld", units < 0 ? "-" : "", llabs(units) / format.scale, format.digits,
                 llabs(units) % format.scale);
    }
    append_text(output, prefix);
    append_text(output, text);
}

static void write_body(tw_bytes *output, const char *prefix, const trace_item *body)
{
    tw_point p = body->pose.position;
    tw_quat q = body->pose.rotation;
    tw_bytes_append_format(output, "%s{\"id\": %" PRIu64, prefix, body->number);
    write_number(output, ", \"position\": [", p.x, POSITION_PRECISION);
    write_number(output, ", ", p.y, POSITION_PRECISION);
    write_number(output, ", ", p.z, POSITION_PRECISION);
    write_number(output, "], \"rotation\": [", q.x, ROTATION_PRECISION);
    write_number(output, ", ", q.y, ROTATION_PRECISION);
    write_number(output, ", ", q.z, ROTATION_PRECISION);
    write_number(output, ", ", q.w, ROTATION_PRECISION);
    append_text(output, "]}");
}

static void write_line(void *context, const void *record, size_t size)
{
    tw_trace *trace = context;
    if (trace->write_error)
        return;
    tw_bytes *output = &trace->output;
    output->count = 0;
    const trace_item *item = record, *end = item + size / sizeof *item;
    tw_bytes_append_format(output, "{\"tick\": %" PRIu64 ", \"gauges\": [", item++->number);
    for (const char *prefix = ""; item < end && item->type == GAUGE; item++, prefix = ", ")
        write_number(output, prefix, item->pose.position.y, GAUGE_PRECISION);
    append_text(output, "], \"bodies\": [");
    for (const char *prefix = ""; item < end; item++, prefix = ", ")
        write_body(output, prefix, item);
    append_text(output, "]}\n");
    trace->write_error = tw_file_write(trace->file, output->items, output->count);
    if (trace->write_error)
        tw_log(TW_LOG_ERROR, "trace", "cannot write %s: %s", trace->options.path, strerror(trace->write_error));
}

bool tw_trace_open(tw_trace_options options, tw_trace **trace, tw_error *error)
{
    *trace = nullptr;
    if (!options.path)
        return true;
    if (!tw_check_output_type(options.path, TW_OUTPUT_TRACE, error))
        return false;
    FILE *file;
    int error_code = tw_file_open_for_writing(options.path, &file);
    if (error_code)
        return tw_fail(error, "cannot write the trace %s: %s", options.path, strerror(error_code));
    options.interval = TW_MAX(options.interval, 1);
    *trace = TW_NEW(tw_trace, 1);
    (*trace)->options = options;
    (*trace)->file = file;
    (*trace)->queue = tw_async_queue_create(
        (tw_async_queue_options){.consume = write_line,
                                 .context = *trace,
                                 .max_bytes = options.is_blocking ? BLOCKING_QUEUE_BYTES : LIVE_QUEUE_BYTES,
                                 .is_blocking = options.is_blocking},
        error);
    if ((*trace)->queue)
        return true;
    fclose(file);
    free(*trace);
    *trace = nullptr;
    return false;
}

bool tw_trace_close(tw_trace *trace, tw_error *error)
{
    if (!trace)
        return true;
    const char *path = trace->options.path;
    if (!tw_async_queue_destroy(trace->queue, trace->options.is_blocking ? INFINITY : 60))
        return tw_fail(error, "the trace %s is incomplete: writing to it is blocked", path);
    int error_code = fclose(trace->file) == 0 || trace->write_error ? trace->write_error : errno;
    bool has_overflowed = trace->has_overflowed;
    free(trace->line.items);
    free(trace->output.items);
    free(trace);
    if (error_code)
        return tw_fail(error, "cannot write the trace %s: %s", path, strerror(error_code));
    return !has_overflowed ||
           tw_fail(error, "the trace %s ends early: it could not keep up (raise --trace-every)", path);
}

bool tw_trace_has_failed(const tw_trace *trace)
{
    return trace && (trace->has_overflowed || trace->write_error);
}

bool tw_trace_is_due(const tw_trace *trace, uint64_t tick)
{
    return trace && !tw_trace_has_failed(trace) && tick % (uint64_t)trace->options.interval == 0;
}

void tw_trace_begin(tw_trace *trace, uint64_t tick)
{
    TW_ASSERT(tw_trace_is_due(trace, tick) || trace->write_error);
    trace->line.count = 0;
    TW_PUSH(trace->line, (trace_item){.type = TICK, .number = tick});
}

void tw_trace_add_gauge(tw_trace *trace, double height)
{
    TW_PUSH(trace->line, (trace_item){.type = GAUGE, .pose.position.y = height});
}

void tw_trace_add_body(tw_trace *trace, uint32_t id, tw_pose pose)
{
    TW_PUSH(trace->line, (trace_item){BODY, id, pose});
}

static int compare_ids(const void *left, const void *right)
{
    const trace_item *a = left, *b = right;
    return (a->number > b->number) - (a->number < b->number);
}

void tw_trace_end(tw_trace *trace)
{
    trace_item *items = trace->line.items;
    uint32_t first_body = 1;
    while (first_body < trace->line.count && items[first_body].type == GAUGE)
        first_body++;
    qsort(items + first_body, trace->line.count - first_body, sizeof *items, compare_ids);
    if (!tw_async_queue_push(trace->queue, items, trace->line.count * sizeof *items)) {
        trace->has_overflowed = true;
        tw_log(TW_LOG_ERROR, "trace", "%s cannot be written fast enough, and ends here", trace->options.path);
    }
}
