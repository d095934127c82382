#include "render/passes/caustics.h"

void tw_caustics_init(tw_caustics *caustics, tw_resources *resources)
{
    int size = resources->preset->caustics.size;
    tw_resources_create_wave_programs(resources, "caustics.comp", nullptr, caustics->scatter_programs);
    caustics->resolve_program = tw_resources_create_program(resources, "caustics.comp", nullptr, "RESOLVE");
    caustics->map = tw_resources_create_texture(
        resources, (tw_gl_texture_desc){GL_R16F, size, size, .has_mipmaps = true, .is_zeroed = true});
    for (int i = 0; i < 2; i++)
        caustics->ray_counts[i] = tw_resources_create_texture(
            resources, (tw_gl_texture_desc){GL_R32UI, size, size, .is_unfiltered = true, .is_zeroed = true});
}

void tw_caustics_update(tw_caustics *caustics, const tw_frame_context *context)
{
    tw_gl_bind_texture(TW_UNIT_CAUSTICS, caustics->map);
    if (!(context->uniforms.effects & TW_EFFECT_CAUSTICS))
        return;
    GLuint current = caustics->ray_counts[0], next = caustics->ray_counts[1];
    glBindImageTexture(0, current, 0, GL_FALSE, 0, GL_READ_WRITE, GL_R32UI);
    glBindImageTexture(1, caustics->map, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_R16F);
    glBindImageTexture(2, next, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_R32UI);
    glUseProgram(caustics->scatter_programs[context->wave_variant]);
    tw_gl_dispatch_grid(context->preset->caustics.ray_count, context->preset->caustics.ray_count);
    glUseProgram(caustics->resolve_program);
    tw_gl_dispatch_grid(context->preset->caustics.size, context->preset->caustics.size);
    tw_gl_generate_mipmaps(TW_UNIT_CAUSTICS, GL_TEXTURE_2D);
    caustics->ray_counts[0] = next;
    caustics->ray_counts[1] = current;
}
