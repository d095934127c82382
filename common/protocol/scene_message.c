#include "protocol/scene_message.h"

#include <string.h>

static_assert(sizeof(tw_scenery) == 48 && sizeof(tw_vec3) == 12, "their memory layout is sent, and has no padding");

// Codes `*count` items of `size` bytes as one bin. A reader gets an allocated copy, or nullptr if there are none.
static void *code_packed_array(tw_codec *codec, const char *name, void *items, uint32_t *count, size_t size)
{
    tw_span bytes = tw_code_bin(codec, name, (tw_span){items, *count * size});
    if (!tw_is_reading(codec))
        return items;
    tw_require(codec, name, bytes.size % size == 0);
    *count = (uint32_t)(bytes.size / size);
    return *count ? tw_duplicate(bytes.data, *count, size) : nullptr;
}

static void code_triangles(tw_codec *codec, const char *name, tw_triangles *triangles)
{
    TW_IN_MAP (codec, name) {
        triangles->vertices =
            code_packed_array(codec, "vertices", triangles->vertices, &triangles->vertex_count, sizeof(tw_vec3));
        triangles->indices =
            code_packed_array(codec, "indices", triangles->indices, &triangles->triangle_count, sizeof(uint32_t[3]));
    }
    for (uint32_t i = 0; i < triangles->vertex_count; i++)
        tw_require(codec, "vertices", tw_length(triangles->vertices[i]) <= 2 * TW_MAX_SHAPE_SIZE);
    for (size_t i = 0; i < 3 * (size_t)triangles->triangle_count; i++)
        tw_require(codec, "indices", triangles->indices[i] < triangles->vertex_count);
}

static void code_mesh(tw_codec *codec, tw_mesh *mesh)
{
    TW_IN_MAP (codec, "meshes") {
        code_triangles(codec, "drawn", &mesh->drawn);
        uint32_t colour_count = mesh->colours ? mesh->drawn.triangle_count : 0;
        mesh->colours = code_packed_array(codec, "colours", mesh->colours, &colour_count, 3);
        tw_require(codec, "colours", !colour_count || colour_count == mesh->drawn.triangle_count);
        code_triangles(codec, "hull", &mesh->hull);
        TW_IN_ARRAY (codec, "parts", &mesh->part_count, TW_MAX_MESH_PARTS) {
            if (tw_is_reading(codec))
                mesh->parts = TW_NEW(tw_triangles, mesh->part_count);
            for (uint32_t i = 0; i < mesh->part_count; i++)
                code_triangles(codec, "parts", &mesh->parts[i]);
        }
        TW_CODE(float, codec, mesh, volume);
        TW_CODE(vec3, codec, mesh, centroid);
        TW_IN_ROW (codec, "inertia") {
            mesh->inertia.x = tw_code_vec3(codec, "inertia", mesh->inertia.x);
            mesh->inertia.y = tw_code_vec3(codec, "inertia", mesh->inertia.y);
            mesh->inertia.z = tw_code_vec3(codec, "inertia", mesh->inertia.z);
        }
    }
    if (tw_is_reading(codec) && !codec->invalid_field)
        tw_mesh_compute_part_bounds(mesh);
}

static bool is_in_world(tw_pose pose)
{
    tw_quat q = pose.rotation;
    return fabs(pose.position.x) <= TW_MAX_COORDINATE && fabs(pose.position.y) <= TW_MAX_COORDINATE &&
           fabs(pose.position.z) <= TW_MAX_COORDINATE &&
           fabsf(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w - 1) < 1e-3f;
}

static void code_scenery(tw_codec *codec, tw_scene_message *scene)
{
    scene->scenery.items =
        code_packed_array(codec, "scenery", scene->scenery.items, &scene->scenery.count, sizeof(tw_scenery));
    uint32_t min_id = 0;
    TW_EACH (body, scene->scenery) {
        tw_require(codec, "scenery", body->id >= min_id && body->id < TW_MAX_BODIES && is_in_world(body->pose));
        min_id = body->id + 1;
    }
}

static void code_point_xz(tw_codec *codec, const char *name, tw_point_xz *point)
{
    TW_IN_ROW (codec, name) {
        point->x = tw_code_double(codec, name, point->x, TW_MAX_COORDINATE);
        point->z = tw_code_double(codec, name, point->z, TW_MAX_COORDINATE);
    }
}

