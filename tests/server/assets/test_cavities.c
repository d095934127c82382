// The cavity that displaces water on the server and the one that clients draw dry.
#include "collision/hull_cavity.h"
#include "models.h"

static tw_cavity_map compute_map(tw_surface surface)
{
    tw_mesh mesh = {.drawn = tw_surface_export(&surface)};
    tw_cavity_map map = tw_cavity_map_compute(mesh.drawn.vertices, mesh.drawn.indices, mesh.drawn.triangle_count);
    tw_mesh_clear(&mesh);
    tw_surface_clear(&surface);
    return map;
}

static tw_cavity_span get_span(const tw_cavity_map *map, double x, double z)
{
    assert_non_null(map->spans);
    uint32_t column = (uint32_t)(((x - map->centre_x) / map->half_x + 1) * TW_CAVITY_MAP_SIZE / 2);
    uint32_t row = (uint32_t)(((z - map->centre_z) / map->half_z + 1) * TW_CAVITY_MAP_SIZE / 2);
    return map->spans[row * TW_CAVITY_MAP_SIZE + column];
}

TEST(an_open_box_with_walls_of_no_thickness_is_dry_from_its_floor_to_its_rim)
{
    for (unsigned reversed = 0; reversed <= ALL_FACES; reversed += 21) {
        tw_cavity_map map = compute_map(make_slab(TOP_FACE, reversed));
        for (int i = 0; i < 20; i++) {
            tw_cavity_span span = get_span(&map, -0.95 + 0.2 * i, -0.95 + 0.1 * i);
            assert_near(span.low, 0, 1e-6);
            assert_near(span.high, 1, 1e-6);
        }
        tw_cavity_span outside = get_span(&map, 3.07, 0);
        assert_true(outside.low > outside.high);
        free(map.spans);
    }
}

TEST(a_mesh_that_drains_has_no_cavity)
{
    assert_null(compute_map(make_slab(0, 0)).spans);
    assert_null(compute_map(make_slab(BOTTOM_FACE, 0)).spans);
    assert_null(compute_map(make_slab(TOP_FACE | 1, 0)).spans); // a wall is missing too
    assert_null(compute_map(make_torus(2, 0.5, 24, 12)).spans);
    assert_null(compute_map((tw_surface){}).spans);
}

TEST(a_degenerate_mesh_far_from_the_origin_has_no_cavity)
{
    tw_surface line = {};
    tw_surface_add_triangle(&line, (tw_point){9999, 0, -9999}, (tw_point){9999, 1, -9999}, (tw_point){9999, 2, -9999},
                            0);
    assert_null(compute_map(line).spans);
}

// A 4 x 2 floor with three walls up to y = 1, and a transom up to y = 0.6 over which the water spills.
TEST(the_volume_that_displaces_water_is_the_volume_that_is_drawn_dry)
{
    tw_scene *scene = parse_valid_scene("meshes:\n  boat:\n"
                                        "  - {size: [4, 0.1, 2], position: [0, 0.05, 0]}\n"
                                        "  - {size: [4, 0.9, 0.1], position: [0, 0.55, 0.95], mirror: z}\n"
                                        "  - {size: [0.1, 0.9, 1.8], position: [1.95, 0.55, 0]}\n"
                                        "  - {size: [0.1, 0.5, 1.8], position: [-1.95, 0.35, 0]}\n"
                                        "bodies: [{mesh: boat}]");
    const tw_mesh *mesh = get_checked_mesh(scene);
    tw_cavity_map map = tw_cavity_map_compute(mesh->drawn.vertices, mesh->drawn.indices, mesh->drawn.triangle_count);
    assert_near(get_span(&map, 0, 0).high, 0.6, 1e-6);
    double dry_volume = 0, cell_area = 4.0 * map.half_x * map.half_z / (TW_CAVITY_MAP_SIZE * TW_CAVITY_MAP_SIZE);
    for (uint32_t i = 0; i < TW_CAVITY_MAP_SIZE * TW_CAVITY_MAP_SIZE; i++)
        dry_volume += fmax(map.spans[i].high - map.spans[i].low, 0) * cell_area;
    double expected = 4 * 2 * 0.6 + (2 * 4 + 1.8) * 0.1 * 0.4;
    assert_near(get_volume(&mesh->hull), expected, 0.01 * expected);
    assert_near(dry_volume, expected, 0.05 * expected); // a rasterized wall is up to one cell wider on each side
    free(map.spans);
    tw_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_open_box_with_walls_of_no_thickness_is_dry_from_its_floor_to_its_rim),
        cmocka_unit_test(a_mesh_that_drains_has_no_cavity),
        cmocka_unit_test(a_degenerate_mesh_far_from_the_origin_has_no_cavity),
        cmocka_unit_test(the_volume_that_displaces_water_is_the_volume_that_is_drawn_dry),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
