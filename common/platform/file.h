// The file operations that standard C lacks. A function that returns int returns 0 or an errno value.
#pragma once

#include <stdint.h>
#include <stdio.h>

typedef struct {
    char text[4096];
} tw_path;

typedef enum { TW_FILE_REGULAR, TW_FILE_DIRECTORY, TW_FILE_BLOCK_DEVICE, TW_FILE_OTHER } tw_file_type;

typedef struct {
    tw_file_type type;
    uint64_t size;
    uint64_t device, inode;   // together they identify the file
    bool is_world_accessible; // every user may read or write it
} tw_file_info;

// Both follow symbolic links.
[[nodiscard]] int tw_path_get_info(const char *path, tw_file_info *info);
[[nodiscard]] int tw_file_get_info(FILE *file, tw_file_info *info);

// The absolute path of an existing file, with no symbolic link, "." or ".." in it.
[[nodiscard]] int tw_path_canonicalize(const char *path, tw_path *canonical_path);

bool tw_path_exists(const char *path);
// Whether a file can be created or overwritten at `path`. Changes nothing.
[[nodiscard]] int tw_path_check_writable(const char *path);
bool tw_file_is_terminal(FILE *file);

// Opens `path` without waiting for a writer if it is a FIFO.
[[nodiscard]] int tw_file_open_for_reading(const char *path, FILE **file);
// Reads exactly `size` bytes, without using the stream's position or buffer.
[[nodiscard]] bool tw_file_read_at(FILE *file, uint64_t offset, void *data, size_t size);

// An advisory lock, held until the file is closed. Returns false if another open file holds it.
[[nodiscard]] bool tw_file_try_lock(FILE *file);

// Creates a file that only its owner can read, atomically and durably. Fails with EEXIST if `path` exists.
[[nodiscard]] int tw_file_create_private(const char *path, const char *text);

// Stores `text` in memory, where this process and its children can open it as `path` until `file` is closed.
[[nodiscard]] int tw_file_create_in_memory(const char *text, FILE **file, tw_path *path);

// Creates the missing directories above `path`, for their owner only.
[[nodiscard]] int tw_path_create_parents(const char *path);

// The user's directory for persistent program state, which may not exist yet. False if the user has no home directory.
[[nodiscard]] bool tw_get_state_directory(tw_path *path);

[[nodiscard]] int tw_get_current_directory(tw_path *path);

// Creates or truncates `path`. If it is a FIFO, waits for a reader until a stop is requested (see process.h).
[[nodiscard]] int tw_file_open_for_writing(const char *path, FILE **file);

// Writes all of `data`, and waits for a full pipe even if that is non-blocking. Once a stop is requested, it fails with
// ETIMEDOUT after 3 s without progress. Bypasses the stream's buffer, which exit() would wait to flush.
[[nodiscard]] int tw_file_write(FILE *file, const void *data, size_t size);
