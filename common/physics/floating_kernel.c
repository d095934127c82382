// The two stages of the floating step, for one task: accelerate, and then integrate.
#include "physics/batch_lanes.h"

// Gravity, buoyancy, drag and added mass. Everything here is per kilogram of the body.
//
// A light body is stiff: drag and buoyancy could stop it many times over in one tick. So each force also adds to the
// effective inertia, which makes the step implicit, but only as far as needed, so that a heavy body keeps its energy.

constexpr int FAR_INTERVAL = 4;            // ticks between the forces on a far body
constexpr int FAR_GROUP_SIZE = 256;        // consecutive ids that share those ticks
constexpr float IMPLICIT_THRESHOLD = 0.1f; // of (omega dt)^2, above which buoyancy becomes implicit
constexpr float IMPLICIT_RAMP = 2.5f;      // so that it is fully implicit from 0.5
constexpr float SURGE_RADIATION = 0.2f;    // relative to heave
constexpr float ROLL_RADIATION = 0.8f;
constexpr float RADIATION_DAMPING = 0.11f;   // of critical damping: the energy that a heaving body radiates as waves
constexpr float MAX_ROTATION_CHANGE = 0.15f; // radians per step, in one step

typedef struct {
    tw_floats displaced;        // mass, when fully submerged
    tw_floats inertia;          // 1 plus the added mass
    tw_floats wave_attenuation; // of the water's motion at its depth: about exp(-k depth)
    tw_floats slam;             // per second: the rate at which it gains added mass
    tw_floats inverse_fraction;
} fluid_terms;

typedef struct {
    tw_vec3s force, torque;   // the torque is in the world's axes
    tw_floats rate;           // per second: a bound on the derivative of force by velocity
    tw_floats angular_rate;   // the same for the torque
    tw_vec3s angular_damping; // per second, about each of its own axes
} drag_terms;

typedef struct {
    tw_floats fraction;  // the submerged fraction that buoyancy uses
    tw_floats stiffness; // per second squared, of the part that is stepped implicitly
} buoyancy_terms;

// The inertia that makes a step of drag close to the exact exponential, however strong it is.
TW_INLINE tw_floats add_implicit_drag(tw_floats inertia, tw_floats drag_per_step)
{
    return inertia + drag_per_step * (inertia + drag_per_step) / (2 * inertia + drag_per_step);
}

TW_INLINE fluid_terms compute_fluid_terms(const tw_water_samples *samples, const tw_submersion *submersion,
                                          tw_floats previous_fraction)
{
    const tw_term_lanes *terms = &samples->batch->terms;
    tw_floats displaced = terms->volume * samples->context->water_density, added_mass = terms->added_mass * displaced;
    tw_floats relative_depth = tw_max(submersion->min_depth, tw_splat(0)) * samples->context->waves->peak_wavenumber;
    return (fluid_terms){
        .displaced = displaced,
        .inertia = 1 + added_mass * submersion->fraction,
        .wave_attenuation = 1 / (1 + relative_depth * (1 + relative_depth * (0.5f + relative_depth * 0.25f))),
        .slam = added_mass * tw_max(submersion->fraction - previous_fraction, tw_splat(0)) / samples->step,
        .inverse_fraction = tw_mask_lanes(submersion->fraction > 1e-9f, 1 / submersion->fraction)};
}

