#include "check.h"
#include "core/random.h"
#include "water/wave_field.h"

constexpr int POINTS = 50;

TEST(a_point_gets_the_same_bits_alone_or_among_others_on_any_path)
{
    tw_random random = {1};
    for (int count = 1; count <= TW_MAX_SCENE_WAVES; count += 9) {
        tw_sea_state sea = tw_sea_from_wind(tw_random_between(&random, 3, 25));
        sea.waves = count;
        tw_waves waves;
        tw_waves_from_sea(&waves, (tw_wave_environment){.clock = 3e7}, sea);
        tw_point points[POINTS] = {};
        for (int i = 0; i < POINTS; i++) {
            points[i].x = 2e5 * tw_random_unit(&random) - 1e5;
            points[i].z = 2e5 * tw_random_unit(&random) - 1e5;
        }
        tw_wave_field field;
        tw_wave_field_evaluate(&field, &waves, 99, 0, TW_SIMD_BASELINE);
        tw_water_sample together[POINTS];
        tw_wave_field_sample(&field, points, POINTS, together);
        for (; field.simd <= tw_simd_get_best(); field.simd++)
            for (int i = 0; i < POINTS; i++) {
                tw_water_sample alone = tw_wave_field_sample_at(&field, points[i]);
                assert_memory_equal(&alone, &together[i], sizeof alone);
            }
    }
}

TEST(weather_restored_during_a_fade_gives_the_same_heights)
{
    static tw_weather weather = {.revision = 1}, restored;
    tw_waves target;
    tw_waves_from_sea(&weather.current, (tw_wave_environment){.clock = 100}, tw_sea_from_wind(5));
    tw_waves_from_sea(&target, weather.current.environment, tw_sea_from_wind(15));
    assert_true(tw_waves_fade(&weather.next, &weather.current, &target, 1, 60, 20, nullptr));
    tw_bytes saved = {};
    tw_weather_visit_state(&weather, &(tw_state_stream){.mode = TW_STATE_SAVE, .output = &saved});
    tw_state_stream stream = {.mode = TW_STATE_RESTORE, .input = saved.items, .input_size = saved.count};
    tw_weather_visit_state(&restored, &stream);
    assert_true(!stream.has_failed && stream.input_size == 0);
    for (tw_tick tick = 0; tick < 2000; tick += 50) {
        tw_wave_field expected, actual;
        tw_wave_field_evaluate(&expected, tw_weather_get_waves(&weather, tick), tick, 0, TW_SIMD_BASELINE);
        tw_wave_field_evaluate(&actual, tw_weather_get_waves(&restored, tick), tick, 0, TW_SIMD_BASELINE);
        float height = tw_wave_field_sample_at(&expected, (tw_point){3, 0, 4}).height;
        assert_true(height != 0 && tw_wave_field_sample_at(&actual, (tw_point){3, 0, 4}).height == height);
    }

    weather.next.wave[0].amplitude[1] = NAN;
    saved.count = 0;
    tw_weather_visit_state(&weather, &(tw_state_stream){.mode = TW_STATE_SAVE, .output = &saved});
    stream = (tw_state_stream){.mode = TW_STATE_RESTORE, .input = saved.items, .input_size = saved.count};
    tw_weather_visit_state(&restored, &stream);
    assert_true(stream.has_failed);
    free(saved.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_point_gets_the_same_bits_alone_or_among_others_on_any_path),
        cmocka_unit_test(weather_restored_during_a_fade_gives_the_same_heights),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
