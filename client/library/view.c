#include "client/view.h"

#include <string.h>

#include "core/assert.h"
#include "physics/floating.h"

constexpr double MAX_CATCH_UP_RATE = 1.5;
constexpr double SNAP_TICKS = 30;                 // this far behind, the view jumps to its target time
constexpr double WITNESS_WATER_TOLERANCE = 0.001; // metres
constexpr float MIN_OCCLUDER_RADIUS = 1;          // metres; smaller free bodies do not block a camera

static_assert((long)TIDEWIRE_GAIT_COUNT == TW_GAIT_COUNT && (long)TIDEWIRE_ACTION_COUNT == TW_ACTION_COUNT);

static void clear_scene(tw_view *view, tw_tick tick)
{
    tw_prediction_clear(&view->prediction);
    tw_interpolator_clear(&view->interpolator);
    tw_client_water_reset(&view->water, tick);
    tw_client_scene_clear(&view->scene);
    tw_client_game_state_reset(&view->game_state);
    view->is_ready = view->are_bodies_current = view->has_witness_samples = false;
}

void tw_view_clear(tw_view *view)
{
    clear_scene(view, 0);
    tw_client_game_state_clear(&view->game_state);
    free(view->queue.bytes.items);
    free(view->bodies.items);
}

bool tw_view_take_messages(tw_view *view, tw_server_connection *connection, tw_sync_state *sync)
{
    bool is_new_stream = view->serial != connection->sync.serial;
    if (view->invalid_field ||
        !(is_new_stream ? tw_sync_state_is_ready(&connection->sync) : connection->sync.is_loaded))
        return false;
    if (is_new_stream)
        tw_message_queue_reset(&view->queue);
    else
        connection->view_tick = view->water.tick;
    tw_message_queue_transfer(&view->queue, &connection->queue);
    *sync = connection->sync;
    return true;
}

static void read_snapshot(tw_view *view, tw_codec *codec)
{
    tw_snapshot_header header = {};
    tw_snapshot_payload payload = {};
    tw_code_snapshot_header(codec, &header);
    tw_code_snapshot_payload(codec, &payload);
    if (header.has_witness_samples) {
        view->has_witness_samples = true;
        view->witness_tick = header.tick;
        view->witness_samples = header.witness_samples;
    }
    for (tw_bits bits = tw_bits_begin_read(payload.records); tw_bits_has_more(&bits);) {
        tw_record record = {};
        tw_code_record(&bits, &record, header.tick);
        tw_interpolator_add_record(&view->interpolator, &record, header.tick);
    }
}

static void read_welcome(tw_view *view, tw_codec *codec)
{
    tw_welcome welcome = {};
    tw_code_welcome(codec, &welcome);
    view->own_body = welcome.body;
    const char *invalid_field = tw_client_scene_finish(&view->scene, &view->interpolator.coasting);
    tw_require(codec, invalid_field, !invalid_field);
    if (view->scene.walls)
        tw_client_water_enable_ripples(&view->water, view->scene.message.ripples, view->scene.walls);
    tw_client_water_set_time(&view->water, view->water.tick, 0);
    view->scene.exported.is_cartoon = view->water.waves.is_cartoon;
}

void tw_view_read_message(void *context, tw_message_type type, tw_codec *codec)
{
    tw_view *view = context;
    if (type == TW_MESSAGE_SCENE)
        tw_client_scene_read(&view->scene, codec, view->serial);
    else if (type == TW_MESSAGE_KINDS)
        tw_client_scene_read_kinds(&view->scene, codec, &view->interpolator.coasting);
    else if (type == TW_MESSAGE_WEATHER)
        tw_client_water_read_weather(&view->water, codec);
    else
        tw_client_game_state_read(&view->game_state, codec);
}

// The connection has validated their order, and the contents of snapshots.
static void read_messages(tw_view *view)
{
    tw_span message;
    while (!view->invalid_field && tw_message_queue_read(&view->queue, &view->queue.pop_offset,
                                                         view->water.tick + TW_LOOKAHEAD_TICKS, &message)) {
        tw_codec codec = tw_begin_read(message);
        tw_message_type type = tw_code_type(&codec, 0);
        if (type == TW_MESSAGE_SNAPSHOT)
            read_snapshot(view, &codec);
        else if (type == TW_MESSAGE_WELCOME)
            read_welcome(view, &codec);
        else
            tw_view_read_message(view, type, &codec);
        view->invalid_field = tw_end_read(&codec) ? view->interpolator.invalid_field : codec.invalid_field;
    }
}

