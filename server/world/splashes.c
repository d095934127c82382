#include "world/splashes.h"

#include "core/grid_map.h"

// A request merges only with the latest few in its cell, which bounds the search.
constexpr double MERGE_CELL_SIZE = 8.0; // m
constexpr uint32_t MAX_MERGE_ATTEMPTS = 24;
constexpr int PRIORITY_COUNT = 24;
constexpr int BUDGET_PRUNE_TICKS = 2 * TW_TICKS_PER_SECOND;
// A client displays an earlier tick than the server's, in which a splash that has just ended was still live.
constexpr int HISTORY_GRACE_TICKS = TW_TICKS_PER_SECOND;
// Bodies make no splashes while the field has more tiles than the first, or live splashes can spread to more than the
// second. Rings take seconds to spread, so the first alone would admit any number of simultaneous splashes.
constexpr uint32_t MAX_BODY_TILES = TW_MAX_RIPPLE_TILES / 8;
constexpr uint32_t MAX_RESERVED_TILES = MAX_BODY_TILES * 3 / 2;

typedef struct {
    tw_splash_desc desc;
    int32_t column, row; // its cell
    uint32_t next;       // in that cell
} splash_request;

typedef struct {
    int32_t column, row;
    tw_tick tick;      // at which the next two hold
    float spent;       // tokens
    float disturbance; // m: the sum of its splashes' depths, each decayed since its tick
} budget_cell;

// A sparse grid of token buckets.
typedef struct {
    double cell_size, decay;
    float rate, burst;
    tw_grid_map index_by_cell;
    TW_ARRAY(budget_cell) cells;
} budget_grid;

struct tw_splashes {
    const tw_scene *scene;
    tw_ripple_settings settings;
    tw_ripple_walls *walls;
    tw_ripples *ripples;
    uint32_t next_scripted; // in the scene's splashes
    TW_ARRAY(splash_request) requests;
    tw_grid_map last_request_by_cell;
    budget_grid areas, regions;
    tw_splash_array latest;
    tw_splash_history history;
    // The square blocks of tiles that the splashes in `history` can reach, each with the last expiry of those splashes.
    tw_grid_map reserved_blocks;
    uint32_t block_side; // in tiles

    // Scratch.
    tw_id_array request_order;
    tw_grid_map duplicates; // the last duplicate index at each position in `latest`
};

// The origin is at the centre of a cell, since scenes are built round it.
static int32_t get_cell(double coordinate, double cell_size)
{
    return tw_grid_get_cell(coordinate + cell_size / 2, cell_size);
}

// Two overlapping splashes become one at their centre of energy, with no more energy than their sum.
static bool try_merge(tw_splash_desc *target, const tw_splash_desc *added)
{
    double dx = added->x - target->x, dz = added->z - target->z;
    float radius = TW_MAX(target->radius, added->radius);
    if (dx * dx + dz * dz > radius * radius || (target->depth < 0) != (added->depth < 0))
        return false;
    float target_strength = target->depth * target->radius, added_strength = added->depth * added->radius;
    float energy = target_strength * target_strength + added_strength * added_strength;
    float weight = added_strength * added_strength / energy;
    tw_splash_desc merged = weight > 0.5f ? *added : *target;
    merged.x = target->x + dx * weight;
    merged.z = target->z + dz * weight;
    merged.radius = tw_lerp(target->radius, added->radius, weight);
    float max_depth = TW_MAX(fabsf(merged.depth), merged.radius / 2);
    merged.depth = copysignf(TW_MIN(sqrtf(energy) / merged.radius, max_depth), target->depth);
    *target = merged;
    return true;
}

static void link_request(tw_splashes *splashes, uint32_t index)
{
    splash_request *request = &splashes->requests.items[index];
    request->next = tw_grid_map_get(&splashes->last_request_by_cell, request->column, request->row);
    tw_grid_map_set(&splashes->last_request_by_cell, request->column, request->row, index);
}

void tw_splashes_add_request(tw_splashes *splashes, tw_splash_desc desc)
{
    if (!splashes->ripples || tw_ripples_get_tile_count(splashes->ripples) > MAX_BODY_TILES)
        return;
    tw_splash clamped = tw_splash_quantise(splashes->settings, desc, 0);
    if (!clamped.depth)
        return;
    desc = tw_splash_dequantise(&clamped);
    int32_t column = get_cell(desc.x, MERGE_CELL_SIZE), row = get_cell(desc.z, MERGE_CELL_SIZE);
    for (uint32_t i = tw_grid_map_get(&splashes->last_request_by_cell, column, row), attempts = 0;
         i != TW_NOT_IN_GRID && attempts++ < MAX_MERGE_ATTEMPTS; i = splashes->requests.items[i].next)
        if (try_merge(&splashes->requests.items[i].desc, &desc))
            return;
    TW_PUSH(splashes->requests, (splash_request){.desc = desc, .column = column, .row = row});
    link_request(splashes, splashes->requests.count - 1);
}

