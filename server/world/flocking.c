#include "world/flocking.h"

#include "core/assert.h"
#include "core/random.h"

// In body lengths.
constexpr float FINE_CELL_SIZE = 3.0f;
constexpr float COARSE_CELL_SIZE = 10.0f;
constexpr float SEPARATION_DISTANCE = 2.2f;

constexpr uint32_t MAX_NEIGHBOURS = 8;

typedef struct tw_flock_location {
    uint32_t fine_cell, index_in_cell, coarse_cell;
} location;

typedef struct tw_flock_fine_cell {
    uint32_t first, count; // in `sorted_positions`
} fine_cell;

typedef struct tw_flock_coarse_cell {
    tw_vec3 position_sum, heading_sum;
    float count;
} coarse_cell;

void tw_flock_clear(tw_flock *flock)
{
    void *blocks[] = {flock->members.items,      flock->locations.items,        flock->fine_cells.items,
                      flock->coarse_cells.items, flock->sorted_positions.items, flock->fine_grid.entries,
                      flock->coarse_grid.entries};
    for (size_t i = 0; i < TW_COUNT(blocks); i++)
        free(blocks[i]);
    *flock = (tw_flock){};
}

static uint32_t floor_to_cell(float coordinate)
{
    return (uint32_t)tw_grid_get_cell(tw_clamp(coordinate, -1e9f, 1e9f), 1);
}

// Returns the index of the member's cell, which is `new_index` if the cell was empty.
static uint32_t find_or_add_cell(tw_grid_map *grid, const tw_flock_member *member, tw_vec3 offset, float cell_size,
                                 uint32_t new_index)
{
    tw_vec3 cell = tw_add_scaled(offset, member->position, 1 / (cell_size * member->length));
    int32_t x = (int32_t)(floor_to_cell(cell.x) * TW_MAX_FLOCK_GROUPS | member->group);
    int32_t z = (int32_t)(floor_to_cell(cell.z) << 10 | (floor_to_cell(cell.y) & 1023));
    uint32_t index = tw_grid_map_get(grid, x, z);
    if (index != TW_NOT_IN_GRID)
        return index;
    tw_grid_map_set(grid, x, z, new_index);
    return new_index;
}

static void bin_member(tw_flock *flock, const tw_flock_member *member, tw_vec3 offset)
{
    TW_ASSERT(member->group < TW_MAX_FLOCK_GROUPS);
    uint32_t fine = find_or_add_cell(&flock->fine_grid, member, offset, FINE_CELL_SIZE, flock->fine_cells.count);
    if (fine == flock->fine_cells.count)
        TW_PUSH(flock->fine_cells, (fine_cell){});
    uint32_t coarse =
        find_or_add_cell(&flock->coarse_grid, member, offset, COARSE_CELL_SIZE, flock->coarse_cells.count);
    if (coarse == flock->coarse_cells.count)
        TW_PUSH(flock->coarse_cells, (coarse_cell){});
    coarse_cell *sums = &flock->coarse_cells.items[coarse];
    *sums = (coarse_cell){tw_add(sums->position_sum, member->position), tw_add(sums->heading_sum, member->heading),
                          sums->count + 1};
    TW_PUSH(flock->locations, (location){fine, flock->fine_cells.items[fine].count++, coarse});
}

void tw_flock_build(tw_flock *flock, uint64_t seed)
{
    tw_random random = {seed};
    tw_vec3 offset;
    offset.x = tw_random_between(&random, 0, 1);
    offset.y = tw_random_between(&random, 0, 1);
    offset.z = tw_random_between(&random, 0, 1);
    flock->locations.count = flock->fine_cells.count = flock->coarse_cells.count = 0;
    tw_grid_map_clear(&flock->fine_grid);
    tw_grid_map_clear(&flock->coarse_grid);
    TW_EACH (member, flock->members)
        bin_member(flock, member, offset);

    uint32_t total = 0;
    TW_EACH (cell, flock->fine_cells) {
        cell->first = total;
        total += cell->count;
    }
    TW_RESERVE(flock->sorted_positions, total);
    for (uint32_t i = 0; i < total; i++) {
        const location *own = &flock->locations.items[i];
        flock->sorted_positions.items[flock->fine_cells.items[own->fine_cell].first + own->index_in_cell] =
            flock->members.items[i].position;
    }
}

tw_flock_steering tw_flock_get_steering(const tw_flock *flock, uint32_t member)
{
    TW_ASSERT(member < flock->locations.count);
    const tw_flock_member *self = &flock->members.items[member];
    location own = flock->locations.items[member];
    fine_cell cell = flock->fine_cells.items[own.fine_cell];
    tw_flock_steering steering = {};
    for (uint32_t count = 1, other = own.index_in_cell; count < cell.count && count <= MAX_NEIGHBOURS; count++) {
        other = other + 1 < cell.count ? other + 1 : 0;
        tw_vec3 away = tw_sub(self->position, flock->sorted_positions.items[cell.first + other]);
        float distance = tw_length(away), weight = 1 - distance / (SEPARATION_DISTANCE * self->length);
        if (weight > 0 && distance > 0)
            steering.separation = tw_add_scaled(steering.separation, away, weight / distance);
    }
    const coarse_cell *sums = &flock->coarse_cells.items[own.coarse_cell];
    if (sums->count > 1) {
        tw_vec3 centre = tw_scale(tw_sub(sums->position_sum, self->position), 1 / (sums->count - 1));
        steering.alignment = tw_normalize(tw_sub(sums->heading_sum, self->heading));
        steering.cohesion = tw_scale(tw_sub(centre, self->position), 2 / (COARSE_CELL_SIZE * self->length));
    }
    return steering;
}
