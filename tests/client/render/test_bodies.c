// Bodies, characters, fish and the debug views, on rendered pixels.
#include "check.h"
#include "images.h"
#include "render/renderer.h"

// Bodies are 10 m above the water, in front of a black wall. The camera sees the right side of a body that faces +x.
#define ALTITUDE 10

static void set_up_side_view(double distance)
{
    reset_scene();
    fixture_add_body(fixture_add_box_kind(VEC3(40, 19, 0.1f), 0x000000), 0, ALTITUDE, -3);
    fixture_look_at(POINT(0, ALTITUDE, distance), POINT(0, ALTITUDE, 0));
}

static bool is_lit(colour rgb)
{
    return get_brightness(rgb) > 60;
}

static bool is_yellow(colour rgb)
{
    return rgb.red > 150 && rgb.green > 150 && rgb.blue < 0.5 * rgb.green;
}

static bool is_orange(colour rgb)
{
    return rgb.red > 180 && rgb.green > 90 && rgb.green < 160 && rgb.blue < 40;
}

static bool is_pure_blue(colour rgb)
{
    return rgb.blue > 180 && rgb.red < 30 && rgb.green < 110;
}

TEST(a_ball_is_lit_from_the_sun_and_has_a_highlight)
{
    set_up_side_view(4);
    fixture.scene.sun = VEC3(-0.8f, 0, 0.6f);
    fixture_add_body(fixture_add_sphere_kind(1, 0x901010), 0, ALTITUDE, 0);
    image result = capture_frame();
    assert_at_least(get_mean_colour(&result, region_around(POINT(-0.75, ALTITUDE + 0.3, 0.59), 2)).red,
                    get_mean_colour(&result, region_around(POINT(0.75, ALTITUDE + 0.3, 0.59), 2)).red + 50);
    // The highlight is where the normal bisects the directions to the sun and the eye.
    assert_at_least(get_mean_colour(&result, region_around(POINT(-0.39, ALTITUDE, 0.92), 1)).green, 110);
}

TEST(shapes_are_drawn_at_their_size_and_rotation)
{
    set_up_side_view(30);
    fixture.frame.camera.field_of_view = 2 * atanf(HEIGHT / 2.0f / 20 / 30); // 20 pixels to the metre
    uint32_t capsule = fixture_add_sphere_kind(0.4f, 0xff0000);
    fixture.kinds[capsule].shape = TIDEWIRE_CAPSULE;
    fixture.kinds[capsule].length = 2;
    fixture_add_body(capsule, -2, ALTITUDE, 0)->rotation = (tidewire_quat){0, 0, 0.7071f, 0.7071f};
    fixture_add_body(fixture_add_box_kind(VEC3(1, 3, 0.1f), 0xffffff), 2, ALTITUDE, 0)->tint[1] = 200;
    image result = capture_frame();
    region lying = find_pixels(&result, FULL_IMAGE, is_red).bounds,
           upright = find_pixels(&result, FULL_IMAGE, is_green).bounds;
    assert_near(lying.right - lying.left, 56, 2);
    assert_near(lying.bottom - lying.top, 16, 2);
    assert_near(upright.right - upright.left, 20, 2);
    assert_near(upright.bottom - upright.top, 60, 2);
}

TEST(every_texture_shows_and_a_net_has_holes)
{
    set_up_side_view(2.2);
    uint32_t kind = fixture_add_box_kind(VEC3(2, 2, 2), 0x808080);
    fixture_add_body(kind, 0, ALTITUDE, -1)->rotation = (tidewire_quat){0.7071f, 0, 0, 0.7071f};
    region face = region_around(POINT(0, ALTITUDE, 0), 45);
    image plain = capture_frame();
    for (tidewire_texture texture = TIDEWIRE_TEXTURE_CRATE; texture < TIDEWIRE_TEXTURE_KOI; texture++) {
        fixture.kinds[kind].texture = texture;
        image textured = capture_frame();
        assert_at_least(get_difference(&plain, &textured, face), 1);
        assert_int_equal(find_pixels(&textured, face, is_lit).count < 0.7 * 91 * 91, texture == TIDEWIRE_TEXTURE_NET);
    }
}

