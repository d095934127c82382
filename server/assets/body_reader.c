#include "assets/body_reader.h"

#include <string.h>

#include "assets/asset_file.h"
#include "assets/intern_table.h"
#include "assets/mesh_parts.h"
#include "assets/mesh_pipeline.h"
#include "core/grid_map.h"

constexpr int MAX_INITIAL_PAIRS = 2000000;
constexpr double MAX_VERTEX_DISTANCE = 1e15; // m: it keeps the repair finite. Cooking has a tighter limit

// A mesh is cooked once for each scale at which it is used.
typedef struct {
    tw_value name;
    tw_vec3 scale;
    uint8_t body_colour[3];
    bool has_body_colour;  // baked in with its own colours, so a body of another colour needs another mesh
    tw_shell_array shells; // until it is cooked
} mesh_request;

typedef struct {
    tw_scene *scene;
    const tw_scene_reader *status;
    tw_mesh_source source;
    tw_fields named_meshes, named_kinds;
    bool is_mesh_used[TW_MAX_YAML_KEYS];
    TW_ARRAY(mesh_request) requests; // parallel to the scene's meshes
    uint32_t cooked_count;
    uint64_t triangle_count; // as imported, duplicates included: a recording has to store those of files
    tw_intern_table kinds, motions;
    TW_ARRAY(tw_value) unchecked; // the definitions of the newest kinds, which are not yet validated
} body_reader;

// ---- Meshes ----

// A mesh file is packed as a uint32 count and that many of these.
typedef struct {
    tw_vec3 corners[3];
    uint32_t colour;
} packed_triangle;

static void pack_triangles(tw_bytes *packed, const tw_surface *triangles)
{
    tw_bytes_append(packed, &triangles->faces.count, sizeof(uint32_t));
    TW_EACH (face, triangles->faces) {
        packed_triangle triangle = {.colour = face->colour};
        for (uint32_t i = 0; i < 3; i++)
            triangle.corners[i] = tw_point_to_vec3(tw_face_get_point(triangles, face, i));
        tw_bytes_append(packed, &triangle, sizeof triangle);
    }
}

static bool unpack_triangles(tw_mesh_source *source, tw_surface *triangles, tw_error *error)
{
    uint32_t count = UINT32_MAX;
    if (source->packed_size >= sizeof count)
        memcpy(&count, source->packed, sizeof count);
    size_t size = sizeof count + count * sizeof(packed_triangle);
    if (count > TW_MAX_MESH_TRIANGLES || size > source->packed_size)
        return tw_fail(error, "it is missing from the packed scene");
    for (uint32_t i = 0; i < count; i++) {
        packed_triangle triangle;
        memcpy(&triangle, source->packed + sizeof count + i * sizeof triangle, sizeof triangle);
        tw_surface_add_triangle(triangles, tw_vec3_to_point(triangle.corners[0]), tw_vec3_to_point(triangle.corners[1]),
                                tw_vec3_to_point(triangle.corners[2]), TW_MIN(triangle.colour, TW_BODY_COLOUR));
    }
    source->packed += size;
    source->packed_size -= size;
    return true;
}

static bool read_mesh_file(body_reader *reader, const char *name, tw_vec3 scale, tw_shell_array *shells,
                           tw_error *error)
{
    tw_surface triangles TW_CLEANUP(tw_surface_clear) = {};
    char *path TW_AUTO_FREE = tw_join_asset_path(reader->source.scope.scene_path, name);
    bool ok = reader->source.is_packed ? unpack_triangles(&reader->source, &triangles, error)
                                       : tw_import_mesh(&reader->source.scope, path, &triangles, error);
    pack_triangles(&reader->scene->packed, &triangles);
    reader->triangle_count += triangles.faces.count;
    TW_EACH (point, triangles.points) {
        *point = (tw_point){point->x * scale.x, point->y * scale.y, point->z * scale.z};
        ok = ok && (tw_point_length(*point) < MAX_VERTEX_DISTANCE ||
                    tw_fail(error, "it has a vertex that is not a finite number"));
    }
    if (ok)
        tw_extract_shells(shells, &triangles);
    return ok;
}

