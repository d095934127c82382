// Bodies that players hold.
#include "match/state.h"

constexpr float CHEST_HEIGHT = 0.4f;          // metres above a swimmer's centre
constexpr float MAX_ONE_HANDED_RADIUS = 0.3f; // metres

void tidewire_player_pick_up(tidewire_match *match, tidewire_player_id player, tidewire_body_id body)
{
    tw_player *found = tw_match_resolve_player(match, player);
    uint32_t index = tw_match_resolve_movable_body(match, body);
    if (!found || index == TW_NO_BODY)
        return;
    tw_player *holder = tw_match_find_holder(match, body);
    if (holder)
        holder->held = 0;
    tidewire_player_release(match, player, (tidewire_vec3){});
    found->held = body;
    tw_bodies_set_held(&match->world->bodies, index, true);
}

void tidewire_player_release(tidewire_match *match, tidewire_player_id player, tidewire_vec3 velocity)
{
    tw_player *found = tw_match_resolve_player(match, player);
    if (!found || !found->held)
        return;
    tw_bodies_set_held(&match->world->bodies, (uint32_t)found->held, false);
    velocity = tidewire_add_scaled(tidewire_body_get_state(match, found->body).velocity, velocity, 1);
    tidewire_body_set_velocity(match, found->held, velocity, (tidewire_vec3){});
    found->held = 0;
}

bool tidewire_player_can_reach(const tidewire_match *match, tidewire_player_id player, tidewire_body_id body,
                               float distance)
{
    const tw_player *found = tw_match_resolve_player(match, player);
    uint32_t index = tw_match_resolve_body(match, body);
    if (!found || !found->body || index == TW_NO_BODY)
        return false;
    const tw_bodies *bodies = &match->world->bodies;
    const tw_shape *shape = &tw_bodies_get_kind(bodies, index)->shape;
    tw_point chest = tw_translate(tw_bodies_get_position(bodies, (uint32_t)found->body), (tw_vec3){0, CHEST_HEIGHT, 0});
    tw_pose pose = tw_world_get_body_pose(match->world, index);
    return tw_distance(chest, pose.position) < shape->bounding_radius + distance &&
           tw_shape_collide_capsule(shape, pose, (tw_capsule){.centre = chest}, distance, &(tw_hit){}, 1);
}

// Sweeps a sphere from `chest` towards `target`, and stops it at the first solid body that is not a swimmer, or at
// the shore.
static tw_point sweep_to_grip(const tidewire_match *match, uint32_t holder, tw_point chest, tw_point target,
                              float radius)
{
    const tw_static_world *static_world = &match->scene->static_world;
    tw_vec3 direction = tw_normalize(tw_offset(chest, target));
    tw_hit hit;
    uint32_t obstacle = tw_world_cast_capsule(match->world, (tw_capsule){.centre = chest, .radius = radius}, direction,
                                              tw_distance(chest, target), holder, &hit);
    if (obstacle != TW_NO_BODY && !tw_movers_get_swimmer(match->world->movers, obstacle))
        target = tw_translate(chest, tw_scale(direction, hit.distance));
    return tw_static_world_is_over_water(static_world, chest)
               ? tw_static_world_clamp_to_water(static_world, target, radius)
               : target;
}

tw_action tw_match_carry_body(tidewire_match *match, const tw_player *player)
{
    TW_ASSERT(tidewire_body_is_valid(match, player->held));
    tw_bodies *bodies = &match->world->bodies;
    const tw_shape *shape = &tw_bodies_get_kind(bodies, (uint32_t)player->held)->shape;
    bool is_one_handed = shape->bounding_radius < MAX_ONE_HANDED_RADIUS;
    tw_vec3 grip =
        is_one_handed ? (tw_vec3){0.25f, 0.95f, 0.3f} : (tw_vec3){TW_SWIMMER_RADIUS + shape->half_extents.x, 0.45f, 0};
    tw_body_state state = tw_bodies_get_state(bodies, (uint32_t)player->body);
    state.pose.position =
        sweep_to_grip(match, (uint32_t)player->body, tw_to_world(state.pose, (tw_vec3){0, CHEST_HEIGHT, 0}),
                      tw_to_world(state.pose, grip), TW_MIN(shape->half_extents.x, TW_SWIMMER_RADIUS - 0.02f));
    if (is_one_handed) // turn its side to the front, where it is visible
        state.pose.rotation = tw_quat_multiply(state.pose.rotation, tw_quat_from_axis_angle(TW_UP, TW_PI_F / 2));
    tw_bodies_set_state(bodies, (uint32_t)player->held, state);
    return is_one_handed ? TW_ACTION_HOLD : TW_ACTION_CARRY;
}
