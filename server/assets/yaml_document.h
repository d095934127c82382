// YAML text as a compact tree, checked against limits while it is parsed. libyaml's own tree has no limits, and takes
// ten times the memory.
#pragma once

#include "core/assert.h"
#include "scene/scene.h"

constexpr int TW_MAX_YAML_DEPTH = 32;
constexpr int TW_MAX_YAML_LIST_LENGTH = 250000;
constexpr int TW_MAX_YAML_ANCHORS = 250000;
constexpr int TW_MAX_YAML_VALUES = 5000000;           // keys, scalars, lists and mappings as written
constexpr int TW_MAX_YAML_EXPANDED_VALUES = 10000000; // the same, with aliases expanded
constexpr int TW_MAX_YAML_SCALAR_LENGTH = 4096;

typedef enum {
    TW_YAML_NULL,
    TW_YAML_BLANK, // nothing at all, or only a comment
    TW_YAML_SCALAR,
    TW_YAML_LIST,
    TW_YAML_MAPPING,
} tw_yaml_node_type;

typedef struct {
    tw_source_location location;
    uint32_t first;      // in `text` for a scalar, and otherwise in `children`
    unsigned count : 28; // a mapping's children are key, value, key, value
    unsigned type : 4;
} tw_yaml_node;

// An alias is the same node as its anchor.
typedef struct {
    TW_ARRAY(tw_yaml_node) nodes;
    tw_id_array children;
    tw_bytes text;
    const tw_yaml_node *root; // nullptr if the text holds nothing
} tw_yaml_document;

// On failure, `error` has the cause alone and `location` says where. Clear the document either way.
[[nodiscard]] bool tw_yaml_parse(tw_yaml_document *document, const char *text, size_t size,
                                 tw_source_location *location, tw_error *error);
void tw_yaml_clear(tw_yaml_document *document);

static inline const tw_yaml_node *tw_yaml_get_child(const tw_yaml_document *document, const tw_yaml_node *node,
                                                    uint32_t index)
{
    TW_ASSERT(index < node->count);
    return &document->nodes.items[document->children.items[node->first + index]];
}

static inline const char *tw_yaml_get_text(const tw_yaml_document *document, const tw_yaml_node *scalar)
{
    return (const char *)document->text.items + scalar->first;
}
