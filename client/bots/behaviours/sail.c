// Fetches the marked cargo, and sails towards more when none is near.
#include <string.h>

#include "bots/behaviours/steering.h"

enum { IDLE, GOING_TO_HELM };

constexpr float MAX_SWIM_DISTANCE = 30; // metres from the ship to cargo
constexpr float MAX_JUMP_SPEED = 2;     // m/s of the ship, above which the crew stays aboard

// The waypoint number `index`, from 0, among those of `body` with this name.
static const tidewire_waypoint *find_waypoint(const tidewire_scene *scene, uint32_t body, const char *name,
                                              uint32_t index)
{
    for (uint32_t i = 0; i < scene->waypoint_count; i++)
        if (scene->waypoints[i].body == body && !strcmp(scene->waypoints[i].name, name) && index-- == 0)
            return &scene->waypoints[i];
    return nullptr;
}

// The nearest, after a per-bot error of up to `noise` metres that spreads the crew over different pieces.
static const tidewire_body *choose_cargo(const tw_bot_controller *bot, tw_point from, float noise)
{
    const tidewire_body *best = nullptr;
    float min_cost = INFINITY;
    for (const tidewire_hud_item *item = nullptr; (item = tw_bot_find_hud(bot, "cargo", item));) {
        const tidewire_body *cargo = tidewire_find_body(bot->client, item->body);
        if (!cargo)
            continue;
        float cost = tw_horizontal_distance(from, tw_bot_get_position(cargo)) +
                     noise * sinf(100 * bot->bias * (float)(cargo->id + 1));
        best = cost < min_cost ? cargo : best;
        min_cost = TW_MIN(cost, min_cost);
    }
    return best;
}

static void steer_ship(tw_bot_controller *bot, tw_pose ship, const tidewire_body *cargo)
{
    tw_vec3 offset = cargo ? tw_to_local(ship, tw_bot_get_position(cargo)) : (tw_vec3){};
    float bearing = atan2f(offset.z, offset.x);
    const tidewire_hud_item *throttle = tw_bot_find_hud(bot, "throttle", nullptr);
    bot->input.forward = throttle && throttle->value > (fabsf(bearing) < 0.6f ? 130 : 40) ? -1 : 1;
    bot->input.right = 2 * bearing;
    if (tw_length(offset) < 0.8f * MAX_SWIM_DISTANCE)
        tw_bot_tap_button(bot, TIDEWIRE_USE);
}

// Follows the waypoints of "helm_route", which climb, from the first that is not below the bot's feet.
static void go_to_helm(tw_bot_controller *bot, const tidewire_body *ship, const tidewire_hud_item *helm)
{
    if (bot->state != GOING_TO_HELM || bot->now > bot->deadline) {
        tw_bot_set_state(bot, GOING_TO_HELM, 8, 12);
        bot->target = 0;
    }
    tw_pose pose = tw_bot_get_pose(ship);
    float feet = tw_to_local(pose, bot->position).y - bot->scene->kinds[bot->self->kind].half_extents.y;
    const tidewire_waypoint *next = find_waypoint(bot->scene, ship->id, "helm_route", bot->target);
    float distance =
        tw_bot_move_to(bot, tw_to_world(pose, next ? TW_BOT_VEC3(next->position) : TW_BOT_VEC3(helm->offset)));
    bot->target += next && (distance < 0.4f || next->position.y < feet - 1.2f);
    if (tw_bot_find_hud(bot, "take_helm", nullptr))
        tw_bot_tap_button(bot, TIDEWIRE_USE);
}

// Swims or walks, and climbs or jumps over what is in the way.
static void travel_to(tw_bot_controller *bot, tw_point destination)
{
    tw_bot_move_to(bot, destination);
    tw_point knees = tw_translate(bot->position, (tw_vec3){0, tw_bot_is_in_water(bot) ? 0.5f : -0.3f, 0});
    if (bot->self->gait == TIDEWIRE_GAIT_CLIMB ||
        tw_bot_cast_ray(bot, knees, tw_direction_from_angles(bot->input.yaw, 0), 1) < 0.8f)
        bot->input.buttons |= TIDEWIRE_JUMP;
    bot->input.buttons |= tw_bot_is_in_water(bot) ? TIDEWIRE_SPRINT : 0;
}

