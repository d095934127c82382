#include <string.h>

#include "scene_fixture.h"

TEST(an_empty_scene_has_the_stated_defaults)
{
    const char *empties[] = {"", "# nothing\n", "---\n", "{}", "bodies:\nwater:\n"};
    for (size_t i = 0; i < TW_COUNT(empties); i++) {
        tw_scene *scene = parse_valid_scene(empties[i]);
        assert_string_equal(scene->game, "sandbox");
        assert_true(scene->waves.count == 0 && !scene->waves.is_cartoon &&
                    !tw_static_world_is_enclosed(&scene->static_world));
        assert_true(scene->spawn_radius == 5 && scene->water_density == 1000 && scene->pull.acceleration == 0);
        assert_true(scene->ripples.enabled && scene->ripples.cell == 0.25f && scene->ripples.speed == 2 &&
                    scene->ripples.decay == 1.5f);
        assert_int_equal(scene->bodies.count, 0);
        tw_scene_destroy(scene);
    }
}

TEST(the_water_and_its_events_are_read_as_written)
{
    tw_scene *scene =
        parse_valid_scene("clock: 31536000\nspawn: [100000.25, -3]\nspawn_radius: 9\n"
                          "water:\n  density: 1025\n  waves: [{length: 16, amplitude: 0.25, direction: 90}]\n"
                          "  basin: {size: [31, 21], depth: 3}\n  ripples: {cell: 0.02, speed: 0.05, decay: 0.1}\n"
                          "pull: {towards: [1, 2], acceleration: 0.25}\ngauges: [[0, 0], [10, 5]]\n"
                          "splashes: [{time: 2, depth: 0.1}, {time: 1.008, position: [3, 4]}, {time: 2}]\n"
                          "level_of_detail: false\n");
    assert_true(scene->waves.environment.clock == 31536000 && scene->waves.environment.depth == 3);
    assert_true(scene->spawn.x == 100000.25 && scene->spawn.z == -3 && scene->spawn_radius == 9);
    assert_true(scene->water_density == 1025 && scene->static_world.basin.size_x == 31 &&
                scene->static_world.basin.size_z == 21);
    assert_true(scene->waves.wave[0].kx == 0 && scene->waves.wave[0].kz == 1LL << 44);
    assert_true(scene->waves.wave[0].horizontal_amplitude[0] == 0.25f);
    assert_near(scene->ripples.cell, 0.02, 1e-8);
    assert_true(scene->pull.towards.z == 2 && scene->pull.acceleration == 0.25f && scene->gauges.items[1].z == 5);
    const tw_scene_splash *splashes = scene->splashes.items;
    assert_true(splashes[0].tick == 60 && splashes[0].z == 4 && splashes[1].depth == 0.1f && splashes[2].tick == 120);
    assert_false(scene->level_of_detail.enabled);
    tw_scene_destroy(scene);
}

// Pierson and Moskowitz's sea for 10 m/s is 2.133 m high, with a peak period of 7.30 s.
TEST(wind_or_height_or_period_alone_gives_a_fully_developed_sea)
{
    const char *seas[] = {"water: {sea: {wind: 10}}", "water: {sea: {height: 2.133, peakedness: 1}}",
                          "water: {sea: {period: 7.302, peakedness: 1}}"};
    tw_scene *stated = parse_valid_scene("water: {sea: {height: 2.133, period: 7.30, peakedness: 1}}");
    for (size_t i = 0; i < TW_COUNT(seas); i++) {
        tw_scene *scene = parse_valid_scene(seas[i]);
        assert_near(tw_waves_get_significant_height(&scene->waves), 2.133, 0.005);
        // Wavenumbers go with the inverse square of the period, so this is 0.01 s.
        for (uint32_t wave = 0; wave < stated->waves.count; wave++)
            assert_near((double)scene->waves.wave[wave].kx / (double)stated->waves.wave[wave].kx, 1, 0.0027);
        tw_scene_destroy(scene);
    }
    tw_scene_destroy(stated);
}