// A burst of splashes can be spread over snapshots much later than its own tick.
static void read_splashes(tw_view *view)
{
    for (tw_span message;
         !view->invalid_field && tw_message_queue_read(&view->queue, &view->queue.scan_offset, UINT64_MAX, &message);) {
        tw_codec codec = tw_begin_read(message);
        tw_snapshot_header header = {};
        tw_snapshot_payload payload = {};
        if (tw_code_type(&codec, 0) != TW_MESSAGE_SNAPSHOT)
            continue;
        tw_code_snapshot_header(&codec, &header);
        tw_code_snapshot_payload(&codec, &payload);
        for (tw_bits bits = tw_bits_begin_read(payload.splashes); tw_bits_has_more(&bits);) {
            tw_splash splash = {};
            tw_code_splash(&bits, &splash, header.tick);
            tw_client_water_add_splash(&view->water, &splash);
        }
    }
}

static void check_water_sample(tw_view *view, tw_point point, float height)
{
    tw_client_water *water = &view->water;
    if (!tw_client_water_is_exact_at(water, point))
        return;
    tw_water_sample sample =
        tw_add_ripples(tw_wave_field_sample_at(&water->waves, point), tw_client_water_get_ripples(water, point), point);
    double error = fabsf(sample.height - height);
    view->stats.witness_checks++;
    view->stats.witness_mismatches += !(error <= WITNESS_WATER_TOLERANCE);
    view->stats.witness_water_error = fmax(view->stats.witness_water_error, error);
}

static void check_body_sample(tw_view *view, uint32_t id, bool is_exact, tw_point position)
{
    const tw_remote_body *remote = tw_interpolator_find(&view->interpolator, id);
    const tw_bodies *coasting = &view->interpolator.coasting;
    tidewire_stats *stats = &view->stats;
    stats->witness_checks++;
    if (is_exact) {
        tw_point local =
            tw_bodies_is_alive(coasting, id) ? tw_bodies_get_position(coasting, id) : (tw_point){NAN, NAN, NAN};
        stats->witness_mismatches += !(local.x == position.x && local.y == position.y && local.z == position.z);
        stats->witness_body_error = fmax(stats->witness_body_error, tw_distance(local, position));
        return;
    }
    tw_body_state state;
    if (remote && tw_interpolator_get_state(&view->interpolator, remote, &state))
        stats->witness_body_error = fmax(stats->witness_body_error, tw_distance(state.pose.position, position));
}

static void check_witness_samples(tw_view *view)
{
    const tw_witness_samples *samples = &view->witness_samples;
    for (uint32_t i = 0; i < samples->water_count; i++)
        check_water_sample(view, (tw_point){samples->water[i].x, 0, samples->water[i].z}, samples->water[i].height);
    for (uint32_t i = 0; i < samples->body_count; i++)
        check_body_sample(view, samples->bodies[i].id, samples->bodies[i].is_exact, samples->bodies[i].position);
    view->has_witness_samples = false;
}

static void step_tick(tw_view *view)
{
    tw_client_water *water = &view->water;
    if (water->fraction > 0)
        tw_client_water_set_time(water, water->tick, 0);
    tw_interpolator_step(&view->interpolator);
    read_messages(view);
    if (!view->invalid_field)
        view->invalid_field = view->interpolator.invalid_field;
    if (view->has_witness_samples && view->witness_tick == water->tick && view->is_ready && !view->invalid_field)
        check_witness_samples(view);
}

static void begin_stream(tw_view *view, const tw_sync_state *sync)
{
    clear_scene(view, sync->first_tick);
    view->serial = sync->serial;
    view->water.point_of_view = sync->interest_centre;
    view->interpolator.water = &view->water;
    view->interpolator.scene = &view->scene.message;
    view->prediction = (tw_prediction){.interpolator = &view->interpolator, .static_world = &view->scene.static_world};
    read_messages(view);
    read_splashes(view);
    while (!view->invalid_field && view->water.tick < sync->loaded_tick)
        step_tick(view);
    view->last_update_time = sync->clock.now;
    view->target_ticks = (double)sync->loaded_tick;
}

