// Ice fishing: cast, wait, strike, and reel in without breaking the line.
#include <math.h>
#include <tidewire_game.h>

enum { CAST_SPEED, BAIT_RADIUS, STRIKE_SECONDS, REEL_SPEED, LINE_STRENGTH };
enum { SLOT_PROMPT, SLOT_METER };
typedef enum : uint32_t { IDLE, WINDING_UP, WAITING, NIBBLING, BITING, FIGHTING, SHOWING_CATCH } rod_stage;

constexpr int WIND_UP_TICKS = 60;
constexpr int SETTLE_TICKS = 60;
constexpr int MAX_SLACK_TICKS = 180;
constexpr int SHOW_CATCH_TICKS = 100;
constexpr int OUTCOME_TICKS = 120;
constexpr float TICK_SECONDS = 1.0f / TIDEWIRE_TICKS_PER_SECOND;
constexpr float HOOK_DEPTH = 0.6f;    // metres
constexpr float MAX_LINE_LENGTH = 45; // metres
constexpr float BOBBER_GAIN = 12;     // m/s for each metre from its target

#define WAIT_PROMPT TIDEWIRE_PROMPT("wait", "Wait for the bobber to go under")

typedef struct {
    tidewire_kind_id angler_kind, bobber_kind;
} angler_state;

typedef struct {
    tidewire_body_id bobber, fish;
    rod_stage stage;
    uint32_t stage_ticks;
    uint32_t phase_ticks; // WAITING: since the bobber reached the water. FIGHTING: until the fish runs or rests
    uint32_t is_running, slack_ticks;
    uint32_t outcome_ticks; // for which the prompt keeps showing why the fish was lost
    float tension;          // the line breaks at 1
    float swerve;           // radians between the fish's pull and straight away from the angler
} rod_state;

static void start_game(tidewire_match *match)
{
    angler_state *game = tidewire_get_state(match);
    if (!tidewire_get_match_info(match).has_schools)
        tidewire_reject_scene(match, "the game \"angler\" needs fish under \"schools\"");
    game->angler_kind = tidewire_create_kind(match, &(tidewire_kind_desc){TIDEWIRE_KIND_SWIMMER, .texture = "cloth"});
    game->bobber_kind = tidewire_require_kind(match, "bobber");
}

static tidewire_spawn_point add_player(tidewire_match *match, tidewire_player_id)
{
    const angler_state *game = tidewire_get_state(match);
    tidewire_match_info info = tidewire_get_match_info(match);
    return (tidewire_spawn_point){tidewire_find_free_position(match, info.spawn_centre, info.spawn_radius),
                                  .kind = game->angler_kind};
}

static void set_stage(rod_state *rod, rod_stage stage)
{
    rod->stage = stage;
    rod->stage_ticks = rod->phase_ticks = 0;
}

static void wind_in(tidewire_match *match, tidewire_player_id player)
{
    rod_state *rod = tidewire_player_get_state(match, player);
    tidewire_body_destroy(match, rod->bobber);
    tidewire_player_release(match, player, (tidewire_vec3){});
    tidewire_fish_release(match, rod->fish, rod->stage == SHOWING_CATCH);
    *rod = (rod_state){.outcome_ticks = rod->outcome_ticks};
}

static void lose_fish(tidewire_match *match, tidewire_player_id player, rod_state *rod, tidewire_widget outcome)
{
    wind_in(match, player);
    tidewire_player_set_widget(match, player, SLOT_PROMPT, outcome);
    rod->outcome_ticks = OUTCOME_TICKS;
}

static void cast_line(tidewire_match *match, tidewire_player_id player, rod_state *rod, tidewire_point angler)
{
    const angler_state *game = tidewire_get_state(match);
    float power = 0.45f + 0.55f * fminf((float)rod->stage_ticks / WIND_UP_TICKS, 1);
    // Slightly to the right, so that the angler does not hide the bobber from the camera.
    tidewire_vec3 direction = tidewire_get_direction(tidewire_player_get_controls(match, player).yaw + 0.17f, 0.55f);
    tidewire_body_state state = {tidewire_translate(angler, (tidewire_vec3){direction.x, direction.y + 1, direction.z}),
                                 .velocity = tidewire_scale(direction, tidewire_get_rule(match, CAST_SPEED) * power)};
    rod->bobber = tidewire_spawn_body(match, game->bobber_kind, state);
    tidewire_player_set_line(match, player, rod->bobber);
    set_stage(rod, rod->bobber ? WAITING : IDLE);
}

