#include "render/renderer.h"

#include "render/basin.h"
#include "render/body_instances.h"
#include "render/passes/caustics.h"
#include "render/passes/foam.h"
#include "render/passes/procedural_textures.h"
#include "render/passes/scene_passes.h"
#include "render/passes/spray.h"
#include "render/passes/water_surface.h"

constexpr uint32_t MAX_PENDING_SPLASHES = 1024;
constexpr uint64_t MAX_TIMED_FRAMES = 4; // whose timer queries may be pending at once
constexpr uint64_t WARM_UP_FRAMES = 3;

struct tw_renderer {
    tw_resources resources;
    GLuint frame_block;
    tw_procedural_textures textures;
    tw_water_surface surface;
    tw_water_mesh water_mesh;
    tw_foam foam;
    tw_caustics caustics;
    tw_instancing instancing;
    tw_body_instances bodies;
    tw_spray spray;
    tw_scene_passes passes;

    tidewire_splash splashes[MAX_PENDING_SPLASHES]; // since the last frame
    uint32_t splash_count;
    uint64_t scene_key; // the scene's serial + 1, or 0 before the first frame
    double previous_seconds;

    GLuint timer_queries[MAX_TIMED_FRAMES * TW_PASS_COUNT]; // a ring buffer
    uint64_t timed_frame_count, collected_frame_count;
    tw_render_stats stats;
};

tw_renderer *tw_renderer_create(tw_quality quality, tw_error *error)
{
    TW_ASSERT(quality < TW_QUALITY_COUNT);
    tw_renderer *renderer = TW_NEW(tw_renderer, 1);
    tw_resources *resources = &renderer->resources;
    resources->preset = &tw_quality_presets[quality];
    renderer->frame_block = tw_resources_create_buffer(resources);
    tw_procedural_textures_init(&renderer->textures, resources);
    tw_water_surface_init(&renderer->surface, resources);
    tw_water_mesh_init(&renderer->water_mesh, resources);
    tw_foam_init(&renderer->foam, resources);
    tw_caustics_init(&renderer->caustics, resources);
    tw_instancing_init(&renderer->instancing, resources);
    tw_spray_init(&renderer->spray, resources);
    tw_scene_passes_init(&renderer->passes, resources, &renderer->instancing, &renderer->water_mesh);
    glGenQueries(TW_COUNT(renderer->timer_queries), renderer->timer_queries);
    if (!resources->has_failed)
        return renderer;
    tw_fail(error, "%s", resources->error.text);
    tw_renderer_destroy(renderer);
    return nullptr;
}

void tw_renderer_destroy(tw_renderer *renderer)
{
    if (!renderer)
        return;
    glDeleteQueries(TW_COUNT(renderer->timer_queries), renderer->timer_queries);
    tw_scene_passes_release(&renderer->passes);
    tw_instancing_release(&renderer->instancing);
    tw_foam_release(&renderer->foam);
    tw_water_mesh_release(&renderer->water_mesh);
    tw_gpu_ripples_destroy(renderer->surface.ripples);
    tw_procedural_textures_release(&renderer->textures);
    tw_resources_release(&renderer->resources);
    free(renderer->bodies.animations.items);
    free(renderer);
}

void tw_renderer_add_splash(tw_renderer *renderer, const tidewire_splash *splash)
{
    if (renderer->splash_count < MAX_PENDING_SPLASHES)
        renderer->splashes[renderer->splash_count++] = *splash;
}

static tw_frame use_empty_scene(tw_frame frame)
{
    static const tidewire_scene scene = {
        .serial = UINT32_MAX, .sun = {0.7f, 0.45f, 0.55f}, .water_colour = {11, 61, 89}, .clarity = 12, .haze = 0.2f};
    static const tidewire_waves no_waves;
    frame.scene = &scene;
    frame.bodies = (tidewire_bodies){};
    frame.water = (tw_frame_water){.anchor = {frame.camera.position.x, frame.camera.position.z}, .waves = &no_waves};
    return frame;
}

