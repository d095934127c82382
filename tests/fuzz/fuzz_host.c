// What clients send to a server. The input is a script of steps, each an action, a length and that many bytes. Whatever
// they send, every message that the server sends back must be one that a client accepts.
#include "client/connection.h"
#include "net/net.h"
#include "session_fixture.h"

enum { MESSAGE, INPUT, STEP, SUSPEND, REJOIN, ACTION_COUNT };
constexpr int PLAYER_COUNT = 2;
constexpr int MAX_STEPS = 32;

static void deliver_message(void *context, uint32_t player, tw_span message)
{
    bool is_too_long = message.data[0] == TW_MESSAGE_SNAPSHOT && message.size > TW_NET_MAX_UNRELIABLE_SIZE;
    if (is_too_long || tw_server_connection_receive((tw_server_connection *)context + player, message, 0))
        abort();
}

// A well-formed input whose values come from the script, so that most pass validation.
static void write_input(tw_bytes *bytes, const tw_client_session *session, tw_tick tick, tw_span values)
{
    tw_input_message input = {.stream = session->client.stream};
    input.sequence = (uint16_t)(session->client.inputs.sequence + (int8_t)script_read_byte(&values) + 1);
    input.newest_packet = (uint16_t)(session->client.acks.next - 1 - (int8_t)script_read_byte(&values));
    input.received = ~(script_read_byte(&values) * 0x01010101u);
    input.delay = script_read_byte(&values);
    input.first_tick = tick + script_read_byte(&values) - TW_MIN(tick, 8);
    int8_t focus = (int8_t)script_read_byte(&values);
    input.focus = (tw_focus){focus != 0, focus * abs(focus) * 60, focus};
    for (; values.size && input.count < TW_MAX_INPUTS; input.count++) {
        tw_input *entry = &input.inputs[input.count];
        entry->forward = (int8_t)script_read_byte(&values);
        entry->right = entry->pitch = (int8_t)script_read_byte(&values);
        entry->yaw = (uint16_t)(257 * (uint8_t)entry->right);
        entry->buttons = (uint16_t)(script_read_byte(&values) * 3);
    }
    tw_codec codec = tw_begin_write(bytes);
    tw_code_type(&codec, TW_MESSAGE_INPUT);
    tw_code_input(&codec, &input);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static tw_scene *scene;
    if (!scene)
        scene = fixture_parse_scene("{water: {waves: [{length: 9, amplitude: 0.1}], ripples: {cell: 1}},"
                                    " bodies: [{position: [2, 1, 0]}, {position: [70, 0, 0]}]}");
    tw_server_connection connections[PLAYER_COUNT] = {{.is_light = true}, {.is_light = true}};
    tw_session_context shared;
    tw_match *match = fixture_create_match(&shared, scene, deliver_message, connections);
    tw_client_session *sessions[PLAYER_COUNT] = {fixture_create_session(0), fixture_create_session(1)};
    for (int tick = 0; tick < TW_SNAPSHOT_TICKS; tick++)
        fixture_step(&shared, match, sessions, PLAYER_COUNT);

    tw_bytes written = {};
    tw_span script = {data, size};
    for (int step = 0; step < MAX_STEPS && script.size; step++) {
        uint8_t choice = script_read_byte(&script), action = choice / PLAYER_COUNT % ACTION_COUNT,
                player = choice % PLAYER_COUNT;
        tw_span bytes = script_read_bytes(&script, script_read_byte(&script));
        tw_client_session *session = sessions[player];
        if (action == STEP) {
            for (int tick = 0; tick < TW_SNAPSHOT_TICKS; tick++)
                fixture_step(&shared, match, sessions, PLAYER_COUNT);
        } else if (action == REJOIN) {
            if (session)
                tw_client_session_destroy(session, &shared);
            sessions[player] = tw_client_session_create(player, bytes, false);
        } else if (session && action == SUSPEND) {
            tw_client_session_suspend(session, &shared);
            if (bytes.size)
                tw_client_session_resume(session);
        } else if (session && action == INPUT) {
            write_input(&written, session, tw_match_get_world(match)->tick, bytes);
            if (tw_client_session_receive_packet(session, &shared, tw_span_from_bytes(written)))
                abort();
        } else if (session) {
            tw_client_session_receive_packet(session, &shared, bytes);
        }
    }
    for (int player = 0; player < PLAYER_COUNT; player++)
        if (sessions[player])
            tw_client_session_destroy(sessions[player], &shared);
    free(written.items);
    tw_session_context_clear(&shared);
    tw_match_destroy(match);
    return 0;
}
