#include "client/prediction.h"

constexpr tw_tick MAX_PREDICTED_TICKS = 90;
constexpr double MAX_EXTRAPOLATION_TICKS = 36; // of a neighbour, past the view's time
constexpr float SMOOTHING_SECONDS = 0.1f;      // the time constant
constexpr float NEIGHBOUR_MARGIN = 4; // metres: more than relative motion covers between the view and the prediction

typedef struct tw_neighbour {
    uint32_t id;
    const tw_kind *kind;
    tw_newest_state newest;
} neighbour;

void tw_prediction_clear(tw_prediction *prediction)
{
    free(prediction->neighbours.items);
    free(prediction->held_ids.items);
    free(prediction->colliders.items);
    *prediction = (tw_prediction){};
}

static uint32_t get_deck(const tw_own_state *state)
{
    return tw_avatar_get_deck(&state->avatar);
}

static bool is_within(tw_point a, tw_point b, float distance)
{
    tw_vec3 offset = tw_offset(a, b);
    return tw_dot(offset, offset) <= distance * distance;
}

static void gather_neighbours(tw_prediction *prediction, const tw_own_state *authoritative, uint32_t own_id)
{
    const tw_interpolator *interpolator = prediction->interpolator;
    tw_point centre = prediction->displayed.pose.position;
    if (!prediction->is_active || !(tw_distance(centre, authoritative->position) <= 4 * NEIGHBOUR_MARGIN))
        centre = authoritative->position;
    float radius =
        NEIGHBOUR_MARGIN + prediction->kind->shape.bounding_radius + tw_length(prediction->displayed.velocity);
    uint32_t decks[] = {get_deck(authoritative), get_deck(&prediction->predicted.state)};
    prediction->neighbours.count = prediction->held_ids.count = 0;
    TW_EACH (remote, interpolator->bodies) {
        if (!tw_interpolator_find(interpolator, remote->id))
            continue;
        neighbour body = {.id = remote->id, .kind = tw_interpolator_get_kind(interpolator, remote)};
        bool is_required = body.id == own_id || body.id == decks[0] || body.id == decks[1];
        if (!tw_kind_is_solid(body.kind) ||
            !(is_required || tw_interpolator_may_be_near(interpolator, remote, centre, radius)) ||
            !tw_interpolator_get_newest_state(interpolator, remote, &body.newest))
            continue;
        if (body.newest.held != TW_NO_BODY)
            TW_PUSH(prediction->held_ids, body.newest.held);
        if (body.id != own_id)
            TW_PUSH(prediction->neighbours, body);
    }
    // Held bodies do not collide.
    TW_EACH (held, prediction->held_ids)
        TW_EACH (body, prediction->neighbours)
            if (body->id == *held)
                *body = prediction->neighbours.items[--prediction->neighbours.count];
    if (prediction->neighbours.count)
        qsort(prediction->neighbours.items, prediction->neighbours.count, sizeof(neighbour), tw_compare_body_ids);
}

static const neighbour *find_neighbour(const tw_prediction *prediction, uint32_t id)
{
    auto neighbours = prediction->neighbours;
    return neighbours.count ? bsearch(&id, neighbours.items, neighbours.count, sizeof(neighbour), tw_compare_body_ids)
                            : nullptr;
}

static tw_body_state extrapolate_neighbour(const tw_prediction *prediction, const neighbour *body, tw_tick tick)
{
    tw_body_state state = body->newest.state;
    double time =
        fmin((double)tick, tw_client_water_get_time(prediction->interpolator->water) + MAX_EXTRAPOLATION_TICKS);
    if (body->kind->desc.mover != TW_MOVER_FIXED)
        state.pose = tw_extrapolate_pose(&state, (float)fmax(time - body->newest.time, 0));
    return state;
}

// A rider is extrapolated in its deck's frame, so errors in the deck's motion do not move it on the deck. False if
// `body` is null or its deck is unknown.
static bool predict_neighbour(const tw_prediction *prediction, const neighbour *body, tw_tick tick,
                              tw_body_state *state)
{
    if (!body)
        return false;
    *state = extrapolate_neighbour(prediction, body, tick);
    if (body->newest.deck != TW_NO_BODY) {
        const neighbour *deck = find_neighbour(prediction, body->newest.deck);
        if (!deck)
            return false;
        tw_body_state deck_state = extrapolate_neighbour(prediction, deck, tick);
        *state = tw_transform_deck_to_world(state, &deck_state);
    }
    tw_vec3 to_centre_of_mass = tw_rotate(state->pose.rotation, body->kind->centre_of_mass);
    state->velocity = tw_add(state->velocity, tw_cross(state->angular_velocity, to_centre_of_mass));
    return true;
}

