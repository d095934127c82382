// Remote bodies. Each has an interpolation buffer of keyframes ahead of the view's time. Between keyframes it is
// dead-reckoned and blended towards the next, or it coasts: the client simulates it, bit for bit, from an exact state.
#pragma once

#include "client/water.h"
#include "protocol/scene_message.h"
#include "protocol/snapshot.h"

// Hides a discontinuity in a pose: the error is added to the displayed pose and decays exponentially. The zero value
// has no effect.
typedef struct {
    bool is_active;
    double start_time;
    tw_vec3 position_error;
    tw_quat rotation_error;
} tw_error_smoothing;

// Keeps a body at `displayed` although its pose is now `pose`. A teleport is not smoothed.
tw_error_smoothing tw_error_smoothing_begin(tw_pose displayed, tw_pose pose, double time);
// `time_constant` has the unit of `time`.
tw_pose tw_error_smoothing_apply(const tw_error_smoothing *smoothing, tw_pose pose, double time, float time_constant);

// Records are read this far ahead of the view.
constexpr int TW_LOOKAHEAD_TICKS = 12;
constexpr int TW_MAX_KEYFRAMES = TW_LOOKAHEAD_TICKS / TW_SNAPSHOT_TICKS + 2;

typedef struct {
    tw_tick tick;
    tw_record_type type; // never a baseline
    tw_baseline baseline;
    bool has_state;
    tw_body_state state; // in the baseline's frame

    // The error of dead reckoning from the previous keyframe, and the end slope of the curve that blends it in.
    bool is_blended;
    tw_vec3 position_error;
    tw_quat rotation_error;
    float position_slope, rotation_slope;
} tw_keyframe;

typedef struct {
    uint32_t id;
    uint8_t count;
    bool has_started; // the view has reached keyframes[0]
    bool has_baseline;
    tw_error_smoothing smoothing;
    tw_keyframe keyframes[TW_MAX_KEYFRAMES];
    tw_baseline baseline; // the newest
    tw_bytes exact_state; // of the pending exact keyframe, if any
} tw_remote_body;

typedef struct {
    tw_client_water *water; // also the source of the view's time
    const tw_scene_message *scene;
    tw_bodies coasting; // also holds all kinds
    TW_ARRAY(tw_remote_body) bodies;
    TW_ARRAY(tw_tick) next_event_ticks; // parallel to `bodies`
    tw_id_array index_plus_one;         // into `bodies`, by body id; 0 for none
    const char *invalid_field;
} tw_interpolator;

void tw_interpolator_clear(tw_interpolator *interpolator);

// `tick` is the snapshot's, and is not before the view's.
void tw_interpolator_add_record(tw_interpolator *interpolator, const tw_record *record, tw_tick tick);

// Advances the bodies and the water by one tick. The water's fraction must be 0.
void tw_interpolator_step(tw_interpolator *interpolator);

// Null if the body is unknown, removed, or ahead of the view.
const tw_remote_body *tw_interpolator_find(const tw_interpolator *interpolator, uint32_t id);

// The displayed state in world space, with the velocity of the body's origin. False if its deck is unknown.
[[nodiscard]] bool tw_interpolator_get_state(const tw_interpolator *interpolator, const tw_remote_body *remote,
                                             tw_body_state *state);

// The newest received state of a body, which is ahead of the view.
typedef struct {
    tw_body_state state; // in the frame of `deck`, unless that is TW_NO_BODY
    double time;         // in ticks
    uint32_t deck, held;
} tw_newest_state;

// For a displayed body. False if it is about to be removed.
[[nodiscard]] bool tw_interpolator_get_newest_state(const tw_interpolator *interpolator, const tw_remote_body *remote,
                                                    tw_newest_state *newest);

// A conservative test of whether any part of the body is within `radius` of `point`, or will be within a second.
bool tw_interpolator_may_be_near(const tw_interpolator *interpolator, const tw_remote_body *remote, tw_point point,
                                 float radius);

static inline const tw_kind *tw_interpolator_get_kind(const tw_interpolator *interpolator, const tw_remote_body *remote)
{
    return &interpolator->coasting.kinds.items[remote->keyframes[0].baseline.kind];
}

// For qsort and bsearch, on any struct whose first member is a body id.
static inline int tw_compare_body_ids(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

// Velocities are those of the bodies' origins.
tw_body_state tw_transform_deck_to_world(const tw_body_state *state, const tw_body_state *deck);
