// Water polo: two teams, each with a goalie that the game drives. The goals face each other along x. Side 0 is team 1.
#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <tidewire_game.h>

enum { SHOT_SPEED, LOB_SPEED, MATCH_SECONDS, GOAL_WIDTH, GOAL_HEIGHT, REACH, WALL_LOSS, GOALIE_SKILL };
enum { SLOT_CLOCK, SLOT_BALL };    // shared
enum { SLOT_PROMPT, SLOT_TARGET }; // each player's

constexpr int HISTORY_TICKS = TIDEWIRE_MAX_DELAY_TICKS + 1;
constexpr int THROW_COOLDOWN_TICKS = 30; // before a thrower can catch
constexpr int LUNGE_COOLDOWN_TICKS = 45;
constexpr int STEAL_IMMUNITY_TICKS = 60;
constexpr int GOALIE_REACTION_TICKS = 8;
constexpr int GOALIE_CLAIM_TICKS = 90;
constexpr int GOALIE_BOB_TICKS = 80;
constexpr float MAX_AUTO_CATCH_SPEED = 13; // m/s
constexpr float GOAL_DEPTH = 1.5f;         // metres
constexpr float CARRY_SLOWDOWN = 0.176f;

static const char *const team_names[] = {"Red", "Blue"};

typedef struct {
    tidewire_body_id goal, goalie;
    float direction;      // +1 if the field is towards +x from the goal, and otherwise -1
    uint32_t claim_ticks; // for which the ball has been near the goalie
} side_state;

typedef struct {
    tidewire_vec3 position;
    uint32_t possession;
} ball_sample;

typedef struct {
    uint64_t end_tick, restart_tick; // `restart_tick` is 0 while the ball is in play
    tidewire_body_id ball;
    tidewire_player_id last_holder;
    uint32_t possession, possession_ticks; // a possession starts whenever the ball is taken, thrown or placed
    tidewire_vec3 ball_velocity;           // before the last step
    uint16_t is_over, is_faking;
    side_state sides[2];
    ball_sample history[HISTORY_TICKS];
} polo_state;

typedef struct {
    uint32_t throw_ticks, lunge_ticks;
} player_state;

static tidewire_point get_point_above(const tidewire_match *match, tidewire_body_id body, float height)
{
    return tidewire_translate(tidewire_body_get_position(match, body), (tidewire_vec3){0, height, 0});
}

static float get_ball_radius(const tidewire_match *match, const polo_state *game)
{
    return tidewire_kind_get_info(match, tidewire_body_get_info(match, game->ball).kind).bounding_radius;
}

static float get_attack_heading(const side_state *side)
{
    assert(side->direction != 0); // start_game sets it
    return side->direction > 0 ? 0 : TIDEWIRE_PI;
}

static tidewire_point get_goalie_home(const tidewire_match *match, const side_state *side)
{
    tidewire_point goal = tidewire_body_get_position(match, side->goal);
    return (tidewire_point){goal.x + 0.6f * side->direction, -TIDEWIRE_SWIMMER_DRAFT, goal.z};
}

static void begin_possession(polo_state *game, tidewire_player_id player)
{
    game->possession++;
    game->possession_ticks = 0;
    game->last_holder = player;
}

static void launch_ball(tidewire_match *match, tidewire_player_id thrower, tidewire_point from, tidewire_vec3 velocity)
{
    polo_state *game = tidewire_get_state(match);
    tidewire_player_release(match, tidewire_body_get_info(match, game->ball).holder, (tidewire_vec3){});
    tidewire_body_set_state(match, game->ball, (tidewire_body_state){from, .velocity = velocity});
    begin_possession(game, thrower);
}

