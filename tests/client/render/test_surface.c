// The shape of the drawn water, compared with the simulation's.
#include "check.h"
#include "core/random.h"
#include "images.h"
#include "render/frame_context.h"

static double get_cpu_height(double x, double z)
{
    double height = tw_wave_field_sample_at(&fixture.field, (tw_point){x, 0, z}).height;
    if (!fixture.ripples)
        return height;
    tidewire_moment moment = fixture.frame.water.moment;
    const tw_ripples *field =
        tw_ripple_window_get_field(fixture.ripples, moment.tick, moment.point_of_view.x, moment.point_of_view.z);
    return height + tw_ripples_sample(field, x, z).height;
}

typedef struct {
    double max_error; // within 20 m
    int near_pixel_count, hole_count;
} mesh_accuracy;

// Reads back the water mesh's depth buffer. A hole is a pixel below the horizon that no triangle covers.
static mesh_accuracy measure_mesh(void)
{
    static float depths[HEIGHT][WIDTH];
    fixture_draw();
    glActiveTexture(GL_TEXTURE0 + TW_UNIT_WATER_DEPTH);
    glGetTexImage(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT, GL_FLOAT, depths);
    glActiveTexture(GL_TEXTURE0);

    tw_camera camera = fixture.frame.camera;
    tw_vec3 forward = tw_direction_from_angles(camera.yaw, camera.pitch),
            right = tw_direction_from_angles(camera.yaw + TW_PI_F / 2, 0);
    float pixel = 2 * tanf(27.5f * TW_PI_F / 180) / HEIGHT;
    mesh_accuracy accuracy = {};
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            tw_vec3 ray = tw_add_scaled(forward, right, ((float)x + 0.5f - WIDTH / 2.0f) * pixel);
            ray = tw_add_scaled(ray, tw_cross(right, forward), ((float)y + 0.5f - HEIGHT / 2.0f) * pixel);
            accuracy.hole_count += depths[y][x] == 1 && ray.y < -camera.position.y / 300;
            tw_vec3 offset = tw_scale(ray, (float)(0.1 / (1 - depths[y][x] * (1 - 0.1 / 20000))));
            if (tw_length(offset) > 20)
                continue;
            double error = camera.position.y + offset.y -
                           get_cpu_height(camera.position.x + offset.x, camera.position.z + offset.z);
            accuracy.max_error = fmax(accuracy.max_error, fabs(error));
            accuracy.near_pixel_count++;
        }
    return accuracy;
}

// A moderate sea and two recent splashes, 100 km from the origin and a year after tick 0.
static void set_rough_water(tw_quality quality)
{
    fixture_reset(quality, WIDTH, HEIGHT);
    fixture_set_sea(2.1, 7.3);
    fixture_set_ripples(TW_DEFAULT_RIPPLES);
    fixture_advance(60u * 3600 * 24 * 365);
    fixture_look_at(POINT(100000.3, 4, -99999.1), POINT(100012, 0, -99997));
    fixture_add_splash(100007, -99998, 1, 0.2f, VEC3(0, 0, 0));
    fixture_advance(40);
    fixture_add_splash(100017.1, -99995, 1, 0.2f, VEC3(0, 0, 0));
}

TEST(on_every_preset_the_triangles_are_within_1_cm_and_the_gauges_within_1_mm)
{
    static const tidewire_spot gauges[] = {{100007.6, -99998.2}, {100017, -99995}, {99975, -100020}, {100100, -99999}};
    for (tw_quality quality = 0; quality < TW_QUALITY_COUNT; quality++) {
        set_rough_water(quality);
        mesh_accuracy accuracy = measure_mesh();
        assert_at_least(accuracy.near_pixel_count, WIDTH * HEIGHT / 3.0);
        assert_at_most(accuracy.max_error, 0.01);
        assert_int_equal(accuracy.hole_count, 0);

        double heights[TW_COUNT(gauges)], max_error = 0;
        fixture.scene.gauges = gauges;
        fixture.scene.gauge_count = TW_COUNT(gauges);
        assert_true(tw_renderer_read_gauges(fixture.renderer, &fixture.scene, &fixture.frame.water, heights, nullptr));
        for (int i = 0; i < 3; i++) {
            assert_near(heights[i], get_cpu_height(gauges[i].x, gauges[i].z), 0.001);
            max_error = fmax(max_error, fabs(heights[i] - get_cpu_height(gauges[i].x, gauges[i].z)));
        }
        assert_true(isnan(heights[3]));
        print_message("preset %d: triangles %.1f mm, gauges %.3f mm\n", quality, 1e3 * accuracy.max_error,
                      1e3 * max_error);
    }
}

