#include "assets/yaml_reader.h"

#include <float.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "assets/asset_file.h"

constexpr int MAX_MERGED_MAPPINGS = 64;
constexpr float MIN_SCALE = 1e-6f;
constexpr float MAX_SCALE = 1e6f;
constexpr double MAX_ANGLE_DEGREES = 1e9;

void tw_reject(tw_value value, const char *format, ...)
{
    if (value.reader->has_failed)
        return;
    value.reader->has_failed = true;
    tw_error cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.text, sizeof cause.text, format, arguments);
    va_end(arguments);
    tw_scene_fail(value.reader->scene, value.location, value.reader->error, "%s", cause.text);
}

static void reject_comma(tw_value value, const char *written)
{
    tw_reject(value, "%s is %s, which is ambiguous: write decimals with a point, and thousands with no comma",
              value.name, tw_quote_text(written).text);
}

bool tw_is_given(tw_value value)
{
    return !value.reader->has_failed && value.node && value.node->type > TW_YAML_BLANK;
}

bool tw_has_type(tw_value value, tw_yaml_node_type type)
{
    return !value.reader->has_failed && value.node && value.node->type == type;
}

tw_value tw_require_value(tw_value value)
{
    if (!tw_is_given(value))
        tw_reject(value, "%s is required here", value.name);
    return value;
}

static const char *get_scalar_text(tw_value value)
{
    return tw_has_type(value, TW_YAML_SCALAR) ? tw_yaml_get_text(&value.reader->document, value.node) : "";
}

static void reject_type(tw_value value, const char *expected)
{
    tw_error_fragment quoted = tw_quote_text(get_scalar_text(value));
    const char *found = tw_has_type(value, TW_YAML_LIST) ? "a list" : quoted.text;
    tw_reject(value, "%s must be %s, not %s", value.name, expected,
              tw_has_type(value, TW_YAML_MAPPING) ? "a mapping" : found);
}

double tw_get_number(tw_value value, double default_value, double min, double max)
{
    if (!tw_is_given(value))
        return default_value;
    const char *text = get_scalar_text(value);
    double number;
    if (!tw_parse_asset_number(text, ".", &number)) {
        if (strchr(text, ',') && !text[strspn(text, "0123456789,.+- ")])
            reject_comma(value, text);
        reject_type(value, "a finite number");
    } else if (number < min || number > max) {
        tw_reject(value, "%s is %.10g, but must be from %.10g to %.10g", value.name, number, min, max);
    }
    return value.reader->has_failed ? default_value : number;
}

float tw_get_float(tw_value value, float default_value, float min, float max)
{
    // Compared as floats, so that 0.002 is not below 0.002f.
    double number = tw_get_number(value, default_value, -INFINITY, INFINITY);
    if (tw_is_given(value) && (fabs(number) > FLT_MAX || (float)number < min || (float)number > max))
        tw_reject(value, "%s is %.10g, but must be from %.7g to %.7g", value.name, number, min, max);
    return value.reader->has_failed ? default_value : (float)number;
}

double tw_get_integer(tw_value value, double default_value, double min, double max)
{
    double number = tw_get_number(value, default_value, min, max);
    if (number != floor(number))
        reject_type(value, "a whole number");
    return number;
}

uint32_t tw_get_count(tw_value value, uint32_t default_value, uint32_t min, uint32_t max)
{
    return (uint32_t)tw_get_integer(value, default_value, min, max);
}

double tw_get_angle(tw_value value, double default_value)
{
    return tw_get_number(value, default_value, -MAX_ANGLE_DEGREES, MAX_ANGLE_DEGREES);
}

// The names for true are at the odd indices.
static const char *const BOOL_NAMES[] = {"false", "true", "no", "yes", "off", "on"};

bool tw_is_bool(tw_value value)
{
    return tw_find_name(get_scalar_text(value), BOOL_NAMES, TW_COUNT(BOOL_NAMES)) < TW_COUNT(BOOL_NAMES);
}

bool tw_get_bool(tw_value value, bool default_value)
{
    if (tw_is_given(value) && !tw_is_bool(value))
        reject_type(value, "true or false");
    return tw_is_given(value) ? tw_find_name(get_scalar_text(value), BOOL_NAMES, TW_COUNT(BOOL_NAMES)) % 2
                              : default_value;
}

const char *tw_get_string(tw_value value)
{
    if (tw_is_given(value) && !tw_has_type(value, TW_YAML_SCALAR))
        reject_type(value, "a name");
    return tw_is_given(value) ? get_scalar_text(value) : nullptr;
}

