// Meshes of solids that overlap. Boxes on a small lattice share points, edges and faces in every way that an export
// can, and counting the cells that they fill gives their union. Give a count of box sets as an argument for a longer
// run.
#include "core/random.h"
#include "models.h"

constexpr int SIDE = 4;
constexpr int CELLS = SIDE * SIDE * SIDE;
static uint64_t box_set_count = 30;

typedef enum { INTACT, MISWOUND, SHUFFLED, WITH_HOLES } defect;

typedef struct {
    tw_surface surface;
    bool is_filled[CELLS];
} box_set;

static tw_point get_cell_centre(int cell)
{
    int x = cell % SIDE, y = cell / SIDE % SIDE, z = cell / SIDE / SIDE;
    return (tw_point){x + 0.5, y + 0.5, z + 0.5};
}

static void add_random_box(box_set *boxes, tw_random *random, defect kind)
{
    uint32_t min[3], max[3], bits = tw_random_below(random, 1 << 18);
    for (int i = 0; i < 3; i++) {
        min[i] = tw_random_below(random, SIDE);
        max[i] = min[i] + 1 + tw_random_below(random, SIDE - min[i]);
    }
    if (kind == MISWOUND && min[1] && max[1] < SIDE)
        min[1] = 0; // strictly inside a box that faces the other way, it would be a void
    for (int cell = 0; cell < CELLS; cell++) {
        tw_point p = get_cell_centre(cell);
        boxes->is_filled[cell] |=
            p.x > min[0] && p.x < max[0] && p.y > min[1] && p.y < max[1] && p.z > min[2] && p.z < max[2];
    }
    add_box(&boxes->surface, (tw_point){min[0], min[1], min[2]}, (tw_point){max[0], max[1], max[2]},
            kind == WITH_HOLES ? bits & bits >> 6 & ALL_FACES : 0,
            kind == MISWOUND || kind == WITH_HOLES ? bits >> 12 : 0);
}

static box_set make_random_box_set(uint64_t seed, defect kind)
{
    tw_random random = {seed};
    box_set boxes = {};
    for (uint32_t count = 2 + tw_random_below(&random, 10); count--;)
        add_random_box(&boxes, &random, kind);
    for (uint32_t i = boxes.surface.faces.count; kind == SHUFFLED && i > 1; i--) {
        tw_face *other = &boxes.surface.faces.items[tw_random_below(&random, i)], face = *other;
        *other = boxes.surface.faces.items[i - 1];
        boxes.surface.faces.items[i - 1] = face;
    }
    return boxes;
}

static void assert_box_sets_match_their_unions(defect kind)
{
    for (uint64_t seed = 0; seed < box_set_count; seed++) {
        box_set boxes = make_random_box_set(seed, kind);
        double volume = 0;
        tw_point moment = {};
        for (int cell = 0; cell < CELLS; cell++) {
            volume += boxes.is_filled[cell];
            moment = tw_point_add(moment, tw_point_scale(get_cell_centre(cell), boxes.is_filled[cell]));
        }
        tw_scene *scene = load_surface(boxes.surface);
        const tw_mesh *mesh = get_checked_mesh(scene);
        double centroid_error =
            tw_point_length(tw_point_sub(tw_vec3_to_point(mesh->centroid), tw_point_scale(moment, 1 / volume)));
        if (fabs(mesh->volume / volume - 1) > 0.005 || centroid_error > 0.01 ||
            get_volume(&mesh->hull) < 0.995 * volume)
            fail_msg("box set %d has a volume of %g, not %g, and its centroid is %g m out", (int)seed, mesh->volume,
                     volume, centroid_error);
        tw_scene_destroy(scene);
    }
}

TEST(overlapping_boxes_have_the_volume_and_centroid_of_their_union)
{
    assert_box_sets_match_their_unions(INTACT);
}

TEST(the_union_does_not_depend_on_the_winding_of_faces)
{
    assert_box_sets_match_their_unions(MISWOUND);
}

TEST(the_union_does_not_depend_on_the_order_of_faces)
{
    assert_box_sets_match_their_unions(SHUFFLED);
}

TEST(a_block_of_whole_cubes_is_solid)
{
    tw_surface block = {};
    for (int cell = 0; cell < CELLS; cell++) {
        tw_point middle = get_cell_centre(cell), half = {0.5, 0.5, 0.5};
        add_box(&block, tw_point_sub(middle, half), tw_point_add(middle, half), 0, 0);
    }
    tw_scene *scene = load_surface(block);
    assert_near(get_checked_mesh(scene)->volume, CELLS, 1e-3);
    tw_scene_destroy(scene);
}

TEST(slender_rods_count_their_overlap_once_and_keep_their_length)
{
    const double side = 4.0 / 64;
    const tw_point ends[] = {{4, side, side}, {side, 4, side}, {side, side, 4}, {3, side, side}};
    tw_surface rods = {};
    for (size_t i = 0; i < TW_COUNT(ends); i++)
        add_box(&rods, (tw_point){}, ends[i], 0, 0);
    tw_scene *scene = load_surface(rods);
    const tw_mesh *mesh = get_checked_mesh(scene);
    double volume = (3 * 4 - 2 * side) * side * side, top = 0;
    assert_near(mesh->volume, volume, 0.02 * volume);
    assert_near(get_volume(&mesh->hull), mesh->volume, 1e-3 * volume);
    for (uint32_t i = 0; i < mesh->hull.vertex_count; i++)
        top = TW_MAX(top, mesh->hull.vertices[i].y);
    assert_near(top, 4, 0.01);
    tw_scene_destroy(scene);
}

TEST(boxes_with_holes_are_rejected_or_give_a_valid_mesh)
{
    for (uint64_t seed = 0; seed < box_set_count / 3; seed++) {
        write_obj("model.obj", make_random_box_set(seed, WITH_HOLES).surface);
        tw_scene *scene = tw_scene_parse("bodies: [{mesh: model.obj}]", nullptr);
        if (scene)
            assert_at_least(get_volume(&get_checked_mesh(scene)->hull), 0.99 * get_checked_mesh(scene)->volume);
        tw_scene_destroy(scene);
    }
}

int main(int argc, char **argv)
{
    if (argc > 1)
        box_set_count = strtoull(argv[1], nullptr, 10);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overlapping_boxes_have_the_volume_and_centroid_of_their_union),
        cmocka_unit_test(the_union_does_not_depend_on_the_winding_of_faces),
        cmocka_unit_test(the_union_does_not_depend_on_the_order_of_faces),
        cmocka_unit_test(a_block_of_whole_cubes_is_solid),
        cmocka_unit_test(slender_rods_count_their_overlap_once_and_keep_their_length),
        cmocka_unit_test(boxes_with_holes_are_rejected_or_give_a_valid_mesh),
    };
    return cmocka_run_group_tests(tests, enter_temporary_directory, leave_temporary_directory);
}