// The point at `depth` below the surface, directly above or below `body`.
static tidewire_point get_submerged_point(const tidewire_match *match, tidewire_body_id body, float depth)
{
    tidewire_point point = tidewire_body_get_position(match, body);
    return (tidewire_point){point.x, tidewire_get_water_height(match, point.x, point.z) - depth, point.z};
}

static void move_fish(tidewire_match *match, tidewire_body_id fish, tidewire_vec3 velocity, float heading)
{
    tidewire_body_state state = tidewire_body_get_state(match, fish);
    state.position = tidewire_translate(state.position, tidewire_scale(velocity, TICK_SECONDS));
    state.position = tidewire_clamp_to_water(match, state.position, 0.3f);
    state.rotation = tidewire_turn_towards(state.rotation, heading, 0.15f);
    state.velocity = velocity;
    tidewire_body_set_state(match, fish, state);
}

// Eases the bobber towards `depth`, above the fish.
static void drag_bobber(tidewire_match *match, const rod_state *rod, float depth)
{
    tidewire_point from = tidewire_body_get_position(match, rod->bobber),
                   to = get_submerged_point(match, rod->fish, depth);
    tidewire_vec3 velocity = tidewire_scale(tidewire_offset(from, to), BOBBER_GAIN);
    to = tidewire_translate(from, tidewire_scale(velocity, TICK_SECONDS));
    tidewire_body_set_state(match, rod->bobber, (tidewire_body_state){to, .velocity = velocity});
}

static void add_fish_splash(tidewire_match *match, tidewire_point point, float depth)
{
    tidewire_add_splash(match, point, 0.3f, depth, 1.5f);
}

static tidewire_widget update_waiting(tidewire_match *match, rod_state *rod)
{
    if (!rod->phase_ticks && !(tidewire_body_get_info(match, rod->bobber).submersion > 0)) {
        bool has_missed = rod->stage_ticks > 3 * TIDEWIRE_TICKS_PER_SECOND;
        return TIDEWIRE_PROMPT("missed_water", has_missed ? "That is not water. Click to wind in" : nullptr);
    }
    if (++rod->phase_ticks < SETTLE_TICKS)
        return (tidewire_widget){};
    tidewire_point hook = get_submerged_point(match, rod->bobber, HOOK_DEPTH);
    tidewire_attract_fish(match, hook, tidewire_get_rule(match, BAIT_RADIUS));
    // A nearby fish takes the bait once a second, on average.
    rod->fish = tidewire_get_random(match, 0, 1) < TICK_SECONDS ? tidewire_find_nearest_fish(match, hook, 2) : 0;
    if (rod->fish) {
        tidewire_fish_capture(match, rod->fish);
        set_stage(rod, NIBBLING);
    }
    return WAIT_PROMPT;
}

static tidewire_widget update_nibbling(tidewire_match *match, rod_state *rod)
{
    tidewire_point hook = get_submerged_point(match, rod->bobber, HOOK_DEPTH);
    tidewire_vec3 offset = tidewire_offset(tidewire_body_get_position(match, rod->fish), hook);
    move_fish(match, rod->fish, tidewire_normalize(offset), tidewire_get_heading(offset));
    if (tidewire_length(offset) < 0.25f || rod->stage_ticks > 4 * TIDEWIRE_TICKS_PER_SECOND) {
        add_fish_splash(match, hook, 0.05f);
        tidewire_body_set_kinematic(match, rod->bobber, true);
        set_stage(rod, BITING);
    }
    return WAIT_PROMPT;
}

static tidewire_widget update_biting(tidewire_match *match, tidewire_player_id player, rod_state *rod)
{
    tidewire_controls controls = tidewire_player_get_controls(match, player);
    uint32_t timeout_ticks = tidewire_seconds_to_ticks(tidewire_get_rule(match, STRIKE_SECONDS)) + controls.delay_ticks;
    tidewire_body_set_velocity(match, rod->fish, (tidewire_vec3){}, (tidewire_vec3){});
    drag_bobber(match, rod, 0.35f);
    if (controls.pressed & TIDEWIRE_BUTTON_PRIMARY)
        *rod = (rod_state){rod->bobber, rod->fish, FIGHTING, .tension = 0.3f};
    else if (rod->stage_ticks > timeout_ticks)
        lose_fish(match, player, rod, TIDEWIRE_PROMPT("struck_late", "Too slow: it took the bait"));
    return TIDEWIRE_PROMPT("strike", "A bite! Click to strike");
}

