// Meshes from each kind of file, and from parts.
#include <sys/stat.h>

#include "models.h"

TEST(an_obj_file_as_windows_saves_it_keeps_its_first_vertex_and_its_colour)
{
    write_text("paint.mtl", "\xef\xbb\xbfnewmtl red\r\nKd 1 0.2 0\r\n");
    write_text("model.obj", "\xef\xbb\xbfv -1 0 -1\r\nv 3 0 -1\r\nv -1 1 -1\r\nv 3 1 -1\r\n"
                            "v -1 0 1\r\nv 3 0 1\r\nv -1 1 1\r\nv 3 1 1\r\nmtllib paint.mtl\r\nusemtl red\r\n"
                            "f 1 5 7 3\r\nf 2 4 8 6\r\nf 1 2 6 5\r\nf 3 7 8 4\r\nf 1 3 4 2\r\nf 5 6 8 7");
    tw_scene *scene = parse_valid_scene("bodies: [{mesh: model.obj, grid: {count: [2, 1]}}]");
    assert_memory_equal(scene->kinds.items[0].mesh->colours, ((uint8_t[]){255, 51, 0}), 3);
    assert_near(scene->bodies.items[1].x - scene->bodies.items[0].x, 8, 1e-5);
    assert_is_slab(scene);
}

// It has a spare vertex, so that a lost line would give a wrong shape rather than an error.
TEST(an_obj_file_as_people_type_it_is_the_same_solid)
{
    write_text("my paint.mtl", "  newmtl Material #25 \r\tKD 1 .2 0\r");
    write_text("model.obj", "# caf\xe9, from C:\\models\\\nv -1 .0 -1\n  v 3 0 -1 # a corner\n\tv\t-1\t1\t-1\n"
                            "v 3,0 1,0 -1,0\nv -1 0 1 1 0 0 1\nV +3 0 1.\nv -1 1 \\\r\n  1\nv .3E+001 1 1\nv 9 9 9\n"
                            "vt .5 .5\nvn 0 1 0\no slab\nl 1 9\nmtllib my paint.mtl  \nusemtl Material #25 # red\n"
                            "f 1/1/1 5/1/1 7/1/1 3/1/1\n f 2//1 4//1 8//1 6//1 # side 2\nf -9 -8 -4 -5\ng top\n"
                            "f 3 7 8 4\nf 1 3 4 2\nf 5 6 8 7\x1a");
    tw_scene *scene = parse_valid_scene("bodies: [{mesh: model.obj}]");
    assert_memory_equal(scene->kinds.items[0].mesh->colours, ((uint8_t[]){255, 51, 0}), 3);
    assert_is_slab(scene);
}

static void assert_mesh_rejected(const char *path, const char *expected)
{
    char text[100];
    snprintf(text, sizeof text, "bodies: [{mesh: %s}]", path);
    assert_rejected(text, expected);
}

#define WEDGE "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"

TEST(an_obj_file_takes_the_diffuse_colour_of_its_material_or_else_the_bodys)
{
    const struct {
        const char *statements, *library;
        uint8_t expected[3]; // all zero for the body's colour
    } cases[] = {
        {"mtllib a.mtl\nusemtl m\n", "newmtl m\nKd 0.6 0.6 0.6\n", {153, 153, 153}},
        {"mtllib a.mtl\nusemtl m\n", "newmtl m\nKd 0.8\n", {204, 204, 204}},
        {"mtllib other.mtl a.mtl\nusemtl m\n", "newmtl m\nKd 1 0 0\n", {255, 0, 0}},
        {"usemtl m\nmtllib .\\a.mtl\n", "newmtl m\nKd 0 0 1\nnewmtl unused\nKd 1 1 1\n", {0, 0, 255}},
        {"mtllib a.mtl\nusemtl DefaultMaterial\n", "newmtl DefaultMaterial\nKd 0 1 1\n", {0, 255, 255}},
        {"mtllib a.mtl\nusemtl m\n", "newmtl m\nKs 1 0 0\n", {}},
        {"mtllib a.mtl\nusemtl m\n", "newmtl m\nKd spectral paint.rfl\n", {}},
        {"mtllib a.mtl\n", "newmtl m\nKd 1 0 0\n", {}},
        {"mtllib missing.mtl\nusemtl m\n", "", {}},
    };
    write_text("other.mtl", "newmtl z\nKd 0 1 0\n");
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        char text[200];
        snprintf(text, sizeof text, "%s%s", cases[i].statements, WEDGE);
        write_text("model.obj", text);
        write_text("a.mtl", cases[i].library);
        tw_scene *scene = parse_valid_scene("bodies: [{mesh: model.obj}]");
        if (cases[i].expected[0] || cases[i].expected[2])
            assert_memory_equal(scene->meshes.items[0]->colours, cases[i].expected, 3);
        else
            assert_null(scene->meshes.items[0]->colours);
        tw_scene_destroy(scene);
    }
}

