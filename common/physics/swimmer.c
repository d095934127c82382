#include "physics/swimmer.h"

#include "core/assert.h"

constexpr float DT = TW_TICK_SECONDS;

// Depths of the centre below the surface, in metres, at which the mode changes. Their differences give hysteresis.
constexpr float FALL_TO_SWIM_DEPTH = 0.2f;
constexpr float WALK_TO_SWIM_DEPTH = 0.5f;
constexpr float SWIM_TO_WALK_DEPTH = 0.2f;
constexpr float SWIM_TO_FALL_DEPTH = -0.35f;
constexpr float DIVE_TO_SWIM_DEPTH = TW_SWIMMER_DRAFT + 0.1f;

constexpr float SPRINT_FACTOR = 1.4f;
constexpr float JUMP_SPEED = 4.7f; // m/s
constexpr float CLIMB_SPEED = 2.4f;
constexpr float CLIMB_FORWARD_SPEED = 1.2f;
constexpr float IDLE_ASCENT_SPEED = 0.7f;
constexpr float WALK_ACCELERATION = 30; // m/s^2
constexpr float AIR_ACCELERATION = 8;
constexpr float SWIM_ACCELERATION = 9;
constexpr float FLOAT_ACCELERATION = 30;
constexpr float FLOAT_GAIN = 7;          // per second, on the error in its draft
constexpr float FLOW_ATTENUATION = 0.2f; // per metre of depth
constexpr float TURN_RATE = 12.0f;       // rad/s
constexpr float SNAP_DISTANCE = 0.25f;   // metres down to a floor
constexpr float MAX_CLIMB_HEIGHT = 2.4f; // metres from the water up to a ledge
constexpr float MAX_PUSH_FORCE = 900.0f; // newtons
constexpr float MIN_DECK_UP_Y = 0.85f;   // a deck that is tilted further is only a slope
constexpr int JUMP_COOLDOWN_TICKS = 45;
constexpr int LAUNCH_TICKS = 20; // of ballistic motion, after a jump from the water

typedef struct {
    tw_swimmer *swimmer;
    tw_character_move move;
    unsigned buttons;
    float speed_scale;
} step_context;

tw_kind_desc tw_swimmer_make_kind(void)
{
    tw_kind_desc desc = tw_kind_desc_default();
    desc.shape = TW_SHAPE_CAPSULE;
    desc.radius = TW_SWIMMER_RADIUS;
    desc.length = TW_SWIMMER_LENGTH;
    desc.mass = TW_SWIMMER_MASS;
    desc.mover = TW_MOVER_SWIMMER;
    return desc;
}

tw_swimmer tw_swimmer_make(tw_point position, float heading)
{
    return (tw_swimmer){.deck = TW_NO_BODY, .position = position, .heading = tw_wrap_angle(heading)};
}

static tw_vec3 get_horizontal(tw_vec3 v)
{
    return (tw_vec3){v.x, 0, v.z};
}

static tw_vec3 project_on_plane(tw_vec3 v, tw_vec3 normal)
{
    return tw_add_scaled(v, normal, -tw_dot(v, normal));
}

static tw_vec3 accelerate_towards(tw_vec3 velocity, tw_vec3 target, float acceleration)
{
    return tw_add(velocity, tw_clamp_length(tw_sub(target, velocity), acceleration * DT));
}

// Over land there is no water at any depth.
static float get_depth(const tw_nearby_colliders *nearby, tw_point point)
{
    return tw_static_world_is_over_water(nearby->static_world, point) ? nearby->water.height - (float)point.y
                                                                      : -MAX_CLIMB_HEIGHT;
}

static bool is_button_active(const step_context *step, unsigned button)
{
    return (step->buttons & button) && step->speed_scale > 0;
}

static bool can_jump(const step_context *step)
{
    return is_button_active(step, TW_BUTTON_JUMP) && !step->swimmer->cooldown_ticks;
}

static tw_vec3 get_walk_velocity(const step_context *step)
{
    float speed = tw_length(step->move.move_direction) * TW_WALK_SPEED * step->speed_scale;
    return tw_scale(tw_normalize(project_on_plane(step->move.move_direction, step->move.up)), speed);
}

