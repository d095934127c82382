#include "viewer/app.h"

#include <time.h>

#include "cli/files.h"
#include "cli/report.h"
#include "core/geometry.h"
#include "platform/clock.h"
#include "viewer/audio.h"
#include "viewer/hud.h"
#include "viewer/session.h"
#include "viewer/window.h"

constexpr int MAX_LISTED_SCENES = 16;
constexpr double SEEK_SECONDS = 5;
constexpr double MIN_PLAYBACK_SPEED = 0.125;
constexpr double MAX_PLAYBACK_SPEED = 16;

typedef struct {
    tw_viewer_options options; // changed by keys and menus
    tw_window window;
    tw_renderer *renderer;
    tw_audio *audio;
    tw_canvas canvas;
    tw_hud hud;
    tw_trace *trace;

    tw_viewer_session session;
    bool has_loaded; // the session has shown a scene
    uint32_t scene_serial;
    uint64_t reconnection_count; // when `scene_serial` last changed
    tw_controls controls;
    tw_input_actions actions;
    tw_camera_controller camera;

    bool is_game_menu_open; // without a session, the start menu is always open
    bool captures_mouse, uses_input_method;
    tw_menu menu;
    tw_scene_listing scenes[MAX_LISTED_SCENES];
    int scene_count;
    tw_text_field name, invite;

    tw_error session_error; // of the last session, for the start menu and standard error
    int exit_status;
    bool is_quit_requested, is_screenshot_requested;
    double deadline;
    uint64_t frame_count;
    tw_histogram frame_ms;
    tidewire_stats stats;
} tw_app;

// ---- Sessions ----

static void end_session(tw_app *app)
{
    if (!tw_viewer_session_end(&app->session) && app->exit_status == TW_EXIT_OK) {
        app->exit_status = TW_EXIT_FAILED;
        tw_fail(&app->session_error, "your server did not stop cleanly");
    }
    if (app->has_loaded || app->is_game_menu_open) // otherwise the item that failed stays selected, for correction
        app->menu.selected_index = 0;
    app->has_loaded = app->is_game_menu_open = app->hud.shows_help = false;
    app->hud.chat = (tw_chat){};
    app->hud.graphs = (tw_graphs){};
}

// On failure, the start menu shows the error.
static void switch_session(tw_app *app, tw_viewer_mode mode, const char *target)
{
    app->exit_status = TW_EXIT_OK;
    app->session_error = (tw_error){};
    end_session(app);
    app->camera = app->options.camera;
    if (mode == TW_VIEWER_MENU)
        return;
    if (mode == TW_VIEWER_WATCH)
        app->camera.mode = TW_CAMERA_FREE;
    app->options.connection.name = *app->name.text ? app->name.text : nullptr;
    app->exit_status = tw_viewer_session_begin(&app->session, mode, target, &app->options, &app->session_error);
    if (app->exit_status != TW_EXIT_OK)
        end_session(app);
    app->captures_mouse = true;
}

static void handle_scene_change(tw_app *app, const tidewire_scene *scene, double now)
{
    // The serial also changes on reconnecting and on seeking, which do not reset the camera.
    if (app->has_loaded && app->stats.reconnections == app->reconnection_count && !app->session.is_recording)
        app->camera.is_initialized = false;
    app->reconnection_count = app->stats.reconnections;
    app->hud.chat.seen_line_count = 0;
    app->has_loaded = true;
    app->scene_serial = scene->serial;
    if (app->options.seconds > 0 && isinf(app->deadline))
        app->deadline = now + app->options.seconds;
    tw_viewer_session_start_bots(&app->session, &app->options);
    if (*app->session.server.invite && !app->window.is_offscreen)
        tw_hud_show_notice(&app->hud, "You are hosting. The menu (Escape) copies an invite for your friends.");
    tw_log(TW_LOG_INFO, "playing", "game=%s quality=%s device=%s", scene->game,
           tw_quality_presets[app->options.quality].name, tw_gl_get_device_name());
}

// ---- Menus ----

// Menu item ids.
enum { JOIN, NAME, RESUME, HELP, COPY_INVITE, QUALITY, FULL_SCREEN, LEAVE, QUIT, FIRST_SCENE };

static bool is_menu_open(const tw_app *app)
{
    return app->is_game_menu_open || !app->session.client;
}

