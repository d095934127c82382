// The GPU's copy of the ripples, which ripples.glsl samples. Every function needs the OpenGL context, and may change
// the current program, the image and storage bindings, and texture units 0 to 3.
#pragma once

#include "render/frame_context.h"

typedef struct tw_gpu_ripples tw_gpu_ripples;

tw_gpu_ripples *tw_gpu_ripples_create(tw_resources *resources);
void tw_gpu_ripples_destroy(tw_gpu_ripples *ripples);

// Steps to `moment`, after which tw_ripple_height is valid around its point of view. `source` is nullptr for flat
// water. A different one from the previous call's restarts the copy.
void tw_gpu_ripples_advance(tw_gpu_ripples *ripples, tidewire_ripples *source, tidewire_moment moment);

// Rebuilds the map that tw_ripple_shading samples. Drawing needs it, and gauges do not.
void tw_gpu_ripples_update_normal_map(tw_gpu_ripples *ripples);

// Binds uniform block 2 and texture units 1 and 2, for shaders whose positions are relative to the anchor.
void tw_gpu_ripples_bind(const tw_gpu_ripples *ripples, double anchor_x, double anchor_z);
