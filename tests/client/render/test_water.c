// The water's effects, on rendered pixels.
#include "check.h"
#include "images.h"

#define DETAIL_AND_FOAM (TW_EFFECT_DETAIL | TW_EFFECT_FOAM)

static void add_floor(double x, double depth, double z, float size, uint32_t rgb)
{
    uint32_t kind = fixture_add_box_kind(VEC3(size, 0.2f, size), rgb);
    fixture.kinds[kind].mover = TIDEWIRE_FIXED;
    fixture_add_body(kind, x, -depth - 0.1, z);
}

static void set_sun_ahead(float elevation)
{
    fixture.scene.sun = VEC3(cosf(elevation), sinf(elevation), 0);
}

TEST(a_red_box_is_reflected_where_a_mirror_would_put_it)
{
    reset_scene();
    fixture_add_body(fixture_add_box_kind(VEC3(1, 1, 1), 0xff0000), 12, 1.5, 2);
    fixture_look_at(POINT(0, 1, 0), POINT(12, 0, 0));
    image with = capture_without(DETAIL_AND_FOAM), without = capture_without(DETAIL_AND_FOAM | TW_EFFECT_REFLECTION);
    colour reflection = get_mean_colour(&with, region_around(POINT(11.5, -1.5, 2), 2));
    assert_at_least(reflection.red - reflection.green, 30);
    assert_at_most(get_mean_colour(&without, region_around(POINT(11.5, -1.5, 2), 2)).red, reflection.red - 30);
    // The box is 10 pixels wide, and its image ends where it should.
    assert_at_most(get_difference(&with, &without, region_around(POINT(11.5, -1.5, 3.1), 2)), 1);
    assert_at_most(get_difference(&with, &without, region_around(POINT(11.5, -2.7, 2), 2)), 1);
    assert_at_most(get_difference(&with, &without, region_around(POINT(11.5, -0.3, 2), 2)), 1);
}

TEST(wavelets_distort_a_reflection)
{
    reset_scene();
    fixture_add_body(fixture_add_box_kind(VEC3(0.3f, 6, 0.6f), 0x000000), 7, 3, 0);
    fixture_look_at(POINT(0, 1, 0), POINT(7, -1, 0));
    fixture_set_wave(3, 0.05, 70);
    image with = capture_without(TW_EFFECT_FOAM), without = capture_without(TW_EFFECT_FOAM | TW_EFFECT_REFLECTION);
    region straight = region_around(POINT(6.85, -1, 0.3), 0),
           beside = {straight.right + 1, straight.top - 15, WIDTH, HEIGHT};
    beside.right = beside.left + 3;
    assert_at_least(get_difference(&with, &without, beside), 0.5);
}

TEST(water_reflects_more_at_a_grazing_angle)
{
    reset_scene();
    fixture_look_at(POINT(0, 2, 0), POINT(4, 0, 0));
    image calm = capture_without(DETAIL_AND_FOAM);
    assert_at_least(get_mean_brightness(&calm, region_around(POINT(30, 0, 0), 2)),
                    get_mean_brightness(&calm, region_around(POINT(2, 0, 0), 2)) + 60);
}

TEST(deep_water_is_darker_and_bluer_than_shallow)
{
    reset_scene();
    add_floor(0, 0.3, -3, 4, 0xc0c0c0);
    add_floor(0, 6, 5, 8, 0xc0c0c0);
    fixture_look_at(POINT(-1, 8, 0), POINT(0, 0, 0));
    image result = capture_without(DETAIL_AND_FOAM | TW_EFFECT_SHADOWS);
    colour shallow = get_mean_colour(&result, region_around(POINT(0, -0.3, -3), 5)),
           deep = get_mean_colour(&result, region_around(POINT(0, -6, 5), 5));
    assert_at_least(get_brightness(shallow), get_brightness(deep) + 50);
    assert_at_least(deep.blue / deep.red, 1.5 * shallow.blue / shallow.red);
    assert_at_least(get_brightness(deep), get_mean_brightness(&result, region_around(POINT(3.5, 0, -3), 3)) + 10);
}

