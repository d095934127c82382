#include "gl_validation.h"

#include <stdio.h>
#include <string.h>

#include "core/array.h"
#include "core/math.h"
#include "render/device.h"

// The limits that OpenGL 4.3 guarantees.
constexpr int MAX_SAMPLERS = 16;
constexpr int MAX_BLOCK_BYTES = 16384;
constexpr int MAX_WORK_GROUPS = 65535;

static PFNGLTEXSTORAGE2DPROC driver_storage_2d;
static PFNGLTEXSTORAGE3DPROC driver_storage_3d;
static PFNGLBUFFERDATAPROC driver_buffer_data;
static PFNGLDISPATCHCOMPUTEPROC driver_dispatch;
static PFNGLDISPATCHCOMPUTEINDIRECTPROC driver_dispatch_indirect;
static PFNGLDRAWARRAYSPROC driver_draw;
static PFNGLDRAWARRAYSINSTANCEDPROC driver_draw_instances;
static PFNGLDRAWELEMENTSINSTANCEDBASEINSTANCEPROC driver_draw_indexed;
static PFNGLMULTIDRAWELEMENTSINDIRECTPROC driver_draw_indirect;

static void report_unless(bool condition, const char *name, const char *problem)
{
    if (condition)
        return;
    char message[160];
    snprintf(message, sizeof message, "%s %s", name, problem);
    glDebugMessageInsert(GL_DEBUG_SOURCE_THIRD_PARTY, GL_DEBUG_TYPE_UNDEFINED_BEHAVIOR, 0, GL_DEBUG_SEVERITY_HIGH, -1,
                         message);
}

// All ones are NaN in a float of any width.
static void *allocate_poison(size_t bytes)
{
    return memset(tw_allocate(bytes + 1, 1), 0xff, bytes);
}

static void poison_texture(GLenum type, int levels, GLenum format, int width, int height, int layers)
{
    GLint component_type;
    glGetTexLevelParameteriv(type, 0, GL_TEXTURE_RED_TYPE, &component_type);
    if (component_type == GL_NONE) // depth, which holds no NaN
        return;
    GLenum layout = component_type == GL_UNSIGNED_INT ? GL_RGBA_INTEGER : GL_RGBA;
    GLenum pixel_type = component_type != GL_FLOAT ? GL_UNSIGNED_BYTE : format == GL_RGBA16F ? GL_HALF_FLOAT : GL_FLOAT;
    void *poison = allocate_poison(sizeof(float[4]) * (size_t)width * (size_t)height * (size_t)layers);
    for (int level = 0; level < levels; level++, width = TW_MAX(width / 2, 1), height = TW_MAX(height / 2, 1))
        if (type == GL_TEXTURE_2D)
            glTexSubImage2D(type, level, 0, 0, width, height, layout, pixel_type, poison);
        else
            glTexSubImage3D(type, level, 0, 0, 0, width, height, layers, layout, pixel_type, poison);
    free(poison);
}

static GLint get_integer(GLenum name)
{
    GLint value;
    glGetIntegerv(name, &value);
    return value;
}

static bool is_attached(GLint texture)
{
    GLint colour, depth;
    glGetFramebufferAttachmentParameteriv(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0,
                                          GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME, &colour);
    glGetFramebufferAttachmentParameteriv(GL_DRAW_FRAMEBUFFER, GL_DEPTH_ATTACHMENT,
                                          GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME, &depth);
    return texture == colour || texture == depth;
}

static void check_samplers(GLuint program, bool is_draw)
{
    GLint count, samplers = 0, active = get_integer(GL_ACTIVE_TEXTURE);
    glGetProgramiv(program, GL_ACTIVE_UNIFORMS, &count);
    for (GLint i = 0; i < count; i++) {
        char name[64];
        GLenum type;
        glGetActiveUniform(program, (GLuint)i, sizeof name, nullptr, &(GLint){}, &type, name);
        bool is_array = type == GL_SAMPLER_2D_ARRAY;
        if (!is_array && type != GL_SAMPLER_2D && type != GL_SAMPLER_2D_SHADOW && type != GL_UNSIGNED_INT_SAMPLER_2D)
            continue;
        GLint unit;
        glGetUniformiv(program, glGetUniformLocation(program, name), &unit);
        glActiveTexture(GL_TEXTURE0 + (GLenum)unit);
        GLint texture = get_integer(is_array ? GL_TEXTURE_BINDING_2D_ARRAY : GL_TEXTURE_BINDING_2D);
        report_unless(texture, name, "has no texture");
        report_unless(!texture || !is_draw || !is_attached(texture), name,
                      "is sampled while attached to the framebuffer");
        report_unless(++samplers <= MAX_SAMPLERS, name, "exceeds MAX_SAMPLERS");
    }
    glActiveTexture((GLenum)active);
}

