#include "physics/fish.h"

#include <string.h>

#include "core/assert.h"

constexpr float DT = TW_TICK_SECONDS;
constexpr float DART_FACTOR = 3.0f;
constexpr float MAX_PITCH = 1.15f;        // radians
constexpr float MAX_SPEED = 100.0f;       // m/s
constexpr float DEFAULT_TURN_RATE = 3.5f; // rad/s
constexpr float YAW_GAIN = 6;             // per second, on the error in heading
constexpr float PITCH_GAIN = 5;           // on the error in pitch
constexpr float DEPTH_GAIN = 12;          // on the distance to the surface
constexpr float DART_GAIN = 12;           // on the error in speed
constexpr float CRUISE_GAIN = 3.5f;
constexpr float GLIDE_GAIN = 1.3f;
constexpr float SMOOTHING = 0.3f;        // per tick, of the yaw rate and an airborne pitch
constexpr float SLIP_RETENTION = 0.75f;  // per tick, of the sideways velocity
constexpr float FLOW_ATTENUATION = 0.2f; // per metre of depth
constexpr float FLOP_ANGLE = 0.9f;       // radians of turn and of pitch, for a stranded fish
constexpr int DART_COOLDOWN_TICKS = 50;
constexpr int DART_TICKS = 22;
constexpr uint32_t MAX_HITS = 4;

tw_kind_desc tw_fish_make_kind(float length, float speed)
{
    tw_kind_desc desc = tw_kind_desc_default();
    desc.size = (tw_vec3){length, 0.26f * length, 0.2f * length};
    desc.density = 600; // of the box, which a fish does not fill
    desc.mover = TW_MOVER_FISH;
    desc.top_speed = speed;
    desc.turn_rate = DEFAULT_TURN_RATE;
    desc.texture = TW_TEXTURE_KOI;
    memcpy(desc.colour, (uint8_t[]){240, 110, 40}, sizeof desc.colour);
    return desc;
}

tw_fish tw_fish_make(tw_point position, float heading)
{
    return (tw_fish){.position = position, .heading = tw_wrap_angle(heading)};
}

static float get_capsule_radius(const tw_kind *kind)
{
    return TW_MAX(kind->shape.half_extents.y, kind->shape.half_extents.z);
}

static float get_cruise_speed(const tw_kind *kind)
{
    float speed = kind->desc.top_speed > 0 ? kind->desc.top_speed : 4 * kind->shape.half_extents.x;
    return TW_MIN(speed, MAX_SPEED / (2 * DART_FACTOR));
}

// Enough to rise by 1.2 times its length.
static float get_leap_speed(const tw_kind *kind)
{
    return TW_MIN(sqrtf(2 * TW_GRAVITY_F * 2.4f * kind->shape.half_extents.x), MAX_SPEED / 2);
}

// Allows 10 m/s for the water's own motion.
static float get_max_step_length(const tw_kind *kind)
{
    return (DART_FACTOR * get_cruise_speed(kind) + get_leap_speed(kind) + 10) * DT;
}

float tw_fish_get_query_radius(const tw_kind *kind)
{
    return kind->shape.bounding_radius + get_capsule_radius(kind) + get_max_step_length(kind);
}

// Its length, from 0 to 1, is the throttle.
static tw_vec3 get_move_direction(const tw_fish *fish, tw_input input)
{
    tw_vec3 direction = tw_input_get_move_direction(input);
    float pitch = tw_input_get_pitch(input), forward = TW_MAX(tw_input_decode_axis(input.forward), 0.0f);
    // A chase camera looks slightly down, so the first 0.45 rad below the horizon are a dead zone.
    pitch = pitch > 0 ? pitch : TW_MIN(1.4f * (pitch + 0.45f), 0.0f);
    direction =
        tw_add_scaled(tw_scale(direction, tw_lerp(1, tw_cosf(pitch), forward)), TW_UP, forward * tw_sinf(pitch));
    float vertical = (float)(!!(input.buttons & TW_BUTTON_JUMP) - !!(input.buttons & TW_BUTTON_DIVE));
    if (vertical != 0 && !input.forward && !input.right)
        direction = tw_direction_from_angles(fish->heading, 0);
    direction.y = vertical != 0 ? 1.3f * vertical : direction.y;
    return tw_clamp_length(direction, 1);
}

static void turn_towards(tw_fish *fish, const tw_kind *kind, tw_vec3 direction, bool can_ascend)
{
    float horizontal = sqrtf(direction.x * direction.x + direction.z * direction.z);
    float max_rate = kind->desc.turn_rate > 0 ? kind->desc.turn_rate : DEFAULT_TURN_RATE;
    float error = horizontal > 0.01f ? tw_wrap_angle(tw_get_heading(direction) - fish->heading) : 0;
    fish->yaw_rate = tw_lerp(fish->yaw_rate, tw_clamp(YAW_GAIN * error, -max_rate, max_rate), SMOOTHING);
    fish->heading = tw_wrap_angle(fish->heading + fish->yaw_rate * DT);
    float pitch = tw_clamp((float)tw_atan2(direction.y, horizontal), -MAX_PITCH, can_ascend ? MAX_PITCH : 0);
    fish->pitch += tw_clamp(PITCH_GAIN * (pitch - fish->pitch), -max_rate, max_rate) * DT;
}

