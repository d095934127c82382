#include "app/admin.h"
#include "assets/scene_loader.h"
#include "platform/clock.h"
#include "platform/file.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

#define MATCH_BY_PREFIX "--match-by=" // of an optional word before the action

constexpr int MAX_REQUEST_WORDS = 64;
constexpr size_t MAX_REQUEST_SIZE = 8192;
constexpr double SERVER_TIMEOUT_SECONDS = 2;
constexpr double REPLY_POLL_SECONDS = 0.002;
constexpr double ACCEPT_RETRY_SECONDS = 0.05;

typedef struct {
    const struct admin_action *action;
    const char *words[MAX_REQUEST_WORDS + 1]; // the action, its arguments, and nullptr
    const char *match_by;                     // see tw_server_options
    tw_level level;                           // of `scene`: the new level, and afterwards the previous one
} admin_request;

static json_t *create_json_text(const char *text)
{
    char escaped[2048];
    return json_string(tw_escape_text(text, escaped, sizeof escaped));
}

static json_t *show_status(admin_request *, tw_running_server *server, tw_error *)
{
    const tw_health *health = &server->health;
    const tw_world *world = tw_server_session_get_world(&server->session);
    json_t *status = json_pack(
        "{sssosssssosisisbsbso}", "version", TW_VERSION, "scene", create_json_text(world->scene->name), "game",
        world->scene->game, "address", tw_address_format(tw_net_server_get_address(server->network)).text, "seconds",
        tw_json_from_rounded(tw_get_monotonic_time() - server->start_time, 1), "players", (int)health->game.players,
        "max_players", (int)health->max_players, "draining", health->is_draining, "overloaded",
        health->pacer.is_overloaded, "significant_height",
        tw_json_from_rounded(tw_waves_get_significant_height(tw_weather_get_waves(&world->weather, UINT64_MAX)), 3));
    static const char *const recorder_states[] = {[TW_RECORDER_OFF] = "off",
                                                  [TW_RECORDER_ON] = "on",
                                                  [TW_RECORDER_BEHIND] = "behind",
                                                  [TW_RECORDER_FAILED] = "failed"};
    const char *trace_state = health->has_trace_failed                 ? "failed"
                              : tw_get_session_trace(&server->session) ? "on"
                                                                       : "off";
    json_object_update_new(
        status, json_pack("{ssss}", "recording", recorder_states[health->recorder_state], "trace", trace_state));
    json_object_update_new(status, tw_running_server_create_report(server));
    return status;
}

static json_t *list_players(admin_request *, tw_running_server *server, tw_error *)
{
    const tw_game_state *game_state = tw_match_get_game_state(server->session.level.match);
    json_t *players = json_array();
    tw_game_server_player player;
    for (uint32_t index = 0; index < server->health.max_players; index++)
        if (tw_game_server_find_player(server->game_server, index, &player))
            json_array_append_new(
                players, json_pack("{sIsssbsosisbss}", "player", (json_int_t)player.link.join_number, "address",
                                   tw_address_format(player.link.address).text, "connected", player.link.is_connected,
                                   "ping_ms", tw_json_from_rounded(player.link.stats.round_trip * 1e3, 1), "score",
                                   index < game_state->players.count ? game_state->players.items[index].score : 0,
                                   "host", player.is_host, "name", player.name));
    return json_pack("{so}", "players", players);
}

// Finds the peer index of the only player whose join number or name is the request's first argument.
static bool find_player(const tw_running_server *server, const admin_request *request, uint32_t *result,
                        tw_error *error)
{
    const char *identifier = request->words[1];
    bool is_name = !request->match_by || strcmp(request->match_by, "name") == 0;
    int64_t number;
    bool is_number = (!request->match_by || !is_name) && tw_parse_integer(identifier, 0, INT64_MAX, &number, nullptr);
    uint32_t match_count = 0;
    tw_game_server_player player;
    for (uint32_t index = 0; index < server->health.max_players; index++)
        if (tw_game_server_find_player(server->game_server, index, &player) &&
            ((is_number && player.link.join_number == (uint64_t)number) ||
             (is_name && strcmp(player.name, identifier) == 0))) {
            *result = index;
            match_count++;
        }
    if (match_count == 1)
        return true;
    if (match_count == 0 && (is_number || !is_name))
        return tw_fail(error, "there is no player %s", identifier);
    return tw_fail(error, "%u players match \"%s\": give a number from `players`%s", match_count, identifier,
                   is_number ? ", with --match-by number" : "");
}