static void start_game(tidewire_match *match)
{
    static const uint32_t colours[] = {0xe84030, 0x286eeb}, goalie_colours[] = {0x742018, 0x143775};
    polo_state *game = tidewire_get_state(match);
    if (!tidewire_get_match_info(match).is_enclosed)
        tidewire_reject_scene(match, "the game \"polo\" needs a basin");
    game->ball = tidewire_require_body(match, "ball", true);
    game->sides[0].goal = tidewire_require_body(match, "red_goal", false);
    game->sides[1].goal = tidewire_require_body(match, "blue_goal", false);
    double red_x = tidewire_body_get_position(match, game->sides[0].goal).x;
    bool red_is_first = red_x < tidewire_body_get_position(match, game->sides[1].goal).x;
    for (int i = 0; i < 2; i++) {
        side_state *side = &game->sides[i];
        tidewire_add_team(match, team_names[i], colours[i]);
        side->direction = red_is_first != i ? 1 : -1;
        side->goalie = tidewire_spawn_character(
            match, (tidewire_spawn_point){get_goalie_home(match, side), .heading = get_attack_heading(side)});
        if (!side->goalie)
            tidewire_reject_scene(match, "the scene leaves no room for goalies");
        tidewire_character_set_movement(match, side->goalie, 0.784f * (1 - tidewire_get_rule(match, GOALIE_SKILL)),
                                        true);
        tidewire_body_set_tint(match, side->goalie, goalie_colours[i]);
    }
    game->end_tick = tidewire_seconds_to_ticks(tidewire_get_rule(match, MATCH_SECONDS));
    begin_possession(game, 0);
}

// In the player's own half.
static tidewire_spawn_point find_spawn_point(tidewire_match *match, const polo_state *game, tidewire_player_id player)
{
    bool side = tidewire_player_get_info(match, player).team == 2;
    tidewire_point centre = tidewire_body_get_position(match, game->sides[side].goal);
    centre.x = 0.72 * centre.x + 0.28 * tidewire_body_get_position(match, game->sides[!side].goal).x;
    return (tidewire_spawn_point){
        tidewire_find_free_position(match, centre, tidewire_get_match_info(match).spawn_radius),
        .heading = get_attack_heading(&game->sides[side])};
}

// The size of team 1 minus the size of team 2.
static int get_team_imbalance(const tidewire_match *match)
{
    int sizes[3] = {};
    TIDEWIRE_EACH_PLAYER (player, match)
        sizes[tidewire_player_get_info(match, player).team]++;
    return sizes[1] - sizes[2];
}

static void assign_side(tidewire_match *match, const polo_state *game, tidewire_player_id player, bool side)
{
    tidewire_player_set_team(match, player, side + 1u);
    tidewire_widget marker = {TIDEWIRE_WIDGET_MARKER, "target_goal", "Score here", .body = game->sides[!side].goal,
                              .offset.y = tidewire_get_rule(match, GOAL_HEIGHT) + 0.4f};
    tidewire_player_set_widget(match, player, SLOT_TARGET, marker);
}

static tidewire_spawn_point add_player(tidewire_match *match, tidewire_player_id player)
{
    const polo_state *game = tidewire_get_state(match);
    assign_side(match, game, player, get_team_imbalance(match) > 0);
    return find_spawn_point(match, game, player);
}

static void remove_player(tidewire_match *match, tidewire_player_id player)
{
    if (tidewire_player_get_held_body(match, player))
        begin_possession(tidewire_get_state(match), 0);
}

// Moves the larger team's lowest scorer, unless that player holds the ball.
static void balance_teams(tidewire_match *match, const polo_state *game)
{
    int imbalance = get_team_imbalance(match);
    if (abs(imbalance) < 2)
        return;
    bool larger_side = imbalance < 0;
    tidewire_player_id moved = 0;
    TIDEWIRE_EACH_PLAYER (player, match) {
        tidewire_player_info info = tidewire_player_get_info(match, player);
        if (info.team == larger_side + 1u && !tidewire_player_get_held_body(match, player) &&
            (!moved || info.score <= tidewire_player_get_info(match, moved).score))
            moved = player;
    }
    assign_side(match, game, moved, !larger_side);
    tidewire_broadcast_notice(match, "%s now plays for %s, to even the teams.",
                              tidewire_player_get_info(match, moved).name, team_names[!larger_side]);
}

