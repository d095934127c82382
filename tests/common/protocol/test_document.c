// Compares docs/protocol.md with the code.
#include "check.h"
#include "protocol/scene_message.h"

#include <stdio.h>
#include <string.h>

static char document[1 << 16];

static int read_document(void **state)
{
    (void)state;
    FILE *file = fopen(TW_SOURCE_DIRECTORY "/docs/protocol.md", "r");
    return !file || fread(document, 1, sizeof document - 1, file) == sizeof document - 1 || fclose(file);
}

// The first two columns of the table that a message's fields would make.
typedef struct {
    char text[4096];
    const char *name, *type;
    int count;
} field_table;

static void add_row(char *table, const char *row, size_t length)
{
    size_t used = strlen(table);
    snprintf(table + used, sizeof(field_table){}.text - used, "%.*s\n", (int)length, row);
}

static void observe_field(void *context, const char *name, const char *type)
{
    field_table *table = context;
    if (table->count && !strcmp(name, table->name) && !strcmp(type, table->type)) {
        table->count++;
        return;
    }
    char row[128];
    if (table->count)
        add_row(table->text, row,
                (size_t)snprintf(row, sizeof row, table->count > 1 ? "| `%s` | %s × %d |" : "| `%s` | %s |",
                                 table->name, table->type, table->count));
    table->name = name;
    table->type = type;
    table->count = 1;
}

static void write_scene(tw_codec *codec)
{
    tw_triangles part = {};
    tw_mesh mesh = {.parts = &part, .part_count = 1}, *meshes = &mesh;
    tw_code_scene(codec, &(tw_scene_message){.has_ripples = true,
                                             .gauges = {&(tw_point_xz){}, 1, 0},
                                             .meshes = {&meshes, 1, 0},
                                             .body_names = {&(tw_scene_label){}, 1, 0},
                                             .kind_names = {&(tw_scene_label){}, 1, 0},
                                             .waypoints = {&(tw_scene_waypoint){}, 1, 0}});
}

// With one item in each array, and every conditional field.
static const char *write_message(tw_codec *codec, tw_message_type type)
{
    switch (type) {
    case TW_MESSAGE_SNAPSHOT:
        tw_code_snapshot_header(codec, &(tw_snapshot_header){.is_first = true,
                                                             .focus.is_set = true,
                                                             .own = {(const uint8_t *)"", 1},
                                                             .has_witness_samples = true,
                                                             .witness_samples = {.water_count = 1, .body_count = 1}});
        tw_code_snapshot_payload(codec, &(tw_snapshot_payload){});
        return "Snapshot";
    case TW_MESSAGE_SCENE:
        write_scene(codec);
        return "Scene";
    case TW_MESSAGE_KINDS:
        tw_code_kinds(codec, &(tw_kinds_message){{&(tw_kind_desc){}, 1, 0}}, &(tw_mesh_array){});
        return "Kinds";
    case TW_MESSAGE_WEATHER:
        tw_code_weather(codec, &(tw_weather_message){.waves.count = 1});
        return "Weather";
    case TW_MESSAGE_GAME_STATE:
        tw_code_game_state(codec, &(tw_game_state_message){.has_teams = true,
                                                           .team_count = 1,
                                                           .hud = {&(tw_hud_change){.item.type = TW_HUD_TEXT}, 1, 0},
                                                           .players = {&(tw_player_row){.is_present = true}, 1, 0},
                                                           .chat = {&(tw_chat_line){}, 1, 0}});
        return "GameState";
    case TW_MESSAGE_WELCOME:
        tw_code_welcome(codec, &(tw_welcome){});
        return "Welcome";
    case TW_MESSAGE_HELLO:
        tw_code_hello(codec, &(tw_hello){});
        return "Hello";
    case TW_MESSAGE_INPUT:
        tw_code_input(codec, &(tw_input_message){.focus.is_set = true});
        return "Input";
    case TW_MESSAGE_CHAT:
        tw_code_chat(codec, (char[TW_CHAT_BYTES]){});
        return "Chat";
    default:
        return type == TW_MESSAGE_RESTART ? "Restart" : "a message that this test does not know";
    }
}

static const char *require_text(const char *text)
{
    const char *found = strstr(document, text);
    if (!found)
        fail_msg("docs/protocol.md lacks \"%s\"", text);
    return found ? found : "";
}

TEST(each_message_has_its_number_and_exactly_its_fields)
{
    tw_bytes bytes = {};
    for (tw_message_type type = 0; type < TW_MESSAGE_TYPE_COUNT; type++) {
        field_table written = {}, listed = {};
        tw_codec codec = tw_begin_write(&bytes);
        codec.observe = observe_field;
        codec.context = &written;
        char heading[128];
        snprintf(heading, sizeof heading, "\n### %d: %s\n", type, write_message(&codec, type));
        observe_field(&written, "", "");
        const char *row = require_text(heading), *end = strstr(row + 1, "\n#");
        while ((row = strstr(row + 1, "\n| `")) && row < end)
            add_row(listed.text, row + 1, (size_t)(strchr(strchr(row + 2, '|') + 1, '|') - row));
        assert_string_equal(listed.text, written.text);
    }
    free(bytes.items);
}

