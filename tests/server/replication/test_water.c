// The accuracy of the water on a client.
#include "server_fixture.h"

static void check_late_join(const char *water)
{
    server_fixture *fixture =
        fixture_create(make_splashing_scene(30, 16, water), IDEAL_NETWORK, (tw_game_server_options){});
    fixture_run(fixture, 9);
    double join_seconds = fixture_join(fixture);
    fixture_run(fixture, 5);
    print_message("joined in %.2f s, worst %.3f mm\n", join_seconds, 1000 * fixture->accuracy.max_water_error);
    assert_at_least(fixture->accuracy.water_samples, 6 * 5 * 60);
    assert_at_most(fixture->accuracy.max_water_error, WATER_TOLERANCE);
    assert_at_least(fabsf(tidewire_water_at(fixture->client, 0, 0).ripple) +
                        fabsf(tidewire_water_at(fixture->client, 3, 2).ripple),
                    0.002);
    tidewire_stats stats = tidewire_get_stats(fixture->client);
    assert_at_least(stats.witness_checks, 30);
    assert_int_equal(stats.witness_mismatches, 0);
    fixture_destroy(fixture);
}

TEST(a_late_join_has_correct_water_from_the_first_tick)
{
    check_late_join("ripples: {cell: 0.25}");
    check_late_join("basin: {size: [30, 20], depth: 4}");
}

static void print_water_errors(const server_fixture *fixture, const char *name)
{
    const accuracy_stats *accuracy = &fixture->accuracy;
    print_message("%s: %llu of %llu samples out of tolerance, at most %.3f mm and %u consecutive ticks\n", name,
                  (unsigned long long)accuracy->water_errors, (unsigned long long)accuracy->water_samples,
                  1000 * accuracy->max_water_error, accuracy->max_water_error_ticks);
}

TEST(on_a_poor_network_the_water_is_within_tolerance_on_every_tick)
{
    for (uint64_t seed = 1; seed <= 4; seed++) {
        server_fixture *fixture = fixture_create(make_splashing_scene(30, 45, "ripples: {cell: 0.25}"),
                                                 TW_POOR_NETWORK_CONDITIONS(seed), (tw_game_server_options){});
        fixture_run(fixture, 8);
        fixture_join(fixture);
        fixture_run(fixture, 30);
        print_water_errors(fixture, "poor network");
        assert_at_least(tw_network_simulator_get_stats(fixture->simulator).to_clients.dropped, 15);
        assert_at_least(fixture->accuracy.water_samples, 6 * 29 * 60);
        assert_int_equal(fixture->accuracy.water_errors, 0);
        fixture_destroy(fixture);
    }
}

// The view waits for missing splashes for up to TW_MAX_HOLD_TICKS. After a longer outage it passes over the lost ticks
// without them.
TEST(only_the_ticks_of_an_outage_longer_than_the_maximum_hold_have_water_errors)
{
    static const double outages[] = {0.1, 0.5, 1.5, 3, 6};
    for (size_t i = 0; i < TW_COUNT(outages); i++) {
        double seconds = outages[i];
        server_fixture *fixture = fixture_create(make_splashing_scene(30, 20, "ripples: {cell: 0.25}"),
                                                 TW_POOR_NETWORK_CONDITIONS(3), (tw_game_server_options){});
        fixture_join(fixture);
        fixture_run(fixture, 4);
        tw_network_simulator_set_conditions(fixture->simulator, &(tw_network_conditions){.loss = 1});
        fixture_run(fixture, seconds);
        tw_network_simulator_set_conditions(fixture->simulator,
                                            &(tw_network_conditions){.delay = 0.075, .jitter = 0.02});
        fixture_run(fixture, 0.5);
        print_water_errors(fixture, "outage");
        if (seconds <= 1.5)
            assert_int_equal(fixture->accuracy.water_errors, 0);
        assert_at_most(fixture->accuracy.max_water_error_ticks, 60 * (seconds + 0.15));
        fixture_reset_accuracy(fixture);
        fixture_run(fixture, 3);
        assert_at_least(fixture->accuracy.water_samples, 6 * 2.9 * 60);
        assert_int_equal(fixture->accuracy.water_errors, 0);
        fixture_destroy(fixture);
    }
}

TEST(a_thousand_splashes_in_one_tick_cause_no_water_error)
{
    server_fixture *fixture = fixture_create(make_splashing_scene(1000, 1, "ripples: {cell: 0.5}"), IDEAL_NETWORK,
                                             (tw_game_server_options){});
    TW_EACH (splash, fixture->scene->splashes)
        splash->tick = 2 * 60;
    fixture_join(fixture);
    fixture_run(fixture, 4);
    assert_at_least(tw_game_server_get_stats(fixture->server).splashes, 1000);
    assert_at_least(fixture->accuracy.water_samples, 6 * 4 * 59);
    assert_at_most(fixture->accuracy.max_water_error, 0.001);
    fixture_destroy(fixture);
}

