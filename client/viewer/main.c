#include <string.h>

#include "client_cli/flags.h"
#include "core/array.h"
#include "core/geometry.h"
#include "viewer/app.h"

typedef tw_viewer_options options;

constexpr int MAX_IMAGE_SIZE = 16384; // pixels

static const tw_subcommand commands[] = {
    [TW_VIEWER_MENU] = {"", "", "Offer the scenes, and a place to paste an invite", 0, 0},
    [TW_VIEWER_PLAY] = {"play", "[SCENE]", "Start a private server and join it", 0, 1},
    [TW_VIEWER_JOIN] = {"join", "ADDRESS", "Join the server at HOST:PORT, or by an invite", 1, 1},
    [TW_VIEWER_WATCH] = {"watch", "FILE", "Play a recording", 1, 1},
    {},
};

static bool read_size(const tw_flag *, const char *text, void *field, tw_error *error)
{
    char width_text[16], height_text[16], rest;
    int64_t width, height;
    if (sscanf(text, "%15[0-9]%*1[xX]%15[0-9]%c", width_text, height_text, &rest) != 2 ||
        !tw_parse_integer(width_text, 16, MAX_IMAGE_SIZE, &width, nullptr) ||
        !tw_parse_integer(height_text, 16, MAX_IMAGE_SIZE, &height, nullptr))
        return tw_fail(error, "expected WIDTHxHEIGHT, such as 1280x720, each from 16 to %d", MAX_IMAGE_SIZE);
    *(tw_size *)field = (tw_size){(int)width, (int)height};
    return true;
}

typedef struct {
    char text[160];
} list_item;

// Returns the first item of a comma-separated list and advances `*list`, to null after the last item.
static list_item split_item(const char **list)
{
    list_item item;
    size_t length = strcspn(*list, ",");
    snprintf(item.text, sizeof item.text, "%.*s", (int)length, *list);
    *list = (*list)[length] ? *list + length + 1 : nullptr;
    return item;
}

static bool read_camera(const tw_flag *, const char *text, void *field, tw_error *error)
{
    tw_camera_controller *camera = field;
    int mode;
    if (tw_read_choice(&(tw_flag){.value = "orbit|first-person|free"}, text, &mode, nullptr)) {
        camera->mode = (tw_camera_mode)mode;
        return true;
    }
    double numbers[5];
    bool is_valid = true;
    for (size_t i = 0; i < TW_COUNT(numbers) && is_valid; i++)
        is_valid = text && tw_parse_number(split_item(&text).text, -1e6, 1e6, &numbers[i], nullptr);
    if (!is_valid || text || fabs(numbers[4]) > 90)
        return tw_fail(error, "expected orbit, first-person, free, or X,Y,Z,YAW,PITCH in metres and degrees");
    tw_camera_set_free_view(camera, (tw_camera){.position = {numbers[0], numbers[1], numbers[2]},
                                                .yaw = (float)(numbers[3] * TW_RADIANS_PER_DEGREE),
                                                .pitch = (float)(numbers[4] * TW_RADIANS_PER_DEGREE)});
    return true;
}

static bool read_debug_views(const tw_flag *, const char *text, void *field, tw_error *error)
{
    static const tw_flag names = {.value = "probes|planes|wireframe|ripples|coasting|graphs"};
    static const unsigned views[] = {TW_DEBUG_PROBES,  TW_DEBUG_PLANES,   TW_DEBUG_WIREFRAME,
                                     TW_DEBUG_RIPPLES, TW_DEBUG_COASTING, TW_DEBUG_GRAPHS};
    for (int view; text; *(unsigned *)field |= views[view])
        if (!tw_read_choice(&names, split_item(&text).text, &view, error))
            return false;
    return true;
}

static const tw_flag hosting_flags[] = {
    {"bots", "N", "Bots that join too (default 5)", TW_INTEGER(options, bot_count, 0, 3000)},
    {"listen", "ADDRESS:PORT", "Host for friends, such as on 0.0.0.0:7654", TW_TEXT(options, listen_address)},
    {"public", nullptr, "With --listen, admit players who have no invite", TW_SWITCH(options, is_public)},
    {"record", "FILE", "Record the game", TW_TEXT(options, recording_path)},
    {"asset-dir", "DIR", "Let a scene read files under DIR, besides those under its own directory. Repeatable",
     TW_DIRECTORIES(options, asset_directories)},
    {},
};

static const tw_flag viewing_flags[] = {
    {"seconds", "S", "Stop this long after joining", TW_NUMBER(options, seconds, 0.001, 1e9)},
    {"offscreen", nullptr, "Draw without a window", TW_SWITCH(options, offscreen)},
    {"size", "WxH", "Of the window or screenshot (default 1280x720)", TW_CUSTOM(options, size, read_size)},
    {"full-screen", nullptr, "Start in full screen", TW_SWITCH(options, full_screen)},
    {"quality", "low|medium|high", "Default: low on a software renderer, and otherwise high",
     TW_CHOICE(options, quality)},
    {"fps", "N", "The most frames a second (default: the display's rate)", TW_NUMBER(options, max_fps, 0.5, 10000)},
    {"screenshot", "FILE.png", "Save the last frame", TW_TEXT(options, screenshot_path)},
    {"camera", "CAMERA", "orbit, first-person, free, or a free camera at X,Y,Z,YAW,PITCH",
     TW_CUSTOM(options, camera, read_camera)},
    {"debug", "VIEW,...", "Any of probes, planes, wireframe, ripples, coasting and graphs",
     TW_CUSTOM(options, debug_views, read_debug_views)},
    {"no-hud", nullptr, "Hide names, scores and chat", TW_SWITCH(options, no_hud)},
    {"mute", nullptr, "Make no sound", TW_SWITCH(options, mute)},
    {"sensitivity", "X", "How fast the mouse and the stick turn the camera (default 1)",
     TW_NUMBER(options, sensitivity, 0.01, 100)},
    {"invert-look", nullptr, "Push forward to look down", TW_SWITCH(options, invert_look)},
    {},
};

enum {
    HOSTING_MODES = 1 << TW_VIEWER_MENU | 1 << TW_VIEWER_PLAY,
    CONNECTING_MODES = HOSTING_MODES | 1 << TW_VIEWER_JOIN
};

static const tw_flag_group groups[] = {
    {"Hosting", hosting_flags, 0, HOSTING_MODES},
    {"Joining", tw_join_flags, offsetof(options, connection), CONNECTING_MODES},
    {"Viewing", viewing_flags, 0, 0},
    {"A bad network, for tests", tw_network_simulator_flags, offsetof(options, connection.bad_link), CONNECTING_MODES},
    {"Output", tw_output_flags, offsetof(options, output), 0},
    {nullptr, tw_trace_flags, offsetof(options, trace), 0},
    {},
};

static const tw_program program = {"tidewire", "play on multiplayer water", commands, groups};

int main(int argc, char **argv)
{
    options parsed = {.bot_count = 5, .size = {1280, 720}, .quality = -1, .sensitivity = 1};
    tw_invocation invocation = tw_parse_command_line(&program, argc, argv, &parsed);
    tw_unset_flag_variables(&program);
    tw_log_start((tw_log_format)parsed.output.log_format, (tw_log_level)parsed.output.log_level);
    const char *target = invocation.argument_count ? invocation.arguments[0] : "sea";
    int status = tw_app_run(&parsed, (tw_viewer_mode)invocation.command, target);
    tw_log_stop();
    return status;
}
