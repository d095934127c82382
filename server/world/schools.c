#include "world/schools.h"

#include <string.h>

#include "core/random.h"
#include "physics/fish.h"
#include "world/flocking.h"

constexpr uint32_t FISH_PER_TASK = 512;
constexpr uint32_t STEERING_TICKS = 4; // between a fish's steering updates, and between builds of the flock
constexpr uint32_t WAKE_TICKS = 15;
constexpr int FLEE_TICKS = 70;
constexpr uint32_t MAX_STIMULI = 64; // baits, and threats, for one school in one step
constexpr int MAX_SPAWN_ATTEMPTS = 24;
constexpr uint32_t CAPTURED_GROUP = TW_MAX_SCENE_SCHOOLS; // so that captured fish do not affect the others
static_assert(CAPTURED_GROUP < TW_MAX_FLOCK_GROUPS);

constexpr float FLEE_SPEED_RATIO = 3.0f;
constexpr float MAX_PITCH_SINE = 0.55f;
constexpr float CRUISE_TURN_RATE = 3.5f; // rad/s
constexpr float FLEE_TURN_RATE = 9.0f;
constexpr float SURFACE_CLEARANCE = 1.5f; // girths
// Steering weights, relative to a fish's own heading.
constexpr float SEPARATION_WEIGHT = 2.5f;
constexpr float COHESION_WEIGHT = 0.45f;
constexpr float FLEE_WEIGHT = 4;
constexpr float BAIT_WEIGHT = 3;

typedef struct {
    tw_point position;
    float radius;
} stimulus;
typedef TW_ARRAY(stimulus) stimulus_array;

// In this and the next two, each tw_vec3 position is relative to the school's home.
typedef struct {
    tw_point home;
    float range;  // from home
    float spread; // the radius that its fish fill when they swim together
    float length, speed, girth;
    tw_vec3 goal;     // which wanders within the range
    tw_bounds bounds; // of a fish's centre, by the static world's water
    stimulus_array baits, threats;
} fish_school;

// A position is inside the obstacle if dot(normal, position) < offset. Zeroed, it has no effect.
typedef struct {
    tw_vec3 normal;
    float offset;
} obstacle_plane;

typedef struct {
    tw_vec3 position, heading; // the heading is a unit vector, and never vertical
    float speed, fall_speed;
    tw_vec3 desired_velocity;
    tw_vec3 flee_direction;
    float max_y, max_y_rate; // the limit that the surface sets on its centre, and that limit's velocity
    obstacle_plane obstacles[2];
    uint8_t flee_ticks;
    uint8_t school;
    uint8_t is_captured, is_falling;
} school_fish;
static_assert(sizeof(school_fish) == 100, "it must have no padding");

struct tw_schools {
    tw_bodies *bodies;
    TW_ARRAY(fish_school) schools;
    tw_id_array indices; // in `bodies`, by fish
    school_fish *fish;
    tw_flock flock;
    tw_id_array *nearby_bodies; // scratch, by task
};

static uint32_t get_task_count(const tw_schools *schools)
{
    return (schools->indices.count + FISH_PER_TASK - 1) / FISH_PER_TASK;
}

static fish_school make_school(const tw_static_world *static_world, const tw_scene_school *desc)
{
    fish_school school = {.home = desc->position,
                          .range = TW_MAX(desc->radius, desc->length),
                          .length = desc->length,
                          .speed = desc->speed,
                          .girth = 0.13f * desc->length};
    school.spread = TW_MIN(school.range, school.length * (2 + 0.6f * sqrtf((float)desc->count)));
    tw_bounds water = tw_static_world_get_water_bounds(static_world);
    if (tw_static_world_is_enclosed(static_world)) { // keep the whole fish inside, or else centre it
        tw_vec3 centre = tw_scale(tw_add(water.min, water.max), 0.5f);
        water.min =
            tw_vec3_min(tw_add(water.min, (tw_vec3){school.length / 2, 2 * school.girth, school.length / 2}), centre);
        water.max = tw_vec3_max(tw_sub(water.max, (tw_vec3){school.length / 2, 0, school.length / 2}), centre);
    }
    school.bounds = (tw_bounds){tw_offset(school.home, tw_vec3_to_point(water.min)),
                                tw_offset(school.home, tw_vec3_to_point(water.max))};
    return school;
}

