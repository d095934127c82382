// Changes to the waves, from the host's keys, an operator's commands and the game.
#include "match/state.h"

constexpr float KEY_SCALE_STEP = 0.25f;
constexpr float MAX_KEY_SCALE = 4;
constexpr double KEY_FADE_SECONDS = 2;
constexpr float UNKNOWN_SCALE = -1;

static bool change_waves(tidewire_match *match, const tw_waves *target, float scale, double seconds)
{
    if (!tw_world_change_weather(match->world, target, scale, seconds, nullptr))
        return false;
    match->data.wave_scale = match->data.requested_wave_scale = scale;
    return true;
}

void tidewire_set_wave_scale(tidewire_match *match, float scale, float seconds)
{
    if (!match->is_weather_overridden)
        change_waves(match, &match->base_waves, scale, seconds);
}

void tw_match_apply_wave_keys(tidewire_match *match, const tw_player *host)
{
    int steps = !!(host->pressed & TW_BUTTON_WAVES_UP) - !!(host->pressed & TW_BUTTON_WAVES_DOWN);
    if (!steps)
        return;
    if (!match->base_waves.is_cartoon && !match->base_waves.count) {
        // Flat water has no waves to scale, so start from a chop that suits its size.
        bool is_enclosed = tw_static_world_is_enclosed(&match->scene->static_world);
        tw_sea_state chop = {
            .height = is_enclosed ? 0.2 : 1, .period = is_enclosed ? 2 : 5, .direction = 20, .seed = 1};
        tw_waves_from_sea(&match->base_waves, match->scene->waves.environment, chop);
        match->data.wave_scale = match->data.requested_wave_scale = 0;
    }
    float scale = (rintf(match->data.requested_wave_scale / KEY_SCALE_STEP) + (float)steps) * KEY_SCALE_STEP;
    match->data.requested_wave_scale = tw_clamp(scale, 0, MAX_KEY_SCALE);
    match->is_weather_overridden = true;
    tidewire_show_banner(match, 1.5f, "Waves %.0f%%", 100.0 * match->data.requested_wave_scale);
}

// The world accepts one change a second, so the requested scale is retried until it is accepted. That includes a change
// that the scene schedules while another is pending, which the world itself would skip.
void tw_match_update_weather(tidewire_match *match)
{
    const tw_weather *weather = &match->world->weather;
    bool is_pending = weather->revision && match->world->tick < weather->next.fade_start;
    TW_EACH (change, match->scene->weather)
        if (change->tick == match->world->tick) {
            match->base_waves = change->target;
            match->data.requested_wave_scale = (float)change->scale;
            match->data.wave_scale = is_pending ? UNKNOWN_SCALE : (float)change->scale;
        }
    if (match->data.requested_wave_scale != match->data.wave_scale)
        change_waves(match, &match->base_waves, match->data.requested_wave_scale, KEY_FADE_SECONDS);
}

static bool is_within(double value, double min, double max)
{
    return value >= min && value <= max;
}

bool tw_match_get_weather_target(const tidewire_match *match, const tw_command *command, tw_waves *target,
                                 tw_error *error)
{
    const tw_sea_state *sea = &command->weather.sea;
    if (!is_within(command->weather.scale, 0, 10))
        return tw_fail(error, "the scale of the waves must be from 0 to 10");
    if (!is_within(command->weather.seconds, 0, 3600))
        return tw_fail(error, "a change of weather must take from 0 to 3600 seconds");
    if (sea->height == 0) {
        *target = match->scene->waves;
        return true;
    }
    if (!is_within(sea->height, 0, 30) || !is_within(sea->period, 0.5, 30))
        return tw_fail(error, "a sea's height must be from 0 to 30 m, and its period from 0.5 to 30 s");
    if (!is_within(sea->direction, -360, 360) || !is_within(sea->spread, 0, 90) ||
        !(sea->peakedness == 0 || is_within(sea->peakedness, 1, 10)) || !is_within(sea->waves, 0, TW_MAX_SCENE_WAVES))
        return tw_fail(error, "a sea's direction, spread, peakedness or number of waves is out of range");
    tw_waves_from_sea(target, match->scene->waves.environment, *sea);
    return true;
}

void tw_match_apply_weather_command(tidewire_match *match, const tw_command *command)
{
    tw_waves target;
    if (!tw_match_get_weather_target(match, command, &target, nullptr) ||
        !change_waves(match, &target, (float)command->weather.scale, command->weather.seconds))
        return;
    match->base_waves = target;
    match->is_weather_overridden = true;
}
