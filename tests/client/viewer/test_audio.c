#include "check.h"

#include <SDL.h>

#include "viewer/audio.h"

typedef struct {
    double left, right, peak;
} audio_levels;

static audio_levels mix_one_second(tw_splash_synth *synth)
{
    static float samples[2 * TW_AUDIO_SAMPLE_RATE];
    tw_splash_synth_mix(synth, samples, TW_AUDIO_SAMPLE_RATE);
    audio_levels levels = {};
    for (int i = 0; i < 2 * TW_AUDIO_SAMPLE_RATE; i += 2) {
        levels.left += (double)fabsf(samples[i]) / TW_AUDIO_SAMPLE_RATE;
        levels.right += (double)fabsf(samples[i + 1]) / TW_AUDIO_SAMPLE_RATE;
        levels.peak = fmax(levels.peak, fabsf(samples[i]));
    }
    return levels;
}

// The levels of the first second. Asserts that the third second is silent.
static audio_levels measure_splashes(tidewire_splash splash, int count)
{
    tw_splash_synth synth = {};
    for (int i = 0; i < count; i++)
        tw_splash_synth_start_voice(&synth, &splash, &(tw_camera){.position = {0, 2, 0}});
    audio_levels levels = mix_one_second(&synth);
    mix_one_second(&synth);
    assert_at_most(mix_one_second(&synth).peak, 0);
    return levels;
}

TEST(a_splash_is_panned_attenuated_by_distance_scaled_by_size_and_decays)
{
    audio_levels near = measure_splashes((tidewire_splash){.z = 3, .radius = 0.6f, .depth = 0.2f}, 1);
    assert_at_least(near.peak, 0.05);
    assert_at_least(near.right, 1.5 * near.left);
    assert_at_most(measure_splashes((tidewire_splash){.z = 30, .radius = 0.6f, .depth = 0.2f}, 1).right,
                   near.right / 3);
    assert_at_most(measure_splashes((tidewire_splash){.z = 3, .radius = 0.2f, .depth = 0.02f}, 1).right,
                   near.right / 3);
    assert_at_most(measure_splashes((tidewire_splash){.radius = 0.6f, .depth = 3}, 1000).peak, 1);
}

TEST(audio_opens_with_a_device_and_does_nothing_without_one)
{
    const char *drivers[] = {"dummy", "no such driver"};
    for (int i = 0; i < 2; i++) {
        SDL_SetHintWithPriority(SDL_HINT_AUDIODRIVER, drivers[i], SDL_HINT_OVERRIDE);
        tw_audio *audio = tw_audio_open();
        assert_int_equal(audio == nullptr, i);
        tw_audio_play_splash(audio, &(tidewire_splash){.radius = 1, .depth = 0.2f}, &(tw_camera){});
        tw_audio_close(audio);
    }
    SDL_Quit();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_splash_is_panned_attenuated_by_distance_scaled_by_size_and_decays),
        cmocka_unit_test(audio_opens_with_a_device_and_does_nothing_without_one),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
