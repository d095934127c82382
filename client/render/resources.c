#include "render/resources.h"

#include <string.h>

void tw_resources_release(tw_resources *resources)
{
    TW_EACH (program, resources->programs)
        glDeleteProgram(*program);
    glDeleteTextures((GLsizei)resources->textures.count, resources->textures.items);
    glDeleteBuffers((GLsizei)resources->buffers.count, resources->buffers.items);
    glDeleteVertexArrays((GLsizei)resources->vertex_arrays.count, resources->vertex_arrays.items);
    glDeleteFramebuffers((GLsizei)resources->framebuffers.count, resources->framebuffers.items);
    free(resources->programs.items);
    free(resources->textures.items);
    free(resources->buffers.items);
    free(resources->vertex_arrays.items);
    free(resources->framebuffers.items);
}

GLuint tw_resources_create_program(tw_resources *resources, const char *file, const char *fragment_file,
                                   const char *variant)
{
    if (resources->has_failed)
        return 0;
    tw_bytes defines = {};
    tw_bytes_append_format(&defines, "#define QUALITY %d", (int)(resources->preset - tw_quality_presets));
    for (const char *name = variant ? variant : ""; *name; name += strspn(name, "+")) {
        int length = (int)strcspn(name, "+");
        tw_bytes_append_format(&defines, "\n#define %.*s", length, name);
        name += length;
    }
    GLuint program = tw_gl_create_program(file, fragment_file, (char *)defines.items, &resources->error);
    free(defines.items);
    resources->has_failed = !program;
    TW_PUSH(resources->programs, program);
    return program;
}

void tw_resources_create_wave_programs(tw_resources *resources, const char *file, const char *fragment_file,
                                       GLuint programs[TW_WAVE_VARIANT_COUNT])
{
    static const char *const variants[TW_WAVE_VARIANT_COUNT] = {[TW_WAVE_VARIANT_NONE] = "TW_NO_WAVES",
                                                                [TW_WAVE_VARIANT_32] = "TW_32_WAVES"};
    for (int i = 0; i < TW_WAVE_VARIANT_COUNT; i++)
        programs[i] = tw_resources_create_program(resources, file, fragment_file, variants[i]);
}

GLuint tw_resources_create_texture(tw_resources *resources, tw_gl_texture_desc desc)
{
    desc.uses_nearest_mipmap = resources->preset->textures.uses_nearest_mipmap;
    GLuint texture = tw_gl_create_texture(desc);
    TW_PUSH(resources->textures, texture);
    return texture;
}

tw_gl_target tw_resources_create_target(tw_resources *resources, int size, GLenum colour_format, GLenum depth_format)
{
    tw_gl_target target = tw_gl_target_create(size, size, colour_format, depth_format);
    TW_PUSH(resources->framebuffers, target.framebuffer);
    TW_PUSH(resources->textures, target.colour);
    TW_PUSH(resources->textures, target.depth);
    return target;
}

GLuint tw_resources_create_buffer(tw_resources *resources)
{
    GLuint buffer;
    glGenBuffers(1, &buffer);
    TW_PUSH(resources->buffers, buffer);
    return buffer;
}

GLuint tw_resources_create_vertex_array(tw_resources *resources)
{
    GLuint array;
    glGenVertexArrays(1, &array);
    glBindVertexArray(array);
    TW_PUSH(resources->vertex_arrays, array);
    return array;
}
