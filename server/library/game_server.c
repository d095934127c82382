#include "server/game_server.h"

#include <stdio.h>
#include <string.h>

#include "core/assert.h"
#include "server/client_session.h"

static_assert(TW_MAX_SNAPSHOT_BYTES == TW_NET_MAX_UNRELIABLE_SIZE && TW_PACKET_OVERHEAD_BYTES == TW_NET_OVERHEAD &&
              TW_NET_MAX_PEERS <= TW_MAX_PLAYERS);

// Between these two loads, the budget falls to MIN_BUDGET_FRACTION of its setting.
static constexpr float BUSY_LOAD = 0.35f;
static constexpr float FULL_LOAD = 0.6f;
static constexpr float MIN_BUDGET_FRACTION = 0.3f;
static constexpr int MIN_PLAYERS_TO_THROTTLE = 256; // with fewer, sending is too small a part of the tick
static constexpr float MAX_INTEREST = 4e6f;         // m, which covers the whole world

struct tw_game_server {
    void (*on_player)(void *context, const tw_player_event *event);
    void *context;
    tw_net_server *network;
    tw_session_context shared;
    uint32_t session_end; // every session's player number is below it
    uint32_t player_count;
    uint64_t bad_message_count;
    uint32_t budget;
    float load; // the moving average of the fraction of each tick that was spent working
    double tick_seconds[TW_SNAPSHOT_TICKS];
    tw_client_session *sessions[TW_NET_MAX_PEERS]; // by player number, or nullptr
};

static void send_unreliable(void *context, uint32_t player, tw_span packet)
{
    tw_net_server_send(((tw_game_server *)context)->network, player, TW_UNRELIABLE, packet.data, packet.size);
}

static void send_reliable(void *context, uint32_t player, tw_span message)
{
    tw_net_server_send(((tw_game_server *)context)->network, player, TW_RELIABLE, message.data, message.size);
}

tw_game_server *tw_game_server_create(const tw_game_server_options *options, const tw_match *match, tw_error *error)
{
    tw_game_server *server = TW_NEW(tw_game_server, 1);
    server->on_player = options->on_player;
    server->context = options->context;
    uint32_t budget = options->budget ? options->budget : TW_DEFAULT_BUDGET;
    server->budget = TW_MAX(TW_MIN_BUDGET, TW_MIN(budget, TW_MAX_BUDGET));
    float radius = options->interest > 0 ? TW_MIN(options->interest, MAX_INTEREST) : TW_DEFAULT_INTEREST;
    server->shared = (tw_session_context){.messages = {.send = send_reliable, .context = server},
                                          .replication = {.budget = server->budget, .grid.radius = radius},
                                          .builder = {.send = send_unreliable, .context = server}};
    tw_net_server_options network_options = options->link;
    network_options.version = TW_PROTOCOL_VERSION;
    if (tw_game_server_change_match(server, match, error))
        server->network = tw_net_server_create(&network_options, error);
    if (server->network)
        return server;
    tw_game_server_destroy(server);
    return nullptr;
}

void tw_game_server_destroy(tw_game_server *server)
{
    if (!server)
        return;
    if (server->network)
        tw_net_server_destroy(server->network);
    for (uint32_t player = 0; player < server->session_end; player++)
        if (server->sessions[player])
            tw_client_session_destroy(server->sessions[player], &server->shared);
    tw_session_context_clear(&server->shared);
    free(server);
}

bool tw_game_server_change_match(tw_game_server *server, const tw_match *match, tw_error *error)
{
    TW_ASSERT(match);
    if (!tw_session_context_set_match(&server->shared, match, TW_NET_MAX_SIZE_TO_CLIENT, error))
        return false;
    for (uint32_t player = 0; player < server->session_end; player++)
        if (server->sessions[player])
            tw_client_session_change_match(server->sessions[player]);
    return true;
}

static void report_change(const tw_game_server *server, tw_player_change change, const tw_net_event *event)
{
    if (server->on_player)
        server->on_player(server->context,
                          &(tw_player_event){change, event->peer, server->sessions[event->peer]->hello.name,
                                             tw_net_server_get_peer(server->network, event->peer).address,
                                             event->reason});
}

