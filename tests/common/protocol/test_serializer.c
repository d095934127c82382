// What a reader rejects, what survives a round trip, and how messages evolve. Literal bytes are encoded from the
// MessagePack specification and docs/protocol.md.
#include "check.h"
#include "core/random.h"
#include "protocol/scene_message.h"

#include <string.h>

#define BYTES(literal) ((tw_span){(const uint8_t *)(literal), sizeof(literal) - 1})

static const char *get_invalid_input_field(tw_span bytes)
{
    tw_codec codec = tw_begin_read(bytes);
    tw_code_input(&codec, &(tw_input_message){});
    return tw_end_read(&codec) ? "none" : codec.invalid_field;
}

TEST(an_invalid_value_is_reported_by_name)
{
    assert_string_equal(get_invalid_input_field(BYTES("\1\2\3\4\xc2\5\6\1\xc4\1\0")), "none");
    assert_string_equal(get_invalid_input_field(BYTES("\1\2\3\4\xc2\5\6\1\xc4\1\0\0")), "length");
    assert_string_equal(get_invalid_input_field(BYTES("\1\2\3\4\xc2\5\6\1\xc4\1")), "inputs");
    assert_string_equal(get_invalid_input_field(BYTES("\1\2\3\4\xc2\5\6\2\xc4\1\0")), "inputs");
    assert_string_equal(get_invalid_input_field(BYTES("\1\2\3\4\xc2\5\6\1\xc6\xff\xff\xff\xff")), "inputs");
    assert_string_equal(get_invalid_input_field(BYTES("\1\2\3\4\xc2\5\6\x41\xc4\0")), "count");
    assert_string_equal(get_invalid_input_field(BYTES("\1\2\3\4\xc2\5\xcf\x7f\0\0\0\0\0\0\0\0\xc4\0")), "first_tick");
    assert_string_equal(get_invalid_input_field(BYTES("\1\2\3\4\xc3\xce\x7f\0\0\0\0\5\6\0\xc4\0")), "focus");
    assert_string_equal(get_invalid_input_field(BYTES("\1\xff")), "sequence");
    assert_string_equal(get_invalid_input_field(BYTES("\xdd\xff\xff\xff\xff")), "stream");
    assert_string_equal(get_invalid_input_field(BYTES("")), "stream");
}

TEST(nan_infinity_and_counts_beyond_the_message_are_rejected)
{
    tw_codec codec = tw_begin_read(BYTES("\xca\x7f\xc0\0\0"));
    tw_code_float(&codec, "nan", 0);
    assert_string_equal(codec.invalid_field, "nan");
    codec = tw_begin_read(BYTES("\xcb\x7f\xf0\0\0\0\0\0\0"));
    tw_code_double(&codec, "infinity", 0, 1e308);
    assert_string_equal(codec.invalid_field, "infinity");
    for (int version = 1; version <= 2; version++) {
        codec = tw_begin_read(version == 1 ? BYTES("\xcd\x01\x00\1\2\3") : BYTES("\xdc\x01\x00\1\2\3"));
        codec.version = version;
        uint32_t count = 1;
        TW_IN_ARRAY (&codec, "count", &count, 1000)
            assert_int_equal(count, 0);
        assert_string_equal(codec.invalid_field, "count");
    }
}

static const char *round_trip(const char *text, size_t size, void (*code)(tw_codec *, const char *, char *, size_t))
{
    static char read[64];
    tw_bytes bytes = {};
    tw_codec codec = tw_begin_write(&bytes);
    code(&codec, "text", (char *)text, size);
    codec = tw_begin_read(tw_span_from_bytes(bytes));
    code(&codec, "text", read, size);
    assert_true(tw_end_read(&codec));
    free(bytes.items);
    return read;
}

