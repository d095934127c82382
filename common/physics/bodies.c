#include "physics/bodies.h"

#include <string.h>

#include "core/cpu.h"
#include "core/units.h"

#define EACH_COLUMN(bodies, DO)               \
    DO((bodies)->x);                          \
    DO((bodies)->z);                          \
    DO((bodies)->y);                          \
    for (int axis = 0; axis < 4; axis++)      \
        DO((bodies)->rotation[axis]);         \
    for (int axis = 0; axis < 3; axis++) {    \
        DO((bodies)->velocity[axis]);         \
        DO((bodies)->angular_velocity[axis]); \
    }                                         \
    DO((bodies)->submersion);                 \
    DO((bodies)->inverse_mass_scale);         \
    DO((bodies)->kind);                       \
    DO((bodies)->cache_offset);               \
    DO((bodies)->flags);                      \
    DO((bodies)->undisturbed_ticks)

void tw_bodies_clear(tw_bodies *bodies)
{
    EACH_COLUMN(bodies, free);
    free(bodies->kinds.items);
    free(bodies->sample_cache.items);
    tw_layouts_destroy(bodies->layouts);
    *bodies = (tw_bodies){};
}

uint32_t tw_bodies_add_kind(tw_bodies *bodies, const tw_kind_desc *desc)
{
    if (!bodies->layouts)
        bodies->layouts = TW_NEW(tw_layouts, 1);
    tw_kind kind = tw_kind_derive(desc);
    kind.layout = tw_layouts_add_kind(bodies->layouts, &kind);
    TW_PUSH(bodies->kinds, kind);
    return bodies->kinds.count - 1;
}

void tw_bodies_reserve(tw_bodies *bodies, uint32_t count)
{
    if (count <= bodies->capacity)
        return;
    uint32_t capacity = TW_MAX(count, bodies->capacity + bodies->capacity / 2);
    capacity = (capacity + TW_MAX_LANES - 1) / TW_MAX_LANES * TW_MAX_LANES;
#define RESIZE(column) (column) = tw_resize((column), bodies->capacity, capacity, sizeof *(column))
    EACH_COLUMN(bodies, RESIZE);
    bodies->capacity = capacity;
}

// nullptr for TW_NO_LAYOUT.
static tw_layout *get_layout(const tw_bodies *bodies, uint32_t kind)
{
    TW_ASSERT(kind < bodies->kinds.count);
    uint32_t index = bodies->kinds.items[kind].layout;
    return index == TW_NO_LAYOUT ? nullptr : &bodies->layouts->all.items[index];
}

// The number of cached values for each body.
static uint32_t get_cache_count(const tw_layout *layout)
{
    return layout ? layout->sample_count * layout->values_per_sample : 0;
}

static float *get_cached_value(const tw_bodies *bodies, uint32_t id, size_t index)
{
    return bodies->sample_cache.items + bodies->cache_offset[id] + index * TW_CACHE_STRIDE;
}

static void allocate_cache(tw_bodies *bodies, uint32_t id, tw_layout *layout)
{
    if (layout && layout->free_offsets.count == 0) {
        uint32_t block = bodies->sample_cache.count, block_size = get_cache_count(layout) * TW_CACHE_STRIDE;
        TW_RESERVE(bodies->sample_cache, block + block_size);
        memset(bodies->sample_cache.items + block, 0, block_size * sizeof(float));
        bodies->sample_cache.count += block_size;
        for (uint32_t lane = TW_CACHE_STRIDE; lane-- > 0;)
            TW_PUSH(layout->free_offsets, block + lane);
    }
    bodies->cache_offset[id] = layout ? layout->free_offsets.items[--layout->free_offsets.count] : 0;
    for (uint32_t i = 0; i < get_cache_count(layout); i++)
        *get_cached_value(bodies, id, i) = 0;
}

static uint8_t get_dynamic_flag(const tw_kind *kind)
{
    return kind->layout != TW_NO_LAYOUT && kind->desc.floating != TW_FLOAT_PLANE ? TW_BODY_DYNAMIC : 0;
}

void tw_bodies_put(tw_bodies *bodies, uint32_t id, uint32_t kind, tw_body_state state)
{
    TW_ASSERT(id < TW_MAX_BODIES);
    tw_bodies_remove(bodies, id);
    tw_bodies_reserve(bodies, id + 1);
    bodies->count = TW_MAX(bodies->count, id + 1);
    bodies->kind[id] = kind;
    allocate_cache(bodies, id, get_layout(bodies, kind));
    bodies->flags[id] = TW_BODY_ALIVE | get_dynamic_flag(&bodies->kinds.items[kind]);
    bodies->submersion[id] = 1; // so that a body that starts in the water does not slam into it
    bodies->inverse_mass_scale[id] = 1;
    tw_bodies_set_state(bodies, id, state);
    bodies->revision++;
}

