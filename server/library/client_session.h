// One player on the server, from joining to leaving. It turns their messages into the match's commands, and sends what
// replication has for them. It does not use the network.
#pragma once

#include "match/match.h"
#include "replication/reliable_messages.h"
#include "replication/snapshot_builder.h"

// What all sessions share. Set the callbacks of `messages` and `builder` and what tw_replication needs, then the match.
typedef struct {
    const tw_match *match;
    tw_reliable_messages messages;
    tw_replication replication;
    tw_snapshot_builder builder;
    TW_ARRAY(tw_command) commands; // for the next step
    uint64_t late_input_count;
} tw_session_context;

// Fails, and changes nothing, if the scene message would exceed `max_message_bytes`. After it succeeds, call
// tw_client_session_change_match for every session.
[[nodiscard]] bool tw_session_context_set_match(tw_session_context *context, const tw_match *match,
                                                size_t max_message_bytes, tw_error *error);
void tw_session_context_clear(tw_session_context *context);

// After a step, and before any session is prepared.
void tw_session_context_update(tw_session_context *context, uint32_t player_count);

// A player is due when the tick and the player's number are equal modulo TW_SNAPSHOT_TICKS.
static inline tw_tick tw_session_context_get_tick(const tw_session_context *context)
{
    return context->messages.world->tick;
}

typedef enum {
    TW_SESSION_SUSPENDED, // the connection is broken
    TW_SESSION_NEEDS_SCENE,
    TW_SESSION_NEEDS_KINDS,
    TW_SESSION_STREAMING,
} tw_client_session_stage;

typedef struct {
    tw_hello hello;
    bool is_host;
    bool is_in_match;
    tw_client_session_stage stage;
    bool has_requested_restart, is_snapshot_due, is_chat_rejected;
    tw_tick welcome_tick;
    uint8_t stream;
    tw_subscriber subscriber;
    tw_input input; // the last that the match was given
    uint8_t delay;
    uint32_t chat_debt_ticks;
    tw_client_state client;
} tw_client_session;

// With many players, a session is evicted from the CPU's cache between its uses. These prefetch what receiving and
// sending read.
static inline void tw_client_session_prefetch_input(const tw_client_session *session, tw_tick tick)
{
    const tw_input_buffer *inputs = &session->client.inputs;
    tw_prefetch(&session->stage, offsetof(tw_client_session, client.viewpoint) - offsetof(tw_client_session, stage));
    tw_prefetch(&session->client.acks, 1);
    tw_prefetch(inputs, offsetof(tw_input_buffer, slots));
    tw_prefetch(&inputs->slots[tick % TW_INPUT_WINDOW], 4 * sizeof *inputs->slots);
}

static inline void tw_client_session_prefetch_output(const tw_client_session *session)
{
    tw_prefetch(session, offsetof(tw_client_session, client.inputs.slots));
}

// Returns nullptr if `hello` is invalid.
[[nodiscard]] tw_client_session *tw_client_session_create(uint32_t player, tw_span hello, bool is_host);
void tw_client_session_destroy(tw_client_session *session, tw_session_context *context);

void tw_client_session_suspend(tw_client_session *session, tw_session_context *context);
void tw_client_session_resume(tw_client_session *session);
void tw_client_session_change_match(tw_client_session *session);

// Returns nullptr, or the name of the message's invalid field.
const char *tw_client_session_receive_packet(tw_client_session *session, tw_session_context *context, tw_span message);

// Adds this player's commands for the next step.
void tw_client_session_add_commands(tw_client_session *session, tw_session_context *context);

// The shared pass for a player who is due: sends the reliable messages, and sets `is_snapshot_due` if tw_snapshot_build
// must follow. `bytes_sent` and `bytes_queued` are the connection's. Returns false if the player has no body.
[[nodiscard]] bool tw_client_session_prepare(tw_client_session *session, tw_session_context *context,
                                             uint64_t bytes_sent, size_t bytes_queued);
