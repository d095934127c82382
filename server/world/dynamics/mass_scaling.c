#include "world/dynamics/mass_scaling.h"

#include <string.h>

constexpr float HALF_STABILITY_SLIP = 0.2f; // m/s

void tw_mass_scaling_clear(tw_mass_scaling *scaling)
{
    free(scaling->bodies.items);
    free(scaling->loads.items);
    *scaling = (tw_mass_scaling){};
}

void tw_mass_scaling_visit_state(tw_mass_scaling *scaling, tw_state_stream *stream, uint32_t body_count)
{
    tw_state_visit_bool(stream, &scaling->is_active);
    TW_STATE_ARRAY(stream, scaling->bodies, body_count);
    TW_EACH (body, scaling->bodies)
        tw_state_check(stream, body->index < body_count && body->mass > 0, "body %u has a scaled mass of %g",
                       body->index, body->mass);
}

void tw_mass_scaling_apply(tw_mass_scaling *scaling, tw_solver_bodies *solver_bodies, const tw_bodies *bodies)
{
    TW_EACH (body, scaling->bodies) {
        if (!solver_bodies->row_by_body[body->index] || bodies->kind[body->index] != body->kind)
            continue;
        tw_solver_body *row = &solver_bodies->rows.items[solver_bodies->row_by_body[body->index]];
        tw_solver_motion *motion = &row->motion;
        float scale = 1 / (motion->inverse_mass * body->mass);
        if (!(scale < 1))
            continue;
        motion->velocity = tw_add_scaled(body->velocity, tw_sub(motion->velocity, body->velocity), scale);
        motion->angular_velocity =
            tw_add_scaled(body->angular_velocity, tw_sub(motion->angular_velocity, body->angular_velocity), scale);
        motion->inverse_mass *= scale;
        for (size_t i = 0; i < TW_COUNT(row->inverse_inertia); i++)
            row->inverse_inertia[i] *= scale;
    }
    scaling->bodies.count = 0;
}

static void add_load(tw_body_load *load, tw_vec3 normal, float impulse, float stability)
{
    load->net_impulse = tw_add_scaled(load->net_impulse, normal, impulse);
    load->total_impulse += fabsf(impulse);
    load->stability = TW_MAX(load->stability, stability);
}

static void sum_loads(tw_mass_scaling *scaling, const tw_narrow_phase *narrow, const tw_solver_motion *motions)
{
    uint32_t count = narrow->solver_bodies.rows.count;
    TW_RESERVE(scaling->loads, count);
    tw_body_load *loads = memset(scaling->loads.items, 0, count * sizeof *loads);
    TW_EACH (task, narrow->tasks) {
        TW_EACH (manifold, task->manifolds) {
            float impulse = tw_manifold_get_impulse(manifold);
            if (manifold->is_impact != 0 || impulse == 0)
                continue;
            // Extra mass on a body that is being squeezed out from between two others would add energy.
            const tw_solver_motion *a = &motions[manifold->a], *b = &motions[manifold->b];
            tw_vec3 slip =
                tw_sub(tw_add(b->velocity, tw_cross(a->angular_velocity, manifold->offset_to_a)), a->velocity);
            tw_vec3 rotation = tw_sub(b->angular_velocity, a->angular_velocity), arm = manifold->points[0].position;
            float squared_slip = tw_dot(slip, slip) + tw_dot(rotation, rotation) * tw_dot(arm, arm);
            float stability = 1 / (1 + squared_slip / (HALF_STABILITY_SLIP * HALF_STABILITY_SLIP));
            add_load(&loads[manifold->a], manifold->normal, -impulse, stability);
            add_load(&loads[manifold->b], manifold->normal, impulse, stability);
        }
    }
}

void tw_mass_scaling_update(tw_mass_scaling *scaling, const tw_narrow_phase *narrow, const tw_bodies *bodies,
                            const tw_solver_motion *motions, float max_mass_ratio)
{
    float max_inverse_mass = 0, min_inverse_mass = INFINITY;
    TW_EACH (row, narrow->solver_bodies.rows) {
        float inverse_mass = row->motion.inverse_mass;
        max_inverse_mass = TW_MAX(max_inverse_mass, inverse_mass);
        min_inverse_mass = inverse_mass > 0 ? TW_MIN(min_inverse_mass, inverse_mass) : min_inverse_mass;
    }
    if (!scaling->is_active && max_inverse_mass <= max_mass_ratio * min_inverse_mass)
        return;
    sum_loads(scaling, narrow, motions);
    for (uint32_t i = TW_GROUND_SOLVER_BODY + 1; i < narrow->solver_bodies.rows.count; i++) {
        // Only opposing impulses compress a body. The net impulse accelerates it.
        const tw_body_load *load = &scaling->loads.items[i];
        float supported_mass =
            (load->total_impulse - tw_length(load->net_impulse)) / (2 * TW_GRAVITY_F * TW_TICK_SECONDS);
        float mass = TW_MIN(supported_mass, 1 / min_inverse_mass) * load->stability / max_mass_ratio;
        uint32_t index = narrow->solver_bodies.tags.items[i].index;
        if (motions[i].inverse_mass > 0 && mass > tw_bodies_get_kind(bodies, index)->mass)
            TW_PUSH(scaling->bodies, (tw_scaled_body){index, bodies->kind[index], mass, motions[i].velocity,
                                                      motions[i].angular_velocity});
    }
    scaling->is_active = scaling->bodies.count > 0;
}