// A std140 block counts as used even if the shader reads nothing from it.
static void check_blocks(GLuint program)
{
    GLint count;
    glGetProgramiv(program, GL_ACTIVE_UNIFORM_BLOCKS, &count);
    for (GLuint i = 0; i < (GLuint)count; i++) {
        char name[64];
        GLint binding, required_size, buffer, size = 0;
        glGetActiveUniformBlockName(program, i, sizeof name, nullptr, name);
        glGetActiveUniformBlockiv(program, i, GL_UNIFORM_BLOCK_BINDING, &binding);
        glGetActiveUniformBlockiv(program, i, GL_UNIFORM_BLOCK_DATA_SIZE, &required_size);
        glGetIntegeri_v(GL_UNIFORM_BUFFER_BINDING, (GLuint)binding, &buffer);
        glBindBuffer(GL_COPY_READ_BUFFER, (GLuint)buffer);
        if (buffer)
            glGetBufferParameteriv(GL_COPY_READ_BUFFER, GL_BUFFER_SIZE, &size);
        report_unless(size >= required_size, name, "has too small a buffer, or none");
        report_unless(required_size <= MAX_BLOCK_BYTES, name, "exceeds MAX_BLOCK_BYTES");
    }
}

static void check_program(bool is_draw)
{
    GLuint program = (GLuint)get_integer(GL_CURRENT_PROGRAM);
    check_samplers(program, is_draw);
    check_blocks(program);
}

static void GLAD_API_PTR storage_2d(GLenum type, GLsizei levels, GLenum format, GLsizei width, GLsizei height)
{
    driver_storage_2d(type, levels, format, width, height);
    poison_texture(type, levels, format, width, height, 1);
}

static void GLAD_API_PTR storage_3d(GLenum type, GLsizei levels, GLenum format, GLsizei width, GLsizei height,
                                    GLsizei layers)
{
    driver_storage_3d(type, levels, format, width, height, layers);
    poison_texture(type, levels, format, width, height, layers);
}

static void GLAD_API_PTR buffer_data(GLenum binding, GLsizeiptr size, const void *data, GLenum usage)
{
    void *poison = data ? nullptr : allocate_poison((size_t)size);
    driver_buffer_data(binding, size, data ? data : poison, usage);
    free(poison);
}

static void GLAD_API_PTR dispatch(GLuint x, GLuint y, GLuint z)
{
    report_unless(x <= MAX_WORK_GROUPS && y <= MAX_WORK_GROUPS && z <= MAX_WORK_GROUPS, "a dispatch",
                  "has too many work groups");
    check_program(false);
    driver_dispatch(x, y, z);
}

static void GLAD_API_PTR dispatch_indirect(GLintptr offset)
{
    check_program(false);
    driver_dispatch_indirect(offset);
}

static void GLAD_API_PTR draw(GLenum mode, GLint first, GLsizei count)
{
    check_program(true);
    driver_draw(mode, first, count);
}

static void GLAD_API_PTR draw_instances(GLenum mode, GLint first, GLsizei count, GLsizei instances)
{
    check_program(true);
    driver_draw_instances(mode, first, count, instances);
}

static void GLAD_API_PTR draw_indexed(GLenum mode, GLsizei count, GLenum type, const void *indices, GLsizei instances,
                                      GLuint first)
{
    check_program(true);
    driver_draw_indexed(mode, count, type, indices, instances, first);
}

static void GLAD_API_PTR draw_indirect(GLenum mode, GLenum type, const void *commands, GLsizei count, GLsizei stride)
{
    check_program(true);
    driver_draw_indirect(mode, type, commands, count, stride);
}

// The loader's functions are pointers.
#define INTERCEPT(function, wrapper) (driver_##wrapper = (function), (function) = (wrapper))

void gl_validation_install(void)
{
    INTERCEPT(glTexStorage2D, storage_2d);
    INTERCEPT(glTexStorage3D, storage_3d);
    INTERCEPT(glBufferData, buffer_data);
    INTERCEPT(glDispatchCompute, dispatch);
    INTERCEPT(glDispatchComputeIndirect, dispatch_indirect);
    INTERCEPT(glDrawArrays, draw);
    INTERCEPT(glDrawArraysInstanced, draw_instances);
    INTERCEPT(glDrawElementsInstancedBaseInstance, draw_indexed);
    INTERCEPT(glMultiDrawElementsIndirect, draw_indirect);
}