TEST(waves_refract_submerged_bodies)
{
    reset_scene();
    fixture_set_wave(1.5, 0.04, 90);
    fixture_add_body(fixture_add_box_kind(VEC3(4, 0.1f, 0.5f), 0xffffff), 0, -1.5, 0.4);
    fixture_look_at(POINT(-1, 4, 0), POINT(0, 0, 0));
    image bent = capture_without(DETAIL_AND_FOAM), straight = capture_without(DETAIL_AND_FOAM | TW_EFFECT_REFRACTION);
    assert_at_least(get_difference(&bent, &straight, region_around(POINT(0, -1.5, 0.4), 14)), 10);
}

TEST(refraction_never_samples_what_is_in_front_of_the_water)
{
    reset_scene();
    fixture_set_wave(1.5, 0.06, 90);
    add_floor(0, 2, 0, 30, 0x808080);
    fixture_add_body(fixture_add_box_kind(VEC3(0.6f, 0.01f, 0.6f), 0xff0000), -0.5, 2, 0);
    fixture_look_at(POINT(-1, 4, 0), POINT(0, 0, 0));
    for (int i = 0; i < 4; i++) {
        fixture_advance(15);
        image bent = capture_frame(), straight = capture_without(TW_EFFECT_REFRACTION);
        pixel_match with = find_pixels(&bent, FULL_IMAGE, is_red), without = find_pixels(&straight, FULL_IMAGE, is_red);
        assert_at_least(without.count, 800);
        assert_near(with.count, without.count, 0.02 * without.count);
    }
}

TEST(the_sky_is_blue_overhead_and_shows_the_sun)
{
    reset_scene();
    set_sun_ahead(0.6f);
    fixture_look_at(POINT(0, 2, 0), POINT(cos(0.6), 2 + sin(0.6), 0));
    image towards = capture_frame();
    assert_at_least(
        get_mean_brightness(&towards, (region){WIDTH / 2 - 1, HEIGHT / 2 - 1, WIDTH / 2 + 1, HEIGHT / 2 + 1}), 252);
    fixture_look_at(POINT(0, 2, 0), POINT(-1, 3, 0));
    image away = capture_frame();
    colour sky = get_mean_colour(&away, FULL_IMAGE);
    assert_at_least(sky.blue, sky.red + 30);
}

TEST(the_sun_glitters_on_the_water_beneath_it)
{
    reset_scene();
    set_sun_ahead(0.35f);
    fixture_set_sea(0.6, 4);
    fixture_look_at(POINT(0, 3, 0), POINT(8, 0, 0));
    image with = capture_frame(), without = capture_without(TW_EFFECT_GLITTER);
    region path = region_around(POINT(3 / tan(0.35), 0, 0), 14);
    assert_at_least(find_pixels(&with, path, is_white).count, find_pixels(&without, path, is_white).count + 60);
    assert_at_most(get_difference(&with, &without, (region){0, HEIGHT - 20, 20, HEIGHT}), 2);
}

TEST(the_tone_curve_keeps_detail_in_light_that_would_clip)
{
    reset_scene();
    fixture.scene.sun = VEC3(0, 1, 0);
    add_floor(0, -1, -1.5, 2, 0xffffff);
    add_floor(0, -1, 1.5, 2, 0xd0d0d0);
    fixture_look_at(POINT(-4, 5, 0), POINT(0, 1, 0));
    image result = capture_frame();
    double white = get_mean_brightness(&result, region_around(POINT(0, 1, -1.5), 3));
    assert_between(white, 230, 253);
    assert_between(get_mean_brightness(&result, region_around(POINT(0, 1, 1.5), 3)), 200, white - 4);
}

TEST(crests_scatter_green_light_and_troughs_do_not)
{
    reset_scene();
    set_sun_ahead(0.3f);
    fixture_set_wave(12, 0.4, 0);
    fixture_look_at(POINT(2, 2, 0), POINT(12, 0, 0));
    unsigned plain = DETAIL_AND_FOAM | TW_EFFECT_GLITTER;
    image with = capture_without(plain), without = capture_without(plain | TW_EFFECT_CREST_LIGHT);
    region crest = region_around(POINT(11, 0.33, 0), 1), trough = region_around(POINT(6, -0.4, 0), 1);
    assert_at_least(get_mean_colour(&with, crest).green, get_mean_colour(&without, crest).green + 10);
    assert_at_most(get_difference(&with, &without, trough), 2);
}

