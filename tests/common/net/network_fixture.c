#include "network_fixture.h"

#include <stdio.h>

network_fixture *fixture_create(tw_net_server_options options, tw_network_conditions conditions)
{
    network_fixture *fixture = TW_NEW(network_fixture, 1);
    options.address.host = TW_LOOPBACK;
    options.version = TEST_VERSION;
    fixture->now = 100;
    fixture->unix_time = TEST_UNIX_TIME;
    fixture->server = tw_net_server_create(&options, nullptr);
    assert_non_null(fixture->server);
    fixture->options = options;
    fixture->options.address = tw_net_server_get_address(fixture->server);
    fixture->simulator = tw_network_simulator_create(fixture->options.address, &conditions, nullptr);
    assert_non_null(fixture->simulator);
    return fixture;
}

static void free_log(event_log *log)
{
    free(log->hello.items);
    free(log->reliable.items);
    free(log->unreliable.items);
}

void fixture_destroy(network_fixture *fixture)
{
    for (uint32_t i = 0; i < fixture->client_count; i++) {
        tw_net_client_destroy(fixture->clients[i].net);
        free_log(&fixture->clients[i].log);
    }
    tw_net_server_destroy(fixture->server);
    tw_network_simulator_destroy(fixture->simulator);
    free_log(&fixture->log);
    free(fixture);
}

test_client *fixture_add_client_with(network_fixture *fixture, tw_net_client_options options)
{
    test_client *client = &fixture->clients[fixture->client_count++];
    options.server = options.server.port ? options.server : tw_network_simulator_get_address(fixture->simulator);
    options.version = options.version ? options.version : TEST_VERSION;
    options.hello = TEST_HELLO;
    options.hello_size = sizeof TEST_HELLO;
    client->net = tw_net_client_create(&options, nullptr);
    assert_non_null(client->net);
    return client;
}

test_client *fixture_add_client(network_fixture *fixture, const tw_credential *credential)
{
    return fixture_add_client_with(fixture,
                                   (tw_net_client_options){.credential = credential ? *credential : (tw_credential){}});
}

test_client *fixture_join(network_fixture *fixture, const tw_credential *credential)
{
    test_client *client = fixture_add_client(fixture, credential);
    while (!client->log.count[TW_NET_JOINED] && !client->log.count[TW_NET_LEFT])
        fixture_step(fixture);
    return client;
}

static void log_event(event_log *log, const tw_net_event *event)
{
    log->count[event->kind]++;
    log->peer = event->peer;
    if (event->kind == TW_NET_LOST || event->kind == TW_NET_LEFT) {
        log->reason = event->reason;
        snprintf(log->text, sizeof log->text, "%s", event->text);
        return;
    }
    tw_bytes *bytes = event->delivery == TW_RELIABLE ? &log->reliable : &log->unreliable;
    if (event->kind != TW_NET_MESSAGE) {
        bytes = &log->hello;
        bytes->count = 0;
    }
    tw_bytes_append(bytes, event->data, event->size);
}

void fixture_step(network_fixture *fixture)
{
    tw_net_event event;
    fixture->now += TICK_SECONDS;
    tw_network_simulator_update(fixture->simulator, fixture->now);
    if (fixture->server) {
        tw_net_server_receive(fixture->server, fixture->now, fixture->unix_time);
        while (tw_net_server_poll_event(fixture->server, &event))
            log_event(&fixture->log, &event);
        tw_net_server_flush(fixture->server, fixture->now);
    }
    tw_network_simulator_update(fixture->simulator, fixture->now);
    for (test_client *client = fixture->clients; client < fixture->clients + fixture->client_count; client++) {
        if (!client->net || client->is_suspended)
            continue;
        tw_net_client_receive(client->net, fixture->now);
        while (tw_net_client_poll_event(client->net, &event))
            log_event(&client->log, &event);
        tw_net_client_flush(client->net, fixture->now);
    }
    tw_network_simulator_update(fixture->simulator, fixture->now);
}

void fixture_run(network_fixture *fixture, double seconds)
{
    for (long ticks = lround(seconds / TICK_SECONDS); ticks > 0; ticks--)
        fixture_step(fixture);
}

raw_client raw_client_open(const network_fixture *fixture, uint8_t host)
{
    raw_client raw = {.server = fixture->options.address};
    assert_int_equal(tw_udp_open(&(tw_address){.host = 127u << 24 | host}, &raw.socket), 0);
    return raw;
}

void raw_client_send(const raw_client *raw, const void *data, size_t size)
{
    tw_udp_send(raw->socket, (tw_udp_packet){raw->server, data, size});
}

bool raw_client_receive(const raw_client *raw, tw_datagram *datagram)
{
    tw_udp_packet packet;
    bool has_datagram = tw_udp_receive(raw->socket, datagram->bytes, sizeof datagram->bytes, &packet);
    datagram->size = packet.size;
    return has_datagram;
}

void raw_client_send_sealed(raw_client *raw, tw_datagram_kind kind, const void *payload, size_t size)
{
    tw_datagram sealed;
    tw_datagram_seal(&raw->session, kind, payload, size, &sealed);
    raw_client_send(raw, sealed.bytes, sealed.size);
}

void raw_client_join(network_fixture *fixture, raw_client *raw)
{
    tw_datagram datagram;
    tw_credential ticket;
    tw_noise noise = tw_handshake_write_request(TEST_VERSION, &(tw_credential){}, &datagram);
    raw_client_send(raw, datagram.bytes, datagram.size);
    fixture_step(fixture);
    assert_true(raw_client_receive(raw, &datagram));
    assert_true(tw_handshake_read_response(&noise, datagram.bytes, datagram.size, &raw->session, &ticket));
    raw_client_send_sealed(raw, TW_DATAGRAM_HELLO, nullptr, 0);
    fixture_step(fixture);
    assert_true(raw_client_receive(raw, &datagram));
}
