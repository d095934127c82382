#include "platform/file.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "platform/clock.h"
#include "platform/process.h"
#include "platform/thread.h"

constexpr int POLL_MILLISECONDS = 50;
constexpr double STOP_WRITE_TIMEOUT_SECONDS = 3;

static int convert_status(const struct stat *status, tw_file_info *info)
{
    tw_file_type type = S_ISREG(status->st_mode)   ? TW_FILE_REGULAR
                        : S_ISDIR(status->st_mode) ? TW_FILE_DIRECTORY
                        : S_ISBLK(status->st_mode) ? TW_FILE_BLOCK_DEVICE
                                                   : TW_FILE_OTHER;
    *info = (tw_file_info){type, (uint64_t)status->st_size, status->st_dev, status->st_ino,
                           (status->st_mode & (S_IROTH | S_IWOTH)) != 0};
    return 0;
}

int tw_path_get_info(const char *path, tw_file_info *info)
{
    struct stat status;
    return stat(path, &status) == 0 ? convert_status(&status, info) : errno;
}

int tw_file_get_info(FILE *file, tw_file_info *info)
{
    struct stat status;
    return fstat(fileno(file), &status) == 0 ? convert_status(&status, info) : errno;
}

int tw_path_canonicalize(const char *path, tw_path *canonical_path)
{
    static_assert(sizeof canonical_path->text >= PATH_MAX);
    return realpath(path, canonical_path->text) ? 0 : errno;
}

bool tw_path_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

int tw_path_check_writable(const char *path)
{
    tw_file_info info = {};
    int error = tw_path_get_info(path, &info);
    if (error && error != ENOENT)
        return error;
    if (info.type == TW_FILE_DIRECTORY)
        return EISDIR;
    tw_path copy;
    snprintf(copy.text, sizeof copy.text, "%s", path);
    return access(error ? dirname(copy.text) : path, W_OK) == 0 ? 0 : errno;
}

bool tw_file_is_terminal(FILE *file)
{
    return isatty(fileno(file));
}

int tw_file_open_for_reading(const char *path, FILE **file)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    *file = descriptor < 0 ? nullptr : fdopen(descriptor, "r");
    return *file ? 0 : errno;
}

bool tw_file_read_at(FILE *file, uint64_t offset, void *data, size_t size)
{
    return pread(fileno(file), data, size, (off_t)offset) == (ssize_t)size;
}

bool tw_file_try_lock(FILE *file)
{
    return flock(fileno(file), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

int tw_file_create_private(const char *path, const char *text)
{
    tw_path temporary;
    if (snprintf(temporary.text, sizeof temporary.text, "%s.XXXXXX", path) >= (int)sizeof temporary.text)
        return ENAMETOOLONG;
    int descriptor = mkstemp(temporary.text);
    if (descriptor < 0)
        return errno;
    bool is_created = dprintf(descriptor, "%s", text) >= 0 && fsync(descriptor) == 0 && link(temporary.text, path) == 0;
    int error = is_created ? 0 : errno;
    close(descriptor);
    unlink(temporary.text);
    return error;
}

int tw_file_create_in_memory(const char *text, FILE **file, tw_path *path)
{
    int descriptor = memfd_create("tidewire", 0);
    *file = descriptor < 0 ? nullptr : fdopen(descriptor, "w");
    if (!*file || fchmod(descriptor, 0600) != 0 || dprintf(descriptor, "%s", text) < 0)
        return errno;
    snprintf(path->text, sizeof path->text, "/proc/self/fd/%d", descriptor);
    return 0;
}

int tw_path_create_parents(const char *path)
{
    assert(*path);
    tw_path parent;
    snprintf(parent.text, sizeof parent.text, "%s", path);
    for (char *slash = strchr(parent.text + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        if (mkdir(parent.text, 0700) != 0 && errno != EEXIST)
            return errno;
        *slash = '/';
    }
    return 0;
}

bool tw_get_state_directory(tw_path *path)
{
    const char *state_home = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (state_home && *state_home == '/')
        return snprintf(path->text, sizeof path->text, "%s", state_home) > 0;
    return home && *home == '/' && snprintf(path->text, sizeof path->text, "%s/.local/state", home) > 0;
}

int tw_get_current_directory(tw_path *path)
{
    return getcwd(path->text, sizeof path->text) ? 0 : errno;
}

int tw_file_open_for_writing(const char *path, FILE **file)
{
    int descriptor;
    while ((descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NONBLOCK, 0666)) < 0) {
        int error = errno;
        struct stat status;
        if (error != ENXIO || stat(path, &status) != 0 || !S_ISFIFO(status.st_mode))
            return error;
        if (tw_is_stop_requested())
            return EINTR;
        poll(nullptr, 0, POLL_MILLISECONDS);
    }
    *file = fdopen(descriptor, "w");
    return *file ? 0 : errno;
}

// Like write() on a non-blocking descriptor, but waits up to POLL_MILLISECONDS. O_NONBLOCK cannot be set on an
// inherited descriptor, which other processes share. A pipe that polls as writable has room for PIPE_BUF bytes.
static ssize_t write_with_timeout(int descriptor, const void *data, size_t size)
{
    static tw_mutex lock; // standard output and error may be one pipe, and only one thread may take that room
    struct pollfd request = {.fd = descriptor, .events = POLLOUT};
    bool is_standard_stream = descriptor <= STDERR_FILENO;
    bool is_writable = poll(&request, 1, POLL_MILLISECONDS) > 0;
    if (is_writable && is_standard_stream && !tw_mutex_try_lock(&lock)) {
        poll(nullptr, 0, 1);
        is_writable = false;
    }
    ssize_t count = -1;
    if (is_writable && poll(&request, 1, 0) > 0)
        count = write(descriptor, data, size < PIPE_BUF ? size : PIPE_BUF);
    else
        errno = EAGAIN;
    if (is_writable && is_standard_stream)
        tw_mutex_unlock(&lock);
    return count;
}

int tw_file_write(FILE *file, const void *data, size_t size)
{
    tw_file_info info = {};
    int error = tw_file_get_info(file, &info);
    double deadline = tw_get_monotonic_time() + STOP_WRITE_TIMEOUT_SECONDS;
    for (size_t offset = 0; !error && offset < size;) {
        ssize_t count = (info.type == TW_FILE_REGULAR ? write : write_with_timeout)(
            fileno(file), (const char *)data + offset, size - offset);
        if (count < 0 && errno != EAGAIN && errno != EINTR)
            return errno;
        offset += count > 0 ? (size_t)count : 0;
        if (count > 0 || !tw_is_stop_requested())
            deadline = tw_get_monotonic_time() + STOP_WRITE_TIMEOUT_SECONDS;
        else if (tw_get_monotonic_time() > deadline)
            error = ETIMEDOUT;
    }
    return error;
}