// The surface is not among the bounds: `max_y` handles it.
static tw_vec3 clamp_to_bounds(const fish_school *school, tw_vec3 position)
{
    tw_vec3 min = school->bounds.min, max = school->bounds.max;
    return (tw_vec3){tw_clamp(position.x, min.x, max.x), TW_MAX(position.y, min.y), tw_clamp(position.z, min.z, max.z)};
}

static float get_max_y(const fish_school *school, float water_height)
{
    return (float)(water_height - school->home.y) - SURFACE_CLEARANCE * school->girth;
}

static void record_scenery_hit(void *has_hit, const tw_static_hit *hit)
{
    *(bool *)has_hit |= hit->scenery != nullptr;
}

static school_fish spawn_fish(const tw_schools *schools, const tw_step_context *context, uint32_t school_index,
                              uint64_t seed)
{
    const fish_school *school = &schools->schools.items[school_index];
    tw_random random = {seed};
    school_fish fish = {.speed = school->speed,
                        .max_y = get_max_y(school, -context->waves->max_height),
                        .school = (uint8_t)school_index};
    fish.heading = tw_direction_from_angles((float)school_index + tw_random_between(&random, -0.7f, 0.7f), 0);
    fish.desired_velocity = tw_scale(fish.heading, fish.speed);
    bool is_in_scenery = true;
    for (int attempt = 0; is_in_scenery && attempt < MAX_SPAWN_ATTEMPTS; attempt++) {
        float spread = tw_lerp(school->spread, school->range, (float)attempt / MAX_SPAWN_ATTEMPTS);
        tw_vec3 position = tw_direction_from_angles(tw_random_between(&random, 0, TW_TAU_F), 0);
        position = tw_scale(position, spread * sqrtf(tw_random_between(&random, 0, 1)));
        position.y = TW_MIN(fish.max_y - school->length, 0.0f) + tw_random_between(&random, -1, 1) * school->length;
        fish.position = clamp_to_bounds(school, position);
        tw_capsule sphere = {.centre = tw_translate(school->home, fish.position), .radius = school->length / 2};
        is_in_scenery = false;
        tw_static_world_collide_capsule(context->static_world, sphere, 0, record_scenery_hit, &is_in_scenery);
    }
    return fish;
}

static tw_body_state get_body_state(const school_fish *fish, const fish_school *school)
{
    // Half-angle forms, which need no trigonometry. The two for the yaw are equal, and each is exact on its own side.
    tw_vec3 heading = fish->heading;
    float cosine = sqrtf(1 - heading.y * heading.y);
    tw_quat yaw = heading.x > 0 ? (tw_quat){0, -heading.z, 0, cosine + heading.x}
                                : (tw_quat){0, heading.x - cosine, 0, heading.z};
    tw_quat rotation = tw_quat_normalize(tw_quat_multiply(yaw, (tw_quat){0, 0, heading.y, 1 + cosine}));
    return (tw_body_state){.pose = {tw_translate(school->home, fish->position), rotation},
                           .velocity = tw_add_scaled(tw_scale(heading, fish->speed), TW_UP, -fish->fall_speed)};
}

static void update_body(tw_bodies *bodies, uint32_t index, const school_fish *fish, const fish_school *school)
{
    tw_bodies_set_state(bodies, index, get_body_state(fish, school));
    bodies->submersion[index] = fish->is_falling ? 0 : 1;
}

static void add_school(tw_schools *schools, const tw_step_context *context, tw_body_ids *ids,
                       const tw_scene_school *desc)
{
    uint32_t school_index = schools->schools.count;
    TW_PUSH(schools->schools, make_school(context->static_world, desc));
    tw_kind_desc kind_desc = tw_fish_make_kind(desc->length, desc->speed);
    kind_desc.is_ghost = true;
    kind_desc.texture = desc->texture;
    memcpy(kind_desc.colour, desc->colour, sizeof kind_desc.colour);
    uint32_t kind = tw_bodies_add_kind(schools->bodies, &kind_desc);
    for (uint32_t i = 0; i < desc->count; i++) {
        school_fish *fish = &schools->fish[schools->indices.count];
        *fish = spawn_fish(schools, context, school_index, schools->indices.count);
        uint32_t index = tw_body_ids_create_body(ids, schools->bodies, kind,
                                                 get_body_state(fish, &schools->schools.items[school_index]));
        if (index == TW_NO_BODY)
            return;
        TW_PUSH(schools->indices, index);
    }
}

