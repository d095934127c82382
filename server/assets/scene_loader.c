#include "assets/scene_loader.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "assets/asset_file.h"
#include "assets/body_reader.h"
#include "core/embedded.h"
#include "core/grid_map.h"
#include "water/ripple_walls.h"

extern const tw_embedded_file tw_built_in_scenes[];

constexpr int MAX_BUILT_IN_SCENES = 32;
constexpr double MAX_CLOCK_SECONDS = 1e10; // three centuries, over which a double still resolves the waves' phases
constexpr double MAX_WAVE_HEIGHT = 100;    // m
constexpr double MAX_EVENT_SECONDS = 1e9;
constexpr double MIN_SEA_PERIOD = 0.5;   // s: very light wind would make waves too short to sample
constexpr double DEFAULT_WIND_SPEED = 7; // m/s
constexpr int MAX_SPLASH_CELLS = 16 << 20;
constexpr double SPLASH_SUPPORT_RADII = 3;

// ---- Water, weather and splashes ----

static void read_wave_list(tw_value list, tw_wave_environment environment, tw_waves *waves)
{
    tw_wave_desc listed[TW_MAX_SCENE_WAVES];
    uint32_t count = tw_get_list_length(list, TW_MAX_SCENE_WAVES), steepest;
    for (uint32_t i = 0; i < count; i++) {
        tw_fields fields = tw_fields_open(tw_get_entry(list, i, "a wave"));
        tw_wave_desc *wave = &listed[i];
        wave->length = tw_get_number(tw_get_field(&fields, "length"), 20, 0.02, 100000);
        wave->amplitude = tw_get_number(tw_get_field(&fields, "amplitude"), TW_MIN(wave->length / 250, MAX_WAVE_HEIGHT),
                                        0, MAX_WAVE_HEIGHT);
        wave->direction = tw_get_angle(tw_get_field(&fields, "direction"), 0);
        wave->phase = tw_get_angle(tw_get_field(&fields, "phase"), 0);
        wave->steepness = tw_get_number(tw_get_field(&fields, "steepness"), 1, 0, 100);
        tw_fields_close(&fields);
    }
    tw_error cause;
    if (tw_is_given(list) && !tw_waves_from_list(waves, environment, listed, count, &steepest, &cause))
        tw_reject(tw_get_entry(list, steepest, "a wave"), "%s", cause.text);
}

// Whichever of the height and the period is missing is that of a fully developed sea.
static tw_sea_state read_sea_size(tw_fields *fields)
{
    tw_value height = tw_get_field(fields, "height"), period = tw_get_field(fields, "period"),
             wind = tw_get_field(fields, "wind");
    if (tw_select_exclusive((tw_value[]){wind, height}, 2) == 0 &&
        tw_select_exclusive((tw_value[]){wind, period}, 2) == 0)
        return tw_sea_from_wind(tw_get_number(wind, 0, 0, 60));
    if (!tw_is_given(height) && !tw_is_given(period))
        return tw_sea_from_wind(DEFAULT_WIND_SPEED);
    tw_sea_state unit_sea = tw_sea_from_wind(1), sea = {};
    sea.period = tw_get_number(period, 0, MIN_SEA_PERIOD, 40);
    double wind_speed = sea.period / unit_sea.period;
    sea.height = tw_get_number(height, unit_sea.height * wind_speed * wind_speed, 0, MAX_WAVE_HEIGHT);
    if (!tw_is_given(period))
        sea.period = unit_sea.period * sqrt(sea.height / unit_sea.height);
    return sea;
}

