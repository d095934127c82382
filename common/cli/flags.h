// A program's command line, as tables. The same tables give --help, the TIDEWIRE_* variables, the manual page and
// bash completion.
//
//     typedef struct { int64_t count; int pace; tw_output_options output; } options;
//     static const tw_flag flags[] = {
//         {"count", "N", "Join this many players (default 1)", TW_INTEGER(options, count, 1, 4000)},
//         {"pace", "slow|fast", "How they swim", TW_CHOICE(options, pace)},
//         {}};
//     static const tw_flag_group groups[] = {
//         {.title = "Load", .flags = flags},
//         {.title = "Output", .flags = tw_output_flags, .offset = offsetof(options, output)},
//         {}};
//     static const tw_subcommand commands[] = {{"", "ADDRESS", "Join a server", 1, 1}, {}};
//     static const tw_program program = {"tidewire-bots", "load test a server", commands, groups};
//
//     options parsed = {.count = 1}; // the defaults
//     tw_invocation invocation = tw_parse_command_line(&program, argc, argv, &parsed);
#pragma once

#include "cli/flag_table.h"

constexpr int TW_EXIT_OK = 0;
constexpr int TW_EXIT_FAILED = 1;
constexpr int TW_EXIT_BAD_INPUT = 2;

typedef struct {
    int command; // its index in the program's table
    int argument_count;
    const char *arguments[TW_MAX_ARGUMENTS]; // those after the command's name; nullptr beyond the count
} tw_invocation;

// A flag's reader runs once for each occurrence, in order, so it can accumulate a list.
// Sets the fields of `options` from flags, and from TIDEWIRE_* variables for flags that were not given. Exits after
// --help and --version, and with TW_EXIT_BAD_INPUT and a message after an error. Call it first in main: it also
// reserves the descriptors of closed standard streams.
tw_invocation tw_parse_command_line(const tw_program *program, int argc, char **argv, void *options);

// Removes the variables of the program's flags from the environment, so that its children do not inherit them.
void tw_unset_flag_variables(const tw_program *program);

// Prints the message on standard error, after the pending log lines, and returns `status`.
[[gnu::format(printf, 2, 3)]] int tw_report_error(int status, const char *format, ...);