tw_schools *tw_schools_create(const tw_step_context *context, tw_bodies *bodies, tw_body_ids *ids)
{
    uint32_t fish_count = 0;
    TW_EACH (desc, context->scene->schools)
        fish_count += desc->count;
    tw_schools *schools = TW_NEW(tw_schools, 1);
    *schools = (tw_schools){.bodies = bodies, .fish = TW_NEW(school_fish, fish_count)};
    TW_EACH (desc, context->scene->schools)
        add_school(schools, context, ids, desc);
    schools->nearby_bodies = TW_NEW(tw_id_array, get_task_count(schools));
    return schools;
}

void tw_schools_destroy(tw_schools *schools)
{
    TW_EACH (school, schools->schools) {
        free(school->baits.items);
        free(school->threats.items);
    }
    for (uint32_t task = 0; task < get_task_count(schools); task++)
        free(schools->nearby_bodies[task].items);
    tw_flock_clear(&schools->flock);
    free(schools->schools.items);
    free(schools->indices.items);
    free(schools->fish);
    free(schools->nearby_bodies);
    free(schools);
}

static void add_stimulus(tw_schools *schools, stimulus added, bool is_bait)
{
    TW_EACH (school, schools->schools) {
        stimulus_array *stimuli = is_bait ? &school->baits : &school->threats;
        // Baits and threats can lead fish some way beyond their range.
        float max_distance = 2 * school->range + 10 * school->speed + added.radius;
        if (stimuli->count < MAX_STIMULI && tw_distance(school->home, added.position) < max_distance)
            TW_PUSH(*stimuli, added);
    }
}

void tw_schools_add_bait(tw_schools *schools, tw_point position, float radius)
{
    add_stimulus(schools, (stimulus){position, radius}, true);
}

void tw_schools_add_threat(tw_schools *schools, tw_point position, float radius)
{
    add_stimulus(schools, (stimulus){position, radius}, false);
}

// The distance at which a fish starts to avoid an obstacle.
static float get_look_ahead(const school_fish *fish, const fish_school *school)
{
    return school->length + 0.6f * fish->speed;
}

// Keeps the two nearest surfaces, which is enough for a corner.
static void find_obstacles(school_fish *fish, const fish_school *school, const tw_bodies *bodies,
                           const tw_dynamics *dynamics, tw_id_array *nearby)
{
    tw_capsule sphere = {.centre = tw_translate(school->home, fish->position), .radius = school->length / 2};
    float look_ahead = get_look_ahead(fish, school), extent = look_ahead + sphere.radius,
          gaps[2] = {INFINITY, INFINITY};
    fish->obstacles[0] = fish->obstacles[1] = (obstacle_plane){};
    tw_dynamics_query_box(dynamics, sphere.centre, (tw_vec3){extent, extent, extent}, nearby);
    TW_EACH (index, *nearby) {
        const tw_kind *kind = tw_bodies_get_kind(bodies, *index);
        if (kind->shape.bounding_radius < school->length) // it ignores small bodies
            continue;
        tw_hit hits[2];
        uint32_t count = tw_shape_collide_capsule(&kind->shape, tw_bodies_get_state(bodies, *index).pose, sphere,
                                                  look_ahead, hits, 2);
        for (const tw_hit *hit = hits; hit < hits + count && hit->distance < gaps[1]; hit++) {
            int slot = hit->distance >= gaps[0];
            gaps[1] = gaps[0];
            fish->obstacles[1] = fish->obstacles[0];
            gaps[slot] = hit->distance;
            fish->obstacles[slot] = (obstacle_plane){hit->normal, tw_dot(hit->normal, fish->position) - hit->distance};
        }
    }
}

// Deflects `direction` from a surface, more strongly the closer it is.
static tw_vec3 avoid_plane(tw_vec3 direction, tw_vec3 normal, float gap, float max_gap)
{
    float proximity = tw_clamp(1 - gap / max_gap, 0, 1), approach = -tw_dot(direction, normal);
    return tw_add_scaled(direction, normal, proximity * (1.3f * TW_MAX(approach, 0.0f) + proximity));
}

