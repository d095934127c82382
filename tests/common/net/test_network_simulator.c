// The simulator applies its conditions, as measured between two plain sockets.
#include "check.h"
#include "net/network_simulator.h"

#include <string.h>

constexpr int SENT = 10000; // 1,000 bits with its headers
constexpr int SIZE = 97;    // 1,000 bits with its headers
#define INTERVAL 0.001

typedef struct {
    uint8_t copies[SENT];
    int arrived, lost, burst_count, reordered;
    double mean_delay, min_delay, max_delay;
} delivery_result;

static delivery_result simulate_traffic(tw_network_conditions options, double stall_until)
{
    tw_socket sink, source;
    tw_address address = {.host = TW_LOOPBACK};
    assert_int_equal(tw_udp_open(&address, &sink), 0);
    assert_int_equal(tw_udp_open(&(tw_address){.host = TW_LOOPBACK}, &source), 0);
    tw_network_simulator *simulator = tw_network_simulator_create(address, &options, nullptr);
    tw_network_simulator_stall(simulator, stall_until);
    address = tw_network_simulator_get_address(simulator);

    delivery_result observed = {.min_delay = INFINITY};
    for (int step = 0, max_step = -1; step < SENT + 500; step++) {
        int numbers[SIZE / sizeof(int) + 1] = {step};
        if (step < SENT)
            tw_udp_send(source, (tw_udp_packet){address, numbers, SIZE});
        tw_network_simulator_update(simulator, step * INTERVAL);
        for (tw_udp_packet packet; tw_udp_receive(sink, numbers, sizeof numbers, &packet);) {
            assert_int_equal(packet.size, SIZE);
            double delay = (step - numbers[0]) * INTERVAL;
            observed.copies[numbers[0]]++;
            observed.mean_delay += (delay - observed.mean_delay) / ++observed.arrived;
            observed.min_delay = fmin(observed.min_delay, delay);
            observed.max_delay = fmax(observed.max_delay, delay);
            observed.reordered += numbers[0] < max_step;
            max_step = numbers[0] > max_step ? numbers[0] : max_step;
        }
    }
    for (int i = 0; i < SENT; i++) {
        observed.lost += !observed.copies[i];
        observed.burst_count += !observed.copies[i] && (i == 0 || observed.copies[i - 1]);
    }
    assert_int_equal(tw_network_simulator_get_stats(simulator).to_server.dropped, observed.lost);
    tw_network_simulator_destroy(simulator);
    tw_socket_close(sink);
    tw_socket_close(source);
    return observed;
}

TEST(the_poor_network_preset_has_its_loss_delay_and_jitter)
{
    delivery_result observed = simulate_traffic(TW_POOR_NETWORK_CONDITIONS(1), 0);
    assert_near(observed.lost, 0.05 * SENT, 70);
    assert_near(observed.mean_delay, 0.075, INTERVAL);
    assert_near(observed.min_delay, 0.055, 1.5 * INTERVAL);
    assert_near(observed.max_delay, 0.095, 1.5 * INTERVAL);
}

TEST(a_seed_chooses_the_losses)
{
    delivery_result first = simulate_traffic(TW_POOR_NETWORK_CONDITIONS(1), 0),
                    again = simulate_traffic(TW_POOR_NETWORK_CONDITIONS(1), 0);
    delivery_result other = simulate_traffic(TW_POOR_NETWORK_CONDITIONS(2), 0);
    assert_memory_equal(first.copies, again.copies, SENT);
    assert_memory_not_equal(first.copies, other.copies, SENT);
}

TEST(bursts_keep_the_mean_loss)
{
    delivery_result observed = simulate_traffic((tw_network_conditions){.loss = 0.2, .burst = 5}, 0);
    assert_near(observed.lost, 0.2 * SENT, 300);
    assert_near((double)observed.lost / observed.burst_count, 5, 0.7);
}

TEST(the_reorder_and_duplicate_fractions_are_applied)
{
    assert_near(simulate_traffic((tw_network_conditions){.reorder = 0.1}, 0).reordered, 0.1 * SENT, 100);
    assert_near(simulate_traffic((tw_network_conditions){.duplicate = 0.1}, 0).arrived, 1.1 * SENT, 100);
}

TEST(a_rate_cap_queues_a_quarter_of_a_second_and_drops_the_rest)
{
    delivery_result observed = simulate_traffic((tw_network_conditions){.rate = 400e3}, 0);
    assert_near(observed.arrived, 400 * (SENT * INTERVAL + 0.25), 3);
    assert_near(observed.max_delay, 0.25, 0.005);
}

TEST(a_stall_holds_everything_and_loses_nothing)
{
    delivery_result observed = simulate_traffic((tw_network_conditions){}, 0.1);
    assert_true(observed.lost == 0 && observed.reordered == 0);
    assert_near(observed.max_delay, 0.1, 1.5 * INTERVAL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_poor_network_preset_has_its_loss_delay_and_jitter),
        cmocka_unit_test(a_seed_chooses_the_losses),
        cmocka_unit_test(bursts_keep_the_mean_loss),
        cmocka_unit_test(the_reorder_and_duplicate_fractions_are_applied),
        cmocka_unit_test(a_rate_cap_queues_a_quarter_of_a_second_and_drops_the_rest),
        cmocka_unit_test(a_stall_holds_everything_and_loses_nothing),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
