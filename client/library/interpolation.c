#include "client/interpolation.h"

#include <string.h>

#include "core/assert.h"
#include "physics/floating.h"

constexpr float SMOOTHING_TICKS = 4;       // the time constant
constexpr float MAX_SMOOTHED_DISTANCE = 5; // metres; a larger error is a teleport
constexpr tw_tick NEVER = UINT64_MAX;

tw_error_smoothing tw_error_smoothing_begin(tw_pose displayed, tw_pose pose, double time)
{
    tw_vec3 error = tw_offset(pose.position, displayed.position);
    return (tw_error_smoothing){tw_length(error) <= MAX_SMOOTHED_DISTANCE, time, error,
                                tw_quat_multiply(displayed.rotation, tw_quat_inverse(pose.rotation))};
}

tw_pose tw_error_smoothing_apply(const tw_error_smoothing *smoothing, tw_pose pose, double time, float time_constant)
{
    if (!smoothing->is_active || time - smoothing->start_time > 10 * time_constant)
        return pose;
    float weight = expf((float)fmin(smoothing->start_time - time, 0) / time_constant);
    return (tw_pose){
        tw_translate(pose.position, tw_scale(smoothing->position_error, weight)),
        tw_quat_multiply(tw_quat_nlerp(TW_QUAT_IDENTITY, smoothing->rotation_error, weight), pose.rotation)};
}

void tw_interpolator_clear(tw_interpolator *interpolator)
{
    tw_bodies_clear(&interpolator->coasting);
    TW_EACH (remote, interpolator->bodies)
        free(remote->exact_state.items);
    free(interpolator->bodies.items);
    free(interpolator->next_event_ticks.items);
    free(interpolator->index_plus_one.items);
    *interpolator = (tw_interpolator){};
}

static tw_remote_body *find_remote_body(const tw_interpolator *interpolator, uint32_t id)
{
    uint32_t index_plus_one = id < interpolator->index_plus_one.count ? interpolator->index_plus_one.items[id] : 0;
    return index_plus_one ? &interpolator->bodies.items[index_plus_one - 1] : nullptr;
}

static bool is_displayed(const tw_remote_body *remote)
{
    return remote && remote->has_started && remote->keyframes[0].type != TW_RECORD_REMOVAL;
}

const tw_remote_body *tw_interpolator_find(const tw_interpolator *interpolator, uint32_t id)
{
    const tw_remote_body *remote = find_remote_body(interpolator, id);
    return is_displayed(remote) ? remote : nullptr;
}

// Rises from 0 to 1 with `progress`. An `end_slope` of 2 is constant acceleration, and more is a late impulse.
static float get_blend_weight(float progress, float end_slope)
{
    if (end_slope < 2)
        return progress * (2 - end_slope + (end_slope - 1) * progress);
    float ramp = TW_MAX(0.0f, 1 - (1 - progress) * end_slope / 2);
    return ramp * ramp;
}

static float get_end_slope(tw_vec3 error, tw_vec3 velocity_change, float ticks)
{
    return tw_clamp(tw_dot(velocity_change, error) * ticks * TW_TICK_SECONDS / tw_dot(error, error), 1, 2 * ticks);
}

static void compute_blend(const tw_keyframe *from, tw_keyframe *to)
{
    to->is_blended = from->type == TW_RECORD_MOTION && to->has_state && from->baseline.deck == to->baseline.deck &&
                     from->baseline.generation == to->baseline.generation;
    if (!to->is_blended)
        return;
    float ticks = (float)(to->tick - from->tick);
    tw_pose extrapolated = tw_extrapolate_pose(&from->state, ticks);
    to->position_error = tw_offset(extrapolated.position, to->state.pose.position);
    to->rotation_error = tw_quat_multiply(to->state.pose.rotation, tw_quat_inverse(extrapolated.rotation));
    to->position_slope = get_end_slope(to->position_error, tw_sub(to->state.velocity, from->state.velocity), ticks);
    to->rotation_slope = get_end_slope(tw_get_rotation_delta(extrapolated.rotation, to->state.pose.rotation),
                                       tw_sub(to->state.angular_velocity, from->state.angular_velocity), ticks);
    to->is_blended = tw_length(to->position_error) <= MAX_SMOOTHED_DISTANCE;
}