static bool read_shells(body_reader *reader, const char *name, tw_vec3 scale, tw_shell_array *shells, tw_error *error)
{
    tw_fields *definitions = &reader->named_meshes;
    uint32_t index = tw_fields_find(definitions, name);
    if (index < definitions->count) {
        reader->is_mesh_used[index] = true;
        tw_read_mesh_parts(shells, tw_fields_get_value(definitions, index), scale);
        TW_EACH (shell, *shells)
            reader->triangle_count += shell->surface.faces.count;
        return true;
    }
    if (definitions->count && !strchr(name, '.'))
        return tw_fail(error, "no entry of meshes has that name (%s)", tw_fields_suggest(definitions, name).text);
    return read_mesh_file(reader, name, scale, shells, error);
}

static void reject_mesh(tw_value name, const tw_error *cause)
{
    if (tw_is_given(name))
        tw_reject(name, "cannot use the mesh %s: %s", tw_quote_text(tw_get_string(name)).text, cause->text);
}

static void add_mesh(body_reader *reader, mesh_request request)
{
    tw_error cause;
    bool ok = reader->requests.count < TW_MAX_SCENE_MESHES ||
              tw_fail(&cause, "the scene has more than the limit of %d meshes, counting each scale of one",
                      TW_MAX_SCENE_MESHES);
    ok = ok && read_shells(reader, tw_get_string(request.name), request.scale, &request.shells, &cause);
    if (ok && reader->triangle_count > TW_MAX_SCENE_TRIANGLES)
        ok = tw_fail(&cause, "the scene's meshes have more than the limit of %d triangles", TW_MAX_SCENE_TRIANGLES);
    if (!ok)
        reject_mesh(request.name, &cause);
    bool has_uncoloured = false, has_coloured = false;
    TW_EACH (shell, request.shells)
        TW_EACH (face, shell->surface.faces) {
            has_uncoloured |= shell->is_visible && face->colour == TW_BODY_COLOUR;
            has_coloured |= shell->is_visible && face->colour < TW_BODY_COLOUR;
        }
    request.has_body_colour = has_uncoloured && has_coloured;
    TW_PUSH(reader->requests, request);
    TW_PUSH(reader->scene->meshes, TW_NEW(tw_mesh, 1));
}

// The mesh is empty until finish_kinds() cooks it.
static const tw_mesh *request_mesh(body_reader *reader, tw_value name, tw_vec3 scale, const uint8_t colour[3])
{
    const char *text = tw_get_string(name);
    if (!text)
        return nullptr;
    TW_EACH (request, reader->requests)
        if (request->scale.x == scale.x && request->scale.y == scale.y && request->scale.z == scale.z &&
            (!request->has_body_colour || memcmp(request->body_colour, colour, 3) == 0) &&
            strcmp(tw_get_string(request->name), text) == 0)
            return reader->scene->meshes.items[request - reader->requests.items];
    add_mesh(reader, (mesh_request){name, scale, .body_colour = {colour[0], colour[1], colour[2]}});
    return reader->scene->meshes.items[reader->requests.count - 1];
}

// ---- Kinds ----

static const char *const SHAPE_NAMES[TW_SHAPE_COUNT] = {"box", "sphere", "capsule", "mesh"};
static const char *const FLOAT_NAMES[TW_FLOAT_COUNT] = {"volume", "probes", "plane", "point"};
static const char *const FIT_NAMES[TW_FIT_COUNT] = {"centre", "span", "corners"};

// A merged key that does not apply to the shape was meant for another body, and is ignored.
static tw_value filter_shape_key(tw_value value, tw_value shape_key, tw_shape_type shape, bool is_applicable)
{
    static const char *const SHAPE_KEYS[TW_SHAPE_COUNT] = {"size", "radius", "radius and length", "mesh and scale"};
    if (is_applicable)
        return value;
    if (tw_is_given(value) && value.merge_rank <= shape_key.merge_rank)
        tw_reject(value, "a %s has no %s: it takes %s", SHAPE_NAMES[shape], value.name, SHAPE_KEYS[shape]);
    value.node = nullptr;
    return value;
}

