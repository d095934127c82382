#include "net/admission.h"

#include "core/assert.h"

#include <sodium.h>
#include <stdio.h>
#include <string.h>

constexpr int MAX_HANDSHAKES_PER_HOST = 32;
constexpr int HANDSHAKES_PER_UPDATE = 12;
constexpr int REFUSALS_PER_UPDATE = 64;
constexpr int MAX_QUEUED_REQUESTS = 512;
// An older handshake is evicted when there is no capacity for a new one.
constexpr double EVICTION_GRACE_SECONDS = 1;

void tw_admission_init(tw_admission *admission)
{
    TW_ASSERT(admission->max_peers > 0 && admission->max_peers <= TW_NET_MAX_PEERS);
    admission->ticket_key = tw_key_generate();
    admission->reservations = TW_NEW(tw_peer_reservation, admission->max_peers);
    admission->slot_count = admission->max_peers + TW_MAX_HANDSHAKES;
    admission->slots = TW_NEW(tw_session_slot, admission->slot_count);
}

void tw_admission_clear(tw_admission *admission)
{
    free(admission->reservations);
    free(admission->slots);
    free(admission->handshakes.items);
    free(admission->queues[0].requests.items);
    free(admission->queues[1].requests.items);
    free(admission->bans.items);
    free(admission->used_tokens.items);
    sodium_memzero(admission, sizeof *admission);
}

void tw_session_slot_clear(tw_session_slot *slot)
{
    tw_reliable_channel_close(&slot->connection.channel);
    sodium_memzero(slot, sizeof *slot);
}

static void remove_handshake(tw_admission *admission, const tw_session_slot *slot)
{
    uint32_t kept_count = 0;
    TW_EACH (index, admission->handshakes)
        if (&admission->slots[*index] != slot)
            admission->handshakes.items[kept_count++] = *index;
    admission->handshakes.count = kept_count;
}

static void evict_handshake(tw_admission *admission, tw_session_slot *slot)
{
    admission->refusal_counts[TW_REASON_UNFINISHED]++;
    remove_handshake(admission, slot);
    tw_session_slot_clear(slot);
}

tw_credential tw_admission_derive_ticket(const tw_admission *admission, uint64_t serial)
{
    tw_claims claims = {.serial = serial};
    return (tw_credential){TW_CREDENTIAL_TICKET, claims, tw_token_derive_secret(&admission->ticket_key, claims)};
}

// Returns nullptr unless the request has a ticket that is still valid.
static tw_peer_reservation *find_reservation(const tw_admission *admission, const tw_connection_request *request)
{
    for (uint32_t peer = 0; request->kind == TW_CREDENTIAL_TICKET && peer < admission->max_peers; peer++) {
        tw_peer_reservation *reservation = &admission->reservations[peer];
        if (reservation->ticket_serial == request->claims.serial && reservation->is_resumable)
            return reservation;
    }
    return nullptr;
}

static int compare_serials(const void *serial, const void *token)
{
    uint64_t a = *(const uint64_t *)serial, b = ((const tw_used_token *)token)->serial;
    return (a > b) - (a < b);
}

static bool is_token_used(const tw_admission *admission, uint64_t serial)
{
    return admission->used_tokens.count > 0 &&
           bsearch(&serial, admission->used_tokens.items, admission->used_tokens.count, sizeof(tw_used_token),
                   compare_serials);
}

// Entries are kept for the maximum lifetime of a token, so a step in the system clock cannot make one valid again.
static void mark_token_used(tw_admission *admission, tw_claims claims)
{
    uint32_t kept_count = 0;
    TW_EACH (token, admission->used_tokens)
        if (admission->now - token->use_time <= TW_TOKEN_MAX_LIFETIME || token->expires >= admission->unix_time)
            admission->used_tokens.items[kept_count++] = *token;
    TW_RESERVE(admission->used_tokens, kept_count + 1);
    admission->used_tokens.count = kept_count + 1;
    tw_used_token *entry = admission->used_tokens.items + kept_count;
    for (; entry > admission->used_tokens.items && entry[-1].serial > claims.serial; entry--)
        *entry = entry[-1];
    *entry = (tw_used_token){claims.serial, claims.expires, admission->now};
}

static bool is_banned(const tw_admission *admission, const tw_connection_request *request, tw_address source)
{
    TW_EACH (ban, admission->bans)
        if (tw_ban_matches(*ban, request->claims, source))
            return true;
    return false;
}

