// Procedural splash audio: a decaying burst of low-pass noise, plus rising sine chirps for the trapped bubbles.
#pragma once

#include "core/random.h"
#include "render/renderer.h"

constexpr int TW_AUDIO_SAMPLE_RATE = 44100;
constexpr int TW_MAX_VOICES = 24;

// Frequencies are in cycles per sample, and filter and decay coefficients are per sample.
typedef struct {
    float level, decay, attack; // the voice is free when `level` is 0
    float left_gain, right_gain;
    float hiss_coefficient, hiss, rumble; // the states of two one-pole filters
    float min_bubble_frequency, bubble_frequency, bubble_phase, bubble_level;
} tw_splash_voice;

// The zero value is silent.
typedef struct {
    tw_splash_voice voices[TW_MAX_VOICES];
    tw_random random;
} tw_splash_synth;

// Steals the quietest voice, if `splash` is louder.
void tw_splash_synth_start_voice(tw_splash_synth *synth, const tidewire_splash *splash, const tw_camera *listener);
// Writes `frame_count` interleaved stereo frames, with samples from -1 to 1.
void tw_splash_synth_mix(tw_splash_synth *synth, float *samples, size_t frame_count);

typedef struct tw_audio tw_audio;

// Returns null if there is no audio device. The other two functions accept null.
[[nodiscard]] tw_audio *tw_audio_open(void);
void tw_audio_close(tw_audio *audio);
void tw_audio_play_splash(tw_audio *audio, const tidewire_splash *splash, const tw_camera *listener);
