// The game API's kinds, bodies and characters.
#include <stdarg.h>
#include <stdio.h>

#include "match/state.h"
#include "physics/fish.h"
#include "scene/names.h"

static_assert(offsetof(tidewire_body_state, velocity) == offsetof(tw_body_state, velocity));

void tidewire_reject_scene(tidewire_match *match, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!*match->rejection.text)
        vsnprintf(match->rejection.text, sizeof match->rejection.text, format, arguments);
    va_end(arguments);
}

// A kind's handle is its index plus one. Kinds are never destroyed.
static const tw_kind *resolve_kind(const tidewire_match *match, tidewire_kind_id kind)
{
    return kind - 1 < match->world->bodies.kinds.count ? &match->world->bodies.kinds.items[kind - 1] : nullptr;
}

tidewire_kind_id tidewire_create_kind(tidewire_match *match, const tidewire_kind_desc *desc)
{
    tw_kind_desc kind = tw_kind_desc_default();
    if (desc->type == TIDEWIRE_KIND_SWIMMER) {
        kind = tw_swimmer_make_kind();
    } else if (desc->type == TIDEWIRE_KIND_FISH) {
        kind = tw_fish_make_kind(desc->size.x, desc->speed);
    } else {
        static_assert(+TIDEWIRE_KIND_SPHERE == TW_SHAPE_SPHERE && +TIDEWIRE_KIND_CAPSULE == TW_SHAPE_CAPSULE);
        kind.shape = (tw_shape_type)desc->type;
        kind.size = TW_CONVERT(tw_vec3, desc->size);
        kind.radius = desc->size.x / 2;
        kind.length = desc->type == TIDEWIRE_KIND_CAPSULE ? desc->size.y - desc->size.x : 0;
        kind.density = desc->density;
        tw_unpack_colour(desc->colour, kind.colour);
    }
    if (desc->texture)
        kind.texture = (tw_texture)tw_find_name(desc->texture, tw_texture_names, TW_TEXTURE_COUNT);
    return tw_kind_desc_validate(&kind, nullptr) ? tw_bodies_add_kind(&match->world->bodies, &kind) + 1 : 0;
}

tidewire_kind_id tidewire_require_kind(tidewire_match *match, const char *name)
{
    tidewire_kind_id id = tw_scene_find_kind(match->scene, name) + 1;
    const tw_kind *kind = resolve_kind(match, id);
    if (!kind)
        tidewire_reject_scene(match, "the game \"%s\" needs \"%s\" under \"kinds\"", match->scene->game, name);
    else if (kind->desc.mover != TW_MOVER_FREE ||
             (kind->desc.floating != TW_FLOAT_VOLUME && kind->desc.floating != TW_FLOAT_PROBES))
        tidewire_reject_scene(match, "the kind \"%s\" must float by volume or probes, and not be fixed", name);
    return id;
}

tidewire_kind_info tidewire_kind_get_info(const tidewire_match *match, tidewire_kind_id kind)
{
    const tw_kind *found = resolve_kind(match, kind);
    if (!found)
        return (tidewire_kind_info){};
    const tw_kind_desc *desc = &found->desc;
    return (tidewire_kind_info){found->mass,
                                found->shape.bounding_radius,
                                TW_CONVERT(tidewire_vec3, found->shape.box_centre),
                                TW_CONVERT(tidewire_vec3, found->shape.half_extents),
                                .is_fixed = desc->mover == TW_MOVER_FIXED,
                                .is_ship = desc->mover == TW_MOVER_FREE && desc->floating != TW_FLOAT_POINT &&
                                           desc->top_speed > 0};
}

tidewire_body_id tidewire_find_named_body(const tidewire_match *match, const char *name, uint32_t index)
{
    return tw_match_get_body_handle(match, tw_scene_find_body(match->scene, name, index));
}

tidewire_body_id tidewire_require_body(tidewire_match *match, const char *name, bool must_be_dynamic)
{
    tidewire_body_id body = tidewire_find_named_body(match, name, 0);
    if (!body)
        tidewire_reject_scene(match, "the game \"%s\" needs a body with \"name: %s\"", match->scene->game, name);
    else if (must_be_dynamic && !tidewire_body_get_info(match, body).is_dynamic)
        tidewire_reject_scene(match, "the body named \"%s\" must float by volume or probes, and not be fixed", name);
    return body;
}

static tw_body_state import_state(tidewire_body_state state)
{
    tidewire_quat *q = &state.rotation;
    q->w = q->x == 0 && q->y == 0 && q->z == 0 ? 1 : q->w;
    return TW_CONVERT(tw_body_state, state);
}

tidewire_body_id tidewire_spawn_body(tidewire_match *match, tidewire_kind_id kind, tidewire_body_state state)
{
    const tw_kind *found = resolve_kind(match, kind);
    if (!found || found->desc.mover != TW_MOVER_FREE)
        return 0;
    tw_body_id id = tw_world_create_body(match->world, kind - 1, import_state(state));
    return (uint64_t)id.generation << 32 | id.index;
}

