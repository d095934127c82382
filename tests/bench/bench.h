// What every bench_*.c shares. With --brief a benchmark only shows that it still runs, in a fraction of a second.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static inline bool bench_is_brief(int argc, char **argv)
{
    return argc > 1 && strcmp(argv[1], "--brief") == 0;
}

static inline double bench_clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

// For work on one thread, since other programs on the machine disturb it less.
static inline double bench_cpu_ns(void)
{
    return bench_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

static inline double bench_wall_ns(void)
{
    return bench_clock_ns(CLOCK_MONOTONIC);
}

static inline void bench_report(const char *what, double value, const char *unit)
{
    printf("%-64s %10.4g %s\n", what, value, unit);
    fflush(stdout);
}
