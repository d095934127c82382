#include "world/dynamics/solver.h"

#include <string.h>

#include "core/assert.h"

constexpr uint32_t BATCHES_PER_TASK = 32;
constexpr size_t VECTOR_ALIGNMENT = sizeof(float) * TW_MAX_LANES;
constexpr float CONVERGED_RESIDUAL = 1e-5f; // m/s

// The number of passes is `batch_passes` divided by the number of batches, within limits, so the cost stays about
// constant. A stack would topple with as few passes as a large jam needs, so stacks have their own budget.
typedef struct {
    uint32_t batch_passes, min_passes, max_passes;
} pass_budget;
constexpr pass_budget CONTACT_BUDGET = {512, 6, 64};
constexpr pass_budget STACK_BUDGET = {1024, 36, 192};

typedef struct {
    tw_solver *solver;
    const tw_dynamics_context *context;
    tw_solver_job job;
    tw_solver_pass pass;
    uint32_t first_batch, end_batch;
    uint32_t stack_passes; // for each pass over all contacts
} solver_run;

void tw_solver_clear(tw_solver *solver)
{
    tw_contact_graph_clear(&solver->graph);
    free(solver->travel_motions.items);
    free(solver->constraints.items);
    free(solver->has_impact.items);
    free(solver->residuals.items);
    *solver = (tw_solver){};
}

static void run_task(void *argument, uint32_t task)
{
    const solver_run *run = argument;
    uint32_t first = run->first_batch + task * BATCHES_PER_TASK, end = TW_MIN(first + BATCHES_PER_TASK, run->end_batch);
    run->solver->residuals.items[task] =
        TW_SELECT_KERNEL(run->context->simd, tw_run_solver_pass)(&run->job, run->pass, first, end);
}

// Returns the largest residual.
static float run_batches(solver_run *run, tw_solver_pass pass, uint32_t first, uint32_t end)
{
    uint32_t task_count = (end - first + BATCHES_PER_TASK - 1) / BATCHES_PER_TASK;
    run->pass = pass;
    run->first_batch = first;
    run->end_batch = end;
    tw_thread_pool_run(run->context->pool, task_count, run_task, run);
    float residual = 0;
    for (uint32_t task = 0; task < task_count; task++)
        residual = TW_MAX(residual, run->solver->residuals.items[task]);
    return residual;
}

// Returns whether it has converged.
static bool run_pass(solver_run *run, tw_solver_pass pass, bool only_stacks)
{
    const tw_contact_graph *graph = &run->solver->graph;
    bool has_converged = true;
    for (const tw_graph_colour *colour = graph->colours; colour < graph->colours + graph->colour_count; colour++)
        has_converged &=
            run_batches(run, pass, colour->first, only_stacks ? colour->stack_end : colour->end) <= CONVERGED_RESIDUAL;
    tw_contact_graph_average_split_bodies(graph, run->job.motions);
    return has_converged;
}

static void iterate_pass(solver_run *run, tw_solver_pass pass, uint32_t max_passes)
{
    for (uint32_t i = 0; i < max_passes; i++) {
        for (uint32_t stack_pass = 1; stack_pass < run->stack_passes; stack_pass++)
            if (run_pass(run, pass, true))
                break;
        if (run_pass(run, pass, false))
            return;
    }
}

static uint32_t get_max_passes(pass_budget budget, uint32_t batch_count)
{
    return TW_MIN(TW_MAX(budget.batch_passes / TW_MAX(batch_count, 1), budget.min_passes), budget.max_passes);
}

// Until now, an impacting point has only been slowed enough to close its gap. Friction is held constant during the
// bounce, because solving the two together can add energy.
static void solve_impacts(solver_run *run, uint32_t max_passes)
{
    run_pass(run, TW_PASS_TARGET_REST, false);
    iterate_pass(run, TW_PASS_SOLVE, max_passes);
    run_pass(run, TW_PASS_TARGET_BOUNCE, false);
    iterate_pass(run, TW_PASS_NORMALS, max_passes);
    run_pass(run, TW_PASS_FRICTION, false);
}

void tw_solver_run(tw_solver *solver, tw_narrow_phase *narrow, const tw_dynamics_context *context)
{
    TW_ASSERT(narrow->manifold_count > 0);
    tw_contact_graph *graph = &solver->graph;
    tw_contact_graph_build(graph, narrow);
    uint32_t batch_count = graph->batches.count, max_passes = get_max_passes(CONTACT_BUDGET, batch_count);
    solver->max_passes = max_passes;
    TW_RESERVE(solver->constraints, (size_t)batch_count * TW_BATCH_SIZE * TW_CONSTRAINT_FLOATS + VECTOR_ALIGNMENT);
    TW_RESERVE(solver->has_impact, batch_count);
    TW_RESERVE(solver->residuals, batch_count / BATCHES_PER_TASK + 1);
    TW_RESERVE(solver->travel_motions, graph->motions.count);
    char *memory = (char *)solver->constraints.items;
    solver_run run = {.solver = solver,
                      .context = context,
                      .job = {.batches = graph->batches.items,
                              .solver_bodies = narrow->solver_bodies.rows.items,
                              .constraints = memory + -(uintptr_t)memory % VECTOR_ALIGNMENT,
                              .motions = graph->motions.items,
                              .has_impact = solver->has_impact.items}};
    if (graph->stack_batch_count)
        run.stack_passes = get_max_passes(STACK_BUDGET, graph->stack_batch_count) / max_passes;

    run_batches(&run, TW_PASS_PREPARE, 0, batch_count);
    run_pass(&run, TW_PASS_WARM_START, false);
    iterate_pass(&run, TW_PASS_SOLVE, max_passes);
    run.job.motions =
        memcpy(solver->travel_motions.items, graph->motions.items, graph->motions.count * sizeof(tw_solver_motion));
    iterate_pass(&run, TW_PASS_SEPARATE, max_passes / 3);

    run.job.motions = graph->motions.items;
    run.job.solves_only_impacts = max_passes == CONTACT_BUDGET.min_passes;
    if (memchr(solver->has_impact.items, true, batch_count))
        solve_impacts(&run, max_passes);
    run_batches(&run, TW_PASS_STORE, 0, batch_count);
}