TEST(printable_text_is_preserved_and_the_rest_is_escaped)
{
    assert_string_equal(round_trip("Zoë 海!", 10, tw_code_text), "Zoë 海!");
    assert_string_equal(round_trip("a\x1b[2J\n\xff", 32, tw_code_text), "a\\x1b[2J\\x0a\\xff");
    assert_string_equal(round_trip("\1\2\3\4\5\6\7", 8, tw_code_text), "\\x01");
    assert_string_equal(round_trip("one\n\ntwo\r\n", 32, tw_code_lines), "one\n\ntwo\\x0d\n");
    assert_string_equal(round_trip("abc\ndef", 8, tw_code_lines), "abc\ndef");
    assert_string_equal(round_trip("\1\n\2\n\3\n\4", 8, tw_code_lines), "\\x01\n\n\n");
}

static void assert_bytes_equal(tw_bytes actual, tw_span expected)
{
    assert_int_equal(actual.count, expected.size);
    assert_memory_equal(actual.items, expected.data, expected.size);
}

TEST(a_map_has_string_keys_and_omits_zeros)
{
    tw_bytes bytes = {};
    tw_codec codec = tw_begin_message(&bytes, TW_MESSAGE_WELCOME);
    tw_code_welcome(&codec, &(tw_welcome){.stream = 1, .body = 300});
    assert_bytes_equal(bytes, BYTES("\5\x82\xa6stream\1\xa4"
                                    "body\xcd\x01\x2c"));
    codec = tw_begin_write(&bytes);
    TW_IN_MAP (&codec, "map") {
        tw_code_vec3(&codec, "a", (tw_vec3){});
        tw_code_float(&codec, "n", -0.0f);
        tw_code_vec3(&codec, "v", (tw_vec3){0, 1, 0});
    }
    assert_bytes_equal(bytes, BYTES("\x82\xa1n\xca\x80\0\0\0\xa1v\x93\xca\0\0\0\0\xca\x3f\x80\0\0\xca\0\0\0\0"));
    free(bytes.items);
}

static const char *read_hello(tw_span bytes, tw_hello *hello)
{
    tw_codec codec = tw_begin_read(bytes);
    *hello = (tw_hello){"stale", true};
    tw_code_hello(&codec, hello);
    return tw_end_read(&codec) ? "none" : codec.invalid_field;
}

TEST(a_reader_skips_unknown_keys_in_any_order_and_reads_missing_ones_as_zero)
{
    tw_hello hello;
    // {"is_witness": true, "new": {"x": [nil, [1.0f], ext]}, "name": "Ada"}, with a 16-bit count
    assert_string_equal(
        read_hello(BYTES("\xde\0\3\xaais_witness\xc3\xa3new\x81\xa1x\x93\xc0\x91\xca\x3f\x80\0\0\xd4\1\2"
                         "\xa4name\xa3"
                         "Ada"),
                   &hello),
        "none");
    assert_true(!strcmp(hello.name, "Ada") && hello.is_witness);
    assert_string_equal(read_hello(BYTES("\x80"), &hello), "none");
    assert_true(!hello.name[0] && !hello.is_witness);
}

TEST(a_malformed_map_is_rejected_by_name)
{
    tw_hello hello;
    assert_string_equal(read_hello(BYTES("\xa3"
                                         "Ada\xc2"),
                                   &hello),
                        "hello"); // protocol 1
    assert_string_equal(read_hello(BYTES(""), &hello), "hello");
    assert_string_equal(read_hello(BYTES("\x81\1\1"), &hello), "hello");
    assert_string_equal(read_hello(BYTES("\x81\xa4name"), &hello), "hello");
    assert_string_equal(read_hello(BYTES("\xdf\xff\xff\xff\xff\xa1x\1"), &hello), "hello");
    assert_string_equal(read_hello(BYTES("\x81\xa1x\xdf\xff\xff\xff\xff\xdd\xff\xff\xff\xff"), &hello), "hello");
    assert_string_equal(read_hello(BYTES("\x81\xa4name\7"), &hello), "name");
    assert_string_equal(read_hello(BYTES("\x81\xa4name\x90"), &hello), "name");
    assert_string_equal(read_hello(BYTES("\x81\xaais_witness\xc0"), &hello), "is_witness");
    assert_string_equal(read_hello(BYTES("\x80\x80"), &hello), "length");

    uint8_t bytes[3 + 2 * (TW_MAX_MAP_KEYS + 1)] = {0xde, 0, TW_MAX_MAP_KEYS};
    memset(bytes + 3, 0xa0, sizeof bytes - 3);
    assert_string_equal(read_hello((tw_span){bytes, sizeof bytes - 2}, &hello), "none");
    bytes[2]++;
    assert_string_equal(read_hello((tw_span){bytes, sizeof bytes}, &hello), "hello");
}

