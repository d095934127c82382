// Steps a world with a little of everything in it, on each SIMD path and thread count, and checks its hash.
// It builds its scene in code, so that a cross compiler needs no YAML library.
#include <inttypes.h>
#include <stdio.h>

#include "core/random.h"
#include "golden_hashes.h"
#include "world/world.h"

constexpr int TICKS = 180;
constexpr int SIDE = 14;
constexpr tw_hash RELEASED_HASH = 0xf467217369b5ce67u;

static tw_vec3 wedge_vertices[] = {{-1.5f, -0.4f, 0}, {-1.5f, 0.4f, -0.6f}, {-1.5f, 0.4f, 0.6f},
                                   {1.5f, -0.4f, 0},  {1.5f, 0.4f, -0.6f},  {1.5f, 0.4f, 0.6f}};
static uint32_t wedge_indices[] = {0, 2, 1, 3, 4, 5, 0, 1, 4, 0, 4, 3, 0, 3, 5, 0, 5, 2, 1, 2, 5, 1, 5, 4};
static tw_triangles wedge_part = {wedge_vertices, wedge_indices, 6, 8};
static tw_mesh wedge = {.parts = &wedge_part,
                        .part_count = 1,
                        .volume = 1.44f,
                        .centroid = {0, 0.4f / 3, 0},
                        .inertia = {{0.0956f, 0, 0}, {0, 0.81f, 0}, {0, 0, 0.7856f}}};

static void add_bodies(tw_scene *scene)
{
    wedge.drawn = wedge.hull = wedge_part;
    tw_mesh_compute_part_bounds(&wedge);
    tw_random random = {1};
    for (uint32_t i = 0; i < 2 * TW_SHAPE_COUNT * TW_FLOAT_COUNT; i++) {
        tw_kind_desc desc = tw_kind_desc_default();
        desc.shape = (tw_shape_type)(i % TW_SHAPE_COUNT);
        desc.floating = i / TW_SHAPE_COUNT < TW_FLOAT_COUNT ? (tw_float_mode)(i / TW_SHAPE_COUNT) : TW_FLOAT_VOLUME;
        desc.mesh = desc.shape == TW_SHAPE_MESH ? &wedge : nullptr;
        desc.size.x = tw_random_between(&random, 0.5f, 2.5f);
        desc.density = tw_random_between(&random, 50, 1100);
        desc.restitution = tw_random_between(&random, 0, 0.5f);
        desc.probes_per_tick = i % 2;
        desc.push = 0.5f;
        desc.mover = i == 16 ? TW_MOVER_FIXED : TW_MOVER_FREE;
        TW_PUSH(scene->kinds, desc);
    }
    TW_PUSH(scene->motions, (tw_scene_motion){{0.5f, 0, 0}, {0.3f, 0.2f, 0.1f}});
    for (uint32_t row = 0; row < SIDE; row++)
        for (uint32_t column = 0; column < SIDE; column++) {
            tw_scene_body body = {
                .x = 5e4 + column * 2.2, .z = row * 2.2, .kind = tw_random_below(&random, scene->kinds.count)};
            body.y = tw_random_between(&random, -1, 3);
            body.rotation = tw_quat_from_axis_angle((tw_vec3){0.6f, 0.8f, 0}, tw_random_between(&random, 0, 6));
            TW_PUSH(scene->bodies, body);
            uint32_t index = scene->bodies.count - 1;
            tw_kind_add_scenery(&scene->static_world, &scene->kinds.items[body.kind],
                                tw_scene_get_body_state(scene, index).pose, index);
        }
    tw_static_world_build_tree(&scene->static_world);
}

static tw_scene make_scene(void)
{
    tw_scene scene = {.water_density = 1000,
                      .ripples = {true, 0.25f, 2, 1.5f},
                      .pull = {{5e4 + 15, 15}, 0.5f},
                      .level_of_detail = {true, 10}};
    tw_waves_from_sea(&scene.waves, (tw_wave_environment){.clock = 3.2e7}, tw_sea_from_wind(8));
    TW_PUSH(scene.weather, (tw_scene_weather){.tick = 10, .seconds = 5, .scale = 1.5, .target = scene.waves});
    TW_PUSH(scene.splashes, (tw_scene_splash){.tick = 5, .x = 5e4 + 7.3, .z = 9.1, .radius = 1, .depth = 0.2f});
    TW_PUSH(scene.schools,
            (tw_scene_school){.count = 50, .position = {5e4, -2, 0}, .radius = 8, .length = 0.4f, .speed = 1});
    add_bodies(&scene);
    return scene;
}

static tw_world *create_world(const tw_scene *scene, tw_world_options options)
{
    tw_world *world = tw_world_create(scene, options);
    tw_kind_desc swimmer = tw_swimmer_make_kind();
    uint32_t player =
        tw_world_add_mover(world, tw_bodies_add_kind(&world->bodies, &swimmer), (tw_point){5e4 - 3, 0, 5}, 0, true);
    tw_movers_set_input(world->movers, player, (tw_input){.forward = 100});
    return world;
}

// With `is_restored`, it continues from halfway in a new world, restored from the first. Returns 0 if that fails.
static tw_hash simulate_scene(const tw_scene *scene, tw_world_options options, bool is_restored)
{
    tw_world *world = create_world(scene, options);
    bool is_valid = true;
    for (int tick = 0; is_valid && tick < TICKS; tick++) {
        tw_world_step(world);
        if (is_restored && tick == TICKS / 2) {
            tw_bytes saved = {};
            tw_world_save(world, &saved);
            tw_world_destroy(world);
            world = create_world(scene, options);
            is_valid = tw_world_restore(world, saved.items, saved.count, nullptr);
            free(saved.items);
        }
    }
    tw_hash hash = is_valid ? tw_world_get_hash(world) : 0;
    tw_world_destroy(world);
    return hash;
}

static bool is_table_valid(void)
{
    bool is_valid = golden_hashes[0].hash == RELEASED_HASH && TW_COUNT(golden_hashes) == TW_SIMULATION_VERSION;
    for (size_t i = 0; i < TW_COUNT(golden_hashes); i++)
        is_valid &= golden_hashes[i].version == (int)i + 1;
    return is_valid;
}

int main(void)
{
    if (!is_table_valid()) {
        printf("golden_hashes.h needs one row for each version from 1 to TW_SIMULATION_VERSION (%d)\n",
               TW_SIMULATION_VERSION);
        return 1;
    }
    static tw_scene scene;
    scene = make_scene();
    int failure_count = 0;
    for (tw_simd simd = TW_SIMD_BASELINE; simd <= tw_simd_get_best(); simd++)
        for (int threads = simd == tw_simd_get_best() ? 4 : 1; threads >= 1; threads /= 2)
            for (int is_restored = 0; is_restored <= (threads == 1); is_restored++) {
                tw_hash hash = simulate_scene(&scene, (tw_world_options){simd, threads}, is_restored);
                printf("%s, %d threads%s: 0x%016" PRIx64 "\n", tw_simd_get_name(simd), threads,
                       is_restored ? ", restored" : "", hash);
                failure_count += hash != golden_hashes[TW_SIMULATION_VERSION - 1].hash;
            }
    if (failure_count)
        printf("Expected 0x%016" PRIx64 ". If the change is intended, raise TW_SIMULATION_VERSION and append a row to "
               "golden_hashes.h.\n",
               golden_hashes[TW_SIMULATION_VERSION - 1].hash);
    return failure_count > 0;
}
