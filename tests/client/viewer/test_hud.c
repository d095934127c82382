#include "check.h"

#include "render/renderer.h"
#include "viewer/hud.h"
#include "viewer/window.h"

static tw_window window;
static tw_canvas canvas;
static tw_gl_target target;

static int open_window(void **state)
{
    (void)state;
    tw_error error;
    if (tw_window_open(&window, &(tw_viewer_options){.offscreen = true, .size = {16, 16}}, &error) &&
        tw_canvas_create(&canvas, &error))
        return 0;
    print_error("%s\n", error.text);
    return 1;
}

// The window stays open: closing it unloads the driver, whose caches are then reported as leaks.
static int destroy_canvas(void **state)
{
    (void)state;
    tw_canvas_destroy(&canvas);
    return 0;
}

static void begin_frame(int width, int height)
{
    target = tw_gl_target_create(width, height, GL_RGBA8, 0);
    tw_gl_target_bind(&target);
    glClear(GL_COLOR_BUFFER_BIT);
    tw_canvas_begin_frame(&canvas, width, height);
}

typedef struct {
    int left, top, right, bottom, count;
} pixel_bounds;

// The bounds and count of the pixels whose red channel is above half.
static pixel_bounds finish_frame(void)
{
    tw_canvas_end_frame(&canvas);
    uint8_t *pixels = tw_screenshot_read_pixels(target.framebuffer, target.width, target.height);
    pixel_bounds bounds = {target.width, target.height, 0, 0, 0};
    for (int y = 0; y < target.height; y++)
        for (int x = 0; x < target.width; x++)
            if (pixels[3 * (y * target.width + x)] > 128)
                bounds = (pixel_bounds){TW_MIN(bounds.left, x), TW_MIN(bounds.top, y), TW_MAX(bounds.right, x), y,
                                        bounds.count + 1};
    free(pixels);
    tw_gl_target_destroy(&target);
    assert_int_equal(tw_gl_get_debug_message_count(), 0);
    return bounds;
}

static pixel_bounds render_text(const char *text, int pixel_density, float max_width)
{
    begin_frame(800 * pixel_density, 800 * pixel_density);
    tw_canvas_draw_paragraph(&canvas, 100, 100, (tw_text_style){40, TW_WHITE, .max_width = max_width}, text);
    return finish_frame();
}

TEST(accents_and_other_alphabets_are_drawn_as_letters)
{
    pixel_bounds plain = render_text("e", 1, 0), accented = render_text("ë", 1, 0);
    assert_int_equal(accented.right, plain.right);
    assert_at_most(accented.top, plain.top - 5);
    assert_int_equal(render_text("\u041e", 1, 0).count, render_text("O", 1, 0).count); // Cyrillic has the same letter
    assert_at_least(render_text("\xff\xc3", 1, 0).count, 1);
}

TEST(twice_the_pixels_give_the_same_layout_twice_the_size)
{
    pixel_bounds single = render_text("Tidewire", 1, 0), twice = render_text("Tidewire", 2, 0);
    assert_near(twice.left, 2 * single.left, 3);
    assert_near(twice.right, 2 * single.right, 3);
    assert_near(twice.bottom, 2 * single.bottom, 3);
}

TEST(text_wraps_within_its_width_even_with_no_spaces)
{
    pixel_bounds wrapped = render_text("two words WWWWWWWWWWWW", 1, 150);
    assert_at_most(wrapped.right, 250);
    assert_at_least(wrapped.bottom - wrapped.top, 4 * 40);
}

TEST(a_full_glyph_atlas_is_evicted_for_new_characters)
{
    int before = render_text("Tidewire", 1, 0).count;
    for (int size = 200; size < 206; size++) {
        tw_canvas_begin_frame(&canvas, 800, 800);
        for (char text[] = "!"; *text <= '~'; ++*text)
            tw_canvas_measure_text(&canvas, (tw_text_style){(float)size, TW_WHITE, .is_bold = true}, text);
    }
    assert_int_equal(render_text("Tidewire", 1, 0).count, before);
    assert_at_least(render_text("Q", 1, 0).count, 100);
}

TEST(the_scoreboard_of_a_thousand_players_fits_on_screen)
{
    static tidewire_player players[1000];
    for (int i = 0; i < 1000; i++)
        players[i] = (tidewire_player){true, 0, "WWWWWWWWWWWWWWWWWWWWWWWWWWWWWWW", i * 7919 % 1000, 0};
    begin_frame(800, 500);
    tw_hud_draw_scoreboard(&canvas, &(tidewire_board){.players = players, .player_count = 1000}, 0);
    pixel_bounds board = finish_frame();
    assert_true(board.count > 1000 && board.left > 160 && board.right < 640 && board.top > 10 && board.bottom < 490);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(accents_and_other_alphabets_are_drawn_as_letters),
        cmocka_unit_test(twice_the_pixels_give_the_same_layout_twice_the_size),
        cmocka_unit_test(text_wraps_within_its_width_even_with_no_spaces),
        cmocka_unit_test(a_full_glyph_atlas_is_evicted_for_new_characters),
        cmocka_unit_test(the_scoreboard_of_a_thousand_players_fits_on_screen),
    };
    return cmocka_run_group_tests(tests, open_window, destroy_canvas);
}
