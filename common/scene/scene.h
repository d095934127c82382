// The immutable description that a world starts from. assets/scene_loader.h makes one from the keys in docs/scenes.md.
// Every number in it is finite and within range, and every kind passes tw_kind_desc_validate.
#pragma once

#include "collision/static_world.h"
#include "core/assert.h"
#include "physics/bodies.h"
#include "water/splash.h"
#include "water/waves.h"

constexpr int TW_MAX_SCENE_BYTES = 32 << 20;
constexpr int TW_MAX_SCENE_BODIES = 1000000; // leaves ids for players and whatever else spawns
constexpr int TW_MAX_SCENE_MESHES = 256;     // counting each scale of one
constexpr int TW_MAX_MESH_TRIANGLES = 200000;
constexpr int TW_MAX_SCENE_TRIANGLES = 400000;
constexpr int TW_MAX_MESH_FILE_BYTES = 32 << 20;
constexpr int TW_MAX_SCENE_GAUGES = 4096;
constexpr int TW_MAX_SCENE_SPLASHES = 100000;
constexpr int TW_MAX_SCENE_SCHOOLS = 64;
constexpr int TW_MAX_SCENE_FISH = 100000; // in all schools together
constexpr int TW_MAX_SCENE_WEATHER = 256;
constexpr int TW_MAX_SCENE_WAYPOINTS = 256;
constexpr int TW_MAX_SCENE_NAME_LENGTH = 47; // of a game, rule, body, kind or waypoint, in bytes

extern const char *const tw_texture_names[TW_TEXTURE_COUNT]; // as scenes spell them

// A line and column in the scene's text, from 1. Zero if the key was omitted.
typedef struct {
    uint32_t line, column;
} tw_source_location;

typedef struct {
    double x, z;
} tw_point_xz;

// Use tw_scene_get_body_state to read one.
typedef struct {
    double x, z;
    float y;
    uint32_t kind; // in `kinds`
    tw_quat rotation;
    uint32_t motion; // in `motions`
} tw_scene_body;

typedef struct {
    tw_vec3 velocity, spin;
} tw_scene_motion;

// A name for the ids from `first`, of which a grid has many. Several entries may have the same name.
typedef struct {
    char name[TW_MAX_SCENE_NAME_LENGTH + 1];
    uint32_t first, count;
} tw_scene_label;

// A named point for games and bots. Names may repeat, as along a route.
typedef struct {
    char name[TW_MAX_SCENE_NAME_LENGTH + 1];
    uint32_t body; // whose frame `position` is in, or TW_NO_BODY for the world's
    tw_vec3 position;
} tw_scene_waypoint;

typedef struct {
    tw_tick tick;
    double x, z;
    float radius, depth;
} tw_scene_splash;

// At `tick`, call tw_world_change_weather(world, target, scale, seconds).
typedef struct {
    tw_tick tick;
    double seconds, scale;
    tw_waves target; // the scene's own waves, if the change gives only a scale
} tw_scene_weather;

typedef struct {
    uint32_t count;
    tw_point position;   // the centre of its range
    float radius;        // of its range
    float length, speed; // of one fish, cruising
    uint8_t colour[3];   // sRGB
    tw_texture texture;
} tw_scene_school;

// Only the viewer uses this.
typedef struct {
    tw_vec3 sun;                // a unit vector towards it
    uint8_t water_colour[3];    // sRGB, of deep water
    float clarity;              // visibility through the water, in metres
    float haze;                 // 0 is clear air and 1 is thick mist
    tw_texture ground_material; // TW_TEXTURE_TILES or TW_TEXTURE_STONE
} tw_scene_look;

// For scenes and recordings that do not state one: stone around green water, and tiles around blue.
static inline tw_texture tw_get_default_ground_material(const uint8_t water_colour[3])
{
    return water_colour[1] >= water_colour[2] ? TW_TEXTURE_STONE : TW_TEXTURE_TILES;
}