static void add_start_menu_items(tw_app *app, tw_menu *menu)
{
    menu->subtitle = app->scene_count ? "Choose a scene, or join a friend"
                                      : "Join a friend. To host a game, install tidewire-server";
    for (int i = 0; i < app->scene_count; i++)
        tw_menu_add_item(menu, (tw_menu_item){.id = FIRST_SCENE + i, app->scenes[i].name, app->scenes[i].description});
    tw_menu_add_item(
        menu, (tw_menu_item){.id = JOIN, "Join", "Paste an invite with Ctrl+V, or type HOST:PORT", &app->invite});
    tw_menu_add_item(menu, (tw_menu_item){.id = NAME, "Your name", "What other players see", &app->name});
}

static void add_game_menu_items(tw_app *app, tw_menu *menu)
{
    menu->subtitle = app->session.is_recording ? "A recording" : "The game goes on meanwhile";
    tw_menu_add_item(menu, (tw_menu_item){.id = RESUME, "Resume"});
    tw_menu_add_item(menu, (tw_menu_item){.id = HELP, "Help", "The goal and the controls"});
    if (*app->session.server.invite)
        tw_menu_add_item(menu, (tw_menu_item){.id = COPY_INVITE, "Copy invite", "Anyone who has it can join"});
    tw_menu_add_item(menu, (tw_menu_item){.id = QUALITY, "Quality", tw_quality_presets[app->options.quality].name});
    const char *full_screen = tw_window_is_full_screen(&app->window) ? "on" : "off";
    tw_menu_add_item(menu, (tw_menu_item){.id = FULL_SCREEN, "Full screen", full_screen});
    tw_menu_add_item(menu, (tw_menu_item){.id = LEAVE, "Leave", "Back to the scenes"});
}

static tw_menu *build_menu(tw_app *app)
{
    tw_menu *menu = &app->menu;
    menu->title = "Tidewire";
    menu->message = app->session_error.text;
    menu->item_count = 0;
    (app->session.client ? add_game_menu_items : add_start_menu_items)(app, menu);
    tw_menu_add_item(menu, (tw_menu_item){.id = QUIT, "Quit"});
    return menu;
}

static void cycle_quality(tw_app *app)
{
    tw_error error;
    int quality = (app->options.quality + 1) % TW_QUALITY_COUNT;
    tw_renderer *renderer = tw_renderer_create((tw_quality)quality, &error);
    if (!renderer) {
        tw_hud_show_notice(&app->hud, "%s", error.text);
        return;
    }
    tw_renderer_destroy(app->renderer);
    app->renderer = renderer;
    app->options.quality = quality;
}

static void activate_menu_item(tw_app *app, int id)
{
    switch (id) {
    case TW_NO_MENU_ITEM:
        break;
    case NAME:
        tw_menu_select_item(&app->menu, *app->invite.text ? JOIN : FIRST_SCENE);
        break;
    case JOIN:
        if (*app->invite.text)
            switch_session(app, TW_VIEWER_JOIN, app->invite.text);
        break;
    case COPY_INVITE:
        tw_hud_show_notice(&app->hud, "%s",
                           SDL_SetClipboardText(app->session.server.invite) == 0 ? "Invite copied" : SDL_GetError());
        break;
    case HELP:
    case RESUME:
        app->hud.shows_help = id == HELP;
        app->is_game_menu_open = false;
        app->captures_mouse = true;
        break;
    case QUALITY:
        cycle_quality(app);
        break;
    case FULL_SCREEN:
        tw_window_toggle_full_screen(&app->window);
        break;
    case LEAVE:
        switch_session(app, TW_VIEWER_MENU, nullptr);
        break;
    case QUIT:
        app->is_quit_requested = true;
        break;
    default:
        switch_session(app, TW_VIEWER_PLAY, app->scenes[id - FIRST_SCENE].name);
    }
}

static void handle_menu_event(tw_app *app, const SDL_Event *event)
{
    tw_menu *menu = build_menu(app);
    // Text that is typed or pasted outside a text field goes to the address field.
    bool is_field_selected = menu->items[menu->selected_index % menu->item_count].field;
    if (!is_field_selected && (tw_is_paste_event(event) || event->type == SDL_TEXTINPUT))
        tw_menu_select_item(menu, JOIN);
    float mouse_scale = tw_window_get_pixel_density(&app->window) / app->canvas.scale;
    activate_menu_item(app, tw_menu_handle_event(menu, event, mouse_scale));
}

// ---- Events ----

