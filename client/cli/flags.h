// The connection flags that the viewer and the bots share.
#pragma once

#include "cli/flags.h"

// --key-file, --token, --name and --join-timeout, into a tidewire_options.
extern const tw_flag tw_join_flags[];

// --loss, --burst, --delay, --jitter, --reorder, --duplicate, --rate, --bad-link and --link-seed, into a
// tidewire_bad_link.
extern const tw_flag tw_network_simulator_flags[];
