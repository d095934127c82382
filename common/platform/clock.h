// System clocks, in seconds. Simulation code never reads them: it takes the time as an argument.
#pragma once

// Not affected by a step in the system time.
double tw_get_monotonic_time(void);
double tw_get_unix_time(void);
double tw_get_thread_cpu_time(void);

// `time` is monotonic. Returns early on a signal.
void tw_sleep_until(double time);