// Collects `deck`, which may be TW_NO_BODY, and the neighbours within `radius` of `centre` at `tick`.
static void collect_colliders(tw_prediction *prediction, tw_tick tick, tw_point centre, float radius, uint32_t deck)
{
    prediction->colliders.count = 0;
    TW_EACH (body, prediction->neighbours) {
        tw_collider collider = {.id = body->id, .kind = body->kind};
        if (predict_neighbour(prediction, body, tick, &collider.state) &&
            (body->id == deck ||
             is_within(centre, collider.state.pose.position, radius + body->kind->shape.bounding_radius)))
            TW_PUSH(prediction->colliders, collider);
    }
}

static bool should_follow_water(const tw_own_state *state, bool followed_water)
{
    if (state->avatar.is_fish)
        return true;
    uint8_t mode = state->avatar.swimmer.mode;
    return state->avatar.swimmer.deck == TW_NO_BODY && (mode == TW_SWIMMER_SWIMMING || mode == TW_SWIMMER_DIVING ||
                                                        (mode == TW_SWIMMER_AIRBORNE && followed_water));
}

static void simulate_tick(tw_prediction *prediction, tw_predicted_state *predicted, tw_input input)
{
    tw_own_state *state = &predicted->state;
    tw_tick tick = state->tick++;
    tw_point position = tw_avatar_get_local_position(&state->avatar);
    if (get_deck(state) != TW_NO_BODY) {
        tw_body_state deck_state;
        if (!predict_neighbour(prediction, find_neighbour(prediction, get_deck(state)), tick, &deck_state))
            return;
        position = tw_swimmer_get_position(&state->avatar.swimmer, &deck_state);
    }
    collect_colliders(prediction, tick, position, tw_avatar_get_query_radius(&state->avatar, prediction->kind),
                      get_deck(state));
    tw_wave_field waves;
    tw_client_water_evaluate_waves(prediction->interpolator->water, tick, &waves);
    tw_nearby_colliders nearby = {tw_wave_field_sample_at(&waves, position), prediction->colliders.items,
                                  prediction->colliders.count, .static_world = prediction->static_world};
    tw_avatar_step(&state->avatar, prediction->kind, input, &nearby, nullptr);
    predicted->follows_water = should_follow_water(state, predicted->follows_water);
}

// The prediction is for a later tick than the displayed water, so it is offset by the water's motion between the two.
static tw_point move_to_displayed_water(const tw_prediction *prediction, tw_point position, tw_tick tick,
                                        bool is_swimmer)
{
    tw_client_water *water = prediction->interpolator->water;
    tw_wave_field future_waves;
    tw_client_water_evaluate_waves(water, tick, &future_waves);
    tw_point moved = position;
    if (!tw_static_world_is_enclosed(prediction->static_world)) { // otherwise the offset could cross a wall
        tw_water_sample unused;
        tw_point from = tw_wave_field_displace(&future_waves, position, &unused),
                 to = tw_wave_field_displace(&water->waves, position, &unused);
        moved.x += to.x - from.x;
        moved.z += to.z - from.z;
    }
    float surface = tw_wave_field_sample_at(&future_waves, position).height;
    moved.y += tw_wave_field_sample_at(&water->waves, moved).height - surface;
    // Ripples lift a swimmer at the surface. The lift fades during a jump or a dive, to avoid a discontinuity.
    float ripple_weight = 2 - fabsf(surface - (float)position.y - TW_SWIMMER_DRAFT) / TW_SWIMMER_DRAFT;
    const tw_ripples *ripples = is_swimmer && ripple_weight > 0 && water->are_ripples_in_use
                                    ? tw_client_water_get_ripples(water, moved)
                                    : nullptr;
    if (ripples)
        moved.y += TW_MIN(ripple_weight, 1.0f) * tw_ripples_sample(ripples, moved.x, moved.z).height;
    return moved;
}

static tw_body_state get_displayed_state(const tw_prediction *prediction, const tw_predicted_state *predicted)
{
    const tw_own_state *state = &predicted->state;
    if (get_deck(state) != TW_NO_BODY) {
        const tw_remote_body *deck = tw_interpolator_find(prediction->interpolator, get_deck(state));
        tw_body_state deck_state;
        if (!deck || !tw_interpolator_get_state(prediction->interpolator, deck, &deck_state))
            return (tw_body_state){
                .pose = {state->position, tw_quat_from_axis_angle(TW_UP, -state->avatar.swimmer.heading)}};
        return tw_swimmer_get_body_state(&state->avatar.swimmer, &deck_state, 0);
    }
    tw_body_state body = tw_avatar_get_body_state(&state->avatar, nullptr, 0);
    if (predicted->follows_water)
        body.pose.position =
            move_to_displayed_water(prediction, body.pose.position, state->tick, !state->avatar.is_fish);
    return body;
}

static bool have_same_display_frame(const tw_predicted_state *a, const tw_predicted_state *b)
{
    return get_deck(&a->state) == get_deck(&b->state) && a->follows_water == b->follows_water;
}

