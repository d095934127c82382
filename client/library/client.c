// The functions of tidewire.h.
#include "client/client.h"

#include <stdio.h>
#include <string.h>

#include "core/assert.h"
#include "core/text.h"
#include "physics/floating.h"
#include "platform/clock.h"
#include "platform/socket.h"

constexpr double BACKGROUND_POLL_SECONDS = 0.004;
constexpr double MAX_PLAYBACK_SPEED = 64;

static_assert((long)TIDEWIRE_WAVES_DOWN == TW_BUTTON_WAVES_DOWN && TIDEWIRE_TOKEN_BYTES == sizeof(tw_credential_text) &&
              (long)TIDEWIRE_SNAPSHOT_TICKS == TW_SNAPSHOT_TICKS && (long)TIDEWIRE_INPUT_TICKS == TW_INPUT_TICKS &&
              (long)TIDEWIRE_MAX_PLAYERS == TW_NET_MAX_PEERS && TIDEWIRE_INVITE_BYTES == sizeof(tw_invite_text) &&
              sizeof(tidewire_error) == sizeof(tw_error));

// The two error types have the same layout. The public one may be null.
#define IMPORT_ERROR(error) ((error) ? (tw_error *)(error) : &(tw_error){})

// The mutex is mutable: readers lock it too.
static tidewire_client *lock_client(const tidewire_client *client)
{
    tidewire_client *locked = (tidewire_client *)client;
    tw_mutex_lock(&locked->mutex);
    return locked;
}

static void unlock_client(const tidewire_client *client)
{
    tw_mutex_unlock((tw_mutex *)&client->mutex);
}

const char *tidewire_version(void)
{
    return TW_VERSION;
}

double tidewire_now(void)
{
    return tw_get_monotonic_time();
}

// ---- Addresses, keys and tokens ----

tidewire_bad_link tidewire_get_typical_bad_link(void)
{
    tw_network_conditions typical = TW_POOR_NETWORK_CONDITIONS(0);
    return (tidewire_bad_link){.loss = typical.loss, .delay = typical.delay, .jitter = typical.jitter};
}

bool tidewire_resolve_address(const char *address, tidewire_address_info *info, tidewire_error *error)
{
    tw_address parsed;
    if (!tw_address_parse(address, &parsed, IMPORT_ERROR(error)))
        return false;
    *info = (tidewire_address_info){parsed.port, tw_address_is_loopback(parsed), .is_wildcard = !parsed.host};
    return true;
}

// In order of precedence, the credential comes from the token, the key file or the invite.
static bool resolve_server(const tidewire_options *options, tw_invite *invite, tw_address *server, tw_error *error)
{
    tw_key key;
    if (!tw_invite_parse(options->address ? options->address : "", invite, error))
        return false;
    if (options->token && *options->token) {
        if (!tw_credential_parse(options->token, &invite->credential, error))
            return false;
    } else if (options->key_file && *options->key_file) {
        if (!tw_key_read(options->key_file, &key, error))
            return false;
        invite->credential = tw_credential_from_key(&key);
    }
    return tw_address_parse(invite->address, server, error);
}

bool tidewire_resolve_invite(const char *address, const char *key_file, char invite[TIDEWIRE_INVITE_BYTES],
                             tidewire_error *error)
{
    tw_invite parsed;
    tw_address server;
    if (!resolve_server(&(tidewire_options){.address = address, .key_file = key_file}, &parsed, &server,
                        IMPORT_ERROR(error)))
        return false;
    memcpy(invite, tw_invite_format(tw_address_format(server).text, &parsed.credential).text, TIDEWIRE_INVITE_BYTES);
    return true;
}

void tidewire_generate_key(char text[TIDEWIRE_TOKEN_BYTES])
{
    tw_key key = tw_key_generate();
    tw_credential credential = tw_credential_from_key(&key);
    memcpy(text, tw_credential_format(&credential).text, TIDEWIRE_TOKEN_BYTES);
}