TEST(a_mesh_from_the_scene_is_drawn_in_its_own_colours)
{
    static const tidewire_vec3 corners[] = {{-1, -1, 0}, {1, -1, 0}, {1, 1, 0}, {-1, 1, 0}};
    const tidewire_mesh mesh = {.drawn = {corners, (const uint32_t[]){0, 1, 2, 0, 3, 2}, 4, 2},
                                .colours = (const uint8_t[]){255, 0, 0, 0, 200, 0}};
    set_up_side_view(4);
    fixture.scene.meshes = &mesh;
    fixture.scene.mesh_count = 1;
    uint32_t kind = fixture_add_box_kind(VEC3(2, 2, 0.01f), 0xffffff);
    fixture.kinds[kind].shape = TIDEWIRE_MESH;
    fixture_add_body(kind, 0, ALTITUDE, 0);
    image result = capture_frame();
    assert_true(is_red(get_mean_colour(&result, region_around(POINT(0.5, ALTITUDE - 0.5, 0), 3))));
    assert_true(is_green(get_mean_colour(&result, region_around(POINT(-0.5, ALTITUDE + 0.5, 0), 3))));
}

TEST(a_basin_has_a_floor_and_bounds_the_water)
{
    reset_scene();
    fixture_set_basin(6, 6, 1);
    fixture_set_wave(5, 0.2, 0);
    fixture_look_at(POINT(-6, 14, 0), POINT(0, 0, 0));
    image result = capture_frame();
    colour pool = get_mean_colour(&result, region_around(POINT(0, 0, 0), 5)),
           deck = get_mean_colour(&result, region_around(POINT(0, 0.3, 6), 5));
    assert_at_least(pool.blue, fmax(pool.red + 20, 170));
    assert_at_least(deck.red, deck.blue);
}

// Blue water over stone, and green water over tiles.
TEST(the_basin_material_is_independent_of_the_water_colour)
{
    for (int is_stone = 0; is_stone < 2; is_stone++) {
        reset_scene();
        fixture_set_basin(6, 6, 1);
        fixture.scene.basin_material = is_stone ? TIDEWIRE_TEXTURE_STONE : TIDEWIRE_TEXTURE_TILES;
        fixture.scene.water_colour[1] = is_stone ? 20 : 120;
        fixture_look_at(POINT(-6, 14, 0), POINT(0, 0, 0));
        image result = capture_frame();
        // Tiles are surrounded by brown paving, and stone by grass.
        colour ground = get_mean_colour(&result, region_around(POINT(0, 0.3, 6), 5));
        assert_int_equal(ground.green > ground.red, is_stone);
    }
}

// A vertical field of view of 90 degrees puts a 45 degree ray half the height from the centre.
TEST(a_point_projects_as_in_a_pinhole_camera)
{
    tw_frame frame = {.width = 400, .height = 200, .camera = {{1e5, 2, -1e5}, .field_of_view = TW_PI_F / 2}};
    float x, y;
    assert_true(tw_frame_project_point(&frame, POINT(1e5 + 10, 7, -1e5 + 10), &x, &y));
    assert_near(x, 300, 1e-3);
    assert_near(y, 50, 1e-3);
    assert_false(tw_frame_project_point(&frame, POINT(1e5 - 10, 2, -1e5), &x, &y));
}

