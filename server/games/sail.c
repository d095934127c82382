// A crew sails a ship and salvages cargo from the sea, through a cycle of weather.
#include <math.h>
#include <stdio.h>
#include <tidewire_game.h>

enum { CARGO, CARGO_DISTANCE, THROW_SPEED, WEATHER_SECONDS, STORM, DECK_HEIGHT, HELM_X, HELM_HEIGHT };
enum { SLOT_SALVAGED, SLOT_WEATHER, SLOT_HELM, SLOT_FIRST_CARGO }; // shared
enum { SLOT_PROMPT, SLOT_THROTTLE };                               // each player's

constexpr int MAX_CARGO = 64;
constexpr int MAX_CRATES = 32;
constexpr int CARGO_MARKER_COUNT = 5;
constexpr float CARGO_REACH = 1.8f;   // metres
constexpr float HELM_REACH = 2;       // metres
constexpr float RETURN_DISTANCE = 25; // metres from the ship, beyond which a player may teleport back
constexpr float CARGO_SPREAD = 1.4f;  // radians either side of the bow
constexpr float THROTTLE_RATE = 0.7f; // per second
constexpr float CARRY_SLOWDOWN = 0.157f;

typedef struct {
    tidewire_body_id body;
    tidewire_player_id last_holder;
} cargo_state;

typedef struct {
    tidewire_body_id ship;
    tidewire_player_id helmsman;
    tidewire_kind_id cargo_kind;
    float throttle;
    uint32_t salvaged_count;
    uint16_t cargo_count, crate_count;
    cargo_state cargo[MAX_CARGO];
} sail_state;

static tidewire_body_state get_ship(const tidewire_match *match)
{
    return tidewire_body_get_state(match, ((const sail_state *)tidewire_get_state(match))->ship);
}

static float get_ship_heading(const tidewire_match *match)
{
    return tidewire_get_heading(tidewire_rotate(get_ship(match).rotation, (tidewire_vec3){1, 0, 0}));
}

static float get_distance_to_ship(const tidewire_match *match, tidewire_body_id body)
{
    return tidewire_distance(tidewire_body_get_position(match, body), get_ship(match).position);
}

// The helmsman's centre, in the ship's frame.
static tidewire_vec3 get_helm_offset(const tidewire_match *match)
{
    return (tidewire_vec3){tidewire_get_rule(match, HELM_X),
                           tidewire_get_rule(match, HELM_HEIGHT) + TIDEWIRE_SWIMMER_HALF_HEIGHT, 0};
}

// Whether the main deck, or a part of the ship above it, is at most `max_height` below `point`.
static bool is_over_deck(const tidewire_match *match, const sail_state *game, tidewire_point point, float max_height)
{
    tidewire_body_state ship = get_ship(match);
    tidewire_vec3 down = tidewire_rotate(ship.rotation, (tidewire_vec3){0, -1, 0});
    tidewire_hit hit = tidewire_cast_ray(match, point, down, max_height, game->ship);
    return hit.body && tidewire_to_local(ship, hit.point).y > tidewire_get_rule(match, DECK_HEIGHT) - 0.1f;
}

// Replaces a piece of cargo. `range` runs from 0, just clear of the hull, to 1, the cargo distance. The bearing is
// within `spread` of the bow, which widens with each attempt that finds land.
static void respawn_cargo(tidewire_match *match, const sail_state *game, cargo_state *cargo, float range, float spread)
{
    constexpr int RETRY_COUNT = 16;
    tidewire_kind_info hull = tidewire_kind_get_info(match, tidewire_body_get_info(match, game->ship).kind);
    tidewire_body_state state = {};
    for (int i = 0; i <= RETRY_COUNT; i++) {
        float limit = spread + (TIDEWIRE_PI - spread) * (float)i / RETRY_COUNT;
        float bearing = tidewire_get_random(match, -limit, limit);
        tidewire_vec3 local = tidewire_get_direction(bearing, 0);
        float clearance = 3 + fminf((fabsf(hull.box_centre.x) + hull.half_extents.x) / (fabsf(local.x) + 1e-3f),
                                    (fabsf(hull.box_centre.z) + hull.half_extents.z) / (fabsf(local.z) + 1e-3f));
        float distance = clearance + range * fmaxf(tidewire_get_rule(match, CARGO_DISTANCE) - clearance, 0);
        tidewire_vec3 offset = tidewire_scale(tidewire_get_direction(get_ship_heading(match) + bearing, 0), distance);
        state.position = tidewire_clamp_to_water(match, tidewire_translate(get_ship(match).position, offset), 1);
        state.position.y = tidewire_get_water_height(match, state.position.x, state.position.z);
        state.rotation = tidewire_turn_towards(state.rotation, -7 * bearing, 1);
        if (tidewire_is_open_water(match, state.position,
                                   tidewire_kind_get_info(match, game->cargo_kind).bounding_radius))
            break;
    }
    tidewire_body_destroy(match, cargo->body);
    *cargo = (cargo_state){.body = tidewire_spawn_body(match, game->cargo_kind, state)};
}

