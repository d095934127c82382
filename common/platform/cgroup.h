// The CPU quota of this process's Linux control groups.
#pragma once

// The lowest quota, in cores, of the process's v1 and v2 cgroups and their visible ancestors, or INFINITY if there is
// none. `root_directory` is prepended to every path, and is "" outside tests. Unreadable files impose no quota.
double tw_get_cgroup_cpu_quota(const char *root_directory);
