#include "check.h"

#include "core/math.h"
#include "viewer/camera.h"
#include "viewer/widgets.h"

static void send_key(tw_controls *controls, SDL_Scancode key, bool is_down)
{
    SDL_Event event = {.key = {.type = is_down ? SDL_KEYDOWN : SDL_KEYUP, .state = is_down, .keysym.scancode = key}};
    tw_controls_handle_event(controls, &event);
}

TEST(a_press_and_release_between_frames_is_active_for_one_frame)
{
    tw_controls controls = {};
    send_key(&controls, SDL_SCANCODE_SPACE, true);
    send_key(&controls, SDL_SCANCODE_SPACE, false);
    send_key(&controls, SDL_SCANCODE_E, true);
    tw_input_actions first = tw_controls_poll_actions(&controls, 0.25f),
                     second = tw_controls_poll_actions(&controls, 0.25f);
    assert_int_equal(first.pressed, TIDEWIRE_JUMP | TIDEWIRE_USE);
    assert_int_equal(first.held, TIDEWIRE_USE);
    assert_int_equal(second.pressed, TIDEWIRE_USE);
}

static tw_input_actions poll_devices(tw_controls *controls)
{
    for (SDL_Event event; SDL_PollEvent(&event);)
        tw_controls_handle_event(controls, &event);
    return tw_controls_poll_actions(controls, 0.1f);
}

TEST(a_gamepad_moves_looks_and_acts)
{
    SDL_SetHint(SDL_HINT_JOYSTICK_ALLOW_BACKGROUND_EVENTS, "1");
    assert_int_equal(SDL_Init(SDL_INIT_GAMECONTROLLER), 0);
    SDL_GameController *gamepad = SDL_GameControllerOpen(SDL_JoystickAttachVirtual(
        SDL_JOYSTICK_TYPE_GAMECONTROLLER, SDL_CONTROLLER_AXIS_MAX, SDL_CONTROLLER_BUTTON_MAX, 0));
    assert_non_null(gamepad);
    SDL_Joystick *device = SDL_GameControllerGetJoystick(gamepad);
    tw_controls controls = {};
    poll_devices(&controls);

    SDL_JoystickSetVirtualAxis(device, SDL_CONTROLLER_AXIS_LEFTX, 4000); // drift inside the dead zone
    assert_near(poll_devices(&controls).right, 0, 0);

    SDL_JoystickSetVirtualAxis(device, SDL_CONTROLLER_AXIS_LEFTX, 0);
    SDL_JoystickSetVirtualAxis(device, SDL_CONTROLLER_AXIS_LEFTY, SDL_JOYSTICK_AXIS_MIN);
    SDL_JoystickSetVirtualAxis(device, SDL_CONTROLLER_AXIS_RIGHTX, SDL_JOYSTICK_AXIS_MAX);
    SDL_JoystickSetVirtualAxis(device, SDL_CONTROLLER_AXIS_TRIGGERLEFT, SDL_JOYSTICK_AXIS_MIN);
    SDL_JoystickSetVirtualAxis(device, SDL_CONTROLLER_AXIS_TRIGGERRIGHT, SDL_JOYSTICK_AXIS_MAX);
    SDL_JoystickSetVirtualButton(device, SDL_CONTROLLER_BUTTON_A, 1);
    tw_input_actions actions = poll_devices(&controls);
    assert_near(actions.forward, 1, 0.01);
    assert_between(actions.yaw_delta, 0.1, 0.5);
    assert_int_equal(actions.held, TIDEWIRE_JUMP | TIDEWIRE_PRIMARY);
    SDL_Quit();
}

TEST(the_free_camera_moves_along_its_look_direction)
{
    tw_camera_controller camera = {};
    tw_camera_set_free_view(&camera, (tw_camera){{1e5, 2, 0}, .yaw = TW_PI_F / 2});
    tw_camera_apply_input(&camera, &(tw_input_actions){.forward = 1}, 0.5f);
    assert_near(camera.view.position.x, 1e5, 1e-4);
    assert_at_least(camera.view.position.z, 1);
    tw_camera_apply_input(&camera, &(tw_input_actions){.right = 1, .pressed = TIDEWIRE_JUMP}, 0.5f);
    assert_at_most(camera.view.position.x, 1e5 - 1);
    assert_at_least(camera.view.position.y, 3);
}

static void type_text(tw_text_field *field, const char *text)
{
    SDL_Event event = {.type = SDL_TEXTINPUT};
    SDL_strlcpy(event.text.text, text, sizeof event.text.text);
    assert_true(tw_text_field_handle_event(field, &event));
}

TEST(a_text_field_never_splits_a_character)
{
    tw_text_field field = {.max_bytes = 7};
    type_text(&field, "Zoë");
    type_text(&field, "水水");
    assert_string_equal(field.text, "Zoë水");
    SDL_Event backspace = {.key = {.type = SDL_KEYDOWN, .keysym.sym = SDLK_BACKSPACE}};
    static const char *const expected[] = {"Zoë", "Zo", "Z", "", ""};
    for (size_t i = 0; i < TW_COUNT(expected); i++) {
        tw_text_field_handle_event(&field, &backspace);
        assert_string_equal(field.text, expected[i]);
    }
}

TEST(a_menu_is_clicked_at_any_pixel_density_and_steered_by_a_gamepad)
{
    tw_menu menu = {};
    tw_menu_add_item(&menu, (tw_menu_item){.id = 7, .rect = {100, 100, 200, 40}});
    tw_menu_add_item(&menu, (tw_menu_item){.id = 8, .rect = {100, 140, 200, 40}});
    SDL_Event click = {.button = {.type = SDL_MOUSEBUTTONDOWN, .button = SDL_BUTTON_LEFT, .x = 75, .y = 80}};
    assert_int_equal(tw_menu_handle_event(&menu, &click, 1), TW_NO_MENU_ITEM);
    assert_int_equal(tw_menu_handle_event(&menu, &click, 2), 8);
    SDL_Event gamepad = {.cbutton = {.type = SDL_CONTROLLERBUTTONDOWN, .button = SDL_CONTROLLER_BUTTON_DPAD_DOWN}};
    tw_menu_handle_event(&menu, &gamepad, 1);
    gamepad.cbutton.button = SDL_CONTROLLER_BUTTON_A;
    assert_int_equal(tw_menu_handle_event(&menu, &gamepad, 1), 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_press_and_release_between_frames_is_active_for_one_frame),
        cmocka_unit_test(a_gamepad_moves_looks_and_acts),
        cmocka_unit_test(the_free_camera_moves_along_its_look_direction),
        cmocka_unit_test(a_text_field_never_splits_a_character),
        cmocka_unit_test(a_menu_is_clicked_at_any_pixel_density_and_steered_by_a_gamepad),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
