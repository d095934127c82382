#include "replication/replication_cache.h"

#include <string.h>

#include "core/assert.h"

// Clients are guaranteed 2 cm and 2 degrees. These leave a margin for quantisation and for the snapshot interval.
static constexpr float POSITION_TOLERANCE = 0.014f;
static constexpr float RIDER_POSITION_TOLERANCE = 0.007f; // a rider's guarantee holds for every frame
static constexpr float ROTATION_TOLERANCE = 1.4f * (float)TW_RADIANS_PER_DEGREE;

static constexpr int HEARTBEAT_TICKS = 24; // a moving body requires a record at least this often
static constexpr int REFRESH_TICKS = 8;    // the maximum age of the record that a client is sent late
static constexpr int EAGER_REFRESH_TICKS = 2;
static constexpr int SLOW_BODY_TICKS = 12;
static constexpr int COASTING_TAG_CHECK_TICKS = 8;
// An exact record costs as much as a second of motions, so it is sent only after the body has coasted for this long.
static constexpr int SETTLE_TICKS = 45;
static constexpr int EXACT_HEADER_BYTES = 5;

// Distances from the anchor, in metres, that cause a new baseline. Below 8 m an offset takes 13 bits, and 32 m is the
// most that it can encode. A baseline must be acknowledged, so a recent one is kept for longer.
static constexpr double MAX_OFFSET = 7.9;
static constexpr double MAX_RECENT_OFFSET = 31;
static constexpr int RECENT_BASELINE_TICKS = 4 * TW_TICKS_PER_SECOND;
static constexpr float MAX_CONTINUOUS_STEP = 0.5f; // metres or radians in one tick. More is a teleport

// The fields that are read for every body on every tick.
typedef struct tw_body_tracker {
    uint16_t watcher_count, generation, epoch;
    bool is_alive, is_coasting, has_tag;
    uint8_t settle_ticks; // for which it has coasted while clients were sent motions
} body_tracker;

typedef struct tw_dead_reckoning {
    tw_baseline baseline;
    tw_tick baseline_tick;
    tw_pose previous_pose; // at the previous tick, in the baseline's frame
    tw_tick sent_ticks[TW_TOLERANCE_LEVELS];
    tw_body_state sent_states[TW_TOLERANCE_LEVELS]; // decoded from the last record that each level required
} dead_reckoning;

// A rider's recent entries, by revision.
typedef struct tw_record_history {
    tw_cache_entry entries[TW_SNAPSHOT_TICKS + 1];
} record_history;

void tw_replication_cache_clear(tw_replication_cache *cache)
{
    for (uint32_t id = 0; id < cache->capacity; id++)
        free(cache->histories[id]);
    free((void *)cache->histories);
    free(cache->entries);
    free(cache->baselines);
    free(cache->required_revisions);
    free(cache->changed_ids.items);
    free(cache->trackers);
    free(cache->dead_reckoning);
    for (size_t i = 0; i < TW_COUNT(cache->spawned_ids); i++)
        free(cache->spawned_ids[i].items);
}

static void reserve_entries(tw_replication_cache *cache)
{
    uint32_t old = cache->capacity, count = cache->world->bodies.count;
    if (count <= old)
        return;
    cache->capacity = count = (count + count / 4 + 2 * TW_CACHE_KEY_BLOCK) / TW_CACHE_KEY_BLOCK * TW_CACHE_KEY_BLOCK;
    cache->entries = tw_resize(cache->entries, old, count, sizeof(tw_cache_entry));
    cache->baselines = tw_resize(cache->baselines, old, count, sizeof *cache->baselines);
    cache->required_revisions = tw_resize(cache->required_revisions, old, count, sizeof(uint16_t[TW_TOLERANCE_LEVELS]));
    cache->histories = tw_resize((void *)cache->histories, old, count, sizeof(record_history *));
    cache->trackers = tw_resize(cache->trackers, old, count, sizeof(body_tracker));
    cache->dead_reckoning = tw_resize(cache->dead_reckoning, old, count, sizeof(dead_reckoning));
}

