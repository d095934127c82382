// Everything that is simulated. It knows nothing of connections or of any game's rules, and reads no clock, file or
// socket. docs/world.md describes it.
//
// A tw_body_id is safe to keep. A plain body index, as the columns and queries use, is valid until that body is
// destroyed.
#pragma once

#include "world/coasting.h"
#include "world/movers.h"
#include "world/schools.h"

// Changes whenever the same scene and inputs would give a different hash. tests/determinism enforces that.
constexpr int TW_SIMULATION_VERSION = 3;

typedef struct {
    tw_simd simd;
    int threads;
} tw_world_options;

typedef enum {
    TW_STAGE_MOVERS,
    TW_STAGE_FORCES,
    TW_STAGE_CONTACTS,
    TW_STAGE_INTEGRATE,
    TW_STAGE_RIPPLES,
    TW_STAGE_COUNT
} tw_stage;

typedef struct tw_world {
    const tw_scene *scene;
    tw_simd simd;
    tw_thread_pool *pool;

    tw_tick tick;
    tw_weather weather;
    tw_wave_field waves;      // at `tick`
    tw_ripples *ripples;      // null if the scene has none
    tw_bodies bodies;         // the scene's kinds and bodies come first, in order
    tw_id_array reset_bodies; // that became invalid in the last step and were reset, for the caller to log

    tw_body_ids ids;
    tw_coasting coasting;
    tw_dynamics *dynamics;
    tw_splashes *splashes;
    tw_splash_emitter splash_emitter;
    tw_movers *movers;
    tw_schools *schools;

    // Optional. Called at the end of each stage, so that a caller with a clock can time them.
    void (*on_stage_end)(void *context, tw_stage stage);
    void *stage_context;
} tw_world;

// `scene` must outlive the world.
[[nodiscard]] tw_world *tw_world_create(const tw_scene *scene, tw_world_options options);
void tw_world_destroy(tw_world *world);

void tw_world_step(tw_world *world);
const char *tw_stage_get_name(tw_stage stage);

// State. One schema drives all three of these. They are for use between steps.

tw_hash tw_world_get_hash(const tw_world *world);
// Appends the state to `output`. The bytes are the same for every SIMD path and thread count.
void tw_world_save(const tw_world *world, tw_bytes *output);
// Replaces the state, so that the world continues bit for bit as the saved one would. It must have the same scene and
// the same kinds. `bytes` may be untrusted. After a failure, the world may only be destroyed.
[[nodiscard]] bool tw_world_restore(tw_world *world, const uint8_t *bytes, size_t size, tw_error *error);

// Bodies.

// Returns a zeroed id if the world is full.
tw_body_id tw_world_create_body(tw_world *world, uint32_t kind, tw_body_state state);
// Also removes a character from the movers. Does nothing if `id` is not valid, or is a fish of a school.
void tw_world_destroy_body(tw_world *world, tw_body_id id);

// A zeroed id if no body is alive at `index`, which may be TW_NO_BODY.
static inline tw_body_id tw_world_get_body_id(const tw_world *world, uint32_t index)
{
    return tw_body_ids_get(&world->ids, &world->bodies, index);
}

// False once the body has been destroyed, even if its index has been reused.
static inline bool tw_world_is_body_valid(const tw_world *world, tw_body_id id)
{
    return tw_body_ids_is_valid(&world->ids, &world->bodies, id);
}

// How many times `index`, which is below bodies.count, has been reused.
static inline uint32_t tw_world_get_generation(const tw_world *world, uint32_t index)
{
    return world->ids.generations.items[index];
}

// See tw_coasting.
static inline uint16_t tw_world_get_epoch(const tw_world *world, uint32_t index)
{
    return world->coasting.epochs.items[index];
}

uint32_t tw_world_get_body_count(const tw_world *world);
// Unlike the columns, this is also right for a `point` body.
tw_pose tw_world_get_body_pose(const tw_world *world, uint32_t index);

// See dynamics.h.
void tw_world_get_contacts(const tw_world *world, tw_contact_event_array *events);
void tw_world_query_box(const tw_world *world, tw_point centre, tw_vec3 half_extents, tw_id_array *indices);
uint32_t tw_world_cast_capsule(const tw_world *world, tw_capsule capsule, tw_vec3 direction, float max_distance,
                               uint32_t ignored, tw_hit *hit);

// Characters. movers.h has their input and state.

// Creates a body of a kind whose mover is a swimmer or a fish. Returns its index, or TW_NO_BODY if the world is full.
uint32_t tw_world_add_mover(tw_world *world, uint32_t kind, tw_point position, float heading, bool is_player);
void tw_world_teleport_mover(tw_world *world, uint32_t index, tw_point position, float heading);
// Stands a swimmer on a free body, with its centre at `local_position` in that body's frame.
void tw_world_place_on_deck(tw_world *world, uint32_t index, uint32_t deck, tw_vec3 local_position);

// Fish of the scene's schools. schools.h has baits and threats.

// The nearest fish within `radius` that is neither captured nor fleeing, or TW_NO_BODY.
uint32_t tw_world_find_nearest_fish(const tw_world *world, tw_point position, float radius);
// The caller moves a captured fish, with tw_bodies_set_state, until it is released.
void tw_world_capture_fish(tw_world *world, uint32_t index);
// The fish swims off from its position, after falling into the water if it is above it. With `at_home` it respawns.
void tw_world_release_fish(tw_world *world, uint32_t index, bool at_home);

// Water.

// Waves plus ripples above `point`, whose y is ignored.
tw_water_sample tw_world_sample_water(const tw_world *world, tw_point point);
// See splashes.h.
void tw_world_request_splash(tw_world *world, tw_splash_desc desc);
const tw_splash_history *tw_world_get_splash_history(const tw_world *world);

// Announces a cross-fade to `target`, with its heights multiplied by `scale`, that begins in one second. Fails while
// an earlier one has not begun, and as tw_waves_fade does.
bool tw_world_change_weather(tw_world *world, const tw_waves *target, double scale, double seconds, tw_error *error);
// Whether that call would succeed.
[[nodiscard]] bool tw_world_check_weather_change(const tw_world *world, const tw_waves *target, double scale,
                                                 double seconds, tw_error *error);
