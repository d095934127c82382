// The `meshes`, `kinds` and `bodies` sections of a scene.
#pragma once

#include "assets/asset_file.h"
#include "assets/yaml_reader.h"

// Where a scene's mesh files come from.
typedef struct {
    tw_asset_scope scope;
    bool is_packed;        // no file is opened: meshes come from `packed`, in the order of their first use
    const uint8_t *packed; // the unread part
    size_t packed_size;
} tw_mesh_source;

// Requests those keys from `top_level`.
void tw_read_bodies(tw_scene *scene, tw_fields *top_level, tw_mesh_source source);
