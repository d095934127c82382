#include "world/splash_emitter.h"

#include "core/assert.h"

enum : uint8_t { SIDE_UNKNOWN, SIDE_AIR, SIDE_WATER };

constexpr int IMPACT_COOLDOWN_TICKS = 20;
constexpr int STROKE_TICKS = 27; // odd, so that strokes alternate sides
constexpr int WAKE_CHECK_TICKS = 8;

// m/s relative to the water.
constexpr float MIN_IMPACT_SPEED = 0.8f;
constexpr float MIN_STROKE_SPEED = 0.4f;
constexpr float MIN_FREE_WAKE_SPEED = 1.2f;
constexpr float MIN_SKIP_SPEED = 5.0f;

constexpr float MIN_SPLASH_DEPTH = 0.002f;   // m
constexpr float MAX_IMPACT_DEPTH = 0.6f;     // m
constexpr float MAX_ENERGY_FRACTION = 0.25f; // of a body's kinetic energy, in one splash

constexpr float MAX_SKIP_SUBMERSION = 0.1f;
constexpr float MIN_SKIP_FROUDE_NUMBER = 4.0f;
constexpr float MAX_SKIP_DEGREES = 30.0f; // at a steeper angle even a light ball dives
constexpr float SKIP_TANGENTIAL_RESTITUTION = 0.82f;
constexpr float SKIP_NORMAL_RESTITUTION = 0.7f;

// The radius of a disc that approximates the body from above.
static float get_footprint_radius(const tw_kind *kind)
{
    tw_vec3 half = kind->shape.half_extents;
    float longest = TW_MAX(half.x, TW_MAX(half.y, half.z));
    float middle = half.x + half.y + half.z - longest - tw_min_component(half);
    return sqrtf(middle * TW_MIN(longest, 2 * middle));
}

// One body's emission.
typedef struct {
    const tw_splash_emitter *emitter;
    const tw_step_context *context;
    tw_splash_source *source;
    const tw_kind *kind;
    tw_body_state state;
} emission;

static emission begin_emission(const tw_splash_emitter *emitter, const tw_step_context *context,
                               tw_splash_source *source, uint32_t index)
{
    return (emission){emitter, context, source, tw_bodies_get_kind(emitter->bodies, index),
                      tw_bodies_get_state(emitter->bodies, index)};
}

// Two rules prevent feedback between ripples and bodies. A splash has less energy than the body that made it, and its
// surface moves more slowly. And the body ignores ripples until the ring has passed it: otherwise it would fall into
// its own cavity, and be thrown out by the rebound.
static void request_splash(const emission *body, tw_splash_desc desc)
{
    const tw_scene *scene = body->context->scene;
    desc.radius = TW_MAX(desc.radius, 1.5f * scene->ripples.cell);
    float speed = tw_length(desc.velocity), energy = MAX_ENERGY_FRACTION * body->kind->mass * speed * speed / 2;
    float stiffness = scene->water_density * TW_GRAVITY_F * TW_PI_F / 8 * desc.radius * desc.radius;
    float energy_limit = sqrtf(energy / stiffness), speed_limit = speed * desc.radius / (4 * scene->ripples.speed);
    float max_depth = TW_MIN(TW_MIN(energy_limit, speed_limit), desc.radius / 2);
    desc.depth = tw_clamp(desc.depth, -max_depth, max_depth);
    if (fabsf(desc.depth) < MIN_SPLASH_DEPTH)
        return;
    tw_splashes_add_request(body->emitter->splashes, desc);
    if (body->kind->desc.mover == TW_MOVER_FREE)
        body->source->splashing_ticks =
            (uint8_t)tw_clamp(4 * desc.radius / scene->ripples.speed * TW_TICKS_PER_SECOND, 1, UINT8_MAX);
}

