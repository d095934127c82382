// The Tidewire game API: all that a game's rules may call. A game is one tidewire_game, whose callbacks run inside the
// server's tick. docs/games.md has a tutorial.
//
// Units are metres, seconds and radians. y is up, headings run from +x towards +z, and a body's front faces +x.
//
// Handles are integers that hold an index and a generation, so they can be stored and compared with ==. 0 means none.
// A handle becomes invalid when its body is destroyed or its player leaves, even if the index is reused. Every function
// accepts an invalid handle: queries return zeros, and commands do nothing.
//
// Recordings replay only if a game is deterministic. Keep all state in the two state blocks, which are hashed as bytes
// and so must hold no pointers or padding. Use tidewire_get_random, and only those libm functions that IEEE 754 defines
// exactly, such as sqrt, fabs and fmod.
#ifndef TIDEWIRE_GAME_H
#define TIDEWIRE_GAME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TIDEWIRE_TICKS_PER_SECOND 60
#define TIDEWIRE_PI 3.14159265f
#define TIDEWIRE_PRINTF(index) __attribute__((format(printf, (index), (index) + 1)))

#ifndef TIDEWIRE_GEOMETRY_TYPES // shared with tidewire.h
#define TIDEWIRE_GEOMETRY_TYPES
typedef struct {
    float x, y, z;
} tidewire_vec3;

typedef struct {
    double x, y, z;
} tidewire_point;

typedef struct {
    float x, y, z, w;
} tidewire_quat;
#endif

typedef struct tidewire_match tidewire_match;
typedef uint64_t tidewire_body_id, tidewire_player_id;
typedef uint32_t tidewire_kind_id;

// ---- Defining a game ----

enum { TIDEWIRE_MAX_RULES = 16 };

// A number that a scene may set under `rules`.
typedef struct {
    const char *name;
    double default_value, min, max;
    bool is_integer;
} tidewire_rule;

typedef struct {
    tidewire_point position; // of the character's centre: in the frame of `deck` if that is set
    float heading;           // in the world
    tidewire_kind_id kind;   // a swimmer or a fish; 0 for the default swimmer
    tidewire_body_id deck;   // a body to stand on
} tidewire_spawn_point;

// Only `name` and `help` are required. The state blocks start zeroed.
typedef struct tidewire_game {
    const char *name, *help;
    tidewire_rule rules[TIDEWIRE_MAX_RULES];
    size_t state_size, player_state_size;
    void (*on_start)(tidewire_match *match);
    // Runs before the player has a body. The default is a free position in the scene's spawn area.
    tidewire_spawn_point (*on_player_join)(tidewire_match *match, tidewire_player_id player);
    // Runs before the player's held body is dropped and its own body is destroyed.
    void (*on_player_leave)(tidewire_match *match, tidewire_player_id player);
    // Before each step of the world: `on_player_tick` for each player in order of number, then `on_tick`.
    void (*on_player_tick)(tidewire_match *match, tidewire_player_id player);
    void (*on_tick)(tidewire_match *match);
} tidewire_game;

// In `on_start`: rejects the scene. The first message is reported, after the location of the scene's `game` key.
void tidewire_reject_scene(tidewire_match *match, const char *format, ...) TIDEWIRE_PRINTF(2);

// ---- The match ----

typedef struct {
    tidewire_point spawn_centre;
    float spawn_radius;
    uint32_t player_count;
    bool is_enclosed; // land surrounds the water
    bool has_schools, has_scheduled_weather;
    bool is_weather_overridden; // by the host or an operator
} tidewire_match_info;

tidewire_match_info tidewire_get_match_info(const tidewire_match *match);
void *tidewire_get_state(const tidewire_match *match);
uint64_t tidewire_get_tick(const tidewire_match *match);
float tidewire_get_rule(const tidewire_match *match, int index);
// From `min` to `max`. C does not order the evaluation of arguments, so draw one number per statement.
float tidewire_get_random(tidewire_match *match, float min, float max);

// ---- Kinds: a body's shape, material and buoyancy model ----

