// The key policy, and the commands that print invites and tokens.
#pragma once

#include "app/commands.h"
#include "net/credential.h"

// A server has a key if it was given a file, or listens beyond loopback and is not public. Creates a missing file.
[[nodiscard]] bool tw_choose_key(const tw_server_options *options, tw_key *key, bool *has_key, tw_error *error);

// For a server bound to every address, the invite has the first non-loopback address.
tw_invite_text tw_create_invite(tw_address bound, const tw_key *key);