TW_INLINE drag_terms compute_drag(const tw_water_samples *samples, const tw_frame_lanes *frame,
                                  const tw_submersion *submersion, const fluid_terms *fluid, tw_vec3s local_spin)
{
    const tw_term_lanes *terms = &samples->batch->terms;
    tw_vec3s velocity = samples->state.velocity, flow = tw_vec3s_scale(submersion->flow, fluid->wave_attenuation);

    // The kind's own `drag`, distributed over the submerged part.
    tw_floats explicit_drag = terms->drag * fluid->displaced;
    tw_vec3s slip = tw_vec3s_sub(tw_vec3s_sub(flow, tw_vec3s_scale(velocity, submersion->fraction)),
                                 tw_vec3s_cross(samples->state.angular_velocity, submersion->moment));
    tw_vec3s drag_moment = tw_vec3s_sub(tw_vec3s_sub(tw_vec3s_scale(submersion->flow_moment, fluid->wave_attenuation),
                                                     tw_vec3s_cross(submersion->moment, velocity)),
                                        submersion->spin_moment);

    // The default drag: wave radiation from the waterplane, viscosity, and form drag.
    tw_vec3s relative = tw_vec3s_sub(tw_vec3s_scale(flow, fluid->inverse_fraction), velocity);
    tw_floats radiation = terms->has_default_drag * (2 * RADIATION_DAMPING) *
                          tw_sqrt(TW_GRAVITY_F * fluid->displaced * submersion->waterplane * fluid->inertia);
    tw_floats viscous = terms->viscosity * fluid->displaced * submersion->fraction,
              horizontal = viscous + radiation * SURGE_RADIATION;
    tw_floats vertical = viscous + radiation + fluid->slam,
              wet_density = submersion->fraction * samples->context->water_density;
    tw_vec3s form = tw_vec3s_scale(terms->drag_area, wet_density * tw_sqrt(tw_vec3s_dot(relative, relative)));
    tw_vec3s force = tw_vec3s_add(
        tw_vec3s_mul(relative, (tw_vec3s){horizontal, vertical, horizontal}),
        tw_vec3s_transform(frame->axes, tw_vec3s_mul(form, tw_vec3s_inverse_transform(frame->axes, relative))));
    tw_vec3s angular_damping =
        tw_vec3s_scale(terms->angular_drag_area, wet_density * tw_sqrt(tw_vec3s_dot(local_spin, local_spin)));
    tw_floats linear_part =
        terms->angular_viscosity * fluid->displaced * submersion->fraction + radiation * ROLL_RADIATION + fluid->slam;
    return (drag_terms){.force = tw_vec3s_add(force, tw_vec3s_scale(slip, explicit_drag)),
                        .torque = tw_vec3s_scale(drag_moment, explicit_drag),
                        .rate =
                            explicit_drag * submersion->fraction + vertical + tw_max(form.x, tw_max(form.y, form.z)),
                        .angular_rate = explicit_drag * tw_min(3 * submersion->fraction, tw_splat(1)),
                        .angular_damping = {angular_damping.x + linear_part, angular_damping.y + linear_part,
                                            angular_damping.z + linear_part}};
}

// Buoyancy at the predicted depth, taking the submerged fraction to be linear in depth.
TW_INLINE buoyancy_terms compute_buoyancy(const tw_water_samples *samples, const tw_submersion *submersion,
                                          const fluid_terms *fluid, tw_floats other_force, tw_floats inertia)
{
    tw_floats zero = tw_splat(0), one = tw_splat(1), step = samples->step, lift = TW_GRAVITY_F * fluid->displaced;
    tw_floats per_metre =
        tw_max(submersion->waterplane, 1 / tw_max(submersion->max_depth - submersion->min_depth, tw_splat(1e-4f)));
    // A step that enters or leaves the water has an error of either sign. Looking ahead makes it a loss of energy.
    tw_floats sinking = submersion->surface_speed - samples->state.velocity.y;
    tw_ints crossing = tw_min(tw_abs(submersion->max_depth), tw_abs(submersion->min_depth)) < tw_abs(sinking) * step;
    tw_floats look_ahead =
        tw_clamp_lanes((lift * per_metre * step * step / fluid->inertia - IMPLICIT_THRESHOLD) * IMPLICIT_RAMP,
                       tw_mask_lanes(crossing, tw_splat(0.25f)), one) *
        step;
    tw_floats clearance = tw_min(submersion->max_depth, zero) + tw_max(submersion->min_depth, zero);
    tw_floats predicted = submersion->fraction + per_metre * (clearance + look_ahead * sinking);
    tw_floats per_speed = per_metre * look_ahead;
    tw_floats fraction = (predicted * inertia - per_speed * step * other_force) / (inertia + per_speed * step * lift);
    fraction = tw_select(look_ahead > 0, fraction, submersion->fraction);
    tw_ints at_surface = ((fraction > 0) & (fraction < 1)) | (submersion->waterplane > 0);
    return (buoyancy_terms){tw_clamp_lanes(fraction, zero, one), tw_mask_lanes(at_surface, lift * per_speed / step)};
}

