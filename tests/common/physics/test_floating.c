// Properties of the floating step over random bodies. The displaced volume is counted here, point by point.
#include <string.h>

#include "check.h"
#include "core/random.h"
#include "physics/floating.h"

constexpr int BODIES = 96;
constexpr int POINTS = 30000;
constexpr float water_density = 1000;

static tw_kind_desc make_random_kind(tw_random *random)
{
    tw_kind_desc desc = tw_kind_desc_default();
    float scale = expf(tw_random_between(random, -2.5f, 2));
    desc.shape = (tw_shape_type)tw_random_below(random, TW_SHAPE_MESH);
    desc.size.x = scale * tw_random_between(random, 0.4f, 3);
    desc.size.y = scale * tw_random_between(random, 0.4f, 3);
    desc.size.z = scale * tw_random_between(random, 0.4f, 3);
    desc.radius = desc.size.x / 2;
    desc.length = desc.size.y;
    desc.density = tw_random_between(random, 20, 950);
    return desc;
}

static tw_body_state make_random_state(tw_random *random, float radius)
{
    float n[13];
    for (size_t i = 0; i < TW_COUNT(n); i++)
        n[i] = tw_random_between(random, -1, 1);
    return (tw_body_state){
        {{1e5 * n[0], 2 * radius * n[1], 1e5 * n[2]}, tw_quat_normalize((tw_quat){n[3], n[4], n[5], n[6]})},
        {n[7], n[8], n[9]},
        {n[10], n[11], n[12]}};
}

static tw_bodies make_random_bodies(uint64_t seed, bool any_mode)
{
    tw_random random = {seed};
    tw_bodies bodies = {};
    for (uint32_t id = 0; id < BODIES; id++) {
        tw_kind_desc desc = make_random_kind(&random);
        if (any_mode) {
            desc.floating = (tw_float_mode)tw_random_below(&random, TW_FLOAT_COUNT);
            desc.probes_per_tick = tw_random_below(&random, 2);
        }
        uint32_t kind = tw_bodies_add_kind(&bodies, &desc);
        tw_bodies_put(&bodies, id, kind, make_random_state(&random, bodies.kinds.items[kind].shape.bounding_radius));
    }
    return bodies;
}

static void step_bodies(tw_bodies *bodies, const tw_waves *waves, tw_tick from, tw_tick to, tw_simd simd,
                        tw_id_array *invalid_ids)
{
    tw_wave_field field;
    for (tw_tick tick = from; tick < to; tick++) {
        tw_wave_field_evaluate(&field, waves, tick, 0, simd);
        tw_floating_context context = {
            .tick = tick, .waves = &field, .water_density = water_density, .invalid_ids = invalid_ids};
        tw_floating_accelerate(bodies, &context);
        tw_floating_integrate(bodies, &context);
    }
}

static bool is_inside(const tw_kind_desc *desc, tw_vec3 at)
{
    float half_length = desc->shape == TW_SHAPE_CAPSULE ? desc->length / 2 : 0;
    at.y -= tw_clamp(at.y, -half_length, half_length);
    return desc->shape == TW_SHAPE_BOX || tw_length(at) < desc->radius;
}

typedef struct {
    double fraction, depth; // under calm water, and the mean depth of the whole with the dry part counted as 0
} submerged_part;

// By a low-discrepancy sequence, whose error falls much faster than that of random points.
static submerged_part measure_submersion(const tw_bodies *bodies, uint32_t id, int points)
{
    const tw_kind *kind = tw_bodies_get_kind(bodies, id);
    tw_pose pose = tw_bodies_get_state(bodies, id).pose;
    tw_vec3 half = kind->shape.half_extents, up = tw_inverse_rotate(pose.rotation, TW_UP);
    double inside = 0, under = 0, depth = 0;
    for (int i = 0; i < points; i++) {
        double x = i * 0.8191725133961645, y = i * 0.6710436067037893, z = i * 0.5497004779019703;
        tw_vec3 at = {half.x * (float)(2 * (x - (int)x) - 1), half.y * (float)(2 * (y - (int)y) - 1),
                      half.z * (float)(2 * (z - (int)z) - 1)};
        if (is_inside(&kind->desc, at)) {
            double height = pose.position.y + tw_dot(up, at);
            inside++;
            under += height < 0;
            depth += TW_MAX(-height, 0);
        }
    }
    return (submerged_part){under / inside, depth / inside};
}