// Heads for the spawn, which is in the ship's frame. From the bow or the stern it first swims clear of the ship's
// bounding box, because a hull is lowest amidships.
static void board_ship(tw_bot_controller *bot, const tidewire_body *ship)
{
    const tidewire_kind *kind = &bot->scene->kinds[ship->kind];
    tw_vec3 own = tw_to_local(tw_bot_get_pose(ship), bot->position), target = tw_point_to_vec3(tw_bot_get_spawn(bot));
    float abeam = own.z - kind->box_centre.z;
    if (tw_bot_is_in_water(bot) && fabsf(own.x - target.x) > 0.4f * kind->half_extents.x &&
        fabsf(abeam) < kind->half_extents.z + 0.5f)
        target = (tw_vec3){own.x - copysignf(1, own.x - target.x), 0,
                           kind->box_centre.z + copysignf(kind->half_extents.z + 2, abeam)};
    travel_to(bot, tw_to_world(tw_bot_get_pose(ship), target));
}

// Wanders in the rectangle between the two waypoints of "waiting_area", or else around the spawn.
static void wait_on_deck(tw_bot_controller *bot, const tidewire_body *ship)
{
    if (bot->state != IDLE || bot->now > bot->deadline) {
        tw_bot_set_state(bot, IDLE, 2, 5);
        const tidewire_waypoint *a = find_waypoint(bot->scene, ship->id, "waiting_area", 0);
        const tidewire_waypoint *b = find_waypoint(bot->scene, ship->id, "waiting_area", 1);
        bot->destination = b ? (tw_point){tw_lerp(a->position.x, b->position.x, 0.5f + 0.5f * bot->bias), 0,
                                          tw_random_between(&bot->random, a->position.z, b->position.z)}
                             : tw_bot_sample_disc(bot, tw_bot_get_spawn(bot), 0.4f * bot->scene->spawn_radius);
    }
    tw_bot_move_to(bot, tw_to_world(tw_bot_get_pose(ship), tw_point_to_vec3(bot->destination)));
    bot->input.forward *= 0.5f;
}

void tw_bot_play_sail(tw_bot_controller *bot)
{
    const tidewire_body *ship = tidewire_find_body(bot->client, tidewire_find_body_id(bot->client, "ship"));
    if (!ship) {
        tw_bot_tap_button(bot, TIDEWIRE_SPAWN);
        return;
    }
    tw_pose pose = tw_bot_get_pose(ship);
    const tidewire_body *nearest = choose_cargo(bot, pose.position, 0), *cargo = choose_cargo(bot, bot->position, 4);
    const tidewire_hud_item *helm = tw_bot_find_hud(bot, "helm", nullptr); // absent while someone steers
    bool is_under_way = !helm && tw_length(TW_BOT_VEC3(ship->velocity)) > MAX_JUMP_SPEED;
    bool is_cargo_near =
        nearest && tw_horizontal_distance(pose.position, tw_bot_get_position(nearest)) < MAX_SWIM_DISTANCE;
    bool is_carrying = bot->self->held != TIDEWIRE_NONE, is_idle_aboard = bot->self->deck == ship->id && !is_carrying;

    if (tw_bot_find_hud(bot, "steer", nullptr)) {
        steer_ship(bot, pose, nearest);
    } else if (is_under_way && tw_horizontal_distance(bot->position, pose.position) > MAX_SWIM_DISTANCE) {
        tw_bot_tap_button(bot, TIDEWIRE_SPAWN);
    } else if (is_idle_aboard && !is_cargo_near && helm) {
        go_to_helm(bot, ship, helm);
    } else if (is_idle_aboard && (!is_cargo_near || is_under_way || bot->now - bot->start_time < 2.5)) {
        wait_on_deck(bot, ship);
    } else if (is_carrying || !cargo ||
               (!is_cargo_near && tw_horizontal_distance(bot->position, tw_bot_get_position(cargo)) > 10)) {
        board_ship(bot, ship);
    } else {
        travel_to(bot, tw_bot_get_position(cargo));
        if (tw_bot_find_hud(bot, "take_cargo", nullptr))
            tw_bot_tap_button(bot, TIDEWIRE_USE);
    }
}
