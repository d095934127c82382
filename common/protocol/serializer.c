#include "protocol/serializer.h"

#include <float.h>
#include <msgpack.h>
#include <string.h>

#include "core/assert.h"
#include "core/text.h"

static constexpr size_t MAX_TEXT_BYTES = 1024;
// The first byte of a container with up to 15 entries, and of one with a 16-bit count. A 32-bit count adds 1.
enum : uint8_t { FIXMAP = 0x80, FIXARRAY = 0x90, ARRAY16 = 0xdc, MAP16 = 0xde };

tw_codec tw_begin_append(tw_bytes *output)
{
    TW_ASSERT(output);
    return (tw_codec){.output = output};
}

tw_codec tw_begin_write(tw_bytes *output)
{
    output->count = 0;
    return tw_begin_append(output);
}

tw_codec tw_begin_read(tw_span input)
{
    return (tw_codec){.input = input};
}

bool tw_end_read(tw_codec *codec)
{
    TW_ASSERT(!codec->scope);
    tw_require(codec, "length", !codec->input.size);
    return !codec->invalid_field;
}

void tw_require(tw_codec *codec, const char *name, bool condition)
{
    if (!condition && !codec->invalid_field)
        codec->invalid_field = name;
}

// Returns false if a reader must return zero. A writer is not validated.
static bool validate(tw_codec *codec, const char *name, bool condition)
{
    tw_require(codec, name, condition || codec->output);
    return codec->output || !codec->invalid_field;
}

static int append_output(void *output, const char *data, size_t size)
{
    tw_bytes_append(output, data, size);
    return 0;
}

// Returns the offset at which the entry begins.
static uint32_t write_key(tw_codec *codec, const char *name)
{
    uint32_t offset = codec->output->count;
    if (codec->scope && codec->scope->type == TW_SCOPE_MAP)
        msgpack_pack_str_with_body(&(msgpack_packer){codec->output, append_output}, name, strlen(name));
    return offset;
}

static void commit_entry(tw_codec *codec, uint32_t key_offset, bool is_zero)
{
    tw_scope *scope = codec->scope;
    if (!scope)
        return;
    scope->is_zero &= is_zero;
    if (scope->type == TW_SCOPE_MAP && is_zero)
        codec->output->count = key_offset;
    else
        scope->count++;
}

// Consumes the header of a container of this type, or returns false if `input` does not begin with one.
static bool read_header(tw_span *input, bool is_map, uint32_t *count)
{
    uint8_t first = input->size ? input->data[0] : 0;
    bool is_short = (first & 0xf0) == (is_map ? FIXMAP : FIXARRAY);
    size_t size = is_short ? 1 : first & 1 ? 5 : 3;
    if ((!is_short && (first & 0xfe) != (is_map ? MAP16 : ARRAY16)) || size > input->size)
        return false;
    *count = is_short ? first & 0x0f : 0;
    for (size_t i = 1; i < size; i++)
        *count = *count << 8 | input->data[i];
    *input = (tw_span){input->data + size, input->size - size};
    return true;
}

// msgpack_unpack allocates for whatever count a container claims, so it is only ever given a scalar.
static bool read_scalar(tw_span *input, msgpack_object *value)
{
    if (!input->size || (input->data[0] & 0xe0) == FIXMAP || (input->data[0] & 0xfc) == ARRAY16)
        return false;
    msgpack_zone unused = {};
    size_t size = 0;
    if (msgpack_unpack((const char *)input->data, input->size, &size, &unused, value) <= MSGPACK_UNPACK_CONTINUE)
        return false;
    *input = (tw_span){input->data + size, input->size - size};
    return true;
}

// Not recursive, so the depth of nesting needs no limit.
static bool skip_values(tw_span *input, uint64_t value_count)
{
    for (uint32_t count; value_count; value_count--) {
        if (read_header(input, true, &count))
            value_count += 2 * (uint64_t)count;
        else if (read_header(input, false, &count))
            value_count += count;
        else if (!read_scalar(input, &(msgpack_object){}))
            return false;
    }
    return true;
}

// Moves the input to the field's value. Returns false if it is absent.
static bool seek_field(tw_codec *codec, const char *name)
{
    tw_scope *scope = codec->scope;
    if (codec->invalid_field || !scope)
        return !codec->invalid_field;
    if (scope->type != TW_SCOPE_MAP && scope->count) {
        scope->count--;
        return true;
    }
    size_t length = strlen(name);
    for (const tw_span *key = scope->keys; key < scope->keys + scope->count; key++) {
        if (key->size == length && !memcmp(key->data, name, length)) {
            codec->input = (tw_span){key->data + length, (size_t)(scope->rest.data - key->data) - length};
            return true;
        }
    }
    return false;
}