static void toggle_debug_view(tw_app *app, SDL_Scancode key)
{
    static const struct {
        unsigned view;
        const char *name;
    } views[] = {{TW_DEBUG_GRAPHS, "Graphs"},        {TW_DEBUG_PROBES, "Probes (blue is wet)"},
                 {TW_DEBUG_PLANES, "Fitted planes"}, {TW_DEBUG_WIREFRAME, "Wireframe"},
                 {TW_DEBUG_RIPPLES, "Ripple field"}, {TW_DEBUG_COASTING, "Coasting (green costs no bandwidth)"}};
    size_t index = key - SDL_SCANCODE_F2;
    app->options.debug_views ^= views[index].view;
    tw_hud_show_notice(&app->hud, "%s: %s", views[index].name,
                       app->options.debug_views & views[index].view ? "on" : "off");
}

// Each handle_* function that returns bool returns whether it consumed the event.
static bool handle_global_shortcut(tw_app *app, SDL_Keysym key)
{
    if (key.scancode == SDL_SCANCODE_F11 || (key.sym == SDLK_RETURN && (key.mod & KMOD_LALT)))
        tw_window_toggle_full_screen(&app->window);
    else if (key.scancode == SDL_SCANCODE_F12)
        app->is_screenshot_requested = true;
    else if (key.scancode == SDL_SCANCODE_F8)
        app->options.no_hud = !app->options.no_hud;
    else if (key.scancode >= SDL_SCANCODE_F2 && key.scancode <= SDL_SCANCODE_F7)
        toggle_debug_view(app, key.scancode);
    else
        return false;
    return true;
}

// Maps gamepad buttons to their equivalent keys. Escape and Enter are matched by keycode, because users remap them.
static SDL_Scancode get_command_key(const SDL_Event *event)
{
    if (event->type == SDL_KEYDOWN && !event->key.repeat) {
        SDL_Keycode key = event->key.keysym.sym;
        return key == SDLK_ESCAPE                           ? SDL_SCANCODE_ESCAPE
               : key == SDLK_RETURN || key == SDLK_KP_ENTER ? SDL_SCANCODE_RETURN
                                                            : event->key.keysym.scancode;
    }
    if (event->type != SDL_CONTROLLERBUTTONDOWN)
        return SDL_SCANCODE_UNKNOWN;
    return event->cbutton.button == SDL_CONTROLLER_BUTTON_START        ? SDL_SCANCODE_ESCAPE
           : event->cbutton.button == SDL_CONTROLLER_BUTTON_BACK       ? SDL_SCANCODE_F1
           : event->cbutton.button == SDL_CONTROLLER_BUTTON_RIGHTSTICK ? SDL_SCANCODE_V
                                                                       : SDL_SCANCODE_UNKNOWN;
}

static void handle_chat_event(tw_app *app, const SDL_Event *event)
{
    tw_chat *chat = &app->hud.chat;
    if (tw_text_field_handle_event(&chat->draft, event) || event->type != SDL_KEYDOWN || event->key.repeat)
        return;
    SDL_Keycode key = event->key.keysym.sym;
    bool is_submitted = key == SDLK_RETURN || key == SDLK_KP_ENTER;
    if (is_submitted && *chat->draft.text && !tidewire_chat(app->session.client, chat->draft.text))
        tw_hud_show_notice(&app->hud, "Not sent: there is no connection");
    else if (is_submitted || key == SDLK_ESCAPE)
        chat->is_typing = false;
}

static bool handle_playback_key(tw_viewer_session *session, SDL_Scancode key)
{
    tidewire_playback playback = tidewire_get_playback(session->client);
    if (key == SDL_SCANCODE_HOME || (key == SDL_SCANCODE_SPACE && playback.has_ended)) {
        tidewire_seek(session->client, 0);
    } else if (key == SDL_SCANCODE_SPACE) {
        tidewire_set_speed(session->client, session->resume_speed);
        session->resume_speed = playback.speed;
    } else if (key == SDL_SCANCODE_LEFT || key == SDL_SCANCODE_RIGHT) {
        tidewire_seek(session->client, playback.seconds + (key == SDL_SCANCODE_LEFT ? -SEEK_SECONDS : SEEK_SECONDS));
    } else if (key == SDL_SCANCODE_UP || key == SDL_SCANCODE_DOWN) {
        double speed = fmax(playback.speed, session->resume_speed) * (key == SDL_SCANCODE_UP ? 2 : 0.5);
        tidewire_set_speed(session->client, fmin(fmax(speed, MIN_PLAYBACK_SPEED), MAX_PLAYBACK_SPEED));
        session->resume_speed = 0;
    } else {
        return false;
    }
    return true;
}

