// Draws frames, and has no knowledge of packets, games or windows. Every function needs the OpenGL context that was
// current when the renderer was created, after tw_gl_load.
//
//     while (tidewire_next_splash(client, &splash))
//         tw_renderer_add_splash(renderer, &splash);
//     if (tw_renderer_draw(renderer, &frame, &error))
//         draw the HUD and swap the buffers
#pragma once

#include "render/device.h"
#include "render/frame.h"
#include "render/quality.h"

typedef struct tw_renderer tw_renderer;

// To change the quality, destroy the renderer and create another.
[[nodiscard]] tw_renderer *tw_renderer_create(tw_quality quality, tw_error *error);
void tw_renderer_destroy(tw_renderer *renderer);

// Emits spray and foam in the next frame.
void tw_renderer_add_splash(tw_renderer *renderer, const tidewire_splash *splash);

// Fills the frame's framebuffer with sRGB colours. Leaves it bound, with a full viewport and with depth testing,
// culling and blending disabled. Fails if a shader does not build or the frame is too large for the device.
[[nodiscard]] bool tw_renderer_draw(tw_renderer *renderer, const tw_frame *frame, tw_error *error);

// Reads the height at each of the scene's gauges back from the GPU, through the functions and textures that draw the
// water. NaN outside the ripple window. It draws nothing, so it also serves ticks that fall between frames.
// Fails once a shader has failed to build.
[[nodiscard]] bool tw_renderer_read_gauges(tw_renderer *renderer, const tidewire_scene *scene,
                                           const tw_frame_water *water, double *heights, tw_error *error);

// In the order in which they run.
typedef enum {
    TW_PASS_RIPPLES,
    TW_PASS_WAVELETS, // and the procedural textures
    TW_PASS_FOAM,     // and eddies
    TW_PASS_SHADOWS,
    TW_PASS_CAUSTICS,
    TW_PASS_REFLECTION,
    TW_PASS_MESH, // the water's G-buffer
    TW_PASS_BODIES,
    TW_PASS_WATER,  // the composite: water shading, sky, fog and tone mapping
    TW_PASS_FINISH, // anti-aliasing
    TW_PASS_SPRAY,  // and the debug views
    TW_PASS_COUNT
} tw_render_pass;

// Its name in reports, such as "ripples".
const char *tw_render_pass_get_name(tw_render_pass pass);

// GPU times lag by a few frames, so that reading them never stalls.
typedef struct {
    double pass_ms[TW_PASS_COUNT];      // GPU time of the latest timed frame
    double mean_pass_ms[TW_PASS_COUNT]; // over all timed frames except the first few, which compile shaders
    double prepare_ms;                  // time that the last frame spent on the CPU before its first pass
    uint32_t draw_call_count, instance_count, particle_count; // of the last frame
} tw_render_stats;

tw_render_stats tw_renderer_get_stats(const tw_renderer *renderer);