TEST(draw_calls_do_not_grow_with_the_number_of_bodies)
{
    reset_scene();
    uint32_t kinds[] = {fixture_add_box_kind(VEC3(1, 1, 1), 0xc08040), fixture_add_sphere_kind(0.5f, 0xffffff),
                        fixture_add_fish_kind(1, 0x808080)};
    fixture_look_at(POINT(-4, 8, 0), POINT(20, 0, 0));
    fixture_add_body(kinds[0], 8, 0, 0);
    fixture_add_body(kinds[2], 8, 0, 2);
    fixture_draw();
    uint32_t call_count = tw_renderer_get_stats(fixture.renderer).draw_call_count;
    fixture_add_body(fixture_add_character_kind(0xff0000), 7, 0, 1);
    for (int row = 0; row < 100; row++)
        for (int column = 0; column < 100; column++)
            fixture_add_body(kinds[column % 3], 10 + 1.5 * row, 0, 1.5 * (column - 50));
    fixture_draw();
    assert_int_equal(tw_renderer_get_stats(fixture.renderer).draw_call_count, call_count);
    assert_at_least(tw_renderer_get_stats(fixture.renderer).instance_count, 7000);
}

TEST(every_pass_reports_its_time)
{
    set_up_side_view(4);
    for (int i = 0; i < 3; i++)
        capture_frame();
    tw_render_stats stats = tw_renderer_get_stats(fixture.renderer);
    for (tw_render_pass pass = 0; pass < TW_PASS_COUNT; pass++) {
        assert_non_null(tw_render_pass_get_name(pass));
        assert_between(stats.pass_ms[pass], 0, 1e6);
    }
    assert_true(stats.pass_ms[TW_PASS_BODIES] > 0 && stats.pass_ms[TW_PASS_WATER] > 0);
}

static tidewire_body *set_up_character(tidewire_gait gait, tidewire_action action)
{
    set_up_side_view(3);
    tidewire_body *body = fixture_add_body(fixture_add_character_kind(0xff0000), 0, ALTITUDE, 0);
    body->gait = (uint8_t)gait;
    body->action = (uint8_t)action;
    return body;
}

TEST(every_gait_and_every_action_looks_different)
{
    constexpr int ACTION_COUNT = TIDEWIRE_ACTION_COUNT;
    static image result[TIDEWIRE_GAIT_COUNT + ACTION_COUNT];
    int count = 0;
    for (int i = TIDEWIRE_GAIT_STAND; i < TIDEWIRE_GAIT_COUNT + ACTION_COUNT - 1; i++, count++) {
        bool is_gait = i < TIDEWIRE_GAIT_COUNT;
        set_up_character(is_gait ? (tidewire_gait)i : TIDEWIRE_GAIT_STAND,
                         is_gait ? 0 : (tidewire_action)(i - TIDEWIRE_GAIT_COUNT + 1));
        fixture_draw();
        fixture_advance(11);
        result[count] = capture_frame();
        for (int other = 0; other < count; other++)
            assert_at_least(get_difference(&result[other], &result[count], FULL_IMAGE), 0.15);
    }
}

TEST(a_character_is_full_height_standing_and_horizontal_swimming)
{
    set_up_character(TIDEWIRE_GAIT_STAND, TIDEWIRE_ACTION_NONE);
    image standing = capture_frame();
    region upright = find_pixels(&standing, FULL_IMAGE, is_lit).bounds;
    assert_near(upright.top, region_around(POINT(0, ALTITUDE + 0.85, 0), 0).top, 3);
    assert_near(upright.bottom, region_around(POINT(0, ALTITUDE - 0.85, 0), 0).top, 3);

    set_up_character(TIDEWIRE_GAIT_SWIM, TIDEWIRE_ACTION_NONE);
    image swimming = capture_frame();
    region flat = find_pixels(&swimming, FULL_IMAGE, is_lit).bounds;
    assert_at_least(flat.right - flat.left, 1.3 * (flat.bottom - flat.top));
}

