// Procedural models, and measurements of the meshes that are cooked from them.
#pragma once

#include "assets/surface.h"
#include "scene_fixture.h"

// `omitted` and `reversed` have a bit for each face: -x, +x, -y, +y, -z, +z.
constexpr int BOTTOM_FACE = 1 << 2;
constexpr int TOP_FACE = 1 << 3;
constexpr int ALL_FACES = 63;
void add_box(tw_surface *surface, tw_point min, tw_point max, unsigned omitted, unsigned reversed);
// 4 x 1 x 2, centred on (1, 0.5, 0).
tw_surface make_slab(unsigned omitted, unsigned reversed);
tw_surface make_torus(double major, double minor, int around, int across);

// These two free the surface.
void write_obj(const char *path, tw_surface surface);
tw_scene *load_surface(tw_surface surface);

double get_volume(const tw_triangles *t);
// The first kind's mesh, after asserting that its hull is closed and its parts are convex.
const tw_mesh *get_checked_mesh(const tw_scene *scene);
// The height at which a downward ray at (x, z) hits the mesh, or -100.
double get_surface_height(const tw_scene *scene, double x, double z);
double simulate_resting_height(const tw_scene *scene);
// Frees the scene.
void assert_is_slab(tw_scene *scene);