static tw_vec3 accelerate_walking(step_context *step)
{
    const tw_character_move *move = &step->move;
    tw_vec3 velocity =
        accelerate_towards(project_on_plane(move->velocity, move->up), get_walk_velocity(step), WALK_ACCELERATION);
    if (!can_jump(step))
        return velocity;
    step->swimmer->mode = TW_SWIMMER_AIRBORNE;
    step->swimmer->cooldown_ticks = JUMP_COOLDOWN_TICKS;
    return tw_add_scaled(velocity, move->up, JUMP_SPEED);
}

static tw_vec3 accelerate_airborne(const step_context *step)
{
    tw_vec3 target = get_walk_velocity(step), direction = tw_normalize(target), velocity = step->move.velocity;
    float deficit = tw_length(target) - tw_dot(velocity, direction);
    velocity = tw_add_scaled(velocity, direction, tw_clamp(deficit, 0, AIR_ACCELERATION * DT));
    return tw_add_scaled(velocity, step->move.up, -TW_GRAVITY_F * DT);
}

// It follows the surface through its velocity alone, so collision still blocks it.
static tw_vec3 accelerate_swimming(step_context *step, float depth)
{
    const tw_character_move *move = &step->move;
    const tw_water_sample *water = &move->nearby->water;
    tw_vec3 target =
        tw_add_scaled(get_horizontal(water->velocity), move->move_direction, TW_SWIM_SPEED * step->speed_scale);
    tw_vec3 horizontal = accelerate_towards(get_horizontal(move->velocity), target, SWIM_ACCELERATION);
    float surface_speed =
        water->velocity.y -
        tw_dot(get_horizontal(water->normal), tw_sub(horizontal, water->velocity)) / TW_MAX(water->normal.y, 0.3f);
    float vertical = move->velocity.y;
    if (can_jump(step) && depth < DIVE_TO_SWIM_DEPTH + 0.1f) {
        vertical = surface_speed + JUMP_SPEED;
        step->swimmer->cooldown_ticks = JUMP_COOLDOWN_TICKS;
    } else if (step->swimmer->cooldown_ticks > JUMP_COOLDOWN_TICKS - LAUNCH_TICKS) {
        vertical -= TW_GRAVITY_F * DT;
    } else {
        float target_vertical = surface_speed + tw_clamp(FLOAT_GAIN * (depth - TW_SWIMMER_DRAFT), -3, 2);
        vertical += tw_clamp(target_vertical - vertical, -FLOAT_ACCELERATION * DT, FLOAT_ACCELERATION * DT);
    }
    return (tw_vec3){horizontal.x, vertical, horizontal.z};
}

static tw_vec3 accelerate_diving(const step_context *step, float depth)
{
    const tw_character_move *move = &step->move;
    float vertical = (float)(!!(step->buttons & TW_BUTTON_JUMP) - !!(step->buttons & TW_BUTTON_DIVE));
    tw_vec3 direction = tw_clamp_length(tw_add_scaled(move->move_direction, TW_UP, vertical), 1);
    tw_vec3 target = tw_add_scaled(tw_scale(direction, TW_SWIM_SPEED * step->speed_scale), move->nearby->water.velocity,
                                   1 / (1 + FLOW_ATTENUATION * TW_MAX(depth - TW_SWIMMER_DRAFT, 0.0f)));
    if (vertical == 0)
        target.y += IDLE_ASCENT_SPEED;
    return accelerate_towards(move->velocity, target, SWIM_ACCELERATION);
}

// Returns the velocity for this step's move, and starts any jump.
static tw_vec3 accelerate(step_context *step)
{
    const tw_character_move *move = &step->move;
    switch (step->swimmer->mode) {
    case TW_SWIMMER_WALKING:
        return accelerate_walking(step);
    case TW_SWIMMER_SWIMMING:
        return accelerate_swimming(step, get_depth(move->nearby, move->start));
    case TW_SWIMMER_DIVING:
        return accelerate_diving(step, get_depth(move->nearby, move->start));
    case TW_SWIMMER_CLIMBING:
        return tw_add_scaled(tw_scale(move->up, CLIMB_SPEED), tw_normalize(move->move_direction), CLIMB_FORWARD_SPEED);
    default:
        return accelerate_airborne(step);
    }
}