static bool fail_with_cause(tw_close_cause *cause, tw_reason reason, const char *text)
{
    *cause = tw_close_cause_create(reason, text);
    return false;
}

// Derives the secret of the request's credential, and verifies that the sender has it.
static bool authenticate_request(const tw_admission *admission, const uint8_t *datagram, tw_connection_request *request,
                                 tw_key *secret, tw_close_cause *cause)
{
    if (request->version != admission->version) {
        char text[128];
        snprintf(text, sizeof text, "the server uses protocol version %u and this client version %u: update the %s",
                 admission->version, request->version, request->version < admission->version ? "client" : "server");
        return fail_with_cause(cause, TW_REASON_WRONG_VERSION, text);
    }
    // Only a token's claims are authenticated.
    if (request->kind != TW_CREDENTIAL_TOKEN)
        request->claims = (tw_claims){.serial = request->kind == TW_CREDENTIAL_TICKET ? request->claims.serial : 0};

    if (request->kind == TW_CREDENTIAL_TICKET) {
        *secret = tw_admission_derive_ticket(admission, request->claims.serial).secret;
        return tw_handshake_verify_request(datagram, secret) ||
               fail_with_cause(cause, TW_REASON_TICKET_UNKNOWN, nullptr);
    }
    if (request->kind == TW_CREDENTIAL_NONE) {
        *secret = (tw_key){};
        if (admission->has_key && !admission->is_public)
            return fail_with_cause(cause, TW_REASON_KEY_NEEDED, nullptr);
    } else if (!admission->has_key) {
        return fail_with_cause(cause, TW_REASON_WRONG_KEY,
                               "the key or token is wrong: this server has no key, so give none");
    } else {
        bool is_token = request->kind == TW_CREDENTIAL_TOKEN;
        *secret = is_token ? tw_token_derive_secret(&admission->key, request->claims) : admission->key;
    }
    return (request->kind < TW_CREDENTIAL_TICKET && tw_handshake_verify_request(datagram, secret)) ||
           fail_with_cause(cause, TW_REASON_WRONG_KEY, nullptr);
}

// Runs at the request and again at the hello, because the server's state can change in between.
static bool authorize_request(const tw_admission *admission, const tw_connection_request *request, tw_address source,
                              tw_close_cause *cause)
{
    if (request->kind == TW_CREDENTIAL_TICKET)
        return find_reservation(admission, request) || fail_with_cause(cause, TW_REASON_TICKET_UNKNOWN, nullptr);
    if (is_banned(admission, request, source))
        return fail_with_cause(cause, TW_REASON_BANNED, nullptr);
    if (request->kind == TW_CREDENTIAL_TOKEN) {
        if (request->claims.expires < admission->unix_time)
            return fail_with_cause(cause, TW_REASON_TOKEN_EXPIRED, nullptr);
        if (request->claims.expires - admission->unix_time > TW_TOKEN_MAX_LIFETIME)
            return fail_with_cause(cause, TW_REASON_TOKEN_EXPIRED,
                                   "the token has more than a day left: check both clocks");
        if (is_token_used(admission, request->claims.serial))
            return fail_with_cause(cause, TW_REASON_TOKEN_REUSED, nullptr);
    }
    if (admission->refusal_reason != TW_REASON_NONE)
        return fail_with_cause(cause, admission->refusal_reason, nullptr);
    if (admission->peer_count - admission->leaving_count < admission->max_peers)
        return true;
    char text[64];
    snprintf(text, sizeof text, "the server is full (%u of %u players)", admission->peer_count, admission->max_peers);
    return fail_with_cause(cause, TW_REASON_FULL, text);
}

// A client retransmits its request until it gets a reply, and is counted once.
static void count_refusal(tw_admission *admission, const tw_connection_request *request, tw_reason reason)
{
    for (size_t i = 0; i < TW_REFUSAL_HISTORY_LENGTH; i++)
        if (memcmp(&admission->refusal_history[i], &request->id, sizeof request->id) == 0)
            return;
    admission->refusal_history[admission->refusal_history_count++ % TW_REFUSAL_HISTORY_LENGTH] = request->id;
    admission->refusal_counts[reason]++;
}

