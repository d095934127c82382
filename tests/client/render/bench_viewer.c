// Times the renderer on synthetic frames: its CPU time for 10,000 bodies, and each pass on the current device.
//
//     bench_viewer [low|medium|high WIDTH HEIGHT]
#include "bench/bench.h"
#include "cli/flags.h"
#include "scene_fixture.h"

static void add_grid(uint32_t kind, int side, double pitch, double y)
{
    for (int row = 0; row < side; row++)
        for (int column = 0; column < side; column++)
            fixture_add_body(kind, 6 + pitch * row, y, pitch * (column - side / 2.0));
}

static uint32_t add_crate_kind(void)
{
    uint32_t kind = fixture_add_box_kind((tidewire_vec3){1, 1, 1}, 0xb98a55);
    fixture.kinds[kind].texture = TIDEWIRE_TEXTURE_CRATE;
    return kind;
}

static void set_sea(int crates_per_side)
{
    fixture_set_sea(2.1, 7.3);
    fixture_set_ripples(TW_DEFAULT_RIPPLES);
    add_grid(add_crate_kind(), crates_per_side, 4, 0);
    fixture_look_at((tidewire_point){0, 4, 0}, (tidewire_point){14, 0, 0});
}

static void set_crates(void)
{
    set_sea(10);
}

static void set_crowd(void)
{
    set_sea(100);
}

static void set_school(void)
{
    set_sea(0);
    add_grid(fixture_add_fish_kind(0.3f, 0x90a0b0), 100, 0.2, -1.5);
}

static void set_pool(void)
{
    fixture_set_basin(30, 20, 2);
    fixture_set_ripples((tw_ripple_settings){0.125, 2, 1.5});
    add_grid(fixture_add_character_kind(0xe04030), 4, 2, -0.4);
    TW_EACH (body, fixture.bodies)
        body->gait = TIDEWIRE_GAIT_TREAD;
    fixture_look_at((tidewire_point){0, 2.5, 0}, (tidewire_point){7, 0, 0});
}

// The clock advances at the preset's target frame rate, with a splash every second.
static void run_workload(const char *name, tw_quality quality, int frames, int warm_up_frames)
{
    uint32_t ticks = quality == TW_QUALITY_LOW ? 4 : 1;
    double start_ns = 0, start_cpu_ns = 0, prepare_ms = 0, pass_ms[TW_PASS_COUNT] = {}, total_ms = 0;
    for (int frame = -warm_up_frames; frame < frames; frame++) {
        if (frame == 0) {
            start_ns = bench_wall_ns();
            start_cpu_ns = bench_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
        }
        if (fixture.frame.water.moment.tick % TW_TICKS_PER_SECOND == 0)
            fixture_add_splash(8, 1, 0.6f, 0.2f, (tidewire_vec3){0, -5, 0});
        fixture_draw_frames(1, ticks);
        glFinish();
        tw_render_stats stats = tw_renderer_get_stats(fixture.renderer);
        for (int pass = 0; frame >= 0 && pass < TW_PASS_COUNT; pass++)
            pass_ms[pass] += stats.pass_ms[pass] / frames;
        prepare_ms += frame >= 0 ? stats.prepare_ms / frames : 0;
    }
    printf("%s\n", name);
    bench_report("  frames, each waited for", 1e9 * frames / (bench_wall_ns() - start_ns), "a second");
    bench_report("  CPU, all threads", (bench_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - start_cpu_ns) / 1e6 / frames, "ms");
    bench_report("  preparing", prepare_ms, "ms");
    bench_report("  draw calls", tw_renderer_get_stats(fixture.renderer).draw_call_count, "");
    for (tw_render_pass pass = 0; pass < TW_PASS_COUNT; pass++) {
        char label[32];
        snprintf(label, sizeof label, "    %s", tw_render_pass_get_name(pass));
        bench_report(label, pass_ms[pass], "ms");
        total_ms += pass_ms[pass];
    }
    bench_report("  all passes", total_ms, "ms");
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*set)(void);
    } workloads[] = {{"100 crates at sea", set_crates},
                     {"16 swimmers in a pool", set_pool},
                     {"10,000 crates at sea", set_crowd},
                     {"10,000 fish", set_school}};
    fixture_open_context();
    bool is_brief = bench_is_brief(argc, argv);
    int quality = is_brief ? TW_QUALITY_LOW : (int)tw_quality_get_default();
    int64_t width = is_brief ? 64 : quality == TW_QUALITY_LOW ? 640 : 1920, height = width * 9 / 16;
    if (argc > 1 && !is_brief &&
        (argc != 4 || !tw_read_choice(&(tw_flag){.value = "low|medium|high"}, argv[1], &quality, nullptr) ||
         !tw_parse_integer(argv[2], 16, 16384, &width, nullptr) ||
         !tw_parse_integer(argv[3], 16, 16384, &height, nullptr)))
        return tw_report_error(TW_EXIT_BAD_INPUT, "expected no arguments, or low|medium|high WIDTH HEIGHT");
    printf("%s, %s, %dx%d\n", tw_gl_get_device_name(), tw_quality_presets[quality].name, (int)width, (int)height);
    for (size_t i = 0; i < TW_COUNT(workloads); i++) {
        fixture_reset((tw_quality)quality, (int)width, (int)height);
        workloads[i].set();
        run_workload(workloads[i].name, (tw_quality)quality,
                     is_brief              ? 1
                     : tw_gl_is_software() ? 30
                                           : 300,
                     is_brief ? 0 : 15);
    }
    return fixture_tear_down(nullptr);
}