uint32_t tw_match_resolve_movable_body(const tidewire_match *match, tidewire_body_id body)
{
    uint32_t index = tw_match_resolve_body(match, body);
    if (index == TW_NO_BODY || tw_bodies_get_kind(&match->world->bodies, index)->desc.mover == TW_MOVER_FIXED)
        return TW_NO_BODY;
    return tw_movers_get_avatar(match->world->movers, index) ? TW_NO_BODY : index;
}

tw_player *tw_match_find_holder(const tidewire_match *match, tidewire_body_id body)
{
    TW_ASSERT(tidewire_body_is_valid(match, body));
    if (match->world->bodies.flags[(uint32_t)body] & TW_BODY_HELD)
        TW_EACH_PLAYER (player, match)
            if (player->held == body)
                return player;
    return nullptr;
}

static bool is_player_body(const tidewire_match *match, tidewire_body_id body)
{
    TW_EACH_PLAYER (player, match)
        if (player->body == body)
            return true;
    return false;
}

void tidewire_body_destroy(tidewire_match *match, tidewire_body_id body)
{
    uint32_t index = tw_match_resolve_body(match, body);
    if (index == TW_NO_BODY)
        return;
    bool is_character = tw_movers_get_avatar(match->world->movers, index);
    if (is_character ? is_player_body(match, body)
                     : tw_bodies_get_kind(&match->world->bodies, index)->desc.mover != TW_MOVER_FREE)
        return;
    tw_player *holder = tw_match_find_holder(match, body);
    if (holder)
        holder->held = 0;
    if (index < match->game_state.tags.count)
        match->game_state.tags.items[index] = TW_NO_TAG;
    tw_world_destroy_body(match->world, tw_world_get_body_id(match->world, index));
}

bool tidewire_body_is_valid(const tidewire_match *match, tidewire_body_id body)
{
    return tw_match_resolve_body(match, body) != TW_NO_BODY;
}

tidewire_body_info tidewire_body_get_info(const tidewire_match *match, tidewire_body_id body)
{
    uint32_t index = tw_match_resolve_body(match, body);
    if (index == TW_NO_BODY)
        return (tidewire_body_info){};
    const tw_bodies *bodies = &match->world->bodies;
    const tw_player *holder = tw_match_find_holder(match, body);
    const tw_swimmer *swimmer = tw_movers_get_swimmer(match->world->movers, index);
    return (tidewire_body_info){.kind = bodies->kind[index] + 1,
                                .submersion = bodies->submersion[index],
                                .holder = holder ? holder->id : 0,
                                .deck = swimmer ? tw_match_get_body_handle(match, swimmer->deck) : 0,
                                .is_dynamic = bodies->flags[index] & TW_BODY_DYNAMIC,
                                .is_walking = swimmer && swimmer->mode == TW_SWIMMER_WALKING,
                                .is_airborne = swimmer && swimmer->mode == TW_SWIMMER_AIRBORNE};
}

tidewire_point tidewire_body_get_position(const tidewire_match *match, tidewire_body_id body)
{
    return tidewire_body_get_state(match, body).position;
}

tidewire_body_state tidewire_body_get_state(const tidewire_match *match, tidewire_body_id body)
{
    uint32_t index = tw_match_resolve_body(match, body);
    if (index == TW_NO_BODY)
        return (tidewire_body_state){};
    tw_body_state state = tw_bodies_get_state(&match->world->bodies, index);
    if (tw_bodies_get_kind(&match->world->bodies, index)->desc.floating == TW_FLOAT_POINT)
        state.pose = tw_world_get_body_pose(match->world, index); // the columns hold only its rest position
    return TW_CONVERT(tidewire_body_state, state);
}

tidewire_body_state tidewire_body_get_initial_state(const tidewire_match *match, tidewire_body_id body)
{
    uint32_t index = tw_match_resolve_body(match, body);
    tw_body_state state =
        index < match->scene->bodies.count ? tw_scene_get_body_state(match->scene, index) : (tw_body_state){};
    return TW_CONVERT(tidewire_body_state, state);
}

void tidewire_body_set_state(tidewire_match *match, tidewire_body_id body, tidewire_body_state state)
{
    uint32_t index = tw_match_resolve_movable_body(match, body);
    if (index != TW_NO_BODY)
        tw_bodies_set_state(&match->world->bodies, index, import_state(state));
}

void tidewire_body_set_velocity(tidewire_match *match, tidewire_body_id body, tidewire_vec3 linear,
                                tidewire_vec3 angular)
{
    uint32_t index = tw_match_resolve_movable_body(match, body);
    if (index != TW_NO_BODY)
        tw_bodies_set_velocity(&match->world->bodies, index, TW_CONVERT(tw_vec3, linear), TW_CONVERT(tw_vec3, angular));
}

