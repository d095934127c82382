// Cooking of non-convex shapes and of meshes with export errors.
#include "core/random.h"
#include "models.h"
#include "world/world.h"

TEST(a_box_is_the_same_solid_however_its_faces_are_wound)
{
    for (unsigned reversed = 0; reversed <= ALL_FACES; reversed++) {
        tw_scene *scene = load_surface(make_slab(0, reversed));
        assert_near(get_volume(&scene->kinds.items[0].mesh->drawn), 8, 1e-4);
        assert_null(scene->kinds.items[0].mesh->colours);
        assert_is_slab(scene);
    }
}

TEST(duplicate_faces_and_a_missing_bottom_change_nothing)
{
    tw_surface duplicated = make_slab(0, 0);
    add_box(&duplicated, (tw_point){-1, 0, -1}, (tw_point){3, 1, 1}, 0, ALL_FACES);
    assert_is_slab(load_surface(duplicated));
    assert_is_slab(load_surface(make_slab(BOTTOM_FACE, 0)));
    assert_is_slab(load_surface(make_slab(BOTTOM_FACE, ALL_FACES)));
}

TEST(a_fine_torus_keeps_its_volume_its_inertia_and_its_hole)
{
    tw_scene *scene = load_surface(make_torus(2, 0.5, 96, 48));
    const tw_mesh *mesh = get_checked_mesh(scene);
    double volume = 2 * TW_PI * TW_PI * 2 * 0.25;
    assert_near(mesh->volume, volume, 0.005 * volume);
    assert_near(get_volume(&mesh->hull), mesh->volume, 1e-4 * volume);
    assert_near(mesh->inertia.y.y, 4 + 0.75 * 0.25, 0.02);
    for (uint32_t i = 0; i < mesh->hull.vertex_count; i++) {
        tw_vec3 v = mesh->hull.vertices[i];
        assert_near(hypotf(hypotf(v.x, v.z) - 2, v.y), 0.5, 0.1);
    }
    for (double angle = 0.01; angle < TW_TAU; angle += 0.1) {
        assert_near(get_surface_height(scene, 2 * cos(angle), 2 * sin(angle)), 0.5, 0.06);
        assert_near(get_surface_height(scene, 1.3 * cos(angle), 1.3 * sin(angle)), -100, 0);
    }
    assert_near(simulate_resting_height(scene), 0, 0.01);
    tw_scene_destroy(scene);
}

static void assert_has_open_deck(const tw_scene *scene, double floor)
{
    for (double x = -0.8; x < 2.85; x += 0.2)
        for (double z = -0.8; z < 0.85; z += 0.2)
            assert_near(get_surface_height(scene, x, z), floor, 0.01);
}

TEST(a_skin_with_no_top_floats_as_if_decked_and_holds_cargo)
{
    for (unsigned reversed = 0; reversed <= ALL_FACES; reversed += ALL_FACES) {
        tw_scene *scene = load_surface(make_slab(TOP_FACE, reversed));
        assert_near(get_volume(&get_checked_mesh(scene)->hull), 8, 1e-4);
        assert_has_open_deck(scene, 0);
        tw_scene_destroy(scene);
    }
}

TEST(the_cavity_of_a_boat_with_thick_walls_displaces_water)
{
    // The slab with a well 3.8 x 0.9 x 1.8 in it.
    tw_surface boat = make_slab(TOP_FACE, 0);
    add_box(&boat, (tw_point){-0.9, 0.1, -0.9}, (tw_point){2.9, 1, 0.9}, TOP_FACE, ALL_FACES);
    const tw_point outer[4] = {{-1, 1, -1}, {-1, 1, 1}, {3, 1, 1}, {3, 1, -1}};
    const tw_point inner[4] = {{-0.9, 1, -0.9}, {-0.9, 1, 0.9}, {2.9, 1, 0.9}, {2.9, 1, -0.9}};
    for (int i = 0; i < 4; i++) {
        tw_surface_add_triangle(&boat, outer[i], outer[(i + 1) % 4], inner[i], 0);
        tw_surface_add_triangle(&boat, inner[i], outer[(i + 1) % 4], inner[(i + 1) % 4], 0);
    }
    write_obj("model.obj", boat);
    tw_scene *scene = parse_valid_scene("water: {ripples: false}\nbodies: [{mesh: model.obj, density: 1500}]");
    double material = 8 - 3.8 * 0.9 * 1.8;
    assert_near(get_checked_mesh(scene)->volume, material, 1e-4);
    assert_has_open_deck(scene, 0.1);
    assert_near(get_surface_height(scene, 1, 0.95), 1, 0.01);
    assert_near(simulate_resting_height(scene), -1.5 * material / 8, 0.01);
    tw_scene_destroy(scene);
}