static void handle_game_event(tw_app *app, const SDL_Event *event)
{
    static const char *const camera_names[] = {"Orbiting camera", "First person", "Free camera"};
    SDL_Scancode key = get_command_key(event);
    bool is_player = !app->session.is_recording;
    if (!is_player && event->type == SDL_KEYDOWN && handle_playback_key(&app->session, key))
        return;
    if (key == SDL_SCANCODE_F1 || key == SDL_SCANCODE_H || (key == SDL_SCANCODE_ESCAPE && app->hud.shows_help)) {
        app->hud.shows_help = !app->hud.shows_help;
    } else if (key == SDL_SCANCODE_ESCAPE) {
        app->is_game_menu_open = true;
        app->menu.selected_index = 0;
        app->controls = (tw_controls){};
    } else if (key == SDL_SCANCODE_RETURN && is_player && app->session.has_scene) {
        app->hud.chat.is_typing = true;
        app->hud.chat.draft = (tw_text_field){.max_bytes = sizeof(tidewire_chat_line){}.text - 1};
        app->controls = (tw_controls){};
    } else if (key == SDL_SCANCODE_V && is_player) {
        tw_camera_cycle_mode(&app->camera);
        tw_hud_show_notice(&app->hud, "%s", camera_names[app->camera.mode]);
    } else if (event->type == SDL_MOUSEBUTTONDOWN && !app->captures_mouse) {
        app->captures_mouse = true; // the click is consumed
    } else if (event->type == SDL_MOUSEMOTION ? SDL_GetRelativeMouseMode()
                                              : event->type != SDL_KEYDOWN || !event->key.repeat) {
        tw_controls_handle_event(&app->controls, event);
    }
}

static bool handle_system_event(tw_app *app, const SDL_Event *event)
{
    switch (event->type) {
    case SDL_QUIT:
        app->is_quit_requested = true;
        return true;
    case SDL_WINDOWEVENT:
        if (event->window.event == SDL_WINDOWEVENT_FOCUS_LOST) {
            app->captures_mouse = false;
            app->controls = (tw_controls){};
        }
        return true;
    case SDL_CONTROLLERDEVICEADDED:
        SDL_GameControllerOpen(event->cdevice.which);
        return true;
    case SDL_CONTROLLERDEVICEREMOVED:
        SDL_GameControllerClose(SDL_GameControllerFromInstanceID(event->cdevice.which));
        app->controls = (tw_controls){};
        return true;
    case SDL_TEXTEDITING:
        app->uses_input_method |= event->edit.text[0] != 0;
        return true;
    default:
        return event->type == SDL_KEYDOWN && !event->key.repeat && handle_global_shortcut(app, event->key.keysym);
    }
}

static void dispatch_events(tw_app *app)
{
    for (SDL_Event event; SDL_PollEvent(&event);) {
        if (handle_system_event(app, &event))
            continue;
        if (app->is_game_menu_open && get_command_key(&event) == SDL_SCANCODE_ESCAPE)
            app->is_game_menu_open = false;
        else if (is_menu_open(app))
            handle_menu_event(app, &event);
        else if (app->hud.chat.is_typing)
            handle_chat_event(app, &event);
        else
            handle_game_event(app, &event);
    }
    if (app->window.is_offscreen)
        return;
    SDL_SetRelativeMouseMode(app->captures_mouse && !is_menu_open(app));
    // Text input stays enabled, so that text typed in the same frame as Enter is not lost. An input method would
    // consume the movement keys, so with one it is enabled only for text fields.
    bool needs_text_input = !app->uses_input_method || app->hud.chat.is_typing || !app->session.client;
    if (needs_text_input && !SDL_IsTextInputActive())
        SDL_StartTextInput();
    else if (!needs_text_input && SDL_IsTextInputActive())
        SDL_StopTextInput();
}

// ---- Frames ----