static void accelerate_swimming(tw_fish *fish, const tw_kind *kind, tw_input input, const tw_water_sample *water)
{
    float depth = water->height - (float)fish->position.y, radius = get_capsule_radius(kind);
    bool is_jumping = input.buttons & TW_BUTTON_JUMP;
    tw_vec3 direction = get_move_direction(fish, input);
    if ((input.buttons & (TW_BUTTON_SPRINT | TW_BUTTON_PRIMARY)) && !fish->cooldown_ticks && !is_jumping)
        fish->cooldown_ticks = DART_COOLDOWN_TICKS;
    bool is_darting = fish->cooldown_ticks > DART_COOLDOWN_TICKS - DART_TICKS;
    turn_towards(fish, kind, direction, is_jumping || depth > 2 * radius);

    // Sideways slip decays quickly, so the velocity turns with the fish. The forward speed decays slowly in a glide.
    tw_vec3 flow = tw_scale(water->velocity, 1 / (1 + FLOW_ATTENUATION * TW_MAX(depth, 0.0f)));
    tw_vec3 forward = tw_direction_from_angles(fish->heading, fish->pitch), relative = tw_sub(fish->velocity, flow);
    float speed = tw_dot(relative, forward);
    float target = get_cruise_speed(kind) * (is_darting ? DART_FACTOR : tw_length(direction));
    tw_vec3 slip = tw_add_scaled(relative, forward, -speed);
    speed += (target - speed) * (is_darting ? DART_GAIN : target > speed ? CRUISE_GAIN : GLIDE_GAIN) * DT;
    fish->velocity = tw_add(tw_add_scaled(flow, forward, speed), tw_scale(slip, SLIP_RETENTION));

    if (is_jumping && !fish->cooldown_ticks && depth < 1.5f * radius) {
        float leap_speed = get_leap_speed(kind);
        tw_vec3 horizontal = tw_scale(tw_direction_from_angles(fish->heading, 0), TW_MAX(speed, 0.4f * leap_speed));
        fish->velocity = tw_add_scaled(tw_add(flow, horizontal), TW_UP, leap_speed);
        fish->is_airborne = true;
    } else {
        fish->velocity.y = TW_MIN(fish->velocity.y, water->velocity.y + DEPTH_GAIN * (depth - radius));
    }
}

static void accelerate_airborne(tw_fish *fish, const tw_kind *kind, const tw_water_sample *water)
{
    tw_vec3 *velocity = &fish->velocity;
    velocity->y -= TW_GRAVITY_F * DT;
    fish->yaw_rate *= 0.9f;
    float path_pitch = (float)tw_atan2(velocity->y, sqrtf(velocity->x * velocity->x + velocity->z * velocity->z));
    fish->pitch = tw_lerp(fish->pitch, tw_clamp(path_pitch, -MAX_PITCH, MAX_PITCH), SMOOTHING);
    if (velocity->y < water->velocity.y && fish->position.y < water->height - get_capsule_radius(kind) / 2) {
        fish->is_airborne = false;
        fish->cooldown_ticks = DART_COOLDOWN_TICKS - DART_TICKS;
    }
}

typedef struct {
    tw_fish *fish;
    const tw_kind *kind;
    tw_body_impulses *impulses;
} step_context;

static void add_impulse(const step_context *step, const tw_collider *collider, const tw_hit *hit, float closing_speed)
{
    tw_body_impulses *impulses = step->impulses;
    if (!collider || !impulses || impulses->count == TW_MAX_BODY_IMPULSES ||
        collider->kind->desc.mover != TW_MOVER_FREE)
        return;
    float reduced_mass = step->kind->mass * collider->kind->mass / (step->kind->mass + collider->kind->mass);
    // Half of it is along the heading, or a fish under a lily pad would flip it over.
    tw_vec3 direction =
        tw_add_scaled(tw_scale(hit->normal, -0.5f), tw_direction_from_angles(step->fish->heading, 0), 0.5f);
    impulses->items[impulses->count++] =
        (tw_body_impulse){collider->id, tw_scale(direction, reduced_mass * closing_speed), hit->point};
}

