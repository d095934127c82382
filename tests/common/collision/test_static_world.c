// Expected values come from elementary geometry, or from a linear search over the same shapes.
#include "check.h"
#include "collision/static_world.h"
#include "core/random.h"

static const tw_static_world open_sea;
static const tw_static_world pool = {.basin = {.size_x = 20, .depth = 2, .size_z = 10}};

typedef struct {
    tw_static_hit items[16];
    uint32_t count;
} hit_list;

static void append_hit(void *context, const tw_static_hit *hit)
{
    hit_list *hits = context;
    assert_true(hits->count < TW_COUNT(hits->items));
    hits->items[hits->count++] = *hit;
}

static hit_list collide(const tw_static_world *world, tw_capsule capsule, float max_distance)
{
    hit_list hits = {};
    tw_static_world_collide_capsule(world, capsule, max_distance, append_hit, &hits);
    return hits;
}

static void assert_hit(tw_hit hit, double distance, tw_vec3 normal, tw_point point)
{
    assert_near(hit.distance, distance, 2e-4);
    assert_at_most(tw_length(tw_sub(hit.normal, normal)), 1e-4);
    assert_at_most(tw_distance(hit.point, point), 2e-4);
}

TEST(depth_queries_describe_a_basin_and_the_open_sea)
{
    assert_true(tw_static_world_is_enclosed(&pool) && !tw_static_world_is_enclosed(&open_sea));
    assert_true(tw_static_world_get_ground_height(&pool, (tw_point){9.9, 50, -4.9}) == -2);
    assert_true(tw_static_world_get_ground_height(&pool, (tw_point){0, -50, 5.1}) == 0.3f);
    assert_true(tw_static_world_get_ground_height(&open_sea, (tw_point){9e5, 0, 0}) == -10000);
    assert_false(tw_static_world_is_over_water(&pool, (tw_point){-10.1, 0, 0}));
    tw_bounds water = tw_static_world_get_water_bounds(&pool);
    assert_memory_equal(&water, (&(tw_bounds){{-10, -2, -5}, {10, 0, 5}}), sizeof water);

    tw_point clamped = tw_static_world_clamp_to_water(&pool, (tw_point){30, 7, -4}, 1.5f);
    assert_true(clamped.x == 8.5 && clamped.y == 7 && clamped.z == -3.5);
    assert_true(tw_static_world_clamp_to_water(&pool, (tw_point){1, 0, 1}, 6).z == 0);
    assert_true(tw_static_world_clamp_to_water(&open_sea, (tw_point){30, 7, -4}, 1.5f).x == 30);
}

TEST(a_distance_query_finds_the_floor_the_walls_their_edge_and_the_land)
{
    assert_int_equal(collide(&pool, (tw_capsule){{0, 0, 0}, {0, 0.5f, 0}, 0.25f}, 1).count, 0);
    hit_list corner = collide(&pool, (tw_capsule){{9.8, -1, -4.5}, {0, 0.5f, 0}, 0.25f}, 0.3f);
    assert_int_equal(corner.count, 3);
    assert_hit(corner.items[0].hit, -0.05, (tw_vec3){-1, 0, 0}, (tw_point){10, -1.5, -4.5});
    assert_hit(corner.items[1].hit, 0.25, (tw_vec3){0, 0, 1}, (tw_point){9.8, -1.5, -5});
    assert_hit(corner.items[2].hit, 0.25, TW_UP, (tw_point){9.8, -2, -4.5});

    hit_list edge = collide(&pool, (tw_capsule){{-9.7, 0.7, 0}, {}, 0.1f}, 1);
    assert_true(edge.count == 1 && !edge.items[0].scenery);
    assert_hit(edge.items[0].hit, 0.4, (tw_vec3){0.6f, 0.8f, 0}, (tw_point){-10, 0.3, 0});
    assert_hit(collide(&pool, (tw_capsule){{50, 1, 0}, {}, 0.2f}, 1).items[0].hit, 0.5, TW_UP, (tw_point){50, 0.3, 0});
    assert_near(collide(&open_sea, (tw_capsule){{0, -9999, 0}, {}, 0.5f}, 1).items[0].hit.distance, 0.5, 1e-3);
}