// Lag compensation: the ball also counts where it was `delay_ticks` ago, if the possession has not changed since.
static bool can_reach_ball(const tidewire_match *match, const polo_state *game, tidewire_body_id body,
                           uint32_t delay_ticks)
{
    const ball_sample *past = &game->history[(tidewire_get_tick(match) + HISTORY_TICKS - delay_ticks) % HISTORY_TICKS];
    tidewire_point head = get_point_above(match, body, 0.6f);
    float reach = tidewire_get_rule(match, REACH);
    return tidewire_distance(head, tidewire_body_get_position(match, game->ball)) < reach ||
           (delay_ticks && past->possession == game->possession &&
            tidewire_distance(head, tidewire_translate((tidewire_point){}, past->position)) < reach);
}

static void throw_ball(tidewire_match *match, const polo_state *game, tidewire_player_id player,
                       tidewire_controls controls)
{
    bool is_shot = controls.pressed & TIDEWIRE_BUTTON_PRIMARY;
    float pitch = is_shot ? tidewire_clamp(0.08f + 0.4f * controls.pitch, -0.2f, 0.3f)
                          : tidewire_clamp(0.85f + 0.5f * controls.pitch, 0.5f, 1.3f);
    tidewire_vec3 direction = tidewire_get_direction(controls.yaw, pitch);
    // From in front of the face, so that the ball follows the aim and clears the thrower's head.
    tidewire_point from = get_point_above(match, tidewire_player_get_body(match, player), 1);
    from = tidewire_translate(from, tidewire_scale(direction, 0.5f));
    launch_ball(match, player, tidewire_clamp_to_water(match, from, get_ball_radius(match, game)),
                tidewire_scale(direction, tidewire_get_rule(match, is_shot ? SHOT_SPEED : LOB_SPEED)));
}

static bool can_take_ball(const tidewire_match *match, const polo_state *game, tidewire_player_id player,
                          bool is_lunging)
{
    tidewire_player_id holder = tidewire_body_get_info(match, game->ball).holder;
    if (!holder)
        return is_lunging ||
               tidewire_length(tidewire_body_get_state(match, game->ball).velocity) < MAX_AUTO_CATCH_SPEED;
    return is_lunging && game->possession_ticks >= STEAL_IMMUNITY_TICKS &&
           tidewire_player_get_info(match, holder).team != tidewire_player_get_info(match, player).team;
}

static void update_player(tidewire_match *match, tidewire_player_id player)
{
    polo_state *game = tidewire_get_state(match);
    player_state *self = tidewire_player_get_state(match, player);
    tidewire_controls controls = tidewire_player_get_controls(match, player);
    tidewire_body_id body = tidewire_player_get_body(match, player);
    tidewire_pose pose = TIDEWIRE_POSE_NONE;
    self->throw_ticks -= self->throw_ticks > 0;
    self->lunge_ticks -= self->lunge_ticks > 0;
    if (!tidewire_player_get_held_body(match, player)) {
        if ((controls.pressed & (TIDEWIRE_BUTTON_USE | TIDEWIRE_BUTTON_PRIMARY)) && !self->lunge_ticks)
            self->lunge_ticks = LUNGE_COOLDOWN_TICKS;
        bool is_lunging = self->lunge_ticks > LUNGE_COOLDOWN_TICKS * 2 / 3;
        pose = is_lunging ? TIDEWIRE_POSE_BLOCK : pose;
        if (!self->throw_ticks && !game->restart_tick && can_reach_ball(match, game, body, controls.delay_ticks) &&
            can_take_ball(match, game, player, is_lunging)) {
            tidewire_player_pick_up(match, player, game->ball);
            begin_possession(game, player);
        }
    } else if (controls.pressed & (TIDEWIRE_BUTTON_PRIMARY | TIDEWIRE_BUTTON_SECONDARY)) {
        throw_ball(match, game, player, controls);
        self->throw_ticks = THROW_COOLDOWN_TICKS;
    } else if (controls.buttons & TIDEWIRE_BUTTON_USE) {
        pose = TIDEWIRE_POSE_PUMP_FAKE;
        game->is_faking = true;
    }
    bool has_ball = tidewire_player_get_held_body(match, player);
    tidewire_character_set_pose(match, body, self->throw_ticks ? TIDEWIRE_POSE_THROW : pose);
    tidewire_character_set_movement(match, body, has_ball ? CARRY_SLOWDOWN : 0, has_ball);
    const char *text = has_ball ? "Left click: shoot. Right click: lob. E: fake" : nullptr;
    tidewire_player_set_widget(match, player, SLOT_PROMPT, TIDEWIRE_PROMPT("shoot", text));
}

