// The read-only inputs that the stages of a step share. A stage is given what it writes separately.
#pragma once

#include "collision/static_world.h"
#include "core/thread_pool.h"
#include "scene/scene.h"
#include "water/ripples.h"

typedef struct {
    const tw_scene *scene;
    const tw_static_world *static_world;
    tw_thread_pool *pool;
    tw_tick tick;
    const tw_wave_field *waves; // at `tick`
    const tw_ripples *ripples;  // null if the scene has none
} tw_step_context;

// Waves plus ripples above `point`, whose y is ignored.
static inline tw_water_sample tw_step_sample_water(const tw_step_context *context, tw_point point)
{
    return tw_add_ripples(tw_wave_field_sample_at(context->waves, point), context->ripples, point);
}