static void refuse_request(tw_admission *admission, const tw_connection_request *request, tw_address source,
                           const tw_close_cause *cause)
{
    count_refusal(admission, request, cause->reason);
    if (admission->refusal_budget == 0)
        return;
    admission->refusal_budget--;
    tw_datagram refusal;
    tw_handshake_write_refusal(request, cause, &refusal);
    tw_endpoint_send(admission->endpoint, source, refusal.bytes, refusal.size);
}

// Requests with and without a credential have separate limits per host, and the former evict the latter. So on a
// public server, an anonymous flood cannot block a player who has the key, even from the same host.
static bool reserve_handshake(tw_admission *admission, const tw_connection_request *request, tw_address source)
{
    tw_session_slot *oldest_from_host = nullptr, *oldest_anonymous = nullptr;
    uint32_t count_from_host = 0;
    TW_EACH (index, admission->handshakes) {
        tw_session_slot *slot = &admission->slots[*index];
        if (request->claims.serial != 0 && slot->request.claims.serial == request->claims.serial) {
            if (admission->now - slot->request_time < EVICTION_GRACE_SECONDS)
                return false; // one handshake at a time for each token or ticket
            evict_handshake(admission, slot);
            return true;
        }
        if (!oldest_anonymous && !slot->request.has_credential)
            oldest_anonymous = slot;
        if (slot->connection.address.host == source.host && slot->request.has_credential == request->has_credential &&
            count_from_host++ == 0)
            oldest_from_host = slot;
    }
    bool is_host_at_limit = count_from_host >= MAX_HANDSHAKES_PER_HOST;
    if (!is_host_at_limit && admission->handshakes.count < TW_MAX_HANDSHAKES)
        return true;

    tw_session_slot *victim = is_host_at_limit ? oldest_from_host : oldest_anonymous;
    if (!victim && request->has_credential && admission->handshakes.count > 0)
        victim = &admission->slots[admission->handshakes.items[0]];
    if (!victim)
        return false;
    bool has_priority = request->has_credential && !victim->request.has_credential;
    if (!has_priority && admission->now - victim->request_time < EVICTION_GRACE_SECONDS)
        return false;
    evict_handshake(admission, victim);
    return true;
}

static tw_session_slot *find_handshake(const tw_admission *admission, const tw_connection_request *request)
{
    TW_EACH (index, admission->handshakes)
        if (memcmp(&admission->slots[*index].request.id, &request->id, sizeof request->id) == 0)
            return &admission->slots[*index];
    return nullptr;
}

static tw_session_slot *start_handshake(tw_admission *admission, tw_address source, const uint8_t *datagram,
                                        const tw_connection_request *request, const tw_key *secret)
{
    while (admission->slots[admission->next_slot].state != TW_SLOT_FREE)
        admission->next_slot = (admission->next_slot + 1) % admission->slot_count;
    tw_session_slot *slot = &admission->slots[admission->next_slot];
    uint64_t serial = request->kind == TW_CREDENTIAL_TICKET ? request->claims.serial : tw_generate_nonce();
    *slot = (tw_session_slot){
        .connection = {admission->endpoint, .session.index = (uint16_t)admission->next_slot, .address = source},
        .state = TW_SLOT_HANDSHAKE,
        .request_time = admission->now,
        .request = *request,
        .ticket = tw_admission_derive_ticket(admission, serial)};
    if (!tw_handshake_write_response(datagram, secret, &slot->ticket, &slot->connection.session, slot->response)) {
        tw_session_slot_clear(slot);
        return nullptr;
    }
    TW_PUSH(admission->handshakes, admission->next_slot);
    return slot;
}

static void enqueue_request(tw_handshake_queue *queue, tw_address source, const uint8_t *datagram)
{
    if (queue->requests.count == MAX_QUEUED_REQUESTS)
        return;
    TW_EACH (queued, queue->requests)
        if (memcmp(queued->bytes, datagram, TW_HANDSHAKE_REQUEST_SIZE) == 0)
            return;
    TW_PUSH(queue->requests, (tw_queued_request){.source = source});
    memcpy(queue->requests.items[queue->requests.count - 1].bytes, datagram, TW_HANDSHAKE_REQUEST_SIZE);
}

