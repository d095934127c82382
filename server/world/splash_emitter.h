// Requests the splashes that bodies make: impacts, skips, strokes and wakes.
//
// A body makes an impact when its `submersion` leaves or returns to 0 at speed, and a free body that is fast relative
// to the water leaves a wake. So whatever moves a swimmer or a fish must keep its `submersion` and velocity up to date.
#pragma once

#include "world/body_id.h"
#include "world/splashes.h"

typedef struct {
    uint8_t generation;      // the low byte of the generation that the other fields belong to
    uint8_t side;            // of the surface, in the last tick
    uint8_t impact_cooldown; // ticks
    uint8_t wake_cooldown;   // ticks until its next stroke or wake splash
    uint8_t splashing_ticks; // until the ring of its last splash has passed it
} tw_splash_source;

// Set the pointers, and zero the rest. Release with free(sources.items).
typedef struct {
    tw_bodies *bodies;
    const tw_body_ids *ids;
    tw_splashes *splashes;
    TW_ARRAY(tw_splash_source) sources; // by body index
} tw_splash_emitter;

// After integration: bounces the bodies that skip, with or without ripples, and emits impacts and free bodies' wakes.
void tw_splash_emitter_step(tw_splash_emitter *emitter, const tw_step_context *context);

// Call this in every tick in which a swimmer, fish or ship propels itself. It times and sizes the strokes or the wake,
// and emits nothing for a body that is slow, deep or out of the water.
void tw_splash_emitter_emit_wake(tw_splash_emitter *emitter, const tw_step_context *context, uint32_t index);
