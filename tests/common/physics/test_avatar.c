#include <string.h>

#include "check.h"
#include "physics/avatar.h"

TEST(a_swimmer_round_trips_and_an_invalid_one_is_refused)
{
    tw_avatar avatar = {.swimmer = {7, {1e5, -2, 3}, {1, 2, 3}, 1.5f, TW_SWIMMER_CLIMBING, 9, 200, true}}, copy;
    uint8_t bytes[TW_MAX_AVATAR_BYTES], second_bytes[TW_MAX_AVATAR_BYTES];
    size_t size = tw_avatar_export(&avatar, bytes);
    assert_true(tw_avatar_import(&copy, bytes, size) && !copy.is_fish);
    assert_true(copy.swimmer.deck == 7 && copy.swimmer.position.x == 1e5);
    assert_true(copy.swimmer.speed_penalty == 200 && copy.swimmer.faces_view);
    assert_int_equal(tw_avatar_export(&copy, second_bytes), size);
    assert_memory_equal(bytes, second_bytes, size);
    assert_false(tw_avatar_import(&copy, bytes, size - 1));
    avatar.swimmer.velocity.y = NAN;
    assert_false(tw_avatar_import(&copy, bytes, tw_avatar_export(&avatar, bytes)));
}

TEST(a_fish_with_a_bad_number_is_refused_and_changes_nothing)
{
    uint8_t bytes[TW_FISH_BYTES];
    tw_avatar avatar = {true, .fish = tw_fish_make((tw_point){1, 2, 3}, 0)};
    memset(bytes, 0xff, sizeof bytes);
    assert_false(tw_avatar_import(&avatar, bytes, sizeof bytes));
    assert_true(avatar.fish.position.y == 2);
}

TEST(an_avatar_and_its_input_are_restored_from_a_state_stream)
{
    tw_avatar fish = {true, .fish = {{1, -2, 3}, {4, 5, 6}, 0.5f, -0.25f, 2, 17, true}}, avatar = {};
    tw_input original = {-5, 6, 40000, -7, TW_BUTTON_USE}, input = {};
    tw_bytes saved = {};
    tw_state_stream stream = {.mode = TW_STATE_SAVE, .output = &saved};
    tw_avatar_visit_state(&fish, &stream);
    tw_input_visit_state(&original, &stream);
    stream = (tw_state_stream){.mode = TW_STATE_RESTORE, .input = saved.items, .input_size = saved.count};
    tw_avatar_visit_state(&avatar, &stream);
    tw_input_visit_state(&input, &stream);
    assert_true(!stream.has_failed && stream.input_size == 0);
    assert_true(avatar.is_fish && avatar.fish.position.y == -2 && avatar.fish.velocity.z == 6);
    assert_true(avatar.fish.yaw_rate == 2 && avatar.fish.cooldown_ticks == 17 && avatar.fish.is_airborne);
    assert_true(tw_inputs_equal(input, original));
    free(saved.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_swimmer_round_trips_and_an_invalid_one_is_refused),
        cmocka_unit_test(a_fish_with_a_bad_number_is_refused_and_changes_nothing),
        cmocka_unit_test(an_avatar_and_its_input_are_restored_from_a_state_stream),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
