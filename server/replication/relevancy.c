#include "replication/relevancy.h"

#include <string.h>

static constexpr int QUERY_INTERVAL_TICKS = 60;
static constexpr int RESERVED_BODIES = 256;  // in a full set, for the player's body and what it touches
static constexpr int MAX_SPAWN_LOOKUPS = 16; // for more spawned bodies than this, a query is faster
static constexpr int RANKS = 32;             // a sort key is bucket x RANKS + the rank in the bucket
static constexpr int NEW_BODY_AGE_TICKS = 60;
static constexpr float FIRST_RING_RADIUS = 5.0f;     // m
static constexpr float MAX_APPROACH_DISTANCE = 8.0f; // m, that a body may come closer between two queries
static constexpr float EXIT_RADIUS_FACTOR = 1.1f;    // hysteresis

// The player's body and its deck are always relevant.
typedef struct {
    const tw_world *world;
    tw_point_xz centre;
    float radius;
    uint32_t own_id, deck_id;
} viewpoint;

void tw_relevancy_scratch_clear(tw_relevancy_scratch *scratch)
{
    free(scratch->candidate_ids.items);
    free(scratch->unsorted.items);
    free(scratch->distances.items);
    free(scratch->sort_keys.items);
    free(scratch->is_relevant.items);
}

static viewpoint get_viewpoint(const tw_client_state *client, const tw_world *world, const tw_interest_grid *grid)
{
    uint32_t deck_id = tw_movers_get_deck(world->movers, client->body);
    return (viewpoint){world, client->viewpoint, grid->radius, client->body, deck_id};
}

// To the body's bounding sphere, horizontally.
static inline float get_distance(const viewpoint *view, uint32_t id)
{
    const tw_bodies *bodies = &view->world->bodies;
    float dx = (float)(bodies->x[id] - view->centre.x), dz = (float)(bodies->z[id] - view->centre.z);
    return id == view->own_id || id == view->deck_id
               ? 0
               : sqrtf(dx * dx + dz * dz) - tw_bodies_get_kind(bodies, id)->shape.bounding_radius;
}

static inline unsigned get_ring(float distance)
{
    int32_t steps = (int32_t)(distance * (1 / FIRST_RING_RADIUS));
    steps = TW_MAX(0, TW_MIN(steps, 1 << (TW_RING_COUNT - 2)));
    return tw_get_bit_width(2 * (uint32_t)steps + 1) - 1;
}

static inline uint32_t make_key(uint32_t id, float distance)
{
    static constexpr unsigned LAST_RING_AT_LEVEL_0 = TW_RING_COUNT - TW_TOLERANCE_LEVELS;
    unsigned ring = get_ring(distance - MAX_APPROACH_DISTANCE);
    return tw_make_cache_key(id, TW_MAX(ring, LAST_RING_AT_LEVEL_0) - LAST_RING_AT_LEVEL_0);
}

static tw_relevant_body make_new_body(const viewpoint *view, uint32_t id, float distance)
{
    return (tw_relevant_body){.key = make_key(id, distance),
                              .timestamp = tw_make_record_timestamp(view->world->tick - NEW_BODY_AGE_TICKS),
                              .flags = TW_RELEVANT_NEW | TW_RELEVANT_PENDING};
}

static bool can_enter(const viewpoint *view, uint32_t id, float distance, uint32_t set_size)
{
    return tw_bodies_is_alive(&view->world->bodies, id) && distance <= view->radius &&
           set_size < (uint32_t)(TW_MAX_RELEVANT_BODIES - (distance > 0 ? RESERVED_BODIES : 0));
}

// Starts from each bucket's cursor, so that bodies of equal age keep their order.
static void copy_in_service_order(const tw_relevant_set *set, tw_relevant_body_array *output)
{
    output->count = 0;
    for (const tw_priority_bucket *bucket = set->buckets; bucket < set->buckets + TW_BUCKET_COUNT; bucket++) {
        if (!bucket->count)
            continue;
        const tw_relevant_body *first = set->bodies.items + bucket->start;
        uint32_t tail_count = bucket->count - bucket->cursor;
        memcpy(output->items + output->count, first + bucket->cursor, tail_count * sizeof *first);
        memcpy(output->items + output->count + tail_count, first, bucket->cursor * sizeof *first);
        output->count += bucket->count;
    }
}

