#include "core/grid_map.h"

#include <string.h>

#include "core/array.h"

static void grow_map(tw_grid_map *map)
{
    tw_grid_map grown = {.count = map->count, .capacity = map->capacity ? 2 * map->capacity : 64};
    grown.entries = TW_NEW(tw_grid_entry, grown.capacity);
    for (uint32_t i = 0; i < map->capacity; i++)
        if (map->entries[i].value_plus_one)
            *tw_grid_map_probe(&grown, map->entries[i].x, map->entries[i].z) = map->entries[i];
    free(map->entries);
    *map = grown;
}

void tw_grid_map_set(tw_grid_map *map, int32_t x, int32_t z, uint32_t value)
{
    TW_ASSERT(value != TW_NOT_IN_GRID);
    if (map->count >= map->capacity / 4) // kept sparse, since most look-ups are misses
        grow_map(map);
    tw_grid_entry *entry = tw_grid_map_probe(map, x, z);
    map->count += !entry->value_plus_one;
    *entry = (tw_grid_entry){x, z, value + 1};
}

void tw_grid_map_remove(tw_grid_map *map, int32_t x, int32_t z)
{
    if (tw_grid_map_get(map, x, z) == TW_NOT_IN_GRID)
        return;
    uint32_t mask = map->capacity - 1, hole = (uint32_t)(tw_grid_map_probe(map, x, z) - map->entries);
    // Backward-shift deletion: later entries of the cluster fill the hole, but never move before their home index.
    for (uint32_t index = (hole + 1) & mask; map->entries[index].value_plus_one; index = (index + 1) & mask) {
        uint32_t home = tw_grid_map_get_home_index(map, map->entries[index].x, map->entries[index].z);
        if (((index - home) & mask) >= ((index - hole) & mask)) {
            map->entries[hole] = map->entries[index];
            hole = index;
        }
    }
    map->entries[hole].value_plus_one = 0;
    map->count--;
}

void tw_grid_map_clear(tw_grid_map *map)
{
    if (map->count)
        memset(map->entries, 0, map->capacity * sizeof *map->entries);
    map->count = 0;
}
