// The pairs of bodies that may touch. Each body has a box that is enlarged by some slack, and a pair exists while two
// boxes overlap. A tick in which no body leaves its box only checks that none has.
#pragma once

#include "collision/static_world.h"
#include "core/cpu.h"
#include "core/thread_pool.h"
#include "core/units.h"
#include "physics/bodies.h"
#include "world/dynamics/grid.h"

constexpr float TW_CONTACT_MARGIN = 0.005f; // m: shapes this close get a manifold even if they are not approaching
constexpr float TW_VERTICAL_SLACK = 2.0f;   // times the horizontal slack, since waves lift neighbours together

// The groups are solved in this order, each with its own pairs. To the dynamic group a `plane` body has infinite mass.
typedef enum {
    TW_GROUP_PLANAR,  // `plane` bodies against each other, scenery and the ground. They can only slide and yaw
    TW_GROUP_DYNAMIC, // dynamic bodies against everything
    TW_GROUP_COUNT
} tw_contact_group;

// What every phase of the dynamics reads.
typedef struct {
    const tw_bodies *bodies;
    const tw_static_world *static_world;
    tw_simd simd;
    tw_thread_pool *pool;
    tw_contact_group group; // for the phases after the broad phase
} tw_dynamics_context;

typedef struct {
    uint32_t a, b;      // `b` is the smaller body. `a` is TW_NO_BODY for the ground
    float max_distance; // between the origins, for a contact
    // Its manifolds from the last step: a range of one narrow-phase task's.
    uint32_t manifold_count, task, first_manifold;
} tw_body_pair;

typedef TW_ARRAY(tw_body_pair) tw_body_pair_array;

// Zeroed, it is empty.
typedef struct {
    tw_grid grid;
    tw_body_pair_array pairs[TW_GROUP_COUNT];

    // By body index.
    float *travel;          // m in this tick, before contacts
    uint32_t *kinds;        // the kind that the box was made for, plus one. 0 for a body that does not collide
    uint32_t *old_box_keys; // during a refit, the index in `old_boxes` plus one. Otherwise 0
    uint8_t *slack_shifts;  // how many times its slack is halved
    uint16_t *escape_masks; // one bit for each body that is leaving its box

    uint32_t revision; // of the bodies, when `kinds` was last updated
    bool needs_rescan; // `kinds` is out of date, whatever the revision
    tw_id_array refit_queue;
    TW_ARRAY(tw_proxy) old_boxes;
} tw_broad_phase;

void tw_broad_phase_clear(tw_broad_phase *broad);
void tw_broad_phase_update(tw_broad_phase *broad, const tw_dynamics_context *context);
void tw_broad_phase_visit_state(tw_broad_phase *broad, tw_state_stream *stream, uint32_t body_count);

// Recomputes the boxes and pairs of the bodies in `refit_queue`, and empties it.
void tw_broad_phase_refit(tw_broad_phase *broad, const tw_dynamics_context *context);

// Whether the body's box would still contain it at `position`.
static inline bool tw_broad_phase_contains(const tw_broad_phase *broad, uint32_t index, tw_point position)
{
    const tw_proxy *box = &broad->grid.proxies[index];
    return fabs(position.x - box->centre.x) <= box->slack && fabs(position.z - box->centre.z) <= box->slack &&
           fabs(position.y - box->centre.y) <= box->slack * TW_VERTICAL_SLACK;
}

static inline bool tw_body_can_collide(const tw_bodies *bodies, uint32_t index)
{
    return tw_bodies_is_alive(bodies, index) && !(bodies->flags[index] & TW_BODY_HELD) &&
           tw_kind_is_solid(tw_bodies_get_kind(bodies, index));
}

static inline bool tw_kind_is_planar(const tw_kind *kind)
{
    return kind->desc.mover == TW_MOVER_FREE && kind->desc.floating == TW_FLOAT_PLANE;
}

static inline bool tw_kind_blocks_planar(const tw_kind *kind)
{
    return tw_kind_is_planar(kind) || kind->desc.mover == TW_MOVER_FIXED;
}

// Writes `travel` and `escape_masks` for the indices in [first, end), which are multiples of TW_MAX_LANES.
TW_DECLARE_KERNEL(void, tw_find_escaping_bodies,
                  (tw_broad_phase * broad, const tw_bodies *bodies, uint32_t first, uint32_t end));
