// Records a match and plays it back. version_1.twr is the same match as release 0.1 recorded it, and must never be
// regenerated: a format change adds another file. Pass a file name as the argument to write one.
#include <string.h>

#include "core/random.h"
#include "games/games.h"
#include "recording/container.h"
#include "server/assets/scene_fixture.h"
#include "server/recorder.h"
#include <tidewire.h>

constexpr int TICKS = 200;
constexpr int LAST_TICKS = 40;
constexpr int BODY_COUNT = 6;
constexpr int LEAF_ID = 4;
constexpr int PLAYER_ID = 5;
constexpr int JOIN_TICK = 10;
constexpr int LEAVE_TICK = 170;

static const char first_scene[] = "water: {waves: [{length: 20, amplitude: 0.3, steepness: 0}]}\n"
                                  "splashes: [{time: 0, position: [0, 9]}, {time: 0.6, position: [2, 10]}]\n"
                                  "meshes: {wedge: [{points: [[-1, 0, -1], [1, 0, -1], [0, 0, 1], [0, -1, 0]]}]}\n"
                                  "level_of_detail: false\nbodies:\n"
                                  "  - {size: [1, 4, 2], position: [-8, 0, 3], rotation: [0, 90, 0], fixed: true}\n"
                                  "  - {radius: 0.5, position: [100000, 100, 0], velocity: [3, 0, 0]}\n"
                                  "  - {mesh: wedge, position: [8, 1, 0], colour: [1, 2, 3]}\n"
                                  "  - {position: [3, 2, 9], spin: [90, 40, 0]}\n"
                                  "  - {size: [0.2, 0.01, 0.2], position: [1, 0, 9], float: point}\n";
static const char last_scene[] = "water: {cartoon: {}, ripples: false}\nbodies: [{}]\n";

static const tw_point gauge = {1, 0, 11};

// The server's state in the first scene, by tick.
static struct {
    float height;
    uint32_t count;
    tw_pose poses[BODY_COUNT];
} expected[TICKS + 1];

static size_t get_tick_command(tw_tick tick, tw_command *command)
{
    *command = (tw_command){.type = TW_COMMAND_TYPE_COUNT};
    if (tick == JOIN_TICK)
        *command = (tw_command){.type = TW_COMMAND_JOIN, .join.name = "Zoë"};
    else if (tick == 20)
        *command = (tw_command){.type = TW_COMMAND_INPUT, .input.input = tw_input_make(1, 0, 1.5f, 0, 0)};
    else if (tick == 50)
        *command = (tw_command){.type = TW_COMMAND_CHAT, .chat = "ahoy"};
    else if (tick == 70)
        *command = (tw_command){.type = TW_COMMAND_WEATHER, .weather = {.scale = 2, .seconds = 1}};
    else if (tick == LEAVE_TICK)
        *command = (tw_command){.type = TW_COMMAND_LEAVE};
    return command->type != TW_COMMAND_TYPE_COUNT;
}

static void store_expected_state(const tw_world *world)
{
    expected[world->tick].height = tw_world_sample_water(world, gauge).height;
    expected[world->tick].count = tw_world_get_body_count(world);
    for (uint32_t id = 0; id < expected[world->tick].count; id++)
        expected[world->tick].poses[id] = tw_world_get_body_pose(world, id);
}

static void record_match(const char *path)
{
    tw_scene *scenes[] = {parse_valid_scene(first_scene), parse_valid_scene(last_scene)};
    tw_match *matches[2];
    tw_recorder *recorder = tw_recorder_open(path, true, nullptr);
    for (int level = 0; level < 2; level++) {
        tw_match *match = matches[level] =
            tw_match_create(tw_built_in_games, scenes[level], (tw_world_options){.threads = 1}, nullptr);
        tw_recorder_begin_level(recorder, match);
        for (tw_tick tick = 0; tick <= (level ? LAST_TICKS : TICKS); tick++) {
            tw_command command;
            size_t count = level ? 0 : get_tick_command(tick, &command);
            if (tick) {
                tw_match_step(match, &command, count);
                tw_recorder_record_tick(recorder, &command, count);
            }
            if (!level)
                store_expected_state(tw_match_get_world(match));
        }
    }
    assert_true(tw_recorder_close(recorder, nullptr));
    for (int level = 0; level < 2; level++) {
        tw_match_destroy(matches[level]);
        tw_scene_destroy(scenes[level]);
    }
}

static int set_up(void **state)
{
    if (enter_temporary_directory(state))
        return -1;
    record_match("match.twr");
    return 0;
}

static tidewire_client *open_recording(const char *path)
{
    tidewire_error error;
    tidewire_client *client = tidewire_open_recording(path, &error);
    if (!client)
        fail_msg("%s", error.text);
    return client;
}