bool tidewire_mint_token(const char *key_file, uint64_t player, uint32_t seconds, bool is_host,
                         char token[TIDEWIRE_TOKEN_BYTES], tidewire_error *error)
{
    tw_key key;
    if (seconds < 1 || seconds > TW_TOKEN_MAX_LIFETIME)
        return tw_fail(IMPORT_ERROR(error), "a token must last from 1 to %d seconds", TW_TOKEN_MAX_LIFETIME);
    if (!tw_key_read(key_file, &key, IMPORT_ERROR(error)))
        return false;
    tw_claims claims = {.expires = (uint64_t)tw_get_unix_time() + seconds, .player = player, .is_host = is_host};
    tw_credential credential = tw_token_mint(&key, claims);
    memcpy(token, tw_credential_format(&credential).text, TIDEWIRE_TOKEN_BYTES);
    return true;
}

// ---- Opening and closing ----

static bool open_network(tidewire_client *client, const tidewire_options *options, tw_error *error)
{
    const tidewire_bad_link *link = &options->bad_link;
    tw_net_client_options network = {.version = TW_PROTOCOL_VERSION,
                                     .join_timeout = options->join_timeout,
                                     .conditions = {link->seed, link->loss, link->burst, link->delay, link->jitter,
                                                    link->reorder, link->duplicate, link->rate}};
    tw_invite invite;
    if (!resolve_server(options, &invite, &network.server, error))
        return false;
    snprintf(client->address, sizeof client->address, "%s", invite.address);
    tw_hello hello = {.is_witness = options->witness && !options->light};
    tw_escape_text(options->name ? options->name : "", hello.name, sizeof hello.name);
    tw_codec codec = tw_begin_message(&client->send_buffer, TW_MESSAGE_HELLO);
    tw_code_hello(&codec, &hello);
    network.credential = invite.credential;
    network.hello = client->send_buffer.items;
    network.hello_size = client->send_buffer.count;
    client->network = tw_net_client_create(&network, error);
    return client->network;
}

static void *run_background_thread(void *context)
{
    tidewire_client *client = context;
    while (!client->is_stopping) {
        tidewire_service(client, tidewire_now());
        if (tidewire_get_status(client).state == TIDEWIRE_CLOSED)
            tw_sleep_until(tidewire_now() + BACKGROUND_POLL_SECONDS);
        else
            tw_socket_wait_readable(tidewire_socket(client), BACKGROUND_POLL_SECONDS);
    }
    return nullptr;
}

tidewire_client *tidewire_connect(const tidewire_options *options, tidewire_error *error)
{
    TW_ASSERT(options);
    tidewire_client *client = TW_NEW(tidewire_client, 1);
    client->now = -INFINITY;
    client->connection.is_light = options->light;
    client->view = options->light ? nullptr : TW_NEW(tw_view, 1);
    bool is_open = open_network(client, options, IMPORT_ERROR(error));
    int failure = is_open && options->background ? tw_thread_start(&client->thread, run_background_thread, client) : 0;
    if (is_open && (!failure || tw_fail(IMPORT_ERROR(error), "cannot start a thread: %s", strerror(failure))))
        return client;
    tidewire_close(client);
    return nullptr;
}

tidewire_client *tidewire_open_recording(const char *path, tidewire_error *error)
{
    TW_ASSERT(path);
    tidewire_client *client = TW_NEW(tidewire_client, 1);
    client->view = TW_NEW(tw_view, 1);
    client->playback = tw_playback_open(path, client->view, IMPORT_ERROR(error));
    client->is_playing = client->has_played = true;
    if (client->playback)
        return client;
    tidewire_close(client);
    return nullptr;
}

void tidewire_close(tidewire_client *client)
{
    if (!client)
        return;
    client->is_stopping = true;
    tw_thread_join(&client->thread);
    if (client->network)
        tw_net_client_destroy(client->network);
    tw_playback_close(client->playback);
    free(client->connection.queue.bytes.items);
    if (client->view)
        tw_view_clear(client->view);
    free(client->view);
    free(client->send_buffer.items);
    free(client);
}

