#include "world/world.h"

#include <string.h>

#include "core/assert.h"
#include "physics/floating.h"

constexpr float RESET_HEIGHT = 10;           // m above the spawn point
constexpr uint32_t STATE_MAGIC = 0x54535754; // "TWST"
constexpr tw_tick MAX_TICK = 1ull << 40;     // 580 years

static tw_step_context get_context(const tw_world *world)
{
    return (tw_step_context){world->scene,  &world->scene->static_world, world->pool, world->tick, &world->waves,
                             world->ripples};
}

static void evaluate_waves(tw_world *world)
{
    tw_wave_field_evaluate(&world->waves, tw_weather_get_waves(&world->weather, world->tick), world->tick, 0,
                           world->simd);
}

tw_world *tw_world_create(const tw_scene *scene, tw_world_options options)
{
    TW_ASSERT(options.simd <= tw_simd_get_best());
    tw_world *world = TW_NEW(tw_world, 1);
    world->scene = scene;
    world->simd = options.simd;
    world->pool = tw_thread_pool_create(options.threads);
    world->weather.current = scene->waves;
    evaluate_waves(world);

    TW_EACH (desc, scene->kinds)
        tw_bodies_add_kind(&world->bodies, desc);
    tw_bodies_reserve(&world->bodies, scene->bodies.count);
    world->ids.reserved_count = scene->bodies.count;
    for (uint32_t index = 0; index < scene->bodies.count; index++)
        tw_world_create_body(world, scene->bodies.items[index].kind, tw_scene_get_body_state(scene, index));

    world->dynamics = tw_dynamics_create(&world->bodies, &scene->static_world, world->simd, world->pool);
    world->splashes = tw_splashes_create(scene, &scene->static_world, world->simd);
    world->ripples = tw_splashes_get_ripples(world->splashes);
    world->splash_emitter =
        (tw_splash_emitter){.bodies = &world->bodies, .ids = &world->ids, .splashes = world->splashes};
    world->movers = tw_movers_create(scene, &world->bodies, &world->ids);
    tw_step_context context = get_context(world);
    world->schools = tw_schools_create(&context, &world->bodies, &world->ids);
    tw_coasting_reserve(&world->coasting, world->bodies.count);
    return world;
}

void tw_world_destroy(tw_world *world)
{
    if (!world)
        return;
    tw_schools_destroy(world->schools);
    tw_movers_destroy(world->movers);
    free(world->splash_emitter.sources.items);
    tw_splashes_destroy(world->splashes);
    tw_dynamics_destroy(world->dynamics);
    tw_coasting_clear(&world->coasting);
    tw_body_ids_clear(&world->ids);
    tw_bodies_clear(&world->bodies);
    tw_thread_pool_destroy(world->pool);
    free(world->reset_bodies.items);
    free(world);
}

// A body of the scene returns to its initial pose, and any other to above the spawn point.
static void reset_body(tw_world *world, uint32_t index)
{
    const tw_scene *scene = world->scene;
    float height = RESET_HEIGHT + tw_bodies_get_kind(&world->bodies, index)->shape.bounding_radius;
    tw_pose pose = {{scene->spawn.x, height, scene->spawn.z}, TW_QUAT_IDENTITY};
    if (index < scene->bodies.count)
        pose = tw_scene_get_body_state(scene, index).pose;
    tw_bodies_put(&world->bodies, index, world->bodies.kind[index], (tw_body_state){.pose = pose});
}

// Runs one half of physics/floating.h's step, and resets the bodies that it finds invalid.
static void step_floating(tw_world *world, void (*function)(tw_bodies *, const tw_floating_context *))
{
    const tw_scene *scene = world->scene;
    uint32_t first_reset = world->reset_bodies.count;
    function(&world->bodies, &(tw_floating_context){
                                 .tick = world->tick,
                                 .waves = &world->waves,
                                 .ripples = world->ripples,
                                 .water_density = scene->water_density,
                                 .attractor = {scene->pull.towards.x, scene->pull.towards.z, scene->pull.acceleration},
                                 .pool = world->pool,
                                 .invalid_ids = &world->reset_bodies});
    for (uint32_t i = first_reset; i < world->reset_bodies.count; i++)
        reset_body(world, world->reset_bodies.items[i]);
}

static void end_stage(const tw_world *world, tw_stage stage)
{
    if (world->on_stage_end)
        world->on_stage_end(world->stage_context, stage);
}

