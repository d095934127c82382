#include "replication/snapshot_builder.h"

#include <string.h>

#include "core/assert.h"
#include "core/random.h"

// Sizes on the wire, in bytes.
static constexpr int FULL_PACKET = TW_MAX_SNAPSHOT_BYTES + TW_PACKET_OVERHEAD_BYTES;
static constexpr int PAYLOAD_OVERHEAD = 1 + 2 * 3; // `hold` and the headers of two bins
static constexpr int LATER_PACKET_OVERHEAD = TW_PACKET_OVERHEAD_BYTES + 20 + PAYLOAD_OVERHEAD;
static constexpr int REMOVAL_BYTES = 3;
static constexpr int TYPICAL_MOTION_BYTES = 22;
static constexpr int MAX_BUCKET_CREDIT = 1024;

static constexpr int BUDGET_USE_PERCENT = 96;
static constexpr uint32_t FIRST_BATCH = 8; // a bucket with little credit stops early, so batches start small and double
static constexpr uint32_t MAX_BATCH = 64;
static constexpr int LAST_REPEATED_RING = 3;
static constexpr int REPEAT_TICKS = 3 * TW_SNAPSHOT_TICKS;
static constexpr int MAX_SLOW_BODY_DELAY_TICKS = 24; // when over budget
static constexpr int IDLE_OWN_STATE_INTERVAL = 4;    // snapshots
static constexpr int MIN_FULL_RATE_BUDGET = 64000;   // bit/s, below which the own state is always sent at the idle rate
static constexpr int WITNESS_INTERVAL = 10;          // snapshots
static constexpr float WITNESS_RADIUS = 20.0f;       // m

// The priority queue visits every bucket in each of these rounds.
enum { ROUND_NEAREST_FIRST, ROUND_OWN_CREDIT, ROUND_REMAINDER, ROUND_COUNT };

// Serves one client's priority buckets for one snapshot. Within a bucket it is round-robin, so the work is proportional
// to the bytes sent, however far behind the client is.
typedef struct {
    tw_relevant_set *set;
    const tw_replication_cache *cache;
    const tw_ack_window *acks;
    bool is_over_budget; // as of the last snapshot, so slow bodies may be deferred
    bool repeats;        // there is recent loss and spare budget, so nearby records are sent more than once

    uint32_t unvisited_counts[TW_BUCKET_COUNT];
    int32_t spare_credit; // bytes beyond the buckets' own
    uint8_t smallest_first[TW_BUCKET_COUNT];
    int step, round, bucket;
    size_t deferred_size; // of the record that did not fit, or 0
    uint32_t motion_count, exact_count;
} priority_queue;

// Each ring first gets enough to keep its bodies less than a second old, if the budget allows. Of the rest, a body gets
// half as much as one in the previous ring. A part is not allocated, so that the nearest bodies are always fresh.
static void compute_bucket_shares(const tw_priority_bucket *buckets, size_t mean_bytes, float shares[TW_BUCKET_COUNT])
{
    static constexpr int WAKING_BODIES = 10;   // that may stop coasting before the next relevancy query
    static constexpr int CYCLE_SNAPSHOTS = 13; // in which a ring's minimum share sends each of its bodies
    static constexpr float ALLOCATED_SHARE = 0.92f;
    static constexpr float LOADING_SHARE = 0.25f;
    static constexpr float MAX_UNIFORM_SHARE = 0.88f; // of the rings' total
    float counts[TW_RING_COUNT], total = 0, weighted_total = 0;
    for (int ring = 0; ring < TW_RING_COUNT; ring++) {
        counts[ring] = buckets[ring].count ? (float)(buckets[ring].active_count + WAKING_BODIES) : 0;
        total += counts[ring];
        weighted_total += counts[ring] / (float)(1 << ring);
    }
    shares[TW_LOADING_BUCKET] = LOADING_SHARE * (float)(buckets[TW_LOADING_BUCKET].count > 0);
    float rings = ALLOCATED_SHARE - shares[TW_LOADING_BUCKET];
    float uniform =
        TW_MIN(MAX_UNIFORM_SHARE * rings, total * TYPICAL_MOTION_BYTES / CYCLE_SNAPSHOTS / (float)mean_bytes);
    for (int ring = 0; ring < TW_RING_COUNT; ring++)
        shares[ring] =
            total > 0 ? counts[ring] * (uniform / total + (rings - uniform) / weighted_total / (float)(1 << ring)) : 0;
}

