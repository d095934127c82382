// The subcommands of tidewire-bots. Each returns the exit status.
#pragma once

#include "bots/options.h"

int tw_run_load(const tw_load_options *options);
int tw_find_capacity(const tw_load_options *options);
int tw_merge_reports(const tw_load_options *options, const char *const *paths, int count);
