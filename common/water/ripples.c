#include "water/ripples.h"

#include <string.h>

#include "core/assert.h"
#include "water/ripple_tiles.h"

constexpr int SIDE = TW_RIPPLE_TILE;

constexpr int TILES_PER_TASK = 64;
constexpr int TILES_PER_SMALL_SLAB = 32;
constexpr int SMALL_SLABS = 8;

static const int32_t side_x[TW_TILE_SIDES] = {-1, 1, 0, 0}, side_z[TW_TILE_SIDES] = {0, 0, -1, 1};

tw_ripples *tw_ripples_create(tw_ripple_settings settings, const tw_ripple_walls *walls, tw_simd simd)
{
    TW_ASSERT(tw_ripple_settings_validate(settings, nullptr));
    tw_ripples *ripples = TW_NEW(tw_ripples, 1);
    // A standing wave passes through flat twice a period, so a tile must stay flat while a ring crosses a few cells.
    double seconds_to_retire = TW_MIN(4 * settings.cell / settings.speed, settings.decay);
    *ripples = (tw_ripples){.settings = settings,
                            .stencil = tw_ripple_stencil_compute(settings),
                            .cells_per_metre = 1 / settings.cell,
                            .ticks_to_retire = 10 + (uint32_t)(seconds_to_retire * TW_TICKS_PER_SECOND),
                            .walls = walls,
                            .simd = simd};
    return ripples;
}

void tw_ripples_destroy(tw_ripples *ripples)
{
    if (!ripples)
        return;
    TW_EACH (slab, ripples->slabs)
        tw_free_aligned(*slab);
    free(ripples->slabs.items);
    free(ripples->tiles.items);
    free(ripples->free_tiles.items);
    free(ripples->tile_map.entries);
    free(ripples);
}

void tw_ripples_clear(tw_ripples *ripples)
{
    while (ripples->tiles.count)
        TW_PUSH(ripples->free_tiles, ripples->tiles.items[--ripples->tiles.count]);
    tw_grid_map_clear(&ripples->tile_map);
}

// A field that has grown large takes huge pages, since it visits every tile in every tick.
static void allocate_slab(tw_ripples *ripples)
{
    bool is_large = ripples->slabs.count >= SMALL_SLABS;
    size_t bytes = is_large ? TW_HUGE_PAGE_SIZE : TILES_PER_SMALL_SLAB * sizeof(tw_ripple_tile);
    tw_ripple_tile *slab = tw_allocate_aligned(is_large ? TW_HUGE_PAGE_SIZE : alignof(tw_ripple_tile), bytes);
    TW_PUSH(ripples->slabs, slab);
    TW_RESERVE(ripples->free_tiles, ripples->tiles.count + bytes / sizeof *slab);
    for (size_t i = bytes / sizeof *slab; i-- > 0;)
        TW_PUSH(ripples->free_tiles, &slab[i]);
}

static inline tw_ripple_tile *find_tile(const tw_ripples *ripples, int32_t x, int32_t z)
{
    uint32_t index = tw_grid_map_get(&ripples->tile_map, x, z);
    return index == TW_NOT_IN_GRID ? nullptr : ripples->tiles.items[index];
}

static inline int32_t get_tile_coordinate(int32_t grid_point)
{
    static_assert(SIDE == 1 << 5, "the shift is the tile's side");
    return grid_point >> 5;
}

// Finds or creates the tile. nullptr if it is all dry, or if the field is full.
static tw_ripple_tile *wake_tile(tw_ripples *ripples, int32_t x, int32_t z)
{
    tw_ripple_tile *tile = find_tile(ripples, x, z);
    if (tile || ripples->tiles.count == TW_MAX_RIPPLE_TILES)
        return tile;
    if (!ripples->free_tiles.count)
        allocate_slab(ripples);
    tile = ripples->free_tiles.items[ripples->free_tiles.count - 1];
    tw_tile_cover coverage = tw_ripple_walls_build_mask(ripples->walls, ripples->settings.cell, x, z, tile->mask);
    if (coverage == TW_TILE_DRY)
        return nullptr;
    ripples->free_tiles.count--;
    memset(tile, 0, offsetof(tw_ripple_tile, mask));
    tile->x = x;
    tile->z = z;
    tile->is_walled = coverage == TW_TILE_WALLED;
    for (int side = 0; side < TW_TILE_SIDES; side++) {
        tile->neighbours[side] = find_tile(ripples, x + side_x[side], z + side_z[side]);
        if (tile->neighbours[side])
            tile->neighbours[side]->neighbours[side ^ 1] = tile;
    }
    tw_grid_map_set(&ripples->tile_map, x, z, ripples->tiles.count);
    TW_PUSH(ripples->tiles, tile);
    return tile;
}

