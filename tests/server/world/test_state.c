#include <string.h>

#include "check.h"
#include "state_fixture.h"
#include "yaml_world.h"

static const tw_world_options baseline = {TW_SIMD_BASELINE, 1};

static tw_bytes save_world(const tw_world *world)
{
    tw_bytes bytes = {};
    tw_world_save(world, &bytes);
    return bytes;
}

static void restore_world(tw_world *world, const tw_world *source)
{
    tw_bytes bytes = save_world(source);
    tw_error error;
    if (!tw_world_restore(world, bytes.items, bytes.count, &error))
        fail_msg("at tick %d: %s", (int)source->tick, error.text);
    free(bytes.items);
}

static void assert_contacts_equal(const tw_world *a, const tw_world *b)
{
    tw_contact_event_array expected = {}, actual = {};
    tw_world_get_contacts(a, &expected);
    tw_world_get_contacts(b, &actual);
    assert_int_equal(actual.count, expected.count);
    for (uint32_t i = 0; i < expected.count; i++) {
        const tw_contact_event *first = &expected.items[i], *second = &actual.items[i];
        assert_true(first->a == second->a && first->b == second->b && first->impulse == second->impulse);
        assert_memory_equal(&first->point, &second->point, sizeof first->point);
    }
    free(expected.items);
    free(actual.items);
}

// Compares the hashes, and also what callers observe, which does not rely on the schema.
static void assert_worlds_equal(const tw_world *a, const tw_world *b)
{
    assert_int_equal(tw_world_get_hash(a), tw_world_get_hash(b));
    assert_int_equal(a->bodies.count, b->bodies.count);
    assert_int_equal(tw_world_get_body_count(a), tw_world_get_body_count(b));
    assert_int_equal(tw_splashes_get_latest(a->splashes)->count, tw_splashes_get_latest(b->splashes)->count);
    assert_int_equal(tw_world_get_splash_history(a)->splashes.count, tw_world_get_splash_history(b)->reach.count);
    for (uint32_t index = 0; index < a->bodies.count; index++) {
        tw_body_state expected = tw_bodies_get_state(&a->bodies, index),
                      actual = tw_bodies_get_state(&b->bodies, index);
        assert_memory_equal(&expected, &actual, sizeof expected);
        assert_int_equal(tw_world_get_body_id(a, index).generation, tw_world_get_body_id(b, index).generation);
        assert_int_equal(tw_world_get_epoch(a, index), tw_world_get_epoch(b, index));
    }
    tw_point point = {a->scene->spawn.x, 0, a->scene->spawn.z};
    assert_true(tw_world_sample_water(a, point).height == tw_world_sample_water(b, point).height);
    assert_contacts_equal(a, b);
}

// The original is never restored. Every `interval` ticks, its copy is replaced by a fresh world restored from the copy,
// so an omission at any of them makes the two diverge for good.
static void assert_restored_world_continues(const tw_scene *scene, int tick_count, int interval)
{
    tw_world *original = create_played_world(scene, (tw_world_options){tw_simd_get_best(), 1});
    tw_world *copy = create_played_world(scene, baseline);
    for (int tick = 0; tick < tick_count; tick++) {
        if (tick % interval == 0) {
            tw_world_options options = {(tw_simd)(tick / interval % (int)(tw_simd_get_best() + 1)),
                                        1 + (tick / interval % 8 == 1)};
            tw_world *fresh = create_played_world(scene, options);
            restore_world(fresh, copy);
            tw_world_destroy(copy);
            copy = fresh;
            assert_worlds_equal(original, copy);
        }
        play_tick(original);
        play_tick(copy);
    }
    assert_worlds_equal(original, copy);
    assert_at_least(original->weather.revision, 2);
    assert_at_least(tw_movers_get_player_count(original->movers), 1);
    tw_world_destroy(copy);
    tw_world_destroy(original);
}

TEST(every_built_in_scene_continues_bit_for_bit_after_each_restore)
{
    char name[TW_MAX_SCENE_NAME_LENGTH + 1];
    uint32_t count = 0;
    for (; tw_scene_get_built_in_name(count, name); count++) {
        tw_scene *scene = tw_scene_load(name, nullptr);
        assert_non_null(scene);
        assert_restored_world_continues(scene, 400, 23);
        tw_scene_destroy(scene);
    }
    assert_at_least(count, 6);
}