// This snapshot has `bytes` for records, and the average one has `mean_bytes`.
static void allocate_bucket_budgets(priority_queue *queue, size_t bytes, size_t mean_bytes)
{
    tw_priority_bucket *buckets = queue->set->buckets;
    float shares[TW_BUCKET_COUNT];
    compute_bucket_shares(buckets, mean_bytes, shares);
    buckets[TW_LOADING_BUCKET].cursor = 0; // nearest first
    queue->spare_credit = (int32_t)bytes;
    for (int i = 0; i < TW_BUCKET_COUNT; i++) {
        buckets[i].credit = TW_MIN(buckets[i].credit, MAX_BUCKET_CREDIT) + (int32_t)ceilf(shares[i] * (float)bytes);
        queue->spare_credit -= TW_MAX(0, buckets[i].credit);
        queue->unvisited_counts[i] = buckets[i].count;
        // The last bucket to be served absorbs any shortfall, and the largest is affected least.
        uint8_t *order = queue->smallest_first;
        int rank = i;
        for (; rank && i < TW_RING_COUNT && buckets[order[rank - 1]].active_count > buckets[i].active_count; rank--)
            order[rank] = order[rank - 1];
        order[rank] = (uint8_t)i;
    }
}

static bool needs_baseline(const tw_relevant_body *body, const tw_cache_entry *entry)
{
    return !(body->flags & TW_RELEVANT_HAS_BASELINE) || body->baseline_revision != entry->baseline_revision;
}

// A retransmission comes too late to be displayed, but a copy in the next snapshots is in time.
static bool should_repeat(const priority_queue *queue, const tw_relevant_body *body, const tw_cache_entry *entry)
{
    return queue->repeats && queue->bucket <= LAST_REPEATED_RING && (body->flags & TW_RELEVANT_IN_FLIGHT) &&
           entry->state == TW_ENTRY_MOVING &&
           (uint16_t)(queue->cache->world->tick - entry->required_tick) < REPEAT_TICKS;
}

// A newer record cannot replace a lost one in which a rider started or stopped running.
static tw_span get_earlier_motion(const priority_queue *queue, uint32_t id)
{
    return queue->repeats && queue->bucket <= LAST_REPEATED_RING
               ? tw_replication_cache_get_earlier_motion(queue->cache, id)
               : (tw_span){};
}

// An upper bound for the records that `body` needs, or 0 if it needs none.
static size_t get_required_size(const priority_queue *queue, tw_relevant_body *body, bool is_stale)
{
    tw_update_ack_status(body, queue->acks);
    bool is_pending = body->flags & TW_RELEVANT_PENDING;
    if (body->flags & TW_RELEVANT_LEAVING)
        return is_pending ? REMOVAL_BYTES : 0;
    uint32_t id = tw_get_cache_key_id(body->key);
    const tw_cache_entry *entry = &queue->cache->entries[id];
    if ((!is_stale && !is_pending && !should_repeat(queue, body, entry)) || entry->state == TW_ENTRY_UNWATCHED)
        return 0;
    if (entry->state == TW_ENTRY_REMOVED) {
        body->flags = TW_RELEVANT_LEAVING | TW_RELEVANT_PENDING;
        return REMOVAL_BYTES;
    }
    size_t size = entry->size + get_earlier_motion(queue, id).size;
    if (needs_baseline(body, entry))
        return size + entry->baseline_size;
    bool can_defer = queue->is_over_budget && entry->is_slow && !is_pending &&
                     tw_get_record_age(body, queue->cache->world->tick) < MAX_SLOW_BODY_DELAY_TICKS;
    return can_defer ? 0 : size;
}