TEST(a_renamed_obj_file_finds_the_mtl_file_that_was_renamed_with_it)
{
    write_text("renamed.obj", "mtllib original.mtl\nusemtl m\n" WEDGE);
    write_text("renamed.mtl", "newmtl m\nKd 1 0.2 0\n");
    tw_scene *scene = parse_valid_scene("bodies: [{mesh: renamed.obj}]");
    assert_memory_equal(scene->meshes.items[0]->colours, ((uint8_t[]){255, 51, 0}), 3);
    tw_scene_destroy(scene);
}

// An L-shaped prism, whose ends have an area of 3. A fan from most vertices would cover the notch.
TEST(a_concave_obj_face_is_triangulated_inside_its_outline)
{
    for (int first = 0; first < 6; first++) {
        FILE *file = fopen("prism.obj", "w");
        for (int y = 0; y < 2; y++)
            fprintf(file, "v 0 %d 0\nv 2 %d 0\nv 2 %d 1\nv 1 %d 1\nv 1 %d 2\nv 0 %d 2\n", y, y, y, y, y, y);
        for (int i = 0; i < 6; i++)
            fprintf(file, "f %d %d %d %d\n", i + 1, i + 7, (i + 1) % 6 + 7, (i + 1) % 6 + 1);
        for (int i = 0; i < 12; i++)
            fprintf(file, "%s %d", i % 6 ? "" : "\nf", i < 6 ? (first + i) % 6 + 1 : 12 - (first + i) % 6);
        fclose(file);
        tw_scene *scene = parse_valid_scene("bodies: [{mesh: prism.obj}]");
        const tw_triangles *drawn = &get_checked_mesh(scene)->drawn;
        double area = 0;
        for (const uint32_t *i = drawn->indices; i < drawn->indices + 3 * drawn->triangle_count; i += 3) {
            tw_vec3 a = drawn->vertices[i[0]];
            area += tw_length(tw_cross(tw_sub(drawn->vertices[i[1]], a), tw_sub(drawn->vertices[i[2]], a))) / 2;
        }
        assert_near(area, 2 * 3 + 8, 1e-5);
        assert_near(get_volume(drawn), 3, 1e-5);
        tw_scene_destroy(scene);
    }
}

TEST(utf16_text_is_rejected_by_name_in_each_kind_of_file)
{
    const char *files[][2] = {{"wide.obj", WEDGE}, {"wide.stl", "solid a\nendsolid a\n"}, {"wide.gltf", "{}"}};
    for (size_t i = 0; i < TW_COUNT(files); i++) {
        write_utf16(files[i][0], files[i][1]);
        assert_mesh_rejected(files[i][0], "UTF-16");
    }
    write_utf16("wide.mtl", "newmtl red\nKd 1 0 0\n");
    write_text("model.obj", "mtllib wide.mtl\nusemtl red\n" WEDGE);
    assert_mesh_rejected("model.obj", "it needs \"wide.mtl\", and it has zero bytes in it, as UTF-16 text has");
}