// Treading water, the legs complete two cycles for each cycle of the arms, which takes 109 ticks.
TEST(arms_and_legs_keep_separate_rates)
{
    set_up_character(TIDEWIRE_GAIT_TREAD, TIDEWIRE_ACTION_NONE);
    region legs = {0, region_around(POINT(0, ALTITUDE - 0.15, 0), 0).top, WIDTH, HEIGHT},
           arms = {0, 0, WIDTH, region_around(POINT(0, ALTITUDE + 0.2, 0), 0).top};
    image first = capture_frame();
    fixture_advance(27);
    image between = capture_frame();
    fixture_advance(28);
    image later = capture_frame();
    assert_at_most(get_difference(&first, &later, legs), 0.25 * get_difference(&first, &between, legs));
    assert_at_least(get_difference(&first, &later, arms), 0.2);
}

TEST(a_held_ball_is_in_the_hand_and_a_pump_fake_moves_it_but_not_the_head)
{
    set_up_character(TIDEWIRE_GAIT_STAND, TIDEWIRE_ACTION_PUMP_FAKE)->held = 2;
    fixture_add_body(fixture_add_sphere_kind(0.11f, 0x00c000), 1.5, ALTITUDE - 1, 0);
    fixture_look_at(POINT(0, ALTITUDE + 0.7, -2.5), POINT(0, ALTITUDE + 0.7, 0));
    fixture_add_body(0, 0, ALTITUDE, 3);
    fixture.scene.sun = VEC3(0.3f, 0.9f, -0.3f);
    image back = capture_frame();
    fixture_advance(12);
    image forward = capture_frame();
    pixel_match before = find_pixels(&back, FULL_IMAGE, is_green), after = find_pixels(&forward, FULL_IMAGE, is_green);
    assert_at_most(before.bounds.bottom, region_around(POINT(0, ALTITUDE + 0.6, 0), 0).top);
    assert_at_least(fabs(after.x - before.x), 8);

    region head = region_around(POINT(0, ALTITUDE + 0.8, 0), 9);
    head.bottom -= 6;
    assert_near(find_pixels(&forward, head, is_red).x, find_pixels(&back, head, is_red).x, 1.5);
}

TEST(an_angler_has_a_rod_and_a_line_to_its_end)
{
    set_up_character(TIDEWIRE_GAIT_STAND, TIDEWIRE_ACTION_NONE);
    fixture.kinds[0].colour[0] = 120;
    fixture_add_body(fixture_add_sphere_kind(0.05f, 0xffffff), 4, ALTITUDE - 1, 0);
    fixture_look_at(POINT(2, ALTITUDE, 4.5), POINT(2, ALTITUDE, 0));
    region ahead = region_around(POINT(1.3, ALTITUDE + 0.9, 0), 12),
           over_end = region_around(POINT(3.65, ALTITUDE - 0.7, 0), 6);
    image bare = capture_frame();
    fixture.bodies.items[1].action = TIDEWIRE_ACTION_ROD;
    fixture_advance(30);
    image rod = capture_frame();
    fixture.bodies.items[1].line_end = 2;
    image line = capture_frame();
    assert_at_least(get_difference(&bare, &rod, ahead), 0.3);
    assert_at_most(get_difference(&bare, &rod, over_end), 0.1);
    assert_at_least(get_difference(&rod, &line, over_end), 3);
}

TEST(in_first_person_the_head_does_not_occlude_the_view)
{
    set_up_character(TIDEWIRE_GAIT_STAND, TIDEWIRE_ACTION_NONE);
    fixture_look_at(POINT(0, ALTITUDE + 0.75, 0.3), POINT(0, ALTITUDE + 0.75, -1));
    image blocked = capture_frame();
    fixture.frame.first_person_body = &fixture.bodies.items[1];
    image clear = capture_frame();
    assert_at_least(find_pixels(&blocked, region_around(POINT(0, ALTITUDE + 0.75, 0), 15), is_lit).count, 500);
    assert_int_equal(find_pixels(&clear, region_around(POINT(0, ALTITUDE + 0.75, 0), 15), is_lit).count, 0);
}

