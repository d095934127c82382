// Seeded trials over every pair of shapes, with no gravity and no water, so that only contacts change anything.
#include "fixture.h"
#include "physics/kind.h"

constexpr int SHAPE_COUNT = 5;
constexpr int TRIAL_COUNT = 60;

typedef struct {
    tw_world *world;
    tw_random random;
    uint32_t ids[32], count;
    tw_point origin;
    float mass_ratio;  // between the lightest body and the heaviest
    float restitution; // the most
} trial;

static trial begin_trial(uint64_t seed)
{
    return (trial){.world = create_world("bodies: [{" L_MESH ", ghost: true}, {" ROCK_MESH ", ghost: true}]"),
                   .random = {seed},
                   .mass_ratio = 1e4f,
                   .restitution = 0.8f};
}

static const tw_kind *add_body(trial *run, int shape, tw_vec3 offset, tw_vec3 velocity, tw_vec3 spin)
{
    tw_kind_desc desc = tw_kind_desc_default();
    desc.shape = (tw_shape_type)TW_MIN(shape, TW_SHAPE_MESH);
    desc.mesh = shape >= TW_SHAPE_MESH ? run->world->scene->kinds.items[shape - TW_SHAPE_MESH].mesh : nullptr;
    desc.size = tw_add(make_random_vector(&run->random, 0.7f), (tw_vec3){0.9f, 0.9f, 0.9f});
    desc.radius = tw_random_between(&run->random, 0.1f, 0.6f);
    desc.length = tw_random_between(&run->random, 0.1f, 1.5f);
    desc.mass = powf(run->mass_ratio, (float)tw_random_below(&run->random, 3) / 2);
    desc.friction = (float)tw_random_below(&run->random, 3) / 2;
    desc.restitution = run->restitution * (float)tw_random_below(&run->random, 3) / 2;
    desc.has_centre_of_mass = tw_random_below(&run->random, 4) == 0;
    desc.centre_of_mass = make_random_vector(&run->random, 0.05f);
    uint32_t kind = tw_bodies_add_kind(&run->world->bodies, &desc);
    tw_body_state state = {{tw_translate(run->origin, offset), make_random_rotation(&run->random)}, velocity, spin};
    run->ids[run->count++] = tw_world_create_body(run->world, kind, state).index;
    return &run->world->bodies.kinds.items[kind];
}

static void reset_trial(trial *run)
{
    while (run->count)
        tw_world_destroy_body(run->world, tw_world_get_body_id(run->world, run->ids[--run->count]));
    step_contacts(run->world);
    run->origin = (tw_point){tw_random_below(&run->random, 2) * 1e5, 0, tw_random_below(&run->random, 2) * -1e5};
}

typedef struct {
    tw_vec3 momentum;
    double energy, mass;
} totals;

static totals get_totals(const trial *run)
{
    totals sum = {};
    for (uint32_t i = 0; i < run->count; i++) {
        const tw_kind *kind = tw_bodies_get_kind(&run->world->bodies, run->ids[i]);
        tw_body_state state = get_state(run->world, run->ids[i]);
        tw_vec3 spin = tw_inverse_rotate(state.pose.rotation, state.angular_velocity);
        sum.momentum = tw_add_scaled(sum.momentum, state.velocity, kind->mass);
        sum.energy +=
            (kind->mass * tw_dot(state.velocity, state.velocity) + tw_dot(spin, tw_transform(kind->inertia, spin))) / 2;
        sum.mass += kind->mass;
    }
    return sum;
}

// Returns whether anything touched. A perfect bounce has no loss to hide the solver's residue in.
// Energy is taken with each body turned as the solver saw it.
static bool step_and_check_conservation(trial *run, float speed)
{
    totals before = get_totals(run);
    tw_body_state states[TW_COUNT(run->ids)];
    for (uint32_t i = 0; i < run->count; i++)
        states[i] = get_state(run->world, run->ids[i]);
    step_contacts(run->world);
    double energy = 0;
    for (uint32_t i = 0; i < run->count; i++) {
        const tw_kind *kind = tw_bodies_get_kind(&run->world->bodies, run->ids[i]);
        tw_body_state now = get_state(run->world, run->ids[i]);
        tw_vec3 spin = tw_inverse_rotate(states[i].pose.rotation, now.angular_velocity);
        energy +=
            (kind->mass * tw_dot(now.velocity, now.velocity) + tw_dot(spin, tw_transform(kind->inertia, spin))) / 2;
    }
    assert_at_most(energy, before.energy * (run->restitution < 1 ? 1.00001 : 1.005) + 1e-9);
    assert_at_most(tw_length(tw_sub(get_totals(run).momentum, before.momentum)), 1e-5 * before.mass * speed);
    return energy != before.energy;
}

static float get_gap(const trial *run, uint32_t first, uint32_t second)
{
    const tw_kind *kinds[2] = {tw_bodies_get_kind(&run->world->bodies, first),
                               tw_bodies_get_kind(&run->world->bodies, second)};
    tw_pose a = get_state(run->world, first).pose, b = get_state(run->world, second).pose;
    float min_gap = INFINITY;
    for (uint32_t i = 0; i < tw_shape_get_part_count(&kinds[0]->shape); i++) {
        for (uint32_t j = 0; j < tw_shape_get_part_count(&kinds[1]->shape); j++) {
            tw_convex part_a, part_b;
            tw_shape_get_part(&kinds[0]->shape, i, &part_a);
            tw_shape_get_part(&kinds[1]->shape, j, &part_b);
            tw_convex_transform(&part_a, tw_quat_to_mat3(a.rotation), (tw_vec3){});
            tw_convex_transform(&part_b, tw_quat_to_mat3(b.rotation), tw_offset(a.position, b.position));
            min_gap = TW_MIN(min_gap, tw_convex_get_separation(&part_a, &part_b, INFINITY).distance);
        }
    }
    return min_gap;
}

