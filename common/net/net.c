#include "net/net.h"

static const struct {
    const char *name, *text;
} reasons[TW_REASON_COUNT] = {
    [TW_REASON_NONE] = {"none", "no reason was given"},
    [TW_REASON_LEFT] = {"left", "the player left"},
    [TW_REASON_TIMED_OUT] = {"timed_out", "the connection timed out"},
    [TW_REASON_NO_ANSWER] = {"no_answer", "the server does not answer: is it running, and is its UDP port open?"},
    [TW_REASON_WRONG_VERSION] = {"wrong_version", "the server uses another protocol version"},
    [TW_REASON_FULL] = {"full", "the server is full"},
    [TW_REASON_KEY_NEEDED] = {"key_needed", "the server needs a key: join with its invite or its key file"},
    [TW_REASON_WRONG_KEY] = {"wrong_key", "the key or token is wrong"},
    [TW_REASON_TOKEN_EXPIRED] = {"token_expired", "the token has expired"},
    [TW_REASON_TOKEN_REUSED] = {"token_reused", "the token has already been used"},
    [TW_REASON_TICKET_UNKNOWN] = {"ticket_unknown", "the resume ticket is unknown or has expired"},
    [TW_REASON_KICKED] = {"kicked", "kicked from the server"},
    [TW_REASON_BANNED] = {"banned", "banned from the server"},
    [TW_REASON_SHUTTING_DOWN] = {"shutting_down", "the server is shutting down"},
    [TW_REASON_DRAINING] = {"draining", "the server is draining and takes no new players"},
    [TW_REASON_TOO_SLOW] = {"too_slow", "the connection is too slow: messages were not being read"},
    [TW_REASON_BAD_MESSAGE] = {"bad_message", "a message violated the protocol"},
    [TW_REASON_UNFINISHED] = {"unfinished", "the handshake was not finished"},
};

const char *tw_reason_get_name(tw_reason reason)
{
    return reasons[reason < TW_REASON_COUNT ? reason : TW_REASON_NONE].name;
}

const char *tw_reason_get_text(tw_reason reason)
{
    return reasons[reason < TW_REASON_COUNT ? reason : TW_REASON_NONE].text;
}