typedef enum {
    TIDEWIRE_KIND_BOX,
    TIDEWIRE_KIND_SPHERE,  // `size.x` is the diameter
    TIDEWIRE_KIND_CAPSULE, // likewise, and `size.y` is the overall length
    TIDEWIRE_KIND_SWIMMER, // uses only `texture`
    TIDEWIRE_KIND_FISH,    // uses only `size.x`, the length, and `speed`
} tidewire_kind_type;

typedef struct {
    tidewire_kind_type type;
    tidewire_vec3 size;
    float density;
    const char *texture; // as in a scene; null for the default
    uint32_t colour;     // sRGB, as 0xRRGGBB
    float speed;
} tidewire_kind_desc;

typedef struct {
    float mass, bounding_radius;
    tidewire_vec3 box_centre, half_extents; // the bounding box, in the body's frame
    bool is_fixed, is_ship;
} tidewire_kind_info;

// Returns 0 if a value is out of range or the texture is unknown.
tidewire_kind_id tidewire_create_kind(tidewire_match *match, const tidewire_kind_desc *desc);
// In `on_start`: the entry of the scene's `kinds` with this name. Rejects the scene unless it exists and is dynamic.
tidewire_kind_id tidewire_require_kind(tidewire_match *match, const char *name);
tidewire_kind_info tidewire_kind_get_info(const tidewire_match *match, tidewire_kind_id kind);

// ---- Bodies ----

typedef struct {
    tidewire_point position;
    tidewire_quat rotation; // zeroed means the identity
    tidewire_vec3 velocity, angular_velocity;
} tidewire_body_state;

typedef struct {
    tidewire_kind_id kind;
    float submersion;          // the fraction of its volume that was under water in the last step
    tidewire_player_id holder; // the player who carries it
    tidewire_body_id deck;     // the body that a character rides
    bool is_dynamic;           // responds to impulses
    bool is_walking, is_airborne;
} tidewire_body_info;

// The scene's body number `index`, from 0, among those with this name.
tidewire_body_id tidewire_find_named_body(const tidewire_match *match, const char *name, uint32_t index);
// In `on_start`: the first of them. Rejects the scene if there is none, or if `must_be_dynamic` and it is not.
tidewire_body_id tidewire_require_body(tidewire_match *match, const char *name, bool must_be_dynamic);
// Returns 0 if the world is full, or if the kind is fixed or a character's.
tidewire_body_id tidewire_spawn_body(tidewire_match *match, tidewire_kind_id kind, tidewire_body_state state);
// Ignores scenery, players' bodies and the fish of schools.
void tidewire_body_destroy(tidewire_match *match, tidewire_body_id body);
bool tidewire_body_is_valid(const tidewire_match *match, tidewire_body_id body);

tidewire_body_info tidewire_body_get_info(const tidewire_match *match, tidewire_body_id body);
tidewire_point tidewire_body_get_position(const tidewire_match *match, tidewire_body_id body);
tidewire_body_state tidewire_body_get_state(const tidewire_match *match, tidewire_body_id body);
// As the scene gives it. Zeroed for a body that was spawned later.
tidewire_body_state tidewire_body_get_initial_state(const tidewire_match *match, tidewire_body_id body);
// This and the next three ignore scenery, and characters, which have their own functions.
void tidewire_body_set_state(tidewire_match *match, tidewire_body_id body, tidewire_body_state state);
void tidewire_body_set_velocity(tidewire_match *match, tidewire_body_id body, tidewire_vec3 linear,
                                tidewire_vec3 angular);
// In N s, at the centre of mass.
void tidewire_body_apply_impulse(tidewire_match *match, tidewire_body_id body, tidewire_vec3 impulse);
// A kinematic body has no forces or contacts, and moves only when its state is set.
void tidewire_body_set_kinematic(tidewire_match *match, tidewire_body_id body, bool is_kinematic);
// The colour of clothes or markings, as 0xRRGGBB. 0 restores the kind's colour.
void tidewire_body_set_tint(tidewire_match *match, tidewire_body_id body, uint32_t colour);
// Both run from -1 to 1, and hold until the next call. Positive `steering` turns right.
void tidewire_ship_set_controls(tidewire_match *match, tidewire_body_id ship, float throttle, float steering);