// Restitution slows only the normal component of the velocity, whereas `wall_loss` applies to all of it: an impulse
// makes up the difference. A ball that has stopped at a wall drifts back into play.
static void apply_wall_rules(tidewire_match *match, const polo_state *game)
{
    tidewire_body_state ball = tidewire_body_get_state(match, game->ball);
    float mass = tidewire_kind_get_info(match, tidewire_body_get_info(match, game->ball).kind).mass;
    tidewire_vec3 reflected = game->ball_velocity, rebound = ball.velocity;
    uint32_t count;
    const tidewire_contact *contacts = tidewire_get_contacts(match, &count);
    for (const tidewire_contact *contact = contacts; count-- > 0; contact++) {
        float closing_speed =
            reflected.x * contact->normal.x + reflected.y * contact->normal.y + reflected.z * contact->normal.z;
        if (contact->body_a != game->ball || contact->body_b || fabsf(contact->normal.y) > 0.5f || closing_speed <= 0)
            continue;
        reflected = tidewire_add_scaled(reflected, contact->normal, -2 * closing_speed);
        rebound = tidewire_scale(reflected, 1 - tidewire_get_rule(match, WALL_LOSS));
    }
    tidewire_vec3 change = tidewire_add_scaled(rebound, ball.velocity, -1);
    if (tidewire_length(change) > 0)
        tidewire_body_apply_impulse(match, game->ball, tidewire_scale(change, mass));
    tidewire_vec3 inwards =
        tidewire_normalize(tidewire_offset(ball.position, tidewire_clamp_to_water(match, ball.position, 0.8f)));
    if (tidewire_length(rebound) < 1 && tidewire_length(inwards) > 0)
        tidewire_body_apply_impulse(match, game->ball, tidewire_scale(inwards, 2 * mass / TIDEWIRE_TICKS_PER_SECOND));
}

static void stop_play(const tidewire_match *match, polo_state *game, float seconds)
{
    game->restart_tick = tidewire_get_tick(match) + tidewire_seconds_to_ticks(seconds);
}

// x is the ball's distance in front of the goal line.
static tidewire_vec3 get_ball_offset(const tidewire_match *match, const polo_state *game, const side_state *side)
{
    tidewire_vec3 offset =
        tidewire_offset(tidewire_body_get_position(match, side->goal), tidewire_body_get_position(match, game->ball));
    offset.x *= side->direction;
    return offset;
}

static void check_goal(tidewire_match *match, polo_state *game, bool side)
{
    tidewire_vec3 ball = get_ball_offset(match, game, &game->sides[side]);
    if (ball.x > -get_ball_radius(match, game) || ball.x < -GOAL_DEPTH ||
        fabsf(ball.z) > tidewire_get_rule(match, GOAL_WIDTH) / 2 || ball.y > tidewire_get_rule(match, GOAL_HEIGHT))
        return;
    uint32_t team = side ? 1 : 2;
    tidewire_player_info scorer = tidewire_player_get_info(match, game->last_holder);
    tidewire_add_score(match, scorer.team == team ? game->last_holder : 0, team, 1);
    tidewire_show_banner(match, 2.5f, "Goal! %s scores", scorer.team == team ? scorer.name : team_names[!side]);
    stop_play(match, game, 2.5f);
    // The net is rigid in the solver, so slow the ball before it arrives there.
    tidewire_vec3 direction = tidewire_normalize(tidewire_body_get_state(match, game->ball).velocity);
    tidewire_body_set_velocity(match, game->ball, tidewire_scale(direction, 2), (tidewire_vec3){});
}