void tw_bodies_remove(tw_bodies *bodies, uint32_t id)
{
    if (!tw_bodies_is_alive(bodies, id))
        return;
    tw_layout *layout = get_layout(bodies, bodies->kind[id]);
    if (layout)
        TW_PUSH(layout->free_offsets, bodies->cache_offset[id]);
    bodies->flags[id] = 0;
    bodies->revision++;
}

void tw_bodies_set_held(tw_bodies *bodies, uint32_t id, bool is_held)
{
    if (!tw_bodies_is_alive(bodies, id) || is_held == ((bodies->flags[id] & TW_BODY_HELD) != 0))
        return;
    bodies->flags[id] = TW_BODY_ALIVE | (is_held ? TW_BODY_HELD : get_dynamic_flag(tw_bodies_get_kind(bodies, id)));
    tw_bodies_disturb(bodies, id);
    bodies->revision++;
}

void tw_bodies_set_far(tw_bodies *bodies, uint32_t id, bool is_far)
{
    TW_ASSERT(id < bodies->count);
    bodies->flags[id] = (uint8_t)((bodies->flags[id] & ~TW_BODY_FAR) | (is_far ? TW_BODY_FAR : 0));
}

void tw_bodies_apply_impulse(tw_bodies *bodies, uint32_t id, tw_vec3 impulse, tw_point point)
{
    const tw_kind *kind = tw_bodies_get_kind(bodies, id);
    if (!(bodies->flags[id] & TW_BODY_DYNAMIC))
        return;
    tw_body_state state = tw_bodies_get_state(bodies, id);
    tw_quat rotation = state.pose.rotation;
    impulse = tw_scale(impulse, bodies->inverse_mass_scale[id]);
    tw_vec3 angular_impulse = tw_cross(tw_offset(tw_to_world(state.pose, kind->centre_of_mass), point), impulse);
    tw_vec3 local_change = tw_transform(kind->inverse_inertia, tw_inverse_rotate(rotation, angular_impulse));
    tw_bodies_set_velocity(bodies, id, tw_add_scaled(state.velocity, impulse, 1 / kind->mass),
                           tw_add(state.angular_velocity, tw_rotate(rotation, local_change)));
}

// Whether the pose is within `max_coordinate` of the origin, and the speeds within `max_factor` times their limits.
static bool is_state_in_range(tw_body_state state, float submersion, double max_coordinate, float max_factor)
{
    tw_point p = state.pose.position;
    tw_quat q = state.pose.rotation;
    return fabs(p.x) <= max_coordinate && fabs(p.y) <= max_coordinate && fabs(p.z) <= max_coordinate &&
           fabsf(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w - 1) < 0.01f &&
           tw_length(state.velocity) <= max_factor * TW_MAX_BODY_SPEED &&
           tw_length(state.angular_velocity) <= max_factor * TW_MAX_ANGULAR_SPEED && submersion >= 0 && submersion <= 1;
}

static bool is_cache_offset_valid(const tw_bodies *bodies, const tw_layout *layout, size_t offset)
{
    return !layout || offset + (get_cache_count(layout) - 1) * TW_CACHE_STRIDE < bodies->sample_cache.count;
}

// Contacts and games may leave a body outside the limits that the next step enforces, so these are wider.
static bool is_restored_body_valid(const tw_bodies *bodies, uint32_t id)
{
    uint32_t kind = bodies->kind[id], flags = bodies->flags[id];
    if (kind >= bodies->kinds.count || !(flags & TW_BODY_ALIVE))
        return kind < bodies->kinds.count && !flags;
    return (flags & TW_BODY_DYNAMIC) == (flags & TW_BODY_HELD ? 0 : get_dynamic_flag(&bodies->kinds.items[kind])) &&
           is_cache_offset_valid(bodies, get_layout(bodies, kind), bodies->cache_offset[id]) &&
           is_state_in_range(tw_bodies_get_state(bodies, id), bodies->submersion[id], 4 * TW_MAX_COORDINATE, 1e4f) &&
           bodies->inverse_mass_scale[id] >= 0 && bodies->inverse_mass_scale[id] <= 1;
}

