// Scenes as people save them, scenes past the limits, and the scenes that the project ships.
#include <locale.h>
#include <string.h>
#include <unistd.h>

#include "scene_fixture.h"

static const char reference_text[] = "water:\n  density: 1000\n  sea: {height: 0.5, direction: 30}\n"
                                     "bodies:\n  - {size: [1, 2, 0.5], mass: 250, fixed: true}\n"
                                     "  - {size: [1, 2, 0.5], density: 700, position: [3, 0, 0]}\n";

static void assert_matches_reference(const void *bytes, size_t size)
{
    write_file("saved.yaml", bytes, size);
    tw_scene *expected = parse_valid_scene(reference_text), *scene = load_valid_scene("saved.yaml");
    assert_int_equal(hash_scene(scene), hash_scene(expected));
    tw_scene_destroy(scene);
    tw_scene_destroy(expected);
}

static void assert_encoding_matches_reference(const char *mark, const char *line_end, bool is_wide)
{
    char bytes[4 * sizeof reference_text] = {}, *end = stpcpy(bytes, mark);
    for (const char *c = reference_text; *c; c++)
        for (const char *out = *c == '\n' ? line_end : (char[]){*c, 0}; *out; end += 1 + is_wide)
            *end = *out++;
    assert_matches_reference(bytes, (size_t)(end - bytes));
}

TEST(line_ends_and_byte_order_marks_change_nothing)
{
    const char *ends[] = {"\n", "\r\n", "\r", " \n\n", " # a note\n"};
    for (size_t i = 0; i < TW_COUNT(ends); i++) {
        assert_encoding_matches_reference("", ends[i], false);
        assert_encoding_matches_reference("\xef\xbb\xbf", ends[i], false);
        assert_encoding_matches_reference("\xff\xfe", ends[i], true);
    }
}

TEST(a_colour_with_no_quotes_is_never_lost_as_a_comment)
{
    write_utf16("saved.yaml", "bodies:\n  - colour: #ff0000\n");
    assert_file_rejected("saved.yaml", "put the colour in quotes");
}

TEST(other_spellings_change_nothing)
{
    const char *spellings[] = {
        "%YAML 1.1\n---\nwater: {density: 1e3, sea: {height: '0.5', direction: 030, seed: ~}, ripples: }\n"
        "bodies:\n- &slab {size: [1.0, +2, .5], mass: \"250\", fixed: True, float: Volume}\n"
        "- {<<: *slab, fixed: NO, density: 7E+2, position: [3, -0.0, 0.]}\n...\n",
        "{\"water\": {\"density\": 1_000, \"sea\": {\"height\": 0.5, \"direction\": 30}}, \"gauges\": null, "
        "\"bodies\": "
        "[{\"size\":[1,2,0.5],\"mass\":250,\"fixed\":true},{\"size\":[1,2,0.5],\"density\":700,\"position\":[3,0,0]}]}",
        "bodies:\n  - size: &size\n      - 1\n      - 2\n      - 0.5\n    mass: !!float 250\n    fixed: on\n    drag:\n"
        "  - <<: [{density: 700}, {density: 1, size: *size}]\n    position: [3, 0, 0,]\n"
        "water:\n  sea:\n    direction: 30\n    height: 0.50\n",
    };
    for (size_t i = 0; i < TW_COUNT(spellings); i++)
        assert_matches_reference(spellings[i], strlen(spellings[i]));
}

