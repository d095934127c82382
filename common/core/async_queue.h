// A bounded queue of records, and a thread that passes them to a consumer that may block. It keeps slow disks and
// blocked pipes off the tick thread.
#pragma once

#include <stddef.h>

#include "core/error.h"

typedef struct tw_async_queue tw_async_queue;

// Runs on the queue's thread. `record` is aligned for doubles and 64-bit integers.
typedef void tw_async_queue_consumer(void *context, const void *record, size_t size);

typedef struct {
    tw_async_queue_consumer *consume;
    void *context;
    size_t max_bytes; // pending at once. An empty queue accepts one record of any size
    bool is_blocking; // pushing to a full queue waits instead of failing
} tw_async_queue_options;

// Returns nullptr if the thread cannot be started.
[[nodiscard]] tw_async_queue *tw_async_queue_create(tw_async_queue_options options, tw_error *error);

// Copies `record`, or returns false if the queue is full. Thread-safe.
[[nodiscard]] bool tw_async_queue_push(tw_async_queue *queue, const void *record, size_t size);

// Waits until every record is consumed. After `timeout` seconds it returns false and detaches the thread, which may
// continue to use the context.
bool tw_async_queue_destroy(tw_async_queue *queue, double timeout);