// `collider` is nullptr for scenery.
static void collide_shape(const step_context *step, const tw_shape *shape, tw_pose pose, const tw_collider *collider)
{
    tw_fish *fish = step->fish;
    float radius = get_capsule_radius(step->kind),
          half_length = TW_MAX(step->kind->shape.half_extents.x - radius, 0.0f);
    tw_capsule capsule = {fish->position, tw_scale(tw_direction_from_angles(fish->heading, fish->pitch), half_length),
                          radius};
    tw_hit hits[MAX_HITS];
    uint32_t count = tw_shape_collide_capsule(shape, pose, capsule, get_max_step_length(step->kind), hits, MAX_HITS);
    for (const tw_hit *hit = hits; hit < hits + count; hit++) {
        tw_vec3 surface_velocity = tw_collider_get_velocity(collider, hit->point);
        // A speculative contact: the fish may close the gap in this step and no more, so it cannot tunnel.
        float closing_speed =
            -tw_dot(tw_sub(fish->velocity, surface_velocity), hit->normal) - TW_MAX(hit->distance, 0.0f) / DT;
        if (hit->distance < 0)
            fish->position = tw_translate(fish->position, tw_scale(hit->normal, TW_MIN(-hit->distance, radius)));
        if (!(closing_speed > 0))
            continue;
        fish->velocity = tw_add_scaled(fish->velocity, hit->normal, closing_speed);
        add_impulse(step, collider, hit, closing_speed);
        if (fish->is_airborne && hit->normal.y > 0.5f) { // stranded: it keeps leaping until it reaches water
            fish->heading = tw_wrap_angle(fish->heading + FLOP_ANGLE);
            tw_vec3 direction = tw_direction_from_angles(fish->heading, FLOP_ANGLE);
            fish->velocity = tw_add_scaled(surface_velocity, direction, get_leap_speed(step->kind));
        }
    }
}

static void collide_scenery(void *context, const tw_static_shape *scenery)
{
    collide_shape(context, &scenery->shape, scenery->pose, nullptr);
}

static void clamp_axis(double *position, float *velocity, double min, double max)
{
    if (*position >= min && *position <= max)
        return;
    *position = *position < min ? min : max;
    *velocity = 0;
}

// At any height, so that a fish cannot leap onto land.
static void clamp_to_water(tw_fish *fish, const tw_kind *kind, const tw_static_world *world)
{
    tw_bounds water = tw_static_world_get_water_bounds(world);
    tw_vec3 forward = tw_direction_from_angles(fish->heading, fish->pitch);
    float half = kind->shape.half_extents.x, radius = get_capsule_radius(kind);
    double x = TW_MAX(water.max.x - radius - half * fabsf(forward.x), 0);
    double z = TW_MAX(water.max.z - radius - half * fabsf(forward.z), 0);
    double min_y = TW_MIN(radius + half * fabsf(forward.y) + water.min.y, water.min.y / 2);
    clamp_axis(&fish->position.x, &fish->velocity.x, -x, x);
    clamp_axis(&fish->position.y, &fish->velocity.y, min_y, TW_MAX_SHAPE_SIZE);
    clamp_axis(&fish->position.z, &fish->velocity.z, -z, z);
}

void tw_fish_step(tw_fish *fish, const tw_kind *kind, tw_input input, const tw_nearby_colliders *nearby,
                  tw_body_impulses *impulses)
{
    TW_ASSERT(nearby->static_world);
    if (impulses)
        impulses->count = 0;
    if (fish->cooldown_ticks)
        fish->cooldown_ticks--;
    if (fish->position.y > nearby->water.height + get_capsule_radius(kind))
        fish->is_airborne = true;
    if (fish->is_airborne)
        accelerate_airborne(fish, kind, &nearby->water);
    else
        accelerate_swimming(fish, kind, input, &nearby->water);

    float speed = tw_length(fish->velocity), max_speed = get_max_step_length(kind) / DT;
    if (speed > max_speed)
        fish->velocity = tw_scale(fish->velocity, max_speed / speed);
    step_context step = {fish, kind, impulses};
    float half = tw_fish_get_query_radius(kind);
    tw_static_world_query_scenery(nearby->static_world, fish->position, (tw_vec3){half, half, half}, collide_scenery,
                                  &step);
    for (uint32_t i = 0; i < nearby->collider_count; i++) {
        const tw_collider *collider = &nearby->colliders[i];
        if (tw_kind_is_solid(collider->kind))
            collide_shape(&step, &collider->kind->shape, collider->state.pose, collider);
    }
    fish->position = tw_translate(fish->position, tw_scale(fish->velocity, DT));
    clamp_to_water(fish, kind, nearby->static_world);
}

tw_body_state tw_fish_get_body_state(const tw_fish *fish)
{
    constexpr float bank_seconds = 0.12f; // radians of bank for each rad/s of yaw
    constexpr float max_bank = 0.6f;
    tw_quat heading = tw_quat_from_axis_angle(TW_UP, -fish->heading);
    tw_quat pitch = tw_quat_from_axis_angle((tw_vec3){0, 0, 1}, fish->pitch);
    tw_quat bank =
        tw_quat_from_axis_angle((tw_vec3){1, 0, 0}, tw_clamp(bank_seconds * fish->yaw_rate, -max_bank, max_bank));
    tw_pose pose = {fish->position, tw_quat_multiply(heading, tw_quat_multiply(pitch, bank))};
    return (tw_body_state){pose, fish->velocity, {0, -fish->yaw_rate, 0}};
}