static void code_water(tw_codec *codec, tw_scene_message *scene)
{
    TW_CODE(float, codec, scene, water_density);
    tw_require(codec, "water_density", scene->water_density > 0 && scene->water_density <= TW_MAX_DENSITY);
    tw_vec3 basin = TW_CODE(vec3, codec, scene, basin);
    tw_require(codec, "basin",
               (basin.x == 0 && basin.y == 0 && basin.z == 0) ||
                   (basin.x > 0 && basin.y > 0 && basin.z > 0 && tw_length(basin) <= 4 * TW_MAX_COORDINATE));
    if (TW_CODE(bool, codec, scene, has_ripples)) {
        scene->ripples.cell = tw_code_double(codec, "cell", scene->ripples.cell, TW_MAX_RIPPLE_CELL);
        scene->ripples.speed = tw_code_double(codec, "speed", scene->ripples.speed, TW_MAX_RIPPLE_SPEED);
        scene->ripples.decay = tw_code_double(codec, "decay", scene->ripples.decay, TW_MAX_RIPPLE_DECAY);
        tw_require(codec, "ripples", tw_ripple_settings_validate(scene->ripples, nullptr));
    }
    code_point_xz(codec, "pull_towards", &scene->pull_towards);
    TW_CODE(float, codec, scene, pull);
}

static void code_look(tw_codec *codec, tw_scene_look *look)
{
    TW_CODE(vec3, codec, look, sun);
    tw_code_colour(codec, "water_colour", look->water_colour);
    TW_CODE(float, codec, look, clarity);
    TW_CODE(float, codec, look, haze);
    if (tw_has_version(codec, 2))
        TW_CODE_UINT(codec, look, ground_material, TW_TEXTURE_COUNT - 1);
    else
        look->ground_material = tw_get_default_ground_material(look->water_colour);
}

// The label names indices below `limit`.
static void code_label(tw_codec *codec, tw_scene_label *label, uint32_t limit)
{
    TW_IN_ROW (codec, "label") {
        TW_CODE_TEXT(codec, label, name);
        TW_CODE_UINT(codec, label, first, limit - 1);
        TW_CODE_UINT(codec, label, count, limit - label->first);
    }
}

static void code_names(tw_codec *codec, tw_scene_message *scene)
{
    TW_CODE_EACH (label, codec, scene, body_names, TW_MAX_BODIES)
        code_label(codec, label, TW_MAX_BODIES);
    TW_CODE_EACH (label, codec, scene, kind_names, TW_MAX_KINDS)
        code_label(codec, label, TW_MAX_KINDS);
    TW_CODE_EACH (waypoint, codec, scene, waypoints, TW_MAX_SCENE_WAYPOINTS)
        TW_IN_MAP (codec, "waypoints") {
            TW_CODE_TEXT(codec, waypoint, name);
            waypoint->body = tw_code_optional(codec, "body", waypoint->body, TW_MAX_BODIES);
            TW_CODE(vec3, codec, waypoint, position);
        }
}

void tw_code_scene(tw_codec *codec, tw_scene_message *scene)
{
    TW_IN_MAP (codec, "scene") {
        TW_CODE_TEXT(codec, scene, game);
        tw_code_lines(codec, "help", scene->help, sizeof scene->help);
        code_water(codec, scene);
        code_point_xz(codec, "spawn", &scene->spawn);
        TW_CODE(float, codec, scene, spawn_radius);
        code_look(codec, &scene->look);
        TW_CODE_EACH (gauge, codec, scene, gauges, TW_MAX_SCENE_GAUGES)
            code_point_xz(codec, "gauge", gauge);
        TW_CODE_EACH (mesh, codec, scene, meshes, TW_MAX_SCENE_MESHES) {
            if (tw_is_reading(codec))
                *mesh = TW_NEW(tw_mesh, 1);
            code_mesh(codec, *mesh);
        }
        code_scenery(codec, scene);
        if (tw_has_version(codec, 2))
            code_names(codec, scene);
    }
}

void tw_write_scene_message(tw_bytes *output, const tw_scene *scene, const tw_game_state *game_state)
{
    const tw_basin *basin = &scene->static_world.basin;
    tw_scene_message message = {
        .water_density = scene->water_density,
        .basin = {basin->size_x, basin->depth, basin->size_z},
        .has_ripples = scene->ripples.enabled,
        .ripples = tw_scene_get_ripple_settings(scene),
        .pull_towards = scene->pull.towards,
        .pull = scene->pull.acceleration,
        .spawn = scene->spawn,
        .spawn_radius = scene->spawn_radius,
        .look = scene->look,
        .gauges = {scene->gauges.items, scene->gauges.count, 0},
        .meshes = {scene->meshes.items, scene->meshes.count, 0},
        .body_names = {scene->body_names.items, scene->body_names.count, 0},
        .kind_names = {scene->kind_names.items, scene->kind_names.count, 0},
        .waypoints = {scene->waypoints.items, scene->waypoints.count, 0},
    };
    memcpy(message.game, game_state->game, sizeof message.game);
    memcpy(message.help, game_state->help, sizeof message.help);
    for (uint32_t id = 0; id < scene->bodies.count; id++)
        if (tw_is_scenery(scene, id))
            TW_PUSH(message.scenery,
                    (tw_scenery){id, scene->bodies.items[id].kind, tw_scene_get_body_state(scene, id).pose});
    tw_codec codec = tw_begin_message(output, TW_MESSAGE_SCENE);
    tw_code_scene(&codec, &message);
    free(message.scenery.items);
}

