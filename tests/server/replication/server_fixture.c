#include "server_fixture.h"

#include <stdio.h>

#include "benchmark_waves.h"
#include "core/random.h"
#include "world/world.h"

static char scene_text[1 << 20];
static size_t scene_length;

__attribute__((format(printf, 1, 2))) static void write_scene(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    scene_length += (size_t)vsnprintf(scene_text + scene_length, sizeof scene_text - scene_length, format, arguments);
    va_end(arguments);
    assert_true(scene_length < sizeof scene_text);
}

// The benchmark waves and crates: see docs/performance.md.
const char *make_crates_scene(int count, double pitch, const char *more)
{
    scene_length = 0;
    write_scene("%s\nwater:\n  waves: %s\nbodies:\n", more, benchmark_waves(32));
    int side = (int)ceil(sqrt(count));
    for (int n = 0; n < count; n++) {
        int row = n / side;
        write_scene("  - {shape: box, size: [1, 1, 1], density: 500, position: [%g, 0, %g], rotation: [0, %.6f, 0]}\n",
                    (n % side - (side - 1) / 2.0) * pitch, (row - (side - 1) / 2.0) * pitch,
                    fmod(0.7 * n / TW_RADIANS_PER_DEGREE, 360));
    }
    return scene_text;
}

const char *make_splashing_scene(int per_second, int seconds, const char *water)
{
    scene_length = 0;
    write_scene("water: {sea: {height: 1, period: 6}, %s}\n", water);
    write_scene("gauges: [[0, 0], [3.1, 2.2], [-8.4, 6.3], [12.2, -7.7], [-13.5, -8.1], [6.6, 9.4]]\nsplashes:\n");
    tw_random random = {7};
    for (int i = 0; i < per_second * seconds; i++) {
        float x = tw_random_between(&random, -14, 14);
        float z = tw_random_between(&random, -9, 9);
        float radius = tw_random_between(&random, 0.5f, 1.5f);
        write_scene("  - {time: %.4f, position: [%.3f, %.3f], radius: %.2f, depth: %.2f}\n", (double)i / per_second, x,
                    z, radius, tw_random_between(&random, 0.05f, 0.4f));
    }
    return scene_text;
}

static void count_change(void *context, const tw_player_event *event)
{
    ((server_fixture *)context)->changes[event->change]++;
}

static tw_match *create_match(const tw_scene *scene, tw_error *error)
{
    tw_match *match =
        scene ? tw_match_create(tw_built_in_games, scene, (tw_world_options){tw_simd_get_best(), 1}, error) : nullptr;
    if (!match)
        fail_msg("%s", error->text);
    return match;
}

static void load_scene(server_fixture *fixture, const char *scene)
{
    tw_error error;
    char name[TW_MAX_SCENE_NAME_LENGTH + 1];
    bool is_name = sscanf(scene, "%47[a-z]", name) == 1 && !scene[__builtin_strlen(name)];
    fixture->scene = is_name ? tw_scene_load(scene, &error) : tw_scene_parse(scene, &error);
    fixture->match = create_match(fixture->scene, &error);
}

static void create_server(server_fixture *fixture)
{
    tw_error error;
    fixture->server = tw_game_server_create(&fixture->options, fixture->match, &error);
    if (!fixture->server)
        fail_msg("%s", error.text);
    fixture->options.link.address = tw_net_server_get_address(tw_game_server_get_network(fixture->server));
}

server_fixture *fixture_create(const char *scene, tw_network_conditions link, tw_game_server_options options)
{
    server_fixture *fixture = TW_NEW(server_fixture, 1);
    fixture->now = 1000;
    fixture->options = options;
    fixture->options.link.address = (tw_address){TW_LOOPBACK, 0};
    fixture->options.on_player = count_change;
    fixture->options.context = fixture;
    load_scene(fixture, scene);
    create_server(fixture);
    fixture->simulator = tw_network_simulator_create(fixture->options.link.address, &link, nullptr);
    assert_non_null(fixture->simulator);
    fixture_reset_accuracy(fixture);
    return fixture;
}

void fixture_destroy(server_fixture *fixture)
{
    tidewire_close(fixture->client);
    for (uint32_t i = 0; i < fixture->light_client_count; i++)
        tidewire_close(fixture->light_clients[i]);
    tw_network_simulator_destroy(fixture->simulator);
    tw_game_server_destroy(fixture->server);
    tw_match_destroy(fixture->match);
    tw_scene_destroy(fixture->scene);
    for (int i = 0; i < HISTORY_TICKS; i++)
        free(fixture->history[i].bodies.items);
    free(fixture->previous_errors.items);
    free(fixture->commands.items);
    free(fixture);
}

