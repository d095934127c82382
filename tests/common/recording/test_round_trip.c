// What the writer stores, the reader returns. tests/compatibility and client/library/kept.twr cover older files.
#include <string.h>
#include <unistd.h>

#include "check.h"
#include "recording/reader.h"
#include "recording/writer.h"

typedef struct {
    char path[32];
    int message_counts[TW_MESSAGE_TYPE_COUNT], splash_count;
    tw_game_state_message game_state;
    tw_recording *recording;
    tw_recording_reader reader;
} recording_fixture;

static void count_message(void *context, tw_message_type type, tw_codec *codec)
{
    recording_fixture *fixture = context;
    fixture->message_counts[type]++;
    if (type == TW_MESSAGE_GAME_STATE)
        tw_code_game_state(codec, &fixture->game_state);
}

static void count_splash(void *context, const tw_splash *splash)
{
    assert_int_equal(splash->x, 77);
    ((recording_fixture *)context)->splash_count++;
}

// Two blocks of frames, for ticks 0 to 57, of a body that moves 0.25 m per tick. A splash lasts from tick 5 to 35.
static void write_level(tw_recording_writer *writer)
{
    tw_bytes message = {}, bytes = {};
    tw_recording_writer_add_block(writer, (tw_block_header){.type = TW_BLOCK_SOURCE}, (tw_span){});
    tw_begin_message(&message, TW_MESSAGE_SCENE);
    tw_recording_writer_add_block(writer, (tw_block_header){.type = TW_BLOCK_SCENE}, tw_span_from_bytes(message));
    tw_recording_writer_add_block(writer, (tw_block_header){.type = 99}, tw_span_from_bytes(message));
    tw_codec codec = tw_begin_write(&bytes);
    tw_write_recorded_splashes(&codec, &(tw_splash_array){&(tw_splash){.tick = 5, .x = 77, .lifetime = 1}, 1, 0},
                               &message);
    tw_recording_writer_add_block(writer, (tw_block_header){TW_BLOCK_SPLASHES, .tick = 5, .last_tick = 35},
                                  tw_span_from_bytes(bytes));
    for (tw_tick tick = 0; tick < 60; tick += TW_FRAME_TICKS) {
        codec = tw_begin_message(&message, TW_MESSAGE_GAME_STATE);
        tw_code_game_state(&codec, &(tw_game_state_message){true, 1, .teams[0].score = (int32_t)tick});
        codec = tw_begin_write(&bytes);
        tw_code_bin(&codec, "message", tw_span_from_bytes(message));
        tw_pose pose = {{0.25 * (double)tick, 0, 0}, TW_QUAT_IDENTITY};
        tw_frame_body body = tw_frame_body_quantise(&(tw_recorded_body){4, 0, TW_NO_BODY, TW_NO_TAG, pose});
        tw_recording_writer_add_frame(writer, &(tw_recorded_frame){tick, {&body, 1, 0}}, tw_span_from_bytes(bytes));
        if (tick % 30 == 27)
            tw_recording_writer_add_block(
                writer, (tw_block_header){TW_BLOCK_FRAMES, .tick = tick - 27, .last_tick = tick}, (tw_span){});
    }
    free(message.items);
    free(bytes.items);
}

static int write_recording(void **state)
{
    recording_fixture *fixture = *state = TW_NEW(recording_fixture, 1);
    *fixture = (recording_fixture){.path = "/tmp/tidewire-XXXXXX"};
    assert_int_equal(close(mkstemp(fixture->path)), 0);
    tw_recording_writer *writer = tw_recording_writer_create(fixture->path, 7, true, nullptr);
    assert_non_null(writer);
    write_level(writer);
    write_level(writer);
    return !tw_recording_writer_close(writer, nullptr);
}

static int remove_recording(void **state)
{
    recording_fixture *fixture = *state;
    int status = remove(fixture->path);
    tw_recording_reader_clear(&fixture->reader);
    tw_recording_close(fixture->recording);
    tw_game_state_message_clear(&fixture->game_state);
    free(fixture);
    return status;
}

static void a_reader_seeks_and_interpolates_within_a_level(void **state)
{
    recording_fixture *fixture = *state;
    fixture->recording = tw_recording_open(fixture->path, nullptr);
    assert_non_null(fixture->recording);
    assert_memory_equal(&fixture->recording->header, "TIDEWIRE\1\0\2\0\7\0\0\0", 16);
    assert_int_equal(fixture->recording->end, TW_RECORDING_COMPLETE);
    tw_recording_level_array levels = tw_recording_list_levels(fixture->recording);
    assert_true(levels.count == 2 && levels.items[1].start_tick == 58 && levels.items[1].last_tick == 57);

    tw_recording_reader *reader = &fixture->reader;
    *reader = (tw_recording_reader){fixture->recording, count_message, count_splash, .context = fixture};
    assert_true(tw_recording_reader_load_level(reader, levels.items[1]));
    free(levels.items);
    assert_int_equal(fixture->message_counts[TW_MESSAGE_SCENE], 1);
    assert_true(tw_recording_reader_seek(reader, 40));
    assert_int_equal(fixture->splash_count, 0);
    assert_int_equal(fixture->message_counts[TW_MESSAGE_GAME_STATE], 4); // ticks 30 to 39
    assert_true(tw_recording_reader_seek(reader, 10));
    assert_int_equal(fixture->splash_count, 1);
    for (tw_tick tick = 10; tick < 57; tick++) {
        assert_true(tw_recording_reader_advance(reader, tick));
        tw_vec3 velocity;
        tw_recorded_body body = tw_recording_reader_get_body(reader, 0, (double)tick + 0.5, &velocity);
        assert_int_equal(body.kind, 4);
        assert_near(body.pose.position.x, 0.25 * ((double)tick + 0.5), 1e-6);
        assert_near(velocity.x, 15, 1e-4);
        assert_int_equal(fixture->game_state.teams[0].score, tick / 3 * 3);
    }
}

static void a_later_protocol_is_rejected_with_both_versions(void **state)
{
    recording_fixture *fixture = *state;
    FILE *file = fopen(fixture->path, "r+b");
    assert_true(file && !fseek(file, 10, SEEK_SET) && fputc(3, file) == 3 && !fclose(file));
    tw_error error;
    assert_null(tw_recording_open(fixture->path, &error));
    assert_non_null(strstr(error.text, "it has format 1 and protocol 3, and this reads up to 1 and 2"));
}

static void a_writer_does_not_overwrite_a_recording(void **state)
{
    tw_error error;
    assert_null(tw_recording_writer_create(((recording_fixture *)*state)->path, 7, true, &error));
    assert_non_null(strstr(error.text, "it already exists"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_reader_seeks_and_interpolates_within_a_level, write_recording,
                                        remove_recording),
        cmocka_unit_test_setup_teardown(a_later_protocol_is_rejected_with_both_versions, write_recording,
                                        remove_recording),
        cmocka_unit_test_setup_teardown(a_writer_does_not_overwrite_a_recording, write_recording, remove_recording),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
