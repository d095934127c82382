// The sky and material textures, which compute shaders generate.
#pragma once

#include "render/frame_context.h"

typedef struct {
    GLuint sky_program, materials_program, sky, materials;
    bool has_materials;
    int sky_width; // this and the following are the inputs of the current sky
    tw_vec3 sun;
    float haze;
    bool is_cartoon;
} tw_procedural_textures;

void tw_procedural_textures_init(tw_procedural_textures *textures, tw_resources *resources);
void tw_procedural_textures_release(tw_procedural_textures *textures);

// Generates whatever is missing or stale, and binds both textures.
void tw_procedural_textures_update(tw_procedural_textures *textures, const tw_frame_context *context);