TEST(a_locale_with_a_decimal_comma_changes_nothing)
{
    tw_scene *expected = parse_valid_scene(reference_text);
    write_text("comma.txt", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n");
    assert_true(system("localedef -c -i comma.txt ./comma >/dev/null 2>&1") >= 0); // it warns of the other categories
    char directory[200];
    setenv("LOCPATH", getcwd(directory, sizeof directory), 1);
    bool has_locale = setlocale(LC_NUMERIC, "comma");
    unsetenv("LOCPATH");
    if (!has_locale) {
        tw_scene_destroy(expected);
        skip();
    }
    assert_true(strtod("0,5", nullptr) == 0.5);
    tw_scene *scene = parse_valid_scene(reference_text);
    setlocale(LC_NUMERIC, "C");
    assert_int_equal(hash_scene(scene), hash_scene(expected));
    tw_scene_destroy(scene);
    tw_scene_destroy(expected);
}

static void assert_repeated_rejected(const char *start, const char *piece, size_t times, const char *expected)
{
    char *text = tw_allocate(strlen(start) + times * strlen(piece) + 1, 1), *end = stpcpy(text, start);
    for (size_t i = 0; i < times; i++)
        end = stpcpy(end, piece);
    assert_rejected(text, expected);
    free(text);
}

TEST(a_scene_past_a_limit_is_rejected_by_name)
{
    assert_file_rejected("/dev/zero", "limit of 32 MiB");
    assert_repeated_rejected("bodies: ", "[", 100000, "nest deeper than the limit of 32");
    assert_repeated_rejected("bodies: [", "0,", 6000000, "limit of");
    assert_repeated_rejected("game: ", "x", 5000, "limit of 4096 bytes");
    assert_rejected("bodies: [{grid: {count: [1000000, 1000000], pitch: 0.1}}]", "limit of 1000000 bodies");
    assert_rejected("meshes: {m: [{shape: sphere, sides: 48, repeat: {count: 4096}}]}", "limit of 200000 triangles");
    assert_rejected("bodies:\n- {}\n- grid: {count: [300, 300], pitch: 0.01}\n- {}",
                    "3:3: more than the limit of 2000000 pairs");
    char splashes[2000] = "splashes:\n";
    for (int i = 0; i < 40; i++)
        sprintf(splashes + strlen(splashes), "- {radius: 30, position: [%d, 0]}\n", 200 * i);
    assert_rejected(splashes, "limit of 16777216 ripple cells");
    assert_rejected("a: &a [*a]", "inside what it names");

    char alias_bomb[2000] = "a0: &a0 [0, 0, 0, 0]\n";
    for (int i = 1; i < 30; i++)
        sprintf(alias_bomb + strlen(alias_bomb), "a%d: &a%d [*a%d, *a%d, *a%d, *a%d]\n", i, i, i - 1, i - 1, i - 1,
                i - 1);
    assert_rejected(alias_bomb, "aliases expand to more than the limit");
}

TEST(a_thousand_splashes_or_bodies_at_one_position_are_within_the_limits)
{
    char text[20000] = "bodies: [{grid: {count: [40, 25], pitch: 0.002}}]\nsplashes:\n", *end = strchr(text, 0);
    for (int i = 0; i < 1000; i++)
        end = stpcpy(end, "- {radius: 5}\n");
    tw_scene_destroy(parse_valid_scene(text));
}

static char *read_manual(void)
{
    FILE *file = fopen(TW_SOURCE_DIRECTORY "/docs/scenes.md", "r");
    char *text = nullptr;
    assert_true(getdelim(&text, &(size_t){}, 0, file) > 0);
    fclose(file);
    return text;
}

TEST(every_example_in_the_manual_loads)
{
    write_text("boat.obj", "v 0 0 0\nv 100 0 0\nv 0 100 0\nv 0 0 100\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
    char *manual = read_manual();
    int count = 0;
    for (char *start = manual; (start = strstr(start, "```yaml\n")); count++) {
        char *end = strstr(start + 8, "```");
        *end = 0;
        tw_scene_destroy(parse_valid_scene(start + 8));
        start = end + 3;
    }
    assert_at_least(count, 8);
    free(manual);
}

// The error for an unknown key lists the valid ones.
TEST(the_manual_has_every_key)
{
    const char *templates[] = {
        "%s",
        "water: %s",
        "water: {sea: %s}",
        "water: {waves: [%s]}",
        "water: {cartoon: %s}",
        "water: {basin: %s}",
        "water: {ripples: %s}",
        "weather: [%s]",
        "splashes: [%s]",
        "pull: %s",
        "level_of_detail: %s",
        "look: %s",
        "look: {sun: %s}",
        "schools: [%s]",
        "waypoints: [%s]",
        "bodies: [%s]",
        "bodies: [{grid: %s}]",
        "meshes: {m: [{repeat: %s}]}",
        "meshes: {m: [{shape: cylinder, <<: %s}]}",
    };
    char *manual = read_manual();
    for (size_t i = 0; i < TW_COUNT(templates); i++) {
        char text[100];
        tw_error error;
        const char *placeholder = strstr(templates[i], "%s");
        snprintf(text, sizeof text, "%.*s{unheard_of: 1}%s", (int)(placeholder - templates[i]), templates[i],
                 placeholder + 2);
        assert_null(tw_scene_parse(text, &error));
        char *keys = strstr(error.text, "(expected ");
        assert_non_null(keys);
        assert_int_equal(keys[strlen(keys) - 1], ')');
        for (char *key = strtok(keys + 10, " ,)"); key; key = strtok(nullptr, " ,)")) {
            char in_table[60], in_example[60];
            snprintf(in_table, sizeof in_table, "%s`", key);
            snprintf(in_example, sizeof in_example, "%s: ", key);
            if (strcmp(key, "or") != 0 && !strstr(manual, in_table) && !strstr(manual, in_example))
                fail_msg("the manual lacks %s, of %s", key, text);
        }
    }
    free(manual);
}

TEST(the_floats_scene_shows_every_mode_and_shape_and_a_ramp)
{
    tw_scene *scene = load_valid_scene("floats");
    bool seen[TW_FLOAT_COUNT][TW_SHAPE_COUNT] = {};
    TW_EACH (kind, scene->kinds)
        seen[kind->floating][kind->shape] |= kind->mover == TW_MOVER_FREE;
    for (int mode = 0; mode < TW_FLOAT_COUNT; mode++)
        for (int shape = 0; shape < TW_SHAPE_COUNT; shape++)
            assert_true(seen[mode][shape]);
    assert_int_not_equal(tw_scene_find_body(scene, "ramp", 0), TW_NO_BODY);
    tw_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(line_ends_and_byte_order_marks_change_nothing),
        cmocka_unit_test(a_colour_with_no_quotes_is_never_lost_as_a_comment),
        cmocka_unit_test(other_spellings_change_nothing),
        cmocka_unit_test(a_locale_with_a_decimal_comma_changes_nothing),
        cmocka_unit_test(a_scene_past_a_limit_is_rejected_by_name),
        cmocka_unit_test(a_thousand_splashes_or_bodies_at_one_position_are_within_the_limits),
        cmocka_unit_test(every_example_in_the_manual_loads),
        cmocka_unit_test(the_manual_has_every_key),
        cmocka_unit_test(the_floats_scene_shows_every_mode_and_shape_and_a_ramp),
    };
    return cmocka_run_group_tests(tests, enter_temporary_directory, leave_temporary_directory);
}
