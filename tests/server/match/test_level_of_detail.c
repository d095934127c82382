// The reduced level of detail, for bodies that are far from every player.
#include "match_fixture.h"

#define RAFT "water: {sea: {wind: 8}}\nbodies: [{size: [2, 0.5, 2], position: [600, 0, 0]}]\n"

static bool is_far(const tw_match *match)
{
    return match->world->bodies.flags[0] & TW_BODY_FAR;
}

TEST(level_of_detail_is_off_with_no_players)
{
    tw_match *match = create_match(RAFT);
    step_seconds(match, 8); // until the ripples of its first splash have decayed
    assert_true(match->world->bodies.flags[0] & TW_BODY_COASTING);
    assert_false(is_far(match));
    join_player(match, 0);
    step_seconds(match, 1);
    assert_true(is_far(match));
    remove_player(match, 0);
    step_seconds(match, 1);
    assert_false(is_far(match));
    destroy_match(match);
}

static void step_and_compare(tw_match *reduced, tw_match *full, float seconds)
{
    float last_error = reduced->world->bodies.y[0] - full->world->bodies.y[0];
    EACH_TICK (reduced, seconds) {
        tw_match_step(full, nullptr, 0);
        float error = reduced->world->bodies.y[0] - full->world->bodies.y[0];
        assert_near(error, 0, 0.05);
        assert_near(error, last_error, 0.004);
        last_error = error;
    }
}

TEST(a_far_body_follows_the_same_waves_and_switches_level_continuously)
{
    tw_match *reduced = create_match(RAFT), *full = create_match(RAFT "level_of_detail: false\n");
    step_seconds(reduced, 5);
    step_seconds(full, 5);
    join_player(reduced, 0);
    join_player(full, 0);
    step_and_compare(reduced, full, 5);
    assert_true(is_far(reduced));
    assert_false(is_far(full));
    teleport_player(reduced, 0, 500, 0, 0);
    step_and_compare(reduced, full, 2);
    assert_false(is_far(reduced));
    destroy_match(reduced);
    destroy_match(full);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(level_of_detail_is_off_with_no_players),
        cmocka_unit_test(a_far_body_follows_the_same_waves_and_switches_level_continuously),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
