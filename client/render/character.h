// Animates a character and builds it from capsule instances. It is 1.7 m tall, with its origin at half that height.
#pragma once

#include "render/instancing.h"

typedef struct {
    uint8_t gait, action; // tidewire_gait and tidewire_action
    float action_seconds; // since the action began
} tw_animation_state;

typedef struct {
    tw_animation_state current, previous;
    float fade_seconds;         // that remain of the cross-fade from `previous`
    float arm_phase, leg_phase; // radians
    float speed;                // horizontal, relative to the deck or the world, in m/s
    float dive_angle;           // of the velocity below the horizon
} tw_animator;

typedef struct {
    tw_instancing *instancing;
    tw_cull_class cull_class;
    tw_vec3 origin;
    tw_quat rotation;
    tw_srgb clothes;
    uint32_t skin_seed;
    float pixel_size;      // at its distance, in metres
    bool has_long_clothes; // sleeves, trousers and boots
    bool is_first_person;  // its head and torso only cast shadows
} tw_character_model;

// Advances by `seconds`. `velocity` is relative to the deck. `is_new` resets the animator.
void tw_animator_advance(tw_animator *animator, const tidewire_body *body, tw_vec3 velocity, float seconds,
                         bool is_new);

// A rod gets a line to `line_end` unless that is nullptr. Returns true if the pose holds a body, at `hand`.
bool tw_character_add_instances(const tw_character_model *model, const tw_animator *animator, const tw_vec3 *line_end,
                                tw_vec3 *hand);
