#include "fixture.h"

#include "physics/floating.h"

void run_seconds(tw_world *world, double seconds)
{
    for (long tick = lround(seconds * TW_TICKS_PER_SECOND); tick > 0; tick--) {
        tw_world_step(world);
        assert_int_equal(world->reset_bodies.count, 0);
    }
}

void step_contacts(tw_world *world)
{
    tw_dynamics_step(world->dynamics);
    tw_floating_integrate(&world->bodies,
                          &(tw_floating_context){.waves = &world->waves, .invalid_ids = &world->reset_bodies});
    assert_int_equal(world->reset_bodies.count, 0);
}

tw_body_state get_state(const tw_world *world, uint32_t id)
{
    return tw_bodies_get_state(&world->bodies, id);
}

tw_vec3 make_random_vector(tw_random *random, float size)
{
    tw_vec3 vector;
    vector.x = tw_random_between(random, -size, size);
    vector.y = tw_random_between(random, -size, size);
    vector.z = tw_random_between(random, -size, size);
    return vector;
}

tw_quat make_random_rotation(tw_random *random)
{
    tw_vec3 axis = tw_normalize(make_random_vector(random, 1));
    return tw_quat_from_axis_angle(axis, tw_random_between(random, 0, TW_TAU_F));
}

float get_box_overlap(const tw_world *world, uint32_t a, uint32_t b)
{
    tw_vec3 axes[15], half_edges[6];
    for (int i = 0; i < 2; i++) {
        tw_mat3 body_axes = tw_quat_to_mat3(get_state(world, i ? b : a).pose.rotation);
        tw_vec3 half = tw_bodies_get_kind(&world->bodies, i ? b : a)->shape.half_extents;
        half_edges[3 * i] = tw_scale(axes[3 * i] = body_axes.x, half.x);
        half_edges[3 * i + 1] = tw_scale(axes[3 * i + 1] = body_axes.y, half.y);
        half_edges[3 * i + 2] = tw_scale(axes[3 * i + 2] = body_axes.z, half.z);
    }
    for (int i = 0; i < 9; i++)
        axes[6 + i] = tw_cross(axes[i / 3], axes[3 + i % 3]);
    tw_vec3 offset = tw_offset(get_state(world, a).pose.position, get_state(world, b).pose.position);
    float depth = INFINITY;
    for (int i = 0; i < 15; i++) {
        float overlap = -fabsf(tw_dot(axes[i], offset)), length = tw_length(axes[i]);
        for (int j = 0; j < 6; j++)
            overlap += fabsf(tw_dot(axes[i], half_edges[j]));
        if (length > 1e-3f)
            depth = TW_MIN(depth, overlap / length);
    }
    return depth;
}
