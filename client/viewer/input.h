// Maps the keyboard (by scancode), the mouse and a gamepad to one frame's input actions.
#pragma once

#include <SDL.h>

typedef struct {
    float forward, right;         // -1 to 1
    float yaw_delta, pitch_delta; // radians to the right, and up
    float zoom;                   // wheel steps; positive zooms in
    unsigned held, pressed;       // TIDEWIRE_JUMP etc. `pressed` also has buttons released within the frame
    bool shows_scoreboard;
} tw_input_actions;

// Control indices: scancodes, then mouse buttons, then gamepad buttons.
constexpr int TW_FIRST_MOUSE_BUTTON = SDL_NUM_SCANCODES;
constexpr int TW_FIRST_GAMEPAD_BUTTON = TW_FIRST_MOUSE_BUTTON + 8;
constexpr int TW_CONTROL_COUNT = TW_FIRST_GAMEPAD_BUTTON + SDL_CONTROLLER_BUTTON_MAX;

// The zero value has every control released.
typedef struct {
    bool is_down[TW_CONTROL_COUNT], was_pressed[TW_CONTROL_COUNT];
    float axes[SDL_CONTROLLER_AXIS_MAX];
    float mouse_x, mouse_y, wheel;
} tw_controls;

void tw_controls_handle_event(tw_controls *controls, const SDL_Event *event);

// Consumes the input accumulated since the previous call, `seconds` ago.
tw_input_actions tw_controls_poll_actions(tw_controls *controls, float seconds);