// ---- The connection. The static functions require the mutex ----

static void close_on_invalid_message(tidewire_client *client, const char *invalid_field)
{
    char text[TW_NET_MAX_TEXT_LENGTH];
    snprintf(text, sizeof text, "the server sent a message with a bad \"%s\"", invalid_field);
    tw_server_connection_abandon_stream(&client->connection);
    tw_net_client_close(client->network, TW_REASON_BAD_MESSAGE, text);
}

static void handle_network_event(tidewire_client *client, const tw_net_event *event)
{
    if (event->kind == TW_NET_MESSAGE) {
        const char *invalid_field =
            tw_server_connection_receive(&client->connection, (tw_span){event->data, event->size}, client->now);
        if (invalid_field)
            close_on_invalid_message(client, invalid_field);
        return;
    }
    tw_server_connection_abandon_stream(&client->connection);
    bool is_connected = event->kind == TW_NET_JOINED || event->kind == TW_NET_RESUMED;
    client->connection.stats.reconnections += is_connected && client->has_joined;
    client->has_joined |= is_connected;
    client->is_reconnecting = event->kind == TW_NET_LOST;
    client->is_closed = event->kind == TW_NET_LEFT;
    client->reason = is_connected ? TW_REASON_NONE : event->reason;
    snprintf(client->reason_text, sizeof client->reason_text, "%s", is_connected ? "" : event->text);
}

static bool send_message(tidewire_client *client, tw_delivery delivery)
{
    return client->network &&
           tw_net_client_send(client->network, delivery, client->send_buffer.items, client->send_buffer.count);
}

static void update_connection(tidewire_client *client)
{
    tw_server_connection_update(&client->connection, client->now);
    const tw_sync_state *sync = &client->connection.sync;
    client->is_playing = sync->is_loaded && (client->is_playing || tw_sync_state_is_ready(sync));
    client->has_played |= client->is_playing;
}

void tidewire_service(tidewire_client *client, double now)
{
    if (!client->network)
        return;
    lock_client(client);
    now = client->now = fmax(client->now, now);
    tw_net_client_receive(client->network, now);
    for (tw_net_event event; tw_net_client_poll_event(client->network, &event);)
        handle_network_event(client, &event);
    update_connection(client);
    if (tw_server_connection_write_input(&client->connection, now, &client->send_buffer))
        send_message(client, TW_UNRELIABLE);
    if (client->connection.needs_restart) {
        tw_begin_message(&client->send_buffer, TW_MESSAGE_RESTART);
        client->connection.needs_restart = !send_message(client, TW_RELIABLE);
    }
    tw_net_client_flush(client->network, now);
    unlock_client(client);
}

int tidewire_socket(const tidewire_client *client)
{
    if (!client->network)
        return -1;
    int descriptor = tw_net_client_get_socket(lock_client(client)->network);
    unlock_client(client);
    return descriptor;
}

tidewire_status tidewire_get_status(const tidewire_client *client)
{
    const tw_server_connection *connection = &lock_client(client)->connection;
    tidewire_status status = {.state = client->is_closed         ? TIDEWIRE_CLOSED
                                       : client->is_reconnecting ? TIDEWIRE_RECONNECTING
                                       : client->is_playing      ? TIDEWIRE_PLAYING
                                       : client->has_joined      ? TIDEWIRE_LOADING
                                                                 : TIDEWIRE_CONNECTING,
                              .has_played = client->has_played,
                              .reason = tw_reason_get_name(client->reason),
                              .player = connection->has_welcome ? connection->sync.welcome.player : TIDEWIRE_NONE,
                              .body = connection->has_welcome ? connection->sync.welcome.body : TIDEWIRE_NONE,
                              .is_host = connection->sync.welcome.is_host,
                              .position = tw_export_point(connection->sync.own.position)};
    const char *prefix = client->is_reconnecting ? "reconnecting to"
                         : client->has_joined    ? "disconnected from"
                                                 : "cannot join";
    if (client->is_closed && client->playback)
        memcpy(status.text, client->playback->reader.error.text, sizeof status.text);
    else if (client->is_closed || client->is_reconnecting)
        snprintf(status.text, sizeof status.text, "%s %s: %s", prefix, client->address, client->reason_text);
    unlock_client(client);
    return status;
}