TEST(a_world_with_every_feature_continues_after_a_restore_in_every_tick)
{
    tw_scene *scene = parse_scene(small_scene);
    assert_restored_world_continues(scene, 900, 1);
    tw_scene_destroy(scene);
}

// The first has pairs in several narrow-phase tasks. The second has bodies whose pairs are incomplete, and far ones.
TEST(crowded_worlds_continue_after_a_restore)
{
    const char *const texts[] = {
        "water: {sea: {height: 1, period: 5}, ripples: false}\npull: {acceleration: 2}\n"
        "bodies: [{size: [0.6, 0.4, 0.5], float: probes, grid: {count: [24, 24], pitch: 0.62}}]",
        "water: {sea: {height: 0.5, period: 5}}\nlevel_of_detail: {distance: 10}\n"
        "bodies: [{float: probes, grid: {count: [8, 8], pitch: 0.01}}, {grid: {count: [6, 6], pitch: 30}}]"};
    for (size_t i = 0; i < TW_COUNT(texts); i++) {
        tw_scene *scene = parse_scene(texts[i]);
        assert_restored_world_continues(scene, 300, 7);
        tw_scene_destroy(scene);
    }
}

static tw_world *play_small_scene(const tw_scene *scene, int tick_count)
{
    tw_world *world = create_played_world(scene, baseline);
    while (tick_count-- > 0)
        play_tick(world);
    return world;
}

TEST(a_world_that_has_run_on_can_be_rewound)
{
    tw_scene *scene = parse_scene(small_scene);
    tw_world *earlier = play_small_scene(scene, 50), *later = play_small_scene(scene, 400);
    restore_world(later, earlier);
    for (int tick = 0; tick < 200; tick++) {
        play_tick(earlier);
        play_tick(later);
    }
    assert_worlds_equal(earlier, later);
    tw_world_destroy(earlier);
    tw_world_destroy(later);
    tw_scene_destroy(scene);
}

TEST(the_hash_covers_changes_that_have_not_moved_anything_yet)
{
    tw_scene *scene = parse_scene(small_scene);
    tw_world *world = create_played_world(scene, baseline);
    tw_hash hashes[9];
    size_t count = 0;
    tw_body_state initial = {.pose.rotation = TW_QUAT_IDENTITY};
    tw_body_id crate = tw_world_create_body(world, 0, initial);
    uint32_t player = tw_world_add_mover(world, world->bodies.kinds.count - 3, (tw_point){}, 0, true);
    hashes[count++] = tw_world_get_hash(world);
    tw_world_destroy_body(world, crate);
    tw_world_create_body(world, 0, initial); // only its generation differs
    hashes[count++] = tw_world_get_hash(world);
    assert_true(tw_world_change_weather(world, &scene->waves, 2, 5, nullptr));
    hashes[count++] = tw_world_get_hash(world);
    tw_world_request_splash(world, (tw_splash_desc){.radius = 1, .depth = 0.1f});
    hashes[count++] = tw_world_get_hash(world);
    tw_movers_set_input(world->movers, player, (tw_input){.forward = 1});
    hashes[count++] = tw_world_get_hash(world);
    tw_movers_steer_ship(world->movers, 0, 1, 0);
    hashes[count++] = tw_world_get_hash(world);
    tw_schools_add_bait(world->schools, (tw_point){}, 1);
    hashes[count++] = tw_world_get_hash(world);
    tw_schools_add_threat(world->schools, (tw_point){}, 1);
    hashes[count++] = tw_world_get_hash(world);
    tw_world_capture_fish(world, tw_schools_get_fish(world->schools)->items[0]);
    hashes[count++] = tw_world_get_hash(world);
    for (size_t i = 1; i < count; i++)
        assert_int_not_equal(hashes[i], hashes[i - 1]);
    tw_world_destroy(world);
    tw_scene_destroy(scene);
}