static tw_body_state get_interpolated_state(const tw_remote_body *remote, const tw_client_water *water)
{
    const tw_keyframe *from = &remote->keyframes[0], *to = from + 1;
    float ticks = (float)(water->tick - from->tick) + water->fraction;
    tw_body_state state = {tw_extrapolate_pose(&from->state, ticks), from->state.velocity,
                           from->state.angular_velocity};
    if (remote->count < 2 || !to->is_blended)
        return state;
    float progress = TW_MIN(ticks / (float)(to->tick - from->tick), 1.0f);
    float weight = get_blend_weight(progress, to->position_slope);
    state.pose.position = tw_translate(state.pose.position, tw_scale(to->position_error, weight));
    state.velocity = tw_add_scaled(state.velocity, tw_sub(to->state.velocity, state.velocity), weight);
    tw_quat correction =
        tw_quat_nlerp(TW_QUAT_IDENTITY, to->rotation_error, get_blend_weight(progress, to->rotation_slope));
    state.pose.rotation = tw_quat_multiply(correction, state.pose.rotation);
    return state;
}

static tw_body_state get_coasting_state(const tw_interpolator *interpolator, uint32_t id)
{
    const tw_kind *kind = tw_bodies_get_kind(&interpolator->coasting, id);
    tw_client_water *water = interpolator->water;
    tw_body_state state = tw_get_origin_state(tw_bodies_get_state(&interpolator->coasting, id), kind);
    if (kind->desc.mover != TW_MOVER_FREE)
        return (tw_body_state){.pose = state.pose};
    if (kind->desc.floating == TW_FLOAT_POINT)
        return (tw_body_state){.pose = tw_floating_get_pose(&interpolator->coasting, id, &water->waves,
                                                            tw_client_water_get_ripples(water, state.pose.position))};
    if (water->fraction > 0)
        state.pose = tw_extrapolate_pose(&state, water->fraction);
    return state;
}

static tw_body_state get_local_state(const tw_interpolator *interpolator, const tw_remote_body *remote)
{
    return remote->keyframes[0].type == TW_RECORD_EXACT ? get_coasting_state(interpolator, remote->id)
                                                        : get_interpolated_state(remote, interpolator->water);
}

static tw_pose smooth_pose(const tw_interpolator *interpolator, const tw_remote_body *remote, tw_pose pose)
{
    return tw_error_smoothing_apply(&remote->smoothing, pose, tw_client_water_get_time(interpolator->water),
                                    SMOOTHING_TICKS);
}

tw_body_state tw_transform_deck_to_world(const tw_body_state *state, const tw_body_state *deck)
{
    tw_quat rotation = deck->pose.rotation;
    tw_vec3 arm = tw_rotate(rotation, tw_offset((tw_point){}, state->pose.position));
    return (tw_body_state){
        {tw_translate(deck->pose.position, arm), tw_quat_multiply(rotation, state->pose.rotation)},
        tw_add(tw_rotate(rotation, state->velocity), tw_add(deck->velocity, tw_cross(deck->angular_velocity, arm))),
        tw_add(tw_rotate(rotation, state->angular_velocity), deck->angular_velocity)};
}