// Follows the view clock, but stalls for a late snapshot and then catches up at a limited rate.
static void update_target_time(tw_view *view, const tw_sync_state *sync)
{
    double now = sync->clock.now, elapsed_ticks = (now - view->last_update_time) * TW_TICKS_PER_SECOND;
    if (!(elapsed_ticks > 0))
        return;
    double target = fmin(tw_clock_sync_get_view_time(&sync->clock, now), (double)sync->max_view_tick);
    if (target - view->target_ticks - elapsed_ticks < SNAP_TICKS)
        target = fmin(target, view->target_ticks + MAX_CATCH_UP_RATE * elapsed_ticks);
    view->target_ticks = fmax(view->target_ticks, target);
    view->last_update_time = now;
}

static double clamp_to_interest(double target, double interest_centre)
{
    const double max_offset = TW_RIPPLE_WINDOW_MARGIN - 1;
    return fmax(interest_centre - max_offset, fmin(target, interest_centre + max_offset));
}

// The ripple window stays inside the area for which the server has sent splashes.
static void update_point_of_view(tw_view *view, const tw_sync_state *sync)
{
    tw_point point = sync->has_point_of_view      ? sync->point_of_view
                     : view->prediction.is_active ? view->prediction.displayed.pose.position
                                                  : sync->own.position;
    view->water.point_of_view = (tw_point){clamp_to_interest(point.x, sync->interest_centre.x), point.y,
                                           clamp_to_interest(point.z, sync->interest_centre.z)};
}

static bool advance_stream(tw_view *view, const tw_sync_state *sync, bool is_single_tick)
{
    tw_client_water *water = &view->water;
    read_messages(view);
    read_splashes(view);
    update_target_time(view, sync);
    tw_tick end_tick = (tw_tick)view->target_ticks;
    if (is_single_tick && end_tick <= water->tick)
        return false;
    if (is_single_tick)
        end_tick = water->tick + 1;
    while (!view->invalid_field && water->tick < end_tick)
        step_tick(view);
    if (!is_single_tick)
        tw_client_water_set_time(water, water->tick,
                                 fminf((float)(view->target_ticks - (double)end_tick), nextafterf(1, 0)));
    return true;
}

bool tw_view_advance(tw_view *view, const tw_sync_state *sync, bool is_single_tick)
{
    bool has_advanced = true;
    view->are_bodies_current = false;
    if (view->serial != sync->serial)
        begin_stream(view, sync);
    else
        has_advanced = advance_stream(view, sync, is_single_tick);
    view->is_ready = !view->invalid_field;
    if (view->invalid_field || !has_advanced)
        return false;
    tw_prediction_update(&view->prediction, sync, &view->stats);
    update_point_of_view(view, sync);
    return true;
}

// ---- The exported bodies ----

static void set_pose(tidewire_body *body, tw_pose pose)
{
    body->position = tw_export_point(pose.position);
    body->rotation = (tidewire_quat){pose.rotation.x, pose.rotation.y, pose.rotation.z, pose.rotation.w};
}

static tw_pose get_pose(const tidewire_body *body)
{
    tidewire_quat q = body->rotation;
    return (tw_pose){{body->position.x, body->position.y, body->position.z}, {q.x, q.y, q.z, q.w}};
}

tidewire_body *tw_view_add_body(tw_view *view, uint32_t id, const tw_recorded_body *source, tw_vec3 velocity)
{
    TW_ASSERT(!view->bodies.count || view->bodies.items[view->bodies.count - 1].id < id);
    TW_PUSH(view->bodies,
            (tidewire_body){.id = id, .kind = source->kind, .player = TIDEWIRE_NONE, .deck = source->deck});
    tidewire_body *body = &view->bodies.items[view->bodies.count - 1];
    body->velocity = tw_export_vec3(velocity);
    body->generation = source->generation;
    body->held = source->tag.held;
    body->line_end = source->tag.line_end;
    body->gait = source->tag.gait;
    body->action = source->tag.action;
    memcpy(body->tint, source->tag.tint, sizeof body->tint);
    set_pose(body, source->pose);
    return body;
}

