#include "cli/shared_flags.h"

const tw_flag tw_output_flags[] = {
    {"json", nullptr, "Print the report as one JSON object, on the last line", TW_SWITCH(tw_output_options, json)},
    {"log-format", "text|json", "How to write the log on standard error", TW_CHOICE(tw_output_options, log_format)},
    {"log-level", "info|warning|error", "The lowest level that is logged", TW_CHOICE(tw_output_options, log_level)},
    {},
};

const tw_flag tw_trace_flags[] = {
    {"trace", "FILE", "Write gauges and bodies, one JSON line a tick", TW_TEXT(tw_trace_options, path)},
    {"trace-every", "N", "Trace only the ticks that are multiples of N (default 1)",
     TW_INTEGER(tw_trace_options, interval, 1, 1e15)},
    {},
};