static bool can_climb(const step_context *step)
{
    const tw_character_move *move = &step->move;
    return is_button_active(step, TW_BUTTON_JUMP) && move->wall.found && move->wall.hit.normal.y > -0.8f &&
           tw_character_has_ledge(move, move->nearby->water.height + MAX_CLIMB_HEIGHT);
}

static tw_swimmer_mode get_next_mode(const step_context *step)
{
    const tw_character_move *move = &step->move;
    float depth = get_depth(move->nearby, tw_character_get_centre(move));
    bool has_floor = move->floor.found, dives = is_button_active(step, TW_BUTTON_DIVE);
    switch (step->swimmer->mode) {
    case TW_SWIMMER_WALKING:
        return depth > WALK_TO_SWIM_DEPTH ? TW_SWIMMER_SWIMMING : has_floor ? TW_SWIMMER_WALKING : TW_SWIMMER_AIRBORNE;
    case TW_SWIMMER_SWIMMING:
        if (has_floor && depth < SWIM_TO_WALK_DEPTH)
            return TW_SWIMMER_WALKING;
        if (can_climb(step))
            return TW_SWIMMER_CLIMBING;
        if (depth < SWIM_TO_FALL_DEPTH)
            return TW_SWIMMER_AIRBORNE;
        return dives && depth > SWIM_TO_WALK_DEPTH ? TW_SWIMMER_DIVING : TW_SWIMMER_SWIMMING;
    case TW_SWIMMER_DIVING:
        return depth < (dives ? 0 : DIVE_TO_SWIM_DEPTH) ? TW_SWIMMER_SWIMMING : TW_SWIMMER_DIVING;
    case TW_SWIMMER_CLIMBING:
        if (has_floor && depth < WALK_TO_SWIM_DEPTH)
            return TW_SWIMMER_WALKING;
        if (move->wall.found && depth > -(MAX_CLIMB_HEIGHT + 2 * TW_SWIMMER_HALF_HEIGHT))
            return TW_SWIMMER_CLIMBING;
        return depth > FALL_TO_SWIM_DEPTH ? TW_SWIMMER_SWIMMING : TW_SWIMMER_AIRBORNE;
    default:
        if (has_floor && depth < WALK_TO_SWIM_DEPTH)
            return TW_SWIMMER_WALKING;
        if (depth > FALL_TO_SWIM_DEPTH)
            return TW_SWIMMER_SWIMMING;
        return depth > SWIM_TO_FALL_DEPTH - 0.5f && can_climb(step) ? TW_SWIMMER_CLIMBING : TW_SWIMMER_AIRBORNE;
    }
}

// A rider leans with its deck, so that nothing moves in the deck's frame.
static tw_vec3 get_rider_up(const tw_body_state *deck)
{
    tw_vec3 up = tw_rotate(deck->pose.rotation, TW_UP);
    return up.y > MIN_DECK_UP_Y ? up : TW_UP;
}

static bool is_free(const tw_collider *collider)
{
    return collider && collider->kind->desc.mover == TW_MOVER_FREE;
}

static bool is_dynamic(const tw_collider *collider)
{
    return is_free(collider) && collider->kind->desc.floating != TW_FLOAT_PLANE;
}

// A swimmer in the air over a ship stays in its frame, and so lands where it jumped. A light body moves too
// erratically.
static bool keeps_airborne_rider(const tw_collider *deck, tw_point point)
{
    constexpr float min_mass = 10 * TW_SWIMMER_MASS;
    constexpr float max_height = 3; // metres above its bounding box
    if (!deck || (is_dynamic(deck) && deck->kind->mass < min_mass))
        return false;
    const tw_shape *shape = &deck->kind->shape;
    tw_vec3 offset = tw_sub(tw_to_local(deck->state.pose, point), shape->box_centre), half = shape->half_extents;
    return fabsf(offset.x) < half.x + TW_SWIMMER_RADIUS && fabsf(offset.z) < half.z + TW_SWIMMER_RADIUS &&
           fabsf(offset.y) < half.y + max_height;
}