static tw_vec3 avoid_obstacles(const school_fish *fish, const fish_school *school, tw_vec3 direction)
{
    float look_ahead = get_look_ahead(fish, school), vertical_margin = 2 * school->girth;
    tw_vec3 from_min = tw_sub(fish->position, school->bounds.min), to_max = tw_sub(school->bounds.max, fish->position);
    direction = avoid_plane(direction, (tw_vec3){from_min.x < to_max.x ? 1 : -1, 0, 0}, TW_MIN(from_min.x, to_max.x),
                            look_ahead);
    direction = avoid_plane(direction, (tw_vec3){0, 0, from_min.z < to_max.z ? 1 : -1}, TW_MIN(from_min.z, to_max.z),
                            look_ahead);
    direction = avoid_plane(direction, TW_UP, from_min.y, vertical_margin);
    direction = avoid_plane(direction, (tw_vec3){0, -1, 0}, fish->max_y - fish->position.y, vertical_margin);
    for (int i = 0; i < 2; i++) {
        obstacle_plane plane = fish->obstacles[i];
        float gap = tw_dot(plane.normal, fish->position) - plane.offset;
        direction =
            avoid_plane(direction, plane.normal, gap, fabsf(plane.normal.y) > 0.7f ? vertical_margin : look_ahead);
    }
    return direction;
}

// Finds the offset to the nearest bait whose radius contains the fish.
static bool find_bait(const school_fish *fish, const fish_school *school, tw_vec3 *to_bait)
{
    float min_distance = INFINITY;
    TW_EACH (bait, school->baits) {
        tw_vec3 offset = tw_sub(tw_offset(school->home, bait->position), fish->position);
        float distance = tw_length(offset);
        if (distance < bait->radius && distance < min_distance) {
            min_distance = distance;
            *to_bait = offset;
        }
    }
    return min_distance < INFINITY;
}

// Towards the goal, back into the range, and towards the home's depth.
static tw_vec3 get_homing_steering(const school_fish *fish, const fish_school *school)
{
    tw_vec3 horizontal = {fish->position.x, 0, fish->position.z}, to_goal = tw_sub(school->goal, horizontal);
    float goal_weight = tw_clamp(tw_length(to_goal) / school->spread - 0.7f, 0, 1);
    float range_weight = tw_clamp((tw_length(horizontal) - school->range) / get_look_ahead(fish, school) + 1.5f, 0, 4);
    tw_vec3 steering =
        tw_add_scaled(tw_scale(tw_normalize(to_goal), 0.6f * goal_weight), tw_normalize(horizontal), -range_weight);
    steering.y = tw_clamp(-fish->position.y / (4 * school->length + school->spread / 2), -0.6f, 0.6f);
    return steering;
}

static void update_desired_velocity(school_fish *fish, const fish_school *school, tw_flock_steering flock,
                                    uint64_t seed)
{
    tw_random random = {seed};
    tw_vec3 bias, to_bait = {};
    bias.x = tw_random_between(&random, -0.4f, 0.4f);
    bias.y = tw_random_between(&random, -0.1f, 0.1f);
    bias.z = tw_random_between(&random, -0.4f, 0.4f);
    tw_vec3 direction = tw_add_scaled(tw_add(bias, (tw_vec3){fish->heading.x, 0, fish->heading.z}), flock.separation,
                                      SEPARATION_WEIGHT);
    float speed_ratio = 1;
    if (fish->flee_ticks) {
        direction = tw_add_scaled(direction, fish->flee_direction, FLEE_WEIGHT);
        speed_ratio = tw_lerp(1, FLEE_SPEED_RATIO, TW_MIN(2.0f * fish->flee_ticks / FLEE_TICKS, 1.0f));
    } else if (find_bait(fish, school, &to_bait)) {
        direction = tw_add_scaled(direction, tw_normalize(to_bait), BAIT_WEIGHT);
        speed_ratio = tw_clamp(tw_length(to_bait) / (3 * school->length), 0.35f, 1.3f);
    } else {
        direction = tw_add_scaled(tw_add(direction, flock.alignment), flock.cohesion, COHESION_WEIGHT);
        direction = tw_add(direction, get_homing_steering(fish, school));
        // Fish at the back speed up and those in front slow down, or a school would only get longer.
        speed_ratio +=
            tw_clamp(0.3f * tw_dot(tw_add_scaled(flock.cohesion, flock.separation, 2), fish->heading), -0.3f, 0.3f);
    }
    direction = tw_normalize(avoid_obstacles(fish, school, tw_normalize(direction)));
    fish->desired_velocity =
        tw_add_scaled(tw_scale(fish->desired_velocity, 0.6f), direction, 0.4f * speed_ratio * school->speed);
}

