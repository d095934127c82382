#include "physics/character_collision.h"

#include "core/assert.h"
#include "physics/input.h"

constexpr uint32_t MAX_HITS = 6;
constexpr int MAX_ITERATIONS = 4;
constexpr float MIN_FLOOR_NORMAL_Y = 0.6f; // the cosine of the steepest walkable slope
constexpr float MAX_SUBSTEP_LENGTH = 0.2f; // metres: under the radius, which prevents tunnelling
constexpr float SLOP = 0.0005f;            // metres: smaller gaps and overlaps stay, so standing still moves nothing
constexpr float WALL_DISTANCE = 0.12f;     // metres within which a wall can be pushed or climbed
constexpr float MAX_STEP_HEIGHT = 0.22f;   // metres
constexpr float SEPARATION_SPEED = 3.0f;   // m/s, of two swimmers at the same position
constexpr float MIN_TAKE_OFF_SPEED = 0.5f; // m/s away from a floor, above which it is not a landing

typedef struct {
    tw_character_move *move;
    tw_character_contact deepest; // of those that are not floors
} contact_query;

// Casts a ray down against the shape of `contact` alone, and returns whether it hit a walkable surface.
static bool find_top(const tw_character_move *move, const tw_character_contact *contact, tw_point from, float length,
                     tw_hit *top)
{
    tw_capsule ray = {.centre = from};
    tw_vec3 down = tw_scale(TW_UP, -1);
    const tw_collider *collider = contact->collider;
    const tw_static_shape *scenery = contact->scenery;
    bool has_hit = collider
                       ? tw_shape_cast_capsule(&collider->kind->shape, collider->state.pose, ray, down, length, top)
                   : scenery ? tw_shape_cast_capsule(&scenery->shape, scenery->pose, ray, down, length, top)
                             : tw_static_world_cast_ground(move->nearby->static_world, ray, down, length, top);
    return has_hit && top->normal.y >= MIN_FLOOR_NORMAL_Y;
}

static bool is_floor(const tw_character_move *move, const tw_character_contact *contact)
{
    tw_vec3 normal = contact->hit.normal;
    if (normal.y >= MIN_FLOOR_NORMAL_Y)
        return true;
    // The edge of a low step meets the capsule's cap at a steep angle, but a swimmer who walks at it goes up.
    if (!(normal.y > 1 - MAX_STEP_HEIGHT / TW_SWIMMER_RADIUS && tw_dot(move->move_direction, normal) < -0.3f))
        return false;
    // A steep slope gives the same normal as an edge. Only an edge has a floor 3 cm behind it.
    tw_vec3 inwards = tw_normalize((tw_vec3){-normal.x, 0, -normal.z});
    tw_vec3 up = contact->collider || contact->scenery ? move->up : TW_UP;
    tw_point above = tw_translate(contact->hit.point, tw_add_scaled(tw_scale(up, 0.3f), inwards, 0.03f));
    return find_top(move, contact, above, 0.4f, &(tw_hit){});
}

static void keep_nearest(tw_character_contact *nearest, const tw_character_contact *contact)
{
    if (!nearest->found || contact->hit.distance < nearest->hit.distance)
        *nearest = *contact;
}

static void add_contact(contact_query *query, const tw_character_contact *contact)
{
    tw_character_move *move = query->move;
    if (is_floor(move, contact)) {
        keep_nearest(&move->floor, contact);
        return;
    }
    keep_nearest(&query->deepest, contact);
    if (contact->hit.distance < WALL_DISTANCE && tw_dot(move->move_direction, contact->hit.normal) < -0.2f)
        keep_nearest(&move->wall, contact);
}

static void add_static_contact(void *context, const tw_static_hit *hit)
{
    add_contact(context, &(tw_character_contact){true, nullptr, hit->scenery, hit->hit});
}

// Sets the floor and the wall, and returns the deepest contact that is not a floor.
static tw_character_contact find_contacts(tw_character_move *move, float max_distance)
{
    const tw_nearby_colliders *nearby = move->nearby;
    tw_capsule capsule = {tw_character_get_centre(move), tw_scale(move->up, TW_SWIMMER_LENGTH / 2), TW_SWIMMER_RADIUS};
    contact_query query = {.move = move};
    move->floor.found = move->wall.found = false;
    tw_static_world_collide_capsule(nearby->static_world, capsule, max_distance, add_static_contact, &query);
    for (uint32_t i = 0; i < nearby->collider_count; i++) {
        const tw_collider *collider = &nearby->colliders[i];
        const tw_kind *kind = collider->kind;
        if (kind->desc.mover == TW_MOVER_SWIMMER || !tw_kind_is_solid(kind) || tw_swimmer_ignores_kind(kind))
            continue;
        tw_hit hits[MAX_HITS];
        uint32_t count =
            tw_shape_collide_capsule(&kind->shape, collider->state.pose, capsule, max_distance, hits, MAX_HITS);
        for (uint32_t hit = 0; hit < count; hit++)
            add_contact(&query, &(tw_character_contact){true, collider, nullptr, hits[hit]});
    }
    return query.deepest;
}