// 0 for the strongest, and one more for each halving of depth x radius.
static int get_priority(const tw_splash_desc *desc)
{
    int exponent;
    (void)frexpf(fabsf(desc->depth) * desc->radius, &exponent);
    return TW_MIN(TW_MAX(8 - exponent, 0), PRIORITY_COUNT - 1);
}

// A counting sort by priority, into `request_order`.
static void sort_requests(tw_splashes *splashes)
{
    uint32_t starts[PRIORITY_COUNT + 1] = {}, count = splashes->requests.count;
    TW_EACH (request, splashes->requests)
        starts[get_priority(&request->desc) + 1]++;
    for (int priority = 1; priority < PRIORITY_COUNT; priority++)
        starts[priority] += starts[priority - 1];
    TW_RESERVE(splashes->request_order, count);
    splashes->request_order.count = count;
    for (uint32_t i = 0; i < count; i++)
        splashes->request_order.items[starts[get_priority(&splashes->requests.items[i].desc)]++] = i;
}

static void advance_budget_cell(const budget_grid *grid, budget_cell *cell, tw_tick tick)
{
    if (tick == cell->tick)
        return;
    double seconds = (double)(tick - cell->tick) / TW_TICKS_PER_SECOND;
    cell->spent = (float)TW_MAX(cell->spent - grid->rate * seconds, 0);
    cell->disturbance = cell->disturbance > 0 ? cell->disturbance * (float)tw_exp(-seconds / grid->decay) : 0;
    cell->tick = tick;
}

// The cell that holds the splash. Valid until the next call on this grid.
static budget_cell *get_budget_cell(budget_grid *grid, const tw_splash_desc *desc, tw_tick tick)
{
    int32_t column = get_cell(desc->x, grid->cell_size), row = get_cell(desc->z, grid->cell_size);
    uint32_t index = tw_grid_map_get(&grid->index_by_cell, column, row);
    if (index == TW_NOT_IN_GRID) {
        index = grid->cells.count;
        tw_grid_map_set(&grid->index_by_cell, column, row, index);
        TW_PUSH(grid->cells, (budget_cell){.column = column, .row = row, .tick = tick});
    }
    advance_budget_cell(grid, &grid->cells.items[index], tick);
    return &grid->cells.items[index];
}

// Strokes and wakes leave half of each burst for impacts.
static bool try_spend_budget(tw_splashes *splashes, const tw_splash_desc *desc, tw_tick tick)
{
    float fraction = desc->cause == TW_SPLASH_STROKE || desc->cause == TW_SPLASH_WAKE ? 0.5f : 1;
    budget_cell *area = get_budget_cell(&splashes->areas, desc, tick),
                *region = get_budget_cell(&splashes->regions, desc, tick);
    if (area->spent + 1 > fraction * splashes->areas.burst || region->spent + 1 > fraction * splashes->regions.burst)
        return false;
    area->spent++;
    region->spent++;
    return true;
}

// Removes the cells that are equivalent to new ones.
static void prune_budget(budget_grid *grid, tw_tick tick)
{
    uint32_t count = 0;
    tw_grid_map_clear(&grid->index_by_cell);
    TW_EACH (cell, grid->cells) {
        advance_budget_cell(grid, cell, tick);
        if (cell->spent > 0 || cell->disturbance > TW_SPLASH_NEGLIGIBLE_HEIGHT) {
            tw_grid_map_set(&grid->index_by_cell, cell->column, cell->row, count);
            grid->cells.items[count++] = *cell;
        }
    }
    grid->cells.count = count;
}

// When the splash leaves the history, in units of TW_SPLASH_LIFETIME_UNIT.
static uint32_t get_expiry(const tw_splash *splash)
{
    return (uint32_t)((tw_splash_get_end_tick(splash) + HISTORY_GRACE_TICKS - 1) / TW_SPLASH_LIFETIME_UNIT + 1);
}