// A separate loop, in which no branch depends on a cache miss.
static void measure_distances(viewpoint view, const tw_relevant_body *bodies, uint32_t count, float *restrict distances)
{
    for (uint32_t i = 0; i < count; i++)
        distances[i] = get_distance(&view, tw_get_cache_key_id(bodies[i].key));
}

// Marks distant bodies as leaving, restores those that have returned, and drops those whose removal is acknowledged.
static void update_existing_bodies(tw_client_state *client, const viewpoint *view, tw_relevancy_scratch *scratch)
{
    tw_relevant_body *bodies = scratch->unsorted.items;
    float *distances = scratch->distances.items;
    float exit_radius = view->radius * EXIT_RADIUS_FACTOR + MAX_APPROACH_DISTANCE;
    uint8_t *is_relevant = scratch->is_relevant.items;
    uint32_t count = 0;
    for (uint32_t i = 0, old_count = scratch->unsorted.count; i < old_count; i++) {
        tw_relevant_body *body = &bodies[i];
        uint32_t id = tw_get_cache_key_id(body->key);
        if (body->flags & (TW_RELEVANT_IN_FLIGHT | TW_RELEVANT_BASELINE_IN_FLIGHT))
            tw_update_ack_status(body, &client->acks);
        if (!(body->flags & TW_RELEVANT_LEAVING)) {
            if (distances[i] > exit_radius)
                body->flags = TW_RELEVANT_LEAVING | TW_RELEVANT_PENDING;
        } else if (can_enter(view, id, distances[i], 0)) {
            *body = make_new_body(view, id, distances[i]);
        } else if (body->flags == TW_RELEVANT_LEAVING) {
            TW_PUSH(client->relevant.dropped_ids, id);
            continue;
        }
        is_relevant[id] = 1;
        distances[count] = distances[i];
        bodies[count++] = *body;
    }
    scratch->unsorted.count = count;
}

static void add_candidates(tw_relevant_set *set, const viewpoint *view, tw_relevancy_scratch *scratch)
{
    uint8_t *is_relevant = scratch->is_relevant.items;
    TW_EACH (id, scratch->candidate_ids) {
        if (is_relevant[*id])
            continue;
        float distance = get_distance(view, *id);
        if (!can_enter(view, *id, distance, scratch->unsorted.count))
            continue;
        TW_PUSH(set->entered_ids, *id);
        is_relevant[*id] = 1;
        scratch->distances.items[scratch->unsorted.count] = distance;
        scratch->unsorted.items[scratch->unsorted.count++] = make_new_body(view, *id, distance);
    }
}

// A ring's bucket is ordered by age, oldest first, and the loading bucket by distance.
static void compute_sort_keys(tw_relevant_set *set, const tw_world *world, tw_relevancy_scratch *scratch)
{
    tw_relevant_body *bodies = scratch->unsorted.items;
    const float *distances = scratch->distances.items;
    const uint8_t *body_flags = world->bodies.flags;
    uint8_t *sort_keys = scratch->sort_keys.items;
    tw_tick tick = world->tick;
    uint32_t active_counts[TW_BUCKET_COUNT] = {};
    for (uint32_t i = 0, count = scratch->unsorted.count; i < count; i++) {
        tw_relevant_body *body = &bodies[i];
        uint32_t id = tw_get_cache_key_id(body->key);
        float distance = distances[i];
        unsigned flags = body->flags, is_coasting = (body_flags[id] & TW_BODY_COASTING) != 0;
        unsigned age = TW_MIN(tw_get_record_age(body, tick), 4 * (RANKS - 1));
        unsigned key = get_ring(distance) * RANKS + RANKS - 1 - age / 4;
        if (is_coasting & ((flags & TW_RELEVANT_NEW) != 0))
            key = TW_LOADING_BUCKET * RANKS + (unsigned)TW_MIN((int32_t)sqrtf(4 * TW_MAX(distance, 0.0f)), RANKS - 1);
        body->key = make_key(id, distance);
        body->timestamp = tw_make_record_timestamp(tick - age);
        active_counts[key / RANKS] += (unsigned)!is_coasting | (flags & TW_RELEVANT_PENDING);
        sort_keys[i] = (uint8_t)key;
    }
    for (int bucket = 0; bucket < TW_BUCKET_COUNT; bucket++)
        set->buckets[bucket].active_count = active_counts[bucket];
}