void tidewire_set_input(tidewire_client *client, tidewire_input input)
{
    tw_input quantised = tw_input_make(input.forward, input.right, input.yaw, input.pitch, input.buttons);
    tw_input_history_set_current(&lock_client(client)->connection.sync.inputs, quantised);
    unlock_client(client);
}

bool tidewire_chat(tidewire_client *client, const char *text)
{
    char line[TW_CHAT_BYTES];
    tw_escape_text(text, line, sizeof line);
    tw_codec codec = tw_begin_message(&lock_client(client)->send_buffer, TW_MESSAGE_CHAT);
    tw_code_chat(&codec, line);
    bool is_sent = send_message(client, TW_RELIABLE);
    unlock_client(client);
    return is_sent;
}

static double clamp_coordinate(double coordinate)
{
    return isnan(coordinate) ? 0 : fmax(-TW_MAX_COORDINATE, fmin(coordinate, TW_MAX_COORDINATE));
}

void tidewire_set_point_of_view(tidewire_client *client, const tidewire_point *point)
{
    tw_sync_state *sync = &lock_client(client)->connection.sync;
    sync->has_point_of_view = point;
    if (point)
        sync->point_of_view =
            (tw_point){clamp_coordinate(point->x), clamp_coordinate(point->y), clamp_coordinate(point->z)};
    unlock_client(client);
}

tidewire_stats tidewire_get_stats(const tidewire_client *client)
{
    if (!client->network)
        return (tidewire_stats){};
    const tw_server_connection *connection = &lock_client(client)->connection;
    const tw_clock_sync *clock = &connection->sync.clock;
    tw_net_stats network = tw_net_client_get_stats(client->network);
    tidewire_stats stats = connection->stats;
    stats.bytes_sent = network.traffic.bytes_sent;
    stats.bytes_received = network.traffic.bytes_received;
    stats.datagrams_received = network.traffic.datagrams_received;
    stats.datagrams_lost = network.traffic.datagrams_lost;
    stats.round_trip = network.round_trip;
    stats.corrections = client->view_stats.corrections;
    stats.corrections_over_2cm = client->view_stats.corrections_over_2cm;
    stats.correction = client->view_stats.correction;
    stats.witness_checks = client->view_stats.witness_checks;
    stats.witness_mismatches = client->view_stats.witness_mismatches;
    stats.witness_water_error = client->view_stats.witness_water_error;
    stats.witness_body_error = client->view_stats.witness_body_error;
    stats.loss = tw_clock_sync_get_loss(clock);
    if (tw_clock_sync_is_ready(clock)) {
        double delay_ticks =
            (double)stats.newest_tick - tw_clock_sync_get_view_time(clock, connection->snapshot_arrival_time);
        stats.snapshot_age = client->now - connection->snapshot_arrival_time + network.round_trip / 2;
        stats.display_delay = fmax(delay_ticks, 0) / TW_TICKS_PER_SECOND + network.round_trip / 2;
    }
    unlock_client(client);
    return stats;
}

// ---- Playback and time ----

tidewire_playback tidewire_get_playback(const tidewire_client *client)
{
    const tw_playback *playback = client->playback;
    if (!playback)
        return (tidewire_playback){};
    return (tidewire_playback){playback->target_ticks / TW_TICKS_PER_SECOND,
                               playback->length_ticks / TW_TICKS_PER_SECOND, playback->speed,
                               playback->target_ticks >= playback->length_ticks};
}

void tidewire_set_speed(tidewire_client *client, double speed)
{
    if (client->playback)
        client->playback->speed = fmin(fmax(speed, 0), MAX_PLAYBACK_SPEED);
}