static void react_to_threats(school_fish *fish, const fish_school *school)
{
    if (fish->flee_ticks)
        fish->flee_ticks--;
    TW_EACH (threat, school->threats) {
        tw_vec3 away = tw_sub(fish->position, tw_offset(school->home, threat->position));
        if (tw_dot(away, away) < threat->radius * threat->radius) {
            fish->flee_direction = tw_normalize((tw_vec3){away.x, 0.3f * away.y, away.z});
            fish->flee_ticks = FLEE_TICKS;
        }
    }
}

static void turn_fish(school_fish *fish)
{
    tw_vec3 target = tw_normalize(fish->desired_velocity),
            forward = tw_normalize((tw_vec3){fish->heading.x, 0, fish->heading.z});
    float cosine = forward.x * target.x + forward.z * target.z, sine = forward.x * target.z - forward.z * target.x;
    float rate = (fish->flee_ticks ? FLEE_TURN_RATE : CRUISE_TURN_RATE) * TW_TICK_SECONDS;
    float yaw = rate * (cosine < 0 ? copysignf(1, sine) : sine);
    float pitch_sine = tw_lerp(fish->heading.y, tw_clamp(target.y, -MAX_PITCH_SINE, MAX_PITCH_SINE), rate);
    forward = tw_normalize((tw_vec3){forward.x - yaw * forward.z, 0, forward.z + yaw * forward.x});
    fish->heading = tw_add_scaled(tw_scale(forward, sqrtf(1 - pitch_sine * pitch_sine)), TW_UP, pitch_sine);
    fish->speed = tw_lerp(fish->speed, tw_length(fish->desired_velocity), rate);
}

static void move_fish(school_fish *fish, const fish_school *school)
{
    react_to_threats(fish, school);
    if (!fish->is_falling)
        turn_fish(fish);
    fish->max_y += fish->max_y_rate * TW_TICK_SECONDS;
    fish->is_falling = fish->is_falling && fish->position.y > fish->max_y;
    fish->fall_speed = fish->is_falling ? fish->fall_speed + TW_GRAVITY_F * TW_TICK_SECONDS
                                        : 0.8f * fish->fall_speed * (fish->fall_speed > 0.01f);
    tw_vec3 position = tw_add_scaled(fish->position, fish->heading, fish->speed * TW_TICK_SECONDS);
    position.y -= fish->fall_speed * TW_TICK_SECONDS;
    for (int i = 0; i < 2 && !fish->is_falling; i++) {
        obstacle_plane plane = fish->obstacles[i];
        float depth = plane.offset - tw_dot(plane.normal, position);
        position = tw_add_scaled(position, plane.normal, tw_clamp(depth, 0, (2 * fish->speed + 2) * TW_TICK_SECONDS));
    }
    position.y = fish->is_falling ? position.y : TW_MIN(position.y, fish->max_y);
    fish->position = clamp_to_bounds(school, position);
}

static void set_surface(school_fish *fish, const fish_school *school, tw_water_sample water)
{
    tw_vec3 relative = tw_sub(tw_scale(fish->heading, fish->speed), water.velocity), normal = water.normal;
    fish->max_y = get_max_y(school, water.height);
    fish->max_y_rate = water.velocity.y - (normal.x * relative.x + normal.z * relative.z) / TW_MAX(normal.y, 0.3f);
}

static bool is_steering_due(tw_tick tick, uint32_t fish_index)
{
    return (tick + fish_index) % STEERING_TICKS == 0;
}

// Samples the waves above the shallow fish in one call, which fills the lanes. A deep fish uses the lowest trough.
static void sample_surface(const tw_schools *schools, const tw_step_context *context, uint32_t first, uint32_t end)
{
    constexpr uint32_t MAX_SAMPLES = FISH_PER_TASK / STEERING_TICKS;
    school_fish *shallow[MAX_SAMPLES];
    tw_point points[MAX_SAMPLES];
    tw_water_sample samples[MAX_SAMPLES];
    float max_height = context->waves->max_height;
    size_t count = 0;
    for (uint32_t i = first; i < end; i++) {
        if (!is_steering_due(context->tick, i))
            continue;
        school_fish *fish = &schools->fish[i];
        const fish_school *school = &schools->schools.items[fish->school];
        float max_travel = (fish->speed + 1) * STEERING_TICKS * TW_TICK_SECONDS;
        if (max_height > 0 && school->home.y + fish->position.y + school->length + max_travel > -max_height) {
            points[count] = tw_translate(school->home, fish->position);
            shallow[count++] = fish;
        } else {
            set_surface(fish, school, (tw_water_sample){.height = -max_height, .normal = TW_UP});
        }
    }
    if (count)
        tw_wave_field_sample(context->waves, points, count, samples);
    for (size_t i = 0; i < count; i++)
        set_surface(shallow[i], &schools->schools.items[shallow[i]->school], samples[i]);
}

