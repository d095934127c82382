// Foam, eddies and spray.
#include "check.h"
#include "images.h"

static void set_up_top_view(double height)
{
    reset_scene();
    fixture_look_at(POINT(-0.2 * height, height, 0), POINT(0, 0, 0));
    fixture.frame.disabled_effects = TW_EFFECT_GLITTER | TW_EFFECT_DETAIL;
}

static double measure_foam(region area)
{
    image with = capture_frame(), without = capture_without(TW_EFFECT_FOAM);
    return get_mean_brightness(&with, area) - get_mean_brightness(&without, area);
}

TEST(steep_crests_foam_and_gentle_ones_do_not)
{
    set_up_top_view(10);
    fixture_set_wave(8, 0.6, 90);
    assert_at_least(measure_foam(region_around(POINT(0, 0.6, 0), 3)), 40);
    assert_at_most(measure_foam(region_around(POINT(0, -0.6, 4), 3)), 1);
    set_up_top_view(10);
    fixture_set_wave(8, 0.1, 90);
    assert_at_most(measure_foam(FULL_IMAGE), 0.1);
}

TEST(foam_forms_around_a_body_in_waves)
{
    set_up_top_view(5);
    fixture_set_wave(6, 0.12, 0);
    fixture_add_body(fixture_add_box_kind(VEC3(1, 1, 1), 0x604020), 0, 0, 0);
    fixture_draw_frames(3, 6);
    assert_at_least(measure_foam(region_around(POINT(-0.62, 0.05, 0), 4)), 5);
    assert_at_most(measure_foam(region_around(POINT(0, 0, 2.5), 4)), 0.5);
}

// At 4 m/s along z, ending at z = 4.
static void move_box_through_water(uint32_t frames)
{
    set_up_top_view(10);
    fixture_add_body(fixture_add_box_kind(VEC3(1.4f, 1, 1.4f), 0x604020), 0, 0, -4)->velocity = VEC3(0, 0, 4);
    fixture_draw();
    fixture_draw_frames(frames, 120 / frames);
}

TEST(a_moving_body_leaves_a_wake_that_fades_at_any_frame_rate)
{
    for (uint32_t frames = 4; frames <= 20; frames += 16) {
        move_box_through_water(frames);
        assert_at_least(measure_foam(region_around(POINT(0, 0, 1.5), 8)), 15);
        assert_at_most(measure_foam(region_around(POINT(0, 0, 6.5), 4)), 1);
        assert_at_most(measure_foam(region_around(POINT(4, 0, 1.5), 4)), 1);
    }
    fixture.bodies.count = 0;
    fixture_draw_frames(10, 60);
    assert_at_most(measure_foam(FULL_IMAGE), 0.5);
}

TEST(eddies_perturb_the_normals_behind_a_body)
{
    move_box_through_water(20);
    fixture.scene.sun = VEC3(0.45f, 0.89f, 0);
    fixture_look_at(POINT(-7, 2.5, 0), POINT(0, 0, 0));
    image with = capture_without(TW_EFFECT_FOAM), without = capture_without(TW_EFFECT_FOAM | TW_EFFECT_EDDIES);
    assert_at_least(get_difference(&with, &without, region_around(POINT(0, 0, 1.5), 8)), 1.5);
    assert_at_most(get_difference(&with, &without, (region){0, 0, WIDTH, 30}), 0.2);
}

// A fish leaves no foam of its own, so only its eddies can move the splash's.
static pixel_match find_foam_after_fish(unsigned without)
{
    set_up_top_view(8);
    fixture.frame.disabled_effects |= without;
    fixture_add_body(fixture_add_fish_kind(2.5f, 0x000000), 0, -0.1, -3)->velocity = VEC3(0, 0, 4);
    fixture.bodies.items[0].rotation = (tidewire_quat){0, -0.7071f, 0, 0.7071f};
    fixture_add_splash(0, 0, 1, 0.5f, VEC3(0, 0, 0));
    fixture_draw();
    fixture_draw_frames(20, 5);
    fixture_look_at(POINT(-1.6, 8, 0), POINT(0, 0, 0));
    image result = capture_frame();
    return find_pixels(&result, FULL_IMAGE, is_white);
}

TEST(eddies_advect_foam)
{
    pixel_match advected = find_foam_after_fish(0), still = find_foam_after_fish(TW_EFFECT_EDDIES);
    assert_at_least(advected.x, still.x + 1);
}

TEST(a_big_splash_turns_the_water_white_and_never_dark)
{
    set_up_top_view(9);
    fixture_set_ripples(TW_DEFAULT_RIPPLES);
    image before = capture_frame();
    fixture_add_splash(0, 0, 2, 1.5f, VEC3(0, -12, 0));
    for (int i = 0; i < 8; i++) {
        image now = capture_frame();
        assert_at_least(get_mean_brightness(&now, region_around(POINT(0, 0, 0), 20)),
                        get_mean_brightness(&before, region_around(POINT(0, 0, 0), 20)) + 50);
        if (i == 0)
            assert_true(is_white(get_mean_colour(&now, region_around(POINT(0, 0, 0), 4))));
        fixture_advance(12);
    }
}

