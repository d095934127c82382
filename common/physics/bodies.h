// Bodies as a structure of arrays, indexed by id. The server holds all of them. A client holds those that it simulates,
// under the same ids, and gets the same bits: no body's step depends on which others are present.
#pragma once

#include "core/assert.h"
#include "core/state_stream.h"
#include "physics/layouts.h"

constexpr uint32_t TW_NO_BODY = UINT32_MAX;
constexpr int TW_MAX_BODIES = 1 << 20;
constexpr float TW_MAX_BODY_SPEED = 300.0f;   // m/s
constexpr float TW_MAX_ANGULAR_SPEED = 60.0f; // rad/s

typedef struct {
    tw_pose pose;             // of the shape's origin
    tw_vec3 velocity;         // of the centre of mass
    tw_vec3 angular_velocity; // rad/s about the world's axes
} tw_body_state;

enum {
    TW_BODY_ALIVE = 1 << 0,
    TW_BODY_DYNAMIC = 1 << 1,   // responds to impulses: free, by volume or probes, and not held
    TW_BODY_COASTING = 1 << 2,  // a function of the waves alone, which clients simulate themselves
    TW_BODY_FAR = 1 << 3,       // coasting at the lower level of detail
    TW_BODY_HELD = 1 << 4,      // positioned by a game: no forces, no integration, no contacts
    TW_BODY_INVALID = 1 << 5,   // holds a NaN or has left the world, and waits to be reset
    TW_BODY_SPLASHING = 1 << 6, // inside its own splash, so ripples do not act on it
};

// Read any column. Outside kernels, write through the functions below, which maintain the coasting state.
typedef struct {
    uint32_t count;    // ids in use are below this; some may be dead
    uint32_t capacity; // of each column, which is padded to whole vectors

    double *x, *z; // the shape's origin. For `point` bodies it is the rest position: see tw_floating_get_pose
    float *y;
    float *rotation[4], *velocity[3], *angular_velocity[3];
    float *submersion;         // the fraction of its volume under water at the last step
    float *inverse_mass_scale; // its mass over this tick's effective mass, water included. Scales inverse inertia too
    uint32_t *kind;
    uint32_t *cache_offset; // of its first value in `sample_cache`
    uint8_t *flags;
    uint8_t *undisturbed_ticks; // saturates at 255

    TW_ARRAY(tw_kind) kinds;
    TW_ARRAY(float) sample_cache; // warm starts for the water samples: see layouts.h
    tw_layouts *layouts;
    uint32_t revision; // changes when a body is added, removed, held or released
} tw_bodies;

// A zeroed tw_bodies is empty, and so is a cleared one.
void tw_bodies_clear(tw_bodies *bodies);

// `desc` must pass tw_kind_desc_validate. Kinds are numbered from 0 in the order added. Reallocates `kinds.items`.
uint32_t tw_bodies_add_kind(tw_bodies *bodies, const tw_kind_desc *desc);

// Allocates for ids below `count`. Like tw_bodies_put, it may reallocate the columns.
void tw_bodies_reserve(tw_bodies *bodies, uint32_t count);

// Makes `id`, which is below TW_MAX_BODIES, a new body, replacing any that has that id.
void tw_bodies_put(tw_bodies *bodies, uint32_t id, uint32_t kind, tw_body_state state);
void tw_bodies_remove(tw_bodies *bodies, uint32_t id);

void tw_bodies_set_held(tw_bodies *bodies, uint32_t id, bool is_held);
void tw_bodies_set_far(tw_bodies *bodies, uint32_t id, bool is_far);

// `point` is in the world. Does nothing to a body that is not dynamic.
void tw_bodies_apply_impulse(tw_bodies *bodies, uint32_t id, tw_vec3 impulse, tw_point point);

// Restoring replaces every body, and needs the kinds that were present when saving.
void tw_bodies_visit_state(tw_bodies *bodies, tw_state_stream *stream);

// For replication: all that one body's later steps depend on, besides its kind, as little-endian bytes.
size_t tw_bodies_get_export_size(const tw_bodies *bodies, uint32_t kind);
void tw_bodies_export(const tw_bodies *bodies, uint32_t id, uint8_t *bytes);
// Puts the body, coasting. Returns false and changes nothing if a number is out of range.
bool tw_bodies_import(tw_bodies *bodies, uint32_t id, uint32_t kind, const uint8_t *bytes);
// The state that importing would give it, and false if importing would fail.
[[nodiscard]] bool tw_bodies_decode_state(const tw_bodies *bodies, uint32_t kind, const uint8_t *bytes,
                                          tw_body_state *state);

static inline bool tw_bodies_is_alive(const tw_bodies *bodies, uint32_t id)
{
    return id < bodies->count && (bodies->flags[id] & TW_BODY_ALIVE);
}

static inline const tw_kind *tw_bodies_get_kind(const tw_bodies *bodies, uint32_t id)
{
    TW_ASSERT(id < bodies->count);
    return &bodies->kinds.items[bodies->kind[id]];
}

static inline tw_point tw_bodies_get_position(const tw_bodies *bodies, uint32_t id)
{
    TW_ASSERT(id < bodies->count);
    return (tw_point){bodies->x[id], bodies->y[id], bodies->z[id]};
}

static inline tw_body_state tw_bodies_get_state(const tw_bodies *bodies, uint32_t id)
{
    float *const *q = bodies->rotation, *const *v = bodies->velocity, *const *w = bodies->angular_velocity;
    return (tw_body_state){{tw_bodies_get_position(bodies, id), {q[0][id], q[1][id], q[2][id], q[3][id]}},
                           {v[0][id], v[1][id], v[2][id]},
                           {w[0][id], w[1][id], w[2][id]}};
}

// Call this for any change to a body that the waves alone would not have made. It ends coasting.
static inline void tw_bodies_disturb(tw_bodies *bodies, uint32_t id)
{
    bodies->flags[id] &= (uint8_t)~(TW_BODY_COASTING | TW_BODY_FAR);
    bodies->undisturbed_ticks[id] = 0;
}

static inline void tw_bodies_set_velocity(tw_bodies *bodies, uint32_t id, tw_vec3 velocity, tw_vec3 angular_velocity)
{
    TW_ASSERT(id < bodies->count);
    bodies->velocity[0][id] = velocity.x;
    bodies->velocity[1][id] = velocity.y;
    bodies->velocity[2][id] = velocity.z;
    bodies->angular_velocity[0][id] = angular_velocity.x;
    bodies->angular_velocity[1][id] = angular_velocity.y;
    bodies->angular_velocity[2][id] = angular_velocity.z;
    tw_bodies_disturb(bodies, id);
}

static inline void tw_bodies_set_state(tw_bodies *bodies, uint32_t id, tw_body_state state)
{
    tw_bodies_set_velocity(bodies, id, state.velocity, state.angular_velocity);
    bodies->x[id] = state.pose.position.x;
    bodies->y[id] = (float)state.pose.position.y;
    bodies->z[id] = state.pose.position.z;
    bodies->rotation[0][id] = state.pose.rotation.x;
    bodies->rotation[1][id] = state.pose.rotation.y;
    bodies->rotation[2][id] = state.pose.rotation.z;
    bodies->rotation[3][id] = state.pose.rotation.w;
}

// The velocity of the body's material at a point in the world.
static inline tw_vec3 tw_body_get_point_velocity(const tw_body_state *state, const tw_kind *kind, tw_point point)
{
    tw_vec3 arm = tw_offset(tw_to_world(state->pose, kind->centre_of_mass), point);
    return tw_add(state->velocity, tw_cross(state->angular_velocity, arm));
}