static void retire_tile(tw_ripples *ripples, uint32_t index)
{
    tw_ripple_tile *tile = ripples->tiles.items[index], *last = ripples->tiles.items[--ripples->tiles.count];
    for (int side = 0; side < TW_TILE_SIDES; side++)
        if (tile->neighbours[side])
            tile->neighbours[side]->neighbours[side ^ 1] = nullptr;
    ripples->tiles.items[index] = last;
    tw_grid_map_set(&ripples->tile_map, last->x, last->z, index);
    tw_grid_map_remove(&ripples->tile_map, tile->x, tile->z);
    TW_PUSH(ripples->free_tiles, tile);
}

static void wake_neighbours(tw_ripples *ripples, tw_ripple_tile *tile)
{
    for (int side = 0; side < TW_TILE_SIDES; side++) {
        bool should_wake = (tile->active_sides & ~tile->dry_sides) >> side & 1;
        if (should_wake && !wake_tile(ripples, tile->x + side_x[side], tile->z + side_z[side]) &&
            ripples->tiles.count < TW_MAX_RIPPLE_TILES)
            tile->dry_sides |= (uint8_t)(1 << side);
    }
}

// Backwards, so that neither a new tile nor one that replaces a retired tile is visited twice.
static void wake_and_retire(tw_ripples *ripples)
{
    for (uint32_t i = ripples->tiles.count; i-- > 0;) {
        tw_ripple_tile *tile = ripples->tiles.items[i];
        tile->flat_ticks = tile->peak > TW_RIPPLE_FLAT_HEIGHT ? 0 : tile->flat_ticks + 1;
        if (tile->flat_ticks > ripples->ticks_to_retire)
            retire_tile(ripples, i);
        else if (tile->active_sides & ~tile->dry_sides)
            wake_neighbours(ripples, tile);
    }
}

static uint32_t get_task_count(const tw_ripples *ripples)
{
    return (ripples->tiles.count + TILES_PER_TASK - 1) / TILES_PER_TASK;
}

static void run_step_task(void *context, uint32_t task)
{
    const tw_ripples *ripples = context;
    task = ripples->now ? get_task_count(ripples) - 1 - task : task; // the same way as the kernel goes
    uint32_t first = task * TILES_PER_TASK, end = TW_MIN(first + TILES_PER_TASK, ripples->tiles.count);
    TW_SELECT_KERNEL(ripples->simd, tw_ripple_tiles_step)(ripples, first, end);
}

void tw_ripples_step(tw_ripples *ripples, tw_thread_pool *pool)
{
    wake_and_retire(ripples);
    tw_thread_pool_run(pool, get_task_count(ripples), run_step_task, ripples);
    ripples->now ^= 1;
}

void tw_ripples_replay(tw_ripples *ripples, const tw_splash *splashes, uint32_t count, tw_tick tick)
{
    tw_ripples_clear(ripples);
    for (uint32_t i = 0; i < count; i++) {
        TW_ASSERT(splashes[i].tick <= tick);
        tw_ripples_stamp(ripples, &splashes[i]);
        tw_tick until = i + 1 < count ? splashes[i + 1].tick : tick;
        for (tw_tick at = splashes[i].tick; at < until && ripples->tiles.count; at++)
            tw_ripples_step(ripples, nullptr);
    }
}

void tw_ripples_add(tw_ripples *ripples, const tw_ripples *other)
{
    TW_EACH (entry, other->tiles) {
        const tw_ripple_tile *from = *entry;
        tw_ripple_tile *to = wake_tile(ripples, from->x, from->z);
        for (unsigned back = 0; to && back < 2; back++) {
            const float *cells = from->levels[other->now ^ back].cells;
            TW_SELECT_KERNEL(ripples->simd, tw_ripple_tile_add)(ripples, to, ripples->now ^ back, cells, 1);
        }
    }
}