// The coefficients here and in strokes and wakes are tuned by eye. `velocity` is relative to the water.
static void emit_impact(const emission *body, tw_vec3 velocity)
{
    float size = get_footprint_radius(body->kind),
          horizontal_speed = sqrtf(velocity.x * velocity.x + velocity.z * velocity.z);
    float depth = TW_MIN(0.06f * sqrtf(size) * (fabsf(velocity.y) + 0.15f * horizontal_speed), MAX_IMPACT_DEPTH);
    request_splash(body, (tw_splash_desc){.x = body->state.pose.position.x,
                                          .z = body->state.pose.position.z,
                                          .radius = 0.15f + 1.4f * size,
                                          .depth = velocity.y > 0 ? -0.4f * depth : depth,
                                          .velocity = velocity,
                                          .cause = TW_SPLASH_IMPACT});
}

// Birkhoff's law for spheres: 18 degrees over the square root of the relative density. In radians.
static float get_max_skip_angle(const tw_kind *kind, float water_density)
{
    float degrees = 18 * sqrtf(water_density * kind->volume / kind->mass);
    return TW_MIN(degrees, MAX_SKIP_DEGREES) * (float)TW_RADIANS_PER_DEGREE;
}

// The height of the body's origin above its lowest point.
static float get_origin_height(const tw_kind *kind, tw_quat rotation)
{
    tw_vec3 up = tw_inverse_rotate(rotation, TW_UP), half = kind->shape.half_extents;
    if (kind->desc.shape == TW_SHAPE_SPHERE || kind->desc.shape == TW_SHAPE_CAPSULE)
        return half.x + (half.y - half.x) * fabsf(up.y);
    return fabsf(up.x) * half.x + fabsf(up.y) * half.y + fabsf(up.z) * half.z - tw_dot(up, kind->shape.box_centre);
}

// A body that meets the water fast and at a shallow angle skips, like a stone. The contact is much shorter than a tick,
// so it is an impulse. A body with its own `drag` never skips: that is then the water's only effect on its speed.
static void try_skip(const tw_splash_emitter *emitter, const tw_step_context *context, uint32_t index)
{
    tw_splash_source unused = {}; // the body has left before the splash could affect it
    emission body = begin_emission(emitter, context, &unused, index);
    tw_point *position = &body.state.pose.position;
    if (body.kind->desc.drag != TW_SHAPE_DEFAULT || !tw_static_world_is_over_water(context->static_world, *position))
        return;
    // The angle is measured to the waves alone, or the rings of a body's last skip would deflect it.
    tw_water_sample waves = tw_wave_field_sample_at(context->waves, *position),
                    water = tw_add_ripples(waves, context->ripples, *position);
    float bottom = (float)position->y - get_origin_height(body.kind, body.state.pose.rotation);
    tw_vec3 relative = tw_sub(body.state.velocity, water.velocity);
    float speed = tw_length(relative), entry_speed = -tw_dot(relative, waves.normal);
    float min_speed =
        TW_MAX(MIN_SKIP_SPEED, MIN_SKIP_FROUDE_NUMBER * sqrtf(TW_GRAVITY_F * body.kind->shape.bounding_radius));
    if (bottom > water.height || entry_speed <= 0 || speed < min_speed ||
        entry_speed > speed * tw_sinf(get_max_skip_angle(body.kind, context->scene->water_density)))
        return;

    tw_vec3 tangential = tw_add_scaled(relative, waves.normal, entry_speed);
    body.state.velocity = tw_add_scaled(tw_add_scaled(water.velocity, tangential, SKIP_TANGENTIAL_RESTITUTION),
                                        waves.normal, SKIP_NORMAL_RESTITUTION * entry_speed);
    position->y += water.height - bottom + entry_speed * TW_TICK_SECONDS / 4;
    tw_bodies_set_state(emitter->bodies, index, body.state);
    emit_impact(&body, relative);
}

static void skip_bodies(const tw_splash_emitter *emitter, const tw_step_context *context)
{
    const tw_bodies *bodies = emitter->bodies;
    const float *submersion = bodies->submersion;
    for (uint32_t index = 0, count = bodies->count; index < count; index++) {
        if (submersion[index] > MAX_SKIP_SUBMERSION || !(bodies->flags[index] & TW_BODY_DYNAMIC))
            continue;
        float x = bodies->velocity[0][index], z = bodies->velocity[2][index];
        if (x * x + z * z > MIN_SKIP_SPEED * MIN_SKIP_SPEED / 2)
            try_skip(emitter, context, index);
    }
}

