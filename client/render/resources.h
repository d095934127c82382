// Owns the OpenGL objects that live as long as a renderer, and deletes them together.
#pragma once

#include "core/array.h"
#include "render/device.h"
#include "render/quality.h"

// Programs that sum the waves are specialised for the commonest wave counts: see waves.glsl.
typedef enum { TW_WAVE_VARIANT_ANY, TW_WAVE_VARIANT_NONE, TW_WAVE_VARIANT_32, TW_WAVE_VARIANT_COUNT } tw_wave_variant;

typedef struct {
    const tw_quality_preset *preset; // an element of tw_quality_presets
    tw_id_array programs, textures, buffers, vertex_arrays, framebuffers;
    bool has_failed; // a program failed to build. It and every later program are 0
    tw_error error;
} tw_resources;

void tw_resources_release(tw_resources *resources);

// As tw_gl_create_program. `variant` is nullptr or the macros to define, such as
// "MIRROR+SIMPLE". List it in the shader's "Variants:" line too, so that shaders/check validates it.
GLuint tw_resources_create_program(tw_resources *resources, const char *file, const char *fragment_file,
                                   const char *variant);
void tw_resources_create_wave_programs(tw_resources *resources, const char *file, const char *fragment_file,
                                       GLuint programs[TW_WAVE_VARIANT_COUNT]);

// Mipmaps are filtered as the preset specifies.
GLuint tw_resources_create_texture(tw_resources *resources, tw_gl_texture_desc desc);
tw_gl_target tw_resources_create_target(tw_resources *resources, int size, GLenum colour_format, GLenum depth_format);
GLuint tw_resources_create_buffer(tw_resources *resources);
// Leaves it bound.
GLuint tw_resources_create_vertex_array(tw_resources *resources);
