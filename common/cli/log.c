#include "cli/log.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

#include "core/async_queue.h"
#include "platform/clock.h"
#include "platform/file.h"
#include "platform/thread.h"

constexpr int MAX_PENDING_BYTES = 1 << 20;

typedef struct {
    double unix_time;
    tw_log_level level;
    tw_log_format format;
    const char *event;
    char message[1024];
} log_entry;

static struct {
    tw_mutex lock;
    tw_async_queue *queue;
    tw_log_format format;
    tw_log_level min_level;
    _Atomic uint64_t dropped_count;
    uint64_t reported_count; // of the dropped lines
} logger = {};

static void write_line(const char *text)
{
    char line[8192]; // holds the longest message as JSON
    size_t length = (size_t)snprintf(line, sizeof line, "%.*s\n", (int)sizeof line - 2, text);
    if (tw_file_write(stderr, line, length) != 0)
        logger.dropped_count++;
}

// Escapes `message`, and masks any key or token that a user gave in the wrong argument.
static const char *sanitize_message(const char *message, char *out, size_t size)
{
    tw_escape_text(message, out, size);
    size_t length;
    for (const char *secret = out; (secret = tw_find_credential(secret, &length));)
        memset(out + (secret - out), '*', length);
    return out;
}

static void write_entry(void *, const void *record, size_t)
{
    static const char *const levels[] = {"info", "warning", "error"};
    const log_entry *entry = record;
    char seconds[32], time[48], message[2048];
    strftime(seconds, sizeof seconds, "%FT%T", gmtime_r(&(time_t){(time_t)entry->unix_time}, &(struct tm){}));
    snprintf(time, sizeof time, "%s.%03dZ", seconds, (int)((int64_t)(entry->unix_time * 1000) % 1000));
    sanitize_message(entry->message, message, sizeof message);
    if (entry->format == TW_LOG_TEXT) {
        char line[sizeof message + 128];
        snprintf(line, sizeof line, "%s %s %s: %s", time, levels[entry->level], entry->event, message);
        write_line(line);
        return;
    }
    json_t *object =
        json_pack("{ssssssss}", "time", time, "level", levels[entry->level], "event", entry->event, "message", message);
    char *line = json_dumps(object, 0);
    write_line(line);
    free(line);
    json_decref(object);
}

static bool submit_entry(const log_entry *entry)
{
    size_t size = offsetof(log_entry, message) + strlen(entry->message) + 1;
    if (logger.queue)
        return tw_async_queue_push(logger.queue, entry, size);
    write_entry(nullptr, entry, size);
    return true;
}

// The caller holds the lock.
static void report_dropped_lines(void)
{
    uint64_t dropped_count = logger.dropped_count;
    if (dropped_count == logger.reported_count)
        return;
    log_entry notice = {
        .unix_time = tw_get_unix_time(), .level = TW_LOG_WARNING, .format = logger.format, .event = "log"};
    snprintf(notice.message, sizeof notice.message, "%" PRIu64 " lines were dropped while the log was blocked",
             dropped_count - logger.reported_count);
    if (submit_entry(&notice))
        logger.reported_count = dropped_count;
}

uint64_t tw_log_get_dropped_count(void)
{
    return logger.dropped_count;
}

void tw_log(tw_log_level level, const char *event, const char *format, ...)
{
    log_entry entry = {.unix_time = tw_get_unix_time(), .level = level, .event = event};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(entry.message, sizeof entry.message, format, arguments);
    va_end(arguments);

    tw_mutex_lock(&logger.lock);
    entry.format = logger.format;
    report_dropped_lines();
    if (level >= logger.min_level && !submit_entry(&entry))
        logger.dropped_count++;
    tw_mutex_unlock(&logger.lock);
}

void tw_log_start(tw_log_format format, tw_log_level min_level)
{
    tw_mutex_lock(&logger.lock);
    logger.format = format;
    logger.min_level = min_level;
    if (!logger.queue) // stays nullptr if no thread can be started, and then lines are written synchronously
        logger.queue = tw_async_queue_create(
            (tw_async_queue_options){.consume = write_entry, .max_bytes = MAX_PENDING_BYTES}, nullptr);
    tw_mutex_unlock(&logger.lock);
}

void tw_log_stop(void)
{
    tw_mutex_lock(&logger.lock);
    if (logger.queue) {
        report_dropped_lines();
        tw_async_queue_destroy(logger.queue, 0.5);
    }
    logger.queue = nullptr;
    tw_mutex_unlock(&logger.lock);
}

void tw_log_fatal(const char *message)
{
    char escaped[2048];
    tw_log_stop();
    if (logger.format == TW_LOG_JSON)
        tw_log(TW_LOG_ERROR, "failed", "%s", message);
    else
        write_line(sanitize_message(message, escaped, sizeof escaped));
}