static void reserve_blocks(tw_splashes *splashes, tw_wall_edge extent, uint32_t expiry)
{
    double size = splashes->settings.cell * TW_RIPPLE_TILE * splashes->block_side;
    int32_t max_x = tw_grid_get_cell(extent.x[1], size), max_z = tw_grid_get_cell(extent.z[1], size);
    for (int32_t z = tw_grid_get_cell(extent.z[0], size); z <= max_z; z++)
        for (int32_t x = tw_grid_get_cell(extent.x[0], size); x <= max_x; x++) {
            uint32_t previous_expiry = tw_grid_map_get(&splashes->reserved_blocks, x, z);
            if (previous_expiry == TW_NOT_IN_GRID || previous_expiry < expiry)
                tw_grid_map_set(&splashes->reserved_blocks, x, z, expiry);
        }
}

// A removal can shift another entry into the same slot.
static void release_blocks(tw_grid_map *blocks, tw_tick tick)
{
    for (uint32_t i = 0; i < blocks->capacity; i++)
        while (blocks->entries[i].value_plus_one &&
               blocks->entries[i].value_plus_one - 1 <= tick / TW_SPLASH_LIFETIME_UNIT)
            tw_grid_map_remove(blocks, blocks->entries[i].x, blocks->entries[i].z);
}

static void add_to_history(tw_splashes *splashes, const tw_splash *splash)
{
    tw_splash_history *history = &splashes->history;
    tw_splash_desc desc = tw_splash_dequantise(splash);
    double reach = tw_splash_get_max_front_radius(splashes->settings, splash);
    reserve_blocks(splashes, tw_ripple_walls_clip(splashes->walls, desc.x, desc.z, reach, 0), get_expiry(splash));
    size_t padded_count = history->splashes.count + 1 + TW_MAX_LANES;
    TW_RESERVE(history->x, padded_count);
    TW_RESERVE(history->z, padded_count);
    TW_RESERVE(history->reach, padded_count);
    TW_PUSH(history->splashes, *splash);
    TW_PUSH(history->x, (float)desc.x);
    TW_PUSH(history->z, (float)desc.z);
    TW_PUSH(history->reach, (float)reach);
}

static void prune_history(tw_splash_history *history)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < history->splashes.count; i++)
        if (tw_splash_get_end_tick(&history->splashes.items[i]) + HISTORY_GRACE_TICKS > history->tick) {
            history->splashes.items[count] = history->splashes.items[i];
            history->x.items[count] = history->x.items[i];
            history->z.items[count] = history->z.items[i];
            history->reach.items[count++] = history->reach.items[i];
        }
    history->splashes.count = history->x.count = history->z.count = history->reach.count = count;
}

static void add_splash(tw_splashes *splashes, tw_splash_desc desc, tw_tick tick)
{
    tw_splash splash = tw_splash_quantise(splashes->settings, desc, tick);
    uint32_t last_duplicate = tw_grid_map_get(&splashes->duplicates, splash.x, splash.z);
    if (!splash.depth || last_duplicate == UINT16_MAX)
        return;
    splash.duplicate_index = last_duplicate == TW_NOT_IN_GRID ? 0 : (uint16_t)(last_duplicate + 1);
    tw_grid_map_set(&splashes->duplicates, splash.x, splash.z, splash.duplicate_index);
    desc = tw_splash_dequantise(&splash);
    get_budget_cell(&splashes->areas, &desc, tick)->disturbance += fabsf(desc.depth);
    TW_PUSH(splashes->latest, splash);
}

// Fills `latest` with the scene's splashes for this tick, and then the requests that are within budget.
static void select_splashes(tw_splashes *splashes, tw_tick tick)
{
    splashes->latest.count = 0;
    tw_grid_map_clear(&splashes->duplicates);
    for (; splashes->next_scripted < splashes->scene->splashes.count; splashes->next_scripted++) {
        const tw_scene_splash *scripted = &splashes->scene->splashes.items[splashes->next_scripted];
        if (scripted->tick > tick)
            break;
        add_splash(
            splashes,
            (tw_splash_desc){scripted->x, scripted->z, scripted->radius, scripted->depth, .cause = TW_SPLASH_SCRIPTED},
            tick);
    }
    sort_requests(splashes);
    TW_EACH (index, splashes->request_order)
        if (try_spend_budget(splashes, &splashes->requests.items[*index].desc, tick))
            add_splash(splashes, splashes->requests.items[*index].desc, tick);
    splashes->requests.count = 0;
    tw_grid_map_clear(&splashes->last_request_by_cell);
}

