#include "render/quality.h"

#include "render/device.h"

const tw_quality_preset tw_quality_presets[TW_QUALITY_COUNT] = {
    {.name = "low",
     .mesh = {.open_water_cell = 0.25f, .enclosed_water_cell = 0.2f, .ring_patches = 3, .distance = 300},
     .shadows = {.size = 512, .metres = 36, .distance = 30},
     .foam = {.size = 160, .eddy_size = 80, .metres = 34, .pressure_iterations = 4},
     .caustics = {.size = 224, .ray_count = 224, .metres = 14},
     .textures = {.material_size = 256, .swell_size = 64, .wavelet_size = 128, .uses_nearest_mipmap = true},
     .max_particles = 2000},
    {.name = "medium",
     .mesh = {.open_water_cell = 0.16f, .enclosed_water_cell = 0.16f, .ring_patches = 6, .distance = 1500},
     .shadows = {.size = 1024, .metres = 44, .distance = 60},
     .foam = {.size = 384, .eddy_size = 128, .metres = 56, .pressure_iterations = 6},
     .caustics = {.size = 512, .ray_count = 768, .metres = 24, .in_open_water = true},
     .textures = {.material_size = 512, .swell_size = 128, .wavelet_size = 256, .anisotropy = 4},
     .max_particles = 5000},
    {.name = "high",
     .mesh = {.open_water_cell = 0.0625f, .enclosed_water_cell = 0.0625f, .ring_patches = 8, .distance = 1500},
     .shadows = {.size = 2048, .metres = 56, .distance = 120},
     .foam = {.size = 768, .eddy_size = 256, .metres = 72, .pressure_iterations = 8},
     .caustics = {.size = 1024, .ray_count = 1536, .metres = 32, .in_open_water = true},
     .textures = {.material_size = 512, .swell_size = 256, .wavelet_size = 256, .anisotropy = 8},
     .max_particles = TW_MAX_PARTICLES},
};

tw_quality tw_quality_get_default(void)
{
    return tw_gl_is_software() ? TW_QUALITY_LOW : TW_QUALITY_HIGH;
}
