// The viewer's command-line options.
#pragma once

#include "cli/shared_flags.h"
#include "viewer/camera.h"

typedef struct {
    int width, height;
} tw_size;

typedef struct {
    tidewire_options connection;

    int64_t bot_count;
    const char *listen_address, *recording_path;
    bool is_public;
    tw_directory_list asset_directories;

    double seconds; // 0 for no limit
    bool offscreen, full_screen, no_hud, mute, invert_look;
    tw_size size;
    int quality; // a tw_quality, or -1 to select one for the device
    double max_fps, sensitivity;
    tw_camera_controller camera;
    unsigned debug_views; // tw_debug_view, and TW_DEBUG_GRAPHS
    const char *screenshot_path;

    tw_trace_options trace;
    tw_output_options output;
} tw_viewer_options;

// A debug view that the HUD draws, not the renderer.
constexpr unsigned TW_DEBUG_GRAPHS = 1 << 15;

typedef enum { TW_VIEWER_MENU, TW_VIEWER_PLAY, TW_VIEWER_JOIN, TW_VIEWER_WATCH } tw_viewer_mode;