static bool get_unsmoothed_state(const tw_interpolator *interpolator, const tw_remote_body *remote,
                                 tw_body_state *state)
{
    *state = get_local_state(interpolator, remote);
    const tw_keyframe *current = &remote->keyframes[0];
    if (current->baseline.deck == TW_NO_BODY)
        return true;
    const tw_remote_body *deck = tw_interpolator_find(interpolator, current->baseline.deck);
    if (!deck || deck->keyframes[0].baseline.deck != TW_NO_BODY)
        return false;
    tw_body_state deck_state = get_local_state(interpolator, deck);
    deck_state.pose = smooth_pose(interpolator, deck, deck_state.pose);
    *state = tw_transform_deck_to_world(state, &deck_state);
    return true;
}

bool tw_interpolator_get_state(const tw_interpolator *interpolator, const tw_remote_body *remote, tw_body_state *state)
{
    if (!get_unsmoothed_state(interpolator, remote, state))
        return false;
    state->pose = smooth_pose(interpolator, remote, state->pose);
    return true;
}

bool tw_interpolator_may_be_near(const tw_interpolator *interpolator, const tw_remote_body *remote, tw_point point,
                                 float radius)
{
    const tw_keyframe *current = &remote->keyframes[0];
    tw_body_state state =
        current->type == TW_RECORD_EXACT ? tw_bodies_get_state(&interpolator->coasting, remote->id) : current->state;
    if (current->baseline.deck != TW_NO_BODY && !tw_interpolator_get_state(interpolator, remote, &state))
        return false;
    return tw_distance(point, state.pose.position) <=
           radius + tw_interpolator_get_kind(interpolator, remote)->shape.bounding_radius + tw_length(state.velocity);
}

bool tw_interpolator_get_newest_state(const tw_interpolator *interpolator, const tw_remote_body *remote,
                                      tw_newest_state *newest)
{
    const tw_keyframe *last = &remote->keyframes[remote->count - 1];
    *newest = (tw_newest_state){last->state, (double)last->tick, last->baseline.deck, last->baseline.tag.held};
    if (last->type == TW_RECORD_EXACT && remote->count == 1) {
        newest->state = get_coasting_state(interpolator, remote->id);
        newest->time = tw_client_water_get_time(interpolator->water);
    }
    return last->has_state && last->baseline.generation == remote->keyframes[0].baseline.generation;
}

// Captured before a body's keyframes change, so that the change can be smoothed.
typedef struct {
    bool is_valid;
    uint8_t generation;
    tw_body_state state;
} displayed_state;

static displayed_state capture_displayed_state(const tw_interpolator *interpolator, const tw_remote_body *remote)
{
    displayed_state previous = {.generation = remote->keyframes[0].baseline.generation};
    previous.is_valid = is_displayed(remote) && tw_interpolator_get_state(interpolator, remote, &previous.state);
    return previous;
}

static void smooth_from(const tw_interpolator *interpolator, tw_remote_body *remote, const displayed_state *previous)
{
    tw_body_state state;
    remote->smoothing.is_active = false;
    if (previous->is_valid && is_displayed(remote) &&
        previous->generation == remote->keyframes[0].baseline.generation &&
        get_unsmoothed_state(interpolator, remote, &state))
        remote->smoothing =
            tw_error_smoothing_begin(previous->state.pose, state.pose, tw_client_water_get_time(interpolator->water));
}

static void remove_keyframe(tw_remote_body *remote, uint32_t index)
{
    tw_keyframe *keyframe = &remote->keyframes[index];
    memmove(keyframe, keyframe + 1, (--remote->count - index) * sizeof *keyframe);
    if (index > 0 && index < remote->count)
        compute_blend(keyframe - 1, keyframe);
}

static tw_tick get_next_keyframe_tick(const tw_remote_body *remote)
{
    return remote->count > remote->has_started ? remote->keyframes[remote->has_started].tick : NEVER;
}

// The event that ends coasting precedes the motion record that reports it, so blending starts one interval earlier.
static tw_tick get_coasting_end_tick(const tw_remote_body *remote)
{
    const tw_keyframe *current = &remote->keyframes[0], *next = current + 1;
    if (!remote->has_started || remote->count < 2 || current->type != TW_RECORD_EXACT ||
        next->type != TW_RECORD_MOTION || !current->has_state)
        return NEVER;
    return next->tick - TW_MIN(next->tick, TW_SNAPSHOT_TICKS + 1);
}