// A fish viewed from above, whose position is fixed whatever its velocity.
static void set_up_fish(void)
{
    reset_scene();
    fixture_add_body(fixture_add_box_kind(VEC3(40, 0.1f, 40), 0x000000), 0, ALTITUDE - 2, 0);
    fixture_add_body(fixture_add_fish_kind(2, 0xff0000), 0, ALTITUDE, 0);
    fixture_look_at(POINT(0, ALTITUDE + 2, 0.01), POINT(0, ALTITUDE, 0));
    fixture.frame.disabled_effects = TW_EFFECT_SHADOWS;
}

typedef struct {
    double head, tail; // pixels to one side
} lateral_offsets;

static lateral_offsets advance_fish(float speed, uint32_t ticks)
{
    fixture.frame.water.moment.tick += ticks;
    fixture.bodies.items[1].velocity.x = speed;
    image result = capture_frame();
    int head = region_around(POINT(0.75, ALTITUDE, 0), 0).left, tail = region_around(POINT(-0.6, ALTITUDE, 0), 0).left;
    return (lateral_offsets){find_pixels(&result, (region){head, 0, head + 4, HEIGHT}, is_red).y,
                             find_pixels(&result, (region){tail, 0, tail + 4, HEIGHT}, is_red).y};
}

TEST(a_fish_moves_its_tail_more_than_its_head)
{
    set_up_fish();
    lateral_offsets min = {HEIGHT, HEIGHT}, max = {};
    for (int i = 0; i < 8; i++) {
        lateral_offsets now = advance_fish(3, 5);
        min = (lateral_offsets){fmin(min.head, now.head), fmin(min.tail, now.tail)};
        max = (lateral_offsets){fmax(max.head, now.head), fmax(max.tail, now.tail)};
    }
    assert_at_least(max.tail - min.tail, 15);
    assert_between(max.head - min.head, 1, 0.5 * (max.tail - min.tail));
}

// With phase = rate x time, any change of speed after an hour would make the tail jump.
TEST(a_fish_that_slows_keeps_a_continuous_phase)
{
    set_up_fish();
    advance_fish(3, 216000);
    double before = advance_fish(3, 1).tail, last_delta = 0;
    int reversals = 0;
    for (int i = 0; i < 20; i++) {
        double now = advance_fish(3 - 0.14f * (float)i, 1).tail, delta = now - before;
        assert_at_most(fabs(delta), 3.5);
        if (fabs(delta) < 0.4)
            continue;
        reversals += delta * last_delta < 0;
        last_delta = delta;
        before = now;
    }
    assert_at_most(reversals, 1);
}

TEST(probes_show_wet_or_dry)
{
    static const tidewire_vec3 probes[] = {{0, 0.4f, -0.4f}, {0, -0.4f, 0.4f}};
    reset_scene();
    uint32_t kind = fixture_add_box_kind(VEC3(1, 1, 1), 0x404040);
    fixture.kinds[kind].probes = probes;
    fixture.kinds[kind].probe_count = 2;
    fixture_add_body(kind, 2, 0, 0);
    fixture_look_at(POINT(0, 1, 0), POINT(2, 0, 0));
    image plain = capture_frame();
    fixture.frame.debug_views = TW_DEBUG_PROBES;
    image marked = capture_frame();
    assert_true(is_orange(get_mean_colour(&marked, region_around(POINT(2, 0.4, -0.4), 1))));
    assert_true(is_pure_blue(get_mean_colour(&marked, region_around(POINT(2, -0.4, 0.4), 1))));
    assert_int_equal(
        find_pixels(&plain, FULL_IMAGE, is_orange).count + find_pixels(&plain, FULL_IMAGE, is_pure_blue).count, 0);
}