// The nearest `level_count` levels require the new revision.
static void increment_revision(tw_replication_cache *cache, uint32_t id, int level_count)
{
    tw_cache_entry *entry = &cache->entries[id];
    entry->revision++;
    entry->motion_tick = (uint16_t)cache->world->tick;
    if (level_count)
        entry->required_tick = entry->motion_tick;
    for (int level = 0; level < level_count; level++)
        cache->required_revisions[tw_make_cache_key(id, (unsigned)level)] = entry->revision;
}

static bool are_tags_equal(tw_body_tag a, tw_body_tag b)
{
    return a.gait == b.gait && a.action == b.action && !memcmp(a.tint, b.tint, sizeof a.tint) && a.held == b.held &&
           a.line_end == b.line_end;
}

static int32_t quantise_anchor(double coordinate)
{
    return (int32_t)rint(fmax(-TW_MAX_COORDINATE, fmin(coordinate, TW_MAX_COORDINATE)) * TW_ANCHOR_UNITS);
}

static void write_baseline(tw_replication_cache *cache, uint32_t id, uint32_t deck, tw_point position)
{
    const tw_world *world = cache->world;
    tw_baseline baseline = {world->bodies.kind[id],
                            (uint8_t)tw_world_get_generation(world, id),
                            deck,
                            {quantise_anchor(position.x), quantise_anchor(position.y), quantise_anchor(position.z)},
                            tw_game_state_get_tag(cache->game_state, id)};
    cache->dead_reckoning[id].baseline = baseline;
    cache->dead_reckoning[id].baseline_tick = world->tick;
    cache->trackers[id].has_tag = !are_tags_equal(baseline.tag, TW_NO_TAG);
    tw_bits bits = tw_bits_begin_write(cache->baselines[id], sizeof *cache->baselines);
    tw_code_record(&bits, &(tw_record){TW_RECORD_BASELINE, id, .baseline = baseline}, world->tick);
    cache->entries[id].baseline_size = (uint8_t)bits.offset;
    cache->entries[id].baseline_revision++;
}

static bool is_far_from_anchor(const dead_reckoning *reckoning, tw_point position, tw_tick tick)
{
    const int32_t *anchor = reckoning->baseline.anchor;
    tw_point scaled = tw_point_scale(position, TW_ANCHOR_UNITS);
    double offset = TW_MAX(fabs(scaled.x - anchor[0]), fabs(scaled.z - anchor[2]));
    offset = TW_MAX(offset, fabs(scaled.y - anchor[1])) / TW_ANCHOR_UNITS;
    return offset > (tick - reckoning->baseline_tick > RECENT_BASELINE_TICKS ? MAX_OFFSET : MAX_RECENT_OFFSET);
}

// In the frame of `deck`, or of the world if that is TW_NO_BODY.
static tw_body_state get_local_state(const tw_world *world, uint32_t id, uint32_t deck)
{
    const tw_bodies *bodies = &world->bodies;
    const tw_kind *kind = tw_bodies_get_kind(bodies, id);
    tw_body_state state = tw_get_origin_state(tw_bodies_get_state(bodies, id), kind);
    if (kind->desc.floating == TW_FLOAT_POINT)
        state.pose = tw_world_get_body_pose(world, id);
    if (deck == TW_NO_BODY)
        return state;
    tw_body_state frame = tw_bodies_get_state(bodies, deck);
    tw_vec3 frame_velocity = tw_body_get_point_velocity(&frame, tw_bodies_get_kind(bodies, deck), state.pose.position);
    return (tw_body_state){.pose = {tw_translate((tw_point){}, tw_to_local(frame.pose, state.pose.position)),
                                    tw_quat_multiply(tw_quat_inverse(frame.pose.rotation), state.pose.rotation)},
                           .velocity = tw_inverse_rotate(frame.pose.rotation, tw_sub(state.velocity, frame_velocity))};
}

