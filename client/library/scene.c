#include "client/scene.h"

#include <string.h>

#include "collision/hull_cavity.h"
#include "core/assert.h"
#include "physics/floating.h"

static_assert((long)TIDEWIRE_MESH == TW_SHAPE_MESH && (long)TIDEWIRE_POINT == TW_FLOAT_POINT &&
              (long)TIDEWIRE_FISH == TW_MOVER_FISH && (long)TIDEWIRE_TEXTURE_COUNT == TW_TEXTURE_COUNT &&
              (long)TIDEWIRE_HUD_MARKER + 1 == TW_HUD_TYPE_COUNT && (long)TIDEWIRE_MOST_TEAMS == TW_MAX_TEAMS &&
              TIDEWIRE_HUD_ITEMS == TW_SHARED_HUD_ITEMS + TW_OWN_HUD_ITEMS);

// Arrays of these are exported without conversion.
static_assert(sizeof(tidewire_vec3) == sizeof(tw_vec3) && sizeof(tidewire_spot) == sizeof(tw_point_xz) &&
              sizeof(tidewire_label) == sizeof(tw_scene_label) &&
              sizeof(tidewire_waypoint) == sizeof(tw_scene_waypoint));

#define COPY_ARRAY(to, from)                       \
    do {                                           \
        static_assert(sizeof(to) == sizeof(from)); \
        memcpy((to), (from), sizeof(to));          \
    } while (0)

void tw_client_scene_clear(tw_client_scene *scene)
{
    tw_scene_message_clear(&scene->message);
    if (scene->walls)
        tw_ripple_walls_destroy(scene->walls);
    tw_static_world_clear(&scene->static_world);
    TW_EACH (kind, scene->kinds)
        free((void *)kind->probes);
    free(scene->kinds.items);
    free(scene->meshes.items);
    *scene = (tw_client_scene){};
}

static tidewire_triangles export_triangles(tw_triangles triangles)
{
    return (tidewire_triangles){(const tidewire_vec3 *)triangles.vertices, triangles.indices, triangles.vertex_count,
                                triangles.triangle_count};
}

void tw_client_scene_read(tw_client_scene *scene, tw_codec *codec, uint32_t serial)
{
    TW_ASSERT(!scene->exported.game);
    tw_scene_message *message = &scene->message;
    tw_code_scene(codec, message);
    TW_EACH (mesh, message->meshes)
        TW_PUSH(scene->meshes,
                (tidewire_mesh){export_triangles((*mesh)->drawn), (*mesh)->colours, export_triangles((*mesh)->hull)});
    scene->static_world.basin = (tw_basin){message->basin.x, message->basin.y, message->basin.z};
    bool is_enclosed = tw_static_world_is_enclosed(&scene->static_world);
    tw_bounds bounds = tw_static_world_get_water_bounds(&scene->static_world);
    scene->exported = (tidewire_scene){.serial = serial,
                                       .game = message->game,
                                       .help = message->help,
                                       .has_basin = is_enclosed,
                                       .basin_x = message->basin.x,
                                       .basin_z = message->basin.z,
                                       .basin_depth = message->basin.y,
                                       .has_ripples = message->has_ripples,
                                       .ripple_cell = message->ripples.cell,
                                       .ripple_speed = message->ripples.speed,
                                       .ripple_decay = message->ripples.decay,
                                       .spawn = {message->spawn.x, message->spawn.z},
                                       .spawn_radius = message->spawn_radius,
                                       .sun = tw_export_vec3(message->look.sun),
                                       .clarity = message->look.clarity,
                                       .haze = message->look.haze,
                                       .gauges = (const tidewire_spot *)message->gauges.items,
                                       .meshes = scene->meshes.items,
                                       .gauge_count = message->gauges.count,
                                       .mesh_count = scene->meshes.count,
                                       .basin_material = (tidewire_texture)message->look.ground_material,
                                       .water_half_x = is_enclosed ? bounds.max.x : INFINITY,
                                       .water_half_z = is_enclosed ? bounds.max.z : INFINITY,
                                       .body_names = (const tidewire_label *)message->body_names.items,
                                       .kind_names = (const tidewire_label *)message->kind_names.items,
                                       .waypoints = (const tidewire_waypoint *)message->waypoints.items,
                                       .body_name_count = message->body_names.count,
                                       .kind_name_count = message->kind_names.count,
                                       .waypoint_count = message->waypoints.count};
    COPY_ARRAY(scene->exported.water_colour, message->look.water_colour);
}