static void load_scene_if_changed(tw_renderer *renderer, const tidewire_scene *scene)
{
    uint64_t key = (uint64_t)scene->serial + 1;
    if (key == renderer->scene_key)
        return;
    renderer->scene_key = key;
    renderer->previous_seconds = INFINITY;
    renderer->bodies.animations.count = renderer->spray.particle_count = 0;
    renderer->spray.random = (tw_random){};
    tw_foam_load_scene(&renderer->foam, scene);
    // The new ripples may have the address of the old ones.
    tw_gpu_ripples_advance(renderer->surface.ripples, nullptr, (tidewire_moment){});
    tw_instancing_load_scene(&renderer->instancing, scene);
}

static void prepare_frame(tw_renderer *renderer, tw_frame_context *context)
{
    double start_time = tidewire_now();
    tw_body_instances_add(&renderer->bodies, context, &renderer->instancing);
    tw_basin_add_instances(context, &renderer->instancing);
    tw_instancing_upload(&renderer->instancing);
    tw_water_mesh_select_patches(&renderer->water_mesh, context);
    for (uint32_t i = 0; i < renderer->splash_count; i++) {
        tw_foam_add_splash(&renderer->foam, context, &renderer->splashes[i]);
        tw_spray_emit(&renderer->spray, context, &renderer->splashes[i]);
    }
    renderer->splash_count = 0;
    tw_foam_add_bodies(&renderer->foam, context);

    // In open water, caustics are visible only on submerged scenery, or as light shafts to a submerged eye.
    tw_frame_uniforms *uniforms = &context->uniforms;
    bool are_visible = renderer->bodies.has_submerged_scenery || uniforms->eye.y < -uniforms->wave_height;
    if (!context->water_bounds.is_enclosed && !(are_visible && context->preset->caustics.in_open_water))
        uniforms->effects &= ~(uint32_t)TW_EFFECT_CAUSTICS;
    uniforms->is_eye_in_cavity = renderer->bodies.is_eye_in_cavity;
    tw_gl_stream_block(GL_UNIFORM_BUFFER, TW_BLOCK_FRAME, renderer->frame_block, uniforms, sizeof *uniforms);
    renderer->stats.prepare_ms = 1e3 * (tidewire_now() - start_time);
}

const char *tw_render_pass_get_name(tw_render_pass pass)
{
    static const char *const names[TW_PASS_COUNT] = {"ripples",  "wavelets",   "foam", "shadows",
                                                     "caustics", "reflection", "mesh", "bodies",
                                                     "water",    "finish",     "spray"};
    TW_ASSERT(pass < TW_PASS_COUNT);
    return names[pass];
}

// Reads every frame's timer queries that have finished, without waiting for the GPU.
static void collect_pass_times(tw_renderer *renderer)
{
    tw_render_stats *stats = &renderer->stats;
    while (renderer->collected_frame_count < renderer->timed_frame_count) {
        const GLuint *queries =
            &renderer->timer_queries[renderer->collected_frame_count % MAX_TIMED_FRAMES * TW_PASS_COUNT];
        for (int pass = 0; pass < TW_PASS_COUNT; pass++) {
            GLuint is_available;
            glGetQueryObjectuiv(queries[pass], GL_QUERY_RESULT_AVAILABLE, &is_available);
            if (!is_available)
                return;
        }
        double sample_count = fmax((double)++renderer->collected_frame_count - WARM_UP_FRAMES, 1);
        for (int pass = 0; pass < TW_PASS_COUNT; pass++) {
            GLuint64 nanoseconds;
            glGetQueryObjectui64v(queries[pass], GL_QUERY_RESULT, &nanoseconds);
            stats->pass_ms[pass] = (double)nanoseconds * 1e-6;
            stats->mean_pass_ms[pass] += (stats->pass_ms[pass] - stats->mean_pass_ms[pass]) / sample_count;
        }
    }
}

// Ends the timer query of `pass` and begins the next one. `queries` is nullptr if the frame is not timed.
static void finish_pass(const GLuint *queries, tw_render_pass pass)
{
    if (queries)
        glEndQuery(GL_TIME_ELAPSED);
    if (queries && pass + 1 < TW_PASS_COUNT)
        glBeginQuery(GL_TIME_ELAPSED, queries[pass + 1]);
}

