#include "world/dynamics/broad_phase.h"

#include "physics/swimmer.h"

constexpr int BODIES_PER_TASK = 2048;
constexpr float MAX_SLACK = 1.0f; // m: about the orbit of a body in waves

// Neighbour counts at which a body's slack grows and shrinks.
constexpr uint32_t SPARSE_NEIGHBOUR_COUNT = 2;
constexpr uint32_t DENSE_NEIGHBOUR_COUNT = 8;
// 1,000 bodies at one position would make 500,000 pairs, so a body is paired with this many of them in each tick.
constexpr uint32_t MAX_DEEP_OVERLAPS = 12;
// Fixed bodies form no pairs with each other, so one that overlaps more than this many abandons its initial query.
constexpr uint32_t MAX_FIXED_NEIGHBOURS = 256;

// In `old_box_keys`. The old box of both is TW_NO_PROXY.
constexpr uint32_t NEW_BODY_KEY = 1;
constexpr uint32_t DEFERRED_BODY_KEY = 2; // its pairs are added by the queries of its neighbours
constexpr uint32_t STALE_KIND = UINT32_MAX;

void tw_broad_phase_clear(tw_broad_phase *broad)
{
    tw_grid_clear(&broad->grid);
    for (int group = 0; group < TW_GROUP_COUNT; group++)
        free(broad->pairs[group].items);
    void *blocks[] = {broad->travel,         broad->kinds,        broad->old_box_keys,
                      broad->slack_shifts,   broad->escape_masks, broad->refit_queue.items,
                      broad->old_boxes.items};
    for (size_t i = 0; i < TW_COUNT(blocks); i++)
        free(blocks[i]);
    *broad = (tw_broad_phase){};
}

// To the grid's capacity.
static void resize_columns(tw_broad_phase *broad, uint32_t old_capacity)
{
    uint32_t capacity = broad->grid.capacity;
    if (capacity == old_capacity)
        return;
    broad->travel = tw_resize(broad->travel, old_capacity, capacity, sizeof *broad->travel);
    broad->kinds = tw_resize(broad->kinds, old_capacity, capacity, sizeof *broad->kinds);
    broad->old_box_keys = tw_resize(broad->old_box_keys, old_capacity, capacity, sizeof *broad->old_box_keys);
    broad->slack_shifts = tw_resize(broad->slack_shifts, old_capacity, capacity, sizeof *broad->slack_shifts);
    broad->escape_masks = tw_resize(broad->escape_masks, 0, capacity / TW_MAX_LANES, sizeof *broad->escape_masks);
}

static float get_slack(const tw_kind *kind, uint8_t shift)
{
    return TW_MAX(MAX_SLACK, kind->shape.bounding_radius / 16) / (float)(1u << shift);
}

// A movable body gets the box of its bounding sphere, valid for any rotation and for three ticks of travel.
static tw_proxy compute_box(const tw_broad_phase *broad, const tw_bodies *bodies, uint32_t index)
{
    const tw_kind *kind = tw_bodies_get_kind(bodies, index);
    tw_body_state state = tw_bodies_get_state(bodies, index);
    tw_vec3 travel = tw_scale(state.velocity, TW_TICK_SECONDS), centre = tw_offset((tw_point){}, state.pose.position);
    float rounding = tw_get_rounding_error(state.pose.position), padding = TW_CONTACT_MARGIN + rounding;
    tw_proxy box;
    if (kind->desc.mover == TW_MOVER_FIXED) {
        tw_vec3 offset = tw_rotate(state.pose.rotation, kind->shape.box_centre);
        tw_vec3 extents = tw_rotate_extents(tw_quat_to_mat3(state.pose.rotation), kind->shape.half_extents);
        tw_vec3 extra = {fabsf(offset.x) + padding, fabsf(offset.y) + padding, fabsf(offset.z) + padding};
        box = (tw_proxy){.centre = centre, .half_extents = tw_add(extents, extra)};
    } else {
        float slack = get_slack(kind, broad->slack_shifts[index]) + 3 * tw_length(travel) + rounding;
        float radius = kind->shape.bounding_radius + padding;
        box = (tw_proxy){.centre = tw_add_scaled(centre, travel, 1.5f),
                         .slack = slack,
                         .half_extents = {radius + slack, radius + slack * TW_VERTICAL_SLACK, radius + slack}};
    }
    bool is_valid = tw_length(box.centre) < 4 * TW_MAX_COORDINATE && tw_length(box.half_extents) < TW_MAX_COORDINATE;
    return is_valid ? box : TW_NO_PROXY;
}

