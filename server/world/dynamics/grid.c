#include "world/dynamics/grid.h"

#include <string.h>

#include "core/assert.h"
#include "core/cpu.h"

constexpr uint32_t END_OF_LIST = UINT32_MAX;
constexpr float MIN_CELL_WIDTH = 0.25f; // m
constexpr float MAX_CELL_COORDINATE = 1e9f;
constexpr int CELL_ASPECT = 4; // height over width. Most worlds are one sheet of bodies, which should fit in one layer

static float get_cell_width(uint32_t level)
{
    return MIN_CELL_WIDTH * (float)(1u << level);
}

static uint32_t get_level(const tw_proxy *proxy)
{
    float width = 2 * TW_MAX(TW_MAX(proxy->half_extents.x, proxy->half_extents.z), proxy->half_extents.y / CELL_ASPECT);
    uint32_t level = 0;
    while (level < TW_GRID_LEVEL_COUNT - 1 && get_cell_width(level) < width)
        level++;
    return level;
}

static int32_t floor_to_int(float value)
{
    value = tw_clamp(value, -MAX_CELL_COORDINATE, MAX_CELL_COORDINATE);
    int32_t truncated = (int32_t)value;
    return truncated - ((float)truncated > value);
}

static inline tw_grid_cell get_cell(tw_vec3 position, uint32_t level)
{
    float scale = 1 / get_cell_width(level);
    return (tw_grid_cell){floor_to_int(position.x * scale), floor_to_int(position.y * scale / CELL_ASPECT + 0.5f),
                          floor_to_int(position.z * scale)};
}

static tw_grid_cell get_min_cell(tw_grid_cell a, tw_grid_cell b)
{
    return (tw_grid_cell){TW_MIN(a.x, b.x), TW_MIN(a.y, b.y), TW_MIN(a.z, b.z)};
}

static tw_grid_cell get_max_cell(tw_grid_cell a, tw_grid_cell b)
{
    return (tw_grid_cell){TW_MAX(a.x, b.x), TW_MAX(a.y, b.y), TW_MAX(a.z, b.z)};
}

// Cells that are adjacent along x get adjacent buckets, so a query reads few cache lines.
static uint32_t *get_bucket(const tw_grid *grid, tw_grid_cell cell, uint32_t level)
{
    uint32_t row = (uint32_t)cell.z * 0x9e3779b1u + (uint32_t)cell.y * 0x85ebca6bu + level * 0xc2b2ae35u;
    row = (row ^ (row >> 15)) * 0x2c1b3c6du;
    return &grid->buckets[((row ^ (row >> 13)) + (uint32_t)cell.x) & grid->bucket_mask];
}

void tw_grid_clear(tw_grid *grid)
{
    free(grid->proxies);
    free(grid->buckets);
    *grid = (tw_grid){};
}

static tw_grid allocate_grid(uint32_t capacity)
{
    uint32_t bucket_count = 64;
    while (bucket_count < 3 * capacity) // most queried cells are empty, and should map to an empty bucket
        bucket_count *= 2;
    return (tw_grid){.proxies = TW_NEW(tw_proxy, capacity),
                     .capacity = capacity,
                     .buckets = memset(TW_NEW(uint32_t, bucket_count), 0xff, bucket_count * sizeof(uint32_t)),
                     .bucket_mask = bucket_count - 1};
}

void tw_grid_reserve(tw_grid *grid, uint32_t count)
{
    if (count <= grid->capacity)
        return;
    tw_grid old = *grid;
    *grid = allocate_grid((count + old.capacity / 4 + TW_MAX_LANES - 1) / TW_MAX_LANES * TW_MAX_LANES);
    for (uint32_t index = 0; index < grid->capacity; index++) {
        grid->proxies[index] = TW_NO_PROXY;
        if (index < old.capacity && tw_grid_contains(&old, index))
            tw_grid_insert(grid, index, old.proxies[index]);
    }
    tw_grid_clear(&old);
}

void tw_grid_insert(tw_grid *grid, uint32_t index, tw_proxy proxy)
{
    TW_ASSERT(index < grid->capacity && !tw_grid_contains(grid, index) && proxy.half_extents.x >= 0);
    uint32_t level = get_level(&proxy);
    tw_grid_cell cell = get_cell(proxy.centre, level);
    uint32_t *bucket = get_bucket(grid, cell, level);
    proxy.next = *bucket;
    *bucket = index;
    grid->proxies[index] = proxy;
    tw_cell_range *range = &grid->level_ranges[level];
    *range = grid->level_counts[level]++
                 ? (tw_cell_range){get_min_cell(cell, range->min), get_max_cell(cell, range->max)}
                 : (tw_cell_range){cell, cell};
}

void tw_grid_remove(tw_grid *grid, uint32_t index)
{
    if (!tw_grid_contains(grid, index))
        return;
    tw_proxy *proxy = &grid->proxies[index];
    uint32_t level = get_level(proxy), *link = get_bucket(grid, get_cell(proxy->centre, level), level);
    while (*link != index)
        link = &grid->proxies[*link].next;
    *link = proxy->next;
    grid->level_counts[level]--;
    *proxy = TW_NO_PROXY;
}

typedef struct {
    tw_proxy box;
    tw_grid_visitor *visit;
    void *context;
} box_query;