static void start_game(tidewire_match *match)
{
    sail_state *game = tidewire_get_state(match);
    game->ship = tidewire_require_body(match, "ship", false);
    game->cargo_kind = tidewire_require_kind(match, "cargo");
    if (!tidewire_kind_get_info(match, tidewire_body_get_info(match, game->ship).kind).is_ship)
        tidewire_reject_scene(match, "the body named \"ship\" must have a top_speed, and be free to move");
    game->cargo_count = (uint16_t)tidewire_get_rule(match, CARGO);
    for (uint32_t i = 0; i < game->cargo_count; i++) {
        float fraction = (float)i / (float)game->cargo_count;
        respawn_cargo(match, game, &game->cargo[i], fraction * fraction, CARGO_SPREAD);
    }
    while (game->crate_count < MAX_CRATES && tidewire_find_named_body(match, "crate", game->crate_count))
        game->crate_count++;
}

static tidewire_spawn_point find_spawn_point(tidewire_match *match, tidewire_player_id)
{
    const sail_state *game = tidewire_get_state(match);
    tidewire_match_info info = tidewire_get_match_info(match);
    tidewire_body_state ship = get_ship(match);
    for (int i = 0; i < 64; i++) {
        tidewire_point local = tidewire_sample_disc(match, info.spawn_centre, info.spawn_radius);
        local.y = tidewire_get_rule(match, DECK_HEIGHT) + TIDEWIRE_SWIMMER_HALF_HEIGHT + 0.1f;
        tidewire_point point = tidewire_to_world(ship, tidewire_offset((tidewire_point){}, local));
        if (is_over_deck(match, game, point, TIDEWIRE_SWIMMER_HALF_HEIGHT + 0.3f) &&
            tidewire_is_position_free(match, point))
            return (tidewire_spawn_point){local, get_ship_heading(match), .deck = game->ship};
    }
    // The deck is full, so the player starts in the water.
    float radius = 12 + sqrtf((float)info.player_count + 1);
    return (tidewire_spawn_point){tidewire_find_free_position(match, ship.position, radius),
                                  .heading = get_ship_heading(match)};
}

// Returns the helmsman's prompt.
static tidewire_widget steer_ship(tidewire_match *match, sail_state *game, tidewire_controls controls)
{
    game->throttle =
        tidewire_clamp(game->throttle + THROTTLE_RATE / TIDEWIRE_TICKS_PER_SECOND * controls.forward, -0.5f, 1);
    tidewire_ship_set_controls(match, game->ship, game->throttle, controls.right);
    tidewire_body_id body = tidewire_player_get_body(match, game->helmsman);
    tidewire_point helm = tidewire_translate((tidewire_point){}, get_helm_offset(match));
    tidewire_character_teleport(match, body, (tidewire_spawn_point){helm, get_ship_heading(match), .deck = game->ship});
    tidewire_character_set_pose(match, body, TIDEWIRE_POSE_CARRY);
    return TIDEWIRE_PROMPT("steer", "W, S: more or less sail. A, D: steer. E: leave the helm");
}

static bool is_adrift(const tidewire_match *match, tidewire_body_id cargo)
{
    return tidewire_body_get_info(match, cargo).is_dynamic;
}

// Throws or drops the held cargo, or takes cargo or the helm. Returns the player's prompt.
static tidewire_widget interact(tidewire_match *match, sail_state *game, tidewire_player_id player, uint32_t pressed)
{
    bool is_using = pressed & (TIDEWIRE_BUTTON_USE | TIDEWIRE_BUTTON_PRIMARY);
    if (tidewire_player_get_held_body(match, player)) {
        float speed = pressed & TIDEWIRE_BUTTON_PRIMARY ? tidewire_get_rule(match, THROW_SPEED) : 0;
        if (is_using)
            tidewire_player_release(match, player, tidewire_scale(tidewire_player_get_aim(match, player, 0.9f), speed));
        return TIDEWIRE_PROMPT("deliver_cargo", "Bring it aboard: up the ramp, or Space at the side");
    }
    for (cargo_state *cargo = game->cargo; cargo < game->cargo + game->cargo_count; cargo++) {
        if (!tidewire_player_can_reach(match, player, cargo->body, CARGO_REACH) || !is_adrift(match, cargo->body))
            continue;
        if (is_using) {
            tidewire_player_pick_up(match, player, cargo->body);
            cargo->last_holder = player;
        }
        return TIDEWIRE_PROMPT("take_cargo", "E: take the cargo");
    }
    tidewire_point position = tidewire_body_get_position(match, tidewire_player_get_body(match, player));
    if (tidewire_distance(position, tidewire_to_world(get_ship(match), get_helm_offset(match))) > HELM_REACH)
        return (tidewire_widget){};
    if (pressed & TIDEWIRE_BUTTON_USE)
        game->helmsman = player;
    return TIDEWIRE_PROMPT("take_helm", "E: take the helm");
}

