#include "net/send_thread.h"

#include "core/array.h"
#include "core/assert.h"
#include "platform/thread.h"

#include <sodium.h>
#include <string.h>

// A server with few players never fills a batch, so its send thread never wakes.
constexpr int BATCH_SIZE = 16;
constexpr int BATCH_COUNT = 32;

typedef struct {
    tw_key key;
    uint64_t counter;
    tw_address destination;
    tw_datagram datagram; // the header, then the plaintext
} outgoing_packet;

typedef struct {
    unsigned count;
    outgoing_packet packets[BATCH_SIZE];
} packet_batch;

struct tw_send_thread {
    tw_socket socket;
    tw_thread thread;
    packet_batch *current; // owned by the caller

    tw_mutex mutex; // guards the rest
    tw_condition has_work;
    bool is_stopping;
    packet_batch *unused[BATCH_COUNT]; // a stack, so that the same few batches stay in the cache
    packet_batch *full[BATCH_COUNT];   // a ring buffer
    unsigned unused_count, first_full, full_count;
    packet_batch storage[BATCH_COUNT];
};

static void send_batch(tw_socket socket, packet_batch *batch)
{
    tw_udp_packet sealed[BATCH_SIZE];
    for (unsigned i = 0; i < batch->count; i++) {
        outgoing_packet *packet = &batch->packets[i];
        uint8_t *bytes = packet->datagram.bytes, *message = bytes + TW_DATAGRAM_HEADER_SIZE;
        tw_noise_seal(&packet->key, packet->counter, bytes, TW_DATAGRAM_HEADER_SIZE, message,
                      packet->datagram.size - TW_DATAGRAM_OVERHEAD, message);
        sodium_memzero(&packet->key, sizeof packet->key);
        sealed[i] = (tw_udp_packet){packet->destination, bytes, packet->datagram.size};
    }
    if (batch->count > 0)
        tw_udp_send_batch(socket, sealed, batch->count);
    batch->count = 0;
}

// The caller holds the mutex, which is released during each send.
static void send_full_batches(tw_send_thread *sender)
{
    while (sender->full_count > 0) {
        packet_batch *batch = sender->full[sender->first_full];
        sender->first_full = (sender->first_full + 1) % BATCH_COUNT;
        sender->full_count--;
        tw_mutex_unlock(&sender->mutex);
        send_batch(sender->socket, batch);
        tw_mutex_lock(&sender->mutex);
        sender->unused[sender->unused_count++] = batch;
    }
}

static void *run_send_thread(void *argument)
{
    tw_send_thread *sender = argument;
    tw_mutex_lock(&sender->mutex);
    while (!sender->is_stopping) {
        if (sender->full_count == 0)
            tw_condition_wait(&sender->has_work, &sender->mutex);
        send_full_batches(sender);
    }
    tw_mutex_unlock(&sender->mutex);
    return nullptr;
}

tw_send_thread *tw_send_thread_create(tw_socket socket)
{
    tw_send_thread *sender = TW_NEW(tw_send_thread, 1);
    sender->socket = socket;
    sender->current = &sender->storage[0];
    for (unsigned i = 1; i < BATCH_COUNT; i++)
        sender->unused[sender->unused_count++] = &sender->storage[i];
    if (tw_thread_start(&sender->thread, run_send_thread, sender) == 0)
        return sender;
    free(sender);
    return nullptr;
}

void tw_send_thread_destroy(tw_send_thread *sender)
{
    if (!sender)
        return;
    tw_send_thread_flush(sender);
    tw_mutex_lock(&sender->mutex);
    sender->is_stopping = true;
    tw_condition_broadcast(&sender->has_work);
    tw_mutex_unlock(&sender->mutex);
    tw_thread_join(&sender->thread);
    free(sender);
}

static void submit_current_batch(tw_send_thread *sender)
{
    tw_mutex_lock(&sender->mutex);
    bool has_unused = sender->unused_count > 0;
    if (has_unused) {
        sender->full[(sender->first_full + sender->full_count++) % BATCH_COUNT] = sender->current;
        sender->current = sender->unused[--sender->unused_count];
    }
    tw_mutex_unlock(&sender->mutex);
    if (has_unused)
        tw_condition_broadcast(&sender->has_work);
    else
        send_batch(sender->socket, sender->current);
}

void tw_send_thread_enqueue(tw_send_thread *sender, tw_net_session *session, tw_address destination,
                            const void *message, size_t size)
{
    TW_ASSERT(size <= TW_DATAGRAM_MAX_PAYLOAD_SIZE);
    outgoing_packet *packet = &sender->current->packets[sender->current->count++];
    packet->key = session->send_key;
    packet->counter = tw_datagram_write_header(session, TW_DATAGRAM_MESSAGE, packet->datagram.bytes);
    packet->destination = destination;
    packet->datagram.size = size + TW_DATAGRAM_OVERHEAD;
    if (size > 0)
        memcpy(packet->datagram.bytes + TW_DATAGRAM_HEADER_SIZE, message, size);
    if (sender->current->count == BATCH_SIZE)
        submit_current_batch(sender);
}

void tw_send_thread_flush(tw_send_thread *sender)
{
    tw_mutex_lock(&sender->mutex);
    send_full_batches(sender);
    tw_mutex_unlock(&sender->mutex);
    send_batch(sender->socket, sender->current);
}