static void read_sea(tw_value mapping, tw_wave_environment environment, tw_waves *waves)
{
    tw_fields fields = tw_fields_open(mapping);
    tw_sea_state sea = read_sea_size(&fields);
    sea.period = TW_MAX(sea.period, MIN_SEA_PERIOD);
    sea.direction = tw_get_angle(tw_get_field(&fields, "direction"), 0);
    double spread = tw_get_number(tw_get_field(&fields, "spread"), 30, 0, 180);
    sea.spread = TW_MAX(spread, 1e-9); // to tw_sea_state, 0 means the default
    sea.peakedness = tw_get_number(tw_get_field(&fields, "peakedness"), sea.peakedness, 1, 20);
    sea.waves = (int)tw_get_count(tw_get_field(&fields, "waves"), TW_DEFAULT_SEA_WAVES, 1, TW_MAX_SCENE_WAVES);
    sea.seed = (uint64_t)tw_get_integer(tw_get_field(&fields, "seed"), 1, 0, 0x1p53);
    tw_fields_close(&fields);
    if (tw_is_given(mapping))
        tw_waves_from_sea(waves, environment, sea);
}

static void read_cartoon(tw_value mapping, tw_wave_environment environment, tw_waves *waves)
{
    tw_fields fields = tw_fields_open(mapping);
    tw_cartoon_wave cartoon;
    cartoon.height = tw_get_number(tw_get_field(&fields, "height"), 0.5, 0, MAX_WAVE_HEIGHT / 4);
    cartoon.size = tw_get_number(tw_get_field(&fields, "size"), 0.1, 0, 10);
    cartoon.speed = tw_get_number(tw_get_field(&fields, "speed"), 2, -100, 100);
    tw_fields_close(&fields);
    tw_waves_from_cartoon(waves, environment, cartoon);
}

static void read_basin(tw_scene *scene, tw_value mapping)
{
    tw_fields fields = tw_fields_open(mapping);
    float size[2] = {30, 20};
    tw_get_floats(tw_get_field(&fields, "size"), size, 2, "[x, z]", 0.1f, 2 * TW_MAX_COORDINATE);
    double depth = tw_get_number(tw_get_field(&fields, "depth"), 2, 0.01, 10000);
    static const char *const MATERIAL_NAMES[] = {"tiles", "stone"};
    tw_value material = tw_get_field(&fields, "material");
    if (tw_is_given(material))
        scene->look.ground_material = tw_get_enum(material, 0, MATERIAL_NAMES, 2) ? TW_TEXTURE_STONE : TW_TEXTURE_TILES;
    tw_fields_close(&fields);
    if (!tw_is_given(mapping))
        return;
    scene->static_world.basin = (tw_basin){.size_x = size[0], .depth = (float)depth, .size_z = size[1]};
    scene->waves.environment.depth = depth;
}

// A limit is inclusive, though its nearest float may lie just outside it.
static float read_ripple_number(tw_value value, double default_value, double min, double max)
{
    float number = (float)tw_get_number(value, default_value, min, max);
    return number < min ? nextafterf(number, INFINITY) : number > max ? nextafterf(number, 0) : number;
}

static void read_ripples(tw_scene *scene, tw_value value)
{
    tw_fields fields;
    tw_ripple_settings defaults = TW_DEFAULT_RIPPLES;
    scene->ripples.enabled = tw_fields_open_switch(&fields, value);
    scene->ripples.cell =
        read_ripple_number(tw_get_field(&fields, "cell"), defaults.cell, TW_MIN_RIPPLE_CELL, TW_MAX_RIPPLE_CELL);
    scene->ripples.speed =
        read_ripple_number(tw_get_field(&fields, "speed"), defaults.speed, TW_MIN_RIPPLE_SPEED, TW_MAX_RIPPLE_SPEED);
    scene->ripples.decay =
        read_ripple_number(tw_get_field(&fields, "decay"), defaults.decay, TW_MIN_RIPPLE_DECAY, TW_MAX_RIPPLE_DECAY);
    tw_error cause;
    if (!tw_ripple_settings_validate(tw_scene_get_ripple_settings(scene), &cause))
        tw_reject(value, "%s", cause.text);
    tw_fields_close(&fields);
}