TEST(a_broken_file_is_rejected_with_its_line)
{
    const char *cases[][3] = {
        {"bad.obj", WEDGE "v 1 2\n", "line 9 needs three numbers"},
        {"bad.obj", "v 0 0 0\r\nv −1 0 0\r\n", "line 2 has \"−1\", which is not a finite number in plain ASCII"},
        {"bad.obj", WEDGE "f 1 2", "line 9 has a face of fewer than three vertices"},
        {"bad.obj", WEDGE "f 0 1 2", "line 9 has \"0\", which is not the number of a vertex"},
        {"bad.obj", WEDGE "f 1 2 5\nf 1 2 3", "line 9 names vertex 5, but there are only 4"},
        {"bad.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\n", "it has no faces"},
        {"bad.obj", "", "it has no faces"},
        {"bad.gltf", "{\"asset\":\n{\"version\": \"2.0\",}}", "line 2 is not valid JSON"},
        {"bad.glb", "anything else at all, and long enough for a header", "it is not a valid .glb file"},
        {"bad.stl", "", "it is not a valid .stl file"},
        {"bad.obj", WEDGE "v 1e39 0 0", "line 9 has \"1e39\", which is not a finite number"},
        {"bad.obj", WEDGE "v 1.2.3 0 0", "line 9 has \"1.2.3\", which is not a finite number"},
        {"bad.obj", WEDGE "f 1 2 -5", "line 9 has \"-5\", which is not the number of a vertex"},
    };
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        write_text(cases[i][0], cases[i][1]);
        assert_mesh_rejected(cases[i][0], cases[i][2]);
    }
}

// Otherwise a scene could be too large for its own recording.
TEST(duplicate_faces_count_towards_the_limit_on_a_scene)
{
    FILE *file = fopen("duplicate.obj", "w");
    fputs(WEDGE, file);
    for (int i = 0; i < TW_MAX_SCENE_TRIANGLES / 3; i++)
        fputs("f 1 1 1\n", file);
    fclose(file);
    assert_rejected("bodies: [{mesh: duplicate.obj}, {mesh: duplicate.obj, scale: 2}, {mesh: duplicate.obj, scale: 3}]",
                    "limit of 400000 triangles");
}

TEST(stl_files_give_the_same_solid)
{
    tw_surface surface = make_slab(0, 0);
    FILE *text = fopen("text.STL", "w"), *binary = fopen("binary.stl", "w");
    fputs("solid slab\r\n", text);
    fwrite((char[80]){"solid, as some programs begin even a binary file"}, 80, 1, binary);
    fwrite(&surface.faces.count, 4, 1, binary);
    TW_EACH (face, surface.faces) {
        tw_vec3 record[4] = {};
        fputs("facet normal 0 0 0\r\nouter loop\r\n", text);
        for (uint32_t i = 0; i < 3; i++) {
            tw_vec3 v = record[i + 1] = tw_point_to_vec3(tw_point_scale(tw_face_get_point(&surface, face, i), 1000));
            fprintf(text, "vertex %e %e %e\r\n", v.x, v.y, v.z);
        }
        fputs("endloop\r\nendfacet\r\n", text);
        fwrite(record, sizeof record, 1, binary);
        fwrite("\0", 2, 1, binary);
    }
    fputs("endsolid slab\r\n", text);
    fclose(text);
    fclose(binary);
    tw_surface_clear(&surface);
    assert_is_slab(parse_valid_scene("bodies: [{mesh: text.STL, scale: 0.001}]"));
    assert_is_slab(parse_valid_scene("bodies: [{mesh: binary.stl, scale: 0.001}]"));
}

