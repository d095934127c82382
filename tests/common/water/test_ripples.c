#include <string.h>

#include "check.h"
#include "ripple_fixture.h"

#define SEA TW_DEFAULT_RIPPLES

static tw_ripples *create_with_splash(tw_ripple_settings settings, const tw_ripple_walls *walls, double x, double z,
                                      float radius, float depth)
{
    tw_ripples *ripples = tw_ripples_create(settings, walls, tw_simd_get_best());
    tw_splash splash = make_splash(settings, x, z, radius, depth, 0);
    tw_ripples_stamp(ripples, &splash);
    return ripples;
}

static double get_height(const tw_ripples *ripples, double x, double z)
{
    return tw_ripples_sample(ripples, x, z).height;
}

static double get_volume(const tw_ripples *ripples, double cell)
{
    double sum = 0;
    for (uint32_t i = 0; i < tw_ripples_get_tile_count(ripples); i++)
        for (int at = 0; at < TW_RIPPLE_TILE_CELLS; at++)
            sum += tw_ripples_get_tile(ripples, i).now[at];
    return sum * cell * cell;
}

// The largest |height| at any grid point.
static double get_max_height(const tw_ripples *ripples, double cell)
{
    double max_height = 0;
    for (uint32_t i = 0; i < tw_ripples_get_tile_count(ripples); i++) {
        tw_ripple_tile_view tile = tw_ripples_get_tile(ripples, i);
        for (int row = 0; row < TW_RIPPLE_TILE; row++)
            for (int column = 0; column < TW_RIPPLE_TILE; column++)
                if (fabsf(tile.now[row * TW_RIPPLE_TILE + column]) > max_height)
                    max_height = fmax(max_height, fabs(get_height(ripples, (tile.x * TW_RIPPLE_TILE + column) * cell,
                                                                  (tile.z * TW_RIPPLE_TILE + row) * cell)));
    }
    return max_height;
}

TEST(a_splash_has_the_stated_shape_on_a_grid_point_between_them_and_far_out)
{
    const double centres[][2] = {{0, 0}, {8, -8}, {3.1, -0.37}, {100000.123, -99999.9}, {-1e6, 1e6}};
    tw_random random = {1};
    for (size_t i = 0; i < TW_COUNT(centres); i++) {
        tw_ripples *ripples = create_with_splash(SEA, nullptr, centres[i][0], centres[i][1], 1, 0.2f);
        for (int n = 0; n < 500; n++) {
            double dx = n ? tw_random_between(&random, -5, 5) : 0, dz = n ? tw_random_between(&random, -2, 2) : 0;
            double q = dx * dx + dz * dz, by_q = -0.2 * (q - 2) * exp(-q);
            tw_ripple_sample sample = tw_ripples_sample(ripples, centres[i][0] + dx, centres[i][1] + dz);
            assert_near(sample.height, -0.2 * (1 - q) * exp(-q), 2e-4);
            assert_near(sample.slope_x, 2 * dx * by_q, 2e-3);
            assert_near(sample.slope_z, 2 * dz * by_q, 2e-3);
        }
        tw_ripples_destroy(ripples);
    }
}

static double find_crest_distance(const tw_ripples *ripples, double angle)
{
    double best = 0, max_depth = -INFINITY;
    for (int step = 0; step < 3000; step++) {
        double distance = step * 0.01, here = -get_height(ripples, distance * cos(angle), distance * sin(angle));
        best = here > max_depth ? distance : best;
        max_depth = fmax(max_depth, here);
    }
    return best;
}

TEST(a_ring_moves_at_the_set_speed_in_every_direction_and_holds_no_volume)
{
    const tw_ripple_settings cases[] = {SEA, {0.25, 5, 2}, {0.1, 1, 3}, {0.2, 8.4, 1}};
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        tw_ripples *ripples = create_with_splash(cases[i], nullptr, 0, 0, 1, 0.2f);
        double first[12];
        step_ripples(ripples, 90);
        for (int n = 0; n < 12; n++)
            first[n] = find_crest_distance(ripples, 0.55 * n);
        step_ripples(ripples, 90);
        for (int n = 0; n < 12; n++)
            assert_near((find_crest_distance(ripples, 0.55 * n) - first[n]) / 1.5 / cases[i].speed, 1, 0.05);
        assert_near(get_volume(ripples, cases[i].cell), 0, 0.0023); // a hundredth of what the trough displaces
        tw_ripples_destroy(ripples);
    }
}

