// A C11 client written against release 0.1. Do not update it: it stands for programs that users already have.
//
//     client play RECORDING           one JSON line for every 15th tick
//     client describe RECORDING       the scene and its kinds, as JSON
//     client join ADDRESS [KEY_FILE]  the outcome, as JSON
#include <stdio.h>
#include <string.h>
#include <threads.h>
#include <tidewire.h>

static void print_tick(tidewire_client *client, const unsigned splash_counts[4])
{
    const tidewire_scene *scene = tidewire_get_scene(client);
    printf("{\"tick\": %llu, \"gauges\": [", (unsigned long long)tidewire_get_moment(client).tick);
    for (uint32_t i = 0; i < scene->gauge_count; i++)
        printf("%s%.5f", i ? ", " : "", tidewire_water_at(client, scene->gauges[i].x, scene->gauges[i].z).height);
    printf("], \"splash_counts\": [%u, %u, %u, %u], \"bodies\": [", splash_counts[0], splash_counts[1],
           splash_counts[2], splash_counts[3]);
    tidewire_bodies bodies = tidewire_get_bodies(client);
    for (uint32_t i = 0; i < bodies.count; i++) {
        const tidewire_body *body = &bodies.items[i];
        printf("%s{\"id\": %u, \"position\": [%.4f, %.4f, %.4f], \"rotation\": [%.5f, %.5f, %.5f, %.5f]}",
               i ? ", " : "", body->id, body->position.x, body->position.y, body->position.z, body->rotation.x,
               body->rotation.y, body->rotation.z, body->rotation.w);
    }
    puts("]}");
}

static void play_recording(tidewire_client *client)
{
    unsigned splash_counts[4] = {0}; // by tidewire_splash_cause
    for (int step = 0; step < 600 && !tidewire_get_playback(client).has_ended; step++) {
        while (tidewire_advance_tick(client, step * 0.05)) {
            tidewire_splash splash;
            while (tidewire_next_splash(client, &splash))
                splash_counts[splash.cause % 4]++;
            if (tidewire_get_moment(client).tick % 15 == 0)
                print_tick(client, splash_counts);
        }
        tidewire_advance(client, step * 0.05);
    }
}

static void describe_scene(tidewire_client *client)
{
    if (!tidewire_advance(client, 0))
        return;
    const tidewire_scene *scene = tidewire_get_scene(client);
    printf("{\"game\": \"%s\", \"basin\": [%d, %g, %g, %g], \"ripples\": [%d, %g, %g, %g], \"is_cartoon\": %d, ",
           scene->game, scene->has_basin, scene->basin_x, scene->basin_z, scene->basin_depth, scene->has_ripples,
           scene->ripple_cell, scene->ripple_speed, scene->ripple_decay, scene->is_cartoon);
    printf("\"spawn\": [%g, %g, %g], \"look\": [%g, %g, %g, %d, %d, %d, %g, %g], \"kinds\": [", scene->spawn.x,
           scene->spawn.z, scene->spawn_radius, scene->sun.x, scene->sun.y, scene->sun.z, scene->water_colour[0],
           scene->water_colour[1], scene->water_colour[2], scene->clarity, scene->haze);
    for (uint32_t i = 0; i < scene->kind_count; i++) {
        const tidewire_kind *kind = &scene->kinds[i];
        printf("%s[%d, %d, %d, %d, %d, %d, %d, %g, %g, %g, %g, %u]", i ? ", " : "", kind->shape, kind->mover,
               kind->floating, kind->texture, kind->colour[0], kind->colour[1], kind->colour[2], kind->mass,
               kind->half_extents.x, kind->half_extents.y, kind->half_extents.z,
               kind->mesh == TIDEWIRE_NONE ? 0 : scene->meshes[kind->mesh].drawn.triangle_count);
    }
    puts("]}");
}

static void join_server(tidewire_client *client)
{
    double deadline = tidewire_now() + 60;
    tidewire_status status;
    bool has_body = false;
    do {
        thrd_sleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
        has_body = tidewire_advance(client, tidewire_now()) && tidewire_own_body(client);
        status = tidewire_get_status(client);
    } while (!has_body && status.state != TIDEWIRE_CLOSED && tidewire_now() < deadline);
    printf("{\"has_body\": %s, \"reason\": \"%s\"}\n", has_body ? "true" : "false", status.reason);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    bool is_live = strcmp(argv[1], "join") == 0;
    tidewire_error error;
    tidewire_options options = {.address = argv[2], .key_file = argv[3], .name = "Release", .background = true};
    tidewire_client *client = is_live ? tidewire_connect(&options, &error) : tidewire_open_recording(argv[2], &error);
    if (!client) {
        fprintf(stderr, "%s\n", error.text);
        return 2;
    }
    if (is_live)
        join_server(client);
    else if (strcmp(argv[1], "play") == 0)
        play_recording(client);
    else
        describe_scene(client);
    tidewire_close(client);
    return 0;
}
