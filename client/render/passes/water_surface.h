// The water's shape on the GPU: the waves, the ripples, and the maps that are derived from them.
#pragma once

#include "render/passes/gpu_ripples.h"

typedef struct {
    GLuint wave_buffer, position_buffer, height_buffer, lens_buffer;
    GLuint gauge_program, swell_program, wavelet_program;
    GLuint swell_map, wavelet_maps;
    tw_gpu_ripples *ripples; // the caller destroys them; the resources own the rest
} tw_water_surface;

void tw_water_surface_init(tw_water_surface *surface, tw_resources *resources);

// Advances and binds the waves and the ripples. `is_drawn` also updates the ripples' normal map.
void tw_water_surface_update(tw_water_surface *surface, const tw_frame_water *water, bool is_drawn);

// These must follow tw_water_surface_update. The first fills the swell map, the wavelet maps and the Lens block.
void tw_water_surface_generate_maps(tw_water_surface *surface, const tw_frame_context *context);
void tw_water_surface_read_gauges(tw_water_surface *surface, const tidewire_scene *scene, const tw_frame_water *water,
                                  double *heights);