static void assert_rejected(tw_world *world, const uint8_t *bytes, size_t size, const char *expected_text)
{
    tw_error error = {};
    assert_false(tw_world_restore(world, bytes, size, &error));
    if (!strstr(error.text, expected_text))
        fail_msg("\"%s\" lacks \"%s\"", error.text, expected_text);
    tw_world_destroy(world);
}

TEST(truncated_or_extended_bytes_are_rejected)
{
    tw_scene *scene = parse_scene(small_scene);
    tw_world *world = play_small_scene(scene, 120);
    tw_bytes bytes = save_world(world);
    for (uint32_t size = 0; size < bytes.count; size += size < 100 || size + 200 > bytes.count ? 1 : 61) {
        uint8_t *exact = tw_duplicate(bytes.items, size, 1); // so that a sanitizer catches a read past the end
        assert_rejected(create_played_world(scene, baseline), exact, size, "truncated");
        free(exact);
    }
    TW_PUSH(bytes, 0);
    assert_rejected(world, bytes.items, bytes.count, "1 bytes follow its end");
    free(bytes.items);
    tw_scene_destroy(scene);
}

TEST(another_format_version_scene_or_set_of_kinds_is_rejected)
{
    tw_scene *scene = parse_scene(small_scene), *other_scene = parse_scene("bodies: [{shape: box}]");
    tw_world *world = play_small_scene(scene, 10);
    tw_bytes bytes = save_world(world);
    assert_rejected(create_played_world(other_scene, baseline), bytes.items, bytes.count, "another scene");
    assert_rejected(tw_world_create(scene, baseline), bytes.items, bytes.count, "kinds");
    bytes.items[4] = 1;
    assert_rejected(create_played_world(scene, baseline), bytes.items, bytes.count, "simulation version 1,");
    bytes.items[0] ^= 1;
    assert_rejected(world, bytes.items, bytes.count, "not a saved world");
    free(bytes.items);
    tw_scene_destroy(other_scene);
    tw_scene_destroy(scene);
}

TEST(parts_that_contradict_each_other_are_rejected)
{
    const char *const expected_texts[] = {"free list", "free list", "character", "not the scene's",
                                          "epochs",    "fish",      "splash"};
    tw_scene *scene = parse_scene(small_scene);
    for (size_t i = 0; i < TW_COUNT(expected_texts); i++) {
        tw_world *world = play_small_scene(scene, 120);
        uint32_t swimmer_kind = world->bodies.kinds.count - 3,
                 player = tw_world_add_mover(world, swimmer_kind, (tw_point){}, 0, true);
        if (i == 0)
            TW_PUSH(world->ids.free_indices, player);
        else if (i == 1)
            tw_bodies_remove(&world->bodies, player);
        else if (i == 2)
            tw_body_ids_destroy_body(&world->ids, &world->bodies, player);
        else if (i == 3)
            tw_bodies_put(&world->bodies, 1, swimmer_kind + 2, tw_bodies_get_state(&world->bodies, 1));
        else if (i == 4)
            world->coasting.epochs.count--;
        else if (i == 5)
            tw_body_ids_destroy_body(&world->ids, &world->bodies, tw_schools_get_fish(world->schools)->items[0]);
        else
            world->tick = 1;
        tw_bytes bytes = save_world(world);
        assert_rejected(create_played_world(scene, baseline), bytes.items, bytes.count, expected_texts[i]);
        free(bytes.items);
        tw_world_destroy(world);
    }
    tw_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_built_in_scene_continues_bit_for_bit_after_each_restore),
        cmocka_unit_test(a_world_with_every_feature_continues_after_a_restore_in_every_tick),
        cmocka_unit_test(crowded_worlds_continue_after_a_restore),
        cmocka_unit_test(a_world_that_has_run_on_can_be_rewound),
        cmocka_unit_test(the_hash_covers_changes_that_have_not_moved_anything_yet),
        cmocka_unit_test(truncated_or_extended_bytes_are_rejected),
        cmocka_unit_test(another_format_version_scene_or_set_of_kinds_is_rejected),
        cmocka_unit_test(parts_that_contradict_each_other_are_rejected),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