TEST(the_ripple_window_follows_a_free_camera_and_reports_where_it_is_exact)
{
    const char *scene = "{gauges: [[300, 0], [310, 4]], splashes: [{time: 1, position: [303, 1], radius: 2, depth: 1},"
                        " {time: 3, position: [306, 3], radius: 1, depth: 0.5}]}";
    server_fixture *fixture = fixture_create(scene, TW_POOR_NETWORK_CONDITIONS(4), (tw_game_server_options){});
    fixture_join(fixture);
    fixture_run(fixture, 2);
    assert_false(tidewire_water_at(fixture->client, 300, 0).is_exact);
    assert_int_equal(tw_game_server_get_stats(fixture->server).splashes, 0);
    tidewire_set_point_of_view(fixture->client, &(tidewire_point){290, 10, 0});
    fixture_run(fixture, 2);
    assert_near(tidewire_get_moment(fixture->client).point_of_view.x, 290, 0);
    assert_true(tidewire_water_at(fixture->client, 290 + TIDEWIRE_RIPPLE_REACH, -TIDEWIRE_RIPPLE_REACH).is_exact);
    assert_false(tidewire_water_at(fixture->client, 290 + TIDEWIRE_RIPPLE_REACH + 0.1, 0).is_exact);
    assert_at_least(fixture->accuracy.water_samples, 2 * 60);
    assert_at_most(fixture->accuracy.max_water_error, 0.001);
    assert_at_least(fabsf(tidewire_water_at(fixture->client, 310, 4).ripple) +
                        fabsf(tidewire_water_at(fixture->client, 300, 0).ripple),
                    0.002);
    fixture_destroy(fixture);
}

TEST(batched_water_samples_equal_single_ones)
{
    server_fixture *fixture =
        fixture_create(make_splashing_scene(10, 2, "density: 1025"), IDEAL_NETWORK, (tw_game_server_options){});
    tidewire_spot points[150] = {{NAN, 0}, {0, 1e30}};
    tidewire_water water[TW_COUNT(points)];
    for (size_t i = 2; i < TW_COUNT(points); i++)
        points[i] = (tidewire_spot){0.7 * (double)i - 50, (double)(i % 9)};
    fixture_join(fixture);
    fixture_run(fixture, 1);
    tidewire_water_at_spots(fixture->client, points, TW_COUNT(points), water);
    assert_false(water[0].is_exact || water[1].is_exact || water[2].is_exact || !water[70].is_exact);
    for (size_t i = 0; i < TW_COUNT(points); i++) {
        assert_near(water[i].height, tidewire_water_at(fixture->client, points[i].x, points[i].z).height, 0);
        assert_near(water[i].height - water[i].ripple,
                    tidewire_waves_at(fixture->client, points[i].x, points[i].z).height, 1e-6);
    }
    fixture_destroy(fixture);
}

TEST(exported_waves_match_the_scene)
{
    server_fixture *fixture = fixture_create("water: {waves: [{length: 20, amplitude: 0.5, direction: 90}]}",
                                             IDEAL_NETWORK, (tw_game_server_options){});
    fixture_join(fixture);
    tidewire_waves waves;
    tidewire_get_waves(fixture->client, 3, 5, &waves);
    tidewire_moment moment = tidewire_get_moment(fixture->client);
    double turns = 5.0 / 20 - sqrt(9.81 * TW_TAU / 20) / TW_TAU * ((double)moment.tick + moment.fraction) / 60;
    assert_int_equal(waves.count, 1);
    assert_near(waves.waves[0].wavelength, 20, 1e-4);
    assert_near(waves.waves[0].kz, 1.0 / 20, 1e-7);
    assert_near(waves.waves[0].reach_z, 0.5, 1e-6);
    assert_near(remainder(waves.waves[0].phase - turns, 1), 0, 1e-5);
    fixture_destroy(fixture);
}

static void count_splashes(server_fixture *fixture)
{
    for (tidewire_splash splash; tidewire_next_splash(fixture->client, &splash);) {
        if (splash.cause != TIDEWIRE_SPLASH_SCRIPTED)
            continue;
        ++*(int *)fixture->context;
        assert_int_equal(splash.tick, 240);
        assert_between(tidewire_get_moment(fixture->client).tick, 240, 241);
        assert_near(splash.x, 3, 1e-3);
        assert_near(splash.depth, 0.2, 1e-4);
    }
}

