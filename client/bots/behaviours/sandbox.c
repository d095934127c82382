// Wanders near the spawn, and sometimes grabs and throws a body. It spawns none, so the scene keeps its body count.
#include "bots/behaviours/steering.h"

enum { WANDERING, GRABBING, THROWING };

void tw_bot_play_sandbox(tw_bot_controller *bot)
{
    bool is_holding = bot->self->action == TIDEWIRE_ACTION_CARRY;
    if (is_holding && bot->state != THROWING) {
        tw_bot_set_state(bot, THROWING, 1, 3);
    } else if (!is_holding && bot->now > bot->deadline) {
        tw_bot_set_state(bot, tw_random_below(&bot->random, 4) ? WANDERING : GRABBING, 3, 8);
        bot->destination = tw_bot_sample_disc(bot, tw_bot_get_spawn(bot), bot->scene->spawn_radius + 5);
    }
    tw_bot_move_to(bot, bot->destination);
    bot->input.pitch = is_holding ? 0.6f * bot->bias : 0;
    if (bot->state == GRABBING && bot->deadline - bot->now < 0.5)
        tw_bot_tap_button(bot, TIDEWIRE_USE);
    else if (is_holding && bot->now > bot->deadline)
        tw_bot_tap_button(bot, TIDEWIRE_PRIMARY);
}