TEST(a_shadow_falls_along_the_sunlight_on_water_and_on_bodies)
{
    reset_scene();
    fixture.scene.sun = VEC3(0, 0.7071f, -0.7071f);
    add_floor(2, -0.5, 3, 3, 0xa0a0a0);
    fixture_add_body(fixture_add_box_kind(VEC3(8, 0.2f, 1), 0x808080), 0, 3.5, 0);
    fixture_look_at(POINT(0, 9, 7), POINT(0, 0, 3));
    image with = capture_without(DETAIL_AND_FOAM), without = capture_without(DETAIL_AND_FOAM | TW_EFFECT_SHADOWS);
    region on_body = region_around(POINT(2, 0.5, 3), 2), on_water = region_around(POINT(-2, 0, 3.5), 2);
    assert_at_most(get_mean_brightness(&with, on_body), get_mean_brightness(&without, on_body) - 40);
    assert_at_most(get_mean_brightness(&with, on_water), get_mean_brightness(&without, on_water) - 5);
    assert_at_most(get_difference(&with, &without, region_around(POINT(2, 0.5, 4.1), 1)), 1);
}

static void set_up_pool_view(void)
{
    reset_scene();
    fixture_set_basin(12, 12, 2);
    fixture.scene.sun = VEC3(0, 1, 0);
    fixture.scene.clarity = 25;
    fixture_look_at(POINT(-0.5, 4, 0), POINT(0, -2, 0));
    fixture.frame.disabled_effects = DETAIL_AND_FOAM | TW_EFFECT_GLITTER | TW_EFFECT_REFRACTION;
}

// A crest is a converging lens.
TEST(caustics_are_bright_under_crests_and_absent_under_flat_water)
{
    set_up_pool_view();
    image flat = capture_frame(), unlit = capture_without(TW_EFFECT_CAUSTICS);
    assert_at_most(get_difference(&flat, &unlit, FULL_IMAGE), 1);

    fixture_set_wave(2, 0.1, 90);
    image with = capture_frame(), without = capture_without(TW_EFFECT_CAUSTICS);
    region crest = region_around(POINT(0, -2, 2), 2), trough = region_around(POINT(0, -2, 1), 2);
    assert_at_least(get_mean_brightness(&with, crest), get_mean_brightness(&without, crest) + 10);
    assert_at_most(get_mean_brightness(&with, trough), get_mean_brightness(&without, trough) - 5);
}

TEST(a_splash_casts_caustic_rings_on_the_floor)
{
    set_up_pool_view();
    fixture_set_ripples((tw_ripple_settings){0.125, 2, 1.5});
    fixture_add_splash(0, 0, 0.4f, 0.1f, VEC3(0, 0, 0));
    fixture_advance(50);
    image with = capture_frame(), without = capture_without(TW_EFFECT_CAUSTICS);
    assert_at_least(get_difference(&with, &without, region_around(POINT(0, -2, 1.6), 6)), 3);
    assert_at_most(get_difference(&with, &without, region_around(POINT(0, -2, 4.2), 4)), 1);
}

TEST(under_water_distant_bodies_fade_into_the_fog)
{
    reset_scene();
    uint32_t white = fixture_add_box_kind(VEC3(1, 2, 1), 0xffffff);
    fixture_add_body(white, 3, -3, -1);
    fixture_add_body(white, 50, -3, 10);
    fixture_look_at(POINT(0, -3, 0), POINT(10, -3, 0));
    image result = capture_frame();
    double fog = get_mean_brightness(&result, region_around(POINT(50, -3, 20), 2));
    assert_at_least(get_mean_brightness(&result, region_around(POINT(2.5, -3, -1), 2)), fog + 25);
    assert_near(get_mean_brightness(&result, region_around(POINT(49.5, -3, 10), 0)), fog, 5);
    colour water = get_mean_colour(&result, region_around(POINT(50, -3, 20), 2));
    assert_at_least(water.blue, water.red + 40);
}

// Snell's window reaches 48.6 degrees from straight up.
TEST(from_below_the_sky_is_a_bright_window_overhead)
{
    reset_scene();
    fixture_look_at(POINT(0, -2, 0), POINT(2, 0, 0));
    image result = capture_without(DETAIL_AND_FOAM);
    double inside = get_mean_brightness(&result, region_around(POINT(2 * tan(42 * TW_RADIANS_PER_DEGREE), 0, 0), 2));
    assert_at_least(
        inside, get_mean_brightness(&result, region_around(POINT(2 * tan(53 * TW_RADIANS_PER_DEGREE), 0, 0), 2)) + 40);
}

