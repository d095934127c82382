#include "check.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "app/access.h"
#include "app/health.h"
#include "cli/files.h"
#include "cli/histogram.h"

// Runs ticks that each cost `cost` seconds until `end`, and returns how many.
static int run_ticks(tw_pacer *pacer, double *now, double end, double cost)
{
    int ticks = 0;
    for (; fmax(*now, pacer->next_tick_time) < end; ticks++) {
        *now = fmax(*now, pacer->next_tick_time) + cost;
        tw_pacer_finish_tick(pacer, *now);
    }
    return ticks;
}

TEST(a_short_delay_is_caught_up)
{
    tw_pacer pacer = {.next_tick_time = 100};
    double now = 100.2;
    assert_int_equal(run_ticks(&pacer, &now, 109.995, 0.001), 600);
    assert_between(pacer.late_ticks, 12, 13);
    assert_false(pacer.is_overloaded);
    assert_near(pacer.lost_seconds, 0, 0);
}

TEST(overload_slows_the_clock_and_leaves_no_backlog)
{
    tw_pacer pacer = {.next_tick_time = 100};
    double now = 100;
    assert_near(run_ticks(&pacer, &now, 160, 0.04), 1500, 1);
    assert_true(pacer.is_overloaded);
    assert_near(pacer.lost_seconds, 60 - 1500.0 / 60, TW_MAX_BACKLOG);
    assert_between(run_ticks(&pacer, &now, 161, 0.001), 59, 60 + 60 * TW_MAX_BACKLOG);
    run_ticks(&pacer, &now, 163, 0.001);
    assert_false(pacer.is_overloaded);
}

TEST(a_long_pause_is_not_replayed)
{
    tw_pacer pacer = {.next_tick_time = 100};
    double now = 105;
    assert_between(run_ticks(&pacer, &now, 106, 0.001), 60, 61);
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

TEST(percentiles_are_within_one_percent_of_the_sorted_samples)
{
    constexpr int COUNT = 1000;
    static tw_histogram histogram;
    double samples[COUNT];
    assert_near(tw_histogram_get_quantile(&histogram, 0.5), 0, 0);
    unsigned short seed[3] = {1, 2, 3};
    for (int i = 0; i < COUNT; i++) {
        samples[i] = exp(24 * erand48(seed) - 12);
        tw_histogram_add(&histogram, samples[i]);
    }
    qsort(samples, COUNT, sizeof *samples, compare_doubles);
    for (int i = 0; i < COUNT; i++)
        assert_near(tw_histogram_get_quantile(&histogram, (i + 0.5) / COUNT) / samples[i], 1, 0.01);
    assert_near(histogram.max, samples[COUNT - 1], 0);
}

static bool needs_key(tw_server_options options, tw_key *key)
{
    bool has_key;
    assert_true(tw_choose_key(&options, key, &has_key, nullptr));
    return has_key;
}

TEST(a_non_loopback_server_creates_a_private_key_and_reuses_it)
{
    char directory[] = "/tmp/tidewire-test-XXXXXX";
    assert_non_null(mkdtemp(directory));
    setenv("XDG_STATE_HOME", directory, 1);
    tw_path path;
    assert_true(tw_get_default_key_file(&path, nullptr));
    tw_key first, second;
    assert_false(needs_key((tw_server_options){.listen.host = TW_LOOPBACK + 5}, &first));
    assert_false(needs_key((tw_server_options){.listen.host = TW_ANY_HOST, .is_public = true}, &first));
    assert_int_equal(access(path.text, F_OK), -1);

    assert_true(needs_key((tw_server_options){.listen.host = TW_ANY_HOST}, &first));
    assert_true(needs_key((tw_server_options){.listen.host = 0xc0000201}, &second));
    assert_memory_equal(&first, &second, sizeof first);
    struct stat file;
    assert_int_equal(stat(path.text, &file), 0);
    assert_int_equal(file.st_mode & 0777, 0600);

    unlink(path.text);
    *strrchr(path.text, '/') = 0;
    rmdir(path.text);
    assert_int_equal(rmdir(directory), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_short_delay_is_caught_up),
        cmocka_unit_test(overload_slows_the_clock_and_leaves_no_backlog),
        cmocka_unit_test(a_long_pause_is_not_replayed),
        cmocka_unit_test(percentiles_are_within_one_percent_of_the_sorted_samples),
        cmocka_unit_test(a_non_loopback_server_creates_a_private_key_and_reuses_it),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
