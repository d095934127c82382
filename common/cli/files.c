#include "cli/files.h"

#include <string.h>

#include "cli/log.h"
#include "core/assert.h"

bool tw_get_default_key_file(tw_path *path, tw_error *error)
{
    tw_path directory;
    if (!tw_get_state_directory(&directory))
        return tw_fail(error, "there is no home directory to store a key in: give --key-file");
    snprintf(path->text, sizeof path->text, "%.4000s/tidewire/key", directory.text);
    int error_code = tw_path_create_parents(path->text);
    return !error_code ||
           tw_fail(error, "cannot create the directory of %s: %s (give --key-file)", path->text, strerror(error_code));
}

void tw_warn_if_key_is_exposed(const char *path)
{
    tw_file_info info;
    if (path && tw_path_get_info(path, &info) == 0 && info.type == TW_FILE_REGULAR && info.is_world_accessible)
        tw_log(TW_LOG_WARNING, "key", "every user has access to the key file %s: restrict it with chmod 600", path);
}

bool tw_check_not_overwritten(const char *input, const char *output, tw_error *error)
{
    tw_file_info in, out;
    bool is_same = input && output && tw_path_get_info(input, &in) == 0 && tw_path_get_info(output, &out) == 0 &&
                   in.type == TW_FILE_REGULAR && in.device == out.device && in.inode == out.inode;
    return !is_same || tw_fail(error, "writing to %s would destroy %s: choose another name", output, input);
}

static bool has_signature(const char *path, const char *signature)
{
    FILE *file;
    char bytes[16];
    size_t size = strlen(signature);
    TW_ASSERT(size <= sizeof bytes);
    if (tw_file_open_for_reading(path, &file) != 0)
        return false;
    bool is_match = tw_file_read_at(file, 0, bytes, size) && memcmp(bytes, signature, size) == 0;
    fclose(file);
    return is_match;
}

bool tw_check_output_type(const char *path, tw_output_type type, tw_error *error)
{
    static const struct {
        const char *name, *signature;
    } types[] = {[TW_OUTPUT_TRACE] = {"a trace", "{\"tick\": "},
                 [TW_OUTPUT_HTML] = {"an HTML report", "<!doctype html>"},
                 [TW_OUTPUT_PNG] = {"a PNG image", "\x89PNG\r\n\x1a\n"}};
    tw_file_info info;
    if (!path || tw_path_get_info(path, &info) != 0)
        return true; // opening it reports any error
    bool has_data = info.type == TW_FILE_BLOCK_DEVICE || (info.type == TW_FILE_REGULAR && info.size > 0);
    return !has_data || has_signature(path, types[type].signature) ||
           tw_fail(error, "writing to %s would destroy a file that is not %s: remove it, or choose another name", path,
                   types[type].name);
}
