// The orbit, first-person and free cameras, and the player's look direction.
#pragma once

#include "render/renderer.h"
#include "viewer/input.h"

typedef enum { TW_CAMERA_ORBIT, TW_CAMERA_FIRST_PERSON, TW_CAMERA_FREE, TW_CAMERA_MODE_COUNT } tw_camera_mode;

// The zero value orbits the first body that it follows.
typedef struct {
    tw_camera_mode mode;
    tw_camera view;   // the output
    float yaw, pitch; // the player's look direction. The orbit camera is pitched below it
    bool is_initialized;
    bool is_on_deck;
    uint32_t deck;
    float deck_heading;  // in the previous frame: the look direction rotates with the deck
    float zoom;          // natural logarithm of the orbit radius's scale
    float arm_fraction;  // of the orbit radius, after collision
    double pivot_height; // low-pass filtered, so that small waves do not shake the camera
} tw_camera_controller;

// Switches to a free camera at `view`.
void tw_camera_set_free_view(tw_camera_controller *camera, tw_camera view);
void tw_camera_cycle_mode(tw_camera_controller *camera);

// Rotates the camera, and moves it if it is free.
void tw_camera_apply_input(tw_camera_controller *camera, const tw_input_actions *actions, float seconds);
// `client` must have a scene. `body` may be null.
void tw_camera_follow_body(tw_camera_controller *camera, tidewire_client *client, const tidewire_body *body,
                           float seconds);
