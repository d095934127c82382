#include "assets/asset_file.h"

#include <ctype.h>
#include <errno.h>
#include <locale.h>
#include <string.h>

#include "core/assert.h"
#include "core/text.h"
#include "platform/file.h"
#include "scene/scene.h"

constexpr size_t READ_CHUNK_BYTES = 64 << 10;
constexpr size_t MAX_NUMBER_LENGTH = 4096;
static const char UTF8_BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

static int read_file(const char *path, size_t max_size, tw_bytes *contents)
{
    TW_ASSERT(contents->count == 0);
    FILE *file = fopen(path, "rbe");
    if (!file)
        return errno;
    size_t size;
    do {
        size_t chunk_size = TW_MIN(READ_CHUNK_BYTES, max_size - contents->count);
        TW_RESERVE(*contents, contents->count + chunk_size + 1);
        size = fread(contents->items + contents->count, 1, chunk_size, file);
        contents->count += (uint32_t)size;
    } while (size == READ_CHUNK_BYTES);
    contents->items[contents->count] = 0;
    int status = ferror(file) ? errno : 0;
    fclose(file);
    return status;
}

int tw_read_scene_file(const char *path, tw_bytes *contents)
{
    return read_file(path, TW_MAX_SCENE_BYTES + 1, contents);
}

static bool normalize_text(tw_bytes *text, tw_error *error)
{
    while (text->count && !text->items[text->count - 1])
        text->count--;
    if (strlen((const char *)text->items) < text->count)
        return tw_fail(error, "it has zero bytes in it, as UTF-16 text has: save it as UTF-8");
    uint32_t mark_size = sizeof UTF8_BYTE_ORDER_MARK - 1;
    if (strncmp((const char *)text->items, UTF8_BYTE_ORDER_MARK, mark_size) == 0) {
        text->count -= mark_size;
        memmove(text->items, text->items + mark_size, text->count + 1);
    }
    return true;
}

static bool is_under_directory(const tw_path *canonical_path, const char *directory)
{
    tw_path root;
    if (tw_path_canonicalize(directory, &root))
        return false;
    size_t length = strcmp(root.text, "/") == 0 ? 0 : strlen(root.text);
    return strncmp(canonical_path->text, root.text, length) == 0 &&
           (canonical_path->text[length] == '/' || !canonical_path->text[length]);
}

static bool check_scope(const tw_asset_scope *scope, const tw_path *canonical_path, tw_error *error)
{
    char *scene_directory = tw_join_asset_path(scope->scene_path, ".");
    bool is_allowed = is_under_directory(canonical_path, scene_directory);
    free(scene_directory);
    for (size_t i = 0; i < scope->directories.count && !is_allowed; i++)
        is_allowed = is_under_directory(canonical_path, scope->directories.items[i]);
    char escaped[256];
    return is_allowed ||
           tw_fail(error, "it is outside the scene's directory: pass --asset-dir with a directory that contains %s",
                   tw_escape_text(canonical_path->text, escaped, sizeof escaped));
}

tw_asset_status tw_read_asset(const tw_asset_scope *scope, const char *path, bool is_text, tw_bytes *contents,
                              tw_error *error)
{
    tw_path canonical_path;
    tw_file_info info;
    int status = tw_path_canonicalize(path, &canonical_path);
    if (!status && !check_scope(scope, &canonical_path, error))
        return TW_ASSET_INVALID;
    if (!status)
        status = tw_path_get_info(canonical_path.text, &info);
    if (status || info.type != TW_FILE_REGULAR) {
        tw_fail(error, "%s (a mesh is a name under meshes, or a file relative to the scene's directory)",
                status ? strerror(status) : "it is not a regular file");
        return TW_ASSET_NOT_FOUND;
    }
    status = info.size > TW_MAX_MESH_FILE_BYTES ? EFBIG : read_file(canonical_path.text, info.size, contents);
    if (status == EFBIG)
        tw_fail(error, "it is larger than the limit of %d MiB", TW_MAX_MESH_FILE_BYTES >> 20);
    else if (status)
        tw_fail(error, "%s", strerror(status));
    else if (!is_text || normalize_text(contents, error))
        return TW_ASSET_OK;
    return TW_ASSET_INVALID;
}

char *tw_join_asset_path(const char *referrer, const char *name)
{
    const char *slash = referrer && name[0] != '/' ? strrchr(referrer, '/') : nullptr;
    tw_bytes path = {};
    tw_bytes_append_format(&path, "%.*s%s", slash ? (int)(slash + 1 - referrer) : 0, slash ? referrer : "", name);
    return (char *)path.items;
}

char *tw_decode_uri(const char *uri)
{
    char *decoded = tw_allocate(strlen(uri) + 1, 1);
    for (char *end = decoded; *uri; end++) {
        bool is_escape = uri[0] == '%' && isxdigit((uint8_t)uri[1]) && isxdigit((uint8_t)uri[2]);
        long byte = is_escape ? strtol((char[]){uri[1], uri[2], 0}, nullptr, 16) : 0;
        *end = (char)(byte ? byte : *uri);
        uri += byte ? 3 : 1;
    }
    return decoded;
}

// Leading zeros are decimal, as in a bearing of 030. Underscores may separate digits, as YAML 1.1 allows.
bool tw_parse_asset_number(const char *text, const char *decimal_marks, double *number)
{
    char localized[MAX_NUMBER_LENGTH + 1], *end, decimal_point = localeconv()->decimal_point[0];
    size_t length = 0;
    for (const char *c = text; *c; c++) {
        bool is_mark = (*c < '0' || *c > '9') && strchr(decimal_marks, *c);
        if (length == MAX_NUMBER_LENGTH || (*c == decimal_point && !is_mark))
            return false;
        if (!(*c == '_' && c > text && c[-1] >= '0' && c[-1] <= '9'))
            localized[length++] = is_mark ? decimal_point : *c;
    }
    localized[length] = 0;
    *number = strtod(localized, &end) + 0.0; // -0 becomes 0
    return end > localized && !end[strspn(end, " ")] && isfinite(*number);
}
