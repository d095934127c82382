#include "world/body_id.h"

#include "core/assert.h"

void tw_body_ids_clear(tw_body_ids *ids)
{
    free(ids->generations.items);
    free(ids->free_indices.items);
    *ids = (tw_body_ids){};
}

uint32_t tw_body_ids_create_body(tw_body_ids *ids, tw_bodies *bodies, uint32_t kind, tw_body_state state)
{
    TW_ASSERT(kind < bodies->kinds.count && ids->generations.count == bodies->count);
    uint32_t index = ids->generations.count;
    if (ids->free_indices.count > 0) {
        index = ids->free_indices.items[--ids->free_indices.count];
        ids->generations.items[index] = (ids->generations.items[index] + 1) % UINT32_MAX; // an id's is never 0
    } else if (index < TW_MAX_BODIES) {
        TW_PUSH(ids->generations, 0);
    } else {
        return TW_NO_BODY;
    }
    ids->body_count++;
    tw_bodies_put(bodies, index, kind, state);
    return index;
}

void tw_body_ids_destroy_body(tw_body_ids *ids, tw_bodies *bodies, uint32_t index)
{
    TW_ASSERT(tw_bodies_is_alive(bodies, index));
    tw_bodies_remove(bodies, index);
    ids->body_count--;
    if (index >= ids->reserved_count)
        TW_PUSH(ids->free_indices, index);
}

void tw_body_ids_visit_state(tw_body_ids *ids, tw_state_stream *stream, const tw_bodies *bodies)
{
    TW_STATE_ARRAY(stream, ids->generations, bodies->count);
    TW_STATE_ARRAY(stream, ids->free_indices, bodies->count);
    tw_state_check(stream, ids->generations.count == bodies->count, "%u bodies have %u generations", bodies->count,
                   ids->generations.count);
    if (!tw_state_is_restoring(stream))
        return;
    uint32_t *free_counts = TW_NEW(uint32_t, bodies->count);
    TW_EACH (index, ids->free_indices)
        if (tw_state_check(stream, *index < bodies->count, "the free index %u has no body", *index))
            free_counts[*index]++;
    ids->body_count = 0;
    for (uint32_t index = 0; index < bodies->count; index++) {
        bool is_alive = tw_bodies_is_alive(bodies, index);
        tw_state_check(stream, free_counts[index] == (!is_alive && index >= ids->reserved_count),
                       "body %u disagrees with the free list", index);
        ids->body_count += is_alive;
    }
    free(free_counts);
}
