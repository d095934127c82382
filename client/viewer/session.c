#include "viewer/session.h"

#include "cli/files.h"
#include "client_cli/view_trace.h"
#include "core/array.h"
#include "core/assert.h"

static const char server_program[] = "tidewire-server";
constexpr int MAX_HUMAN_PLAYERS = 64;
constexpr uint32_t HOST_TOKEN_SECONDS = 3600;

static bool start_child(tw_child *child, const char *const *arguments, bool captures_output, tw_error *error)
{
    int failure = tw_child_start(child, arguments, captures_output);
    return !failure || tw_fail(error, "cannot start %s: %s", arguments[0], strerror(failure));
}

// A local server always has a key, because the host's rights come from a token.
static bool select_key(tw_local_server *server, const tw_viewer_options *options, bool *is_public, tw_error *error)
{
    tidewire_address_info address = {.is_loopback = true};
    tidewire_error cause;
    if (options->listen_address && !tidewire_resolve_address(options->listen_address, &address, &cause))
        return tw_fail(error, "--listen: %s", cause.text);
    *is_public = options->listen_address && options->is_public;
    if (options->connection.key_file) {
        snprintf(server->key_path.text, sizeof server->key_path.text, "%s", options->connection.key_file);
        return true;
    }
    if (!address.is_loopback && !*is_public)
        return tw_get_default_key_file(&server->key_path, error);
    *is_public = options->listen_address; // as for any server on loopback
    char key[TIDEWIRE_TOKEN_BYTES];
    tidewire_generate_key(key);
    int failure = tw_file_create_in_memory(key, &server->in_memory_key, &server->key_path);
    return !failure || tw_fail(error, "cannot create a key: %s", strerror(failure));
}

static void fetch_invite(tw_local_server *server)
{
    tw_child child = {};
    const char *arguments[] = {server_program,        "invite", "--listen", server->address, "--key-file",
                               server->key_path.text, nullptr};
    if (!start_child(&child, arguments, true, nullptr))
        return;
    if (fscanf(child.output, "%399s", server->invite) == 1 && tw_file_is_terminal(stdout))
        printf("invite: %s\n", server->invite);
    tw_child_wait(&child);
}

static const char *get_log_format_flag(const tw_viewer_options *options)
{
    return options->output.log_format == TW_LOG_JSON ? "--log-format=json" : "--log-format=text";
}

static bool spawn_server(tw_local_server *server, const char *scene, const tw_viewer_options *options, bool is_public,
                         tw_error *error)
{
    char max_players[32];
    snprintf(max_players, sizeof max_players, "--max-players=%d", (int)options->bot_count + MAX_HUMAN_PLAYERS);
    const char *address = options->listen_address ? options->listen_address : "127.0.0.1:0";
    const char *log_level = options->listen_address ? "--log-level=info" : "--log-level=error";
    const char *arguments[16 + 2 * TW_MAX_FLAG_DIRECTORIES] = {
        server_program, "--listen", address, "--key-file", server->key_path.text, get_log_format_flag(options),
        max_players,    log_level};
    int count = 8;
    if (is_public)
        arguments[count++] = "--public";
    if (options->recording_path) {
        arguments[count++] = "--record";
        arguments[count++] = options->recording_path;
    }
    for (size_t i = 0; i < options->asset_directories.count; i++) {
        arguments[count++] = "--asset-dir";
        arguments[count++] = options->asset_directories.items[i];
    }
    arguments[count++] = "--";
    arguments[count] = scene;
    return start_child(&server->process, arguments, true, error);
}

// Returns an exit status. A server that rejects the scene prints the reason itself.
static int start_server(tw_local_server *server, const char *scene, const tw_viewer_options *options, tw_error *error)
{
    bool is_public = false;
    if (!select_key(server, options, &is_public, error))
        return TW_EXIT_BAD_INPUT;
    if (!spawn_server(server, scene, options, is_public, error))
        return TW_EXIT_FAILED;
    if (fscanf(server->process.output, "listening on %31s", server->address) != 1) {
        tw_fail(error, "the server did not start");
        return tw_child_stop(&server->process) == TW_EXIT_BAD_INPUT ? TW_EXIT_BAD_INPUT : TW_EXIT_FAILED;
    }
    if (options->listen_address) {
        printf("listening on %s\n", server->address);
        fetch_invite(server);
        fflush(stdout);
    }
    tidewire_address_info bound;
    if (tidewire_resolve_address(server->address, &bound, nullptr) && bound.is_wildcard)
        snprintf(server->address, sizeof server->address, "127.0.0.1:%u", bound.port);
    tidewire_error cause;
    if (tidewire_mint_token(server->key_path.text, 0, HOST_TOKEN_SECONDS, true, server->host_token, &cause))
        return TW_EXIT_OK;
    tw_fail(error, "%s", cause.text);
    return TW_EXIT_FAILED;
}

