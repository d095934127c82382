// Groups of flags that mean the same in every program. Zeroed options are the defaults.
#pragma once

#include "cli/flags.h"
#include "cli/log.h"
#include "cli/trace.h"

typedef struct {
    bool json;
    int log_format; // a tw_log_format
    int log_level;  // a tw_log_level
} tw_output_options;

// --json, --log-format and --log-level, into a tw_output_options.
extern const tw_flag tw_output_flags[];

// --trace and --trace-every, into a tw_trace_options.
extern const tw_flag tw_trace_flags[];