static json_t *remove_player(admin_request *request, tw_running_server *server, tw_error *error)
{
    uint32_t index = 0;
    if (!find_player(server, request, &index, error))
        return nullptr;
    bool is_ban = strcmp(request->words[0], "ban") == 0;
    char reason[TW_NET_MAX_TEXT_LENGTH + 1];
    snprintf(reason, sizeof reason, "%s%s", tw_reason_get_text(is_ban ? TW_REASON_BANNED : TW_REASON_KICKED),
             request->words[2] ? ":" : "");
    for (const char *const *word = request->words + 2; *word; word++) {
        size_t length = strlen(reason);
        snprintf(reason + length, sizeof reason - length, " %s", *word);
    }
    if (is_ban)
        tw_net_server_ban_peer(server->network, index, reason);
    else
        tw_net_server_close_peer(server->network, index, TW_REASON_KICKED, reason);
    return json_pack("{sI}", is_ban ? "banned" : "kicked",
                     (json_int_t)tw_net_server_get_peer(server->network, index).join_number);
}

static json_t *clear_bans(admin_request *, tw_running_server *server, tw_error *)
{
    tw_net_server_clear_bans(server->network);
    return json_pack("{si}", "bans", 0);
}

static bool read_weather(const char *const *words, tw_command *command, tw_error *error)
{
    tw_sea_state *sea = &command->weather.sea;
    double wind = 0, direction = NAN;
    const struct {
        const char *name;
        double *value, min, max;
    } keys[] = {{"height=", &sea->height, 0.01, 20},        {"period=", &sea->period, 1, 30},
                {"direction=", &direction, -360, 360},      {"wind=", &wind, 1, 30},
                {"scale=", &command->weather.scale, 0, 10}, {"seconds=", &command->weather.seconds, 0, 3600}};
    for (; *words; words++) {
        size_t key = 0;
        while (key < TW_COUNT(keys) && strncmp(*words, keys[key].name, strlen(keys[key].name)) != 0)
            key++;
        if (key == TW_COUNT(keys))
            return tw_fail(error, "\"%s\": expected height=, period=, direction=, wind=, scale= or seconds=", *words);
        if (!tw_parse_number(*words + strlen(keys[key].name), keys[key].min, keys[key].max, keys[key].value, error))
            return tw_fail(error, "\"%s\": %s", *words, error->text);
    }
    if (wind > 0 && (sea->height > 0 || sea->period > 0))
        return tw_fail(error, "wind= sets the height and the period, so give it or them");
    if (wind == 0 && sea->height == 0)
        return (sea->period == 0 && isnan(direction)) || tw_fail(error, "period= and direction= need height= or wind=");
    sea->direction = isnan(direction) ? 0 : direction;
    // The height of a fully developed sea is proportional to the square of the wind speed.
    tw_sea_state developed = tw_sea_from_wind(wind > 0 ? wind : 10 * sqrt(sea->height / tw_sea_from_wind(10).height));
    if (wind > 0) {
        sea->height = developed.height;
        sea->peakedness = developed.peakedness;
    }
    if (sea->period == 0)
        sea->period = fmax(developed.period, 1);
    return true;
}

static json_t *change_weather(admin_request *request, tw_running_server *server, tw_error *error)
{
    tw_command command = {.type = TW_COMMAND_WEATHER, .weather = {.sea.seed = 1, .scale = 1, .seconds = 10}};
    if (!read_weather(request->words + 1, &command, error) ||
        !tw_match_check_weather(server->session.level.match, &command, error))
        return nullptr;
    server->weather = command;
    server->has_weather = true;
    return json_pack("{ssso}", "weather", "changing", "seconds", tw_json_from_rounded(command.weather.seconds, 3));
}

