// A client that sends the messages that a test gives it: pipe_client HOST:PORT VERSION HELLO_IN_HEX
//
// Each line of standard input is "reliable HEX" or "unreliable HEX". It prints "reliable HEX" for each such message
// from the server, and "left REASON" at the end. It leaves when its input ends.
#include "net/client.h"

#include "platform/clock.h"
#include <poll.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t decode_hex(const char *hex, uint8_t *bytes, size_t capacity)
{
    size_t size = 0;
    sodium_hex2bin(bytes, capacity, hex, strlen(hex), "\n", &size, nullptr);
    return size;
}

static void forward_input(tw_net_client *client)
{
    static char line[2 * TW_NET_MAX_SIZE_TO_SERVER + 32];
    uint8_t bytes[TW_NET_MAX_SIZE_TO_SERVER];
    if (poll(&(struct pollfd){.events = POLLIN}, 1, 0) <= 0)
        return;
    const char *hex = fgets(line, sizeof line, stdin) ? strchr(line, ' ') : nullptr;
    if (hex)
        tw_net_client_send(client, line[0] == 'r' ? TW_RELIABLE : TW_UNRELIABLE, bytes,
                           decode_hex(hex + 1, bytes, sizeof bytes));
    else
        tw_net_client_close(client, TW_REASON_LEFT, nullptr);
}

// False once it has left.
static bool print_events(tw_net_client *client)
{
    tw_net_event event;
    while (tw_net_client_poll_event(client, &event)) {
        if (event.kind == TW_NET_LEFT) {
            printf("left %s\n", tw_reason_get_name(event.reason));
            return false;
        }
        if (event.kind != TW_NET_MESSAGE || event.delivery != TW_RELIABLE)
            continue;
        fputs("reliable ", stdout);
        for (size_t i = 0; i < event.size; i++)
            printf("%02x", event.data[i]);
        putchar('\n');
        fflush(stdout);
    }
    return true;
}

int main(int argc, char **argv)
{
    uint8_t hello[TW_NET_MAX_HELLO_SIZE];
    tw_net_client_options options = {.hello = hello, .join_timeout = 60};
    if (argc != 4 || !tw_address_parse(argv[1], &options.server, nullptr))
        return 2;
    options.version = (uint32_t)strtoul(argv[2], nullptr, 10);
    options.hello_size = decode_hex(argv[3], hello, sizeof hello);
    tw_net_client *client = tw_net_client_create(&options, nullptr);
    if (!client)
        return 1;
    setvbuf(stdin, nullptr, _IONBF, 0); // so that poll() sees every line
    do {
        forward_input(client);
        tw_net_client_flush(client, tw_get_monotonic_time());
        tw_sleep_until(tw_get_monotonic_time() + 0.01);
        tw_net_client_receive(client, tw_get_monotonic_time());
    } while (print_events(client));
    tw_net_client_destroy(client);
    return 0;
}
