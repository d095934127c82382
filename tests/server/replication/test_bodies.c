// The accuracy, bandwidth and relevancy of replicated bodies.
#include "server_fixture.h"

#include "world/world.h"

static double get_error_fraction(const server_fixture *fixture)
{
    return (double)fixture->accuracy.body_errors / (double)fixture->accuracy.body_samples;
}

static void print_results(const server_fixture *fixture, const char *name, double join_seconds, double kilobits)
{
    print_message("%s: joined in %.2f s, %.1f kbit/s, %.3f%% out of tolerance, %.1f%% coasting, oldest %.2f s\n", name,
                  join_seconds, kilobits, 100 * get_error_fraction(fixture),
                  100.0 * (double)fixture->accuracy.coasting_samples / (double)fixture->accuracy.body_samples,
                  fixture->accuracy.max_body_age);
}

static void check_crates(const char *name, tw_network_conditions link, double max_kilobits)
{
    server_fixture *fixture = fixture_create(make_crates_scene(901, 4, ""), link, (tw_game_server_options){});
    fixture_run(fixture, 10);
    fixture_connect(fixture, (tidewire_options){});
    double start = fixture->now, join_seconds = 0;
    for (; fixture->now < start + 8; fixture_advance_tick(fixture))
        if (!tidewire_get_scene(fixture->client))
            join_seconds = fixture->now - start;
    fixture_reset_accuracy(fixture);
    double kilobits = fixture_measure_bandwidth(fixture, 30);
    print_results(fixture, name, join_seconds, kilobits);
    assert_at_most(join_seconds, 3);
    assert_at_most(kilobits, max_kilobits);
    assert_int_equal(fixture->accuracy.min_body_count, 901 + 1);
    assert_at_least(fixture->accuracy.ticks, 30 * 60 - 10);
    assert_at_most(get_error_fraction(fixture), 0.01);
    fixture_destroy(fixture);
}

TEST(floating_crates_use_under_25_kilobits)
{
    check_crates("crates", IDEAL_NETWORK, 25);
}

TEST(floating_crates_use_under_32_kilobits_on_a_poor_network)
{
    check_crates("crates, poor network", TW_POOR_NETWORK_CONDITIONS(1), 32);
}

static server_fixture *create_jam(uint32_t budget)
{
    const char *scene = make_crates_scene(901, 1.5, "pull: {towards: [0, 0], acceleration: 0.5}\nspawn: [30, 0]");
    server_fixture *fixture = fixture_create(scene, IDEAL_NETWORK, (tw_game_server_options){.budget = budget});
    fixture_run(fixture, 10);
    return fixture;
}

// Joins, and returns the kbit/s of the busiest of 10 seconds. The accuracy is that of the last 6.
static double measure_jam(server_fixture *fixture, const char *name)
{
    double join_seconds = fixture_join(fixture), peak_kilobits = 0;
    for (int second = 0; second < 10; second++) {
        if (second == 4)
            fixture_reset_accuracy(fixture);
        peak_kilobits = fmax(peak_kilobits, fixture_measure_bandwidth(fixture, 1));
    }
    const accuracy_stats *accuracy = &fixture->accuracy;
    print_results(fixture, name, join_seconds, peak_kilobits);
    print_message("%s: %.1f%% out of tolerance within 10 m, %.2f%% over 0.5 m, at most %.2f m\n", name,
                  100.0 * (double)accuracy->near_errors / (double)accuracy->near_samples,
                  100.0 * (double)accuracy->large_errors / (double)accuracy->body_samples, accuracy->max_body_error);
    assert_int_equal(accuracy->min_body_count, 901 + 1);
    assert_at_most(accuracy->coasting_samples, (double)accuracy->body_samples / 4);
    return peak_kilobits;
}