void tw_bodies_visit_state(tw_bodies *bodies, tw_state_stream *stream)
{
    uint32_t kind_count = tw_state_visit_count(stream, bodies->kinds.count, UINT32_MAX, 0, "kinds");
    tw_state_check(stream, kind_count == bodies->kinds.count, "it has %u kinds, but the world has %u", kind_count,
                   bodies->kinds.count);
    uint32_t count = tw_state_visit_count(stream, bodies->count, TW_MAX_BODIES, 2 * sizeof(double), "bodies");
    if (tw_state_is_restoring(stream)) {
#define ZERO_TAIL(column) memset((column) + count, 0, (bodies->count - count) * sizeof *(column))
        if (count < bodies->count) {
            EACH_COLUMN(bodies, ZERO_TAIL);
        }
        tw_bodies_reserve(bodies, count);
        bodies->count = count;
        bodies->revision++;
    }
#define VISIT(column) tw_state_visit_bytes(stream, (column), count * sizeof *(column))
    EACH_COLUMN(bodies, VISIT);
    TW_STATE_ARRAY(stream, bodies->sample_cache, INT32_MAX);
    for (uint32_t i = 0; bodies->layouts && i < bodies->layouts->all.count; i++) {
        tw_layout *layout = &bodies->layouts->all.items[i];
        TW_STATE_ARRAY(stream, layout->free_offsets, TW_MAX_BODIES + TW_CACHE_STRIDE);
        for (uint32_t j = 0; tw_state_is_restoring(stream) && j < layout->free_offsets.count; j++)
            tw_state_check(stream, is_cache_offset_valid(bodies, layout, layout->free_offsets.items[j]),
                           "layout %u has a free offset outside the sample cache", i);
    }
    for (uint32_t id = 0; tw_state_is_restoring(stream) && id < count; id++)
        tw_state_check(stream, is_restored_body_valid(bodies, id), "body %u has a value that is out of range", id);
}

// An exported body is this, then its cached values as floats, then one byte that is 1 for TW_BODY_FAR.
typedef struct {
    double x, z;
    float y;
    tw_quat rotation;
    tw_vec3 velocity, angular_velocity;
    float submersion;
} export_header;
static_assert(sizeof(export_header) == 64 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "it is copied as bytes");

size_t tw_bodies_get_export_size(const tw_bodies *bodies, uint32_t kind)
{
    return sizeof(export_header) + get_cache_count(get_layout(bodies, kind)) * sizeof(float) + 1;
}

void tw_bodies_export(const tw_bodies *bodies, uint32_t id, uint8_t *bytes)
{
    tw_body_state state = tw_bodies_get_state(bodies, id);
    export_header header = {bodies->x[id],  bodies->z[id],          bodies->y[id],         state.pose.rotation,
                            state.velocity, state.angular_velocity, bodies->submersion[id]};
    memcpy(bytes, &header, sizeof header);
    bytes += sizeof header;
    for (uint32_t i = 0, count = get_cache_count(get_layout(bodies, bodies->kind[id])); i < count;
         i++, bytes += sizeof(float))
        memcpy(bytes, get_cached_value(bodies, id, i), sizeof(float));
    *bytes = (bodies->flags[id] & TW_BODY_FAR) != 0;
}

bool tw_bodies_decode_state(const tw_bodies *bodies, uint32_t kind, const uint8_t *bytes, tw_body_state *state)
{
    export_header header;
    memcpy(&header, bytes, sizeof header);
    *state =
        (tw_body_state){{{header.x, header.y, header.z}, header.rotation}, header.velocity, header.angular_velocity};
    const uint8_t *end = bytes + tw_bodies_get_export_size(bodies, kind) - 1;
    for (bytes += sizeof header; bytes < end; bytes += sizeof(float)) {
        float value;
        memcpy(&value, bytes, sizeof value);
        if (!(fabsf(value) <= TW_MAX_COORDINATE))
            return false;
    }
    return is_state_in_range(*state, header.submersion, TW_MAX_COORDINATE, 2) && *end <= 1;
}

bool tw_bodies_import(tw_bodies *bodies, uint32_t id, uint32_t kind, const uint8_t *bytes)
{
    tw_body_state state;
    if (!tw_bodies_decode_state(bodies, kind, bytes, &state))
        return false;
    tw_bodies_put(bodies, id, kind, state);
    memcpy(&bodies->submersion[id], bytes + offsetof(export_header, submersion), sizeof(float));
    bytes += sizeof(export_header);
    for (uint32_t i = 0, count = get_cache_count(get_layout(bodies, kind)); i < count; i++, bytes += sizeof(float))
        memcpy(get_cached_value(bodies, id, i), bytes, sizeof(float));
    bodies->flags[id] |= TW_BODY_COASTING;
    tw_bodies_set_far(bodies, id, *bytes);
    return true;
}