static bool query_cell(const tw_grid *grid, const box_query *query, tw_grid_cell cell, uint32_t level)
{
    for (uint32_t index = *get_bucket(grid, cell, level); index != END_OF_LIST; index = grid->proxies[index].next) {
        const tw_proxy *proxy = &grid->proxies[index];
        if (!tw_proxies_overlap(proxy, &query->box))
            continue;
        tw_grid_cell own = get_cell(proxy->centre, level); // other cells share the bucket
        if (own.x == cell.x && own.y == cell.y && own.z == cell.z && get_level(proxy) == level &&
            !query->visit(query->context, index))
            return false;
    }
    return true;
}

void tw_grid_query(const tw_grid *grid, tw_vec3 centre, tw_vec3 half_extents, tw_grid_visitor *visit, void *context)
{
    box_query query = {{.centre = centre, .half_extents = half_extents}, visit, context};
    tw_cell_range ranges[TW_GRID_LEVEL_COUNT];
    uint32_t levels[TW_GRID_LEVEL_COUNT], level_count = 0;
    double cell_count = 0;
    for (uint32_t level = TW_GRID_LEVEL_COUNT; level-- > 0;) { // large proxies first, in case `visit` stops early
        if (!grid->level_counts[level])
            continue;
        float overhang = get_cell_width(level) * 0.501f;
        tw_vec3 extents =
            tw_add(tw_scale(half_extents, 1.0001f), (tw_vec3){overhang, overhang * CELL_ASPECT, overhang});
        tw_grid_cell min = get_max_cell(get_cell(tw_sub(centre, extents), level), grid->level_ranges[level].min);
        tw_grid_cell max = get_min_cell(get_cell(tw_add(centre, extents), level), grid->level_ranges[level].max);
        if (min.x > max.x || min.y > max.y || min.z > max.z)
            continue;
        cell_count += (max.x - min.x + 1.0) * (max.y - min.y + 1.0) * (max.z - min.z + 1.0);
        ranges[level_count] = (tw_cell_range){min, max};
        levels[level_count++] = level;
    }
    if (cell_count > grid->capacity / 2.0) { // a linear scan is cheaper
        for (uint32_t index = 0; index < grid->capacity; index++)
            if (tw_proxies_overlap(&grid->proxies[index], &query.box) && !visit(context, index))
                break;
        return;
    }
    for (uint32_t i = 0; i < level_count; i++)
        for (int32_t y = ranges[i].min.y; y <= ranges[i].max.y; y++)
            for (int32_t z = ranges[i].min.z; z <= ranges[i].max.z; z++)
                for (int32_t x = ranges[i].min.x; x <= ranges[i].max.x; x++)
                    if (!query_cell(grid, &query, (tw_grid_cell){x, y, z}, levels[i]))
                        return;
}

static uint32_t *get_own_bucket(const tw_grid *grid, uint32_t index)
{
    uint32_t level = get_level(&grid->proxies[index]);
    return get_bucket(grid, get_cell(grid->proxies[index].centre, level), level);
}

// Derives the level counts and the buckets from the proxies. Returns false unless their links form one list per bucket.
static bool rebuild_buckets(tw_grid *grid, uint32_t max_count, bool *has_predecessor)
{
    uint32_t unreached_count = 0;
    for (uint32_t index = 0; index < grid->capacity; index++) {
        const tw_proxy *proxy = &grid->proxies[index];
        if (proxy->half_extents.x == -INFINITY)
            continue;
        if (index >= max_count || proxy->half_extents.x < 0 ||
            !isfinite(tw_length(proxy->centre) + tw_length(proxy->half_extents)))
            return false;
        if (proxy->next != END_OF_LIST) {
            if (proxy->next >= grid->capacity || !tw_grid_contains(grid, proxy->next) || has_predecessor[proxy->next])
                return false;
            has_predecessor[proxy->next] = true;
        }
        grid->level_counts[get_level(proxy)]++;
        unreached_count++;
    }
    for (uint32_t first = 0; first < grid->capacity; first++) {
        if (!tw_grid_contains(grid, first) || has_predecessor[first])
            continue;
        uint32_t *bucket = get_own_bucket(grid, first);
        if (*bucket != END_OF_LIST)
            return false;
        *bucket = first;
        for (uint32_t index = first; index != END_OF_LIST; index = grid->proxies[index].next)
            unreached_count -= get_own_bucket(grid, index) == bucket;
    }
    return unreached_count == 0;
}

// The capacity and the lists' order are state: they decide the order of pairs, and so the solver's rounding.
void tw_grid_visit_state(tw_grid *grid, tw_state_stream *stream, uint32_t max_count)
{
    uint32_t capacity =
        tw_state_visit_count(stream, grid->capacity, 2 * max_count + TW_MAX_LANES, sizeof(tw_proxy), "the broad phase");
    if (!tw_state_check(stream, capacity % TW_MAX_LANES == 0, "the broad phase's capacity is %u", capacity))
        return;
    if (tw_state_is_restoring(stream)) {
        tw_grid_clear(grid);
        *grid = allocate_grid(capacity);
    }
    tw_state_visit_bytes(stream, grid->proxies, capacity * sizeof *grid->proxies);
    TW_STATE_VALUE(stream, grid->level_ranges);
    if (tw_state_is_restoring(stream)) {
        bool *has_predecessor = TW_NEW(bool, capacity);
        tw_state_check(stream, rebuild_buckets(grid, max_count, has_predecessor),
                       "the broad phase's boxes or lists are corrupt");
        free(has_predecessor);
    }
}
