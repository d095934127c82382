// The passes that draw the bodies and the water, and their render targets.
#pragma once

#include "render/instancing.h"
#include "render/passes/water_mesh.h"

constexpr size_t TW_TILE_CLASS_COUNT = 3; // see tiles.glsl

typedef struct {
    const tw_instancing *instancing;
    const tw_water_mesh *water_mesh;
    GLuint body_programs[2], shadow_programs[2], reflection_programs[2]; // the full shader, then its SIMPLE variant
    GLuint marker_program, wireframe_program, antialias_program, classify_program;
    GLuint composite_programs[2][TW_TILE_CLASS_COUNT]; // realistic and cartoon, built on first use
    GLuint tile_buffer, empty_vertex_array;
    tw_gl_target shadows;
    tw_gl_target reflection, water_gbuffer, scene, composite; // resized with the frame
} tw_scene_passes;

// `instancing` and `water_mesh` must outlive the passes.
void tw_scene_passes_init(tw_scene_passes *passes, tw_resources *resources, const tw_instancing *instancing,
                          const tw_water_mesh *water_mesh);
void tw_scene_passes_release(tw_scene_passes *passes);

// Creates the programs and targets that the frame needs, and binds the targets' textures.
[[nodiscard]] bool tw_scene_passes_begin_frame(tw_scene_passes *passes, tw_resources *resources,
                                               const tw_frame_context *context, tw_error *error);

// Call these in order. The last two draw into the frame's framebuffer.
void tw_scene_passes_draw_shadows(const tw_scene_passes *passes, tw_frame_context *context);
void tw_scene_passes_draw_reflection(const tw_scene_passes *passes, tw_frame_context *context);
void tw_scene_passes_draw_water_gbuffer(const tw_scene_passes *passes, tw_frame_context *context);
void tw_scene_passes_draw_bodies(const tw_scene_passes *passes, tw_frame_context *context);
void tw_scene_passes_composite(const tw_scene_passes *passes, const tw_frame_context *context);
void tw_scene_passes_antialias(const tw_scene_passes *passes, tw_frame_context *context);
void tw_scene_passes_draw_debug_views(const tw_scene_passes *passes, tw_frame_context *context);
