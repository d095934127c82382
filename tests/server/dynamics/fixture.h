// Ways to step a world, and measurements that do not depend on the dynamics.
#pragma once

#include <unistd.h>

#include "check.h"
#include "core/random.h"
#include "server/world/yaml_world.h"
#include "world/world.h"

// A scene that is parsed from text reads meshes only from the working directory.
[[gnu::constructor]] static void enter_mesh_directory(void)
{
    if (chdir(TW_SOURCE_DIRECTORY "/tests/server/dynamics") != 0)
        abort();
}

#define L_MESH "shape: mesh, mesh: l_shape.obj"
#define TUB_MESH "shape: mesh, mesh: tub.obj"
#define ROCK_MESH "shape: mesh, mesh: rock.obj"

void run_seconds(tw_world *world, double seconds);
// One tick with no gravity and no water.
void step_contacts(tw_world *world);

tw_body_state get_state(const tw_world *world, uint32_t id);
tw_vec3 make_random_vector(tw_random *random, float size);
tw_quat make_random_rotation(tw_random *random);

// How far two boxes must move to part, by their fifteen separating axes. Not positive if they are apart.
float get_box_overlap(const tw_world *world, uint32_t a, uint32_t b);