TEST(a_half_submerged_lens_shows_one_waterline)
{
    reset_scene();
    fixture.scene.haze = 1;
    fixture_look_at(POINT(0, 0.01, 0), POINT(10, 0.01, 0));
    image result = capture_frame();
    // The lens is 0.1 m from the eye, so the line is a tenth of a radian below the horizon.
    int line = region_around(POINT(0.5, -0.04, 0), 0).top;
    for (int x = 0; x < WIDTH; x += 8) {
        assert_at_least(get_mean_colour(&result, (region){x, 0, x + 8, line - 3}).red, 150);
        for (int y = line + 3; y < HEIGHT; y++)
            assert_at_most(get_mean_colour(&result, (region){x, y, x + 8, y + 1}).red, 90);
    }
}

// From 3 km up, the depth error is metres. It must not be shaded as waves, or as a crest at the horizon.
TEST(a_calm_sea_from_far_above_has_no_bands)
{
    reset_scene();
    fixture.scene.haze = 0;
    fixture_look_at(POINT(0, 3000, 0), POINT(7000, 0, 0));
    image result = capture_without(DETAIL_AND_FOAM | TW_EFFECT_GLITTER);
    for (int y = region_around(POINT(1e9, 3000, 0), 0).top + 3; y < HEIGHT - 2; y++) {
        double bend = 0;
        for (int row = -1; row <= 1; row++)
            bend += (row ? 0.5 : -1) * get_mean_brightness(&result, (region){80, y + row, 112, y + row + 1});
        assert_near(bend, 0, 1);
    }
}

// Just under a crest in open water the caustic map has not been generated, so the light shafts must not sample it.
TEST(a_lens_just_under_a_crest_shows_blue_water)
{
    fixture_reset(TW_QUALITY_MEDIUM, WIDTH, HEIGHT);
    fixture_set_wave(40, 1, 0);
    fixture_look_at(POINT(0, 0, 0), POINT(10, -6, 0));
    image result = capture_frame();
    assert_at_least(get_mean_colour(&result, FULL_IMAGE).blue, 80);
}

// An open box with walls of zero thickness, 2 m wide, whose floor is 0.5 m under the water.
static void add_open_hull(void)
{
    static const tidewire_vec3 corners[] = {{-1, -0.5f, -1}, {1, -0.5f, -1}, {1, -0.5f, 1}, {-1, -0.5f, 1},
                                            {-1, 0.4f, -1},  {1, 0.4f, -1},  {1, 0.4f, 1},  {-1, 0.4f, 1}};
    static const uint32_t indices[] = {0, 1, 2, 0, 2, 3, 0, 4, 5, 0, 5, 1, 1, 5, 6,
                                       1, 6, 2, 2, 6, 7, 2, 7, 3, 3, 7, 4, 3, 4, 0};
    static const tidewire_mesh tub = {.drawn = {corners, indices, 8, 10}};
    fixture.scene.meshes = &tub;
    fixture.scene.mesh_count = 1;
    fixture.scene.clarity = 0.5f;
    uint32_t kind = fixture_add_box_kind(VEC3(2, 1, 2), 0xff0000);
    fixture.kinds[kind].shape = TIDEWIRE_MESH;
    fixture_add_body(kind, 0, 0, 0);
}

TEST(an_open_hull_is_dry_inside_until_it_sinks)
{
    reset_scene();
    add_open_hull();
    fixture_look_at(POINT(-2, 4, 0.5), POINT(0, 0, 0));
    region inside = region_around(POINT(0.2, 0, 0), 12);
    image dry = capture_frame(), flooded = capture_without(TW_EFFECT_DRY_HULLS);
    assert_int_equal(find_pixels(&dry, inside, is_red).count, 25 * 25);
    assert_int_equal(find_pixels(&flooded, inside, is_red).count, 0);
    assert_int_equal(find_pixels(&dry, region_around(POINT(0, 0, 1.6), 3), is_red).count, 0);

    fixture.bodies.items[0].position.y = -0.8;
    image sunk = capture_frame();
    assert_int_equal(find_pixels(&sunk, inside, is_red).count, 0);
}

