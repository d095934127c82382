// The scene and kinds messages: what a client needs to draw a scene, to coast its bodies and to rebuild its ripples.
#pragma once

#include "protocol/messages.h"
#include "scene/scene.h"

constexpr int TW_MAX_MESSAGE_KINDS = 512;

typedef struct {
    uint32_t id, kind;
    tw_pose pose;
} tw_scenery;

typedef TW_ARRAY(tw_mesh *) tw_mesh_array;

typedef struct {
    char game[TW_NAME_BYTES], help[TW_HELP_BYTES];
    float water_density;
    tw_vec3 basin; // its length along x, its depth, and its length along z. Zero at sea
    bool has_ripples;
    tw_ripple_settings ripples;
    tw_point_xz pull_towards;
    float pull;
    tw_point_xz spawn;
    float spawn_radius;
    tw_scene_look look;
    TW_ARRAY(tw_point_xz) gauges;
    tw_mesh_array meshes;
    TW_ARRAY(tw_scenery) scenery; // in order of id

    // These are empty in protocol 1. A name may refer to a body or a kind that the client does not have.
    TW_ARRAY(tw_scene_label) body_names, kind_names;
    TW_ARRAY(tw_scene_waypoint) waypoints;
} tw_scene_message;

// Read into a zeroed message, and clear it afterwards even if it was invalid.
void tw_code_scene(tw_codec *codec, tw_scene_message *scene);
void tw_scene_message_clear(tw_scene_message *scene);

// Replaces the contents of `output` with the whole message, including its type.
void tw_write_scene_message(tw_bytes *output, const tw_scene *scene, const tw_game_state *game_state);

// Scenery is sent in the scene message, and never in a snapshot.
static inline bool tw_is_scenery(const tw_scene *scene, uint32_t id)
{
    return id < scene->bodies.count && scene->kinds.items[scene->bodies.items[id].kind].mover == TW_MOVER_FIXED;
}

// The next kinds, in order. Their meshes are among `meshes`.
typedef struct {
    TW_ARRAY(tw_kind_desc) kinds;
} tw_kinds_message;

void tw_code_kinds(tw_codec *codec, tw_kinds_message *message, const tw_mesh_array *meshes);
// Returns the number of kinds in the message, which is invalid above `max`, without consuming any input.
uint32_t tw_peek_kind_count(tw_codec *codec, uint32_t max);

// Returns UINT32_MAX if `mesh` is not in `meshes`.
uint32_t tw_find_mesh_index(const tw_mesh_array *meshes, const tw_mesh *mesh);