void tidewire_seek(tidewire_client *client, double seconds)
{
    tw_playback *playback = client->playback;
    if (!playback)
        return;
    playback->target_ticks = fmin(fmax(rint(seconds * TW_TICKS_PER_SECOND), 0), playback->length_ticks);
    playback->needs_seek = true;
}

static bool advance_playback(tidewire_client *client, double now, bool is_single_tick)
{
    const tw_sync_state *sync = &lock_client(client)->connection.sync;
    tw_point point = sync->point_of_view;
    bool has_point = sync->has_point_of_view;
    unlock_client(client);
    bool has_advanced = tw_playback_advance(client->playback, now, has_point ? &point : nullptr, is_single_tick);
    lock_client(client)->is_closed = client->playback->reader.error.text[0];
    client->reason = client->is_closed ? TW_REASON_BAD_MESSAGE : TW_REASON_NONE;
    unlock_client(client);
    return has_advanced;
}

static bool advance_view(tidewire_client *client, double now, bool is_single_tick)
{
    tw_view *view = client->view;
    if (!view)
        return false;
    if (client->playback)
        return advance_playback(client, now, is_single_tick);
    tw_sync_state sync;
    lock_client(client);
    client->now = fmax(client->now, now);
    update_connection(client);
    bool is_loaded = tw_view_take_messages(view, &client->connection, &sync);
    unlock_client(client);
    if (!is_loaded)
        return false;
    // The view uses its caller's time, not the connection's, so that the same `now` always gives the same moment.
    sync.clock.now = now;
    bool has_advanced = tw_view_advance(view, &sync, is_single_tick);
    lock_client(client)->view_stats = view->stats;
    if (view->invalid_field)
        close_on_invalid_message(client, view->invalid_field);
    unlock_client(client);
    return has_advanced;
}

static tw_view *get_ready_view(const tidewire_client *client)
{
    return client->view && client->view->is_ready ? client->view : nullptr;
}

bool tidewire_advance(tidewire_client *client, double now)
{
    advance_view(client, now, false);
    return get_ready_view(client);
}

bool tidewire_advance_tick(tidewire_client *client, double now)
{
    return advance_view(client, now, true);
}

tidewire_moment tidewire_get_moment(const tidewire_client *client)
{
    const tw_view *view = get_ready_view(client);
    if (!view)
        return (tidewire_moment){};
    return (tidewire_moment){view->water.tick, view->water.fraction, tw_export_point(view->water.point_of_view)};
}

// ---- The scene, the board and bodies ----

const tidewire_scene *tidewire_get_scene(const tidewire_client *client)
{
    return get_ready_view(client) ? &client->view->scene.exported : nullptr;
}

const tidewire_board *tidewire_get_board(const tidewire_client *client)
{
    return get_ready_view(client) ? &client->view->game_state.exported : nullptr;
}

// Null if the view is not ready.
static tw_view *update_bodies(tidewire_client *client)
{
    tw_view *view = get_ready_view(client);
    if (!view || view->are_bodies_current)
        return view;
    view->bodies.count = 0;
    if (client->playback)
        tw_playback_add_bodies(client->playback);
    else
        tw_view_add_live_bodies(view);
    tw_view_finish_bodies(view);
    return view;
}

tidewire_bodies tidewire_get_bodies(tidewire_client *client)
{
    const tw_view *view = update_bodies(client);
    return view ? (tidewire_bodies){view->bodies.items, view->bodies.count} : (tidewire_bodies){};
}

const tidewire_body *tidewire_find_body(tidewire_client *client, uint32_t id)
{
    return update_bodies(client) ? tw_view_find_body(client->view, id) : nullptr;
}

const tidewire_body *tidewire_own_body(tidewire_client *client)
{
    return update_bodies(client) ? tw_view_find_body(client->view, client->view->own_body) : nullptr;
}

static uint32_t find_label(const tidewire_label *labels, uint32_t count, const char *name)
{
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(labels[i].name, name) == 0)
            return labels[i].first;
    return TIDEWIRE_NONE;
}

