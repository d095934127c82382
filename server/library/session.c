#include "server/session.h"

#include "core/assert.h"
#include "games/games.h"

#include <inttypes.h>

bool tw_level_create(tw_level *level, tw_scene *scene, tw_world_options options, tw_error *error)
{
    *level = (tw_level){scene, scene ? tw_match_create(tw_built_in_games, scene, options, error) : nullptr};
    if (!level->match)
        tw_level_destroy(level);
    return level->match;
}

void tw_level_destroy(tw_level *level)
{
    if (level->match)
        tw_match_destroy(level->match);
    if (level->scene)
        tw_scene_destroy(level->scene);
    *level = (tw_level){};
}

void tw_server_session_begin(tw_server_session *session)
{
    TW_ASSERT(session->level.match);
    tw_recorder_set_reporter(session->recorder, session->reporter);
    tw_recorder_begin_level(session->recorder, session->level.match);
    if (session->on_tick)
        session->on_tick(session->context, tw_server_session_get_world(session));
}

void tw_server_session_step(tw_server_session *session, const tw_command *commands, size_t count)
{
    tw_match_step(session->level.match, commands, count);
    session->tick_count++;
    const tw_world *world = tw_server_session_get_world(session);
    if (world->reset_bodies.count && session->reporter.report) {
        char text[128];
        snprintf(text, sizeof text,
                 "%u bodies had an invalid state at tick %" PRIu64 " and were reset; the first is %u",
                 world->reset_bodies.count, world->tick, world->reset_bodies.items[0]);
        session->reporter.report(session->reporter.context, false, "reset", text);
    }
    tw_recorder_record_tick(session->recorder, commands, count);
    if (session->on_tick)
        session->on_tick(session->context, world);
}

void tw_server_session_swap_level(tw_server_session *session, tw_level *level)
{
    tw_level previous = session->level;
    session->previous_level_points += tw_match_get_total_points(previous.match);
    session->level = *level;
    *level = previous;
    tw_server_session_begin(session);
}

bool tw_server_session_close(tw_server_session *session, tw_error *error)
{
    bool is_complete = tw_recorder_close(session->recorder, error);
    session->recorder = nullptr;
    tw_level_destroy(&session->level);
    return is_complete;
}