static bool is_at_shore(const tidewire_match *match, tidewire_point fish, tidewire_vec3 direction)
{
    constexpr float DISTANCE = 0.5f;
    fish.y = 0;
    tidewire_body_id body = tidewire_cast_ray(match, fish, direction, DISTANCE, 0).body;
    tidewire_point ahead = tidewire_translate(fish, tidewire_scale(direction, DISTANCE));
    return tidewire_kind_get_info(match, tidewire_body_get_info(match, body).kind).is_fixed ||
           tidewire_get_water_depth(match, ahead.x, ahead.z) <= 0;
}

// The fish alternately runs and rests. Reeling gains line while it rests, and raises the tension while it runs.
static tidewire_widget update_fighting(tidewire_match *match, tidewire_player_id player, rod_state *rod,
                                       tidewire_point angler, bool reels)
{
    tidewire_point fish = tidewire_body_get_position(match, rod->fish);
    if (!rod->phase_ticks--) {
        rod->is_running = !rod->is_running;
        rod->phase_ticks =
            (uint32_t)(rod->is_running ? tidewire_get_random(match, 70, 100) : tidewire_get_random(match, 90, 150));
        rod->swerve = tidewire_get_random(match, -1.2f, 1.2f);
        add_fish_splash(match, fish, 0.06f);
    }
    bool is_running = rod->is_running;
    float tension_rate = reels ? (is_running ? 0.8f : 0.12f) / tidewire_get_rule(match, LINE_STRENGTH) : -0.6f;
    rod->tension = fmaxf(rod->tension + TICK_SECONDS * tension_rate, 0);
    rod->slack_ticks = rod->tension > 0 ? 0 : rod->slack_ticks + 1;

    float reel_heading = tidewire_get_heading(tidewire_offset(fish, angler));
    float run_heading = reel_heading + TIDEWIRE_PI + rod->swerve;
    tidewire_vec3 reel = tidewire_get_direction(reel_heading, 0), run = tidewire_get_direction(run_heading, 0);
    tidewire_vec3 velocity = tidewire_scale(run, is_at_shore(match, fish, run) ? 0 : is_running ? 1.2f : 0.2f);
    if (reels)
        velocity = tidewire_add_scaled(velocity, reel, tidewire_get_rule(match, REEL_SPEED) * (is_running ? 0.5f : 1));
    velocity.y = 2 * (float)(get_submerged_point(match, rod->fish, HOOK_DEPTH).y - fish.y);
    move_fish(match, rod->fish, velocity, is_running || !reels ? run_heading : reel_heading);
    drag_bobber(match, rod, is_running ? 0.15f : 0);

    if (rod->tension >= 1) {
        lose_fish(match, player, rod, TIDEWIRE_PROMPT("line_broke", "The line broke"));
    } else if (rod->slack_ticks > MAX_SLACK_TICKS) {
        lose_fish(match, player, rod, TIDEWIRE_PROMPT("line_slack", "The line went slack, and it threw the hook"));
    } else if (reels && (tidewire_horizontal_distance(fish, angler) < 1.5f || is_at_shore(match, fish, reel))) {
        add_fish_splash(match, tidewire_body_get_position(match, rod->fish), 0.12f);
        tidewire_body_destroy(match, rod->bobber);
        tidewire_player_pick_up(match, player, rod->fish);
        tidewire_add_score(match, player, 0, 1);
        tidewire_show_banner(match, 2, "%s landed a fish", tidewire_player_get_info(match, player).name);
        set_stage(rod, SHOWING_CATCH);
    }
    return is_running ? TIDEWIRE_PROMPT("ease_off", "It is running! Ease off before the line breaks")
                      : TIDEWIRE_PROMPT("reel", "Hold the button to reel in");
}

