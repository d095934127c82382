// The state, perception and steering that all behaviours share.
#pragma once

#include <tidewire.h>

#include "core/geometry.h"
#include "core/random.h"

typedef struct tw_bot_controller {
    // Valid for one update.
    tidewire_client *client;
    const tidewire_scene *scene;
    const tidewire_body *self;
    tw_point position;
    double now;
    tidewire_input input;

    tw_random random;
    uint32_t scene_serial; // the fields below are reset when it changes
    double start_time;

    // The behaviour's state machine.
    int state;
    double deadline;
    uint32_t target; // a body or a waypoint
    tw_point destination;
    float bias; // random, from -1 to 1

    unsigned tapped_button;
    tw_point checkpoint; // the position at the last check for progress, in the frame of the deck if there is one
    double tap_time, checkpoint_time, move_time, sidestep_deadline;
    float sidestep;
} tw_bot_controller;

void tw_bot_play_sandbox(tw_bot_controller *bot);
void tw_bot_play_sail(tw_bot_controller *bot);
void tw_bot_play_polo(tw_bot_controller *bot);
void tw_bot_play_koi(tw_bot_controller *bot);
void tw_bot_play_angler(tw_bot_controller *bot);

#define TW_BOT_VEC3(v) ((tw_vec3){(v).x, (v).y, (v).z})

static inline tw_point tw_bot_get_position(const tidewire_body *body)
{
    return (tw_point){body->position.x, body->position.y, body->position.z};
}

static inline tw_pose tw_bot_get_pose(const tidewire_body *body)
{
    return (tw_pose){tw_bot_get_position(body),
                     {body->rotation.x, body->rotation.y, body->rotation.z, body->rotation.w}};
}

static inline tw_point tw_bot_get_spawn(const tw_bot_controller *bot)
{
    return (tw_point){bot->scene->spawn.x, 0, bot->scene->spawn.z};
}

static inline bool tw_bot_is_in_water(const tw_bot_controller *bot)
{
    return bot->self->gait == TIDEWIRE_GAIT_TREAD || bot->self->gait == TIDEWIRE_GAIT_SWIM ||
           bot->self->gait == TIDEWIRE_GAIT_DIVE;
}

// The first HUD item with this id that follows `previous`, which may be nullptr. Returns nullptr if there is none.
const tidewire_hud_item *tw_bot_find_hud(const tw_bot_controller *bot, const char *id,
                                         const tidewire_hud_item *previous);
// Enters `state` for a random duration, and draws a new bias.
void tw_bot_set_state(tw_bot_controller *bot, int state, float min_seconds, float max_seconds);
// A random point within `radius` of `centre`, clamped away from the shore.
tw_point tw_bot_sample_disc(tw_bot_controller *bot, tw_point centre, float radius);
// The free distance along a unit vector, up to `max_distance`. Small bodies do not count.
float tw_bot_cast_ray(const tw_bot_controller *bot, tw_point origin, tw_vec3 direction, float max_distance);

void tw_bot_face_point(tw_bot_controller *bot, tw_point point);
// Moves towards a point, and sidesteps if stuck. Returns the horizontal distance to it.
float tw_bot_move_to(tw_bot_controller *bot, tw_point point);
// Presses a button briefly, unless the server may not have answered the previous tap yet.
void tw_bot_tap_button(tw_bot_controller *bot, unsigned button);