// Poisson's formula for this shape: at its centre the height is -depth (1 - s^2 + (2 s^3 - 3 s) F(s)), where F is
// Dawson's integral and s is the distance travelled in radii.
TEST(the_centre_follows_the_wave_equation)
{
    tw_ripples *ripples = create_with_splash((tw_ripple_settings){0.125, 2, 1.5}, nullptr, 0, 0, 2, 0.2f);
    for (int tick = 1; tick <= 240; tick++) {
        tw_ripples_step(ripples, nullptr);
        double s = (tick + 0.5) / 60, dawson = 0; // it starts from rest half a tick before it is stamped
        for (int n = 0; n < 2000; n++)
            dawson += exp(pow(s * (n + 0.5) / 2000, 2) - s * s) * s / 2000;
        double undamped = 1 - s * s + (2 * s * s * s - 3 * s) * dawson;
        assert_near(get_height(ripples, 0, 0), -0.2 * undamped * exp(-tick / 90.0), 3e-4);
    }
    tw_ripples_destroy(ripples);
}

TEST(unstable_or_unbounded_settings_are_refused_with_a_remedy)
{
    tw_error error;
    assert_true(tw_ripple_settings_validate((tw_ripple_settings){0.1, 0.706 * 6, 1}, &error));
    assert_false(tw_ripple_settings_validate((tw_ripple_settings){0.1, 0.708 * 6, 1}, &error));
    assert_non_null(strstr(error.text, "unstable: lower speed to 4.24, or raise cell to 0.101"));
    assert_false(tw_ripple_settings_validate((tw_ripple_settings){0.05, 2, 10.5}, &error));
    assert_false(tw_ripple_settings_validate((tw_ripple_settings){0.04, 1.65, 10}, &error));
    assert_false(tw_ripple_settings_validate((tw_ripple_settings){NAN, 2, 1}, &error));
}

TEST(a_wall_reflects_like_a_mirror)
{
    // The last wet point is at x = 6 and the first dry one at 6.25, so the mirror stands between them.
    tw_static_world world = {.basin = {12, 1, 200}};
    tw_ripple_walls *walls = tw_ripple_walls_build(&world);
    tw_ripples *walled = create_with_splash(SEA, walls, 2, 0, 0.7f, 0.2f),
               *open = create_with_splash(SEA, nullptr, 2, 0, 0.7f, 0.2f);
    step_ripples(walled, 200);
    step_ripples(open, 200);
    for (int step = 0; step < 50; step++) {
        double x = 0.5 + step * 0.1;
        assert_near(get_height(walled, x, 1), get_height(open, x, 1) + get_height(open, 12.25 - x, 1), 2e-5);
    }
    assert_at_least(fabs(get_height(open, 12.25 - 3.7, 1)), 1e-3);
    assert_true(get_height(walled, 6.8, 0) == 0);
    tw_ripples_destroy(walled);
    tw_ripples_destroy(open);
    tw_ripple_walls_destroy(walls);
}

TEST(a_wall_thinner_than_a_cell_blocks_ripples)
{
    for (int turn = 0; turn < 8; turn++) {
        double c = cos(0.41 * turn), s = sin(0.41 * turn);
        tw_shape box = tw_shape_make_box((tw_vec3){0.02f, 2, 80});
        tw_static_world world = {};
        tw_pose pose = {{3.11 * c, 0, 3.11 * s}, tw_quat_from_axis_angle(TW_UP, -0.41f * (float)turn)};
        tw_static_world_add_scenery(&world, &box, pose, 0);
        tw_static_world_build_tree(&world);
        tw_ripple_walls *walls = tw_ripple_walls_build(&world);
        tw_ripples *ripples = create_with_splash(SEA, walls, 0, 0, 0.5f, 0.3f);
        step_ripples(ripples, 150);
        assert_false(tw_ripples_may_exceed(ripples, 6 * c, 6 * s, 0.5f, 1e-5f));
        assert_true(tw_ripples_may_exceed(ripples, -5 * c, -5 * s, 0.5f, 1e-3f));
        tw_ripples_destroy(ripples);
        tw_ripple_walls_destroy(walls);
        tw_static_world_clear(&world);
    }
}

TEST(a_splash_that_walls_clip_still_holds_no_volume)
{
    tw_random random = {2};
    tw_static_world world = {.basin = {9, 1, 7}};
    add_wall(&world, -1, -1, 0.6f, 0.3f);
    tw_ripple_walls *walls = tw_ripple_walls_build(&world);
    for (int n = 0; n < 60; n++) {
        double x = n % 2 ? 4.5 : tw_random_between(&random, -1, 0.6f),
               z = n % 2 ? tw_random_between(&random, -3.5f, 3.5f) : 0.3;
        tw_ripples *ripples = create_with_splash(SEA, walls, x, z, tw_random_between(&random, 0.3f, 4), 0.3f);
        assert_near(get_volume(ripples, 0.25), 0, 1e-5);
        step_ripples(ripples, 100);
        assert_near(get_volume(ripples, 0.25), 0, 2e-4);
        tw_ripples_destroy(ripples);
    }
    tw_ripple_walls_destroy(walls);
    tw_static_world_clear(&world);
}