// Hulls of many proportions, whose rims rise towards the bow: both as one skin, and with walls of some thickness.
TEST(rounded_boats_are_open_down_to_their_floors)
{
    for (uint64_t round = 0; round < 12; round++) {
        tw_random random = {round};
        double length = tw_random_between(&random, 1.5f, 5), beam = tw_random_between(&random, 0.7f, 1.2f);
        double depth = tw_random_between(&random, 0.4f, 1), sheer = tw_random_between(&random, 0, 0.3f);
        int around = 8 + 4 * (int)tw_random_below(&random, 7), down = 2 + (int)tw_random_below(&random, 6);
        bool is_thick = round % 2;
        tw_surface boat = {};
        for (int i = 0; i < around * (is_thick ? 2 * down + 1 : down); i++) {
            tw_point p[4];
            for (int c = 0; c < 4; c++) {
                int ring = i / around + (c >> 1), is_inner = ring > down;
                double elevation = TW_PI / 2 * (is_inner ? 2 * down + 1 - ring : ring) / down,
                       shrink = is_inner ? 0.9 : 1;
                double azimuth = TW_TAU * ((i + ((c ^ c >> 1) & 1)) % around) / around,
                       x = shrink * sin(elevation) * cos(azimuth);
                p[c] = (tw_point){length * x, sheer * TW_MAX(x, 0) - shrink * depth * cos(elevation),
                                  shrink * beam * sin(elevation) * sin(azimuth)};
            }
            tw_surface_add_triangle(&boat, p[0], p[1], p[2], 0);
            tw_surface_add_triangle(&boat, p[0], p[2], p[3], 0);
        }
        tw_scene *scene = load_surface(boat);
        get_checked_mesh(scene);
        for (int i = 0; i < 25; i++) {
            int row = i / 5;
            double x = 0.2 * (i % 5 - 2) + 0.01, z = 0.2 * (row - 2) + 0.01, shrink = is_thick ? 0.9 : 1;
            double floor = sheer * TW_MAX(x, 0) - depth * sqrt(shrink * shrink - x * x - z * z);
            assert_near(get_surface_height(scene, length * x, beam * z), floor, 0.2 * depth);
        }
        tw_scene_destroy(scene);
    }
}

TEST(the_rowing_boat_carries_its_crate_on_its_floor)
{
    tw_scene *scene = load_valid_scene("floats");
    tw_world *world = tw_world_create(scene, (tw_world_options){tw_simd_get_best(), 1});
    for (int tick = 0; tick < 300; tick++)
        tw_world_step(world);
    uint32_t boat = tw_scene_find_body(scene, "boat", 0);
    assert_near(tw_to_local(tw_world_get_body_pose(world, boat), tw_world_get_body_pose(world, boat + 1).position).y,
                0.3, 0.02);
    tw_world_destroy(world);
    tw_scene_destroy(scene);
}

TEST(a_sealed_void_has_no_mass_and_displaces_water)
{
    tw_surface drum = make_slab(0, 0);
    add_box(&drum, (tw_point){-0.5, 0.25, -0.5}, (tw_point){2.5, 0.75, 0.5}, 0, ALL_FACES);
    tw_scene *scene = load_surface(drum);
    assert_near(get_checked_mesh(scene)->volume, 8 - 1.5, 1e-4);
    assert_near(get_volume(&get_checked_mesh(scene)->hull), 8, 1e-4);
    tw_scene_destroy(scene);
}