// A kinematic body's stored velocities need not match its motion, so they are replaced by finite differences.
static void estimate_velocities(tw_body_state *state, tw_pose previous)
{
    tw_vec3 translation = tw_offset(previous.position, state->pose.position);
    tw_vec3 rotation = tw_get_rotation_delta(previous.rotation, state->pose.rotation);
    if (tw_dot(translation, translation) < MAX_CONTINUOUS_STEP * MAX_CONTINUOUS_STEP)
        state->velocity = tw_scale(translation, TW_TICKS_PER_SECOND);
    if (tw_dot(rotation, rotation) < MAX_CONTINUOUS_STEP * MAX_CONTINUOUS_STEP)
        state->angular_velocity = tw_scale(rotation, TW_TICKS_PER_SECOND);
}

static bool is_at_rest(const tw_body_state *state)
{
    return tw_dot(state->velocity, state->velocity) + tw_dot(state->angular_velocity, state->angular_velocity) == 0;
}

// How many levels, from the nearest, require a new record.
static int count_stale_levels(const dead_reckoning *reckoning, tw_pose pose, float radius, tw_tick tick)
{
    float base_tolerance = reckoning->baseline.deck == TW_NO_BODY ? POSITION_TOLERANCE : RIDER_POSITION_TOLERANCE;
    float error_squared = 0, angle_squared = 0;
    for (int level = TW_TOLERANCE_LEVELS - 1; level >= 0; level--) {
        // Adjacent levels often have the same record.
        if (level == TW_TOLERANCE_LEVELS - 1 || reckoning->sent_ticks[level] != reckoning->sent_ticks[level + 1]) {
            const tw_body_state *sent = &reckoning->sent_states[level];
            tw_tick age = tick - reckoning->sent_ticks[level];
            if (age >= HEARTBEAT_TICKS && !is_at_rest(sent))
                return level + 1;
            tw_pose extrapolated = tw_extrapolate_pose(sent, (float)age);
            tw_vec3 error = tw_offset(extrapolated.position, pose.position);
            tw_vec3 angle = tw_get_rotation_delta(extrapolated.rotation, pose.rotation);
            error_squared = tw_dot(error, error);
            angle_squared = tw_dot(angle, angle);
        }
        float tolerance = base_tolerance * (float)(1 << level);
        float max_angle = TW_MIN(ROTATION_TOLERANCE, 2 * tolerance / radius); // bounds the error at a ship's bow
        if (error_squared > tolerance * tolerance || angle_squared > max_angle * max_angle)
            return level + 1;
    }
    return 0;
}

static void write_motion(tw_replication_cache *cache, uint32_t id, const tw_body_state *state, int level_count)
{
    tw_tick tick = cache->world->tick;
    tw_cache_entry *entry = &cache->entries[id];
    dead_reckoning *reckoning = &cache->dead_reckoning[id];
    float radius = tw_bodies_get_kind(&cache->world->bodies, id)->shape.bounding_radius;
    tw_record record = {TW_RECORD_MOTION, id, .motion = tw_motion_quantise(state, &reckoning->baseline, radius, tick)};
    tw_bits bits = tw_bits_begin_write(entry->motion, sizeof entry->motion);
    tw_code_record(&bits, &record, tick);
    entry->size = (uint16_t)bits.offset;
    if (level_count)
        entry->is_slow = entry->state == TW_ENTRY_MOVING && tick - reckoning->sent_ticks[0] >= SLOW_BODY_TICKS;
    entry->state = TW_ENTRY_MOVING;
    tw_body_state decoded = tw_motion_dequantise(&record.motion, &reckoning->baseline);
    // A client at any level may be sent this record, and then needs another when the body stops.
    for (int level = level_count; level < TW_TOLERANCE_LEVELS; level++)
        if (is_at_rest(&reckoning->sent_states[level]) && !is_at_rest(&decoded))
            level_count = level + 1;
    for (int level = 0; level < level_count; level++) {
        reckoning->sent_states[level] = decoded;
        reckoning->sent_ticks[level] = tick;
    }
    increment_revision(cache, id, level_count);
    if (reckoning->baseline.deck == TW_NO_BODY)
        return;
    if (!cache->histories[id])
        cache->histories[id] = TW_NEW(record_history, 1);
    cache->histories[id]->entries[entry->revision % TW_COUNT(cache->histories[id]->entries)] = *entry;
}