TEST(a_sweep_stops_at_the_floor_a_wall_or_the_land_and_passes_over_the_edge)
{
    tw_static_hit first;
    const tw_vec3 down = {0, -1, 0}, along_x = {1, 0, 0};
    assert_true(tw_static_world_cast_capsule(&pool, (tw_capsule){{0, 3, 0}, {0, 0.5f, 0}, 0.25f}, down, 9, &first));
    assert_hit(first.hit, 4.25, TW_UP, (tw_point){0, -2, 0});
    assert_true(tw_static_world_cast_capsule(&pool, (tw_capsule){{0, -1, 1}, {}, 0.25f}, along_x, INFINITY, &first));
    assert_hit(first.hit, 9.75, (tw_vec3){-1, 0, 0}, (tw_point){10, -1, 1});
    assert_true(
        tw_static_world_cast_capsule(&pool, (tw_capsule){.centre = {8, 3.3, 0}}, (tw_vec3){0.8f, -0.6f, 0}, 9, &first));
    assert_hit(first.hit, 5, TW_UP, (tw_point){12, 0.3, 0});

    assert_false(tw_static_world_cast_capsule(&pool, (tw_capsule){{0, -1, 1}, {}, 0.25f}, along_x, 9.7f, &first));
    assert_false(tw_static_world_cast_capsule(&pool, (tw_capsule){{0, 0.6, 0}, {}, 0.25f}, along_x, INFINITY, &first));
    assert_false(
        tw_static_world_cast_capsule(&pool, (tw_capsule){.centre = {9, 0, 0}}, (tw_vec3){0.8f, 0.6f, 0}, 99, &first));
    assert_true(tw_static_world_cast_capsule(&open_sea, (tw_capsule){}, down, INFINITY, &first));
    assert_true(first.hit.distance == 10000);
}

TEST(a_sweep_that_starts_in_a_wall_may_leave_but_not_go_deeper)
{
    tw_hit hit;
    tw_capsule sphere = {{9.9, -1, 0}, {}, 0.25f};
    assert_false(tw_static_world_cast_ground(&pool, sphere, (tw_vec3){-1, 0, 0}, 5, &hit));
    assert_true(tw_static_world_cast_ground(&pool, sphere, (tw_vec3){1, 0, 0}, 5, &hit) && hit.distance == 0);
}

TEST(contact_planes_enclose_a_point_in_the_water_and_support_one_on_land)
{
    tw_ground_plane planes[TW_MAX_GROUND_PLANES];
    const tw_ground_plane expected[] = {
        {{0, 1, 0}, 1.5, 1}, {{1, 0, 0}, 13, 2}, {{-1, 0, 0}, 7, 3}, {{0, 0, 1}, 4, 4}, {{0, 0, -1}, 6, 5}};
    assert_int_equal(tw_static_world_get_planes(&pool, (tw_point){3, -0.5, -1}, planes), TW_COUNT(expected));
    for (size_t i = 0; i < TW_COUNT(expected); i++)
        assert_true(tw_dot(planes[i].normal, expected[i].normal) == 1 && planes[i].distance == expected[i].distance &&
                    planes[i].id == expected[i].id);
    assert_int_equal(tw_static_world_get_planes(&pool, (tw_point){10.2, -1, 0}, planes), 5); // nearer the wall
    assert_int_equal(tw_static_world_get_planes(&pool, (tw_point){12, 0.1, 0}, planes), 1);  // nearer the surface
    assert_near(planes[0].distance, -0.2, 1e-6);
    assert_int_equal(tw_static_world_get_planes(&open_sea, (tw_point){}, planes), 0);

    const tw_vec3 half = {1, 1, 1};
    assert_false(tw_static_world_overlaps_ground(&pool, (tw_vec3){8.9f, -0.9f, 3.9f}, half));
    assert_true(tw_static_world_overlaps_ground(&pool, (tw_vec3){0, -1.1f, 0}, half));
    assert_true(tw_static_world_overlaps_ground(&pool, (tw_vec3){0, 0, -4.1f}, half));
}

TEST(a_clamped_velocity_reaches_a_wall_in_one_tick_and_no_sooner)
{
    tw_vec3 velocity = tw_static_world_clamp_velocity(&pool, (tw_point){9, -1, 0}, 0.5f, (tw_vec3){100, -100, 100});
    assert_true(velocity.x == 30 && velocity.y == -30 && velocity.z == 100);
    assert_true(tw_static_world_clamp_velocity(&pool, (tw_point){15, 1, 0}, 0.5f, (tw_vec3){100, 0, 0}).x == 100);
}

