// Queries of tidewire.h, against a server on loopback in simulated time.
#include <string.h>
#include <tidewire.h>

#include "games/games.h"
#include "platform/file.h"
#include "server/assets/scene_fixture.h"
#include "server/game_server.h"

typedef struct {
    tw_scene *scene;
    tw_match *match;
    tw_game_server *server;
    tidewire_client *client;
    double now;
} client_fixture;

static void run_ticks(client_fixture *fixture, int tick_count)
{
    for (int i = 0; i < tick_count; i++) {
        fixture->now += 1.0 / TIDEWIRE_TICKS_PER_SECOND;
        tw_command_span commands = tw_game_server_receive(fixture->server, fixture->now, 0);
        tw_match_step(fixture->match, commands.items, commands.count);
        tw_game_server_send(fixture->server, fixture->now, 0);
        tidewire_service(fixture->client, fixture->now);
        tidewire_advance(fixture->client, fixture->now);
    }
}

static client_fixture join_scene(const char *yaml)
{
    client_fixture fixture = {.scene = parse_valid_scene(yaml)};
    fixture.match = tw_match_create(tw_built_in_games, fixture.scene, (tw_world_options){.threads = 1}, nullptr);
    fixture.server =
        tw_game_server_create(&(tw_game_server_options){.link.address.host = TW_LOOPBACK}, fixture.match, nullptr);
    tw_address_text address = tw_address_format(tw_net_server_get_address(tw_game_server_get_network(fixture.server)));
    fixture.client = tidewire_connect(&(tidewire_options){.address = address.text}, nullptr);
    assert_int_equal(tidewire_find_body_id(fixture.client, "raft"), TIDEWIRE_NONE);
    run_ticks(&fixture, 90);
    assert_non_null(tidewire_get_scene(fixture.client));
    return fixture;
}

static void destroy_fixture(client_fixture *fixture)
{
    tidewire_close(fixture->client);
    tw_game_server_destroy(fixture->server);
    tw_match_destroy(fixture->match);
    tw_scene_destroy(fixture->scene);
}

TEST(a_cast_stops_at_the_ground_and_scenery_but_not_at_small_bodies)
{
    client_fixture fixture = join_scene("water: {basin: {size: [20, 12], depth: 3}, ripples: false}\nspawn: [0, -4]\n"
                                        "bodies:\n  - {size: [2, 8, 2], position: [-6, 0, 0], fixed: true}\n"
                                        "  - {size: [0.5, 0.5, 0.5], position: [3, 0, 0]}\n"
                                        "  - {size: [3, 1, 3], position: [0, 0, 4]}\n");
    const struct {
        tidewire_point from;
        tidewire_vec3 direction;
        float expected;
    } casts[] = {
        {{0, 0, 0}, {1, 0, 0}, 9.75f},   // through the small box, to the wall
        {{0, 0, 0}, {-1, 0, 0}, 4.75f},  // to the fixed box
        {{0, 0, 0}, {0, -1, 0}, 2.75f},  // to the floor
        {{0, 0, 0}, {0, 0, 1}, 2.25f},   // to the large box
        {{0, 2, 0}, {1, 0, 0}, 50},      // over the rim
        {{15, 2, 0}, {0, -1, 0}, 1.45f}, // to the ground outside
    };
    for (size_t i = 0; i < TW_COUNT(casts); i++)
        assert_near(tidewire_cast(fixture.client, casts[i].from, casts[i].direction, 50, 0.25f), casts[i].expected,
                    0.02);
    assert_near(tidewire_get_scene(fixture.client)->water_half_x, 10, 0);
    assert_near(tidewire_get_scene(fixture.client)->water_half_z, 6, 0);
    destroy_fixture(&fixture);
}

TEST(the_scenes_names_waypoints_and_material_reach_the_client)
{
    client_fixture fixture = join_scene("water: {basin: {size: [40, 40], depth: 3, material: stone}, ripples: false}\n"
                                        "kinds: {ball: {radius: 0.25}}\nbodies:\n  - {position: [9, 0, 9]}\n"
                                        "  - {name: raft, size: [4, 1, 2], position: [-9, 0, 9]}\n"
                                        "waypoints:\n  - {name: bow, body: raft, position: [2, 0.5, 0]}\n"
                                        "  - {name: dock, position: [10, 0, 5]}\n");
    const tidewire_scene *scene = tidewire_get_scene(fixture.client);
    assert_int_equal(tidewire_find_body_id(fixture.client, "raft"), 1);
    assert_int_equal(tidewire_find_body_id(fixture.client, "ball"), TIDEWIRE_NONE);
    assert_int_equal(tidewire_find_kind(fixture.client, "raft"), TIDEWIRE_NONE);
    assert_in_range(tidewire_find_kind(fixture.client, "ball"), 0, scene->kind_count - 1);
    assert_near(scene->kinds[tidewire_find_kind(fixture.client, "ball")].radius, 0.25, 0);
    assert_int_equal(scene->basin_material, TIDEWIRE_TEXTURE_STONE);
    assert_int_equal(scene->waypoint_count, 2);
    assert_string_equal(scene->waypoints[0].name, "bow");
    assert_true(scene->waypoints[0].body == 1 && scene->waypoints[0].position.y == 0.5f);
    assert_true(scene->waypoints[1].body == TIDEWIRE_NONE && scene->waypoints[1].position.z == 5);

    // A later body does not inherit the name.
    tw_world *world = tw_match_get_world(fixture.match);
    tw_world_destroy_body(world, tw_world_get_body_id(world, 1));
    tw_world_create_body(world, 0, (tw_body_state){.pose = {{-9, 0, 9}, TW_QUAT_IDENTITY}});
    run_ticks(&fixture, 60);
    assert_null(tidewire_find_body(fixture.client, tidewire_find_body_id(fixture.client, "raft")));
    destroy_fixture(&fixture);
}

