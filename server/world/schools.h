// The scene's schools of fish. Each fish is a ghost body whose mover is TW_MOVER_FISH. They flock, stay near their home
// and in the water, avoid walls and scenery, flee from splashes and threats, and approach bait.
#pragma once

#include "world/dynamics/dynamics.h"
#include "world/splash_emitter.h"

typedef struct tw_schools tw_schools;

// Adds a kind and the bodies for each school, in order. `bodies` must hold only the scene's, and outlive the result.
[[nodiscard]] tw_schools *tw_schools_create(const tw_step_context *context, tw_bodies *bodies, tw_body_ids *ids);
void tw_schools_destroy(tw_schools *schools);
// `tick` is the world's.
void tw_schools_visit_state(tw_schools *schools, tw_state_stream *stream, tw_tick tick);

// `splashes` are those of the current tick.
void tw_schools_step(tw_schools *schools, const tw_step_context *context, const tw_dynamics *dynamics,
                     const tw_splash_array *splashes, tw_splash_emitter *emitter);

// The body indices of all fish, including captured ones. They are consecutive.
const tw_id_array *tw_schools_get_fish(const tw_schools *schools);
bool tw_schools_has_fish(const tw_schools *schools, uint32_t body);

// Fish within `radius` approach `position`, or flee from it. A call applies to the next step only.
void tw_schools_add_bait(tw_schools *schools, tw_point position, float radius);
void tw_schools_add_threat(tw_schools *schools, tw_point position, float radius);

// See the functions of the same purpose in world.h.
uint32_t tw_schools_find_nearest(const tw_schools *schools, tw_point position, float radius);
void tw_schools_capture(tw_schools *schools, uint32_t body);
void tw_schools_release(tw_schools *schools, const tw_step_context *context, uint32_t body, bool at_home);