static bool overlaps_ground(const tw_dynamics_context *context, const tw_proxy *box)
{
    return tw_static_world_overlaps_ground(context->static_world, box->centre, box->half_extents);
}

static const tw_proxy *get_old_box(const tw_broad_phase *broad, uint32_t index)
{
    uint32_t key = broad->old_box_keys[index];
    return key ? &broad->old_boxes.items[key - 1] : &broad->grid.proxies[index];
}

static void remove_stale_pairs(const tw_broad_phase *broad, const tw_dynamics_context *context,
                               tw_body_pair_array *array)
{
    const tw_proxy *boxes = broad->grid.proxies;
    const uint32_t *keys = broad->old_box_keys;
    tw_body_pair *pairs = array->items;
    uint32_t count = array->count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t b = pairs[i].b, a = pairs[i].a == TW_NO_BODY ? b : pairs[i].a;
        if (!(keys[a] | keys[b]))
            continue;
        bool overlaps = a == b ? overlaps_ground(context, &boxes[b]) : tw_proxies_overlap(&boxes[a], &boxes[b]);
        if (!overlaps || keys[a] == NEW_BODY_KEY || keys[b] == NEW_BODY_KEY)
            pairs[i--] = pairs[--count];
    }
    array->count = count;
}

static bool is_dynamic(const tw_kind *kind)
{
    const tw_kind_desc *desc = &kind->desc;
    return desc->mover == TW_MOVER_FREE && (desc->floating == TW_FLOAT_VOLUME || desc->floating == TW_FLOAT_PROBES);
}

// A swimmer has infinite mass here, so it pushes only the light bodies that its own step ignores.
static bool can_push(const tw_kind *pusher, const tw_kind *pushed)
{
    return pusher->desc.mover == TW_MOVER_SWIMMER ? tw_swimmer_ignores_kind(pushed) : is_dynamic(pushed);
}

// Whether two bodies of one group and similar size are mostly inside each other.
static bool overlap_deeply(const tw_bodies *bodies, uint32_t a, uint32_t b)
{
    const tw_kind *first = tw_bodies_get_kind(bodies, a), *second = tw_bodies_get_kind(bodies, b);
    float max_distance =
        0.8f * (tw_min_component(first->shape.half_extents) + tw_min_component(second->shape.half_extents));
    return ((is_dynamic(first) && is_dynamic(second)) || (tw_kind_is_planar(first) && tw_kind_is_planar(second))) &&
           first->shape.bounding_radius < 4 * second->shape.bounding_radius &&
           second->shape.bounding_radius < 4 * first->shape.bounding_radius &&
           tw_distance(tw_bodies_get_position(bodies, a), tw_bodies_get_position(bodies, b)) < max_distance;
}

typedef struct {
    tw_broad_phase *broad;
    const tw_bodies *bodies;
    uint32_t index, neighbour_count, deep_overlap_count, fixed_neighbour_count;
    bool may_defer;
} pair_query;

// A pair is new if its old boxes did not overlap, so no pair table is needed.
static bool add_pair_if_new(void *context, uint32_t other)
{
    pair_query *query = context;
    tw_broad_phase *broad = query->broad;
    uint32_t index = query->index;
    query->neighbour_count += other != index;
    if (query->may_defer && tw_bodies_get_kind(query->bodies, other)->desc.mover == TW_MOVER_FIXED)
        return ++query->fixed_neighbour_count <= MAX_FIXED_NEIGHBOURS;
    if (query->neighbour_count > 4 * DENSE_NEIGHBOUR_COUNT && overlap_deeply(query->bodies, index, other) &&
        ++query->deep_overlap_count > MAX_DEEP_OVERLAPS)
        return false;
    if ((broad->old_box_keys[other] && broad->old_box_keys[other] != DEFERRED_BODY_KEY && other <= index) ||
        tw_proxies_overlap(get_old_box(broad, index), get_old_box(broad, other)))
        return true;
    const tw_kind *kind = tw_bodies_get_kind(query->bodies, index),
                  *other_kind = tw_bodies_get_kind(query->bodies, other);
    bool is_larger = kind->shape.bounding_radius > other_kind->shape.bounding_radius ||
                     (kind->shape.bounding_radius == other_kind->shape.bounding_radius && index < other);
    tw_body_pair pair = {.a = is_larger ? index : other,
                         .b = is_larger ? other : index,
                         .max_distance =
                             kind->shape.bounding_radius + other_kind->shape.bounding_radius + TW_CONTACT_MARGIN};
    if (can_push(kind, other_kind) || can_push(other_kind, kind))
        TW_PUSH(broad->pairs[TW_GROUP_DYNAMIC], pair);
    else if ((tw_kind_is_planar(kind) || tw_kind_is_planar(other_kind)) && tw_kind_blocks_planar(kind) &&
             tw_kind_blocks_planar(other_kind))
        TW_PUSH(broad->pairs[TW_GROUP_PLANAR], pair);
    return true;
}

