#include "assets/yaml_document.h"

#include <ctype.h>
#include <string.h>
#include <yaml.h>

#include "assets/intern_table.h"
#include "scene/names.h"

typedef struct {
    uint32_t node;
    uint32_t expanded_count; // 0 while the node is still open
} anchor;

typedef struct {
    uint32_t node;
    uint32_t first_pending;
    uint32_t expanded_before;
    uint32_t anchor; // plus one, or 0
} open_node;

typedef struct {
    tw_yaml_document *document;
    tw_error *error;
    bool has_masked_pairs;

    open_node open[TW_MAX_YAML_DEPTH];
    uint32_t depth;
    tw_id_array pending; // the children so far of every open node
    tw_intern_table anchor_names;
    TW_ARRAY(anchor) anchors;
    uint32_t expanded;
    uint32_t root; // plus one, or 0
} tree_builder;

static tw_source_location get_mark_location(yaml_mark_t mark)
{
    return (tw_source_location){(uint32_t)mark.line + 1, (uint32_t)mark.column + 1};
}

static tw_source_location get_offset_location(const char *text, size_t offset)
{
    tw_source_location location = {1, 1};
    for (size_t i = 0; i < offset; i++)
        location = text[i] == '\n'
                       ? (tw_source_location){location.line + 1, 1}
                       : (tw_source_location){location.line, location.column + (!tw_is_utf8_continuation(text[i]))};
    return location;
}

static bool attach_node(tree_builder *builder, uint32_t node, uint32_t expanded_count)
{
    builder->expanded += expanded_count;
    if (builder->expanded > TW_MAX_YAML_EXPANDED_VALUES)
        return tw_fail(builder->error, "aliases expand to more than the limit of %d values",
                       TW_MAX_YAML_EXPANDED_VALUES);
    if (builder->depth) {
        TW_PUSH(builder->pending, node);
        return builder->pending.count - builder->open[builder->depth - 1].first_pending <= TW_MAX_YAML_LIST_LENGTH ||
               tw_fail(builder->error, "a list is longer than the limit of %d entries (a grid can make more bodies)",
                       TW_MAX_YAML_LIST_LENGTH);
    }
    if (builder->document->nodes.items[node].type <= TW_YAML_BLANK)
        return true;
    if (builder->root)
        return tw_fail(builder->error,
                       "a second document begins here, but a scene is one: remove the \"---\" before it");
    builder->root = node + 1;
    return true;
}

static bool reject_too_many_values(tw_error *error)
{
    return tw_fail(error, "the scene has more than the limit of %d values (a grid can make many bodies)",
                   TW_MAX_YAML_VALUES);
}

static bool add_node(tree_builder *builder, tw_yaml_node node)
{
    if (builder->anchors.count > TW_MAX_YAML_ANCHORS)
        return tw_fail(builder->error, "the scene has more than the limit of %d anchors", TW_MAX_YAML_ANCHORS);
    if (builder->document->nodes.count >= TW_MAX_YAML_VALUES)
        return reject_too_many_values(builder->error);
    TW_PUSH(builder->document->nodes, node);
    return attach_node(builder, builder->document->nodes.count - 1, 1);
}

// Anchors the newest node. Returns the anchor's index plus one, or 0 if `name` is null.
static uint32_t set_anchor(tree_builder *builder, const yaml_char_t *name, uint32_t expanded_count)
{
    if (!name)
        return 0;
    uint32_t index = tw_intern(&builder->anchor_names, name, strlen((const char *)name));
    if (index == builder->anchors.count)
        TW_PUSH(builder->anchors, (anchor){});
    builder->anchors.items[index] = (anchor){builder->document->nodes.count - 1, expanded_count};
    return index + 1;
}

// JSON escapes a code point above U+FFFF as a surrogate pair, such as \ud83e\udd86, which libyaml rejects. So each pair
// is masked as \0d83e\0dd86 before parsing, which preserves every column, and unmasked in the scalar that contains it.
// In the patterns, H is a hex digit from 8 to b, L is one from c to f, and X is any.
static const char ESCAPED_PAIR[] = "\\udHXX\\udLXX", MASKED_PAIR[] = "\\0dHXX\\0dLXX", QUOTED_PAIR[] = "\0dHXX\0dLXX";
constexpr size_t ESCAPE_LENGTH = 6;

// Of the text's code units: their size in bytes, and the offset of the low byte.
typedef struct {
    size_t size, low_byte;
} code_unit;

// The ASCII character at `text`, or some other value.
static int get_character(const uint8_t *text, code_unit unit)
{
    return unit.size == 2 && text[!unit.low_byte] ? 0x80 : text[unit.low_byte];
}

static bool matches_pattern(const uint8_t *text, const uint8_t *end, code_unit unit, const char *pattern, size_t length)
{
    if ((size_t)(end - text) < length * unit.size)
        return false;
    for (size_t i = 0; i < length; i++) {
        int c = get_character(text + i * unit.size, unit);
        const char *digits = pattern[i] == 'd'   ? "dD"
                             : pattern[i] == 'H' ? "89abAB"
                             : pattern[i] == 'L' ? "cdefCDEF"
                                                 : nullptr;
        if (digits ? !c || !strchr(digits, c) : pattern[i] == 'X' ? !isxdigit(c) : c != pattern[i])
            return false;
    }
    return true;
}