TEST(a_gltf_file_keeps_its_nodes_transforms_and_its_colours)
{
    tw_surface cube = {};
    add_box(&cube, (tw_point){-0.5, -0.5, -0.5}, (tw_point){0.5, 0.5, 0.5}, 0, 0);
    tw_triangles flat = tw_surface_export(&cube);
    write_file("cube.bin", flat.vertices, 36 * sizeof(tw_vec3));
    tw_mesh_clear(&(tw_mesh){.drawn = flat});
    tw_surface_clear(&cube);
    write_text("slab.gltf",
               "{\"asset\": {\"version\": \"2.0\"}, \"scene\": 0, \"scenes\": [{\"nodes\": [0]}],"
               "\"nodes\": [{\"translation\": [1, 0.5, 0], \"children\": [1]}, {\"mesh\": 0, \"scale\": [-4, 1, 2]}],"
               "\"meshes\": [{\"primitives\": [{\"attributes\": {\"POSITION\": 0}, \"material\": 0}]}],"
               "\"materials\": [{\"pbrMetallicRoughness\": {\"baseColorFactor\": [1, 0.2158605, 0, 1]}}],"
               "\"accessors\": [{\"bufferView\": 0, \"componentType\": 5126, \"count\": 36, \"type\": \"VEC3\"}],"
               "\"bufferViews\": [{\"buffer\": 0, \"byteLength\": 432}],"
               "\"buffers\": [{\"uri\": \"cube.bin\", \"byteLength\": 432}]}");
    tw_scene *scene = parse_valid_scene("bodies: [{mesh: slab.gltf}]");
    assert_memory_equal(scene->kinds.items[0].mesh->colours, ((uint8_t[]){255, 128, 0}), 3);
    assert_is_slab(scene);
}

TEST(a_mesh_is_found_beside_its_scene_and_packed_with_it)
{
    mkdir("quai d'été", 0700);
    write_obj("quai d'été/coque n°1.obj", make_slab(0, 0));
    write_text("quai d'été/port.yaml", "bodies: [{mesh: coque n°1.obj}, {mesh: coque n°1.obj, scale: 2}]");
    tw_scene *scene = load_valid_scene("quai d'été/port.yaml");
    remove("quai d'été/coque n°1.obj");
    tw_scene *again = tw_scene_unpack(scene->packed.items, scene->packed.count, nullptr);
    assert_non_null(again);
    assert_int_equal(hash_scene(again), hash_scene(scene));
    assert_near(again->kinds.items[1].mesh->volume, 64, 1e-3);
    assert_null(tw_scene_unpack(scene->packed.items, scene->packed.count - 1, nullptr));
    tw_scene_destroy(again);
    assert_is_slab(scene);
}

TEST(meshes_that_cannot_float_are_rejected_with_the_reason)
{
    write_obj("sheet.obj", make_slab(ALL_FACES & ~TOP_FACE, 0));
    assert_rejected("bodies:\n  - mesh: sheet.obj", "2:11: cannot use the mesh \"sheet.obj\": it encloses no volume");
    write_obj("model.obj", make_slab(0, 0));
    assert_rejected("bodies: [{mesh: model.obj, scale: 1e4}]", "for millimetres, give scale: 0.001");
    assert_rejected("bodies: [{mesh: model.obj, scale: 1e-4}]", "too small");
    assert_rejected("bodies: [{mesh: lost.obj}]", "No such file");
    write_text("boat.fbx", "anything");
    assert_rejected("bodies: [{mesh: boat.fbx}]", "must end in .obj, .gltf, .glb or .stl");
    write_text("nan.obj", "v nan 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
    assert_rejected("bodies: [{mesh: nan.obj}]", "not a finite number");
    FILE *file = fopen("huge.obj", "w");
    for (int i = 0; i <= TW_MAX_MESH_TRIANGLES / 2; i++)
        fputs("f 1 2 3 4\n", file);
    fclose(file);
    assert_rejected("bodies: [{mesh: huge.obj}]", "limit of 200000 triangles");
}

TEST(parts_make_the_solids_that_they_name)
{
    const struct {
        const char *part;
        double volume;
    } cases[] = {
        {"{size: [1, 2, 3], rotation: [10, 20, 30]}", 6},
        {"{shape: cylinder, radius: 1, length: 2, sides: 6}", 3 * sqrt(3)},
        {"{shape: cylinder, radius: 1, top_radius: 0, from: [1, 1, 1], to: [3, 3, 2], sides: 4}", 2},
        {"{shape: sphere, size: [2, 4, 6], sides: 4}", 8},
        {"{points: [[0, 0, 0], [1, 0, 0], [0, 2, 0], [0, 0, 3], [0.1, 0.1, 0.1]]}", 1},
        {"{position: [0, 0, 2], mirror: z, repeat: {count: 3, step: [2, 0, 0]}, scale: [1, 1, 0.5]}", 3},
        {"{position: [3, 0, 0], repeat: {count: 4, turn: [0, 90, 0]}}", 4},
        {"{sections: [[[0,0,0], [0,0,2], [0,1,2], [0,1,1], [0,2,1], [0,2,0]],"
         "            [[2,0,0], [2,0,2], [2,1,2], [2,1,1], [2,2,1], [2,2,0]]]}",
         6},
        {"{sections: [[[0,0,0], [0,0,1], [0,1,1], [0,1,0]], [[3,0,0], [3,0,0], [3,0,0], [3,0,0]]]}", 1},
    };
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        char text[400];
        snprintf(text, sizeof text, "meshes: {thing: [%s]}\nbodies: [{mesh: thing}]", cases[i].part);
        tw_scene *scene = parse_valid_scene(text);
        const tw_mesh *mesh = get_checked_mesh(scene);
        double solid = 0;
        for (uint32_t part = 0; part < mesh->part_count; part++)
            solid += get_volume(&mesh->parts[part]);
        assert_near(mesh->volume, cases[i].volume, 1e-4);
        assert_near(get_volume(&mesh->drawn), cases[i].volume, 1e-4);
        assert_near(solid, cases[i].volume, 1e-3);
        tw_scene_destroy(scene);
    }
}

