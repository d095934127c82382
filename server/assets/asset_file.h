// All file access of the scene loader, for scene files and the meshes, materials and buffers that they name, and the
// text conventions that their parsers share.
#pragma once

#include "core/array.h"
#include "core/error.h"

// The directories that a scene may read files from, besides its own.
typedef struct {
    const char *const *items;
    size_t count;
} tw_asset_directories;

// A scene may read the files under the directory of `scene_path`, or else the working directory, and under
// `directories`.
typedef struct {
    const char *scene_path; // may be null
    tw_asset_directories directories;
} tw_asset_scope;

// Each of these fills an empty `contents`, and puts a zero byte after it. Free it whatever the result.

// Reads at most one byte past TW_MAX_SCENE_BYTES. The file may be a pipe. Returns 0 or an errno value.
[[nodiscard]] int tw_read_scene_file(const char *path, tw_bytes *contents);

typedef enum { TW_ASSET_OK, TW_ASSET_NOT_FOUND, TW_ASSET_INVALID } tw_asset_status;

// The only access to a file that a scene names. `path` is TW_ASSET_INVALID if it resolves to a file outside `scope`.
// Reads a regular file of at most TW_MAX_MESH_FILE_BYTES. With `is_text`, it drops a UTF-8 byte-order mark and rejects
// zero bytes. Text is never decoded: all that matters in it is ASCII, and names and comments may be in any code page.
[[nodiscard]] tw_asset_status tw_read_asset(const tw_asset_scope *scope, const char *path, bool is_text,
                                            tw_bytes *contents, tw_error *error);

// The path of `name`, as written in the file `referrer`, or null for the working directory. Release with free().
char *tw_join_asset_path(const char *referrer, const char *name);

// Decodes the %XX escapes of a URI, except for %00 and malformed ones. Release with free().
char *tw_decode_uri(const char *uri);

// Parses a whole finite number, whatever the locale. Any character of `decimal_marks` may be its decimal point.
[[nodiscard]] bool tw_parse_asset_number(const char *text, const char *decimal_marks, double *number);
