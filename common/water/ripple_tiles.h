// A ripple field's internals, which ripples.c shares with its kernels.
#pragma once

#include "core/cpu.h"
#include "core/grid_map.h"
#include "water/ripple_walls.h"
#include "water/splash.h"

// A tile wakes when the water beside it passes this height in metres, and retires when it has stayed below it.
constexpr float TW_RIPPLE_FLAT_HEIGHT = 1e-5f;

enum { TW_MIN_X, TW_MAX_X, TW_MIN_Z, TW_MAX_Z, TW_TILE_SIDES }; // side ^ 1 is the opposite one

// One tick's values.
typedef struct {
    // Copies of the first and last columns, which save a neighbour from touching every row.
    alignas(64) float columns[2][TW_RIPPLE_TILE];
    float cells[TW_RIPPLE_TILE_CELLS];
    float padding[TW_MAX_LANES]; // the kernel reads one cell past the end, and discards it
} tw_ripple_level;

typedef struct tw_ripple_tile {
    int32_t x, z;
    struct tw_ripple_tile *neighbours[TW_TILE_SIDES]; // nullptr where the water is flat
    float peak;                                       // of |now|
    uint32_t flat_ticks;
    uint8_t active_sides, dry_sides; // a bit for each side
    bool is_walled;
    tw_ripple_level levels[2]; // `now` and `before` swap each tick
    uint8_t mask[TW_RIPPLE_TILE_CELLS];
} tw_ripple_tile;

typedef struct tw_ripples {
    tw_ripple_settings settings;
    tw_ripple_stencil stencil;
    double cells_per_metre;
    uint32_t ticks_to_retire;
    const tw_ripple_walls *walls;
    tw_simd simd;
    unsigned now; // which of the levels
    tw_grid_map tile_map;
    TW_ARRAY(tw_ripple_tile *) tiles, free_tiles, slabs;
} tw_ripples;

// Overwrites each tile's `before` with the next tick's values.
TW_DECLARE_KERNEL(void, tw_ripple_tiles_step, (const tw_ripples *ripples, uint32_t first, uint32_t end));

// Adds `cells` to one of a tile's levels, times `scale` and except where it is dry.
TW_DECLARE_KERNEL(void, tw_ripple_tile_add,
                  (const tw_ripples *ripples, tw_ripple_tile *tile, unsigned level, const float *cells, float scale));

// Sets `cells` to the sum of two outer products, each of a row and a column of TW_RIPPLE_TILE values.
TW_DECLARE_KERNEL(void, tw_ripple_outer_products,
                  (float *cells, const float *const rows[2], const float *const columns[2]));

// Whether any magnitude in some of a tile's rows, between two columns that may lie outside it, is over `height`.
TW_DECLARE_KERNEL(bool, tw_ripple_rows_exceed,
                  (const float *rows, int row_count, int first_column, int last_column, float height));
