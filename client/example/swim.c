// Joins a server, swims towards +x for two seconds, and prints the water at the origin as it goes.
//
//     cc swim.c $(pkg-config --cflags --libs tidewire) -o swim && ./swim 127.0.0.1:7654
#include <stdio.h>
#include <threads.h>
#include <tidewire.h>

int main(int argc, char **argv)
{
    tidewire_error error;
    tidewire_options options = {
        .address = argc > 1 ? argv[1] : "127.0.0.1:7654", .name = "Example", .background = true};
    tidewire_client *client = tidewire_connect(&options, &error);
    if (!client) {
        fprintf(stderr, "%s\n", error.text);
        return 2;
    }
    tidewire_set_input(client, (tidewire_input){.forward = 1});

    int ticks = 0;
    tidewire_status status;
    while ((status = tidewire_get_status(client)).state != TIDEWIRE_CLOSED && ticks < 2 * TIDEWIRE_TICKS_PER_SECOND) {
        if (!tidewire_advance_tick(client, tidewire_now())) {
            thrd_sleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
            continue;
        }
        const tidewire_body *own = tidewire_own_body(client);
        if (own && ticks++ % 20 == 0)
            printf("tick %llu: water %.5f m, %u bodies, swimmer at x = %.2f m\n",
                   (unsigned long long)tidewire_get_moment(client).tick, tidewire_water_at(client, 0, 0).height,
                   tidewire_get_bodies(client).count, own->position.x);
    }
    tidewire_close(client);
    if (status.state == TIDEWIRE_CLOSED)
        fprintf(stderr, "%s\n", status.text);
    return status.state == TIDEWIRE_CLOSED;
}