uint32_t tidewire_find_kind(const tidewire_client *client, const char *name)
{
    const tidewire_scene *scene = tidewire_get_scene(client);
    uint32_t kind = scene ? find_label(scene->kind_names, scene->kind_name_count, name) : TIDEWIRE_NONE;
    return scene && kind < scene->kind_count ? kind : TIDEWIRE_NONE;
}

uint32_t tidewire_find_body_id(const tidewire_client *client, const char *name)
{
    const tidewire_scene *scene = tidewire_get_scene(client);
    return scene ? find_label(scene->body_names, scene->body_name_count, name) : TIDEWIRE_NONE;
}

float tidewire_cast(tidewire_client *client, tidewire_point from, tidewire_vec3 direction, float distance, float radius)
{
    if (!update_bodies(client))
        return distance;
    tw_capsule sphere = {.centre = {from.x, from.y, from.z}, .radius = radius};
    return tw_view_cast_sphere(client->view, sphere, (tw_vec3){direction.x, direction.y, direction.z}, distance);
}

// ---- Water ----

static bool is_in_world(double x, double z)
{
    return fabs(x) <= 2 * TW_MAX_COORDINATE && fabs(z) <= 2 * TW_MAX_COORDINATE;
}

static tidewire_water export_water(tw_client_water *water, tw_water_sample waves, tw_point point, bool adds_ripples)
{
    const tw_ripples *ripples = adds_ripples ? tw_client_water_get_ripples(water, point) : nullptr;
    tw_water_sample sample = tw_add_ripples(waves, ripples, point);
    return (tidewire_water){sample.height, tw_export_vec3(sample.normal), tw_export_vec3(sample.velocity),
                            sample.height - waves.height, ripples || !water->ripples};
}

void tidewire_water_at_spots(tidewire_client *client, const tidewire_spot *spots, size_t count, tidewire_water *water)
{
    constexpr size_t batch_size = 64;
    tw_view *view = get_ready_view(client);
    for (size_t first = 0; first < count; first += batch_size) {
        size_t size = TW_MIN(count - first, batch_size);
        const tidewire_spot *batch = spots + first;
        tw_point points[batch_size];
        tw_water_sample waves[batch_size];
        for (size_t i = 0; i < size; i++)
            points[i] = is_in_world(batch[i].x, batch[i].z) ? (tw_point){batch[i].x, 0, batch[i].z} : (tw_point){};
        if (view)
            tw_wave_field_sample(&view->water.waves, points, size, waves);
        for (size_t i = 0; i < size; i++) {
            bool is_valid = view && is_in_world(batch[i].x, batch[i].z);
            water[first + i] = is_valid ? export_water(&view->water, waves[i], points[i], true) : (tidewire_water){};
        }
    }
}

tidewire_water tidewire_water_at(tidewire_client *client, double x, double z)
{
    tidewire_water water;
    tidewire_water_at_spots(client, &(tidewire_spot){x, z}, 1, &water);
    return water;
}

tidewire_water tidewire_waves_at(const tidewire_client *client, double x, double z)
{
    tw_view *view = get_ready_view(client);
    if (!view || !is_in_world(x, z))
        return (tidewire_water){};
    tw_point point = {x, 0, z};
    return export_water(&view->water, tw_wave_field_sample_at(&view->water.waves, point), point, false);
}

void tidewire_get_waves(const tidewire_client *client, double anchor_x, double anchor_z, tidewire_waves *waves)
{
    memset(waves, 0, offsetof(tidewire_waves, waves));
    if (get_ready_view(client) && is_in_world(anchor_x, anchor_z))
        tw_export_waves(&client->view->water.waves, anchor_x, anchor_z, waves);
}

tidewire_ripples *tidewire_get_ripples(tidewire_client *client)
{
    if (!get_ready_view(client))
        return nullptr;
    client->view->water.are_ripples_in_use = true;
    return client->view->water.exporter;
}

bool tidewire_next_splash(tidewire_client *client, tidewire_splash *splash)
{
    return get_ready_view(client) && tw_client_water_poll_splash(&client->view->water, splash);
}
