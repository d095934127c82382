// What the step of a swimmer or a fish reads from the world, and the impulses that it applies to it.
#pragma once

#include "physics/bodies.h"
#include "water/wave_field.h"

typedef struct {
    uint32_t id;
    const tw_kind *kind;
    tw_body_state state;
} tw_collider;

typedef struct {
    tw_water_sample water;
    // In order of id. Leave out the stepped body, the scenery, and held and `point` bodies; ghosts and fish are
    // ignored. Include a swimmer's deck at any distance: a swimmer whose deck is missing does not move.
    const tw_collider *colliders;
    uint32_t collider_count;
    const tw_static_world *static_world;
} tw_nearby_colliders;

typedef struct {
    uint32_t id;
    tw_vec3 impulse;
    tw_point point;
} tw_body_impulse;

constexpr int TW_MAX_BODY_IMPULSES = 8;

// For the server to apply.
typedef struct {
    tw_body_impulse items[TW_MAX_BODY_IMPULSES];
    uint32_t count;
} tw_body_impulses;

// nullptr if no collider has that id.
static inline const tw_collider *tw_find_collider(const tw_collider *colliders, uint32_t count, uint32_t id)
{
    for (uint32_t i = 0; id != TW_NO_BODY && i < count; i++)
        if (colliders[i].id == id)
            return &colliders[i];
    return nullptr;
}

// Zero if `collider` is nullptr, which stands for the static world.
static inline tw_vec3 tw_collider_get_velocity(const tw_collider *collider, tw_point point)
{
    return collider ? tw_body_get_point_velocity(&collider->state, collider->kind, point) : (tw_vec3){};
}
