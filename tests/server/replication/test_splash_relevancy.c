// Which splashes a client is sent.
#include "check.h"
#include "core/random.h"
#include "replication/relevancy.h"
#include "server/world/yaml_world.h"
#include "water/ripple_window.h"

// A client that is sent its splashes a few ticks late.
typedef struct {
    tw_ripple_window *window;
    tw_splash_interest_area interest;
    tw_splash_array sent;
} simulated_client;

static double measure_max_error(simulated_client *client, tw_world *world, double x, double z, tw_random *random)
{
    client->sent.count = 0;
    tw_relevancy_find_splashes(world, &client->interest, (tw_point_xz){x, z}, &client->sent);
    TW_EACH (splash, client->sent)
        tw_ripple_window_add(client->window, splash);
    const tw_ripples *field = tw_ripple_window_get_field(client->window, world->tick, x, z);
    double max_error = 0;
    for (int n = 0; n < 300; n++) {
        double sample_x = x + tw_random_between(random, -32, 32), sample_z = z + tw_random_between(random, -32, 32);
        max_error = fmax(max_error, fabsf(tw_ripples_sample(field, sample_x, sample_z).height -
                                          tw_ripples_sample(world->ripples, sample_x, sample_z).height));
    }
    return max_error;
}

static double measure_error_under_random_splashes(const char *water, double centre, float half_width, double speed)
{
    tw_random random = {2};
    tw_world *world =
        create_world("{water: {%s}, splashes: [{time: 3, position: [%.0f, 1], radius: 2, depth: 3}]}", water, centre);
    const tw_scene *scene = world->scene;
    tw_ripple_walls *walls = tw_ripple_walls_build(&scene->static_world);
    tw_ripple_settings settings = tw_scene_get_ripple_settings(scene);
    simulated_client client = {};
    double max_error = 0;
    for (int tick = 0; tick < 1500; tick++) {
        double x = centre + tw_random_between(&random, -half_width, half_width),
               z = tw_random_between(&random, -half_width, half_width) / 2;
        float radius = tw_random_between(&random, 0.2f, 2), depth = tw_random_between(&random, 0.02f, 0.5f);
        tw_world_request_splash(world, (tw_splash_desc){x, z, radius, depth, .cause = TW_SPLASH_IMPACT});
        tw_world_step(world);
        if (tick >= 700 && tick % 350 == 0) { // a new client joins
            tw_ripple_window_destroy(client.window);
            client =
                (simulated_client){tw_ripple_window_create(settings, walls, tw_simd_get_best()), .sent = client.sent};
        }
        if (client.window && tick % 7 == 0)
            max_error =
                fmax(max_error, measure_max_error(&client, world, centre + speed * (tick - 1100) / 60, 0, &random));
    }
    assert_true(tw_ripples_may_exceed(world->ripples, centre, 0, half_width, 0.02f));
    free(client.sent.items);
    tw_ripple_window_destroy(client.window);
    tw_ripple_walls_destroy(walls);
    destroy_world(world);
    return max_error;
}

TEST(a_client_that_joins_late_and_moves_has_the_servers_water)
{
    assert_at_most(measure_error_under_random_splashes("", 0, 10, 0), 3e-4);
    assert_at_most(measure_error_under_random_splashes("", 1e5, 110, 15), 3e-4);
    assert_at_most(measure_error_under_random_splashes("basin: {size: [30, 20], depth: 2}", 0, 15, 0), 3e-4);
    assert_at_most(measure_error_under_random_splashes("basin: {size: [200, 3], depth: 2}", 0, 100, 10), 3e-4);
    assert_at_most(measure_error_under_random_splashes("ripples: {cell: 1, speed: 12, decay: 1.5}", 0, 200, 20), 3e-4);
    assert_at_most(measure_error_under_random_splashes("ripples: {cell: 0.2, speed: 1, decay: 0.2}", 0, 20, 0), 3e-4);
}

TEST(a_client_is_sent_only_splashes_that_can_reach_it_and_each_once)
{
    tw_world *world = create_world("splashes: [{time: 0, position: [50, 0]}, {time: 0.5, position: [100, 0]}]");
    tw_splash_interest_area interest = {};
    tw_splash_array splashes = {};
    for (int tick = 0; tick < 120; tick++) {
        tw_relevancy_find_splashes(world, &interest, (tw_point_xz){0, tick % 2}, &splashes);
        tw_world_step(world);
    }
    assert_int_equal(splashes.count, 1);
    tw_relevancy_find_splashes(world, &interest, (tw_point_xz){60, 0}, &splashes);
    assert_true(splashes.count == 2 && splashes.items[1].tick == 30);
    run_ticks(world, 1200);
    tw_relevancy_find_splashes(world, &(tw_splash_interest_area){}, (tw_point_xz){60, 0}, &splashes);
    assert_int_equal(splashes.count, 2);
    free(splashes.items);
    destroy_world(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_client_that_joins_late_and_moves_has_the_servers_water),
        cmocka_unit_test(a_client_is_sent_only_splashes_that_can_reach_it_and_each_once),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