static void read_shape(body_reader *reader, tw_fields *fields, tw_kind_desc *desc)
{
    tw_value key = tw_get_field(fields, "shape"), size = tw_get_field(fields, "size"),
             radius = tw_get_field(fields, "radius");
    tw_value length = tw_get_field(fields, "length"), mesh = tw_get_field(fields, "mesh"),
             scale = tw_get_field(fields, "scale");
    tw_shape_type implied = tw_is_given(mesh)     ? TW_SHAPE_MESH
                            : tw_is_given(size)   ? TW_SHAPE_BOX
                            : tw_is_given(length) ? TW_SHAPE_CAPSULE
                            : tw_is_given(radius) ? TW_SHAPE_SPHERE
                                                  : TW_SHAPE_BOX;
    tw_shape_type shape = desc->shape = (tw_shape_type)tw_get_enum(key, implied, SHAPE_NAMES, TW_SHAPE_COUNT);
    size = filter_shape_key(size, key, shape, shape == TW_SHAPE_BOX);
    radius = filter_shape_key(radius, key, shape, shape == TW_SHAPE_SPHERE || shape == TW_SHAPE_CAPSULE);
    length = filter_shape_key(length, key, shape, shape == TW_SHAPE_CAPSULE);
    mesh = filter_shape_key(mesh, key, shape, shape == TW_SHAPE_MESH);
    scale = filter_shape_key(scale, key, shape, shape == TW_SHAPE_MESH);

    desc->size = tw_get_vec3(size, desc->size, TW_MIN_SHAPE_SIZE, TW_MAX_SHAPE_SIZE);
    desc->radius = tw_get_float(radius, desc->radius, TW_MIN_SHAPE_SIZE, TW_MAX_SHAPE_SIZE);
    desc->length = tw_get_float(length, desc->length, 0, TW_MAX_SHAPE_SIZE);
    if (shape == TW_SHAPE_MESH)
        desc->mesh = request_mesh(reader, tw_require_value(mesh), tw_get_scale(scale), desc->colour);
}

static void read_material(tw_fields *fields, tw_kind_desc *desc)
{
    tw_value mass_keys[] = {tw_get_field(fields, "density"), tw_get_field(fields, "mass")};
    if (tw_select_exclusive(mass_keys, 2) == 1)
        desc->mass = tw_get_float(mass_keys[1], 0, 1e-9f, 1e18f);
    else
        desc->density = tw_get_float(mass_keys[0], desc->density, TW_MIN_DENSITY, TW_MAX_DENSITY);
    tw_value centre = tw_get_field(fields, "centre_of_mass");
    desc->has_centre_of_mass = tw_is_given(centre);
    desc->centre_of_mass = tw_get_vec3(centre, (tw_vec3){}, -TW_MAX_SHAPE_SIZE, TW_MAX_SHAPE_SIZE);
    desc->friction = tw_get_float(tw_get_field(fields, "friction"), desc->friction, 0, 100);
    desc->restitution = tw_get_float(tw_get_field(fields, "restitution"), desc->restitution, 0, 1);
    desc->linear_damping = tw_get_float(tw_get_field(fields, "linear_damping"), desc->linear_damping, 0, TW_MAX_DRAG);
    desc->angular_damping =
        tw_get_float(tw_get_field(fields, "angular_damping"), desc->angular_damping, 0, TW_MAX_DRAG);
    desc->mover = tw_get_bool(tw_get_field(fields, "fixed"), false) ? TW_MOVER_FIXED : TW_MOVER_FREE;
    desc->is_ghost = tw_get_bool(tw_get_field(fields, "ghost"), false);
}

static void read_floating(tw_fields *fields, tw_kind_desc *desc)
{
    desc->floating =
        (tw_float_mode)tw_get_enum(tw_get_field(fields, "float"), desc->floating, FLOAT_NAMES, TW_FLOAT_COUNT);
    desc->drag = tw_get_float(tw_get_field(fields, "drag"), desc->drag, 0, TW_MAX_DRAG);
    desc->added_mass = tw_get_float(tw_get_field(fields, "added_mass"), desc->added_mass, 0, TW_MAX_ADDED_MASS);
    tw_get_counts(tw_get_field(fields, "probes"), &desc->probes_x, &desc->probes_z, TW_MAX_PROBES_PER_SIDE);
    desc->probes_per_tick =
        tw_get_count(tw_get_field(fields, "probes_per_tick"), 0, 1, desc->probes_x * desc->probes_z);
    desc->fit = (tw_plane_fit)tw_get_enum(tw_get_field(fields, "fit"), desc->fit, FIT_NAMES, TW_FIT_COUNT);
    desc->push = tw_get_float(tw_get_field(fields, "push"), desc->push, 0, 100);
    desc->top_speed = tw_get_float(tw_get_field(fields, "top_speed"), 0, 0, 100);
    double turn_degrees = tw_get_number(tw_get_field(fields, "turn_rate"), desc->top_speed > 0 ? 20 : 0, 0, 720);
    desc->turn_rate = (float)(turn_degrees * TW_RADIANS_PER_DEGREE);
}

