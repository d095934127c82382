// Gaps and casts against one body, checked by the closed forms for a box and a sphere.
#include "fixture.h"

static float get_distance_to_box(tw_vec3 half, tw_vec3 point)
{
    tw_vec3 excess = {fabsf(point.x) - half.x, fabsf(point.y) - half.y, fabsf(point.z) - half.z};
    return tw_length(tw_vec3_max(excess, (tw_vec3){})) + TW_MIN(TW_MAX(TW_MAX(excess.x, excess.y), excess.z), 0);
}

static tw_kind make_random_box(tw_random *random, tw_pose *pose)
{
    tw_kind_desc desc = tw_kind_desc_default();
    desc.size = tw_add(make_random_vector(random, 2), (tw_vec3){2.05f, 2.05f, 2.05f});
    *pose = (tw_pose){{1e5, 3, -1e5}, make_random_rotation(random)};
    return tw_kind_derive(&desc);
}

TEST(a_sphere_is_as_far_from_a_box_as_the_formula_says_inside_and_out)
{
    tw_random random = {1};
    for (int i = 0; i < 5000; i++) {
        tw_pose pose;
        tw_kind kind = make_random_box(&random, &pose);
        tw_vec3 local = make_random_vector(&random, 2);
        tw_hit hit;
        assert_int_equal(tw_shape_collide_capsule(&kind.shape, pose,
                                                  (tw_capsule){.centre = tw_to_world(pose, local), .radius = 0.3f}, 9,
                                                  &hit, 1),
                         1);
        assert_near(hit.distance, get_distance_to_box(kind.shape.half_extents, local) - 0.3, 1e-4);
        assert_near(get_distance_to_box(kind.shape.half_extents, tw_to_local(pose, hit.point)), 0, 1e-4);
        tw_vec3 separated = tw_add_scaled(local, tw_inverse_rotate(pose.rotation, hit.normal), -hit.distance);
        assert_near(get_distance_to_box(kind.shape.half_extents, separated), 0.3, 1e-3);
    }
}

TEST(a_capsule_is_as_far_from_a_box_as_its_nearest_point)
{
    tw_random random = {2};
    for (int i = 0; i < 1000; i++) {
        tw_pose pose;
        tw_kind kind = make_random_box(&random, &pose);
        tw_vec3 local = make_random_vector(&random, 3), axis = make_random_vector(&random, 0.5f);
        float min_distance = INFINITY;
        for (int step = -500; step <= 500; step++)
            min_distance = TW_MIN(min_distance, get_distance_to_box(kind.shape.half_extents,
                                                                    tw_add_scaled(local, axis, (float)step / 500)));
        tw_hit hit;
        tw_capsule capsule = {tw_to_world(pose, local), tw_rotate(pose.rotation, axis), 0.2f};
        uint32_t count = tw_shape_collide_capsule(&kind.shape, pose, capsule, 1, &hit, 1);
        if (min_distance > 1.201f)
            assert_int_equal(count, 0);
        else if (min_distance > 0 && min_distance < 1.199f)
            assert_near(count ? hit.distance : NAN, min_distance - 0.2, 1e-3);
    }
}

TEST(a_cast_stops_where_marching_along_it_does)
{
    tw_random random = {3};
    int hits = 0;
    for (int i = 0; i < 2000; i++) {
        tw_pose pose;
        tw_kind kind = make_random_box(&random, &pose);
        tw_vec3 from = tw_scale(tw_normalize(make_random_vector(&random, 1)), 6);
        tw_vec3 heading = tw_normalize(tw_sub(make_random_vector(&random, 2), from));
        float radius = (float)(i % 2) * 0.3f, min_distance = INFINITY, first = INFINITY;
        for (int step = 0; step < 2400; step++) {
            min_distance = TW_MIN(
                min_distance,
                get_distance_to_box(kind.shape.half_extents, tw_add_scaled(from, heading, (float)step / 200)) - radius);
            first = min_distance <= 0 ? TW_MIN(first, (float)step / 200) : first;
        }
        tw_hit hit;
        bool found =
            tw_shape_cast_capsule(&kind.shape, pose, (tw_capsule){.centre = tw_to_world(pose, from), .radius = radius},
                                  tw_rotate(pose.rotation, heading), 12, &hit);
        if (fabsf(min_distance) > 0.01f)
            assert_near(found ? hit.distance : 99, TW_MIN(first, 99), 0.01);
        hits += found;
    }
    assert_at_least(hits, 500);
}

TEST(a_cast_that_begins_inside_may_leave_but_not_go_deeper)
{
    tw_kind_desc desc = tw_kind_desc_default();
    tw_kind kind = tw_kind_derive(&desc);
    tw_pose pose = {.rotation = TW_QUAT_IDENTITY};
    tw_capsule ball = {.centre = {0, 0.7, 0}, .radius = 0.3f};
    tw_hit hit;
    assert_false(tw_shape_cast_capsule(&kind.shape, pose, ball, TW_UP, 1, &hit));
    assert_false(tw_shape_cast_capsule(&kind.shape, pose, ball, (tw_vec3){1, 0, 0}, 1, &hit));
    assert_true(tw_shape_cast_capsule(&kind.shape, pose, ball, (tw_vec3){0, -1, 0}, 1, &hit));
    assert_near(hit.distance, 0, 0);
}

TEST(a_ray_enters_the_notch_of_a_mesh)
{
    tw_world *world = create_world("bodies: [{" L_MESH ", fixed: true}]");
    tw_hit hit;
    assert_int_equal(
        tw_world_cast_capsule(world, (tw_capsule){.centre = {0.3, 5, 0}}, (tw_vec3){0, -1, 0}, 9, TW_NO_BODY, &hit), 0);
    assert_near(hit.point.y, 0, 0.002);
    assert_near(hit.normal.y, 1, 1e-3);
    destroy_world(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sphere_is_as_far_from_a_box_as_the_formula_says_inside_and_out),
        cmocka_unit_test(a_capsule_is_as_far_from_a_box_as_its_nearest_point),
        cmocka_unit_test(a_cast_stops_where_marching_along_it_does),
        cmocka_unit_test(a_cast_that_begins_inside_may_leave_but_not_go_deeper),
        cmocka_unit_test(a_ray_enters_the_notch_of_a_mesh),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