static tidewire_kind export_kind(const tw_client_scene *scene, const tw_bodies *bodies, uint32_t index)
{
    const tw_kind *kind = &bodies->kinds.items[index];
    const tw_kind_desc *desc = &kind->desc;
    tw_vec3 probes[TW_MAX_WATER_SAMPLES];
    uint32_t probe_count = tw_floating_get_sample_points(bodies, index, probes);
    return (tidewire_kind){.shape = (tidewire_shape)desc->shape,
                           .size = tw_export_vec3(desc->size),
                           .radius = desc->radius,
                           .length = desc->length,
                           .mesh = tw_find_mesh_index(&scene->message.meshes, desc->mesh),
                           .mover = (tidewire_mover)desc->mover,
                           .floating = (tidewire_floating)desc->floating,
                           .is_ghost = desc->is_ghost,
                           .mass = kind->mass,
                           .top_speed = desc->top_speed,
                           .box_centre = tw_export_vec3(kind->shape.box_centre),
                           .half_extents = tw_export_vec3(kind->shape.half_extents),
                           .bounding_radius = kind->shape.bounding_radius,
                           .colour = {desc->colour[0], desc->colour[1], desc->colour[2]},
                           .texture = (tidewire_texture)desc->texture,
                           .probes = probe_count ? tw_duplicate(probes, probe_count, sizeof *probes) : nullptr,
                           .probe_count = probe_count};
}

void tw_client_scene_read_kinds(tw_client_scene *scene, tw_codec *codec, tw_bodies *bodies)
{
    tw_kinds_message message = {};
    tw_code_kinds(codec, &message, &scene->message.meshes);
    if (!codec->invalid_field)
        TW_EACH (desc, message.kinds)
            TW_PUSH(scene->kinds, export_kind(scene, bodies, tw_bodies_add_kind(bodies, desc)));
    free(message.kinds.items);
    scene->exported.kinds = scene->kinds.items;
    scene->exported.kind_count = scene->kinds.count;
}

const char *tw_client_scene_finish(tw_client_scene *scene, const tw_bodies *bodies)
{
    const tw_scene_message *message = &scene->message;
    TW_EACH (piece, message->scenery) {
        if (piece->kind >= bodies->kinds.count)
            return "scenery";
        tw_kind_add_scenery(&scene->static_world, &bodies->kinds.items[piece->kind].desc, piece->pose, piece->id);
    }
    tw_static_world_build_tree(&scene->static_world);
    if (message->has_ripples)
        scene->walls = tw_ripple_walls_build(&scene->static_world);
    return nullptr;
}

bool tidewire_compute_cavity(const tidewire_triangles *triangles, tidewire_cavity *cavity)
{
    static_assert(sizeof cavity->spans == TW_CAVITY_MAP_SIZE * TW_CAVITY_MAP_SIZE * sizeof(tw_cavity_span));
    tw_cavity_map map =
        tw_cavity_map_compute((const tw_vec3 *)triangles->vertices, triangles->indices, triangles->triangle_count);
    cavity->centre_x = map.centre_x;
    cavity->centre_z = map.centre_z;
    cavity->half_x = map.half_x;
    cavity->half_z = map.half_z;
    if (!map.spans)
        return false;
    memcpy(cavity->spans, map.spans, sizeof cavity->spans);
    free(map.spans);
    return true;
}

void tw_client_game_state_clear(tw_client_game_state *state)
{
    free(state->players.items);
    tw_game_state_message_clear(&state->message);
}

void tw_client_game_state_reset(tw_client_game_state *state)
{
    state->exported.player_count = state->players.count = state->exported.team_count = 0;
    memset(state->exported.hud, 0, sizeof state->exported.hud);
    memset(state->exported.hud_ids, 0, sizeof state->exported.hud_ids);
}

static void export_hud_item(tidewire_hud_item *exported, const tw_hud_item *item)
{
    *exported = (tidewire_hud_item){.type = item->type,
                                    .value = item->value,
                                    .tick = item->tick,
                                    .body = item->type == TW_HUD_NONE ? TIDEWIRE_NONE : item->body,
                                    .offset = tw_export_vec3(item->offset)};
    COPY_ARRAY(exported->colour, item->colour);
    COPY_ARRAY(exported->text, item->text);
}

static void export_player(tw_client_game_state *state, const tw_player_row *row)
{
    while (state->players.count <= row->number)
        TW_PUSH(state->players, (tidewire_player){.body = TIDEWIRE_NONE});
    tidewire_player *player = &state->players.items[row->number];
    *player =
        (tidewire_player){row->is_present, row->team, "", row->score, row->is_present ? row->body : TIDEWIRE_NONE};
    COPY_ARRAY(player->name, row->name);
    state->exported.players = state->players.items;
    state->exported.player_count = state->players.count;
}

void tw_client_game_state_read(tw_client_game_state *state, tw_codec *codec)
{
    tw_game_state_message *message = &state->message;
    tidewire_board *exported = &state->exported;
    tw_code_game_state(codec, message);
    if (codec->invalid_field)
        return;
    if (message->has_teams) {
        exported->team_count = message->team_count;
        COPY_ARRAY(exported->teams, message->teams);
    }
    TW_EACH (change, message->hud) {
        export_hud_item(&exported->hud[change->slot], &change->item);
        COPY_ARRAY(exported->hud_ids[change->slot], change->item.id);
    }
    TW_EACH (row, message->players)
        export_player(state, row);
    TW_EACH (line, message->chat) {
        tidewire_chat_line *slot = &exported->chat[exported->chat_count++ % TIDEWIRE_CHAT_HISTORY];
        COPY_ARRAY(slot->name, line->name);
        COPY_ARRAY(slot->text, line->text);
    }
}