// ---- Characters: the bodies of players, and swimmers or fish that the game drives ----

enum {
    TIDEWIRE_BUTTON_JUMP = 1 << 0,
    TIDEWIRE_BUTTON_DIVE = 1 << 1,
    TIDEWIRE_BUTTON_SPRINT = 1 << 2,
    TIDEWIRE_BUTTON_PRIMARY = 1 << 3,
    TIDEWIRE_BUTTON_SECONDARY = 1 << 4,
    TIDEWIRE_BUTTON_USE = 1 << 5,
    TIDEWIRE_BUTTON_SPAWN = 1 << 6,
    TIDEWIRE_MAX_DELAY_TICKS = 12,
};

typedef struct {
    float forward, right;      // from -1 to 1, relative to `yaw`
    float yaw, pitch;          // the aim: a heading, and the angle above the horizon
    uint32_t buttons, pressed; // those that are held, and those that went down in this tick
    uint32_t delay_ticks;      // the age of the world on the player's screen, for lag compensation
} tidewire_controls;

// The animation of a swimmer's arms. These are the values of tidewire.h's tidewire_action.
typedef enum {
    TIDEWIRE_POSE_NONE,
    TIDEWIRE_POSE_HOLD,
    TIDEWIRE_POSE_CARRY,
    TIDEWIRE_POSE_PUMP_FAKE,
    TIDEWIRE_POSE_THROW,
    TIDEWIRE_POSE_BLOCK,
    TIDEWIRE_POSE_ROD,
    TIDEWIRE_POSE_CAST,
    TIDEWIRE_POSE_REEL,
} tidewire_pose;

// Returns 0 if the world is full, or if the kind is not a character's.
tidewire_body_id tidewire_spawn_character(tidewire_match *match, tidewire_spawn_point spawn);
// Ignores `spawn.kind`.
void tidewire_character_teleport(tidewire_match *match, tidewire_body_id body, tidewire_spawn_point spawn);
// For a character with no player. Holds until the next call. In the water, it is always drawn upright.
void tidewire_character_set_controls(tidewire_match *match, tidewire_body_id body, tidewire_controls controls);
// `slowdown` is the fraction of its speed that a swimmer loses; at 1 it cannot jump either. With `faces_aim` it turns
// towards its aim instead of its direction of travel.
void tidewire_character_set_movement(tidewire_match *match, tidewire_body_id body, float slowdown, bool faces_aim);
// A player's pose is cleared before each `on_player_tick`.
void tidewire_character_set_pose(tidewire_match *match, tidewire_body_id body, tidewire_pose pose);

// ---- Players ----

typedef struct {
    const char *name; // valid until the callback returns
    uint32_t number;  // from 0; reused after the player leaves
    uint32_t team;    // from 1; 0 for none
    int32_t score;
} tidewire_player_info;

// In order of number: pass 0 for the first. Returns 0 after the last.
tidewire_player_id tidewire_get_next_player(const tidewire_match *match, tidewire_player_id previous);
#define TIDEWIRE_EACH_PLAYER(player, match) \
    for (tidewire_player_id player = 0; ((player) = tidewire_get_next_player((match), (player))) != 0;)

bool tidewire_player_is_valid(const tidewire_match *match, tidewire_player_id player);
tidewire_player_info tidewire_player_get_info(const tidewire_match *match, tidewire_player_id player);
void *tidewire_player_get_state(const tidewire_match *match, tidewire_player_id player);
tidewire_body_id tidewire_player_get_body(const tidewire_match *match, tidewire_player_id player);
tidewire_controls tidewire_player_get_controls(const tidewire_match *match, tidewire_player_id player);
// The unit vector of the player's aim, raised by `extra_pitch`.
tidewire_vec3 tidewire_player_get_aim(const tidewire_match *match, tidewire_player_id player, float extra_pitch);
// Draws a fishing line from the player to `end`, while that is valid.
void tidewire_player_set_line(tidewire_match *match, tidewire_player_id player, tidewire_body_id end);

