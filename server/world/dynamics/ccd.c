#include "world/dynamics/ccd.h"

typedef struct {
    const tw_solver_motion *travel_motions;
    const tw_solver_bodies *solver_bodies;
    const tw_dynamics_context *context;
    uint32_t index;
    tw_capsule core; // well inside the body, so that a surface that it rests or slides on does not stop it
    tw_vec3 velocity, limited_velocity;
    float fraction; // of the travel before the first hit
} sweep_query;

static bool sweep_against_body(void *context, uint32_t other)
{
    sweep_query *query = context;
    const tw_kind *kind = tw_bodies_get_kind(query->context->bodies, other);
    if (other == query->index || (query->context->group == TW_GROUP_PLANAR && !tw_kind_blocks_planar(kind)))
        return true;
    tw_body_state state = tw_bodies_get_state(query->context->bodies, other);
    uint32_t row = query->solver_bodies->row_by_body[other];
    tw_vec3 other_velocity = row ? query->travel_motions[row].velocity : state.velocity;
    tw_vec3 relative_velocity = tw_sub(query->velocity, other_velocity);
    float distance = tw_length(relative_velocity) * TW_TICK_SECONDS;
    tw_hit hit;
    if (distance > query->core.radius && distance < TW_MAX_COORDINATE &&
        tw_shape_cast_capsule(&kind->shape, state.pose, query->core, tw_normalize(relative_velocity), distance, &hit) &&
        hit.distance > 0 && hit.distance < query->fraction * distance) {
        query->fraction = hit.distance / distance;
        query->limited_velocity = tw_add_scaled(other_velocity, relative_velocity, query->fraction);
    }
    return true;
}

static tw_vec3 sweep_body(const tw_grid *grid, sweep_query query)
{
    tw_vec3 half_travel = tw_scale(query.velocity, TW_TICK_SECONDS / 2);
    float padding = query.core.radius + tw_get_rounding_error(query.core.centre);
    tw_vec3 extents = {fabsf(half_travel.x) + padding, fabsf(half_travel.y) + padding, fabsf(half_travel.z) + padding};
    tw_grid_query(grid, tw_point_to_vec3(tw_translate(query.core.centre, half_travel)), extents, sweep_against_body,
                  &query);
    return query.limited_velocity;
}

void tw_ccd_limit_travel(tw_solver_motion *travel_motions, const tw_solver_bodies *solver_bodies, const tw_grid *grid,
                         const tw_dynamics_context *context)
{
    for (uint32_t i = TW_GROUND_SOLVER_BODY + 1; i < solver_bodies->rows.count; i++) {
        const tw_solver_body *body = &solver_bodies->rows.items[i];
        tw_vec3 *velocity = &travel_motions[i].velocity, change = tw_sub(*velocity, body->motion.velocity);
        if (!(tw_dot(change, change) > 0))
            continue;
        tw_capsule core = {.centre = tw_solver_body_get_centre_of_mass(body),
                           .radius = tw_min_component(body->half_extents) / 2};
        float min_speed = core.radius * TW_TICKS_PER_SECOND;
        if (tw_dot(change, change) > min_speed * min_speed && tw_dot(*velocity, *velocity) > min_speed * min_speed)
            *velocity =
                sweep_body(grid, (sweep_query){travel_motions, solver_bodies, context,
                                               solver_bodies->tags.items[i].index, core, *velocity, *velocity, 1});
        // Under any load, the centre of mass stays above the ground.
        *velocity =
            tw_static_world_clamp_velocity(context->static_world, core.centre, TW_MIN_SHAPE_SIZE / 4, *velocity);
    }
}
