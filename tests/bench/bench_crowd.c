// What a tick of a full server costs, over real sockets but in simulated time, so that other load does not affect it.
// tests/bench/load runs the same loads between the real programs.
#include "assets/scene_loader.h"
#include "bench.h"
#include "benchmark_waves.h"
#include "bots/bot.h"
#include "cli/histogram.h"
#include "games/games.h"
#include "platform/process.h"
#include "server/game_server.h"

enum { RECEIVE, STEP, SEND, CLIENTS, PART_COUNT };
constexpr int JOINS_PER_TICK = 8;

typedef struct {
    const char *name;
    uint32_t players;
    int side_count; // of the grid of crates
    double spawn_radius;
    bool splashes;
} crowd_setup;

typedef struct {
    crowd_setup setup;
    tw_match *match;
    tw_game_server *server;
    tidewire_client **clients;
    tw_wanderer *wanderers;
    uint32_t client_count;
    double cpu_ns[PART_COUNT];
    tw_histogram tick_ms;
} crowd_run;

static tw_scene *create_scene(crowd_setup setup)
{
    tw_bytes text = {};
    tw_bytes_append_format(&text, "spawn_radius: %g\nwater:\n  ripples: {cell: 0.5}\n  waves: %s\nbodies:\n",
                           setup.spawn_radius, benchmark_waves(32));
    for (int row = 0, n = 0; row < setup.side_count; row++)
        for (int column = 0; column < setup.side_count; column++, n++)
            tw_bytes_append_format(&text, "  - {position: [%d, 0, %d], rotation: [0, %.6f, 0]}\n",
                                   10 * column - 5 * (setup.side_count - 1), 10 * row - 5 * (setup.side_count - 1),
                                   fmod(0.7 * n / TW_RADIANS_PER_DEGREE, 360));
    tw_scene *scene = tw_scene_parse((const char *)text.items, nullptr);
    free(text.items);
    return scene;
}

static void service_clients(crowd_run *run, double now, int tick)
{
    for (uint32_t i = 0; i < run->client_count; i++) {
        tidewire_service(run->clients[i], now);
        if ((i + (uint32_t)tick) % 6 != 0)
            continue;
        tidewire_status status = tidewire_get_status(run->clients[i]);
        if (status.state == TIDEWIRE_PLAYING)
            tidewire_set_input(run->clients[i],
                               tw_wanderer_update(&run->wanderers[i], status.position, run->setup.splashes, now));
    }
}

static void run_tick(crowd_run *run, int tick)
{
    double now = 1 + (double)tick / TW_TICKS_PER_SECOND, timestamps[PART_COUNT + 1];
    tw_address_text address = tw_address_format(tw_net_server_get_address(tw_game_server_get_network(run->server)));
    for (int i = 0; i < JOINS_PER_TICK && run->client_count < run->setup.players; i++, run->client_count++) {
        run->wanderers[run->client_count] =
            tw_wanderer_start(run->client_count, (tw_gather_area){run->setup.splashes, .radius = 20});
        run->clients[run->client_count] =
            tidewire_connect(&(tidewire_options){.address = address.text, .light = true}, nullptr);
        if (!run->clients[run->client_count])
            exit(1);
    }
    timestamps[RECEIVE] = bench_cpu_ns();
    tw_command_span commands = tw_game_server_receive(run->server, now, 0);
    timestamps[STEP] = bench_cpu_ns();
    tw_match_step(run->match, commands.items, commands.count);
    timestamps[SEND] = bench_cpu_ns();
    tw_game_server_send(run->server, now, 0);
    timestamps[CLIENTS] = bench_cpu_ns();
    service_clients(run, now, tick);
    timestamps[PART_COUNT] = bench_cpu_ns();
    for (int part = 0; part < PART_COUNT; part++)
        run->cpu_ns[part] += timestamps[part + 1] - timestamps[part];
    tw_histogram_add(&run->tick_ms, (timestamps[CLIENTS] - timestamps[RECEIVE]) * 1e-6);
}

static void report_metric(const crowd_run *run, const char *metric, double value, const char *unit)
{
    char label[128];
    snprintf(label, sizeof label, "%s, %u players: %s", run->setup.name, run->setup.players, metric);
    bench_report(label, value, unit);
}

static void time_ticks(crowd_run *run, int ticks)
{
    static const char *const parts[] = {"receive", "step", "send", "the clients themselves"};
    int warm_up = (int)run->setup.players / JOINS_PER_TICK + ticks;
    for (int tick = 0; tick < warm_up; tick++)
        run_tick(run, tick);
    memset(run->cpu_ns, 0, sizeof run->cpu_ns);
    memset(&run->tick_ms, 0, sizeof run->tick_ms);
    uint64_t bytes = tw_net_server_get_stats(tw_game_server_get_network(run->server)).traffic.bytes_sent;
    for (int tick = warm_up; tick < warm_up + ticks; tick++)
        run_tick(run, tick);
    bytes = tw_net_server_get_stats(tw_game_server_get_network(run->server)).traffic.bytes_sent - bytes;

    double player_ticks = (double)ticks * run->setup.players;
    for (int part = 0; part < PART_COUNT; part++)
        report_metric(run, parts[part], run->cpu_ns[part] * 1e-6 / ticks, "ms of CPU per tick");
    report_metric(run, "the server's tick, p99", tw_histogram_get_quantile(&run->tick_ms, 0.99), "ms of CPU");
    report_metric(run, "the server", run->tick_ms.sum * 1000 / player_ticks, "us per player per tick");
    report_metric(run, "sent", (double)bytes * 0.008 * TW_TICKS_PER_SECOND / player_ticks, "kbit/s per player");
}

static void run_benchmark(crowd_setup setup, int ticks)
{
    crowd_run *run = TW_NEW(crowd_run, 1);
    tw_scene *scene = create_scene(setup);
    run->setup = setup;
    run->match =
        scene ? tw_match_create(tw_built_in_games, scene, (tw_world_options){tw_simd_get_best(), 1}, nullptr) : nullptr;
    tw_game_server_options options = {.link = {.address.host = TW_LOOPBACK, .max_peers = setup.players}};
    run->server = run->match ? tw_game_server_create(&options, run->match, nullptr) : nullptr;
    if (!run->server)
        exit(1);
    run->clients = TW_NEW(tidewire_client *, setup.players);
    run->wanderers = TW_NEW(tw_wanderer, setup.players);
    time_ticks(run, ticks);
    for (uint32_t i = 0; i < run->client_count; i++)
        tidewire_close(run->clients[i]);
    tw_game_server_destroy(run->server);
    tw_match_destroy(run->match);
    tw_scene_destroy(scene);
    free(run->clients);
    free(run->wanderers);
    free(run);
}

// With an argument, only the loads whose names contain it.
int main(int argc, char **argv)
{
    static const crowd_setup setups[] = {
        {"a tenth of the sea", 100, 32, 158, false},
        {"crowd", 1000, 100, 500, false},
        {"twice as dense", 2000, 100, 500, false},
        {"packed", 300, 100, 20, true},
    };
    tw_raise_file_limit(TW_NET_MAX_PEERS);
    if (bench_is_brief(argc, argv))
        run_benchmark((crowd_setup){"brief", 8, 4, 20, true}, 20);
    for (size_t i = 0; i < TW_COUNT(setups); i++)
        if (argc < 2 || strstr(setups[i].name, argv[1]))
            run_benchmark(setups[i], 420);
    return 0;
}
