#include "render/passes/foam.h"

constexpr uint32_t MAX_SOURCES = 2048;
constexpr float MIN_SPLASH_INTENSITY = 0.05f;
constexpr float MIN_FISH_RADIUS = 0.2f; // metres; smaller fish make no eddies

static GLuint create_map(tw_resources *resources, int size)
{
    return tw_resources_create_texture(resources, (tw_gl_texture_desc){GL_RGBA16F, size, size, .is_zeroed = true});
}

void tw_foam_init(tw_foam *foam, tw_resources *resources)
{
    const tw_quality_preset *preset = resources->preset;
    foam->source_program = tw_resources_create_program(resources, "foam_source.vert", "foam_source.frag", nullptr);
    foam->advect_program = tw_resources_create_program(resources, "eddies.comp", nullptr, nullptr);
    foam->pressure_program = tw_resources_create_program(resources, "eddies.comp", nullptr, "PRESSURE");
    foam->project_program = tw_resources_create_program(resources, "eddies.comp", nullptr, "PROJECT");
    tw_resources_create_wave_programs(resources, "foam.comp", nullptr, foam->foam_programs);
    foam->source_target = tw_resources_create_target(resources, preset->foam.size, GL_RGBA16F, 0);
    for (int i = 0; i < 2; i++) {
        foam->eddy_maps[i] = create_map(resources, preset->foam.eddy_size);
        foam->foam_maps[i] = create_map(resources, preset->foam.size);
    }
    foam->vertex_array = tw_resources_create_vertex_array(resources);
    foam->instance_buffer = tw_resources_create_buffer(resources);
    tw_gl_set_attributes(foam->instance_buffer, sizeof(tw_foam_source), true, 0,
                         (tw_gl_attribute[]){{4, GL_FLOAT, offsetof(tw_foam_source, centre)},
                                             {4, GL_FLOAT, offsetof(tw_foam_source, rotation)},
                                             {4, GL_FLOAT, offsetof(tw_foam_source, half_extents)},
                                             {4, GL_FLOAT, offsetof(tw_foam_source, velocity_x)},
                                             {}});
}

void tw_foam_release(tw_foam *foam)
{
    free(foam->sources.items);
    free(foam->hull_bounds.items);
}

// A kind's bounding box includes a ship's rigging, so a mesh uses the bounds of its hull.
void tw_foam_load_scene(tw_foam *foam, const tidewire_scene *scene)
{
    foam->has_history = false;
    foam->hull_bounds.count = 0;
    for (uint32_t mesh = 0; mesh < scene->mesh_count; mesh++) {
        const tidewire_triangles *hull = &scene->meshes[mesh].hull;
        tw_bounds bounds = {};
        for (uint32_t i = 0; i < hull->vertex_count; i++) {
            tw_vec3 vertex = tw_vec3_from(hull->vertices[i]);
            bounds = i ? (tw_bounds){tw_vec3_min(bounds.min, vertex), tw_vec3_max(bounds.max, vertex)}
                       : (tw_bounds){vertex, vertex};
        }
        TW_PUSH(foam->hull_bounds, bounds);
    }
}

void tw_foam_add_splash(tw_foam *foam, const tw_frame_context *context, const tidewire_splash *splash)
{
    float intensity = fabsf(splash->depth) / (0.1f + 0.1f * splash->radius);
    if (splash->cause == TIDEWIRE_SPLASH_WAKE || intensity < MIN_SPLASH_INTENSITY)
        return;
    TW_PUSH(foam->sources,
            (tw_foam_source){.centre = tw_frame_context_to_local(context, (tidewire_point){splash->x, 0, splash->z}),
                             .effect_radius = 1.5f * splash->radius,
                             .rotation = TW_QUAT_IDENTITY,
                             .half_extents = {splash->radius, splash->radius, splash->radius},
                             .foam = fminf(0.72f * sqrtf(intensity), 1.05f),
                             .shape = TW_FOAM_SOURCE_SPLASH});
}