// Per kilogram: motion, height, and the work of lifting the water that it displaces.
static double get_energy(const tw_bodies *bodies, uint32_t id)
{
    const tw_kind *kind = tw_bodies_get_kind(bodies, id);
    tw_body_state state = tw_bodies_get_state(bodies, id);
    tw_vec3 spin = tw_inverse_rotate(state.pose.rotation, state.angular_velocity);
    double motion =
        (tw_dot(state.velocity, state.velocity) + tw_dot(spin, tw_transform(kind->inertia, spin)) / kind->mass) / 2;
    return motion + TW_GRAVITY * (state.pose.position.y + water_density / kind->desc.density *
                                                              measure_submersion(bodies, id, POINTS / 10).depth);
}

TEST(a_body_at_rest_displaces_its_own_mass)
{
    tw_bodies bodies = make_random_bodies(1, false);
    step_bodies(&bodies, &(tw_waves){}, 0, 6000, tw_simd_get_best(), nullptr);
    for (uint32_t id = 0; id < BODIES; id++) {
        assert_near(measure_submersion(&bodies, id, POINTS).fraction,
                    tw_bodies_get_kind(&bodies, id)->desc.density / water_density, 0.005);
        assert_at_most(fabsf(bodies.velocity[1][id]), 0.002);
    }
    tw_bodies_clear(&bodies);
}

TEST(a_capsule_displaces_the_water_that_it_lies_in_at_any_angle)
{
    tw_random random = {6};
    tw_bodies bodies = {};
    for (uint32_t id = 0; id < BODIES; id++) {
        tw_kind_desc desc = make_random_kind(&random);
        desc.shape = TW_SHAPE_CAPSULE;
        desc.length *= id % 7 ? 3 : 0;
        uint32_t kind = tw_bodies_add_kind(&bodies, &desc);
        tw_body_state lying = make_random_state(&random, desc.radius / 2 + (id % 2 ? 0 : desc.length / 4));
        if (id % 4 == 1) // level, upright or upside down
            lying.pose.rotation = tw_quat_from_axis_angle((tw_vec3){1, 0, 0}, (float)(id - 1) * TW_PI_F / 8);
        tw_bodies_put(&bodies, id, kind, lying);
    }
    tw_wave_field calm;
    tw_wave_field_evaluate(&calm, &(tw_waves){}, 0, 0, tw_simd_get_best());
    tw_floating_accelerate(&bodies, &(tw_floating_context){.waves = &calm, .water_density = water_density});
    for (uint32_t id = 0; id < BODIES; id++)
        assert_near(bodies.submersion[id], measure_submersion(&bodies, id, 10 * POINTS).fraction, 0.0005);
    tw_bodies_clear(&bodies);
}

TEST(no_body_gains_energy_in_calm_water)
{
    tw_bodies bodies = make_random_bodies(2, false);
    double start[BODIES];
    for (uint32_t id = 0; id < BODIES; id++) {
        if (bodies.y[id] < tw_bodies_get_kind(&bodies, id)
                               ->shape.bounding_radius) // or the water that it carries would hold energy too
            tw_bodies_set_velocity(&bodies, id, (tw_vec3){}, (tw_vec3){});
        start[id] = get_energy(&bodies, id);
    }
    for (tw_tick tick = 0; tick < 600; tick += 20) {
        step_bodies(&bodies, &(tw_waves){}, tick, tick + 20, tw_simd_get_best(), nullptr);
        for (uint32_t id = 0; id < BODIES; id++)
            assert_at_most(get_energy(&bodies, id), start[id]);
    }
    tw_bodies_clear(&bodies);
}