TEST(a_splash_is_reported_once_when_the_view_reaches_its_tick)
{
    tw_network_conditions link = TW_POOR_NETWORK_CONDITIONS(5);
    link.duplicate = link.reorder = 0.1;
    server_fixture *fixture = fixture_create("splashes: [{time: 4, position: [3, 0], radius: 1, depth: 0.2}]", link,
                                             (tw_game_server_options){});
    int count = 0;
    fixture->context = &count;
    fixture->on_frame = count_splashes;
    fixture_join(fixture);
    fixture_run(fixture, 5);
    assert_int_equal(count, 1);
    fixture_destroy(fixture);
}

static void change_weather(server_fixture *fixture, double height)
{
    TW_PUSH(fixture->commands,
            (tw_command){TW_COMMAND_WEATHER, 0, .weather = {.sea = {height, 7, .seed = 2}, .scale = 1, .seconds = 1}});
}

TEST(weather_changes_on_the_same_tick_even_if_its_message_is_delayed)
{
    const char *scene =
        "{water: {sea: {height: 0.5, period: 5}}, gauges: [[0, 0], [9, 9]], bodies: [{position: [40, 0, 0],"
        " grid: {count: [3, 3], pitch: 9}}]}";
    server_fixture *fixture = fixture_create(scene, TW_POOR_NETWORK_CONDITIONS(6), (tw_game_server_options){});
    change_weather(fixture, 1.5);
    fixture_join(fixture);
    fixture_run(fixture, 2);
    change_weather(fixture, 0.2);
    tw_network_simulator_set_conditions(fixture->simulator, &(tw_network_conditions){.loss = 1});
    fixture_run(fixture, 0.9);
    tw_network_simulator_set_conditions(fixture->simulator, &TW_POOR_NETWORK_CONDITIONS(0));
    fixture_run(fixture, 6);
    assert_int_equal(fixture_get_world(fixture)->weather.revision, 2);
    assert_at_least(fixture->accuracy.ticks, 8 * 60);
    assert_at_most(fixture->accuracy.max_water_error, 0.001);
    assert_at_least(fixture->accuracy.coasting_samples, 9 * 7 * 60);
    assert_int_equal(tidewire_get_stats(fixture->client).witness_mismatches, 0);
    fixture_destroy(fixture);
}

TEST(accuracy_is_unchanged_after_a_year_at_100_km)
{
    const char *scene = "{clock: 31557600, spawn: [100000, -100000], water: {sea: {height: 2, period: 7}},"
                        " gauges: [[100003, -99998]], bodies: [{position: [100006, 3, -99996]}]}";
    server_fixture *fixture = fixture_create(scene, IDEAL_NETWORK, (tw_game_server_options){});
    fixture_join(fixture);
    fixture_run(fixture, 4);
    assert_at_least(fixture->accuracy.water_samples, 4 * 60);
    assert_at_most(fixture->accuracy.max_water_error, 0.001);
    assert_at_most(fixture->accuracy.max_body_error, 0.02);
    fixture_destroy(fixture);
}

TEST(a_witness_detects_water_and_bodies_that_differ)
{
    const char *scene = "{water: {sea: {height: 1, period: 6}}, bodies: [{position: [30, 0, 0]}]}";
    server_fixture *fixture = fixture_create(scene, IDEAL_NETWORK, (tw_game_server_options){});
    fixture_join(fixture);
    fixture_run(fixture, 2);
    assert_int_equal(tidewire_get_stats(fixture->client).witness_mismatches, 0);
    fixture_get_world(fixture)->bodies.x[0] += 1e-6;
    fixture_run(fixture, 2);
    assert_at_least(tidewire_get_stats(fixture->client).witness_mismatches, 1);
    assert_at_most(tidewire_get_stats(fixture->client).witness_water_error, 0.001);
    fixture_get_world(fixture)->weather.current.wave[0].phase += UINT64_MAX / 2;
    fixture_run(fixture, 2);
    assert_at_least(tidewire_get_stats(fixture->client).witness_water_error, 0.001);
    fixture_destroy(fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_late_join_has_correct_water_from_the_first_tick),
        cmocka_unit_test(on_a_poor_network_the_water_is_within_tolerance_on_every_tick),
        cmocka_unit_test(only_the_ticks_of_an_outage_longer_than_the_maximum_hold_have_water_errors),
        cmocka_unit_test(a_thousand_splashes_in_one_tick_cause_no_water_error),
        cmocka_unit_test(the_ripple_window_follows_a_free_camera_and_reports_where_it_is_exact),
        cmocka_unit_test(batched_water_samples_equal_single_ones),
        cmocka_unit_test(exported_waves_match_the_scene),
        cmocka_unit_test(a_splash_is_reported_once_when_the_view_reaches_its_tick),
        cmocka_unit_test(weather_changes_on_the_same_tick_even_if_its_message_is_delayed),
        cmocka_unit_test(accuracy_is_unchanged_after_a_year_at_100_km),
        cmocka_unit_test(a_witness_detects_water_and_bodies_that_differ),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
