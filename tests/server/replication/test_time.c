// The client's clocks, with unreliable networks and servers.
#include "server_fixture.h"

#define SEA "{water: {sea: {height: 1, period: 6}, ripples: false}, gauges: [[0, 0]], bodies: [{position: [30, 0, 0]}]}"

typedef struct {
    double last;
    uint64_t frames, uneven; // those whose step was not within a tenth of the frame's length
} frame_pacing;

static double get_display_time(const server_fixture *fixture)
{
    tidewire_moment moment = tidewire_get_moment(fixture->client);
    return (double)moment.tick + moment.fraction;
}

static double get_display_lag(const server_fixture *fixture)
{
    return ((double)fixture_get_world(fixture)->tick - get_display_time(fixture)) / 60;
}

static void check_pacing(server_fixture *fixture)
{
    frame_pacing *pacing = fixture->context;
    double time = get_display_time(fixture);
    assert_at_least(time, pacing->last);
    assert_at_most(time, (double)fixture_get_world(fixture)->tick);
    pacing->frames++;
    pacing->uneven += fabs(time - pacing->last - 0.5) > 0.05;
    pacing->last = time;
}

static server_fixture *create_joined_fixture(tw_network_conditions link, frame_pacing *pacing)
{
    server_fixture *fixture = fixture_create(SEA, link, (tw_game_server_options){});
    fixture_join(fixture);
    fixture_run(fixture, 3);
    *pacing = (frame_pacing){.last = get_display_time(fixture)};
    fixture->context = pacing;
    fixture->on_frame = check_pacing;
    return fixture;
}

static void check_inputs_work(server_fixture *fixture)
{
    tw_point before = fixture_get_own_position(fixture);
    uint64_t late = tw_game_server_get_stats(fixture->server).late_inputs;
    tidewire_set_input(fixture->client, (tidewire_input){.forward = 1, .yaw = TW_PI_F / 2});
    fixture_run(fixture, 2);
    tidewire_set_input(fixture->client, (tidewire_input){});
    assert_at_least(fixture_get_own_position(fixture).z - before.z, 2.5);
    assert_at_most(tw_game_server_get_stats(fixture->server).late_inputs - late, 2);
}

TEST(frame_pacing_is_even_for_ten_minutes_on_a_poor_network)
{
    frame_pacing pacing;
    server_fixture *fixture = create_joined_fixture(TW_POOR_NETWORK_CONDITIONS(20), &pacing);
    fixture_run(fixture, 600);
    tidewire_stats stats = tidewire_get_stats(fixture->client);
    print_message("%llu of %llu frames uneven, %llu late inputs, delay %.0f ms\n", (unsigned long long)pacing.uneven,
                  (unsigned long long)pacing.frames,
                  (unsigned long long)tw_game_server_get_stats(fixture->server).late_inputs,
                  1000 * stats.display_delay);
    assert_at_most(pacing.uneven, (double)pacing.frames / 1000);
    assert_at_most(tw_game_server_get_stats(fixture->server).late_inputs, 600 * 60 / 1000.0);
    assert_near(stats.loss, 0.05, 0.03);
    assert_near(stats.round_trip, 0.15, 0.05);
    assert_between(stats.input_delay, 0.11, 0.3);
    assert_int_equal(stats.reconnections + stats.witness_mismatches, 0);
    fixture_destroy(fixture);
}

TEST(the_display_delay_follows_the_link)
{
    frame_pacing pacing;
    server_fixture *fixture = create_joined_fixture(IDEAL_NETWORK, &pacing);
    fixture_run(fixture, 5);
    assert_between(get_display_lag(fixture), 0.09, 0.13);
    tw_network_simulator_set_conditions(fixture->simulator, &(tw_network_conditions){.delay = 0.1, .jitter = 0.06});
    fixture_run(fixture, 6);
    assert_between(get_display_lag(fixture), 0.22, 0.34);
    assert_near(tidewire_get_stats(fixture->client).display_delay, get_display_lag(fixture), 0.07);
    tw_network_simulator_set_conditions(fixture->simulator, &IDEAL_NETWORK);
    fixture_run(fixture, 6);
    assert_between(get_display_lag(fixture), 0.09, 0.18);
    fixture_destroy(fixture);
}

static void stall_link(server_fixture *fixture, bool is_on)
{
    if (is_on)
        tw_network_simulator_stall(fixture->simulator, fixture->now + 3);
}

static void drop_all_packets(server_fixture *fixture, bool is_on)
{
    tw_network_simulator_set_conditions(fixture->simulator,
                                        is_on ? &(tw_network_conditions){.loss = 1} : &TW_POOR_NETWORK_CONDITIONS(0));
}

static void suspend_client(server_fixture *fixture, bool is_on)
{
    fixture->skips_service = is_on;
}

static void pause_server(server_fixture *fixture, bool is_on)
{
    fixture->is_server_paused = is_on;
}