// A masked copy of UTF-8 or UTF-16 text, or null if it has no pair. Release with free().
static uint8_t *mask_surrogate_pairs(const uint8_t *text, size_t size)
{
    bool is_big_endian = size >= 2 && text[0] == 0xfe && text[1] == 0xff;
    code_unit unit = {is_big_endian || (size >= 2 && text[0] == 0xff && text[1] == 0xfe) ? 2 : 1, is_big_endian};
    uint8_t *masked = nullptr;
    for (size_t i = 0; i + unit.size <= size; i += unit.size) {
        if (get_character(text + i, unit) != '\\')
            continue;
        if (matches_pattern(text + i, text + size, unit, ESCAPED_PAIR, sizeof ESCAPED_PAIR - 1)) {
            masked = masked ? masked : tw_duplicate(text, size, 1);
            masked[i + unit.size + unit.low_byte] = masked[i + (ESCAPE_LENGTH + 1) * unit.size + unit.low_byte] = '0';
        }
        i += unit.size; // the escaped character, which may be a backslash
    }
    return masked;
}

static uint32_t parse_surrogate_bits(const uint8_t *digits)
{
    char terminated[5] = {};
    memcpy(terminated, digits, 4);
    return (uint32_t)strtoul(terminated, nullptr, 16) & 0x3ff;
}

// In double quotes a pair becomes UTF-8. Other scalars have no escapes, so they get their text back.
static void unmask_surrogate_pairs(yaml_event_t *event)
{
    constexpr code_unit UTF8 = {1, 0};
    bool has_escapes = event->data.scalar.style == YAML_DOUBLE_QUOTED_SCALAR_STYLE;
    uint8_t *input = event->data.scalar.value, *output = input, *end = input + event->data.scalar.length;
    while (input < end) {
        if (has_escapes && matches_pattern(input, end, UTF8, QUOTED_PAIR, sizeof QUOTED_PAIR - 1)) {
            uint32_t code_point =
                0x10000 + (parse_surrogate_bits(input + 1) << 10 | parse_surrogate_bits(input + ESCAPE_LENGTH));
            for (int shift = 18; shift >= 0; shift -= 6)
                *output++ = (uint8_t)((shift == 18 ? 0xf0 : 0x80) | (code_point >> shift & 0x3f));
            input += sizeof QUOTED_PAIR - 1;
            continue;
        }
        if (!has_escapes && matches_pattern(input, end, UTF8, MASKED_PAIR, sizeof MASKED_PAIR - 1))
            input[1] = input[ESCAPE_LENGTH + 1] = 'u';
        *output++ = *input++;
    }
    *output = 0;
    event->data.scalar.length = (size_t)(output - event->data.scalar.value);
}

static bool is_null_literal(const char *text)
{
    return strcmp(text, "~") == 0 || tw_equals_ignoring_case(text, "null");
}

static bool add_scalar(tree_builder *builder, const yaml_event_t *event)
{
    const char *text = (const char *)event->data.scalar.value;
    size_t length = event->data.scalar.length;
    if (length > TW_MAX_YAML_SCALAR_LENGTH)
        return tw_fail(builder->error, "a value is longer than the limit of %d bytes", TW_MAX_YAML_SCALAR_LENGTH);
    if (strlen(text) != length)
        return tw_fail(builder->error, "a value holds a zero byte");
    tw_yaml_node node = {.location = get_mark_location(event->start_mark), .first = builder->document->text.count};
    if (length && !(event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE && is_null_literal(text))) {
        node.type = TW_YAML_SCALAR;
        tw_bytes_append(&builder->document->text, text, length + 1);
    } else if (!length && event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE) {
        node.type = TW_YAML_BLANK;
    }
    if (!add_node(builder, node))
        return false;
    set_anchor(builder, event->data.scalar.anchor, 1);
    return true;
}

static bool add_alias(tree_builder *builder, const char *name)
{
    uint32_t index;
    if (!tw_intern_table_find(&builder->anchor_names, name, strlen(name), &index))
        return tw_fail(builder->error, "the alias *%.40s has no anchor &%.40s before it", name, name);
    anchor target = builder->anchors.items[index];
    if (!target.expanded_count)
        return tw_fail(builder->error, "the alias *%.40s is inside what it names", name);
    return attach_node(builder, target.node, target.expanded_count);
}

static bool open_collection(tree_builder *builder, tw_yaml_node node, const yaml_char_t *anchor_name)
{
    if (builder->depth == TW_MAX_YAML_DEPTH)
        return tw_fail(builder->error, "lists and mappings nest deeper than the limit of %d", TW_MAX_YAML_DEPTH);
    uint32_t expanded_before = builder->expanded;
    if (!add_node(builder, node))
        return false;
    builder->open[builder->depth++] = (open_node){builder->document->nodes.count - 1, builder->pending.count,
                                                  expanded_before, set_anchor(builder, anchor_name, 0)};
    return true;
}