// Returns the prompt.
static tidewire_widget update_rod(tidewire_match *match, tidewire_player_id player, rod_state *rod,
                                  tidewire_point angler)
{
    tidewire_controls controls = tidewire_player_get_controls(match, player);
    bool clicks = controls.pressed & TIDEWIRE_BUTTON_PRIMARY, holds = controls.buttons & TIDEWIRE_BUTTON_PRIMARY;
    switch (rod->stage) {
    case IDLE:
        if (clicks)
            set_stage(rod, WINDING_UP);
        return TIDEWIRE_PROMPT("cast", "Hold the left button, and let go to cast");
    case WINDING_UP:
        if (!holds)
            cast_line(match, player, rod, angler);
        break;
    case WAITING:
        if (!clicks)
            return update_waiting(match, rod);
        wind_in(match, player);
        break;
    case NIBBLING:
        if (!clicks)
            return update_nibbling(match, rod);
        lose_fish(match, player, rod, TIDEWIRE_PROMPT("struck_early", "Too soon: you scared it off"));
        break;
    case BITING:
        return update_biting(match, player, rod);
    case FIGHTING:
        return update_fighting(match, player, rod, angler, holds);
    case SHOWING_CATCH:
        if (rod->stage_ticks > SHOW_CATCH_TICKS)
            wind_in(match, player);
    }
    return (tidewire_widget){};
}

static void update_player(tidewire_match *match, tidewire_player_id player)
{
    rod_state *rod = tidewire_player_get_state(match, player);
    tidewire_controls controls = tidewire_player_get_controls(match, player);
    tidewire_body_id body = tidewire_player_get_body(match, player);
    tidewire_point angler = tidewire_body_get_position(match, body);
    tidewire_body_info info = tidewire_body_get_info(match, body);
    bool is_ashore = info.is_walking || info.is_airborne;
    if (!is_ashore || (controls.pressed & TIDEWIRE_BUTTON_SECONDARY) ||
        (tidewire_body_is_valid(match, rod->bobber) &&
         tidewire_distance(angler, tidewire_body_get_position(match, rod->bobber)) > MAX_LINE_LENGTH))
        wind_in(match, player);
    if (!is_ashore)
        tidewire_repel_fish(match, angler, 3);

    tidewire_widget prompt = is_ashore ? update_rod(match, player, rod, angler)
                                       : TIDEWIRE_PROMPT("climb_out", "Space at the edge of the ice climbs out");
    rod->stage_ticks++;
    rod->outcome_ticks = rod->stage == IDLE && rod->outcome_ticks ? rod->outcome_ticks - 1 : 0;
    if (!rod->outcome_ticks)
        tidewire_player_set_widget(match, player, SLOT_PROMPT, prompt);

    tidewire_widget meter = {};
    tidewire_pose pose = rod->stage == SHOWING_CATCH ? TIDEWIRE_POSE_HOLD : TIDEWIRE_POSE_ROD;
    if (rod->stage == WINDING_UP) {
        meter =
            (tidewire_widget){TIDEWIRE_WIDGET_METER, "power", "Cast", .value = (float)rod->stage_ticks / WIND_UP_TICKS};
        pose = TIDEWIRE_POSE_CAST;
    } else if (rod->stage == FIGHTING) {
        meter = (tidewire_widget){TIDEWIRE_WIDGET_METER, "tension", "Tension", .value = rod->tension};
        pose = controls.buttons & TIDEWIRE_BUTTON_PRIMARY ? TIDEWIRE_POSE_REEL : pose;
    }
    tidewire_player_set_widget(match, player, SLOT_METER, meter);
    tidewire_character_set_pose(match, body, is_ashore ? pose : TIDEWIRE_POSE_NONE);
    tidewire_character_set_movement(match, body, 0, rod->stage != IDLE);
}

const tidewire_game tw_angler_game = {
    .name = "angler",
    .help = "Land as many fish as you can.\n"
            "Hold the left button and let go to cast\n"
            "When the bobber goes under, click to strike\n"
            "Hold to reel in, and ease off before the tension breaks the line\n"
            "Right click: wind in",
    .rules = {[CAST_SPEED] = {"cast_speed", 12, 4, 20, false},
              [BAIT_RADIUS] = {"bait_radius", 7, 0.5, 50, false},
              [STRIKE_SECONDS] = {"strike_seconds", 1, 0.1, 10, false},
              [REEL_SPEED] = {"reel_speed", 3, 0.2, 20, false},
              [LINE_STRENGTH] = {"line_strength", 1, 0.1, 10, false}},
    .state_size = sizeof(angler_state),
    .player_state_size = sizeof(rod_state),
    .on_start = start_game,
    .on_player_join = add_player,
    .on_player_leave = wind_in,
    .on_player_tick = update_player,
};