static void read_water(tw_scene *scene, tw_value water)
{
    tw_fields fields = tw_fields_open(water);
    scene->water_density = tw_get_float(tw_get_field(&fields, "density"), 1000, 1, 100000);
    read_basin(scene, tw_get_field(&fields, "basin"));
    read_ripples(scene, tw_get_field(&fields, "ripples"));

    tw_value alternatives[] = {tw_get_field(&fields, "waves"), tw_get_field(&fields, "sea"),
                               tw_get_field(&fields, "cartoon")};
    size_t choice = tw_select_exclusive(alternatives, TW_COUNT(alternatives));
    if (choice == 0)
        read_wave_list(alternatives[0], scene->waves.environment, &scene->waves);
    else if (choice == 1)
        read_sea(alternatives[1], scene->waves.environment, &scene->waves);
    else if (choice == 2)
        read_cartoon(alternatives[2], scene->waves.environment, &scene->waves);
    if (!tw_waves_are_valid(&scene->waves))
        tw_reject(water, "these waves are too short or too high to simulate");
    tw_fields_close(&fields);
}

static tw_tick read_time(tw_value seconds)
{
    return (tw_tick)round(TW_TICKS_PER_SECOND * tw_get_number(seconds, 0, 0, MAX_EVENT_SECONDS));
}

static void read_weather_change(const tw_scene *scene, tw_value entry, tw_scene_weather *change)
{
    tw_fields fields = tw_fields_open(entry);
    change->tick = read_time(tw_get_field(&fields, "time"));
    change->seconds = tw_get_number(tw_get_field(&fields, "seconds"), 20, 0, 86400);
    change->scale = tw_get_number(tw_get_field(&fields, "scale"), 1, 0, 10);
    change->target = scene->waves;
    tw_value alternatives[] = {tw_get_field(&fields, "waves"), tw_get_field(&fields, "sea")};
    size_t choice = tw_select_exclusive(alternatives, TW_COUNT(alternatives));
    if (choice == 0)
        read_wave_list(alternatives[0], scene->waves.environment, &change->target);
    else if (choice == 1)
        read_sea(alternatives[1], scene->waves.environment, &change->target);
    tw_fields_close(&fields);
}

static void read_weather(tw_scene *scene, tw_value list)
{
    uint32_t count = tw_get_list_length(list, TW_MAX_SCENE_WEATHER);
    TW_RESERVE(scene->weather, count);
    tw_waves waves = scene->waves; // each change is applied here, so that none can fail at run time
    for (uint32_t i = 0; i < count && tw_is_given(list); i++) {
        tw_value entry = tw_get_entry(list, i, "a change of weather");
        tw_scene_weather *change = &scene->weather.items[scene->weather.count++];
        read_weather_change(scene, entry, change);
        if (i && change->tick <= change[-1].tick + TW_TICKS_PER_SECOND)
            tw_reject(entry, "this change of weather must come more than a second after the one before it");
        tw_error cause;
        if (tw_is_given(entry) && !tw_waves_fade(&waves, &waves, &change->target, change->scale,
                                                 change->tick + TW_TICKS_PER_SECOND, change->seconds, &cause))
            tw_reject(entry, "%s", cause.text);
    }
}

typedef struct {
    tw_scene_splash splash;
    uint32_t file_index;
} indexed_splash;

static int compare_splashes(const void *left, const void *right)
{
    const indexed_splash *a = left, *b = right;
    if (a->splash.tick != b->splash.tick)
        return a->splash.tick < b->splash.tick ? -1 : 1;
    return (a->file_index > b->file_index) - (a->file_index < b->file_index);
}

