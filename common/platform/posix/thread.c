#include "platform/thread.h"

#include <assert.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>

#include "platform/cgroup.h"
#include "platform/posix/timespec.h"

// The static initialisers of both are all zeros in glibc and musl.
static_assert(sizeof(tw_mutex) >= sizeof(pthread_mutex_t) && sizeof(tw_condition) >= sizeof(pthread_cond_t));

int tw_thread_start(tw_thread *thread, void *(*function)(void *), void *argument)
{
    assert(function);
    sigset_t all_signals, previous_mask;
    sigfillset(&all_signals);
    pthread_sigmask(SIG_SETMASK, &all_signals, &previous_mask);
    pthread_t handle;
    int error = pthread_create(&handle, nullptr, function, argument);
    pthread_sigmask(SIG_SETMASK, &previous_mask, nullptr);
    thread->handle = error ? 0 : handle;
    return error;
}

void tw_thread_join(tw_thread *thread)
{
    if (thread->handle)
        pthread_join(thread->handle, nullptr);
    thread->handle = 0;
}

void tw_thread_detach(tw_thread *thread)
{
    assert(thread->handle);
    pthread_detach(thread->handle);
    thread->handle = 0;
}

void tw_thread_yield(void)
{
    sched_yield();
}

int tw_get_core_count(void)
{
    cpu_set_t cores;
    int core_count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    // The quota is rounded down, because exceeding it suspends every thread for the rest of the period.
    return (int)fmax(1, fmin(core_count, tw_get_cgroup_cpu_quota("")));
}

void tw_mutex_lock(tw_mutex *mutex)
{
    pthread_mutex_lock((pthread_mutex_t *)mutex);
}

bool tw_mutex_try_lock(tw_mutex *mutex)
{
    return pthread_mutex_trylock((pthread_mutex_t *)mutex) == 0;
}

void tw_mutex_unlock(tw_mutex *mutex)
{
    pthread_mutex_unlock((pthread_mutex_t *)mutex);
}

void tw_condition_wait(tw_condition *condition, tw_mutex *mutex)
{
    pthread_cond_wait((pthread_cond_t *)condition, (pthread_mutex_t *)mutex);
}

bool tw_condition_wait_until(tw_condition *condition, tw_mutex *mutex, double time)
{
    struct timespec deadline = tw_to_timespec(time);
    return !pthread_cond_clockwait((pthread_cond_t *)condition, (pthread_mutex_t *)mutex, CLOCK_MONOTONIC, &deadline);
}

void tw_condition_broadcast(tw_condition *condition)
{
    pthread_cond_broadcast((pthread_cond_t *)condition);
}
