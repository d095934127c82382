// Foam, and the 2D fluid simulation of eddies that advects it, in a window around the camera. They affect shading only.
#pragma once

#include "render/frame_context.h"

typedef enum { TW_FOAM_SOURCE_ROUNDED_BOX, TW_FOAM_SOURCE_HULL, TW_FOAM_SOURCE_SPLASH } tw_foam_source_shape;

// A body or a splash that adds foam and momentum at the surface: the per-instance inputs of foam_source.vert.
typedef struct {
    tw_vec3 centre;
    float effect_radius;
    tw_quat rotation;
    tw_vec3 half_extents;
    float edge_radius;
    float velocity_x, velocity_z, foam;
    float shape; // tw_foam_source_shape
} tw_foam_source;

typedef struct {
    GLuint source_program, advect_program, pressure_program, project_program, foam_programs[TW_WAVE_VARIANT_COUNT];
    GLuint vertex_array, instance_buffer;
    tw_gl_target source_target;
    GLuint eddy_maps[2], foam_maps[2]; // ping-pong pairs, latest first
    tidewire_spot corner;              // of the window, in the world
    bool has_history;
    TW_ARRAY(tw_foam_source) sources;
    TW_ARRAY(tw_bounds) hull_bounds; // by scene mesh
} tw_foam;

void tw_foam_init(tw_foam *foam, tw_resources *resources);
void tw_foam_release(tw_foam *foam);

// Also clears both maps. Must precede the functions below.
void tw_foam_load_scene(tw_foam *foam, const tidewire_scene *scene);

// These add sources for the next step.
void tw_foam_add_bodies(tw_foam *foam, const tw_frame_context *context);
void tw_foam_add_splash(tw_foam *foam, const tw_frame_context *context, const tidewire_splash *splash);

// Steps and binds both maps.
void tw_foam_step(tw_foam *foam, tw_frame_context *context);
