// One player. The load generator's thread services its connection, and a second thread advances its view if it has one,
// so that stepping a world never delays the network.
#pragma once

#include "bots/behaviours/controller.h"
#include "bots/options.h"
#include "bots/sampler.h"
#include "core/random.h"

#include "platform/thread.h"

// Steering that needs no view of the world, so that a light client can swim.
typedef struct {
    tw_random random;
    tw_gather_area area; // if unset, it is centred on the first position
    float heading, turn_rate;
    double updated_at, next_turn_change, next_jump;
} tw_wanderer;

tw_wanderer tw_wanderer_start(uint64_t seed, tw_gather_area gather_area);
tidewire_input tw_wanderer_update(tw_wanderer *wanderer, tidewire_point position, bool splashes, double now);

typedef enum {
    TW_BOT_DISCONNECTED,
    TW_BOT_JOINING,
    TW_BOT_PLAYING,
    TW_BOT_RECONNECTING,
    TW_BOT_FAILED, // refused or dropped. It does not try again
} tw_bot_state;

typedef struct {
    uint32_t number;
    tw_behaviour behaviour;
    bool is_witness;
    tw_trace *trace;
    tw_random random;

    tw_mutex view_lock; // held to advance the view, and to change these two
    tidewire_client *client;
    tw_bot_controller *play;

    tw_bot_state state;
    bool has_joined; // ever
    double started_at, leaves_at, next_service;
    tw_wanderer wanderer;
    tidewire_stats previous_stats;   // at the last service
    tidewire_stats rate_start_stats; // at the start of the second that its rates cover
    double rate_start_time;
    double acknowledged_at; // when an input was last acknowledged
} tw_bot;

static inline bool tw_bot_has_view(const tw_bot *bot)
{
    return bot->is_witness || bot->trace || bot->behaviour == TW_PLAY;
}

// The caller of these two holds `view_lock`.
[[nodiscard]] bool tw_bot_connect(tw_bot *bot, const tw_load_options *options, double now, tw_error *error);
void tw_bot_close(tw_bot *bot);

void tw_bot_service(tw_bot *bot, const tw_load_options *options, tw_sampler *sampler, double now);
// Counts it as refused or dropped, and logs the first few for each reason.
void tw_bot_fail(tw_bot *bot, tw_sampler *sampler, const char *reason, const char *text);

// Called on the view thread.
void tw_bot_advance_view(tw_bot *bot);
