// Typed, range-checked values and mappings from a YAML document. The first error is kept, and from then on every value
// reads as omitted, so a caller reads straight through and checks `has_failed` only before expensive work.
#pragma once

#include "assets/yaml_document.h"
#include "scene/names.h"

typedef struct {
    const tw_scene *scene; // for its name
    tw_yaml_document document;
    tw_error *error;
    bool has_failed;
} tw_scene_reader;

typedef struct {
    tw_scene_reader *reader;
    const tw_yaml_node *node;    // null if it was omitted
    const char *name;            // for error messages
    tw_source_location location; // its own, or else its parent's
    uint32_t merge_rank; // 0 for a key written in its mapping. A merged key with a higher rank has lower precedence
} tw_value;

[[gnu::format(printf, 2, 3)]] void tw_reject(tw_value value, const char *format, ...);

// An empty value counts as omitted.
bool tw_is_given(tw_value value);
bool tw_has_type(tw_value value, tw_yaml_node_type type);
tw_value tw_require_value(tw_value value);

// Each returns `default_value` for an omitted value.
double tw_get_number(tw_value value, double default_value, double min, double max);
float tw_get_float(tw_value value, float default_value, float min, float max);
double tw_get_integer(tw_value value, double default_value, double min, double max);
double tw_get_angle(tw_value value, double default_value); // degrees
uint32_t tw_get_count(tw_value value, uint32_t default_value, uint32_t min, uint32_t max);
bool tw_get_bool(tw_value value, bool default_value);
size_t tw_get_enum(tw_value value, size_t default_value, const char *const *names, size_t count);
tw_texture tw_yaml_get_texture(tw_value value, tw_texture default_value);
tw_vec3 tw_get_vec3(tw_value value, tw_vec3 default_value, float min, float max);

// Omitted, these are the origin or the identity.
tw_point_xz tw_get_point_xz(tw_value value);
tw_point tw_get_point(tw_value value);
tw_quat tw_get_rotation(tw_value value);
// One factor or three, and 1 if omitted.
tw_vec3 tw_get_scale(tw_value value);

// These leave their result unchanged for an omitted value.
void tw_get_floats(tw_value value, float *numbers, uint32_t count, const char *syntax, float min, float max);
void tw_get_counts(tw_value value, uint32_t *x, uint32_t *z, uint32_t max);
void tw_get_colour(tw_value value, uint8_t colour[3]);
void tw_get_name(tw_value value, char name[TW_MAX_SCENE_NAME_LENGTH + 1]);
const char *tw_get_string(tw_value value); // or nullptr

// Whether it is one of the spellings of true and false.
bool tw_is_bool(tw_value value);

// The length of a list, and its entries, which must not be empty.
uint32_t tw_get_list_length(tw_value value, uint32_t max);
tw_value tw_get_entry(tw_value list, uint32_t index, const char *name);
// Whether it is a list of exactly `count` entries. `syntax`, such as "[x, z]", is for the error message.
bool tw_check_tuple(tw_value value, uint32_t count, const char *syntax);

constexpr int TW_MAX_YAML_KEYS = 64;

typedef struct {
    const tw_yaml_node *key, *value;
    const char *name;
    uint32_t merge_rank;
    bool is_requested;
} tw_field_pair;

// A mapping with its merge keys applied.
typedef struct {
    tw_value mapping_value;
    tw_field_pair pairs[TW_MAX_YAML_KEYS];
    uint32_t count;
    const char *requested_keys[TW_MAX_YAML_KEYS];
    uint32_t requested_count;
} tw_fields;

// Open the mapping, request every possible key once, and close it, which rejects the keys that were not requested.
tw_fields tw_fields_open(tw_value mapping);
tw_value tw_get_field(tw_fields *fields, const char *key);
void tw_fields_close(tw_fields *fields);

// For a value that is true, false or a mapping of settings. Returns whether it is enabled, as it is when omitted.
bool tw_fields_open_switch(tw_fields *fields, tw_value value);
// Merges another mapping's keys, with the lowest precedence.
void tw_fields_inherit(tw_fields *fields, tw_value mapping);

// For a mapping whose keys are the user's own names, which needs no closing.
tw_value tw_fields_get_key(const tw_fields *fields, uint32_t index);
tw_value tw_fields_get_value(const tw_fields *fields, uint32_t index);
uint32_t tw_fields_find(const tw_fields *fields, const char *name); // or `count`
tw_error_fragment tw_fields_suggest(const tw_fields *fields, const char *given);
// In braces, "density: 0,5" is the pair "density: 0" and a key "5". Rejects a key that arose that way.
void tw_reject_split_number(const tw_fields *fields, uint32_t index);

// Of values that exclude each other, the index of the one given, or `count`. An own key overrides a merged one.
size_t tw_select_exclusive(const tw_value *values, size_t count);
