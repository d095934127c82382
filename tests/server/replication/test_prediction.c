// The player's own body, and riders.
#include "server_fixture.h"

#include "core/random.h"
#include "match/state.h"

#define SEA "water: {sea: {height: 1, period: 6}}\n"

// Changes course twice a second, and swings the camera all the time.
static void move_randomly(server_fixture *fixture, double seconds, unsigned buttons)
{
    tw_random random = {11};
    tidewire_input input = {};
    for (int tick = 0; tick < seconds * 60; tick++) {
        if (tick % 30 == 0) {
            input.forward = tw_random_between(&random, -0.5f, 1.5f);
            input.right = tw_random_between(&random, -1, 1);
            uint64_t bits = tw_random_bits(&random);
            input.buttons = (unsigned)(bits & bits >> 32) & buttons;
        }
        input.yaw += 0.02f * sinf((float)tick / 50);
        tidewire_set_input(fixture->client, input);
        fixture_advance_tick(fixture);
    }
}

typedef struct {
    bool has_last;
    tw_point last;
    double longest_step; // between frames
} path_trace;

static void record_path(server_fixture *fixture)
{
    path_trace *trace = fixture->context;
    tw_point at = get_body_pose(tidewire_own_body(fixture->client)).position;
    if (trace->has_last)
        trace->longest_step = fmax(trace->longest_step, tw_distance(at, trace->last));
    trace->has_last = true;
    trace->last = at;
}

static void check_corrections(const char *name, const char *scene, double top_speed)
{
    server_fixture *fixture = fixture_create(scene, TW_POOR_NETWORK_CONDITIONS(8), (tw_game_server_options){});
    fixture_join(fixture);
    path_trace trace = {};
    fixture->context = &trace;
    fixture->on_frame = record_path;
    tw_point start = fixture_get_own_position(fixture);
    move_randomly(fixture, 60, TIDEWIRE_JUMP | TIDEWIRE_DIVE | TIDEWIRE_SPRINT);
    tidewire_stats stats = tidewire_get_stats(fixture->client);
    print_message("%s: %llu of %llu corrections over 2 cm, %llu late inputs, longest step %.3f m\n", name,
                  (unsigned long long)stats.corrections_over_2cm, (unsigned long long)stats.corrections,
                  (unsigned long long)tw_game_server_get_stats(fixture->server).late_inputs, trace.longest_step);
    assert_at_least(tw_distance(start, fixture_get_own_position(fixture)), 3);
    assert_at_least(stats.corrections, 1000);
    assert_at_most(stats.corrections_over_2cm, (double)stats.corrections / 100);
    assert_at_most(trace.longest_step, top_speed * (1 / 120.0 + 1 / 60.0)); // a key acts from the start of its tick
    fixture_destroy(fixture);
}

TEST(a_swimmer_on_a_poor_network_is_rarely_corrected_and_moves_smoothly)
{
    check_corrections("swimmer", SEA, 7.5);
}

TEST(a_fish_on_a_poor_network_is_rarely_corrected_and_moves_smoothly)
{
    check_corrections("fish", "koi", 6);
}

TEST(an_input_affects_the_next_frame)
{
    server_fixture *fixture = fixture_create("{}", TW_POOR_NETWORK_CONDITIONS(9), (tw_game_server_options){});
    fixture_join(fixture);
    fixture_run(fixture, 3);
    tidewire_advance(fixture->client, fixture->now);
    tidewire_point before = tidewire_own_body(fixture->client)->position;
    tidewire_set_input(fixture->client, (tidewire_input){.forward = 1});
    tidewire_advance(fixture->client, fixture->now + 1.0 / 240);
    assert_true(tidewire_own_body(fixture->client)->position.x > before.x);
    assert_true(tidewire_own_body(fixture->client)->velocity.x > 0);
    fixture_destroy(fixture);
}

static void check_draft(server_fixture *fixture)
{
    tidewire_point at = tidewire_own_body(fixture->client)->position;
    assert_near(tidewire_water_at(fixture->client, at.x, at.z).height - at.y, TW_SWIMMER_DRAFT, 0.05);
}

TEST(a_swimmer_is_drawn_on_the_water_that_is_drawn)
{
    server_fixture *fixture = fixture_create("water: {waves: [{length: 20, amplitude: 0.8}]}",
                                             TW_POOR_NETWORK_CONDITIONS(10), (tw_game_server_options){});
    fixture_join(fixture);
    fixture_run(fixture, 3);
    fixture->on_frame = check_draft;
    move_randomly(fixture, 8, 0);
    fixture_destroy(fixture);
}

