#include "check.h"
#include "ripple_fixture.h"
#include "water/ripple_window.h"

#define SEA TW_DEFAULT_RIPPLES

static double get_max_difference(const tw_ripples *a, const tw_ripples *b, tw_random *random, double x, double z)
{
    double max_difference = 0;
    for (int n = 0; n < 100; n++) {
        double at_x = x + tw_random_between(random, -32, 32), at_z = z + tw_random_between(random, -32, 32);
        max_difference = fmax(max_difference,
                              fabsf(tw_ripples_sample(a, at_x, at_z).height - tw_ripples_sample(b, at_x, at_z).height));
    }
    return max_difference;
}

TEST(splashes_that_come_late_twice_and_out_of_order_give_the_same_water)
{
    constexpr int TICKS = 400;
    constexpr int INTERVAL = 5;
    constexpr int MAX_DELAY = 40;
    tw_random random = {1};
    tw_static_world world = {};
    add_wall(&world, 3, -10, 5, 10);
    tw_ripple_walls *walls = tw_ripple_walls_build(&world);
    tw_ripples *server = tw_ripples_create(SEA, walls, tw_simd_get_best());
    tw_ripple_window *window = tw_ripple_window_create(SEA, walls, tw_simd_get_best());
    tw_splash sent[TICKS / INTERVAL];
    tw_tick arrivals[TICKS / INTERVAL];
    for (tw_tick tick = 0; tick < TICKS + MAX_DELAY; tick++) {
        tw_ripples_step(server, nullptr);
        if (tick < TICKS && tick % INTERVAL == 0) {
            sent[tick / INTERVAL] = make_random_splash(SEA, &random, 0, 0, 15, tick);
            arrivals[tick / INTERVAL] = tick + tw_random_below(&random, MAX_DELAY);
            tw_ripples_stamp(server, &sent[tick / INTERVAL]);
        }
        for (tw_tick i = 0; i < TICKS / INTERVAL && i * INTERVAL <= tick; i++)
            if (arrivals[i] == tick || arrivals[i] + 7 == tick)
                assert_int_equal(tw_ripple_window_add(window, &sent[i]), arrivals[i] == tick);
        tw_ripple_window_get_field(window, tick, 0, 0);
    }
    assert_true(tw_ripples_may_exceed(server, 0, 0, 30, 0.01f));
    assert_at_most(
        get_max_difference(server, tw_ripple_window_get_field(window, TICKS + MAX_DELAY - 1, 0, 0), &random, 0, 0),
        1e-4);
    tw_ripple_window_destroy(window);
    tw_ripples_destroy(server);
    tw_ripple_walls_destroy(walls);
    tw_static_world_clear(&world);
}

TEST(going_back_in_time_or_far_ahead_replays)
{
    tw_random random = {2};
    tw_ripple_window *window = tw_ripple_window_create(SEA, nullptr, tw_simd_get_best());
    tw_ripples *server = tw_ripples_create(SEA, nullptr, tw_simd_get_best());
    const tw_splash splashes[] = {make_splash(SEA, 1, 2, 1, 0.3f, 10), make_splash(SEA, -4, 2, 1, 0.3f, 900)};
    assert_true(tw_ripple_window_add(window, &splashes[1]) && tw_ripple_window_add(window, &splashes[0]));
    const tw_tick ticks[] = {100, 40, 9, 10, 950, 900};
    for (size_t i = 0; i < TW_COUNT(ticks); i++) {
        tw_ripples_replay(server, splashes, (uint32_t)((ticks[i] >= 10) + (ticks[i] >= 900)), ticks[i]);
        assert_at_most(get_max_difference(server, tw_ripple_window_get_field(window, ticks[i], 0, 0), &random, 0, 0),
                       1e-4);
    }
    tw_ripple_window_destroy(window);
    tw_ripples_destroy(server);
}

TEST(a_splash_outside_the_limits_is_not_kept)
{
    tw_ripple_window *window = tw_ripple_window_create(SEA, nullptr, tw_simd_get_best());
    tw_splash valid = make_splash(SEA, 0, 0, 1, 0.2f, 5), invalid[] = {valid, valid, valid, valid, valid, valid, valid};
    invalid[0].radius = UINT16_MAX;
    invalid[1].radius = 0;
    invalid[2].depth = INT16_MIN;
    invalid[3].x = INT32_MIN;
    invalid[4].lifetime = 1000;
    invalid[5].cause = TW_SPLASH_CAUSE_COUNT;
    invalid[6].tick = UINT64_MAX;
    for (size_t i = 0; i < TW_COUNT(invalid); i++)
        assert_false(tw_ripple_window_add(window, &invalid[i]));
    assert_true(tw_ripple_window_add(window, &valid));
    tw_ripple_window_destroy(window);
}

TEST(a_window_that_is_never_asked_for_water_does_not_fill_up)
{
    tw_ripple_window *window = tw_ripple_window_create(SEA, nullptr, tw_simd_get_best());
    tw_splash splash = make_splash(SEA, 0, 0, 1, 0.2f, 0);
    for (; splash.tick < TW_MAX_WINDOW_SPLASHES + 10; splash.tick++)
        assert_true(tw_ripple_window_add(window, &splash));
    tw_ripple_window_destroy(window);
}

TEST(every_quantised_splash_is_valid)
{
    const float extreme_values[] = {NAN, INFINITY, -INFINITY, 0, -1, 1e30f, 1e-30f, 0.3f};
    const tw_ripple_settings cases[] = {SEA, {0.02f, 0.5, 1}, {10, 30, 10}, {0.2343f, 1, 1}};
    for (size_t n = 0; n < 4 * 512; n++) {
        tw_splash_desc desc = {extreme_values[n % 8],      extreme_values[n / 8 % 8],     extreme_values[n / 8 % 8],
                               extreme_values[n / 64 % 8], {extreme_values[n % 8], 0, 0}, 0};
        tw_splash splash = tw_splash_quantise(cases[n / 512], desc, 1);
        assert_true(tw_splash_is_valid(cases[n / 512], &splash));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(splashes_that_come_late_twice_and_out_of_order_give_the_same_water),
        cmocka_unit_test(going_back_in_time_or_far_ahead_replays),
        cmocka_unit_test(a_splash_outside_the_limits_is_not_kept),
        cmocka_unit_test(a_window_that_is_never_asked_for_water_does_not_fill_up),
        cmocka_unit_test(every_quantised_splash_is_valid),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
