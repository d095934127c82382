#include "benchmark_waves.h"
#include "check.h"
#include "core/random.h"
#include "physics/fish.h"
#include "world/world.h"
#include "yaml_world.h"

// How many splashes of each cause the next ticks bring.
typedef struct {
    int by_cause[TW_SPLASH_CAUSE_COUNT], total;
} splash_counts;

static splash_counts count_splashes(tw_world *world, int ticks)
{
    splash_counts counts = {};
    while (ticks-- > 0) {
        tw_world_step(world);
        TW_EACH (splash, *tw_splashes_get_latest(world->splashes)) {
            counts.by_cause[splash->cause]++;
            counts.total++;
        }
    }
    return counts;
}

static double get_ripple_height(const tw_world *world, double x, double z)
{
    return tw_ripples_sample(world->ripples, x, z).height;
}

TEST(scripted_splashes_arrive_at_their_tick_and_duplicates_add_up)
{
    tw_world *world = create_world("splashes: [{time: 0, position: [-30, 0], radius: 1, depth: 0.1},"
                                   "{time: 1, position: [3, 0], radius: 1, depth: 0.2},"
                                   "{time: 1, position: [3, 0], radius: 1, depth: 0.2}]");
    assert_near(get_ripple_height(world, -30, 0), -0.1, 1e-5);
    run_ticks(world, 59);
    assert_true(get_ripple_height(world, 3, 0) == 0);
    run_ticks(world, 1);
    assert_near(get_ripple_height(world, 3, 0), -0.4, 1e-5);
    const tw_splash_array *latest = tw_splashes_get_latest(world->splashes);
    assert_true(latest->count == 2 && tw_splash_compare(&latest->items[0], &latest->items[1]) != 0);
    destroy_world(world);
}

static int count_distant_impacts(tw_world *world)
{
    tw_world_request_splash(world, (tw_splash_desc){-500, 0, 0.7f, 0.3f, .cause = TW_SPLASH_IMPACT});
    return count_splashes(world, 1).total;
}

TEST(simultaneous_impacts_stay_within_the_tile_limit_until_they_end)
{
    tw_world *world = create_world("water: {ripples: {speed: 10, decay: 0.3}}");
    for (int z = 0; z < 100; z++)
        for (int x = 0; x < 100; x++)
            tw_world_request_splash(world, (tw_splash_desc){20.0 * x, 20.0 * z, 0.7f, 0.3f, .cause = TW_SPLASH_IMPACT});
    assert_between(count_splashes(world, 1).total, 1000, 9999);

    tw_bytes saved = {};
    tw_world_save(world, &saved);
    tw_world *restored = tw_world_create(world->scene, (tw_world_options){tw_simd_get_best(), 1});
    assert_true(tw_world_restore(restored, saved.items, saved.count, nullptr));
    assert_int_equal(count_distant_impacts(restored), 0);
    assert_int_equal(count_distant_impacts(world), 0);
    tw_world_destroy(restored);
    free(saved.items);

    for (int tick = 0; tick < 210; tick++) {
        tw_world_step(world);
        assert_between(tw_ripples_get_tile_count(world->ripples), 0, 24576);
    }
    assert_int_equal(count_distant_impacts(world), 1);
    destroy_world(world);
}

TEST(a_dropped_crate_makes_rings_that_rock_another_and_then_all_is_still)
{
    tw_world *world = create_world("bodies: [{position: [0, 3, 0]}, {size: [0.5, 0.2, 0.5], position: [4, 0, 0]}]");
    assert_int_equal(count_splashes(world, 35).total, 0);
    assert_int_equal(count_splashes(world, 20).by_cause[TW_SPLASH_IMPACT], 1);
    assert_near(world->bodies.y[1], 0, 1e-4);
    float amplitude = 0;
    for (int tick = 0; tick < 180; tick++) {
        tw_world_step(world);
        amplitude = fmaxf(amplitude, fabsf(world->bodies.y[1]));
    }
    assert_between(amplitude, 0.003, 0.2);
    assert_int_equal(count_splashes(world, 1200).total, 0);
    assert_int_equal(tw_ripples_get_tile_count(world->ripples), 0);
    destroy_world(world);
}