static void guard_goal(tidewire_match *match, const polo_state *game, const side_state *side)
{
    tidewire_vec3 offset = get_ball_offset(match, game, side);
    tidewire_body_state ball = tidewire_body_get_state(match, game->ball);
    bool is_held = tidewire_body_get_info(match, game->ball).holder;
    float closing_speed = -ball.velocity.x * side->direction, max_z = tidewire_get_rule(match, GOAL_WIDTH) / 2 - 0.4f;
    bool is_shot = !is_held && closing_speed > 4 && offset.x > 0 && game->possession_ticks > GOALIE_REACTION_TICKS;
    bool is_fooled = is_held && offset.x < 8 && game->is_faking;

    // Intercept a shot at the goal line. Otherwise stay between the ball and the middle of the goal.
    tidewire_point target = get_goalie_home(match, side);
    float z = is_shot ? offset.z + ball.velocity.z * offset.x / closing_speed : offset.z * 1.5f / fmaxf(offset.x, 1.5f);
    target.z += tidewire_clamp(z, -max_z, max_z);
    tidewire_vec3 move =
        tidewire_scale(tidewire_offset(tidewire_body_get_position(match, side->goalie), target), 3 * side->direction);
    bool jumps = is_fooled || (is_shot && offset.x < 0.35f * closing_speed && offset.y > 0.9f);
    // Between shots it bobs, by brief dives. The two goalies are half a cycle apart.
    uint64_t phase = tidewire_get_tick(match) + (side == game->sides ? 0 : GOALIE_BOB_TICKS / 2);
    bool dives = !is_shot && phase % GOALIE_BOB_TICKS < 5;
    uint32_t buttons = (jumps ? TIDEWIRE_BUTTON_JUMP : 0u) | (dives ? TIDEWIRE_BUTTON_DIVE : 0u);
    tidewire_character_set_controls(match, side->goalie,
                                    (tidewire_controls){move.x, move.z, get_attack_heading(side), .buttons = buttons});
    bool blocks = is_shot || is_fooled || offset.x < 7;
    tidewire_character_set_pose(match, side->goalie, blocks ? TIDEWIRE_POSE_BLOCK : TIDEWIRE_POSE_NONE);

    float reach = 0.4f + 0.6f * tidewire_get_rule(match, GOALIE_SKILL);
    tidewire_vec3 parry = {-0.2f * ball.velocity.x, 3, 0.3f * ball.velocity.z};
    if (!is_held && closing_speed > 2 &&
        tidewire_distance(get_point_above(match, side->goalie, 0.75f), ball.position) < reach)
        tidewire_body_set_velocity(match, game->ball, parry, (tidewire_vec3){});
}

// The goalie throws out a ball that stays near it, behind its line or out of the water, even if a player holds it.
static void claim_ball(tidewire_match *match, const polo_state *game, side_state *side)
{
    tidewire_point ball = tidewire_body_get_position(match, game->ball),
                   goalie = tidewire_body_get_position(match, side->goalie);
    bool is_near = tidewire_distance(goalie, ball) < 2 || get_ball_offset(match, game, side).x < 0.3f ||
                   tidewire_get_water_depth(match, ball.x, ball.z) <= 0;
    side->claim_ticks = is_near ? (side->claim_ticks + 1) % GOALIE_CLAIM_TICKS : 0;
    if (!is_near || side->claim_ticks)
        return;
    float heading = get_attack_heading(side) + tidewire_get_random(match, -0.6f, 0.6f);
    launch_ball(match, 0, tidewire_translate(goalie, (tidewire_vec3){0.6f * side->direction, 1.1f, 0}),
                tidewire_scale(tidewire_get_direction(heading, 0.6f), tidewire_get_rule(match, LOB_SPEED)));
}

