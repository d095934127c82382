// The state that the render passes share during one frame. "Local" positions are metres from the water's anchor.
#pragma once

#include <cglm/struct.h>

#include "core/geometry.h"
#include "render/frame.h"
#include "render/resources.h"

// Mirrors frame.glsl. The ripples use units 1 to 3.
typedef enum {
    TW_UNIT_SKY = 4,
    TW_UNIT_MATERIALS,
    TW_UNIT_SHADOWS,
    TW_UNIT_SWELL,
    TW_UNIT_WAVELETS,
    TW_UNIT_FOAM,
    TW_UNIT_EDDIES,
    TW_UNIT_CAUSTICS,
    TW_UNIT_REFLECTION,
    TW_UNIT_SCENE_COLOUR,
    TW_UNIT_SCENE_DEPTH,
    TW_UNIT_WATER_DEPTH,
    TW_UNIT_WATER_GBUFFER,
    TW_UNIT_CAVITIES,
    TW_UNIT_FOAM_SOURCES,
    TW_UNIT_COMPOSITE,
} tw_texture_unit;

typedef enum { TW_BLOCK_FRAME, TW_BLOCK_WAVES, TW_BLOCK_RIPPLES, TW_BLOCK_LENS } tw_uniform_block;

// The material texture has a layer for each tidewire_texture, then these.
typedef enum { TW_LAYER_PAVING = TIDEWIRE_TEXTURE_COUNT, TW_LAYER_FOAM_PATTERN, TW_LAYER_COUNT } tw_material_layer;

constexpr int TW_WAVELET_LAYER_COUNT = 3;

// Enclosed water fills a box that is centred on the world's origin. Open water is unbounded. Lengths are in metres.
typedef struct {
    bool is_enclosed;
    float half_x, half_z, depth;
} tw_water_bounds;

// A square of water that follows the camera in whole texels.
typedef struct {
    float x, z; // its local corner
    float size, inverse_size;
} tw_map_window;

// Mirrors the Frame block of frame.glsl, which documents the members.
typedef struct {
    mat4s view_projection, shadow_projection;
    tw_vec3 eye;
    float seconds;
    tw_vec3 view_forward;
    float pixel_angle;
    tw_vec3 view_right;
    float step_seconds;
    tw_vec3 view_up;
    float haze;
    tw_vec3 sun;
    float wavelet_slope;
    tw_vec3 sun_colour;
    float wave_slope;
    tw_vec3 ambient;
    float wave_height;
    tw_vec3 water_colour;
    float shadow_texel;
    tw_vec3 extinction;
    float caustic_depth;
    vec2s water_centre, water_half_size;
    tw_map_window foam_window, caustic_window;
    vec4s wavelet_transforms[TW_WAVELET_LAYER_COUNT];
    vec2s pattern_origin, resolution, wind;
    float breaking_threshold, mean_level;
    uint32_t effects, shows_ripples, is_cartoon, is_eye_in_cavity;
} tw_frame_uniforms;

typedef struct {
    tw_frame_uniforms uniforms;
    tw_vec3 frustum_normals[4]; // of the side planes, pointing inwards
    const tw_frame *frame;      // its scene and waves are never nullptr
    const tw_quality_preset *preset;
    tw_water_bounds water_bounds;
    tw_wave_variant wave_variant;
    double seconds; // since tick 0
    uint32_t draw_call_count;
} tw_frame_context;

// Computes everything except `is_eye_in_cavity`. `previous_seconds` is the last frame's `seconds`, or INFINITY.
void tw_frame_context_init(tw_frame_context *context, const tw_frame *frame, const tw_quality_preset *preset,
                           tw_water_bounds water_bounds, double previous_seconds);

static inline tw_vec3 tw_frame_context_to_local(const tw_frame_context *context, tidewire_point point)
{
    tidewire_spot anchor = context->frame->water.anchor;
    return (tw_vec3){(float)(point.x - anchor.x), (float)point.y, (float)(point.z - anchor.z)};
}

// Conservative frustum test.
static inline bool tw_frame_context_is_sphere_visible(const tw_frame_context *context, tw_vec3 centre, float radius)
{
    tw_vec3 offset = tw_sub(centre, context->uniforms.eye);
    for (int i = 0; i < 4; i++)
        if (tw_dot(context->frustum_normals[i], offset) < -radius)
            return false;
    return true;
}

static inline tw_vec3 tw_vec3_from(tidewire_vec3 v)
{
    return (tw_vec3){v.x, v.y, v.z};
}

static inline tw_quat tw_quat_from(tidewire_quat q)
{
    return (tw_quat){q.x, q.y, q.z, q.w};
}
