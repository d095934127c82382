#include "render/passes/scene_passes.h"

constexpr int MAX_WORK_GROUPS = 65535; // along one axis: the limit that OpenGL guarantees
constexpr int TILE_PIXELS = 8;

void tw_scene_passes_init(tw_scene_passes *passes, tw_resources *resources, const tw_instancing *instancing,
                          const tw_water_mesh *water_mesh)
{
    *passes = (tw_scene_passes){.instancing = instancing, .water_mesh = water_mesh};
    for (int is_simple = 0; is_simple < 2; is_simple++) {
        passes->body_programs[is_simple] =
            tw_resources_create_program(resources, "body.vert", "body.frag", is_simple ? "SIMPLE" : nullptr);
        passes->shadow_programs[is_simple] =
            tw_resources_create_program(resources, "body.vert", "shadow.frag", is_simple ? "SHADOW+SIMPLE" : "SHADOW");
        passes->reflection_programs[is_simple] =
            tw_resources_create_program(resources, "body.vert", "body.frag", is_simple ? "MIRROR+SIMPLE" : "MIRROR");
    }
    passes->marker_program = tw_resources_create_program(resources, "body.vert", "body.frag", "MARKER");
    passes->wireframe_program = tw_resources_create_program(resources, "body.vert", "wireframe.frag", nullptr);
    passes->antialias_program = tw_resources_create_program(resources, "fullscreen.vert", "antialias.frag", nullptr);
    passes->classify_program = tw_resources_create_program(resources, "classify_tiles.comp", nullptr, nullptr);
    passes->tile_buffer = tw_resources_create_buffer(resources);
    passes->empty_vertex_array = tw_resources_create_vertex_array(resources);

    passes->shadows = tw_resources_create_target(resources, resources->preset->shadows.size, 0, GL_DEPTH_COMPONENT16);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_LINEAR);
}

void tw_scene_passes_release(tw_scene_passes *passes)
{
    tw_gl_target_destroy(&passes->reflection);
    tw_gl_target_destroy(&passes->water_gbuffer);
    tw_gl_target_destroy(&passes->scene);
    tw_gl_target_destroy(&passes->composite);
}

static bool resize_targets(tw_scene_passes *passes, int width, int height, tw_error *error)
{
    if (width == passes->scene.width && height == passes->scene.height)
        return true;
    tw_scene_passes_release(passes);
    passes->reflection = tw_gl_target_create((width + 1) / 2, (height + 1) / 2, GL_RGBA16F, GL_DEPTH_COMPONENT24);
    passes->water_gbuffer = tw_gl_target_create(width, height, GL_RG32UI, GL_DEPTH_COMPONENT32F);
    passes->scene = tw_gl_target_create(width, height, GL_RGBA16F, GL_DEPTH_COMPONENT32F);
    passes->composite = tw_gl_target_create(width, height, GL_RGBA8, 0);
    if (passes->reflection.is_complete && passes->water_gbuffer.is_complete && passes->scene.is_complete &&
        passes->composite.is_complete)
        return true;
    tw_scene_passes_release(passes);
    return tw_fail(error, "%s cannot allocate render targets of %dx%d: choose a smaller --size",
                   tw_gl_get_device_name(), width, height);
}

bool tw_scene_passes_begin_frame(tw_scene_passes *passes, tw_resources *resources, const tw_frame_context *context,
                                 tw_error *error)
{
    static const char *const variants[2][TW_TILE_CLASS_COUNT] = {{"NO_WATER", "IN_AIR", nullptr},
                                                                 {"CARTOON+NO_WATER", "CARTOON+IN_AIR", "CARTOON"}};
    bool is_cartoon = context->uniforms.is_cartoon;
    GLuint *programs = passes->composite_programs[is_cartoon];
    for (size_t i = 0; i < TW_TILE_CLASS_COUNT; i++)
        if (!programs[i])
            programs[i] = tw_resources_create_program(resources, "composite.comp", nullptr, variants[is_cartoon][i]);
    if (resources->has_failed)
        return tw_fail(error, "%s", resources->error.text);
    if (!resize_targets(passes, context->frame->width, context->frame->height, error))
        return false;
    tw_gl_bind_texture(TW_UNIT_SHADOWS, passes->shadows.depth);
    tw_gl_bind_texture(TW_UNIT_REFLECTION, passes->reflection.colour);
    tw_gl_bind_texture(TW_UNIT_WATER_GBUFFER, passes->water_gbuffer.colour);
    tw_gl_bind_texture(TW_UNIT_WATER_DEPTH, passes->water_gbuffer.depth);
    tw_gl_bind_texture(TW_UNIT_SCENE_COLOUR, passes->scene.colour);
    tw_gl_bind_texture(TW_UNIT_SCENE_DEPTH, passes->scene.depth);
    tw_gl_bind_texture(TW_UNIT_COMPOSITE, passes->composite.colour);
    return true;
}

static void begin_pass(const tw_gl_target *target)
{
    tw_gl_target_bind(target);
    glEnable(GL_DEPTH_TEST);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
}

static void draw_queues(const tw_scene_passes *passes, const GLuint programs[2], tw_cull_class first,
                        tw_cull_class last, bool culls_back_faces, tw_frame_context *context)
{
    tw_instancing_draw(passes->instancing, programs[0], TW_QUEUE_COMPLEX, first, last, context);
    tw_instancing_draw(passes->instancing, programs[1], TW_QUEUE_TWO_SIDED, first, last, context);
    if (culls_back_faces)
        glEnable(GL_CULL_FACE);
    tw_instancing_draw(passes->instancing, programs[1], TW_QUEUE_CLOSED, first, last, context);
    glDisable(GL_CULL_FACE);
}