// The tolerance is guaranteed only within the budget. Over it, these are the guarantees.
TEST(a_jam_over_budget_keeps_near_bodies_accurate_and_all_under_a_second_old)
{
    server_fixture *fixture = create_jam(TW_DEFAULT_BUDGET);
    const accuracy_stats *accuracy = &fixture->accuracy;
    assert_between(measure_jam(fixture, "jam"), 200, 256);
    assert_at_least(tw_game_server_get_stats(fixture->server).over_budget, 10 * 20);
    assert_at_most(accuracy->max_body_age, 1);
    assert_at_least(accuracy->near_samples, 10000);
    assert_at_most(accuracy->near_errors, 0.05 * (double)accuracy->near_samples);
    assert_at_most(accuracy->large_errors, 0.01 * (double)accuracy->body_samples);

    tidewire_close(fixture->client);
    tw_network_simulator_set_conditions(fixture->simulator, &TW_POOR_NETWORK_CONDITIONS(2));
    double join_seconds = fixture_join(fixture);
    print_message("jam, poor network: joined in %.2f s\n", join_seconds);
    assert_at_most(join_seconds, 3);
    fixture_destroy(fixture);
}

TEST(the_same_jam_is_within_tolerance_on_the_maximum_budget)
{
    server_fixture *fixture = create_jam(TW_MAX_BUDGET);
    assert_at_most(measure_jam(fixture, "jam, maximum budget"), TW_MAX_BUDGET / 1000.0);
    assert_at_most(get_error_fraction(fixture), 0.0001);
    assert_int_equal(fixture->accuracy.large_errors, 0);
    fixture_destroy(fixture);
}

#define SEA "water: {sea: {height: 1, period: 6}}\n"

TEST(every_buoyancy_model_coasts_bit_for_bit)
{
    const char *scene =
        SEA "level_of_detail: {distance: 40}\n"
            "pull: {towards: [0, 500], acceleration: 0.005}\n"
            "bodies:\n"
            "  - {position: [20, 0, 0], rotation: [20, 30, 0]}\n"
            "  - {shape: sphere, radius: 0.5, position: [-20, 0, 0]}\n"
            "  - {shape: capsule, radius: 0.3, length: 2, position: [0, 0, 20], rotation: [80, 0, 0]}\n"
            "  - {size: [3, 1, 2], float: probes, probes: [3, 3], position: [0, 0, -20]}\n"
            "  - {size: [3, 1, 2], float: probes, probes: [4, 4], probes_per_tick: 3, position: [20, 0, 20]}\n"
            "  - {size: [3, 1, 2], float: plane, position: [-20, 0, 20]}\n"
            "  - {size: [1, 0.1, 1], float: point, position: [-20, 0, -20]}\n"
            "  - {position: [120, 0, 0]}\n";
    server_fixture *fixture = fixture_create(scene, TW_POOR_NETWORK_CONDITIONS(50), (tw_game_server_options){});
    fixture_run(fixture, 3);
    fixture_join(fixture);
    fixture_run(fixture, 12);
    fixture_reset_accuracy(fixture);
    tw_game_server_stats before = tw_game_server_get_stats(fixture->server);
    fixture_run(fixture, 30);
    assert_true(fixture_get_world(fixture)->bodies.flags[7] & TW_BODY_FAR);
    assert_int_equal(tw_game_server_get_stats(fixture->server).exact_states, before.exact_states);
    assert_int_equal(fixture->accuracy.coasting_samples, 8 * fixture->accuracy.ticks);
    assert_near(fixture->accuracy.max_body_error, 0, 0);
    fixture_destroy(fixture);
}

TEST(a_body_whose_exact_state_would_not_fit_a_packet_is_followed_by_snapshots)
{
    const char *scene = SEA "bodies: [{size: [8, 1, 8], float: probes, probes: [16, 16], position: [15, 0, 0]}]";
    server_fixture *fixture = fixture_create(scene, IDEAL_NETWORK, (tw_game_server_options){});
    fixture_join(fixture);
    fixture_run(fixture, 5);
    assert_true(fixture_get_world(fixture)->bodies.flags[0] & TW_BODY_COASTING);
    assert_at_least(fixture->accuracy.body_samples, 5 * 60);
    assert_int_equal(fixture->accuracy.body_errors + fixture->accuracy.coasting_samples, 0);
    fixture_destroy(fixture);
}

static void apply_impulses(server_fixture *fixture, uint32_t count, float speed)
{
    tw_bodies *bodies = &fixture_get_world(fixture)->bodies;
    for (uint32_t id = 0; id < count; id++)
        tw_bodies_apply_impulse(bodies, id, (tw_vec3){0, 0, speed * 500}, tw_bodies_get_position(bodies, id));
}