static void replace_predicted_state(tw_prediction *prediction, const tw_predicted_state *predicted)
{
    double now = prediction->sync->clock.now;
    tw_pose previous = get_displayed_state(prediction, &prediction->predicted).pose;
    previous = tw_error_smoothing_apply(&prediction->smoothing, previous, now, SMOOTHING_SECONDS);
    prediction->smoothing = tw_error_smoothing_begin(previous, get_displayed_state(prediction, predicted).pose, now);
    prediction->predicted = *predicted;
}

static void simulate_until(tw_prediction *prediction, tw_tick end_tick)
{
    tw_predicted_state *predicted = &prediction->predicted;
    while (predicted->state.tick < end_tick) {
        tw_predicted_state next = *predicted;
        simulate_tick(prediction, &next, tw_input_history_get(&prediction->sync->inputs, next.state.tick));
        if (have_same_display_frame(predicted, &next))
            *predicted = next;
        else
            replace_predicted_state(prediction, &next);
    }
}

static void count_correction(const tw_prediction *prediction, const tw_predicted_state *old,
                             const tw_predicted_state *new, tidewire_stats *stats)
{
    bool is_same_frame = get_deck(&old->state) == get_deck(&new->state);
    stats->correction = tw_length(is_same_frame ? tw_offset(tw_avatar_get_local_position(&old->state.avatar),
                                                            tw_avatar_get_local_position(&new->state.avatar))
                                                : tw_offset(get_displayed_state(prediction, old).pose.position,
                                                            get_displayed_state(prediction, new).pose.position));
    stats->corrections++;
    stats->corrections_over_2cm += stats->correction > 0.02;
}

static void reconcile(tw_prediction *prediction, const tw_own_state *authoritative, tw_tick end_tick,
                      tidewire_stats *stats)
{
    tw_predicted_state predicted = {
        *authoritative,
        should_follow_water(authoritative, prediction->predicted.follows_water || !prediction->is_active)};
    while (predicted.state.tick < end_tick)
        simulate_tick(prediction, &predicted, tw_input_history_get(&prediction->sync->inputs, predicted.state.tick));
    if (!prediction->is_active || prediction->predicted.state.avatar.is_fish != authoritative->avatar.is_fish) {
        prediction->predicted = predicted;
        return;
    }
    if (prediction->predicted.state.tick + MAX_PREDICTED_TICKS >= end_tick)
        simulate_until(prediction, end_tick);
    count_correction(prediction, &prediction->predicted, &predicted, stats);
    replace_predicted_state(prediction, &predicted);
}

// The partial tick is simulated with the current input, so that a key press is visible in the next frame.
static tw_body_state interpolate_current_tick(tw_prediction *prediction, float fraction)
{
    const tw_predicted_state *predicted = &prediction->predicted;
    tw_body_state from = get_displayed_state(prediction, predicted);
    tw_predicted_state next = *predicted;
    simulate_tick(prediction, &next, tw_input_history_get_pending(&prediction->sync->inputs));
    if (!have_same_display_frame(predicted, &next))
        return from;
    tw_body_state to = get_displayed_state(prediction, &next);
    to.pose =
        (tw_pose){tw_translate(from.pose.position, tw_scale(tw_offset(from.pose.position, to.pose.position), fraction)),
                  tw_quat_nlerp(from.pose.rotation, to.pose.rotation, fraction)};
    return to;
}

void tw_prediction_update(tw_prediction *prediction, const tw_sync_state *sync, tidewire_stats *stats)
{
    const tw_interpolator *interpolator = prediction->interpolator;
    const tw_own_state *authoritative = &sync->own;
    const tw_remote_body *own = tw_interpolator_find(interpolator, sync->welcome.body);
    if (!own || !authoritative->serial ||
        authoritative->avatar.is_fish != (tw_interpolator_get_kind(interpolator, own)->desc.mover == TW_MOVER_FISH)) {
        prediction->is_active = false;
        return;
    }
    prediction->kind = tw_interpolator_get_kind(interpolator, own);
    prediction->sync = sync;
    gather_neighbours(prediction, authoritative, own->id);
    tw_tick end_tick =
        TW_MAX(authoritative->tick, TW_MIN(sync->inputs.end_tick, authoritative->tick + MAX_PREDICTED_TICKS));
    if (!prediction->is_active || prediction->predicted.state.serial != authoritative->serial)
        reconcile(prediction, authoritative, end_tick, stats);
    simulate_until(prediction, end_tick);
    double time = tw_clock_sync_get_input_time(&sync->clock, sync->clock.now);
    prediction->displayed =
        interpolate_current_tick(prediction, tw_clamp((float)(time - (double)prediction->predicted.state.tick), 0, 1));
    prediction->displayed.pose = tw_error_smoothing_apply(&prediction->smoothing, prediction->displayed.pose,
                                                          sync->clock.now, SMOOTHING_SECONDS);
    prediction->deck = get_deck(&prediction->predicted.state);
    prediction->is_active = true;
}