static json_t *change_scene(admin_request *request, tw_running_server *server, tw_error *error)
{
    if (!tw_game_server_change_match(server->game_server, request->level.match, error))
        return nullptr;
    tw_server_session_swap_level(&server->session, &request->level);
    return json_pack("{so}", "scene", create_json_text(server->session.level.scene->name));
}

static json_t *set_draining(admin_request *request, tw_running_server *server, tw_error *error)
{
    if (request->words[1] && strcmp(request->words[1], "cancel") != 0) {
        tw_fail(error, "expected drain, or drain cancel");
        return nullptr;
    }
    server->health.is_draining = !request->words[1];
    tw_net_server_set_refusal_reason(server->network, server->health.is_draining ? TW_REASON_DRAINING : TW_REASON_NONE);
    return json_pack("{sbsi}", "draining", server->health.is_draining, "players", (int)server->health.game.players);
}

typedef struct admin_action {
    const char *name, *arguments;
    int min_arguments, max_arguments;
    json_t *(*run)(admin_request *request, tw_running_server *server, tw_error *error); // nullptr on failure
} admin_action;

static const admin_action actions[] = {
    {"status", "", 0, 0, show_status},
    {"players", "", 0, 0, list_players},
    {"kick", " PLAYER [REASON]", 1, MAX_REQUEST_WORDS - 1, remove_player},
    {"ban", " PLAYER [REASON]", 1, MAX_REQUEST_WORDS - 1, remove_player},
    {"unban", "", 0, 0, clear_bans},
    {"weather", " [height=M period=S direction=DEGREES | wind=M/S] [scale=X] [seconds=S]", 1, 6, change_weather},
    {"scene", " SCENE", 1, 1, change_scene},
    {"drain", " [cancel]", 0, 1, set_draining},
};

// The part of a request that can block.
static bool prepare_request(admin_request *request, const tw_server_options *options, tw_error *error)
{
    const admin_action *action = actions;
    while (action < actions + TW_COUNT(actions) && strcmp(action->name, request->words[0]) != 0)
        action++;
    if (action == actions + TW_COUNT(actions))
        return tw_fail(error,
                       "unknown action \"%s\": expected status, players, kick, ban, unban, weather, scene or drain",
                       request->words[0]);
    if (!request->words[action->min_arguments] || request->words[action->max_arguments + 1])
        return tw_fail(error, "expected %s%s", action->name, action->arguments);
    request->action = action;
    return action->run != change_scene || tw_load_level(&request->level, request->words[1], options, error);
}

struct tw_admin {
    const tw_server_options *options;
    tw_path path;
    tw_file_info socket_file;
    tw_socket listener;
    tw_thread thread;
    atomic_bool is_stopping;

    // While `is_pending` is set, the tick thread owns the rest.
    atomic_bool is_pending;
    tw_socket peer;
    admin_request request;
    json_t *reply;
    tw_error error;
};

static bool get_socket_path(const tw_server_options *options, tw_path *path, tw_error *error)
{
    if (options->admin_socket)
        return (size_t)snprintf(path->text, sizeof path->text, "%s", options->admin_socket) <=
                   TW_LOCAL_SOCKET_MAX_PATH_LENGTH ||
               tw_fail(error, "--admin-socket: a socket's path has at most %zu bytes", TW_LOCAL_SOCKET_MAX_PATH_LENGTH);
    char directory[64];
    int status = tw_local_socket_create_directory("tidewire", directory, sizeof directory);
    if (status == EPERM)
        return tw_fail(error, "%s is not a private directory of this user (give --admin-socket)", directory);
    if (status != 0)
        return tw_fail(error, "cannot create %s: %s (give --admin-socket)", directory, strerror(status));
    snprintf(path->text, sizeof path->text, "%s/%u.sock", directory, options->listen.port);
    return true;
}

