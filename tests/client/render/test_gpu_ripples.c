// The GPU's copy of the ripples, compared with a field on the CPU that receives every splash on its tick.
#include "check.h"
#include "client/water.h"
#include "common/water/ripple_fixture.h"
#include "render/passes/gpu_ripples.h"
#include "scene_fixture.h"

constexpr int GAUGE_COUNT = 256;

typedef struct {
    tw_ripple_settings settings;
    tw_ripple_walls *walls;
    tw_ripples *server;
    tw_ripple_window *window;
    tidewire_ripples *exporter;
    tw_resources resources;
    tw_gpu_ripples *gpu;
    GLuint program, buffers[3];
    tw_random random;
    tidewire_moment moment;
} ripple_fixture;

static ripple_fixture create_fixture(tw_ripple_settings settings, tw_ripple_walls *walls, double x)
{
    ripple_fixture pair = {settings, walls, tw_ripples_create(settings, walls, tw_simd_get_best()),
                           tw_ripple_window_create(settings, walls, tw_simd_get_best()), .moment.point_of_view.x = x};
    tw_error error = {""};
    pair.exporter = tw_ripple_exporter_create(pair.window);
    pair.resources.preset = &tw_quality_presets[TW_QUALITY_LOW];
    pair.gpu = tw_gpu_ripples_create(&pair.resources);
    assert_false(pair.resources.has_failed);
    pair.program = tw_gl_create_program("gauges.comp", nullptr, nullptr, &error);
    assert_string_equal(error.text, "");
    static const char no_waves[16384];
    glGenBuffers(3, pair.buffers);
    tw_gl_stream_buffer(GL_UNIFORM_BUFFER, pair.buffers[2], no_waves, sizeof no_waves);
    glBindBufferBase(GL_UNIFORM_BUFFER, 1, pair.buffers[2]);
    return pair;
}

static void destroy_fixture(ripple_fixture *pair)
{
    glDeleteProgram(pair->program);
    glDeleteBuffers(3, pair->buffers);
    tw_gpu_ripples_destroy(pair->gpu);
    tw_resources_release(&pair->resources);
    tw_ripple_exporter_destroy(pair->exporter);
    tw_ripple_window_destroy(pair->window);
    tw_ripples_destroy(pair->server);
    tw_ripple_walls_destroy(pair->walls);
    assert_int_equal(tw_gl_get_debug_message_count(), 0);
}

// Steps the server's field, with a splash every `interval` ticks within `half_size` metres of the point of view.
static void step_with_splashes(ripple_fixture *pair, int ticks, int interval, float half_size)
{
    while (ticks-- > 0) {
        tw_ripples_step(pair->server, nullptr);
        if (++pair->moment.tick % (tw_tick)interval)
            continue;
        tw_splash splash = make_random_splash(pair->settings, &pair->random, pair->moment.point_of_view.x, 0, half_size,
                                              pair->moment.tick);
        tw_ripples_stamp(pair->server, &splash);
        assert_true(tw_ripple_window_add(pair->window, &splash));
    }
}

// At random positions within `half_size` metres of the point of view.
static double measure_max_error(ripple_fixture *pair, float half_size)
{
    double anchor = pair->moment.point_of_view.x, max_error = 0;
    float positions[GAUGE_COUNT][2], heights[GAUGE_COUNT];
    for (int i = 0; i < 2 * GAUGE_COUNT; i++)
        positions[i / 2][i % 2] =
            i < 8 ? (i % 3 ? half_size : -half_size) : tw_random_between(&pair->random, -half_size, half_size);
    tw_gpu_ripples_advance(pair->gpu, pair->exporter, pair->moment);
    tw_gpu_ripples_bind(pair->gpu, anchor, 0);
    for (GLuint i = 0; i < 2; i++) {
        tw_gl_stream_buffer(GL_SHADER_STORAGE_BUFFER, pair->buffers[i], positions, sizeof positions);
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, i, pair->buffers[i]);
    }
    glUseProgram(pair->program);
    glUniform1ui(0, GAUGE_COUNT);
    tw_gl_dispatch_grid(GAUGE_COUNT, 1);
    glGetBufferSubData(GL_SHADER_STORAGE_BUFFER, 0, sizeof heights, heights);
    for (int i = 0; i < GAUGE_COUNT; i++) {
        assert_true(isfinite(heights[i]));
        max_error =
            fmax(max_error,
                 fabsf(heights[i] - tw_ripples_sample(pair->server, anchor + positions[i][0], positions[i][1]).height));
    }
    return max_error;
}

