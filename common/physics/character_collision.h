// Collide and slide for a swimmer's capsule: finds floors, walls and ledges in the static world and the colliders.
#pragma once

#include "physics/nearby_colliders.h"

// An upright capsule 1.7 m tall, whose position is its centre.
constexpr float TW_SWIMMER_RADIUS = 0.3f;
constexpr float TW_SWIMMER_LENGTH = 1.1f;
constexpr float TW_SWIMMER_HALF_HEIGHT = TW_SWIMMER_LENGTH / 2 + TW_SWIMMER_RADIUS;

// A swimmer's step ignores a body this light, and the contact solver moves the body out of the way. Any other body
// blocks the swimmer, whose step then applies an impulse to it.
static inline bool tw_swimmer_ignores_kind(const tw_kind *kind)
{
    constexpr float max_mass = 15; // kg
    return kind->desc.mover == TW_MOVER_FREE && kind->mass < max_mass &&
           (kind->desc.floating == TW_FLOAT_VOLUME || kind->desc.floating == TW_FLOAT_PROBES);
}

typedef struct {
    bool found;
    const tw_collider *collider;    // nullptr for the static world
    const tw_static_shape *scenery; // nullptr for a collider or the ground
    tw_hit hit;
} tw_character_contact;

// One step's movement, in the world's axes. `displacement` and `velocity` are relative to the deck, if there is one.
typedef struct {
    const tw_nearby_colliders *nearby;
    const tw_collider *deck;
    tw_point start;
    tw_vec3 up; // the capsule's axis
    tw_vec3 move_direction;

    tw_vec3 displacement, velocity;
    tw_character_contact floor; // what it stands on afterwards
    tw_character_contact wall;  // what it is moving into, at most a few centimetres away
} tw_character_move;

// Moves by one tick of the velocity, and clips that against every wall. It snaps down to a floor within
// `snap_distance`.
void tw_character_slide(tw_character_move *move, float snap_distance);

// Whether the wall, which must have been found, has a walkable top below `max_height`.
bool tw_character_has_ledge(const tw_character_move *move, double max_height);

static inline tw_point tw_character_get_centre(const tw_character_move *move)
{
    return tw_translate(move->start, move->displacement);
}