static void reject_message(tw_game_server *server, uint32_t player, const char *invalid_field)
{
    char text[TW_NET_MAX_TEXT_LENGTH];
    snprintf(text, sizeof text, "the client sent a message with a bad \"%s\"", invalid_field);
    tw_net_server_close_peer(server->network, player, TW_REASON_BAD_MESSAGE, text);
    server->bad_message_count++;
}

static void add_session(tw_game_server *server, const tw_net_event *event)
{
    tw_net_peer peer = tw_net_server_get_peer(server->network, event->peer);
    bool is_host = peer.credential == TW_CREDENTIAL_TOKEN && peer.claims.is_host;
    server->sessions[event->peer] = tw_client_session_create(event->peer, (tw_span){event->data, event->size}, is_host);
    if (!server->sessions[event->peer]) {
        reject_message(server, event->peer, "hello");
        return;
    }
    server->session_end = TW_MAX(server->session_end, event->peer + 1);
    server->player_count++;
    report_change(server, TW_PLAYER_JOINED, event);
}

static void handle_event(tw_game_server *server, const tw_net_event *event)
{
    tw_client_session *session = server->sessions[event->peer];
    if (event->kind == TW_NET_JOINED) {
        add_session(server, event);
    } else if (!session) {
        return;
    } else if (event->kind == TW_NET_MESSAGE) {
        const char *invalid_field =
            tw_client_session_receive_packet(session, &server->shared, (tw_span){event->data, event->size});
        if (invalid_field)
            reject_message(server, event->peer, invalid_field);
    } else if (event->kind == TW_NET_LOST) {
        tw_client_session_suspend(session, &server->shared);
        report_change(server, TW_PLAYER_LOST, event);
    } else if (event->kind == TW_NET_RESUMED) {
        tw_client_session_resume(session);
        report_change(server, TW_PLAYER_RESUMED, event);
    } else {
        report_change(server, TW_PLAYER_LEFT, event);
        tw_client_session_destroy(session, &server->shared);
        server->sessions[event->peer] = nullptr;
        server->player_count--;
    }
}

tw_command_span tw_game_server_receive(tw_game_server *server, double now, uint64_t unix_time)
{
    tw_session_context *shared = &server->shared;
    shared->commands.count = 0;
    tw_net_server_receive(server->network, now, unix_time);
    for (uint32_t player = 0; player < server->session_end; player++)
        if (server->sessions[player])
            tw_client_session_prefetch_input(server->sessions[player], tw_session_context_get_tick(shared));
    for (tw_net_event event; tw_net_server_poll_event(server->network, &event);)
        handle_event(server, &event);
    for (uint32_t player = 0; player < server->session_end; player++)
        if (server->sessions[player])
            tw_client_session_add_commands(server->sessions[player], shared);
    return (tw_command_span){shared->commands.items, shared->commands.count};
}

// An overloaded server sends distant bodies less often, rather than slow its clock.
static void update_load(tw_game_server *server, double tick_seconds)
{
    tw_replication *replication = &server->shared.replication;
    double longest = server->tick_seconds[tw_session_context_get_tick(&server->shared) % TW_SNAPSHOT_TICKS] =
        tick_seconds;
    for (int i = 0; i < TW_SNAPSHOT_TICKS; i++)
        longest = TW_MAX(longest, server->tick_seconds[i]);
    replication->tick_time = (uint16_t)tw_clamp(ceilf((float)longest * TW_TICK_TIME_UNITS), 0, UINT16_MAX);

    float load = tw_clamp((float)tick_seconds * TW_TICKS_PER_SECOND, 0, 2);
    server->load = tw_lerp(server->load, load, 1.0f / TW_TICKS_PER_SECOND);
    replication->is_busy = server->load > BUSY_LOAD;
    float throttle = server->player_count < MIN_PLAYERS_TO_THROTTLE
                         ? 0
                         : tw_clamp((server->load - BUSY_LOAD) / (FULL_LOAD - BUSY_LOAD), 0, 1);
    uint32_t budget = (uint32_t)((float)server->budget * tw_lerp(1, MIN_BUDGET_FRACTION, throttle));
    replication->budget = TW_MAX(budget, TW_MIN(server->budget, 2 * TW_MIN_BUDGET));
}