uint32_t tw_ripples_get_tile_count(const tw_ripples *ripples)
{
    return ripples->tiles.count;
}

tw_ripple_tile_view tw_ripples_get_tile(const tw_ripples *ripples, uint32_t index)
{
    TW_ASSERT(index < ripples->tiles.count);
    const tw_ripple_tile *tile = ripples->tiles.items[index];
    return (tw_ripple_tile_view){tile->x, tile->z, tile->levels[ripples->now].cells, tile->levels[!ripples->now].cells};
}

static void visit_tile(const tw_ripples *ripples, tw_ripple_tile *tile, tw_state_stream *stream)
{
    constexpr float max_height = 1e9f;
    tw_ripple_level *now = &tile->levels[ripples->now], *before = &tile->levels[!ripples->now];
    TW_STATE_FLOATS(stream, tile->peak, max_height);
    TW_STATE_VALUE(stream, tile->flat_ticks);
    TW_STATE_VALUE(stream, tile->active_sides);
    TW_STATE_VALUE(stream, tile->dry_sides);
    TW_STATE_FLOATS(stream, now->cells, max_height);
    TW_STATE_FLOATS(stream, before->cells, max_height);
    for (int row = 0; row < SIDE && tw_state_is_restoring(stream); row++) {
        now->columns[TW_MIN_X][row] = now->cells[row * SIDE];
        now->columns[TW_MAX_X][row] = now->cells[row * SIDE + SIDE - 1];
    }
}

void tw_ripples_visit_state(tw_ripples *ripples, tw_state_stream *stream)
{
    constexpr double max_tile = 2 * TW_MAX_COORDINATE / TW_MIN_RIPPLE_CELL / SIDE;
    uint32_t count = tw_state_visit_count(stream, ripples->tiles.count, TW_MAX_RIPPLE_TILES,
                                          2 * TW_RIPPLE_TILE_CELLS * sizeof(float), "ripple tiles");
    if (tw_state_is_restoring(stream))
        tw_ripples_clear(ripples);
    for (uint32_t i = 0; i < count; i++) {
        bool exists = i < ripples->tiles.count;
        int32_t position[2] = {exists ? ripples->tiles.items[i]->x : 0, exists ? ripples->tiles.items[i]->z : 0};
        TW_STATE_VALUE(stream, position);
        if (tw_state_is_restoring(stream) && fabs((double)position[0]) <= max_tile &&
            fabs((double)position[1]) <= max_tile)
            wake_tile(ripples, position[0], position[1]);
        if (!tw_state_check(stream, i < ripples->tiles.count, "ripple tile %u is repeated, dry or out of range", i))
            return;
        visit_tile(ripples, ripples->tiles.items[i], stream);
    }
}

// Stamping. With u and v the offsets in radii, bell(u) = exp(-u^2) and hat(u) = (1/2 - u^2) bell(u), the shape (1 - q)
// exp(-q) is hat(u) bell(v) + bell(u) hat(v). It is separable, so exponentials are needed along two lines only.

constexpr int MAX_PROFILE_POINTS = 2 * (TW_STAMP_RADII * (TW_MAX_SPLASH_RADIUS_CELLS + 1) + TW_STAMP_MARGIN_CELLS + 1);

// Spline coefficients along one axis, padded with zeros to whole tiles.
typedef struct {
    int32_t first_tile, tile_count;
    float bell[MAX_PROFILE_POINTS + 2 * SIDE], hat[MAX_PROFILE_POINTS + 2 * SIDE];
} profile;

// Turns heights into the coefficients of the cubic B-spline through them (Unser's recursive filter). Returns their sum.
static double fit_spline(double *values, int count)
{
    const double pole = -0.2679491924311227; // sqrt(3) - 2
    for (int i = 1; i < count; i++)
        values[i] += pole * values[i - 1];
    double following = 0, sum = 0;
    for (int i = count - 1; i >= 0; i--) {
        values[i] = following = pole * (following - 6 * values[i]);
        sum += following;
    }
    return sum;
}

