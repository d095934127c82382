// Quality presets. The shaders also branch on QUALITY. No preset changes the height of the surface.
#pragma once

#include <stdint.h>

typedef enum { TW_QUALITY_LOW, TW_QUALITY_MEDIUM, TW_QUALITY_HIGH, TW_QUALITY_COUNT } tw_quality;

constexpr uint32_t TW_MAX_PARTICLES = 10000;

// Sizes are in texels and lengths in metres.
typedef struct {
    const char *name;
    struct {
        float open_water_cell, enclosed_water_cell; // the finest cell; enclosed water has finer ripples
        float ring_patches;                         // the width of each level of detail, in patches
        float distance;                             // beyond it the sea is shaded as a plane
    } mesh;
    struct {
        int size;
        float metres, distance; // bodies beyond `distance` have no shadow and no reflection
    } shadows;
    struct {
        int size, eddy_size;
        float metres;
        int pressure_iterations;
    } foam;
    struct {
        int size, ray_count; // along each side: see RAYS_PER_TEXEL in caustics.comp
        float metres;
        bool in_open_water;
    } caustics;
    struct {
        int material_size, swell_size, wavelet_size;
        float anisotropy; // of the materials
        bool uses_nearest_mipmap;
    } textures;
    uint32_t max_particles;
} tw_quality_preset;

extern const tw_quality_preset tw_quality_presets[TW_QUALITY_COUNT];

// Low on a software renderer, and otherwise high. Needs the OpenGL context.
tw_quality tw_quality_get_default(void);
