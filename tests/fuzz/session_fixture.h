// A match and its client sessions with no network, for the fuzzers of both directions of the protocol.
#pragma once

#include <stdio.h>

#include "assets/scene_loader.h"
#include "games/games.h"
#include "server/client_session.h"

typedef void fixture_send_function(void *context, uint32_t player, tw_span message);

static inline tw_scene *fixture_parse_scene(const char *text)
{
    tw_error error;
    tw_scene *scene = tw_scene_parse(text, &error);
    if (!scene) {
        fprintf(stderr, "%s\n", error.text);
        abort();
    }
    return scene;
}

static inline tw_match *fixture_create_match(tw_session_context *shared, const tw_scene *scene,
                                             fixture_send_function *send, void *context)
{
    tw_match *match = tw_match_create(tw_built_in_games, scene, (tw_world_options){tw_simd_get_best(), 1}, nullptr);
    *shared = (tw_session_context){.messages = {.send = send, .context = context},
                                   .replication = {.budget = 256000, .grid.radius = 60},
                                   .builder = {.send = send, .context = context}};
    if (!match || !tw_session_context_set_match(shared, match, SIZE_MAX, nullptr))
        abort();
    return match;
}

static inline tw_client_session *fixture_create_session(uint32_t player)
{
    tw_bytes hello = {};
    tw_codec codec = tw_begin_message(&hello, TW_MESSAGE_HELLO);
    tw_code_hello(&codec, &(tw_hello){"a", .is_witness = true});
    tw_client_session *session = tw_client_session_create(player, tw_span_from_bytes(hello), player == 0);
    free(hello.items);
    return session;
}

// One tick of the server. `sessions` may hold null pointers.
static inline void fixture_step(tw_session_context *shared, tw_match *match, tw_client_session **sessions,
                                uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (sessions[i])
            tw_client_session_add_commands(sessions[i], shared);
    tw_match_step(match, shared->commands.items, shared->commands.count);
    shared->commands.count = 0;
    tw_session_context_update(shared, count);
    for (size_t i = tw_session_context_get_tick(shared) % TW_SNAPSHOT_TICKS; i < count; i += TW_SNAPSHOT_TICKS)
        if (sessions[i] && tw_client_session_prepare(sessions[i], shared, 0, 0) && sessions[i]->is_snapshot_due)
            tw_snapshot_build(&shared->builder, &shared->replication, &sessions[i]->client);
}

// Consumes up to `max_size` bytes from the start of `script`.
static inline tw_span script_read_bytes(tw_span *script, size_t max_size)
{
    tw_span bytes = {script->data, TW_MIN(max_size, script->size)};
    *script = (tw_span){script->data + bytes.size, script->size - bytes.size};
    return bytes;
}

static inline uint8_t script_read_byte(tw_span *script)
{
    tw_span bytes = script_read_bytes(script, 1);
    return bytes.size ? bytes.data[0] : 0;
}
