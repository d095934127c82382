// The behaviour that all games share.
#include <stdio.h>
#include <string.h>

#include "assets/scene_loader.h"
#include "match_fixture.h"

static const char *const scenes[] = {"sea", "cartoon", "polo", "koi", "arctic", "floats"};

static void join_players(tw_match *match, uint32_t count)
{
    tw_command *commands = TW_NEW(tw_command, count);
    for (uint32_t i = 0; i < count; i++)
        commands[i] = (tw_command){.type = TW_COMMAND_JOIN, .player = i};
    tw_match_step(match, commands, count);
    free(commands);
}

TEST(players_spawn_at_free_and_evenly_spread_positions)
{
    tw_match *match = create_match("spawn: [100, -50]\nspawn_radius: 20\n"
                                   "bodies: [{size: [4, 4, 4], position: [100, 0, -50], fixed: true}]");
    constexpr int COUNT = 200;
    join_players(match, COUNT);
    int quarters[4] = {}, inner = 0;
    for (uint32_t i = 0; i < COUNT; i++) {
        tw_vec3 offset = tw_offset((tw_point){100, 0, -50}, get_player_position(match, i));
        assert_at_most(hypotf(offset.x, offset.z), 20);
        assert_at_least(fmaxf(fabsf(offset.x), fabsf(offset.z)), 2.2);
        quarters[(offset.x > 0) + 2 * (offset.z > 0)]++;
        inner += hypotf(offset.x, offset.z) < 20 / sqrtf(2);
        for (uint32_t j = 0; j < i; j++)
            assert_at_least(tw_distance(get_player_position(match, i), get_player_position(match, j)),
                            2 * TW_SWIMMER_RADIUS);
    }
    for (int i = 0; i < 4; i++)
        assert_near(quarters[i], COUNT / 4.0, 5);
    assert_near(inner, COUNT / 2.0, 6);
    destroy_match(match);
}

TEST(players_spawn_on_top_of_land_and_separate_when_they_overlap)
{
    tw_match *match = create_match("spawn_radius: 0\nbodies: [{size: [30, 4, 30], fixed: true}]");
    for (uint32_t i = 0; i < 6; i++)
        join_player(match, i);
    step_seconds(match, 3);
    for (uint32_t i = 0; i < 6; i++) {
        assert_near(get_player_position(match, i).y, 2 + TW_SWIMMER_HALF_HEIGHT, 0.01);
        assert_at_least(tw_distance(get_player_position(match, i), get_player_position(match, (i + 1) % 6)), 0.5);
    }
    destroy_match(match);
}

static void send_chat(tw_match *match, uint32_t player, const char *text)
{
    tw_command command = {.type = TW_COMMAND_CHAT, .player = player};
    snprintf(command.chat, sizeof command.chat, "%s", text);
    tw_match_step(match, &command, 1);
}

TEST(chat_goes_to_everyone_and_a_rejection_only_to_its_sender)
{
    tw_match *match = create_match("spawn: [0, 0]");
    join_players(match, 2);
    send_chat(match, 1, "  hello");
    send_chat(match, 1, "   ");
    tw_match_step(match, &(tw_command){.type = TW_COMMAND_CHAT_REJECTED, .player = 1}, 1);
    const tw_chat_line *lines = match->game_state.chat;
    assert_int_equal(match->game_state.chat_count, 2);
    assert_string_equal(lines[0].name, "Player 2");
    assert_string_equal(lines[0].text, "hello");
    assert_int_equal(lines[0].recipient, TW_NO_PLAYER);
    assert_string_equal(lines[1].text, "Not sent: you are typing too fast.");
    assert_int_equal(lines[1].recipient, 1);
    destroy_match(match);
}

TEST(names_and_chat_are_escaped_and_truncated)
{
    tw_match *match = create_match("spawn: [0, 0]");
    tw_match_step(match, &(tw_command){.type = TW_COMMAND_JOIN, .join.name = "Zoë %s%n 鯉"}, 1);
    assert_string_equal(match->game_state.players.items[0].name, "Zoë %s%n 鯉");
    send_chat(match, 0, "%n\x1b[2J\n\xff!");
    assert_string_equal(match->game_state.chat[0].text, "%n\\x1b[2J\\x0a\\xff!");

    tw_command longest = {.type = TW_COMMAND_JOIN, .player = 1};
    memset(longest.join.name, 'n', sizeof longest.join.name);
    tw_match_step(match, &longest, 1);
    assert_int_equal(strlen(match->game_state.players.items[1].name), TW_NAME_BYTES - 1);
    destroy_match(match);
}

static double get_wave_height(const tw_match *match)
{
    return tw_waves_get_significant_height(tw_weather_get_waves(&match->world->weather, match->world->tick));
}