// Spray against a black wall, 0.3 s after a splash.
static pixel_match find_spray(tidewire_vec3 velocity)
{
    reset_scene();
    fixture_add_body(fixture_add_box_kind(VEC3(0.1f, 20, 30), 0x000000), 9, 0, 0);
    fixture_look_at(POINT(0, 0.4, 0), POINT(5, 1, 0));
    fixture_draw();
    fixture_add_splash(5, 0, 0.6f, 0.2f, velocity);
    fixture_advance(18);
    image result = capture_frame();
    return find_pixels(&result, (region){0, 0, WIDTH, region_around(POINT(5, 0.15, 0), 0).top}, is_white);
}

TEST(spray_follows_the_impact_velocity_and_expires)
{
    pixel_match slow = find_spray(VEC3(0, -2, 0)), fast = find_spray(VEC3(0, -9, 0)),
                slanting = find_spray(VEC3(0, -5, 8));
    assert_at_least(slow.count, 10);
    assert_at_most(fast.bounds.top, slow.bounds.top - 8);
    assert_near(fast.x, WIDTH / 2.0, 5);
    assert_at_least(slanting.x, fast.x + 10);

    assert_at_least(tw_renderer_get_stats(fixture.renderer).particle_count, 50);
    fixture_draw_frames(1, 120);
    assert_int_equal(tw_renderer_get_stats(fixture.renderer).particle_count, 0);
}

TEST(spray_glitters_is_occluded_and_takes_one_draw_call)
{
    find_spray(VEC3(0, -6, 0));
    uint32_t call_count = tw_renderer_get_stats(fixture.renderer).draw_call_count;
    region air = region_around(POINT(5, 0.9, 0), 12);
    image with = capture_frame(), without = capture_without(TW_EFFECT_GLITTER);
    assert_at_least(get_mean_brightness(&with, air), get_mean_brightness(&without, air) + 0.1);

    for (int i = 0; i < 20; i++)
        fixture_add_splash(6, 0.2 * i - 2, 0.5f, 0.2f, VEC3(0, -5, 0));
    fixture_add_body(fixture_add_box_kind(VEC3(0.1f, 4, 4), 0x000000), 2, 0, 0);
    fixture_advance(6);
    image hidden = capture_frame();
    assert_int_equal(find_pixels(&hidden, air, is_white).count, 0);
    assert_int_equal(tw_renderer_get_stats(fixture.renderer).draw_call_count, call_count);
}

// One cloud of spray is in a roof's shadow, and the other is in the sun. Whichever is nearer must be on top.
static double measure_overlapping_spray(double shaded_x, double sunny_x, bool sunny_first)
{
    reset_scene();
    fixture.scene.sun = VEC3(0, 1, 0);
    fixture_add_body(fixture_add_box_kind(VEC3(3, 0.1f, 6), 0x000000), shaded_x, 5, 0);
    fixture_look_at(POINT(-10, 0.6, 0), POINT(5, 0.6, 0));
    fixture.frame.camera.field_of_view = 0.1f;
    fixture_add_splash(sunny_first ? sunny_x : shaded_x, 0, 1, 0.5f, VEC3(0, 0, 0));
    fixture_add_splash(sunny_first ? shaded_x : sunny_x, 0, 1, 0.5f, VEC3(0, 0, 0));
    fixture_advance(15);
    image result = capture_frame();
    return get_mean_colour(&result, region_around(POINT(7, 0.3, 0), 15)).red;
}

TEST(spray_is_blended_from_back_to_front_whichever_came_first)
{
    for (int sunny_first = 0; sunny_first < 2; sunny_first++)
        assert_at_least(measure_overlapping_spray(9, 5, sunny_first),
                        measure_overlapping_spray(5, 9, sunny_first) + 15);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steep_crests_foam_and_gentle_ones_do_not),
        cmocka_unit_test(foam_forms_around_a_body_in_waves),
        cmocka_unit_test(a_moving_body_leaves_a_wake_that_fades_at_any_frame_rate),
        cmocka_unit_test(eddies_perturb_the_normals_behind_a_body),
        cmocka_unit_test(eddies_advect_foam),
        cmocka_unit_test(a_big_splash_turns_the_water_white_and_never_dark),
        cmocka_unit_test(spray_follows_the_impact_velocity_and_expires),
        cmocka_unit_test(spray_glitters_is_occluded_and_takes_one_draw_call),
        cmocka_unit_test(spray_is_blended_from_back_to_front_whichever_came_first),
    };
    return cmocka_run_group_tests(tests, fixture_set_up, fixture_tear_down);
}