static void close_collection(tree_builder *builder)
{
    open_node closed = builder->open[--builder->depth];
    tw_yaml_document *document = builder->document;
    tw_yaml_node *node = &document->nodes.items[closed.node];
    node->first = document->children.count;
    node->count = (builder->pending.count - closed.first_pending) & 0xfffffff;
    for (uint32_t i = closed.first_pending; i < builder->pending.count; i++)
        TW_PUSH(document->children, builder->pending.items[i]);
    builder->pending.count = closed.first_pending;
    if (closed.anchor && builder->anchors.items[closed.anchor - 1].node == closed.node)
        builder->anchors.items[closed.anchor - 1].expanded_count = builder->expanded - closed.expanded_before;
}

static bool handle_event(tree_builder *builder, yaml_event_t *event)
{
    tw_source_location location = get_mark_location(event->start_mark);
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        if (builder->has_masked_pairs)
            unmask_surrogate_pairs(event);
        return add_scalar(builder, event);
    case YAML_ALIAS_EVENT:
        return add_alias(builder, (const char *)event->data.alias.anchor);
    case YAML_SEQUENCE_START_EVENT:
        return open_collection(builder, (tw_yaml_node){.location = location, .type = TW_YAML_LIST},
                               event->data.sequence_start.anchor);
    case YAML_MAPPING_START_EVENT:
        return open_collection(builder, (tw_yaml_node){.location = location, .type = TW_YAML_MAPPING},
                               event->data.mapping_start.anchor);
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        close_collection(builder);
        return true;
    default:
        return true;
    }
}

static bool report_syntax_error(const yaml_parser_t *parser, const char *text, size_t size,
                                tw_source_location *location, tw_error *error)
{
    const char *problem = parser->problem ? parser->problem : "out of memory";
    if (parser->error == YAML_READER_ERROR) {
        *location = get_offset_location(text, TW_MIN(parser->problem_offset, size));
        return tw_fail(error, "%s: save the scene as UTF-8 text", problem);
    }
    *location = get_mark_location(parser->problem_mark);
    if (strstr(problem, "mapping values are not allowed"))
        return tw_fail(error, "not valid YAML: this colon is out of place (check the indentation, and that each key "
                              "here and on the line before has a colon and then a plain space)");
    if (strstr(problem, "cannot start any token"))
        return tw_fail(error, "not valid YAML: %s (indent with spaces, not tabs, and quote odd text)", problem);
    if (!parser->context)
        return tw_fail(error, "not valid YAML: %s", problem);
    return tw_fail(error, "not valid YAML: %s, %s that begins on line %zu", problem, parser->context,
                   parser->context_mark.line + 1);
}

// Each of these indicators precedes a value. Counting them rejects a huge scene without the seconds of parsing it.
static bool check_indicator_count(const char *text, size_t size, tw_source_location *location, tw_error *error)
{
    uint32_t indicator_count = 0;
    for (size_t i = 0; i + 1 < size; i++) {
        char c = text[i];
        indicator_count += c == ',' || c == ':' || c == '[' || c == '{' || (c == '-' && text[i + 1] == ' ');
        if (indicator_count > TW_MAX_YAML_VALUES) {
            *location = get_offset_location(text, i);
            return reject_too_many_values(error);
        }
    }
    return true;
}

bool tw_yaml_parse(tw_yaml_document *document, const char *text, size_t size, tw_source_location *location,
                   tw_error *error)
{
    *document = (tw_yaml_document){};
    yaml_parser_t parser;
    if (!check_indicator_count(text, size, location, error))
        return false;
    if (!yaml_parser_initialize(&parser))
        return tw_fail(error, "out of memory");
    uint8_t *masked = mask_surrogate_pairs((const uint8_t *)text, size);
    yaml_parser_set_input_string(&parser, masked ? masked : (const uint8_t *)text, size);

    tree_builder builder = {.document = document, .error = error, .has_masked_pairs = masked};
    bool ok = true;
    for (bool has_ended = false; ok && !has_ended;) {
        yaml_event_t event;
        if (!yaml_parser_parse(&parser, &event)) {
            ok = report_syntax_error(&parser, text, size, location, error);
            break;
        }
        *location = get_mark_location(event.start_mark);
        has_ended = event.type == YAML_STREAM_END_EVENT;
        ok = handle_event(&builder, &event);
        yaml_event_delete(&event);
    }
    document->root = builder.root ? &document->nodes.items[builder.root - 1] : nullptr;

    yaml_parser_delete(&parser);
    free(masked);
    tw_intern_table_clear(&builder.anchor_names);
    free(builder.anchors.items);
    free(builder.pending.items);
    return ok;
}

void tw_yaml_clear(tw_yaml_document *document)
{
    free(document->nodes.items);
    free(document->children.items);
    free(document->text.items);
    *document = (tw_yaml_document){};
}
