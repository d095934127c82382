// Connects a session to the command line's outputs: the recording, the trace, the log and the report.
#pragma once

#include "app/commands.h"
#include "cli/report.h"

// Opens the files and begins the session. It truncates an existing trace, so call it after every other fallible step.
// Unless `is_blocking` is set, a step never waits for the disk. Returns the exit status.
[[nodiscard]] int tw_open_session_output(tw_server_session *session, const tw_server_options *options, bool is_blocking,
                                         tw_error *error);
json_t *tw_create_session_report(const tw_server_session *session);
static inline const tw_trace *tw_get_session_trace(const tw_server_session *session)
{
    return session->context;
}
// Closes the session and its files, and logs any failure. Returns the exit status.
int tw_close_session_output(tw_server_session *session);
