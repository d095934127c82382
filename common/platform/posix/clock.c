#include "platform/clock.h"

#include "platform/posix/timespec.h"

static double read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double tw_get_monotonic_time(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

double tw_get_unix_time(void)
{
    return read_clock(CLOCK_REALTIME);
}

double tw_get_thread_cpu_time(void)
{
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

void tw_sleep_until(double time)
{
    struct timespec deadline = tw_to_timespec(time);
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, nullptr);
}