// `centre` and `radius` are in cells.
static void make_profile(profile *line, double centre, double radius)
{
    double half_width = TW_STAMP_RADII * radius + TW_STAMP_MARGIN_CELLS, stride = 1 / radius;
    int32_t first = (int32_t)ceil(centre - half_width), count = (int32_t)floor(centre + half_width) - first + 1;
    double bell[MAX_PROFILE_POINTS], hat[MAX_PROFILE_POINTS], u = (first - centre) * stride;
    double value = tw_exp(-u * u), ratio = tw_exp(-(2 * u + stride) * stride),
           ratio_step = tw_exp(-2 * stride * stride);
    for (int i = 0; i < count; i++) {
        bell[i] = value;
        hat[i] = (0.5 - u * u) * value;
        value *= ratio;
        ratio *= ratio_step;
        u += stride;
    }
    double excess = fit_spline(hat, count) / fit_spline(bell, count); // the volume that sampling leaves in the hat

    line->first_tile = get_tile_coordinate(first);
    line->tile_count = get_tile_coordinate(first + count - 1) - line->first_tile + 1;
    memset(line->bell, 0, (size_t)line->tile_count * SIDE * sizeof(float));
    memset(line->hat, 0, (size_t)line->tile_count * SIDE * sizeof(float));
    for (int i = 0, index = first - line->first_tile * SIDE; i < count; i++, index++) {
        line->bell[index] = (float)bell[i];
        line->hat[index] = (float)(hat[i] - excess * bell[i]);
    }
}

// Walls clip a stamp. Returns the multiple of the bell to subtract so that its volume over the wet cells is zero.
static float get_clipped_excess(tw_ripples *ripples, const profile *x, const profile *z)
{
    double stamp_volume = 0, bell_volume = 0;
    for (int tile_z = 0; tile_z < z->tile_count; tile_z++)
        for (int tile_x = 0; tile_x < x->tile_count; tile_x++) {
            const tw_ripple_tile *tile = wake_tile(ripples, x->first_tile + tile_x, z->first_tile + tile_z);
            for (int row = 0; tile && row < SIDE; row++) {
                double bell = 0, hat = 0;
                for (int column = 0; z->bell[tile_z * SIDE + row] != 0 && column < SIDE; column++)
                    if (!tile->is_walled || tile->mask[row * SIDE + column] != TW_RIPPLE_DRY) {
                        bell += x->bell[tile_x * SIDE + column];
                        hat += x->hat[tile_x * SIDE + column];
                    }
                stamp_volume += hat * z->bell[tile_z * SIDE + row] + bell * z->hat[tile_z * SIDE + row];
                bell_volume += bell * z->bell[tile_z * SIDE + row];
            }
        }
    // Where only the edge is wet, the coefficients alternate in sign and their sum is meaningless.
    return bell_volume > 0.05 ? (float)(stamp_volume / bell_volume) : 0;
}

void tw_ripples_stamp(tw_ripples *ripples, const tw_splash *splash)
{
    tw_splash_desc desc = tw_splash_dequantise(splash);
    double per_metre = ripples->cells_per_metre, radius = desc.radius * per_metre;
    TW_ASSERT(radius > 0 && radius <= TW_MAX_SPLASH_RADIUS_CELLS + 1);
    profile x, z;
    make_profile(&x, desc.x * per_metre, radius);
    make_profile(&z, desc.z * per_metre, radius);
    if (tw_ripple_walls_overlap(ripples->walls, desc.x, desc.z,
                                tw_splash_get_front_radius(ripples->settings, splash, 0))) {
        float excess = get_clipped_excess(ripples, &x, &z);
        for (int i = 0; i < x.tile_count * SIDE; i++)
            x.hat[i] -= excess * x.bell[i];
    }

    alignas(64) float cells[TW_RIPPLE_TILE_CELLS];
    tw_simd simd = ripples->simd;
    for (int tile_z = 0; tile_z < z.tile_count; tile_z++)
        for (int tile_x = 0; tile_x < x.tile_count; tile_x++) {
            tw_ripple_tile *tile = wake_tile(ripples, x.first_tile + tile_x, z.first_tile + tile_z);
            if (!tile)
                continue;
            const float *rows[2] = {x.hat + tile_x * SIDE, x.bell + tile_x * SIDE};
            const float *columns[2] = {z.bell + tile_z * SIDE, z.hat + tile_z * SIDE};
            TW_SELECT_KERNEL(simd, tw_ripple_outer_products)(cells, rows, columns);
            // The previous level gets it too, undamped: otherwise the splash would be a velocity.
            float before_scale = -desc.depth / ripples->stencil.damping;
            TW_SELECT_KERNEL(simd, tw_ripple_tile_add)(ripples, tile, !ripples->now, cells, before_scale);
            TW_SELECT_KERNEL(simd, tw_ripple_tile_add)(ripples, tile, ripples->now, cells, -desc.depth);
        }
}

