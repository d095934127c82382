// The particle system for splashes. Trajectories are ballistic and in closed form, so the frame rate does not matter.
#pragma once

#include "core/random.h"
#include "render/frame_context.h"

typedef struct {
    double x, z, spawn_seconds; // where and when it leaves the surface
    tw_vec3 velocity;
    float radius, seed;
    bool is_mist; // otherwise a droplet
} tw_particle;

// The per-instance inputs of spray.vert, and the sort key.
typedef struct {
    tw_vec3 centre;
    float radius;
    tw_vec3 velocity;
    float opacity, seed, is_mist, view_depth;
} tw_particle_instance;

typedef struct {
    GLuint program, vertex_array, instance_buffer;
    tw_random random;
    uint32_t particle_count;
    tw_particle particles[TW_MAX_PARTICLES];
    tw_particle_instance instances[TW_MAX_PARTICLES];
} tw_spray;

void tw_spray_init(tw_spray *spray, tw_resources *resources);

void tw_spray_emit(tw_spray *spray, const tw_frame_context *context, const tidewire_splash *splash);

// Removes expired particles, and blends the rest over the bound framebuffer from back to front.
void tw_spray_draw(tw_spray *spray, tw_frame_context *context);