void tw_scene_passes_draw_shadows(const tw_scene_passes *passes, tw_frame_context *context)
{
    begin_pass(&passes->shadows);
    glEnable(GL_POLYGON_OFFSET_FILL);
    glPolygonOffset(1.5f, 2);
    draw_queues(passes, passes->shadow_programs, TW_CULL_SHADOW_ONLY, TW_CULL_NEAR, true, context);
    glDisable(GL_POLYGON_OFFSET_FILL);
}

// Clipping at the waterline opens closed meshes, so their back faces are drawn too.
void tw_scene_passes_draw_reflection(const tw_scene_passes *passes, tw_frame_context *context)
{
    begin_pass(&passes->reflection);
    glEnable(GL_CLIP_DISTANCE0);
    tw_instancing_set_triangle_order(passes->instancing, true);
    draw_queues(passes, passes->reflection_programs, TW_CULL_SHADOW_ONLY, TW_CULL_NEAR, false, context);
    tw_instancing_set_triangle_order(passes->instancing, false);
    glDisable(GL_CLIP_DISTANCE0);
}

void tw_scene_passes_draw_water_gbuffer(const tw_scene_passes *passes, tw_frame_context *context)
{
    tw_gl_target_bind(&passes->water_gbuffer);
    glEnable(GL_DEPTH_TEST);
    glClearBufferuiv(GL_COLOR, 0, (GLuint[4]){});
    glClear(GL_DEPTH_BUFFER_BIT);
    tw_water_mesh_draw(passes->water_mesh, passes->water_mesh->programs[context->wave_variant], context);
}

void tw_scene_passes_draw_bodies(const tw_scene_passes *passes, tw_frame_context *context)
{
    begin_pass(&passes->scene);
    draw_queues(passes, passes->body_programs, TW_CULL_NEAR, TW_CULL_FAR, true, context);
    glDisable(GL_DEPTH_TEST);
}

// The GPU classifies the screen's tiles, then shades each class with an indirect dispatch: see tiles.glsl.
void tw_scene_passes_composite(const tw_scene_passes *passes, const tw_frame_context *context)
{
    int columns = (passes->composite.width + TILE_PIXELS - 1) / TILE_PIXELS;
    int rows = (passes->composite.height + TILE_PIXELS - 1) / TILE_PIXELS;
    GLuint groups_x = (GLuint)TW_MAX(columns * rows / MAX_WORK_GROUPS + 1, 32);
    const GLuint dispatches[TW_TILE_CLASS_COUNT][4] = {{groups_x, 0, 1, 0}, {groups_x, 0, 1, 0}, {groups_x, 0, 1, 0}};
    tw_gl_stream_buffer(GL_DISPATCH_INDIRECT_BUFFER, passes->tile_buffer, nullptr,
                        sizeof dispatches + TW_TILE_CLASS_COUNT * sizeof(GLuint) * (size_t)(columns * rows));
    glBufferSubData(GL_DISPATCH_INDIRECT_BUFFER, 0, sizeof dispatches, dispatches);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, passes->tile_buffer);
    glUseProgram(passes->classify_program);
    tw_gl_dispatch_grid(columns, rows);

    glBindImageTexture(0, passes->composite.colour, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA8);
    for (size_t i = 0; i < TW_TILE_CLASS_COUNT; i++) {
        glUseProgram(passes->composite_programs[context->uniforms.is_cartoon][i]);
        glDispatchComputeIndirect((GLintptr)(i * sizeof dispatches[0]));
    }
    tw_gl_insert_barrier();
}

void tw_scene_passes_antialias(const tw_scene_passes *passes, tw_frame_context *context)
{
    glBindFramebuffer(GL_FRAMEBUFFER, context->frame->framebuffer);
    glUseProgram(passes->antialias_program);
    glBindVertexArray(passes->empty_vertex_array);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    context->draw_call_count++;
}

// There is no depth test, because most markers are inside a body or under the water.
void tw_scene_passes_draw_debug_views(const tw_scene_passes *passes, tw_frame_context *context)
{
    if (context->frame->debug_views & TW_DEBUG_WIREFRAME) {
        GLuint water_program = passes->water_mesh->wireframe_program, body_program = passes->wireframe_program;
        glEnable(GL_BLEND);
        glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
        glPolygonMode(GL_FRONT_AND_BACK, GL_LINE);
        glProgramUniform4f(water_program, 1, 1, 1, 1, 0.2f);
        glProgramUniform4f(body_program, 1, 1, 0.9f, 0.2f, 0.7f);
        tw_water_mesh_draw(passes->water_mesh, water_program, context);
        draw_queues(passes, (GLuint[]){body_program, body_program}, TW_CULL_NEAR, TW_CULL_FAR, true, context);
        glPolygonMode(GL_FRONT_AND_BACK, GL_FILL);
        glDisable(GL_BLEND);
    }
    glEnable(GL_CULL_FACE);
    tw_instancing_draw(passes->instancing, passes->marker_program, TW_QUEUE_CLOSED, TW_CULL_DEBUG, TW_CULL_DEBUG,
                       context);
    glDisable(GL_CULL_FACE);
}