static void restart_play(tidewire_match *match, polo_state *game)
{
    if (game->is_over) {
        tidewire_clear_scores(match);
        game->end_tick = tidewire_get_tick(match) + tidewire_seconds_to_ticks(tidewire_get_rule(match, MATCH_SECONDS));
    }
    game->restart_tick = game->is_over = 0;
    launch_ball(match, 0, tidewire_body_get_initial_state(match, game->ball).position, (tidewire_vec3){});
    TIDEWIRE_EACH_PLAYER (player, match)
        tidewire_character_teleport(match, tidewire_player_get_body(match, player),
                                    find_spawn_point(match, game, player));
}

static void update_clock(tidewire_match *match, polo_state *game)
{
    bool is_paused = !game->is_over && (game->restart_tick || !tidewire_get_match_info(match).player_count);
    game->end_tick += is_paused;
    tidewire_widget clock = {TIDEWIRE_WIDGET_CLOCK, "time", is_paused ? nullptr : "Time", .tick = game->end_tick};
    tidewire_set_widget(match, SLOT_CLOCK, clock);
    if (game->restart_tick && tidewire_get_tick(match) >= game->restart_tick) {
        restart_play(match, game);
    } else if (!game->restart_tick && tidewire_get_tick(match) >= game->end_tick) {
        int32_t scores[] = {tidewire_get_team_score(match, 1), tidewire_get_team_score(match, 2)};
        bool winner = scores[1] > scores[0], is_draw = scores[0] == scores[1];
        tidewire_show_banner(match, 6, "Full time: %s%s, %d to %d", is_draw ? "a draw" : team_names[winner],
                             is_draw ? "" : " wins", scores[winner], scores[!winner]);
        game->is_over = true;
        stop_play(match, game, 6);
    }
}

static void update_game(tidewire_match *match)
{
    polo_state *game = tidewire_get_state(match);
    bool is_free = !tidewire_body_get_info(match, game->ball).holder;
    if (is_free && game->possession_ticks)
        apply_wall_rules(match, game);
    for (int side = 0; side < 2; side++) {
        if (is_free && !game->restart_tick)
            check_goal(match, game, side);
        guard_goal(match, game, &game->sides[side]);
        if (!game->restart_tick)
            claim_ball(match, game, &game->sides[side]);
    }
    balance_teams(match, game);
    update_clock(match, game);
    tidewire_widget marker = {TIDEWIRE_WIDGET_MARKER, "ball", "Ball", .body = game->ball, .offset.y = 0.3f};
    tidewire_set_widget(match, SLOT_BALL, marker);
    tidewire_body_state ball = tidewire_body_get_state(match, game->ball);
    game->ball_velocity = ball.velocity;
    game->history[tidewire_get_tick(match) % HISTORY_TICKS] =
        (ball_sample){tidewire_offset((tidewire_point){}, ball.position), game->possession};
    game->possession_ticks++;
    game->is_faking = false;
}

const tidewire_game tw_polo_game = {
    .name = "polo",
    .help = "Throw the ball into the other team's goal.\n"
            "Swim to the ball to pick it up\n"
            "Left click: a fast, flat shot. Right click: a lob\n"
            "E: steal, or catch a fast ball. With the ball, fake a shot",
    .rules = {[SHOT_SPEED] = {"shot_speed", 20, 1, 40, false},
              [LOB_SPEED] = {"lob_speed", 11, 1, 40, false},
              [MATCH_SECONDS] = {"match_seconds", 240, 5, 86400, false},
              [GOAL_WIDTH] = {"goal_width", 4, 0.5, 100, false},
              [GOAL_HEIGHT] = {"goal_height", 1.3, 0.2, 100, false},
              [REACH] = {"reach", 1.1, 0.3, 10, false},
              [WALL_LOSS] = {"wall_loss", 0.3, 0, 1, false},
              [GOALIE_SKILL] = {"goalie_skill", 0.5, 0, 1, false}},
    .state_size = sizeof(polo_state),
    .player_state_size = sizeof(player_state),
    .on_start = start_game,
    .on_player_join = add_player,
    .on_player_leave = remove_player,
    .on_player_tick = update_player,
    .on_tick = update_game,
};