// A held body is kinematic, and follows its holder's hands. Picking one up takes it from any other holder, and drops
// the player's previous one. Scenery and characters cannot be picked up.
void tidewire_player_pick_up(tidewire_match *match, tidewire_player_id player, tidewire_body_id body);
// Releases the held body, if any, with a velocity relative to the player's.
void tidewire_player_release(tidewire_match *match, tidewire_player_id player, tidewire_vec3 velocity);
tidewire_body_id tidewire_player_get_held_body(const tidewire_match *match, tidewire_player_id player);
// Whether any part of `body` is within `distance` of the player's chest.
bool tidewire_player_can_reach(const tidewire_match *match, tidewire_player_id player, tidewire_body_id body,
                               float distance);

// ---- Teams, scores and the HUD ----

// Returns the team's number, from 1, or 0 if there are four teams already.
uint32_t tidewire_add_team(tidewire_match *match, const char *name, uint32_t colour);
// Also tints the player with the team's colour. Ignores an unknown team, as the next two do.
void tidewire_player_set_team(tidewire_match *match, tidewire_player_id player, uint32_t team);
int32_t tidewire_get_team_score(const tidewire_match *match, uint32_t team);
// Either `player` or `team` may be 0.
void tidewire_add_score(tidewire_match *match, tidewire_player_id player, uint32_t team, uint32_t points);
void tidewire_clear_scores(tidewire_match *match);

typedef enum {
    TIDEWIRE_WIDGET_NONE,
    TIDEWIRE_WIDGET_TEXT,   // a status line
    TIDEWIRE_WIDGET_BANNER, // large, in the middle of the screen
    TIDEWIRE_WIDGET_PROMPT, // what a button would do now
    TIDEWIRE_WIDGET_METER,  // a bar that is `value` full, from 0 to 1
    TIDEWIRE_WIDGET_CLOCK,  // the time left until `tick`
    TIDEWIRE_WIDGET_MARKER, // at `offset` in the frame of `body`, or of the world if that is 0
} tidewire_widget_type;

typedef struct {
    tidewire_widget_type type;
    const char *id;   // identifies it to bots and other programs: at most 23 bytes
    const char *text; // for people: truncated to 63 bytes. Null clears the slot
    float value;
    uint64_t tick;
    tidewire_body_id body;
    tidewire_vec3 offset;
} tidewire_widget;

// There are 11 slots that everyone sees, and 3 for each player; other indices are ignored. A widget that has not
// changed is not sent again, so it may be set on every tick.
void tidewire_set_widget(tidewire_match *match, uint32_t slot, tidewire_widget widget);
void tidewire_player_set_widget(tidewire_match *match, tidewire_player_id player, uint32_t slot,
                                tidewire_widget widget);
#define TIDEWIRE_PROMPT(id_, text_) ((tidewire_widget){.type = TIDEWIRE_WIDGET_PROMPT, .id = (id_), .text = (text_)})
void tidewire_show_banner(tidewire_match *match, float seconds, const char *format, ...) TIDEWIRE_PRINTF(3);
// A notice in everyone's chat.
void tidewire_broadcast_notice(tidewire_match *match, const char *format, ...) TIDEWIRE_PRINTF(2);

// ---- Queries. A body that was spawned, released or teleported is found from the next tick on ----

typedef struct {
    tidewire_body_id body; // 0 for a miss
    tidewire_point point;
} tidewire_hit;

typedef struct {
    tidewire_body_id body_a, body_b; // `body_b` is 0 for the ground
    tidewire_vec3 normal;            // from a towards b
    float impulse;                   // N s
} tidewire_contact;

// Tests only `target` if that is not 0, and otherwise every solid body. `direction` is a unit vector.
tidewire_hit tidewire_cast_ray(const tidewire_match *match, tidewire_point origin, tidewire_vec3 direction,
                               float max_distance, tidewire_body_id target);
// The solid bodies whose bounding boxes overlap a cube. This array and the next are valid until the next such call.
const tidewire_body_id *tidewire_find_overlaps(tidewire_match *match, tidewire_point centre, float half_size,
                                               uint32_t *count);