// Torque-free precession, by Euler's equations. Rescaling removes the energy that the explicit step would add.
TW_INLINE tw_vec3s apply_gyroscopic_term(const tw_term_lanes *terms, tw_vec3s omega, tw_floats step)
{
    tw_vec3s momentum = tw_vec3s_transform(terms->inertia, omega);
    tw_vec3s deceleration = tw_vec3s_transform(terms->inverse_inertia, tw_vec3s_cross(omega, momentum));
    tw_vec3s next = tw_vec3s_sub(omega, tw_vec3s_scale(deceleration, step));
    tw_floats energy = tw_vec3s_dot(next, tw_vec3s_transform(terms->inertia, next));
    tw_floats scale = tw_sqrt(tw_abs(tw_vec3s_dot(omega, momentum)) / energy);
    return tw_vec3s_select(energy > 1e-24f, tw_vec3s_scale(next, scale), omega);
}

// Rounds to about 1e-10, so that a body at rest never reaches subnormal numbers, which are slow.
TW_INLINE tw_vec3s flush_to_zero(tw_vec3s v)
{
    return (tw_vec3s){v.x + 0x1p-10f - 0x1p-10f, v.y + 0x1p-10f - 0x1p-10f, v.z + 0x1p-10f - 0x1p-10f};
}

static void apply_forces(const tw_water_samples *samples)
{
    const tw_batch *batch = samples->batch;
    const tw_term_lanes *terms = &batch->terms;
    const tw_state_lanes *state = &samples->state;
    tw_bodies *bodies = batch->bodies;
    tw_frame_lanes frame = {.axes = tw_quats_to_mat3s(state->rotation)};
    frame.centre = tw_vec3s_transform(frame.axes, terms->centre_of_mass);
    tw_submersion submersion;
    TW_KERNEL(tw_compute_submersion)(samples, &frame, &submersion);
    tw_floats step = samples->step, previous_fraction = tw_batch_read(batch, bodies->submersion);
    // Precessing half before the torque and half after makes the step reversible, so energy does not drift.
    tw_vec3s local_spin =
        apply_gyroscopic_term(terms, tw_vec3s_inverse_transform(frame.axes, state->angular_velocity), step / 2);

    fluid_terms fluid = compute_fluid_terms(samples, &submersion, previous_fraction);
    drag_terms drag = compute_drag(samples, &frame, &submersion, &fluid, local_spin);
    tw_floats inertia = add_implicit_drag(fluid.inertia, drag.rate * step),
              vertical_force = drag.force.y - TW_GRAVITY_F;
    buoyancy_terms buoyancy = compute_buoyancy(samples, &submersion, &fluid, vertical_force, inertia);
    tw_floats lift = TW_GRAVITY_F * fluid.displaced * buoyancy.fraction,
              implicit_mass = buoyancy.stiffness * step * step;

    // Pressure acts along the surface normal, and accelerates the added mass as well.
    tw_vec3s pressure = {-lift * fluid.wave_attenuation * submersion.slope.x, lift,
                         -lift * fluid.wave_attenuation * submersion.slope.z};
    tw_vec2s attraction = tw_get_attraction(samples);
    tw_vec3s force = {drag.force.x + attraction.x + pressure.x * (1 + terms->added_mass), vertical_force + lift,
                      drag.force.z + attraction.z + pressure.z * (1 + terms->added_mass)};
    tw_vec3s velocity = tw_vec3s_add(state->velocity, tw_vec3s_scale(force, step / inertia));
    velocity = tw_vec3s_scale(velocity, tw_get_damping_factor(terms->linear_damping * step));

    tw_vec3s torque =
        tw_vec3s_add(drag.torque, tw_vec3s_cross(tw_vec3s_scale(submersion.moment, fluid.inverse_fraction), pressure));
    tw_floats tilt_inertia = 3 * implicit_mass; // a corner has more leverage than the whole waterplane
    tw_vec3s tilt_momentum =
        tw_vec3s_inverse_transform(frame.axes, (tw_vec3s){state->angular_velocity.x * tilt_inertia, tw_splat(0),
                                                          state->angular_velocity.z * tilt_inertia});
    tw_vec3s angular_damping = tw_vec3s_scale(drag.angular_damping, step);
    tw_vec3s spin_change = tw_vec3s_scale(
        tw_vec3s_transform(terms->inverse_inertia, tw_vec3s_inverse_transform(frame.axes, torque)), step);
    tw_floats spin_inertia = add_implicit_drag(fluid.inertia, drag.angular_rate * step) + tilt_inertia;
    tw_vec3s inverse_inertia = {1 / (spin_inertia + angular_damping.x), 1 / (spin_inertia + angular_damping.y),
                                1 / (spin_inertia + angular_damping.z)};
    spin_change = tw_vec3s_clamp_length(tw_vec3s_mul(spin_change, inverse_inertia), MAX_ROTATION_CHANGE / step);
    local_spin = tw_vec3s_sub(
        tw_vec3s_add(local_spin, spin_change),
        tw_vec3s_mul(tw_vec3s_add(tilt_momentum, tw_vec3s_mul(local_spin, angular_damping)), inverse_inertia));
    tw_vec3s omega = tw_vec3s_scale(tw_vec3s_transform(frame.axes, apply_gyroscopic_term(terms, local_spin, step / 2)),
                                    tw_get_damping_factor(terms->angular_damping * step));

    tw_ints active = samples->active;
    velocity = tw_vec3s_clamp_length(flush_to_zero(velocity), tw_splat(TW_MAX_BODY_SPEED));
    omega = tw_vec3s_clamp_length(flush_to_zero(omega), tw_splat(TW_MAX_ANGULAR_SPEED));
    tw_batch_write_vectors(batch, bodies->velocity, tw_vec3s_select(active, velocity, state->velocity));
    tw_batch_write_vectors(batch, bodies->angular_velocity, tw_vec3s_select(active, omega, state->angular_velocity));
    tw_batch_write(batch, bodies->submersion, tw_select(active, submersion.fraction, previous_fraction));
    tw_batch_write(batch, bodies->inverse_mass_scale,
                   tw_select(active, 1 / (inertia + implicit_mass), tw_batch_read(batch, bodies->inverse_mass_scale)));
}