TEST(a_row_may_have_more_or_fewer_fields_than_the_reader_knows)
{
    tw_game_state_message message = {};
    // {"chat": [["a", "b", {"x": 1}], ["c"]]}
    tw_codec codec = tw_begin_read(BYTES("\x81\xa4"
                                         "chat\x92\x93\xa1"
                                         "a\xa1"
                                         "b\x81\xa1x\1\x91\xa1"
                                         "c"));
    tw_code_game_state(&codec, &message);
    assert_true(tw_end_read(&codec));
    assert_int_equal(message.chat.count, 2);
    assert_string_equal(message.chat.items[0].text, "b");
    assert_string_equal(message.chat.items[1].name, "c");
    assert_string_equal(message.chat.items[1].text, "");
    tw_game_state_message_clear(&message);
}

TEST(an_array_header_widens_with_its_count)
{
    const struct {
        uint32_t count;
        tw_span header;
    } cases[] = {
        {15, BYTES("\x9f")}, {16, BYTES("\xdc\0\x10")}, {65535, BYTES("\xdc\xff\xff")}, {65536, BYTES("\xdd\0\1\0\0")}};
    tw_bytes bytes = {};
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        for (int is_reading = 0; is_reading < 2; is_reading++) {
            tw_codec codec = is_reading ? tw_begin_read(tw_span_from_bytes(bytes)) : tw_begin_write(&bytes);
            uint32_t count = is_reading ? 0 : cases[i].count;
            TW_IN_ARRAY (&codec, "array", &count, UINT32_MAX)
                for (uint32_t n = 0; n < count; n++)
                    assert_int_equal(tw_code_u64(&codec, "item", is_reading ? 0 : n % 100, 99), n % 100);
            assert_true(tw_end_read(&codec) && count == cases[i].count);
        }
        assert_int_equal(bytes.count, cases[i].header.size + cases[i].count);
        assert_memory_equal(bytes.items, cases[i].header.data, cases[i].header.size);
    }
    free(bytes.items);
}

#define F32_ZERO "\xca\0\0\0\0"
#define F32_ONE "\xca\x3f\x80\0\0"
#define F64_ZERO "\xcb\0\0\0\0\0\0\0\0"
#define PROTOCOL_1_SCENE(water_colour)                                                                              \
    BYTES("\xa3koi\xa0" F32_ONE F32_ONE F32_ONE F32_ONE "\xc2" F64_ZERO F64_ZERO F32_ZERO F64_ZERO F64_ZERO F32_ONE \
              F32_ZERO F32_ONE F32_ZERO water_colour F32_ONE F32_ZERO "\0\0\xc4\0")

TEST(protocol_1_is_read_with_defaults_for_the_newer_fields)
{
    const tw_span scenes[] = {PROTOCOL_1_SCENE("\xcd\x40\x20"), PROTOCOL_1_SCENE("\xcd\x20\x40")}; // green, then blue
    for (size_t i = 0; i < TW_COUNT(scenes); i++) {
        tw_scene_message scene = {};
        tw_codec codec = {.input = scenes[i], .version = 1};
        tw_code_scene(&codec, &scene);
        assert_true(tw_end_read(&codec));
        assert_string_equal(scene.game, "koi");
        assert_near(scene.look.sun.y, 1, 0);
        assert_int_equal(scene.look.ground_material, i ? TW_TEXTURE_TILES : TW_TEXTURE_STONE);
        assert_int_equal(scene.body_names.count + scene.kind_names.count + scene.waypoints.count, 0);
        tw_scene_message_clear(&scene);
    }
    tw_game_state_message message = {};
    tw_codec codec = {.input = BYTES("\xc2\1\x0c\3\0\0\xa2Go\0\0" F32_ZERO F32_ZERO F32_ZERO "\0\0"), .version = 1};
    tw_code_game_state(&codec, &message);
    assert_true(tw_end_read(&codec) && message.hud.count == 1 && message.hud.items->item.type == TW_HUD_PROMPT);
    assert_string_equal(message.hud.items->item.text, "Go");
    assert_string_equal(message.hud.items->item.id, "");
    tw_game_state_message_clear(&message);
}