typedef struct {
    char name[TW_MAX_SCENE_NAME_LENGTH + 1];
    double value; // true is 1 and false is 0
    tw_source_location name_location, value_location;
} tw_scene_rule;

typedef struct tw_scene {
    char *name;                              // the path or built-in name, as given
    char game[TW_MAX_SCENE_NAME_LENGTH + 1]; // "sandbox" by default. Unchecked: see tw_scene_find_game
    tw_source_location game_location;
    TW_ARRAY(tw_scene_rule) rules; // unchecked: see tw_scene_read_rules

    tw_waves waves; // with the clock and the water's depth
    float water_density;
    tw_static_world static_world; // the ground, and the bodies that are fixed and solid
    struct {
        bool enabled;
        float cell, speed, decay;
    } ripples;
    struct {
        tw_point_xz towards;
        float acceleration; // 0 for none
    } pull;
    struct {
        bool enabled;
        float distance; // from the nearest player, beyond which bodies coast
    } level_of_detail;

    tw_point_xz spawn;
    float spawn_radius;
    TW_ARRAY(tw_point_xz) gauges;
    TW_ARRAY(tw_scene_splash) splashes; // by tick, then in file order
    TW_ARRAY(tw_scene_weather) weather; // by tick, more than a second apart
    TW_ARRAY(tw_scene_school) schools;
    tw_scene_look look;

    TW_ARRAY(tw_mesh *) meshes;     // which `kinds` point to
    TW_ARRAY(tw_kind_desc) kinds;   // all distinct
    TW_ARRAY(tw_scene_body) bodies; // by id: file order, with grids expanded
    TW_ARRAY(tw_scene_motion) motions;
    TW_ARRAY(tw_scene_label) body_names;
    TW_ARRAY(tw_scene_label) kind_names;   // from the `kinds` key; `first` is the kind
    TW_ARRAY(tw_scene_waypoint) waypoints; // in file order

    tw_bytes packed; // the text and imported meshes: all that tw_scene_unpack needs
} tw_scene;

void tw_scene_destroy(tw_scene *scene);

static inline tw_body_state tw_scene_get_body_state(const tw_scene *scene, uint32_t id)
{
    TW_ASSERT(id < scene->bodies.count);
    const tw_scene_body *body = &scene->bodies.items[id];
    const tw_scene_motion *motion = &scene->motions.items[body->motion];
    return (tw_body_state){{{body->x, body->y, body->z}, body->rotation}, motion->velocity, motion->spin};
}

// The id of a body with this `name`, or TW_NO_BODY. `occurrence` counts from 0.
uint32_t tw_scene_find_body(const tw_scene *scene, const char *name, uint32_t occurrence);
// The kind that the `kinds` key gives this name, for rules to spawn, or TW_NO_BODY.
uint32_t tw_scene_find_kind(const tw_scene *scene, const char *name);

// Finds the scene's game among `names`, or fails with its location and the valid names.
[[nodiscard]] bool tw_scene_find_game(const tw_scene *scene, const char *const *names, size_t count, size_t *index,
                                      tw_error *error);

// A number that a game lets scenes set under `rules`.
typedef struct {
    const char *name;
    double default_value, min, max;
    bool is_integer;
} tw_rule_spec;

// Sets `values[i]` for each `specs[i]`. Fails on a rule that is not in the table or is out of its range.
[[nodiscard]] bool tw_scene_read_rules(const tw_scene *scene, const tw_rule_spec *specs, size_t count, double *values,
                                       tw_error *error);

// Like tw_fail, with the scene's name and the location as a prefix.
[[gnu::format(printf, 4, 5)]] bool tw_scene_fail(const tw_scene *scene, tw_source_location location, tw_error *error,
                                                 const char *format, ...);

static inline tw_ripple_settings tw_scene_get_ripple_settings(const tw_scene *scene)
{
    return (tw_ripple_settings){scene->ripples.cell, scene->ripples.speed, scene->ripples.decay};
}