size_t tw_get_enum(tw_value value, size_t default_value, const char *const *names, size_t count)
{
    const char *text = tw_get_string(value);
    if (!text)
        return default_value;
    size_t index = tw_find_name(get_scalar_text(value), names, count);
    if (index < count)
        return index;
    tw_reject(value, "unknown %s %s (%s)", value.name, tw_quote_text(text).text,
              tw_suggest_name(text, names, count).text);
    return default_value;
}

tw_texture tw_yaml_get_texture(tw_value value, tw_texture default_value)
{
    return (tw_texture)tw_get_enum(value, default_value, tw_texture_names, TW_TEXTURE_COUNT);
}

void tw_get_name(tw_value value, char name[TW_MAX_SCENE_NAME_LENGTH + 1])
{
    const char *text = tw_get_string(value);
    if (text && strlen(text) > TW_MAX_SCENE_NAME_LENGTH)
        tw_reject(value, "%s is longer than the limit of %d bytes", tw_quote_text(text).text, TW_MAX_SCENE_NAME_LENGTH);
    else if (text)
        memcpy(name, text, strlen(text) + 1);
}

uint32_t tw_get_list_length(tw_value value, uint32_t max)
{
    if (tw_is_given(value) && !tw_has_type(value, TW_YAML_LIST))
        reject_type(value, "a list, with each entry after a \"- \" or all of them in [ ]");
    if (tw_is_given(value) && value.node->count > max)
        tw_reject(value, "%s has %u entries, more than the limit of %u", value.name, (unsigned)value.node->count, max);
    return tw_is_given(value) ? value.node->count : 0;
}

tw_value tw_get_entry(tw_value list, uint32_t index, const char *name)
{
    const tw_yaml_node *node = tw_yaml_get_child(&list.reader->document, list.node, index);
    tw_value entry = {.reader = list.reader, .node = node, .name = name, .location = node->location};
    if (!tw_is_given(entry))
        tw_reject(entry, "entry %u of %s is empty: fill it in or remove it", index + 1, list.name);
    return entry;
}

bool tw_check_tuple(tw_value value, uint32_t count, const char *syntax)
{
    if (tw_is_given(value) && !tw_has_type(value, TW_YAML_LIST))
        reject_type(value, syntax);
    if (tw_is_given(value) && value.node->count != count)
        tw_reject(value, "%s must be %u numbers, %s, but has %u%s", value.name, count, syntax,
                  (unsigned)value.node->count,
                  value.node->count > count ? " (write decimals with a point, not a comma)" : "");
    return tw_is_given(value);
}

void tw_get_floats(tw_value value, float *numbers, uint32_t count, const char *syntax, float min, float max)
{
    if (tw_check_tuple(value, count, syntax))
        for (uint32_t i = 0; i < count; i++)
            numbers[i] = tw_get_float(tw_get_entry(value, i, value.name), numbers[i], min, max);
}

void tw_get_counts(tw_value value, uint32_t *x, uint32_t *z, uint32_t max)
{
    if (!tw_check_tuple(value, 2, "[along x, along z]"))
        return;
    *x = tw_get_count(tw_get_entry(value, 0, value.name), *x, 1, max);
    *z = tw_get_count(tw_get_entry(value, 1, value.name), *z, 1, max);
}

tw_vec3 tw_get_vec3(tw_value value, tw_vec3 default_value, float min, float max)
{
    float v[3] = {default_value.x, default_value.y, default_value.z};
    tw_get_floats(value, v, 3, "[x, y, z]", min, max);
    return (tw_vec3){v[0], v[1], v[2]};
}

tw_vec3 tw_get_scale(tw_value value)
{
    if (tw_has_type(value, TW_YAML_LIST))
        return tw_get_vec3(value, (tw_vec3){1, 1, 1}, MIN_SCALE, MAX_SCALE);
    float factor = tw_get_float(value, 1, MIN_SCALE, MAX_SCALE);
    return (tw_vec3){factor, factor, factor};
}

static void read_coordinates(tw_value value, uint32_t count, const char *syntax, double *coordinates)
{
    if (tw_check_tuple(value, count, syntax))
        for (uint32_t i = 0; i < count; i++)
            coordinates[i] =
                tw_get_number(tw_get_entry(value, i, value.name), 0, -TW_MAX_COORDINATE, TW_MAX_COORDINATE);
}

tw_point_xz tw_get_point_xz(tw_value value)
{
    double coordinates[2] = {};
    read_coordinates(value, 2, "[x, z]", coordinates);
    return (tw_point_xz){coordinates[0], coordinates[1]};
}

tw_point tw_get_point(tw_value value)
{
    double coordinates[3] = {};
    read_coordinates(value, 3, "[x, y, z]", coordinates);
    return (tw_point){coordinates[0], coordinates[1], coordinates[2]};
}