// Field by field, because padding would make equal kinds differ.
static uint32_t intern_kind(tw_intern_table *kinds, const tw_kind_desc *desc)
{
    struct {
        const tw_mesh *mesh;
        uint32_t integers[12];
        tw_vec3 vectors[2];
        float floats[14];
    } key = {desc->mesh,
             {desc->shape, desc->mover, desc->is_ghost, desc->has_centre_of_mass, desc->floating, desc->probes_x,
              desc->probes_z, desc->probes_per_tick, desc->fit, desc->texture,
              (uint32_t)(desc->colour[0] << 16 | desc->colour[1] << 8 | desc->colour[2])},
             {desc->size, desc->centre_of_mass},
             {desc->radius, desc->length, desc->density, desc->mass, desc->friction, desc->restitution,
              desc->linear_damping, desc->angular_damping, desc->drag, desc->added_mass, desc->push, desc->top_speed,
              desc->turn_rate}};
    return tw_intern(kinds, &key, sizeof key);
}

// Requests the keys that define a kind from `fields`, and returns the kind's index.
static uint32_t read_kind(body_reader *reader, tw_fields *fields)
{
    tw_kind_desc desc = tw_kind_desc_default();
    tw_get_colour(tw_get_field(fields, "colour"), desc.colour);
    desc.texture = tw_yaml_get_texture(tw_get_field(fields, "texture"), desc.texture);
    read_shape(reader, fields, &desc);
    read_material(fields, &desc);
    read_floating(fields, &desc);
    if (reader->status->has_failed)
        return 0;
    uint32_t index = intern_kind(&reader->kinds, &desc);
    if (index == reader->scene->kinds.count) {
        TW_PUSH(reader->unchecked, fields->mapping_value);
        TW_PUSH(reader->scene->kinds, desc);
    }
    return index;
}

// Cooks the meshes of the kinds so far, and validates the kinds. It is slow, so it waits until the rest has been read
// and checked against its limits. Returns false after any error.
static bool finish_kinds(body_reader *reader)
{
    tw_error cause;
    for (; reader->cooked_count < reader->requests.count; reader->cooked_count++) {
        mesh_request *request = &reader->requests.items[reader->cooked_count];
        tw_mesh *mesh = reader->scene->meshes.items[reader->cooked_count];
        if (!reader->status->has_failed && !tw_cook_mesh(mesh, &request->shells, request->body_colour, &cause))
            reject_mesh(request->name, &cause);
        tw_shells_clear(&request->shells);
    }
    uint32_t index = reader->scene->kinds.count - reader->unchecked.count;
    TW_EACH (definition, reader->unchecked)
        if (!reader->status->has_failed && !tw_kind_desc_validate(&reader->scene->kinds.items[index++], &cause))
            tw_reject(*definition, "%s", cause.text);
    reader->unchecked.count = 0;
    return !reader->status->has_failed;
}

static void read_named_kinds(body_reader *reader, tw_value mapping)
{
    tw_fields *named = &reader->named_kinds;
    *named = tw_fields_open(mapping);
    for (uint32_t i = 0; i < named->count; i++) {
        tw_value definition = tw_fields_get_value(named, i);
        definition.name = "a kind";
        tw_fields fields = tw_fields_open(definition);
        tw_scene_label label = {.first = read_kind(reader, &fields), .count = 1};
        tw_fields_close(&fields);
        tw_get_name(tw_fields_get_key(named, i), label.name);
        TW_PUSH(reader->scene->kind_names, label);
    }
}

// ---- Bodies ----

