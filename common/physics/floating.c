#include "physics/floating.h"

#include <stdatomic.h>

constexpr uint32_t SAMPLES_PER_TASK = 2048;
constexpr uint32_t TRIANGLES_PER_SAMPLE = 16; // that cost as much as one water sample

typedef struct {
    tw_bodies *bodies;
    tw_floating_context context;
    bool is_integration;
    atomic_bool has_invalid;
} step_job;

static void run_task(void *data, uint32_t index)
{
    step_job *job = data;
    auto kernel = TW_SELECT_KERNEL(job->context.waves->simd, tw_floating_run_task);
    if (kernel(job->bodies, &job->context, job->bodies->layouts->tasks.items[index], job->is_integration))
        job->has_invalid = true;
}

static void build_tasks(tw_bodies *bodies)
{
    tw_layouts *layouts = bodies->layouts;
    layouts->revision = bodies->revision;
    TW_EACH (layout, layouts->all)
        layout->ids.count = 0;
    for (uint32_t id = 0; id < bodies->count; id++) {
        uint32_t index = tw_bodies_get_kind(bodies, id)->layout;
        if ((bodies->flags[id] & (TW_BODY_ALIVE | TW_BODY_HELD)) == TW_BODY_ALIVE && index != TW_NO_LAYOUT)
            TW_PUSH(layouts->all.items[index].ids, id);
    }
    layouts->tasks.count = 0;
    for (uint32_t index = 0; index < layouts->all.count; index++) {
        const tw_layout *layout = &layouts->all.items[index];
        uint32_t cost = layout->sample_count + layout->hull.triangles.count / TRIANGLES_PER_SAMPLE;
        uint32_t task_size = TW_MAX(SAMPLES_PER_TASK / cost / TW_MAX_LANES, 1) * TW_MAX_LANES;
        for (uint32_t first = 0; first < layout->ids.count; first += task_size)
            TW_PUSH(layouts->tasks, (tw_layout_task){index, first, TW_MIN(task_size, layout->ids.count - first)});
    }
}

static void run_tasks(tw_bodies *bodies, const tw_floating_context *context, bool is_integration)
{
    if (!bodies->layouts)
        return;
    TW_ASSERT(context->waves);
    if (bodies->layouts->revision != bodies->revision)
        build_tasks(bodies);
    step_job job = {.bodies = bodies, .context = *context, .is_integration = is_integration};
    if (context->ripples && tw_ripples_get_tile_count(context->ripples) == 0)
        job.context.ripples = nullptr;
    tw_thread_pool_run(context->pool, bodies->layouts->tasks.count, run_task, &job);
    for (uint32_t id = 0; job.has_invalid && context->invalid_ids && id < bodies->count; id++)
        if (bodies->flags[id] & TW_BODY_INVALID)
            TW_PUSH(*context->invalid_ids, id);
}

void tw_floating_accelerate(tw_bodies *bodies, const tw_floating_context *context)
{
    run_tasks(bodies, context, false);
}

void tw_floating_integrate(tw_bodies *bodies, const tw_floating_context *context)
{
    run_tasks(bodies, context, true);
}

tw_pose tw_floating_get_pose(const tw_bodies *bodies, uint32_t id, const tw_wave_field *waves,
                             const tw_ripples *ripples)
{
    tw_pose pose = tw_bodies_get_state(bodies, id).pose;
    const tw_kind_desc *desc = &tw_bodies_get_kind(bodies, id)->desc;
    if (desc->mover != TW_MOVER_FREE || desc->floating != TW_FLOAT_POINT || (bodies->flags[id] & TW_BODY_HELD))
        return pose;
    tw_water_sample water;
    tw_point position = tw_wave_field_displace(waves, pose.position, &water);
    water = tw_add_ripples(water, ripples, position);
    tw_quat tilt = tw_quat_normalize((tw_quat){water.normal.z, 0, -water.normal.x, 1 + water.normal.y});
    return (tw_pose){{position.x, water.height, position.z}, tw_quat_multiply(tilt, pose.rotation)};
}

uint32_t tw_floating_get_sample_points(const tw_bodies *bodies, uint32_t kind_index,
                                       tw_vec3 points[TW_MAX_WATER_SAMPLES])
{
    TW_ASSERT(kind_index < bodies->kinds.count);
    const tw_kind *kind = &bodies->kinds.items[kind_index];
    if (kind->layout == TW_NO_LAYOUT)
        return 0;
    const tw_layout *layout = &bodies->layouts->all.items[kind->layout];
    tw_vec3 half = kind->shape.half_extents, centre = kind->shape.box_centre;
    if (layout->floating == TW_FLOAT_PLANE) {
        centre = (tw_vec3){};
        if (layout->fit == TW_FIT_CENTRE)
            half.x = half.z = TW_CENTRE_FIT_METRES;
    }
    for (uint32_t sample = 0; sample < layout->sample_count; sample++) {
        tw_vec3 unit = layout->points[sample];
        points[sample] = tw_add(centre, (tw_vec3){unit.x * half.x, unit.y * half.y, unit.z * half.z});
    }
    return layout->sample_count;
}