// A frame is not timed while every set of queries is pending.
static void run_passes(tw_renderer *renderer, tw_frame_context *context)
{
    collect_pass_times(renderer);
    bool is_timed = renderer->timed_frame_count - renderer->collected_frame_count < MAX_TIMED_FRAMES;
    const GLuint *queries =
        is_timed ? &renderer->timer_queries[renderer->timed_frame_count % MAX_TIMED_FRAMES * TW_PASS_COUNT] : nullptr;
    if (is_timed)
        glBeginQuery(GL_TIME_ELAPSED, queries[TW_PASS_RIPPLES]);
    tw_water_surface_update(&renderer->surface, &context->frame->water, true);
    finish_pass(queries, TW_PASS_RIPPLES);
    tw_water_surface_generate_maps(&renderer->surface, context);
    // No earlier, because every uniform block of frame.glsl needs a buffer, even one that is not read.
    tw_procedural_textures_update(&renderer->textures, context);
    finish_pass(queries, TW_PASS_WAVELETS);
    tw_foam_step(&renderer->foam, context);
    finish_pass(queries, TW_PASS_FOAM);
    tw_scene_passes_draw_shadows(&renderer->passes, context);
    finish_pass(queries, TW_PASS_SHADOWS);
    tw_caustics_update(&renderer->caustics, context);
    finish_pass(queries, TW_PASS_CAUSTICS);
    tw_scene_passes_draw_reflection(&renderer->passes, context);
    finish_pass(queries, TW_PASS_REFLECTION);
    tw_scene_passes_draw_water_gbuffer(&renderer->passes, context);
    finish_pass(queries, TW_PASS_MESH);
    tw_scene_passes_draw_bodies(&renderer->passes, context);
    finish_pass(queries, TW_PASS_BODIES);
    tw_scene_passes_composite(&renderer->passes, context);
    finish_pass(queries, TW_PASS_WATER);
    tw_scene_passes_antialias(&renderer->passes, context);
    finish_pass(queries, TW_PASS_FINISH);
    tw_spray_draw(&renderer->spray, context);
    tw_scene_passes_draw_debug_views(&renderer->passes, context);
    finish_pass(queries, TW_PASS_SPRAY);
    renderer->timed_frame_count += is_timed;
    tw_gl_insert_barrier(); // the next frame overwrites what the last draws read
}

bool tw_renderer_draw(tw_renderer *renderer, const tw_frame *frame, tw_error *error)
{
    if (frame->width < 1 || frame->height < 1)
        return true;
    tw_frame complete = frame->scene ? *frame : use_empty_scene(*frame);
    load_scene_if_changed(renderer, complete.scene);
    tw_frame_context context;
    tw_frame_context_init(&context, &complete, renderer->resources.preset, tw_basin_get_bounds(complete.scene),
                          renderer->previous_seconds);
    renderer->previous_seconds = context.seconds;

    // Reset the state that a HUD may have changed.
    glDisable(GL_BLEND);
    glDisable(GL_CULL_FACE);
    glDisable(GL_DEPTH_TEST);
    glDisable(GL_SCISSOR_TEST);
    glClearColor(0, 0, 0, 0);
    if (!tw_scene_passes_begin_frame(&renderer->passes, &renderer->resources, &context, error))
        return false;
    prepare_frame(renderer, &context);
    run_passes(renderer, &context);
    renderer->stats.draw_call_count = context.draw_call_count;
    renderer->stats.instance_count = renderer->instancing.instance_count;
    renderer->stats.particle_count = renderer->spray.particle_count;
    return true;
}

bool tw_renderer_read_gauges(tw_renderer *renderer, const tidewire_scene *scene, const tw_frame_water *water,
                             double *heights, tw_error *error)
{
    TW_ASSERT(scene && water->waves);
    load_scene_if_changed(renderer, scene);
    if (renderer->resources.has_failed)
        return tw_fail(error, "%s", renderer->resources.error.text);
    tw_water_surface_update(&renderer->surface, water, false);
    tw_water_surface_read_gauges(&renderer->surface, scene, water, heights);
    return true;
}

tw_render_stats tw_renderer_get_stats(const tw_renderer *renderer)
{
    return renderer->stats;
}
