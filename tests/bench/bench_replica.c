// The CPU cost of libtidewire: joining, a frame's update and a surface query. The server and the client run over
// loopback in simulated time, and only the client's calls are timed.
#include "assets/scene_loader.h"
#include "bench.h"
#include "benchmark_waves.h"
#include "games/games.h"
#include "server/game_server.h"
#include <tidewire.h>

typedef struct {
    const char *name;
    int grid_size; // crates along each side
    double pitch;
    const char *extra_yaml; // appended to the scene
    int splashes_per_second;
} benchmark_case;

typedef struct {
    benchmark_case config;
    tw_scene *scene;
    tw_match *match;
    tw_game_server *server;
    tidewire_client *client;
    double now;
    double service_ns, advance_ns, list_ns;
} client_fixture;

static void report_metric(const client_fixture *fixture, const char *metric, double value, const char *unit)
{
    char label[128];
    snprintf(label, sizeof label, "%s: %s", fixture->config.name, metric);
    bench_report(label, value, unit);
}

static tw_scene *create_scene(benchmark_case config)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    fprintf(stream, "%s\nwater:\n  waves: %s", config.extra_yaml, benchmark_waves(32));
    fprintf(stream, "\nbodies: [{grid: {count: [%d, %d], pitch: %g}}]\nsplashes:\n", config.grid_size, config.grid_size,
            config.pitch);
    for (int i = 0; i < 90 * config.splashes_per_second; i++)
        fprintf(stream, "  - {time: %g, position: [%d, %d], radius: 1, depth: 0.2}\n",
                (double)i / config.splashes_per_second, i * 7 % 41 - 20, i * 11 % 37 - 18);
    fclose(stream);
    tw_scene *scene = tw_scene_parse(text, nullptr);
    free(text);
    return scene;
}

// Returns whether the client's view is ready.
static bool step_fixture(client_fixture *fixture)
{
    fixture->now += 1.0 / TW_TICKS_PER_SECOND;
    tw_command_span commands = tw_game_server_receive(fixture->server, fixture->now, 0);
    tw_match_step(fixture->match, commands.items, commands.count);
    tw_game_server_send(fixture->server, fixture->now, 0);
    if (!fixture->client)
        return false;
    double start = bench_cpu_ns();
    tidewire_service(fixture->client, fixture->now);
    double serviced = bench_cpu_ns();
    bool is_ready = tidewire_advance(fixture->client, fixture->now);
    double advanced = bench_cpu_ns();
    tidewire_get_bodies(fixture->client);
    fixture->service_ns += serviced - start;
    fixture->advance_ns += advanced - serviced;
    fixture->list_ns += bench_cpu_ns() - advanced;
    return is_ready;
}

static void time_joining(client_fixture *fixture, const char *link_name, tidewire_bad_link link)
{
    tw_address_text address = tw_address_format(tw_net_server_get_address(tw_game_server_get_network(fixture->server)));
    tidewire_close(fixture->client);
    fixture->client = tidewire_connect(&(tidewire_options){.address = address.text, .bad_link = link}, nullptr);
    double start = fixture->now;
    fixture->service_ns = fixture->advance_ns = fixture->list_ns = 0;
    while (!step_fixture(fixture))
        if (!fixture->client || fixture->now - start > 60)
            exit(1);
    char metric[64];
    snprintf(metric, sizeof metric, "joining on %s link", link_name);
    report_metric(fixture, metric, fixture->now - start, "s");
}

static void time_frames(client_fixture *fixture, int ticks)
{
    fixture->service_ns = fixture->advance_ns = fixture->list_ns = 0;
    for (int tick = 0; tick < ticks; tick++)
        step_fixture(fixture);
    uint32_t bodies = tidewire_get_bodies(fixture->client).count;
    report_metric(fixture, "bodies known", bodies, "");
    report_metric(fixture, "tidewire_service", fixture->service_ns / ticks / 1000, "us per frame");
    report_metric(fixture, "tidewire_advance", fixture->advance_ns / ticks / 1000, "us per frame");
    report_metric(fixture, "tidewire_get_bodies", fixture->list_ns / ticks / 1000, "us per frame");
    report_metric(fixture, "all three", (fixture->service_ns + fixture->advance_ns + fixture->list_ns) / ticks / bodies,
                  "ns per body");
}