void fixture_change_scene(server_fixture *fixture, const char *scene)
{
    tw_scene *old_scene = fixture->scene;
    tw_match *old_match = fixture->match;
    load_scene(fixture, scene);
    assert_true(tw_game_server_change_match(fixture->server, fixture->match, nullptr));
    tw_match_destroy(old_match);
    tw_scene_destroy(old_scene);
}

void fixture_restart_server(server_fixture *fixture)
{
    // Its disconnect message is lost, as if it had been killed.
    tw_network_simulator_set_conditions(fixture->simulator, &(tw_network_conditions){.loss = 1});
    tw_game_server_destroy(fixture->server);
    tw_network_simulator_update(fixture->simulator, fixture->now);
    tw_network_simulator_set_conditions(fixture->simulator, &IDEAL_NETWORK);
    tw_match_destroy(fixture->match);
    fixture->match = create_match(fixture->scene, &(tw_error){});
    create_server(fixture);
}

static tidewire_client *connect_to(tw_address address, tidewire_options options)
{
    tw_address_text text = tw_address_format(address);
    tidewire_error error;
    options.address = text.text;
    tidewire_client *client = tidewire_connect(&options, &error);
    if (!client)
        fail_msg("%s", error.text);
    return client;
}

void fixture_connect(server_fixture *fixture, tidewire_options options)
{
    fixture->client = connect_to(tw_network_simulator_get_address(fixture->simulator), options);
}

double fixture_join(server_fixture *fixture)
{
    double start = fixture->now;
    fixture_connect(fixture, (tidewire_options){.name = "Ada", .witness = true});
    while (!tidewire_get_scene(fixture->client)) {
        assert_at_most(fixture->now - start, 15);
        fixture_advance_tick(fixture);
    }
    assert_int_equal(tidewire_get_status(fixture->client).state, TIDEWIRE_PLAYING);
    return fixture->now - start;
}

tidewire_client *fixture_add_light_client(server_fixture *fixture, const char *name)
{
    assert_true(fixture->light_client_count < MAX_LIGHT_CLIENTS);
    return fixture->light_clients[fixture->light_client_count++] =
               connect_to(fixture->options.link.address, (tidewire_options){.name = name, .light = true});
}

tw_point fixture_get_own_position(const server_fixture *fixture)
{
    return tw_world_get_body_pose(fixture_get_world(fixture), tidewire_get_status(fixture->client).body).position;
}

const recorded_state *fixture_find_state(const server_fixture *fixture, tw_tick tick)
{
    const recorded_state *expected = &fixture->history[tick % HISTORY_TICKS];
    return expected->tick == tick ? expected : nullptr;
}

static void record_server_state(server_fixture *fixture)
{
    const tw_world *world = fixture_get_world(fixture);
    recorded_state *expected = &fixture->history[world->tick % HISTORY_TICKS];
    expected->tick = world->tick;
    expected->bodies.count = 0;
    for (uint32_t id = 0; id < world->bodies.count; id++)
        TW_PUSH(expected->bodies,
                (recorded_body){tw_world_get_body_pose(world, id), tw_movers_get_deck(world->movers, id),
                                tw_bodies_is_alive(&world->bodies, id), world->bodies.flags[id] & TW_BODY_COASTING});
    for (uint32_t i = 0; i < TW_MIN(fixture->scene->gauges.count, MAX_GAUGES); i++) {
        tw_point_xz gauge = fixture->scene->gauges.items[i];
        expected->gauges[i] = tw_world_sample_water(world, (tw_point){gauge.x, 0, gauge.z}).height;
    }
}

static void check_water(server_fixture *fixture, const recorded_state *expected)
{
    accuracy_stats *accuracy = &fixture->accuracy;
    const tidewire_scene *scene = tidewire_get_scene(fixture->client);
    uint64_t previous_error_count = accuracy->water_errors;
    for (uint32_t i = 0; i < TW_MIN(scene->gauge_count, MAX_GAUGES); i++) {
        tidewire_water water = tidewire_water_at(fixture->client, scene->gauges[i].x, scene->gauges[i].z);
        if (!water.is_exact)
            continue;
        double error = fabsf(water.height - expected->gauges[i]);
        accuracy->water_samples++;
        accuracy->water_errors += !(error <= WATER_TOLERANCE);
        accuracy->max_water_error = fmax(accuracy->max_water_error, isnan(error) ? INFINITY : error);
    }
    accuracy->water_error_ticks = accuracy->water_errors > previous_error_count ? accuracy->water_error_ticks + 1 : 0;
    accuracy->max_water_error_ticks = TW_MAX(accuracy->max_water_error_ticks, accuracy->water_error_ticks);
}

static double get_angle_degrees(tw_quat a, tw_quat b)
{
    tw_quat rotation = tw_quat_multiply(a, tw_quat_inverse(b));
    return 2 * asin(fmin(1, tw_length((tw_vec3){rotation.x, rotation.y, rotation.z}))) / TW_RADIANS_PER_DEGREE;
}

