#include "crates.h"

#include <stdio.h>

#include "assets/scene_loader.h"
#include "bench.h"
#include "benchmark_waves.h"
#include "world/world.h"

struct crates {
    tw_scene *scene;
    tw_world *world;
};

static char *make_scene_text(crates_setup setup, int side)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fprintf(out, "water: {");
    fprintf(out, "%s", setup.water ? setup.water : "ripples: false, ");
    if (!setup.water)
        fprintf(out, "waves: %s", benchmark_waves(setup.waves));
    fprintf(out, "}\npull: {acceleration: %g}\n", setup.is_pulled ? 0.5 : 0);
    fprintf(out,
            "meshes: {boat: [{shape: loft, sections: [[[-1, .3, -.4], [-1, -.2, -.3], [-1, -.2, .3], [-1, .3, .4]],"
            " [[.4, .3, -.5], [.4, -.3, -.3], [.4, -.3, .3], [.4, .3, .5]],"
            " [[1.2, .3, 0], [1, -.1, 0], [1, -.1, 0], [1.2, .3, 0]]]}]}\n");
    fprintf(out, "bodies: [%s {%s, grid: {count: [%d, %d], pitch: %g}}]\n", setup.extra ? setup.extra : "", setup.body,
            side, side, setup.pitch);
    fclose(out);
    return text;
}

static void add_own_kind(tw_scene *scene, tw_scene_body *body, float fraction)
{
    tw_kind_desc kind = scene->kinds.items[body->kind];
    kind.size.x *= 0.5f + fraction;
    body->kind = scene->kinds.count;
    TW_PUSH(scene->kinds, kind);
}

crates *crates_create(crates_setup setup)
{
    int side = (int)ceil(sqrt(setup.count));
    char *text = make_scene_text(setup, side);
    tw_error error;
    tw_scene *scene = tw_scene_parse(text, &error);
    free(text);
    if (!scene) {
        fprintf(stderr, "%s\n", error.text);
        exit(1);
    }
    // A grid is square and turns all of its copies alike. The workloads have any count, and turn each differently.
    uint32_t first = scene->bodies.count - (uint32_t)(side * side);
    scene->bodies.count = first + (uint32_t)setup.count;
    for (uint32_t n = 0; first + n < scene->bodies.count; n++) {
        tw_quat *rotation = &scene->bodies.items[first + n].rotation;
        *rotation = tw_quat_multiply(tw_quat_from_axis_angle(TW_UP, (float)remainder(0.7 * n, TW_TAU)), *rotation);
        if (setup.is_varied)
            add_own_kind(scene, &scene->bodies.items[first + n], (float)n / (float)setup.count);
    }
    crates *run = TW_NEW(crates, 1);
    *run = (crates){scene, tw_world_create(scene, (tw_world_options){tw_simd_get_best(), setup.threads})};
    return run;
}

void crates_destroy(crates *run)
{
    tw_world_destroy(run->world);
    tw_scene_destroy(run->scene);
    free(run);
}

void crates_step(crates *run)
{
    tw_world_step(run->world);
}

void crates_pose(const crates *run, int index, float pose[4][3])
{
    tw_pose at = tw_world_get_body_pose(run->world, (uint32_t)index);
    tw_mat3 axes = tw_quat_to_mat3(at.rotation);
    const tw_vec3 rows[4] = {tw_offset((tw_point){}, at.position), axes.x, axes.y, axes.z};
    for (int i = 0; i < 4; i++) {
        pose[i][0] = rows[i].x;
        pose[i][1] = rows[i].y;
        pose[i][2] = rows[i].z;
    }
}

double crates_time(crates_setup setup, int warm_up, int ticks)
{
    crates *run = crates_create(setup);
    for (int tick = 0; tick < warm_up; tick++)
        crates_step(run);
    double start = bench_cpu_ns();
    for (int tick = 0; tick < ticks; tick++)
        crates_step(run);
    double time_per_tick = (bench_cpu_ns() - start) / ticks;
    crates_destroy(run);
    return time_per_tick;
}
