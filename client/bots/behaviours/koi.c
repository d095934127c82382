// Cruises, and swims to the nearest food. It pauses after eating, so that other players can score.
#include "bots/behaviours/steering.h"

enum { CRUISING, FEEDING };

static const tidewire_body *find_nearest_food(const tw_bot_controller *bot)
{
    const tidewire_body *nearest = nullptr;
    float min_distance = INFINITY;
    uint32_t food_kind = tidewire_find_kind(bot->client, "food");
    tidewire_bodies bodies = tidewire_get_bodies(bot->client);
    for (const tidewire_body *body = bodies.items; body < bodies.items + bodies.count; body++) {
        if (body->kind != food_kind)
            continue;
        float distance = tw_distance(bot->position, tw_bot_get_position(body));
        nearest = distance < min_distance ? body : nearest;
        min_distance = TW_MIN(distance, min_distance);
    }
    return nearest;
}

static void swim_to(tw_bot_controller *bot, tw_point point, float throttle)
{
    float distance = tw_bot_move_to(bot, point), rise = (float)(point.y - bot->self->position.y);
    bot->input.forward *= throttle;
    bot->input.pitch = rise > 0 ? atan2f(rise, 0.5f * distance) : rise < -0.2f ? -0.7f : 0;
}

void tw_bot_play_koi(tw_bot_controller *bot)
{
    const tidewire_body *food = find_nearest_food(bot);
    bool is_target_gone = bot->state == FEEDING && !tidewire_find_body(bot->client, bot->target);
    if (bot->state == CRUISING && bot->now > bot->deadline && food) {
        tw_bot_set_state(bot, FEEDING, 10, 15);
        bot->target = food->id;
    } else if (bot->now > bot->deadline || is_target_gone) {
        tw_bot_set_state(bot, CRUISING, 3, 8);
        bot->destination = tw_bot_sample_disc(bot, tw_bot_get_spawn(bot), bot->scene->spawn_radius);
        bot->destination.y = -0.6 - 0.3 * bot->bias;
    }
    if (bot->state == CRUISING) {
        swim_to(bot, bot->destination, 0.6f);
        if (bot->bias > 0.8f && bot->deadline - bot->now < 1)
            bot->input.buttons |= TIDEWIRE_JUMP;
        return;
    }
    tw_point target = tw_bot_get_position(tidewire_find_body(bot->client, bot->target));
    target.y = 0;
    swim_to(bot, target, 1);
    if (bot->bias > 0.3f && tw_horizontal_distance(bot->position, target) > 3)
        tw_bot_tap_button(bot, TIDEWIRE_SPRINT);
}