TEST(a_button_press_between_two_ticks_reaches_the_server)
{
    server_fixture *fixture = fixture_create("{}", TW_POOR_NETWORK_CONDITIONS(11), (tw_game_server_options){});
    fixture_join(fixture);
    for (int tap = 0; tap < 20; tap++) {
        tidewire_set_input(fixture->client, (tidewire_input){.yaw = (float)tap, .buttons = TIDEWIRE_SPAWN});
        tidewire_set_input(fixture->client, (tidewire_input){.yaw = (float)tap});
        fixture_run(fixture, 0.5);
    }
    fixture_run(fixture, 1);
    assert_int_equal(tw_world_get_body_count(fixture_get_world(fixture)), 1 + 20);
    assert_int_equal(tidewire_get_bodies(fixture->client).count, 1 + 20);
    fixture_destroy(fixture);
}

// The player and one other, who is at the origin and faces +x.
static server_fixture *create_neighbour_fixture(const char *scene, tw_point own)
{
    server_fixture *fixture = fixture_create(scene, TW_POOR_NETWORK_CONDITIONS(14), (tw_game_server_options){});
    fixture_join(fixture);
    fixture_add_light_client(fixture, "neighbour");
    fixture_run(fixture, 1);
    tw_world_teleport_mover(fixture_get_world(fixture), tw_match_get_player_body(fixture->match, 0), own, 0);
    tw_world_teleport_mover(fixture_get_world(fixture), tw_match_get_player_body(fixture->match, 1),
                            (tw_point){0, -TW_SWIMMER_DRAFT, 0}, 0);
    fixture_run(fixture, 2);
    return fixture;
}

TEST(a_body_that_another_player_holds_is_not_a_collider)
{
    server_fixture *fixture =
        create_neighbour_fixture("bodies: [{size: [2, 2, 2], position: [30, 0, 0]}]", (tw_point){1.5, -0.4, -4});
    tidewire_player_pick_up(fixture->match, tw_match_find_player(fixture->match, 1)->id,
                            tw_match_get_body_handle(fixture->match, 0));
    fixture_run(fixture, 1);
    uint64_t before = tidewire_get_stats(fixture->client).corrections_over_2cm;
    tidewire_set_input(fixture->client, (tidewire_input){.right = 1});
    fixture_run(fixture, 4);
    assert_at_least(fixture_get_own_position(fixture).z, 4);
    assert_int_equal(tidewire_get_stats(fixture->client).corrections_over_2cm, before);
    fixture_destroy(fixture);
}

// Extrapolating from its displayed position would overshoot by a metre.
TEST(a_neighbour_who_stops_half_a_metre_away_causes_no_correction)
{
    server_fixture *fixture = create_neighbour_fixture("{}", (tw_point){5, -0.4, 0});
    uint64_t before = tidewire_get_stats(fixture->client).corrections_over_2cm;
    uint32_t neighbour = tw_match_get_player_body(fixture->match, 1);
    for (int run = 0; run < 5; run++) {
        tw_world_teleport_mover(fixture_get_world(fixture), neighbour, (tw_point){0, -TW_SWIMMER_DRAFT, 0}, 0);
        fixture_run(fixture, 0.5);
        tidewire_set_input(fixture->light_clients[0], (tidewire_input){.forward = 1});
        fixture_run(fixture, 3.9 / TW_SWIM_SPEED);
        tidewire_set_input(fixture->light_clients[0], (tidewire_input){});
        fixture_run(fixture, 1);
        assert_near(5 - tw_world_get_body_pose(fixture_get_world(fixture), neighbour).position.x -
                        2 * TW_SWIMMER_RADIUS,
                    0.5, 0.15);
    }
    assert_int_equal(tidewire_get_stats(fixture->client).corrections_over_2cm, before);
    fixture_destroy(fixture);
}

constexpr int SHIP = 0;
constexpr int RIDERS = 4;

typedef struct {
    uint64_t samples;
    double max_error;
} rider_accuracy;

static tw_vec3 get_deck_position(const server_fixture *fixture, tw_tick tick, uint32_t id)
{
    const recorded_body *bodies = fixture_find_state(fixture, tick)->bodies.items;
    assert_int_equal(bodies[id].deck, SHIP);
    return tw_to_local(bodies[SHIP].pose, bodies[id].pose.position);
}

static void check_riders(server_fixture *fixture)
{
    rider_accuracy *accuracy = fixture->context;
    tidewire_moment moment = tidewire_get_moment(fixture->client);
    tidewire_bodies bodies = tidewire_get_bodies(fixture->client);
    tw_pose ship = get_body_pose(tidewire_find_body(fixture->client, SHIP));
    assert_int_equal(bodies.count, 1 + RIDERS + 1);
    for (const tidewire_body *rider = bodies.items + 1; rider < bodies.items + bodies.count; rider++) {
        tw_vec3 position = get_deck_position(fixture, moment.tick, rider->id);
        if (moment.fraction > 0)
            position = tw_add_scaled(position, tw_sub(get_deck_position(fixture, moment.tick + 1, rider->id), position),
                                     moment.fraction);
        assert_int_equal(rider->deck, SHIP);
        accuracy->samples++;
        accuracy->max_error =
            fmax(accuracy->max_error, tw_length(tw_sub(tw_to_local(ship, get_body_pose(rider).position), position)));
    }
}