// Sampling. shaders/public/ripples.glsl implements tw_ripples_sample for the GPU.

typedef float float4 [[gnu::vector_size(16)]];

typedef struct {
    int32_t first; // of the four supporting grid points
    float4 weights, slopes;
} spline_span;

static bool is_in_world(double x, double z)
{
    return fabs(x) < 2 * TW_MAX_COORDINATE && fabs(z) < 2 * TW_MAX_COORDINATE;
}

static inline spline_span get_spline_span(double cells)
{
    int32_t cell = tw_grid_get_cell(cells, 1);
    float t = (float)(cells - cell);
    const float4 cubic = {-1 / 6.0f, 0.5f, -0.5f, 1 / 6.0f}, square = {0.5f, -1, 0.5f, 0};
    const float4 linear = {-0.5f, 0, 0.5f, 0}, constant = {1 / 6.0f, 2 / 3.0f, 1 / 6.0f, 0};
    return (spline_span){cell - 1, ((cubic * t + square) * t + linear) * t + constant,
                         (3 * cubic * t + 2 * square) * t + linear};
}

// The 4 x 4 coefficients from a grid point on. False if they are all flat.
static inline bool gather_coefficients(const tw_ripples *ripples, int32_t x, int32_t z, float4 rows[4])
{
    int32_t tile_x = get_tile_coordinate(x), tile_z = get_tile_coordinate(z), column = x & (SIDE - 1),
            row = z & (SIDE - 1);
    if (column <= SIDE - 4 && row <= SIDE - 4) {
        const tw_ripple_tile *tile = find_tile(ripples, tile_x, tile_z);
        for (int i = 0; tile && i < 4; i++)
            memcpy(&rows[i], &tile->levels[ripples->now].cells[(row + i) * SIDE + column], sizeof rows[i]);
        return tile;
    }
    float cells[4][4] = {};
    bool found = false;
    for (int dz = 0; dz <= (row > SIDE - 4); dz++)
        for (int dx = 0; dx <= (column > SIDE - 4); dx++) {
            const tw_ripple_tile *tile = find_tile(ripples, tile_x + dx, tile_z + dz);
            int top = row - dz * SIDE, left = column - dx * SIDE;
            for (int i = TW_MAX(-top, 0); tile && i < TW_MIN(SIDE - top, 4); i++)
                for (int j = TW_MAX(-left, 0); j < TW_MIN(SIDE - left, 4); j++)
                    cells[i][j] = tile->levels[ripples->now].cells[(top + i) * SIDE + left + j];
            found |= tile != nullptr;
        }
    memcpy(rows, cells, sizeof cells);
    return found;
}

static inline float4 blend_rows(const float4 rows[4], float4 weights)
{
    return (rows[0] * weights[0] + rows[1] * weights[1]) + (rows[2] * weights[2] + rows[3] * weights[3]);
}

static inline float sum_lanes(float4 values)
{
    return (values[0] + values[1]) + (values[2] + values[3]);
}

tw_ripple_sample tw_ripples_sample(const tw_ripples *ripples, double x, double z)
{
    if (!ripples->tiles.count || !is_in_world(x, z))
        return (tw_ripple_sample){};
    spline_span along_x = get_spline_span(x * ripples->cells_per_metre),
                along_z = get_spline_span(z * ripples->cells_per_metre);
    float4 rows[4];
    if (!gather_coefficients(ripples, along_x.first, along_z.first, rows))
        return (tw_ripple_sample){};
    float4 line = blend_rows(rows, along_z.weights);
    float per_metre = (float)ripples->cells_per_metre;
    return (tw_ripple_sample){sum_lanes(line * along_x.weights), sum_lanes(line * along_x.slopes) * per_metre,
                              sum_lanes(blend_rows(rows, along_z.slopes) * along_x.weights) * per_metre};
}

// Grid points or tiles, ends included.
typedef struct {
    int32_t min_x, min_z, max_x, max_z;
} grid_range;