tw_span tw_replication_cache_get_earlier_motion(const tw_replication_cache *cache, uint32_t id)
{
    const tw_cache_entry *latest = &cache->entries[id];
    const record_history *history = cache->histories[id];
    for (unsigned age = 1; history && age < TW_COUNT(history->entries); age++) {
        uint16_t revision = (uint16_t)(latest->revision - age);
        const tw_cache_entry *earlier = &history->entries[revision % TW_COUNT(history->entries)];
        unsigned ticks = (uint16_t)(latest->motion_tick - earlier->motion_tick);
        if (earlier->revision == revision && earlier->baseline_revision == latest->baseline_revision &&
            ticks >= TW_SNAPSHOT_TICKS && ticks < 2 * TW_SNAPSHOT_TICKS)
            return (tw_span){earlier->motion, earlier->size};
    }
    return (tw_span){};
}

static bool has_tag_changed(const tw_replication_cache *cache, uint32_t id)
{
    tw_body_tag tag = tw_game_state_get_tag(cache->game_state, id);
    return cache->trackers[id].has_tag ? !are_tags_equal(tag, cache->dead_reckoning[id].baseline.tag)
                                       : !are_tags_equal(tag, TW_NO_TAG);
}

static void update_moving_entry(tw_replication_cache *cache, uint32_t id, bool is_new)
{
    const tw_world *world = cache->world;
    dead_reckoning *reckoning = &cache->dead_reckoning[id];
    const tw_kind *kind = tw_bodies_get_kind(&world->bodies, id);
    uint32_t deck = kind->desc.mover == TW_MOVER_SWIMMER ? tw_movers_get_deck(world->movers, id) : TW_NO_BODY;
    if (!tw_bodies_is_alive(&world->bodies, deck))
        deck = TW_NO_BODY;
    tw_body_state state = get_local_state(world, id, deck);
    bool is_same_frame = !is_new && deck == reckoning->baseline.deck;
    bool is_continuous = is_same_frame && cache->entries[id].state == TW_ENTRY_MOVING;
    if (is_continuous && !(world->bodies.flags[id] & TW_BODY_DYNAMIC))
        estimate_velocities(&state, reckoning->previous_pose);
    reckoning->previous_pose = state.pose;
    if (!is_same_frame || has_tag_changed(cache, id) ||
        is_far_from_anchor(reckoning, state.pose.position, world->tick)) {
        write_baseline(cache, id, deck, state.pose.position);
        is_continuous = false;
    }
    int level_count = is_continuous
                          ? count_stale_levels(reckoning, state.pose, kind->shape.bounding_radius, world->tick)
                          : TW_TOLERANCE_LEVELS;
    uint16_t age = (uint16_t)(world->tick - cache->entries[id].motion_tick);
    bool needs_refresh = age >= (cache->refreshes_eagerly ? EAGER_REFRESH_TICKS : REFRESH_TICKS);
    if (level_count || (needs_refresh && !is_at_rest(&reckoning->sent_states[0])))
        write_motion(cache, id, &state, level_count);
}

// `is_new` means that the entry holds nothing valid about this body.
static void update_entry(tw_replication_cache *cache, uint32_t id, bool is_new)
{
    const tw_bodies *bodies = &cache->world->bodies;
    tw_cache_entry *entry = &cache->entries[id];
    body_tracker *tracker = &cache->trackers[id];
    tracker->is_coasting = false;
    if (!tracker->is_alive) {
        if (entry->state != TW_ENTRY_REMOVED)
            increment_revision(cache, id, TW_TOLERANCE_LEVELS);
        entry->state = TW_ENTRY_REMOVED;
        return;
    }
    size_t exact_size = bodies->flags[id] & TW_BODY_COASTING ? tw_bodies_get_export_size(bodies, bodies->kind[id]) : 0;
    bool was_moving = exact_size && !is_new && entry->state == TW_ENTRY_MOVING;
    tracker->settle_ticks = was_moving ? (uint8_t)TW_MIN(tracker->settle_ticks + 1, SETTLE_TICKS) : 0;
    if (!exact_size || exact_size > TW_MAX_EXACT_BYTES || (was_moving && tracker->settle_ticks < SETTLE_TICKS)) {
        update_moving_entry(cache, id, is_new);
        return;
    }
    if (is_new || has_tag_changed(cache, id))
        write_baseline(cache, id, TW_NO_BODY, tw_bodies_get_position(bodies, id));
    tracker->is_coasting = true;
    tracker->epoch = tw_world_get_epoch(cache->world, id);
    entry->state = TW_ENTRY_COASTING;
    entry->size = (uint16_t)(exact_size + EXACT_HEADER_BYTES);
    entry->is_slow = false;
    increment_revision(cache, id, TW_TOLERANCE_LEVELS);
}

