#include "core/thread_pool.h"

#include <stdatomic.h>

#include "core/array.h"
#include "core/assert.h"
#include "platform/thread.h"

// Workers spin first, because a tick's stages follow each other sooner than a sleeping thread wakes.
constexpr int SPIN_COUNT = 20000;

struct tw_thread_pool {
    tw_thread workers[TW_MAX_THREADS];
    int worker_count;
    tw_mutex lock;
    tw_condition has_tasks;
    bool is_closing;
    tw_task_function *function;
    void *context;
    uint32_t task_count;
    _Atomic uint32_t unclaimed_count, unfinished_count;
};

// A thread reads the job only after claiming a task, so a worker that wakes late blocks no other thread.
static void run_tasks(tw_thread_pool *pool)
{
    uint32_t remaining = atomic_load(&pool->unclaimed_count);
    while (remaining > 0) {
        if (!atomic_compare_exchange_weak(&pool->unclaimed_count, &remaining, remaining - 1))
            continue;
        pool->function(pool->context, pool->task_count - remaining);
        atomic_fetch_sub(&pool->unfinished_count, 1);
        remaining = atomic_load(&pool->unclaimed_count);
    }
}

static bool wait_for_tasks(tw_thread_pool *pool)
{
    for (int i = 0; i < SPIN_COUNT; i++)
        if (atomic_load_explicit(&pool->unclaimed_count, memory_order_relaxed))
            return true;
    tw_mutex_lock(&pool->lock);
    while (!pool->is_closing && !atomic_load(&pool->unclaimed_count))
        tw_condition_wait(&pool->has_tasks, &pool->lock);
    bool is_open = !pool->is_closing;
    tw_mutex_unlock(&pool->lock);
    return is_open;
}

static void *run_worker(void *pool)
{
    while (wait_for_tasks(pool))
        run_tasks(pool);
    return nullptr;
}

tw_thread_pool *tw_thread_pool_create(int thread_count)
{
    if (thread_count <= 1)
        return nullptr;
    tw_thread_pool *pool = TW_NEW(tw_thread_pool, 1);
    while (pool->worker_count < thread_count - 1 && pool->worker_count < TW_MAX_THREADS &&
           tw_thread_start(&pool->workers[pool->worker_count], run_worker, pool) == 0)
        pool->worker_count++;
    return pool;
}

void tw_thread_pool_destroy(tw_thread_pool *pool)
{
    if (!pool)
        return;
    tw_mutex_lock(&pool->lock);
    pool->is_closing = true;
    tw_condition_broadcast(&pool->has_tasks);
    tw_mutex_unlock(&pool->lock);
    for (int i = 0; i < pool->worker_count; i++)
        tw_thread_join(&pool->workers[i]);
    free(pool);
}

void tw_thread_pool_run(tw_thread_pool *pool, uint32_t task_count, tw_task_function *function, void *context)
{
    if (!pool || task_count <= 1) {
        for (uint32_t i = 0; i < task_count; i++)
            function(context, i);
        return;
    }
    TW_ASSERT(pool->unfinished_count == 0);
    pool->function = function;
    pool->context = context;
    pool->task_count = task_count;
    atomic_store(&pool->unfinished_count, task_count);
    tw_mutex_lock(&pool->lock);
    atomic_store(&pool->unclaimed_count, task_count);
    tw_condition_broadcast(&pool->has_tasks);
    tw_mutex_unlock(&pool->lock);
    run_tasks(pool);
    while (atomic_load(&pool->unfinished_count))
        tw_thread_yield();
}
