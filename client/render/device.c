#include "render/device.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include <stb_image_write.h>

#include "core/array.h"
#include "core/assert.h"
#include "core/embedded.h"
#include "core/math.h"

constexpr unsigned MAX_LOGGED_MESSAGES = 20;
constexpr int INFO_LOG_SIZE = 400;

extern const tw_embedded_file tw_shader_files[];

static atomic_uint debug_message_count;

static void GLAD_API_PTR log_debug_message(GLenum, GLenum type, GLuint, GLenum, GLsizei, const GLchar *message,
                                           const void *)
{
    bool is_fault = type == GL_DEBUG_TYPE_ERROR || type == GL_DEBUG_TYPE_UNDEFINED_BEHAVIOR ||
                    type == GL_DEBUG_TYPE_DEPRECATED_BEHAVIOR || type == GL_DEBUG_TYPE_PORTABILITY;
    if (is_fault && debug_message_count++ < MAX_LOGGED_MESSAGES)
        fprintf(stderr, "OpenGL: %s\n", message);
}

bool tw_gl_load(GLADloadfunc find_function, tw_error *error)
{
    if (!gladLoadGL(find_function))
        return tw_fail(error, "the viewer needs OpenGL 4.3, and found no OpenGL at all: install your GPU's driver, "
                              "or libgl1-mesa-dri");
    if (!GLAD_GL_VERSION_4_3)
        return tw_fail(error,
                       "the viewer needs OpenGL 4.3, and found %s on %s: update the driver, or set "
                       "LIBGL_ALWAYS_SOFTWARE=1 to draw on the CPU",
                       (const char *)glGetString(GL_VERSION), tw_gl_get_device_name());
    glEnable(GL_DEBUG_OUTPUT);
    glDebugMessageCallback(log_debug_message, nullptr);
    return true;
}

const char *tw_gl_get_device_name(void)
{
    return (const char *)glGetString(GL_RENDERER);
}

bool tw_gl_is_software(void)
{
    return strstr(tw_gl_get_device_name(), "llvmpipe") || strstr(tw_gl_get_device_name(), "softpipe");
}

uint32_t tw_gl_get_debug_message_count(void)
{
    return debug_message_count;
}

// `included` has a bit for each file that is already in `source`. Driver messages identify a file by the same index.
static bool append_shader_file(tw_bytes *source, uint64_t *included, const char *name, tw_error *error)
{
    const tw_embedded_file *file = tw_embedded_find(tw_shader_files, name);
    if (!file)
        return tw_fail(error, "there is no shader \"%s\"", name);
    int file_index = (int)(file - tw_shader_files), line_number = 1;
    TW_ASSERT(file_index < 64);
    if (*included >> file_index & 1)
        return true;
    *included |= UINT64_C(1) << file_index;
    tw_bytes_append_format(source, "#line 1 %d\n", file_index);
    for (const char *line = file->data; *line; line_number++) {
        int length = (int)strcspn(line, "\n");
        char path[64];
        if (sscanf(line, "#include \"%63[^\"]\"", path) != 1)
            tw_bytes_append_format(source, "%.*s\n", length, line);
        else if (append_shader_file(source, included, path, error))
            tw_bytes_append_format(source, "#line %d %d\n", line_number + 1, file_index);
        else
            return false;
        line += length + (line[length] != 0);
    }
    return true;
}

static bool attach_shader(GLuint program, GLenum stage, const char *name, const char *defines, tw_error *error)
{
    tw_bytes source = {};
    tw_bytes_append_format(&source, "#version 430 core\n%s\n", defines ? defines : "");
    GLint is_compiled = append_shader_file(&source, &(uint64_t){}, name, error);
    if (is_compiled) {
        GLuint shader = glCreateShader(stage);
        glShaderSource(shader, 1, &(const GLchar *){(const GLchar *)source.items}, nullptr);
        glCompileShader(shader);
        glGetShaderiv(shader, GL_COMPILE_STATUS, &is_compiled);
        if (!is_compiled) {
            char log[INFO_LOG_SIZE];
            glGetShaderInfoLog(shader, sizeof log, nullptr, log);
            tw_fail(error, "%s could not compile the shader \"%s\": %s", tw_gl_get_device_name(), name, log);
        }
        glAttachShader(program, shader);
        glDeleteShader(shader);
    }
    free(source.items);
    return is_compiled;
}

