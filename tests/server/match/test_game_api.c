// <tidewire_game.h>, called from outside the callbacks of a game that does nothing.
#include <string.h>

#include "match_fixture.h"

#define BODIES                                                                       \
    "water: {ripples: false}\nspawn: [0, 30]\nkinds: {crate: {mass: 50}}\nbodies:\n" \
    "  - {name: crate, kind: crate, position: [0, 20, 0]}\n"                         \
    "  - {name: quay, size: [4, 2, 4], position: [10, 0, 0], fixed: true}\n"

static const tidewire_game empty_game = {.name = "sandbox", .help = "", .state_size = 4, .player_state_size = 4};

static tw_match *create_empty_match(const char *yaml)
{
    return create_custom_match((const tidewire_game *[]){&empty_game, nullptr}, yaml, 1);
}

static tidewire_player_id add_player(tw_match *match, uint32_t number)
{
    join_player(match, number);
    return tw_match_find_player(match, number)->id;
}

static tidewire_body_id spawn_crate(tw_match *match, double x)
{
    return tidewire_spawn_body(match, tidewire_require_kind(match, "crate"),
                               (tidewire_body_state){.position = {x, 5, 0}});
}

// None of these commands may change the match, and each query must return zeros.
static void assert_body_is_inert(tw_match *match, tidewire_player_id player, tidewire_body_id body)
{
    tw_hash hash = tw_match_get_hash(match);
    const tidewire_vec3 up = {0, 1, 0};
    assert_false(tidewire_body_is_valid(match, body));
    assert_int_equal(tidewire_body_get_info(match, body).kind, 0);
    assert_near(tidewire_body_get_position(match, body).y, 0, 0);
    assert_near(tidewire_body_get_initial_state(match, body).position.y, 0, 0);
    assert_false(tidewire_player_can_reach(match, player, body, 1000));
    tidewire_body_set_state(match, body, (tidewire_body_state){.velocity = up});
    tidewire_body_set_velocity(match, body, up, up);
    tidewire_body_apply_impulse(match, body, up);
    tidewire_body_set_kinematic(match, body, true);
    tidewire_body_set_tint(match, body, 0xffffff);
    tidewire_ship_set_controls(match, body, 1, 1);
    tidewire_character_teleport(match, body, (tidewire_spawn_point){});
    tidewire_character_set_controls(match, body, (tidewire_controls){.forward = 1});
    tidewire_character_set_movement(match, body, 1, true);
    tidewire_character_set_pose(match, body, TIDEWIRE_POSE_THROW);
    tidewire_player_pick_up(match, player, body);
    tidewire_fish_capture(match, body);
    tidewire_fish_release(match, body, true);
    tidewire_body_destroy(match, body);
    assert_int_equal(tw_match_get_hash(match), hash);
}

TEST(a_body_handle_stays_invalid_when_its_index_is_reused)
{
    tw_match *match = create_empty_match(BODIES);
    tidewire_player_id player = add_player(match, 0);
    tidewire_body_id first = spawn_crate(match, 1);
    tidewire_body_destroy(match, first);
    tidewire_body_id second = spawn_crate(match, 2);
    assert_int_equal((uint32_t)second, (uint32_t)first);
    const tidewire_body_id invalid[] = {first, 0, player, UINT64_MAX, second + 1};
    for (size_t i = 0; i < TW_COUNT(invalid); i++)
        assert_body_is_inert(match, player, invalid[i]);
    assert_near(tidewire_body_get_position(match, second).x, 2, 0);
    destroy_match(match);
}

