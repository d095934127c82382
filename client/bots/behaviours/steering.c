#include "bots/behaviours/steering.h"

#include <string.h>

constexpr double TAP_INTERVAL_SECONDS = 0.8;
constexpr double PROGRESS_CHECK_SECONDS = 1.2;
constexpr float ARRIVAL_RADIUS = 0.5f; // metres

const tidewire_hud_item *tw_bot_find_hud(const tw_bot_controller *bot, const char *id,
                                         const tidewire_hud_item *previous)
{
    const tidewire_board *board = tidewire_get_board(bot->client);
    for (ptrdiff_t i = previous ? previous - board->hud + 1 : 0; i < TIDEWIRE_HUD_ITEMS; i++)
        if (!strcmp(board->hud_ids[i], id))
            return &board->hud[i];
    return nullptr;
}

void tw_bot_set_state(tw_bot_controller *bot, int state, float min_seconds, float max_seconds)
{
    bot->state = state;
    bot->deadline = bot->now + tw_random_between(&bot->random, min_seconds, max_seconds);
    bot->bias = tw_random_between(&bot->random, -1, 1);
}

tw_point tw_bot_sample_disc(tw_bot_controller *bot, tw_point centre, float radius)
{
    float angle = tw_random_between(&bot->random, 0, TW_TAU_F);
    radius *= sqrtf(tw_random_between(&bot->random, 0, 1));
    double max_x = 0.8 * bot->scene->water_half_x, max_z = 0.8 * bot->scene->water_half_z;
    return (tw_point){fmax(fmin(centre.x + radius * cosf(angle), max_x), -max_x), centre.y,
                      fmax(fmin(centre.z + radius * sinf(angle), max_z), -max_z)};
}

float tw_bot_cast_ray(const tw_bot_controller *bot, tw_point origin, tw_vec3 direction, float max_distance)
{
    return tidewire_cast(bot->client, (tidewire_point){origin.x, origin.y, origin.z},
                         (tidewire_vec3){direction.x, direction.y, direction.z}, max_distance, 0.1f);
}

void tw_bot_face_point(tw_bot_controller *bot, tw_point point)
{
    bot->input.yaw = tw_get_heading(tw_offset(bot->position, point));
}

// Starts a sidestep if the bot has hardly moved since the last check.
static void check_progress(tw_bot_controller *bot)
{
    const tidewire_body *deck = tidewire_find_body(bot->client, bot->self->deck);
    tw_point position = deck ? tw_vec3_to_point(tw_to_local(tw_bot_get_pose(deck), bot->position)) : bot->position;
    bool was_moving = bot->now - bot->move_time <= 0.3;
    bot->move_time = bot->now;
    if (was_moving && bot->now - bot->checkpoint_time < PROGRESS_CHECK_SECONDS)
        return;
    if (was_moving && tw_horizontal_distance(position, bot->checkpoint) < ARRIVAL_RADIUS &&
        bot->self->gait != TIDEWIRE_GAIT_CLIMB) {
        bot->sidestep = tw_random_below(&bot->random, 2) ? 1 : -1;
        bot->sidestep_deadline = bot->now + tw_random_between(&bot->random, 0.4f, 1.1f);
    }
    bot->checkpoint = position;
    bot->checkpoint_time = bot->now;
}

float tw_bot_move_to(tw_bot_controller *bot, tw_point point)
{
    float distance = tw_horizontal_distance(bot->position, point);
    tw_bot_face_point(bot, point);
    bot->input.forward = TW_MIN(distance / ARRIVAL_RADIUS, 1.0f);
    if (distance < ARRIVAL_RADIUS)
        return distance;
    check_progress(bot);
    if (bot->now < bot->sidestep_deadline) {
        bot->input.forward = 0.2f;
        bot->input.right = bot->sidestep;
        bot->input.buttons |= bot->self->gait == TIDEWIRE_GAIT_WALK ? TIDEWIRE_JUMP : 0;
    }
    return distance;
}

void tw_bot_tap_button(tw_bot_controller *bot, unsigned button)
{
    if (bot->now - bot->tap_time < TAP_INTERVAL_SECONDS)
        return;
    bot->tapped_button = button;
    bot->tap_time = bot->now;
}