static tw_scene_splash read_splash(const tw_scene *scene, tw_value entry)
{
    tw_fields fields = tw_fields_open(entry);
    tw_tick tick = read_time(tw_get_field(&fields, "time"));
    tw_point_xz position = tw_get_point_xz(tw_get_field(&fields, "position"));
    double radius = tw_get_number(tw_get_field(&fields, "radius"), 1, 0.001, TW_MAX_SPLASH_RADIUS);
    double depth = tw_get_number(tw_get_field(&fields, "depth"), 0.2, -TW_MAX_SPLASH_DEPTH, TW_MAX_SPLASH_DEPTH);
    tw_error cause;
    if (scene->ripples.enabled && !tw_splash_validate_size(tw_scene_get_ripple_settings(scene), radius, depth, &cause))
        tw_reject(entry, "%s", cause.text);
    tw_fields_close(&fields);
    return (tw_scene_splash){tick, position.x, position.z, (float)radius, (float)depth};
}

// A density limit, which keeps a small scene from taking all memory. Returns the first splash with which those of one
// second cover too many ripple cells, or their count.
static uint32_t find_excess_splash(const tw_scene *scene)
{
    double size = (double)scene->ripples.cell * TW_RIPPLE_TILE;
    tw_grid_map tiles = {};
    uint32_t index = scene->ripples.enabled ? 0 : scene->splashes.count;
    for (; index < scene->splashes.count; index++) {
        const tw_scene_splash *splash = &scene->splashes.items[index];
        if (index && splash->tick / TW_TICKS_PER_SECOND != splash[-1].tick / TW_TICKS_PER_SECOND) {
            free(tiles.entries);
            tiles = (tw_grid_map){};
        }
        double radius = SPLASH_SUPPORT_RADII * splash->radius;
        for (int32_t z = tw_grid_get_cell(splash->z - radius, size); z <= tw_grid_get_cell(splash->z + radius, size);
             z++)
            for (int32_t x = tw_grid_get_cell(splash->x - radius, size);
                 x <= tw_grid_get_cell(splash->x + radius, size); x++)
                tw_grid_map_set(&tiles, x, z, 0);
        if (tiles.count > MAX_SPLASH_CELLS / TW_RIPPLE_TILE_CELLS)
            break;
    }
    free(tiles.entries);
    return index;
}

static void read_splashes(tw_scene *scene, tw_value list)
{
    uint32_t count = tw_get_list_length(list, TW_MAX_SCENE_SPLASHES);
    indexed_splash *listed = TW_NEW(indexed_splash, count);
    for (uint32_t i = 0; i < count; i++)
        listed[i] = (indexed_splash){read_splash(scene, tw_get_entry(list, i, "a splash")), i};
    qsort(listed, count, sizeof *listed, compare_splashes);
    for (uint32_t i = 0; i < count; i++)
        TW_PUSH(scene->splashes, listed[i].splash);
    uint32_t excess = tw_is_given(list) ? find_excess_splash(scene) : count;
    if (excess < count)
        tw_reject(tw_get_entry(list, listed[excess].file_index, "a splash"),
                  "the splashes of this second cover more than the limit of %d ripple cells: make the cells larger",
                  MAX_SPLASH_CELLS);
    free(listed);
}

// ---- The top level, and its smaller sections ----

static void read_rules(tw_scene *scene, tw_value mapping)
{
    tw_fields fields = tw_fields_open(mapping);
    for (uint32_t i = 0; i < fields.count; i++) {
        tw_value key = tw_fields_get_key(&fields, i), value = tw_fields_get_value(&fields, i);
        tw_scene_rule rule = {.name_location = key.location, .value_location = value.location};
        tw_get_name(key, rule.name);
        tw_reject_split_number(&fields, i);
        rule.value = tw_is_bool(value) ? tw_get_bool(value, false) : tw_get_number(value, 0, -1e15, 1e15);
        if (tw_is_given(value))
            TW_PUSH(scene->rules, rule);
    }
}

static void read_pull(tw_scene *scene, tw_value mapping)
{
    tw_fields fields = tw_fields_open(mapping);
    scene->pull.towards = tw_get_point_xz(tw_get_field(&fields, "towards"));
    scene->pull.acceleration =
        tw_get_float(tw_get_field(&fields, "acceleration"), tw_is_given(mapping) ? 0.5f : 0, -100, 100);
    tw_fields_close(&fields);
}