TEST(a_player_handle_stays_invalid_when_its_number_is_reused)
{
    tw_match *match = create_empty_match(BODIES);
    tidewire_player_id first = add_player(match, 3);
    *(uint32_t *)tidewire_player_get_state(match, first) = 7;
    remove_player(match, 3);
    tidewire_player_id second = add_player(match, 3);
    assert_int_equal(*(uint32_t *)tidewire_player_get_state(match, second), 0);
    assert_int_equal(tidewire_player_get_info(match, second).number, 3);
    tidewire_body_id crate = tidewire_find_named_body(match, "crate", 0);
    const tidewire_player_id invalid[] = {first, 0, crate, UINT64_MAX};
    tw_hash hash = tw_match_get_hash(match);
    uint32_t revision = match->game_state.revision;
    for (size_t i = 0; i < TW_COUNT(invalid); i++) {
        assert_false(tidewire_player_is_valid(match, invalid[i]));
        assert_null(tidewire_player_get_state(match, invalid[i]));
        assert_int_equal(tidewire_player_get_body(match, invalid[i]), 0);
        assert_string_equal(tidewire_player_get_info(match, invalid[i]).name, "");
        tidewire_add_score(match, invalid[i], 0, 1);
        tidewire_player_pick_up(match, invalid[i], crate);
        tidewire_player_set_team(match, invalid[i], 0);
        tidewire_player_set_widget(match, invalid[i], 0, TIDEWIRE_PROMPT("id", "Text"));
    }
    assert_int_equal(tw_match_get_hash(match), hash);
    assert_int_equal(match->game_state.revision, revision);
    destroy_match(match);
}

TEST(players_are_listed_in_order_of_number)
{
    tw_match *match = create_empty_match(BODIES);
    const uint32_t joined[] = {5, 0, 2}, expected[] = {0, 2, 5};
    for (size_t i = 0; i < TW_COUNT(joined); i++)
        join_player(match, joined[i]);
    uint32_t numbers[8] = {}, count = 0;
    TIDEWIRE_EACH_PLAYER (player, match)
        numbers[count++ % 8] = tidewire_player_get_info(match, player).number;
    assert_int_equal(count, 3);
    assert_memory_equal(numbers, expected, sizeof expected);
    destroy_match(match);
}

TEST(scenery_players_and_schools_cannot_be_destroyed_but_a_driven_character_can)
{
    tw_match *match = create_empty_match(BODIES "schools: [{count: 1, position: [0, -3, -30]}]");
    tidewire_body_id bodies[] = {tidewire_find_named_body(match, "quay", 0),
                                 tidewire_player_get_body(match, add_player(match, 0)),
                                 tidewire_find_nearest_fish(match, (tidewire_point){0, -3, -30}, 100),
                                 tidewire_spawn_character(match, (tidewire_spawn_point){})};
    for (size_t i = 0; i < TW_COUNT(bodies); i++) {
        assert_true(tidewire_body_is_valid(match, bodies[i]));
        tidewire_body_destroy(match, bodies[i]);
        assert_int_equal(tidewire_body_is_valid(match, bodies[i]), i < 3);
    }
    tidewire_body_set_state(match, bodies[0], (tidewire_body_state){});
    step_seconds(match, 0.1f);
    assert_near(tidewire_body_get_position(match, bodies[0]).x, 10, 0);
    destroy_match(match);
}

TEST(destroying_a_body_clears_the_hands_and_the_line_that_refer_to_it)
{
    tw_match *match = create_empty_match(BODIES);
    tidewire_player_id player = add_player(match, 0);
    tidewire_body_id crate = spawn_crate(match, 1);
    tidewire_player_pick_up(match, player, crate);
    tidewire_player_set_line(match, player, crate);
    step_seconds(match, 0.1f);
    assert_int_equal(tidewire_body_get_info(match, crate).holder, player);
    assert_int_equal(tw_game_state_get_tag(&match->game_state, tw_match_get_player_body(match, 0)).line_end,
                     (uint32_t)crate);
    tidewire_body_destroy(match, crate);
    tidewire_body_id replacement = spawn_crate(match, -20);
    step_seconds(match, 0.1f);
    assert_int_equal(get_held_body(match, 0), TW_NO_BODY);
    assert_int_equal(tw_game_state_get_tag(&match->game_state, tw_match_get_player_body(match, 0)).line_end,
                     TW_NO_BODY);
    assert_near(tidewire_body_get_position(match, replacement).x, -20, 0.01);
    destroy_match(match);
}

