// The renderer's input for one frame. The renderer retains none of these pointers except `water.ripples`.
#pragma once

#include <tidewire.h>

typedef struct {
    tidewire_point position;
    float yaw, pitch;    // a heading from +x towards +z, and the angle above the horizon, in radians
    float field_of_view; // vertical, in radians. 0 means 55 degrees
} tw_camera;

typedef struct {
    tidewire_moment moment;
    tidewire_spot anchor;        // the origin of the GPU's float coordinates: any point near the camera or the gauges
    const tidewire_waves *waves; // from tidewire_get_waves for that anchor
    tidewire_ripples *ripples;   // nullptr for none. It must stay valid until the scene's serial changes
} tw_frame_water;

typedef enum {
    TW_DEBUG_PROBES = 1 << 0,    // a sphere at each probe: blue if submerged, otherwise orange
    TW_DEBUG_PLANES = 1 << 1,    // the planes that `plane` bodies are fitted to
    TW_DEBUG_WIREFRAME = 1 << 2, // of the water and the bodies
    TW_DEBUG_RIPPLES = 1 << 3,   // the ripple field: red above zero and blue below
    TW_DEBUG_COASTING = 1 << 4,  // bodies are green if coasting, and red if the server is replicating them
} tw_debug_view;

typedef enum {
    TW_EFFECT_REFRACTION = 1 << 0,
    TW_EFFECT_REFLECTION = 1 << 1,  // of bodies; the sky is always reflected
    TW_EFFECT_GLITTER = 1 << 2,     // the sun's specular highlights
    TW_EFFECT_CREST_LIGHT = 1 << 3, // subsurface scattering in wave crests
    TW_EFFECT_SHADOWS = 1 << 4,
    TW_EFFECT_FOAM = 1 << 5,
    TW_EFFECT_EDDIES = 1 << 6,
    TW_EFFECT_CAUSTICS = 1 << 7,
    TW_EFFECT_DRY_HULLS = 1 << 8, // masks the water inside hull cavities
    TW_EFFECT_DETAIL = 1 << 9,    // wavelets finer than the simulation, which affect shading only
} tw_effect;

typedef struct {
    uint32_t framebuffer; // 0 for the window's. It needs no depth attachment and no multisampling
    int width, height;    // in pixels
    tw_camera camera;
    const tidewire_scene *scene; // nullptr draws a calm, empty sea, and ignores `water` and `bodies`
    tw_frame_water water;
    tidewire_bodies bodies;
    const tidewire_body *first_person_body; // its head and torso only cast shadows. May be nullptr
    unsigned debug_views;                   // tw_debug_view bits
    unsigned disabled_effects;              // tw_effect bits
} tw_frame;

// Projects a world point to pixels from the top left. False if it is behind the near plane.
[[nodiscard]] bool tw_frame_project_point(const tw_frame *frame, tidewire_point point, float *x, float *y);
