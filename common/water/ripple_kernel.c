// The ripples' inner loops. Lanes are cells along a row. Only maxima cross lanes, and those are exact in any order.
#include "core/simd.h"
#include "water/ripple_tiles.h"

constexpr int SIDE = TW_RIPPLE_TILE;
constexpr int ROW_VECTORS = SIDE / TW_LANES;
constexpr int LAST_ROW = TW_RIPPLE_TILE_CELLS - SIDE;
constexpr int FLOATS_PER_CACHE_LINE = 16;

TW_INLINE tw_floats load_mask(const uint8_t *mask)
{
    return __builtin_convertvector(tw_load_bytes(mask), tw_floats);
}

// The bits of magnitudes are in the same order as their values. Compilers turn a maximum of integers into a few
// shuffles.
TW_INLINE float get_max_lane(tw_floats magnitudes)
{
    int32_t bits[TW_LANES], max = 0;
    memcpy(bits, &magnitudes, sizeof bits);
    for (int lane = 0; lane < TW_LANES; lane++)
        max = TW_MAX(max, bits[lane]);
    float magnitude;
    memcpy(&magnitude, &max, sizeof magnitude);
    return magnitude;
}

TW_INLINE bool is_disturbed(const float *line)
{
    tw_ints above = {};
    for (int index = 0; index < SIDE; index += TW_LANES)
        above |= tw_abs(tw_load(line + index)) > TW_RIPPLE_FLAT_HEIGHT;
    return tw_any(above);
}

TW_INLINE const float *get_edge(const tw_ripple_level *level, int side)
{
    return side == TW_MIN_Z ? level->cells : side == TW_MAX_Z ? level->cells + LAST_ROW : level->columns[side];
}

// Updates the column copies, `peak` and `active_sides` from the newest level.
TW_INLINE void update_summary(tw_ripple_tile *tile, tw_ripple_level *level, tw_floats peaks)
{
    for (int row = 0; row < SIDE; row++) {
        level->columns[TW_MIN_X][row] = level->cells[row * SIDE];
        level->columns[TW_MAX_X][row] = level->cells[row * SIDE + SIDE - 1];
    }
    tile->peak = get_max_lane(peaks);
    tile->active_sides = 0;
    for (int side = 0; side < TW_TILE_SIDES; side++)
        if (!tile->neighbours[side] && is_disturbed(get_edge(level, side)))
            tile->active_sides |= (uint8_t)(1 << side);
}

// The edge of the neighbour on one side that touches the tile.
TW_INLINE const float *get_neighbour_edge(const tw_ripple_tile *tile, int side, unsigned now)
{
    static const float flat[SIDE];
    return tile->neighbours[side] ? get_edge(&tile->neighbours[side]->levels[now], side ^ 1) : flat;
}

// A large field outgrows the cache, and its tiles lie in no order that the hardware prefetcher can predict.
TW_INLINE void prefetch_edges(const tw_ripple_tile *tile, unsigned now)
{
    for (int index = 0; index < SIDE; index += FLOATS_PER_CACHE_LINE) {
        for (int side = 0; side < TW_TILE_SIDES; side++)
            __builtin_prefetch(get_neighbour_edge(tile, side, now) + index);
        __builtin_prefetch(tile->levels[!now].columns[TW_MIN_X] + index);
        __builtin_prefetch(tile->levels[!now].columns[TW_MAX_X] + index);
    }
}

