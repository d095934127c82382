// The admin socket. A request is a sequence of null-terminated words, and the reply is one JSON object. The admin
// thread does everything that can block, including loading a scene, and the tick thread applies the result between two
// ticks.
//
// The tick thread writes one space immediately before it executes a request, and discards the request if that fails.
// A client that times out closes its input and then reads once more, so it knows whether the action can still run.
#pragma once

#include "app/running_server.h"

typedef struct tw_admin tw_admin;

// Sets *result to nullptr, which the other two functions accept, if the options call for no socket.
[[nodiscard]] bool tw_admin_start(tw_admin **result, const tw_server_options *options, tw_error *error);
void tw_admin_stop(tw_admin *admin);

// Executes the pending request, if there is one. Never blocks.
void tw_admin_poll(tw_admin *admin, tw_running_server *server);