// Residual heights add up, so a splash lives until its whole area's disturbance is negligible.
static void set_lifetime(tw_splashes *splashes, tw_splash *splash)
{
    tw_splash_desc desc = tw_splash_dequantise(splash);
    float disturbance = get_budget_cell(&splashes->areas, &desc, splash->tick)->disturbance;
    splash->lifetime = tw_splash_compute_lifetime(splashes->settings, desc.radius, disturbance, false);
    if (tw_ripple_walls_overlap(splashes->walls, desc.x, desc.z,
                                tw_splash_get_max_front_radius(splashes->settings, splash)))
        splash->lifetime = tw_splash_compute_lifetime(splashes->settings, desc.radius, disturbance, true);
}

static void stamp_splashes(tw_splashes *splashes)
{
    tw_tick tick = splashes->history.tick;
    select_splashes(splashes, tick);
    if (tick % TW_SPLASH_LIFETIME_UNIT == 0) {
        prune_history(&splashes->history);
        release_blocks(&splashes->reserved_blocks, tick);
    }
    uint32_t max_blocks = MAX_RESERVED_TILES / (splashes->block_side * splashes->block_side);
    TW_EACH (splash, splashes->latest) {
        if (splash->cause != TW_SPLASH_SCRIPTED && splashes->reserved_blocks.count > max_blocks) {
            splashes->latest.count = (uint32_t)(splash - splashes->latest.items); // the rest have lower priority
            break;
        }
        set_lifetime(splashes, splash);
        tw_ripples_stamp(splashes->ripples, splash);
        add_to_history(splashes, splash);
    }
    if (tick % BUDGET_PRUNE_TICKS == 0) {
        prune_budget(&splashes->areas, tick);
        prune_budget(&splashes->regions, tick);
    }
}

tw_splashes *tw_splashes_create(const tw_scene *scene, const tw_static_world *static_world, tw_simd simd)
{
    tw_splashes *splashes = TW_NEW(tw_splashes, 1);
    if (!scene->ripples.enabled)
        return splashes;
    tw_ripple_settings settings = tw_scene_get_ripple_settings(scene);
    // Ripples that travel further reach a client from further away, so their areas are larger.
    double area_size = TW_MAX(16, 5 * settings.speed * settings.decay);
    *splashes = (tw_splashes){
        .scene = scene,
        .settings = settings,
        .walls = tw_ripple_walls_build(static_world),
        // About the distance of one decay time, which bounds the blocks that one splash reserves.
        .block_side = 1 + (uint32_t)(settings.speed * settings.decay / (settings.cell * TW_RIPPLE_TILE)),
        .areas = {area_size, settings.decay, .rate = TW_AREA_SPLASH_RATE, .burst = TW_AREA_SPLASH_BURST},
        .regions = {4 * area_size, settings.decay, .rate = TW_REGION_SPLASH_RATE, .burst = TW_REGION_SPLASH_BURST}};
    splashes->ripples = tw_ripples_create(settings, splashes->walls, simd);
    stamp_splashes(splashes);
    return splashes;
}

void tw_splashes_destroy(tw_splashes *splashes)
{
    tw_ripples_destroy(splashes->ripples);
    tw_ripple_walls_destroy(splashes->walls);
    void *blocks[] = {splashes->requests.items,
                      splashes->last_request_by_cell.entries,
                      splashes->areas.cells.items,
                      splashes->areas.index_by_cell.entries,
                      splashes->regions.cells.items,
                      splashes->regions.index_by_cell.entries,
                      splashes->latest.items,
                      splashes->history.splashes.items,
                      splashes->history.x.items,
                      splashes->history.z.items,
                      splashes->history.reach.items,
                      splashes->request_order.items,
                      splashes->duplicates.entries,
                      splashes->reserved_blocks.entries,
                      splashes};
    for (size_t i = 0; i < TW_COUNT(blocks); i++)
        free(blocks[i]);
}

void tw_splashes_step(tw_splashes *splashes, tw_thread_pool *pool)
{
    if (!splashes->ripples)
        return;
    tw_ripples_step(splashes->ripples, pool);
    splashes->history.tick++;
    stamp_splashes(splashes);
}

