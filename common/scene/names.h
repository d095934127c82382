// Matching the names that a scene uses, and reporting those that do not match.
#pragma once

#include <stddef.h>

typedef struct {
    char text[400];
} tw_error_fragment;

// For ASCII letters, whatever the locale.
bool tw_equals_ignoring_case(const char *a, const char *b);
// The index of the first of `names` that equals `given` ignoring case, or `count`.
size_t tw_find_name(const char *given, const char *const *names, size_t count);

// The user's text in quotes, shortened, and safe for a terminal.
tw_error_fragment tw_quote_text(const char *text);
// `did you mean "density"?` if one of `names` is close to `given`, and otherwise `expected a, b or c`.
tw_error_fragment tw_suggest_name(const char *given, const char *const *names, size_t count);

static inline bool tw_is_utf8_continuation(char byte)
{
    return (byte & 0xc0) == 0x80;
}
