// What a body is: its shape, material and float mode. Any number of bodies share one kind, which is immutable.
#pragma once

#include "collision/static_world.h"
#include "core/error.h"

typedef enum { TW_FLOAT_VOLUME, TW_FLOAT_PROBES, TW_FLOAT_PLANE, TW_FLOAT_POINT, TW_FLOAT_COUNT } tw_float_mode;
typedef enum { TW_FIT_CENTRE, TW_FIT_SPAN, TW_FIT_CORNERS, TW_FIT_COUNT } tw_plane_fit;

// What moves a body. Whatever has a front faces +x.
typedef enum {
    TW_MOVER_FREE,    // gravity, water and contacts, by its float mode
    TW_MOVER_FIXED,   // nothing
    TW_MOVER_SWIMMER, // physics/swimmer.h
    TW_MOVER_FISH,    // physics/fish.h
    TW_MOVER_COUNT
} tw_mover;

typedef enum {
    TW_TEXTURE_PLAIN,
    TW_TEXTURE_CRATE,
    TW_TEXTURE_PLANKS,
    TW_TEXTURE_TILES,
    TW_TEXTURE_STONE,
    TW_TEXTURE_ICE,
    TW_TEXTURE_GRASS,
    TW_TEXTURE_BALL,
    TW_TEXTURE_NET,
    TW_TEXTURE_LEAF,
    TW_TEXTURE_CLOTH,
    TW_TEXTURE_KOI,
    TW_TEXTURE_COUNT
} tw_texture;

constexpr float TW_SHAPE_DEFAULT = -1.0f; // for `drag` and `added_mass`: derive it from the shape
constexpr float TW_MIN_DENSITY = 0.1f;    // kg/m^3
constexpr float TW_MAX_DENSITY = 1e6f;
constexpr float TW_MAX_DRAG = 1000.0f; // per second; also of either damping
constexpr float TW_MAX_ADDED_MASS = 100.0f;
constexpr int TW_MAX_PROBES_PER_SIDE = 16;

// Everything that a scene says about a kind. A client that is given these values derives the same kind, bit for bit.
typedef struct {
    tw_shape_type shape;
    tw_vec3 size;         // box: whole edge lengths
    float radius, length; // sphere and capsule; `length` is along y, caps excluded
    const tw_mesh *mesh;  // must outlive the kind

    tw_mover mover;
    bool is_ghost;       // collides with nothing
    float density, mass; // a mass above zero overrides the density
    bool has_centre_of_mass;
    tw_vec3 centre_of_mass; // from the shape's origin. Otherwise it is the centroid
    float friction, restitution;
    float linear_damping, angular_damping; // per second, in water or out of it

    tw_float_mode floating;
    float drag, added_mass;
    uint32_t probes_x, probes_z;
    uint32_t probes_per_tick; // 0 for all of them
    tw_plane_fit fit;
    float push; // plane: the fraction of gravity that accelerates it down the slope

    float top_speed, turn_rate; // ships and fish: m/s and rad/s. 0 for a body that does not drive itself

    uint8_t colour[3]; // sRGB
    tw_texture texture;
} tw_kind_desc;

// A 1 m box of density 500 that floats by volume, with every other default filled in.
tw_kind_desc tw_kind_desc_default(void);

// Whether a description from outside the process, and its mesh, are safe to simulate.
[[nodiscard]] bool tw_kind_desc_validate(const tw_kind_desc *desc, tw_error *error);

typedef struct {
    tw_kind_desc desc;
    tw_shape shape;
    float volume, mass;
    tw_vec3 centre_of_mass;           // from the shape's origin
    tw_mat3 inertia, inverse_inertia; // about the centre of mass, in the body's axes
    uint32_t layout;                  // an index into its tw_bodies' layouts
} tw_kind;

// Fills in everything but `layout`.
tw_kind tw_kind_derive(const tw_kind_desc *desc);

// Whether anything collides with bodies of this kind.
static inline bool tw_kind_is_solid(const tw_kind *kind)
{
    const tw_kind_desc *desc = &kind->desc;
    return !desc->is_ghost && desc->mover != TW_MOVER_FISH &&
           !(desc->mover == TW_MOVER_FREE && desc->floating == TW_FLOAT_POINT);
}

// Adds one of a scene's bodies to the static world, if it is fixed and solid. `pose` is the scene's own, bit for bit.
void tw_kind_add_scenery(tw_static_world *world, const tw_kind_desc *desc, tw_pose pose, uint32_t body);
