// The command line of tidewire-bots.
#pragma once

#include "bots/thresholds.h"
#include "cli/shared_flags.h"
#include <tidewire.h>

typedef enum { TW_IDLE, TW_SWIM, TW_PLAY, TW_SPLASH, TW_BEHAVIOUR_COUNT } tw_behaviour;
#define TW_BEHAVIOUR_NAMES "idle|swim|play|splash"

typedef struct {
    double shares[TW_BEHAVIOUR_COUNT]; // in any unit
} tw_behaviour_mix;

typedef struct {
    bool is_set;
    double x, z, radius;
} tw_gather_area;

typedef struct {
    tidewire_options join;
    int64_t count;
    int64_t witnesses; // -1 for the default
    int64_t step;      // of a search for the capacity
    int64_t seed;
    int behaviour; // a tw_behaviour, unless there is a mix
    tw_behaviour_mix mix;
    tw_gather_area gather_area;
    double seconds; // of the hold; 0 is until stopped
    double ramp_up, ramp_down;
    double stay; // a bot's mean time in seconds before it is replaced; 0 is unlimited
    tw_thresholds thresholds;
    const char *html;
    tw_output_options output;
    tw_trace_options trace;
} tw_load_options;
