#include "client/playback.h"

// Beyond this, seeking is faster than reading every frame.
constexpr tw_tick MAX_SEQUENTIAL_TICKS = 10 * TW_TICKS_PER_SECOND;

static void handle_splash(void *view, const tw_splash *splash)
{
    tw_client_water_add_splash(&((tw_view *)view)->water, splash);
}

static void play_to_tick(tw_playback *playback, tw_tick tick, float fraction)
{
    tw_view *view = playback->view;
    view->water.tick = tick;
    view->are_bodies_current = false;
    view->is_ready = tw_recording_reader_advance(&playback->reader, tick);
    if (view->is_ready)
        tw_client_water_set_time(&view->water, tick, fraction);
}

// Changes the scene's serial.
static void seek_to_tick(tw_playback *playback, tw_recording_level level, tw_tick tick)
{
    tw_view *view = playback->view;
    tw_recording_reader *reader = &playback->reader;
    tw_client_water_reset(&view->water, tick);
    tw_client_game_state_reset(&view->game_state);
    view->game_state.exported.chat_count = 0;
    if (level.end_block != reader->level.end_block) {
        tw_interpolator_clear(&view->interpolator);
        tw_client_scene_clear(&view->scene);
        if (tw_recording_reader_load_level(reader, level))
            tw_recording_reader_reject(reader, tw_client_scene_finish(&view->scene, &view->interpolator.coasting));
    }
    view->scene.exported.serial = ++view->serial;
    if (view->scene.walls)
        tw_client_water_enable_ripples(&view->water, view->scene.message.ripples, view->scene.walls);
    if (tw_recording_reader_seek(reader, tick) && !view->water.weather.count)
        tw_recording_reader_reject(reader, "weather");
    play_to_tick(playback, tick, 0);
    view->scene.exported.is_cartoon = view->water.waves.is_cartoon;
}

static void fail_at_corrupt_end(tw_playback *playback)
{
    tw_recording_fail(playback->recording, playback->recording->end_offset, "a block's header is invalid",
                      &playback->reader.error);
}

tw_playback *tw_playback_open(const char *path, tw_view *view, tw_error *error)
{
    tw_recording *recording = tw_recording_open(path, error);
    if (!recording)
        return nullptr;
    tw_playback *playback = TW_NEW(tw_playback, 1);
    *playback = (tw_playback){view, recording, .speed = 1, .last_update_time = NAN, .needs_seek = true};
    playback->levels = tw_recording_list_levels(recording);
    playback->reader = (tw_recording_reader){recording, tw_view_read_message, handle_splash, .context = view};
    if (playback->levels.count) {
        tw_recording_level last = playback->levels.items[playback->levels.count - 1];
        playback->length_ticks = (double)(last.start_tick + last.last_tick);
        seek_to_tick(playback, playback->levels.items[0], 0);
    } else if (recording->end == TW_RECORDING_CORRUPT) {
        fail_at_corrupt_end(playback);
    } else {
        tw_fail(&playback->reader.error, "%s was cut short before its first frame", path);
    }
    view->is_ready = false;
    view->own_body = TW_NO_BODY;
    if (!playback->reader.error.text[0])
        return playback;
    tw_fail(error, "%s", playback->reader.error.text);
    tw_playback_close(playback);
    return nullptr;
}

void tw_playback_close(tw_playback *playback)
{
    if (!playback)
        return;
    tw_recording_reader_clear(&playback->reader);
    tw_recording_close(playback->recording);
    free(playback->levels.items);
    free(playback);
}

static void set_time(tw_playback *playback, double ticks)
{
    const tw_recording_level *level = playback->levels.items + playback->levels.count - 1;
    while ((double)level->start_tick > ticks)
        level--;
    tw_tick tick = (tw_tick)ticks - level->start_tick;
    if (playback->needs_seek || level->end_block != playback->reader.level.end_block ||
        tick > playback->view->water.tick + MAX_SEQUENTIAL_TICKS)
        seek_to_tick(playback, *level, tick);
    playback->needs_seek = false;
    play_to_tick(playback, tick, fminf((float)(ticks - floor(ticks)), nextafterf(1, 0)));
}

bool tw_playback_advance(tw_playback *playback, double now, const tw_point *point_of_view, bool is_single_tick)
{
    tw_view *view = playback->view;
    double current_tick = (double)(playback->reader.level.start_tick + view->water.tick);
    if (!playback->needs_seek && playback->recording->end == TW_RECORDING_CORRUPT &&
        current_tick >= playback->length_ticks)
        fail_at_corrupt_end(playback);
    if (playback->reader.error.text[0])
        return false;
    double elapsed_ticks = (now - playback->last_update_time) * playback->speed * TW_TICKS_PER_SECOND;
    if (now > playback->last_update_time && !playback->needs_seek)
        playback->target_ticks = fmin(playback->length_ticks, playback->target_ticks + elapsed_ticks);
    playback->last_update_time = fmax(playback->last_update_time, now);

    double next_tick = playback->needs_seek ? floor(playback->target_ticks) : current_tick + 1;
    if (is_single_tick && next_tick > playback->target_ticks)
        return false;
    set_time(playback, is_single_tick ? next_tick : playback->target_ticks);
    tidewire_spot spawn = view->scene.exported.spawn;
    view->water.point_of_view = point_of_view ? *point_of_view : (tw_point){spawn.x, 0, spawn.z};
    return view->is_ready;
}

void tw_playback_add_bodies(const tw_playback *playback)
{
    tw_view *view = playback->view;
    for (uint32_t id = 0; id < playback->reader.previous.bodies.count; id++) {
        tw_vec3 velocity;
        tw_recorded_body body =
            tw_recording_reader_get_body(&playback->reader, id, tw_client_water_get_time(&view->water), &velocity);
        if (body.kind < view->scene.kinds.count)
            tw_view_add_body(view, id, &body, velocity);
    }
}