static void release_helm(tidewire_match *match, tidewire_player_id player)
{
    sail_state *game = tidewire_get_state(match);
    if (game->helmsman != player)
        return;
    game->helmsman = 0;
    game->throttle = 0;
    tidewire_ship_set_controls(match, game->ship, 0, 0);
}

static void update_player(tidewire_match *match, tidewire_player_id player)
{
    sail_state *game = tidewire_get_state(match);
    tidewire_controls controls = tidewire_player_get_controls(match, player);
    tidewire_body_id body = tidewire_player_get_body(match, player);
    tidewire_widget prompt = {}, meter = {};
    if (game->helmsman != player)
        prompt = interact(match, game, player, controls.pressed);
    else if (controls.pressed & (TIDEWIRE_BUTTON_USE | TIDEWIRE_BUTTON_JUMP))
        release_helm(match, player);
    else
        prompt = steer_ship(match, game, controls);

    if (tidewire_horizontal_distance(tidewire_body_get_position(match, body), get_ship(match).position) >
            RETURN_DISTANCE &&
        tidewire_body_get_info(match, body).deck != game->ship) {
        prompt = prompt.text ? prompt : TIDEWIRE_PROMPT("return_to_ship", "Q: back to the ship");
        if (controls.pressed & TIDEWIRE_BUTTON_SPAWN) {
            tidewire_player_release(match, player, (tidewire_vec3){});
            tidewire_character_teleport(match, body, find_spawn_point(match, player));
        }
    }
    float slowdown = tidewire_player_get_held_body(match, player) ? CARRY_SLOWDOWN : 0;
    if (game->helmsman == player) {
        meter = (tidewire_widget){TIDEWIRE_WIDGET_METER, "throttle", "Sail", .value = game->throttle};
        if (game->throttle < 0)
            meter = (tidewire_widget){TIDEWIRE_WIDGET_METER, "astern", "Astern", .value = -game->throttle};
        slowdown = 1;
    }
    tidewire_character_set_movement(match, body, slowdown, false);
    tidewire_player_set_widget(match, player, SLOT_PROMPT, prompt);
    tidewire_player_set_widget(match, player, SLOT_THROTTLE, meter);
}

static bool is_lost(const tidewire_match *match, tidewire_body_id body)
{
    return is_adrift(match, body) &&
           get_distance_to_ship(match, body) > 2 * tidewire_get_rule(match, CARGO_DISTANCE) + 20;
}

static bool is_delivered(const tidewire_match *match, const sail_state *game, const cargo_state *cargo)
{
    if (tidewire_player_get_held_body(match, cargo->last_holder) != cargo->body)
        return is_over_deck(match, game, tidewire_body_get_position(match, cargo->body),
                            tidewire_kind_get_info(match, game->cargo_kind).bounding_radius + 0.1f);
    tidewire_body_id holder = tidewire_player_get_body(match, cargo->last_holder);
    return tidewire_body_get_info(match, holder).is_walking &&
           is_over_deck(match, game, tidewire_body_get_position(match, holder), 2 * TIDEWIRE_SWIMMER_HALF_HEIGHT);
}

static void update_cargo(tidewire_match *match, sail_state *game, cargo_state *cargo)
{
    tidewire_player_id player = cargo->last_holder;
    if (tidewire_player_is_valid(match, player) && is_delivered(match, game, cargo)) {
        game->salvaged_count++;
        tidewire_add_score(match, player, 0, 1);
        tidewire_show_banner(match, 2, "%s brought cargo aboard", tidewire_player_get_info(match, player).name);
        respawn_cargo(match, game, cargo, tidewire_get_random(match, 0.1f, 1), CARGO_SPREAD);
    } else if (!cargo->body || is_lost(match, cargo->body)) {
        respawn_cargo(match, game, cargo, 1, CARGO_SPREAD / 2);
    }
}

// Returns a lost crate to just above its initial position on deck, if that is free.
static void restock_crate(tidewire_match *match, const sail_state *game, tidewire_body_id crate)
{
    if (!is_lost(match, crate))
        return;
    tidewire_vec3 local = tidewire_to_local(tidewire_body_get_initial_state(match, game->ship),
                                            tidewire_body_get_initial_state(match, crate).position);
    tidewire_body_state state = get_ship(match);
    state.position = tidewire_to_world(state, (tidewire_vec3){local.x, local.y + 0.5f, local.z});
    if (tidewire_is_position_free(match, tidewire_translate(state.position, (tidewire_vec3){0, 0.3f, 0})))
        tidewire_body_set_state(match, crate, state);
}