TEST(planes_coasting_wireframe_and_ripples_can_be_shown)
{
    reset_scene();
    fixture_set_ripples(TW_DEFAULT_RIPPLES);
    uint32_t raft = fixture_add_box_kind(VEC3(2, 0.5f, 2), 0x404040);
    fixture.kinds[raft].floating = TIDEWIRE_PLANE;
    fixture_add_body(raft, 0, 0, -3)->is_coasting = true;
    fixture_add_body(fixture_add_box_kind(VEC3(2, 0.5f, 2), 0x404040), 0, 0, 3);
    fixture_add_splash(-2, 0, 0.7f, 0.01f, VEC3(0, 0, 0));
    fixture_look_at(POINT(-5, 7, 0), POINT(0, 0, 0));
    region left = region_around(POINT(0, 0.25, -3), 8), right = region_around(POINT(0, 0.25, 3), 8);
    image plain = capture_frame();

    fixture.frame.debug_views = TW_DEBUG_PLANES;
    image planes = capture_frame();
    assert_at_least(find_pixels(&planes, left, is_yellow).count, 20);
    assert_int_equal(find_pixels(&planes, right, is_yellow).count, 0);

    fixture.frame.debug_views = TW_DEBUG_COASTING;
    image coasting = capture_frame();
    assert_true(is_green(get_mean_colour(&coasting, left)) && is_red(get_mean_colour(&coasting, right)));

    fixture.frame.debug_views = TW_DEBUG_WIREFRAME;
    image wireframe = capture_frame();
    assert_at_least(get_difference(&plain, &wireframe, region_around(POINT(2, 0, 0), 8)), 10);

    // A splash is a trough inside a raised rim.
    fixture.frame.debug_views = TW_DEBUG_RIPPLES;
    image field = capture_frame();
    colour trough = get_mean_colour(&field, region_around(POINT(-2, 0, 0), 1)),
           rim = get_mean_colour(&field, region_around(POINT(-2, 0, 1), 1));
    assert_at_least(trough.blue, trough.red + 50);
    assert_at_least(rim.red, rim.blue + 10);
}

TEST(a_failed_screenshot_reports_the_system_error)
{
    reset_scene();
    fixture_draw();
    tw_error error;
    assert_false(tw_screenshot_save(fixture.frame.framebuffer, WIDTH, HEIGHT, "/dev/full", &error));
    assert_string_equal(error.text, "cannot save the screenshot /dev/full: No space left on device");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ball_is_lit_from_the_sun_and_has_a_highlight),
        cmocka_unit_test(shapes_are_drawn_at_their_size_and_rotation),
        cmocka_unit_test(every_texture_shows_and_a_net_has_holes),
        cmocka_unit_test(a_mesh_from_the_scene_is_drawn_in_its_own_colours),
        cmocka_unit_test(a_basin_has_a_floor_and_bounds_the_water),
        cmocka_unit_test(the_basin_material_is_independent_of_the_water_colour),
        cmocka_unit_test(a_point_projects_as_in_a_pinhole_camera),
        cmocka_unit_test(draw_calls_do_not_grow_with_the_number_of_bodies),
        cmocka_unit_test(every_pass_reports_its_time),
        cmocka_unit_test(every_gait_and_every_action_looks_different),
        cmocka_unit_test(a_character_is_full_height_standing_and_horizontal_swimming),
        cmocka_unit_test(arms_and_legs_keep_separate_rates),
        cmocka_unit_test(a_held_ball_is_in_the_hand_and_a_pump_fake_moves_it_but_not_the_head),
        cmocka_unit_test(an_angler_has_a_rod_and_a_line_to_its_end),
        cmocka_unit_test(in_first_person_the_head_does_not_occlude_the_view),
        cmocka_unit_test(a_fish_moves_its_tail_more_than_its_head),
        cmocka_unit_test(a_fish_that_slows_keeps_a_continuous_phase),
        cmocka_unit_test(probes_show_wet_or_dry),
        cmocka_unit_test(planes_coasting_wireframe_and_ripples_can_be_shown),
        cmocka_unit_test(a_failed_screenshot_reports_the_system_error),
    };
    return cmocka_run_group_tests(tests, fixture_set_up, fixture_tear_down);
}
