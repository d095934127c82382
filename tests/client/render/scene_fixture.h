// Builds frames without a server and draws them off screen. There is one fixture, which each test resets.
#pragma once

#include "render/device.h"
#include "render/renderer.h"
#include "water/ripple_window.h"
#include "water/wave_field.h"

constexpr int FIXTURE_MAX_KINDS = 32;

typedef struct {
    tw_frame frame;
    tidewire_scene scene;
    tidewire_kind kinds[FIXTURE_MAX_KINDS];
    TW_ARRAY(tidewire_body) bodies;
    tw_waves waves;
    tw_wave_field field; // the waves in the last frame
    tw_ripple_window *ripples;
    tidewire_spot anchor_offset; // from the camera
    tw_renderer *renderer;
    tw_gl_target target;
} scene_fixture;

extern scene_fixture fixture;

// For cmocka_run_group_tests. They install the validation layer of gl_validation.h.
int fixture_set_up(void **state);
int fixture_tear_down(void **state);
// For benchmarks: a context without the validation layer.
void fixture_open_context(void);

// A calm, empty sea with no ripples, under a high sun that is behind the camera as it looks along +x.
void fixture_reset(tw_quality quality, int width, int height);

void fixture_look_at(tidewire_point from, tidewire_point at);
void fixture_set_wave(double length, double amplitude, double direction);
void fixture_set_sea(double height, double period);
void fixture_set_basin(float x, float z, float depth);
void fixture_set_ripples(tw_ripple_settings settings);

// These return the kind's index.
uint32_t fixture_add_kind(tidewire_kind kind);
uint32_t fixture_add_box_kind(tidewire_vec3 size, uint32_t rgb);
uint32_t fixture_add_sphere_kind(float radius, uint32_t rgb);
uint32_t fixture_add_character_kind(uint32_t rgb);
uint32_t fixture_add_fish_kind(float length, uint32_t rgb);
// The pointer is valid until the next body is added.
tidewire_body *fixture_add_body(uint32_t kind, double x, double y, double z);

// Emits spray and foam, and stamps the ripples if the scene has them.
void fixture_add_splash(double x, double z, float radius, float depth, tidewire_vec3 velocity);

// Advances the clock, and the bodies by their velocities.
void fixture_advance(uint32_t ticks);
// Aborts if the driver has reported an error.
void fixture_draw(void);
void fixture_draw_frames(uint32_t frames, uint32_t ticks_per_frame);