// `is_initial`: the grid was empty before this refit, so every body in it runs a query, in index order.
static void add_new_pairs(tw_broad_phase *broad, const tw_dynamics_context *context, uint32_t index, bool is_initial)
{
    const tw_proxy *box = &broad->grid.proxies[index];
    const tw_kind *kind = tw_bodies_get_kind(context->bodies, index);
    pair_query query = {.broad = broad,
                        .bodies = context->bodies,
                        .index = index,
                        .may_defer = is_initial && kind->desc.mover == TW_MOVER_FIXED};
    uint32_t dynamic_count = broad->pairs[TW_GROUP_DYNAMIC].count, planar_count = broad->pairs[TW_GROUP_PLANAR].count;
    tw_grid_query(&broad->grid, box->centre, box->half_extents, add_pair_if_new, &query);
    if (query.fixed_neighbour_count > MAX_FIXED_NEIGHBOURS) {
        broad->pairs[TW_GROUP_DYNAMIC].count = dynamic_count;
        broad->pairs[TW_GROUP_PLANAR].count = planar_count;
        broad->old_box_keys[index] = DEFERRED_BODY_KEY;
    }
    if ((is_dynamic(kind) || tw_kind_is_planar(kind)) && overlaps_ground(context, box) &&
        !overlaps_ground(context, get_old_box(broad, index)))
        TW_PUSH(broad->pairs[is_dynamic(kind) ? TW_GROUP_DYNAMIC : TW_GROUP_PLANAR],
                (tw_body_pair){.a = TW_NO_BODY, .b = index});
    if (query.deep_overlap_count > MAX_DEEP_OVERLAPS) { // it lacks some pairs: treat it as new in the next tick
        broad->kinds[index] = STALE_KIND;
        broad->needs_rescan = true;
    }
    // Slack saves refits but adds idle pairs, so a body with many neighbours gets less of it next time.
    uint8_t *shift = &broad->slack_shifts[index];
    if (query.neighbour_count > DENSE_NEIGHBOUR_COUNT && get_slack(kind, *shift) > 0.4f * kind->shape.bounding_radius)
        ++*shift;
    else if (query.neighbour_count <= SPARSE_NEIGHBOUR_COUNT && *shift > 0)
        --*shift;
}

void tw_broad_phase_refit(tw_broad_phase *broad, const tw_dynamics_context *context)
{
    if (!broad->refit_queue.count)
        return;
    bool is_initial = true;
    for (int level = 0; level < TW_GRID_LEVEL_COUNT; level++)
        is_initial &= !broad->grid.level_counts[level];
    broad->old_boxes.count = 0;
    while (broad->old_boxes.count < DEFERRED_BODY_KEY)
        TW_PUSH(broad->old_boxes, TW_NO_PROXY);
    TW_EACH (index, broad->refit_queue) {
        if (broad->old_box_keys[*index] != NEW_BODY_KEY) {
            TW_PUSH(broad->old_boxes, broad->grid.proxies[*index]);
            broad->old_box_keys[*index] = broad->old_boxes.count;
        }
        tw_grid_remove(&broad->grid, *index);
        tw_proxy box = broad->kinds[*index] ? compute_box(broad, context->bodies, *index) : TW_NO_PROXY;
        if (box.half_extents.x >= 0)
            tw_grid_insert(&broad->grid, *index, box);
        else if (broad->kinds[*index]) // its state is invalid: retry in each tick until the world has reset it
            broad->grid.proxies[*index].slack = -1;
    }
    for (int group = 0; group < TW_GROUP_COUNT; group++)
        remove_stale_pairs(broad, context, &broad->pairs[group]);
    TW_EACH (index, broad->refit_queue)
        if (tw_grid_contains(&broad->grid, *index))
            add_new_pairs(broad, context, *index, is_initial);
    TW_EACH (index, broad->refit_queue)
        broad->old_box_keys[*index] = 0;
    broad->refit_queue.count = 0;
}

