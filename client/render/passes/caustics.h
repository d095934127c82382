// The caustic map: the intensity of sunlight after refraction by the surface.
#pragma once

#include "render/frame_context.h"

typedef struct {
    GLuint scatter_programs[TW_WAVE_VARIANT_COUNT], resolve_program;
    GLuint ray_counts[2]; // the first is zeroed between frames
    GLuint map;
} tw_caustics;

void tw_caustics_init(tw_caustics *caustics, tw_resources *resources);

// Binds the map, and regenerates it if the frame has TW_EFFECT_CAUSTICS.
void tw_caustics_update(tw_caustics *caustics, const tw_frame_context *context);