TEST(only_the_host_raises_and_lowers_the_waves)
{
    tw_match *match = create_match("water: {sea: {height: 1}}");
    join_players(match, 1);
    remove_player(match, 0);
    join_player(match, 0);
    join_player(match, 1);
    press_button(match, 1, 0, TW_BUTTON_WAVES_UP);
    step_seconds(match, 3);
    assert_near(get_wave_height(match), 1, 0.01);
    for (int i = 0; i < 4; i++)
        press_button(match, 0, 0, TW_BUTTON_WAVES_UP);
    step_seconds(match, 3);
    assert_near(get_wave_height(match), 2, 0.02);
    for (int i = 0; i < 12; i++)
        press_button(match, 0, 0, TW_BUTTON_WAVES_DOWN);
    step_seconds(match, 3);
    assert_near(get_wave_height(match), 0, 1e-6);
    destroy_match(match);
}

TEST(scheduled_weather_applies_despite_a_pending_change_by_the_host)
{
    tw_match *match = create_match_with_players("water: {sea: {height: 1}}\nweather: [{time: 1.5, scale: 3}]", 1);
    press_button(match, 0, 0, TW_BUTTON_WAVES_UP);
    step_seconds(match, 4);
    assert_near(get_wave_height(match), 3, 0.03);
    destroy_match(match);
}

TEST(the_wave_key_works_in_every_built_in_scene)
{
    for (size_t i = 0; i < TW_COUNT(scenes); i++) {
        tw_match *match = create_match(scenes[i]);
        join_player(match, 0);
        double before = get_wave_height(match);
        press_button(match, 0, 0, TW_BUTTON_WAVES_UP);
        step_seconds(match, 1.2f);
        assert_at_least(get_wave_height(match), 1.2 * before + 0.002);
        destroy_match(match);
    }
}

TEST(a_scene_that_its_game_cannot_use_is_rejected_with_the_reason)
{
    static const char *const cases[][2] = {
        {"game: chess", "polo"},
        {"game: sail", "name: ship"},
        {"game: sail\nkinds: {cargo: {}}\nbodies: [{name: ship}]", "top_speed"},
        {"game: polo", "basin"},
        {"game: polo\nwater: {basin: {}}\nbodies: [{name: ball, fixed: true}]", "not be fixed"},
        {"game: koi", "\"food\" under \"kinds\""},
        {"game: angler", "schools"},
        {"rules: {throw_sped: 3}", "throw_speed"},
        {"rules: {throw_speed: -3}", "scene:1:"},
    };
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        tw_error error = {""};
        tw_scene *scene = tw_scene_parse(cases[i][0], &error);
        assert_non_null(scene);
        assert_null(tw_match_create(tw_built_in_games, scene, (tw_world_options){tw_simd_get_best(), 1}, &error));
        tw_scene_destroy(scene);
        if (!strstr(error.text, cases[i][1]))
            fail_msg("%s", error.text);
    }
}

static tw_hash play_random_input(const char *scene, int threads)
{
    tw_match *match = create_custom_match(tw_built_in_games, scene, threads);
    tw_random random = {3};
    join_players(match, 70);
    for (int tick = 0; tick < 360; tick++) {
        tw_command commands[12];
        for (size_t i = 0; i < TW_COUNT(commands); i++) {
            uint64_t bits = tw_random_bits(&random);
            commands[i] = (tw_command){.type = TW_COMMAND_INPUT, .player = tw_random_below(&random, 72)};
            memcpy(&commands[i].input, &bits, sizeof bits);
            commands[i].input.delay_ticks = (uint8_t)bits;
            if (bits % 97 < 2)
                commands[i] =
                    (tw_command){.type = bits % 97 ? TW_COMMAND_JOIN : TW_COMMAND_LEAVE, .player = commands[i].player};
        }
        tw_match_step(match, commands, TW_COUNT(commands));
        assert_int_equal(match->world->reset_bodies.count, 0);
    }
    TW_EACH_PLAYER (player, match)
        assert_at_most(tw_distance(get_player_position(match, tw_player_get_number(player)), (tw_point){}), 200);
    tw_hash hash = tw_match_get_hash(match);
    destroy_match(match);
    return hash;
}

TEST(random_input_joins_and_leaves_give_one_hash_on_any_thread_count)
{
    for (size_t i = 0; i < TW_COUNT(scenes); i++)
        assert_int_equal(play_random_input(scenes[i], 1), play_random_input(scenes[i], 2));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(players_spawn_at_free_and_evenly_spread_positions),
        cmocka_unit_test(players_spawn_on_top_of_land_and_separate_when_they_overlap),
        cmocka_unit_test(chat_goes_to_everyone_and_a_rejection_only_to_its_sender),
        cmocka_unit_test(names_and_chat_are_escaped_and_truncated),
        cmocka_unit_test(only_the_host_raises_and_lowers_the_waves),
        cmocka_unit_test(scheduled_weather_applies_despite_a_pending_change_by_the_host),
        cmocka_unit_test(the_wave_key_works_in_every_built_in_scene),
        cmocka_unit_test(a_scene_that_its_game_cannot_use_is_rejected_with_the_reason),
        cmocka_unit_test(random_input_joins_and_leaves_give_one_hash_on_any_thread_count),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
