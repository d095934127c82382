// Worker threads. For a result that does not depend on the thread count, split work into tasks whose bounds do not
// depend on it, give each task its own output, and merge the outputs in task order.
#pragma once

#include <stdint.h>

typedef struct tw_thread_pool tw_thread_pool;
typedef void tw_task_function(void *context, uint32_t task_index);

constexpr int TW_MAX_THREADS = 256;

// `thread_count` includes the caller. One thread gives nullptr, which is a valid pool.
tw_thread_pool *tw_thread_pool_create(int thread_count);
void tw_thread_pool_destroy(tw_thread_pool *pool);

// Returns when every task is done. One thread at a time may call it, and a task may not.
void tw_thread_pool_run(tw_thread_pool *pool, uint32_t task_count, tw_task_function *function, void *context);