TEST(names_waypoints_and_the_ground_material_round_trip)
{
    tw_scene_message read = {},
                     written = {
                         .water_density = 1000,
                         .look.ground_material = TW_TEXTURE_STONE,
                         .body_names = {&(tw_scene_label){"crate", 3, 40}, 1, 0},
                         .kind_names = {&(tw_scene_label){"stone", 0, 1}, 1, 0},
                         .waypoints = {(tw_scene_waypoint[]){{"helm", 0, {1, 2, 3}}, {"dock", TW_NO_BODY, {}}}, 2, 0}};
    tw_bytes bytes = {};
    tw_codec codec = tw_begin_write(&bytes);
    tw_code_scene(&codec, &written);
    codec = tw_begin_read(tw_span_from_bytes(bytes));
    tw_code_scene(&codec, &read);
    assert_true(tw_end_read(&codec));
    assert_true(read.body_names.count == 1 && read.kind_names.count == 1 && read.waypoints.count == 2);
    assert_int_equal(read.look.ground_material, TW_TEXTURE_STONE);
    assert_memory_equal(read.body_names.items, written.body_names.items, sizeof(tw_scene_label));
    assert_memory_equal(read.kind_names.items, written.kind_names.items, sizeof(tw_scene_label));
    assert_memory_equal(read.waypoints.items, written.waypoints.items, 2 * sizeof(tw_scene_waypoint));
    tw_scene_message_clear(&read);
    free(bytes.items);
}

static tw_vec3 make_random_vector(tw_random *random, float max)
{
    tw_vec3 vector;
    vector.x = tw_random_between(random, -max, max);
    vector.y = tw_random_between(random, -max, max);
    vector.z = tw_random_between(random, -max, max);
    return vector;
}

TEST(a_motion_is_accurate_to_2_mm_and_a_third_of_a_degree_anywhere)
{
    tw_random random = {1};
    for (int i = 0; i < 20000; i++) {
        tw_baseline baseline = {.anchor = {399999, -40, -3999999}};
        float radius = expf(tw_random_between(&random, -3, 4));
        tw_vec3 axis = i % 4 ? tw_normalize(make_random_vector(&random, 1)) : TW_UP;
        tw_body_state actual = {
            .pose.position = tw_translate((tw_point){99999.75, -10, -999999.75}, make_random_vector(&random, 31))};
        actual.pose.rotation = tw_quat_from_axis_angle(axis, tw_random_between(&random, -7, 7));
        actual.velocity = make_random_vector(&random, i % 2 ? 250 : 1);
        actual.angular_velocity = make_random_vector(&random, 7);
        tw_tick now = ((tw_tick)1 << 32) + tw_random_below(&random, 64), tick = now - tw_random_below(&random, 64);
        tw_record written = {.id = tw_random_below(&random, TW_MAX_BODIES) >> i % 20}, read = {};
        written.motion = tw_motion_quantise(&actual, &baseline, radius, tick);

        uint8_t bytes[TW_MAX_MOTION_BYTES];
        tw_bits writer = tw_bits_begin_write(bytes, sizeof bytes);
        tw_code_record(&writer, &written, tick);
        tw_bits reader = tw_bits_begin_read((tw_span){bytes, writer.offset});
        tw_code_record(&reader, &read, now);
        assert_false(writer.has_failed || reader.has_failed || tw_bits_has_more(&reader));
        assert_int_equal(read.id, written.id);
        assert_int_equal(read.motion.tick, tick);
        tw_body_state decoded = tw_motion_dequantise(&read.motion, &baseline);
        float angle = tw_length(tw_get_rotation_delta(decoded.pose.rotation, actual.pose.rotation));
        assert_at_most(tw_length(tw_offset(decoded.pose.position, actual.pose.position)), 0.002);
        assert_at_most(angle, TW_RADIANS_PER_DEGREE / 3);
        assert_at_most(angle * radius, 0.006);
        assert_at_most(tw_length(tw_sub(decoded.velocity, actual.velocity)), 0.014);
        assert_at_most(tw_length(tw_sub(decoded.angular_velocity, actual.angular_velocity)), 0.028);
    }
}