// Twice the RMS orbital speed: a body that only rides the waves is slower than this relative to the water. The cartoon
// wave's water does not move, and bodies surf on it.
static float get_max_passive_speed(const tw_wave_field *waves)
{
    float mean_square = 0;
    for (uint32_t i = 0; i < waves->count; i++)
        mean_square += waves->terms[i].flow_y * waves->terms[i].flow_y / 2;
    return 2 * sqrtf(mean_square) + (waves->is_cartoon ? fabsf(waves->cartoon_speed) / 2 : 0);
}

static void try_emit_impact(emission body, float min_speed)
{
    if (body.source->impact_cooldown || tw_length(body.state.velocity) < min_speed)
        return;
    tw_water_sample water = tw_wave_field_sample_at(body.context->waves, body.state.pose.position);
    tw_vec3 relative = tw_sub(body.state.velocity, water.velocity);
    // A body that is further than this from the surface was teleported across it.
    float max_distance = body.kind->shape.bounding_radius + 0.5f + 3 * TW_TICK_SECONDS * tw_length(relative);
    if (tw_length(relative) < min_speed || fabs(body.state.pose.position.y - water.height) > max_distance)
        return;
    emit_impact(&body, relative);
    body.source->impact_cooldown = body.source->wake_cooldown = IMPACT_COOLDOWN_TICKS;
}

// A swimmer's arm is ahead of it and a fish's tail is behind it, on alternate sides.
static void emit_stroke(const emission *body, tw_splash_desc desc, float strength)
{
    float speed = tw_length(desc.velocity), size = get_footprint_radius(body->kind);
    tw_vec3 forward = tw_scale(desc.velocity, size / speed);
    float across = body->context->tick & 1 ? 0.5f : -0.5f, along = body->kind->desc.mover == TW_MOVER_FISH ? -1 : 1;
    desc.x += along * forward.x - across * forward.z;
    desc.z += along * forward.z + across * forward.x;
    desc.radius = 1.1f * size;
    desc.depth = strength * sqrtf(size) * (0.025f + 0.018f * speed);
    desc.cause = TW_SPLASH_STROKE;
    request_splash(body, desc);
    body->source->wake_cooldown = STROKE_TICKS;
}

// A hull raises the water at its bow and lowers it at its stern. The envelope of those rings is the V of a wake.
static void emit_hull_wake(const emission *body, tw_splash_desc desc, float strength)
{
    tw_pose pose = body->state.pose;
    float speed = tw_length(desc.velocity);
    tw_vec3 forward = tw_scale(desc.velocity, 1 / speed), half = body->kind->shape.half_extents;
    tw_vec3 along = tw_inverse_rotate(pose.rotation, forward),
            across = tw_inverse_rotate(pose.rotation, tw_cross(forward, TW_UP));
    float half_length = tw_length((tw_vec3){along.x * half.x, along.y * half.y, along.z * half.z});
    float half_beam = tw_length((tw_vec3){across.x * half.x, across.y * half.y, across.z * half.z});
    tw_point centre = tw_to_world(pose, body->kind->shape.box_centre);

    desc.radius = 0.3f + 0.5f * half_beam;
    desc.cause = TW_SPLASH_WAKE;
    float depth = strength * sqrtf(desc.radius) * 0.022f * TW_MIN(speed, 10.0f);
    for (int end = half_length > desc.radius ? 1 : -1; end >= -1; end -= 2) {
        tw_point position = tw_translate(centre, tw_scale(forward, 0.85f * half_length * (float)end));
        desc.x = position.x;
        desc.z = position.z;
        desc.depth = end > 0 ? -depth : depth;
        request_splash(body, desc);
    }
    body->source->wake_cooldown = (uint8_t)tw_clamp(1.2f * desc.radius / speed * TW_TICKS_PER_SECOND, 12, 60);
}

