// The server's checks on inputs, and its counters as they wrap.
#include "server_fixture.h"

#include "core/random.h"
#include "replication/client_state.h"

static tw_input_message make_input_message(uint16_t sequence, tw_tick first_tick, uint32_t count, tw_input input)
{
    tw_input_message message = {.sequence = sequence, .first_tick = first_tick, .count = count};
    for (uint32_t i = 0; i < count; i++)
        message.inputs[i] = input;
    return message;
}

static bool add_message(tw_input_buffer *inputs, tw_input_message message, tw_tick tick)
{
    return tw_input_buffer_add(inputs, &message, tick);
}

TEST(a_tick_takes_one_input_however_many_are_sent)
{
    tw_input_buffer inputs = {};
    for (uint16_t n = 0; n < 1000; n++)
        add_message(&inputs, make_input_message(n, 100 + 64u * n, 64, (tw_input){.forward = 127, .yaw = n}), 100);
    int moving = 0;
    for (tw_tick tick = 100; tick < 1000; tick++) {
        tw_input input;
        assert_int_equal(tw_input_buffer_take(&inputs, tick, &input), tick < 100 + 128);
        assert_int_equal(input.yaw, tick >= 164);
        moving += input.forward != 0;
    }
    assert_int_equal(moving, 128 + 30);
}

TEST(an_older_input_message_is_ignored_across_the_wrap)
{
    tw_input_buffer inputs = {};
    tw_input input;
    assert_true(add_message(&inputs, make_input_message(65535, 10, 1, (tw_input){.forward = 1}), 10));
    assert_true(add_message(&inputs, make_input_message(1, 10, 1, (tw_input){.forward = 2}), 10));
    assert_false(add_message(&inputs, make_input_message(0, 10, 1, (tw_input){.forward = 3}), 10));
    assert_false(add_message(&inputs, make_input_message(1, 10, 1, (tw_input){.forward = 4}), 10));
    assert_true(tw_input_buffer_take(&inputs, 10, &input));
    assert_int_equal(input.forward, 2);
}

TEST(a_late_button_press_counts_once)
{
    tw_input_buffer inputs = {};
    tw_input input;
    tw_input_message late = make_input_message(1, 10, 3, (tw_input){});
    late.inputs[1].buttons = TW_BUTTON_USE;
    add_message(&inputs, late, 20);
    tw_input_buffer_take(&inputs, 20, &input);
    assert_int_equal(input.buttons, TW_BUTTON_USE);
    late.sequence++;
    add_message(&inputs, late, 21);
    tw_input_buffer_take(&inputs, 21, &input);
    assert_int_equal(input.buttons, 0);
}

TEST(ack_status_is_correct_through_three_wraps)
{
    constexpr int LAG = 5;
    constexpr int PACKETS = 200000;
    static bool arrived[PACKETS];
    tw_random random = {3};
    tw_ack_window acks = {};
    uint32_t received = 0, newest = 0, confirmed = 0;
    for (uint32_t n = 0; n < PACKETS; n++) {
        assert_int_equal(tw_ack_window_add_packet(&acks, (uint8_t)(n / 2)), (uint16_t)n);
        arrived[n] = n % 5000 >= 300 && tw_random_unit(&random) > 0.1;
        if (n >= LAG && arrived[n - LAG]) {
            received = (n - LAG - newest < 32 ? received << (n - LAG - newest) : 0) | 1;
            newest = n - LAG;
        }
        tw_ack_window_acknowledge(&acks, (uint16_t)newest, received);
        tw_ack_window_acknowledge(&acks, (uint16_t)(n + 1 + tw_random_below(&random, 60000)), UINT32_MAX);
        if (n < 180)
            continue;
        tw_ack_status status = acks.status[(uint8_t)(n - 180)];
        assert_int_equal(status, arrived[n - 180] ? TW_PACKET_RECEIVED : TW_PACKET_LOST);
        confirmed += status == TW_PACKET_RECEIVED;
    }
    assert_at_least(confirmed, 0.8 * PACKETS);
}

TEST(a_body_is_replicated_through_70000_revisions)
{
    server_fixture *fixture = fixture_create("{water: {ripples: false}, bodies: [{position: [20, 0, 0]}]}",
                                             IDEAL_NETWORK, (tw_game_server_options){});
    tw_bodies *bodies = &fixture_get_world(fixture)->bodies;
    fixture_join(fixture);
    tw_bodies_set_held(bodies, 0, true);
    // It oscillates, which needs a record on every tick, and periodically rests at another position.
    for (int tick = 0; tick < 90000; tick++) {
        tw_body_state at = {.pose = {{20, 3, tick % 2 ? 0.1 : 0}, TW_QUAT_IDENTITY}};
        if (tick % 500 >= 400)
            at.pose.position = (tw_point){20, 3, 1};
        tw_bodies_set_state(bodies, 0, at);
        fixture_advance_tick(fixture);
        if (tick % 500 == 499)
            assert_near(tidewire_find_body(fixture->client, 0)->position.z, 1, 0.002);
    }
    fixture_destroy(fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tick_takes_one_input_however_many_are_sent),
        cmocka_unit_test(an_older_input_message_is_ignored_across_the_wrap),
        cmocka_unit_test(a_late_button_press_counts_once),
        cmocka_unit_test(ack_status_is_correct_through_three_wraps),
        cmocka_unit_test(a_body_is_replicated_through_70000_revisions),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