// The `plane` float mode. A body gets the linear and angular velocity that take it to the next tick's fitted plane, so
// that it carries whatever rides on it.

constexpr float DEFAULT_SWAY_DRAG = 0.5f; // per second, for a body with `push` and no `drag`
constexpr float SNAP_DISTANCE = 0.5f;     // metres from its plane, beyond which a body is moved to it at once

typedef struct {
    tw_vec2s along, across; // its own x and z, horizontal and of unit length
    tw_floats half_length, half_width;
} footprint;

static footprint get_footprint(const tw_water_samples *samples)
{
    tw_quats q = samples->state.rotation;
    tw_floats size = q.y * q.y + q.w * q.w + 1e-20f;
    tw_vec2s along = {(q.w * q.w - q.y * q.y + 1e-20f) / size, -2 * q.y * q.w / size};
    tw_vec3s half = samples->batch->terms.half_extents;
    if (samples->batch->layout->fit == TW_FIT_CENTRE)
        half.x = half.z = tw_splat(TW_CENTRE_FIT_METRES);
    return (footprint){along, {-along.z, along.x}, half.x, half.z};
}

// With the corners, this is the mean of the slopes of the four triangles through them.
static water_plane fit_plane(const tw_layout *layout, const footprint *area, const tw_floats heights[TW_PLANE_SAMPLES])
{
    tw_floats along = {}, across = {}, sum = {};
    for (uint32_t sample = 1; sample < TW_PLANE_SAMPLES; sample++) {
        tw_vec3 unit = layout->points[sample];
        along += unit.x * heights[sample];
        across += unit.z * heights[sample];
        sum += heights[sample];
    }
    float count = layout->fit == TW_FIT_CORNERS ? 4 : 2;
    along /= count * area->half_length;
    across /= count * area->half_width;
    return (water_plane){
        tw_max(sum / 4, heights[0]),
        {along * area->along.x + across * area->across.x, along * area->along.z + across * area->across.z}};
}

// Keeps the heading.
static tw_quats align_to_slope(tw_vec2s slope, tw_quats q)
{
    tw_vec3s up = tw_get_normals(slope);
    tw_quats heading = {.y = q.y, .w = tw_select(q.y * q.y + q.w * q.w > 1e-12f, q.w, tw_splat(1))};
    return tw_quats_integrate(heading, (tw_vec3s){up.z / (1 + up.y), tw_splat(0), -up.x / (1 + up.y)});
}

