#include "replication/interest_grid.h"

#include "core/assert.h"
#include "replication/replication_cache.h"

static constexpr int LIFETIME_TICKS = 15;
static constexpr int CELLS_PER_RADIUS = 4;
static constexpr float LARGE_BODY_RADIUS = 2.0f; // m

void tw_interest_grid_clear(tw_interest_grid *grid)
{
    free(grid->cells.entries);
    free(grid->cell_starts.items);
    free(grid->entries.items);
    free(grid->large_ids.items);
    free(grid->body_cells.items);
}

static double get_cell_size(const tw_interest_grid *grid)
{
    return (grid->radius + LARGE_BODY_RADIUS) / CELLS_PER_RADIUS;
}

// Assigns each occupied cell an index, and counts its bodies in `cell_starts`.
static void count_bodies(tw_interest_grid *grid, const tw_world *world)
{
    const tw_bodies *bodies = &world->bodies;
    double size = get_cell_size(grid);
    TW_RESERVE(grid->body_cells, bodies->count);
    for (uint32_t id = 0; id < bodies->count; id++) {
        grid->body_cells.items[id] = TW_NOT_IN_GRID;
        if (!tw_bodies_is_alive(bodies, id) || tw_is_scenery(world->scene, id))
            continue;
        if (tw_bodies_get_kind(bodies, id)->shape.bounding_radius > LARGE_BODY_RADIUS) {
            TW_PUSH(grid->large_ids, id);
            continue;
        }
        int32_t x = tw_grid_get_cell(bodies->x[id], size), z = tw_grid_get_cell(bodies->z[id], size);
        uint32_t cell = tw_grid_map_get(&grid->cells, x, z);
        if (cell == TW_NOT_IN_GRID) {
            tw_grid_map_set(&grid->cells, x, z, cell = grid->cell_starts.count);
            TW_PUSH(grid->cell_starts, 0);
        }
        grid->cell_starts.items[cell]++;
        grid->body_cells.items[id] = cell;
    }
}

static float get_offset_in_cell(double coordinate, double cell_size)
{
    return (float)(coordinate - tw_grid_get_cell(coordinate, cell_size) * cell_size);
}

void tw_interest_grid_update(tw_interest_grid *grid, const tw_world *world)
{
    TW_ASSERT(grid->radius > 0);
    if (world->tick < grid->expiry_tick)
        return;
    grid->expiry_tick = world->tick + LIFETIME_TICKS;
    tw_grid_map_clear(&grid->cells);
    grid->cell_starts.count = grid->large_ids.count = 0;
    count_bodies(grid, world);
    uint32_t total = 0;
    TW_EACH (start, grid->cell_starts)
        *start = total += *start;
    TW_PUSH(grid->cell_starts, total);
    TW_RESERVE(grid->entries, total);
    const tw_bodies *bodies = &world->bodies;
    double size = get_cell_size(grid);
    for (uint32_t id = bodies->count; id-- > 0;)
        if (grid->body_cells.items[id] != TW_NOT_IN_GRID)
            grid->entries.items[--grid->cell_starts.items[grid->body_cells.items[id]]] = (tw_interest_grid_entry){
                get_offset_in_cell(bodies->x[id], size), get_offset_in_cell(bodies->z[id], size), id};
}

void tw_interest_grid_query(const tw_interest_grid *grid, tw_point_xz centre, tw_id_array *ids)
{
    TW_ASSERT(grid->expiry_tick);
    float radius = grid->radius + LARGE_BODY_RADIUS;
    double size = get_cell_size(grid);
    int32_t last_row = tw_grid_get_cell(centre.z + radius, size);
    int32_t last_column = tw_grid_get_cell(centre.x + radius, size);
    ids->count = 0;
    TW_EACH (id, grid->large_ids)
        TW_PUSH(*ids, *id);
    for (int32_t row = tw_grid_get_cell(centre.z - radius, size); row <= last_row; row++) {
        for (int32_t column = tw_grid_get_cell(centre.x - radius, size); column <= last_column; column++) {
            uint32_t cell = tw_grid_map_get(&grid->cells, column, row);
            if (cell == TW_NOT_IN_GRID)
                continue;
            uint32_t first = grid->cell_starts.items[cell], end = grid->cell_starts.items[cell + 1], count = ids->count;
            float x = (float)(centre.x - column * size), z = (float)(centre.z - row * size);
            TW_RESERVE(*ids, count + end - first);
            for (auto entry = grid->entries.items + first; entry < grid->entries.items + end; entry++) {
                float dx = entry->x - x, dz = entry->z - z;
                ids->items[count] = entry->id;
                count += dx * dx + dz * dz <= radius * radius;
            }
            ids->count = count;
        }
    }
}