static void apply_input(tw_app *app, float seconds)
{
    tw_input_actions *actions = &app->actions;
    *actions = tw_controls_poll_actions(&app->controls, seconds);
    actions->yaw_delta *= (float)app->options.sensitivity;
    actions->pitch_delta *= (float)app->options.sensitivity * (app->options.invert_look ? -1.0f : 1.0f);
    tw_camera_apply_input(&app->camera, actions, seconds);

    tidewire_client *client = app->session.client;
    bool is_free = app->camera.mode == TW_CAMERA_FREE;
    tidewire_set_point_of_view(client, is_free && app->camera.is_initialized ? &app->camera.view.position : nullptr);
    if (is_free) {
        tidewire_set_input(client, (tidewire_input){});
        return;
    }
    // The first call latches the buttons that have already been released.
    tidewire_input input = {actions->forward, actions->right, app->camera.yaw, app->camera.pitch, actions->pressed};
    tidewire_set_input(client, input);
    input.buttons = actions->held;
    tidewire_set_input(client, input);
}

static bool is_unattended(const tw_app *app)
{
    return app->window.is_offscreen || app->options.seconds > 0;
}

static bool update_session(tw_app *app, double now, float seconds, tw_error *error)
{
    tw_viewer_session *session = &app->session;
    apply_input(app, seconds);
    if (!tw_viewer_session_advance(session, now, app->trace, app->renderer, error))
        return false;
    app->stats = tidewire_get_stats(session->client);
    tw_hud_sample_graphs(&app->hud, &app->stats, seconds, now);
    const tidewire_scene *scene = tidewire_get_scene(session->client);
    if (scene && (!app->has_loaded || scene->serial != app->scene_serial))
        handle_scene_change(app, scene, now);
    app->is_quit_requested |= is_unattended(app) && tidewire_get_playback(session->client).has_ended;
    if (session->status.state != TIDEWIRE_CLOSED)
        return true;
    app->exit_status = TW_EXIT_FAILED;
    tw_fail(&app->session_error, "%s", session->status.text);
    if (is_unattended(app)) {
        app->is_quit_requested = true;
    } else {
        tw_log(TW_LOG_WARNING, "disconnected", "%s", app->session_error.text);
        end_session(app);
    }
    return true;
}

static void add_world_to_frame(tw_app *app, tw_frame *frame, float seconds)
{
    tidewire_client *client = app->session.client;
    const tidewire_body *own = tidewire_own_body(client);
    tw_camera_follow_body(&app->camera, client, own, seconds);
    frame->camera = app->camera.view;
    frame->scene = tidewire_get_scene(client);
    frame->water = tw_viewer_session_get_water(&app->session, frame->camera.position);
    frame->bodies = tidewire_get_bodies(client);
    frame->first_person_body = app->camera.mode == TW_CAMERA_FIRST_PERSON ? own : nullptr;
    for (tidewire_splash splash; tidewire_next_splash(client, &splash);) {
        tw_renderer_add_splash(app->renderer, &splash);
        tw_audio_play_splash(app->audio, &splash, &frame->camera);
    }
}

static bool save_screenshot(const tw_app *app, const char *path, tw_error *error)
{
    const tw_gl_target *target = &app->window.target;
    return tw_screenshot_save(target->framebuffer, target->width, target->height, path, error);
}

static void save_timestamped_screenshot(tw_app *app)
{
    char timestamp[32], path[64];
    strftime(timestamp, sizeof timestamp, "%Y%m%d-%H%M%S", localtime(&(time_t){time(nullptr)}));
    snprintf(path, sizeof path, "tidewire-%s.png", timestamp);
    for (int suffix = 2; tw_path_exists(path); suffix++)
        snprintf(path, sizeof path, "tidewire-%s-%d.png", timestamp, suffix);
    tw_error error;
    if (save_screenshot(app, path, &error)) {
        tw_hud_show_notice(&app->hud, "Saved %s", path);
        tw_log(TW_LOG_INFO, "screenshot", "%s", path);
    } else {
        tw_hud_show_notice(&app->hud, "%s", error.text);
    }
    app->is_screenshot_requested = false;
}

