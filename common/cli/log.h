// The program's log on standard error: one line an event, as text or JSON. Any thread may write to it.
#pragma once

#include <stdint.h>

#include "core/text.h"

typedef enum { TW_LOG_INFO, TW_LOG_WARNING, TW_LOG_ERROR } tw_log_level;
typedef enum { TW_LOG_TEXT, TW_LOG_JSON } tw_log_format;

// Between these two calls, logging never blocks: if standard error does, lines are dropped and counted. Outside them
// lines are written synchronously. Stopping waits briefly for what is queued, and may be repeated.
void tw_log_start(tw_log_format format, tw_log_level min_level);
void tw_log_stop(void);
// Lines that overflowed the queue or could not be written.
uint64_t tw_log_get_dropped_count(void);

// Stops the log after one more line: the bare message, or in JSON an event called "failed".
void tw_log_fatal(const char *message);

// `event` is a fixed word to search for, such as "joined". The message may hold anything that a user typed:
// it is escaped, and keys and tokens are masked.
[[gnu::format(printf, 3, 4)]] void tw_log(tw_log_level level, const char *event, const char *format, ...);