TEST(coasting_starts_and_stops_with_no_jump)
{
    const char *scene = SEA "bodies: [{position: [15, 0, 0], float: probes, grid: {count: [3, 3], pitch: 4}}]";
    server_fixture *fixture = fixture_create(scene, IDEAL_NETWORK, (tw_game_server_options){});
    fixture_join(fixture);
    fixture_run(fixture, 1);
    fixture_reset_accuracy(fixture);
    for (int round = 0; round < 6; round++) {
        apply_impulses(fixture, 9, round % 2 ? 0.5f : -0.5f);
        fixture_run(fixture, 3 + 1 / 60.0);
    }
    print_message("worst %.1f mm, worst jump %.1f mm\n", 1000 * fixture->accuracy.max_body_error,
                  1000 * fixture->accuracy.max_step_error);
    assert_between((double)fixture->accuracy.coasting_samples / (double)fixture->accuracy.body_samples, 0.3, 0.8);
    assert_int_equal(fixture->accuracy.body_errors, 0);
    assert_at_most(fixture->accuracy.max_step_error, 0.01);
    fixture_destroy(fixture);
}

TEST(a_lost_final_record_is_retransmitted)
{
    // On the floor of a calm basin, a body's final record is never followed by another.
    const char *scene =
        "{water: {basin: {size: [60, 60], depth: 2}, ripples: false}, bodies: [{density: 3000, position:"
        " [15, -1.5, 0], grid: {count: [4, 4], pitch: 4}}]}";
    server_fixture *fixture = fixture_create(scene, IDEAL_NETWORK, (tw_game_server_options){});
    fixture_join(fixture);
    tw_network_simulator_set_conditions(
        fixture->simulator, &(tw_network_conditions){.loss = 0.5, .burst = 4, .delay = 0.05, .reorder = 0.2});
    for (int round = 0; round < 4; round++) {
        tw_world_destroy_body(fixture_get_world(fixture),
                              tw_world_get_body_id(fixture_get_world(fixture), 15 - (uint32_t)round));
        apply_impulses(fixture, 12, round % 2 ? 12 : -12);
        fixture_run(fixture, 7);
        fixture_reset_accuracy(fixture);
        fixture_run(fixture, 1);
        assert_int_equal(fixture->accuracy.min_body_count, 16 - round);
        assert_int_equal(tidewire_get_bodies(fixture->client).count, 16 - round);
        assert_int_equal(fixture->accuracy.body_errors, 0);
    }
    fixture_destroy(fixture);
}

TEST(colliding_bodies_are_within_tolerance_near_and_far)
{
    const char *scene = SEA "pull: {towards: [0, 0], acceleration: 0.5}\n"
                            "bodies: [{grid: {count: [5, 5], pitch: 1.5}, rotation: [0, 20, 0]}]\nspawn: [12, 0]";
    server_fixture *fixture = fixture_create(scene, IDEAL_NETWORK, (tw_game_server_options){});
    fixture_join(fixture);
    double near = fixture_measure_bandwidth(fixture, 10);
    print_results(fixture, "jostle at 12 m", 0, near);
    assert_at_most(get_error_fraction(fixture), 0.001);
    assert_int_equal(tw_game_server_get_stats(fixture->server).over_budget, 0);
    tw_world_teleport_mover(fixture_get_world(fixture), tidewire_get_status(fixture->client).body,
                            (tw_point){180, 0, 0}, 0);
    fixture_run(fixture, 1);
    fixture_reset_accuracy(fixture);
    double far = fixture_measure_bandwidth(fixture, 10);
    print_results(fixture, "jostle at 180 m", 0, far);
    assert_at_most(get_error_fraction(fixture), 0.001);
    assert_at_most(far, near);
    fixture_destroy(fixture);
}

static void add_ages(server_fixture *fixture)
{
    double *ages = fixture->context;
    tidewire_bodies bodies = tidewire_get_bodies(fixture->client);
    for (uint32_t i = 0; i < bodies.count; i++)
        if (bodies.items[i].id < 200)
            ages[bodies.items[i].id / 100] += bodies.items[i].age;
}

