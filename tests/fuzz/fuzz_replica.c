// Fuzzes the messages that a server sends to a client. It captures a real server's messages first, so its seeds do not
// depend on the protocol. The input selects a capture and edits it: each edit is an action, a message index, an offset,
// a length and that many bytes. The client then receives the result, and every function of the view is called.
#include "client/client.h"
#include "session_fixture.h"

#include <string.h>

enum { OVERWRITE, INSERT, ERASE, SWAP, PAUSE, ACTION_COUNT };
constexpr int MAX_MESSAGES = 48;
constexpr int MAX_EDITS = 8;
constexpr int TICK_COUNT = 54;

static const char *const scenes[] = {
    "{spawn_radius: 0.1, gauges: [[1, 1]], water: {waves: [{length: 9, amplitude: 0.1}], ripples: {cell: 1}},"
    " splashes: [{time: 0.1, position: [1, 0], radius: 2, depth: 0.1}], weather: [{time: 0.2, scale: 2}],"
    " bodies: [{size: [6, 1, 6]}, {position: [40, 0, 0], float: probes}, {position: [0, 0, 9], float: point}]}",
    "{game: koi, kinds: {food: {ghost: true}},"
    " water: {cartoon: {height: 0.1}, basin: {size: [20, 20], depth: 2}, ripples: {cell: 1}},"
    " meshes: {rock: [{shape: convex, points: [[0, -1, 0], [2, -1, 0], [0, -1, 2], [0, 1, 0]]}]},"
    " bodies: [{mesh: rock, fixed: true, position: [1, 0, 1]}, {mesh: rock, position: [-7, 0, -7]}]}",
};

typedef struct {
    tw_bytes messages[MAX_MESSAGES];
    double times[MAX_MESSAGES];
    uint32_t count;
} message_capture;

typedef struct {
    message_capture *capture;
    tw_server_connection connection;
    double now;
} capture_context;

static void capture_message(void *context, uint32_t player, tw_span message)
{
    capture_context *state = context;
    message_capture *capture = state->capture;
    if (player != 0 || capture->count == MAX_MESSAGES)
        return;
    tw_bytes_append(&capture->messages[capture->count], message.data, message.size);
    capture->times[capture->count++] = state->now;
    tw_server_connection_receive(&state->connection, message, state->now);
}

static void capture_server(message_capture *capture, const char *text)
{
    capture_context state = {capture, {.is_light = true}, 0};
    tw_scene *scene = fixture_parse_scene(text);
    tw_session_context session_context;
    tw_match *match = fixture_create_match(&session_context, scene, capture_message, &state);
    tw_client_session *sessions[] = {fixture_create_session(0), fixture_create_session(1)};
    tw_bytes input = {};
    for (int tick = 0; tick < TICK_COUNT; tick++) {
        state.now = tick / 60.0;
        fixture_step(&session_context, match, sessions, TW_COUNT(sessions));
        tw_server_connection_update(&state.connection, state.now);
        if (tw_server_connection_write_input(&state.connection, state.now, &input))
            tw_client_session_receive_packet(sessions[0], &session_context, tw_span_from_bytes(input));
    }
    free(input.items);
    for (size_t i = 0; i < TW_COUNT(sessions); i++)
        tw_client_session_destroy(sessions[i], &session_context);
    tw_session_context_clear(&session_context);
    tw_match_destroy(match);
    tw_scene_destroy(scene);
}

static void apply_edit(message_capture *capture, tw_span *script)
{
    uint8_t action = script_read_byte(script) % ACTION_COUNT;
    uint32_t index = script_read_byte(script) % capture->count;
    tw_bytes *message = &capture->messages[index], old = *message;
    size_t offset = script_read_byte(script);
    offset = (offset + 256 * (size_t)script_read_byte(script)) % (message->count + 1);
    tw_span bytes = script_read_bytes(script, script_read_byte(script) % 32);
    if (action == SWAP) {
        *message = capture->messages[offset % capture->count];
        capture->messages[offset % capture->count] = old;
    } else if (action == PAUSE) {
        for (; index < capture->count; index++)
            capture->times[index] += (double)bytes.size / 8;
    } else {
        size_t rest = TW_MIN(old.count, offset + (action == INSERT ? 0 : bytes.size));
        *message = (tw_bytes){};
        tw_bytes_append(message, old.items, offset);
        tw_bytes_append(message, bytes.data, action == ERASE ? 0 : bytes.size);
        if (rest < old.count)
            tw_bytes_append(message, old.items + rest, old.count - rest);
        free(old.items);
    }
}

