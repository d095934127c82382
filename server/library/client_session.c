#include "server/client_session.h"

#include <string.h>

#include "core/assert.h"

static constexpr int CHAT_INTERVAL_TICKS = 2 * TW_TICKS_PER_SECOND;
static constexpr int CHAT_BURST_LINES = 4;
static constexpr int MIN_RESTART_INTERVAL_TICKS = 5 * TW_TICKS_PER_SECOND;
static constexpr int MAX_QUEUED_BYTES_WHILE_LOADING = 256 << 10;

bool tw_session_context_set_match(tw_session_context *context, const tw_match *match, size_t max_message_bytes,
                                  tw_error *error)
{
    tw_reliable_messages messages = {context->messages.send, context->messages.context,
                                     .world = tw_match_get_world(match), .game_state = tw_match_get_game_state(match)};
    tw_reliable_messages_begin(&messages);
    if (messages.scene.count > max_message_bytes) {
        tw_reliable_messages_clear(&messages);
        return tw_fail(error, "the scene's meshes and scenery take %.1f MiB to send, and the limit is %zu MiB",
                       messages.scene.count / 0x1p20, max_message_bytes >> 20);
    }
    tw_reliable_messages_clear(&context->messages);
    context->messages = messages;
    context->match = match;
    tw_replication_set_world(&context->replication, messages.world, messages.game_state);
    return true;
}

void tw_session_context_clear(tw_session_context *context)
{
    tw_reliable_messages_clear(&context->messages);
    tw_replication_clear(&context->replication);
    tw_snapshot_builder_clear(&context->builder);
    free(context->commands.items);
}

void tw_session_context_update(tw_session_context *context, uint32_t player_count)
{
    tw_reliable_messages_update(&context->messages, player_count);
    context->replication.weather_revision = tw_reliable_messages_get_weather_revision(&context->messages);
    tw_replication_update(&context->replication);
}

tw_client_session *tw_client_session_create(uint32_t player, tw_span hello, bool is_host)
{
    TW_ASSERT(player < TW_MAX_PLAYERS);
    tw_client_session *session = TW_NEW(tw_client_session, 1);
    tw_codec codec = tw_begin_read(hello);
    tw_require(&codec, "type", tw_code_type(&codec, 0) == TW_MESSAGE_HELLO);
    tw_code_hello(&codec, &session->hello);
    if (!tw_end_read(&codec)) {
        free(session);
        return nullptr;
    }
    session->subscriber.player = player;
    session->is_host = is_host;
    session->stage = TW_SESSION_NEEDS_SCENE;
    return session;
}

static tw_command *add_command(const tw_client_session *session, tw_session_context *context, tw_command_type type)
{
    TW_PUSH(context->commands, (tw_command){.type = type, .player = session->subscriber.player});
    return &context->commands.items[context->commands.count - 1];
}

static void end_stream(tw_client_session *session, tw_client_session_stage next_stage)
{
    tw_client_state_clear(&session->client);
    session->stage = next_stage;
    session->has_requested_restart = false;
}

void tw_client_session_suspend(tw_client_session *session, tw_session_context *context)
{
    tw_relevancy_release(&session->client.relevant, &context->replication.cache);
    end_stream(session, TW_SESSION_SUSPENDED);
}

void tw_client_session_resume(tw_client_session *session)
{
    if (session->stage == TW_SESSION_SUSPENDED)
        session->stage = TW_SESSION_NEEDS_SCENE;
}

void tw_client_session_destroy(tw_client_session *session, tw_session_context *context)
{
    if (session->is_in_match)
        add_command(session, context, TW_COMMAND_LEAVE);
    tw_client_session_suspend(session, context);
    free(session);
}

void tw_client_session_change_match(tw_client_session *session)
{
    end_stream(session, session->stage == TW_SESSION_SUSPENDED ? TW_SESSION_SUSPENDED : TW_SESSION_NEEDS_SCENE);
    session->is_in_match = false;
}

// The only chat rate limiter. It precedes the match, so that a flood does not reach the command log.
static void receive_chat(tw_client_session *session, tw_session_context *context, tw_codec *codec)
{
    char text[TW_CHAT_BYTES];
    tw_code_chat(codec, text);
    if (!tw_end_read(codec) || !session->is_in_match)
        return;
    bool is_rejected = session->chat_debt_ticks > (CHAT_BURST_LINES - 1) * CHAT_INTERVAL_TICKS;
    if (!is_rejected) {
        session->chat_debt_ticks += CHAT_INTERVAL_TICKS;
        memcpy(add_command(session, context, TW_COMMAND_CHAT)->chat, text, strlen(text));
    } else if (!session->is_chat_rejected) {
        add_command(session, context, TW_COMMAND_CHAT_REJECTED);
    }
    session->is_chat_rejected = is_rejected;
}