TEST(an_eye_in_a_hull_below_the_waterline_is_in_air)
{
    reset_scene();
    add_open_hull();
    fixture_look_at(POINT(-0.5, -0.2, 0), POINT(1, 0.3, 0));
    image result = capture_frame();
    assert_true(is_red(get_mean_colour(&result, region_around(POINT(1, -0.1, 0), 4))));
    assert_at_least(get_mean_colour(&result, region_around(POINT(1, 0.8, 0), 4)).blue, 180);
}

static int count_shades(const image *source, region area)
{
    int shades = 0, uses[256] = {};
    for (int y = area.top; y < area.bottom; y++)
        for (int x = area.left; x < area.right; x++)
            shades += ++uses[source->rgb[y][x][0] / 4] == 12;
    return shades;
}

TEST(the_cartoon_look_has_flat_shades_outlines_and_white_lines)
{
    reset_scene();
    fixture_add_body(fixture_add_sphere_kind(1, 0xc06060), 3.5, 3, 0);
    fixture_look_at(POINT(0, 3.5, 0), POINT(3.5, 2.5, 0));
    region ball = region_around(POINT(3.5, 3, 0), 22), rim = region_around(POINT(3.23, 3, 0.96), 2),
           water = {0, HEIGHT - 25, WIDTH, HEIGHT};
    image plain = capture_frame();
    tw_waves_from_cartoon(&fixture.waves, (tw_wave_environment){}, (tw_cartoon_wave){0.1, 0.1, 2});
    image cartoon = capture_frame();
    assert_at_most(count_shades(&cartoon, ball), 0.6 * count_shades(&plain, ball));
    assert_at_least(get_contrast(&cartoon, rim), 15);
    assert_at_least(find_pixels(&cartoon, water, is_white).count, find_pixels(&plain, water, is_white).count + 50);
}

TEST(with_no_scene_it_draws_an_empty_sea_at_any_size)
{
    static const int sizes[][2] = {{1, 1}, {37, 211}, {WIDTH, HEIGHT}};
    for (size_t i = 0; i < TW_COUNT(sizes); i++) {
        fixture_reset(TW_QUALITY_LOW, sizes[i][0], sizes[i][1]);
        fixture.frame.scene = nullptr;
        fixture_look_at(POINT(0, 3, 0), POINT(10, 3, 0));
        fixture_draw();
    }
    image result = capture_frame();
    assert_at_least(get_mean_brightness(&result, (region){0, 0, WIDTH, 40}),
                    get_mean_brightness(&result, (region){0, 100, WIDTH, HEIGHT}) + 40);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_red_box_is_reflected_where_a_mirror_would_put_it),
        cmocka_unit_test(wavelets_distort_a_reflection),
        cmocka_unit_test(water_reflects_more_at_a_grazing_angle),
        cmocka_unit_test(deep_water_is_darker_and_bluer_than_shallow),
        cmocka_unit_test(waves_refract_submerged_bodies),
        cmocka_unit_test(refraction_never_samples_what_is_in_front_of_the_water),
        cmocka_unit_test(the_sky_is_blue_overhead_and_shows_the_sun),
        cmocka_unit_test(the_sun_glitters_on_the_water_beneath_it),
        cmocka_unit_test(the_tone_curve_keeps_detail_in_light_that_would_clip),
        cmocka_unit_test(crests_scatter_green_light_and_troughs_do_not),
        cmocka_unit_test(a_shadow_falls_along_the_sunlight_on_water_and_on_bodies),
        cmocka_unit_test(caustics_are_bright_under_crests_and_absent_under_flat_water),
        cmocka_unit_test(a_splash_casts_caustic_rings_on_the_floor),
        cmocka_unit_test(under_water_distant_bodies_fade_into_the_fog),
        cmocka_unit_test(from_below_the_sky_is_a_bright_window_overhead),
        cmocka_unit_test(a_half_submerged_lens_shows_one_waterline),
        cmocka_unit_test(a_calm_sea_from_far_above_has_no_bands),
        cmocka_unit_test(a_lens_just_under_a_crest_shows_blue_water),
        cmocka_unit_test(an_open_hull_is_dry_inside_until_it_sinks),
        cmocka_unit_test(an_eye_in_a_hull_below_the_waterline_is_in_air),
        cmocka_unit_test(the_cartoon_look_has_flat_shades_outlines_and_white_lines),
        cmocka_unit_test(with_no_scene_it_draws_an_empty_sea_at_any_size),
    };
    return cmocka_run_group_tests(tests, fixture_set_up, fixture_tear_down);
}