TEST(collisions_keep_momentum_gain_no_energy_and_leave_little_overlap)
{
    trial run = begin_trial(1);
    int hits = 0;
    for (int i = 0; i < SHAPE_COUNT * SHAPE_COUNT * TRIAL_COUNT; i++) {
        reset_trial(&run);
        run.restitution = i < SHAPE_COUNT * SHAPE_COUNT * TRIAL_COUNT / 2 ? 0.8f : 1;
        float speed = tw_random_between(&run.random, 1, 6);
        tw_vec3 heading = tw_normalize(make_random_vector(&run.random, 1)),
                lateral_offset = make_random_vector(&run.random, 0.2f);
        float radius = add_body(&run, i % SHAPE_COUNT, lateral_offset, (tw_vec3){}, make_random_vector(&run.random, 1))
                           ->shape.bounding_radius;
        add_body(&run, i / SHAPE_COUNT % SHAPE_COUNT, tw_scale(heading, -radius - 1.8f), tw_scale(heading, speed),
                 make_random_vector(&run.random, 1));
        bool touched = false;
        for (int tick = 0; (float)tick < 3.5f / speed * TW_TICKS_PER_SECOND; tick++) {
            touched |= step_and_check_conservation(&run, speed);
            if (touched)
                assert_at_least(get_gap(&run, run.ids[0], run.ids[1]), -speed * TW_TICK_SECONDS);
        }
        hits += touched;
    }
    assert_at_least(hits, 0.9 * SHAPE_COUNT * SHAPE_COUNT * TRIAL_COUNT);
    destroy_world(run.world);
}

TEST(bodies_spawned_inside_each_other_part_and_are_not_thrown)
{
    trial run = begin_trial(2);
    int stuck = 0;
    for (int i = 0; i < SHAPE_COUNT * SHAPE_COUNT * TRIAL_COUNT / 3; i++) {
        reset_trial(&run);
        add_body(&run, i % SHAPE_COUNT, (tw_vec3){}, (tw_vec3){}, (tw_vec3){});
        add_body(&run, i / SHAPE_COUNT % SHAPE_COUNT, make_random_vector(&run.random, i % 3 ? 0.3f : 0), (tw_vec3){},
                 (tw_vec3){});
        for (int tick = 0; tick < 90; tick++)
            step_and_check_conservation(&run, 0);
        bool both_convex = i % SHAPE_COUNT != TW_SHAPE_MESH && i / SHAPE_COUNT % SHAPE_COUNT != TW_SHAPE_MESH;
        float gap = get_gap(&run, run.ids[0], run.ids[1]);
        if (both_convex)
            assert_between(gap, -0.002, 0.15);
        stuck += gap < -0.002;
    }
    assert_at_most(stuck, 0.02 * SHAPE_COUNT * SHAPE_COUNT * TRIAL_COUNT /
                              3); // hooked together, which only a hollow shape can be
    destroy_world(run.world);
}

static void add_pile(trial *run, float pitch)
{
    reset_trial(run);
    for (int body = 0; body < 27; body++) {
        int row = body / 3 % 3, layer = body / 9;
        tw_vec3 offset = {(float)(body % 3 - 1), (float)(row - 1), (float)(layer - 1)};
        add_body(run, body % SHAPE_COUNT, tw_scale(offset, pitch), tw_scale(offset, -2),
                 make_random_vector(&run->random, 1));
    }
}

TEST(a_pile_up_keeps_momentum_and_gains_no_energy)
{
    trial run = begin_trial(3);
    run.mass_ratio = 9;
    for (int i = 0; i < 20; i++) {
        add_pile(&run, i % 2 ? 2.5f : 0.3f);
        for (int tick = 0; tick < 100; tick++)
            step_and_check_conservation(&run, 3);
    }
    destroy_world(run.world);
}

// A light body that is crushed between heavy ones gives like a spring, and its scaled mass takes up a little momentum.
TEST(a_pile_up_of_masses_10000_times_apart_keeps_both_to_a_thousandth)
{
    trial run = begin_trial(4);
    for (int i = 0; i < 20; i++) {
        add_pile(&run, i % 2 ? 2.5f : 0.3f);
        totals start = get_totals(&run);
        for (int tick = 0; tick < 100; tick++) {
            step_contacts(run.world);
            assert_at_most(get_totals(&run).energy, start.energy * 1.001);
            assert_at_most(tw_length(tw_sub(get_totals(&run).momentum, start.momentum)), 0.001 * start.mass * 3);
        }
    }
    destroy_world(run.world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(collisions_keep_momentum_gain_no_energy_and_leave_little_overlap),
        cmocka_unit_test(bodies_spawned_inside_each_other_part_and_are_not_thrown),
        cmocka_unit_test(a_pile_up_keeps_momentum_and_gains_no_energy),
        cmocka_unit_test(a_pile_up_of_masses_10000_times_apart_keeps_both_to_a_thousandth),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
