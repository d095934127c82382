// A whole tick of bodies that touch, on one thread, for each shape and for one huge body among many small ones.
#include "bench.h"
#include "crates.h"

#define PROBES ", float: probes, drag: 1, added_mass: 0"

static const struct {
    const char *name;
    crates_setup setup;
} cases[] = {
    {"boxes herded together", {.waves = 32, .body = "shape: box" PROBES, .pitch = 1.5, .is_pulled = true}},
    {"spheres herded together", {.waves = 32, .body = "shape: sphere" PROBES, .pitch = 1.2, .is_pulled = true}},
    {"capsules herded together",
     {.waves = 32,
      .body = "shape: capsule, radius: 0.3, length: 0.6, rotation: [90, 0, 0]" PROBES,
      .pitch = 1.3,
      .is_pulled = true}},
    {"boat meshes herded together", {.waves = 32, .body = "mesh: boat" PROBES, .pitch = 2.5, .is_pulled = true}},
    {"boxes on the deck of a 200 m barge",
     {.waves = 32, .body = "shape: box, position: [0, 5.5, 0]" PROBES, .extra = "{size: [200, 10, 200]},", .pitch = 2}},
    {"boxes on the floor of a basin",
     {.water = "basin: {size: [200, 200], depth: 2}, ripples: false",
      .body = "shape: box, density: 2000" PROBES,
      .pitch = 2}},
};

int main(int argc, char **argv)
{
    bool brief = bench_is_brief(argc, argv);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        if (!brief && argc > 1 && !strstr(cases[i].name, argv[1]))
            continue;
        for (int side = brief ? 4 : 24; side <= (brief ? 4 : 72); side *= 3) {
            crates_setup setup = cases[i].setup;
            setup.count = side * side;
            char what[100];
            snprintf(what, sizeof what, "%d %s", setup.count, cases[i].name);
            bench_report(what, crates_time(setup, brief ? 30 : 1200, brief ? 1 : 120) / setup.count,
                         "ns per body per tick");
        }
    }
}