static void seek_to_tick(tidewire_client *client, double tick)
{
    tidewire_seek(client, tick / 60);
    assert_true(tidewire_advance(client, 0));
}

static void assert_view_matches_server(tidewire_client *client)
{
    tw_tick tick = tidewire_get_moment(client).tick;
    assert_near(tidewire_water_at(client, gauge.x, gauge.z).height, expected[tick].height, 1e-3);
    tidewire_bodies bodies = tidewire_get_bodies(client);
    bool is_frame = tick % 3 == 0 || tick == TICKS;
    if (is_frame)
        assert_int_equal(bodies.count, expected[tick].count);
    // Between frames, only bodies that move continuously are compared: a splash displaces the leaf, and the player
    // joins and leaves.
    for (uint32_t id = 0; id < (is_frame ? bodies.count : LEAF_ID); id++) {
        tidewire_point p = bodies.items[id].position;
        tidewire_quat q = bodies.items[id].rotation;
        tw_pose pose = expected[tick].poses[id];
        tw_quat rotation_error = tw_quat_multiply((tw_quat){q.x, q.y, q.z, q.w}, tw_quat_inverse(pose.rotation));
        assert_at_most(tw_length(tw_offset(pose.position, (tw_point){p.x, p.y, p.z})), is_frame ? 1e-3 : 0.05);
        assert_at_most(2 * tw_length((tw_vec3){rotation_error.x, rotation_error.y, rotation_error.z}),
                       is_frame ? 3e-4 : 0.05);
    }
}

TEST(every_tick_matches_the_servers_water_and_bodies)
{
    tidewire_client *client = open_recording("match.twr");
    tw_tick next = 0;
    for (double now = 5; next <= TICKS; now += 0.07) {
        for (; next <= TICKS && tidewire_advance_tick(client, now); next++) {
            assert_int_equal(tidewire_get_moment(client).tick, next);
            assert_view_matches_server(client);
        }
        assert_true(tidewire_advance(client, now));
    }
    tidewire_close(client);
}

TEST(seeking_in_either_direction_matches_the_server)
{
    tidewire_client *client = open_recording("match.twr");
    tw_random random = {1};
    for (int i = 0; i < 30; i++) {
        uint32_t tick = tw_random_below(&random, TICKS + 1 + LAST_TICKS);
        seek_to_tick(client, tick);
        assert_int_equal(tidewire_get_moment(client).tick, tick % (TICKS + 1));
        if (tick <= TICKS)
            assert_view_matches_server(client);
    }
    tidewire_close(client);
}

TEST(playback_pauses_changes_speed_and_stops_at_the_end)
{
    tidewire_client *client = open_recording("match.twr");
    const double steps[][3] = {{1, 100, 0}, {1, 101, 1}, {0, 150, 1}, {2, 150.5, 2}, {NAN, 160, 2}, {0.5, 161, 2.5}};
    for (size_t i = 0; i < TW_COUNT(steps); i++) {
        tidewire_set_speed(client, steps[i][0]);
        assert_true(tidewire_advance(client, steps[i][1]));
        assert_int_equal(tidewire_get_moment(client).tick, 60 * steps[i][2]);
        assert_false(tidewire_get_playback(client).has_ended);
    }
    uint32_t serial = tidewire_get_scene(client)->serial;
    assert_true(tidewire_advance(client, 1e6));
    assert_true(tidewire_get_playback(client).has_ended);
    assert_int_equal(tidewire_get_moment(client).tick, LAST_TICKS);
    assert_int_not_equal(tidewire_get_scene(client)->serial, serial);
    tidewire_service(client, 1e6);
    assert_false(tidewire_chat(client, "nobody hears"));
    assert_int_equal(tidewire_get_status(client).state, TIDEWIRE_PLAYING);
    assert_null(tidewire_own_body(client));
    tidewire_close(client);
}

