// The arithmetic of a load test's report.
#include "bots/bot.h"
#include "bots/json_report.h"
#include "bots/sampler.h"
#include "bots/thresholds.h"
#include "check.h"

static double get_figure(const json_t *report, const char *name, const char *member)
{
    return json_number_value(json_object_get(json_object_get(report, name), member));
}

static tw_statistics *round_trip_through_json(const tw_statistics *statistics)
{
    json_t *report = tw_statistics_to_report(statistics);
    tw_statistics_add_detail(statistics, report);
    tw_statistics *again = tw_statistics_from_report(report, nullptr);
    assert_non_null(again);
    json_decref(report);
    return again;
}

TEST(merged_percentiles_are_those_of_all_the_samples)
{
    tw_sampler *samplers[] = {tw_sampler_create(0), tw_sampler_create(0)};
    for (int value = 1; value <= 1000; value++)
        tw_sampler_add(samplers[value > 900], TW_MEASURE_INPUT, value);
    tw_statistics *sum = tw_statistics_create();
    for (int i = 0; i < 2; i++) {
        tw_count_reason(&samplers[i]->statistics->drops, "kicked", 2);
        tw_statistics *read = round_trip_through_json(samplers[i]->statistics);
        tw_statistics_merge(sum, read);
        tw_statistics_destroy(read);
        tw_sampler_destroy(samplers[i]);
    }
    json_t *report = tw_statistics_to_report(sum);
    assert_near(get_figure(report, "input_ms", "mean"), 500.5, 0);
    assert_near(get_figure(report, "input_ms", "p50"), 500, 5);
    assert_near(get_figure(report, "input_ms", "p99"), 990, 10);
    assert_near(get_figure(report, "input_ms", "max"), 1000, 0);
    assert_near(get_figure(report, "drops_by_reason", "kicked"), 4, 0);
    json_decref(report);
    tw_statistics_destroy(sum);
}

TEST(merged_timelines_add_players_only_while_the_runs_overlap)
{
    tw_statistics *early = tw_statistics_create(), *late = tw_statistics_create();
    for (int second = 0; second < 4; second++) {
        TW_PUSH(early->timeline, (tw_timeline_point){.time = 100 + second, .players = 10, .tail[TW_MEASURE_TICK] = 9});
        TW_PUSH(late->timeline, (tw_timeline_point){.time = 102.2 + second, .players = 5, .tail[TW_MEASURE_TICK] = 3});
    }
    tw_statistics_merge(late, early);
    const double players[] = {10, 10, 15, 15, 5, 5}, ticks[] = {9, 9, 9, 9, 3, 3};
    assert_int_equal(late->timeline.count, 6);
    for (int i = 0; i < 6; i++) {
        assert_near(late->timeline.items[i].players, players[i], 0);
        assert_near(late->timeline.items[i].tail[TW_MEASURE_TICK], ticks[i], 0);
    }
    tw_statistics_destroy(early);
    tw_statistics_destroy(late);
}

TEST(a_long_run_keeps_a_short_timeline_and_its_worst_point)
{
    tw_sampler *sampler = tw_sampler_create(0);
    for (int second = 1; second <= 5000; second++) {
        tw_sampler_add(sampler, TW_MEASURE_TICK, second == 77 ? 50 : 2);
        tw_sampler_update_timeline(sampler, 1, second);
    }
    double worst = 0;
    TW_EACH (point, sampler->statistics->timeline)
        worst = fmax(worst, point->tail[TW_MEASURE_TICK]);
    assert_between(sampler->statistics->timeline.count, 300, 600);
    assert_near(worst, 50, 0.5);
    tw_sampler_destroy(sampler);
}

TEST(a_tick_counts_once_however_many_bots_report_it)
{
    tw_sampler *sampler = tw_sampler_create(0);
    for (uint64_t tick = 0; tick < 1200; tick++)
        for (uint64_t behind = 0; behind < 5 && behind <= tick % 900; behind++) // the scene changes at 900
            tw_sampler_add_tick(sampler, tick % 900 - behind, 0.004, 1 + (double)tick / 50);
    json_t *report = tw_statistics_to_report(sampler->statistics);
    assert_int_equal(sampler->statistics->measures[TW_MEASURE_TICK].count, 400);
    assert_near(get_figure(report, "ticks_per_second", "p1"), 50, 0.5);
    assert_near(get_figure(report, "ticks_per_second", "max"), 50, 0.5);
    json_decref(report);
    tw_sampler_destroy(sampler);
}

TEST(each_comparison_operator_is_evaluated)
{
    const struct {
        const char *text;
        bool is_satisfied;
    } cases[] = {{"joined<5", false}, {"joined<=5", true}, {"joined=5", true}, {"joined==4", false},
                 {"joined>=5", true}, {"joined>5", false}, {"joined<6", true}, {"joined>4", true}};
    json_t *report = json_pack("{si}", "joined", 5);
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        tw_thresholds thresholds = {};
        assert_true(tw_thresholds_parse(cases[i].text, &thresholds, nullptr));
        assert_int_equal(tw_thresholds_evaluate(&thresholds, report) == nullptr, cases[i].is_satisfied);
    }
    assert_false(tw_thresholds_parse("joined<>5", &(tw_thresholds){}, nullptr));
    json_decref(report);
}

TEST(a_swimmer_keeps_to_its_circle_whatever_its_seed)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        tw_wanderer wanderer = tw_wanderer_start(seed, (tw_gather_area){true, 100, -50, 20});
        tidewire_point at = {};
        for (int step = 0; step < 6000; step++) {
            tidewire_input input = tw_wanderer_update(&wanderer, at, false, step * 0.1);
            at.x += 0.15 * input.forward * cosf(input.yaw); // at 1.5 m/s
            at.z += 0.15 * input.forward * sinf(input.yaw);
            if (step > 1000)
                assert_at_most(hypot(at.x - 100, at.z + 50), 20);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(merged_percentiles_are_those_of_all_the_samples),
        cmocka_unit_test(merged_timelines_add_players_only_while_the_runs_overlap),
        cmocka_unit_test(a_long_run_keeps_a_short_timeline_and_its_worst_point),
        cmocka_unit_test(a_tick_counts_once_however_many_bots_report_it),
        cmocka_unit_test(each_comparison_operator_is_evaluated),
        cmocka_unit_test(a_swimmer_keeps_to_its_circle_whatever_its_seed),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