static bool read_request(tw_socket peer, char *bytes, admin_request *request, tw_error *error)
{
    if (!tw_local_socket_is_peer_trusted(peer))
        return tw_fail(error, "only the server's user and root may use the admin socket");
    size_t size = tw_stream_read(peer, bytes, MAX_REQUEST_SIZE);
    if (size == 0 || size == MAX_REQUEST_SIZE || bytes[size - 1])
        return tw_fail(error, "the request is empty, incomplete or too long");
    int count = 0;
    for (const char *word = bytes; word < bytes + size; word += strlen(word) + 1) {
        if (count == MAX_REQUEST_WORDS)
            return tw_fail(error, "the request has more than %d words", MAX_REQUEST_WORDS);
        if (word == bytes && strncmp(word, MATCH_BY_PREFIX, strlen(MATCH_BY_PREFIX)) == 0)
            request->match_by = word + strlen(MATCH_BY_PREFIX);
        else
            request->words[count++] = word;
    }
    return count > 0 || tw_fail(error, "the request has no action");
}

// Returns false if the server stopped first.
static bool wait_for_tick_thread(tw_admin *admin)
{
    admin->is_pending = true;
    while (admin->is_pending && !admin->is_stopping)
        tw_sleep_until(tw_get_monotonic_time() + REPLY_POLL_SECONDS);
    return !atomic_exchange(&admin->is_pending, false);
}

static void serve_connection(tw_admin *admin, tw_socket peer)
{
    char bytes[MAX_REQUEST_SIZE];
    admin->request = (admin_request){};
    admin->peer = peer;
    admin->reply = nullptr;
    if (read_request(peer, bytes, &admin->request, &admin->error) &&
        prepare_request(&admin->request, admin->options, &admin->error) && !wait_for_tick_thread(admin))
        tw_fail(&admin->error, "the server is stopping");
    if (!admin->reply)
        admin->reply = json_pack("{so}", "error", create_json_text(admin->error.text));
    char *text = json_dumps(admin->reply, JSON_COMPACT);
    tw_stream_write(peer, text, strlen(text));
    tw_socket_close(peer);
    free(text);
    json_decref(admin->reply);
    tw_level_destroy(&admin->request.level);
}

static void *accept_connections(void *context)
{
    tw_admin *admin = context;
    while (!admin->is_stopping) {
        tw_socket peer;
        if (tw_local_socket_accept(admin->listener, SERVER_TIMEOUT_SECONDS, &peer) == 0)
            serve_connection(admin, peer);
        else if (!admin->is_stopping)
            tw_sleep_until(tw_get_monotonic_time() + ACCEPT_RETRY_SECONDS);
    }
    return nullptr;
}

static bool open_socket(tw_admin *admin, tw_error *error)
{
    if (!get_socket_path(admin->options, &admin->path, error))
        return false;
    int status = tw_local_socket_listen(admin->path.text, &admin->listener);
    if (status == 0) {
        status = tw_path_get_info(admin->path.text, &admin->socket_file);
        if (status != 0)
            tw_socket_close(admin->listener);
    }
    return status == 0 || tw_fail(error, "cannot create the admin socket %s: %s", admin->path.text, strerror(status));
}

bool tw_admin_start(tw_admin **result, const tw_server_options *options, tw_error *error)
{
    *result = nullptr;
    if (!options->admin_socket && !options->listen.port)
        return true;
    tw_admin *admin = TW_NEW(tw_admin, 1);
    admin->options = options;
    if (!open_socket(admin, error)) {
        free(admin);
        if (!options->admin_socket)
            tw_log(TW_LOG_WARNING, "admin", "serving without an admin socket: %s", error->text);
        return !options->admin_socket;
    }
    *result = admin;
    int status = tw_thread_start(&admin->thread, accept_connections, admin);
    return status == 0 || tw_fail(error, "cannot start the admin thread: %s", strerror(status));
}