void tidewire_body_apply_impulse(tidewire_match *match, tidewire_body_id body, tidewire_vec3 impulse)
{
    uint32_t index = tw_match_resolve_movable_body(match, body);
    if (index == TW_NO_BODY)
        return;
    tw_bodies *bodies = &match->world->bodies;
    tw_point centre =
        tw_to_world(tw_bodies_get_state(bodies, index).pose, tw_bodies_get_kind(bodies, index)->centre_of_mass);
    tw_bodies_apply_impulse(bodies, index, TW_CONVERT(tw_vec3, impulse), centre);
}

void tidewire_body_set_kinematic(tidewire_match *match, tidewire_body_id body, bool is_kinematic)
{
    uint32_t index = tw_match_resolve_movable_body(match, body);
    if (index != TW_NO_BODY && !tw_match_find_holder(match, body))
        tw_bodies_set_held(&match->world->bodies, index, is_kinematic);
}

void tidewire_ship_set_controls(tidewire_match *match, tidewire_body_id ship, float throttle, float steering)
{
    tw_movers_steer_ship(match->world->movers, tw_match_resolve_body(match, ship), throttle, steering);
}

tidewire_body_id tw_match_spawn_character(tidewire_match *match, tidewire_spawn_point spawn, bool is_player)
{
    tidewire_kind_id id = spawn.kind ? spawn.kind : match->swimmer_kind + 1;
    const tw_kind *kind = resolve_kind(match, id);
    if (!kind || (kind->desc.mover != TW_MOVER_SWIMMER && kind->desc.mover != TW_MOVER_FISH))
        return 0;
    uint32_t index =
        tw_world_add_mover(match->world, id - 1, TW_CONVERT(tw_point, spawn.position), spawn.heading, is_player);
    tidewire_body_id body = tw_match_get_body_handle(match, index);
    tidewire_character_teleport(match, body, spawn);
    return body;
}

tidewire_body_id tidewire_spawn_character(tidewire_match *match, tidewire_spawn_point spawn)
{
    return tw_match_spawn_character(match, spawn, false);
}

void tidewire_character_teleport(tidewire_match *match, tidewire_body_id body, tidewire_spawn_point spawn)
{
    uint32_t index = tw_match_resolve_body(match, body), deck = tw_match_resolve_body(match, spawn.deck);
    tw_point position = TW_CONVERT(tw_point, spawn.position);
    tw_vec3 local = tw_point_to_vec3(position);
    if (deck != TW_NO_BODY)
        position = tw_to_world(tw_world_get_body_pose(match->world, deck), local);
    tw_world_teleport_mover(match->world, index, position, spawn.heading);
    if (deck != TW_NO_BODY && tw_bodies_get_kind(&match->world->bodies, deck)->desc.mover == TW_MOVER_FREE)
        tw_world_place_on_deck(match->world, index, deck, local);
}

tw_gait tw_get_gait(const tw_swimmer *swimmer, tw_input input)
{
    bool is_moving = (input.forward || input.right) && swimmer->speed_penalty < UINT8_MAX;
    switch (swimmer->mode) {
    case TW_SWIMMER_WALKING:
        return is_moving ? TW_GAIT_WALK : TW_GAIT_STAND;
    case TW_SWIMMER_SWIMMING:
        return is_moving ? TW_GAIT_SWIM : TW_GAIT_TREAD;
    case TW_SWIMMER_DIVING:
        return TW_GAIT_DIVE;
    case TW_SWIMMER_CLIMBING:
        return TW_GAIT_CLIMB;
    default:
        return TW_GAIT_FALL;
    }
}

void tidewire_character_set_controls(tidewire_match *match, tidewire_body_id body, tidewire_controls controls)
{
    uint32_t index = tw_match_resolve_body(match, body);
    tw_input input = tw_input_make(controls.forward, controls.right, controls.yaw, controls.pitch, controls.buttons);
    tw_movers_set_input(match->world->movers, index, input);
    const tw_swimmer *swimmer = tw_movers_get_swimmer(match->world->movers, index);
    if (swimmer)
        tw_match_edit_tag(match, index)->gait =
            (uint8_t)(swimmer->mode == TW_SWIMMER_WALKING ? tw_get_gait(swimmer, input) : TW_GAIT_TREAD);
}

void tidewire_character_set_movement(tidewire_match *match, tidewire_body_id body, float slowdown, bool faces_aim)
{
    tw_swimmer *swimmer = tw_movers_get_swimmer(match->world->movers, tw_match_resolve_body(match, body));
    if (!swimmer)
        return;
    swimmer->speed_penalty = (uint8_t)rintf(tw_clamp(slowdown, 0, 1) * UINT8_MAX);
    swimmer->faces_view = faces_aim;
}

void tidewire_character_set_pose(tidewire_match *match, tidewire_body_id body, tidewire_pose pose)
{
    if (tidewire_body_is_valid(match, body) && (unsigned)pose < TW_ACTION_COUNT)
        tw_match_edit_tag(match, (uint32_t)body)->action = (uint8_t)pose;
}
