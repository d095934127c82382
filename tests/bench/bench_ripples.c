// Ripples on the server and in a client's window, on one thread.
#include "bench.h"
#include "benchmark_waves.h"
#include "core/random.h"
#include "replication/relevancy.h"
#include "server/world/yaml_world.h"
#include "water/ripple_window.h"
#include "world/world.h"

typedef struct {
    double last, total;
} stage_timer;

static void time_stage(void *context, tw_stage stage)
{
    stage_timer *timer = context;
    double now = bench_cpu_ns();
    timer->total += stage == TW_STAGE_RIPPLES ? now - timer->last : 0;
    timer->last = now;
}

static void report(const char *scene, const char *what, double value, const char *unit)
{
    char label[120];
    snprintf(label, sizeof label, "%s: %s", scene, what);
    bench_report(label, value, unit);
}

static void add_swimmers(tw_world *world, int count, float radius)
{
    tw_random random = {1};
    tw_kind_desc desc = tw_swimmer_make_kind();
    uint32_t kind = tw_bodies_add_kind(&world->bodies, &desc);
    for (int i = 0; i < count; i++) {
        tw_vec3 at =
            tw_scale(tw_direction_from_angles(2.4f * (float)i, 0), radius * sqrtf(((float)i + 0.5f) / (float)count));
        uint32_t id = tw_world_add_mover(world, kind, (tw_point){at.x, -TW_SWIMMER_DRAFT, at.z}, 0, true);
        tw_movers_set_input(world->movers, id, tw_input_make(1, 0, tw_random_between(&random, -3, 3), 0, 0));
    }
}

static void turn_swimmers(tw_world *world)
{
    TW_EACH (id, *tw_movers_get_players(world->movers))
        tw_movers_set_input(world->movers, *id, tw_input_make(1, 0, (float)*id + (float)world->tick / 100, 0, 0));
}

static void measure_server(const char *name, tw_world *world, int ticks)
{
    stage_timer timer = {};
    double cells = 0, splashes = 0;
    for (int tick = -ticks; tick < ticks; tick++) {
        world->on_stage_end = tick < 0 ? nullptr : time_stage;
        world->stage_context = &timer;
        turn_swimmers(world);
        tw_world_step(world);
        cells += tick < 0 ? 0 : tw_ripples_get_tile_count(world->ripples) * TW_RIPPLE_TILE_CELLS;
        splashes += tick < 0 ? 0 : tw_splashes_get_latest(world->splashes)->count;
    }
    world->on_stage_end = nullptr;
    report(name, "splashes", splashes / ticks * TW_TICKS_PER_SECOND, "a second");
    report(name, "active cells", cells / ticks / 1000, "thousand");
    report(name, "the whole ripple stage", timer.total / ticks / 1e6, "ms per tick");
    report(name, "the whole ripple stage", timer.total / cells, "ns per active cell per tick");

    double start = bench_cpu_ns();
    for (cells = 0; ticks > 0; ticks -= 12) {
        tw_ripples_step(world->ripples, nullptr);
        cells += tw_ripples_get_tile_count(world->ripples) * TW_RIPPLE_TILE_CELLS;
    }
    report(name, "the field's step alone", (bench_cpu_ns() - start) / cells, "ns per active cell per tick");
}

static void measure_client(const char *name, tw_world *world, int ticks)
{
    const tw_scene *scene = world->scene;
    tw_ripple_walls *walls = tw_ripple_walls_build(&scene->static_world);
    tw_ripple_window *window = tw_ripple_window_create(tw_scene_get_ripple_settings(scene), walls, world->simd);
    tw_splash_interest_area interest = {};
    tw_splash_array new_splashes = {};
    double window_time = 0, speed = tw_static_world_is_enclosed(&scene->static_world) ? 0 : 8;
    for (int tick = 0; tick <= ticks; tick++) {
        double x = speed * tick / TW_TICKS_PER_SECOND;
        turn_swimmers(world);
        tw_world_step(world);
        new_splashes.count = 0;
        tw_relevancy_find_splashes(world, &interest, (tw_point_xz){x, 0}, &new_splashes);
        double start = bench_cpu_ns();
        TW_EACH (splash, new_splashes)
            tw_ripple_window_add(window, splash);
        tw_ripple_window_get_field(window, world->tick, x, 0);
        if (tick == 0)
            report(name, "a client's replay on joining", (bench_cpu_ns() - start) / 1e6, "ms");
        else
            window_time += bench_cpu_ns() - start;
    }
    report(name, speed > 0 ? "a client's window at 8 m/s" : "a client's window", window_time / ticks / 1e6,
           "ms per tick");
    free(new_splashes.items);
    tw_ripple_window_destroy(window);
    tw_ripple_walls_destroy(walls);
}

static void measure_queries(const char *name, const tw_ripples *ripples, double from, int count)
{
    volatile float sink = 0;
    double start = bench_cpu_ns();
    for (int i = 0; i < count; i++)
        sink += tw_ripples_sample(ripples, from + 0.37 * (i & 31), 0.29 * (i >> 5 & 31)).height;
    report(name, "one sample", (bench_cpu_ns() - start) / count, "ns");
    start = bench_cpu_ns();
    for (int i = 0; i < count; i++)
        sink += tw_ripples_may_exceed(ripples, from + 0.37 * (i & 31), 0.29 * (i >> 5 & 31), 0.87f, 0.001f);
    report(name, "whether a crate may coast", (bench_cpu_ns() - start) / count, "ns");
    (void)sink;
}

int main(int argc, char **argv)
{
    bool is_brief = bench_is_brief(argc, argv);
    int ticks = is_brief ? 20 : 720, queries = is_brief ? 1000 : 2000000;
    tw_world *pool = create_world("water: {basin: {size: [30, 20], depth: 2}, ripples: {cell: 0.1}}");
    add_swimmers(pool, 14, 5);
    measure_server("pool, 14 swimmers", pool, ticks);
    measure_client("pool, 14 swimmers", pool, ticks);
    measure_queries("rippled water", pool->ripples, 0, queries);
    measure_queries("flat water", pool->ripples, 1000, queries);
    destroy_world(pool);

    tw_world *sea =
        create_world("{water: {waves: %s, ripples: {cell: 0.5}}, bodies: [{grid: {count: [%d, 100], pitch: 10}}]}",
                     benchmark_waves(32), is_brief ? 1 : 100);
    add_swimmers(sea, is_brief ? 50 : 1000, 500);
    measure_server("sea, 1000 swimmers, 10000 crates", sea, ticks);
    measure_client("sea, 1000 swimmers, 10000 crates", sea, ticks);
    destroy_world(sea);

    // Too many tiles for any cache.
    tw_world *storm =
        create_world("{water: {sea: {wind: 18}}, bodies: [{grid: {count: [%d, 160], pitch: 10}}]}", is_brief ? 1 : 160);
    measure_server("25600 crates dropped into a storm", storm, is_brief ? ticks : 120);
    destroy_world(storm);
    return 0;
}
