#include "world/coasting.h"

#include <string.h>

#include "core/assert.h"

constexpr uint32_t BODIES_PER_TASK = 1024;
constexpr int COASTING_DELAY_TICKS = 30; // undisturbed, so that a body in a crowd does not keep starting and stopping
constexpr int RIPPLE_CHECK_TICKS = 4;    // between checks of the ripples at a coasting body
constexpr int DETAIL_CHECK_TICKS = 32;   // between checks of a body's distance from the players
constexpr uint32_t RIPPLE_BATCH_SIZE = 16;
// m of ripple height. Coasting starts below the first, and stops above the second.
constexpr float START_RIPPLE_HEIGHT = 0.001f;
constexpr float STOP_RIPPLE_HEIGHT = 0.002f;
constexpr float DETAIL_HYSTERESIS = 1.1f;
constexpr float MIN_CELL_SIZE = 8.0f; // m

void tw_coasting_clear(tw_coasting *coasting)
{
    free(coasting->epochs.items);
    free(coasting->players.items);
    free(coasting->first_player_by_cell.entries);
    *coasting = (tw_coasting){};
}

void tw_coasting_visit_state(tw_coasting *coasting, tw_state_stream *stream, uint32_t body_count)
{
    TW_STATE_ARRAY(stream, coasting->epochs, body_count);
    tw_state_check(stream, coasting->epochs.count == body_count, "%u bodies have %u epochs", body_count,
                   coasting->epochs.count);
}

void tw_coasting_reserve(tw_coasting *coasting, uint32_t body_count)
{
    while (coasting->epochs.count < body_count)
        TW_PUSH(coasting->epochs, 0);
}

void tw_coasting_set_players(tw_coasting *coasting, const tw_scene *scene, const tw_bodies *bodies,
                             const tw_id_array *players)
{
    tw_grid_map *cells = &coasting->first_player_by_cell;
    coasting->cell_size = TW_MAX(scene->level_of_detail.distance, MIN_CELL_SIZE);
    coasting->players.count = 0;
    tw_grid_map_clear(cells);
    TW_EACH (index, *players) {
        double x = bodies->x[*index], z = bodies->z[*index];
        int32_t column = tw_grid_get_cell(x, coasting->cell_size), row = tw_grid_get_cell(z, coasting->cell_size);
        TW_PUSH(coasting->players, (tw_player_position){x, z, tw_grid_map_get(cells, column, row)});
        tw_grid_map_set(cells, column, row, coasting->players.count - 1);
    }
}

static bool is_within(const tw_player_position *player, tw_point point, double distance)
{
    double dx = player->x - point.x, dz = player->z - point.z;
    return dx * dx + dz * dz <= distance * distance;
}

static bool has_player_within(const tw_coasting *coasting, tw_point point, float distance)
{
    double size = coasting->cell_size, cells_across = 2 * distance / size + 1;
    if (coasting->players.count <= 2 * cells_across * cells_across) { // a linear scan is cheaper
        TW_EACH (player, coasting->players)
            if (is_within(player, point, distance))
                return true;
        return false;
    }
    int32_t last_x = tw_grid_get_cell(point.x + distance, size), last_z = tw_grid_get_cell(point.z + distance, size);
    for (int32_t z = tw_grid_get_cell(point.z - distance, size); z <= last_z; z++)
        for (int32_t x = tw_grid_get_cell(point.x - distance, size); x <= last_x; x++)
            for (uint32_t i = tw_grid_map_get(&coasting->first_player_by_cell, x, z); i != TW_NOT_IN_GRID;
                 i = coasting->players.items[i].next)
                if (is_within(&coasting->players.items[i], point, distance))
                    return true;
    return false;
}

typedef struct {
    tw_coasting *coasting;
    const tw_step_context *context;
    tw_bodies *bodies;
} update_job;

// Bodies that await a ripple check. Ripple tiles are seldom in the cache, so several are prefetched at once.
typedef struct {
    uint32_t count, indices[RIPPLE_BATCH_SIZE];
} ripple_batch;

static void start_coasting(const update_job *job, uint32_t index)
{
    job->bodies->flags[index] |= TW_BODY_COASTING;
    job->coasting->epochs.items[index]++;
}

static void check_ripples(const update_job *job, ripple_batch *batch)
{
    tw_bodies *bodies = job->bodies;
    for (uint32_t i = 0; i < batch->count; i++) {
        uint32_t index = batch->indices[i];
        bool is_coasting = bodies->flags[index] & TW_BODY_COASTING;
        bool has_ripples = tw_ripples_may_exceed(job->context->ripples, bodies->x[index], bodies->z[index],
                                                 tw_bodies_get_kind(bodies, index)->shape.bounding_radius,
                                                 is_coasting ? STOP_RIPPLE_HEIGHT : START_RIPPLE_HEIGHT);
        if (has_ripples && is_coasting)
            tw_bodies_disturb(bodies, index);
        else if (has_ripples)
            bodies->undisturbed_ticks[index] = COASTING_DELAY_TICKS / 2;
        else if (!is_coasting)
            start_coasting(job, index);
    }
    batch->count = 0;
}