const char *tw_client_session_receive_packet(tw_client_session *session, tw_session_context *context, tw_span message)
{
    tw_codec codec = tw_begin_read(message);
    tw_message_type type = tw_code_type(&codec, 0);
    bool is_streaming = session->stage == TW_SESSION_STREAMING;
    if (type == TW_MESSAGE_INPUT) {
        tw_input_message input = {};
        tw_code_input(&codec, &input);
        if (tw_end_read(&codec) && is_streaming)
            tw_client_state_receive_input(&session->client, &input, tw_session_context_get_tick(context));
    } else if (type == TW_MESSAGE_CHAT) {
        receive_chat(session, context, &codec);
    } else {
        tw_require(&codec, "type", type == TW_MESSAGE_RESTART);
        session->has_requested_restart |= tw_end_read(&codec) && is_streaming;
    }
    return codec.invalid_field;
}

static void join_match(tw_client_session *session, tw_session_context *context)
{
    tw_command *command = add_command(session, context, TW_COMMAND_JOIN);
    memcpy(command->join.name, session->hello.name, sizeof command->join.name);
    command->join.is_host = session->is_host;
    session->is_in_match = true;
    session->input = (tw_input){};
    session->delay = 0;
    session->subscriber.chat_count = context->messages.game_state->chat_count;
}

void tw_client_session_add_commands(tw_client_session *session, tw_session_context *context)
{
    if (!session->is_in_match)
        join_match(session, context);
    session->chat_debt_ticks -= session->chat_debt_ticks > 0;
    tw_client_state *client = &session->client;
    tw_tick tick = tw_session_context_get_tick(context);
    tw_input input = {.yaw = session->input.yaw, .pitch = session->input.pitch};
    if (client->inputs.has_received && !tw_input_buffer_take(&client->inputs, tick, &input))
        context->late_input_count += client->is_loaded;
    if (input.forward || input.right || input.buttons)
        client->active_tick = tick;
    uint8_t delay = TW_MIN(client->inputs.delay, TW_MAX_DELAY_TICKS);
    if (tw_inputs_equal(input, session->input) && abs(delay - session->delay) <= 1)
        return;
    tw_command *command = add_command(session, context, TW_COMMAND_INPUT);
    command->input.input = session->input = input;
    command->input.delay_ticks = session->delay = delay;
}

// Sends the next of the messages that begin a stream.
static void send_initial_messages(tw_client_session *session, tw_session_context *context, uint32_t body)
{
    if (session->stage == TW_SESSION_NEEDS_SCENE)
        tw_reliable_messages_send_scene(&context->messages, &session->subscriber);
    session->stage = TW_SESSION_NEEDS_KINDS;
    if (!tw_reliable_messages_send_kinds(&context->messages, &session->subscriber))
        return;
    session->stage = TW_SESSION_STREAMING;
    session->welcome_tick = tw_session_context_get_tick(context);
    tw_welcome welcome = {++session->stream, session->subscriber.player, body, session->is_host};
    tw_client_state_init(&session->client, welcome, session->hello.is_witness);
    tw_reliable_messages_send_welcome(&context->messages, &session->subscriber, welcome);
}

bool tw_client_session_prepare(tw_client_session *session, tw_session_context *context, uint64_t bytes_sent,
                               size_t bytes_queued)
{
    session->is_snapshot_due = false;
    if (session->stage == TW_SESSION_SUSPENDED || !session->is_in_match)
        return true;
    uint32_t body = tw_match_get_player_body(context->match, session->subscriber.player);
    if (body == TW_NO_BODY)
        return false;
    if (session->has_requested_restart &&
        tw_session_context_get_tick(context) - session->welcome_tick >= MIN_RESTART_INTERVAL_TICKS) {
        tw_client_session_suspend(session, context);
        tw_client_session_resume(session);
    }
    if (session->stage == TW_SESSION_STREAMING) {
        tw_reliable_messages_send_changes(&context->messages, &session->subscriber);
        session->is_snapshot_due = session->client.inputs.has_received;
    } else if (bytes_queued <= MAX_QUEUED_BYTES_WHILE_LOADING) {
        send_initial_messages(session, context, body);
    }
    if (session->is_snapshot_due)
        tw_replication_prepare_client(&context->replication, &session->client, bytes_sent);
    return true;
}