TEST(over_budget_distant_bodies_get_fewer_updates_and_none_starves)
{
    const char *scene =
        SEA "bodies: [{position: [9, 0, 0], grid: {count: [10, 10], pitch: 1.4}},"
            " {position: [120, 0, 0], grid: {count: [10, 10], pitch: 1.4}}]\nspawn: [-1, 0]\nspawn_radius: 1";
    server_fixture *fixture = fixture_create(scene, IDEAL_NETWORK, (tw_game_server_options){.budget = 128000});
    fixture_join(fixture);
    double ages[2] = {};
    fixture->context = ages;
    fixture->on_frame = add_ages;
    for (int quarter = 0; quarter < 8 * 4; quarter++) {
        apply_impulses(fixture, 200, quarter % 2 ? 0.3f : -0.3f);
        fixture_run(fixture, 0.25);
        if (quarter == 2 * 4)
            fixture_reset_accuracy(fixture);
    }
    print_message("near bodies are %.0f%% as old as far ones\n", 100 * ages[0] / ages[1]);
    assert_at_least(tw_game_server_get_stats(fixture->server).over_budget, 100);
    assert_int_equal(fixture->accuracy.min_body_count, 201);
    assert_at_most(ages[0], ages[1] * 0.7);
    assert_at_most(fixture->accuracy.max_body_age, 1);
    fixture_destroy(fixture);
}

TEST(the_lowest_budget_is_kept_and_still_loads_a_world)
{
    server_fixture *fixture = fixture_create(make_crates_scene(64, 6, "spawn: [40, 0]"), TW_POOR_NETWORK_CONDITIONS(51),
                                             (tw_game_server_options){.budget = TW_MIN_BUDGET});
    fixture_join(fixture);
    assert_at_most(fixture_measure_bandwidth(fixture, 20), TW_MIN_BUDGET / 1000.0);
    fixture_reset_accuracy(fixture);
    fixture_run(fixture, 1);
    assert_int_equal(fixture->accuracy.min_body_count, 65);
    assert_at_most(get_error_fraction(fixture), 0.01);
    fixture_destroy(fixture);
}

static bool is_relevant_from(server_fixture *fixture, double x)
{
    tidewire_set_point_of_view(fixture->client, &(tidewire_point){x, 0, 0});
    fixture_run(fixture, 1.5);
    assert_non_null(tidewire_own_body(fixture->client));
    assert_non_null(tidewire_find_body(fixture->client, 1));
    return tidewire_find_body(fixture->client, 0);
}

TEST(relevancy_has_hysteresis_and_scenery_is_always_relevant)
{
    const char *scene = "bodies: [{position: [300, 0, 0]}, {position: [-5000, 0, 0], fixed: true}]";
    server_fixture *fixture = fixture_create(scene, TW_POOR_NETWORK_CONDITIONS(52), (tw_game_server_options){});
    fixture_join(fixture);
    assert_false(is_relevant_from(fixture, 95));
    assert_true(is_relevant_from(fixture, 101));
    assert_true(is_relevant_from(fixture, 85));
    assert_false(is_relevant_from(fixture, 70));
    assert_false(is_relevant_from(fixture, 95));
    assert_true(is_relevant_from(fixture, 499));
    assert_int_equal(fixture->accuracy.body_errors, 0);
    fixture_destroy(fixture);
}

TEST(an_id_reused_hundreds_of_times_shows_its_latest_body)
{
    server_fixture *fixture =
        fixture_create("water: {ripples: false}", TW_POOR_NETWORK_CONDITIONS(53), (tw_game_server_options){});
    tw_world *world = fixture_get_world(fixture);
    fixture_join(fixture);
    uint32_t id = tw_world_create_body(world, 1, (tw_body_state){.pose = {{20, 0, 0}, TW_QUAT_IDENTITY}}).index;
    world->ids.generations.items[id] = UINT16_MAX - 100;
    for (uint32_t iteration = 1; iteration <= 300; iteration++) {
        tw_world_destroy_body(world, tw_world_get_body_id(world, id));
        fixture_run(fixture, iteration % 3 / 60.0);
        tw_body_state at = {.pose = {{20, 0, iteration % 7}, TW_QUAT_IDENTITY}};
        assert_int_equal(tw_world_create_body(world, 1 + iteration % 2, at).index, id);
        fixture_run(fixture, iteration % 20 ? 2 / 60.0 : 1);
        if (iteration % 20)
            continue;
        const tidewire_body *body = tidewire_find_body(fixture->client, id);
        assert_int_equal(body->generation, (uint8_t)tw_world_get_generation(world, id));
        assert_int_equal(body->kind, 1);
        assert_near(body->position.z, iteration % 7, 0.02);
    }
    fixture_destroy(fixture);
}

