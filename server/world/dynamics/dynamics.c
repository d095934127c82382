#include "world/dynamics/dynamics.h"

#include "world/dynamics/ccd.h"
#include "world/dynamics/mass_scaling.h"
#include "world/dynamics/solver.h"

constexpr float MIN_CAST_SEGMENT = 16.0f; // m: a cast is split into segments, so that an early hit is cheap

typedef struct {
    tw_dynamics_context context;
    tw_narrow_phase narrow;
    tw_solver solver;
    tw_mass_scaling mass_scaling;
} contact_group;

struct tw_dynamics {
    tw_bodies *bodies;
    tw_broad_phase broad;
    contact_group groups[TW_GROUP_COUNT];
};

tw_dynamics *tw_dynamics_create(tw_bodies *bodies, const tw_static_world *static_world, tw_simd simd,
                                tw_thread_pool *pool)
{
    tw_dynamics *dynamics = TW_NEW(tw_dynamics, 1);
    dynamics->bodies = bodies;
    for (tw_contact_group group = 0; group < TW_GROUP_COUNT; group++)
        dynamics->groups[group].context = (tw_dynamics_context){bodies, static_world, simd, pool, group};
    tw_broad_phase_update(&dynamics->broad, &dynamics->groups[0].context);
    return dynamics;
}

void tw_dynamics_destroy(tw_dynamics *dynamics)
{
    tw_broad_phase_clear(&dynamics->broad);
    for (contact_group *group = dynamics->groups; group < dynamics->groups + TW_GROUP_COUNT; group++) {
        tw_narrow_phase_clear(&group->narrow);
        tw_solver_clear(&group->solver);
        tw_mass_scaling_clear(&group->mass_scaling);
    }
    free(dynamics);
}

void tw_dynamics_visit_state(tw_dynamics *dynamics, tw_state_stream *stream)
{
    tw_broad_phase_visit_state(&dynamics->broad, stream, dynamics->bodies->count);
    for (contact_group *group = dynamics->groups; group < dynamics->groups + TW_GROUP_COUNT; group++) {
        tw_narrow_phase_visit_state(&group->narrow, stream, &dynamics->broad, group->context.group);
        tw_mass_scaling_visit_state(&group->mass_scaling, stream, dynamics->bodies->count);
    }
}

// Returns whether the group has any contacts, and so motions to store.
static bool solve_group(contact_group *group, tw_broad_phase *broad)
{
    const tw_dynamics_context *context = &group->context;
    tw_narrow_phase *narrow = &group->narrow;
    tw_narrow_phase_update(narrow, broad, context);
    tw_mass_scaling_apply(&group->mass_scaling, &narrow->solver_bodies, context->bodies);
    if (!narrow->manifold_count)
        return false;
    tw_solver_run(&group->solver, narrow, context);
    float max_mass_ratio = 4 + (float)group->solver.max_passes / 4;
    tw_mass_scaling_update(&group->mass_scaling, narrow, context->bodies, group->solver.graph.motions.items,
                           max_mass_ratio);
    tw_ccd_limit_travel(group->solver.travel_motions.items, &narrow->solver_bodies, &broad->grid, context);
    return true;
}

// The refit lets queries and the next group find bodies where the solver has sent them.
static void store_group(tw_dynamics *dynamics, contact_group *group, const tw_solver_motion *final_motions)
{
    tw_solver_bodies_store(&group->narrow.solver_bodies, group->solver.travel_motions.items, final_motions,
                           dynamics->bodies, &dynamics->broad, &group->context);
    tw_broad_phase_refit(&dynamics->broad, &group->context);
}

void tw_dynamics_step(tw_dynamics *dynamics)
{
    contact_group *planar = &dynamics->groups[TW_GROUP_PLANAR], *dynamic = &dynamics->groups[TW_GROUP_DYNAMIC];
    tw_broad_phase_update(&dynamics->broad, &planar->context);
    // Cargo must meet its deck at the velocity with which that moves in this tick, so `plane` bodies get that one
    // first, and the velocity that they keep only at the end.
    bool has_planar_contacts = solve_group(planar, &dynamics->broad);
    if (has_planar_contacts) {
        store_group(dynamics, planar, planar->solver.travel_motions.items);
        TW_EACH (tag, planar->narrow.solver_bodies.tags)
            if (tag->index != TW_NO_BODY)
                dynamics->broad.travel[tag->index] =
                    tw_length(tw_bodies_get_state(dynamics->bodies, tag->index).velocity) * TW_TICK_SECONDS;
    }
    if (solve_group(dynamic, &dynamics->broad))
        store_group(dynamics, dynamic, dynamic->solver.graph.motions.items);
    if (has_planar_contacts)
        store_group(dynamics, planar, planar->solver.graph.motions.items);
}