static const tw_collider *get_next_deck(const step_context *step)
{
    const tw_character_move *move = &step->move;
    tw_swimmer_mode mode = step->swimmer->mode;
    if (mode == TW_SWIMMER_AIRBORNE)
        return keeps_airborne_rider(move->deck, tw_character_get_centre(move)) ? move->deck : nullptr;
    const tw_collider *support = mode == TW_SWIMMER_WALKING    ? move->floor.collider
                                 : mode == TW_SWIMMER_CLIMBING ? move->wall.collider
                                                               : nullptr;
    return is_free(support) ? support : nullptr;
}

// Only the displacement passes through the deck's rotation, so rounding cannot move a swimmer who stands still.
static void store_move(tw_swimmer *swimmer, const tw_character_move *move, const tw_collider *deck)
{
    tw_point centre = tw_character_get_centre(move), *position = &swimmer->position;
    tw_vec3 velocity = move->velocity;
    if (deck && deck == move->deck) {
        *position = tw_translate(*position, tw_inverse_rotate(deck->state.pose.rotation, move->displacement));
    } else {
        tw_vec3 old_deck_velocity = tw_collider_get_velocity(move->deck, centre);
        velocity = tw_sub(tw_add(velocity, old_deck_velocity), tw_collider_get_velocity(deck, centre));
        // The move ended at this tick's pose of the old deck, which would have carried its rider on to the next.
        *position = deck ? tw_translate((tw_point){}, tw_to_local(deck->state.pose, centre))
                         : tw_translate(centre, tw_scale(old_deck_velocity, DT));
    }
    velocity = tw_clamp_length(velocity, TW_MAX_SWIMMER_SPEED);
    swimmer->velocity = deck ? tw_inverse_rotate(deck->state.pose.rotation, velocity) : velocity;
    swimmer->deck = deck ? deck->id : TW_NO_BODY;
    position->x = TW_MAX(TW_MIN(position->x, TW_MAX_COORDINATE), -TW_MAX_COORDINATE);
    position->y = TW_MAX(position->y, TW_SEA_FLOOR_HEIGHT);
    position->z = TW_MAX(TW_MIN(position->z, TW_MAX_COORDINATE), -TW_MAX_COORDINATE);
}

static void add_impulses(const step_context *step, tw_body_impulses *impulses)
{
    const tw_character_move *move = &step->move;
    const tw_collider *floor = move->floor.collider, *wall = move->wall.collider;
    if (step->swimmer->mode == TW_SWIMMER_WALKING && is_dynamic(floor)) {
        float weight = TW_MIN(TW_SWIMMER_MASS, floor->kind->mass) * TW_GRAVITY_F;
        impulses->items[impulses->count++] = (tw_body_impulse){floor->id, {0, -weight * DT, 0}, move->floor.hit.point};
    }
    if (!move->wall.found || wall == move->deck || !is_dynamic(wall) || step->swimmer->mode == TW_SWIMMER_CLIMBING)
        return;
    // At the height of the centre of mass, so that the body slides and does not tip over.
    tw_point point = move->wall.hit.point;
    point.y = tw_to_world(wall->state.pose, wall->kind->centre_of_mass).y;
    tw_vec3 direction = tw_normalize(move->move_direction);
    tw_vec3 velocity = tw_sub(tw_collider_get_velocity(wall, point), tw_collider_get_velocity(move->deck, point));
    // Each tick closes 30% of the gap to 70% of the swimming speed.
    float deficit = 0.7f * TW_SWIM_SPEED * step->speed_scale - tw_dot(velocity, direction);
    float impulse = tw_clamp(0.3f * deficit * wall->kind->mass, 0, MAX_PUSH_FORCE * DT);
    impulses->items[impulses->count++] = (tw_body_impulse){wall->id, tw_scale(direction, impulse), point};
}