// Returns the end of the output. Copying a fixed size is much faster, so the caller reserves space beyond the end.
static uint8_t *write_records(priority_queue *queue, tw_relevant_body *body, uint8_t packet, uint8_t *output)
{
    const tw_replication_cache *cache = queue->cache;
    uint32_t id = tw_get_cache_key_id(body->key);
    const tw_cache_entry *entry = &cache->entries[id];
    body->flags = (uint8_t)((body->flags & ~TW_RELEVANT_PENDING) | TW_RELEVANT_IN_FLIGHT);
    body->packet = packet;
    if (body->flags & TW_RELEVANT_LEAVING) {
        tw_bits bits = tw_bits_begin_write(output, REMOVAL_BYTES);
        tw_code_record(&bits, &(tw_record){.type = TW_RECORD_REMOVAL, .id = id}, 0);
        return output + bits.offset;
    }
    if (needs_baseline(body, entry)) {
        if (body->baseline_revision != entry->baseline_revision || !(body->flags & TW_RELEVANT_BASELINE_IN_FLIGHT))
            body->baseline_packet = packet;
        body->flags = (uint8_t)((body->flags & ~TW_RELEVANT_HAS_BASELINE) | TW_RELEVANT_BASELINE_IN_FLIGHT);
        body->baseline_revision = entry->baseline_revision;
        memcpy(output, cache->baselines[id], sizeof *cache->baselines);
        output += entry->baseline_size;
    }
    body->sent_revision = entry->revision;
    if (entry->state == TW_ENTRY_COASTING) {
        queue->exact_count++;
        body->timestamp = tw_make_record_timestamp(cache->world->tick);
        return output + tw_replication_cache_write_exact(cache, id, output);
    }
    queue->motion_count++;
    body->timestamp = tw_make_record_timestamp(entry->motion_tick);
    tw_span earlier = get_earlier_motion(queue, id);
    if (earlier.size)
        memcpy(output, earlier.data, earlier.size);
    memcpy(output + earlier.size, entry->motion, sizeof entry->motion);
    return output + earlier.size + entry->size;
}

typedef struct {
    uint32_t count;
    uint8_t indices[MAX_BATCH], is_stale[MAX_BATCH];
} candidate_batch;

// Most bodies are coasting and need no record, so this filter has no branches.
static inline void find_candidates(candidate_batch *batch, const tw_relevant_body *bodies, uint32_t body_count,
                                   const tw_replication_cache *cache)
{
    uint32_t count = 0;
    tw_prefetch(bodies + body_count, 2 * body_count * sizeof *bodies);
    for (uint32_t i = 0; i < body_count; i++) {
        unsigned is_stale = tw_is_sequence_after(cache->required_revisions[bodies[i].key], bodies[i].sent_revision);
        batch->indices[count] = (uint8_t)i;
        batch->is_stale[count] = (uint8_t)is_stale;
        count += is_stale | ((bodies[i].flags & TW_RELEVANT_UNSETTLED) != 0);
    }
    batch->count = count;
    for (uint32_t i = 0; i < count; i++) {
        const tw_relevant_body *body = &bodies[batch->indices[i]];
        tw_prefetch(&cache->entries[tw_get_cache_key_id(body->key)], sizeof(tw_cache_entry));
        if (!(body->flags & TW_RELEVANT_HAS_BASELINE))
            __builtin_prefetch(cache->baselines[tw_get_cache_key_id(body->key)]);
    }
}

// Stops when every body has been visited, `credit` is spent, or a record does not fit before `end`.
static uint8_t *serve_bucket(priority_queue *queue, int32_t *credit, uint8_t packet, uint8_t *output,
                             const uint8_t *end)
{
    tw_priority_bucket *bucket = &queue->set->buckets[queue->bucket];
    uint32_t unvisited = queue->unvisited_counts[queue->bucket];
    // A ring's share assumes motions, and an occasional exact record must not delay the bodies behind it.
    size_t max_charge =
        queue->round == ROUND_OWN_CREDIT && queue->bucket != TW_LOADING_BUCKET ? 2 * TYPICAL_MOTION_BYTES : SIZE_MAX;
    for (uint32_t max = FIRST_BATCH; unvisited && *credit > 0 && !queue->deferred_size;
         max = TW_MIN(2 * max, MAX_BATCH)) {
        tw_relevant_body *bodies = queue->set->bodies.items + bucket->start + bucket->cursor;
        uint32_t visited = TW_MIN(TW_MIN(unvisited, bucket->count - bucket->cursor), max);
        candidate_batch batch;
        find_candidates(&batch, bodies, visited, queue->cache);
        for (uint32_t i = 0; i < batch.count; i++) {
            tw_relevant_body *body = &bodies[batch.indices[i]];
            size_t size = get_required_size(queue, body, batch.is_stale[i]);
            if (!size)
                continue;
            if (*credit <= 0 || size > (size_t)(end - output)) {
                queue->deferred_size = *credit > 0 ? size : 0;
                visited = batch.indices[i];
                break;
            }
            output = write_records(queue, body, packet, output);
            *credit -= (int32_t)TW_MIN(size, max_charge);
        }
        unvisited -= visited;
        bucket->cursor = bucket->cursor + visited < bucket->count ? bucket->cursor + visited : 0;
    }
    queue->unvisited_counts[queue->bucket] = unvisited;
    if (!unvisited) {
        queue->spare_credit += TW_MAX(0, bucket->credit);
        bucket->credit = 0;
    }
    return output;
}