TEST(a_client_resynchronises_within_2_seconds_of_any_3_second_stall)
{
    void (*const stalls[])(server_fixture *, bool) = {stall_link, drop_all_packets, suspend_client, pause_server};
    for (size_t i = 0; i < TW_COUNT(stalls); i++) {
        frame_pacing pacing;
        server_fixture *fixture = create_joined_fixture(TW_POOR_NETWORK_CONDITIONS(21 + i), &pacing);
        double initial_lag = get_display_lag(fixture);
        stalls[i](fixture, true);
        fixture_run(fixture, 3);
        stalls[i](fixture, false);
        fixture_run(fixture, 2);
        assert_near(get_display_lag(fixture), initial_lag, 0.06);
        check_inputs_work(fixture);
        assert_at_most(fixture->accuracy.max_water_error, 0.001);
        assert_int_equal(tidewire_get_stats(fixture->client).reconnections, 0);
        fixture_destroy(fixture);
    }
}

TEST(a_client_follows_a_server_that_has_slowed_its_clock)
{
    frame_pacing pacing;
    server_fixture *fixture = create_joined_fixture(TW_POOR_NETWORK_CONDITIONS(30), &pacing);
    tw_point before = fixture_get_own_position(fixture);
    tidewire_set_input(fixture->client, (tidewire_input){.forward = 1, .yaw = TW_PI_F / 2});
    for (int tick = 0; tick < 10 * 60; tick++) {
        fixture->is_server_paused = tick % 3 == 0;
        fixture_advance_tick(fixture);
        assert_at_most(get_display_lag(fixture), 0.6);
    }
    assert_at_least(fixture_get_own_position(fixture).z - before.z, 0.8 * 2.4 * 10 * 2 / 3);
    fixture->is_server_paused = false;
    fixture_run(fixture, 3);
    check_inputs_work(fixture);
    fixture_destroy(fixture);
}

TEST(slow_frames_skip_no_tick_and_delay_no_input)
{
    server_fixture *fixture = fixture_create(SEA, TW_POOR_NETWORK_CONDITIONS(31), (tw_game_server_options){});
    fixture_join(fixture);
    fixture_run(fixture, 2);
    fixture_reset_accuracy(fixture);
    uint64_t late = tw_game_server_get_stats(fixture->server).late_inputs;
    for (int tick = 1; tick <= 10 * 60; tick++) {
        fixture->skips_advance = tick % 60 != 0;
        fixture_advance_tick(fixture);
    }
    assert_near(fixture->accuracy.ticks, 10 * 60, 3);
    assert_at_most(fixture->accuracy.max_water_error, 0.001);
    assert_at_most(fixture->accuracy.max_body_error, 0.02);
    assert_at_most(tw_game_server_get_stats(fixture->server).late_inputs - late, 2);
    fixture_destroy(fixture);
}

TEST(advancing_to_the_same_time_displays_the_same_moment)
{
    server_fixture *fixture = fixture_create(SEA, IDEAL_NETWORK, (tw_game_server_options){});
    fixture_join(fixture);
    fixture_run(fixture, 1);
    fixture->skips_advance = true;
    double start_time = fixture->now;
    tidewire_advance(fixture->client, start_time);
    double displayed = get_display_time(fixture);
    fixture_run(fixture, 1);
    assert_false(tidewire_advance_tick(fixture->client, start_time));
    assert_true(tidewire_advance(fixture->client, start_time));
    assert_near(get_display_time(fixture), displayed, 0);
    fixture_destroy(fixture);
}

TEST(a_view_that_is_not_advanced_for_minutes_restarts)
{
    server_fixture *fixture = fixture_create(SEA, IDEAL_NETWORK, (tw_game_server_options){});
    fixture_join(fixture);
    uint32_t body = tidewire_get_status(fixture->client).body;
    fixture->skips_advance = true;
    fixture_run(fixture, 130);
    fixture->skips_advance = false;
    fixture_run(fixture, 1);
    assert_at_most(get_display_lag(fixture), 0.2);
    assert_int_equal(tidewire_own_body(fixture->client)->id, body);
    assert_at_most(fixture->accuracy.max_body_error, 0.02);
    assert_int_equal(fixture->changes[TW_PLAYER_LOST], 0);
    fixture_destroy(fixture);
}

TEST(replication_continues_past_tick_2_to_the_32)
{
    server_fixture *fixture = fixture_create(SEA, TW_POOR_NETWORK_CONDITIONS(32), (tw_game_server_options){});
    fixture_get_world(fixture)->tick = ((tw_tick)1 << 32) - 5 * 60;
    fixture_join(fixture);
    fixture_run(fixture, 6);
    check_inputs_work(fixture);
    assert_true(tidewire_get_moment(fixture->client).tick > (tw_tick)1 << 32);
    assert_at_most(fixture->accuracy.max_water_error, 0.001);
    assert_at_most(fixture->accuracy.max_body_error, 0.02);
    assert_int_equal(tidewire_get_stats(fixture->client).witness_mismatches, 0);
    fixture_destroy(fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frame_pacing_is_even_for_ten_minutes_on_a_poor_network),
        cmocka_unit_test(the_display_delay_follows_the_link),
        cmocka_unit_test(a_client_resynchronises_within_2_seconds_of_any_3_second_stall),
        cmocka_unit_test(a_client_follows_a_server_that_has_slowed_its_clock),
        cmocka_unit_test(slow_frames_skip_no_tick_and_delay_no_input),
        cmocka_unit_test(advancing_to_the_same_time_displays_the_same_moment),
        cmocka_unit_test(a_view_that_is_not_advanced_for_minutes_restarts),
        cmocka_unit_test(replication_continues_past_tick_2_to_the_32),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