static void add_contact_event(const tw_solver_bodies *solver_bodies, const tw_manifold *manifold,
                              tw_contact_event_array *events)
{
    float impulse = tw_manifold_get_impulse(manifold);
    if (!(impulse > 1e-30f))
        return;
    tw_vec3 moment = {};
    for (int i = 0; i < TW_MANIFOLD_POINTS; i++)
        moment = tw_add_scaled(moment, manifold->points[i].position, manifold->impulses[i]);
    // The points are relative to `b` at the time of impact, which is not where it began the tick.
    const tw_solver_body *a = &solver_bodies->rows.items[manifold->a], *b = &solver_bodies->rows.items[manifold->b];
    tw_point centre =
        manifold->a == TW_GROUND_SOLVER_BODY
            ? tw_translate(tw_solver_body_get_centre_of_mass(b), tw_scale(manifold->normal, -manifold->points[0].gap))
            : tw_translate(tw_solver_body_get_centre_of_mass(a), tw_scale(manifold->offset_to_a, -1));
    uint32_t index_a = solver_bodies->tags.items[manifold->a].index,
             index_b = solver_bodies->tags.items[manifold->b].index;
    TW_PUSH(*events, (tw_contact_event){.a = TW_MIN(index_a, index_b),
                                        .b = TW_MAX(index_a, index_b),
                                        .point = tw_translate(centre, tw_scale(moment, 1 / impulse)),
                                        .normal = tw_scale(manifold->normal, index_a > index_b ? -1 : 1),
                                        .impulse = impulse,
                                        .speed = manifold->approach_speed});
}

void tw_dynamics_get_contacts(const tw_dynamics *dynamics, tw_contact_event_array *events)
{
    events->count = 0;
    for (const contact_group *group = dynamics->groups; group < dynamics->groups + TW_GROUP_COUNT; group++)
        TW_EACH (task, group->narrow.tasks)
            TW_EACH (manifold, task->manifolds)
                add_contact_event(&group->narrow.solver_bodies, manifold, events);
}

uint32_t tw_dynamics_get_manifold_count(const tw_dynamics *dynamics)
{
    return dynamics->groups[TW_GROUP_PLANAR].narrow.manifold_count +
           dynamics->groups[TW_GROUP_DYNAMIC].narrow.manifold_count;
}

static void query_grid(const tw_dynamics *dynamics, tw_point centre, tw_vec3 half_extents, tw_grid_visitor *visit,
                       void *context)
{
    float padding = tw_get_rounding_error(centre);
    tw_grid_query(&dynamics->broad.grid, tw_point_to_vec3(centre),
                  tw_add(half_extents, (tw_vec3){padding, padding, padding}), visit, context);
}

typedef struct {
    const tw_bodies *bodies;
    tw_point centre;
    tw_vec3 half_extents;
    tw_id_array *indices;
} box_query;

static bool add_if_overlapping(void *context, uint32_t index)
{
    box_query *query = context;
    if (!tw_body_can_collide(query->bodies, index))
        return true;
    const tw_kind *kind = tw_bodies_get_kind(query->bodies, index);
    tw_pose pose = tw_bodies_get_state(query->bodies, index).pose;
    tw_proxy box = {.centre = tw_offset(query->centre, tw_to_world(pose, kind->shape.box_centre)),
                    .half_extents = tw_rotate_extents(tw_quat_to_mat3(pose.rotation), kind->shape.half_extents)};
    if (tw_proxies_overlap(&box, &(tw_proxy){.half_extents = query->half_extents}))
        TW_PUSH(*query->indices, index);
    return true;
}

static int compare_indices(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

void tw_dynamics_query_box(const tw_dynamics *dynamics, tw_point centre, tw_vec3 half_extents, tw_id_array *indices)
{
    indices->count = 0;
    query_grid(dynamics, centre, half_extents, add_if_overlapping,
               &(box_query){dynamics->bodies, centre, half_extents, indices});
    if (indices->count > 1)
        qsort(indices->items, indices->count, sizeof *indices->items, compare_indices);
}

typedef struct {
    const tw_bodies *bodies;
    tw_capsule capsule;
    tw_vec3 direction;
    float max_distance;
    uint32_t ignored, closest;
    tw_hit hit;
} cast_query;

static bool cast_against_body(void *context, uint32_t index)
{
    cast_query *query = context;
    tw_hit hit;
    if (index == query->ignored || index == query->closest || !tw_body_can_collide(query->bodies, index) ||
        !tw_shape_cast_capsule(&tw_bodies_get_kind(query->bodies, index)->shape,
                               tw_bodies_get_state(query->bodies, index).pose, query->capsule, query->direction,
                               query->max_distance, &hit))
        return true;
    if (hit.distance < query->hit.distance || (hit.distance == query->hit.distance && index < query->closest)) {
        query->closest = index;
        query->hit = hit;
    }
    return true;
}

uint32_t tw_dynamics_cast_capsule(const tw_dynamics *dynamics, tw_capsule capsule, tw_vec3 direction,
                                  float max_distance, uint32_t ignored, tw_hit *hit)
{
    max_distance = tw_clamp(max_distance, 0, (float)(4 * TW_MAX_COORDINATE));
    cast_query query = {dynamics->bodies,      capsule, direction, max_distance, ignored, TW_NO_BODY,
                        {.distance = INFINITY}};
    tw_vec3 axis = capsule.half_axis;
    float start = 0;
    do {
        float length = TW_MIN(TW_MAX(MIN_CAST_SEGMENT, start / 4), max_distance - start);
        float radius = capsule.radius + length * 1e-5f;
        tw_vec3 half = tw_scale(direction, length / 2);
        tw_vec3 extents = {fabsf(half.x) + fabsf(axis.x) + radius, fabsf(half.y) + fabsf(axis.y) + radius,
                           fabsf(half.z) + fabsf(axis.z) + radius};
        query_grid(dynamics, tw_translate(capsule.centre, tw_scale(direction, start + length / 2)), extents,
                   cast_against_body, &query);
        start += TW_MAX(MIN_CAST_SEGMENT, length);
    } while (start < TW_MIN(max_distance, query.hit.distance));
    if (query.closest != TW_NO_BODY)
        *hit = query.hit;
    return query.closest;
}