// Replaces `records`, until one does not fit in `max_bytes`. The call for the next packet continues from there.
static void serve_buckets(priority_queue *queue, uint8_t packet, size_t max_bytes, tw_bytes *records)
{
    TW_RESERVE(*records, max_bytes + TW_MAX_BASELINE_BYTES + TW_MAX_MOTION_BYTES);
    uint8_t *output = records->items, *end = output + max_bytes;
    queue->deferred_size = 0;
    for (; queue->step < ROUND_COUNT * TW_BUCKET_COUNT; queue->step++) {
        int rank = queue->step % TW_BUCKET_COUNT;
        queue->round = queue->step / TW_BUCKET_COUNT;
        queue->bucket = queue->round == ROUND_OWN_CREDIT ? queue->smallest_first[rank] : rank;
        int32_t unlimited = INT32_MAX;
        int32_t *credit = queue->round == ROUND_NEAREST_FIRST ? &queue->spare_credit
                          : queue->round == ROUND_OWN_CREDIT  ? &queue->set->buckets[queue->bucket].credit
                                                              : &unlimited;
        output = serve_bucket(queue, credit, packet, output, end);
        if (queue->deferred_size)
            break;
    }
    records->count = (uint32_t)(output - records->items);
}

// One snapshot, while it is split into packets.
typedef struct {
    tw_snapshot_builder *builder;
    tw_client_state *client;
    tw_snapshot_header header;
    priority_queue queue;
    size_t mean_bytes;                 // of a snapshot, on this budget
    size_t remaining_bytes;            // on the wire
    size_t splash_bytes, repeat_bytes; // how many of those unsent and repeated splashes may use
} pending_snapshot;

static size_t saturating_sub(size_t a, size_t b)
{
    return a > b ? a - b : 0;
}

// Splashes have priority. Over budget, unsent ones leave a quarter for bodies, and repeats leave half of the rest.
static void allocate_budget(pending_snapshot *snapshot, size_t overhead)
{
    const tw_splash_queue *splashes = &snapshot->client->splashes;
    bool is_over_budget = snapshot->client->is_over_budget;
    // A packet costs the server far more than its bytes do, so a client with a backlog is sent only full ones.
    if (is_over_budget && snapshot->remaining_bytes > FULL_PACKET && splashes->unsent_bytes < FULL_PACKET / 2)
        snapshot->remaining_bytes -= snapshot->remaining_bytes % FULL_PACKET;
    size_t later_packets = saturating_sub(snapshot->remaining_bytes, 1) / FULL_PACKET;
    size_t bytes = saturating_sub(snapshot->remaining_bytes, overhead + later_packets * LATER_PACKET_OVERHEAD);
    snapshot->splash_bytes = TW_MIN(splashes->unsent_bytes, is_over_budget ? bytes - bytes / 4 : bytes);
    bytes -= snapshot->splash_bytes;
    overhead += snapshot->splash_bytes;
    size_t max_repeat_bytes = TW_MIN(saturating_sub(FULL_PACKET, overhead), is_over_budget ? bytes / 2 : bytes);
    snapshot->repeat_bytes = TW_MIN(splashes->repeat_bytes, max_repeat_bytes);
    allocate_bucket_budgets(&snapshot->queue, bytes - snapshot->repeat_bytes,
                            saturating_sub(snapshot->mean_bytes, overhead + snapshot->repeat_bytes) + 1);
}

// The client's view waits for a burst of splashes rather than display incorrect water, up to TW_MAX_HOLD_TICKS.
static uint8_t get_hold_ticks(const pending_snapshot *snapshot, bool has_all_splashes)
{
    unsigned lag = tw_splash_queue_get_lag(&snapshot->client->splashes, snapshot->header.tick);
    if (lag > TW_SNAPSHOT_TICKS && lag <= TW_MAX_HOLD_TICKS)
        return (uint8_t)lag;
    return snapshot->header.is_first && has_all_splashes ? 0 : TW_SNAPSHOT_TICKS;
}

