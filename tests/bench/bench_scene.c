// Loading scenes and meshes, up to the point where a match could begin.
#include <unistd.h>

#include "assets/scene_loader.h"
#include "bench.h"
#include "games/games.h"
#include "match/match.h"

static void report_load(const char *label, const char *source)
{
    tw_error error;
    double start = bench_cpu_ns();
    tw_scene *scene = tw_scene_load(source, &error);
    tw_match *match =
        scene ? tw_match_create(tw_built_in_games, scene, (tw_world_options){tw_simd_get_best(), 1}, &error) : nullptr;
    if (!match) {
        fprintf(stderr, "%s\n", error.text);
        exit(1);
    }
    bench_report(label, (bench_cpu_ns() - start) / 1e6, "ms");
    tw_match_destroy(match);
    tw_scene_destroy(scene);
}

static void load_listed(uint32_t count, bool all_differ)
{
    FILE *file = fopen("scene.yaml", "w");
    fputs("bodies:\n", file);
    for (uint32_t i = 0; i < count; i++)
        fprintf(file,
                "  - shape: box\n    size: [1, 1, %.6f]\n    density: 500\n    position: [%u, 0, %u]\n"
                "    rotation: [0, %.1f, 0]\n",
                1 + all_differ * i * 1e-6, i % 300 * 4, i / 300 * 4, i * 40.1);
    fclose(file);
    char label[80];
    snprintf(label, sizeof label, "load %u listed bodies%s", count, all_differ ? ", each of its own kind" : "");
    report_load(label, "scene.yaml");
}

static void load_torus(uint32_t side)
{
    FILE *file = fopen("torus.obj", "w");
    for (uint32_t around = 0; around < side; around++)
        for (uint32_t across = 0; across < side; across++) {
            double u = TW_TAU * around / side, v = TW_TAU * across / side, radius = 2 + 0.5 * cos(v);
            fprintf(file, "v %f %f %f\n", radius * cos(u), 0.5 * sin(v), radius * sin(u));
        }
    for (uint32_t i = 0; i < side * side; i++) {
        uint32_t next = i - i % side + (i + 1) % side, all = side * side;
        fprintf(file, "f %u %u %u %u\n", i + 1, next + 1, (next + side) % all + 1, (i + side) % all + 1);
    }
    fclose(file);
    file = fopen("scene.yaml", "w");
    fputs("bodies: [{mesh: torus.obj}]\n", file);
    fclose(file);
    char label[80];
    snprintf(label, sizeof label, "load a torus of %u triangles from OBJ", 2 * side * side);
    report_load(label, "scene.yaml");
}

int main(int argc, char **argv)
{
    bool is_brief = bench_is_brief(argc, argv);
    char directory[] = "/tmp/tidewire-bench-XXXXXX", name[TW_MAX_SCENE_NAME_LENGTH + 1], label[80];
    if (!mkdtemp(directory) || chdir(directory) != 0)
        return 1;
    for (uint32_t i = 0; tw_scene_get_built_in_name(i, name); i++) {
        snprintf(label, sizeof label, "load the built-in scene %s", name);
        report_load(label, name);
    }
    for (int all_differ = 0; all_differ < 2; all_differ++) {
        load_listed(is_brief ? 10 : 10000, all_differ);
        load_listed(is_brief ? 100 : 100000, all_differ);
    }
    load_torus(is_brief ? 8 : 100);
    if (!is_brief)
        load_torus(316);
    return remove("scene.yaml") || remove("torus.obj") || rmdir(directory);
}