static tw_ripple_settings make_random_settings(tw_random *random)
{
    tw_ripple_settings settings = {.cell = expf(tw_random_between(random, -2.5f, 0.5f))};
    settings.speed = fmin(settings.cell * 60 * tw_random_between(random, 0.02f, 0.707f), 30);
    settings.decay = fmin(tw_random_between(random, 0.1f, 2), 15 * settings.cell / settings.speed + 0.1);
    assert_true(tw_ripple_settings_validate(settings, nullptr));
    return settings;
}

TEST(the_residual_height_and_front_radius_are_upper_bounds)
{
    tw_random random = {3};
    for (int n = 0; n < 60; n++) {
        tw_ripple_settings settings = make_random_settings(&random);
        double cell = settings.cell, x = cell * tw_random_between(&random, 0, 9);
        float size = (float)cell * tw_random_between(&random, 16, 60);
        tw_static_world world = {.basin = {size, 1, 0.7f * size}};
        tw_ripple_walls *walls = n % 2 ? tw_ripple_walls_build(&world) : nullptr;
        float radius = (float)cell * (n % 3 ? tw_random_between(&random, 1, 8) : 1),
              depth = tw_random_between(&random, 0.1f, 3);
        tw_splash splash = make_splash(settings, x, 0, radius, depth, 0);
        splash.lifetime = tw_splash_compute_lifetime(settings, radius, depth, walls);
        tw_ripples *ripples = create_with_splash(settings, walls, x, 0, radius, depth);
        tw_tick tick = 0;
        for (; tick < tw_splash_get_end_tick(&splash); tick += 15) {
            double bound = tw_splash_get_residual_height(settings, radius, depth, walls, (double)tick / 60);
            assert_at_most(get_max_height(ripples, cell), 1.01 * bound + 3e-5);
            assert_at_most(fabs(get_height(ripples, x + tw_splash_get_front_radius(settings, &splash, tick), 0)), 2e-5);
            step_ripples(ripples, 15);
        }
        assert_at_most(get_max_height(ripples, cell), TW_SPLASH_NEGLIGIBLE_HEIGHT);
        step_ripples(ripples, 200 + (int)(300 * settings.decay));
        assert_int_equal(tw_ripples_get_tile_count(ripples), 0);
        tw_ripples_destroy(ripples);
        tw_ripple_walls_destroy(walls);
    }
}

TEST(a_thousand_splashes_in_one_tick_are_the_sum_of_their_shapes)
{
    tw_random random = {4};
    tw_ripples *ripples = tw_ripples_create(SEA, nullptr, tw_simd_get_best());
    double expected = 0;
    for (int n = 0; n < 1000; n++) {
        double x = (int)tw_random_below(&random, 81) * 0.25 - 10, z = (int)tw_random_below(&random, 81) * 0.25 - 10;
        tw_splash splash = make_splash(SEA, x, z, 1, 0.1f, 0);
        tw_ripples_stamp(ripples, &splash);
        expected -= 0.1 * (1 - x * x - z * z) * exp(-x * x - z * z);
    }
    assert_near(get_height(ripples, 0, 0), expected, 1e-5);
    tw_ripples_destroy(ripples);
}

TEST(may_exceed_and_prefetch_have_no_false_negatives)
{
    tw_random random = {5};
    tw_ripples *ripples = create_with_splash(SEA, nullptr, 1, -2, 0.4f, 0.3f);
    step_ripples(ripples, 170);
    for (int n = 0; n < 3000; n++) {
        double x = tw_random_between(&random, -12, 12), z = tw_random_between(&random, -12, 12);
        float radius = expf(tw_random_between(&random, -3, 6));
        double angle = tw_random_between(&random, 0, 7), out = fminf(radius, 6) * tw_random_unit(&random);
        float there = (float)fabs(get_height(ripples, x + out * cos(angle), z + out * sin(angle)));
        assert_true(there <= 1e-9 || tw_ripples_may_exceed(ripples, x, z, radius, there - 1e-9f));
        assert_true(tw_ripples_prefetch(ripples, x, z, radius) || !tw_ripples_may_exceed(ripples, x, z, radius, 0));
    }
    assert_false(tw_ripples_may_exceed(ripples, 7.5, -7.5, 0.1f, 1e-4f)); // ahead of the ring, in a tile that it is in
    assert_true(!tw_ripples_may_exceed(ripples, NAN, 0, 1, 0) && get_height(ripples, 1e300, NAN) == 0);
    tw_ripples_destroy(ripples);
}

static tw_hash hash_ripples(tw_ripples *ripples)
{
    tw_state_stream stream = {.mode = TW_STATE_HASH};
    tw_ripples_visit_state(ripples, &stream);
    return stream.hash;
}

