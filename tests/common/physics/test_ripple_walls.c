#include "check.h"
#include "core/grid_map.h"
#include "core/random.h"
#include "physics/kind.h"
#include "water/ripple_walls.h"

#define CELL 0.25

static bool is_dry(const tw_ripple_walls *walls, int32_t x, int32_t z)
{
    uint8_t mask[TW_RIPPLE_TILE_CELLS];
    tw_tile_cover cover = tw_ripple_walls_build_mask(walls, CELL, tw_grid_get_cell(x, TW_RIPPLE_TILE),
                                                     tw_grid_get_cell(z, TW_RIPPLE_TILE), mask);
    int at = (z & (TW_RIPPLE_TILE - 1)) * TW_RIPPLE_TILE + (x & (TW_RIPPLE_TILE - 1));
    return cover == TW_TILE_DRY || (cover == TW_TILE_WALLED && mask[at] == TW_RIPPLE_DRY);
}

static tw_kind_desc make_fixed_kind(tw_shape_type shape, tw_vec3 size)
{
    tw_kind_desc desc = tw_kind_desc_default();
    desc.mover = TW_MOVER_FIXED;
    desc.shape = shape;
    desc.size = size;
    desc.radius = size.x / 2;
    desc.length = size.y;
    return desc;
}

static tw_vec3 make_random_vector(tw_random *random, float low, float high)
{
    float x = tw_random_between(random, low, high), y = tw_random_between(random, low, high);
    return (tw_vec3){x, y, tw_random_between(random, low, high)};
}

TEST(the_mask_is_dry_where_the_collision_shape_is)
{
    tw_random random = {1};
    int dry = 0;
    for (int n = 0; n < 45; n++) {
        tw_kind_desc desc = make_fixed_kind((tw_shape_type)(n % 3), make_random_vector(&random, 1, 6));
        tw_kind kind = tw_kind_derive(&desc);
        int32_t origin = n % 2 ? 400000 : 0;
        tw_pose pose = {tw_translate((tw_point){origin * CELL, 0, 0}, make_random_vector(&random, -1, 1)),
                        TW_QUAT_IDENTITY};
        if (n > 5)
            pose.rotation = tw_quat_from_axis_angle(tw_normalize(make_random_vector(&random, -1, 1)), (float)n);
        tw_static_world world = {};
        tw_kind_add_scenery(&world, &desc, pose, 0);
        tw_static_world_build_tree(&world);
        tw_ripple_walls *walls = tw_ripple_walls_build(&world);
        for (int i = 0; i < 150; i++) {
            int32_t x = origin + (int32_t)tw_random_below(&random, 33) - 16,
                    z = (int32_t)tw_random_below(&random, 33) - 16;
            tw_hit hit = {.distance = 1};
            tw_shape_collide_capsule(&kind.shape, pose, (tw_capsule){.centre = {x * CELL, 0, z * CELL}}, 1, &hit, 1);
            if (hit.distance < -0.03 || hit.distance > CELL / 2 + 0.01)
                assert_int_equal(is_dry(walls, x, z), hit.distance < 0);
            dry += hit.distance < 0;
        }
        tw_ripple_walls_destroy(walls);
        tw_static_world_clear(&world);
    }
    assert_at_least(dry, 500);
}

TEST(only_solid_scenery_at_the_surface_makes_a_wall)
{
    tw_kind_desc fixed = make_fixed_kind(TW_SHAPE_BOX, (tw_vec3){2000, 2, 4}), ghost = fixed, afloat = fixed;
    ghost.is_ghost = true;
    afloat.mover = TW_MOVER_FREE;
    tw_static_world world = {};
    tw_kind_add_scenery(&world, &ghost, (tw_pose){{0, 0, 0}, TW_QUAT_IDENTITY}, 0);
    tw_kind_add_scenery(&world, &afloat, (tw_pose){{0, 0, 0}, TW_QUAT_IDENTITY}, 1);
    tw_kind_add_scenery(&world, &fixed, (tw_pose){{0, -1.1, 0}, TW_QUAT_IDENTITY}, 2);
    tw_kind_add_scenery(&world, &fixed, (tw_pose){{0, 1.1, 0}, TW_QUAT_IDENTITY}, 3);
    tw_kind_add_scenery(&world, &fixed, (tw_pose){{0, -1, 100}, TW_QUAT_IDENTITY},
                        4); // its top is level with the water
    tw_static_world_build_tree(&world);
    tw_ripple_walls *walls = tw_ripple_walls_build(&world);
    assert_false(tw_ripple_walls_overlap(walls, 0, 0, 10));
    assert_true(is_dry(walls, 3000, 407) && !is_dry(walls, 3000, 409));
    tw_ripple_walls_destroy(walls);
    tw_static_world_clear(&world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_mask_is_dry_where_the_collision_shape_is),
        cmocka_unit_test(only_solid_scenery_at_the_surface_makes_a_wall),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
