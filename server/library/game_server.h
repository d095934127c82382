// Serves a match to its players. Each tick of a main loop is:
//
//     tw_command_span commands = tw_game_server_receive(server, now, unix_time);
//     tw_match_step(match, commands.items, commands.count);   // and any commands of the caller's own
//     tw_game_server_send(server, now, last_tick_seconds);
//
// A game server is for one thread. It connects the network, the match and replication.
#pragma once

#include "match/match.h"
#include "net/server.h"

typedef struct tw_game_server tw_game_server;

typedef enum { TW_PLAYER_JOINED, TW_PLAYER_LOST, TW_PLAYER_RESUMED, TW_PLAYER_LEFT } tw_player_change;

// For the log. `name` is printable UTF-8.
typedef struct {
    tw_player_change change;
    uint32_t player;
    const char *name;
    tw_address address;
    tw_reason reason; // of LOST and LEFT
} tw_player_event;

constexpr int TW_DEFAULT_BUDGET = 256000;
constexpr int TW_MIN_BUDGET = 32000;
constexpr int TW_MAX_BUDGET = 1500000;
constexpr float TW_DEFAULT_INTEREST = 200.0f;

// Zero means the default.
typedef struct {
    tw_net_server_options link; // `max_peers` is the player limit. `version` is ignored
    uint32_t budget;            // bit/s to each client, with IP and UDP headers. Clamped to the limits above
    float interest;             // metres from a client's viewpoint within which it is sent bodies
    void (*on_player)(void *context, const tw_player_event *event);
    void *context;
} tw_game_server_options;

// `match` must outlive the server, or last until it is replaced. A player whose token says `is_host` may raise and
// lower the waves.
[[nodiscard]] tw_game_server *tw_game_server_create(const tw_game_server_options *options, const tw_match *match,
                                                    tw_error *error);
// Tells every client that the server is shutting down.
void tw_game_server_destroy(tw_game_server *server);

// Moves every player into another match, at the next receive. The old one may be destroyed immediately. If the new
// scene is too large to send, it fails and the old match continues.
[[nodiscard]] bool tw_game_server_change_match(tw_game_server *server, const tw_match *match, tw_error *error);

typedef struct {
    const tw_command *items;
    size_t count;
} tw_command_span;

// The commands for the next step, which must be given all of them. They are valid until the next receive.
tw_command_span tw_game_server_receive(tw_game_server *server, double now, uint64_t unix_time);
// Call it after every step. `tick_seconds` measures the load, and is sent to clients for load tests.
void tw_game_server_send(tw_game_server *server, double now, double tick_seconds);

// For its address and totals, and to kick (close), ban and drain (refuse). A player's number is its peer.
tw_net_server *tw_game_server_get_network(const tw_game_server *server);

typedef struct {
    char name[TW_NAME_BYTES];
    bool is_host;
    tw_net_peer link;
} tw_game_server_player;

// Returns false if no player has that number. Numbers are below `max_peers`.
bool tw_game_server_find_player(const tw_game_server *server, uint32_t number, tw_game_server_player *player);

typedef struct {
    uint32_t players;     // including those who are reconnecting
    uint32_t budget;      // bit/s to each, now. It is below the setting while a crowded server is overloaded
    uint64_t snapshots;   // this and the rest are totals
    uint64_t over_budget; // snapshots that deferred records or splashes
    uint64_t body_updates, exact_states, splashes;
    uint64_t late_inputs; // ticks for which a player's input had not arrived
    uint64_t bad_messages;
} tw_game_server_stats;

tw_game_server_stats tw_game_server_get_stats(const tw_game_server *server);