TEST(ripples_match_as_they_enter_a_moving_window_100_km_out)
{
    ripple_fixture pair = create_fixture(TW_DEFAULT_RIPPLES, nullptr, 1e5);
    step_with_splashes(&pair, 400, 4, 70);
    for (int frame = 0; frame < 20; frame++) {
        assert_at_most(measure_max_error(&pair, 32), 1e-4);
        step_with_splashes(&pair, 1 + frame, 4, 70);
        pair.moment.point_of_view.x += frame == 12 ? -50 : 3;
    }
    assert_true(tw_ripples_may_exceed(pair.server, pair.moment.point_of_view.x, 0, 30, 0.01f));
    destroy_fixture(&pair);
}

TEST(walls_reflect_identically_and_reused_slots_are_cleared)
{
    tw_static_world world = {.basin = {13, 2, 9.5f}};
    add_wall(&world, 1, -2, 1.03f, 3);
    add_wall(&world, -5, 1, -2, 3.3f);
    ripple_fixture pair = create_fixture((tw_ripple_settings){0.1, 4, 0.3}, tw_ripple_walls_build(&world), 0);
    for (int frame = 0; frame < 40; frame++) {
        bool is_idle = frame >= 10 && frame < 30;
        step_with_splashes(&pair, 19, is_idle ? 100000 : 9, 6);
        assert_at_most(measure_max_error(&pair, 7), 1e-4);
    }
    destroy_fixture(&pair);
    tw_static_world_clear(&world);
}

TEST(a_new_copy_and_one_that_has_stalled_both_catch_up)
{
    ripple_fixture pair = create_fixture((tw_ripple_settings){1, 6, 1}, nullptr, -77);
    step_with_splashes(&pair, 60, 10, 30);
    assert_at_most(measure_max_error(&pair, 32), 1e-4);
    step_with_splashes(&pair, 2000, 10, 30);
    assert_at_most(measure_max_error(&pair, 32), 1e-4);
    tw_gpu_ripples_destroy(pair.gpu);
    pair.gpu = tw_gpu_ripples_create(&pair.resources);
    step_with_splashes(&pair, 3, 10, 30);
    assert_at_most(measure_max_error(&pair, 32), 1e-4);
    destroy_fixture(&pair);
}

// Its atlases still hold the previous source's tiles.
TEST(a_reused_copy_shows_only_its_new_source)
{
    ripple_fixture first = create_fixture(TW_DEFAULT_RIPPLES, nullptr, 0);
    ripple_fixture second = create_fixture((tw_ripple_settings){0.5, 4, 1}, nullptr, 0);
    step_with_splashes(&first, 120, 3, 30);
    assert_at_most(measure_max_error(&first, 32), 1e-4);
    tw_gpu_ripples *unused = second.gpu;
    second.gpu = first.gpu;
    first.gpu = unused;
    step_with_splashes(&second, 40, 10, 10);
    assert_at_most(measure_max_error(&second, 32), 1e-4);
    destroy_fixture(&first);
    destroy_fixture(&second);
}

TEST(the_normal_map_holds_the_slopes_of_the_surface)
{
    constexpr int SIDE = 4 * TW_RIPPLE_TILE; // the four tiles round the origin, and a flat border
    tw_static_world world = {.basin = {14, 2, 14}};
    ripple_fixture pair = create_fixture(TW_DEFAULT_RIPPLES, tw_ripple_walls_build(&world), 0);
    step_with_splashes(&pair, 100, 10, 5);
    tw_gpu_ripples_advance(pair.gpu, pair.exporter, pair.moment);
    tw_gpu_ripples_update_normal_map(pair.gpu);
    tw_gpu_ripples_bind(pair.gpu, 0, 0);
    static float map[SIDE][SIDE][4];
    GLint width;
    glActiveTexture(GL_TEXTURE2);
    glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_WIDTH, &width);
    assert_int_equal(width, SIDE);
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_FLOAT, map);
    glActiveTexture(GL_TEXTURE0);
    for (int z = 0; z < SIDE; z++)
        for (int x = 0; x < SIDE; x++) {
            tw_ripple_sample sample = tw_ripples_sample(pair.server, x * 0.25 - 16, z * 0.25 - 16);
            assert_near(map[z][x][0], sample.slope_x, 1e-3);
            assert_near(map[z][x][1], sample.slope_z, 1e-3);
            assert_near(map[z][x][2], sample.height, 3e-4);
        }
    destroy_fixture(&pair);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ripples_match_as_they_enter_a_moving_window_100_km_out),
        cmocka_unit_test(walls_reflect_identically_and_reused_slots_are_cleared),
        cmocka_unit_test(a_new_copy_and_one_that_has_stalled_both_catch_up),
        cmocka_unit_test(a_reused_copy_shows_only_its_new_source),
        cmocka_unit_test(the_normal_map_holds_the_slopes_of_the_surface),
    };
    return cmocka_run_group_tests(tests, fixture_set_up, fixture_tear_down);
}