TEST(a_body_that_tumbles_with_no_drag_gains_no_energy)
{
    tw_bodies bodies = make_random_bodies(2, false);
    double start[BODIES];
    for (uint32_t id = 0; id < BODIES; id++) {
        tw_kind_desc desc = tw_bodies_get_kind(&bodies, id)->desc;
        desc.drag = desc.added_mass = 0;
        tw_bodies_put(&bodies, id, tw_bodies_add_kind(&bodies, &desc), tw_bodies_get_state(&bodies, id));
        start[id] = get_energy(&bodies, id);
    }
    for (tw_tick tick = 0; tick < 7200; tick += 600) {
        step_bodies(&bodies, &(tw_waves){}, tick, tick + 600, tw_simd_get_best(), nullptr);
        // A velocity is half a tick older than its position, which shows as an oscillation in the energy.
        for (uint32_t id = 0; id < BODIES; id++)
            assert_at_most(get_energy(&bodies, id),
                           start[id] + 0.1 * TW_GRAVITY * tw_bodies_get_kind(&bodies, id)->shape.bounding_radius);
    }
    tw_bodies_clear(&bodies);
}

static tw_waves make_storm(void)
{
    tw_waves waves;
    tw_waves_from_sea(&waves, (tw_wave_environment){.clock = 3e7}, tw_sea_from_wind(14));
    return waves;
}

static void assert_same_body(const tw_bodies *a, const tw_bodies *b, uint32_t id)
{
    uint8_t first[4096], second[4096];
    tw_bodies_export(a, id, first);
    tw_bodies_export(b, id, second);
    assert_memory_equal(first, second, tw_bodies_get_export_size(a, a->kind[id]));
}

TEST(any_subset_on_any_path_steps_to_the_same_bits)
{
    tw_waves waves = make_storm();
    for (tw_simd simd = TW_SIMD_BASELINE; simd <= tw_simd_get_best(); simd++) {
        tw_bodies server = make_random_bodies(3, true), client = {};
        for (uint32_t id = 0; id < BODIES; id += 5)
            tw_bodies_set_far(&server, id, true);
        step_bodies(&server, &waves, 0, 37, tw_simd_get_best(), nullptr);
        TW_EACH (kind, server.kinds)
            tw_bodies_add_kind(&client, &kind->desc);
        for (uint32_t id = simd; id < BODIES; id += 3) {
            uint8_t bytes[4096];
            tw_bodies_export(&server, id, bytes);
            assert_true(tw_bodies_import(&client, id, server.kind[id], bytes));
        }
        step_bodies(&server, &waves, 37, 150, tw_simd_get_best(), nullptr);
        step_bodies(&client, &waves, 37, 150, simd, nullptr);
        for (uint32_t id = simd; id < BODIES; id += 3)
            assert_same_body(&server, &client, id);
        tw_bodies_clear(&server);
        tw_bodies_clear(&client);
    }
}

TEST(an_invalid_body_is_reported_and_does_not_affect_others)
{
    tw_waves waves = make_storm();
    tw_bodies valid = make_random_bodies(4, false), corrupt = make_random_bodies(4, false);
    corrupt.y[7] = NAN;
    corrupt.x[8] = INFINITY;
    corrupt.angular_velocity[2][9] = NAN;
    corrupt.rotation[3][10] = 9;
    tw_id_array invalid_ids = {};
    step_bodies(&corrupt, &waves, 0, 1, tw_simd_get_best(), &invalid_ids);
    assert_memory_equal(invalid_ids.items, ((uint32_t[]){7, 8, 9, 10}), 4 * sizeof(uint32_t));
    step_bodies(&corrupt, &waves, 1, 20, tw_simd_get_best(), nullptr);
    step_bodies(&valid, &waves, 0, 20, tw_simd_get_best(), nullptr);
    for (uint32_t id = 0; id < BODIES; id++)
        if (id < 7 || id > 10)
            assert_same_body(&valid, &corrupt, id);
    free(invalid_ids.items);
    tw_bodies_clear(&valid);
    tw_bodies_clear(&corrupt);
}