typedef struct {
    const char *name;
    unsigned long long value;
} limit;

#define LIMIT(name) ((limit){#name, (name)})

TEST(the_documented_limits_match_the_code)
{
    const limit limits[] = {
        LIMIT(TW_PROTOCOL_VERSION),
        LIMIT(TW_SNAPSHOT_TICKS),
        LIMIT(TW_INPUT_TICKS),
        LIMIT(TW_MAX_INPUTS),
        LIMIT(TW_INPUT_WINDOW),
        LIMIT(TW_MAX_HOLD_TICKS),
        LIMIT(TW_WITNESS_SAMPLES),
        LIMIT(TW_MAX_TICK),
        LIMIT(TW_MAX_PLAYERS),
        LIMIT(TW_MAX_BODIES),
        LIMIT(TW_MAX_RELEVANT_BODIES),
        LIMIT(TW_MAX_KINDS),
        LIMIT(TW_MAX_MESSAGE_KINDS),
        LIMIT(TW_MAX_SCENE_MESHES),
        LIMIT(TW_MAX_MESH_PARTS),
        LIMIT(TW_MAX_SCENE_GAUGES),
        LIMIT(TW_MAX_WAVES),
        LIMIT(TW_MAX_EXACT_BYTES),
        LIMIT(TW_MAX_TEAMS),
        LIMIT(TW_CHAT_HISTORY),
        LIMIT(TW_NAME_BYTES),
        LIMIT(TW_LABEL_BYTES),
        LIMIT(TW_CHAT_BYTES),
        LIMIT(TW_HELP_BYTES),
        LIMIT(TW_HUD_ID_BYTES),
        LIMIT(TW_MAX_MAP_KEYS),
        LIMIT(TW_MAX_SNAPSHOT_BYTES),
        LIMIT(TW_MAX_SCENE_WAYPOINTS),
        LIMIT(TW_MAX_SCENE_NAME_LENGTH),
    };
    size_t rows = 0;
    for (const char *row = require_text("\n## Limits"); (row = strstr(row + 1, "\n| `"));)
        rows++;
    assert_int_equal(rows, TW_COUNT(limits));
    for (size_t i = 0; i < TW_COUNT(limits); i++) {
        char row[128];
        snprintf(row, sizeof row, "| `%s` | %llu |", limits[i].name, limits[i].value);
        require_text(row);
    }
}

static uint8_t packed[64];

static void require_example(const tw_bits *bits)
{
    char cell[4 * sizeof packed] = "| `";
    for (size_t i = 0; i < bits->offset; i++)
        snprintf(cell + strlen(cell), 8, i + 1 < bits->offset ? "%02x " : "%02x` |", packed[i]);
    require_text(cell);
}

static void require_record(tw_record record)
{
    tw_bits bits = tw_bits_begin_write(packed, sizeof packed);
    tw_code_record(&bits, &record, 1000);
    require_example(&bits);
}

TEST(the_examples_are_what_the_code_writes)
{
    const tw_baseline baseline = {2, 7, 3, {48, 0, -20}, {5, 1, {255, 128, 0}, 40, TW_NO_BODY}};
    const tw_body_state moving = {.pose = {{12.5, -0.125, -5}, {0.0001f, 0.6f, 0, 0.8f}}, .velocity = {1, 0, -0.5f}};
    require_record((tw_record){TW_RECORD_BASELINE, 900, .baseline = baseline});
    require_record((tw_record){TW_RECORD_MOTION, 900, .motion = tw_motion_quantise(&moving, &baseline, 1, 998)});
    require_record((tw_record){TW_RECORD_EXACT, 5, .exact = {(const uint8_t[]){1, 2, 3}, 3}});
    require_record((tw_record){.type = TW_RECORD_REMOVAL, .id = 900});

    tw_splash splash =
        tw_splash_quantise(TW_DEFAULT_RIPPLES, (tw_splash_desc){3, -0.0005, 1, 0.2f, {0, -3, 0}, 1}, 990);
    splash.lifetime = 17;
    tw_bits bits = tw_bits_begin_write(packed, sizeof packed);
    tw_code_splash(&bits, &splash, 1000);
    require_example(&bits);

    tw_input inputs[] = {tw_input_make(1, 0, TW_PI_F / 2, 0, 0), tw_input_make(1, 0, TW_PI_F / 2, 0, TW_BUTTON_JUMP)};
    bits = tw_bits_begin_write(packed, sizeof packed);
    tw_code_inputs(&bits, inputs, TW_COUNT(inputs));
    require_example(&bits);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_message_has_its_number_and_exactly_its_fields),
        cmocka_unit_test(the_documented_limits_match_the_code),
        cmocka_unit_test(the_examples_are_what_the_code_writes),
    };
    return cmocka_run_group_tests(tests, read_document, nullptr);
}
