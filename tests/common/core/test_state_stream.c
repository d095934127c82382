#include <string.h>

#include "check.h"
#include "core/state_stream.h"

typedef struct {
    uint16_t number;
    bool flag;
    float speed;
    double distance;
    tw_id_array indices;
} record;

// 0x1234, true, 1.5f, -2.0 and {7, 0x01020304}, little-endian and in IEEE 754.
static const uint8_t encoded[] = {0x34, 0x12, 1, 0, 0, 0xc0, 0x3f, 0, 0, 0, 0, 0, 0, 0,
                                  0xc0, 2,    0, 0, 0, 7,    0,    0, 0, 4, 3, 2, 1};

static void visit_record(record *value, tw_state_stream *stream)
{
    TW_STATE_VALUE(stream, value->number);
    tw_state_visit_bool(stream, &value->flag);
    TW_STATE_FLOATS(stream, value->speed, 10);
    TW_STATE_DOUBLES(stream, value->distance, 10);
    TW_STATE_ARRAY(stream, value->indices, 100);
}

static void assert_rejected(const uint8_t *bytes, size_t size, const char *expected_text)
{
    tw_error error = {};
    record value = {};
    tw_state_stream stream = {.mode = TW_STATE_RESTORE, .input = bytes, .input_size = size, .error = &error};
    visit_record(&value, &stream);
    assert_true(stream.has_failed);
    assert_non_null(strstr(error.text, expected_text));
    assert_null(value.indices.items);
}

TEST(one_function_saves_and_restores_the_documented_bytes)
{
    record saved = {0x1234, true, 1.5f, -2, {(uint32_t[]){7, 0x01020304}, 2, 2}}, restored = {};
    tw_bytes bytes = {};
    visit_record(&saved, &(tw_state_stream){.mode = TW_STATE_SAVE, .output = &bytes});
    assert_int_equal(bytes.count, sizeof encoded);
    assert_memory_equal(bytes.items, encoded, sizeof encoded);

    tw_state_stream stream = {.mode = TW_STATE_RESTORE, .input = encoded, .input_size = sizeof encoded};
    visit_record(&restored, &stream);
    assert_true(!stream.has_failed && stream.input_size == 0);
    assert_true(restored.number == 0x1234 && restored.flag && restored.speed == 1.5f && restored.distance == -2);
    assert_true(restored.indices.count == 2 && restored.indices.items[1] == 0x01020304);
    free(restored.indices.items);
    free(bytes.items);
}

TEST(the_hash_depends_on_every_field)
{
    uint32_t items[] = {7, 8};
    record values[] = {{},
                       {.number = 1},
                       {.flag = true},
                       {.speed = 1},
                       {.distance = 1},
                       {.indices = {items, 1, 1}},
                       {.indices = {items + 1, 1, 1}}};
    tw_state_stream streams[TW_COUNT(values)] = {};
    for (size_t i = 0; i < TW_COUNT(values); i++) {
        visit_record(&values[i], &streams[i]);
        for (size_t j = 0; j < i; j++)
            assert_int_not_equal(streams[i].hash, streams[j].hash);
    }
}

TEST(every_truncation_is_rejected_before_any_allocation)
{
    for (size_t size = 0; size < sizeof encoded; size++)
        assert_rejected(encoded, size, "truncated");
}

TEST(an_invalid_value_is_rejected_by_name)
{
    const struct {
        size_t offset;
        uint8_t byte;
        const char *expected_text;
    } cases[] = {{2, 2, "boolean"},
                 {6, 0x7f, "speed"},
                 {6, 0x41, "speed"},
                 {14, 0x41, "distance"},
                 {15, 101, "indices has 101"}};
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        uint8_t bytes[sizeof encoded];
        memcpy(bytes, encoded, sizeof bytes);
        bytes[cases[i].offset] = cases[i].byte;
        assert_rejected(bytes, sizeof bytes, cases[i].expected_text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_function_saves_and_restores_the_documented_bytes),
        cmocka_unit_test(the_hash_depends_on_every_field),
        cmocka_unit_test(every_truncation_is_rejected_before_any_allocation),
        cmocka_unit_test(an_invalid_value_is_rejected_by_name),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