TEST(a_grid_is_centred_and_numbered_along_x_first)
{
    tw_scene *scene =
        parse_valid_scene("bodies: [{}, {position: [10, 1, 20], grid: {count: [3, 2], pitch: 4}, name: crate}]");
    const double expected[6][2] = {{6, 18}, {10, 18}, {14, 18}, {6, 22}, {10, 22}, {14, 22}};
    assert_int_equal(scene->bodies.count, 7);
    for (uint32_t i = 0; i < 6; i++) {
        tw_point at = tw_scene_get_body_state(scene, tw_scene_find_body(scene, "crate", i)).pose.position;
        assert_true(at.x == expected[i][0] && at.y == 1 && at.z == expected[i][1]);
    }
    assert_int_equal(tw_scene_find_body(scene, "crate", 6), TW_NO_BODY);
    assert_int_equal(scene->kinds.count, 1);
    tw_scene_destroy(scene);
}

TEST(rotation_is_about_the_worlds_x_then_y_then_z)
{
    tw_scene *scene = parse_valid_scene("bodies: [{rotation: [90, 90, 0]}, {rotation: [0, 90, 90]}]");
    // y goes to z about x, and then to x about y. z goes to x about y, and then to y about z.
    assert_near(tw_rotate(scene->bodies.items[0].rotation, TW_UP).x, 1, 1e-6);
    assert_near(tw_rotate(scene->bodies.items[1].rotation, (tw_vec3){0, 0, 1}).y, 1, 1e-6);
    tw_scene_destroy(scene);
}

TEST(a_body_overrides_its_kind)
{
    tw_scene *scene = parse_valid_scene("kinds: {ball: {radius: 0.2, mass: 3, restitution: 0.5}}\n"
                                        "bodies: [{kind: ball}, {kind: ball, density: 100}, {kind: ball, shape: box}]");
    assert_int_equal(scene->bodies.items[0].kind, tw_scene_find_kind(scene, "ball"));
    const tw_kind_desc *kinds = scene->kinds.items;
    assert_true(kinds[0].shape == TW_SHAPE_SPHERE && kinds[0].mass == 3);
    assert_true(kinds[1].radius == 0.2f && kinds[1].mass == 0 && kinds[1].density == 100);
    assert_true(kinds[2].shape == TW_SHAPE_BOX && kinds[2].restitution == 0.5f);
    tw_scene_destroy(scene);
}

// A key that the reader dropped, or that the interning of kinds ignored, would give two of these one kind.
TEST(every_key_of_a_kind_makes_a_difference)
{
    tw_scene *scene = parse_valid_scene(
        "bodies: [{}, {shape: sphere}, {shape: capsule}, {size: [1, 1, 2]}, {radius: 2}, {length: 2}, {density: 9},"
        "{mass: 9}, {centre_of_mass: [0, 0, 0]}, {centre_of_mass: [0, 1, 0]}, {friction: 1}, {restitution: 1},"
        "{linear_damping: 1}, {angular_damping: 1}, {fixed: true}, {ghost: true}, {float: probes}, {drag: 0},"
        "{added_mass: 0}, {probes: [3, 2]}, {probes: [2, 3]}, {probes_per_tick: 1}, {fit: centre}, {push: 1},"
        "{top_speed: 1, turn_rate: 0}, {turn_rate: 1}, {colour: [0, 0, 1]}, {texture: ice}]");
    assert_int_equal(scene->kinds.count, scene->bodies.count);
    tw_scene_destroy(scene);
}