typedef struct {
    tw_schools *schools;
    const tw_step_context *context;
    const tw_dynamics *dynamics;
} step_job;

static void step_fish(void *argument, uint32_t task)
{
    const step_job *job = argument;
    tw_schools *schools = job->schools;
    tw_tick tick = job->context->tick;
    uint32_t first = task * FISH_PER_TASK, end = TW_MIN(first + FISH_PER_TASK, schools->indices.count);
    sample_surface(schools, job->context, first, end);
    for (uint32_t i = first; i < end; i++) {
        school_fish *fish = &schools->fish[i];
        if (fish->is_captured)
            continue;
        const fish_school *school = &schools->schools.items[fish->school];
        if (is_steering_due(tick, i)) {
            find_obstacles(fish, school, schools->bodies, job->dynamics, &schools->nearby_bodies[task]);
            // The seed, and so the random bias, changes every 32 ticks.
            update_desired_velocity(fish, school, tw_flock_get_steering(&schools->flock, i), (tick / 32) << 20 | i);
        }
        move_fish(fish, school);
        update_body(schools->bodies, schools->indices.items[i], fish, school);
    }
}

// Derives the flock's grids and the schools' goals, for the ticks from `tick` to the next build.
static void build_flock(tw_schools *schools, tw_tick tick)
{
    tw_flock_build(&schools->flock, tick);
    for (uint32_t i = 0; i < schools->schools.count; i++) {
        // A Lissajous curve that never closes, since its frequencies are in the golden ratio.
        fish_school *school = &schools->schools.items[i];
        float amplitude = TW_MAX(0.7f * (school->range - school->spread), 0.0f);
        double turns = (double)tick / TW_TICKS_PER_SECOND * school->speed / (12 * school->range) + 0.37 * i;
        school->goal = clamp_to_bounds(school, (tw_vec3){amplitude * (float)tw_sin_turns(turns), 0,
                                                         amplitude * (float)tw_sin_turns(1.618 * turns)});
        school->goal.y = 0;
    }
}

void tw_schools_step(tw_schools *schools, const tw_step_context *context, const tw_dynamics *dynamics,
                     const tw_splash_array *splashes, tw_splash_emitter *emitter)
{
    uint32_t count = schools->indices.count;
    if (!count)
        return;
    TW_EACH (splash, *splashes) {
        tw_splash_desc desc = tw_splash_dequantise(splash);
        if (desc.cause != TW_SPLASH_STROKE)
            tw_schools_add_threat(schools, (tw_point){desc.x, 0, desc.z},
                                  desc.radius + 12 * sqrtf(fabsf(desc.depth) * desc.radius));
    }
    if (context->tick % STEERING_TICKS == 0) {
        schools->flock.members.count = 0;
        for (const school_fish *fish = schools->fish; fish < schools->fish + count; fish++)
            TW_PUSH(schools->flock.members,
                    (tw_flock_member){fish->position, fish->heading, schools->schools.items[fish->school].length,
                                      fish->is_captured ? CAPTURED_GROUP : fish->school});
        build_flock(schools, context->tick);
    }
    tw_thread_pool_run(context->pool, get_task_count(schools), step_fish, &(step_job){schools, context, dynamics});
    for (uint32_t i = (uint32_t)(context->tick % WAKE_TICKS); i < count; i += WAKE_TICKS) {
        const school_fish *fish = &schools->fish[i];
        if (!fish->is_captured && fish->max_y - fish->position.y < schools->schools.items[fish->school].length / 2)
            tw_splash_emitter_emit_wake(emitter, context, schools->indices.items[i]);
    }
    TW_EACH (school, schools->schools)
        school->baits.count = school->threats.count = 0;
}