static void end_coasting(const tw_interpolator *interpolator, tw_remote_body *remote)
{
    tw_keyframe *current = &remote->keyframes[0];
    current->type = TW_RECORD_MOTION;
    current->tick = interpolator->water->tick;
    current->state = tw_get_origin_state(tw_bodies_get_state(&interpolator->coasting, remote->id),
                                         tw_interpolator_get_kind(interpolator, remote));
    compute_blend(current, current + 1);
}

// Advances to the latest keyframe that the view has reached.
static void consume_keyframes(tw_interpolator *interpolator, tw_remote_body *remote)
{
    bool has_advanced = false;
    for (; get_next_keyframe_tick(remote) <= interpolator->water->tick; has_advanced = remote->has_started = true)
        if (remote->has_started)
            remove_keyframe(remote, 0);
    if (has_advanced && remote->keyframes[0].type == TW_RECORD_EXACT)
        tw_bodies_import(&interpolator->coasting, remote->id, remote->keyframes[0].baseline.kind,
                         remote->exact_state.items);
    if (has_advanced && remote->keyframes[0].type != TW_RECORD_EXACT)
        tw_bodies_remove(&interpolator->coasting, remote->id);
    if (get_coasting_end_tick(remote) <= interpolator->water->tick)
        end_coasting(interpolator, remote);
    interpolator->next_event_ticks.items[remote - interpolator->bodies.items] =
        TW_MIN(get_next_keyframe_tick(remote), get_coasting_end_tick(remote));
}

static void release_if_removed(tw_interpolator *interpolator, tw_remote_body *remote)
{
    if (remote->has_baseline || remote->count > 1 || !remote->has_started || is_displayed(remote))
        return;
    uint32_t index = (uint32_t)(remote - interpolator->bodies.items), id = remote->id;
    free(remote->exact_state.items);
    *remote = interpolator->bodies.items[--interpolator->bodies.count];
    interpolator->next_event_ticks.items[index] =
        interpolator->next_event_ticks.items[--interpolator->next_event_ticks.count];
    interpolator->index_plus_one.items[remote->id] = index + 1;
    interpolator->index_plus_one.items[id] = 0;
}

static void add_keyframe(tw_interpolator *interpolator, tw_remote_body *remote, tw_keyframe keyframe)
{
    bool affects_display = remote->count < 2 || keyframe.tick <= remote->keyframes[1].tick;
    displayed_state previous = affects_display ? capture_displayed_state(interpolator, remote) : (displayed_state){};
    while (remote->count && remote->keyframes[remote->count - 1].tick >= keyframe.tick)
        remote->count--;
    remote->has_started &= remote->count > 0;
    // `exact_state` holds only one pending exact keyframe.
    for (uint32_t i = remote->count; keyframe.type == TW_RECORD_EXACT && i-- > remote->has_started;)
        if (remote->keyframes[i].type == TW_RECORD_EXACT)
            remove_keyframe(remote, i);
    if (remote->count == TW_MAX_KEYFRAMES)
        remote->count--;
    if (remote->count)
        compute_blend(&remote->keyframes[remote->count - 1], &keyframe);
    remote->keyframes[remote->count++] = keyframe;
    consume_keyframes(interpolator, remote);
    if (affects_display)
        smooth_from(interpolator, remote, &previous);
    release_if_removed(interpolator, remote);
}