static void visit_requests(tw_splashes *splashes, tw_state_stream *stream)
{
    TW_STATE_ARRAY_COUNT(stream, splashes->requests, UINT32_MAX, 2 * sizeof(double));
    if (tw_state_is_restoring(stream))
        tw_grid_map_clear(&splashes->last_request_by_cell);
    for (uint32_t i = 0; i < splashes->requests.count; i++) {
        splash_request *request = &splashes->requests.items[i];
        TW_STATE_DOUBLES(stream, request->desc.x, 2 * TW_MAX_COORDINATE);
        TW_STATE_DOUBLES(stream, request->desc.z, 2 * TW_MAX_COORDINATE);
        TW_STATE_FLOATS(stream, request->desc.radius, 1e6f);
        TW_STATE_FLOATS(stream, request->desc.depth, 1e6f);
        TW_STATE_FLOATS(stream, request->desc.velocity, 1e6f);
        TW_STATE_VALUE(stream, request->desc.cause);
        TW_STATE_VALUE(stream, request->column);
        TW_STATE_VALUE(stream, request->row);
        if (tw_state_is_restoring(stream) &&
            tw_state_check(stream, request->desc.radius > 0 && request->desc.cause < TW_SPLASH_CAUSE_COUNT,
                           "splash request %u has no radius or cause", i))
            link_request(splashes, i);
    }
}

static void visit_budget(budget_grid *grid, tw_state_stream *stream, tw_tick tick)
{
    static_assert(sizeof(budget_cell) == 24, "it must have no padding");
    TW_STATE_ARRAY(stream, grid->cells, UINT32_MAX);
    if (tw_state_is_restoring(stream))
        tw_grid_map_clear(&grid->index_by_cell);
    for (uint32_t i = 0; tw_state_is_restoring(stream) && i < grid->cells.count; i++) {
        const budget_cell *cell = &grid->cells.items[i];
        tw_state_check(stream,
                       cell->tick <= tick && cell->spent >= 0 && cell->spent <= grid->burst && cell->disturbance >= 0 &&
                           tw_grid_map_get(&grid->index_by_cell, cell->column, cell->row) == TW_NOT_IN_GRID,
                       "splash budget cell %u is out of range or repeated", i);
        tw_grid_map_set(&grid->index_by_cell, cell->column, cell->row, i);
    }
}

static void visit_history(tw_splashes *splashes, tw_state_stream *stream, tw_tick tick)
{
    constexpr size_t SPLASH_SIZE = offsetof(tw_splash, cause) + 1;
    static_assert(SPLASH_SIZE == 28, "`cause` must be last, with no padding before it");
    tw_splash_history *history = &splashes->history;
    uint32_t count =
        tw_state_visit_count(stream, history->splashes.count, UINT32_MAX, SPLASH_SIZE, "the splash history");
    if (stream->mode != TW_STATE_RESTORE) {
        TW_EACH (splash, history->splashes)
            tw_state_visit_bytes(stream, splash, SPLASH_SIZE);
        return;
    }
    history->tick = tick;
    tw_grid_map_clear(&splashes->reserved_blocks);
    history->splashes.count = history->x.count = history->z.count = history->reach.count = splashes->latest.count = 0;
    tw_splash splash = {};
    for (uint32_t i = 0; i < count; i++) {
        tw_tick min_tick = splash.tick;
        tw_state_visit_bytes(stream, &splash, SPLASH_SIZE);
        if (!tw_state_check(stream,
                            splash.tick >= min_tick && splash.tick <= tick &&
                                tw_splash_is_valid(splashes->settings, &splash),
                            "splash %u is out of range or out of order", i))
            return;
        add_to_history(splashes, &splash);
        if (splash.tick == tick)
            TW_PUSH(splashes->latest, splash);
    }
}

void tw_splashes_visit_state(tw_splashes *splashes, tw_state_stream *stream, tw_tick tick)
{
    if (!splashes->ripples)
        return;
    tw_ripples_visit_state(splashes->ripples, stream);
    TW_STATE_VALUE(stream, splashes->next_scripted);
    tw_state_check(stream, splashes->next_scripted <= splashes->scene->splashes.count, "the scene has no splash %u",
                   splashes->next_scripted);
    visit_requests(splashes, stream);
    visit_budget(&splashes->areas, stream, tick);
    visit_budget(&splashes->regions, stream, tick);
    visit_history(splashes, stream, tick);
}

tw_ripples *tw_splashes_get_ripples(tw_splashes *splashes)
{
    return splashes->ripples;
}

const tw_splash_array *tw_splashes_get_latest(const tw_splashes *splashes)
{
    return &splashes->latest;
}

const tw_splash_history *tw_splashes_get_history(const tw_splashes *splashes)
{
    return &splashes->history;
}