void tw_scene_message_clear(tw_scene_message *scene)
{
    TW_EACH (mesh, scene->meshes) {
        tw_mesh_clear(*mesh);
        free(*mesh);
    }
    free(scene->meshes.items);
    free(scene->gauges.items);
    free(scene->scenery.items);
    free(scene->body_names.items);
    free(scene->kind_names.items);
    free(scene->waypoints.items);
    *scene = (tw_scene_message){};
}

uint32_t tw_find_mesh_index(const tw_mesh_array *meshes, const tw_mesh *mesh)
{
    for (uint32_t i = 0; mesh && i < meshes->count; i++)
        if (meshes->items[i] == mesh)
            return i;
    return UINT32_MAX;
}

static void code_kind(tw_codec *codec, tw_kind_desc *kind, const tw_mesh_array *meshes)
{
    TW_CODE_UINT(codec, kind, shape, TW_SHAPE_COUNT - 1);
    TW_CODE(vec3, codec, kind, size);
    TW_CODE(float, codec, kind, radius);
    TW_CODE(float, codec, kind, length);
    uint32_t mesh = tw_code_optional(codec, "mesh", tw_find_mesh_index(meshes, kind->mesh), meshes->count);
    kind->mesh = mesh < meshes->count ? meshes->items[mesh] : nullptr;
    TW_CODE_UINT(codec, kind, mover, TW_MOVER_COUNT - 1);
    TW_CODE(bool, codec, kind, is_ghost);
    TW_CODE(float, codec, kind, density);
    TW_CODE(float, codec, kind, mass);
    TW_CODE(bool, codec, kind, has_centre_of_mass);
    TW_CODE(vec3, codec, kind, centre_of_mass);
    TW_CODE(float, codec, kind, friction);
    TW_CODE(float, codec, kind, restitution);
    TW_CODE(float, codec, kind, linear_damping);
    TW_CODE(float, codec, kind, angular_damping);
    TW_CODE_UINT(codec, kind, floating, TW_FLOAT_COUNT - 1);
    TW_CODE(float, codec, kind, drag);
    TW_CODE(float, codec, kind, added_mass);
    TW_CODE_UINT(codec, kind, probes_x, TW_MAX_PROBES_PER_SIDE);
    TW_CODE_UINT(codec, kind, probes_z, TW_MAX_PROBES_PER_SIDE);
    TW_CODE_UINT(codec, kind, probes_per_tick, UINT16_MAX);
    TW_CODE_UINT(codec, kind, fit, TW_FIT_COUNT - 1);
    TW_CODE(float, codec, kind, push);
    TW_CODE(float, codec, kind, top_speed);
    TW_CODE(float, codec, kind, turn_rate);
    tw_code_colour(codec, "colour", kind->colour);
    TW_CODE_UINT(codec, kind, texture, TW_TEXTURE_COUNT - 1);
    if (tw_is_reading(codec) && !codec->invalid_field)
        tw_require(codec, "kinds", tw_kind_desc_validate(kind, nullptr));
}

void tw_code_kinds(tw_codec *codec, tw_kinds_message *message, const tw_mesh_array *meshes)
{
    TW_IN_MAP (codec, "kinds")
        TW_CODE_EACH (kind, codec, message, kinds, TW_MAX_MESSAGE_KINDS)
            TW_IN_MAP (codec, "kinds")
                code_kind(codec, kind, meshes);
}

uint32_t tw_peek_kind_count(tw_codec *codec, uint32_t max)
{
    tw_codec copy = *codec;
    uint32_t count = 0;
    TW_IN_MAP (&copy, "kinds")
        TW_IN_ARRAY (&copy, "kinds", &count, TW_MIN(max, TW_MAX_MESSAGE_KINDS)) {
        }
    codec->invalid_field = copy.invalid_field;
    return count;
}