static void update_heading(const step_context *step, tw_input input)
{
    tw_swimmer *swimmer = step->swimmer;
    float heading = swimmer->heading;
    if (step->move.deck)
        heading -= step->move.deck->state.angular_velocity.y * DT;
    if (swimmer->faces_view || (step->speed_scale > 0 && (input.forward || input.right))) {
        float target = swimmer->faces_view ? tw_input_get_yaw(input) : tw_get_heading(step->move.move_direction);
        heading += tw_clamp(tw_wrap_angle(target - heading), -TURN_RATE * DT, TURN_RATE * DT);
    }
    swimmer->heading = tw_wrap_angle(heading);
}

void tw_swimmer_step(tw_swimmer *swimmer, tw_input input, const tw_nearby_colliders *nearby, tw_body_impulses *impulses)
{
    TW_ASSERT(nearby->static_world && swimmer->mode < TW_SWIMMER_MODE_COUNT);
    const tw_collider *deck = tw_find_collider(nearby->colliders, nearby->collider_count, swimmer->deck);
    if (impulses)
        impulses->count = 0;
    if (!deck && swimmer->deck != TW_NO_BODY)
        return;
    float speed_scale =
        (1 - (float)swimmer->speed_penalty / UINT8_MAX) * (input.buttons & TW_BUTTON_SPRINT ? SPRINT_FACTOR : 1);
    step_context step = {
        swimmer,
        {.nearby = nearby,
         .deck = deck,
         .start = tw_swimmer_get_position(swimmer, deck ? &deck->state : nullptr),
         .up = deck ? get_rider_up(&deck->state) : TW_UP,
         .move_direction = speed_scale > 0 ? tw_input_get_move_direction(input) : (tw_vec3){},
         .velocity = deck ? tw_rotate(deck->state.pose.rotation, swimmer->velocity) : swimmer->velocity},
        input.buttons,
        speed_scale};
    tw_character_move *move = &step.move;
    if (swimmer->cooldown_ticks)
        swimmer->cooldown_ticks--;

    move->velocity = accelerate(&step);
    tw_character_slide(move, swimmer->mode == TW_SWIMMER_WALKING ? SNAP_DISTANCE : 0);
    if (move->floor.found && swimmer->mode != TW_SWIMMER_WALKING)
        move->velocity.y = TW_MAX(move->velocity.y, 0.0f);
    swimmer->mode = get_next_mode(&step);
    if (impulses)
        add_impulses(&step, impulses);
    update_heading(&step, input);
    store_move(swimmer, move, get_next_deck(&step));
}

tw_point tw_swimmer_get_position(const tw_swimmer *swimmer, const tw_body_state *deck)
{
    if (swimmer->deck == TW_NO_BODY)
        return swimmer->position;
    TW_ASSERT(deck);
    return tw_to_world(deck->pose, tw_point_to_vec3(swimmer->position));
}

tw_body_state tw_swimmer_get_body_state(const tw_swimmer *swimmer, const tw_body_state *deck, float ripple_height)
{
    tw_pose pose = {tw_swimmer_get_position(swimmer, deck), tw_quat_from_axis_angle(TW_UP, -swimmer->heading)};
    if (swimmer->mode == TW_SWIMMER_SWIMMING)
        pose.position.y += ripple_height;
    if (swimmer->deck == TW_NO_BODY)
        return (tw_body_state){pose, swimmer->velocity, {}};
    tw_vec3 up = get_rider_up(deck), arm = tw_offset(deck->pose.position, pose.position);
    pose.rotation = tw_quat_multiply(tw_quat_normalize((tw_quat){up.z, 0, -up.x, 1 + up.y}), pose.rotation);
    tw_vec3 deck_velocity = tw_add(deck->velocity, tw_cross(deck->angular_velocity, arm));
    return (tw_body_state){pose, tw_add(tw_rotate(deck->pose.rotation, swimmer->velocity), deck_velocity), {}};
}