static void send_packet(pending_snapshot *snapshot)
{
    tw_snapshot_builder *builder = snapshot->builder;
    tw_client_state *client = snapshot->client;
    snapshot->header.sequence = tw_ack_window_add_packet(&client->acks, (uint8_t)client->snapshot_count);
    uint8_t packet = (uint8_t)snapshot->header.sequence;
    tw_codec codec = tw_begin_message(&builder->packet, TW_MESSAGE_SNAPSHOT);
    tw_code_snapshot_header(&codec, &snapshot->header);
    size_t overhead = builder->packet.count + PAYLOAD_OVERHEAD + TW_PACKET_OVERHEAD_BYTES;
    if (snapshot->header.is_first)
        allocate_budget(snapshot, overhead);

    size_t capacity = saturating_sub(TW_MIN(snapshot->remaining_bytes, FULL_PACKET), overhead);
    size_t queued_bytes = client->splashes.unsent_bytes + client->splashes.repeat_bytes;
    tw_bytes *splashes = &builder->splash_bytes;
    splashes->count = 0;
    builder->splash_count +=
        tw_splash_queue_write_unsent(&client->splashes, packet, TW_MIN(capacity, snapshot->splash_bytes), splashes);
    snapshot->splash_bytes -= splashes->count;
    builder->splash_count += tw_splash_queue_write_repeats(
        &client->splashes, packet, TW_MIN(capacity - splashes->count, snapshot->repeat_bytes), splashes);
    snapshot->repeat_bytes = 0;
    serve_buckets(&snapshot->queue, packet, capacity - splashes->count, &builder->record_bytes);

    tw_snapshot_payload payload = {get_hold_ticks(snapshot, splashes->count == queued_bytes),
                                   tw_span_from_bytes(*splashes), tw_span_from_bytes(builder->record_bytes)};
    tw_code_snapshot_payload(&codec, &payload);
    TW_ASSERT(builder->packet.count <= TW_MAX_SNAPSHOT_BYTES);
    builder->send(builder->context, client->player, tw_span_from_bytes(builder->packet));
    snapshot->remaining_bytes =
        saturating_sub(snapshot->remaining_bytes, builder->packet.count + TW_PACKET_OVERHEAD_BYTES);
    snapshot->header.is_first = false;
}

static bool needs_another_packet(const pending_snapshot *snapshot)
{
    size_t unsent = snapshot->client->splashes.unsent_bytes, deferred = snapshot->queue.deferred_size;
    if (unsent && snapshot->splash_bytes >= TW_MIN(unsent, TW_MAX_SPLASH_BYTES))
        return snapshot->remaining_bytes >= LATER_PACKET_OVERHEAD + TW_MAX_SPLASH_BYTES;
    size_t min_bytes = snapshot->client->is_over_budget ? FULL_PACKET / 2 : 0;
    return deferred && snapshot->remaining_bytes >= TW_MAX(LATER_PACKET_OVERHEAD + deferred, min_bytes);
}

static void queue_splashes(tw_snapshot_builder *builder, const tw_world *world, tw_client_state *client)
{
    builder->new_splashes.count = 0;
    tw_relevancy_find_splashes(world, &client->splash_interest, client->viewpoint, &builder->new_splashes);
    TW_EACH (splash, builder->new_splashes)
        tw_splash_queue_add(&client->splashes, *splash,
                            !client->has_begun                               ? TW_SPLASH_IS_HISTORY
                            : splash->tick + TW_SNAPSHOT_TICKS > world->tick ? TW_SPLASH_IS_FRESH
                                                                             : TW_SPLASH_IS_OLD);
    tw_splash_queue_update(&client->splashes, &client->acks, world->tick);
}

// The water and the player's own body must be correct in the first frame. Other bodies may follow.
static bool has_loaded(const tw_client_state *client, size_t mean_bytes)
{
    static constexpr int SPLASH_TIMEOUT = 5 * TW_SNAPSHOTS_PER_SECOND;
    static constexpr int BODY_TIMEOUT = TW_SNAPSHOTS_PER_SECOND / 2;
    bool has_everything = !client->is_over_budget && client->acks.oldest == client->acks.next;
    const tw_relevant_body *own = tw_relevancy_find_body(&client->relevant, client->body);
    return client->has_begun && !client->splashes.history_count && own && !(own->flags & TW_RELEVANT_NEW) &&
           (client->splashes.unsent_bytes <= mean_bytes / 2 || client->snapshot_count >= SPLASH_TIMEOUT) &&
           (has_everything || client->snapshot_count >= BODY_TIMEOUT);
}