static void read_level_of_detail(tw_scene *scene, tw_value value)
{
    tw_fields fields;
    scene->level_of_detail.enabled = tw_fields_open_switch(&fields, value);
    scene->level_of_detail.distance = tw_get_float(tw_get_field(&fields, "distance"), 250, 10, TW_MAX_COORDINATE);
    tw_fields_close(&fields);
}

static void read_gauges(tw_scene *scene, tw_value list)
{
    uint32_t count = tw_get_list_length(list, TW_MAX_SCENE_GAUGES);
    for (uint32_t i = 0; i < count; i++)
        TW_PUSH(scene->gauges, tw_get_point_xz(tw_get_entry(list, i, "a gauge")));
}

static tw_scene_school read_school(tw_value entry)
{
    tw_fields fields = tw_fields_open(entry);
    tw_scene_school school = {.position = {0, -1, 0}, .colour = {150, 172, 190}};
    school.count = tw_get_count(tw_get_field(&fields, "count"), 30, 0, TW_MAX_SCENE_FISH);
    tw_value position = tw_get_field(&fields, "position");
    if (tw_is_given(position))
        school.position = tw_get_point(position);
    school.radius = tw_get_float(tw_get_field(&fields, "radius"), 10, 0.5f, 10000);
    school.length = tw_get_float(tw_get_field(&fields, "length"), 0.4f, 0.02f, 10);
    school.speed = tw_get_float(tw_get_field(&fields, "speed"), 2 * school.length, 0.01f, 20);
    tw_get_colour(tw_get_field(&fields, "colour"), school.colour);
    school.texture = tw_yaml_get_texture(tw_get_field(&fields, "texture"), TW_TEXTURE_PLAIN);
    tw_fields_close(&fields);
    return school;
}

static void read_schools(tw_scene *scene, tw_value list)
{
    uint32_t count = tw_get_list_length(list, TW_MAX_SCENE_SCHOOLS), fish_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        tw_value entry = tw_get_entry(list, i, "a school");
        TW_PUSH(scene->schools, read_school(entry));
        fish_count += scene->schools.items[i].count;
        if (fish_count > TW_MAX_SCENE_FISH)
            tw_reject(entry, "the schools have more than the limit of %d fish", TW_MAX_SCENE_FISH);
        if (fish_count + scene->bodies.count > TW_MAX_SCENE_BODIES)
            tw_reject(entry, "with its fish, the scene has more than the limit of %d bodies", TW_MAX_SCENE_BODIES);
    }
}

static tw_vec3 read_sun(tw_value mapping)
{
    tw_fields fields = tw_fields_open(mapping);
    double direction = tw_get_angle(tw_get_field(&fields, "direction"), 40) / 360;
    double elevation = tw_get_number(tw_get_field(&fields, "elevation"), 35, 0, 90) / 360,
           horizontal = tw_cos_turns(elevation);
    tw_fields_close(&fields);
    return (tw_vec3){(float)(horizontal * tw_cos_turns(direction)), (float)tw_sin_turns(elevation),
                     (float)(horizontal * tw_sin_turns(direction))};
}

static tw_scene_look read_look(tw_value mapping)
{
    tw_fields fields = tw_fields_open(mapping);
    tw_scene_look look = {.sun = read_sun(tw_get_field(&fields, "sun")), .water_colour = {0x0b, 0x3d, 0x59}};
    tw_get_colour(tw_get_field(&fields, "water_colour"), look.water_colour);
    look.ground_material = tw_get_default_ground_material(look.water_colour);
    look.clarity = tw_get_float(tw_get_field(&fields, "clarity"), 12, 0.1f, 1000);
    look.haze = tw_get_float(tw_get_field(&fields, "haze"), 0.2f, 0, 1);
    tw_fields_close(&fields);
    return look;
}