TEST(the_cavity_of_an_open_box_reaches_its_rim)
{
    // 4 x 1 x 2 m: the bottom, four sides, and then the lid.
    static const tidewire_vec3 vertices[] = {{-2, 0, -1}, {2, 0, -1}, {2, 0, 1}, {-2, 0, 1},
                                             {-2, 1, -1}, {2, 1, -1}, {2, 1, 1}, {-2, 1, 1}};
    static const uint32_t indices[] = {0, 1, 2, 0, 2, 3, 0, 4, 5, 0, 5, 1, 1, 5, 6, 1, 6, 2,
                                       2, 6, 7, 2, 7, 3, 3, 7, 4, 3, 4, 0, 4, 6, 5, 4, 7, 6};
    static tidewire_cavity cavity;
    assert_false(tidewire_compute_cavity(&(tidewire_triangles){vertices, indices, 8, 12}, &cavity));
    assert_true(tidewire_compute_cavity(&(tidewire_triangles){vertices, indices, 8, 10}, &cavity));
    assert_between(cavity.half_x, 2, 2.2);
    assert_between(cavity.half_z, 1, 1.1);
    const float *centre = cavity.spans[TIDEWIRE_CAVITY_SIZE * (TIDEWIRE_CAVITY_SIZE + 1) / 2];
    assert_near(centre[0], 0, 0.01);
    assert_near(centre[1], 1, 0.01);
    assert_true(cavity.spans[0][0] > cavity.spans[0][1]);
}

TEST(addresses_are_classified_and_invalid_ones_are_rejected)
{
    tidewire_address_info info;
    tidewire_error error;
    assert_true(tidewire_resolve_address("127.0.0.1:81", &info, &error));
    assert_true(info.port == 81 && info.is_loopback && !info.is_wildcard);
    assert_true(tidewire_resolve_address("0.0.0.0", &info, &error));
    assert_true(info.port == 7654 && !info.is_loopback && info.is_wildcard);
    assert_false(tidewire_resolve_address("127.0.0.1:99999", &info, &error));
    assert_non_null(strstr(error.text, "65535"));
}

TEST(a_generated_key_mints_tokens_and_goes_into_an_invite)
{
    char key[TIDEWIRE_TOKEN_BYTES], other_key[TIDEWIRE_TOKEN_BYTES], token[TIDEWIRE_TOKEN_BYTES],
        invite[TIDEWIRE_INVITE_BYTES];
    tidewire_generate_key(key);
    tidewire_generate_key(other_key);
    assert_string_not_equal(key, other_key);
    assert_int_equal(tw_file_create_private("key", key), 0);
    assert_true(tidewire_mint_token("key", 1, 60, false, token, nullptr));
    assert_true(tidewire_resolve_invite("localhost:81", "key", invite, nullptr));
    assert_non_null(strstr(invite, "127.0.0.1:81/"));
    tw_key expected;
    tw_invite parsed;
    assert_true(tw_key_read("key", &expected, nullptr));
    assert_true(tw_invite_parse(invite, &parsed, nullptr));
    assert_memory_equal(&parsed.credential.secret, &expected, sizeof expected);
    assert_false(tidewire_resolve_invite("127.0.0.1:81", "missing", invite, nullptr));
}

// Measured with the header of release 0.1.0, on a 64-bit target.
TEST(released_structs_keep_their_layout)
{
    assert_int_equal(sizeof(tidewire_options), 112);
    assert_int_equal(sizeof(tidewire_status), 568);
    assert_int_equal(sizeof(tidewire_stats), 184);
    assert_int_equal(sizeof(tidewire_input), 20);
    assert_int_equal(sizeof(tidewire_playback), 32);
    assert_int_equal(sizeof(tidewire_moment), 40);
    assert_int_equal(sizeof(tidewire_mesh), 56);
    assert_int_equal(sizeof(tidewire_kind), 104);
    assert_int_equal(sizeof(tidewire_body), 88);
    assert_int_equal(sizeof(tidewire_water), 36);
    assert_int_equal(sizeof(tidewire_waves), 8240);
    assert_int_equal(sizeof(tidewire_splash), 48);
    assert_int_equal(sizeof(tidewire_ripple_update), 56);
    assert_int_equal(sizeof(tidewire_hud_item), 96);
    assert_int_equal(sizeof(tidewire_player), 44);
    assert_int_equal(offsetof(tidewire_scene, kind_count), 160);
    assert_int_equal(offsetof(tidewire_board, chat), 1620);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cast_stops_at_the_ground_and_scenery_but_not_at_small_bodies),
        cmocka_unit_test(the_scenes_names_waypoints_and_material_reach_the_client),
        cmocka_unit_test(the_cavity_of_an_open_box_reaches_its_rim),
        cmocka_unit_test(addresses_are_classified_and_invalid_ones_are_rejected),
        cmocka_unit_test(a_generated_key_mints_tokens_and_goes_into_an_invite),
        cmocka_unit_test(released_structs_keep_their_layout),
    };
    return cmocka_run_group_tests(tests, enter_temporary_directory, leave_temporary_directory);
}
