#include "world/dynamics/narrow_phase.h"

constexpr float MIN_PLANAR_SLOPE = 0.02f; // a `plane` body passes over a flatter surface, which has no downhill side
// An overlap is usually the waves lowering a hull on to a slope. It ends slowly, so that cargo keeps up with the deck.
constexpr float PLANAR_SEPARATION_FACTOR = 0.25f;
constexpr float MAX_PLANAR_SEPARATION_SPEED = 1.0f; // m/s

typedef struct {
    tw_narrow_phase *narrow;
    tw_body_pair_array *pairs;
    const float *travel;
    const tw_dynamics_context *context;
} update_job;

void tw_narrow_phase_clear(tw_narrow_phase *narrow)
{
    TW_EACH (task, narrow->tasks) {
        free(task->candidates.items);
        free(task->manifolds.items);
        free(task->previous_manifolds.items);
    }
    free(narrow->tasks.items);
    tw_solver_bodies_clear(&narrow->solver_bodies);
    *narrow = (tw_narrow_phase){};
}

static bool may_spheres_meet(const tw_body_pair *pair, const tw_bodies *bodies, const float *travel)
{
    uint32_t a = pair->a, b = pair->b;
    tw_vec3 offset = {(float)(bodies->x[b] - bodies->x[a]), bodies->y[b] - bodies->y[a],
                      (float)(bodies->z[b] - bodies->z[a])};
    float max_distance = pair->max_distance + travel[a] + travel[b];
    return tw_dot(offset, offset) <= max_distance * max_distance;
}

static void find_candidates(void *argument, uint32_t task_index)
{
    const update_job *job = argument;
    tw_narrow_task *tasks = job->narrow->tasks.items, *task = &tasks[task_index];
    const tw_bodies *bodies = job->context->bodies;
    const float *travel = job->travel;
    uint32_t first = task_index * TW_PAIRS_PER_TASK, count = 0;
    tw_body_pair *pairs = job->pairs->items + first;
    uint16_t selected[TW_PAIRS_PER_TASK];
    for (uint32_t i = 0, end = TW_MIN(job->pairs->count - first, TW_PAIRS_PER_TASK); i < end; i++) {
        bool may_meet = pairs[i].a == TW_NO_BODY || may_spheres_meet(&pairs[i], bodies, travel);
        pairs[i].manifold_count *= may_meet;
        selected[count] = (uint16_t)i;
        count += may_meet;
    }
    TW_RESERVE(task->candidates, count);
    task->candidates.count = count;
    for (uint32_t i = 0; i < count; i++) {
        tw_body_pair *pair = &pairs[selected[i]];
        task->candidates.items[i] = (tw_candidate){
            .pair = pair,
            .previous =
                pair->manifold_count ? tasks[pair->task].previous_manifolds.items + pair->first_manifold : nullptr,
            .previous_count = pair->manifold_count,
            .a = pair->a,
            .b = pair->b};
        pair->manifold_count = 0;
    }
}

// Replaces the candidates' body indices with solver bodies.
static void add_solver_bodies(tw_narrow_phase *narrow, uint32_t body_capacity)
{
    uint32_t candidate_count = 0;
    TW_EACH (task, narrow->tasks)
        candidate_count += task->candidates.count;
    tw_solver_bodies_reset(&narrow->solver_bodies, body_capacity, 2 * TW_MIN(candidate_count, body_capacity));
    TW_EACH (task, narrow->tasks) {
        TW_EACH (candidate, task->candidates) {
            candidate->a = tw_solver_bodies_add(&narrow->solver_bodies, candidate->a);
            candidate->b = tw_solver_bodies_add(&narrow->solver_bodies, candidate->b);
        }
    }
}

// Each route added its manifolds in the order of its queue.
static void link_pairs_to_manifolds(const tw_narrow_job *job, uint32_t task_index)
{
    uint32_t first = 0;
    for (const tw_candidate_queue *queue = job->routes; queue < job->routes + TW_ROUTE_COUNT; queue++) {
        for (uint32_t i = 0; i < queue->count; i++) {
            tw_body_pair *pair = job->candidates[queue->candidates[i]].pair;
            pair->task = task_index;
            pair->first_manifold = first;
            first += pair->manifold_count;
        }
    }
}

static bool is_at_rest(const tw_solver_body *body)
{
    return body->motion.velocity.x == 0 && body->motion.velocity.z == 0 && body->motion.angular_velocity.y == 0;
}

// Turns the normal horizontal, and measures the gaps along it. Bodies at rest keep their overlap, so that a scene may
// build a floating jetty from overlapping pieces, or into a bank.
static void make_manifold_planar(tw_manifold *manifold, const tw_solver_body *rows)
{
    tw_vec3 horizontal = {manifold->normal.x, 0, manifold->normal.z};
    float slope = tw_length(horizontal);
    float min_gap = is_at_rest(&rows[manifold->a]) && is_at_rest(&rows[manifold->b])
                        ? 0
                        : -MAX_PLANAR_SEPARATION_SPEED * TW_TICK_SECONDS;
    if (slope >= MIN_PLANAR_SLOPE)
        manifold->normal = tw_scale(horizontal, 1 / slope);
    for (tw_contact_point *point = manifold->points; point < manifold->points + TW_MANIFOLD_POINTS; point++) {
        if (slope < MIN_PLANAR_SLOPE || point->gap >= TW_NO_GAP)
            point->gap = TW_NO_GAP;
        else
            point->gap =
                point->gap > 0 ? point->gap / slope : TW_MAX(PLANAR_SEPARATION_FACTOR * point->gap / slope, min_gap);
    }
}