void tw_world_step(tw_world *world)
{
    tw_step_context context = get_context(world);
    world->reset_bodies.count = 0;
    TW_EACH (change, world->scene->weather)
        if (change->tick == world->tick)
            tw_world_change_weather(world, &change->target, change->scale, change->seconds, nullptr);
    tw_coasting_set_players(&world->coasting, world->scene, &world->bodies, tw_movers_get_players(world->movers));
    tw_movers_step(world->movers, &context, world->dynamics, &world->splash_emitter);
    tw_schools_step(world->schools, &context, world->dynamics, tw_splashes_get_latest(world->splashes),
                    &world->splash_emitter);
    end_stage(world, TW_STAGE_MOVERS);

    step_floating(world, tw_floating_accelerate);
    end_stage(world, TW_STAGE_FORCES);

    tw_dynamics_step(world->dynamics);
    end_stage(world, TW_STAGE_CONTACTS);

    step_floating(world, tw_floating_integrate);
    tw_movers_update_bodies(world->movers, &context);
    end_stage(world, TW_STAGE_INTEGRATE);

    tw_splash_emitter_step(&world->splash_emitter, &context);
    tw_splashes_step(world->splashes, world->pool);
    context.tick = ++world->tick;
    evaluate_waves(world);
    tw_coasting_update(&world->coasting, &context, &world->bodies);
    end_stage(world, TW_STAGE_RIPPLES);
}

const char *tw_stage_get_name(tw_stage stage)
{
    TW_ASSERT(stage < TW_STAGE_COUNT);
    static const char *const names[TW_STAGE_COUNT] = {"movers", "forces", "contacts", "integrate", "ripples"};
    return names[stage];
}

// The schema. Each part may check itself against those before it.
static void visit_state(tw_world *world, tw_state_stream *stream)
{
    const tw_scene *scene = world->scene;
    tw_bodies *bodies = &world->bodies;
    TW_STATE_VALUE(stream, world->tick);
    tw_state_check(stream, world->tick <= MAX_TICK, "the tick is above 2^40");
    tw_weather_visit_state(&world->weather, stream);
    tw_bodies_visit_state(bodies, stream);
    for (uint32_t index = 0; tw_state_is_restoring(stream) && index < scene->bodies.count; index++)
        tw_state_check(stream, index < bodies->count && bodies->kind[index] == scene->bodies.items[index].kind,
                       "body %u is not the scene's", index);
    TW_STATE_ARRAY(stream, world->reset_bodies, 2 * bodies->count);
    TW_EACH (index, world->reset_bodies)
        tw_state_check(stream, *index < bodies->count, "the reset body %u does not exist", *index);
    tw_body_ids_visit_state(&world->ids, stream, bodies);
    tw_coasting_visit_state(&world->coasting, stream, bodies->count);
    tw_dynamics_visit_state(world->dynamics, stream);
    tw_splashes_visit_state(world->splashes, stream, world->tick);
    TW_STATE_ARRAY(stream, world->splash_emitter.sources, bodies->count);
    tw_movers_visit_state(world->movers, stream);
    tw_schools_visit_state(world->schools, stream, world->tick);
}

// Not hashed, so that the hash shows whether a new version changed anything.
static void visit_header(const tw_world *world, tw_state_stream *stream)
{
    const uint32_t expected[] = {STATE_MAGIC,
                                 TW_SIMULATION_VERSION,
                                 world->scene->bodies.count,
                                 world->scene->schools.count,
                                 tw_schools_get_fish(world->schools)->count,
                                 world->ripples != nullptr};
    uint32_t header[TW_COUNT(expected)];
    memcpy(header, expected, sizeof header);
    TW_STATE_VALUE(stream, header);
    tw_state_check(stream, header[0] == STATE_MAGIC, "it is not a saved world");
    tw_state_check(stream, header[1] == TW_SIMULATION_VERSION, "it has simulation version %u, and this build has %d",
                   header[1], TW_SIMULATION_VERSION);
    tw_state_check(stream, !memcmp(header, expected, sizeof header), "it was saved from another scene");
}

tw_hash tw_world_get_hash(const tw_world *world)
{
    tw_state_stream stream = {.mode = TW_STATE_HASH};
    visit_state((tw_world *)world, &stream);
    return stream.hash;
}

void tw_world_save(const tw_world *world, tw_bytes *output)
{
    tw_state_stream stream = {.mode = TW_STATE_SAVE, .output = output};
    visit_header(world, &stream);
    visit_state((tw_world *)world, &stream);
}

bool tw_world_restore(tw_world *world, const uint8_t *bytes, size_t size, tw_error *error)
{
    tw_state_stream stream = {.mode = TW_STATE_RESTORE, .input = bytes, .input_size = size, .error = error};
    visit_header(world, &stream);
    visit_state(world, &stream);
    if (!tw_state_check(&stream, stream.input_size == 0, "%zu bytes follow its end", stream.input_size))
        return false;
    evaluate_waves(world);
    return true;
}