tw_quat tw_get_rotation(tw_value value)
{
    tw_quat rotation = TW_QUAT_IDENTITY;
    if (!tw_check_tuple(value, 3, "degrees about [x, y, z]"))
        return rotation;
    for (uint32_t axis = 0; axis < 3; axis++) {
        double half_turns = tw_get_angle(tw_get_entry(value, axis, value.name), 0) / 720;
        float axis_sine[3] = {};
        axis_sine[axis] = (float)tw_sin_turns(half_turns);
        rotation = tw_quat_multiply(
            (tw_quat){axis_sine[0], axis_sine[1], axis_sine[2], (float)tw_cos_turns(half_turns)}, rotation);
    }
    return tw_quat_normalize(rotation);
}

void tw_get_colour(tw_value value, uint8_t colour[3])
{
    const char *text = get_scalar_text(value);
    if (tw_has_type(value, TW_YAML_BLANK)) {
        tw_reject(value,
                  "%s has no value: put the colour in quotes, as in \"#3080c0\", since a bare # begins a comment",
                  value.name);
    } else if (text[0] == '#' && strlen(text) == 7 && strspn(text + 1, "0123456789abcdefABCDEF") == 6) {
        unsigned long bits = strtoul(text + 1, nullptr, 16);
        for (int i = 0; i < 3; i++)
            colour[i] = (uint8_t)(bits >> (16 - 8 * i));
    } else if (tw_check_tuple(value, 3, "\"#rrggbb\" or [red, green, blue] from 0 to 255")) {
        for (uint32_t i = 0; i < 3; i++)
            colour[i] = (uint8_t)tw_get_count(tw_get_entry(value, i, value.name), 0, 0, 255);
    }
}

static tw_value make_value(const tw_fields *fields, const tw_yaml_node *node, const char *name, uint32_t merge_rank)
{
    return (tw_value){fields->mapping_value.reader, node, name, node->location, merge_rank};
}

tw_value tw_fields_get_key(const tw_fields *fields, uint32_t index)
{
    return make_value(fields, fields->pairs[index].key, "a key", fields->pairs[index].merge_rank);
}

tw_value tw_fields_get_value(const tw_fields *fields, uint32_t index)
{
    return make_value(fields, fields->pairs[index].value, fields->pairs[index].name, fields->pairs[index].merge_rank);
}

uint32_t tw_fields_find(const tw_fields *fields, const char *name)
{
    uint32_t index = 0;
    while (index < fields->count &&
           (fields->pairs[index].name[0] != name[0] || strcmp(fields->pairs[index].name, name) != 0))
        index++;
    return index;
}

static void add_pair(tw_fields *fields, tw_value key, const char *name, const tw_yaml_node *value)
{
    if (tw_fields_find(fields, name) < fields->count)
        return; // a merge never overrides
    if (fields->count == TW_MAX_YAML_KEYS) {
        tw_reject(key, "%s has more than the limit of %d keys", fields->mapping_value.name, TW_MAX_YAML_KEYS);
        return;
    }
    fields->pairs[fields->count++] = (tw_field_pair){key.node, value, name, key.merge_rank, false};
}

static void reject_duplicate_key(tw_value key, const char *name, const tw_yaml_node *mapping, uint32_t index)
{
    const tw_yaml_document *document = &key.reader->document;
    for (uint32_t i = 0; i < index; i += 2) {
        const tw_yaml_node *earlier = tw_yaml_get_child(document, mapping, i);
        if (strcmp(tw_yaml_get_text(document, earlier), name) == 0)
            tw_reject(key, "the key %s is given twice (first on line %u): keep one", tw_quote_text(name).text,
                      earlier->location.line);
    }
}

// Own keys first, then each merged mapping in turn, which is YAML's order of precedence.
static void collect_pairs(tw_fields *fields, tw_value mapping, uint32_t *merged_count)
{
    if (tw_is_given(mapping) && !tw_has_type(mapping, TW_YAML_MAPPING))
        reject_type(mapping, "a mapping of \"key: value\" pairs");
    const tw_yaml_document *document = &mapping.reader->document;
    tw_value merge = {.reader = mapping.reader};
    for (uint32_t i = 0; tw_is_given(mapping) && i < mapping.node->count; i += 2) {
        tw_value key = make_value(fields, tw_yaml_get_child(document, mapping.node, i), "a key", mapping.merge_rank);
        const tw_yaml_node *value = tw_yaml_get_child(document, mapping.node, i + 1);
        const char *name = tw_get_string(tw_require_value(key));
        if (!name)
            return;
        reject_duplicate_key(key, name, mapping.node, i);
        if (strcmp(name, "<<") == 0)
            merge = make_value(fields, value, "what << merges", mapping.merge_rank + 1);
        else
            add_pair(fields, key, name, value);
    }
    bool is_list = tw_has_type(merge, TW_YAML_LIST);
    for (uint32_t i = 0; tw_is_given(merge) && i < (is_list ? merge.node->count : 1u); i++) {
        tw_value source = is_list ? tw_get_entry(merge, i, merge.name) : merge;
        source.merge_rank = ++*merged_count;
        if (*merged_count > MAX_MERGED_MAPPINGS)
            tw_reject(merge, "%s merges more than the limit of %d mappings", fields->mapping_value.name,
                      MAX_MERGED_MAPPINGS);
        collect_pairs(fields, source, merged_count);
    }
}

