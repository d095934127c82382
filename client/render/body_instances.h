// Culls a frame's bodies and converts them to instances, keeping each body's animation state between frames.
#pragma once

#include "render/character.h"

typedef struct {
    float phase, amplitude, curvature;
    float forward_x, forward_z; // in the previous frame
} tw_fish_animator;

typedef struct {
    uint32_t animated_frame, held_frame; // the last frames in which it was animated, and drawn in a hand
    uint8_t generation;
    union {
        tw_fish_animator fish;
        tw_animator character;
    };
} tw_body_animation;

typedef struct {
    TW_ARRAY(tw_body_animation) animations; // by body id
    uint32_t frame_number;

    // Results of the last frame.
    bool has_submerged_scenery;
    bool is_eye_in_cavity;
} tw_body_instances;

// Also adds the markers of the debug views.
void tw_body_instances_add(tw_body_instances *bodies, const tw_frame_context *context, tw_instancing *instancing);