GLuint tw_gl_create_program(const char *file, const char *fragment_file, const char *defines, tw_error *error)
{
    GLuint program = glCreateProgram();
    if (attach_shader(program, fragment_file ? GL_VERTEX_SHADER : GL_COMPUTE_SHADER, file, defines, error) &&
        (!fragment_file || attach_shader(program, GL_FRAGMENT_SHADER, fragment_file, defines, error))) {
        GLint is_linked;
        glLinkProgram(program);
        glGetProgramiv(program, GL_LINK_STATUS, &is_linked);
        if (is_linked)
            return program;
        char log[INFO_LOG_SIZE];
        glGetProgramInfoLog(program, sizeof log, nullptr, log);
        tw_fail(error, "%s could not link the shader \"%s\": %s", tw_gl_get_device_name(), file, log);
    }
    glDeleteProgram(program);
    return 0;
}

static void clear_texture(tw_gl_texture_desc desc)
{
    uint32_t *zeros = TW_NEW(uint32_t, (size_t)desc.width *(size_t)desc.height);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, desc.width, desc.height,
                    desc.format == GL_R32UI ? GL_RGBA_INTEGER : GL_RGBA, GL_UNSIGNED_BYTE, zeros);
    free(zeros);
    if (desc.has_mipmaps)
        glGenerateMipmap(GL_TEXTURE_2D);
}

GLuint tw_gl_create_texture(tw_gl_texture_desc desc)
{
    TW_ASSERT(desc.width > 0 && desc.height > 0 && !(desc.is_zeroed && desc.layer_count));
    GLenum type = desc.layer_count ? GL_TEXTURE_2D_ARRAY : GL_TEXTURE_2D;
    GLuint texture;
    glGenTextures(1, &texture);
    glActiveTexture(GL_TEXTURE0);
    glBindTexture(type, texture);
    int level_count = desc.has_mipmaps ? ilogb(TW_MAX(desc.width, desc.height)) + 1 : 1;
    if (desc.layer_count)
        glTexStorage3D(type, level_count, desc.format, desc.width, desc.height, desc.layer_count);
    else
        glTexStorage2D(type, level_count, desc.format, desc.width, desc.height);
    GLint filter = desc.is_unfiltered ? GL_NEAREST : GL_LINEAR, wrap = desc.repeats ? GL_REPEAT : GL_CLAMP_TO_EDGE;
    GLint mipmap_filter = desc.uses_nearest_mipmap ? GL_LINEAR_MIPMAP_NEAREST : GL_LINEAR_MIPMAP_LINEAR;
    glTexParameteri(type, GL_TEXTURE_MAG_FILTER, filter);
    glTexParameteri(type, GL_TEXTURE_MIN_FILTER, desc.has_mipmaps ? mipmap_filter : filter);
    glTexParameteri(type, GL_TEXTURE_WRAP_S, wrap);
    glTexParameteri(type, GL_TEXTURE_WRAP_T, wrap);
    // llvmpipe's anisotropic filter can take minutes over a floor that reaches the horizon.
    if (desc.anisotropy > 1 && GLAD_GL_EXT_texture_filter_anisotropic && !tw_gl_is_software())
        glTexParameterf(type, GL_TEXTURE_MAX_ANISOTROPY_EXT, desc.anisotropy);
    if (desc.is_zeroed)
        clear_texture(desc);
    return texture;
}

static void bind_to_unit(GLuint unit, GLenum type, GLuint texture)
{
    glActiveTexture(GL_TEXTURE0 + unit);
    glBindTexture(type, texture);
    glActiveTexture(GL_TEXTURE0);
}

void tw_gl_bind_texture(GLuint unit, GLuint texture)
{
    bind_to_unit(unit, GL_TEXTURE_2D, texture);
}

void tw_gl_bind_texture_array(GLuint unit, GLuint texture)
{
    bind_to_unit(unit, GL_TEXTURE_2D_ARRAY, texture);
}

void tw_gl_generate_mipmaps(GLuint unit, GLenum type)
{
    glActiveTexture(GL_TEXTURE0 + unit);
    glGenerateMipmap(type);
    glActiveTexture(GL_TEXTURE0);
}

void tw_gl_insert_barrier(void)
{
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
}

void tw_gl_dispatch_groups(uint32_t x, uint32_t y, uint32_t z)
{
    glDispatchCompute(x, y, z);
    tw_gl_insert_barrier();
}