// A counting sort, which also resets `is_relevant`.
static void sort_into_buckets(tw_relevant_set *set, tw_relevancy_scratch *scratch)
{
    uint32_t starts[TW_BUCKET_COUNT * RANKS] = {}, total = 0, count = scratch->unsorted.count;
    const uint8_t *sort_keys = scratch->sort_keys.items;
    for (uint32_t i = 0; i < count; i++)
        starts[sort_keys[i]]++;
    for (size_t key = 0; key < TW_COUNT(starts); key++) {
        tw_priority_bucket *bucket = &set->buckets[key / RANKS];
        if (key % RANKS == 0)
            bucket->start = total;
        total += starts[key];
        starts[key] = total - starts[key];
        bucket->count = total - bucket->start;
        bucket->cursor = 0;
    }
    TW_RESERVE(set->bodies, count);
    set->bodies.count = count;
    const tw_relevant_body *unsorted = scratch->unsorted.items;
    tw_relevant_body *sorted = set->bodies.items;
    uint8_t *is_relevant = scratch->is_relevant.items;
    for (uint32_t i = 0; i < count; i++) {
        sorted[starts[sort_keys[i]]++] = unsorted[i];
        is_relevant[tw_get_cache_key_id(unsorted[i].key)] = 0;
    }
}

void tw_relevancy_update(tw_client_state *client, const tw_replication_cache *cache, const tw_interest_grid *grid,
                         tw_relevancy_scratch *scratch)
{
    tw_relevant_set *set = &client->relevant;
    if (!set->needs_query)
        return;
    const tw_world *world = cache->world;
    const viewpoint view = get_viewpoint(client, world, grid);
    tw_interest_grid_query(grid, view.centre, &scratch->candidate_ids);
    TW_PUSH(scratch->candidate_ids, view.own_id);
    if (view.deck_id != TW_NO_BODY && !tw_is_scenery(world->scene, view.deck_id))
        TW_PUSH(scratch->candidate_ids, view.deck_id);
    size_t max_count = set->bodies.count + scratch->candidate_ids.count;
    TW_RESERVE(scratch->unsorted, max_count);
    TW_RESERVE(scratch->distances, max_count);
    TW_RESERVE(scratch->sort_keys, max_count);
    if (scratch->is_relevant.count < cache->capacity) {
        scratch->is_relevant.items = tw_resize(scratch->is_relevant.items, 0, cache->capacity, 1);
        scratch->is_relevant.count = cache->capacity;
    }

    copy_in_service_order(set, &scratch->unsorted);
    measure_distances(view, scratch->unsorted.items, scratch->unsorted.count, scratch->distances.items);
    update_existing_bodies(client, &view, scratch);
    add_candidates(set, &view, scratch);
    compute_sort_keys(set, world, scratch);
    sort_into_buckets(set, scratch);

    set->needs_query = false;
    set->query_viewpoint = view.centre;
    set->query_sequence = client->acks.next;
    // The player's number staggers the queries across ticks.
    set->next_query_tick = world->tick + QUERY_INTERVAL_TICKS - (world->tick + client->player) % QUERY_INTERVAL_TICKS;
}

tw_relevant_body *tw_relevancy_find_body(const tw_relevant_set *set, uint32_t id)
{
    TW_EACH (body, set->bodies)
        if (tw_get_cache_key_id(body->key) == id)
            return body;
    return nullptr;
}

// Each later bucket shifts by moving its first body to its end.
static void insert_body(tw_relevant_set *set, tw_relevant_body body, unsigned ring)
{
    TW_PUSH(set->bodies, body);
    tw_priority_bucket *bucket = &set->buckets[TW_BUCKET_COUNT - 1];
    for (; bucket > &set->buckets[ring]; bucket--) {
        set->bodies.items[bucket->start + bucket->count] = set->bodies.items[bucket->start];
        bucket->start++;
        bucket->cursor -= bucket->cursor > 0;
    }
    set->bodies.items[bucket->start + bucket->count++] = body;
    bucket->active_count++;
}

