// This process and its children. A function that returns int returns 0 or an errno value, unless it says otherwise.
#pragma once

#include <stdint.h>
#include <stdio.h>

// Opens the null device in place of a closed standard input, output or error, so that no later file takes its
// descriptor. Call it before opening anything.
[[nodiscard]] int tw_reserve_standard_streams(void);

// After this, SIGINT, SIGTERM and SIGHUP only make tw_is_stop_requested() true, and writing to a closed pipe is an
// error. A second SIGINT ends the process immediately.
void tw_catch_stop_signals(void);
bool tw_is_stop_requested(void);

typedef struct {
    int id;
    double cpu_seconds; // user and system
    uint64_t peak_memory_bytes;
} tw_process_info;

tw_process_info tw_get_process_info(void);

// Raises the limit on open files to `file_count` if the hard limit allows it, and returns the hard limit.
uint64_t tw_raise_file_limit(uint64_t file_count);

void tw_unset_environment_variable(const char *name);

typedef struct {
    int id;       // 0 if there is no child
    FILE *output; // its standard output, if that is captured
} tw_child;

// Runs arguments[0] from this program's directory, or else from PATH. The child receives SIGTERM when the calling
// thread ends. Its standard output is discarded unless `captures_output` is set.
[[nodiscard]] int tw_child_start(tw_child *child, const char *const *arguments, bool captures_output);
bool tw_child_has_exited(const tw_child *child);

// Both release the child and return its exit status: 0 if there is no child, and -1 if a signal ended it. Waiting
// closes `output` first. Stopping sends SIGTERM, then SIGKILL after 10 s.
int tw_child_wait(tw_child *child);
int tw_child_stop(tw_child *child);