static bool restore_ripples(tw_ripples *ripples, const tw_bytes *saved)
{
    tw_state_stream stream = {.mode = TW_STATE_RESTORE, .input = saved->items, .input_size = saved->count};
    tw_ripples_visit_state(ripples, &stream);
    return !stream.has_failed && stream.input_size == 0;
}

// At `restore_tick`, the field is saved, and replaced by another that had tiles of its own before it was restored.
static tw_hash hash_splashed_harbour(tw_simd simd, int thread_count, tw_tick restore_tick)
{
    tw_random random = {6};
    tw_thread_pool *pool = tw_thread_pool_create(thread_count);
    tw_static_world world = {.basin = {90, 1, 70}};
    add_wall(&world, -3, -20, 2.2f, 4);
    tw_ripple_walls *walls = tw_ripple_walls_build(&world);
    tw_ripples *ripples = tw_ripples_create(SEA, walls, simd);
    for (tw_tick tick = 0; tick < 120; tick++) {
        tw_splash splash = make_random_splash(SEA, &random, 0, 0, 45, tick);
        tw_ripples_stamp(ripples, &splash);
        if (tick == restore_tick) {
            tw_bytes saved = {};
            tw_ripples_visit_state(ripples, &(tw_state_stream){.mode = TW_STATE_SAVE, .output = &saved});
            tw_ripples_destroy(ripples);
            ripples = create_with_splash(SEA, walls, 20, 20, 2, 0.5f);
            assert_true(restore_ripples(ripples, &saved));
            free(saved.items);
        }
        tw_ripples_step(ripples, pool);
    }
    tw_hash hash = hash_ripples(ripples);
    assert_at_least(tw_ripples_get_tile_count(ripples), 65); // more than one task
    tw_ripples_destroy(ripples);
    tw_ripple_walls_destroy(walls);
    tw_static_world_clear(&world);
    tw_thread_pool_destroy(pool);
    return hash;
}

TEST(a_restored_field_continues_bit_for_bit)
{
    tw_hash expected = hash_splashed_harbour(tw_simd_get_best(), 1, UINT64_MAX);
    assert_int_equal(hash_splashed_harbour(tw_simd_get_best(), 1, 40), expected);
    assert_int_equal(hash_splashed_harbour(tw_simd_get_best(), 1, 77), expected);
}

TEST(a_truncated_or_corrupt_state_is_refused)
{
    tw_ripples *ripples = create_with_splash(SEA, nullptr, 4, 4, 0.3f, 0.2f); // in one tile
    tw_bytes saved = {};
    tw_ripples_visit_state(ripples, &(tw_state_stream){.mode = TW_STATE_SAVE, .output = &saved});
    assert_true(restore_ripples(ripples, &saved));
    assert_false(restore_ripples(ripples, &(tw_bytes){.items = saved.items, .count = saved.count - 1}));
    const size_t offsets[] = {0, 4, 8, 12, saved.count - 4}; // the tile count, x, z, the peak and a cell
    for (size_t i = 0; i < TW_COUNT(offsets); i++) {
        uint8_t *value = saved.items + offsets[i], original[4];
        memcpy(original, value, 4);
        memcpy(value, &(float){NAN}, 4);
        assert_false(restore_ripples(ripples, &saved));
        memcpy(value, original, 4);
    }
    free(saved.items);
    tw_ripples_destroy(ripples);
}

TEST(every_simd_path_and_thread_count_gives_the_same_bits)
{
    tw_hash expected = hash_splashed_harbour(TW_SIMD_BASELINE, 1, UINT64_MAX);
    for (tw_simd simd = TW_SIMD_BASELINE; simd <= tw_simd_get_best(); simd++)
        assert_int_equal(hash_splashed_harbour(simd, 3, UINT64_MAX), expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_splash_has_the_stated_shape_on_a_grid_point_between_them_and_far_out),
        cmocka_unit_test(a_ring_moves_at_the_set_speed_in_every_direction_and_holds_no_volume),
        cmocka_unit_test(the_centre_follows_the_wave_equation),
        cmocka_unit_test(unstable_or_unbounded_settings_are_refused_with_a_remedy),
        cmocka_unit_test(a_wall_reflects_like_a_mirror),
        cmocka_unit_test(a_wall_thinner_than_a_cell_blocks_ripples),
        cmocka_unit_test(a_splash_that_walls_clip_still_holds_no_volume),
        cmocka_unit_test(the_residual_height_and_front_radius_are_upper_bounds),
        cmocka_unit_test(a_thousand_splashes_in_one_tick_are_the_sum_of_their_shapes),
        cmocka_unit_test(may_exceed_and_prefetch_have_no_false_negatives),
        cmocka_unit_test(a_restored_field_continues_bit_for_bit),
        cmocka_unit_test(a_truncated_or_corrupt_state_is_refused),
        cmocka_unit_test(every_simd_path_and_thread_count_gives_the_same_bits),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
