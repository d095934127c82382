#include "images.h"

#include <stdio.h>
#include <string.h>

#include "render/renderer.h"

void reset_scene(void)
{
    fixture_reset(TW_QUALITY_LOW, WIDTH, HEIGHT);
}

image capture_frame(void)
{
    fixture_draw();
    image captured;
    uint8_t *pixels = tw_screenshot_read_pixels(fixture.frame.framebuffer, WIDTH, HEIGHT);
    memcpy(captured.rgb, pixels, sizeof captured.rgb);
    free(pixels);

    // Every captured image is also saved if TIDEWIRE_PICTURES names a directory.
    static int count;
    const char *directory = getenv("TIDEWIRE_PICTURES");
    if (directory) {
        char path[4096];
        snprintf(path, sizeof path, "%s/%03d.png", directory, count++);
        if (!tw_screenshot_save(fixture.frame.framebuffer, WIDTH, HEIGHT, path, nullptr))
            fprintf(stderr, "cannot write %s\n", path);
    }
    return captured;
}

image capture_without(unsigned effects)
{
    unsigned previous = fixture.frame.disabled_effects;
    fixture.frame.disabled_effects |= effects;
    image captured = capture_frame();
    fixture.frame.disabled_effects = previous;
    return captured;
}

region region_around(tidewire_point point, int radius)
{
    float x, y;
    if (!tw_frame_project_point(&fixture.frame, point, &x, &y))
        return (region){};
    return (region){TW_MAX((int)x - radius, 0), TW_MAX((int)y - radius, 0), TW_MIN((int)x + radius + 1, WIDTH),
                    TW_MIN((int)y + radius + 1, HEIGHT)};
}

#define EACH_PIXEL(x, y, area)                            \
    for (int(y) = (area).top; (y) < (area).bottom; (y)++) \
        for (int(x) = (area).left; (x) < (area).right; (x)++)

static colour get_pixel(const image *source, int x, int y)
{
    return (colour){source->rgb[y][x][0], source->rgb[y][x][1], source->rgb[y][x][2]};
}

// An empty region gives NaN for a mean, which fails any check.
static double get_pixel_count(region box)
{
    return (double)TW_MAX(box.right - box.left, 0) * TW_MAX(box.bottom - box.top, 0);
}

colour get_mean_colour(const image *source, region area)
{
    colour sum = {};
    EACH_PIXEL(x, y, area)
    {
        colour pixel = get_pixel(source, x, y);
        sum = (colour){sum.red + pixel.red, sum.green + pixel.green, sum.blue + pixel.blue};
    }
    return (colour){sum.red / get_pixel_count(area), sum.green / get_pixel_count(area),
                    sum.blue / get_pixel_count(area)};
}

double get_brightness(colour rgb)
{
    return (rgb.red + rgb.green + rgb.blue) / 3;
}

double get_mean_brightness(const image *source, region area)
{
    return get_brightness(get_mean_colour(source, area));
}

double get_contrast(const image *source, region area)
{
    double mean = get_mean_brightness(source, area), sum = 0;
    EACH_PIXEL(x, y, area)
    {
        sum += pow(get_brightness(get_pixel(source, x, y)) - mean, 2);
    }
    return sqrt(sum / get_pixel_count(area));
}

double get_difference(const image *a, const image *b, region area)
{
    double sum = 0;
    EACH_PIXEL(x, y, area)
    {
        sum += fabs(get_brightness(get_pixel(a, x, y)) - get_brightness(get_pixel(b, x, y)));
    }
    return sum / get_pixel_count(area);
}

bool is_red(colour rgb)
{
    return rgb.red > 70 && rgb.red > 1.5 * rgb.green && rgb.red > 1.3 * rgb.blue;
}

bool is_green(colour rgb)
{
    return rgb.green > 70 && rgb.green > 1.4 * rgb.red && rgb.green > 1.4 * rgb.blue;
}

bool is_white(colour rgb)
{
    return fmin(rgb.red, fmin(rgb.green, rgb.blue)) > 190;
}

pixel_match find_pixels(const image *source, region area, colour_predicate *predicate)
{
    pixel_match match = {.bounds = {WIDTH, HEIGHT, 0, 0}};
    EACH_PIXEL(x, y, area)
    {
        if (!predicate(get_pixel(source, x, y)))
            continue;
        region bounds = match.bounds;
        match = (pixel_match){
            match.count + 1,
            match.x + x + 0.5,
            match.y + y + 0.5,
            {TW_MIN(bounds.left, x), TW_MIN(bounds.top, y), TW_MAX(bounds.right, x + 1), TW_MAX(bounds.bottom, y + 1)}};
    }
    match.x /= match.count;
    match.y /= match.count;
    return match;
}