TEST(crates_that_ride_the_waves_make_no_splashes)
{
    const char *seas[][2] = {
        {"waves", benchmark_waves(32)}, {"sea", "{wind: 18}"}, {"cartoon", "{height: 0.5, size: 0.1, speed: 2}"}};
    for (size_t i = 0; i < TW_COUNT(seas); i++) {
        tw_world *world =
            create_world("{water: {%s: %s}, bodies: [{rotation: [0, 40, 0], grid: {count: [8, 8], pitch: 12}}]}",
                         seas[i][0], seas[i][1]);
        run_ticks(world, i ? 600 : 60); // those that begin above a trough drop into it
        assert_int_equal(count_splashes(world, 1800).total, 0);
        destroy_world(world);
    }
}

TEST(ripples_and_bodies_have_no_positive_feedback)
{
    tw_random random = {1};
    int impacts = 0;
    for (int n = 0; n < 12; n++) {
        double size = expf(tw_random_between(&random, -3, -0.3f)), density = expf(tw_random_between(&random, 1, 6.8f));
        double speed = tw_random_between(&random, 0.5f, 4);
        char shape[80];
        snprintf(shape, sizeof shape, n % 2 ? "shape: sphere, radius: %g" : "size: [%1$g, %1$g, %1$g]", size);
        tw_world *world =
            create_world("{water: {basin: {size: [5, 5], depth: 3}, ripples: {cell: 0.1, speed: %g, decay: 4}},"
                         "splashes: [{time: 2, position: [0, 0], radius: 0.6, depth: 0.8}],"
                         "bodies: [{%s, density: %g, position: [0, 2, 0], grid: {count: [3, 3], pitch: 1.6}}]}",
                         speed, shape, density);
        impacts += count_splashes(world, 1200).by_cause[TW_SPLASH_IMPACT];
        assert_int_equal(count_splashes(world, 900).total, 0);
        assert_false(tw_ripples_may_exceed(world->ripples, 0, 0, 5, 1e-3f));
        destroy_world(world);
    }
    assert_at_least(impacts, 50);
}

// With no drag, nothing hides a gain of energy. Each begins at rest 1 m up, and so should never get higher.
TEST(bodies_without_drag_are_not_thrown_ever_higher_by_their_splashes)
{
    const char *shapes[] = {"size: [1, 1, 1]", "size: [2, 1, 2], float: probes", "shape: sphere, radius: 0.15"};
    for (size_t i = 0; i < 2 * TW_COUNT(shapes); i++) {
        tw_world *world = create_world(
            "{water: {%s}, bodies: [{%s, density: 300, drag: 0, added_mass: 0, position: [0, 1, 0],"
            "grid: {count: [%d, 1], pitch: 5}}]}",
            i % 2 ? "basin: {size: [15, 5], depth: 9}, ripples: {decay: 5}" : "", shapes[i / 2], i % 2 ? 3 : 1);
        int splashes = 0;
        float max_height = 0;
        for (int tick = 0; tick < 3600; tick++) {
            splashes += count_splashes(world, 1).total;
            for (uint32_t id = 0; id < world->bodies.count; id++)
                max_height = fmaxf(max_height, world->bodies.y[id]);
        }
        assert_at_least(splashes, 20);
        assert_at_most(max_height, 1.2); // in the basin, one may take a little from another
        destroy_world(world);
    }
}

TEST(a_thousand_crates_at_once_stay_within_the_budget_and_the_biggest_is_kept)
{
    tw_world *world =
        create_world("bodies: [{size: [0.4, 0.4, 0.4], position: [0, 1.2, 0], grid: {count: [32, 32], pitch: 1.5}},"
                     "{shape: sphere, radius: 2, position: [28, 3, 28]}]");
    int count = 0, max_radius = 0;
    for (int tick = 0; tick < 60; tick++) {
        count += count_splashes(world, 1).total;
        TW_EACH (splash, *tw_splashes_get_latest(world->splashes))
            max_radius = TW_MAX(max_radius, splash->radius);
    }
    assert_between(count, TW_REGION_SPLASH_BURST / 2.0, TW_REGION_SPLASH_BURST + TW_REGION_SPLASH_RATE);
    assert_at_least(max_radius * TW_SPLASH_LENGTH_UNIT, 2);
    destroy_world(world);
}