TEST(scenery_in_front_of_the_ground_is_hit_first)
{
    tw_static_world world = pool;
    tw_shape sphere = tw_shape_make_capsule(1, 0);
    tw_static_world_add_scenery(&world, &sphere, (tw_pose){{5, -1, 0}, TW_QUAT_IDENTITY}, 42);
    tw_static_world_add_scenery(&world, &sphere, (tw_pose){{-15, -1, 0}, TW_QUAT_IDENTITY}, 43); // behind a wall
    tw_static_world_build_tree(&world);
    tw_static_hit first;
    tw_capsule probe = {{0, -1, 0}, {}, 0.5f};
    assert_true(tw_static_world_cast_capsule(&world, probe, (tw_vec3){1, 0, 0}, 99, &first));
    assert_int_equal(first.scenery->body, 42);
    assert_hit(first.hit, 3.5, (tw_vec3){-1, 0, 0}, (tw_point){4, -1, 0});
    assert_true(tw_static_world_cast_capsule(&world, probe, (tw_vec3){-1, 0, 0}, 99, &first) && !first.scenery);
    tw_static_world_clear(&world);
}

static tw_vec3 make_random_vector(tw_random *random, float min, float max)
{
    float x = tw_random_between(random, min, max), y = tw_random_between(random, min, max);
    return (tw_vec3){x, y, tw_random_between(random, min, max)};
}

TEST(the_tree_gives_the_same_hits_as_a_linear_search_near_the_origin_and_far_from_it)
{
    tw_random random = {1};
    uint32_t overlap_count = 0, sweep_count = 0;
    for (uint32_t count = 1; count < 400; count = 3 * count + 1) {
        tw_point origin = {count % 2 ? 0 : -9e5, 0, count % 2 ? 0 : 7e5};
        tw_static_world world = {};
        for (uint32_t body = 0; body < count; body++) {
            tw_vec3 size = make_random_vector(&random, 0.2f, 4), axis = make_random_vector(&random, -1, 1);
            tw_shape shape = body % 2 ? tw_shape_make_box(size) : tw_shape_make_capsule(size.x / 2, size.y);
            tw_pose pose = {tw_translate(origin, make_random_vector(&random, -20, 20)),
                            tw_quat_from_axis_angle(tw_normalize(axis), (float)body)};
            tw_static_world_add_scenery(&world, &shape, pose, body);
        }
        tw_static_world_build_tree(&world);
        for (int query = 0; query < 200; query++) {
            tw_capsule capsule = {tw_translate(origin, make_random_vector(&random, -20, 20)), {0.3f, 0.5f, 0}, 0.4f};
            tw_vec3 direction = tw_normalize(make_random_vector(&random, -1, 1));
            uint32_t expected_count = 0;
            float expected_distance = INFINITY;
            TW_EACH (scenery, world.scenery) {
                tw_hit hit;
                expected_count += tw_shape_collide_capsule(&scenery->shape, scenery->pose, capsule, 1, &hit, 1);
                if (tw_shape_cast_capsule(&scenery->shape, scenery->pose, capsule, direction, 15, &hit))
                    expected_distance = fminf(expected_distance, hit.distance);
            }
            assert_int_equal(collide(&world, capsule, 1).count, expected_count);
            tw_static_hit first;
            bool has_hit = tw_static_world_cast_capsule(&world, capsule, direction, 15, &first);
            assert_true((has_hit ? first.hit.distance : INFINITY) == expected_distance);
            overlap_count += expected_count;
            sweep_count += has_hit;
        }
        tw_static_world_clear(&world);
    }
    assert_at_least(overlap_count, 100);
    assert_at_least(sweep_count, 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(depth_queries_describe_a_basin_and_the_open_sea),
        cmocka_unit_test(a_distance_query_finds_the_floor_the_walls_their_edge_and_the_land),
        cmocka_unit_test(a_sweep_stops_at_the_floor_a_wall_or_the_land_and_passes_over_the_edge),
        cmocka_unit_test(a_sweep_that_starts_in_a_wall_may_leave_but_not_go_deeper),
        cmocka_unit_test(contact_planes_enclose_a_point_in_the_water_and_support_one_on_land),
        cmocka_unit_test(a_clamped_velocity_reaches_a_wall_in_one_tick_and_no_sooner),
        cmocka_unit_test(scenery_in_front_of_the_ground_is_hit_first),
        cmocka_unit_test(the_tree_gives_the_same_hits_as_a_linear_search_near_the_origin_and_far_from_it),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