static tw_witness_samples sample_world(const tw_client_state *client, const tw_replication_cache *cache)
{
    const tw_world *world = cache->world;
    const tw_relevant_body_array *bodies = &client->relevant.bodies;
    tw_random random = {world->tick * TW_MAX_PLAYERS + client->player};
    tw_witness_samples samples = {.water_count = TW_WITNESS_SAMPLES};
    for (uint32_t i = 0; i < TW_WITNESS_SAMPLES; i++) {
        float radius = WITNESS_RADIUS / (float)(1 << i);
        tw_point point = {client->viewpoint.x, 0, client->viewpoint.z};
        samples.water[i].x = point.x += tw_random_between(&random, -radius, radius);
        samples.water[i].z = point.z += tw_random_between(&random, -radius, radius);
        samples.water[i].height = tw_world_sample_water(world, point).height;

        const tw_relevant_body *body = &bodies->items[tw_random_below(&random, bodies->count)];
        uint32_t id = tw_get_cache_key_id(body->key);
        if (id == client->body || (body->flags & (TW_RELEVANT_NEW | TW_RELEVANT_LEAVING)))
            continue;
        bool is_exact = cache->entries[id].state == TW_ENTRY_COASTING &&
                        body->sent_revision == cache->entries[id].revision && !(body->flags & TW_RELEVANT_UNSETTLED);
        samples.bodies[samples.body_count++] = (typeof(*samples.bodies)){
            id, is_exact,
            is_exact ? tw_bodies_get_position(&world->bodies, id) : tw_world_get_body_pose(world, id).position};
    }
    return samples;
}

// `own_state` backs the header's `own`.
static void fill_header(tw_snapshot_header *header, const tw_replication *replication, const tw_client_state *client,
                        uint8_t own_state[TW_MAX_AVATAR_BYTES])
{
    const tw_world *world = replication->cache.world;
    header->stream = client->stream;
    header->tick = world->tick;
    header->weather = replication->weather_revision;
    header->is_loaded = client->is_loaded;
    header->is_first = true;
    header->echo = client->inputs.sequence;
    header->echo_age = (uint8_t)TW_MIN(world->tick - client->inputs.receive_tick, UINT8_MAX);
    header->tick_time = replication->tick_time;
    header->focus = client->focus;
    header->own_position = tw_bodies_get_position(&world->bodies, client->body);
    // Prediction is rarely wrong for an idle player.
    bool is_active = !client->is_loaded || world->tick - client->active_tick < TW_TICKS_PER_SECOND;
    if ((is_active && replication->budget >= MIN_FULL_RATE_BUDGET) ||
        client->snapshot_count % IDLE_OWN_STATE_INTERVAL == 0) {
        const tw_avatar *avatar = tw_movers_get_avatar(world->movers, client->body);
        header->own = (tw_span){own_state, avatar ? tw_avatar_export(avatar, own_state) : 0};
    }
    header->has_witness_samples =
        client->is_witness && client->is_loaded && client->snapshot_count % WITNESS_INTERVAL == 1;
    if (header->has_witness_samples)
        header->witness_samples = sample_world(client, &replication->cache);
}

void tw_snapshot_build(tw_snapshot_builder *builder, const tw_replication *replication, tw_client_state *client)
{
    TW_ASSERT(client->relevant.next_query_tick); // it has been prepared
    pending_snapshot snapshot = {.builder = builder,
                                 .client = client,
                                 .queue = {&client->relevant, &replication->cache, &client->acks,
                                           client->is_over_budget,
                                           .repeats = client->acks.recent_loss && !client->is_over_budget},
                                 .mean_bytes = replication->budget / 8 / TW_SNAPSHOTS_PER_SECOND,
                                 .remaining_bytes = client->allowance};
    queue_splashes(builder, replication->cache.world, client);
    tw_relevancy_update(client, &replication->cache, &replication->grid, &builder->scratch);
    client->is_loaded = client->is_loaded || has_loaded(client, snapshot.mean_bytes);
    uint8_t own_state[TW_MAX_AVATAR_BYTES];
    fill_header(&snapshot.header, replication, client, own_state);
    do
        send_packet(&snapshot);
    while (needs_another_packet(&snapshot));

    client->is_over_budget = snapshot.queue.deferred_size;
    client->has_begun = true;
    client->snapshot_count++;
    builder->snapshot_count++;
    builder->over_budget_count += client->is_over_budget || client->splashes.unsent_bytes;
    builder->motion_count += snapshot.queue.motion_count;
    builder->exact_count += snapshot.queue.exact_count;
}

