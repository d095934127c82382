// The versioned serializer. One function describes a message by calling these in order, and both writes and reads it.
// Each tw_code_* takes the value to write, and returns the value written or read. docs/protocol.md has the encoding.
//
// A reader validates every value. After the first invalid one it returns only zeros, so the caller checks once.
//
// To add a field, put it in a map or at the end of a row, under `if (tw_has_version(codec, 2))`, with zero as its
// default: older readers skip it, and it reads as zero from older writers. Any other change needs a new
// TW_PROTOCOL_VERSION, and must continue to read the older encodings, because recordings hold them.
#pragma once

#include "core/array.h"
#include "core/geometry.h"

constexpr int TW_PROTOCOL_VERSION = 2;
constexpr int TW_MAX_MAP_KEYS = 64;

typedef struct {
    const uint8_t *data;
    size_t size;
} tw_span;

typedef enum { TW_SCOPE_MAP, TW_SCOPE_ROW, TW_SCOPE_ARRAY } tw_scope_type;

// An open MessagePack container. Only the macros below create one.
typedef struct tw_scope {
    struct tw_scope *parent;
    tw_scope_type type;
    uint32_t count;                     // entries written, keys found, or elements left to read
    uint32_t key_offset, header_offset; // in the output
    bool is_zero;                       // so is every value written to it
    tw_span rest;                       // the input that follows a map
    tw_span keys[TW_MAX_MAP_KEYS];      // each is followed by its value
} tw_scope;

typedef struct {
    tw_bytes *output;          // nullptr when reading
    tw_span input;             // what remains to be read
    int version;               // of the protocol. Zero means TW_PROTOCOL_VERSION
    const char *invalid_field; // the name of the first one
    tw_scope *scope;           // nullptr at the top level, where values are positional
    // Called for each field written, so that a test can compare docs/protocol.md with the code.
    void (*observe)(void *context, const char *name, const char *type);
    void *context;
} tw_codec;

static inline tw_span tw_span_from_bytes(tw_bytes bytes)
{
    return (tw_span){bytes.items, bytes.count};
}

// The first empties `output`, and the second keeps its contents.
tw_codec tw_begin_write(tw_bytes *output);
tw_codec tw_begin_append(tw_bytes *output);
tw_codec tw_begin_read(tw_span input);
// Returns true if every value was valid and no input remains.
bool tw_end_read(tw_codec *codec);

static inline bool tw_is_reading(const tw_codec *codec)
{
    return !codec->output;
}

static inline bool tw_has_version(const tw_codec *codec, int min_version)
{
    return (codec->version ? codec->version : TW_PROTOCOL_VERSION) >= min_version;
}

// Makes `name` the invalid field if `condition` is false.
void tw_require(tw_codec *codec, const char *name, bool condition);

uint64_t tw_code_u64(tw_codec *codec, const char *name, uint64_t value, uint64_t max);
int64_t tw_code_i64(tw_codec *codec, const char *name, int64_t value, int64_t max_magnitude);
bool tw_code_bool(tw_codec *codec, const char *name, bool value);
// These reject NaN and infinity.
float tw_code_float(tw_codec *codec, const char *name, float value);
double tw_code_double(tw_codec *codec, const char *name, double value, double max_magnitude);
tw_vec3 tw_code_vec3(tw_codec *codec, const char *name, tw_vec3 value);
// A reader's result points into its input.
tw_span tw_code_bin(tw_codec *codec, const char *name, tw_span value);
// An index below `limit`, or UINT32_MAX for none.
uint32_t tw_code_optional(tw_codec *codec, const char *name, uint32_t value, uint32_t limit);

// These work in place. `size` includes the terminator. A reader escapes unprintable bytes: see core/text.h.
void tw_code_text(tw_codec *codec, const char *name, char *text, size_t size);
void tw_code_lines(tw_codec *codec, const char *name, char *text, size_t size);
void tw_code_colour(tw_codec *codec, const char *name, uint8_t colour[3]);

// These name the field after the member. The first is for any unsigned or enumerated type.
#define TW_CODE_UINT(codec, owner, member, max) \
    ((owner)->member = (typeof((owner)->member))tw_code_u64((codec), #member, (owner)->member, (max)))
// NOLINTNEXTLINE(bugprone-assignment-in-if-condition): a condition on a field that has just been coded is intended
#define TW_CODE(type, codec, owner, member) ((owner)->member = tw_code_##type((codec), #member, (owner)->member))
#define TW_CODE_TEXT(codec, owner, member) tw_code_text((codec), #member, (owner)->member, sizeof(owner)->member)

// Each of the next four precedes a statement that codes a container's contents, and that must not return or break.
// Protocol 1 has no containers: there an array is its count and its items, and a map or a row is only its fields.

// Fields by name. A zero is not written, a missing key reads as zero, and an unknown key is skipped.
#define TW_IN_MAP(codec, name) TW_IN_SCOPE(codec, __COUNTER__, TW_SCOPE_MAP, name, nullptr, 0)
// Fields by position, for what is too frequent to carry names. Missing fields read as zero, and extra ones are skipped.
#define TW_IN_ROW(codec, name) TW_IN_SCOPE(codec, __COUNTER__, TW_SCOPE_ROW, name, nullptr, 0)
// Exactly `*count` values. A reader sets `*count`, to at most `max` and at most the number of bytes that remain.
#define TW_IN_ARRAY(codec, name, count, max) TW_IN_SCOPE(codec, __COUNTER__, TW_SCOPE_ARRAY, name, count, max)
// One value for each `item` of a TW_ARRAY, which a reader allocates and zeroes.
#define TW_CODE_EACH(item, codec, owner, member, max)                                                           \
    TW_IN_ARRAY (codec, #member, &(owner)->member.count, max)                                                   \
        for (auto(item) = (typeof((owner)->member.items))(tw_is_reading(codec) ? TW_ZERO_ITEMS((owner)->member) \
                                                                               : (owner)->member.items);        \
             (item) && (item) < (owner)->member.items + (owner)->member.count; (item)++)

#define TW_ZERO_ITEMS(array)           \
    (TW_RESERVE(array, (array).count), \
     (array).count ? __builtin_memset((array).items, 0, (array).count * sizeof *(array).items) : nullptr)
#define TW_IN_SCOPE(codec, unique, ...) TW_IN_NAMED_SCOPE(codec, unique, __VA_ARGS__)
#define TW_IN_NAMED_SCOPE(codec, unique, ...)                                                             \
    for (tw_scope scope_##unique, *open_##unique = tw_begin_scope((codec), &scope_##unique, __VA_ARGS__); \
         open_##unique; tw_end_scope(codec), open_##unique = nullptr)

tw_scope *tw_begin_scope(tw_codec *codec, tw_scope *scope, tw_scope_type type, const char *name, uint32_t *count,
                         uint32_t max);
void tw_end_scope(tw_codec *codec);
