#include "viewer/audio.h"

#include <SDL.h>

#include "core/array.h"
#include "core/math.h"

constexpr float MIN_LEVEL = 0.001f;
constexpr float HALF_LEVEL_DISTANCE = 4; // metres
constexpr float BUBBLE_FREQUENCY = 260;  // Hz, the lowest for a splash with a radius of 1 m
constexpr float BUBBLES_PER_SECOND = 28;
constexpr float BUBBLE_CHIRP_RATE = 9; // 1/s, as are the next three
constexpr float BUBBLE_DECAY_RATE = 60;
constexpr float HISS_CUTOFF_DECAY_RATE = 2.5f;
constexpr float ATTACK_RATE = 120;

struct tw_audio {
    SDL_AudioDeviceID device;
    tw_splash_synth synth;
};

void tw_splash_synth_start_voice(tw_splash_synth *synth, const tidewire_splash *splash, const tw_camera *listener)
{
    float x = (float)(splash->x - listener->position.x), z = (float)(splash->z - listener->position.z);
    float distance = hypotf(hypotf(x, z), (float)listener->position.y), radius = tw_clamp(splash->radius, 0.05f, 3);
    float level = fminf(2.5f * sqrtf(fabsf(splash->depth) * radius), 1.2f) * HALF_LEVEL_DISTANCE /
                  (HALF_LEVEL_DISTANCE + distance);
    tw_splash_voice *quietest = synth->voices;
    for (tw_splash_voice *voice = synth->voices; voice < synth->voices + TW_MAX_VOICES; voice++)
        quietest = voice->level < quietest->level ? voice : quietest;
    if (splash->cause == TIDEWIRE_SPLASH_WAKE || level < fmaxf(quietest->level, 10 * MIN_LEVEL))
        return;

    float pan = (z * cosf(listener->yaw) - x * sinf(listener->yaw)) / (distance + 0.5f);
    *quietest = (tw_splash_voice){.level = level,
                                  .decay = expf(-1 / (TW_AUDIO_SAMPLE_RATE * (0.07f + 0.2f * sqrtf(radius)))),
                                  .left_gain = sqrtf(0.5f - 0.4f * pan),
                                  .right_gain = sqrtf(0.5f + 0.4f * pan),
                                  .hiss_coefficient = listener->position.y < 0 ? 0.06f : 0.55f / (1 + 0.03f * distance),
                                  .min_bubble_frequency = BUBBLE_FREQUENCY / sqrtf(radius) / TW_AUDIO_SAMPLE_RATE};
}

static float generate_sample(tw_splash_voice *voice, tw_random *random)
{
    float noise = tw_random_between(random, -1, 1), chance = tw_random_between(random, 0, 1);
    voice->hiss += (noise - voice->hiss) * voice->hiss_coefficient;
    voice->rumble += (noise - voice->rumble) * 0.02f;
    voice->hiss_coefficient *= 1 - HISS_CUTOFF_DECAY_RATE / TW_AUDIO_SAMPLE_RATE;

    if (chance < BUBBLES_PER_SECOND / TW_AUDIO_SAMPLE_RATE && voice->bubble_level < 0.1f) {
        voice->bubble_frequency = voice->min_bubble_frequency * (1 + 3 * noise * noise);
        voice->bubble_level = 0.35f;
        voice->bubble_phase = 0;
    }
    voice->bubble_frequency = fminf(voice->bubble_frequency * (1 + BUBBLE_CHIRP_RATE / TW_AUDIO_SAMPLE_RATE), 0.25f);
    voice->bubble_level = fmaxf(voice->bubble_level * (1 - BUBBLE_DECAY_RATE / TW_AUDIO_SAMPLE_RATE), MIN_LEVEL);
    voice->bubble_phase = remainderf(voice->bubble_phase + voice->bubble_frequency, 1);

    voice->attack += (1 - voice->attack) * (ATTACK_RATE / TW_AUDIO_SAMPLE_RATE);
    voice->level = voice->level > MIN_LEVEL ? voice->level * voice->decay : 0;
    float bubble = voice->bubble_level * sinf(TW_TAU_F * voice->bubble_phase);
    return voice->level * voice->attack * (0.7f * voice->hiss + 1.5f * voice->rumble + bubble);
}

void tw_splash_synth_mix(tw_splash_synth *synth, float *samples, size_t frame_count)
{
    memset(samples, 0, 2 * frame_count * sizeof *samples);
    for (tw_splash_voice *voice = synth->voices; voice < synth->voices + TW_MAX_VOICES; voice++)
        for (size_t i = 0; i < frame_count && voice->level > 0; i++) {
            float sample = generate_sample(voice, &synth->random);
            samples[2 * i] += voice->left_gain * sample;
            samples[2 * i + 1] += voice->right_gain * sample;
        }
    // Soft clipping keeps any number of voices in range.
    for (size_t i = 0; i < 2 * frame_count; i++)
        samples[i] /= 1 + fabsf(samples[i]);
}

static void fill_buffer(void *audio, Uint8 *bytes, int size)
{
    void *samples = bytes;
    tw_splash_synth_mix(&((tw_audio *)audio)->synth, samples, (size_t)size / (2 * sizeof(float)));
}

tw_audio *tw_audio_open(void)
{
    if (SDL_InitSubSystem(SDL_INIT_AUDIO) != 0)
        return nullptr;
    tw_audio *audio = TW_NEW(tw_audio, 1);
    SDL_AudioSpec spec = {TW_AUDIO_SAMPLE_RATE,    AUDIO_F32SYS,     .channels = 2, .samples = 1024,
                          .callback = fill_buffer, .userdata = audio};
    audio->device = SDL_OpenAudioDevice(nullptr, 0, &spec, nullptr, 0);
    if (!audio->device) {
        tw_audio_close(audio);
        return nullptr;
    }
    SDL_PauseAudioDevice(audio->device, 0);
    return audio;
}

void tw_audio_close(tw_audio *audio)
{
    if (!audio)
        return;
    if (audio->device)
        SDL_CloseAudioDevice(audio->device);
    SDL_QuitSubSystem(SDL_INIT_AUDIO);
    free(audio);
}

void tw_audio_play_splash(tw_audio *audio, const tidewire_splash *splash, const tw_camera *listener)
{
    if (!audio)
        return;
    SDL_LockAudioDevice(audio->device);
    tw_splash_synth_start_voice(&audio->synth, splash, listener);
    SDL_UnlockAudioDevice(audio->device);
}
