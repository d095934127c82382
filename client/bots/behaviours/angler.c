// Walks to the edge of the ice, casts towards a visible fish, strikes at a bite and limits the tension.
#include "bots/behaviours/steering.h"

enum { IDLE, LEAVING_CROWD, WALKING, CASTING, FISHING };

constexpr float BITE_TIMEOUT_SECONDS = 20;

static void choose_target(tw_bot_controller *bot)
{
    uint32_t fish_count = 0;
    bot->destination = tw_bot_sample_disc(bot, tw_bot_get_spawn(bot), 10);
    tidewire_bodies bodies = tidewire_get_bodies(bot->client);
    for (const tidewire_body *body = bodies.items; body < bodies.items + bodies.count; body++)
        if (bot->scene->kinds[body->kind].mover == TIDEWIRE_FISH && body->position.y < 0 &&
            !tw_random_below(&bot->random, ++fish_count))
            bot->destination = tw_bot_sample_disc(bot, tw_bot_get_position(body), 2);
}

static bool is_near_edge(const tw_bot_controller *bot)
{
    tw_vec3 ahead = {1.6f * cosf(bot->input.yaw), 0, 1.6f * sinf(bot->input.yaw)};
    return tw_bot_cast_ray(bot, tw_translate(bot->position, ahead), (tw_vec3){0, -1, 0}, 1.2f) >= 1.2f;
}

// In a crowd, the bots at the back would push those in front into the water, which scares the fish.
static bool is_in_crowd(const tw_bot_controller *bot)
{
    int neighbour_count = 0;
    tidewire_bodies bodies = tidewire_get_bodies(bot->client);
    for (const tidewire_body *body = bodies.items; body < bodies.items + bodies.count; body++)
        neighbour_count += body->player != TIDEWIRE_NONE && tw_distance(tw_bot_get_position(body), bot->position) < 2;
    return neighbour_count > 12;
}

static void prepare_cast(tw_bot_controller *bot)
{
    bool is_moving = (bot->state == LEAVING_CROWD || bot->state == WALKING) && bot->now <= bot->deadline;
    if (!is_moving && is_in_crowd(bot)) {
        tw_bot_set_state(bot, LEAVING_CROWD, 2, 5);
        bot->destination = tw_bot_sample_disc(bot, tw_bot_get_spawn(bot), 25);
    }
    if (bot->state == LEAVING_CROWD && bot->now <= bot->deadline) {
        tw_bot_move_to(bot, bot->destination);
        bot->input.forward *= is_near_edge(bot) ? 0 : 1;
        return;
    }
    if (bot->state != WALKING) {
        tw_bot_set_state(bot, WALKING, 2, 3);
        choose_target(bot);
    }
    float distance = tw_bot_move_to(bot, bot->destination);
    bot->input.forward *= 0.6f;
    if (is_near_edge(bot) || bot->now > bot->deadline) {
        float hold_seconds = tw_clamp((distance - 5) / 12, 0.15f, 1);
        tw_bot_set_state(bot, CASTING, hold_seconds, hold_seconds);
    }
}

void tw_bot_play_angler(tw_bot_controller *bot)
{
    const tidewire_hud_item *tension = tw_bot_find_hud(bot, "tension", nullptr);
    if (tw_bot_is_in_water(bot) || bot->self->gait == TIDEWIRE_GAIT_CLIMB) {
        bot->state = IDLE;
        tw_bot_move_to(bot, tw_bot_get_spawn(bot));
        bot->input.buttons |= TIDEWIRE_JUMP;
    } else if (tension || tw_bot_find_hud(bot, "strike", nullptr)) {
        tw_bot_set_state(bot, FISHING, 2, 2);
        if (!tension || tension->value < (tw_bot_find_hud(bot, "ease_off", nullptr) ? 70 : 190))
            bot->input.buttons |= TIDEWIRE_PRIMARY;
    } else if (bot->state == CASTING) {
        bot->input.buttons |= TIDEWIRE_PRIMARY;
        if (bot->now > bot->deadline)
            tw_bot_set_state(bot, FISHING, BITE_TIMEOUT_SECONDS, BITE_TIMEOUT_SECONDS);
    } else if (bot->self->line_end != TIDEWIRE_NONE) {
        if (bot->now > bot->deadline || tw_bot_find_hud(bot, "missed_water", nullptr))
            tw_bot_tap_button(bot, TIDEWIRE_SECONDARY);
    } else if (bot->self->held == TIDEWIRE_NONE &&
               (bot->state != FISHING || bot->deadline - bot->now < BITE_TIMEOUT_SECONDS - 1)) {
        prepare_cast(bot);
    }
}
