// The options and commands of tidewire-server. Each command returns the exit status.
#pragma once

#include "assets/scene_loader.h"
#include "cli/shared_flags.h"
#include "net/address.h"
#include "server/session.h"

#define TW_DEFAULT_SCENE "sea"

typedef struct {
    const char *scene;
    tw_directory_list asset_directories;
    int64_t threads;
    int simd; // a tw_simd
    int64_t ticks;

    tw_address listen;
    const char *key_file;
    bool is_public;
    int64_t max_players;
    double budget_kbit, interest;
    double seconds, stop_when_empty, stall_timeout; // 0 for never
    const char *metrics;
    const char *admin_socket;
    double admin_timeout;
    const char *match_by; // "number", "name", or nullptr for either

    int64_t token_count, token_lifetime, token_player;
    bool token_is_host;

    const char *record;
    tw_trace_options trace;
    tw_output_options output;
} tw_server_options;

static inline tw_world_options tw_get_world_options(const tw_server_options *options)
{
    return (tw_world_options){(tw_simd)options->simd, (int)options->threads};
}

// `scene` is a path or the name of a built-in scene.
[[nodiscard]] static inline bool tw_load_level(tw_level *level, const char *scene, const tw_server_options *options,
                                               tw_error *error)
{
    tw_asset_directories directories = {options->asset_directories.items, options->asset_directories.count};
    return tw_level_create(level, tw_scene_load_with_assets(scene, directories, error), tw_get_world_options(options),
                           error);
}

typedef int tw_server_command(const tw_server_options *options, const tw_invocation *invocation);

tw_server_command tw_run_server, tw_run_simulation, tw_run_replay, tw_check_scene, tw_list_scenes, tw_print_invite,
    tw_print_tokens, tw_run_admin_client;