TEST(riders_on_a_fast_ship_stay_within_2_cm_of_their_deck_positions)
{
    const char *scene = SEA "spawn: [0, 30]\n"
                            "bodies: [{size: [24, 3, 10], density: 400, top_speed: 10, turn_rate: 12, friction: 0.8}]";
    server_fixture *fixture = fixture_create(scene, TW_POOR_NETWORK_CONDITIONS(12), (tw_game_server_options){});
    tw_world *world = fixture_get_world(fixture);
    fixture_join(fixture);
    for (int i = 0; i < RIDERS; i++)
        fixture_add_light_client(fixture, "crew");
    fixture_run(fixture, 1);
    for (uint32_t player = 0; player <= RIDERS; player++)
        tw_world_place_on_deck(world, tw_match_get_player_body(fixture->match, player), SHIP,
                               (tw_vec3){4.0f * (float)player - 8, 1.5f + TW_SWIMMER_HALF_HEIGHT, player % 2 ? 2 : -2});
    tw_movers_steer_ship(world->movers, SHIP, 1, 0.3f);
    fixture_run(fixture, 8);
    rider_accuracy accuracy = {};
    fixture->context = &accuracy;
    fixture->on_frame = check_riders;
    for (int tick = 0; tick < 30 * 60; tick++) {
        // One walks in circles, and one repeatedly starts, stops and reverses.
        tidewire_set_input(fixture->light_clients[0], (tidewire_input){.forward = 0.4f, .yaw = (float)tick / 30});
        tidewire_set_input(fixture->light_clients[1],
                           (tidewire_input){.forward = (float[]){1, 0, -1, 0}[tick / 20 % 4]});
        fixture_advance_tick(fixture);
    }
    print_message("riders: at worst %.1f mm of error\n", 1000 * accuracy.max_error);
    assert_near(tw_length(tw_bodies_get_state(&world->bodies, SHIP).velocity), 10, 1);
    assert_int_equal(accuracy.samples, (RIDERS + 1) * 30 * 120);
    assert_at_most(accuracy.max_error, 0.02);
    fixture_destroy(fixture);
}

static void check_held(server_fixture *fixture)
{
    const tidewire_body *own = tidewire_own_body(fixture->client);
    if (own->held == TIDEWIRE_NONE)
        return;
    ++*(int *)fixture->context;
    assert_at_most(tw_distance(get_body_pose(own).position,
                               get_body_pose(tidewire_find_body(fixture->client, own->held)).position),
                   1.1);
}

TEST(a_held_body_follows_the_predicted_player)
{
    server_fixture *fixture = fixture_create("polo", TW_POOR_NETWORK_CONDITIONS(13), (tw_game_server_options){});
    fixture_join(fixture);
    fixture_run(fixture, 5);
    uint32_t ball = tw_scene_find_body(fixture->scene, "ball", 0);
    int frames_held = 0;
    fixture->context = &frames_held;
    fixture->on_frame = check_held;
    for (int tick = 0; tick < 20 * 60 && frames_held < 240; tick++) {
        tw_vec3 direction = tw_offset(fixture_get_own_position(fixture),
                                      tw_world_get_body_pose(fixture_get_world(fixture), ball).position);
        tidewire_set_input(fixture->client, frames_held ? (tidewire_input){.forward = 1, .yaw = 1.5f}
                                                        : (tidewire_input){.forward = 1,
                                                                           .yaw = tw_get_heading(direction),
                                                                           .buttons = tick % 10 ? 0 : TIDEWIRE_USE});
        fixture_advance_tick(fixture);
    }
    assert_at_least(frames_held, 240);
    fixture_destroy(fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_swimmer_on_a_poor_network_is_rarely_corrected_and_moves_smoothly),
        cmocka_unit_test(a_fish_on_a_poor_network_is_rarely_corrected_and_moves_smoothly),
        cmocka_unit_test(an_input_affects_the_next_frame),
        cmocka_unit_test(a_swimmer_is_drawn_on_the_water_that_is_drawn),
        cmocka_unit_test(a_button_press_between_two_ticks_reaches_the_server),
        cmocka_unit_test(a_body_that_another_player_holds_is_not_a_collider),
        cmocka_unit_test(a_neighbour_who_stops_half_a_metre_away_causes_no_correction),
        cmocka_unit_test(riders_on_a_fast_ship_stay_within_2_cm_of_their_deck_positions),
        cmocka_unit_test(a_held_body_follows_the_predicted_player),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