// Fits the water now, and one tick ahead by a two-step Adams-Bashforth extrapolation. Returns the lanes that have no
// history.
static tw_ints sample_planes(const tw_water_samples *samples, water_plane *now, water_plane *next)
{
    footprint area = get_footprint(samples);
    tw_ints is_new = tw_cache_read(samples, 0, TW_CACHE_IS_SET) == 0;
    tw_floats heights[TW_PLANE_SAMPLES], next_heights[TW_PLANE_SAMPLES];
    for (uint32_t sample = 0; sample < TW_PLANE_SAMPLES; sample++) {
        tw_vec3 unit = samples->batch->layout->points[sample];
        tw_floats along = unit.x * area.half_length, across = unit.z * area.half_width;
        tw_vec2s offset = {along * area.along.x + across * area.across.x,
                           along * area.along.z + across * area.across.z};
        tw_surfaces water;
        tw_samples_evaluate_waves(samples, sample, offset, TW_WAVES_EXACT, samples->active, samples->step, &water);
        tw_vec3s point_velocity =
            tw_vec3s_add(samples->state.velocity, (tw_vec3s){.x = samples->state.angular_velocity.y * offset.z,
                                                             .z = -samples->state.angular_velocity.y * offset.x});
        tw_floats surface_speed = tw_get_surface_speed(&water, point_velocity),
                  previous_speed =
                      tw_select(is_new, surface_speed, tw_cache_read(samples, sample, TW_CACHE_VELOCITY_Y));
        tw_cache_write(samples, sample, TW_CACHE_VELOCITY_Y, samples->active, surface_speed);
        tw_samples_add_ripples(samples, offset, &water);
        heights[sample] = water.height;
        next_heights[sample] = water.height + (1.5f * surface_speed - 0.5f * previous_speed) * TW_TICK_SECONDS;
    }
    tw_cache_write(samples, 0, TW_CACHE_IS_SET, samples->active, tw_splat(1));
    *now = fit_plane(samples->batch->layout, &area, heights);
    *next = fit_plane(samples->batch->layout, &area, next_heights);
    return is_new;
}

static void follow_plane(const tw_water_samples *samples)
{
    const tw_batch *batch = samples->batch;
    const tw_term_lanes *terms = &batch->terms;
    const tw_state_lanes *state = &samples->state;
    tw_ints active = samples->active;
    water_plane now, next;
    tw_ints snaps = sample_planes(samples, &now, &next);
    snaps = active & (snaps | (tw_abs(now.height - state->y) > SNAP_DISTANCE));
    tw_floats y = tw_select(snaps, now.height, state->y);
    tw_quats rotation = tw_quats_select(snaps, align_to_slope(now.slope, state->rotation), state->rotation);

    tw_floats damping = terms->linear_damping + terms->drag +
                        tw_mask_lanes(terms->push != 0, terms->has_default_drag * DEFAULT_SWAY_DRAG);
    tw_floats decay = tw_get_damping_factor(damping * TW_TICK_SECONDS), downhill = -TW_GRAVITY_F * terms->push;
    tw_vec2s attraction = tw_get_attraction(samples);
    tw_vec3s velocity = {(state->velocity.x + (attraction.x + downhill * now.slope.x) * TW_TICK_SECONDS) * decay,
                         (next.height - y) * (float)TW_TICKS_PER_SECOND,
                         (state->velocity.z + (attraction.z + downhill * now.slope.z) * TW_TICK_SECONDS) * decay};

    // A rotation by 2h takes `up` to `target` exactly when target - up = h x (target + up). The yaw, h.y, is given.
    tw_mat3s axes = tw_quats_to_mat3s(rotation);
    tw_floats yaw = state->angular_velocity.y * tw_get_damping_factor(terms->angular_damping * TW_TICK_SECONDS);
    tw_vec3s target = tw_get_normals(next.slope), sum = tw_vec3s_add(target, axes.y),
             change = tw_vec3s_scale(tw_vec3s_sub(target, axes.y), tw_splat(2 * TW_TICKS_PER_SECOND));
    tw_floats sum_y = tw_max(sum.y, tw_splat(0.1f));
    tw_vec3s angular_velocity =
        tw_vec3s_clamp_length((tw_vec3s){(change.z + yaw * sum.x) / sum_y, yaw, (yaw * sum.z - change.x) / sum_y},
                              tw_splat(TW_MAX_ANGULAR_SPEED));
    velocity.y += tw_vec3s_cross(angular_velocity, tw_vec3s_transform(axes, terms->centre_of_mass)).y;

    tw_batch_write(batch, batch->bodies->y, y);
    tw_batch_write_rotations(batch, rotation);
    tw_batch_write_vectors(
        batch, batch->bodies->velocity,
        tw_vec3s_select(active, tw_vec3s_clamp_length(velocity, tw_splat(TW_MAX_BODY_SPEED)), state->velocity));
    tw_batch_write_vectors(batch, batch->bodies->angular_velocity,
                           tw_vec3s_select(active, angular_velocity, state->angular_velocity));
    tw_batch_write(batch, batch->bodies->submersion, tw_splat(0.5f));
}

