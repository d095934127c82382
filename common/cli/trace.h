// The trace that every program can write: one JSON line for each tick that is a multiple of N.
//
//     if (tw_trace_is_due(trace, tick)) {
//         tw_trace_begin(trace, tick);
//         tw_trace_add_gauge(trace, height);     // for each gauge
//         tw_trace_add_body(trace, id, pose);    // for each body, in any order
//         tw_trace_end(trace);
//     }
//
// Lines are formatted and written on a thread of their own. A nullptr trace is valid and never due.
#pragma once

#include <stdint.h>

#include "core/error.h"
#include "core/geometry.h"

typedef struct tw_trace tw_trace;

typedef struct {
    const char *path; // nullptr for no trace
    int64_t interval; // 0 means 1
    bool is_blocking; // wait for a slow disk instead of failing, for callers that do not run in real time
} tw_trace_options;

// Sets *trace to nullptr, and succeeds, if there is no path. Fails if the path holds a file of another type.
[[nodiscard]] bool tw_trace_open(tw_trace_options options, tw_trace **trace, tw_error *error);
// Returns false if any line was lost.
bool tw_trace_close(tw_trace *trace, tw_error *error);
// Whether a write error or an overflow has ended the trace.
bool tw_trace_has_failed(const tw_trace *trace);

bool tw_trace_is_due(const tw_trace *trace, uint64_t tick);
void tw_trace_begin(tw_trace *trace, uint64_t tick);
// NaN is written as null.
void tw_trace_add_gauge(tw_trace *trace, double height);
void tw_trace_add_body(tw_trace *trace, uint32_t id, tw_pose pose);
void tw_trace_end(tw_trace *trace);