void tw_snapshot_prefetch(const tw_client_state *client)
{
    static constexpr int SPLASH_COUNT = 16;
    const tw_relevant_set *set = &client->relevant;
    tw_prefetch(client->splashes.splashes.items, SPLASH_COUNT * sizeof(tw_queued_splash));
    for (const tw_priority_bucket *bucket = set->buckets; bucket < set->buckets + TW_BUCKET_COUNT; bucket++)
        if (bucket->count)
            tw_prefetch(&set->bodies.items[bucket->start + bucket->cursor], 2 * FIRST_BATCH * sizeof(tw_relevant_body));
}

void tw_snapshot_builder_clear(tw_snapshot_builder *builder)
{
    tw_relevancy_scratch_clear(&builder->scratch);
    free(builder->new_splashes.items);
    free(builder->packet.items);
    free(builder->splash_bytes.items);
    free(builder->record_bytes.items);
}

void tw_replication_set_world(tw_replication *replication, const tw_world *world, const tw_game_state *game_state)
{
    tw_replication_cache_clear(&replication->cache);
    replication->cache = (tw_replication_cache){.world = world, .game_state = game_state};
    tw_replication_cache_update(&replication->cache);
    replication->grid.expiry_tick = 0;
}

void tw_replication_clear(tw_replication *replication)
{
    tw_replication_cache_clear(&replication->cache);
    tw_interest_grid_clear(&replication->grid);
    tw_relevancy_scratch_clear(&replication->scratch);
}

void tw_replication_update(tw_replication *replication)
{
    tw_replication_cache *cache = &replication->cache;
    // Over budget a body waits a long time to be sent, and a motion is accurate only soon after it was encoded.
    cache->refreshes_eagerly = replication->over_budget_ticks && !replication->is_busy;
    replication->over_budget_ticks -= replication->over_budget_ticks > 0;
    tw_replication_cache_update(cache);
    if (cache->spawned_ids[cache->world->tick % TW_SNAPSHOT_TICKS].count)
        replication->grid.expiry_tick = 0;
}

// A token bucket. It holds about one packet of unused credit, and its rate is lower by that much, so that no second
// exceeds the budget, even one that contains an extra snapshot.
static void update_credit(tw_client_state *client, uint32_t budget, uint64_t bytes_sent)
{
    int64_t per_second = budget / 8 * BUDGET_USE_PERCENT / 100, burst = TW_MIN(FULL_PACKET, per_second / 8);
    int64_t refill = (per_second - burst) / TW_SNAPSHOTS_PER_SECOND;
    int64_t credit = refill + (client->has_begun ? client->credit - (int64_t)(bytes_sent - client->bytes_sent) : 0);
    client->credit = (int32_t)TW_MAX(-per_second, TW_MIN(credit, refill + burst));
    client->bytes_sent = bytes_sent;
    // On the lowest budgets an exact record is larger than the bucket, so a full bucket may be overdrawn.
    bool can_overdraw = credit >= refill + burst && client->is_over_budget;
    client->allowance = (uint32_t)TW_MAX(client->credit, can_overdraw ? FULL_PACKET : 0);
}

void tw_replication_prepare_client(tw_replication *replication, tw_client_state *client, uint64_t bytes_sent)
{
    const tw_bodies *bodies = &replication->cache.world->bodies;
    TW_ASSERT(client->inputs.has_received && tw_bodies_is_alive(bodies, client->body));
    client->viewpoint = client->focus.is_set ? (tw_point_xz){client->focus.x, client->focus.z}
                                             : (tw_point_xz){bodies->x[client->body], bodies->z[client->body]};
    tw_relevancy_prepare(client, &replication->cache, &replication->grid, &replication->scratch);
    update_credit(client, replication->budget, bytes_sent);
    if (client->is_over_budget)
        replication->over_budget_ticks = 2 * TW_SNAPSHOT_TICKS;
}
