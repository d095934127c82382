// What a player's body and the rules cost the server in a tick, with no network.
#include "assets/scene_loader.h"
#include "bench.h"
#include "games/games.h"
#include "match/match.h"

typedef struct {
    double start, movers;
} stage_timer;

static void time_stage(void *context, tw_stage stage)
{
    stage_timer *timer = context;
    if (stage == TW_STAGE_MOVERS)
        timer->movers += bench_cpu_ns() - timer->start;
}

static void measure(const char *what, tw_scene *scene, uint32_t players, int ticks)
{
    tw_match *match =
        scene ? tw_match_create(tw_built_in_games, scene, (tw_world_options){tw_simd_get_best(), 1}, nullptr) : nullptr;
    if (!match)
        exit(1);
    tw_command *commands = TW_NEW(tw_command, players);
    for (uint32_t i = 0; i < players; i++)
        commands[i] = (tw_command){.type = TW_COMMAND_JOIN, .player = i};
    tw_match_step(match, commands, players);

    stage_timer timer = {};
    tw_match_get_world(match)->on_stage_end = time_stage;
    tw_match_get_world(match)->stage_context = &timer;
    double total = 0;
    for (int tick = 0; tick < ticks; tick++) {
        for (uint32_t i = 0; i < players; i++)
            commands[i] = (tw_command){.type = TW_COMMAND_INPUT,
                                       .player = i,
                                       .input.input = tw_input_make(1, 0, (float)i + 0.03f * (float)tick, 0, 0)};
        timer.start = bench_cpu_ns();
        tw_match_step(match, commands, players);
        total += bench_cpu_ns() - timer.start;
    }
    char label[128];
    snprintf(label, sizeof label, "%u %s: rules and movers", players, what);
    bench_report(label, timer.movers / ticks / players, "ns per player per tick");
    snprintf(label, sizeof label, "%u %s: the whole step", players, what);
    bench_report(label, total / ticks / players, "ns per player per tick");
    free(commands);
    tw_match_destroy(match);
    tw_scene_destroy(scene);
}

int main(int argc, char **argv)
{
    int ticks = bench_is_brief(argc, argv) ? 2 : 600;
    measure("swimming among crates",
            tw_scene_parse("spawn_radius: 500\nwater: {sea: {height: 2.1}, ripples: false}\n"
                           "bodies: [{grid: {count: [30, 30], pitch: 30}, float: probes}]",
                           nullptr),
            2000, ticks);
    measure("on and round the pirate ship", tw_scene_load("sea", nullptr), 64, ticks);
    return 0;
}