TEST(a_kind_that_a_game_adds_later_arrives_with_its_bodies)
{
    server_fixture *fixture = fixture_create("{}", TW_POOR_NETWORK_CONDITIONS(54), (tw_game_server_options){});
    fixture_join(fixture);
    for (int i = 1; i <= 30; i++) {
        tw_kind_desc desc = tw_kind_desc_default();
        desc.size.x = (float)i / 10;
        uint32_t kind = tw_bodies_add_kind(&fixture_get_world(fixture)->bodies, &desc);
        tw_world_create_body(fixture_get_world(fixture), kind,
                             (tw_body_state){.pose = {{20, 0, 5.0 * i}, TW_QUAT_IDENTITY}});
        fixture_run(fixture, 0.1);
    }
    fixture_run(fixture, 2);
    for (uint32_t id = 1; id <= 30; id++)
        assert_near(tidewire_get_scene(fixture->client)->kinds[tidewire_find_body(fixture->client, id)->kind].size.x,
                    id / 10.0, 1e-6);
    fixture_destroy(fixture);
}

TEST(a_camera_stops_at_scenery_and_at_the_basin)
{
    const char *scene =
        "{water: {basin: {size: [30, 20], depth: 2}}, spawn: [-9, 0], bodies: [{size: [2, 4, 2], position:"
        " [10, 0, 0], fixed: true}, {size: [0.5, 0.5, 0.5], position: [5, 0, 0]}]}";
    server_fixture *fixture = fixture_create(scene, IDEAL_NETWORK, (tw_game_server_options){});
    fixture_join(fixture);
    const tidewire_point from = {0, 0, 0};
    assert_near(tidewire_cast(fixture->client, from, (tidewire_vec3){1, 0, 0}, 50, 0.25f), 8.75, 0.01);
    assert_near(tidewire_cast(fixture->client, from, (tidewire_vec3){0, 0, -1}, 50, 0.25f), 9.75, 0.01);
    assert_near(tidewire_cast(fixture->client, from, (tidewire_vec3){0, -1, 0}, 50, 0.25f), 1.75, 0.01);
    assert_near(tidewire_cast(fixture->client, from, (tidewire_vec3){0, 1, 0}, 50, 0.25f), 50, 0);

    // The walls end at the rim, and beyond them is ground.
    const tidewire_point on_bank = {0, 1.55, 12};
    assert_near(tidewire_cast(fixture->client, from, (tidewire_vec3){0, 0.6f, 0.8f}, 50, 0.25f), 50, 0);
    assert_near(tidewire_cast(fixture->client, on_bank, (tidewire_vec3){0, 0, 1}, 50, 0.25f), 50, 0);
    assert_near(tidewire_cast(fixture->client, on_bank, (tidewire_vec3){0, -1, 0}, 50, 0.25f), 1, 0.01);
    fixture_destroy(fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(floating_crates_use_under_25_kilobits),
        cmocka_unit_test(floating_crates_use_under_32_kilobits_on_a_poor_network),
        cmocka_unit_test(a_jam_over_budget_keeps_near_bodies_accurate_and_all_under_a_second_old),
        cmocka_unit_test(the_same_jam_is_within_tolerance_on_the_maximum_budget),
        cmocka_unit_test(every_buoyancy_model_coasts_bit_for_bit),
        cmocka_unit_test(a_body_whose_exact_state_would_not_fit_a_packet_is_followed_by_snapshots),
        cmocka_unit_test(coasting_starts_and_stops_with_no_jump),
        cmocka_unit_test(a_lost_final_record_is_retransmitted),
        cmocka_unit_test(colliding_bodies_are_within_tolerance_near_and_far),
        cmocka_unit_test(over_budget_distant_bodies_get_fewer_updates_and_none_starves),
        cmocka_unit_test(the_lowest_budget_is_kept_and_still_loads_a_world),
        cmocka_unit_test(relevancy_has_hysteresis_and_scenery_is_always_relevant),
        cmocka_unit_test(an_id_reused_hundreds_of_times_shows_its_latest_body),
        cmocka_unit_test(a_kind_that_a_game_adds_later_arrives_with_its_bodies),
        cmocka_unit_test(a_camera_stops_at_scenery_and_at_the_basin),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
