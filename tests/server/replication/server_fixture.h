// A game server and a client, connected through the network simulator on loopback, on one thread and in simulated time.
// It records the server's recent states, and compares each tick that the client displays with them.
#pragma once

#include "assets/scene_loader.h"
#include "check.h"
#include "games/games.h"
#include "net/network_simulator.h"
#include "server/game_server.h"
#include <tidewire.h>

constexpr int HISTORY_TICKS = 512;
constexpr int MAX_GAUGES = 16;
constexpr int MAX_LIGHT_CLIENTS = 320;

constexpr double WATER_TOLERANCE = 0.00004; // m
constexpr double NEAR_DISTANCE = 10;        // m, from the player
constexpr double LARGE_BODY_ERROR = 0.5;    // m

#define IDEAL_NETWORK ((tw_network_conditions){})

typedef struct {
    tw_pose pose;
    uint32_t deck;
    bool is_alive, is_coasting;
} recorded_body;

typedef struct {
    tw_tick tick;
    TW_ARRAY(recorded_body) bodies;
    float gauges[MAX_GAUGES];
} recorded_state;

// Over the ticks that the client has displayed. Its own body is excluded, because prediction puts it ahead.
typedef struct {
    uint64_t ticks;
    uint64_t water_samples, water_errors;              // of more than WATER_TOLERANCE
    double max_water_error;                            // m
    uint32_t water_error_ticks, max_water_error_ticks; // consecutive ticks with any such error
    uint64_t body_samples, body_errors;                // of more than 2 cm, or 1 mm per metre away, or 2 degrees
    uint64_t near_samples, near_errors;                // the same, within NEAR_DISTANCE
    uint64_t large_errors;                             // of more than LARGE_BODY_ERROR
    uint64_t coasting_samples;
    double max_body_error, max_body_age; // metres and seconds
    double max_step_error;               // by which a body's step in one tick differed from the server's
    uint32_t min_body_count;
} accuracy_stats;

typedef struct server_fixture server_fixture;

struct server_fixture {
    double now;
    tw_scene *scene;
    tw_match *match;
    tw_game_server_options options;
    tw_game_server *server;
    bool is_server_paused;
    double tick_seconds;           // the tick duration reported to the server
    TW_ARRAY(tw_command) commands; // for the next step, besides the players'
    tw_network_simulator *simulator;

    tidewire_client *client;
    bool skips_service, skips_advance; // tidewire_service and tidewire_advance are not called
    void (*on_frame)(server_fixture *fixture);
    void *context;
    tidewire_client *light_clients[MAX_LIGHT_CLIENTS]; // on an ideal network
    uint32_t light_client_count;

    recorded_state history[HISTORY_TICKS];
    accuracy_stats accuracy;
    TW_ARRAY(tw_vec3) previous_errors; // of each body at the last displayed tick, or NaN
    uint32_t changes[TW_PLAYER_LEFT + 1];
};

// The next two return scene text that is valid until the next call. `more` is further top-level keys.
const char *make_crates_scene(int count, double pitch, const char *more);
// Swell, and splashes around the gauges: `per_second` of them for `seconds`.
const char *make_splashing_scene(int per_second, int seconds, const char *water);

server_fixture *fixture_create(const char *scene, tw_network_conditions link, tw_game_server_options options);
void fixture_destroy(server_fixture *fixture);
void fixture_change_scene(server_fixture *fixture, const char *scene);
// Replaces the server with a new one at the same address.
void fixture_restart_server(server_fixture *fixture);

// The first only creates the client. The second runs until it displays the world, and returns the seconds that took.
void fixture_connect(server_fixture *fixture, tidewire_options options);
double fixture_join(server_fixture *fixture);
tidewire_client *fixture_add_light_client(server_fixture *fixture, const char *name);

// One tick of the server, and two frames of the client.
void fixture_advance_tick(server_fixture *fixture);
void fixture_run(server_fixture *fixture, double seconds);
// Returns the kbit/s that went to the client, with IP and UDP headers.
double fixture_measure_bandwidth(server_fixture *fixture, double seconds);
void fixture_reset_accuracy(server_fixture *fixture);

static inline tw_world *fixture_get_world(const server_fixture *fixture)
{
    return tw_match_get_world(fixture->match);
}

// Of the client's own body, on the server.
tw_point fixture_get_own_position(const server_fixture *fixture);
// nullptr if `tick` is no longer in the history.
const recorded_state *fixture_find_state(const server_fixture *fixture, tw_tick tick);

static inline tw_pose get_body_pose(const tidewire_body *body)
{
    return (tw_pose){{body->position.x, body->position.y, body->position.z},
                     {body->rotation.x, body->rotation.y, body->rotation.z, body->rotation.w}};
}
