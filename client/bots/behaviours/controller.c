#include <string.h>

#include "bots/behaviours/steering.h"
#include "core/array.h"
#include "core/assert.h"

constexpr double TAP_SECONDS = 0.1;

static const struct {
    const char *game;
    void (*update)(tw_bot_controller *bot);
} behaviours[] = {
    {"sail", tw_bot_play_sail}, {"polo", tw_bot_play_polo}, {"koi", tw_bot_play_koi}, {"angler", tw_bot_play_angler}};

tw_bot_controller *tw_bot_controller_create(uint64_t seed)
{
    tw_bot_controller *bot = TW_NEW(tw_bot_controller, 1);
    bot->random.state = seed;
    return bot;
}

void tw_bot_controller_destroy(tw_bot_controller *bot)
{
    free(bot);
}

tidewire_input tw_bot_controller_update(tw_bot_controller *bot, tidewire_client *client)
{
    TW_ASSERT(bot && client);
    const tidewire_scene *scene = tidewire_get_scene(client);
    const tidewire_body *self = tidewire_own_body(client);
    if (!scene || !self)
        return (tidewire_input){};
    double now = (double)tidewire_get_moment(client).tick / TIDEWIRE_TICKS_PER_SECOND;
    if (!bot->client || bot->scene_serial != scene->serial)
        *bot = (tw_bot_controller){
            .random = bot->random, .scene_serial = scene->serial, .start_time = now, .target = TIDEWIRE_NONE};
    bot->client = client;
    bot->scene = scene;
    bot->self = self;
    bot->position = tw_bot_get_position(self);
    bot->now = now;
    bot->input = (tidewire_input){.yaw = bot->input.yaw};

    auto update = tw_bot_play_sandbox; // also for an unknown game
    for (size_t i = 0; i < TW_COUNT(behaviours); i++)
        if (!strcmp(behaviours[i].game, scene->game))
            update = behaviours[i].update;
    update(bot);
    if (now - bot->tap_time < TAP_SECONDS)
        bot->input.buttons |= bot->tapped_button;
    return bot->input;
}
