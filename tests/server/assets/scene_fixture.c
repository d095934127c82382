#include "scene_fixture.h"

#include <ftw.h>
#include <string.h>
#include <unistd.h>

static tw_scene *require_scene(tw_scene *scene, const tw_error *error)
{
    if (!scene)
        fail_msg("rejected: %s", error->text);
    return scene;
}

tw_scene *parse_valid_scene(const char *text)
{
    tw_error error;
    return require_scene(tw_scene_parse(text, &error), &error);
}

tw_scene *load_valid_scene(const char *path)
{
    tw_error error;
    return require_scene(tw_scene_load(path, &error), &error);
}

static void check_rejection(const char *label, const tw_scene *scene, const tw_error *error, const char *expected)
{
    if (scene)
        fail_msg("accepted: %.300s", label);
    else if (!strstr(error->text, expected))
        fail_msg("%.300s\nwas rejected with: %s\nnot with: %s", label, error->text, expected);
}

void assert_rejected(const char *text, const char *expected)
{
    tw_error error;
    check_rejection(text, tw_scene_parse(text, &error), &error, expected);
}

void assert_file_rejected(const char *path, const char *expected)
{
    tw_error error;
    check_rejection(path, tw_scene_load(path, &error), &error, expected);
}

static void add_triangles(tw_hash *hash, const tw_triangles *triangles)
{
    tw_hash_add(hash, triangles->vertices, triangles->vertex_count * sizeof(tw_vec3));
    tw_hash_add(hash, triangles->indices, triangles->triangle_count * sizeof(uint32_t[3]));
}

tw_hash hash_scene(const tw_scene *scene)
{
    tw_hash hash = 0;
    for (uint32_t id = 0; id < scene->bodies.count; id++) {
        tw_body_state s = tw_scene_get_body_state(scene, id);
        tw_kind kind = tw_kind_derive(&scene->kinds.items[scene->bodies.items[id].kind]);
        TW_HASH_VALUE(&hash, s.pose.position);
        TW_HASH_VALUE(&hash, s.pose.rotation);
        TW_HASH_VALUE(&hash, s.velocity);
        TW_HASH_VALUE(&hash, kind.inertia);
        TW_HASH_VALUE(&hash, kind.desc.mover);
        TW_HASH_VALUE(&hash, kind.desc.floating);
        TW_HASH_VALUE(&hash, kind.desc.colour);
    }
    TW_EACH (mesh, scene->meshes) {
        add_triangles(&hash, &(*mesh)->hull);
        add_triangles(&hash, &(*mesh)->drawn);
        for (uint32_t i = 0; i < (*mesh)->part_count; i++)
            add_triangles(&hash, &(*mesh)->parts[i]);
    }
    tw_hash_add(&hash, scene->waves.wave, scene->waves.count * sizeof(tw_wave));
    TW_HASH_VALUE(&hash, scene->water_density);
    TW_HASH_VALUE(&hash, scene->ripples.enabled);
    return hash;
}

int enter_temporary_directory(void **state)
{
    char directory[] = "/tmp/tidewire-test-XXXXXX";
    if (!mkdtemp(directory))
        return -1;
    *state = strdup(directory);
    return chdir(directory);
}

static int remove_entry(const char *path, [[maybe_unused]] const struct stat *status, [[maybe_unused]] int type,
                        [[maybe_unused]] struct FTW *walk)
{
    return remove(path);
}

int leave_temporary_directory(void **state)
{
    int result = nftw(*state, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return result;
}

void write_file(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

void write_text(const char *path, const char *text)
{
    write_file(path, text, strlen(text));
}

void write_utf16(const char *path, const char *ascii)
{
    tw_bytes bytes = {};
    tw_bytes_append(&bytes, "\xff\xfe", 2);
    for (; *ascii; ascii++)
        tw_bytes_append(&bytes, (char[]){*ascii, 0}, 2);
    write_file(path, bytes.items, bytes.count);
    free(bytes.items);
}
