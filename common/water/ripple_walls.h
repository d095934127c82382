// The boundaries that reflect ripples: the static world's shore, and its scenery's cross-sections at y = 0.
#pragma once

#include "collision/static_world.h"

typedef struct tw_ripple_walls tw_ripple_walls;

typedef struct {
    double x[2], z[2];
} tw_wall_edge;

// `world` must outlive the walls.
tw_ripple_walls *tw_ripple_walls_build(const tw_static_world *world);
void tw_ripple_walls_destroy(tw_ripple_walls *walls);

// Whether there may be a wall within `half` metres each way of (x, z). `walls` may be nullptr, here and below.
bool tw_ripple_walls_overlap(const tw_ripple_walls *walls, double x, double z, double half);

// The diagonal of that same square, clipped to the water's bounds plus `margin`.
tw_wall_edge tw_ripple_walls_clip(const tw_ripple_walls *walls, double x, double z, double half, double margin);

constexpr int TW_RIPPLE_TILE = 32; // grid points along a tile's side. Tile (0, 0) begins at the origin
constexpr int TW_RIPPLE_TILE_CELLS = TW_RIPPLE_TILE * TW_RIPPLE_TILE;
constexpr int TW_RIPPLE_DRY = 5;

typedef enum { TW_TILE_OPEN, TW_TILE_WALLED, TW_TILE_DRY } tw_tile_cover;

// For a walled tile, writes each grid point's number of dry neighbours, or TW_RIPPLE_DRY, along x first.
tw_tile_cover tw_ripple_walls_build_mask(const tw_ripple_walls *walls, double cell, int32_t tile_x, int32_t tile_z,
                                         uint8_t mask[TW_RIPPLE_TILE_CELLS]);
