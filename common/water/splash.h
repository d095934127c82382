// A splash event: the only thing that ever disturbs the ripples. It is all integers, so the server applies exactly
// what it sends. At its tick it adds -depth (1 - q) exp(-q) to the height, where q = (distance / radius)^2.
#pragma once

#include "core/array.h"
#include "core/error.h"
#include "core/geometry.h"
#include "core/units.h"

typedef struct {
    double cell;  // metres between grid points, one of which is the origin
    double speed; // of a ring, in m/s
    double decay; // seconds to fall to 1/e
} tw_ripple_settings;

#define TW_DEFAULT_RIPPLES ((tw_ripple_settings){.cell = 0.25, .speed = 2, .decay = 1.5})

constexpr double TW_MIN_RIPPLE_CELL = 0.02;
constexpr double TW_MAX_RIPPLE_CELL = 10.0;
constexpr double TW_MIN_RIPPLE_SPEED = 0.05;
constexpr double TW_MAX_RIPPLE_SPEED = 30.0;
constexpr double TW_MIN_RIPPLE_DECAY = 0.1;
constexpr double TW_MAX_RIPPLE_DECAY = 10.0;
constexpr double TW_MAX_CELLS_PER_TICK = 0.707; // the scheme is unstable from 1 / sqrt(2)
constexpr int TW_MAX_CELLS_PER_DECAY = 400; // bounds the area that one splash disturbs, and so a joining client's work

// Checks the limits above. The error says which value to change, and to what.
[[nodiscard]] bool tw_ripple_settings_validate(tw_ripple_settings settings, tw_error *error);

// The stencil for every wet grid point. A dry one holds 0, and mirrors its neighbours:
//     next = (own + dry neighbours * neighbour) * now + neighbour * (sum of the four neighbours) - past * before
typedef struct {
    float own, neighbour, past;
    float damping; // per tick
} tw_ripple_stencil;

tw_ripple_stencil tw_ripple_stencil_compute(tw_ripple_settings settings);

typedef enum : uint8_t {
    TW_SPLASH_SCRIPTED, // listed in the scene
    TW_SPLASH_IMPACT,   // something went into the water or came out of it
    TW_SPLASH_STROKE,   // a swimmer's arm or a fish's tail
    TW_SPLASH_WAKE,     // a stretch of a hull's wake
    TW_SPLASH_CAUSE_COUNT
} tw_splash_cause;

constexpr double TW_SPLASH_LENGTH_UNIT = 0.0005; // metres
constexpr double TW_SPLASH_DEPTH_UNIT = 0.0001;  // metres
constexpr float TW_SPLASH_SPEED_UNIT = 0.25f;    // m/s
constexpr int TW_SPLASH_LIFETIME_UNIT = 30;      // ticks

constexpr double TW_MAX_SPLASH_DEPTH = 3.0;   // metres, either way: a negative depth is a mound
constexpr double TW_MAX_SPLASH_RADIUS = 30.0; // metres
constexpr int TW_MAX_SPLASH_RADIUS_CELLS = 128;

// A stamp reaches this many radii from its centre, where it is under 0.01 mm, and then this many cells.
constexpr int TW_STAMP_RADII = 4;
constexpr int TW_STAMP_MARGIN_CELLS = 3;

// `tick`, `x`, `z` and `duplicate_index` identify it.
typedef struct {
    tw_tick tick;
    int32_t x, z;             // length units
    uint16_t radius;          // length units. The grid cannot show less than a cell, so a narrower splash is that wide
    int16_t depth;            // depth units
    uint16_t lifetime;        // lifetime units, below 1024: see tw_splash_compute_lifetime
    uint16_t duplicate_index; // the number of earlier splashes with its tick and position; nearly always 0
    int8_t velocity[3];       // speed units: of what struck the water, for spray and sound only
    uint8_t cause;
} tw_splash;

typedef TW_ARRAY(tw_splash) tw_splash_array;

// A splash before it is quantised, in metres and m/s.
typedef struct {
    double x, z;
    float radius, depth;
    tw_vec3 velocity;
    tw_splash_cause cause;
} tw_splash_desc;

// Whether a scene may list a splash of this size.
[[nodiscard]] bool tw_splash_validate_size(tw_ripple_settings settings, double radius, double depth, tw_error *error);

// Clamps every value to its limits. `lifetime` and `duplicate_index` are left 0.
tw_splash tw_splash_quantise(tw_ripple_settings settings, tw_splash_desc desc, tw_tick tick);
tw_splash_desc tw_splash_dequantise(const tw_splash *splash);

// Whether a splash that came from outside the process is safe to apply.
bool tw_splash_is_valid(tw_ripple_settings settings, const tw_splash *splash);

// By tick, then position, then `duplicate_index`. 0 for the same splash.
int tw_splash_compare(const tw_splash *a, const tw_splash *b);

// Metres. A smaller disturbance may be ignored.
constexpr double TW_SPLASH_NEGLIGIBLE_HEIGHT = 1e-4;

// An upper bound on a splash's height after `seconds`. Rings weaken as they spread, unless walls reflect them.
double tw_splash_get_residual_height(tw_ripple_settings settings, double radius, double depth, bool near_walls,
                                     double seconds);

// The lifetime units until that bound is under TW_SPLASH_NEGLIGIBLE_HEIGHT. Residuals add up, so the server passes as
// `depth` the sum of the residuals of this splash and the earlier ones near it.
uint16_t tw_splash_compute_lifetime(tw_ripple_settings settings, double radius, double depth, bool near_walls);

// From this tick on, the splash is negligible.
static inline tw_tick tw_splash_get_end_tick(const tw_splash *splash)
{
    return splash->tick + (tw_tick)splash->lifetime * TW_SPLASH_LIFETIME_UNIT;
}

// How far from its centre, in metres, it has disturbed the water by `tick`, and by its end tick.
double tw_splash_get_front_radius(tw_ripple_settings settings, const tw_splash *splash, tw_tick tick);
double tw_splash_get_max_front_radius(tw_ripple_settings settings, const tw_splash *splash);

// The distance from its centre to a square of water that extends `half` metres each way from (x, z).
double tw_splash_get_distance(const tw_splash *splash, double x, double z, double half);