TEST(each_float_of_a_catamaran_keeps_its_void)
{
    tw_surface floats = {};
    for (double z = 0; z <= 3; z += 3) {
        add_box(&floats, (tw_point){0, 0, z}, (tw_point){4, 1, z + 1}, 0, 0);
        add_box(&floats, (tw_point){0.5, 0.25, z + 0.25}, (tw_point){3.5, 0.75, z + 0.75}, 0, ALL_FACES);
    }
    tw_scene *scene = load_surface(floats);
    assert_near(get_checked_mesh(scene)->volume, 2 * (4 - 0.75), 1e-4);
    assert_near(get_volume(&get_checked_mesh(scene)->hull), 8, 1e-4);
    tw_scene_destroy(scene);
}

// The back of each quad is cut along the other diagonal, and either follows its front or comes after all the fronts.
TEST(a_two_sided_model_is_the_same_solid_as_its_front)
{
    tw_scene *front = load_surface(make_torus(2, 0.5, 24, 12));
    for (int is_interleaved = 0; is_interleaved < 2; is_interleaved++) {
        tw_surface quads = make_torus(2, 0.5, 24, 12), both = {};
        uint32_t count = quads.faces.count / 2;
        for (uint32_t i = 0; i < 2 * count; i++) {
            const tw_point *p = quads.points.items + 6 * (is_interleaved ? i / 2 : i % count);
            bool is_back = is_interleaved ? i % 2 : i >= count;
            tw_surface_add_triangle(&both, p[0], p[is_back ? 5 : 1], p[is_back ? 1 : 2], 0);
            tw_surface_add_triangle(&both, p[is_back ? 1 : 0], p[is_back ? 5 : 2], p[is_back ? 2 : 5], 0);
        }
        tw_scene *scene = load_surface(both);
        assert_near(get_checked_mesh(scene)->volume, get_checked_mesh(front)->volume, 1e-4);
        tw_scene_destroy(scene);
        tw_surface_clear(&quads);
    }
    tw_scene_destroy(front);
}

TEST(shells_that_overlap_count_once_and_shells_that_touch_count_in_full)
{
    for (double shift = 1; shift <= 4; shift++) {
        tw_surface pair = make_slab(0, 0);
        add_box(&pair, (tw_point){shift - 1, 0, -1}, (tw_point){shift + 3, 1, 1}, 0, 0);
        tw_scene *scene = load_surface(pair);
        double volume = 2 * (4 + shift);
        assert_near(get_checked_mesh(scene)->volume, volume, 0.01 * volume);
        assert_near(get_volume(&get_checked_mesh(scene)->hull), volume, 0.01 * volume);
        assert_near(simulate_resting_height(scene), -0.5, 0.01);
        tw_scene_destroy(scene);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_box_is_the_same_solid_however_its_faces_are_wound),
        cmocka_unit_test(duplicate_faces_and_a_missing_bottom_change_nothing),
        cmocka_unit_test(a_fine_torus_keeps_its_volume_its_inertia_and_its_hole),
        cmocka_unit_test(a_skin_with_no_top_floats_as_if_decked_and_holds_cargo),
        cmocka_unit_test(the_cavity_of_a_boat_with_thick_walls_displaces_water),
        cmocka_unit_test(rounded_boats_are_open_down_to_their_floors),
        cmocka_unit_test(the_rowing_boat_carries_its_crate_on_its_floor),
        cmocka_unit_test(a_sealed_void_has_no_mass_and_displaces_water),
        cmocka_unit_test(each_float_of_a_catamaran_keeps_its_void),
        cmocka_unit_test(a_two_sided_model_is_the_same_solid_as_its_front),
        cmocka_unit_test(shells_that_overlap_count_once_and_shells_that_touch_count_in_full),
    };
    return cmocka_run_group_tests(tests, enter_temporary_directory, leave_temporary_directory);
}