void tw_gl_dispatch_grid(int width, int height)
{
    tw_gl_dispatch_groups((uint32_t)(width + 7) / 8, (uint32_t)(height + 7) / 8, 1);
}

void tw_gl_compute_texture(GLuint program, GLuint texture, GLenum format, int width, int height)
{
    glUseProgram(program);
    glBindImageTexture(0, texture, 0, GL_TRUE, 0, GL_WRITE_ONLY, format);
    tw_gl_dispatch_grid(width, height);
}

tw_gl_target tw_gl_target_create(int width, int height, GLenum colour_format, GLenum depth_format)
{
    tw_gl_target target = {.width = width, .height = height};
    glGenFramebuffers(1, &target.framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, target.framebuffer);
    if (colour_format) {
        target.colour = tw_gl_create_texture(
            (tw_gl_texture_desc){colour_format, width, height, .is_unfiltered = colour_format == GL_RG32UI});
        glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, target.colour, 0);
    } else {
        glDrawBuffer(GL_NONE);
        glReadBuffer(GL_NONE);
    }
    if (depth_format) {
        target.depth = tw_gl_create_texture((tw_gl_texture_desc){depth_format, width, height, .is_unfiltered = true});
        glFramebufferTexture(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, target.depth, 0);
    }
    target.is_complete = glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE;
    return target;
}

void tw_gl_target_destroy(tw_gl_target *target)
{
    glDeleteFramebuffers(1, &target->framebuffer);
    glDeleteTextures(1, &target->colour);
    glDeleteTextures(1, &target->depth);
    *target = (tw_gl_target){};
}

void tw_gl_target_bind(const tw_gl_target *target)
{
    glBindFramebuffer(GL_FRAMEBUFFER, target->framebuffer);
    glViewport(0, 0, target->width, target->height);
}

void tw_gl_stream_buffer(GLenum binding, GLuint buffer, const void *data, size_t size)
{
    glBindBuffer(binding, buffer);
    glBufferData(binding, (GLsizeiptr)size, data, GL_STREAM_DRAW);
}

void tw_gl_stream_block(GLenum binding, GLuint index, GLuint buffer, const void *data, size_t size)
{
    tw_gl_stream_buffer(binding, buffer, data, size);
    glBindBufferBase(binding, index, buffer);
}

void tw_gl_set_attributes(GLuint buffer, size_t stride, bool is_per_instance, GLuint first_location,
                          const tw_gl_attribute *attributes)
{
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glBindVertexBuffer(first_location, buffer, 0, (GLsizei)stride);
    glVertexBindingDivisor(first_location, is_per_instance);
    for (GLuint location = first_location; attributes->size; attributes++, location++) {
        if (attributes->type == GL_UNSIGNED_INT)
            glVertexAttribIFormat(location, attributes->size, attributes->type, (GLuint)attributes->offset);
        else
            glVertexAttribFormat(location, attributes->size, attributes->type, attributes->type == GL_UNSIGNED_BYTE,
                                 (GLuint)attributes->offset);
        glVertexAttribBinding(location, first_location);
        glEnableVertexAttribArray(location);
    }
}

uint8_t *tw_screenshot_read_pixels(uint32_t framebuffer, int width, int height)
{
    TW_ASSERT(width > 0 && height > 0);
    uint8_t *pixels = TW_NEW(uint8_t, 3 * (size_t)width * (size_t)height);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
    for (int row = 0; row < height; row++)
        glReadPixels(0, height - 1 - row, width, 1, GL_RGB, GL_UNSIGNED_BYTE, pixels + 3 * (size_t)width * (size_t)row);
    return pixels;
}

static void write_bytes(void *file, void *bytes, int size)
{
    fwrite(bytes, 1, (size_t)size, file);
}

// stbi_write_png ignores write errors, such as a full disk.
bool tw_screenshot_save(uint32_t framebuffer, int width, int height, const char *path, tw_error *error)
{
    FILE *file = fopen(path, "wb");
    bool is_saved = file;
    if (file) {
        uint8_t *pixels = tw_screenshot_read_pixels(framebuffer, width, height);
        is_saved = stbi_write_png_to_func(write_bytes, file, width, height, 3, pixels, 0) && !ferror(file);
        free(pixels);
        is_saved = fclose(file) == 0 && is_saved;
    }
    return is_saved || tw_fail(error, "cannot save the screenshot %s: %s", path, strerror(errno));
}