static bool does_tile_exceed(const tw_ripples *ripples, const tw_ripple_tile *tile, grid_range range, float height)
{
    if (!tile || tile->peak <= height)
        return false;
    int32_t left = range.min_x - tile->x * SIDE, right = range.max_x - tile->x * SIDE;
    int32_t top = TW_MAX(range.min_z - tile->z * SIDE, 0), bottom = TW_MIN(range.max_z - tile->z * SIDE, SIDE - 1);
    return top <= bottom && TW_SELECT_KERNEL(ripples->simd, tw_ripple_rows_exceed)(
                                tile->levels[ripples->now].cells + top * SIDE, bottom - top + 1, left, right, height);
}

// The grid points that heights within `radius` depend on.
static grid_range get_support_range(const tw_ripples *ripples, double x, double z, float radius)
{
    double per_metre = ripples->cells_per_metre, half = tw_clamp(radius, 0, (float)TW_MAX_COORDINATE);
    return (grid_range){
        tw_grid_get_cell((x - half) * per_metre, 1) - 1, tw_grid_get_cell((z - half) * per_metre, 1) - 1,
        tw_grid_get_cell((x + half) * per_metre, 1) + 2, tw_grid_get_cell((z + half) * per_metre, 1) + 2};
}

static grid_range get_tile_range(grid_range points)
{
    return (grid_range){get_tile_coordinate(points.min_x), get_tile_coordinate(points.min_z),
                        get_tile_coordinate(points.max_x), get_tile_coordinate(points.max_z)};
}

static bool is_larger_than_field(const tw_ripples *ripples, grid_range tiles)
{
    return (int64_t)(tiles.max_x - tiles.min_x) * (tiles.max_z - tiles.min_z) > ripples->tiles.count;
}

// A B-spline never leaves the range of its coefficients.
bool tw_ripples_may_exceed(const tw_ripples *ripples, double x, double z, float radius, float height)
{
    if (!ripples->tiles.count || !is_in_world(x, z))
        return false;
    grid_range points = get_support_range(ripples, x, z, radius), tiles = get_tile_range(points);
    if (is_larger_than_field(ripples, tiles)) {
        TW_EACH (tile, ripples->tiles)
            if (does_tile_exceed(ripples, *tile, points, height))
                return true;
        return false;
    }
    for (int32_t tile_z = tiles.min_z; tile_z <= tiles.max_z; tile_z++)
        for (int32_t tile_x = tiles.min_x; tile_x <= tiles.max_x; tile_x++)
            if (does_tile_exceed(ripples, find_tile(ripples, tile_x, tile_z), points, height))
                return true;
    return false;
}

// Prefetches the rows nearest to the middle of the range. Unless this is inlined, GCC removes it as having no effect.
[[gnu::always_inline]] static inline void prefetch_tile(const tw_ripples *ripples, const tw_ripple_tile *tile,
                                                        grid_range points, int32_t x, int32_t z)
{
    constexpr int MAX_ROWS = 8;
    int32_t skipped = TW_MAX(points.max_z - points.min_z + 1 - MAX_ROWS, 0) / 2;
    int32_t top = TW_MAX(points.min_z + skipped - z * SIDE, 0),
            bottom = TW_MIN(points.max_z - skipped - z * SIDE, SIDE - 1);
    int32_t column = TW_MIN(TW_MAX((points.min_x + points.max_x) / 2 - x * SIDE, 0), SIDE - 1);
    __builtin_prefetch(tile);
    for (int32_t row = top; row <= bottom; row++)
        __builtin_prefetch(&tile->levels[ripples->now].cells[row * SIDE + column]);
}

bool tw_ripples_prefetch(const tw_ripples *ripples, double x, double z, float radius)
{
    if (!ripples->tiles.count || !is_in_world(x, z))
        return false;
    grid_range points = get_support_range(ripples, x, z, radius), tiles = get_tile_range(points);
    if (is_larger_than_field(ripples, tiles))
        return true;
    bool found = false;
    for (int32_t tile_z = tiles.min_z; tile_z <= tiles.max_z; tile_z++)
        for (int32_t tile_x = tiles.min_x; tile_x <= tiles.max_x; tile_x++) {
            const tw_ripple_tile *tile = find_tile(ripples, tile_x, tile_z);
            if (tile)
                prefetch_tile(ripples, tile, points, tile_x, tile_z);
            found |= tile != nullptr;
        }
    return found;
}
