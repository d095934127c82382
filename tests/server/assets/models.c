#include "models.h"

#include "core/random.h"
#include "physics/kind.h"
#include "world/world.h"

// A box's faces as quads, anticlockwise from outside: -x, +x, -y, +y, -z, +z.
static const int quads[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4}, {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};

void add_box(tw_surface *surface, tw_point min, tw_point max, unsigned omitted, unsigned reversed)
{
    for (int face = 0; face < 6; face++) {
        tw_point p[4];
        for (int i = 0; i < 4; i++) {
            int bits = quads[face][reversed >> face & 1 ? 3 - i : i];
            p[i] = (tw_point){bits & 1 ? max.x : min.x, bits & 2 ? max.y : min.y, bits & 4 ? max.z : min.z};
        }
        for (int i = 1; i < 3 && !(omitted >> face & 1); i++)
            tw_surface_add_triangle(surface, p[0], p[i], p[i + 1], 0);
    }
}

tw_surface make_slab(unsigned omitted, unsigned reversed)
{
    tw_surface surface = {};
    add_box(&surface, (tw_point){-1, 0, -1}, (tw_point){3, 1, 1}, omitted, reversed);
    return surface;
}

tw_surface make_torus(double major, double minor, int around, int across)
{
    tw_surface surface = {};
    for (int i = 0; i < around * across; i++) {
        tw_point p[4];
        for (int c = 0; c < 4; c++) {
            double u = TW_TAU * ((i / across + (c >> 1)) % around) / around;
            double v = TW_TAU * ((i + ((c ^ c >> 1) & 1)) % across) / across, radius = major + minor * cos(v);
            p[c] = (tw_point){radius * cos(u), minor * sin(v), radius * sin(u)};
        }
        tw_surface_add_triangle(&surface, p[0], p[1], p[2], 0);
        tw_surface_add_triangle(&surface, p[0], p[2], p[3], 0);
    }
    return surface;
}

void write_obj(const char *path, tw_surface surface)
{
    FILE *file = fopen(path, "w");
    TW_EACH (p, surface.points)
        fprintf(file, "v %.9g %.9g %.9g\n", p->x, p->y, p->z);
    TW_EACH (face, surface.faces)
        fprintf(file, "f %u %u %u\n", face->corner[0] + 1, face->corner[1] + 1, face->corner[2] + 1);
    fclose(file);
    tw_surface_clear(&surface);
}

tw_scene *load_surface(tw_surface surface)
{
    write_obj("model.obj", surface);
    return parse_valid_scene("bodies: [{mesh: model.obj}]");
}

double get_volume(const tw_triangles *t)
{
    double volume = 0;
    for (const uint32_t *i = t->indices; i < t->indices + 3 * t->triangle_count; i += 3)
        volume += tw_dot(t->vertices[i[0]], tw_cross(t->vertices[i[1]], t->vertices[i[2]])) / 6;
    return volume;
}

static void assert_closed(const tw_triangles *t)
{
    int64_t balance = 0; // of a hash of each edge
    for (uint32_t side = 0; side < 3 * t->triangle_count; side++) {
        uint32_t a = t->indices[side], b = t->indices[side - side % 3 + (side + 1) % 3];
        balance += (a < b ? 1 : -1) * (int64_t)(tw_random_bits(&(tw_random){TW_MIN(a, b) << 16 | TW_MAX(a, b)}) >> 24);
    }
    assert_int_equal(balance, 0);
}

static void assert_convex(const tw_triangles *t)
{
    assert_closed(t);
    for (const uint32_t *i = t->indices; i < t->indices + 3 * t->triangle_count; i += 3) {
        tw_vec3 a = t->vertices[i[0]];
        tw_vec3 normal = tw_normalize(tw_cross(tw_sub(t->vertices[i[1]], a), tw_sub(t->vertices[i[2]], a)));
        for (uint32_t v = 0; v < t->vertex_count; v++)
            assert_at_most(tw_dot(normal, tw_sub(t->vertices[v], a)), 2e-3);
    }
}

const tw_mesh *get_checked_mesh(const tw_scene *scene)
{
    const tw_mesh *mesh = scene->kinds.items[0].mesh;
    assert_closed(&mesh->hull);
    for (uint32_t i = 0; i < mesh->part_count; i++)
        assert_convex(&mesh->parts[i]);
    return mesh;
}

double get_surface_height(const tw_scene *scene, double x, double z)
{
    tw_kind kind = tw_kind_derive(&scene->kinds.items[0]);
    tw_hit hit;
    bool has_hit = tw_shape_cast_ray(&kind.shape, (tw_pose){.rotation = TW_QUAT_IDENTITY}, (tw_point){x, 10, z},
                                     (tw_vec3){0, -1, 0}, 20, &hit);
    return has_hit ? hit.point.y : -100;
}

double simulate_resting_height(const tw_scene *scene)
{
    tw_world *world = tw_world_create(scene, (tw_world_options){.threads = 1});
    for (int tick = 0; tick < 1500; tick++)
        tw_world_step(world);
    double height = tw_world_get_body_pose(world, 0).position.y;
    tw_world_destroy(world);
    return height;
}

void assert_is_slab(tw_scene *scene)
{
    const tw_mesh *mesh = get_checked_mesh(scene);
    assert_near(mesh->volume, 8, 1e-4);
    assert_near(get_volume(&mesh->hull), 8, 1e-4);
    assert_near(tw_length(tw_sub(mesh->centroid, (tw_vec3){1, 0.5f, 0})), 0, 1e-5);
    assert_near(mesh->inertia.x.x, (1 + 4) / 12.0, 1e-5);
    assert_near(mesh->inertia.y.y, (16 + 4) / 12.0, 1e-5);
    assert_near(mesh->inertia.z.z, (16 + 1) / 12.0, 1e-5);
    assert_near(mesh->inertia.x.y, 0, 1e-5);
    assert_int_equal(mesh->part_count, 1);
    assert_near(get_volume(&mesh->parts[0]), 8, 1e-4);
    tw_scene_destroy(scene);
}
