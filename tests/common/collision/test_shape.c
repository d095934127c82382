// Shape queries against closed-form distances.
#include "check.h"
#include "collision/shape.h"
#include "core/random.h"

// The signed distance from a point to a box that is centred on the origin.
static double get_box_distance(tw_vec3 half, tw_vec3 point)
{
    double x = fabsf(point.x) - half.x, y = fabsf(point.y) - half.y, z = fabsf(point.z) - half.z;
    return hypot(hypot(fmax(x, 0), fmax(y, 0)), fmax(z, 0)) + fmin(fmax(x, fmax(y, z)), 0);
}

TEST(a_sphere_has_its_signed_distance_to_a_rotated_box_100_km_from_the_origin)
{
    tw_random random = {1};
    tw_shape box = tw_shape_make_box((tw_vec3){4, 1, 2});
    tw_pose pose = {{1e5, 3, -1e5}, tw_quat_from_axis_angle((tw_vec3){0.6f, 0, 0.8f}, 1)};
    for (int i = 0; i < 500; i++) {
        float x = tw_random_between(&random, -3, 3), y = tw_random_between(&random, -1, 1);
        tw_vec3 local = {x, y, tw_random_between(&random, -2, 2)};
        tw_hit hit;
        assert_int_equal(
            tw_shape_collide_capsule(&box, pose, (tw_capsule){tw_to_world(pose, local), {}, 0.25f}, 9, &hit, 1), 1);
        assert_near(hit.distance, get_box_distance(box.half_extents, local) - 0.25, 1e-4);
        assert_near(get_box_distance(box.half_extents, tw_to_local(pose, hit.point)), 0, 1e-3);
    }
}

TEST(a_sweep_past_a_sphere_hits_where_the_quadratic_says)
{
    tw_shape sphere = tw_shape_make_capsule(2, 0);
    tw_pose pose = {{10, 0, 0}, TW_QUAT_IDENTITY};
    for (int i = 0; i < 15; i++) {
        double offset = 0.2 * i;
        tw_hit hit;
        bool has_hit =
            tw_shape_cast_capsule(&sphere, pose, (tw_capsule){{0, offset, 0}, {}, 0.5f}, (tw_vec3){1, 0, 0}, 50, &hit);
        assert_int_equal(has_hit, offset < 2.5);
        if (has_hit)
            assert_near(hit.distance, 10 - sqrt(2.5 * 2.5 - offset * offset), 1e-3);
    }
}

TEST(any_simplex_cache_gives_the_same_distance)
{
    tw_random random = {2};
    tw_shape box = tw_shape_make_box((tw_vec3){2, 2, 2}), capsule = tw_shape_make_capsule(0.5f, 1);
    tw_convex a, b;
    tw_shape_get_part(&box, 0, &a);
    tw_shape_get_part(&capsule, 0, &b);
    tw_convex_transform(&b, tw_quat_to_mat3(TW_QUAT_IDENTITY), (tw_vec3){4, 5.5f, 0});
    for (int i = 0; i < 1000; i++) {
        tw_separation warm_start = {.simplex_cache = (uint32_t)tw_random_bits(&random)};
        assert_near(tw_convex_sweep(&a, &b, (tw_vec3){}, warm_start, 99).separation.distance, 4.5, 1e-5); // 3-4-5
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sphere_has_its_signed_distance_to_a_rotated_box_100_km_from_the_origin),
        cmocka_unit_test(a_sweep_past_a_sphere_hits_where_the_quadratic_says),
        cmocka_unit_test(any_simplex_cache_gives_the_same_distance),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
