// Worlds that exercise every part of the state, for tests and the fuzzer.
#pragma once

#include "core/random.h"
#include "world/world.h"

// A few of everything, so that its saved state is small: ground and mesh contacts, a compressed body, colliding `plane`
// bodies, a ship, fish, splashes and a change of weather.
static const char small_scene[] =
    "water: {basin: {size: [24, 24], depth: 3}, waves: [{length: 9, amplitude: 0.1}], ripples: {cell: 1}}\n"
    "splashes: [{time: 0.1, position: [3, 3], radius: 1, depth: 0.1}, {time: 1.5, position: [0, 3], radius: 1}]\n"
    "schools: [{count: 6, position: [0, -1, 0], radius: 4}]\n"
    "meshes: {wedge: [{shape: convex, points: [[-1, 0, -1], [1, 0, -1], [0, 0, 1], [0, 1, 0]]}]}\n"
    "bodies:\n"
    "- {size: [4, 1, 2], top_speed: 3, turn_rate: 20, position: [0, 0, -6]}\n"
    "- {size: [6, 1, 6], fixed: true, position: [6, 1, 6]}\n"
    "- {shape: box, mass: 5, position: [6, 2, 6]}\n"
    "- {shape: box, mass: 5000, position: [6, 3, 6]}\n"
    "- {mesh: wedge, position: [4.5, 1.5, 4.5]}\n"
    "- {radius: 0.3, density: 3000, position: [-3, -2.6, 0]}\n"
    "- {size: [2, 1, 1], float: plane, push: 0.1, position: [-8, 0, 5], velocity: [3, 0, 0]}\n"
    "- {size: [2, 1, 1], float: plane, position: [-5.5, 0, 5.3]}\n"
    "- {float: probes, position: [-6, 0, -6]}\n";

// Creates a world with three more kinds than the scene has: a swimmer, a fish and a crate.
static inline tw_world *create_played_world(const tw_scene *scene, tw_world_options options)
{
    tw_world *world = tw_world_create(scene, options);
    const tw_kind_desc kinds[] = {tw_swimmer_make_kind(), tw_fish_make_kind(0.6f, 1.5f), tw_kind_desc_default()};
    for (size_t i = 0; i < TW_COUNT(kinds); i++)
        tw_bodies_add_kind(&world->bodies, &kinds[i]);
    return world;
}

static inline void apply_random_action(tw_world *world, tw_random *random)
{
    uint32_t swimmer_kind = world->bodies.kinds.count - 3, index = tw_random_below(random, world->bodies.count);
    uint32_t recent = world->bodies.count - 1 - tw_random_below(random, TW_MIN(world->bodies.count, 8));
    float x = tw_random_between(random, -4, 4), z = tw_random_between(random, -4, 4);
    tw_point position = {world->scene->spawn.x + x, -0.3, world->scene->spawn.z + z};
    const tw_id_array *fish = tw_schools_get_fish(world->schools);
    uint32_t some_fish = fish->count ? fish->items[index % fish->count] : TW_NO_BODY;
    switch (tw_random_below(random, 12)) {
    case 0:
        tw_world_add_mover(world, swimmer_kind + index % 2, position, x, index % 3 != 0);
        break;
    case 1:
    case 2:
        position.y = 1.5;
        tw_world_create_body(world, swimmer_kind + 2, (tw_body_state){.pose = {position, TW_QUAT_IDENTITY}});
        break;
    case 3:
    case 4:
        tw_world_destroy_body(world, tw_world_get_body_id(world, recent));
        break;
    case 5:
        tw_movers_set_input(world->movers, recent, tw_input_make(1, 0, x, 0, index % 4));
        tw_movers_steer_ship(world->movers, 0, x, z);
        break;
    case 6:
        tw_world_request_splash(world, (tw_splash_desc){position.x, position.z, 1, 0.05f, .cause = TW_SPLASH_IMPACT});
        break;
    case 7:
        tw_world_change_weather(world, &world->scene->waves, 0.8 + x / 20, 2, nullptr);
        break;
    case 8:
        tw_schools_add_bait(world->schools, position, 8);
        tw_schools_add_threat(world->schools, position, 1);
        break;
    case 9:
        if (index % 2)
            tw_world_capture_fish(world, some_fish);
        else
            tw_world_release_fish(world, some_fish, x > 0);
        break;
    case 10:
        if (tw_bodies_is_alive(&world->bodies, 0) && world->scene->kinds.items[world->bodies.kind[0]].top_speed > 0)
            tw_world_place_on_deck(world, recent, 0, (tw_vec3){0, 2, 0});
        break;
    default:
        if (tw_bodies_is_alive(&world->bodies, recent) && world->bodies.kind[recent] == swimmer_kind + 2)
            tw_bodies_set_held(&world->bodies, recent, x > 0);
    }
}

// Steps, and then acts as a game would. The actions depend only on the world's state, so a restored world repeats them,
// and they come last, so that their effects are pending when the world is saved.
static inline void play_tick(tw_world *world)
{
    tw_world_step(world);
    tw_random random = {world->tick};
    if (world->bodies.count && tw_random_below(&random, 2))
        apply_random_action(world, &random);
}