static void require_true(bool condition)
{
    if (!condition)
        abort();
}

static void check_view(tidewire_client *client)
{
    const tidewire_scene *scene = tidewire_get_scene(client);
    tidewire_moment moment = tidewire_get_moment(client);
    tidewire_bodies bodies = tidewire_get_bodies(client);
    for (uint32_t i = 0; i < bodies.count; i++) {
        const tidewire_body *body = &bodies.items[i];
        require_true(body->kind < scene->kind_count && (i == 0 || body[-1].id < body->id));
        require_true(body->gait < TIDEWIRE_GAIT_COUNT && body->action < TIDEWIRE_ACTION_COUNT);
        require_true(isfinite(body->position.x + body->position.y + body->position.z + body->rotation.w));
    }
    for (uint32_t i = 0; i < scene->kind_count; i++)
        require_true(scene->kinds[i].shape != TIDEWIRE_MESH || scene->kinds[i].mesh < scene->mesh_count);
    require_true(isfinite(tidewire_water_at(client, moment.point_of_view.x, moment.point_of_view.z).height));
    tidewire_waves waves;
    tidewire_get_waves(client, moment.point_of_view.x, moment.point_of_view.z, &waves);
    tidewire_cast(client, moment.point_of_view, (tidewire_vec3){1, 0, 0}, 10, 0.2f);
    for (tidewire_splash splash; tidewire_next_splash(client, &splash);)
        require_true(splash.tick <= moment.tick);
    const tidewire_board *board = tidewire_get_board(client);
    for (uint32_t i = 0; i < board->player_count; i++)
        require_true(board->players[i].team <= TIDEWIRE_MOST_TEAMS && !strchr(board->players[i].name, '\x1b'));
}

// Returns the number of frames displayed.
static int replay_capture(const message_capture *capture)
{
    static tw_view view;
    static tidewire_client client;
    memset(&view, 0, sizeof view);
    client = (tidewire_client){.view = &view};
    tw_server_connection *connection = &client.connection;
    tw_input_history_set_current(&connection->sync.inputs, (tw_input){.forward = 100, .buttons = TW_BUTTON_JUMP});
    tw_bytes input = {};
    int frame_count = 0;
    for (uint32_t i = 0; i < capture->count && !view.invalid_field; i++) {
        double now = capture->times[i];
        if (tw_server_connection_receive(connection, tw_span_from_bytes(capture->messages[i]), now))
            break;
        for (int tick = 0; tick < 2; tick++) {
            tw_server_connection_update(connection, now);
            connection->next_input_time = now; // so that the captured echoes refer to messages that were sent
            tw_server_connection_write_input(connection, now, &input);
        }
        tw_sync_state sync;
        if (i % 4 == 3 && tw_view_take_messages(&view, connection, &sync) && tw_view_advance(&view, &sync, false)) {
            check_view(&client);
            frame_count++;
        }
    }
    free(input.items);
    tw_view_clear(&view);
    free(connection->queue.bytes.items);
    return frame_count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static message_capture captures[TW_COUNT(scenes)];
    for (size_t i = 0; i < TW_COUNT(scenes) && !captures[i].count; i++) {
        capture_server(&captures[i], scenes[i]);
        require_true(replay_capture(&captures[i]) > 1);
    }
    tw_span script = {data, size};
    message_capture capture = captures[script_read_byte(&script) % TW_COUNT(scenes)];
    for (uint32_t i = 0; i < capture.count; i++) {
        tw_bytes *message = &capture.messages[i];
        *message = (tw_bytes){tw_duplicate(message->items, message->count, 1), message->count, message->count};
    }
    for (int edit_count = 0; edit_count < MAX_EDITS && script.size; edit_count++)
        apply_edit(&capture, &script);
    replay_capture(&capture);
    for (uint32_t i = 0; i < capture.count; i++)
        free(capture.messages[i].items);
    return 0;
}
