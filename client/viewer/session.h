// One session of the viewer: on a local server, on a remote server, or in a recording. A local server and its bots are
// child processes, which exit whenever the viewer does.
#pragma once

#include "platform/file.h"
#include "platform/process.h"
#include "viewer/options.h"

typedef struct {
    tw_child process, bots;
    FILE *in_memory_key;
    tw_path key_path;
    char address[32];
    char host_token[TIDEWIRE_TOKEN_BYTES];
    char invite[400]; // empty without --listen
} tw_local_server;

// The zero value is no session.
typedef struct {
    tidewire_client *client;
    tw_local_server server;
    bool is_recording;
    double resume_speed; // of paused playback

    tidewire_status status; // as of the last advance
    bool has_scene;
    tidewire_waves waves;
} tw_viewer_session;

// `target` is a scene, an address or a file, depending on `mode`. Returns an exit status. Call tw_viewer_session_end
// even on failure.
[[nodiscard]] int tw_viewer_session_begin(tw_viewer_session *session, tw_viewer_mode mode, const char *target,
                                          const tw_viewer_options *options, tw_error *error);
// Returns false if the local server failed, for example to finish a recording.
[[nodiscard]] bool tw_viewer_session_end(tw_viewer_session *session);

// Does nothing without a local server, or if the bots are running.
void tw_viewer_session_start_bots(tw_viewer_session *session, const tw_viewer_options *options);

// Advances the view to `now`, tick by tick if `trace` is not null.
[[nodiscard]] bool tw_viewer_session_advance(tw_viewer_session *session, double now, tw_trace *trace,
                                             tw_renderer *renderer, tw_error *error);

// The current water, for a camera near `anchor`. Valid until the next call on `session`.
tw_frame_water tw_viewer_session_get_water(tw_viewer_session *session, tidewire_point anchor);

typedef struct {
    char name[48], description[96];
} tw_scene_listing;

// Queries tidewire-server for its built-in scenes. Returns their count, which is 0 if it is not installed.
int tw_list_server_scenes(tw_scene_listing *scenes, int max_count);
