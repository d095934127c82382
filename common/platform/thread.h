// Threads, mutexes and condition variables. A zeroed mutex or condition is ready for use, and needs no destruction.
#pragma once

#include <stdint.h>

typedef struct {
    uintptr_t handle; // 0 if it is not running
} tw_thread;

typedef struct {
    uint64_t storage[6];
} tw_mutex;

typedef struct {
    uint64_t storage[6];
} tw_condition;

// Returns 0 or an errno value. The thread receives no signals, so that they interrupt the main loop's sleep.
[[nodiscard]] int tw_thread_start(tw_thread *thread, void *(*function)(void *), void *argument);
// Does nothing if the thread was not started, or has been joined.
void tw_thread_join(tw_thread *thread);
void tw_thread_detach(tw_thread *thread);
void tw_thread_yield(void);

// The number of cores that this process may use.
int tw_get_core_count(void);

void tw_mutex_lock(tw_mutex *mutex);
[[nodiscard]] bool tw_mutex_try_lock(tw_mutex *mutex);
void tw_mutex_unlock(tw_mutex *mutex);

void tw_condition_wait(tw_condition *condition, tw_mutex *mutex);
// Returns false once `time`, which is monotonic and may be infinite, has passed.
bool tw_condition_wait_until(tw_condition *condition, tw_mutex *mutex, double time);
void tw_condition_broadcast(tw_condition *condition);