static void check_bodies(server_fixture *fixture, const recorded_state *expected)
{
    accuracy_stats *accuracy = &fixture->accuracy;
    tidewire_bodies bodies = tidewire_get_bodies(fixture->client);
    const tidewire_body *own = tidewire_own_body(fixture->client);
    assert_non_null(own);
    accuracy->min_body_count = TW_MIN(accuracy->min_body_count, bodies.count);
    while (fixture->previous_errors.count < expected->bodies.count)
        TW_PUSH(fixture->previous_errors, (tw_vec3){NAN, 0, 0});
    for (const tidewire_body *body = bodies.items; body < bodies.items + bodies.count; body++) {
        if (body == own || body->id == own->held || body->id >= expected->bodies.count)
            continue;
        tw_pose displayed = get_body_pose(body), actual = expected->bodies.items[body->id].pose;
        tw_vec3 error = tw_offset(actual.position, displayed.position);
        double distance = tw_distance(get_body_pose(own).position, actual.position);
        double tolerance = fmax(0.02, 0.001 * distance);
        accuracy->body_samples++;
        bool is_error = !(tw_length(error) <= tolerance && get_angle_degrees(displayed.rotation, actual.rotation) <= 2);
        accuracy->body_errors += is_error;
        accuracy->near_samples += distance <= NEAR_DISTANCE;
        accuracy->near_errors += is_error && distance <= NEAR_DISTANCE;
        accuracy->large_errors += !(tw_length(error) <= LARGE_BODY_ERROR);
        accuracy->coasting_samples += body->is_coasting;
        accuracy->max_body_error = fmax(accuracy->max_body_error, tw_length(error));
        accuracy->max_body_age = fmax(accuracy->max_body_age, body->age);
        accuracy->max_step_error =
            fmax(accuracy->max_step_error, tw_length(tw_sub(error, fixture->previous_errors.items[body->id])));
        fixture->previous_errors.items[body->id] = error;
    }
}

static void advance_client(server_fixture *fixture)
{
    while (tidewire_advance_tick(fixture->client, fixture->now)) {
        const recorded_state *expected = fixture_find_state(fixture, tidewire_get_moment(fixture->client).tick);
        if (!expected)
            continue;
        fixture->accuracy.ticks++;
        check_water(fixture, expected);
        check_bodies(fixture, expected);
    }
    if (tidewire_advance(fixture->client, fixture->now) && fixture->on_frame)
        fixture->on_frame(fixture);
}

static void step_server(server_fixture *fixture)
{
    tw_command_span commands = tw_game_server_receive(fixture->server, fixture->now, 1800000000);
    for (size_t i = 0; i < commands.count; i++)
        TW_PUSH(fixture->commands, commands.items[i]);
    tw_match_step(fixture->match, fixture->commands.items, fixture->commands.count);
    fixture->commands.count = 0;
    if (fixture->client)
        record_server_state(fixture);
    tw_game_server_send(fixture->server, fixture->now, fixture->tick_seconds);
}

void fixture_advance_tick(server_fixture *fixture)
{
    if (!fixture->is_server_paused)
        step_server(fixture);
    for (uint32_t i = 0; i < fixture->light_client_count; i++)
        if (fixture->light_clients[i])
            tidewire_service(fixture->light_clients[i], fixture->now);
    for (int half = 0; half < 2; half++) {
        tw_network_simulator_update(fixture->simulator, fixture->now);
        if (fixture->client && !fixture->skips_service)
            tidewire_service(fixture->client, fixture->now);
        tw_network_simulator_update(fixture->simulator, fixture->now);
        if (fixture->client && !fixture->skips_service && !fixture->skips_advance)
            advance_client(fixture);
        fixture->now += 0.5 / TW_TICKS_PER_SECOND;
    }
    tw_network_simulator_update(fixture->simulator, fixture->now);
}

void fixture_run(server_fixture *fixture, double seconds)
{
    for (long tick = lround(seconds * TW_TICKS_PER_SECOND); tick > 0; tick--)
        fixture_advance_tick(fixture);
}

double fixture_measure_bandwidth(server_fixture *fixture, double seconds)
{
    uint64_t before = tw_network_simulator_get_stats(fixture->simulator).to_clients.bytes;
    fixture_run(fixture, seconds);
    return (double)(tw_network_simulator_get_stats(fixture->simulator).to_clients.bytes - before) * 8 / 1000 / seconds;
}

void fixture_reset_accuracy(server_fixture *fixture)
{
    fixture->accuracy = (accuracy_stats){.min_body_count = UINT32_MAX};
    fixture->previous_errors.count = 0;
}
