// Many bodies at once: the broad phase and the queries against brute force, jams, and determinism.
#include "fixture.h"

static const char mixed_jam[] =
    "water: {sea: {height: 1, period: 5}, ripples: false, basin: {size: [50, 50], depth: 3}}\npull: {acceleration: "
    "3}\nbodies:\n"
    "- {size: [9, 1, 9], position: [0, 0, 0]}\n"
    "- {size: [0.5, 0.5, 0.5], position: [0, 1, 0], grid: {count: [8, 8], pitch: 0.8}}\n"
    "- {size: [0.6, 0.4, 0.5], float: probes, position: [0, -1.5, 0], grid: {count: [40, 40], pitch: 0.62}}\n"
    "- {shape: sphere, radius: 0.3, restitution: 0.5, position: [0, 2, 0], grid: {count: [12, 12], pitch: 1.5}}\n"
    "- {shape: capsule, radius: 0.2, density: 3000, position: [0, 4, 0], rotation: [70, 0, 0], grid: {count: [8, 8], "
    "pitch: 2}}\n"
    "- {" L_MESH ", position: [0, 3, 0], velocity: [0, -20, 0], grid: {count: [4, 4], pitch: 4}}\n";

static tw_hash get_jam_hash(tw_simd simd, int threads)
{
    tw_world *world = create_world_with_options((tw_world_options){simd, threads}, mixed_jam);
    run_seconds(world, 1);
    tw_hash hash = tw_world_get_hash(world);
    destroy_world(world);
    return hash;
}

TEST(a_jam_of_every_shape_is_the_same_on_every_path_and_thread_count)
{
    tw_hash expected = get_jam_hash(TW_SIMD_BASELINE, 1);
    for (int simd = TW_SIMD_BASELINE; simd <= (int)tw_simd_get_best(); simd++)
        assert_int_equal(get_jam_hash((tw_simd)simd, 2 + simd), expected);
}

TEST(crates_jammed_in_a_sea_overlap_by_millimetres)
{
    tw_world *world = create_world(
        "water: {sea: {height: 1.2, period: 6}, ripples: false}\npull: {acceleration: 0.5}\n"
        "bodies: [{shape: box, float: probes, rotation: [0, 20, 0], grid: {count: [20, 20], pitch: 1.4}}]");
    run_seconds(world, 12);
    int touching = 0, deep = 0;
    for (uint32_t a = 0; a < 400; a++) {
        for (uint32_t b = 0; b < a; b++) {
            float overlap = get_box_overlap(world, a, b);
            assert_at_most(overlap, 0.02);
            touching += overlap > 0;
            deep += overlap > 0.0025;
        }
    }
    assert_at_least(touching, 200);
    assert_at_most(deep, 0.01 * touching);
    destroy_world(world);
}

// A large jam leaves the solver its fewest passes for everything else in the world.
TEST(a_stack_and_a_crushed_crate_stand_while_thousands_of_contacts_go_on_elsewhere)
{
    tw_world *world = create_world(
        "water: {sea: {height: 0.4, period: 5}, ripples: false}\nbodies:\n"
        "- {size: [16, 2, 8], density: 300, position: [0, 0.4, 0]}\n"
        "- {shape: box, position: [0, 1.9, 0]}\n- {shape: box, position: [0, 2.9, 0]}\n- {shape: box, position: [0, "
        "3.9, 0]}\n"
        "- {shape: box, position: [0, 4.9, 0]}\n- {shape: box, position: [0, 5.9, 0]}\n"
        "- {shape: box, mass: 5, position: [3, 1.9, 0]}\n- {shape: box, mass: 2500, position: [3, 2.9, 0]}\n"
        "- {size: [90, 1, 90], fixed: true, position: [200, 3, 0]}\n"
        "- {shape: sphere, radius: 0.3, float: probes, position: [200, 3.8, 0], grid: {count: [40, 40], pitch: 1.5}}");
    run_seconds(world, 12);
    for (uint32_t id = 1; id < 8; id++) {
        tw_vec3 start = tw_offset(tw_scene_get_body_state(world->scene, 0).pose.position,
                                  tw_scene_get_body_state(world->scene, id).pose.position);
        assert_at_most(
            tw_length(tw_sub(tw_to_local(get_state(world, 0).pose, get_state(world, id).pose.position), start)), 0.01);
    }
    destroy_world(world);
}

