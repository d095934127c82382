// A simulation and its recording, across changes of level. Serving, `simulate` and `replay` each run one.
#pragma once

#include "server/recorder.h"

// A scene and the match on it.
typedef struct {
    tw_scene *scene;
    tw_match *match;
} tw_level;

// Takes ownership of `scene`. If that is nullptr, as after a failed load, it returns false and leaves `error`
// unchanged.
[[nodiscard]] bool tw_level_create(tw_level *level, tw_scene *scene, tw_world_options options, tw_error *error);
void tw_level_destroy(tw_level *level);

// Zero it, set `level` and any of the next four members, then call tw_server_session_begin.
typedef struct {
    tw_level level;
    tw_recorder *recorder;
    tw_reporter reporter;
    void (*on_tick)(void *context, const tw_world *world); // at tick 0 of each level and after each step
    void *context;
    uint64_t tick_count, previous_level_points;
} tw_server_session;

void tw_server_session_begin(tw_server_session *session);
void tw_server_session_step(tw_server_session *session, const tw_command *commands, size_t count);
// Continues in `level`, and stores the previous level there.
void tw_server_session_swap_level(tw_server_session *session, tw_level *level);
// Closes the recorder and destroys the level. Fails if the recording is incomplete.
[[nodiscard]] bool tw_server_session_close(tw_server_session *session, tw_error *error);

static inline tw_world *tw_server_session_get_world(const tw_server_session *session)
{
    return tw_match_get_world(session->level.match);
}
