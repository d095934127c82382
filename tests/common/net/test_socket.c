// The platform's sockets, on loopback and in a temporary directory.
#include "check.h"
#include "platform/socket.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static tw_socket open_loopback(tw_address *address)
{
    tw_socket socket;
    *address = (tw_address){.host = TW_LOOPBACK};
    assert_int_equal(tw_udp_open(address, &socket), 0);
    assert_int_not_equal(address->port, 0);
    return socket;
}

TEST(a_batch_arrives_in_order_without_the_datagram_that_cannot_be_sent)
{
    constexpr int COUNT = 150; // more than one system call sends
    constexpr int INVALID_INDEX = 70;
    tw_address source, destination;
    tw_socket sender = open_loopback(&source), receiver = open_loopback(&destination);
    uint8_t values[COUNT], value;
    tw_udp_packet packets[COUNT], received;
    for (int i = 0; i < COUNT; i++) {
        values[i] = (uint8_t)i;
        packets[i] = (tw_udp_packet){destination, &values[i], 1};
    }
    packets[INVALID_INDEX].address.port = 0;
    tw_udp_send_batch(sender, packets, COUNT);
    for (int i = 0; i < COUNT - 1; i++) {
        assert_true(tw_udp_receive(receiver, &value, 1, &received));
        assert_int_equal(value, i + (i >= INVALID_INDEX));
        assert_int_equal(received.address.port, source.port);
    }
    assert_false(tw_udp_receive(receiver, &value, 1, &received));
    tw_socket_close(sender);
    tw_socket_close(receiver);
}

TEST(polling_reports_only_the_readable_socket)
{
    tw_address idle_address, busy_address;
    tw_socket idle = open_loopback(&idle_address), busy = open_loopback(&busy_address);
    tw_poll_set set;
    uint32_t tags[2];
    assert_int_equal(tw_poll_set_create(&set), 0);
    assert_int_equal(tw_poll_set_add(set, idle, 11), 0);
    assert_int_equal(tw_poll_set_add(set, busy, 22), 0);
    tw_udp_send(idle, (tw_udp_packet){busy_address, "", 1});
    assert_true(tw_socket_wait_readable(busy, 5));
    assert_false(tw_socket_wait_readable(idle, 0.01));
    assert_int_equal(tw_poll_set_get_readable(set, tags, 2), 1);
    assert_int_equal(tags[0], 22);
    tw_socket_close(busy);
    assert_int_equal(tw_poll_set_get_readable(set, tags, 2), 0);
    assert_int_equal(tw_udp_open(&idle_address, &busy), EADDRINUSE);
    tw_socket_close(idle);
    tw_poll_set_destroy(set);
}

TEST(a_local_socket_is_private_and_replaces_only_a_stale_one)
{
    char directory[] = "/tmp/tidewire-socket-XXXXXX", path[64], text[16] = "";
    assert_non_null(mkdtemp(directory));
    snprintf(path, sizeof path, "%s/socket", directory);
    tw_socket listener, second, client, server;
    assert_int_equal(tw_local_socket_listen(path, &listener), 0);
    assert_int_equal(tw_local_socket_listen(path, &second), EADDRINUSE);
    tw_socket_close(listener);
    assert_int_equal(tw_local_socket_listen(path, &listener), 0);
    struct stat info;
    assert_int_equal(stat(path, &info), 0);
    assert_int_equal(info.st_mode & 077, 0);

    assert_int_equal(tw_local_socket_connect(path, 5, &client), 0);
    assert_int_equal(tw_local_socket_accept(listener, 5, &server), 0);
    assert_true(tw_local_socket_is_peer_trusted(server));
    tw_stream_write(client, "sta", 3);
    tw_stream_write(client, "tus", 3);
    tw_stream_close_output(client);
    assert_int_equal(tw_stream_read(server, text, sizeof text), 6);
    assert_string_equal(text, "status");

    tw_local_socket_stop_listening(listener, path);
    assert_int_not_equal(tw_local_socket_accept(listener, 5, &second), 0);
    tw_socket_close(client);
    tw_socket_close(server);
    tw_socket_close(listener);
    assert_int_equal(rmdir(directory), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_batch_arrives_in_order_without_the_datagram_that_cannot_be_sent),
        cmocka_unit_test(polling_reports_only_the_readable_socket),
        cmocka_unit_test(a_local_socket_is_private_and_replaces_only_a_stale_one),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
