// Flocking, as the cost of a whole tick of a world that holds only fish.
#include "bench.h"
#include "benchmark_waves.h"
#include "server/world/yaml_world.h"

static void measure(const char *what, int count, int radius, int depth, const char *bodies, bool is_brief)
{
    char label[100];
    tw_world *world =
        create_world("{water: {waves: %s}, bodies: [%s], schools: [{count: %d, radius: %d, position: [0, %d, 0]}]}",
                     benchmark_waves(32), bodies, count, radius, -depth);
    int ticks = is_brief ? 2 : 3000000 / count;
    run_ticks(world, ticks);
    double start = bench_cpu_ns();
    run_ticks(world, ticks);
    snprintf(label, sizeof label, "%d fish, %s", count, what);
    bench_report(label, (bench_cpu_ns() - start) / ticks / count, "ns per fish per tick");
    destroy_world(world);
}

int main(int argc, char **argv)
{
    bool is_brief = bench_is_brief(argc, argv);
    const char *pillars = "{size: [1, 30, 1], fixed: true, grid: {count: [10, 10], pitch: 6}}";
    for (int count = 1000; count <= (is_brief ? 1000 : 100000); count *= 10)
        measure("just under the waves", count, 150, 1, "", is_brief);
    measure("deep down", 10000, 50, 20, "", is_brief);
    measure("packed into a radius of 5 m", 10000, 5, 5, "", is_brief);
    measure("among 100 pillars", 10000, 50, 1, pillars, is_brief);
    return 0;
}