static void add_interpolated_body(tw_view *view, const tw_remote_body *remote)
{
    tw_body_state state = view->prediction.displayed;
    if (!remote || (!tw_interpolator_get_state(&view->interpolator, remote, &state) &&
                    !(remote->id == view->own_body && view->prediction.is_active)))
        return;
    const tw_keyframe *current = &remote->keyframes[0];
    const tw_baseline *baseline = &current->baseline;
    tw_recorded_body source = {baseline->kind, baseline->generation, baseline->deck, baseline->tag, state.pose};
    tidewire_body *body = tw_view_add_body(view, remote->id, &source, state.velocity);
    body->is_coasting = current->type == TW_RECORD_EXACT;
    tw_vec3 velocity = current->state.velocity, angular_velocity = current->state.angular_velocity;
    if (!body->is_coasting && tw_dot(velocity, velocity) + tw_dot(angular_velocity, angular_velocity) > 0)
        body->age = (float)(tw_client_water_get_time(&view->water) - (double)current->tick) * TW_TICK_SECONDS;
}

tidewire_body *tw_view_find_body(const tw_view *view, uint32_t id)
{
    auto bodies = view->bodies;
    return bodies.count ? bsearch(&id, bodies.items, bodies.count, sizeof *bodies.items, tw_compare_body_ids) : nullptr;
}

// The body that the player holds moves with the predicted pose.
static void apply_prediction(tw_view *view)
{
    tidewire_body *own = tw_view_find_body(view, view->own_body);
    if (!own || !view->prediction.is_active)
        return;
    tw_pose interpolated = get_pose(own), predicted = view->prediction.displayed.pose;
    tidewire_body *held = tw_view_find_body(view, own->held);
    if (held) {
        tw_pose pose = get_pose(held);
        tw_quat correction = tw_quat_multiply(predicted.rotation, tw_quat_inverse(interpolated.rotation));
        set_pose(held, (tw_pose){tw_to_world(predicted, tw_to_local(interpolated, pose.position)),
                                 tw_quat_multiply(correction, pose.rotation)});
    }
    set_pose(own, predicted);
    own->velocity = tw_export_vec3(view->prediction.displayed.velocity);
    own->deck = view->prediction.deck;
}

static void add_interpolated_bodies(tw_view *view, uint32_t first_id, uint32_t end_id)
{
    const tw_id_array *indices = &view->interpolator.index_plus_one;
    for (uint32_t id = first_id; id < TW_MIN(end_id, indices->count); id++)
        if (indices->items[id])
            add_interpolated_body(view, tw_interpolator_find(&view->interpolator, id));
}

void tw_view_add_live_bodies(tw_view *view)
{
    const tw_body_tag no_tag = {.held = TW_NO_BODY, .line_end = TW_NO_BODY};
    uint32_t next_id = 0;
    TW_EACH (piece, view->scene.message.scenery) {
        add_interpolated_bodies(view, next_id, piece->id);
        tw_view_add_body(view, piece->id, &(tw_recorded_body){piece->kind, 0, TW_NO_BODY, no_tag, piece->pose},
                         (tw_vec3){});
        next_id = piece->id + 1;
    }
    add_interpolated_bodies(view, next_id, UINT32_MAX);
}

void tw_view_finish_bodies(tw_view *view)
{
    TW_EACH (player, view->game_state.players) {
        tidewire_body *body = tw_view_find_body(view, player->body);
        if (body && view->scene.kinds.items[body->kind].mover >= TIDEWIRE_SWIMMER)
            body->player = (uint32_t)(player - view->game_state.players.items);
    }
    apply_prediction(view);
    view->are_bodies_current = true;
}

float tw_view_cast_sphere(const tw_view *view, tw_capsule sphere, tw_vec3 direction, float max_distance)
{
    TW_ASSERT(view->are_bodies_current);
    tw_hit hit;
    if (tw_static_world_cast_ground(&view->scene.static_world, sphere, direction, max_distance, &hit))
        max_distance = fminf(max_distance, hit.distance);
    // `bodies` has the scenery, and also the fixed bodies that were spawned later.
    TW_EACH (body, view->bodies) {
        const tw_kind *kind = &view->interpolator.coasting.kinds.items[body->kind];
        tw_pose pose = get_pose(body);
        bool is_large = kind->shape.bounding_radius >= MIN_OCCLUDER_RADIUS || kind->desc.top_speed > 0;
        if ((kind->desc.mover == TW_MOVER_FIXED || (kind->desc.mover == TW_MOVER_FREE && is_large)) &&
            tw_kind_is_solid(kind) &&
            tw_distance(sphere.centre, pose.position) <= max_distance + sphere.radius + kind->shape.bounding_radius &&
            tw_shape_cast_capsule(&kind->shape, pose, sphere, direction, max_distance, &hit))
            max_distance = fminf(max_distance, hit.distance);
    }
    return max_distance;
}
