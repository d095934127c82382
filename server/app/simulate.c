// The commands that need no network.
#include <inttypes.h>
#include <string.h>

#include "app/session_output.h"
#include "assets/scene_loader.h"
#include "platform/clock.h"
#include "platform/process.h"

int tw_run_simulation(const tw_server_options *options, const tw_invocation *)
{
    if (options->ticks < 0)
        return tw_report_error(TW_EXIT_BAD_INPUT, "tidewire-server: simulate needs --ticks N (see --help)");
    tw_error error;
    tw_server_session session = {};
    int failure = tw_load_level(&session.level, options->scene, options, &error)
                      ? tw_open_session_output(&session, options, true, &error)
                      : TW_EXIT_BAD_INPUT;
    if (failure) {
        tw_close_session_output(&session);
        return tw_report_error(failure, "%s", error.text);
    }
    tw_catch_stop_signals();
    double start = tw_get_monotonic_time();
    while (session.tick_count < (uint64_t)options->ticks && !tw_is_stop_requested())
        tw_server_session_step(&session, nullptr, 0);
    tw_log(TW_LOG_INFO, "simulated", "%" PRIu64 " ticks in %.3f s (%s, --threads %d)", session.tick_count,
           tw_get_monotonic_time() - start, tw_simd_get_name((tw_simd)options->simd), (int)options->threads);
    json_t *report = tw_create_session_report(&session);
    int status = tw_close_session_output(&session);
    if (tw_print_report(report, options->output.json))
        return TW_EXIT_FAILED;
    if (session.tick_count < (uint64_t)options->ticks)
        return tw_report_error(TW_EXIT_FAILED, "interrupted at tick %" PRIu64, session.tick_count);
    return status;
}

int tw_check_scene(const tw_server_options *options, const tw_invocation *)
{
    tw_error error;
    tw_level level;
    if (!tw_load_level(&level, options->scene, options, &error))
        return tw_report_error(TW_EXIT_BAD_INPUT, "%s", error.text);
    const tw_scene *scene = level.scene;
    json_t *report =
        json_pack("{sbsssisisiso}", "valid", true, "game", scene->game, "bodies", (int)scene->bodies.count, "gauges",
                  (int)scene->gauges.count, "waves", (int)scene->waves.count, "significant_height",
                  tw_json_from_rounded(tw_waves_get_significant_height(&scene->waves), 3));
    tw_level_destroy(&level);
    return tw_print_report(report, options->output.json);
}

// A built-in scene's first line is a comment that describes it.
static json_t *describe_built_in(const char *name)
{
    const char *text = tw_scene_get_built_in_text(name), *words = text + strspn(text, "# ");
    return json_stringn(words, *text == '#' ? strcspn(words, "\n") : 0);
}

int tw_list_scenes(const tw_server_options *options, const tw_invocation *invocation)
{
    if (!invocation->argument_count) {
        char name[TW_MAX_SCENE_NAME_LENGTH + 1];
        json_t *scenes = json_pack("{sn}", TW_DEFAULT_SCENE); // first in the list
        for (uint32_t i = 0; tw_scene_get_built_in_name(i, name); i++)
            json_object_set_new(scenes, name, describe_built_in(name));
        return tw_print_report(scenes, options->output.json);
    }
    const char *text = tw_scene_get_built_in_text(invocation->arguments[0]);
    if (!text)
        return tw_report_error(TW_EXIT_BAD_INPUT, "no built-in scene is called %s: see tidewire-server scenes",
                               invocation->arguments[0]);
    return fputs(text, stdout) >= 0 && fflush(stdout) == 0 ? TW_EXIT_OK
                                                           : tw_report_error(TW_EXIT_FAILED, "cannot write the scene");
}
