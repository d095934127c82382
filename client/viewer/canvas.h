// Batches rounded rectangles and UTF-8 text into one draw call. Canvas units have their origin at the top left and
// scale with the framebuffer, so a layout is independent of resolution and pixel density.
#pragma once

#include "core/array.h"
#include "render/device.h"

typedef struct {
    uint8_t red, green, blue, alpha;
} tw_colour;

#define TW_WHITE ((tw_colour){255, 255, 255, 255})
#define TW_GREY ((tw_colour){176, 196, 208, 255})
#define TW_ACCENT ((tw_colour){104, 218, 236, 255})
#define TW_ERROR_COLOUR ((tw_colour){255, 176, 120, 255})
#define TW_PANEL_BACKGROUND ((tw_colour){8, 22, 34, 205})
#define TW_LABEL_BACKGROUND ((tw_colour){8, 22, 34, 140})
#define TW_SELECTION_BACKGROUND tw_fade_colour(TW_ACCENT, 0.22f)

static inline tw_colour tw_fade_colour(tw_colour colour, float opacity)
{
    colour.alpha = (uint8_t)((float)colour.alpha * opacity);
    return colour;
}

typedef struct {
    float x, y, width, height;
} tw_rect;

typedef struct {
    float size;
    tw_colour colour;
    bool is_bold;
    float align;     // x is at the left edge for 0, the centre for 0.5, the right edge for 1
    float max_width; // a line is truncated here, and a paragraph wraps; 0 for no limit
} tw_text_style;

constexpr float TW_LINE_HEIGHT = 1.35f; // times the font size

typedef struct {
    float x, y;
    float u, v;                                   // in the glyph atlas, or from a rectangle's centre
    float half_width, half_height, corner_radius; // of a rectangle; negative for a glyph
    tw_colour colour;
} tw_canvas_vertex;

typedef struct tw_fonts tw_fonts;

typedef struct {
    float width, height; // in units
    float scale;         // pixels per unit
    tw_fonts *fonts;
    GLuint program, vertex_array, buffer, glyph_atlas;
    TW_ARRAY(tw_canvas_vertex) vertices;
} tw_canvas;

// `canvas` is zeroed. Fails if no font is installed. Destroy it even on failure.
[[nodiscard]] bool tw_canvas_create(tw_canvas *canvas, tw_error *error);
void tw_canvas_destroy(tw_canvas *canvas);

void tw_canvas_begin_frame(tw_canvas *canvas, int pixel_width, int pixel_height);
// Draws the batch into the bound framebuffer.
void tw_canvas_end_frame(tw_canvas *canvas);

void tw_canvas_draw_rect(tw_canvas *canvas, tw_rect rect, float corner_radius, tw_colour colour);
tw_rect tw_canvas_draw_centred_panel(tw_canvas *canvas, float width, float height, float corner_radius);

// `y` is the top of the line. Both return its width.
float tw_canvas_draw_text(tw_canvas *canvas, float x, float y, tw_text_style style, const char *text);
float tw_canvas_measure_text(tw_canvas *canvas, tw_text_style style, const char *text);

// Breaks lines at newlines, and at spaces to fit `max_width`. Both return the height.
float tw_canvas_draw_paragraph(tw_canvas *canvas, float x, float y, tw_text_style style, const char *text);
float tw_canvas_measure_paragraph(tw_canvas *canvas, tw_text_style style, const char *text);

// A paragraph on a background that fits it. Returns the height.
float tw_canvas_draw_label(tw_canvas *canvas, float x, float y, tw_text_style style, tw_colour background,
                           const char *text);
