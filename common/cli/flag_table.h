// The tables that describe a command line, and the readers of flag values. flags.h has an example.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "core/error.h"

typedef struct tw_flag tw_flag;

// Reads `text` into `field`. The error states the expected form; the caller adds the flag's name and `text`.
typedef bool tw_flag_reader(const tw_flag *flag, const char *text, void *field, tw_error *error);

struct tw_flag {
    const char *name;  // without dashes. nullptr ends a table
    const char *value; // what help calls its value; nullptr for a switch; "a|b|c" for a choice
    const char *help;
    tw_flag_reader *read;
    size_t offset;
    double min, max;
};

tw_flag_reader tw_read_switch, tw_read_integer, tw_read_number, tw_read_text, tw_read_choice, tw_read_directory;

constexpr size_t TW_MAX_FLAG_DIRECTORIES = 64;

// The values of a repeatable flag that names existing directories.
typedef struct {
    const char *items[TW_MAX_FLAG_DIRECTORIES];
    size_t count;
} tw_directory_list;

// The end of a tw_flag's initialiser. A field of the wrong type does not compile.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define TW_FIELD(type, field, field_type) .offset = _Generic(((type *)0)->field, field_type: offsetof(type, field))
// NOLINTEND(bugprone-macro-parentheses)
#define TW_SWITCH(type, field) .read = tw_read_switch, TW_FIELD(type, field, bool)
#define TW_TEXT(type, field) .read = tw_read_text, TW_FIELD(type, field, const char *)
#define TW_CHOICE(type, field) .read = tw_read_choice, TW_FIELD(type, field, int) // its index in `value`
#define TW_DIRECTORIES(type, field) .read = tw_read_directory, TW_FIELD(type, field, tw_directory_list)
#define TW_INTEGER(type, field, low, high) \
    .read = tw_read_integer, TW_FIELD(type, field, int64_t), .min = (low), .max = (high)
#define TW_NUMBER(type, field, low, high) \
    .read = tw_read_number, TW_FIELD(type, field, double), .min = (low), .max = (high)
#define TW_CUSTOM(type, field, reader) .read = (reader), .offset = offsetof(type, field)

typedef struct {
    const char *title;
    const tw_flag *flags; // nullptr ends a table
    size_t offset;        // within the program's options, of the struct that the flags' offsets refer to
    uint32_t commands;    // bit N is set if command N takes these flags. 0: every command
} tw_flag_group;

constexpr int TW_MAX_ARGUMENTS = 256;

typedef struct {
    const char *name;      // "" for what runs when no command is named. nullptr ends a table
    const char *arguments; // as help shows them
    const char *help;
    int min_arguments, max_arguments;
} tw_subcommand;

typedef struct {
    const char *name;
    const char *summary; // one line, with no capital or full stop
    const tw_subcommand *commands;
    const tw_flag_group *groups;
} tw_program;

// All of `text` must be a finite decimal number from `min` to `max`.
[[nodiscard]] bool tw_parse_integer(const char *text, int64_t min, int64_t max, int64_t *value, tw_error *error);
[[nodiscard]] bool tw_parse_number(const char *text, double min, double max, double *value, tw_error *error);

typedef struct {
    char text[64];
} tw_variable_name;
tw_variable_name tw_flag_get_variable(const tw_flag *flag);
static inline bool tw_flag_group_applies(const tw_flag_group *group, int command)
{
    return !group->commands || (group->commands >> command & 1);
}