TEST(an_impulse_changes_the_velocity_in_air_by_impulse_over_mass)
{
    tw_match *match = create_empty_match(BODIES);
    tidewire_body_id crate = tidewire_find_named_body(match, "crate", 0);
    tidewire_body_apply_impulse(match, crate, (tidewire_vec3){100, 0, 0});
    assert_near(tidewire_body_get_state(match, crate).velocity.x, 100.0 / 50, 1e-5);
    assert_near(tidewire_length(tidewire_body_get_state(match, crate).angular_velocity), 0, 1e-5);
    destroy_match(match);
}

TEST(rays_overlaps_and_contacts_name_the_bodies)
{
    tw_match *match = create_empty_match(BODIES);
    tidewire_body_id quay = tidewire_find_named_body(match, "quay", 0), crate = spawn_crate(match, 10);
    uint32_t count = 0;
    for (int i = 0; i < 120 && !count; i++) {
        tw_match_step(match, nullptr, 0);
        tidewire_get_contacts(match, &count);
    }
    const tidewire_contact *contact = tidewire_get_contacts(match, &count);
    assert_int_equal(count, 1);
    assert_int_equal(contact->body_a ^ contact->body_b, quay ^ crate);
    assert_near(contact->normal.y, contact->body_a == quay ? 1 : -1, 1e-3);
    step_seconds(match, 3);

    // The quay's top is at y = 1, and the 1 m crate rests on it.
    const tidewire_point above = {10, 9, 0};
    const tidewire_vec3 down = {0, -1, 0};
    tidewire_hit first = tidewire_cast_ray(match, above, down, 20, 0),
                 targeted = tidewire_cast_ray(match, above, down, 20, quay);
    assert_int_equal(first.body, crate);
    assert_near(first.point.y, 2, 0.02);
    assert_int_equal(targeted.body, quay);
    assert_near(targeted.point.y, 1, 0.01);
    assert_int_equal(tidewire_cast_ray(match, above, down, 6, 0).body, 0);
    const tidewire_body_id *overlaps = tidewire_find_overlaps(match, (tidewire_point){10, 2, 0}, 0.2f, &count);
    assert_int_equal(count, 1);
    assert_int_equal(overlaps[0], crate);
    destroy_match(match);
}

TEST(the_water_has_the_depth_and_shore_of_the_scene)
{
    tw_match *match = create_empty_match("water: {basin: {size: [30, 20], depth: 2}}");
    assert_true(tidewire_get_match_info(match).is_enclosed);
    assert_near(tidewire_get_water_depth(match, 14, 9), 2, 0);
    assert_at_most(tidewire_get_water_depth(match, 16, 0), 0);
    tidewire_point clamped = tidewire_clamp_to_water(match, (tidewire_point){99, 5, -99}, 1);
    assert_near(tidewire_distance(clamped, (tidewire_point){14, 5, -9}), 0, 1e-6);
    assert_false(tidewire_is_open_water(match, (tidewire_point){14.5, 0, 0}, 1));
    destroy_match(match);
}

TEST(a_kind_has_the_mass_of_its_shape_and_an_invalid_one_is_refused)
{
    tw_match *match = create_empty_match(BODIES);
    tidewire_kind_desc desc = {TIDEWIRE_KIND_SPHERE, .size.x = 2, .density = 300, .texture = "stone"};
    tidewire_kind_id sphere = tidewire_create_kind(match, &desc);
    assert_near(tidewire_kind_get_info(match, sphere).mass, 300 * 4 * TW_PI / 3, 0.01);
    assert_int_equal(match->world->bodies.kinds.items[sphere - 1].desc.texture, TW_TEXTURE_STONE);
    assert_int_equal(tidewire_spawn_character(match, (tidewire_spawn_point){.kind = sphere}), 0);
    tidewire_kind_id swimmer = tidewire_create_kind(match, &(tidewire_kind_desc){.type = TIDEWIRE_KIND_SWIMMER});
    assert_int_equal(tidewire_spawn_body(match, swimmer, (tidewire_body_state){}), 0);
    assert_near(tidewire_kind_get_info(match, swimmer).half_extents.y, TIDEWIRE_SWIMMER_HALF_HEIGHT, 1e-6);
    assert_near(tidewire_kind_get_info(match, swimmer).half_extents.x, TIDEWIRE_SWIMMER_RADIUS, 1e-6);
    assert_near(TW_SWIMMER_DRAFT, TIDEWIRE_SWIMMER_DRAFT, 0);
    desc.texture = "marble";
    assert_int_equal(tidewire_create_kind(match, &desc), 0);
    assert_int_equal(tidewire_create_kind(match, &(tidewire_kind_desc){TIDEWIRE_KIND_BOX, .density = 300}), 0);
    destroy_match(match);
}