static void time_queries(client_fixture *fixture, int ticks)
{
    constexpr int QUERIES = 1000;
    static tidewire_spot spots[QUERIES];
    static tidewire_water water[QUERIES];
    for (int i = 0; i < QUERIES; i++)
        spots[i] = (tidewire_spot){0.05 * i - 25, i * 13 % 50 - 25};
    double start = bench_cpu_ns(), single_ns = 0, batch_ns = 0;
    tidewire_water_at(fixture->client, 0, 0);
    report_metric(fixture, "the first query, with its replay", (bench_cpu_ns() - start) / 1e6, "ms");
    fixture->advance_ns = 0;
    for (int tick = 0; tick < ticks; tick++) {
        step_fixture(fixture);
        start = bench_cpu_ns();
        for (int i = 0; i < QUERIES; i++)
            water[i] = tidewire_water_at(fixture->client, spots[i].x, spots[i].z);
        double middle = bench_cpu_ns();
        tidewire_water_at_spots(fixture->client, spots, QUERIES, water);
        batch_ns += bench_cpu_ns() - middle;
        single_ns += middle - start;
    }
    report_metric(fixture, "tidewire_advance with ripples", fixture->advance_ns / ticks / 1000, "us per frame");
    report_metric(fixture, "tidewire_water_at", single_ns / ticks / QUERIES, "ns");
    report_metric(fixture, "tidewire_water_at_spots", batch_ns / ticks / QUERIES, "ns per point");
}

static void run_case(benchmark_case config, int settling_ticks, int ticks)
{
    client_fixture fixture = {.config = config, .scene = create_scene(config)};
    fixture.match = fixture.scene ? tw_match_create(tw_built_in_games, fixture.scene,
                                                    (tw_world_options){tw_simd_get_best(), 1}, nullptr)
                                  : nullptr;
    tw_game_server_options options = {.link.address.host = TW_LOOPBACK,
                                      .budget = config.grid_size > 40 ? TW_MAX_BUDGET : 0};
    fixture.server = fixture.match ? tw_game_server_create(&options, fixture.match, nullptr) : nullptr;
    if (!fixture.server)
        exit(1);
    for (int tick = 0; tick < settling_ticks; tick++)
        step_fixture(&fixture);
    tidewire_bad_link bad_link = tidewire_get_typical_bad_link();
    bad_link.seed = 1;
    time_joining(&fixture, "the bad", bad_link);
    time_joining(&fixture, "a perfect", (tidewire_bad_link){});
    report_metric(&fixture, "joining", (fixture.service_ns + fixture.advance_ns + fixture.list_ns) / 1e6, "ms of CPU");
    for (int tick = 0; tick < settling_ticks; tick++)
        step_fixture(&fixture);
    time_frames(&fixture, ticks);
    if (config.splashes_per_second)
        time_queries(&fixture, ticks);
    tidewire_close(fixture.client);
    tw_game_server_destroy(fixture.server);
    tw_match_destroy(fixture.match);
    tw_scene_destroy(fixture.scene);
}

int main(int argc, char **argv)
{
    static const benchmark_case cases[] = {
        {"9 crates, 30 splashes a second", 3, 4, "", 30},
        {"900 crates afloat", 30, 4, "", 0},
        {"900 crates jammed", 30, 1.5, "pull: {acceleration: 0.5}\nspawn: [30, 0]", 0},
        {"9,025 crates afloat, at 1.5 Mbit/s", 95, 3, "", 0},
    };
    if (bench_is_brief(argc, argv))
        run_case(cases[0], 10, 10);
    else
        for (size_t i = 0; i < TW_COUNT(cases); i++)
            run_case(cases[i], 720, 300);
    return 0;
}