static bool index_keys(tw_span *input, tw_scope *scope)
{
    for (uint32_t i = 0; i < scope->count; i++) {
        msgpack_object key;
        if (i == TW_MAX_MAP_KEYS || !read_scalar(input, &key) || key.type != MSGPACK_OBJECT_STR)
            return false;
        scope->keys[i] = (tw_span){(const uint8_t *)key.via.str.ptr, key.via.str.size};
        if (!skip_values(input, 1))
            return false;
    }
    return true;
}

tw_scope *tw_begin_scope(tw_codec *codec, tw_scope *scope, tw_scope_type type, const char *name, uint32_t *count,
                         uint32_t max)
{
    if (!tw_has_version(codec, 2)) {
        if (count)
            *count = (uint32_t)tw_code_u64(codec, name, *count, TW_MIN(max, codec->input.size));
        return scope;
    }
    scope->type = type;
    scope->count = 0;
    if (codec->output) {
        if (count && codec->observe)
            codec->observe(codec->context, name, "array");
        scope->key_offset = write_key(codec, name);
        scope->header_offset = codec->output->count;
        scope->is_zero = !count || !*count;
        TW_PUSH(*codec->output, 0); // tw_end_scope writes the header, and widens it if necessary
    } else {
        if (seek_field(codec, name))
            tw_require(codec, name,
                       read_header(&codec->input, type == TW_SCOPE_MAP, &scope->count) &&
                           (type != TW_SCOPE_MAP || index_keys(&codec->input, scope)) &&
                           (!count || scope->count <= TW_MIN(max, codec->input.size)));
        scope->rest = codec->input;
        if (count)
            *count = codec->invalid_field ? 0 : scope->count;
    }
    scope->parent = codec->scope;
    return codec->scope = scope;
}

static void write_header(tw_bytes *output, const tw_scope *scope)
{
    bool is_map = scope->type == TW_SCOPE_MAP;
    TW_ASSERT(!is_map || scope->count <= TW_MAX_MAP_KEYS);
    uint32_t count_size = scope->count < 16 ? 0 : scope->count <= UINT16_MAX ? 2 : 4;
    TW_RESERVE(*output, output->count + count_size);
    uint8_t *header = output->items + scope->header_offset;
    memmove(header + 1 + count_size, header + 1, output->count - scope->header_offset - 1);
    output->count += count_size;
    header[0] = (uint8_t)(count_size ? (is_map ? MAP16 : ARRAY16) + count_size / 4
                                     : (is_map ? FIXMAP : FIXARRAY) + scope->count);
    for (uint32_t i = 1; i <= count_size; i++)
        header[i] = (uint8_t)(scope->count >> 8 * (count_size - i));
}

void tw_end_scope(tw_codec *codec)
{
    const tw_scope *scope = codec->scope;
    if (!scope)
        return;
    codec->scope = scope->parent;
    if (codec->output) {
        write_header(codec->output, scope);
        commit_entry(codec, scope->key_offset, scope->is_zero);
    } else if (scope->type == TW_SCOPE_MAP) {
        codec->input = scope->rest;
    } else if (!codec->invalid_field) {
        tw_require(codec, "length", skip_values(&codec->input, scope->count));
    }
}

// Returns `value` to a writer. A reader gets zero, with the type of `value`, if the field is absent or unreadable.
static inline msgpack_object code_scalar(tw_codec *codec, const char *name, const char *type_name, msgpack_object value,
                                         bool is_zero)
{
    if (codec->output) {
        if (codec->observe)
            codec->observe(codec->context, name, type_name);
        uint32_t key_offset = write_key(codec, name);
        msgpack_pack_object(&(msgpack_packer){codec->output, append_output}, value);
        commit_entry(codec, key_offset, is_zero);
        return value;
    }
    msgpack_object result;
    if (seek_field(codec, name) && validate(codec, name, read_scalar(&codec->input, &result)))
        return result;
    return (msgpack_object){value.type, .via.str = {}};
}

uint64_t tw_code_u64(tw_codec *codec, const char *name, uint64_t value, uint64_t max)
{
    msgpack_object object = {MSGPACK_OBJECT_POSITIVE_INTEGER, .via.u64 = value};
    object = code_scalar(codec, name, "uint", object, !value);
    bool is_valid = object.type == MSGPACK_OBJECT_POSITIVE_INTEGER && object.via.u64 <= max;
    return validate(codec, name, is_valid) ? object.via.u64 : 0;
}