static tw_scene_waypoint read_waypoint(const tw_scene *scene, tw_value entry)
{
    tw_fields fields = tw_fields_open(entry);
    tw_scene_waypoint waypoint = {};
    tw_get_name(tw_require_value(tw_get_field(&fields, "name")), waypoint.name);
    tw_value body = tw_get_field(&fields, "body");
    const char *body_name = tw_get_string(body);
    waypoint.body = body_name ? tw_scene_find_body(scene, body_name, 0) : TW_NO_BODY;
    if (body_name && waypoint.body == TW_NO_BODY)
        tw_reject(body, "no entry of bodies has the name %s", tw_quote_text(body_name).text);
    waypoint.position = tw_point_to_vec3(tw_get_point(tw_get_field(&fields, "position")));
    tw_fields_close(&fields);
    return waypoint;
}

static void read_waypoints(tw_scene *scene, tw_value list)
{
    uint32_t count = tw_get_list_length(list, TW_MAX_SCENE_WAYPOINTS);
    for (uint32_t i = 0; i < count; i++)
        TW_PUSH(scene->waypoints, read_waypoint(scene, tw_get_entry(list, i, "a waypoint")));
}

static void build_static_world(tw_scene *scene)
{
    for (uint32_t id = 0; id < scene->bodies.count; id++)
        tw_kind_add_scenery(&scene->static_world, &scene->kinds.items[scene->bodies.items[id].kind],
                            tw_scene_get_body_state(scene, id).pose, id);
    tw_static_world_build_tree(&scene->static_world);
}

static void read_scene(tw_scene *scene, tw_scene_reader *reader, tw_mesh_source source)
{
    const tw_yaml_node *root = reader->document.root;
    tw_fields fields =
        tw_fields_open((tw_value){reader, root, "a scene", root ? root->location : (tw_source_location){1, 1}, 0});

    tw_value game = tw_get_field(&fields, "game");
    strcpy(scene->game, "sandbox");
    tw_get_name(game, scene->game);
    scene->game_location = game.location;
    read_rules(scene, tw_get_field(&fields, "rules"));

    scene->waves.environment.clock =
        tw_get_number(tw_get_field(&fields, "clock"), 0, -MAX_CLOCK_SECONDS, MAX_CLOCK_SECONDS);
    scene->spawn = tw_get_point_xz(tw_get_field(&fields, "spawn"));
    scene->spawn_radius = tw_get_float(tw_get_field(&fields, "spawn_radius"), 5, 0, TW_MAX_COORDINATE / 4);
    scene->look = read_look(tw_get_field(&fields, "look")); // before `water`, which may override its ground material
    read_water(scene, tw_get_field(&fields, "water"));
    read_weather(scene, tw_get_field(&fields, "weather"));
    read_splashes(scene, tw_get_field(&fields, "splashes"));
    read_pull(scene, tw_get_field(&fields, "pull"));
    read_gauges(scene, tw_get_field(&fields, "gauges"));
    read_level_of_detail(scene, tw_get_field(&fields, "level_of_detail"));
    tw_read_bodies(scene, &fields, source);
    read_schools(scene, tw_get_field(&fields, "schools"));
    read_waypoints(scene, tw_get_field(&fields, "waypoints"));
    tw_fields_close(&fields);
    if (!reader->has_failed)
        build_static_world(scene);
}

// ---- From a name, a file, text or packed bytes ----