TEST(hundreds_of_crates_put_in_one_place_meet_a_few_at_a_time_and_spread_out)
{
    tw_world *world = create_world(
        "water: {ripples: false}\nbodies: [{shape: box, float: probes, grid: {count: [20, 20], pitch: 0.01}}]");
    for (int tick = 0; tick < 480; tick++) {
        tw_world_step(world);
        assert_int_equal(world->reset_bodies.count, 0);
        assert_at_most(tw_dynamics_get_manifold_count(world->dynamics), 60 * 400);
    }
    for (uint32_t a = 0; a < 400; a += 4)
        for (uint32_t b = 0; b < a; b++)
            assert_at_most(get_box_overlap(world, a, b), 0.05);
    destroy_world(world);
}

// Spheres from 2 cm to 100 m, in clusters that are up to 100 km apart.
static tw_body_state make_random_state(tw_random *random, const tw_kind *kind)
{
    double cluster = (tw_random_below(random, 3) - 1.0) * 1e5;
    tw_vec3 offset = make_random_vector(random, 12 * kind->shape.bounding_radius),
            velocity = make_random_vector(random, TW_MIN(30 * kind->shape.bounding_radius, 100));
    return (tw_body_state){{{cluster + offset.x, offset.y, offset.z - cluster}, TW_QUAT_IDENTITY}, velocity, {0, 0, 0}};
}

static void assert_query_finds_all(const tw_world *world, tw_point centre, float half, tw_id_array *ids)
{
    tw_world_query_box(world, centre, (tw_vec3){half, half, half}, ids);
    uint32_t found = 0;
    for (uint32_t id = 0; id < world->bodies.count; id++) {
        tw_vec3 offset = tw_offset(centre, get_state(world, id).pose.position);
        float gap = TW_MAX(TW_MAX(fabsf(offset.x), fabsf(offset.y)), fabsf(offset.z)) -
                    tw_bodies_get_kind(&world->bodies, id)->shape.bounding_radius - half;
        bool is_listed = found < ids->count && ids->items[found] == id;
        found += is_listed;
        if (fabsf(gap) > 1e-3f)
            assert_int_equal(is_listed,
                             gap < 0 && (world->bodies.flags[id] & (TW_BODY_ALIVE | TW_BODY_HELD)) == TW_BODY_ALIVE);
    }
    assert_int_equal(found, ids->count);
}

static void assert_cast_finds_first(const tw_world *world, uint32_t ignored, tw_capsule capsule, tw_vec3 direction)
{
    float nearest = INFINITY;
    tw_hit hit;
    for (uint32_t id = 0; id < world->bodies.count; id++)
        if (id != ignored && (world->bodies.flags[id] & (TW_BODY_ALIVE | TW_BODY_HELD)) == TW_BODY_ALIVE &&
            tw_shape_cast_capsule(&tw_bodies_get_kind(&world->bodies, id)->shape, get_state(world, id).pose, capsule,
                                  direction, 2000, &hit))
            nearest = TW_MIN(nearest, hit.distance);
    uint32_t found = tw_world_cast_capsule(world, capsule, direction, 2000, ignored, &hit);
    assert_true(nearest == (found == TW_NO_BODY ? INFINITY : hit.distance));
}

static void change_random_body(tw_world *world, tw_random *random)
{
    uint32_t id = tw_random_below(random, world->bodies.count), kind = tw_random_below(random, 4);
    uint32_t action = tw_random_below(random, 8);
    if (action < 3 || !tw_bodies_is_alive(&world->bodies, id))
        tw_world_create_body(world, kind, make_random_state(random, &world->bodies.kinds.items[kind]));
    else if (action == 3)
        tw_world_destroy_body(world, tw_world_get_body_id(world, id));
    else if (action == 4)
        tw_bodies_set_held(&world->bodies, id, !(world->bodies.flags[id] & TW_BODY_HELD));
    else
        tw_bodies_set_state(&world->bodies, id, make_random_state(random, tw_bodies_get_kind(&world->bodies, id)));
}

TEST(queries_agree_with_brute_force_as_bodies_are_created_destroyed_and_moved)
{
    tw_world *world = create_world(
        "bodies:\n- {shape: sphere, radius: 0.01, friction: 0}\n- {shape: sphere, radius: 0.3, friction: 0}\n"
        "- {shape: sphere, radius: 2, friction: 0}\n- {shape: sphere, radius: 50, friction: 0}");
    tw_random random = {7};
    tw_id_array ids = {};
    tw_contact_event_array events = {};
    for (int tick = 0; tick < 400; tick++) {
        for (int i = 0; i < 8; i++)
            change_random_body(world, &random);
        step_contacts(world);
        for (int i = 0; i < 4; i++) {
            uint32_t id = tw_random_below(&random, world->bodies.count);
            tw_point centre = get_state(world, id).pose.position;
            assert_query_finds_all(world, centre, powf(10, tw_random_between(&random, -2, 3)), &ids);
            tw_capsule capsule = {centre, make_random_vector(&random, (float)(i % 2)), (float)(i & 2) / 4};
            assert_cast_finds_first(world, id, capsule, tw_normalize(make_random_vector(&random, 1)));
        }
        tw_world_get_contacts(world, &events);
        for (uint32_t i = 0; i < events.count; i++)
            for (uint32_t j = 0; j < i; j++)
                assert_false(events.items[i].a == events.items[j].a && events.items[i].b == events.items[j].b);
    }
    free(ids.items);
    free(events.items);
    destroy_world(world);
}

