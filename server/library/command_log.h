// The command log of a recording, which `replay` runs: for each tick, its commands and the resulting state hash.
#pragma once

#include "match/match.h"
#include "protocol/serializer.h"

typedef struct {
    TW_ARRAY(tw_command) commands;
    tw_hash hash;
} tw_command_log_entry;

// Writing does not modify `entry`.
void tw_code_command_log_entry(tw_codec *codec, tw_command_log_entry *entry);