// The expected values follow from the scenes and the commands, independently of the simulation version.
static void assert_recording_contents(const char *path)
{
    tidewire_client *client = open_recording(path);
    assert_near(tidewire_get_playback(client).length, (TICKS + 1 + LAST_TICKS) / 60.0, 1e-9);
    seek_to_tick(client, 0);
    assert_near(tidewire_water_at(client, 0, 9).ripple, -0.2, 0.005);
    for (int tick = 1; tick <= 60; tick++)
        assert_true(tidewire_advance(client, tick / 59.999));
    double k = TW_TAU / 20;
    assert_near(tidewire_waves_at(client, 4, 0).height, 0.3 * cos(4 * k - sqrt(9.81 * k)), 1e-3);
    const tidewire_scene *scene = tidewire_get_scene(client);
    const tidewire_body *bodies = tidewire_get_bodies(client).items;
    assert_true(bodies[0].position.x == -8 && scene->kinds[bodies[0].kind].size.y == 4);
    assert_near(bodies[0].rotation.y, sqrt(0.5), 1e-3);
    assert_near(bodies[1].position.x, 100003, 0.01);
    assert_near(bodies[1].position.y, 100 - 9.81 / 2, 0.1);
    assert_near(bodies[1].velocity.x, 3, 0.05);
    assert_int_equal(scene->meshes[scene->kinds[bodies[2].kind].mesh].drawn.triangle_count, 4);
    assert_int_equal(scene->kinds[bodies[2].kind].colour[2], 3);
    assert_int_equal(bodies[PLAYER_ID].player, 0);
    const tidewire_board *board = tidewire_get_board(client);
    assert_string_equal(board->chat[(board->chat_count - 1) % TIDEWIRE_CHAT_HISTORY].text, "ahoy");

    seek_to_tick(client, 150);
    assert_string_equal(tidewire_get_board(client)->players[0].name, "Zoë");
    seek_to_tick(client, TICKS);
    assert_null(tidewire_find_body(client, PLAYER_ID));
    assert_near(tidewire_waves_at(client, 4, 0).height, 0.6 * cos(4 * k - sqrt(9.81 * k) * TICKS / 60), 0.06);
    seek_to_tick(client, TICKS + 5);
    assert_true(tidewire_get_scene(client)->is_cartoon && tidewire_get_bodies(client).count == 1);
    tidewire_close(client);
}

TEST(a_new_recording_contains_the_match)
{
    assert_recording_contents("match.twr");
}

TEST(a_version_1_recording_still_plays)
{
    assert_recording_contents(TW_SOURCE_DIRECTORY "/tests/client/library/version_1.twr");
}

static tw_bytes read_recording_file(void)
{
    tw_bytes bytes = {tw_allocate(1 << 20, 1), 0, 1 << 20};
    FILE *file = fopen("match.twr", "rb");
    bytes.count = (uint32_t)fread(bytes.items, 1, bytes.capacity, file);
    fclose(file);
    return bytes;
}

TEST(a_truncated_file_plays_up_to_its_last_complete_block)
{
    tw_bytes bytes = read_recording_file();
    double length = 0;
    for (size_t size = 0; size < bytes.count; size += 211) {
        write_file("cut.twr", bytes.items, size);
        tidewire_client *client = tidewire_open_recording("cut.twr", nullptr);
        assert_true(client || length == 0);
        if (!client)
            continue;
        assert_at_least(tidewire_get_playback(client).length, length);
        length = tidewire_get_playback(client).length;
        seek_to_tick(client, 1e9);
        assert_int_equal(tidewire_get_status(client).state, TIDEWIRE_PLAYING);
        tidewire_close(client);
    }
    assert_at_least(length, TICKS / 60.0);
    free(bytes.items);
}

TEST(corruption_is_reported_and_never_displayed)
{
    tw_bytes bytes = read_recording_file();
    tw_random random = {2};
    int reported_count = 0;
    for (int round = 0; round < 40; round++) {
        uint32_t header_size = sizeof(tw_recording_header),
                 offset = header_size + tw_random_below(&random, bytes.count - header_size);
        bytes.items[offset] ^= 0x10;
        write_file("damaged.twr", bytes.items, bytes.count);
        bytes.items[offset] ^= 0x10;
        tidewire_error error = {""};
        tidewire_client *client = tidewire_open_recording("damaged.twr", &error);
        for (int step = 0; client && step < 15; step++)
            if (tidewire_advance(client, step / 3.0) && !tidewire_get_scene(client)->is_cartoon)
                assert_near(tidewire_get_bodies(client).items[3].position.x,
                            expected[tidewire_get_moment(client).tick].poses[3].position.x, 0.05);
        tidewire_status status = client ? tidewire_get_status(client) : (tidewire_status){.state = TIDEWIRE_CLOSED};
        if (status.state == TIDEWIRE_CLOSED)
            assert_non_null(strstr(client ? status.text : error.text, "damaged.twr is damaged at byte "));
        reported_count += status.state == TIDEWIRE_CLOSED;
        tidewire_close(client);
    }
    assert_at_least(reported_count, 20); // the rest are in blocks that only replay reads
    free(bytes.items);
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        record_match(argv[1]);
        return 0;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_tick_matches_the_servers_water_and_bodies),
        cmocka_unit_test(seeking_in_either_direction_matches_the_server),
        cmocka_unit_test(playback_pauses_changes_speed_and_stops_at_the_end),
        cmocka_unit_test(a_new_recording_contains_the_match),
        cmocka_unit_test(a_version_1_recording_still_plays),
        cmocka_unit_test(a_truncated_file_plays_up_to_its_last_complete_block),
        cmocka_unit_test(corruption_is_reported_and_never_displayed),
    };
    return cmocka_run_group_tests(tests, set_up, leave_temporary_directory);
}
