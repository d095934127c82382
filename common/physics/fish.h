// A player's fish, which glides, darts, turns and leaps. The server and a predicting client call the same step, with
// the waves at tick N, no ripples, and the bodies within tw_fish_get_query_radius.
//
// It swims along the view and move directions. Sprint or the primary button darts, dive descends, and jump ascends and
// leaps at the surface. With no input it glides to a stop.
#pragma once

#include "physics/input.h"
#include "physics/nearby_colliders.h"

typedef struct {
    tw_point position;
    tw_vec3 velocity;
    float heading, pitch;   // radians from +x towards +z, and above the horizon
    float yaw_rate;         // rad/s, which it banks into
    uint8_t cooldown_ticks; // until it can dart or leap again
    bool is_airborne;
} tw_fish;

// A fish is a box kind, nose to tail along x. `speed` is its cruising speed, and it darts at three times that.
tw_kind_desc tw_fish_make_kind(float length, float speed);
tw_fish tw_fish_make(tw_point position, float heading);

// A body with no part this near its centre cannot affect a step.
float tw_fish_get_query_radius(const tw_kind *kind);

// `impulses` may be nullptr.
void tw_fish_step(tw_fish *fish, const tw_kind *kind, tw_input input, const tw_nearby_colliders *nearby,
                  tw_body_impulses *impulses);

tw_body_state tw_fish_get_body_state(const tw_fish *fish);