TEST(a_game_gets_its_rules_or_an_error_with_their_location)
{
    const tw_rule_spec specs[] = {{"goals", 5, 1, 99, true}, {"seconds", 60, 0, 600, false}, {"fouls", 0, 0, 1, true}};
    double values[3];
    tw_error error;
    tw_scene *scene = parse_valid_scene("rules: {seconds: 2.5, fouls: yes}");
    assert_true(tw_scene_read_rules(scene, specs, 3, values, &error));
    assert_true(values[0] == 5 && values[1] == 2.5 && values[2] == 1);
    tw_scene_destroy(scene);
    scene = parse_valid_scene("rules:\n  gaols: 3");
    assert_false(tw_scene_read_rules(scene, specs, 3, values, &error));
    assert_string_equal(error.text, "scene:2:3: unknown rule \"gaols\" for the game sandbox (did you mean \"goals\"?)");
    tw_scene_destroy(scene);
}

TEST(an_error_gives_the_location_and_the_expected_form)
{
    const char *cases[][2] = {
        {"bodies:\n  - densty: 5", "scene:2:5: unknown key \"densty\" in a body (did you mean \"density\"?)"},
        {"bodies:\n  - color: [1, 2, 3]", "did you mean \"colour\"?"},
        {"bodies:\n  - shape: cube", "2:12: unknown shape \"cube\" (expected box, sphere, capsule or mesh)"},
        {"bodies:\n  - density: -1", "2:14: density is -1, but must be from 0.1 to 1000000"},
        {"bodies:\n  - density: .nan", "density must be a finite number"},
        {"bodies:\n  - density: 1e999", "density must be a finite number"},
        {"bodies:\n  - density: 0,5", "2:14: density is \"0,5\", which is ambiguous"},
        {"bodies: [{density: 0,5}]", "1:20: density is \"0,5\", which is ambiguous"},
        {"bodies: [{density: 1,000, fixed: no}]", "density is \"1,000\", which is ambiguous"},
        {"rules: {seconds: 2,5}", "seconds is \"2,5\", which is ambiguous"},
        {"bodies: [{size: [0,5, 1, 1]}]", "write decimals with a point"},
        {"bodies: [{density:5}]", "put a space after the colon"},
        {"clock: 1\nspawn_radius: 2\nclock: 3", "3:1: the key \"clock\" is given twice (first on line 1)"},
        {"bodies: [{density: 5, mass: 5}]", "density and mass are both given"},
        {"water: {sea: {}, cartoon: {}}", "sea and cartoon are both given"},
        {"water: {sea: {wind: 5, period: 2}}", "wind and period are both given"},
        {"bodies: [{shape: sphere, size: [1, 1, 1]}]", "a sphere has no size: it takes radius"},
        {"bodies: [{shape: mesh}]", "mesh is required"},
        {"bodies: [{mass: 1e9}]", "the density that this mass gives"},
        {"bodies:\n  - colour: #ff0000", "put the colour in quotes"},
        {"bodies:\r  - colour: #ff0000\r", "put the colour in quotes"},
        {"bodies: [{mesh: épave.obj}]", "cannot use the mesh \"épave.obj\": No such file"},
        {"clock\xc2\xa0: 1", "did you mean \"clock\", in plain ASCII?"},
        {"bodies: {shape: box}", "bodies must be a list"},
        {"bodies: [{probes: [2.5, 2]}]", "must be a whole number"},
        {"bodies: [{grid: {count: [3, 3], pitch: 1e6}, position: [1, 0, 0]}]", "reaches further"},
        {"kinds: {buoy: {}}\nbodies: [{kind: bouy}]", "did you mean \"buoy\"?"},
        {"meshes: {hull: [{}]}\nbodies: [{mesh: hul}]", "did you mean \"hull\"?"},
        {"meshes: {unused: [{shape: sphere, radus: 1}]}", "did you mean \"radius\"?"},
        {"meshes: {unused: [{shape: ball, radius: 1}]}", "unknown shape \"ball\""},
        {"water:\n  waves:\n    - {length: 60}\n    - {length: 2, amplitude: 1}", "4:7: the waves are steep enough"},
        {"water: {ripples: {cell: 0.05, speed: 10}}", "1:18: "},
        {"water: {cartoon: {}}\nweather: [{sea: {}}]", "2:11: the cartoon wave can change only its height"},
        {"bodies:\n\t- {}", "2:1: not valid YAML"},
        {"clock: 1\n---\nclock: 2", "3:1: a second document"},
        {"clock: 1 # caf\xe9\n", "save the scene as UTF-8"},
        {"\"\\e[2J\": 1", "unknown key \"\\x1b[2J\""},
        {"waypoints: [{position: [1, 2, 3]}]", "1:13: name is required"},
        {"waypoints: [{name: a, body: ship}]", "1:29: no entry of bodies has the name \"ship\""},
        {"water: {basin: {material: ice}}", "unknown material \"ice\" (expected tiles or stone)"},
        {"- 1", "a scene must be a mapping"},
    };
    for (size_t i = 0; i < TW_COUNT(cases); i++)
        assert_rejected(cases[i][0], cases[i][1]);
    assert_file_rejected("float", "did you mean \"floats\"?");
    assert_file_rejected("/", "Is a directory");
}

