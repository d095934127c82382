#include "platform/cgroup.h"

#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static FILE *open_file(const char *directory, const char *name)
{
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/%s", directory, name) < (int)sizeof path ? fopen(path, "re") : nullptr;
}

// Returns the integer at `index` in the file's first line, or 0 if there is none, as for "max".
static double read_integer(const char *directory, const char *name, int index)
{
    FILE *file = open_file(directory, name);
    if (!file)
        return 0;
    char line[64];
    long long value = 0;
    char *cursor = fgets(line, sizeof line, file);
    for (int i = 0; cursor && i <= index; i++)
        value = strtoll(cursor, &cursor, 10);
    fclose(file);
    return (double)value;
}

static double read_quota(const char *directory, bool is_v2)
{
    double quota = read_integer(directory, is_v2 ? "cpu.max" : "cpu.cfs_quota_us", 0);
    double period = is_v2 ? read_integer(directory, "cpu.max", 1) : read_integer(directory, "cpu.cfs_period_us", 0);
    return quota > 0 && period > 0 ? quota / period : INFINITY;
}

// Modifies `list`, which is comma-separated.
static bool has_cpu_controller(char *list)
{
    while (list)
        if (strcmp(strsep(&list, ","), "cpu") == 0)
            return true;
    return false;
}

// mountinfo writes a space, tab, newline or backslash as a backslash and three octal digits.
static void unescape_path(char *path)
{
    for (char *c = path; (c = strchr(c, '\\')); c++)
        if (strspn(c + 1, "01234567") >= 3) {
            *c = (char)((c[1] - '0') * 64 + (c[2] - '0') * 8 + (c[3] - '0'));
            memmove(c + 1, c + 4, strlen(c + 4) + 1);
        }
}

// `line` is from mountinfo: "ID PARENT DEVICE ROOT MOUNT_POINT OPTIONS... - TYPE SOURCE SUPERBLOCK_OPTIONS".
static double get_mount_quota(const char *root_directory, char *line, const char *cgroup_path, bool is_v2)
{
    char *suffix = strstr(line, is_v2 ? " - cgroup2 " : " - cgroup ");
    if (!suffix || (!is_v2 && !has_cpu_controller(strrchr(suffix, ' ') + 1)))
        return INFINITY;
    for (int i = 0; i < 3; i++)
        strsep(&line, " ");
    char *mount_root = strsep(&line, " "), *mount_point = strsep(&line, " ");
    if (!mount_point)
        return INFINITY;
    unescape_path(mount_root);
    unescape_path(mount_point);

    // A container may mount only a subtree. A path that starts with "/../" is outside the cgroup namespace.
    size_t root_length = strcmp(mount_root, "/") == 0 ? 0 : strlen(mount_root);
    if (strncmp(cgroup_path, mount_root, root_length) != 0)
        return INFINITY;
    const char *relative_path = cgroup_path + root_length;
    if ((*relative_path && *relative_path != '/') || strncmp(relative_path, "/../", 4) == 0)
        return INFINITY;
    char directory[PATH_MAX];
    int length = snprintf(directory, sizeof directory, "%s%s%s", root_directory, mount_point, relative_path);
    if (length >= (int)sizeof directory)
        return INFINITY;
    double quota = read_quota(directory, is_v2);
    for (char *slash; (slash = strrchr(directory + length - strlen(relative_path), '/'));) {
        *slash = '\0';
        quota = fmin(quota, read_quota(directory, is_v2));
    }
    return quota;
}

// The line has no newline. Returns nullptr at the end of `file`, or if `file` is nullptr.
static char *read_line(FILE *file, char **buffer, size_t *capacity)
{
    if (!file || getline(buffer, capacity, file) < 0)
        return nullptr;
    (*buffer)[strcspn(*buffer, "\n")] = '\0';
    return *buffer;
}

static double get_hierarchy_quota(const char *root_directory, const char *cgroup_path, bool is_v2)
{
    FILE *mounts = open_file(root_directory, "proc/self/mountinfo");
    double quota = INFINITY;
    char *buffer = nullptr;
    size_t capacity = 0;
    while (read_line(mounts, &buffer, &capacity))
        quota = fmin(quota, get_mount_quota(root_directory, buffer, cgroup_path, is_v2));
    free(buffer);
    if (mounts)
        fclose(mounts);
    return quota;
}

double tw_get_cgroup_cpu_quota(const char *root_directory)
{
    assert(root_directory);
    FILE *cgroups = open_file(root_directory, "proc/self/cgroup");
    double quota = INFINITY;
    char *buffer = nullptr;
    size_t capacity = 0;
    // Each line is "ID:CONTROLLERS:PATH", and v2 lists no controllers.
    for (char *cursor; (cursor = read_line(cgroups, &buffer, &capacity));) {
        strsep(&cursor, ":");
        char *controllers = strsep(&cursor, ":");
        bool is_v2 = cursor && !*controllers;
        if (cursor && (is_v2 || has_cpu_controller(controllers)))
            quota = fmin(quota, get_hierarchy_quota(root_directory, cursor, is_v2));
    }
    free(buffer);
    if (cgroups)
        fclose(cgroups);
    return quota;
}