static void try_emit_wake(const tw_splash_emitter *emitter, const tw_step_context *context, uint32_t index,
                          float min_speed)
{
    emission body = begin_emission(emitter, context, &emitter->sources.items[index], index);
    tw_point position = body.state.pose.position;
    tw_vec3 velocity = {body.state.velocity.x, 0, body.state.velocity.z};
    // The wake fades out between 0.5 and 1.5 times this depth.
    float depth_scale =
        body.kind->desc.mover == TW_MOVER_FISH ? body.kind->shape.half_extents.x : body.kind->shape.bounding_radius;
    if (emitter->bodies->submersion[index] <= 0 || position.y < -context->waves->max_height - 1.5f * depth_scale ||
        tw_length(velocity) < min_speed)
        return;
    body.source->wake_cooldown = WAKE_CHECK_TICKS - 1;
    tw_water_sample water = tw_wave_field_sample_at(context->waves, position);
    tw_vec3 relative = {velocity.x - water.velocity.x, 0, velocity.z - water.velocity.z};
    float strength = tw_clamp(1.5f - (water.height - (float)position.y) / depth_scale, 0, 1);
    if (strength == 0 || tw_length(relative) < min_speed)
        return;
    tw_splash_desc desc = {.x = position.x, .z = position.z, .velocity = relative};
    if (body.kind->desc.mover == TW_MOVER_FREE)
        emit_hull_wake(&body, desc, strength);
    else
        emit_stroke(&body, desc, strength);
}

static void reserve_sources(tw_splash_emitter *emitter, uint32_t count)
{
    while (emitter->sources.count < count)
        TW_PUSH(emitter->sources, (tw_splash_source){});
}

void tw_splash_emitter_emit_wake(tw_splash_emitter *emitter, const tw_step_context *context, uint32_t index)
{
    TW_ASSERT(index < emitter->bodies->count);
    if (!context->ripples)
        return;
    reserve_sources(emitter, index + 1);
    if (!emitter->sources.items[index].wake_cooldown)
        try_emit_wake(emitter, context, index, MIN_STROKE_SPEED);
}

static uint8_t saturating_decrement(uint8_t ticks)
{
    return ticks ? (uint8_t)(ticks - 1) : 0;
}

void tw_splash_emitter_step(tw_splash_emitter *emitter, const tw_step_context *context)
{
    skip_bodies(emitter, context);
    if (!context->ripples)
        return;
    tw_bodies *bodies = emitter->bodies;
    reserve_sources(emitter, bodies->count);
    float passive_speed = get_max_passive_speed(context->waves), min_wake_speed = MIN_FREE_WAKE_SPEED + passive_speed;
    for (uint32_t index = 0; index < bodies->count; index++) {
        tw_splash_source *source = &emitter->sources.items[index];
        uint8_t generation = (uint8_t)emitter->ids->generations.items[index];
        uint8_t old_side = source->generation == generation ? source->side : SIDE_UNKNOWN;
        uint8_t side = bodies->submersion[index] > 0 ? SIDE_WATER : SIDE_AIR;
        if ((bodies->flags[index] & (TW_BODY_ALIVE | TW_BODY_HELD)) != TW_BODY_ALIVE)
            side = SIDE_UNKNOWN;
        bool are_sides_known = side != SIDE_UNKNOWN && old_side != SIDE_UNKNOWN;
        *source = (tw_splash_source){generation, side, saturating_decrement(source->impact_cooldown),
                                     saturating_decrement(source->wake_cooldown),
                                     are_sides_known ? saturating_decrement(source->splashing_ticks) : 0};

        if (are_sides_known && side != old_side) {
            try_emit_impact(begin_emission(emitter, context, source, index), MIN_IMPACT_SPEED + passive_speed / 2);
        } else if (!source->wake_cooldown && side == SIDE_WATER && (context->tick + index) % WAKE_CHECK_TICKS == 0) {
            float x = bodies->velocity[0][index], z = bodies->velocity[2][index];
            if (x * x + z * z > min_wake_speed * min_wake_speed &&
                tw_bodies_get_kind(bodies, index)->desc.mover == TW_MOVER_FREE)
                try_emit_wake(emitter, context, index, min_wake_speed);
        }
        bodies->flags[index] =
            (uint8_t)((bodies->flags[index] & ~TW_BODY_SPLASHING) | (source->splashing_ticks ? TW_BODY_SPLASHING : 0));
    }
}