// A density limit, which keeps a mistake such as a wrong pitch from taking all memory. Returns the first body with
// which too many pairs overlap at tick 0, or TW_NO_BODY. Bodies of similar size count as a pair if their centres share
// a cell that is smaller than they are.
static uint32_t find_excess_overlap(const tw_scene *scene)
{
    uint32_t count = scene->bodies.count, id = 0;
    if ((uint64_t)count * count / 2 <= MAX_INITIAL_PAIRS)
        return TW_NO_BODY;
    tw_intern_table cells TW_CLEANUP(tw_intern_table_clear) = {};
    tw_id_array body_counts TW_AUTO_FREE = {};
    tw_kind kind;
    for (uint64_t pair_count = 0; id < count; id++) {
        const tw_scene_body *body = &scene->bodies.items[id];
        if (id == 0 || body->kind != body[-1].kind)
            kind = tw_kind_derive(&scene->kinds.items[body->kind]);
        if (!tw_kind_is_solid(&kind) || kind.desc.mover == TW_MOVER_FIXED)
            continue;
        int exponent;
        tw_vec3 half = kind.shape.half_extents;
        frexpf(fmaxf(fminf(half.x, fminf(half.y, half.z)), TW_MIN_SHAPE_SIZE), &exponent);
        double cell_size = ldexp(1, exponent);
        int32_t cell[4] = {exponent, tw_grid_get_cell(body->x, cell_size), tw_grid_get_cell(body->y, cell_size),
                           tw_grid_get_cell(body->z, cell_size)};
        uint32_t index = tw_intern(&cells, cell, sizeof cell);
        if (index == body_counts.count)
            TW_PUSH(body_counts, 0);
        pair_count += body_counts.items[index]++;
        if (pair_count > MAX_INITIAL_PAIRS)
            break;
    }
    return id < count ? id : TW_NO_BODY;
}

typedef struct {
    uint32_t count_x, count_z;
    double pitch[2];
} body_grid;

static void inherit_kind(const body_reader *reader, tw_fields *fields)
{
    tw_value kind = tw_get_field(fields, "kind");
    const char *name = tw_get_string(kind);
    if (!name)
        return;
    uint32_t index = tw_fields_find(&reader->named_kinds, name);
    if (index < reader->named_kinds.count)
        tw_fields_inherit(fields, tw_fields_get_value(&reader->named_kinds, index));
    else
        tw_reject(kind, "no entry of kinds is named %s (%s)", tw_quote_text(name).text,
                  tw_fields_suggest(&reader->named_kinds, name).text);
}

static uint32_t read_motion(body_reader *reader, tw_fields *fields)
{
    tw_value velocity = tw_get_field(fields, "velocity"), spin = tw_get_field(fields, "spin");
    const float max_degrees = floorf(TW_MAX_ANGULAR_SPEED / (float)TW_RADIANS_PER_DEGREE);
    tw_scene_motion motion = {tw_get_vec3(velocity, (tw_vec3){}, -TW_MAX_BODY_SPEED, TW_MAX_BODY_SPEED),
                              tw_get_vec3(spin, (tw_vec3){}, -max_degrees, max_degrees)};
    if (tw_length(motion.velocity) > TW_MAX_BODY_SPEED)
        tw_reject(velocity, "this velocity is faster than the limit of %g m/s", TW_MAX_BODY_SPEED);
    if (tw_length(motion.spin) > max_degrees)
        tw_reject(spin, "this spin is faster than the limit of %g degrees a second", max_degrees);
    motion.spin = tw_scale(motion.spin, (float)TW_RADIANS_PER_DEGREE);
    uint32_t index = tw_intern(&reader->motions, &motion, sizeof motion);
    if (index == reader->scene->motions.count)
        TW_PUSH(reader->scene->motions, motion);
    return index;
}

static body_grid read_grid(body_reader *reader, tw_value mapping, uint32_t kind, tw_point centre)
{
    body_grid result = {.count_x = 1, .count_z = 1};
    if (!tw_is_given(mapping))
        return result;
    tw_fields fields = tw_fields_open(mapping);
    tw_get_counts(tw_get_field(&fields, "count"), &result.count_x, &result.count_z, TW_MAX_SCENE_BODIES);
    tw_value pitch = tw_get_field(&fields, "pitch");
    tw_vec3 half = {};
    if (!tw_is_given(pitch) && finish_kinds(reader))
        half = tw_kind_derive(&reader->scene->kinds.items[kind]).shape.half_extents;
    bool is_pair = tw_has_type(pitch, TW_YAML_LIST) && tw_check_tuple(pitch, 2, "[x, z]");
    for (uint32_t i = 0; i < 2; i++)
        result.pitch[i] = tw_get_number(is_pair ? tw_get_entry(pitch, i, "pitch") : pitch, 4 * TW_MAX(half.x, half.z),
                                        0.001, TW_MAX_COORDINATE);
    if (fabs(centre.x) + (result.count_x - 1) * result.pitch[0] / 2 > TW_MAX_COORDINATE ||
        fabs(centre.z) + (result.count_z - 1) * result.pitch[1] / 2 > TW_MAX_COORDINATE)
        tw_reject(mapping, "this grid reaches further than the limit of %.0f m from the origin", TW_MAX_COORDINATE);
    tw_fields_close(&fields);
    return result;
}

