#include "viewer/input.h"

#include <tidewire.h>

#include "core/array.h"
#include "core/math.h"

constexpr float MOUSE_RADIANS_PER_COUNT = 0.0025f;
constexpr float YAW_RATE = 2.6f; // rad/s, for keys and the stick
constexpr float STICK_DEAD_ZONE = 0.2f;
constexpr float TRIGGER_THRESHOLD = 0.3f;

#define MOUSE(name) (TW_FIRST_MOUSE_BUTTON + SDL_BUTTON_##name)
#define GAMEPAD(name) (TW_FIRST_GAMEPAD_BUTTON + SDL_CONTROLLER_BUTTON_##name)

static const struct {
    unsigned button;
    int controls[4]; // 0 is unused
} bindings[] = {
    {TIDEWIRE_JUMP, {SDL_SCANCODE_SPACE, GAMEPAD(A)}},
    {TIDEWIRE_DIVE, {SDL_SCANCODE_C, SDL_SCANCODE_LCTRL, GAMEPAD(B)}},
    {TIDEWIRE_SPRINT, {SDL_SCANCODE_LSHIFT, SDL_SCANCODE_RSHIFT, GAMEPAD(LEFTSHOULDER), GAMEPAD(LEFTSTICK)}},
    {TIDEWIRE_PRIMARY, {MOUSE(LEFT)}},
    {TIDEWIRE_SECONDARY, {MOUSE(RIGHT)}},
    {TIDEWIRE_USE, {SDL_SCANCODE_E, GAMEPAD(X)}},
    {TIDEWIRE_SPAWN, {SDL_SCANCODE_Q, GAMEPAD(Y)}},
    {TIDEWIRE_WAVES_UP, {SDL_SCANCODE_RIGHTBRACKET, GAMEPAD(DPAD_UP)}},
    {TIDEWIRE_WAVES_DOWN, {SDL_SCANCODE_LEFTBRACKET, GAMEPAD(DPAD_DOWN)}},
};

static void set_control(tw_controls *controls, int control, bool is_down)
{
    if (control == SDL_SCANCODE_UNKNOWN || control >= TW_CONTROL_COUNT)
        return;
    controls->is_down[control] = is_down;
    controls->was_pressed[control] |= is_down;
}

void tw_controls_handle_event(tw_controls *controls, const SDL_Event *event)
{
    switch (event->type) {
    case SDL_KEYDOWN:
    case SDL_KEYUP:
        set_control(controls, (int)event->key.keysym.scancode, event->key.state == SDL_PRESSED);
        break;
    case SDL_MOUSEBUTTONDOWN:
    case SDL_MOUSEBUTTONUP:
        if (event->button.button <= SDL_BUTTON_X2)
            set_control(controls, TW_FIRST_MOUSE_BUTTON + event->button.button, event->button.state == SDL_PRESSED);
        break;
    case SDL_CONTROLLERBUTTONDOWN:
    case SDL_CONTROLLERBUTTONUP:
        set_control(controls, TW_FIRST_GAMEPAD_BUTTON + event->cbutton.button, event->cbutton.state == SDL_PRESSED);
        break;
    case SDL_CONTROLLERAXISMOTION:
        if (event->caxis.axis < SDL_CONTROLLER_AXIS_MAX)
            controls->axes[event->caxis.axis] = (float)event->caxis.value / SDL_JOYSTICK_AXIS_MAX;
        break;
    case SDL_MOUSEMOTION:
        controls->mouse_x += (float)event->motion.xrel;
        controls->mouse_y += (float)event->motion.yrel;
        break;
    case SDL_MOUSEWHEEL:
        controls->wheel += (float)event->wheel.y;
        break;
    default:
        break;
    }
}

// A control that is pressed and released between two frames is active for one frame.
static bool is_active(const tw_controls *controls, int control)
{
    return controls->is_down[control] || controls->was_pressed[control];
}

static float get_key_axis(const tw_controls *controls, int positive, int negative)
{
    return (float)(is_active(controls, positive) - is_active(controls, negative));
}

// The dead zone is radial, so that diagonals do not snap to the axes.
static float get_stick_axis(const tw_controls *controls, int axis, int other_axis)
{
    float length = hypotf(controls->axes[axis], controls->axes[other_axis]);
    float magnitude = fminf((length - STICK_DEAD_ZONE) / (1 - STICK_DEAD_ZONE), 1);
    return length > STICK_DEAD_ZONE ? controls->axes[axis] / length * magnitude : 0;
}

tw_input_actions tw_controls_poll_actions(tw_controls *controls, float seconds)
{
    enum { MOVE_X = SDL_CONTROLLER_AXIS_LEFTX, MOVE_Y, LOOK_X, LOOK_Y };
    float forward = get_key_axis(controls, SDL_SCANCODE_W, SDL_SCANCODE_S) - get_stick_axis(controls, MOVE_Y, MOVE_X);
    float right = get_key_axis(controls, SDL_SCANCODE_D, SDL_SCANCODE_A) + get_stick_axis(controls, MOVE_X, MOVE_Y);
    float yaw =
        get_key_axis(controls, SDL_SCANCODE_RIGHT, SDL_SCANCODE_LEFT) + get_stick_axis(controls, LOOK_X, LOOK_Y);
    float pitch = get_key_axis(controls, SDL_SCANCODE_UP, SDL_SCANCODE_DOWN) - get_stick_axis(controls, LOOK_Y, LOOK_X);
    tw_input_actions actions = {
        .forward = tw_clamp(forward, -1, 1),
        .right = tw_clamp(right, -1, 1),
        .yaw_delta = controls->mouse_x * MOUSE_RADIANS_PER_COUNT + yaw * YAW_RATE * seconds,
        .pitch_delta = -controls->mouse_y * MOUSE_RADIANS_PER_COUNT + pitch * YAW_RATE / 2 * seconds,
        .zoom = controls->wheel,
        .held = (controls->axes[SDL_CONTROLLER_AXIS_TRIGGERRIGHT] > TRIGGER_THRESHOLD ? TIDEWIRE_PRIMARY : 0u) |
                (controls->axes[SDL_CONTROLLER_AXIS_TRIGGERLEFT] > TRIGGER_THRESHOLD ? TIDEWIRE_SECONDARY : 0u),
        .shows_scoreboard = is_active(controls, SDL_SCANCODE_TAB) || is_active(controls, GAMEPAD(RIGHTSHOULDER)),
    };
    for (size_t i = 0; i < TW_COUNT(bindings); i++)
        for (size_t j = 0; j < TW_COUNT(bindings[i].controls); j++) {
            actions.held |= controls->is_down[bindings[i].controls[j]] ? bindings[i].button : 0;
            actions.pressed |= controls->was_pressed[bindings[i].controls[j]] ? bindings[i].button : 0;
        }
    actions.pressed |= actions.held;
    memset(controls->was_pressed, 0, sizeof controls->was_pressed);
    controls->mouse_x = controls->mouse_y = controls->wheel = 0;
    return actions;
}
