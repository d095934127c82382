#include "cli/flag_table.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "core/array.h"
#include "platform/file.h"

tw_variable_name tw_flag_get_variable(const tw_flag *flag)
{
    tw_variable_name name;
    snprintf(name.text, sizeof name.text, "TIDEWIRE_%s", flag->name);
    for (char *character = name.text; *character; character++)
        *character = *character == '-' ? '_' : (char)toupper(*character);
    return name;
}

static bool has_only(const char *text, const char *characters)
{
    return *text && !text[strspn(text, characters)];
}

bool tw_parse_integer(const char *text, int64_t min, int64_t max, int64_t *value, tw_error *error)
{
    char *end;
    errno = 0;
    long long parsed = strtoll(text, &end, 10);
    if (!has_only(text, "+-0123456789") || *end || errno || parsed < min || parsed > max)
        return tw_fail(error, "expected a whole number from %lld to %lld", (long long)min, (long long)max);
    *value = parsed;
    return true;
}

bool tw_parse_number(const char *text, double min, double max, double *value, tw_error *error)
{
    char *end;
    double parsed = strtod(text, &end);
    if (!has_only(text, "+-.0123456789eE") || *end || !(parsed >= min && parsed <= max))
        return tw_fail(error, "expected a number from %.15g to %.15g", min, max);
    *value = parsed;
    return true;
}

bool tw_read_integer(const tw_flag *flag, const char *text, void *field, tw_error *error)
{
    int64_t max = flag->max >= 0x1p63 ? INT64_MAX : (int64_t)flag->max;
    return tw_parse_integer(text, (int64_t)flag->min, max, field, error);
}

bool tw_read_number(const tw_flag *flag, const char *text, void *field, tw_error *error)
{
    return tw_parse_number(text, flag->min, flag->max, field, error);
}

bool tw_read_switch(const tw_flag *, const char *text, void *field, tw_error *error)
{
    static const char *const words[] = {"0", "1", "false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; i < TW_COUNT(words); i++)
        if (strcasecmp(text, words[i]) == 0) {
            *(bool *)field = i % 2;
            return true;
        }
    return tw_fail(error, "expected true or false");
}

bool tw_read_text(const tw_flag *flag, const char *text, void *field, tw_error *error)
{
    if (!*text)
        return tw_fail(error, "expected %s", flag->value);
    *(const char **)field = text;
    return true;
}

bool tw_read_directory(const tw_flag *, const char *text, void *field, tw_error *error)
{
    tw_directory_list *list = field;
    tw_file_info info;
    int status = tw_path_get_info(text, &info);
    if (status || info.type != TW_FILE_DIRECTORY)
        return tw_fail(error, "expected a directory: %s", strerror(status ? status : ENOTDIR));
    if (list->count == TW_MAX_FLAG_DIRECTORIES)
        return tw_fail(error, "expected at most %zu directories", TW_MAX_FLAG_DIRECTORIES);
    list->items[list->count++] = text;
    return true;
}

bool tw_read_choice(const tw_flag *flag, const char *text, void *field, tw_error *error)
{
    const char *choice = flag->value;
    for (int index = 0; *choice; index++) {
        size_t length = strcspn(choice, "|");
        if (length == strlen(text) && memcmp(choice, text, length) == 0) {
            *(int *)field = index;
            return true;
        }
        choice += length + (choice[length] == '|');
    }
    return tw_fail(error, "expected one of %s", flag->value);
}
