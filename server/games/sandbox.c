// No objective: players spawn, grab, lift, submerge and throw bodies. A grabbed body is driven through its velocity, so
// it still collides, splashes and floats.
#include <math.h>
#include <tidewire_game.h>

enum { THROW_SPEED, REACH, STRENGTH, MAX_SPAWNED };

constexpr int SPAWN_CAPACITY = 1024;
constexpr int SPAWN_COOLDOWN_TICKS = 12;
constexpr int THROW_POSE_TICKS = 20;
constexpr float GRAB_GAIN = 15;     // m/s for each metre from the hold point
constexpr float MAX_GRAB_SPEED = 8; // m/s, relative to the player

static const tidewire_kind_desc shapes[] = {
    {TIDEWIRE_KIND_BOX, {0.8f, 0.8f, 0.8f}, 200, "crate", .colour = 0xb98a52},
    {TIDEWIRE_KIND_SPHERE, {0.6f, 0.6f, 0.6f}, 40, "ball", .colour = 0xf2c230},
    {TIDEWIRE_KIND_CAPSULE, {0.4f, 1.8f, 0.4f}, 600, "planks", .colour = 0x7a5230},
    {TIDEWIRE_KIND_BOX, {2.4f, 0.3f, 2.4f}, 300, "planks", .colour = 0xc9a46a},
    {TIDEWIRE_KIND_SPHERE, {0.4f, 0.4f, 0.4f}, 2500, "stone", .colour = 0x8a8c90},
};
constexpr uint32_t SHAPE_COUNT = sizeof shapes / sizeof *shapes;

typedef struct {
    tidewire_kind_id kinds[SHAPE_COUNT];
    uint32_t spawn_count;
    tidewire_body_id spawned[SPAWN_CAPACITY]; // a ring buffer
} sandbox_state;

typedef struct {
    tidewire_body_id grabbed;
    uint64_t spawn_count;
    uint32_t spawn_cooldown_ticks, throw_ticks;
} player_state;

static void start_game(tidewire_match *match)
{
    sandbox_state *game = tidewire_get_state(match);
    for (uint32_t i = 0; i < SHAPE_COUNT; i++)
        game->kinds[i] = tidewire_create_kind(match, &shapes[i]);
}

static tidewire_body_state get_player_motion(const tidewire_match *match, tidewire_player_id player)
{
    return tidewire_body_get_state(match, tidewire_player_get_body(match, player));
}

// In front of the player, at a height that follows the pitch of its aim.
static tidewire_point get_hold_point(const tidewire_match *match, tidewire_player_id player, tidewire_kind_info kind)
{
    tidewire_controls controls = tidewire_player_get_controls(match, player);
    float distance = TIDEWIRE_SWIMMER_RADIUS + 0.4f + kind.bounding_radius;
    tidewire_vec3 offset = tidewire_scale(tidewire_get_direction(controls.yaw, 0), distance);
    offset.y = 0.7f + kind.half_extents.y + (2 + 2 * kind.bounding_radius) * controls.pitch;
    tidewire_point point = tidewire_translate(get_player_motion(match, player).position, offset);
    return tidewire_clamp_to_water(match, point, kind.bounding_radius);
}

static void spawn_shape(tidewire_match *match, tidewire_player_id player, player_state *self)
{
    sandbox_state *game = tidewire_get_state(match);
    uint32_t max_count = (uint32_t)tidewire_get_rule(match, MAX_SPAWNED);
    if (!max_count)
        return;
    tidewire_kind_id kind = game->kinds[self->spawn_count++ % SHAPE_COUNT];
    tidewire_body_state own = get_player_motion(match, player);
    tidewire_point position = get_hold_point(match, player, tidewire_kind_get_info(match, kind));
    position.y = fmax(position.y, own.position.y + 1.5);
    tidewire_body_id *slot = &game->spawned[game->spawn_count++ % max_count];
    tidewire_body_destroy(match, *slot);
    *slot = tidewire_spawn_body(match, kind, (tidewire_body_state){position, .velocity = own.velocity});
    self->spawn_cooldown_ticks = SPAWN_COOLDOWN_TICKS;
}

static bool can_grab(const tidewire_match *match, tidewire_player_id player, tidewire_body_id body)
{
    tidewire_body_info info = tidewire_body_get_info(match, body);
    return info.is_dynamic && tidewire_kind_get_info(match, info.kind).mass <= tidewire_get_rule(match, STRENGTH) &&
           tidewire_body_get_info(match, tidewire_player_get_body(match, player)).deck != body;
}