static bool draw_frame(tw_app *app, double now, float seconds, tw_error *error)
{
    const tw_gl_target *target = &app->window.target;
    tw_frame frame = {.framebuffer = target->framebuffer,
                      .width = target->width,
                      .height = target->height,
                      .camera = {.position.y = 3, .pitch = -0.05f},
                      .debug_views = app->options.debug_views & ~TW_DEBUG_GRAPHS};
    if (app->session.has_scene)
        add_world_to_frame(app, &frame, seconds);
    if (!tw_renderer_draw(app->renderer, &frame, error))
        return false;
    const char *hint = app->captures_mouse ? "F1  Help" : "Click to look around   F1  Help";
    tw_hud_context context = {.frame = &frame,
                              .session = &app->session,
                              .options = &app->options,
                              .menu = is_menu_open(app) ? build_menu(app) : nullptr,
                              .hint = app->window.is_offscreen ? "" : hint,
                              .shows_own_name = app->camera.mode == TW_CAMERA_FREE,
                              .shows_scoreboard = app->actions.shows_scoreboard,
                              .now = now};
    tw_hud_draw(&app->hud, &app->canvas, &context);
    if (app->is_screenshot_requested)
        save_timestamped_screenshot(app);
    if (app->is_quit_requested && app->options.screenshot_path &&
        !save_screenshot(app, app->options.screenshot_path, error))
        return false;
    tw_window_present_frame(&app->window);
    return true;
}

static bool run_frames(tw_app *app, tw_error *error)
{
    for (double previous = tw_get_monotonic_time(); !app->is_quit_requested;) {
        tw_window_wait_for_frame(&app->window, app->deadline);
        dispatch_events(app);
        double now = tw_get_monotonic_time();
        float seconds = (float)fmin(now - previous, 1);
        previous = now;
        app->is_quit_requested |= now >= app->deadline || tw_is_stop_requested();
        if (app->session.client && !update_session(app, now, seconds, error))
            return false;
        if (!tw_window_begin_frame(&app->window) && !app->is_quit_requested)
            continue;
        if (!draw_frame(app, now, seconds, error))
            return false;
        // Frames drawn while connecting would inflate the frame rate.
        if (app->has_loaded || !app->session.client) {
            app->frame_count++;
            tw_histogram_add(&app->frame_ms, (tw_get_monotonic_time() - now) * 1e3);
        }
    }
    return true;
}

// ---- Startup and exit ----

static bool check_outputs_differ(const char *path, const tw_viewer_options *options, tw_error *error)
{
    return tw_check_not_overwritten(path, options->screenshot_path, error) &&
           tw_check_not_overwritten(path, options->trace.path, error);
}

// Files are compared by identity: the recording exists only once the server has started, and the trace once it is open.
static bool open_trace(tw_app *app, tw_error *error)
{
    const tw_viewer_options *options = &app->options;
    return check_outputs_differ(options->recording_path, options, error) &&
           tw_trace_open(options->trace, &app->trace, error) &&
           tw_check_not_overwritten(options->trace.path, options->screenshot_path, error);
}

static int open_app(tw_app *app, tw_viewer_mode mode, const char *target, tw_error *error)
{
    tw_viewer_options *options = &app->options;
    if (!check_outputs_differ(target, options, error) ||
        !check_outputs_differ(options->connection.key_file, options, error) ||
        !tw_check_output_type(options->screenshot_path, TW_OUTPUT_PNG, error))
        return TW_EXIT_BAD_INPUT;
    tw_warn_if_key_is_exposed(options->connection.key_file);
    // Checked at startup, so that a long run does not fail at its end.
    int failure = options->screenshot_path ? tw_path_check_writable(options->screenshot_path) : 0;
    if (failure) {
        tw_fail(error, "cannot write the screenshot %s: %s", options->screenshot_path, strerror(failure));
        return TW_EXIT_BAD_INPUT;
    }
    if (!tw_window_open(&app->window, options, error))
        return TW_EXIT_FAILED;
    if (mode == TW_VIEWER_MENU && app->window.is_offscreen && options->seconds == 0) {
        tw_fail(error, "the menu needs a display: try tidewire play --offscreen --seconds 5 --screenshot sea.png");
        return TW_EXIT_FAILED;
    }
    if (options->quality < 0)
        options->quality = (int)tw_quality_get_default();
    app->renderer = tw_renderer_create((tw_quality)options->quality, error);
    if (!app->renderer || !tw_canvas_create(&app->canvas, error))
        return TW_EXIT_FAILED;
    if (!options->mute && !app->window.is_offscreen)
        app->audio = tw_audio_open();
    if (mode == TW_VIEWER_MENU || !is_unattended(app))
        app->scene_count = tw_list_server_scenes(app->scenes, MAX_LISTED_SCENES);
    if (mode == TW_VIEWER_MENU && options->seconds > 0)
        app->deadline = tw_get_monotonic_time() + options->seconds;

    switch_session(app, mode, target);
    *error = app->session_error;
    if (app->exit_status != TW_EXIT_OK)
        return app->exit_status;
    return open_trace(app, error) ? TW_EXIT_OK : TW_EXIT_BAD_INPUT;
}

