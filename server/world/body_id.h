// Allocates indices in tw_bodies, and tells apart the bodies that have used one index.
#pragma once

#include "physics/bodies.h"

// A handle that is safe to keep. Zeroed, it refers to no body.
typedef struct {
    uint32_t index;      // in the columns of tw_bodies
    uint32_t generation; // the index's generation plus one
} tw_body_id;

// Zeroed but for `reserved_count`, it is empty.
typedef struct {
    uint32_t reserved_count; // lower indices are never reused, since traces and games know the scene's bodies by them
    uint32_t body_count;     // alive
    TW_ARRAY(uint32_t) generations; // by index: how many times it has been reused
    tw_id_array free_indices;
} tw_body_ids;

void tw_body_ids_clear(tw_body_ids *ids);
void tw_body_ids_visit_state(tw_body_ids *ids, tw_state_stream *stream, const tw_bodies *bodies);

// Returns the new body's index, or TW_NO_BODY if TW_MAX_BODIES are in use.
[[nodiscard]] uint32_t tw_body_ids_create_body(tw_body_ids *ids, tw_bodies *bodies, uint32_t kind, tw_body_state state);
// The body must be alive.
void tw_body_ids_destroy_body(tw_body_ids *ids, tw_bodies *bodies, uint32_t index);

// A zeroed id if no body is alive at `index`, which may be TW_NO_BODY.
static inline tw_body_id tw_body_ids_get(const tw_body_ids *ids, const tw_bodies *bodies, uint32_t index)
{
    return tw_bodies_is_alive(bodies, index) ? (tw_body_id){index, ids->generations.items[index] + 1} : (tw_body_id){};
}

static inline bool tw_body_ids_is_valid(const tw_body_ids *ids, const tw_bodies *bodies, tw_body_id id)
{
    return id.generation && tw_body_ids_get(ids, bodies, id.index).generation == id.generation;
}
