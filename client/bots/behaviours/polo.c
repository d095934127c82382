// Each team's nearest player chases the ball, the others spread out, and the holder passes or shoots.
#include "bots/behaviours/steering.h"

enum { WITHOUT_BALL, WITH_BALL };

typedef struct {
    const tidewire_body *holder;
    const tidewire_body *receiver; // the teammate to pass to
    bool has_possession, is_leading;
    int nearer_teammate_count; // to the ball
    float opponent_distance;   // the distance to the nearest opponent
} situation;

static situation get_situation(const tw_bot_controller *bot, const tidewire_body *ball, tw_point goal)
{
    const tidewire_board *board = tidewire_get_board(bot->client);
    int side = board->players[bot->self->player].team == 2;
    situation game = {.is_leading = board->teams[side].score > board->teams[!side].score,
                      .opponent_distance = INFINITY};
    float receiver_distance = tw_horizontal_distance(bot->position, goal) - 3;
    tidewire_bodies bodies = tidewire_get_bodies(bot->client);
    for (const tidewire_body *other = bodies.items; other < bodies.items + bodies.count; other++) {
        if (other->player >= board->player_count)
            continue;
        bool is_teammate = board->players[other->player].team == board->players[bot->self->player].team;
        float distance = tw_horizontal_distance(bot->position, tw_bot_get_position(other));
        if (other->held == ball->id) {
            game.holder = other;
            game.has_possession = is_teammate;
        }
        if (!is_teammate) {
            game.opponent_distance = TW_MIN(game.opponent_distance, distance);
            continue;
        }
        game.nearer_teammate_count += tw_horizontal_distance(tw_bot_get_position(other), tw_bot_get_position(ball)) <
                                      tw_horizontal_distance(bot->position, tw_bot_get_position(ball));
        if (distance > 5 && distance < 14 &&
            tw_horizontal_distance(tw_bot_get_position(other), goal) < receiver_distance) {
            receiver_distance = tw_horizontal_distance(tw_bot_get_position(other), goal);
            game.receiver = other;
        }
    }
    return game;
}

static void attack_goal(tw_bot_controller *bot, situation game, tw_point goal)
{
    if (bot->state != WITH_BALL)
        tw_bot_set_state(bot, WITH_BALL, 0.3f, 0.6f);
    // The leading team does not sprint and aims less accurately, which keeps a match with human players close.
    float aim_offset = game.is_leading ? 2.6f * bot->bias : copysignf(1.2f, bot->bias) + 0.5f * bot->bias;
    float distance = tw_bot_move_to(bot, tw_translate(goal, (tw_vec3){0, 0, aim_offset}));
    bot->input.buttons |= game.is_leading ? 0 : TIDEWIRE_SPRINT;
    bool is_opponent_near = game.opponent_distance < 2;
    if (bot->now < bot->deadline)
        return;
    if (distance < 6 + 2 * fabsf(bot->bias) || (is_opponent_near && (distance < 12 || !game.receiver))) {
        tw_bot_tap_button(bot, TIDEWIRE_PRIMARY);
    } else if (is_opponent_near) {
        tw_bot_face_point(bot, tw_bot_get_position(game.receiver));
        tw_bot_tap_button(bot, TIDEWIRE_SECONDARY);
    }
}

static const tidewire_body *find_marked_body(const tw_bot_controller *bot, const char *id)
{
    const tidewire_hud_item *marker = tw_bot_find_hud(bot, id, nullptr);
    return marker ? tidewire_find_body(bot->client, marker->body) : nullptr;
}

void tw_bot_play_polo(tw_bot_controller *bot)
{
    const tidewire_body *ball = find_marked_body(bot, "ball"), *goal = find_marked_body(bot, "target_goal");
    if (!ball || !goal || bot->self->player >= tidewire_get_board(bot->client)->player_count)
        return;
    situation game = get_situation(bot, ball, tw_bot_get_position(goal));
    if (game.holder == bot->self) {
        attack_goal(bot, game, tw_bot_get_position(goal));
        return;
    }
    if (bot->state != WITHOUT_BALL || bot->now > bot->deadline) {
        tw_bot_set_state(bot, WITHOUT_BALL, 2, 4);
        tw_point from = tw_bot_get_position(ball), to = tw_bot_get_position(goal);
        float ahead = game.has_possession ? 0.6f : 0.15f;
        bot->destination = tw_bot_sample_disc(bot, tw_translate(from, tw_scale(tw_offset(from, to), ahead)), 7);
    }
    if (game.has_possession || game.nearer_teammate_count) {
        tw_bot_move_to(bot, bot->destination);
        return;
    }
    float distance =
        tw_bot_move_to(bot, tw_translate(tw_bot_get_position(ball), tw_scale(TW_BOT_VEC3(ball->velocity), 0.3f)));
    bot->input.buttons |= game.holder || game.is_leading ? 0 : TIDEWIRE_SPRINT;
    if (game.holder && distance < 1.6f)
        tw_bot_tap_button(bot, TIDEWIRE_USE);
}
