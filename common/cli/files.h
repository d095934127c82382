// Default paths, and checks on the paths that users give.
#pragma once

#include "core/error.h"
#include "platform/file.h"

// The key of a server that listens beyond loopback and was given none. Creates its directory, for the owner only.
[[nodiscard]] bool tw_get_default_key_file(tw_path *path, tw_error *error);

// Logs a warning if every user can read or write the key file. `path` may be nullptr.
void tw_warn_if_key_is_exposed(const char *path);

// Fails if writing to `output` would destroy `input`. Either may be nullptr or missing.
[[nodiscard]] bool tw_check_not_overwritten(const char *input, const char *output, tw_error *error);

typedef enum { TW_OUTPUT_TRACE, TW_OUTPUT_HTML, TW_OUTPUT_PNG } tw_output_type;

// Fails if writing to `path` would destroy data that is not of `type`. `path` may be nullptr, missing, an empty file,
// a pipe or a character device.
[[nodiscard]] bool tw_check_output_type(const char *path, tw_output_type type, tw_error *error);