static void find_manifolds(void *argument, uint32_t task_index)
{
    const update_job *update = argument;
    const tw_dynamics_context *context = update->context;
    tw_narrow_task *task = &update->narrow->tasks.items[task_index];
    if (!task->candidates.count)
        return;
    TW_RESERVE(task->manifolds, task->candidates.count);
    tw_narrow_job job = {.solver_bodies = &update->narrow->solver_bodies,
                         .candidates = task->candidates.items,
                         .manifolds = &task->manifolds};
    tw_candidate_queue *convex_queue = &job.routes[TW_ROUTE_CONVEX], *ground_queue = &job.routes[TW_ROUTE_GROUND];
    for (uint32_t i = 0; i < task->candidates.count; i++) {
        tw_candidate_queue *queue = job.candidates[i].a == TW_GROUND_SOLVER_BODY ? ground_queue : &job.unrouted;
        queue->candidates[queue->count++] = (uint16_t)i;
    }
    TW_SELECT_KERNEL(context->simd, tw_collide_primitives)(&job);
    for (uint32_t i = 0; i < convex_queue->count; i++)
        tw_collide_convex_parts(&job.candidates[convex_queue->candidates[i]], job.solver_bodies, context->bodies,
                                job.manifolds);
    for (uint32_t i = 0; i < ground_queue->count; i++)
        tw_collide_ground(&job.candidates[ground_queue->candidates[i]], job.solver_bodies, context, job.manifolds);
    link_pairs_to_manifolds(&job, task_index);
    if (context->group == TW_GROUP_PLANAR)
        TW_EACH (manifold, task->manifolds)
            make_manifold_planar(manifold, job.solver_bodies->rows.items);
}

void tw_narrow_phase_update(tw_narrow_phase *narrow, tw_broad_phase *broad, const tw_dynamics_context *context)
{
    update_job job = {narrow, &broad->pairs[context->group], broad->travel, context};
    uint32_t task_count = (job.pairs->count + TW_PAIRS_PER_TASK - 1) / TW_PAIRS_PER_TASK;
    while (narrow->tasks.count < task_count)
        TW_PUSH(narrow->tasks, (tw_narrow_task){});
    TW_EACH (task, narrow->tasks) {
        tw_manifold_array reused = task->previous_manifolds;
        task->previous_manifolds = task->manifolds;
        task->manifolds = reused;
        task->manifolds.count = task->candidates.count = 0;
    }

    tw_thread_pool_run(context->pool, task_count, find_candidates, &job);
    add_solver_bodies(narrow, broad->grid.capacity);
    tw_solver_bodies_load(&narrow->solver_bodies, context);
    tw_thread_pool_run(context->pool, task_count, find_manifolds, &job);

    narrow->manifold_count = 0;
    TW_EACH (task, narrow->tasks)
        narrow->manifold_count += task->manifolds.count;
}

// Only contact events read these after a step.
static void visit_solver_bodies(tw_solver_bodies *solver_bodies, tw_state_stream *stream, uint32_t body_capacity)
{
    if (tw_state_is_restoring(stream))
        tw_solver_bodies_reset(solver_bodies, body_capacity, 0);
    TW_STATE_ARRAY(stream, solver_bodies->rows, body_capacity + 1);
    TW_STATE_ARRAY(stream, solver_bodies->tags, body_capacity + 1);
    tw_state_check(stream, solver_bodies->tags.count == solver_bodies->rows.count,
                   "the solver's rows and tags differ in count");
    for (uint32_t row = TW_GROUND_SOLVER_BODY + 1; tw_state_is_restoring(stream) && row < solver_bodies->tags.count;
         row++)
        tw_state_check(stream, solver_bodies->tags.items[row].index < body_capacity, "solver body %u has no body", row);
}

void tw_narrow_phase_visit_state(tw_narrow_phase *narrow, tw_state_stream *stream, const tw_broad_phase *broad,
                                 tw_contact_group group)
{
    if (stream->mode == TW_STATE_RESTORE)
        tw_narrow_phase_clear(narrow);
    visit_solver_bodies(&narrow->solver_bodies, stream, broad->grid.capacity);
    TW_STATE_ARRAY_COUNT(stream, narrow->tasks, UINT32_MAX / TW_PAIRS_PER_TASK, sizeof(uint32_t));
    TW_EACH (task, narrow->tasks) {
        TW_STATE_ARRAY_COUNT(stream, task->manifolds, UINT32_MAX, offsetof(tw_manifold, previous));
        TW_EACH (manifold, task->manifolds) {
            tw_state_visit_bytes(stream, manifold, offsetof(tw_manifold, previous));
            if (tw_state_is_restoring(stream))
                tw_state_check(stream, TW_MAX(manifold->a, manifold->b) < narrow->solver_bodies.rows.count,
                               "manifold %u has no solver body", narrow->manifold_count++);
        }
    }
    const tw_body_pair_array *pairs = &broad->pairs[group];
    for (uint32_t i = 0; tw_state_is_restoring(stream) && i < pairs->count; i++) {
        const tw_body_pair *pair = &pairs->items[i];
        uint32_t count = pair->task < narrow->tasks.count ? narrow->tasks.items[pair->task].manifolds.count : 0;
        tw_state_check(stream, !pair->manifold_count || (uint64_t)pair->first_manifold + pair->manifold_count <= count,
                       "pair %u has manifolds that do not exist", i);
    }
}
