// A client's ripples. Given every splash that arrives, in any order, however late and however often, it reproduces the
// server's field round the viewpoint. Joining, packet loss and a moving window all reduce to late splashes, which it
// replays in a scratch field and adds in.
//
// It only stores splashes until a field is requested, so a client that requests none does no stepping.
#pragma once

#include "water/ripples.h"

// The field is correct for this many metres each way from the viewpoint.
constexpr double TW_RIPPLE_WINDOW = 32.0;

// The server covers this much more, so that water is already correct when it enters the window.
constexpr double TW_RIPPLE_WINDOW_MARGIN = 12.0;

constexpr int TW_MAX_WINDOW_SPLASHES = 1 << 17;

typedef struct tw_ripple_window tw_ripple_window;

// `walls` may be nullptr, and must outlive the window. A new scene, or a jump back in time, needs a new window.
tw_ripple_window *tw_ripple_window_create(tw_ripple_settings settings, const tw_ripple_walls *walls, tw_simd simd);
void tw_ripple_window_destroy(tw_ripple_window *window);

// Returns whether it kept the splash: not if it has it already, if it is not valid, or if the window is full.
bool tw_ripple_window_add(tw_ripple_window *window, const tw_splash *splash);

// The field at `tick`, correct round (x, z), until the next call. An earlier tick than the last costs a replay.
const tw_ripples *tw_ripple_window_get_field(tw_ripple_window *window, tw_tick tick, double x, double z);

// For a second copy of the field that is stepped elsewhere, such as on a GPU.
typedef struct {
    bool is_restart;           // flatten the copy first
    uint32_t step_count;       // then step it this often
    const tw_ripples *patch;   // then add this
    const tw_splash *splashes; // that the patch is made of
    uint32_t splash_count;
} tw_ripple_update;

// The update that brings that copy to `tick`. It is valid until the next call on the window.
tw_ripple_update tw_ripple_window_get_update(tw_ripple_window *window, tw_tick tick, double x, double z);
// Makes the next update a restart.
void tw_ripple_window_request_restart(tw_ripple_window *window);

tw_ripple_settings tw_ripple_window_get_settings(const tw_ripple_window *window);
const tw_ripple_walls *tw_ripple_window_get_walls(const tw_ripple_window *window);