void tw_admin_stop(tw_admin *admin)
{
    if (!admin)
        return;
    admin->is_stopping = true;
    // Another server may have taken the path since. The open listener keeps this one's inode from being reused.
    tw_file_info current;
    bool is_own_file = tw_path_get_info(admin->path.text, &current) == 0 &&
                       current.device == admin->socket_file.device && current.inode == admin->socket_file.inode;
    tw_local_socket_stop_listening(admin->listener, is_own_file ? admin->path.text : nullptr);
    tw_thread_join(&admin->thread);
    tw_socket_close(admin->listener);
    free(admin);
}

void tw_admin_poll(tw_admin *admin, tw_running_server *server)
{
    if (!admin || !admin->is_pending)
        return;
    const admin_action *action = admin->request.action;
    if (tw_stream_write(admin->peer, " ", 1)) { // the first write to this socket, so it cannot block
        admin->reply = action->run(&admin->request, server, &admin->error);
    } else {
        tw_fail(&admin->error, "%s was not executed, because its client had timed out or exited", action->name);
        tw_log(TW_LOG_WARNING, "admin", "%s", admin->error.text);
    }
    if (admin->reply && action->run != show_status && action->run != list_players)
        tw_log(TW_LOG_INFO, "admin", "%s %s", action->name, admin->request.words[1] ? admin->request.words[1] : "");
    admin->is_pending = false;
}

static void send_request(tw_socket socket, const char *match_by, const tw_invocation *invocation)
{
    if (match_by) {
        tw_stream_write(socket, MATCH_BY_PREFIX, strlen(MATCH_BY_PREFIX));
        tw_stream_write(socket, match_by, strlen(match_by) + 1);
    }
    tw_path directory;
    for (int i = 0; i < invocation->argument_count; i++) {
        const char *word = invocation->arguments[i];
        // The server has another working directory, so a scene's path is made absolute.
        bool is_scene = i == 1 && strcmp(invocation->arguments[0], "scene") == 0;
        if (is_scene && *word != '/' && !tw_scene_get_built_in_text(word) &&
            tw_get_current_directory(&directory) == 0) {
            tw_stream_write(socket, directory.text, strlen(directory.text));
            tw_stream_write(socket, "/", 1);
        }
        tw_stream_write(socket, word, strlen(word) + 1);
    }
    tw_stream_close_output(socket);
}

// Reads until the stream ends or times out.
static void read_reply(tw_socket socket, tw_bytes *reply)
{
    char chunk[4096];
    for (size_t size = sizeof chunk; size == sizeof chunk;) {
        size = tw_stream_read(socket, chunk, sizeof chunk);
        if (size > 0)
            tw_bytes_append(reply, chunk, size);
    }
}

int tw_run_admin_client(const tw_server_options *options, const tw_invocation *invocation)
{
    tw_error error;
    tw_path path;
    tw_socket socket;
    if (!get_socket_path(options, &path, &error))
        return tw_report_error(TW_EXIT_BAD_INPUT, "%s", error.text);
    int status = tw_local_socket_connect(path.text, options->admin_timeout, &socket);
    if (status != 0)
        return tw_report_error(TW_EXIT_FAILED, "no server answers at %s: %s (give its --admin-socket or --listen)",
                               path.text, strerror(status));
    send_request(socket, options->match_by, invocation);
    tw_bytes text = {};
    read_reply(socket, &text);
    tw_stream_close_input(socket);
    read_reply(socket, &text);
    tw_socket_close(socket);
    if (text.count == 0)
        return tw_report_error(TW_EXIT_FAILED, "the server at %s did not reply: the action is cancelled", path.text);
    json_t *reply = json_loadb((const char *)text.items, text.count, 0, nullptr);
    free(text.items);
    if (!reply)
        return tw_report_error(TW_EXIT_FAILED, "the server at %s began the action but did not report its result",
                               path.text);
    const char *message = json_string_value(json_object_get(reply, "error"));
    if (!message)
        return tw_print_report(reply, options->output.json);
    tw_report_error(TW_EXIT_BAD_INPUT, "%s", message);
    json_decref(reply);
    return TW_EXIT_BAD_INPUT;
}