int64_t tw_code_i64(tw_codec *codec, const char *name, int64_t value, int64_t max_magnitude)
{
    msgpack_object object = {MSGPACK_OBJECT_NEGATIVE_INTEGER, .via.i64 = value};
    object = code_scalar(codec, name, "int", object, !value);
    bool is_valid = (object.type == MSGPACK_OBJECT_POSITIVE_INTEGER && object.via.u64 <= (uint64_t)max_magnitude) ||
                    (object.type == MSGPACK_OBJECT_NEGATIVE_INTEGER && object.via.i64 >= -max_magnitude - 1);
    return validate(codec, name, is_valid) ? object.via.i64 : 0;
}

bool tw_code_bool(tw_codec *codec, const char *name, bool value)
{
    msgpack_object object = {MSGPACK_OBJECT_BOOLEAN, .via.boolean = value};
    object = code_scalar(codec, name, "bool", object, !value);
    return validate(codec, name, object.type == MSGPACK_OBJECT_BOOLEAN) && object.via.boolean;
}

static double code_real(tw_codec *codec, const char *name, msgpack_object_type type, double value, double max_magnitude)
{
    msgpack_object object = code_scalar(codec, name, type == MSGPACK_OBJECT_FLOAT32 ? "float32" : "float64",
                                        (msgpack_object){type, .via.f64 = value}, value == 0 && !signbit(value));
    return validate(codec, name, object.type == type && fabs(object.via.f64) <= max_magnitude) ? object.via.f64 : 0;
}

float tw_code_float(tw_codec *codec, const char *name, float value)
{
    return (float)code_real(codec, name, MSGPACK_OBJECT_FLOAT32, value, FLT_MAX);
}

double tw_code_double(tw_codec *codec, const char *name, double value, double max_magnitude)
{
    return code_real(codec, name, MSGPACK_OBJECT_FLOAT64, value, max_magnitude);
}

tw_vec3 tw_code_vec3(tw_codec *codec, const char *name, tw_vec3 value)
{
    TW_IN_ROW (codec, name) {
        value.x = tw_code_float(codec, name, value.x);
        value.y = tw_code_float(codec, name, value.y);
        value.z = tw_code_float(codec, name, value.z);
    }
    return value;
}

tw_span tw_code_bin(tw_codec *codec, const char *name, tw_span value)
{
    TW_ASSERT(value.size <= UINT32_MAX);
    msgpack_object object = {MSGPACK_OBJECT_BIN, .via.bin = {(uint32_t)value.size, (const char *)value.data}};
    object = code_scalar(codec, name, "bin", object, !value.size);
    return validate(codec, name, object.type == MSGPACK_OBJECT_BIN)
               ? (tw_span){(const uint8_t *)object.via.bin.ptr, object.via.bin.size}
               : (tw_span){};
}

uint32_t tw_code_optional(tw_codec *codec, const char *name, uint32_t value, uint32_t limit)
{
    return (uint32_t)tw_code_u64(codec, name, (uint32_t)(value + 1), limit) - 1;
}

// A reader gets the unescaped text in `raw`.
static void code_string(tw_codec *codec, const char *name, const char *text, size_t size, char raw[MAX_TEXT_BYTES])
{
    TW_ASSERT(size > 0 && size <= MAX_TEXT_BYTES);
    uint32_t length = 0;
    while (codec->output && length < size - 1 && text[length])
        length++;
    msgpack_object object = {MSGPACK_OBJECT_STR, .via.str = {length, text}};
    object = code_scalar(codec, name, "str", object, !length);
    length = validate(codec, name, object.type == MSGPACK_OBJECT_STR && object.via.str.size < size)
                 ? object.via.str.size
                 : 0;
    if (length)
        memcpy(raw, object.via.str.ptr, length);
    raw[length] = 0;
}

void tw_code_text(tw_codec *codec, const char *name, char *text, size_t size)
{
    char raw[MAX_TEXT_BYTES];
    code_string(codec, name, text, size, raw);
    if (tw_is_reading(codec))
        tw_escape_text(raw, text, size);
}

void tw_code_lines(tw_codec *codec, const char *name, char *text, size_t size)
{
    char raw[MAX_TEXT_BYTES];
    code_string(codec, name, text, size, raw);
    size_t length = 0;
    for (char *line = raw; tw_is_reading(codec); text[length++] = '\n') {
        char *newline = strchr(line, '\n');
        if (newline)
            *newline = 0;
        length += strlen(tw_escape_text(line, text + length, size - length));
        if (!newline || length + 1 == size)
            return;
        line = newline + 1;
    }
}

void tw_code_colour(tw_codec *codec, const char *name, uint8_t colour[3])
{
    uint64_t packed = tw_code_u64(codec, name, (uint32_t)(colour[0] << 16 | colour[1] << 8 | colour[2]), 0xffffff);
    for (int i = 0; i < 3; i++)
        colour[i] = (uint8_t)(packed >> (16 - 8 * i));
}
