// What recording costs the tick and the disk, and how quickly a recording is replayed, opened, played and sought in.
#include <sys/stat.h>
#include <unistd.h>

#include "assets/scene_loader.h"
#include "bench.h"
#include "core/random.h"
#include "games/games.h"
#include "server/recorder.h"
#include <tidewire.h>

static const char path[] = "bench.twr";

static void report_metric(const char *scene, const char *metric, double value, const char *unit)
{
    char text[100];
    snprintf(text, sizeof text, "%s: %s", scene, metric);
    bench_report(text, value, unit);
}

static void measure_recording(const char *name, const tw_scene *scene, int ticks)
{
    tw_match *match = tw_match_create(tw_built_in_games, scene, (tw_world_options){tw_simd_get_best(), 1}, nullptr);
    tw_recorder *recorder = tw_recorder_open(path, true, nullptr);
    tw_recorder_begin_level(recorder, match);
    double step_ns = 0, record_ns = 0, hash_ns = 0;
    double writer_ns = bench_cpu_ns() - bench_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    for (int tick = 0; tick < ticks; tick++) {
        double start = bench_cpu_ns();
        tw_match_step(match, nullptr, 0);
        double stepped = bench_cpu_ns();
        tw_recorder_record_tick(recorder, nullptr, 0);
        double recorded = bench_cpu_ns();
        tw_match_get_hash(match);
        step_ns += stepped - start;
        record_ns += recorded - stepped;
        hash_ns += bench_cpu_ns() - recorded;
    }
    struct stat status;
    if (!tw_recorder_close(recorder, nullptr) || stat(path, &status) != 0)
        exit(1);
    writer_ns += bench_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - bench_cpu_ns();
    report_metric(name, "a step", step_ns / ticks / 1e3, "us");
    report_metric(name, "recording it, on the tick's thread", record_ns / ticks / 1e3, "us");
    report_metric(name, "recording it, on the writer's thread", writer_ns / ticks / 1e3, "us");
    report_metric(name, "size", (double)status.st_size / ticks * TW_TICKS_PER_SECOND / 1e3, "kB/s");
    report_metric(name, "replay's step and hash", 1e9 / TW_TICKS_PER_SECOND * ticks / (step_ns + hash_ns),
                  "x real time");
    tw_match_destroy(match);
}

static void measure_playback(const char *name, int ticks, int seeks)
{
    double start = bench_cpu_ns();
    tidewire_client *client = tidewire_open_recording(path, nullptr);
    if (!client)
        exit(1);
    report_metric(name, "opening", (bench_cpu_ns() - start) / 1e6, "ms");
    start = bench_cpu_ns();
    for (int tick = 0; tick < ticks; tick++) {
        tidewire_advance(client, tick / 60.0);
        tidewire_get_bodies(client);
    }
    report_metric(name, "playing a frame", (bench_cpu_ns() - start) / ticks / 1e3, "us");
    tw_random random = {1};
    start = bench_cpu_ns();
    for (int i = 0; i < seeks; i++) {
        tidewire_seek(client, tw_random_unit(&random) * ticks / 60);
        tidewire_advance(client, 0);
        tidewire_get_bodies(client);
        tidewire_water_at(client, 0, 0);
    }
    report_metric(name, "a seek, ripples included", (bench_cpu_ns() - start) / seeks / 1e6, "ms");
    tidewire_close(client);
}

static void measure_scene(const char *name, tw_scene *scene, int ticks, int seeks)
{
    measure_recording(name, scene, ticks);
    measure_playback(name, ticks, seeks);
    tw_scene_destroy(scene);
    remove(path);
}

int main(int argc, char **argv)
{
    bool is_brief = bench_is_brief(argc, argv);
    char directory[] = "/tmp/tidewire-bench-XXXXXX";
    if (!mkdtemp(directory) || chdir(directory) != 0)
        return 1;
    measure_scene("sea", tw_scene_load("sea", nullptr), is_brief ? 30 : 36000, is_brief ? 1 : 40);
    for (int rows = 10; rows <= 100 && !is_brief; rows *= 10) {
        char name[40], text[200];
        snprintf(name, sizeof name, "%d crates", 100 * rows);
        snprintf(text, sizeof text,
                 "water: {sea: {height: 1}, ripples: false}\nbodies: [{grid: {count: [100, %d], pitch: 6}}]", rows);
        measure_scene(name, tw_scene_parse(text, nullptr), 1200, 40);
    }
    return rmdir(directory);
}