TEST(the_mesh_has_no_cracks_from_any_height_or_heading)
{
    tw_random random = {7};
    reset_scene();
    fixture_set_sea(4, 8);
    for (int i = 0; i < 12; i++) {
        fixture.frame.camera.position.x = tw_random_between(&random, -3000, 3000);
        fixture.frame.camera.position.y = 5 + pow(3, i % 5);
        fixture.frame.camera.yaw = tw_random_between(&random, -3, 3);
        fixture.frame.camera.pitch = tw_random_between(&random, -0.9f, -0.1f);
        fixture_advance(100);
        mesh_accuracy accuracy = measure_mesh();
        assert_int_equal(accuracy.hole_count, 0);
        assert_at_most(accuracy.max_error, 0.01);
    }
}

TEST(the_cartoon_wave_is_drawn_at_its_true_height)
{
    reset_scene();
    tw_waves_from_cartoon(&fixture.waves, (tw_wave_environment){}, (tw_cartoon_wave){0.5, 0.1, 2});
    fixture_look_at(POINT(40, 6, 9), POINT(48, 0, 9));
    mesh_accuracy accuracy = measure_mesh();
    assert_at_least(accuracy.near_pixel_count, WIDTH * HEIGHT / 2.0);
    assert_at_most(accuracy.max_error, 0.01);
}

// The camera moves slowly across a corner that patches of every level share.
TEST(the_far_water_neither_pops_nor_shimmers_as_the_camera_moves)
{
    reset_scene();
    fixture_set_sea(2.1, 7.3);
    region far = {0, HEIGHT / 2 + 1, WIDTH, HEIGHT / 2 + 14};
    image before;
    for (int step = -8; step <= 8; step++) {
        fixture_look_at(POINT(0.03 * step, 5, 0), POINT(1000, 5, 0));
        image now = capture_frame();
        if (step > -8)
            assert_at_most(get_difference(&before, &now, far), 0.15 * get_contrast(&now, far));
        before = now;
    }
}

TEST(eddies_and_wavelets_do_not_change_the_height)
{
    reset_scene();
    fixture_add_body(fixture_add_box_kind(VEC3(1, 1, 1), 0x808080), 3, 0, -3)->velocity = VEC3(0, 0, 4);
    fixture_look_at(POINT(0, 4, 0), POINT(4, 0, 0));
    fixture_draw_frames(10, 6);
    assert_at_most(measure_mesh().max_error, 0.0005);
}

TEST(the_image_is_independent_of_the_anchor)
{
    reset_scene();
    fixture_set_sea(1.5, 6);
    fixture_add_body(fixture_add_box_kind(VEC3(1, 1, 1), 0xc08040), 5008, 0, 0);
    fixture_look_at(POINT(5000, 3, 0), POINT(5010, 0, 0));
    image centred = capture_frame();
    fixture.anchor_offset = (tidewire_spot){-13.7, 21.2};
    image shifted = capture_frame();
    assert_at_most(get_difference(&centred, &shifted, FULL_IMAGE), 0.5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(on_every_preset_the_triangles_are_within_1_cm_and_the_gauges_within_1_mm),
        cmocka_unit_test(the_mesh_has_no_cracks_from_any_height_or_heading),
        cmocka_unit_test(the_cartoon_wave_is_drawn_at_its_true_height),
        cmocka_unit_test(the_far_water_neither_pops_nor_shimmers_as_the_camera_moves),
        cmocka_unit_test(eddies_and_wavelets_do_not_change_the_height),
        cmocka_unit_test(the_image_is_independent_of_the_anchor),
    };
    return cmocka_run_group_tests(tests, fixture_set_up, fixture_tear_down);
}
