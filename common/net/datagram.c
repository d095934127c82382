#include "net/datagram.h"

#include "core/assert.h"

#include <string.h>

constexpr int COUNTER_SIZE = 3;
constexpr int COUNTER_RANGE = 1 << 8 * COUNTER_SIZE;

uint64_t tw_datagram_write_header(tw_net_session *session, tw_datagram_kind kind,
                                  uint8_t header[TW_DATAGRAM_HEADER_SIZE])
{
    header[0] = (uint8_t)(kind << 4 | session->index >> 8);
    header[1] = (uint8_t)session->index;
    tw_store_little_endian(header + 2, COUNTER_SIZE, session->next_send_counter);
    return session->next_send_counter++;
}

void tw_datagram_seal(tw_net_session *session, tw_datagram_kind kind, const void *payload, size_t size,
                      tw_datagram *sealed)
{
    TW_ASSERT(size <= TW_DATAGRAM_MAX_PAYLOAD_SIZE);
    uint64_t counter = tw_datagram_write_header(session, kind, sealed->bytes);
    tw_noise_seal(&session->send_key, counter, sealed->bytes, TW_DATAGRAM_HEADER_SIZE, payload, size,
                  sealed->bytes + TW_DATAGRAM_HEADER_SIZE);
    sealed->size = size + TW_DATAGRAM_OVERHEAD;
}

// Only a counter's low bits are sent. This selects the first match from the start of the replay window, so an older
// datagram gets the wrong nonce and fails authentication.
static uint64_t expand_counter(const tw_net_session *session, uint64_t low_bits)
{
    uint64_t oldest =
        session->next_receive_counter > TW_REPLAY_WINDOW ? session->next_receive_counter - TW_REPLAY_WINDOW : 0;
    return oldest + (low_bits - oldest) % COUNTER_RANGE;
}

static uint64_t *get_window_word(tw_net_session *session, uint64_t counter)
{
    return &session->replay_window[counter % TW_REPLAY_WINDOW / 64];
}

static uint64_t get_window_bit(uint64_t counter)
{
    return UINT64_C(1) << counter % 64;
}

static void mark_received(tw_net_session *session, uint64_t counter)
{
    for (uint64_t skipped = session->next_receive_counter;
         skipped < counter && skipped < session->next_receive_counter + TW_REPLAY_WINDOW; skipped++)
        *get_window_word(session, skipped) &= ~get_window_bit(skipped);
    *get_window_word(session, counter) |= get_window_bit(counter);
    if (counter >= session->next_receive_counter)
        session->next_receive_counter = counter + 1;
    session->received_count++;
}

bool tw_datagram_open(tw_net_session *session, const uint8_t *datagram, size_t size, tw_datagram *payload)
{
    if (size < TW_DATAGRAM_OVERHEAD || size > TW_DATAGRAM_MAX_SIZE ||
        tw_datagram_get_session_index(datagram) != session->index)
        return false;
    uint64_t counter = expand_counter(session, tw_load_little_endian(datagram + 2, COUNTER_SIZE));
    if (counter < session->next_receive_counter && (*get_window_word(session, counter) & get_window_bit(counter)))
        return false;
    payload->size = size - TW_DATAGRAM_OVERHEAD;
    if (!tw_noise_open(&session->receive_key, counter, datagram, TW_DATAGRAM_HEADER_SIZE,
                       datagram + TW_DATAGRAM_HEADER_SIZE, payload->bytes, payload->size))
        return false;
    mark_received(session, counter);
    return true;
}

static tw_close_cause create_cause(tw_reason reason, const char *text, size_t size)
{
    tw_close_cause cause = {.reason = reason < TW_REASON_COUNT ? reason : TW_REASON_NONE};
    if (size == 0) {
        text = tw_reason_get_text(reason);
        size = strlen(text);
    }
    for (size_t i = 0; i < size && i < TW_NET_MAX_TEXT_LENGTH; i++)
        cause.text[i] = text[i] >= ' ' && text[i] <= '~' ? text[i] : '?';
    return cause;
}

tw_close_cause tw_close_cause_create(tw_reason reason, const char *text)
{
    return create_cause(reason, text, text ? strlen(text) : 0);
}

size_t tw_close_cause_write(const tw_close_cause *cause, uint8_t bytes[TW_CLOSE_CAUSE_MAX_SIZE])
{
    size_t length = strlen(cause->text);
    bytes[0] = (uint8_t)cause->reason;
    memcpy(bytes + 1, cause->text, length);
    return 1 + length;
}

tw_close_cause tw_close_cause_read(const uint8_t *bytes, size_t size)
{
    if (size == 0)
        return tw_close_cause_create(TW_REASON_NONE, nullptr);
    return create_cause((tw_reason)bytes[0], (const char *)bytes + 1, size - 1);
}