static json_t *build_report(const tw_app *app)
{
    tw_render_stats render = tw_renderer_get_stats(app->renderer);
    json_t *passes = json_object();
    double total_ms = 0;
    for (int pass = 0; pass < TW_PASS_COUNT; pass++) {
        json_object_set_new(passes, tw_render_pass_get_name((tw_render_pass)pass),
                            tw_json_from_rounded(render.mean_pass_ms[pass], 3));
        total_ms += render.mean_pass_ms[pass];
    }
    json_object_set_new(passes, "total", tw_json_from_rounded(total_ms, 3));
    const tw_camera *view = &app->camera.view;
    json_t *camera =
        json_pack("[ooooo]", tw_json_from_rounded(view->position.x, 3), tw_json_from_rounded(view->position.y, 3),
                  tw_json_from_rounded(view->position.z, 3), tw_json_from_rounded(view->yaw / TW_RADIANS_PER_DEGREE, 1),
                  tw_json_from_rounded(view->pitch / TW_RADIANS_PER_DEGREE, 1));
    uint64_t tick = app->session.client ? tidewire_get_moment(app->session.client).tick : 0;
    json_t *report = json_object();
    json_object_set_new(report, "frames", json_integer((json_int_t)app->frame_count));
    json_object_set_new(report, "frame_ms", tw_json_from_percentiles(&app->frame_ms, 2));
    json_object_set_new(report, "gpu_ms", passes);
    json_object_set_new(report, "draw_calls", json_integer(render.draw_call_count));
    json_object_set_new(report, "instances", json_integer(render.instance_count));
    json_object_set_new(report, "prepare_ms", tw_json_from_rounded(render.prepare_ms, 3));
    json_object_set_new(report, "device", json_string(tw_gl_get_device_name()));
    json_object_set_new(report, "quality", json_string(tw_quality_presets[app->options.quality].name));
    json_object_set_new(report, "size", json_pack("[ii]", app->window.target.width, app->window.target.height));
    json_object_set_new(report, "gl_errors", json_integer(tw_gl_get_debug_message_count()));
    json_object_set_new(report, "camera", camera);
    json_object_set_new(report, "tick", json_integer((json_int_t)tick));
    json_object_set_new(report, "ping_ms", tw_json_from_rounded(app->stats.round_trip * 1e3, 1));
    json_object_set_new(report, "loss", tw_json_from_rounded(app->stats.loss, 4));
    json_object_set_new(report, "bytes_received", json_integer((json_int_t)app->stats.bytes_received));
    json_object_set_new(report, "reconnections", json_integer((json_int_t)app->stats.reconnections));
    return report;
}

int tw_app_run(const tw_viewer_options *options, tw_viewer_mode mode, const char *target)
{
    tw_app *app = TW_NEW(tw_app, 1);
    app->options = *options;
    app->options.trace.is_blocking = mode == TW_VIEWER_WATCH;
    app->deadline = INFINITY;
    app->name.max_bytes = sizeof(tidewire_player){}.name - 1;
    app->invite = (tw_text_field){.max_bytes = sizeof app->invite.text - 1, .is_invite = true};
    SDL_utf8strlcpy(app->name.text, options->connection.name ? options->connection.name : "", app->name.max_bytes + 1);
    tw_catch_stop_signals();

    tw_error error;
    int status = open_app(app, mode, target, &error);
    if (status == TW_EXIT_OK && !run_frames(app, &error))
        status = TW_EXIT_FAILED;
    json_t *report = status == TW_EXIT_OK ? build_report(app) : nullptr;
    end_session(app);
    if (status == TW_EXIT_OK) {
        status = app->exit_status;
        error = app->session_error;
    }
    if (!tw_trace_close(app->trace, status == TW_EXIT_OK ? &error : nullptr) && status == TW_EXIT_OK)
        status = TW_EXIT_FAILED;
    tw_audio_close(app->audio);
    tw_canvas_destroy(&app->canvas);
    tw_renderer_destroy(app->renderer);
    tw_window_close(&app->window);
    free(app);

    if (status != TW_EXIT_OK)
        tw_report_error(status, "%s", error.text);
    int report_status = report ? tw_print_report(report, options->output.json) : TW_EXIT_OK;
    return status != TW_EXIT_OK ? status : report_status;
}
