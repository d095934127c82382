// Captures and measures what the fixture draws. Channel values run from 0 to 255.
#pragma once

#include "scene_fixture.h"

constexpr int WIDTH = 192;
constexpr int HEIGHT = 128;

#define POINT(x, y, z) ((tidewire_point){x, y, z})
#define VEC3(x, y, z) ((tidewire_vec3){x, y, z})

typedef struct {
    uint8_t rgb[HEIGHT][WIDTH][3];
} image;

typedef struct {
    double red, green, blue;
} colour;

// In pixels from the top left; `right` and `bottom` are exclusive.
typedef struct {
    int left, top, right, bottom;
} region;

#define FULL_IMAGE ((region){0, 0, WIDTH, HEIGHT})

// Resets the fixture to WIDTH x HEIGHT on `low`.
void reset_scene(void);

// Draws and reads back the frame. `effects` are disabled in addition to the frame's own.
image capture_frame(void);
image capture_without(unsigned effects);

// The pixels within `radius` of where a point projects.
region region_around(tidewire_point point, int radius);

colour get_mean_colour(const image *source, region area);
double get_brightness(colour rgb);
double get_mean_brightness(const image *source, region area);
// The standard deviation of the brightness.
double get_contrast(const image *source, region area);
// The mean of the absolute differences in brightness.
double get_difference(const image *a, const image *b, region area);

typedef bool colour_predicate(colour rgb);
bool is_red(colour rgb);
bool is_green(colour rgb);
bool is_white(colour rgb);

typedef struct {
    int count;
    double x, y; // their centroid
    region bounds;
} pixel_match;

pixel_match find_pixels(const image *source, region area, colour_predicate *predicate);