static void add_body(tw_foam *foam, const tw_frame_context *context, const tidewire_body *body)
{
    const tw_frame_uniforms *u = &context->uniforms;
    const tidewire_kind *kind = &context->frame->scene->kinds[body->kind];
    tw_vec3 origin = tw_frame_context_to_local(context, body->position);
    float half = u->foam_window.size / 2, radius = kind->bounding_radius;
    bool is_fish = kind->mover == TIDEWIRE_FISH;
    bool is_round = kind->shape == TIDEWIRE_SPHERE || kind->shape == TIDEWIRE_CAPSULE;
    if (kind->mover == TIDEWIRE_FIXED || (is_fish && radius <= MIN_FISH_RADIUS) ||
        fabsf(origin.x - u->foam_window.x - half) > half + radius ||
        fabsf(origin.z - u->foam_window.z - half) > half + radius ||
        fabsf(origin.y - u->mean_level) > radius + 3 * u->wave_height)
        return;

    // Only speed above the water's own makes foam, and a small body makes less.
    float speed = hypotf(body->velocity.x, body->velocity.z), drift_speed = 0.15f + 1.5f * u->wave_height;
    float amount = 4 * fminf(u->wave_slope, 0.11f) + 0.24f * fmaxf(speed - drift_speed, 0);
    tw_foam_source source = {
        .centre = origin,
        .effect_radius = 1.2f * radius + 0.6f + speed * u->step_seconds,
        .rotation = tw_quat_from(body->rotation),
        .half_extents = tw_vec3_from(kind->half_extents),
        .edge_radius = is_round ? kind->radius : 0,
        .velocity_x = body->velocity.x,
        .velocity_z = body->velocity.z,
        .foam = is_fish ? 0 : fminf(amount, 0.47f + 0.1f * fminf(radius, 4)) * fminf(2.5f * radius, 1)};
    const tw_bounds *hull = kind->shape == TIDEWIRE_MESH ? &foam->hull_bounds.items[kind->mesh] : nullptr;
    if (hull && hull->max.x > hull->min.x && hull->max.z > hull->min.z) {
        source.centre = tw_add(origin, tw_rotate(source.rotation, tw_scale(tw_add(hull->min, hull->max), 0.5f)));
        source.half_extents = tw_scale(tw_sub(hull->max, hull->min), 0.48f);
        source.shape = TW_FOAM_SOURCE_HULL;
    }
    TW_PUSH(foam->sources, source);
}

void tw_foam_add_bodies(tw_foam *foam, const tw_frame_context *context)
{
    for (uint32_t i = 0; i < context->frame->bodies.count && foam->sources.count < MAX_SOURCES; i++)
        add_body(foam, context, &context->frame->bodies.items[i]);
}

static void draw_sources(tw_foam *foam, tw_frame_context *context)
{
    tw_gl_stream_buffer(GL_ARRAY_BUFFER, foam->instance_buffer, foam->sources.items,
                        foam->sources.count * sizeof(tw_foam_source));
    tw_gl_target_bind(&foam->source_target);
    glClear(GL_COLOR_BUFFER_BIT);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE);
    glBlendEquationSeparate(GL_FUNC_ADD, GL_MAX);
    glUseProgram(foam->source_program);
    glBindVertexArray(foam->vertex_array);
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, (GLsizei)foam->sources.count);
    glBlendEquation(GL_FUNC_ADD);
    glDisable(GL_BLEND);
    tw_gl_bind_texture(TW_UNIT_FOAM_SOURCES, foam->source_target.colour);
    context->draw_call_count++;
    foam->sources.count = 0;
}

// Computes the second map of a ping-pong pair from the first, which is bound to `unit`, and swaps them.
static void step_map(GLuint program, GLuint maps[2], GLuint unit, int size)
{
    GLuint next = maps[1];
    tw_gl_compute_texture(program, next, GL_RGBA16F, size, size);
    tw_gl_bind_texture(unit, next);
    maps[1] = maps[0];
    maps[0] = next;
}

void tw_foam_step(tw_foam *foam, tw_frame_context *context)
{
    const tw_quality_preset *preset = context->preset;
    tw_gl_bind_texture(TW_UNIT_EDDIES, foam->eddy_maps[0]);
    tw_gl_bind_texture(TW_UNIT_FOAM, foam->foam_maps[0]);
    draw_sources(foam, context);

    // Scrolling by two window widths clears the maps.
    tw_map_window window = context->uniforms.foam_window;
    tidewire_spot anchor = context->frame->water.anchor, corner = {anchor.x + window.x, anchor.z + window.z};
    float scroll_x = foam->has_history ? (float)(corner.x - foam->corner.x) * window.inverse_size : 2;
    float scroll_z = (float)(corner.z - foam->corner.z) * window.inverse_size;
    GLuint foam_program = foam->foam_programs[context->wave_variant];
    glProgramUniform2f(foam->advect_program, 0, scroll_x, scroll_z);
    glProgramUniform2f(foam_program, 0, scroll_x, scroll_z);
    foam->corner = corner;
    foam->has_history = true;

    step_map(foam->advect_program, foam->eddy_maps, TW_UNIT_EDDIES, preset->foam.eddy_size);
    for (int i = 0; i < preset->foam.pressure_iterations; i++)
        step_map(foam->pressure_program, foam->eddy_maps, TW_UNIT_EDDIES, preset->foam.eddy_size);
    step_map(foam->project_program, foam->eddy_maps, TW_UNIT_EDDIES, preset->foam.eddy_size);
    step_map(foam_program, foam->foam_maps, TW_UNIT_FOAM, preset->foam.size);
}