bool tw_admission_receive_request(tw_admission *admission, tw_address source, const uint8_t *datagram, size_t size)
{
    tw_connection_request request;
    tw_key secret;
    tw_close_cause cause;
    if (!tw_handshake_read_request(datagram, size, &request))
        return false;
    if (!authenticate_request(admission, datagram, &request, &secret, &cause) ||
        !authorize_request(admission, &request, source, &cause)) {
        refuse_request(admission, &request, source, &cause);
        return true;
    }

    const tw_peer_reservation *resumed = find_reservation(admission, &request);
    request.has_credential = resumed ? resumed->has_credential : request.kind != TW_CREDENTIAL_NONE;
    tw_session_slot *slot = find_handshake(admission, &request);
    if (!slot) {
        tw_handshake_queue *queue = &admission->queues[request.has_credential];
        if (queue->remaining_budget == 0)
            enqueue_request(queue, source, datagram);
        if (queue->remaining_budget == 0 || !reserve_handshake(admission, &request, source))
            return true; // the client retransmits
        queue->remaining_budget--;
        slot = start_handshake(admission, source, datagram, &request, &secret);
    }
    if (!slot || !tw_address_is_equal(slot->connection.address, source))
        return false;
    tw_endpoint_send(admission->endpoint, source, slot->response, sizeof slot->response);
    return true;
}

static void process_queue(tw_admission *admission, tw_handshake_queue *queue)
{
    tw_queued_request *requests = queue->requests.items;
    uint32_t count = 0;
    queue->remaining_budget = HANDSHAKES_PER_UPDATE;
    for (; queue->remaining_budget > 0 && count < queue->requests.count; count++)
        tw_admission_receive_request(admission, requests[count].source, requests[count].bytes, sizeof requests->bytes);
    queue->requests.count -= count;
    if (count > 0)
        memmove(requests, requests + count, queue->requests.count * sizeof *requests);
}

void tw_admission_update(tw_admission *admission, double now, uint64_t unix_time)
{
    admission->now = now;
    admission->unix_time = unix_time;
    while (admission->handshakes.count > 0) {
        tw_session_slot *oldest = &admission->slots[admission->handshakes.items[0]];
        if (now - oldest->request_time < TW_NET_HANDSHAKE_TIMEOUT)
            break;
        evict_handshake(admission, oldest);
    }
    admission->refusal_budget = REFUSALS_PER_UPDATE;
    process_queue(admission, &admission->queues[true]);
    process_queue(admission, &admission->queues[false]);
}

bool tw_admission_complete_handshake(tw_admission *admission, tw_session_slot *slot)
{
    TW_ASSERT(slot->state == TW_SLOT_HANDSHAKE);
    if (slot->request.kind != TW_CREDENTIAL_TICKET && admission->peer_count == admission->max_peers &&
        admission->leaving_count > 0)
        return false;
    tw_close_cause cause;
    remove_handshake(admission, slot);
    if (!authorize_request(admission, &slot->request, slot->connection.address, &cause)) {
        count_refusal(admission, &slot->request, cause.reason);
        tw_connection_send_disconnect(&slot->connection, &cause);
        tw_session_slot_clear(slot);
        return false;
    }
    if (slot->request.kind == TW_CREDENTIAL_TOKEN)
        mark_token_used(admission, slot->request.claims);
    tw_peer_reservation *reservation = find_reservation(admission, &slot->request);
    if (!reservation) {
        reservation = admission->reservations;
        while (reservation->is_allocated)
            reservation++;
        *reservation = (tw_peer_reservation){slot->ticket.claims.serial, .is_allocated = true, .is_resumable = true,
                                             .has_credential = slot->request.has_credential};
        admission->peer_count++;
    }
    slot->state = TW_SLOT_ESTABLISHED;
    slot->connection.peer = (uint32_t)(reservation - admission->reservations);
    return true;
}

void tw_admission_revoke_peer(tw_admission *admission, uint32_t peer)
{
    TW_ASSERT(peer < admission->max_peers && admission->reservations[peer].is_resumable);
    admission->reservations[peer].is_resumable = false;
    admission->leaving_count++;
}

void tw_admission_release_peer(tw_admission *admission, uint32_t peer)
{
    TW_ASSERT(peer < admission->max_peers && admission->reservations[peer].is_allocated);
    admission->leaving_count -= !admission->reservations[peer].is_resumable;
    admission->reservations[peer] = (tw_peer_reservation){};
    admission->peer_count--;
}
