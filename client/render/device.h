// A thin layer over OpenGL 4.3 core: the loader, programs from the embedded shaders, textures and render targets.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include <glad/gl.h>

#include "core/error.h"

// Loads the current context's functions and starts logging its debug messages. Fails below OpenGL 4.3.
[[nodiscard]] bool tw_gl_load(GLADloadfunc find_function, tw_error *error);

// Such as "llvmpipe (LLVM 15.0.6, 256 bits)".
const char *tw_gl_get_device_name(void);
bool tw_gl_is_software(void);

// Counts the errors, and the uses of undefined or deprecated behaviour, that the driver has reported.
uint32_t tw_gl_get_debug_message_count(void);

// The source is a #version line, then `defines` (lines of GLSL, or nullptr), then the file with its `#include "file"`
// lines expanded, each file at most once. Without `fragment_file`, `file` is a compute shader. Returns 0 on failure.
[[nodiscard]] GLuint tw_gl_create_program(const char *file, const char *fragment_file, const char *defines,
                                          tw_error *error);

typedef struct {
    GLenum format;
    int width, height;
    int layer_count; // above 0 for an array texture
    bool has_mipmaps, repeats, is_unfiltered;
    bool is_zeroed; // otherwise it may hold NaN, which survives multiplication by zero. Not for arrays or depth
    bool uses_nearest_mipmap;
    float anisotropy;
} tw_gl_texture_desc;

// Leaves the texture bound to unit 0. That unit is scratch, and stays active after every function here.
GLuint tw_gl_create_texture(tw_gl_texture_desc desc);
void tw_gl_bind_texture(GLuint unit, GLuint texture);
void tw_gl_bind_texture_array(GLuint unit, GLuint texture);
void tw_gl_generate_mipmaps(GLuint unit, GLenum type);

// A memory barrier with every bit set: OpenGL does not say which bit covers mipmap generation, and llvmpipe would not
// reveal a missing one.
void tw_gl_insert_barrier(void);
// Runs the current compute program, then inserts a barrier.
void tw_gl_dispatch_groups(uint32_t x, uint32_t y, uint32_t z);
// The same, with enough 8 x 8 work groups to cover a grid.
void tw_gl_dispatch_grid(int width, int height);
// The same, over a texture that `program` writes as image 0.
void tw_gl_compute_texture(GLuint program, GLuint texture, GLenum format, int width, int height);

typedef struct {
    GLuint framebuffer, colour, depth;
    int width, height;
    bool is_complete; // false if it exceeds the device's size limit or memory
} tw_gl_target;

// A format of 0 omits that attachment.
tw_gl_target tw_gl_target_create(int width, int height, GLenum colour_format, GLenum depth_format);
void tw_gl_target_destroy(tw_gl_target *target);
// Also sets the viewport.
void tw_gl_target_bind(const tw_gl_target *target);

// Binds `buffer` and replaces its storage, without waiting for draws that read the old contents.
void tw_gl_stream_buffer(GLenum binding, GLuint buffer, const void *data, size_t size);
// The same for a uniform or storage block, which it also binds at `index`.
void tw_gl_stream_block(GLenum binding, GLuint index, GLuint buffer, const void *data, size_t size);

typedef struct {
    GLint size;  // 0 terminates a list
    GLenum type; // GL_UNSIGNED_BYTE is normalised, and GL_UNSIGNED_INT stays an integer
    size_t offset;
} tw_gl_attribute;

// Sets consecutive attributes of the bound vertex array.
void tw_gl_set_attributes(GLuint buffer, size_t stride, bool is_per_instance, GLuint first_location,
                          const tw_gl_attribute *attributes);

// Returns RGB pixels, top row first. Release with free().
uint8_t *tw_screenshot_read_pixels(uint32_t framebuffer, int width, int height);
// Writes them as a PNG file.
[[nodiscard]] bool tw_screenshot_save(uint32_t framebuffer, int width, int height, const char *path, tw_error *error);
