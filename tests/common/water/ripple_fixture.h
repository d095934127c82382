// Splashes and walls for the ripple tests.
#pragma once

#include "core/random.h"
#include "water/ripples.h"

static inline tw_splash make_splash(tw_ripple_settings settings, double x, double z, float radius, float depth,
                                    tw_tick tick)
{
    tw_splash splash =
        tw_splash_quantise(settings, (tw_splash_desc){x, z, radius, depth, .cause = TW_SPLASH_IMPACT}, tick);
    splash.lifetime = tw_splash_compute_lifetime(settings, radius, 20 * depth, true);
    return splash;
}

// Somewhere within `half` metres each way of (x, z).
static inline tw_splash make_random_splash(tw_ripple_settings settings, tw_random *random, double x, double z,
                                           float half, tw_tick tick)
{
    x += tw_random_between(random, -half, half);
    z += tw_random_between(random, -half, half);
    float radius = tw_random_between(random, 0.1f, 1.5f);
    return make_splash(settings, x, z, radius, tw_random_between(random, -0.1f, 0.3f), tick);
}

static inline void step_ripples(tw_ripples *ripples, int ticks)
{
    while (ticks-- > 0)
        tw_ripples_step(ripples, nullptr);
}

// A box of scenery that crosses the surface.
static inline void add_wall(tw_static_world *world, float min_x, float min_z, float max_x, float max_z)
{
    tw_shape box = tw_shape_make_box((tw_vec3){max_x - min_x, 2, max_z - min_z});
    tw_pose pose = {{(min_x + max_x) / 2, 0, (min_z + max_z) / 2}, TW_QUAT_IDENTITY};
    tw_static_world_add_scenery(world, &box, pose, world->scenery.count);
    tw_static_world_build_tree(world);
}
