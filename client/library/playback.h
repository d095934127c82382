// Plays a recording into a view, on one timeline across all of its levels.
#pragma once

#include "client/view.h"
#include "recording/reader.h"

typedef struct {
    tw_view *view;
    tw_recording *recording;
    tw_recording_level_array levels;
    tw_recording_reader reader; // its `error` is set once the file proves to be corrupt

    double speed, length_ticks, target_ticks;
    double last_update_time;
    bool needs_seek;
} tw_playback;

// Reads the first frame into `view`, so that an unplayable recording fails here. `view` must outlive the playback.
[[nodiscard]] tw_playback *tw_playback_open(const char *path, tw_view *view, tw_error *error);
void tw_playback_close(tw_playback *playback);

// As tw_view_advance. `point_of_view` may be null.
bool tw_playback_advance(tw_playback *playback, double now, const tw_point *point_of_view, bool is_single_tick);

// The counterpart of tw_view_add_live_bodies.
void tw_playback_add_bodies(const tw_playback *playback);