void tw_viewer_session_start_bots(tw_viewer_session *session, const tw_viewer_options *options)
{
    tw_local_server *server = &session->server;
    if (!server->process.id || server->bots.id || !options->bot_count)
        return;
    char count[32];
    snprintf(count, sizeof count, "--count=%d", (int)options->bot_count);
    const char *arguments[] = {
        "tidewire-bots",     server->address, count, "--key-file", server->key_path.text, get_log_format_flag(options),
        "--log-level=error", nullptr};
    tw_error error;
    if (!start_child(&server->bots, arguments, false, &error))
        tw_log(TW_LOG_WARNING, "bots", "%s", error.text);
}

int tw_list_server_scenes(tw_scene_listing *scenes, int max_count)
{
    tw_child child = {};
    if (!start_child(&child, (const char *[]){server_program, "scenes", nullptr}, true, nullptr))
        return 0;
    int count = 0;
    for (char line[256]; count < max_count && fgets(line, sizeof line, child.output); count++) {
        scenes[count] = (tw_scene_listing){};
        sscanf(line, "%47[^:]: %95[^\n]", scenes[count].name, scenes[count].description);
    }
    tw_child_wait(&child);
    return count;
}

int tw_viewer_session_begin(tw_viewer_session *session, tw_viewer_mode mode, const char *target,
                            const tw_viewer_options *options, tw_error *error)
{
    TW_ASSERT(!session->client && mode != TW_VIEWER_MENU);
    tidewire_options connection = options->connection;
    connection.background = true;
    connection.address = target;
    if (mode == TW_VIEWER_PLAY) {
        int status = start_server(&session->server, target, options, error);
        if (status != TW_EXIT_OK)
            return status;
        connection.address = session->server.address;
        connection.token = session->server.host_token;
        connection.key_file = nullptr;
    }
    tidewire_error cause;
    session->is_recording = mode == TW_VIEWER_WATCH;
    session->client =
        session->is_recording ? tidewire_open_recording(target, &cause) : tidewire_connect(&connection, &cause);
    if (!session->client) {
        tw_fail(error, "%s", cause.text);
        return TW_EXIT_BAD_INPUT;
    }
    session->status = tidewire_get_status(session->client);
    return TW_EXIT_OK;
}

bool tw_viewer_session_end(tw_viewer_session *session)
{
    tidewire_close(session->client);
    tw_child_stop(&session->server.bots);
    bool is_clean = tw_child_stop(&session->server.process) == TW_EXIT_OK;
    if (session->server.in_memory_key)
        fclose(session->server.in_memory_key);
    *session = (tw_viewer_session){};
    return is_clean;
}

tw_frame_water tw_viewer_session_get_water(tw_viewer_session *session, tidewire_point anchor)
{
    tidewire_get_waves(session->client, anchor.x, anchor.z, &session->waves);
    return (tw_frame_water){.moment = tidewire_get_moment(session->client),
                            .anchor = {anchor.x, anchor.z},
                            .waves = &session->waves,
                            .ripples = tidewire_get_ripples(session->client)};
}

// The gauges are read back from the GPU.
static bool trace_tick(tw_viewer_session *session, tw_trace *trace, tw_renderer *renderer, tw_error *error)
{
    tidewire_moment moment = tidewire_get_moment(session->client);
    if (!tw_trace_is_due(trace, moment.tick))
        return true;
    const tidewire_scene *scene = tidewire_get_scene(session->client);
    tw_frame_water water = tw_viewer_session_get_water(session, moment.point_of_view);
    double *heights = TW_NEW(double, scene->gauge_count + 1);
    bool has_heights = !scene->gauge_count || tw_renderer_read_gauges(renderer, scene, &water, heights, error);
    if (has_heights)
        tw_trace_view_with_gauges(trace, session->client, heights);
    free(heights);
    return has_heights;
}

bool tw_viewer_session_advance(tw_viewer_session *session, double now, tw_trace *trace, tw_renderer *renderer,
                               tw_error *error)
{
    TW_ASSERT(session->client);
    while (trace && tidewire_advance_tick(session->client, now))
        if (!trace_tick(session, trace, renderer, error))
            return false;
    session->has_scene = tidewire_advance(session->client, now);
    session->status = tidewire_get_status(session->client);
    if (session->status.state != TIDEWIRE_CLOSED && tw_child_has_exited(&session->server.process)) {
        session->status.state = TIDEWIRE_CLOSED;
        snprintf(session->status.text, sizeof session->status.text, "your server has stopped");
    }
    return true;
}