tw_fields tw_fields_open(tw_value mapping)
{
    tw_fields fields; // not zeroed, since it is large and is opened for every body
    mapping.merge_rank = 0;
    fields.mapping_value = mapping;
    fields.count = fields.requested_count = 0;
    collect_pairs(&fields, mapping, &(uint32_t){});
    if (mapping.reader->has_failed)
        fields.count = 0;
    return fields;
}

bool tw_fields_open_switch(tw_fields *fields, tw_value value)
{
    bool is_on = true;
    if (!tw_has_type(value, TW_YAML_MAPPING)) {
        if (tw_is_given(value) && !tw_is_bool(value))
            tw_reject(value, "%s must be false, true or a mapping of its settings", value.name);
        is_on = tw_get_bool(value, true);
        value.node = nullptr;
    }
    *fields = tw_fields_open(value);
    return is_on;
}

void tw_fields_inherit(tw_fields *fields, tw_value mapping)
{
    uint32_t merged_count = 0, first = fields->count;
    mapping.merge_rank = 0;
    collect_pairs(fields, mapping, &merged_count);
    for (uint32_t i = first; i < fields->count; i++)
        fields->pairs[i].merge_rank += MAX_MERGED_MAPPINGS + 1;
}

tw_error_fragment tw_fields_suggest(const tw_fields *fields, const char *given)
{
    const char *names[TW_MAX_YAML_KEYS];
    for (uint32_t i = 0; i < fields->count; i++)
        names[i] = fields->pairs[i].name;
    return tw_suggest_name(given, names, fields->count);
}

tw_value tw_get_field(tw_fields *fields, const char *key)
{
    TW_ASSERT(fields->requested_count < TW_MAX_YAML_KEYS);
    fields->requested_keys[fields->requested_count++] = key;
    uint32_t index = tw_fields_find(fields, key);
    if (index == fields->count)
        return (tw_value){
            .reader = fields->mapping_value.reader, .name = key, .location = fields->mapping_value.location};
    fields->pairs[index].is_requested = true;
    return tw_fields_get_value(fields, index);
}

void tw_reject_split_number(const tw_fields *fields, uint32_t index)
{
    tw_value key = tw_fields_get_key(fields, index);
    const char *name = fields->pairs[index].name;
    const tw_yaml_node *previous = index ? fields->pairs[index - 1].value : nullptr;
    if (previous && previous->type == TW_YAML_SCALAR && name[0] >= '0' && name[0] <= '9' &&
        fields->pairs[index].value->type != TW_YAML_SCALAR) {
        tw_error joined;
        tw_fail(&joined, "%.60s,%.60s", tw_yaml_get_text(&key.reader->document, previous), name);
        key.name = fields->pairs[index - 1].name;
        key.location = previous->location;
        reject_comma(key, joined.text);
    }
}

void tw_fields_close(tw_fields *fields)
{
    for (uint32_t i = 0; i < fields->count; i++) {
        if (fields->pairs[i].is_requested)
            continue;
        // A misspelt key is the likely cause of any error since the mapping was opened, so it is reported instead.
        fields->mapping_value.reader->has_failed = false;
        const char *name = fields->pairs[i].name;
        tw_error_fragment suggestion = tw_suggest_name(name, fields->requested_keys, fields->requested_count);
        tw_reject_split_number(fields, i);
        tw_reject(tw_fields_get_key(fields, i), "unknown key %s in %s (%s)", tw_quote_text(name).text,
                  fields->mapping_value.name, strchr(name, ':') ? "put a space after the colon" : suggestion.text);
        return;
    }
}

size_t tw_select_exclusive(const tw_value *values, size_t count)
{
    size_t chosen = count;
    for (size_t i = 0; i < count; i++)
        if (tw_is_given(values[i]) && (chosen == count || values[i].merge_rank < values[chosen].merge_rank))
            chosen = i;
    for (size_t i = chosen + 1; i < count; i++)
        if (tw_is_given(values[i]) && values[i].merge_rank == values[chosen].merge_rank)
            tw_reject(values[i], "%s and %s are both given: keep one", values[chosen].name, values[i].name);
    return chosen;
}