// Queues the bodies that were added, removed, held or released.
static void queue_changed_bodies(tw_broad_phase *broad, const tw_bodies *bodies)
{
    for (uint32_t index = 0; index < broad->grid.capacity; index++) {
        const tw_kind *kind = tw_body_can_collide(bodies, index) ? tw_bodies_get_kind(bodies, index) : nullptr;
        uint32_t kind_plus_one = kind ? bodies->kind[index] + 1 : 0;
        if (kind_plus_one == broad->kinds[index])
            continue;
        broad->kinds[index] = kind_plus_one;
        broad->old_box_keys[index] = NEW_BODY_KEY;
        TW_PUSH(broad->refit_queue, index);
        uint8_t shift = 0;
        while (kind && get_slack(kind, shift) > 1.5f * kind->shape.bounding_radius)
            shift++;
        broad->slack_shifts[index] = shift;
    }
}

typedef struct {
    tw_broad_phase *broad;
    const tw_dynamics_context *context;
    uint32_t padded_count;
} escape_job;

static void find_escaping_bodies(void *argument, uint32_t task)
{
    const escape_job *job = argument;
    uint32_t first = task * BODIES_PER_TASK, end = TW_MIN(first + BODIES_PER_TASK, job->padded_count);
    TW_SELECT_KERNEL(job->context->simd, tw_find_escaping_bodies)(job->broad, job->context->bodies, first, end);
}

void tw_broad_phase_update(tw_broad_phase *broad, const tw_dynamics_context *context)
{
    const tw_bodies *bodies = context->bodies;
    uint32_t capacity = broad->grid.capacity;
    if (broad->needs_rescan || broad->revision != bodies->revision || bodies->count > capacity) {
        broad->revision = bodies->revision;
        broad->needs_rescan = false;
        tw_grid_reserve(&broad->grid, bodies->count);
        resize_columns(broad, capacity);
        queue_changed_bodies(broad, bodies);
    }
    uint32_t mask_count = (bodies->count + TW_MAX_LANES - 1) / TW_MAX_LANES;
    escape_job job = {broad, context, mask_count * TW_MAX_LANES};
    tw_thread_pool_run(context->pool, (job.padded_count + BODIES_PER_TASK - 1) / BODIES_PER_TASK, find_escaping_bodies,
                       &job);
    for (uint32_t mask = 0; mask < mask_count; mask++) {
        for (uint32_t bits = broad->escape_masks[mask]; bits; bits &= bits - 1) {
            uint32_t index = mask * TW_MAX_LANES + (uint32_t)__builtin_ctz(bits);
            if (!broad->old_box_keys[index])
                TW_PUSH(broad->refit_queue, index);
        }
    }
    tw_broad_phase_refit(broad, context);
}

static void visit_pairs(tw_body_pair_array *pairs, tw_state_stream *stream, uint32_t body_count)
{
    TW_STATE_ARRAY(stream, *pairs, UINT32_MAX);
    for (uint32_t i = 0; tw_state_is_restoring(stream) && i < pairs->count; i++) {
        uint32_t a = pairs->items[i].a, b = pairs->items[i].b;
        tw_state_check(stream, (a < body_count || a == TW_NO_BODY) && b < body_count && a != b,
                       "pair %u is of bodies %u and %u", i, a, b);
    }
}

void tw_broad_phase_visit_state(tw_broad_phase *broad, tw_state_stream *stream, uint32_t body_count)
{
    if (tw_state_is_restoring(stream))
        tw_broad_phase_clear(broad);
    tw_grid_visit_state(&broad->grid, stream, body_count);
    uint32_t capacity = broad->grid.capacity;
    if (tw_state_is_restoring(stream)) {
        resize_columns(broad, 0);
        broad->needs_rescan = true; // a rescan that was not needed changes nothing, so this is not state
    }
    if (stream->has_failed)
        return;
    tw_state_visit_bytes(stream, broad->kinds, capacity * sizeof *broad->kinds);
    tw_state_visit_bytes(stream, broad->slack_shifts, capacity);
    for (uint32_t index = 0; tw_state_is_restoring(stream) && index < capacity; index++)
        tw_state_check(stream, broad->slack_shifts[index] < 32, "body %u has a slack shift above 31", index);
    for (int group = 0; group < TW_GROUP_COUNT; group++)
        visit_pairs(&broad->pairs[group], stream, TW_MIN(body_count, capacity));
}
