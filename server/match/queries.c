// The game API's ray casts, overlaps and contacts, and its access to the water and the schools of fish.
#include "match/state.h"

tidewire_hit tidewire_cast_ray(const tidewire_match *match, tidewire_point origin, tidewire_vec3 direction,
                               float max_distance, tidewire_body_id target)
{
    tw_capsule ray = {.centre = TW_CONVERT(tw_point, origin)};
    tw_vec3 axis = TW_CONVERT(tw_vec3, direction);
    tw_hit hit;
    uint32_t index = target ? tw_match_resolve_body(match, target)
                            : tw_world_cast_capsule(match->world, ray, axis, max_distance, TW_NO_BODY, &hit);
    if (index == TW_NO_BODY ||
        (target && !tw_shape_cast_capsule(&tw_bodies_get_kind(&match->world->bodies, index)->shape,
                                          tw_world_get_body_pose(match->world, index), ray, axis, max_distance, &hit)))
        return (tidewire_hit){};
    return (tidewire_hit){tw_match_get_body_handle(match, index), TW_CONVERT(tidewire_point, hit.point)};
}

const tidewire_body_id *tidewire_find_overlaps(tidewire_match *match, tidewire_point centre, float half_size,
                                               uint32_t *count)
{
    tw_world_query_box(match->world, TW_CONVERT(tw_point, centre), (tw_vec3){half_size, half_size, half_size},
                       &match->indices);
    match->overlaps.count = 0;
    TW_EACH (index, match->indices)
        if (tw_bodies_is_alive(&match->world->bodies, *index))
            TW_PUSH(match->overlaps, tw_match_get_body_handle(match, *index));
    *count = match->overlaps.count;
    return match->overlaps.items;
}

const tidewire_contact *tidewire_get_contacts(tidewire_match *match, uint32_t *count)
{
    tw_world_get_contacts(match->world, &match->events);
    match->contacts.count = 0;
    TW_EACH (event, match->events) {
        tidewire_contact contact = {tw_match_get_body_handle(match, event->a),
                                    tw_match_get_body_handle(match, event->b), TW_CONVERT(tidewire_vec3, event->normal),
                                    event->impulse};
        if (contact.body_a && (contact.body_b || event->b == TW_NO_BODY))
            TW_PUSH(match->contacts, contact);
    }
    *count = match->contacts.count;
    return match->contacts.items;
}

float tidewire_get_water_height(const tidewire_match *match, double x, double z)
{
    return tw_world_sample_water(match->world, (tw_point){x, 0, z}).height;
}

float tidewire_get_water_depth(const tidewire_match *match, double x, double z)
{
    return -tw_static_world_get_ground_height(&match->scene->static_world, (tw_point){x, 0, z});
}

tidewire_point tidewire_clamp_to_water(const tidewire_match *match, tidewire_point point, float margin)
{
    tw_point clamped = tw_static_world_clamp_to_water(&match->scene->static_world, TW_CONVERT(tw_point, point), margin);
    return TW_CONVERT(tidewire_point, clamped);
}

void tidewire_add_splash(tidewire_match *match, tidewire_point point, float radius, float depth, float stroke_speed)
{
    tw_world_request_splash(match->world, (tw_splash_desc){point.x,
                                                           point.z,
                                                           radius,
                                                           depth,
                                                           {0, -stroke_speed, 0},
                                                           stroke_speed > 0 ? TW_SPLASH_STROKE : TW_SPLASH_IMPACT});
}

void tidewire_attract_fish(tidewire_match *match, tidewire_point point, float radius)
{
    tw_schools_add_bait(match->world->schools, TW_CONVERT(tw_point, point), radius);
}

void tidewire_repel_fish(tidewire_match *match, tidewire_point point, float radius)
{
    tw_schools_add_threat(match->world->schools, TW_CONVERT(tw_point, point), radius);
}

tidewire_body_id tidewire_find_nearest_fish(const tidewire_match *match, tidewire_point point, float radius)
{
    return tw_match_get_body_handle(match,
                                    tw_world_find_nearest_fish(match->world, TW_CONVERT(tw_point, point), radius));
}

void tidewire_fish_capture(tidewire_match *match, tidewire_body_id fish)
{
    tw_world_capture_fish(match->world, tw_match_resolve_body(match, fish));
}

void tidewire_fish_release(tidewire_match *match, tidewire_body_id fish, bool respawns)
{
    tw_world_release_fish(match->world, tw_match_resolve_body(match, fish), respawns);
}