// A spawned body must not wait for the next query. Returns false if there are too many to add individually.
static bool add_spawned_bodies(tw_client_state *client, tw_replication_cache *cache, const tw_interest_grid *grid)
{
    tw_relevant_set *set = &client->relevant;
    const viewpoint view = get_viewpoint(client, cache->world, grid);
    int lookup_count = 0;
    for (size_t i = 0; i < TW_COUNT(cache->spawned_ids); i++) {
        TW_EACH (id, cache->spawned_ids[i]) {
            float distance = get_distance(&view, *id);
            if (!can_enter(&view, *id, distance, set->bodies.count) || tw_is_scenery(cache->world->scene, *id))
                continue;
            if (++lookup_count > MAX_SPAWN_LOOKUPS)
                return false;
            tw_relevant_body *body = tw_relevancy_find_body(set, *id);
            if (!body) {
                tw_replication_cache_watch(cache, *id);
                insert_body(set, make_new_body(&view, *id, distance), get_ring(distance));
            } else if (body->flags & TW_RELEVANT_LEAVING) {
                *body = make_new_body(&view, *id, distance);
            } else {
                body->key = make_key(*id, distance);
            }
        }
    }
    return true;
}

static void commit_watches(tw_relevant_set *set, tw_replication_cache *cache)
{
    TW_EACH (id, set->entered_ids)
        tw_replication_cache_watch(cache, *id);
    TW_EACH (id, set->dropped_ids)
        tw_replication_cache_unwatch(cache, *id);
    set->entered_ids.count = set->dropped_ids.count = 0;
}

void tw_relevancy_prepare(tw_client_state *client, tw_replication_cache *cache, tw_interest_grid *grid,
                          tw_relevancy_scratch *scratch)
{
    tw_relevant_set *set = &client->relevant;
    commit_watches(set, cache);
    double dx = client->viewpoint.x - set->query_viewpoint.x, dz = client->viewpoint.z - set->query_viewpoint.z;
    set->needs_query = !add_spawned_bodies(client, cache, grid) || cache->world->tick >= set->next_query_tick ||
                       dx * dx + dz * dz > MAX_APPROACH_DISTANCE * MAX_APPROACH_DISTANCE ||
                       (uint16_t)(client->acks.next - set->query_sequence) > TW_MAX_UNCHECKED_PACKETS;
    if (set->needs_query)
        tw_interest_grid_update(grid, cache->world);
    if (!set->next_query_tick) { // so that the first snapshot is not empty
        tw_relevancy_update(client, cache, grid, scratch);
        commit_watches(set, cache);
    }
}

void tw_relevancy_release(tw_relevant_set *set, tw_replication_cache *cache)
{
    commit_watches(set, cache);
    TW_EACH (body, set->bodies)
        tw_replication_cache_unwatch(cache, tw_get_cache_key_id(body->key));
}

void tw_relevancy_find_splashes(const tw_world *world, tw_splash_interest_area *interest, tw_point_xz centre,
                                tw_splash_array *splashes)
{
    const tw_splash_history *history = tw_world_get_splash_history(world);
    const tw_splash_interest_area previous = *interest;
    bool has_moved = !previous.is_set || !(fabs(centre.x - previous.centre.x) <= TW_SPLASH_INTEREST_STEP &&
                                           fabs(centre.z - previous.centre.z) <= TW_SPLASH_INTEREST_STEP);
    *interest = (tw_splash_interest_area){true, history->tick, has_moved ? centre : previous.centre};

    uint32_t count = history->splashes.count, first_new = previous.is_set ? count : 0;
    while (first_new > 0 && history->splashes.items[first_new - 1].tick > previous.tick)
        first_new--;
    if (has_moved)
        TW_SELECT_KERNEL(world->simd, tw_filter_splashes)(history, 0, first_new, interest, &previous, splashes);
    TW_SELECT_KERNEL(world->simd, tw_filter_splashes)(history, first_new, count, interest, nullptr, splashes);
}
