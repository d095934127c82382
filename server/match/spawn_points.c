// Finding free space for players and bodies.
#include "match/state.h"

constexpr int MAX_ATTEMPTS = 48;
constexpr float CLEARANCE = 0.1f; // metres

// The R2 sequence (Roberts, 2018), mapped to a disc with equal area, so that every prefix covers it evenly.
static tw_point sample_disc(tidewire_match *match, tidewire_point centre, float radius)
{
    double n = ++match->data.disc_sample_count, turns = n * 0.5698402909980532;
    double distance = radius * sqrt(fmod(n * 0.7548776662466927, 1));
    return (tw_point){centre.x + distance * tw_cos_turns(turns), 0, centre.z + distance * tw_sin_turns(turns)};
}

tidewire_point tidewire_sample_disc(tidewire_match *match, tidewire_point centre, float radius)
{
    return TW_CONVERT(tidewire_point, sample_disc(match, centre, radius));
}

static tw_capsule make_swimmer_capsule(tw_point centre)
{
    return (tw_capsule){centre, {0, TW_SWIMMER_LENGTH / 2, 0}, TW_SWIMMER_RADIUS};
}

// `capsule` is upright. Swimmers do not count.
static bool overlaps_body(tidewire_match *match, tw_capsule capsule)
{
    const tw_bodies *bodies = &match->world->bodies;
    tw_vec3 half_extents = {capsule.radius, capsule.half_axis.y + capsule.radius, capsule.radius};
    tw_world_query_box(match->world, capsule.centre, half_extents, &match->indices);
    TW_EACH (index, match->indices)
        if (tw_bodies_is_alive(bodies, *index) && !tw_movers_get_swimmer(match->world->movers, *index) &&
            tw_shape_collide_capsule(&tw_bodies_get_kind(bodies, *index)->shape,
                                     tw_world_get_body_pose(match->world, *index), capsule, 0, &(tw_hit){}, 1))
            return true;
    return false;
}

// A linear search, because the broad phase lacks the players who joined in this tick.
static bool has_nearby_player(const tidewire_match *match, tw_point centre)
{
    TW_EACH (body, *tw_movers_get_players(match->world->movers))
        if (tw_distance(tw_bodies_get_position(&match->world->bodies, *body), centre) <
            2 * TW_SWIMMER_RADIUS + CLEARANCE)
            return true;
    return false;
}

static bool is_offshore(const tidewire_match *match, tw_point point, float margin)
{
    tw_point clamped = tw_static_world_clamp_to_water(&match->scene->static_world, point, margin);
    return clamped.x == point.x && clamped.z == point.z;
}

bool tidewire_is_position_free(tidewire_match *match, tidewire_point position)
{
    tw_point centre = TW_CONVERT(tw_point, position);
    return !overlaps_body(match, make_swimmer_capsule(centre)) && !has_nearby_player(match, centre);
}

bool tidewire_is_open_water(tidewire_match *match, tidewire_point point, float margin)
{
    tw_capsule column = {{point.x, 1.3, point.z}, {0, 1.7f, 0}, margin};
    return is_offshore(match, column.centre, margin) && !overlaps_body(match, column);
}

// Where a swimmer's centre rests if no body is there: afloat, or standing on the ground.
static tw_point get_rest_position(const tidewire_match *match, tw_point point)
{
    float ground = is_offshore(match, point, TW_SWIMMER_RADIUS)
                       ? tw_static_world_get_ground_height(&match->scene->static_world, point)
                       : TW_GROUND_HEIGHT;
    float afloat = tw_world_sample_water(match->world, point).height - TW_SWIMMER_DRAFT;
    return (tw_point){point.x, TW_MAX(afloat, ground + TW_SWIMMER_HALF_HEIGHT), point.z};
}

// On top of the highest body at `point`, or level with a player who is already there.
static tw_point get_top_position(const tidewire_match *match, tw_point point)
{
    tw_point top = {point.x, TW_MAX_SHAPE_SIZE / 10, point.z};
    point = get_rest_position(match, point);
    tw_hit hit;
    if (tw_world_cast_capsule(match->world, make_swimmer_capsule(top), (tw_vec3){0, -1, 0}, (float)(top.y - point.y),
                              TW_NO_BODY, &hit) != TW_NO_BODY)
        point.y = top.y - hit.distance + CLEARANCE;
    TW_EACH (body, *tw_movers_get_players(match->world->movers)) {
        tw_point other = tw_bodies_get_position(&match->world->bodies, *body);
        if (tw_horizontal_distance(other, point) < 2 * TW_SWIMMER_RADIUS)
            point.y = other.y;
    }
    return point;
}

tidewire_point tidewire_find_free_position(tidewire_match *match, tidewire_point centre, float radius)
{
    tw_point best = {};
    bool has_found_water = false;
    for (int i = 0; i < MAX_ATTEMPTS; i++) {
        tw_point point = get_rest_position(match, sample_disc(match, centre, radius));
        if (!is_offshore(match, point, TW_SWIMMER_RADIUS) || overlaps_body(match, make_swimmer_capsule(point)))
            continue;
        if (!has_nearby_player(match, point))
            return TW_CONVERT(tidewire_point, point);
        best = has_found_water ? best : point;
        has_found_water = true;
    }
    for (int i = 0; !has_found_water && i < MAX_ATTEMPTS && (i == 0 || has_nearby_player(match, best)); i++)
        best = get_top_position(match, sample_disc(match, centre, radius));
    return TW_CONVERT(tidewire_point, best);
}
