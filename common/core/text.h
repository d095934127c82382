#pragma once

#include <stddef.h>

// Copies `text` into `out` as one line of valid UTF-8 that is safe for a terminal, and returns `out`. Bytes that are
// not printable characters become \xNN.
const char *tw_escape_text(const char *text, char *out, size_t size);

// Finds the first "key-" or "token-" credential in `text`. Returns its base64 part and stores that part's `length`, or
// returns nullptr.
const char *tw_find_credential(const char *text, size_t *length);
