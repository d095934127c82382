#include "core/async_queue.h"

#include <string.h>

#include "core/array.h"
#include "core/assert.h"
#include "platform/clock.h"
#include "platform/thread.h"

typedef TW_ARRAY(uint64_t) word_array; // each record is its size, then its bytes, padded to a word

struct tw_async_queue {
    tw_async_queue_options options;
    tw_thread thread;
    tw_mutex lock;
    tw_condition has_changed;
    word_array pending, consuming;
    bool is_closing, is_finished;
};

static size_t get_word_count(size_t record_size)
{
    return 1 + (record_size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

static void *consume_records(void *argument)
{
    tw_async_queue *queue = argument;
    tw_mutex_lock(&queue->lock);
    while (queue->pending.count || !queue->is_closing) {
        if (!queue->pending.count) {
            tw_condition_wait(&queue->has_changed, &queue->lock);
            continue;
        }
        word_array batch = queue->pending;
        queue->pending = queue->consuming;
        queue->pending.count = 0;
        queue->consuming = batch;
        tw_condition_broadcast(&queue->has_changed);
        tw_mutex_unlock(&queue->lock);
        for (size_t i = 0; i < batch.count; i += get_word_count(batch.items[i]))
            queue->options.consume(queue->options.context, batch.items + i + 1, batch.items[i]);
        tw_mutex_lock(&queue->lock);
    }
    queue->is_finished = true;
    tw_condition_broadcast(&queue->has_changed);
    tw_mutex_unlock(&queue->lock);
    return nullptr;
}

tw_async_queue *tw_async_queue_create(tw_async_queue_options options, tw_error *error)
{
    TW_ASSERT(options.consume);
    tw_async_queue *queue = TW_NEW(tw_async_queue, 1);
    queue->options = options;
    int error_code = tw_thread_start(&queue->thread, consume_records, queue);
    if (!error_code)
        return queue;
    free(queue);
    tw_fail(error, "cannot start a thread: %s", strerror(error_code));
    return nullptr;
}

static bool has_capacity(const tw_async_queue *queue, size_t word_count)
{
    return !queue->pending.count || (queue->pending.count + word_count) * sizeof(uint64_t) <= queue->options.max_bytes;
}

bool tw_async_queue_push(tw_async_queue *queue, const void *record, size_t size)
{
    size_t word_count = get_word_count(size);
    tw_mutex_lock(&queue->lock);
    while (queue->options.is_blocking && !has_capacity(queue, word_count))
        tw_condition_wait(&queue->has_changed, &queue->lock);
    bool is_accepted = has_capacity(queue, word_count);
    if (is_accepted) {
        TW_RESERVE(queue->pending, queue->pending.count + word_count);
        uint64_t *words = queue->pending.items + queue->pending.count;
        words[0] = size;
        memcpy(words + 1, record, size);
        queue->pending.count += (uint32_t)word_count;
        tw_condition_broadcast(&queue->has_changed);
    }
    tw_mutex_unlock(&queue->lock);
    return is_accepted;
}

bool tw_async_queue_destroy(tw_async_queue *queue, double timeout)
{
    double deadline = tw_get_monotonic_time() + timeout;
    tw_mutex_lock(&queue->lock);
    queue->is_closing = true;
    tw_condition_broadcast(&queue->has_changed);
    while (!queue->is_finished && tw_condition_wait_until(&queue->has_changed, &queue->lock, deadline)) {
    }
    bool is_finished = queue->is_finished;
    tw_mutex_unlock(&queue->lock);
    if (!is_finished) {
        tw_thread_detach(&queue->thread);
        return false;
    }
    tw_thread_join(&queue->thread);
    free(queue->pending.items);
    free(queue->consuming.items);
    free(queue);
    return true;
}