TEST(requests_that_overlap_merge_and_keep_their_energy)
{
    tw_world *world = create_world("{}");
    tw_world_request_splash(world, (tw_splash_desc){1.0, 1, 1, 0.03f, .cause = TW_SPLASH_IMPACT});
    tw_world_request_splash(world, (tw_splash_desc){1.5, 1, 1, 0.04f, .cause = TW_SPLASH_IMPACT});
    tw_world_request_splash(world, (tw_splash_desc){NAN, 1, NAN, NAN, .cause = TW_SPLASH_IMPACT});
    assert_int_equal(count_splashes(world, 1).total, 1);
    tw_splash_desc merged = tw_splash_dequantise(tw_splashes_get_latest(world->splashes)->items);
    assert_near(merged.depth, 0.05, 2e-4);
    assert_near(merged.x, 1 + 0.5 * 16 / 25, 1e-3);
    destroy_world(world);
}

static uint32_t add_mover(tw_world *world, tw_kind_desc desc, double y)
{
    return tw_world_add_mover(world, tw_bodies_add_kind(&world->bodies, &desc), (tw_point){0, y, 0}, 0, true);
}

TEST(swimmers_and_fish_leave_wakes_only_when_they_move_near_the_surface)
{
    const struct {
        tw_kind_desc kind;
        double y;
        bool has_wake;
    } cases[] = {{tw_swimmer_make_kind(), -TW_SWIMMER_DRAFT, true},
                 {tw_fish_make_kind(0.6f, 1.5f), -0.15, true},
                 {tw_fish_make_kind(0.6f, 1.5f), -1.5, false}};
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        tw_world *world = create_world("{}");
        uint32_t id = add_mover(world, cases[i].kind, cases[i].y);
        assert_int_equal(count_splashes(world, 120).total, 0);
        tw_movers_set_input(world->movers, id, tw_input_make(1, 0, 0, 0, 0));
        assert_between(count_splashes(world, 300).by_cause[TW_SPLASH_STROKE], cases[i].has_wake ? 8 : 0,
                       cases[i].has_wake ? 15 : 0);
        assert_int_equal(tw_ripples_may_exceed(world->ripples, world->bodies.x[id] - 1, 0, 1, 0.003f),
                         cases[i].has_wake);
        tw_movers_set_input(world->movers, id, (tw_input){});
        run_ticks(world, 120);
        assert_int_equal(count_splashes(world, 120).total, 0);
        destroy_world(world);
    }
}

// A source that outruns its rings leaves them inside a wedge whose half-angle has a sine of their speed over its own.
TEST(a_ship_leaves_a_wedge_of_wake)
{
    const char *modes[] = {"volume", "plane"};
    for (size_t i = 0; i < TW_COUNT(modes); i++) {
        tw_world *world = create_world(
            "bodies: [{size: [10, 2, 3], density: 300, position: [0, 0.4, 0], float: %s, top_speed: 8}]", modes[i]);
        tw_movers_steer_ship(world->movers, 0, 1, 0);
        assert_at_least(count_splashes(world, 1200).by_cause[TW_SPLASH_WAKE], 100);
        double bow = world->bodies.x[0] + 5, edge = 20 * tan(asin(2 / 8.0)), z = world->bodies.z[0];
        assert_true(tw_ripples_may_exceed(world->ripples, bow - 20, z + edge, 1, 0.005f));
        assert_false(tw_ripples_may_exceed(world->ripples, bow - 20, z + edge + 6, 0.5f, 1e-4f));
        destroy_world(world);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scripted_splashes_arrive_at_their_tick_and_duplicates_add_up),
        cmocka_unit_test(simultaneous_impacts_stay_within_the_tile_limit_until_they_end),
        cmocka_unit_test(a_dropped_crate_makes_rings_that_rock_another_and_then_all_is_still),
        cmocka_unit_test(crates_that_ride_the_waves_make_no_splashes),
        cmocka_unit_test(ripples_and_bodies_have_no_positive_feedback),
        cmocka_unit_test(bodies_without_drag_are_not_thrown_ever_higher_by_their_splashes),
        cmocka_unit_test(a_thousand_crates_at_once_stay_within_the_budget_and_the_biggest_is_kept),
        cmocka_unit_test(requests_that_overlap_merge_and_keep_their_energy),
        cmocka_unit_test(swimmers_and_fish_leave_wakes_only_when_they_move_near_the_surface),
        cmocka_unit_test(a_ship_leaves_a_wedge_of_wake),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