// The contacts of the last step. Read them before destroying and spawning bodies, which can reuse an index.
const tidewire_contact *tidewire_get_contacts(tidewire_match *match, uint32_t *count);

// The next point, at y = 0, of a sequence that covers a disc evenly.
tidewire_point tidewire_sample_disc(tidewire_match *match, tidewire_point centre, float radius);
// Whether a swimmer there would overlap no solid body and no player.
bool tidewire_is_position_free(tidewire_match *match, tidewire_point position);
// A free position for a swimmer in a disc: afloat if possible, and otherwise on top of what is there.
tidewire_point tidewire_find_free_position(tidewire_match *match, tidewire_point centre, float radius);

// ---- Water ----

float tidewire_get_water_height(const tidewire_match *match, double x, double z);
// Of still water. Zero or negative over land.
float tidewire_get_water_depth(const tidewire_match *match, double x, double z);
// The nearest point that is at least `margin` from the shore, at the same y.
tidewire_point tidewire_clamp_to_water(const tidewire_match *match, tidewire_point point, float margin);
// Whether the shore and all solid bodies but swimmers are `margin` from the surface there and the 3 m above it.
bool tidewire_is_open_water(tidewire_match *match, tidewire_point point, float margin);
// With no `stroke_speed` it is an impact. Otherwise it is a stroke, downwards at that speed.
void tidewire_add_splash(tidewire_match *match, tidewire_point point, float radius, float depth, float stroke_speed);
// Cross-fades the waves to a multiple of the scene's, unless the weather is overridden.
void tidewire_set_wave_scale(tidewire_match *match, float scale, float seconds);

// The fish of schools within `radius` approach the point, or flee from it, for one step.
void tidewire_attract_fish(tidewire_match *match, tidewire_point point, float radius);
void tidewire_repel_fish(tidewire_match *match, tidewire_point point, float radius);
// Skips fish that are captured or fleeing.
tidewire_body_id tidewire_find_nearest_fish(const tidewire_match *match, tidewire_point point, float radius);
// A captured fish stops swimming, and the game sets its state. Once released, it swims off or `respawns` at its home.
void tidewire_fish_capture(tidewire_match *match, tidewire_body_id fish);
void tidewire_fish_release(tidewire_match *match, tidewire_body_id fish, bool respawns);

// ---- Mathematics that gives the same bits on every platform ----

uint32_t tidewire_seconds_to_ticks(float seconds);
float tidewire_clamp(float value, float min, float max);
tidewire_vec3 tidewire_scale(tidewire_vec3 v, float factor);
tidewire_vec3 tidewire_add_scaled(tidewire_vec3 a, tidewire_vec3 b, float factor); // a + b * factor
float tidewire_length(tidewire_vec3 v);
tidewire_vec3 tidewire_normalize(tidewire_vec3 v); // zero stays zero
tidewire_vec3 tidewire_offset(tidewire_point from, tidewire_point to);
tidewire_point tidewire_translate(tidewire_point point, tidewire_vec3 offset);
float tidewire_distance(tidewire_point a, tidewire_point b);
float tidewire_horizontal_distance(tidewire_point a, tidewire_point b);
tidewire_vec3 tidewire_get_direction(float heading, float pitch);
float tidewire_get_heading(tidewire_vec3 direction);
tidewire_vec3 tidewire_rotate(tidewire_quat rotation, tidewire_vec3 v);
// Interpolates from `rotation` towards upright at `heading`. A `fraction` of 1 ignores `rotation`.
tidewire_quat tidewire_turn_towards(tidewire_quat rotation, float heading, float fraction);
tidewire_point tidewire_to_world(tidewire_body_state frame, tidewire_vec3 local);
tidewire_vec3 tidewire_to_local(tidewire_body_state frame, tidewire_point point);

#define TIDEWIRE_SWIMMER_RADIUS 0.3f
#define TIDEWIRE_SWIMMER_HALF_HEIGHT 0.85f
#define TIDEWIRE_SWIMMER_DRAFT 0.4f // of its centre, afloat

#ifdef __cplusplus
}
#endif
#endif