tw_body_id tw_world_create_body(tw_world *world, uint32_t kind, tw_body_state state)
{
    uint32_t index = tw_body_ids_create_body(&world->ids, &world->bodies, kind, state);
    tw_coasting_reserve(&world->coasting, world->bodies.count);
    return tw_world_get_body_id(world, index);
}

void tw_world_destroy_body(tw_world *world, tw_body_id id)
{
    if (!tw_world_is_body_valid(world, id) || tw_schools_has_fish(world->schools, id.index))
        return;
    tw_movers_remove_character(world->movers, id.index);
    tw_body_ids_destroy_body(&world->ids, &world->bodies, id.index);
}

uint32_t tw_world_get_body_count(const tw_world *world)
{
    return world->ids.body_count;
}

tw_pose tw_world_get_body_pose(const tw_world *world, uint32_t index)
{
    TW_ASSERT(index < world->bodies.count);
    return tw_floating_get_pose(&world->bodies, index, &world->waves, world->ripples);
}

void tw_world_get_contacts(const tw_world *world, tw_contact_event_array *events)
{
    tw_dynamics_get_contacts(world->dynamics, events);
}

void tw_world_query_box(const tw_world *world, tw_point centre, tw_vec3 half_extents, tw_id_array *indices)
{
    tw_dynamics_query_box(world->dynamics, centre, half_extents, indices);
}

uint32_t tw_world_cast_capsule(const tw_world *world, tw_capsule capsule, tw_vec3 direction, float max_distance,
                               uint32_t ignored, tw_hit *hit)
{
    return tw_dynamics_cast_capsule(world->dynamics, capsule, direction, max_distance, ignored, hit);
}

uint32_t tw_world_add_mover(tw_world *world, uint32_t kind, tw_point position, float heading, bool is_player)
{
    tw_body_id id = tw_world_create_body(world, kind, (tw_body_state){.pose = {position, TW_QUAT_IDENTITY}});
    if (!tw_world_is_body_valid(world, id))
        return TW_NO_BODY;
    tw_movers_add_character(world->movers, id.index, is_player);
    tw_world_teleport_mover(world, id.index, position, heading);
    return id.index;
}

void tw_world_teleport_mover(tw_world *world, uint32_t index, tw_point position, float heading)
{
    tw_movers_teleport(world->movers, world->ripples, index, position, heading);
}

void tw_world_place_on_deck(tw_world *world, uint32_t index, uint32_t deck, tw_vec3 local_position)
{
    tw_movers_place_on_deck(world->movers, index, deck, local_position);
}

uint32_t tw_world_find_nearest_fish(const tw_world *world, tw_point position, float radius)
{
    return tw_schools_find_nearest(world->schools, position, radius);
}

void tw_world_capture_fish(tw_world *world, uint32_t index)
{
    tw_schools_capture(world->schools, index);
}

void tw_world_release_fish(tw_world *world, uint32_t index, bool at_home)
{
    tw_step_context context = get_context(world);
    tw_schools_release(world->schools, &context, index, at_home);
}

tw_water_sample tw_world_sample_water(const tw_world *world, tw_point point)
{
    tw_step_context context = get_context(world);
    return tw_step_sample_water(&context, point);
}

void tw_world_request_splash(tw_world *world, tw_splash_desc desc)
{
    tw_splashes_add_request(world->splashes, desc);
}

const tw_splash_history *tw_world_get_splash_history(const tw_world *world)
{
    return tw_splashes_get_history(world->splashes);
}

static bool make_next_waves(const tw_world *world, tw_waves *next, const tw_waves *target, double scale, double seconds,
                            tw_error *error)
{
    if (world->weather.revision && world->tick < world->weather.next.fade_start)
        return tw_fail(error, "the weather is about to change already: try again in a second");
    return tw_waves_fade(next, tw_weather_get_waves(&world->weather, world->tick), target, scale,
                         world->tick + TW_TICKS_PER_SECOND, seconds, error);
}

bool tw_world_check_weather_change(const tw_world *world, const tw_waves *target, double scale, double seconds,
                                   tw_error *error)
{
    tw_waves next;
    return make_next_waves(world, &next, target, scale, seconds, error);
}

bool tw_world_change_weather(tw_world *world, const tw_waves *target, double scale, double seconds, tw_error *error)
{
    tw_waves next;
    if (!make_next_waves(world, &next, target, scale, seconds, error))
        return false;
    if (world->weather.revision++)
        world->weather.current = world->weather.next;
    world->weather.next = next;
    return true;
}