// Returns false if no ripples can affect the body.
static bool queue_ripple_check(const update_job *job, ripple_batch *batch, uint32_t index)
{
    const tw_kind *kind = tw_bodies_get_kind(job->bodies, index);
    if (kind->desc.mover != TW_MOVER_FREE || kind->desc.floating == TW_FLOAT_POINT ||
        !tw_ripples_prefetch(job->context->ripples, job->bodies->x[index], job->bodies->z[index],
                             kind->shape.bounding_radius))
        return false;
    batch->indices[batch->count++] = index;
    if (batch->count == RIPPLE_BATCH_SIZE)
        check_ripples(job, batch);
    return true;
}

static void update_body(const update_job *job, ripple_batch *batch, uint32_t index, bool has_ripples, bool is_check_due)
{
    tw_bodies *bodies = job->bodies;
    uint8_t flags = bodies->flags[index];
    if ((flags & (TW_BODY_ALIVE | TW_BODY_HELD)) != TW_BODY_ALIVE)
        return;
    if (flags & TW_BODY_COASTING) {
        if (is_check_due)
            queue_ripple_check(job, batch, index);
    } else if (bodies->undisturbed_ticks[index] < COASTING_DELAY_TICKS) {
        bodies->undisturbed_ticks[index]++;
    } else if (tw_bodies_get_kind(bodies, index)->desc.mover > TW_MOVER_FIXED) { // swimmers and fish never coast
        bodies->undisturbed_ticks[index] = COASTING_DELAY_TICKS / 2;
    } else if (!has_ripples || !queue_ripple_check(job, batch, index)) {
        start_coasting(job, index);
    }
}

// With no players, every body keeps full detail.
static void update_level_of_detail(const update_job *job, uint32_t index)
{
    tw_bodies *bodies = job->bodies;
    constexpr uint8_t REQUIRED_FLAGS = TW_BODY_COASTING | TW_BODY_DYNAMIC;
    if ((bodies->flags[index] & REQUIRED_FLAGS) != REQUIRED_FLAGS)
        return;
    bool was_far = bodies->flags[index] & TW_BODY_FAR;
    float distance = job->context->scene->level_of_detail.distance * (was_far ? 1 : DETAIL_HYSTERESIS) +
                     tw_bodies_get_kind(bodies, index)->shape.bounding_radius;
    bool is_far = job->coasting->players.count &&
                  !has_player_within(job->coasting, tw_bodies_get_position(bodies, index), distance);
    if (is_far != was_far) {
        tw_bodies_set_far(bodies, index, is_far);
        job->coasting->epochs.items[index]++;
    }
}

static bool are_eight_coasting(const uint8_t *flags)
{
    constexpr uint64_t MASK = TW_BODY_COASTING * 0x0101010101010101u;
    uint64_t packed;
    memcpy(&packed, flags, sizeof packed);
    return (packed & MASK) == MASK;
}

static void update_bodies(void *argument, uint32_t task)
{
    const update_job *job = argument;
    const tw_step_context *context = job->context;
    uint32_t first = task * BODIES_PER_TASK, end = TW_MIN(first + BODIES_PER_TASK, job->bodies->count);
    bool has_ripples = context->ripples && tw_ripples_get_tile_count(context->ripples) > 0;
    ripple_batch batch = {};
    for (uint32_t group = first; group < end; group += 8) {
        bool is_check_due = has_ripples && (context->tick + group / 8) % RIPPLE_CHECK_TICKS == 0;
        if (is_check_due || !are_eight_coasting(job->bodies->flags + group))
            for (uint32_t index = group; index < TW_MIN(group + 8, end); index++)
                update_body(job, &batch, index, has_ripples, is_check_due);
    }
    check_ripples(job, &batch);

    if (context->scene->level_of_detail.enabled && (context->tick + task) % DETAIL_CHECK_TICKS == 0)
        for (uint32_t index = first; index < end; index++)
            update_level_of_detail(job, index);
}

void tw_coasting_update(tw_coasting *coasting, const tw_step_context *context, tw_bodies *bodies)
{
    TW_ASSERT(coasting->epochs.count == bodies->count);
    tw_thread_pool_run(context->pool, (bodies->count + BODIES_PER_TASK - 1) / BODIES_PER_TASK, update_bodies,
                       &(update_job){coasting, context, bodies});
}