TW_INLINE void step_tile(tw_ripple_tile *tile, const tw_ripple_tile *next_tile, unsigned now, tw_ripple_stencil stencil,
                         bool is_walled)
{
    const float *min_x = get_neighbour_edge(tile, TW_MIN_X, now), *max_x = get_neighbour_edge(tile, TW_MAX_X, now);
    const float *min_z = get_neighbour_edge(tile, TW_MIN_Z, now), *max_z = get_neighbour_edge(tile, TW_MAX_Z, now);
    const float *cells = tile->levels[now].cells;
    float *before = tile->levels[!now].cells;
    tw_ints first_lane = {}, last_lane = {};
    first_lane[0] = last_lane[TW_LANES - 1] = -1;

    tw_floats peaks = {};
    for (int row = 0; row < SIDE; row++) {
        const float *line = cells + row * SIDE;
        const float *previous = row ? line - SIDE : min_z, *following = row < SIDE - 1 ? line + SIDE : max_z;
        for (int index = row * SIDE; index < (row + 1) * SIDE; index += FLOATS_PER_CACHE_LINE) {
            __builtin_prefetch(&next_tile->levels[0].cells[index]);
            __builtin_prefetch(&next_tile->levels[1].cells[index]);
        }
        tw_floats row_peaks = {};
        TW_UNROLLED
        for (int vector = 0; vector < ROW_VECTORS; vector++) {
            int index = vector * TW_LANES;
            tw_floats left = tw_load(line + index - 1), right = tw_load(line + index + 1), own = tw_splat(stencil.own);
            if (vector == 0)
                left = tw_select(first_lane, tw_splat(min_x[row]), left);
            if (vector == ROW_VECTORS - 1)
                right = tw_select(last_lane, tw_splat(max_x[row]), right);
            tw_floats neighbour_sum = (left + right) + (tw_load(previous + index) + tw_load(following + index));
            tw_floats dry_sides = is_walled ? load_mask(tile->mask + row * SIDE + index) : tw_splat(0);
            if (is_walled)
                own += dry_sides * stencil.neighbour;
            tw_floats next = own * tw_load(line + index) + stencil.neighbour * neighbour_sum -
                             stencil.past * tw_load(before + row * SIDE + index);
            // A front's numerical precursor decays into subnormal numbers, which are slow on many CPUs.
            tw_floats magnitude = tw_abs(next);
            tw_ints is_kept = magnitude > 1e-20f;
            if (is_walled) {
                is_kept &= dry_sides < (float)TW_RIPPLE_DRY;
                magnitude = tw_mask_lanes(is_kept, magnitude);
            }
            tw_store(before + row * SIDE + index, tw_mask_lanes(is_kept, next));
            row_peaks = vector ? tw_max(row_peaks, magnitude) : magnitude;
        }
        peaks = tw_max(peaks, row_peaks);
    }
    update_summary(tile, &tile->levels[!now], peaks);
}

void TW_KERNEL(tw_ripple_tiles_step)(const tw_ripples *ripples, uint32_t first, uint32_t end)
{
    // Each tick goes the other way, so it begins with the tiles that are still in the cache.
    tw_ripple_tile *const *start = ripples->tiles.items + (ripples->now ? end - 1 : first);
    ptrdiff_t stride = ripples->now ? -1 : 1, last = end - first - 1;
    for (ptrdiff_t i = 0; i <= last; i++) {
        tw_ripple_tile *tile = start[i * stride];
        const tw_ripple_tile *next_tile = start[TW_MIN(i + 1, last) * stride];
        __builtin_prefetch(start[TW_MIN(i + 2, last) * stride]);
        prefetch_edges(next_tile, ripples->now);
        if (tile->is_walled)
            step_tile(tile, next_tile, ripples->now, ripples->stencil, true);
        else
            step_tile(tile, next_tile, ripples->now, ripples->stencil, false);
    }
}

void TW_KERNEL(tw_ripple_tile_add)(const tw_ripples *ripples, tw_ripple_tile *tile, unsigned level, const float *cells,
                                   float scale)
{
    float *sums = tile->levels[level].cells;
    tw_floats peaks = {};
    for (int index = 0; index < TW_RIPPLE_TILE_CELLS; index += TW_LANES) {
        tw_floats sum = tw_load(sums + index) + scale * tw_load(cells + index);
        if (tile->is_walled)
            sum = tw_mask_lanes(load_mask(tile->mask + index) < (float)TW_RIPPLE_DRY, sum);
        tw_store(sums + index, sum);
        peaks = tw_max(peaks, tw_abs(sum));
    }
    if (level == ripples->now)
        update_summary(tile, &tile->levels[level], peaks);
    tile->flat_ticks = 0;
}

void TW_KERNEL(tw_ripple_outer_products)(float *cells, const float *const rows[2], const float *const columns[2])
{
    for (int row = 0; row < SIDE; row++)
        for (int index = 0; index < SIDE; index += TW_LANES)
            tw_store(cells + row * SIDE + index,
                     tw_load(rows[0] + index) * columns[0][row] + tw_load(rows[1] + index) * columns[1][row]);
}

bool TW_KERNEL(tw_ripple_rows_exceed)(const float *rows, int row_count, int first_column, int last_column, float height)
{
    tw_ints above = {};
    for (int index = TW_MAX(first_column, 0) & -TW_LANES; index <= TW_MIN(last_column, SIDE - 1); index += TW_LANES) {
        tw_ints columns = tw_get_lane_indices() + index;
        tw_floats magnitudes = {};
        for (int row = 0; row < row_count; row++)
            magnitudes = tw_max(magnitudes, tw_abs(tw_load(rows + row * SIDE + index)));
        above |= (columns >= first_column) & (columns <= last_column) & (magnitudes > height);
    }
    return tw_any(above);
}