TEST(no_pair_is_missed_among_balls_of_many_sizes)
{
    tw_world *world =
        create_world("water: {basin: {size: [14, 14], depth: 4}}\nbodies:\n"
                     "- {shape: sphere, radius: 0.1, mass: 10, restitution: 1, friction: 0, position: [0, "
                     "-1, 0], grid: {count: [12, 12], pitch: 1}}\n"
                     "- {shape: sphere, radius: 0.5, mass: 10, restitution: 1, friction: 0, position: [0, "
                     "-3, 0], grid: {count: [6, 6], pitch: 2}}\n"
                     "- {shape: sphere, radius: 2.5, mass: 10, restitution: 1, friction: 0, position: [0, 2, "
                     "0], grid: {count: [2, 2], pitch: 6}}");
    tw_random random = {8};
    for (uint32_t id = 0; id < world->bodies.count; id++)
        tw_bodies_set_velocity(&world->bodies, id, make_random_vector(&random, 2), (tw_vec3){});
    for (int tick = 0; tick < 300; tick++) {
        step_contacts(world);
        for (uint32_t a = 0; a < world->bodies.count; a++)
            for (uint32_t b = 0; b < a; b++)
                assert_at_least(
                    tw_length(tw_offset(get_state(world, a).pose.position, get_state(world, b).pose.position)),
                    tw_bodies_get_kind(&world->bodies, a)->shape.bounding_radius +
                        tw_bodies_get_kind(&world->bodies, b)->shape.bounding_radius - 0.02);
    }
    destroy_world(world);
}

TEST(scenery_that_is_turned_on_the_spot_is_met_where_it_now_is)
{
    tw_world *world = create_world(
        "bodies: [{size: [20, 1, 1], fixed: true, position: [0, 2, 0]}, {shape: box, position: [0, 9, 8]}]");
    run_seconds(world, 0.7);
    tw_bodies_set_state(&world->bodies, 0,
                        (tw_body_state){.pose = {{0, 2, 0}, tw_quat_from_axis_angle(TW_UP, TW_PI_F / 2)}});
    run_seconds(world, 2);
    assert_near(get_state(world, 1).pose.position.y, 3, 0.002);
    destroy_world(world);
}

TEST(an_invalid_body_does_not_affect_those_that_it_touches)
{
    for (int fault = 0; fault < 4; fault++) {
        tw_world *world = create_world("bodies: [{shape: box, grid: {count: [3, 1], pitch: 0.99}}]");
        step_contacts(world);
        tw_bodies *bodies = &world->bodies;
        float *const columns[] = {bodies->y, bodies->velocity[0], bodies->angular_velocity[2], bodies->rotation[3]};
        columns[fault][1] = fault % 2 ? INFINITY : NAN;
        tw_body_state before[] = {get_state(world, 0), get_state(world, 2)};
        tw_dynamics_step(world->dynamics);
        for (uint32_t i = 0; i < 2; i++) {
            assert_near(tw_length(tw_offset(before[i].pose.position, get_state(world, 2 * i).pose.position)), 0, 0);
            assert_near(tw_length(get_state(world, 2 * i).velocity), 0, 0);
        }
        destroy_world(world);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_jam_of_every_shape_is_the_same_on_every_path_and_thread_count),
        cmocka_unit_test(crates_jammed_in_a_sea_overlap_by_millimetres),
        cmocka_unit_test(a_stack_and_a_crushed_crate_stand_while_thousands_of_contacts_go_on_elsewhere),
        cmocka_unit_test(hundreds_of_crates_put_in_one_place_meet_a_few_at_a_time_and_spread_out),
        cmocka_unit_test(queries_agree_with_brute_force_as_bodies_are_created_destroyed_and_moved),
        cmocka_unit_test(no_pair_is_missed_among_balls_of_many_sizes),
        cmocka_unit_test(scenery_that_is_turned_on_the_spot_is_met_where_it_now_is),
        cmocka_unit_test(an_invalid_body_does_not_affect_those_that_it_touches),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