static bool is_fish_valid(const tw_schools *schools, const school_fish *fish)
{
    float numbers[offsetof(school_fish, flee_ticks) / sizeof(float)];
    memcpy(numbers, fish, sizeof numbers);
    for (size_t i = 0; i < TW_COUNT(numbers); i++)
        if (!(fabsf(numbers[i]) < 10 * TW_MAX_COORDINATE))
            return false;
    return fish->school < schools->schools.count && (fish->is_captured | fish->is_falling) <= 1 && fish->speed >= 0 &&
           fabsf(fish->heading.y) < 1 && tw_length(fish->heading) < 2 &&
           tw_length(fish->obstacles[0].normal) + tw_length(fish->obstacles[1].normal) < 3;
}

static bool is_member_valid(const tw_flock_member *member)
{
    return member->group < TW_MAX_FLOCK_GROUPS && member->length > 1e-6f &&
           tw_length(member->position) < 20 * TW_MAX_COORDINATE && tw_length(member->heading) < 2;
}

static void visit_stimuli(stimulus_array *stimuli, tw_state_stream *stream)
{
    TW_STATE_ARRAY_COUNT(stream, *stimuli, MAX_STIMULI, sizeof(tw_point));
    TW_EACH (item, *stimuli) {
        TW_STATE_DOUBLES(stream, item->position, 1e12);
        TW_STATE_FLOATS(stream, item->radius, INFINITY);
    }
}

void tw_schools_visit_state(tw_schools *schools, tw_state_stream *stream, tw_tick tick)
{
    uint32_t count = schools->indices.count;
    tw_state_visit_bytes(stream, schools->fish, count * sizeof *schools->fish);
    TW_STATE_ARRAY(stream, schools->flock.members, count);
    TW_EACH (school, schools->schools) {
        visit_stimuli(&school->baits, stream);
        visit_stimuli(&school->threats, stream);
    }
    tw_state_check(stream, schools->flock.members.count == (tick ? count : 0), "the flock has %u members",
                   schools->flock.members.count);
    for (uint32_t i = 0; tw_state_is_restoring(stream) && i < count; i++)
        tw_state_check(stream,
                       tw_bodies_is_alive(schools->bodies, schools->indices.items[i]) &&
                           is_fish_valid(schools, &schools->fish[i]) &&
                           (!tick || is_member_valid(&schools->flock.members.items[i])),
                       "fish %u has no body, or is out of range", i);
    if (tw_state_is_restoring(stream) && tick)
        build_flock(schools, (tick - 1) / STEERING_TICKS * STEERING_TICKS);
}

const tw_id_array *tw_schools_get_fish(const tw_schools *schools)
{
    return &schools->indices;
}

uint32_t tw_schools_find_nearest(const tw_schools *schools, tw_point position, float radius)
{
    uint32_t nearest = TW_NO_BODY;
    float min_squared_distance = radius * radius;
    for (uint32_t i = 0; i < schools->indices.count; i++) {
        tw_vec3 offset = tw_offset(position, tw_bodies_get_position(schools->bodies, schools->indices.items[i]));
        if (tw_dot(offset, offset) < min_squared_distance && !schools->fish[i].is_captured &&
            !schools->fish[i].flee_ticks) {
            min_squared_distance = tw_dot(offset, offset);
            nearest = schools->indices.items[i];
        }
    }
    return nearest;
}

bool tw_schools_has_fish(const tw_schools *schools, uint32_t body)
{
    return schools->indices.count && body - schools->indices.items[0] < schools->indices.count;
}

void tw_schools_capture(tw_schools *schools, uint32_t body)
{
    if (tw_schools_has_fish(schools, body))
        schools->fish[body - schools->indices.items[0]].is_captured = true;
}

void tw_schools_release(tw_schools *schools, const tw_step_context *context, uint32_t body, bool at_home)
{
    if (!tw_schools_has_fish(schools, body))
        return;
    school_fish *fish = &schools->fish[body - schools->indices.items[0]];
    const fish_school *school = &schools->schools.items[fish->school];
    tw_pose pose = tw_bodies_get_state(schools->bodies, body).pose;
    *fish = spawn_fish(schools, context, fish->school, context->tick << 20 | body);
    if (!at_home) {
        fish->position = tw_offset(school->home, pose.position);
        fish->heading = fish->flee_direction =
            tw_direction_from_angles(tw_get_heading(tw_rotate(pose.rotation, (tw_vec3){1, 0, 0})), 0);
        fish->max_y = get_max_y(school, tw_step_sample_water(context, pose.position).height);
        fish->is_falling = fish->position.y > fish->max_y;
        fish->flee_ticks = 2 * TW_TICKS_PER_SECOND;
    }
    update_body(schools->bodies, body, fish, school);
}
