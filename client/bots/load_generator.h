// All the bots of one process, and the loop that services them.
#pragma once

#include "bots/options.h"
#include "bots/sampler.h"

constexpr double TW_JOINS_PER_SECOND = 200; // unless a ramp says otherwise

typedef struct tw_load_generator tw_load_generator;

// Allocates `options->count` bots. The first bot starts to join at once, so a bad address or key file is found here.
tw_load_generator *tw_load_generator_create(const tw_load_options *options, tw_trace *trace, tw_error *error);
void tw_load_generator_destroy(tw_load_generator *generator);

tw_sampler *tw_load_generator_get_sampler(const tw_load_generator *generator);

// These two return false if they were interrupted, by a stop signal or because every bot has failed.
// Changes the number of bots evenly over `seconds`, and returns once each has joined or failed.
bool tw_load_generator_ramp(tw_load_generator *generator, uint32_t count, double seconds);
bool tw_load_generator_hold(tw_load_generator *generator, double seconds);

// Waits for a new snapshot, since a server that died recently has not timed out yet. If none arrives, every bot counts
// as dropped and this returns false.
bool tw_load_generator_check_server(tw_load_generator *generator);

// Every bot leaves. One that is still reconnecting counts as dropped.
void tw_load_generator_stop(tw_load_generator *generator);