TEST(splashes_and_inputs_round_trip_exactly)
{
    tw_random random = {2};
    for (int i = 0; i < 20000; i++) {
        uint64_t a = i ? tw_random_bits(&random) : 0x8000000080000000, b = i ? tw_random_bits(&random) : UINT64_MAX;
        int shift = i % 16;
        tw_splash written = {70000 - (uint16_t)b,
                             (int32_t)a >> 2 * shift,
                             (int32_t)(a >> 32) >> 2 * shift,
                             (uint16_t)((uint16_t)(b >> 8) >> shift),
                             (int16_t)((int16_t)(a >> 16) >> shift),
                             b >> 20 & 1023,
                             (uint16_t)(i % 2 ? 0 : b >> 30),
                             {(int8_t)(a >> 24), (int8_t)(b >> 40), (int8_t)(b >> 48)},
                             (uint8_t)(b >> 62)},
                  read = {};
        tw_input inputs[3] = {{(int8_t)a, (int8_t)(a >> 8), (uint16_t)b, (int8_t)(a >> 40), (uint16_t)(b >> 55)}},
                 decoded_inputs[3] = {};
        inputs[1] = inputs[0];
        uint8_t bytes[TW_MAX_SPLASH_BYTES + 3 * 7];
        tw_bits writer = tw_bits_begin_write(bytes, sizeof bytes);
        tw_code_splash(&writer, &written, written.tick);
        assert_at_most(writer.offset, TW_MAX_SPLASH_BYTES);
        tw_code_inputs(&writer, inputs, 3);
        tw_bits reader = tw_bits_begin_read((tw_span){bytes, writer.offset});
        tw_code_splash(&reader, &read, 70000);
        tw_code_inputs(&reader, decoded_inputs, 3);
        assert_false(writer.has_failed || reader.has_failed || tw_bits_has_more(&reader));
        assert_memory_equal(&read, &written, offsetof(tw_splash, cause) + 1);
        for (int n = 0; n < 3; n++)
            assert_true(tw_inputs_equal(decoded_inputs[n], inputs[n]));
    }
}

TEST(the_longest_baseline_fits)
{
    const uint32_t last = TW_MAX_BODIES - 1;
    tw_record record = {TW_RECORD_BASELINE, last,
                        .baseline = {last, 255, last, {4000000, -4000000, 4000000}, {1, 1, {1, 1, 1}, last, last}}};
    uint8_t bytes[TW_MAX_BASELINE_BYTES];
    tw_bits bits = tw_bits_begin_write(bytes, sizeof bytes);
    tw_code_record(&bits, &record, 0);
    assert_false(bits.has_failed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_invalid_value_is_reported_by_name),
        cmocka_unit_test(nan_infinity_and_counts_beyond_the_message_are_rejected),
        cmocka_unit_test(printable_text_is_preserved_and_the_rest_is_escaped),
        cmocka_unit_test(a_map_has_string_keys_and_omits_zeros),
        cmocka_unit_test(a_reader_skips_unknown_keys_in_any_order_and_reads_missing_ones_as_zero),
        cmocka_unit_test(a_malformed_map_is_rejected_by_name),
        cmocka_unit_test(a_row_may_have_more_or_fewer_fields_than_the_reader_knows),
        cmocka_unit_test(an_array_header_widens_with_its_count),
        cmocka_unit_test(protocol_1_is_read_with_defaults_for_the_newer_fields),
        cmocka_unit_test(names_waypoints_and_the_ground_material_round_trip),
        cmocka_unit_test(a_motion_is_accurate_to_2_mm_and_a_third_of_a_degree_anywhere),
        cmocka_unit_test(splashes_and_inputs_round_trip_exactly),
        cmocka_unit_test(the_longest_baseline_fits),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
