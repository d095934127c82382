// A sparse, unbounded grid: a hash table from a cell's coordinates to a value. A zeroed map is empty.
#pragma once

#include <stdint.h>

#include "core/assert.h"

constexpr uint32_t TW_NOT_IN_GRID = UINT32_MAX;

typedef struct {
    int32_t x, z;
    uint32_t value_plus_one; // so that zeroed memory is empty
} tw_grid_entry;

typedef struct {
    tw_grid_entry *entries; // release with free()
    uint32_t count, capacity;
} tw_grid_map;

// The cell that contains `coordinate`. The quotient must fit in 32 bits.
static inline int32_t tw_grid_get_cell(double coordinate, double cell_size)
{
    double cells = coordinate / cell_size;
    int32_t truncated = (int32_t)cells;
    return truncated - (cells < truncated);
}

static inline uint32_t tw_grid_map_get_home_index(const tw_grid_map *map, int32_t x, int32_t z)
{
    uint64_t mixed = (uint32_t)x * 0x9e3779b97f4a7c15u + (uint32_t)z * 0xc2b2ae3d27d4eb4fu;
    return (uint32_t)(mixed >> 32) & (map->capacity - 1);
}

// The cell's entry, or the empty entry where it would be inserted.
static inline tw_grid_entry *tw_grid_map_probe(const tw_grid_map *map, int32_t x, int32_t z)
{
    TW_ASSERT(map->capacity > 0);
    uint32_t index = tw_grid_map_get_home_index(map, x, z);
    while (map->entries[index].value_plus_one && (map->entries[index].x != x || map->entries[index].z != z))
        index = (index + 1) & (map->capacity - 1);
    return &map->entries[index];
}

static inline uint32_t tw_grid_map_get(const tw_grid_map *map, int32_t x, int32_t z)
{
    return map->count ? tw_grid_map_probe(map, x, z)->value_plus_one - 1 : TW_NOT_IN_GRID;
}

void tw_grid_map_set(tw_grid_map *map, int32_t x, int32_t z, uint32_t value);
void tw_grid_map_remove(tw_grid_map *map, int32_t x, int32_t z);

// Keeps the memory.
void tw_grid_map_clear(tw_grid_map *map);