static void show_grab(tidewire_match *match, tidewire_player_id player, const player_state *self)
{
    tidewire_body_id body = tidewire_player_get_body(match, player);
    tidewire_character_set_movement(match, body, 0, self->grabbed);
    if (self->grabbed || self->throw_ticks)
        tidewire_character_set_pose(match, body, self->grabbed ? TIDEWIRE_POSE_CARRY : TIDEWIRE_POSE_THROW);
    const char *text = self->grabbed ? "Look up or down to lift or dunk. Click: throw. E: let go" : nullptr;
    tidewire_player_set_widget(match, player, 0, TIDEWIRE_PROMPT("holding", text));
}

// Takes the body that is nearest to a point just ahead of the player, even from another player.
static tidewire_body_id grab_nearest(tidewire_match *match, tidewire_player_id player)
{
    tidewire_point own = get_player_motion(match, player).position;
    tidewire_point ahead = tidewire_translate(own, tidewire_scale(tidewire_player_get_aim(match, player, 0), 1.5f));
    uint32_t count;
    const tidewire_body_id *bodies = tidewire_find_overlaps(match, own, tidewire_get_rule(match, REACH), &count);
    tidewire_body_id nearest = 0;
    float min_distance = INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        float distance = tidewire_distance(ahead, tidewire_body_get_position(match, bodies[i]));
        if (distance < min_distance && can_grab(match, player, bodies[i])) {
            min_distance = distance;
            nearest = bodies[i];
        }
    }
    TIDEWIRE_EACH_PLAYER (other, match) {
        player_state *state = tidewire_player_get_state(match, other);
        if (nearest && state->grabbed == nearest) {
            state->grabbed = 0;
            show_grab(match, other, state);
        }
    }
    return nearest;
}

static void drive_grabbed(tidewire_match *match, tidewire_player_id player, player_state *self, bool throws)
{
    tidewire_body_id body = self->grabbed;
    tidewire_kind_info kind = tidewire_kind_get_info(match, tidewire_body_get_info(match, body).kind);
    tidewire_body_state state = tidewire_body_get_state(match, body);
    tidewire_vec3 error = tidewire_offset(state.position, get_hold_point(match, player, kind));
    float distance = tidewire_length(error);
    if (!can_grab(match, player, body) || distance > 2 * (tidewire_get_rule(match, REACH) + kind.bounding_radius) + 3) {
        self->grabbed = 0;
        return;
    }
    tidewire_vec3 direction = throws ? tidewire_player_get_aim(match, player, 0.25f) : tidewire_normalize(error);
    float speed = throws ? tidewire_get_rule(match, THROW_SPEED) : fminf(GRAB_GAIN * distance, MAX_GRAB_SPEED);
    tidewire_vec3 velocity = tidewire_add_scaled(get_player_motion(match, player).velocity, direction, speed);
    tidewire_body_set_velocity(match, body, velocity, tidewire_scale(state.angular_velocity, 0.8f));
    if (throws) {
        self->grabbed = 0;
        self->throw_ticks = THROW_POSE_TICKS;
    }
}

static void update_player(tidewire_match *match, tidewire_player_id player)
{
    player_state *self = tidewire_player_get_state(match, player);
    uint32_t pressed = tidewire_player_get_controls(match, player).pressed;
    self->spawn_cooldown_ticks -= self->spawn_cooldown_ticks > 0;
    if (!pressed && !self->grabbed && !self->throw_ticks)
        return;
    self->throw_ticks -= self->throw_ticks > 0;
    if ((pressed & TIDEWIRE_BUTTON_SPAWN) && !self->spawn_cooldown_ticks)
        spawn_shape(match, player, self);
    if (self->grabbed && (pressed & TIDEWIRE_BUTTON_USE))
        self->grabbed = 0;
    else if (self->grabbed)
        drive_grabbed(match, player, self, pressed & TIDEWIRE_BUTTON_PRIMARY);
    else if (pressed & (TIDEWIRE_BUTTON_USE | TIDEWIRE_BUTTON_PRIMARY))
        self->grabbed = grab_nearest(match, player);
    show_grab(match, player, self);
}

const tidewire_game tw_sandbox_game = {
    .name = "sandbox",
    .help = "Play with the water.\n"
            "Q: make something\n"
            "E: grab or let go. Look up to lift it and down to dunk it\n"
            "Left click: throw",
    .rules = {[THROW_SPEED] = {"throw_speed", 14, 0, 100, false},
              [REACH] = {"reach", 4, 1, 50, false},
              [STRENGTH] = {"strength", 2000, 0, 1e9, false},
              [MAX_SPAWNED] = {"most_spawned", 200, 0, SPAWN_CAPACITY, true}},
    .state_size = sizeof(sandbox_state),
    .player_state_size = sizeof(player_state),
    .on_start = start_game,
    .on_player_tick = update_player,
};