// A far body's forces are applied on one tick in FAR_INTERVAL. A `plane` body is fitted on every tick.
static bool accelerate_batch(tw_batch *batch, const tw_floating_context *context)
{
    tw_uints ids;
    memcpy(&ids, batch->ids, sizeof ids);
    bool is_plane = batch->layout->floating == TW_FLOAT_PLANE;
    tw_ints is_far = (batch->flags & (is_plane ? 0 : TW_BODY_FAR)) != 0;
    tw_ints active = ~is_far | ((ids / FAR_GROUP_SIZE + (uint32_t)context->tick) % FAR_INTERVAL == 0);
    if (!tw_any(active))
        return false;
    tw_floats step = tw_select(is_far, tw_splat(FAR_INTERVAL * TW_TICK_SECONDS), tw_splat(TW_TICK_SECONDS));
    tw_water_samples samples;
    bool has_invalid = tw_samples_begin(&samples, batch, context, active, step);
    (is_plane ? follow_plane : apply_forces)(&samples);
    return has_invalid;
}

// Moves bodies by their velocities: the second half of a semi-implicit Euler step.
static bool integrate_batch(tw_batch *batch)
{
    tw_batch_read_terms(batch, sizeof batch->terms.centre_of_mass);
    tw_bodies *bodies = batch->bodies;
    tw_state_lanes state, next;
    tw_batch_read_states(batch, &state);
    tw_ints moves = (batch->flags & TW_BODY_INVALID) == 0;

    // A body rotates about its centre of mass, which moves the shape's origin.
    next = state;
    next.rotation = tw_quats_select(
        moves,
        tw_quats_integrate(state.rotation, tw_vec3s_scale(state.angular_velocity, tw_splat(TW_TICK_SECONDS / 2))),
        state.rotation);
    tw_vec3s centre = batch->terms.centre_of_mass;
    tw_vec3s origin_shift = tw_vec3s_sub(tw_vec3s_transform(tw_quats_to_mat3s(state.rotation), centre),
                                         tw_vec3s_transform(tw_quats_to_mat3s(next.rotation), centre));
    tw_vec3s displacement = tw_vec3s_select(
        moves, tw_vec3s_add(tw_vec3s_scale(state.velocity, tw_splat(TW_TICK_SECONDS)), origin_shift), (tw_vec3s){});
    next.x += __builtin_convertvector(displacement.x, tw_doubles);
    next.z += __builtin_convertvector(displacement.z, tw_doubles);
    next.y += displacement.y;

    tw_ints is_valid = tw_state_is_valid(&next), is_on_sea_floor = next.y < TW_SEA_FLOOR_HEIGHT;
    bool has_invalid = tw_batch_mark_invalid(batch, is_valid);
    for (int lane = 0; has_invalid && lane < TW_LANES; lane++)
        if (!is_valid[lane]) {
            next.x[lane] = state.x[lane];
            next.z[lane] = state.z[lane];
        }
    tw_batch_write_doubles(batch, bodies->x, &next.x);
    tw_batch_write_doubles(batch, bodies->z, &next.z);
    tw_batch_write(batch, bodies->y, tw_select(is_valid, tw_max(next.y, tw_splat(TW_SEA_FLOOR_HEIGHT)), state.y));
    tw_batch_write_rotations(batch, tw_quats_select(is_valid, next.rotation, state.rotation));
    if (tw_any(is_on_sea_floor))
        tw_batch_write(batch, bodies->velocity[1], tw_mask_lanes(~is_on_sea_floor, state.velocity.y));
    return has_invalid;
}

bool TW_KERNEL(tw_floating_run_task)(tw_bodies *bodies, const tw_floating_context *context, tw_layout_task task,
                                     bool is_integration)
{
    tw_batch batch; // `terms` is large, and is not read until `kinds` matches
    batch.bodies = bodies;
    batch.layout = &bodies->layouts->all.items[task.layout];
    batch.next = batch.layout->ids.items + task.first;
    batch.end = batch.next + task.count;
    batch.kinds = ~(tw_uints){};
    bool has_invalid = false;
    while (tw_batch_next(&batch))
        has_invalid |= is_integration ? integrate_batch(&batch) : accelerate_batch(&batch, context);
    return has_invalid;
}