// Cache misses are nearly all of the cost, so this is a separate loop that can prefetch.
static void update_changed_entries(tw_replication_cache *cache)
{
    static constexpr int PREFETCH_DISTANCE = 4;
    tw_id_array *ids = &cache->changed_ids;
    for (uint32_t i = 0; i < ids->count; i++) {
        uint32_t later_id = ids->items[TW_MIN(i + PREFETCH_DISTANCE, ids->count - 1)];
        tw_prefetch(&cache->entries[later_id], sizeof(tw_cache_entry));
        tw_prefetch(&cache->dead_reckoning[later_id], sizeof(dead_reckoning));
        update_entry(cache, ids->items[i], false);
    }
    ids->count = 0;
}

void tw_replication_cache_update(tw_replication_cache *cache)
{
    const tw_world *world = cache->world;
    reserve_entries(cache);
    tw_id_array *spawned_ids = &cache->spawned_ids[world->tick % TW_SNAPSHOT_TICKS];
    spawned_ids->count = 0;
    for (uint32_t id = 0; id < world->bodies.count; id++) {
        body_tracker *tracker = &cache->trackers[id];
        uint8_t flags = world->bodies.flags[id];
        uint16_t generation = (uint16_t)tw_world_get_generation(world, id);
        bool is_alive = flags & TW_BODY_ALIVE;
        bool is_new = is_alive && (!tracker->is_alive || tracker->generation != generation);
        tracker->is_alive = is_alive;
        if (is_new) {
            tracker->generation = generation;
            TW_PUSH(*spawned_ids, id);
        }
        if (!tracker->watcher_count)
            continue;
        bool is_still_coasting = is_alive && tracker->is_coasting && (flags & TW_BODY_COASTING) &&
                                 tracker->epoch == tw_world_get_epoch(world, id);
        if (is_new)
            update_entry(cache, id, true);
        else if (!is_still_coasting ||
                 ((id + world->tick) % COASTING_TAG_CHECK_TICKS == 0 && has_tag_changed(cache, id)))
            TW_PUSH(cache->changed_ids, id);
    }
    update_changed_entries(cache);
}

void tw_replication_cache_watch(tw_replication_cache *cache, uint32_t id)
{
    TW_ASSERT(id < cache->capacity && !tw_is_scenery(cache->world->scene, id));
    if (!cache->trackers[id].watcher_count++)
        update_entry(cache, id, true);
}

void tw_replication_cache_unwatch(tw_replication_cache *cache, uint32_t id)
{
    TW_ASSERT(id < cache->capacity && cache->trackers[id].watcher_count);
    if (!--cache->trackers[id].watcher_count)
        cache->entries[id].state = TW_ENTRY_UNWATCHED;
}

size_t tw_replication_cache_write_exact(const tw_replication_cache *cache, uint32_t id, uint8_t *output)
{
    TW_ASSERT(cache->entries[id].state == TW_ENTRY_COASTING);
    uint8_t state[TW_MAX_EXACT_BYTES];
    size_t max_size = cache->entries[id].size;
    tw_bodies_export(&cache->world->bodies, id, state);
    tw_bits bits = tw_bits_begin_write(output, max_size);
    tw_code_record(&bits, &(tw_record){TW_RECORD_EXACT, id, .exact = {state, max_size - EXACT_HEADER_BYTES}}, 0);
    return bits.offset;
}