TEST(a_widget_is_sent_only_when_it_changes_and_limits_are_enforced)
{
    tw_match *match = create_empty_match(BODIES);
    tidewire_player_id player = add_player(match, 0);
    tidewire_widget meter = {TIDEWIRE_WIDGET_METER, "fuel", "Fuel\n", .value = 0.2f};
    tidewire_set_widget(match, 10, meter);
    assert_string_equal(match->game_state.hud[10].id, "fuel");
    assert_string_equal(match->game_state.hud[10].text, "Fuel\\x0a");
    assert_near(match->game_state.hud[10].value, 0.2 * 255, 2.5);
    uint32_t revision = match->game_state.revision;
    tidewire_set_widget(match, 10, meter);
    tidewire_set_widget(match, 11, meter);
    tidewire_player_set_widget(match, player, 3, meter);
    tidewire_player_set_team(match, player, 1);
    tidewire_add_score(match, 0, 1, 1);
    assert_int_equal(match->game_state.revision, revision);
    meter.id = "oil";
    tidewire_set_widget(match, 10, meter);
    assert_int_equal(match->game_state.hud_revision, revision + 1);
    for (uint32_t team = 1; team <= 5; team++)
        assert_int_equal(tidewire_add_team(match, "Team", 0), team <= 4 ? team : 0);
    destroy_match(match);
}

TEST(the_hash_covers_both_state_blocks)
{
    tw_match *match = create_empty_match(BODIES);
    uint8_t *blocks[] = {tidewire_get_state(match), tidewire_player_get_state(match, add_player(match, 0))};
    for (size_t i = 0; i < TW_COUNT(blocks); i++) {
        tw_hash hash = tw_match_get_hash(match);
        blocks[i][3] = 1;
        assert_int_not_equal(tw_match_get_hash(match), hash);
    }
    destroy_match(match);
}

TEST(a_heading_of_a_quarter_turn_faces_positive_z)
{
    tidewire_body_state frame = {{1, 2, 3}, .rotation = tidewire_turn_towards((tidewire_quat){}, TIDEWIRE_PI / 2, 1)};
    tidewire_point ahead = tidewire_to_world(frame, (tidewire_vec3){5, 0, 0});
    assert_near(tidewire_distance(ahead, (tidewire_point){1, 2, 8}), 0, 1e-5);
    assert_near(tidewire_to_local(frame, ahead).x, 5, 1e-5);
    assert_near(tidewire_get_direction(TIDEWIRE_PI / 2, 0).z, 1, 1e-6);
    assert_near(tidewire_get_heading((tidewire_vec3){0, 0, 1}), TW_PI / 2, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_body_handle_stays_invalid_when_its_index_is_reused),
        cmocka_unit_test(a_player_handle_stays_invalid_when_its_number_is_reused),
        cmocka_unit_test(players_are_listed_in_order_of_number),
        cmocka_unit_test(scenery_players_and_schools_cannot_be_destroyed_but_a_driven_character_can),
        cmocka_unit_test(destroying_a_body_clears_the_hands_and_the_line_that_refer_to_it),
        cmocka_unit_test(an_impulse_changes_the_velocity_in_air_by_impulse_over_mass),
        cmocka_unit_test(rays_overlaps_and_contacts_name_the_bodies),
        cmocka_unit_test(the_water_has_the_depth_and_shore_of_the_scene),
        cmocka_unit_test(a_kind_has_the_mass_of_its_shape_and_an_invalid_one_is_refused),
        cmocka_unit_test(a_widget_is_sent_only_when_it_changes_and_limits_are_enforced),
        cmocka_unit_test(the_hash_covers_both_state_blocks),
        cmocka_unit_test(a_heading_of_a_quarter_turn_faces_positive_z),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