// `packed` is the text's length as a uint32, the text, and then each imported mesh.
static tw_scene *build_scene(const char *name, const char *text, size_t size, tw_mesh_source source, tw_error *error)
{
    if (size > TW_MAX_SCENE_BYTES) {
        tw_fail(error, "%s: the scene is larger than the limit of %d MiB (a grid can make many bodies)", name,
                TW_MAX_SCENE_BYTES >> 20);
        return nullptr;
    }
    tw_scene *scene = TW_NEW(tw_scene, 1);
    scene->name = tw_duplicate(name, strlen(name) + 1, 1);
    tw_scene_reader reader = {.scene = scene, .error = error};
    tw_source_location location = {};
    tw_error cause;
    if (tw_yaml_parse(&reader.document, text, size, &location, &cause)) {
        tw_bytes_append(&scene->packed, &(uint32_t){(uint32_t)size}, sizeof(uint32_t));
        tw_bytes_append(&scene->packed, text, size);
        read_scene(scene, &reader, source);
    } else {
        tw_reject((tw_value){.reader = &reader, .location = location}, "%s", cause.text);
    }
    tw_yaml_clear(&reader.document);
    if (!reader.has_failed)
        return scene;
    tw_scene_destroy(scene);
    return nullptr;
}

static void report_unreadable_scene(const char *source, int cause, tw_error *error)
{
    tw_fail(error, "%s: cannot read the scene: %s", source, strerror(cause));
    if (cause != ENOENT || strpbrk(source, "./") || !error)
        return;
    char names[MAX_BUILT_IN_SCENES][TW_MAX_SCENE_NAME_LENGTH + 1];
    const char *choices[MAX_BUILT_IN_SCENES];
    uint32_t count = 0;
    for (; count < MAX_BUILT_IN_SCENES && tw_scene_get_built_in_name(count, names[count]); count++)
        choices[count] = names[count];
    tw_fail(error, "%s, and no built-in scene has that name (%s)", error->text,
            tw_suggest_name(source, choices, count).text);
}

tw_scene *tw_scene_load_with_assets(const char *source, tw_asset_directories directories, tw_error *error)
{
    TW_ASSERT(source);
    const char *built_in = tw_scene_get_built_in_text(source);
    if (built_in)
        return build_scene(source, built_in, strlen(built_in), (tw_mesh_source){}, error);

    tw_bytes text = {};
    tw_scene *scene = nullptr;
    int status = tw_read_scene_file(source, &text);
    if (status)
        report_unreadable_scene(source, status, error);
    else
        scene = build_scene(source, (const char *)text.items, text.count,
                            (tw_mesh_source){.scope = {source, directories}}, error);
    free(text.items);
    return scene;
}

tw_scene *tw_scene_load(const char *source, tw_error *error)
{
    return tw_scene_load_with_assets(source, (tw_asset_directories){}, error);
}

tw_scene *tw_scene_parse(const char *text, tw_error *error)
{
    return build_scene("scene", text, strlen(text), (tw_mesh_source){}, error);
}

tw_scene *tw_scene_unpack(const uint8_t *bytes, size_t size, tw_error *error)
{
    uint32_t length = 0;
    if (size >= sizeof length)
        memcpy(&length, bytes, sizeof length);
    size_t end = sizeof length + (size_t)length;
    if (size < end) {
        tw_fail(error, "the packed scene is truncated");
        return nullptr;
    }
    tw_mesh_source source = {.is_packed = true, .packed = bytes + end, .packed_size = size - end};
    return build_scene("scene", (const char *)bytes + sizeof length, length, source, error);
}

const char *tw_scene_get_built_in_text(const char *name)
{
    char candidate[TW_MAX_SCENE_NAME_LENGTH + 1];
    for (uint32_t i = 0; tw_scene_get_built_in_name(i, candidate); i++)
        if (strcmp(candidate, name) == 0)
            return tw_built_in_scenes[i].data;
    return nullptr;
}

bool tw_scene_get_built_in_name(uint32_t index, char name[TW_MAX_SCENE_NAME_LENGTH + 1])
{
    for (uint32_t i = 0; i <= index; i++)
        if (!tw_built_in_scenes[i].name)
            return false;
    const char *file = tw_built_in_scenes[index].name;
    snprintf(name, TW_MAX_SCENE_NAME_LENGTH + 1, "%.*s", (int)strcspn(file, "."), file);
    return true;
}