TEST(each_part_floats_collides_and_is_drawn_as_it_says)
{
    tw_scene *scene = parse_valid_scene("meshes:\n  thing:\n"
                                        "  - {colour: '#102030'}\n"
                                        "  - {position: [2, 0, 0], floats: false}\n"
                                        "  - {position: [4, 0, 0], floats: false, collides: false}\n"
                                        "  - {position: [6, 0, 0], visible: false}\n"
                                        "bodies: [{mesh: thing, colour: [1, 2, 3]}, {mesh: thing, colour: [4, 5, 6]},\n"
                                        "         {mesh: thing, colour: [1, 2, 3], mass: 9}]");
    const tw_mesh *mesh = get_checked_mesh(scene);
    assert_near(mesh->volume, 2, 1e-5);
    assert_int_equal(mesh->part_count, 3);
    assert_int_equal(mesh->drawn.triangle_count, 36);
    assert_memory_equal(mesh->colours, ((uint8_t[]){16, 32, 48}), 3);
    assert_memory_equal(mesh->colours + 36, ((uint8_t[]){1, 2, 3}), 3);
    assert_memory_equal(scene->kinds.items[1].mesh->colours + 36, ((uint8_t[]){4, 5, 6}), 3);
    assert_int_equal(scene->meshes.count, 2);
    tw_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_renamed_obj_file_finds_the_mtl_file_that_was_renamed_with_it),
        cmocka_unit_test(an_obj_file_takes_the_diffuse_colour_of_its_material_or_else_the_bodys),
        cmocka_unit_test(a_concave_obj_face_is_triangulated_inside_its_outline),
        cmocka_unit_test(an_obj_file_as_windows_saves_it_keeps_its_first_vertex_and_its_colour),
        cmocka_unit_test(an_obj_file_as_people_type_it_is_the_same_solid),
        cmocka_unit_test(utf16_text_is_rejected_by_name_in_each_kind_of_file),
        cmocka_unit_test(a_broken_file_is_rejected_with_its_line),
        cmocka_unit_test(duplicate_faces_count_towards_the_limit_on_a_scene),
        cmocka_unit_test(stl_files_give_the_same_solid),
        cmocka_unit_test(a_gltf_file_keeps_its_nodes_transforms_and_its_colours),
        cmocka_unit_test(a_mesh_is_found_beside_its_scene_and_packed_with_it),
        cmocka_unit_test(meshes_that_cannot_float_are_rejected_with_the_reason),
        cmocka_unit_test(parts_make_the_solids_that_they_name),
        cmocka_unit_test(each_part_floats_collides_and_is_drawn_as_it_says),
    };
    return cmocka_run_group_tests(tests, enter_temporary_directory, leave_temporary_directory);
}