static void update_weather(tidewire_match *match)
{
    static const char *const names[] = {"Calm", "The wind is rising", "Storm", "The wind is easing"};
    tidewire_match_info info = tidewire_get_match_info(match);
    if (info.has_scheduled_weather)
        return;
    float stage_seconds = tidewire_get_rule(match, WEATHER_SECONDS) / 4;
    uint64_t tick = tidewire_get_tick(match), stage_ticks = tidewire_seconds_to_ticks(stage_seconds);
    uint64_t stage = tick / stage_ticks % 4;
    if (tick % stage_ticks == 0 && stage % 2)
        tidewire_set_wave_scale(match, stage == 1 ? tidewire_get_rule(match, STORM) : 1, stage_seconds - 1);
    const char *text = info.is_weather_overridden ? nullptr : names[stage];
    tidewire_set_widget(match, SLOT_WEATHER, (tidewire_widget){TIDEWIRE_WIDGET_TEXT, "weather", .text = text});
}

static void show_cargo(tidewire_match *match, const sail_state *game)
{
    float distances[MAX_CARGO] = {};
    for (uint32_t i = 0; i < game->cargo_count; i++)
        distances[i] =
            is_adrift(match, game->cargo[i].body) ? get_distance_to_ship(match, game->cargo[i].body) : INFINITY;
    for (uint32_t slot = SLOT_FIRST_CARGO; slot < SLOT_FIRST_CARGO + CARGO_MARKER_COUNT; slot++) {
        uint32_t nearest = 0;
        for (uint32_t i = 1; i < game->cargo_count; i++)
            nearest = distances[i] < distances[nearest] ? i : nearest;
        tidewire_set_widget(match, slot,
                            (tidewire_widget){TIDEWIRE_WIDGET_MARKER, "cargo",
                                              distances[nearest] < INFINITY ? "Cargo" : nullptr,
                                              .body = game->cargo[nearest].body, .offset.y = 0.6f});
        distances[nearest] = INFINITY;
    }
    char text[32];
    snprintf(text, sizeof text, "Cargo aboard: %u", game->salvaged_count);
    tidewire_set_widget(match, SLOT_SALVAGED, (tidewire_widget){TIDEWIRE_WIDGET_TEXT, "salvaged", .text = text});
}

static void update_game(tidewire_match *match)
{
    sail_state *game = tidewire_get_state(match);
    uint32_t previous_count = game->salvaged_count,
             second = (uint32_t)(tidewire_get_tick(match) / TIDEWIRE_TICKS_PER_SECOND);
    bool is_new_second = tidewire_get_tick(match) % TIDEWIRE_TICKS_PER_SECOND == 0;
    for (uint32_t i = 0; i < game->cargo_count; i++)
        update_cargo(match, game, &game->cargo[i]);
    if (is_new_second || game->salvaged_count != previous_count)
        show_cargo(match, game);
    if (is_new_second && game->crate_count)
        restock_crate(match, game, tidewire_find_named_body(match, "crate", second % game->crate_count));
    update_weather(match);
    tidewire_set_widget(match, SLOT_HELM,
                        (tidewire_widget){TIDEWIRE_WIDGET_MARKER, "helm", game->helmsman ? nullptr : "Helm",
                                          .body = game->ship, .offset = get_helm_offset(match)});
}

const tidewire_game tw_sail_game = {
    .name = "sail",
    .help = "Swim out to the drifting cargo and bring it aboard.\n"
            "E: take cargo, or the helm. Left click: throw cargo\n"
            "At the helm, W and S set the sails, and A and D steer\n"
            "Q: back to the ship, if it has left you behind\n"
            "Walk into a crate to shove it down the ramp\n"
            "Swim at the side with Space held to climb back",
    .rules = {[CARGO] = {"cargo", 10, 1, MAX_CARGO, true},
              [CARGO_DISTANCE] = {"cargo_distance", 50, 5, 500, false},
              [THROW_SPEED] = {"throw_speed", 7, 0, 50, false},
              [WEATHER_SECONDS] = {"weather_seconds", 240, 20, 86400, false},
              [STORM] = {"storm", 3, 0, 10, false},
              [DECK_HEIGHT] = {"deck_height", 1.2, -100, 100, false},
              [HELM_X] = {"helm_x", -8, -1000, 1000, false},
              [HELM_HEIGHT] = {"helm_height", 2.7, -100, 100, false}},
    .state_size = sizeof(sail_state),
    .on_start = start_game,
    .on_player_join = find_spawn_point,
    .on_player_leave = release_helm,
    .on_player_tick = update_player,
    .on_tick = update_game,
};
