// A window or an offscreen render target, with its OpenGL context and frame pacing.
#pragma once

#include <SDL.h>

#include "render/device.h"
#include "viewer/options.h"

typedef struct {
    SDL_Window *window;
    SDL_GLContext context;
    bool is_offscreen;
    tw_gl_target target; // a texture if offscreen; otherwise framebuffer 0, sized in pixels
    double frame_seconds, next_frame_time;
} tw_window;

// Without a display, logs a warning and renders offscreen. Call tw_window_close even on failure.
[[nodiscard]] bool tw_window_open(tw_window *window, const tw_viewer_options *options, tw_error *error);
void tw_window_close(tw_window *window);

// Updates the target's size. Returns false if the window is minimized.
bool tw_window_begin_frame(tw_window *window);
void tw_window_present_frame(tw_window *window);
// Sleeps until the next frame is due, or until `deadline`.
void tw_window_wait_for_frame(tw_window *window, double deadline);

bool tw_window_is_full_screen(const tw_window *window);
void tw_window_toggle_full_screen(tw_window *window);

// Pixels per mouse coordinate unit: 2 on many high-DPI displays.
float tw_window_get_pixel_density(const tw_window *window);
