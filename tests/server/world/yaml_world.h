// A world from a scene's text, for tests and benchmarks.
#pragma once

#include <stdarg.h>
#include <stdio.h>

#include "assets/scene_loader.h"
#include "world/world.h"

static inline tw_scene *parse_scene(const char *text)
{
    tw_error error;
    tw_scene *scene = tw_scene_parse(text, &error);
    if (!scene) {
        fprintf(stderr, "%s\n", error.text);
        abort();
    }
    return scene;
}

// The world owns its scene: release it with destroy_world.
static inline tw_world *create_world_with_options(tw_world_options options, const char *text)
{
    return tw_world_create(parse_scene(text), options);
}

// On one thread.
[[gnu::format(printf, 1, 2)]] static inline tw_world *create_world(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        abort();
    va_end(arguments);
    tw_world *world = create_world_with_options((tw_world_options){tw_simd_get_best(), 1}, text);
    free(text);
    return world;
}

static inline void destroy_world(tw_world *world)
{
    tw_scene *scene = (tw_scene *)world->scene;
    tw_world_destroy(world);
    tw_scene_destroy(scene);
}

static inline void run_ticks(tw_world *world, int ticks)
{
    while (ticks-- > 0)
        tw_world_step(world);
}
