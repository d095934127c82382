// A whole tick of floating bodies on one thread, for each shape, way of floating and kind of water.
#include "bench.h"
#include "crates.h"

static const char mixed[] = "{radius: 0.5, position: [3, 0, 3], grid: {count: [16, 16], pitch: 6}},"
                            "{mesh: boat, position: [3, 0, 0], grid: {count: [16, 16], pitch: 6}},"
                            "{shape: capsule, radius: 0.3, position: [0, 0, 3], grid: {count: [16, 16], pitch: 6}},";

static const struct {
    const char *name;
    crates_setup setup;
    int extra_count;
} cases[] = {
    {"boxes by volume, on defaults", {.waves = 32, .body = "shape: box", .pitch = 6}, 0},
    {"boxes, each of its own size", {.waves = 32, .body = "shape: box", .pitch = 6, .is_varied = true}, 0},
    {"boxes by 2 x 2 probes", {.waves = 32, .body = "float: probes", .pitch = 6}, 0},
    {"boxes by 3 x 3 probes, 3 a tick",
     {.waves = 32, .body = "float: probes, probes: [3, 3], probes_per_tick: 3", .pitch = 6},
     0},
    {"boxes on a plane", {.waves = 32, .body = "float: plane", .pitch = 6}, 0},
    {"boxes at a point", {.waves = 32, .body = "float: point", .pitch = 6}, 0},
    {"spheres", {.waves = 32, .body = "radius: 0.5", .pitch = 6}, 0},
    {"capsules", {.waves = 32, .body = "shape: capsule, radius: 0.3, rotation: [90, 0, 0]", .pitch = 6}, 0},
    {"boat meshes", {.waves = 32, .body = "mesh: boat", .pitch = 8}, 0},
    {"boxes among 768 other shapes", {.waves = 32, .body = "shape: box", .extra = mixed, .pitch = 6}, 768},
    {"boxes in 8 waves", {.waves = 8, .body = "shape: box", .pitch = 6}, 0},
    {"boxes in 128 waves", {.waves = 128, .body = "shape: box", .pitch = 6}, 0},
    {"boxes in the cartoon wave", {.water = "cartoon: {}", .body = "shape: box", .pitch = 6}, 0},
    {"boxes in a storm, with ripples", {.water = "sea: {wind: 18}", .body = "shape: box", .pitch = 10}, 0},
    {"boxes round a 200 m ship",
     {.waves = 32, .body = "shape: box", .extra = "{size: [200, 12, 3], centre_of_mass: [0, -5, 0]},", .pitch = 6},
     1},
    {"boxes over 100 km", {.waves = 32, .body = "shape: box", .pitch = 0}, 0},
};

int main(int argc, char **argv)
{
    bool brief = bench_is_brief(argc, argv);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        if (!brief && argc > 1 && !strstr(cases[i].name, argv[1]))
            continue;
        for (int side = brief ? 4 : 32; side <= (brief ? 4 : 160); side *= 5) {
            crates_setup setup = cases[i].setup;
            setup.count = side * side;
            setup.pitch = setup.pitch > 0 ? setup.pitch : 1e5 / side;
            char what[100];
            snprintf(what, sizeof what, "%d %s", setup.count, cases[i].name);
            bench_report(what,
                         crates_time(setup, brief ? 1 : 60, brief ? 1 : 120) / (setup.count + cases[i].extra_count),
                         "ns per body per tick");
        }
    }
}