static tw_remote_body *add_remote_body(tw_interpolator *interpolator, uint32_t id)
{
    // Bodies that the server has removed are kept until the view reaches the removal.
    if (interpolator->bodies.count >= 2 * TW_MAX_RELEVANT_BODIES)
        return nullptr;
    tw_id_array *index = &interpolator->index_plus_one;
    if (id >= index->count) {
        TW_RESERVE(*index, id + 1);
        memset(index->items + index->count, 0, (id + 1 - index->count) * sizeof *index->items);
        index->count = id + 1;
    }
    TW_PUSH(interpolator->bodies, (tw_remote_body){.id = id});
    TW_PUSH(interpolator->next_event_ticks, NEVER);
    index->items[id] = interpolator->bodies.count;
    return find_remote_body(interpolator, id);
}

static bool decode_exact_state(const tw_interpolator *interpolator, tw_keyframe *keyframe, tw_span exact)
{
    uint32_t kind_index = keyframe->baseline.kind;
    const tw_kind *kind = &interpolator->coasting.kinds.items[kind_index];
    if (exact.size != tw_bodies_get_export_size(&interpolator->coasting, kind_index) ||
        keyframe->baseline.deck != TW_NO_BODY ||
        !tw_bodies_decode_state(&interpolator->coasting, kind_index, exact.data, &keyframe->state))
        return false;
    keyframe->state = tw_get_origin_state(keyframe->state, kind);
    keyframe->has_state = kind->desc.floating != TW_FLOAT_POINT; // a point floater's state is only its rest position
    return true;
}

void tw_interpolator_add_record(tw_interpolator *interpolator, const tw_record *record, tw_tick tick)
{
    tw_remote_body *remote = find_remote_body(interpolator, record->id);
    if (record->type == TW_RECORD_BASELINE) {
        bool has_kind = record->baseline.kind < interpolator->coasting.kinds.count;
        remote = remote || !has_kind ? remote : add_remote_body(interpolator, record->id);
        if (has_kind && remote) {
            remote->baseline = record->baseline;
            remote->has_baseline = true;
        }
        return;
    }
    if (!remote || !remote->has_baseline)
        return;
    tw_keyframe keyframe = {.tick = tick, .type = record->type, .baseline = remote->baseline};
    if (record->type == TW_RECORD_MOTION) {
        keyframe.tick = record->motion.tick;
        keyframe.has_state = true;
        keyframe.state = tw_motion_dequantise(&record->motion, &remote->baseline);
    } else if (record->type == TW_RECORD_EXACT) {
        if (!decode_exact_state(interpolator, &keyframe, record->exact)) {
            interpolator->invalid_field = "exact state";
            return;
        }
        remote->exact_state.count = 0;
        tw_bytes_append(&remote->exact_state, record->exact.data, record->exact.size);
    } else {
        remote->has_baseline = false;
    }
    add_keyframe(interpolator, remote, keyframe);
}

void tw_interpolator_step(tw_interpolator *interpolator)
{
    TW_ASSERT(interpolator->water->fraction == 0);
    const tw_scene_message *scene = interpolator->scene;
    tw_floating_context context = {.tick = interpolator->water->tick,
                                   .waves = &interpolator->water->waves,
                                   .water_density = scene->water_density,
                                   .attractor = {scene->pull_towards.x, scene->pull_towards.z, scene->pull}};
    tw_floating_accelerate(&interpolator->coasting, &context);
    tw_floating_integrate(&interpolator->coasting, &context);
    tw_client_water_set_time(interpolator->water, interpolator->water->tick + 1, 0);
    for (uint32_t index = interpolator->bodies.count; index-- > 0;) {
        if (interpolator->next_event_ticks.items[index] > interpolator->water->tick)
            continue;
        tw_remote_body *remote = &interpolator->bodies.items[index];
        bool is_smooth = remote->has_started && (remote->keyframes[1].is_blended ||
                                                 get_next_keyframe_tick(remote) > interpolator->water->tick);
        displayed_state previous = is_smooth ? (displayed_state){} : capture_displayed_state(interpolator, remote);
        consume_keyframes(interpolator, remote);
        if (!is_smooth)
            smooth_from(interpolator, remote, &previous);
        release_if_removed(interpolator, remote);
    }
}