static float get_separating_speed(const tw_character_move *move, const tw_character_contact *contact)
{
    tw_vec3 velocity = move->velocity;
    if (contact->collider != move->deck)
        velocity = tw_add(velocity, tw_sub(tw_collider_get_velocity(move->deck, contact->hit.point),
                                           tw_collider_get_velocity(contact->collider, contact->hit.point)));
    return tw_dot(velocity, contact->hit.normal);
}

static void resolve_contacts(tw_character_move *move, float snap_distance)
{
    tw_hit *floor = &move->floor.hit;
    for (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
        tw_character_contact wall = find_contacts(move, TW_MAX(snap_distance, WALL_DISTANCE));
        bool is_in_wall = wall.found && wall.hit.distance < -SLOP;
        bool is_off_floor = move->floor.found && fabsf(floor->distance) > SLOP && floor->distance < snap_distance;
        if (is_in_wall && (iteration % 2 == 0 || !is_off_floor || floor->distance > 0)) {
            float closing_speed = -TW_MIN(get_separating_speed(move, &wall), 0.0f);
            move->displacement = tw_add_scaled(move->displacement, wall.hit.normal, -wall.hit.distance);
            move->velocity = tw_add_scaled(move->velocity, wall.hit.normal, closing_speed);
        } else if (is_off_floor) {
            // Along `up` rather than the normal, so that the swimmer does not creep down a slope.
            float cosine = TW_MAX(tw_dot(floor->normal, move->up), MIN_FLOOR_NORMAL_Y);
            move->displacement = tw_add_scaled(move->displacement, move->up, -floor->distance / cosine);
            floor->distance = 0;
        } else {
            break;
        }
    }
    move->floor.found &= floor->distance <= TW_MAX(snap_distance, 2 * SLOP);
}

// Swimmers repel each other softly, since each one sees the others at their previous positions.
static tw_vec3 get_repulsion_velocity(const tw_character_move *move)
{
    tw_vec3 sum = {};
    for (uint32_t i = 0; i < move->nearby->collider_count; i++) {
        const tw_collider *other = &move->nearby->colliders[i];
        if (other->kind->desc.mover != TW_MOVER_SWIMMER)
            continue;
        tw_vec3 offset = tw_offset(other->state.pose.position, move->start), horizontal = {offset.x, 0, offset.z};
        float distance = tw_length(horizontal), overlap = 1 - distance / (2 * TW_SWIMMER_RADIUS);
        if (overlap <= 0 || fabsf(offset.y) > TW_SWIMMER_LENGTH + TW_SWIMMER_RADIUS)
            continue;
        tw_vec3 direction =
            distance > 1e-4f ? tw_scale(horizontal, 1 / distance) : tw_direction_from_angles((float)other->id, 0);
        sum = tw_add_scaled(sum, direction, overlap);
    }
    return tw_scale(tw_clamp_length(sum, 1), SEPARATION_SPEED);
}

void tw_character_slide(tw_character_move *move, float snap_distance)
{
    tw_vec3 repulsion = get_repulsion_velocity(move);
    float distance = tw_length(tw_add(move->velocity, repulsion)) * TW_TICK_SECONDS;
    int substep_count = 1 + (int)(distance / MAX_SUBSTEP_LENGTH);
    for (int substep = 0; substep < substep_count; substep++) {
        move->displacement = tw_add_scaled(move->displacement, tw_add(move->velocity, repulsion),
                                           TW_TICK_SECONDS / (float)substep_count);
        resolve_contacts(move, snap_distance);
    }
    if (move->floor.found && snap_distance == 0 && get_separating_speed(move, &move->floor) > MIN_TAKE_OFF_SPEED)
        move->floor.found = false;
}

bool tw_character_has_ledge(const tw_character_move *move, double max_height)
{
    TW_ASSERT(move->wall.found);
    const float insets[] = {0.02f, 0.6f}; // metres: for a thin rail, and for a wall that leans away
    for (size_t i = 0; i < TW_COUNT(insets); i++) {
        tw_point from = tw_translate(move->wall.hit.point, tw_scale(move->wall.hit.normal, -insets[i]));
        float length = (float)(max_height - from.y);
        from.y = max_height;
        tw_hit top;
        if (length > 0 && find_top(move, &move->wall, from, length, &top) && top.distance > 0)
            return true;
    }
    return false;
}
