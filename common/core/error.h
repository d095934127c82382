#pragma once

// A message for the user: where the fault is, what it is, and how to fix it.
typedef struct {
    char text[512];
} tw_error;

// Fills `error`, which may be nullptr, and returns false, so that a caller can `return tw_fail(...)`.
[[gnu::format(printf, 2, 3)]] bool tw_fail(tw_error *error, const char *format, ...);
