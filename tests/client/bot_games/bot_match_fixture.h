// A server and its bots in one process, over loopback and the network simulator, in simulated time.
#pragma once

#include "bots/behaviours/controller.h"
#include "check.h"
#include "server/game_server.h"

constexpr int MAX_BOTS = 64;

typedef struct {
    tidewire_client *client; // nullptr once it has left
    tw_bot_controller *controller;
} bot_client;

typedef struct {
    tw_scene *scene;
    tw_match *match;
    tw_game_server *server;
    double now;
    bool is_input_disabled; // the bots send zeroed input
    uint32_t bot_count;
    bot_client bots[MAX_BOTS];
} bot_match;

// The link loses 5% each way, with a round trip of 150 ms and 20 ms of jitter.
bot_match *create_bot_match(const char *scene, uint32_t bot_count, uint64_t seed);
void destroy_bot_match(bot_match *fixture);
void step_bot_match(bot_match *fixture);
void disconnect_bot(bot_client *bot);