TEST(an_import_with_a_nan_is_refused)
{
    tw_bodies bodies = make_random_bodies(5, false);
    size_t size = tw_bodies_get_export_size(&bodies, 0);
    for (size_t at = 16; at + 4 < size; at += 4) {
        uint8_t bytes[4096];
        tw_bodies_export(&bodies, 0, bytes);
        memcpy(bytes + at, &(float){NAN}, 4);
        assert_false(tw_bodies_import(&bodies, 0, 0, bytes));
    }
    tw_bodies_clear(&bodies);
}

static bool restore_copy(tw_bodies *from, tw_bodies *to)
{
    tw_bytes saved = {};
    tw_bodies_visit_state(from, &(tw_state_stream){.mode = TW_STATE_SAVE, .output = &saved});
    tw_state_stream stream = {.mode = TW_STATE_RESTORE, .input = saved.items, .input_size = saved.count};
    tw_bodies_visit_state(to, &stream);
    free(saved.items);
    return !stream.has_failed && stream.input_size == 0;
}

static tw_hash hash_bodies(tw_bodies *bodies)
{
    tw_state_stream stream = {.mode = TW_STATE_HASH};
    tw_bodies_visit_state(bodies, &stream);
    return stream.hash;
}

TEST(restored_bodies_continue_bit_for_bit_through_removals_and_additions)
{
    tw_waves waves = make_storm();
    tw_bodies original = make_random_bodies(7, true), restored = make_random_bodies(7, true);
    tw_body_state dropped = {.pose = {{5, 3, 5}, TW_QUAT_IDENTITY}};
    step_bodies(&original, &waves, 0, 20, tw_simd_get_best(), nullptr);
    for (uint32_t id = 0; id < BODIES; id += 7)
        tw_bodies_remove(&original, id);
    tw_bodies_set_held(&original, 1, true);
    tw_bodies_put(&restored, BODIES + 3, 0, dropped); // which restoring must remove
    step_bodies(&restored, &waves, 0, 1, tw_simd_get_best(), nullptr);
    assert_true(restore_copy(&original, &restored));
    for (tw_bodies *bodies = &original; bodies; bodies = bodies == &original ? &restored : nullptr) {
        step_bodies(bodies, &waves, 20, 30, tw_simd_get_best(), nullptr);
        tw_bodies_put(bodies, BODIES + 9, 14, dropped);
        step_bodies(bodies, &waves, 30, 60, tw_simd_get_best(), nullptr);
    }
    assert_int_equal(hash_bodies(&restored), hash_bodies(&original));
    assert_same_body(&original, &restored, 2);
    tw_bodies_clear(&original);
    tw_bodies_clear(&restored);
}

TEST(a_state_with_a_bad_index_flag_or_number_is_refused)
{
    for (int fault = 0; fault < 6; fault++) {
        tw_bodies corrupt = make_random_bodies(8, false), restored = make_random_bodies(8, false);
        corrupt.kind[3] += fault == 1 ? BODIES : 0;
        corrupt.cache_offset[3] += fault == 2 ? corrupt.sample_cache.count : 0;
        corrupt.flags[3] |= fault == 3 ? TW_BODY_HELD : 0;
        corrupt.x[3] = fault == 4 ? NAN : 0;
        if (fault == 5)
            tw_bodies_add_kind(&corrupt, &restored.kinds.items[0].desc);
        assert_int_equal(restore_copy(&corrupt, &restored), fault == 0);
        tw_bodies_clear(&corrupt);
        tw_bodies_clear(&restored);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_body_at_rest_displaces_its_own_mass),
        cmocka_unit_test(a_capsule_displaces_the_water_that_it_lies_in_at_any_angle),
        cmocka_unit_test(no_body_gains_energy_in_calm_water),
        cmocka_unit_test(a_body_that_tumbles_with_no_drag_gains_no_energy),
        cmocka_unit_test(any_subset_on_any_path_steps_to_the_same_bits),
        cmocka_unit_test(an_invalid_body_is_reported_and_does_not_affect_others),
        cmocka_unit_test(an_import_with_a_nan_is_refused),
        cmocka_unit_test(restored_bodies_continue_bit_for_bit_through_removals_and_additions),
        cmocka_unit_test(a_state_with_a_bad_index_flag_or_number_is_refused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
