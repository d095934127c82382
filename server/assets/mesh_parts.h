// Meshes that a scene builds from parts.
#pragma once

#include "assets/mesh_pipeline.h"
#include "assets/yaml_reader.h"

// Adds the shells of one entry of the scene's `meshes`.
void tw_read_mesh_parts(tw_shell_array *shells, tw_value list, tw_vec3 scale);