static tw_client_session *find_session(const tw_game_server *server, uint32_t player)
{
    return player < server->session_end ? server->sessions[player] : nullptr;
}

static void run_shared_pass(tw_game_server *server, uint32_t first_player)
{
    tw_session_context_update(&server->shared, server->player_count);
    for (uint32_t player = first_player; player < server->session_end; player += TW_SNAPSHOT_TICKS) {
        const tw_client_session *next = find_session(server, player + TW_SNAPSHOT_TICKS);
        if (next) {
            tw_client_session_prefetch_output(next);
            tw_net_server_prefetch_peer(server->network, player + TW_SNAPSHOT_TICKS);
        }
        if (!server->sessions[player])
            continue;
        tw_net_stats stats = tw_net_server_get_peer(server->network, player).stats;
        if (!tw_client_session_prepare(server->sessions[player], &server->shared, stats.traffic.bytes_sent,
                                       stats.queued_bytes))
            tw_net_server_close_peer(server->network, player, TW_REASON_FULL, "the world has no room for another body");
    }
}

static void run_client_pass(tw_game_server *server, uint32_t first_player)
{
    for (uint32_t player = first_player; player < server->session_end; player += TW_SNAPSHOT_TICKS) {
        // Prefetch in two steps: the session first, then the buffers that it points to.
        const tw_client_session *next = find_session(server, player + TW_SNAPSHOT_TICKS);
        const tw_client_session *after_next = find_session(server, player + 2 * TW_SNAPSHOT_TICKS);
        if (after_next)
            tw_client_session_prefetch_output(after_next);
        if (next) {
            tw_snapshot_prefetch(&next->client);
            tw_net_server_prefetch_peer(server->network, player + TW_SNAPSHOT_TICKS);
        }
        tw_client_session *session = server->sessions[player];
        if (session && session->is_snapshot_due)
            tw_snapshot_build(&server->shared.builder, &server->shared.replication, &session->client);
    }
}

void tw_game_server_send(tw_game_server *server, double now, double tick_seconds)
{
    if (server->player_count) {
        uint32_t first_player = (uint32_t)(tw_session_context_get_tick(&server->shared) % TW_SNAPSHOT_TICKS);
        update_load(server, tick_seconds);
        run_shared_pass(server, first_player);
        run_client_pass(server, first_player);
    }
    tw_net_server_flush(server->network, now);
}

tw_net_server *tw_game_server_get_network(const tw_game_server *server)
{
    return server->network;
}

bool tw_game_server_find_player(const tw_game_server *server, uint32_t number, tw_game_server_player *player)
{
    const tw_client_session *session = find_session(server, number);
    if (!session)
        return false;
    *player =
        (tw_game_server_player){.is_host = session->is_host, .link = tw_net_server_get_peer(server->network, number)};
    // The match assigns a name to a player who gave none.
    const tw_game_state *state = server->shared.messages.game_state;
    bool is_listed = session->is_in_match && number < state->players.count && state->players.items[number].is_present;
    memcpy(player->name, is_listed ? state->players.items[number].name : session->hello.name, sizeof player->name);
    return true;
}

tw_game_server_stats tw_game_server_get_stats(const tw_game_server *server)
{
    const tw_snapshot_builder *builder = &server->shared.builder;
    return (tw_game_server_stats){.players = server->player_count,
                                  .budget = server->shared.replication.budget,
                                  .snapshots = builder->snapshot_count,
                                  .over_budget = builder->over_budget_count,
                                  .body_updates = builder->motion_count,
                                  .exact_states = builder->exact_count,
                                  .splashes = builder->splash_count,
                                  .late_inputs = server->shared.late_input_count,
                                  .bad_messages = server->bad_message_count};
}