TEST(waypoints_keep_their_order_and_refer_to_the_first_body_with_the_name)
{
    tw_scene *scene = parse_valid_scene("waypoints: [{name: route, body: raft, position: [1, 2, 3]}, {name: route}]\n"
                                        "bodies: [{}, {name: raft, grid: {count: [2, 1]}}]");
    const tw_scene_waypoint *waypoints = scene->waypoints.items;
    assert_int_equal(scene->waypoints.count, 2);
    assert_string_equal(waypoints[1].name, "route");
    assert_true(waypoints[0].body == 1 && waypoints[0].position.x == 1 && waypoints[0].position.z == 3);
    assert_true(waypoints[1].body == TW_NO_BODY && tw_length(waypoints[1].position) == 0);
    tw_scene_destroy(scene);
}

TEST(the_ground_material_follows_the_water_colour_unless_it_is_stated)
{
    const struct {
        const char *text;
        tw_texture expected;
    } cases[] = {
        {"water: {basin: {}}", TW_TEXTURE_TILES},
        {"water: {basin: {}}\nlook: {water_colour: '#17594a'}", TW_TEXTURE_STONE},
        {"water: {basin: {material: stone}}", TW_TEXTURE_STONE},
        {"water: {basin: {material: tiles}}\nlook: {water_colour: '#17594a'}", TW_TEXTURE_TILES},
    };
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        tw_scene *scene = parse_valid_scene(cases[i].text);
        assert_int_equal(scene->look.ground_material, cases[i].expected);
        tw_scene_destroy(scene);
    }
}

TEST(only_fixed_solid_bodies_are_in_the_static_world)
{
    tw_scene *scene = parse_valid_scene("bodies: [{}, {fixed: true, ghost: true}, {fixed: true, position: [5, 1, 0]}]");
    assert_int_equal(scene->static_world.scenery.count, 1);
    const tw_static_shape *scenery = scene->static_world.scenery.items;
    assert_true(scenery->body == 2 && scenery->pose.position.x == 5 && scenery->pose.position.y == 1);
    tw_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_fixed_solid_bodies_are_in_the_static_world),
        cmocka_unit_test(waypoints_keep_their_order_and_refer_to_the_first_body_with_the_name),
        cmocka_unit_test(the_ground_material_follows_the_water_colour_unless_it_is_stated),
        cmocka_unit_test(an_empty_scene_has_the_stated_defaults),
        cmocka_unit_test(the_water_and_its_events_are_read_as_written),
        cmocka_unit_test(wind_or_height_or_period_alone_gives_a_fully_developed_sea),
        cmocka_unit_test(a_grid_is_centred_and_numbered_along_x_first),
        cmocka_unit_test(rotation_is_about_the_worlds_x_then_y_then_z),
        cmocka_unit_test(a_body_overrides_its_kind),
        cmocka_unit_test(every_key_of_a_kind_makes_a_difference),
        cmocka_unit_test(a_game_gets_its_rules_or_an_error_with_their_location),
        cmocka_unit_test(an_error_gives_the_location_and_the_expected_form),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
