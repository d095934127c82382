// The client's water: the waves at the view's time, the ripples around the point of view, and their export to a GPU.
#pragma once

#include <tidewire.h>

#include "protocol/messages.h"
#include "water/ripple_window.h"
#include "water/wave_field.h"

typedef struct {
    tw_simd simd;
    TW_ARRAY(tw_weather_message) weather; // in order of start tick; the first is current
    tw_ripple_window *ripples;            // null if the scene has none, as is `exporter`
    tidewire_ripples *exporter;
    tw_splash_array splash_events; // queued for tidewire_next_splash

    tw_tick tick;
    float fraction;
    tw_point point_of_view;
    tw_wave_field waves; // at `tick` and `fraction`
    bool are_ripples_in_use;
} tw_client_water;

// Frees everything, and restarts at `tick` with no weather and no ripples.
void tw_client_water_reset(tw_client_water *water, tw_tick tick);

// `walls` must outlive `water`.
void tw_client_water_enable_ripples(tw_client_water *water, tw_ripple_settings settings, const tw_ripple_walls *walls);
void tw_client_water_read_weather(tw_client_water *water, tw_codec *codec);
void tw_client_water_add_splash(tw_client_water *water, const tw_splash *splash);
[[nodiscard]] bool tw_client_water_poll_splash(tw_client_water *water, tidewire_splash *splash);

// Both require a weather message. For the second, `tick` is the current tick or later.
void tw_client_water_set_time(tw_client_water *water, tw_tick tick, float fraction);
void tw_client_water_evaluate_waves(const tw_client_water *water, tw_tick tick, tw_wave_field *waves);

// Whether the ripples are valid at `point`, which they always are in a scene without any.
bool tw_client_water_is_exact_at(const tw_client_water *water, tw_point point);
// Null if there are no ripples or `point` is outside their window. Steps the ripples to the current tick.
const tw_ripples *tw_client_water_get_ripples(tw_client_water *water, tw_point point);

// In ticks.
static inline double tw_client_water_get_time(const tw_client_water *water)
{
    return (double)water->tick + water->fraction;
}

void tw_export_waves(const tw_wave_field *field, double anchor_x, double anchor_z, tidewire_waves *waves);

// Drives a GPU's copy of the ripples from `window`, which must outlive it. The CPU never reads that copy, so it cannot
// tell where the water is flat: a tile stays allocated while any live splash could have reached it.
tidewire_ripples *tw_ripple_exporter_create(tw_ripple_window *window);
void tw_ripple_exporter_destroy(tidewire_ripples *exporter);
