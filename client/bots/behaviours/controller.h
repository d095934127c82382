// A bot that plays whichever game the server runs, through <tidewire.h> alone. It finds things by their names and HUD
// ids, never by text, and takes routes from the scene's waypoints.
#pragma once

#include <tidewire.h>

typedef struct tw_bot_controller tw_bot_controller;

tw_bot_controller *tw_bot_controller_create(uint64_t seed);
void tw_bot_controller_destroy(tw_bot_controller *bot);

// Call it 10 to 60 times a second, after tidewire_advance has returned true. `client` must not be a light client.
tidewire_input tw_bot_controller_update(tw_bot_controller *bot, tidewire_client *client);
