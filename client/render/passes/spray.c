#include "render/passes/spray.h"

constexpr float GRAVITY = (float)TIDEWIRE_GRAVITY;
constexpr float MAX_EMITTER_DISTANCE = 120; // metres
constexpr float FULL_DENSITY_DISTANCE = 20; // metres
constexpr float MAX_LAUNCH_SPEED = 12;      // m/s

void tw_spray_init(tw_spray *spray, tw_resources *resources)
{
    spray->program = tw_resources_create_program(resources, "spray.vert", "spray.frag", nullptr);
    spray->vertex_array = tw_resources_create_vertex_array(resources);
    spray->instance_buffer = tw_resources_create_buffer(resources);
    tw_gl_set_attributes(spray->instance_buffer, sizeof(tw_particle_instance), true, 0,
                         (tw_gl_attribute[]){{4, GL_FLOAT, offsetof(tw_particle_instance, centre)},
                                             {4, GL_FLOAT, offsetof(tw_particle_instance, velocity)},
                                             {2, GL_FLOAT, offsetof(tw_particle_instance, seed)},
                                             {}});
}

// Most particles form the crown, which rises from the rim and inherits part of the body's velocity. The rest form the
// central (Worthington) jet, which rises later, when the cavity collapses.
static tw_particle make_particle(tw_random *random, const tidewire_splash *splash, float speed, uint32_t index)
{
    bool is_jet = index % 7 == 3 && speed > 2.5f, is_mist = index % 4 == 0;
    float heading = tw_random_between(random, 0, TW_TAU_F), energy = tw_random_between(random, 0, 1);
    float size = tw_random_between(random, 0, 1), seed = tw_random_between(random, 0, 1);
    float crown = 0.78f + 0.14f * sinf(9 * heading + (float)(splash->tick % 7)) + 0.08f * sinf(23 * heading);
    float vertical = speed * (is_jet ? 0.4f + 0.75f * energy : crown * (0.3f + 0.7f * energy) * (is_mist ? 0.85f : 1));
    float radial = is_jet ? 0.3f * seed : vertical * (0.2f + 0.22f * seed);
    float offset = splash->radius * (is_jet ? 0.15f * size : 0.5f + 0.2f * seed);
    float inherited = is_jet ? 0.1f : 0.15f + 0.45f * energy, scale = sqrtf(fminf(splash->radius, 4));
    double splash_seconds = (double)splash->tick / TIDEWIRE_TICKS_PER_SECOND;
    return (tw_particle){
        .x = splash->x + offset * cosf(heading),
        .z = splash->z + offset * sinf(heading),
        .spawn_seconds = splash_seconds + (is_jet ? 0.25f * scale : 0) + 0.12f * (1 - energy) * size,
        .velocity = {radial * cosf(heading) + inherited * splash->velocity.x, vertical,
                     radial * sinf(heading) + inherited * splash->velocity.z},
        .radius = scale * (is_mist ? 0.06f + 0.12f * size * size * (1.3f - energy) : 0.008f + 0.018f * size * size),
        .seed = seed,
        .is_mist = is_mist};
}

void tw_spray_emit(tw_spray *spray, const tw_frame_context *context, const tidewire_splash *splash)
{
    tw_vec3 position = tw_frame_context_to_local(context, (tidewire_point){splash->x, 0, splash->z});
    float distance = tw_length(tw_sub(position, context->uniforms.eye)), depth = fabsf(splash->depth);
    if (splash->cause == TIDEWIRE_SPLASH_WAKE || distance > MAX_EMITTER_DISTANCE)
        return;
    float impact_speed = fabsf(splash->velocity.y) + 0.25f * hypotf(splash->velocity.x, splash->velocity.z);
    float speed = fminf(fmaxf(0.7f * impact_speed, 2.2f * sqrtf(GRAVITY * depth)), MAX_LAUNCH_SPEED);

    // The count falls with distance, and is at most a third of the remaining budget.
    uint32_t budget = context->preset->max_particles;
    float requested =
        0.6f * (float)budget * fminf(sqrtf(splash->radius) * depth, 0.4f) * fminf(1, FULL_DENSITY_DISTANCE / distance);
    uint32_t count = TW_MIN((uint32_t)requested, (budget - spray->particle_count) / 3);
    float radius_scale = cbrtf((float)TW_MAX_PARTICLES / (float)budget); // a smaller budget has the same total volume
    for (uint32_t i = 1; i <= count; i++) {
        tw_particle particle = make_particle(&spray->random, splash, speed, i);
        particle.radius *= radius_scale;
        spray->particles[spray->particle_count++] = particle;
    }
}

static int compare_depth_descending(const void *first, const void *second)
{
    const tw_particle_instance *a = first, *b = second;
    return (a->view_depth < b->view_depth) - (a->view_depth > b->view_depth);
}

static tw_particle_instance make_instance(const tw_frame_context *context, const tw_particle *particle, float age,
                                          float lifetime)
{
    tidewire_point fallen = {particle->x, -TIDEWIRE_GRAVITY / 2 * age * age, particle->z};
    tw_vec3 centre = tw_add_scaled(tw_frame_context_to_local(context, fallen), particle->velocity, age);
    float t = age / lifetime,
          view_depth = tw_dot(tw_sub(centre, context->uniforms.eye), context->uniforms.view_forward);
    return (tw_particle_instance){.centre = centre,
                                  .radius = particle->radius * (particle->is_mist ? 0.7f + 0.9f * t : 1),
                                  .velocity = tw_add_scaled(particle->velocity, TW_UP, -GRAVITY * age),
                                  .opacity = particle->is_mist ? 0.65f * (1 - t * t) : 0.9f,
                                  .seed = particle->seed,
                                  .is_mist = particle->is_mist,
                                  .view_depth = view_depth};
}

void tw_spray_draw(tw_spray *spray, tw_frame_context *context)
{
    uint32_t live_count = 0, instance_count = 0;
    for (const tw_particle *particle = spray->particles; particle < spray->particles + spray->particle_count;
         particle++) {
        float age = (float)(context->seconds - particle->spawn_seconds), lifetime = 2 * particle->velocity.y / GRAVITY;
        if (age >= 0 && age <= lifetime)
            spray->instances[instance_count++] = make_instance(context, particle, age, lifetime);
        if (age < 0 || age <= lifetime)
            spray->particles[live_count++] = *particle;
    }
    spray->particle_count = live_count;
    if (!instance_count)
        return;

    qsort(spray->instances, instance_count, sizeof *spray->instances, compare_depth_descending);
    tw_gl_stream_buffer(GL_ARRAY_BUFFER, spray->instance_buffer, spray->instances,
                        instance_count * sizeof *spray->instances);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    glUseProgram(spray->program);
    glBindVertexArray(spray->vertex_array);
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, (GLsizei)instance_count);
    glDisable(GL_BLEND);
    context->draw_call_count++;
}