static void read_body(body_reader *reader, tw_value entry)
{
    tw_scene *scene = reader->scene;
    tw_fields fields = tw_fields_open(entry);
    inherit_kind(reader, &fields);
    uint32_t kind = read_kind(reader, &fields);
    tw_point centre = tw_get_point(tw_get_field(&fields, "position"));
    tw_quat rotation = tw_get_rotation(tw_get_field(&fields, "rotation"));
    uint32_t motion = read_motion(reader, &fields);
    body_grid grid = read_grid(reader, tw_get_field(&fields, "grid"), kind, centre);
    tw_scene_label label = {.first = scene->bodies.count};
    tw_get_name(tw_get_field(&fields, "name"), label.name);
    tw_fields_close(&fields);

    if (scene->bodies.count + (uint64_t)grid.count_x * grid.count_z > TW_MAX_SCENE_BODIES)
        tw_reject(entry, "the scene has more than the limit of %d bodies", TW_MAX_SCENE_BODIES);
    if (!tw_is_given(entry))
        return;
    label.count = grid.count_x * grid.count_z;
    if (label.name[0])
        TW_PUSH(scene->body_names, label);
    TW_RESERVE(scene->bodies, scene->bodies.count + label.count);
    for (uint32_t row = 0; row < grid.count_z; row++)
        for (uint32_t column = 0; column < grid.count_x; column++)
            TW_PUSH(scene->bodies, (tw_scene_body){centre.x + (column - (grid.count_x - 1) / 2.0) * grid.pitch[0],
                                                   centre.z + (row - (grid.count_z - 1) / 2.0) * grid.pitch[1],
                                                   (float)centre.y, kind, rotation, motion});
}

static void read_body_list(body_reader *reader, tw_value list)
{
    uint32_t count = tw_get_list_length(list, TW_MAX_YAML_LIST_LENGTH), *ends TW_AUTO_FREE = TW_NEW(uint32_t, count);
    for (uint32_t i = 0; i < count && tw_is_given(list); i++) {
        read_body(reader, tw_get_entry(list, i, "a body"));
        ends[i] = reader->scene->bodies.count;
    }
    uint32_t excess = finish_kinds(reader) ? find_excess_overlap(reader->scene) : TW_NO_BODY;
    for (uint32_t i = 0; i < count; i++)
        if (excess < ends[i])
            tw_reject(
                tw_get_entry(list, i, "a body"),
                "more than the limit of %d pairs of bodies begin inside each other: spread them out with position "
                "or a wider pitch",
                MAX_INITIAL_PAIRS);
}

void tw_read_bodies(tw_scene *scene, tw_fields *top_level, tw_mesh_source source)
{
    body_reader reader = {scene, top_level->mapping_value.reader, source,
                          .named_meshes = tw_fields_open(tw_get_field(top_level, "meshes"))};
    read_named_kinds(&reader, tw_get_field(top_level, "kinds"));
    read_body_list(&reader, tw_get_field(top_level, "bodies"));
    for (uint32_t i = 0; i < reader.named_meshes.count; i++) { // validate the meshes that no body used
        tw_shell_array shells TW_CLEANUP(tw_shells_clear) = {};
        if (!reader.is_mesh_used[i])
            tw_read_mesh_parts(&shells, tw_fields_get_value(&reader.named_meshes, i), (tw_vec3){1, 1, 1});
    }
    free(reader.requests.items);
    free(reader.unchecked.items);
    tw_intern_table_clear(&reader.kinds);
    tw_intern_table_clear(&reader.motions);
}
