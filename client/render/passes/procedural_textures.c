#include "render/passes/procedural_textures.h"

constexpr int MIN_SKY_WIDTH = 256;
constexpr int MAX_SKY_WIDTH = 4096;

void tw_procedural_textures_init(tw_procedural_textures *textures, tw_resources *resources)
{
    int size = resources->preset->textures.material_size;
    textures->sky_program = tw_resources_create_program(resources, "sky.comp", nullptr, nullptr);
    textures->materials_program = tw_resources_create_program(resources, "materials.comp", nullptr, nullptr);
    textures->materials = tw_resources_create_texture(
        resources, (tw_gl_texture_desc){GL_RGBA8, size, size, TW_LAYER_COUNT, .has_mipmaps = true, .repeats = true,
                                        .anisotropy = resources->preset->textures.anisotropy});
}

void tw_procedural_textures_release(tw_procedural_textures *textures)
{
    glDeleteTextures(1, &textures->sky);
}

static void generate_materials(tw_procedural_textures *textures, int size)
{
    for (int layer = 0; layer < TW_LAYER_COUNT; layer++) {
        glProgramUniform1i(textures->materials_program, 0, layer);
        tw_gl_compute_texture(textures->materials_program, textures->materials, GL_RGBA8, size, size);
    }
    tw_gl_generate_mipmaps(TW_UNIT_MATERIALS, GL_TEXTURE_2D_ARRAY);
    textures->has_materials = true;
}

static void generate_sky(tw_procedural_textures *textures, const tw_frame_context *context, int width)
{
    glDeleteTextures(1, &textures->sky);
    textures->sky = tw_gl_create_texture(
        (tw_gl_texture_desc){GL_RGBA16F, width, width / 4, .has_mipmaps = true,
                             .uses_nearest_mipmap = context->preset->textures.uses_nearest_mipmap});
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_REPEAT);
    tw_gl_compute_texture(textures->sky_program, textures->sky, GL_RGBA16F, width, width / 4);
    glGenerateMipmap(GL_TEXTURE_2D);
    textures->sky_width = width;
    textures->sun = context->uniforms.sun;
    textures->haze = context->uniforms.haze;
    textures->is_cartoon = context->uniforms.is_cartoon;
}

void tw_procedural_textures_update(tw_procedural_textures *textures, const tw_frame_context *context)
{
    tw_gl_bind_texture_array(TW_UNIT_MATERIALS, textures->materials);
    if (!textures->has_materials)
        generate_materials(textures, context->preset->textures.material_size);

    // The sky is at least 2.8 texels wide for each row of the frame.
    const tw_frame_uniforms *uniforms = &context->uniforms;
    int width = MIN_SKY_WIDTH;
    while (width < MAX_SKY_WIDTH && 5 * width < 14 * context->frame->height)
        width *= 2;
    if (width != textures->sky_width || tw_length(tw_sub(uniforms->sun, textures->sun)) > 0 ||
        uniforms->haze != textures->haze || uniforms->is_cartoon != textures->is_cartoon)
        generate_sky(textures, context, width);
    tw_gl_bind_texture(TW_UNIT_SKY, textures->sky);
}
