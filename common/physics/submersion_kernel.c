// The submerged volume of `volume` and `probes` bodies, and its moments.
#include "physics/batch_lanes.h"

// The planes in this file are tangent to the water at the samples, and measured from the centre of mass.
TW_INLINE tw_floats get_plane_height(const water_plane *water, tw_vec3s arm)
{
    return water->height + (water->slope.x * arm.x + water->slope.z * arm.z);
}

TW_INLINE tw_vec3s get_sample_arm(const tw_batch *batch, const tw_frame_lanes *frame, uint32_t sample)
{
    tw_vec3s unit = tw_vec3s_splat(batch->layout->points[sample]);
    return tw_vec3s_transform(frame->axes,
                              tw_vec3s_add(batch->terms.box_centre, tw_vec3s_mul(unit, batch->terms.half_extents)));
}

TW_INLINE tw_vec2s get_origin_offset(const tw_frame_lanes *frame, tw_vec3s arm)
{
    return (tw_vec2s){frame->centre.x + arm.x, frame->centre.z + arm.z};
}

// Hulls. The displaced volume is the sum, over the triangles, of the vertical prism between each and the surface:
// positive for those that face down, and negative for those that face up.

typedef struct {
    tw_vec3s midpoint; // the arm of the point half way up to the surface
    tw_floats depth;
} prism_edge;

typedef struct {
    tw_floats volume, waterplane;
    tw_vec3s moment;
} hull_sums;

TW_INLINE prism_edge select_edge(tw_ints mask, const prism_edge *a, const prism_edge *b)
{
    return (prism_edge){tw_vec3s_select(mask, a->midpoint, b->midpoint), tw_select(mask, a->depth, b->depth)};
}

// Where the surface cuts a triangle, one vertex is alone on its side. The submerged part is then the tip at that
// vertex, or the whole minus the tip. `area` is twice the triangle's, seen from below, so the sums are scaled by 2, 6
// and 24.
TW_INLINE void add_tip(hull_sums *sum, tw_floats area, const prism_edge *tip, const prism_edge *left,
                       const prism_edge *right, tw_ints is_cut)
{
    tw_floats to_left = tip->depth - left->depth, to_right = tip->depth - right->depth;
    tw_floats scale = tw_mask_lanes(is_cut & (to_left * to_right > 1e-30f), tip->depth / (to_left * to_right));
    tw_floats along_left = scale * to_right, along_right = scale * to_left;
    tw_floats tip_area = area * along_left * along_right, volume = tip_area * tw_abs(tip->depth);
    tw_vec3s centroid = tw_vec3s_add(
        tw_vec3s_scale(tip->midpoint, 4 - along_left - along_right),
        tw_vec3s_add(tw_vec3s_scale(left->midpoint, along_left), tw_vec3s_scale(right->midpoint, along_right)));
    sum->waterplane += tw_select(tip->depth > 0, tip_area, -tip_area);
    sum->volume += volume;
    sum->moment = tw_vec3s_add(sum->moment, tw_vec3s_scale(centroid, volume));
}

TW_INLINE void add_triangle(hull_sums *sum, const prism_edge *a, const prism_edge *b, const prism_edge *c)
{
    tw_ints a_wet = a->depth > 0, b_wet = b->depth > 0, c_wet = c->depth > 0;
    tw_floats area = (b->midpoint.x - a->midpoint.x) * (c->midpoint.z - a->midpoint.z) -
                     (b->midpoint.z - a->midpoint.z) * (c->midpoint.x - a->midpoint.x);
    tw_floats full_area = tw_mask_lanes((a_wet & b_wet) | (c_wet & (a_wet | b_wet)), area),
              depths = a->depth + b->depth + c->depth;
    tw_vec3s moment = tw_vec3s_add(
        tw_vec3s_add(tw_vec3s_scale(a->midpoint, a->depth + depths), tw_vec3s_scale(b->midpoint, b->depth + depths)),
        tw_vec3s_scale(c->midpoint, c->depth + depths));
    sum->waterplane += full_area;
    sum->volume += full_area * depths;
    sum->moment = tw_vec3s_add(sum->moment, tw_vec3s_scale(moment, full_area));

    // Skipping omits only zeros, and a sum that began as +0 is never -0, so no lane depends on the others.
    tw_ints c_alone = a_wet == b_wet, b_alone = a_wet == c_wet, is_cut = ~(c_alone & b_alone);
    if (!tw_any(is_cut))
        return;
    prism_edge a_or_b = select_edge(b_alone, b, a), tip = select_edge(c_alone, c, &a_or_b);
    prism_edge left = select_edge(b_alone | c_alone, a, b), right = select_edge(c_alone, b, c);
    add_tip(sum, area, &tip, &left, &right, is_cut);
}

static void submerge_hull(const tw_batch *batch, const tw_frame_lanes *frame, const water_plane *planes,
                          tw_submersion *submersion)
{
    const tw_buoyancy_hull *hull = &batch->layout->hull;
    const tw_term_lanes *terms = &batch->terms;
    tw_mat3s axes = {tw_vec3s_scale(frame->axes.x, terms->hull_scale.x),
                     tw_vec3s_scale(frame->axes.y, terms->hull_scale.y),
                     tw_vec3s_scale(frame->axes.z, terms->hull_scale.z)};
    tw_vec3s offset = tw_vec3s_transform(frame->axes, terms->hull_offset);
    tw_floats max_depth = tw_splat(-INFINITY), min_depth = tw_splat(INFINITY);
    prism_edge edges[hull->vertices.count];
    for (uint32_t i = 0; i < hull->vertices.count; i++) {
        const tw_hull_vertex *vertex = &hull->vertices.items[i];
        tw_vec3s arm = tw_vec3s_add(tw_vec3s_transform(axes, tw_vec3s_splat(vertex->position)), offset);
        tw_floats depth = -arm.y;
        const tw_hull_weight *weights = hull->weights.items + vertex->first_weight;
        for (uint32_t w = 0; w < vertex->weight_count; w++)
            depth += weights[w].weight * get_plane_height(&planes[weights[w].sample], arm);
        edges[i] = (prism_edge){{arm.x, arm.y + depth / 2, arm.z}, depth};
        max_depth = tw_max(max_depth, depth);
        min_depth = tw_min(min_depth, depth);
    }

    hull_sums sum = {};
    tw_ints is_submerged = min_depth > 0, is_at_surface = (max_depth > 0) & ~is_submerged;
    if (tw_any(is_at_surface))
        TW_EACH (triangle, hull->triangles)
            add_triangle(&sum, &edges[triangle->vertex[0]], &edges[triangle->vertex[1]], &edges[triangle->vertex[2]]);
    tw_floats per_volume = 1 / terms->hull_volume, fraction = sum.volume * per_volume * (1.0f / 6);
    is_at_surface &= fraction > 0;
    submersion->fraction =
        tw_select(is_submerged, tw_splat(1), tw_mask_lanes(is_at_surface, tw_min(fraction, tw_splat(1))));
    submersion->moment =
        tw_vec3s_select(is_at_surface, tw_vec3s_scale(sum.moment, per_volume * (1.0f / 24)),
                        tw_vec3s_select(is_submerged, tw_vec3s_transform(frame->axes, terms->centroid), (tw_vec3s){}));
    submersion->waterplane = tw_mask_lanes(is_at_surface, tw_max(sum.waterplane * per_volume / 2, tw_splat(0)));
    submersion->max_depth = max_depth;
    submersion->min_depth = min_depth;
}

// Spheres and capsules. A sphere has a closed form. A capsule is a stack of discs: the fully submerged ones have a
// closed form too, and those that the surface cuts are summed by quadrature.

// Gauss-Legendre, concentrated at the ends by (3x - x^3) / 2, since a disc's submerged area is not smooth there.
constexpr int NODE_COUNT = 6;
static const float node_positions[NODE_COUNT] = {-0.99331343f, -0.84727442f, -0.3511354f,
                                                 0.3511354f,   0.84727442f,  0.99331343f};
static const float node_weights[NODE_COUNT] = {0.03353692f, 0.30455608f, 0.661907f,
                                               0.661907f,   0.30455608f, 0.03353692f};

// The least sine of a capsule's tilt, so that the surface cuts some of its discs even when it is upright.
constexpr float MIN_TILT = 0.01f;

static void submerge_sphere(const tw_batch *batch, const tw_frame_lanes *frame, const water_plane *water,
                            tw_submersion *submersion)
{
    tw_vec3s centre = tw_vec3s_transform(frame->axes, batch->terms.centroid), normal = tw_get_normals(water->slope);
    tw_floats radius = batch->terms.half_extents.x, depth = (get_plane_height(water, centre) - centre.y) * normal.y;
    tw_floats draft = tw_clamp_lanes(depth / (2 * radius) + 0.5f, tw_splat(0), tw_splat(1)),
              product = draft * (1 - draft);
    submersion->fraction = tw_min(draft * draft * (3 - 2 * draft), tw_splat(1));
    submersion->moment = tw_vec3s_sub(tw_vec3s_scale(centre, submersion->fraction),
                                      tw_vec3s_scale(normal, 3 * radius * product * product));
    submersion->waterplane = 3 * product / radius;
    submersion->max_depth = depth + radius;
    submersion->min_depth = depth - radius;
}

// A cap or a length of the tube: the discs from `from` to `to` along `axis`.
typedef struct {
    tw_vec3s centre, axis; // a cap's centre is its sphere's
    tw_floats radius, from, to;
} disc_stack;

// A stack with its axis pointing out of the water.
typedef struct {
    tw_floats radius, depth; // of the centre, along the surface normal
    tw_floats cosine, sine;  // of the angle between the axis and the surface normal
} stack_frame;

typedef struct {
    tw_floats volume, waterplane;
    tw_floats axial_moment, transverse_moment; // about the centre; the second points towards the air
} stack_sums;

// The area of a unit disc that lies beyond a chord `offset` from its centre, over the cube of half the chord. The area
// is then good to 1.2e-5.
TW_INLINE tw_floats get_segment_factor(tw_floats offset)
{
    tw_floats tail = 2.09450503f + offset * (-1.16691111f + offset * 0.29855726f);
    return TW_PI_F / 2 + offset * (-1.99904814f + offset * (2.3324843f + offset * (-2.46330843f + offset * tail)));
}

TW_INLINE void add_wet_discs(stack_sums *sum, tw_floats radius, tw_floats from, tw_floats to, tw_ints is_wet,
                             bool is_cap)
{
    tw_floats length = tw_mask_lanes(is_wet, to - from) * TW_PI_F, middle = (from + to) / 2, squared = radius * radius;
    tw_floats volume = is_cap ? squared - (from * from + from * to + to * to) * (1.0f / 3) : squared;
    sum->volume += length * volume;
    sum->axial_moment += length * middle * (is_cap ? squared - (from * from + to * to) / 2 : squared);
}

TW_INLINE void add_cut_discs(stack_sums *sum, const stack_frame *frame, tw_floats from, tw_floats to, bool is_cap)
{
    tw_floats middle = (from + to) / 2, half = (to - from) / 2, inverse_sine = 1 / frame->sine,
              inverse_radius = 1 / frame->radius;
    for (int node = 0; node < NODE_COUNT; node++) {
        tw_floats position = middle + half * node_positions[node], radius = frame->radius;
        if (is_cap) {
            radius = tw_sqrt(tw_max(radius * radius - position * position, tw_splat(1e-16f)));
            inverse_radius = 1 / radius;
        }
        tw_floats immersion = (frame->depth - position * frame->cosine) * inverse_sine * inverse_radius;
        tw_floats offset = tw_min(tw_abs(immersion), tw_splat(1)), chord = tw_sqrt(1 - offset * offset);
        tw_floats cubed = chord * chord * chord, segment = cubed * get_segment_factor(offset);
        tw_floats strip = half * node_weights[node] * radius;
        tw_floats volume = strip * radius * tw_select(immersion > 0, TW_PI_F - segment, segment);
        sum->volume += volume;
        sum->axial_moment += volume * position;
        sum->transverse_moment -= strip * radius * radius * cubed * (2.0f / 3);
        sum->waterplane += 2 * strip * chord * inverse_sine;
    }
}

// Adds to `fraction`, `moment` and `waterplane`, before their division by the volume.
TW_INLINE void submerge_stack(disc_stack part, const water_plane *water, bool is_cap, tw_submersion *submersion)
{
    tw_vec3s normal = tw_get_normals(water->slope);
    tw_floats zero = tw_splat(0), radius = part.radius, cosine = tw_vec3s_dot(part.axis, normal);
    tw_vec3s transverse = tw_vec3s_sub(normal, tw_vec3s_scale(part.axis, cosine));
    tw_ints is_reversed = cosine < 0;
    tw_floats from = tw_select(is_reversed, -part.to, part.from), to = tw_select(is_reversed, -part.from, part.to);
    stack_frame frame = {radius, (get_plane_height(water, part.centre) - part.centre.y) * normal.y,
                         tw_max(tw_abs(cosine), tw_splat(1e-9f)),
                         tw_max(tw_sqrt(tw_vec3s_dot(transverse, transverse)), tw_splat(MIN_TILT))};

    // The waterline is a circle on a cap's sphere, and an ellipse on the tube.
    tw_floats middle = is_cap ? frame.depth * frame.cosine : frame.depth;
    tw_floats half_range =
        frame.sine * (is_cap ? tw_sqrt(tw_max(radius * radius - frame.depth * frame.depth, zero)) : radius);
    tw_floats scale = is_cap ? tw_splat(1) : 1 / frame.cosine;
    tw_floats first_cut = tw_clamp_lanes((middle - half_range) * scale, from, to);
    tw_floats last_cut = tw_clamp_lanes((middle + half_range) * scale, from, to);

    stack_sums sum = {};
    add_wet_discs(&sum, radius, from, first_cut, is_cap ? frame.depth > -radius * frame.cosine : ~(tw_ints){}, is_cap);
    if (is_cap)
        add_wet_discs(&sum, radius, last_cut, to, frame.depth > radius * frame.cosine, true);
    add_cut_discs(&sum, &frame, first_cut, last_cut, is_cap);

    tw_vec3s moment =
        tw_vec3s_add(tw_vec3s_scale(part.axis, tw_select(is_reversed, -sum.axial_moment, sum.axial_moment)),
                     tw_vec3s_scale(transverse, sum.transverse_moment / frame.sine));
    submersion->fraction += sum.volume;
    submersion->moment =
        tw_vec3s_add(submersion->moment, tw_vec3s_add(moment, tw_vec3s_scale(part.centre, sum.volume)));
    submersion->waterplane += sum.waterplane * normal.y;
    tw_floats bottom_depth = frame.depth + (is_cap ? radius : frame.sine * radius - from * frame.cosine);
    tw_floats top_depth = frame.depth - (is_cap ? radius : frame.sine * radius + to * frame.cosine);
    submersion->max_depth = tw_max(submersion->max_depth, bottom_depth);
    submersion->min_depth = tw_min(submersion->min_depth, top_depth);
}

static void submerge_capsule(const tw_batch *batch, const tw_frame_lanes *frame, const water_plane *planes,
                             tw_submersion *submersion)
{
    const tw_term_lanes *terms = &batch->terms;
    uint32_t cell_count = batch->layout->sample_count;
    tw_vec3s centre = tw_vec3s_transform(frame->axes, terms->centroid), axis = frame->axes.y;
    tw_floats zero = tw_splat(0), radius = terms->half_extents.x, half_length = terms->half_extents.y - radius;
    tw_vec3s to_cap = tw_vec3s_scale(axis, half_length);
    submersion->max_depth = tw_splat(-INFINITY);
    submersion->min_depth = tw_splat(INFINITY);
    submerge_stack((disc_stack){tw_vec3s_sub(centre, to_cap), axis, radius, -radius, zero}, &planes[0], true,
                   submersion);
    submerge_stack((disc_stack){tw_vec3s_add(centre, to_cap), axis, radius, zero, radius}, &planes[cell_count - 1],
                   true, submersion);
    tw_floats from = -half_length;
    for (uint32_t cell = 0; cell < cell_count; cell++) {
        float end = 2 * (float)(cell + 1) / (float)cell_count - 1;
        tw_floats to = tw_clamp_lanes(end * terms->half_extents.y, from, half_length);
        submerge_stack((disc_stack){centre, axis, radius, from, to}, &planes[cell], false, submersion);
        from = to;
    }

    tw_floats per_volume = 1 / terms->hull_volume;
    tw_ints is_submerged = submersion->min_depth > 0, is_at_surface = ~is_submerged & (submersion->fraction > 0);
    submersion->fraction =
        tw_select(is_submerged, tw_splat(1), tw_clamp_lanes(submersion->fraction * per_volume, zero, tw_splat(1)));
    submersion->moment = tw_vec3s_select(is_at_surface, tw_vec3s_scale(submersion->moment, per_volume),
                                         tw_vec3s_select(is_submerged, centre, (tw_vec3s){}));
    submersion->waterplane = tw_mask_lanes(is_at_surface, submersion->waterplane * per_volume);
}

static void submerge_volume(const tw_water_samples *samples, const tw_frame_lanes *frame, tw_submersion *submersion)
{
    const tw_batch *batch = samples->batch;
    uint32_t sample_count = batch->layout->sample_count;
    water_plane planes[sample_count];
    tw_floats weight = tw_splat(1 / (float)sample_count);
    tw_vec3s mean_flow = {};
    *submersion = (tw_submersion){};
    for (uint32_t sample = 0; sample < sample_count; sample++) {
        tw_vec3s arm = get_sample_arm(batch, frame, sample);
        tw_vec2s offset = get_origin_offset(frame, arm);
        tw_surfaces water;
        tw_samples_evaluate_waves(samples, sample, offset, TW_WAVES_FILTERED, samples->active, samples->step, &water);
        if (samples->ripple_lanes)
            tw_samples_add_ripples(samples, offset, &water);
        tw_floats height = (water.height - samples->state.y) - frame->centre.y;
        planes[sample] = (water_plane){height - (water.slope.x * arm.x + water.slope.z * arm.z), water.slope};
        mean_flow = tw_vec3s_add(mean_flow, tw_vec3s_scale(water.velocity, weight));
        submersion->surface_speed += tw_get_surface_speed(&water, samples->state.velocity) * weight;
        submersion->slope.x += water.slope.x * weight;
        submersion->slope.z += water.slope.z * weight;
    }
    if (batch->layout->shape == TW_SHAPE_SPHERE)
        submerge_sphere(batch, frame, planes, submersion);
    else if (batch->layout->shape == TW_SHAPE_CAPSULE)
        submerge_capsule(batch, frame, planes, submersion);
    else
        submerge_hull(batch, frame, planes, submersion);

    // The submerged part's inertia about its own centroid is taken to scale with the square of its fraction.
    tw_vec3s omega = samples->state.angular_velocity, moment = submersion->moment;
    tw_vec3s local_momentum = tw_vec3s_transform(batch->terms.inertia, tw_vec3s_inverse_transform(frame->axes, omega));
    tw_floats fraction = submersion->fraction, inverse_fraction = 1 / tw_max(fraction, tw_splat(1e-9f));
    tw_vec3s of_centroid = tw_vec3s_scale(tw_vec3s_cross(moment, tw_vec3s_cross(omega, moment)), inverse_fraction);
    tw_vec3s about_centroid = tw_vec3s_scale(tw_vec3s_transform(frame->axes, local_momentum), fraction * fraction);
    submersion->flow = tw_vec3s_scale(mean_flow, fraction);
    submersion->flow_moment = tw_vec3s_cross(moment, mean_flow);
    submersion->spin_moment = tw_vec3s_add(of_centroid, about_centroid);
}

// Probes. Each represents an equal vertical column of the body, centred on it.

// Between its samples, a probe extrapolates with the water's last velocity.
static tw_surfaces sample_staggered(const tw_water_samples *samples, uint32_t probe, tw_vec2s offset)
{
    const tw_layout *layout = samples->batch->layout;
    uint32_t first_due =
        (uint32_t)(samples->context->tick % layout->sample_count) * layout->samples_per_tick % layout->sample_count;
    bool is_due = (probe + layout->sample_count - first_due) % layout->sample_count < layout->samples_per_tick;
    tw_ints lanes_due = samples->active;
    if (!is_due)
        lanes_due &= (tw_cache_read(samples, probe, TW_CACHE_IS_SET) == 0) | (samples->step > TW_TICK_SECONDS);

    tw_surfaces water = {.height = tw_cache_read(samples, probe, TW_CACHE_HEIGHT),
                         .velocity = {tw_cache_read(samples, probe, TW_CACHE_VELOCITY_X),
                                      tw_cache_read(samples, probe, TW_CACHE_VELOCITY_Y),
                                      tw_cache_read(samples, probe, TW_CACHE_VELOCITY_Z)}};
    if (tw_any(lanes_due)) {
        tw_floats interval = tw_max(
            samples->step, tw_splat(TW_TICK_SECONDS * (float)layout->sample_count / (float)layout->samples_per_tick));
        tw_surfaces sampled;
        tw_samples_evaluate_waves(samples, probe, offset, TW_WAVES_EXACT, lanes_due, interval, &sampled);
        water.height = tw_select(lanes_due, sampled.height, water.height);
        water.velocity = tw_vec3s_select(lanes_due, sampled.velocity, water.velocity);
        tw_cache_write(samples, probe, TW_CACHE_IS_SET, lanes_due, tw_splat(1));
        tw_cache_write(samples, probe, TW_CACHE_VELOCITY_X, lanes_due, water.velocity.x);
        tw_cache_write(samples, probe, TW_CACHE_VELOCITY_Y, lanes_due, water.velocity.y);
        tw_cache_write(samples, probe, TW_CACHE_VELOCITY_Z, lanes_due, water.velocity.z);
    }
    tw_cache_write(samples, probe, TW_CACHE_HEIGHT, samples->active, water.height + samples->step * water.velocity.y);
    return water;
}

static void submerge_probes(const tw_water_samples *samples, const tw_frame_lanes *frame, tw_submersion *submersion)
{
    // One loop for each stage lets the probes' dependency chains overlap.
    const tw_layout *layout = samples->batch->layout;
    tw_vec3s arms[layout->sample_count];
    tw_surfaces waters[layout->sample_count];
    for (uint32_t probe = 0; probe < layout->sample_count; probe++)
        arms[probe] = get_sample_arm(samples->batch, frame, probe);
    for (uint32_t probe = 0; probe < layout->sample_count; probe++) {
        tw_vec2s offset = get_origin_offset(frame, arms[probe]);
        if (layout->samples_per_tick < layout->sample_count)
            waters[probe] = sample_staggered(samples, probe, offset);
        else
            tw_samples_evaluate_waves(samples, probe, offset, TW_WAVES_APPROXIMATE, samples->active, samples->step,
                                      &waters[probe]);
        if (samples->ripple_lanes)
            tw_samples_add_ripples(samples, offset, &waters[probe]);
    }

    tw_floats half_height = samples->batch->terms.half_extents.y, per_metre = 0.5f / half_height;
    float weight = 1 / (float)layout->sample_count;
    tw_submersion sum = {.max_depth = tw_splat(-INFINITY), .min_depth = tw_splat(INFINITY)};
    for (uint32_t probe = 0; probe < layout->sample_count; probe++) {
        tw_vec3s arm = arms[probe];
        tw_surfaces water = waters[probe];
        tw_floats depth = water.height - (samples->state.y + (frame->centre.y + arm.y));
        tw_floats fraction = tw_clamp_lanes(depth * per_metre + 0.5f, tw_splat(0), tw_splat(1)) * weight;
        tw_vec3s moment = tw_vec3s_scale(arm, fraction);
        sum.fraction += fraction;
        sum.moment = tw_vec3s_add(sum.moment, moment);
        sum.flow = tw_vec3s_add(sum.flow, tw_vec3s_scale(water.velocity, fraction));
        sum.flow_moment = tw_vec3s_add(sum.flow_moment, tw_vec3s_cross(moment, water.velocity));
        sum.spin_moment =
            tw_vec3s_add(sum.spin_moment, tw_vec3s_cross(moment, tw_vec3s_cross(samples->state.angular_velocity, arm)));
        sum.waterplane += tw_mask_lanes(tw_abs(depth) < half_height, per_metre * weight);
        sum.max_depth = tw_max(sum.max_depth, depth + half_height);
        sum.min_depth = tw_min(sum.min_depth, depth - half_height);
        sum.surface_speed += water.velocity.y * weight;
    }
    sum.fraction = tw_min(sum.fraction, tw_splat(1));
    *submersion = sum;
}

void TW_KERNEL(tw_compute_submersion)(const tw_water_samples *samples, const tw_frame_lanes *frame,
                                      tw_submersion *submersion)
{
    if (samples->batch->layout->floating == TW_FLOAT_VOLUME)
        submerge_volume(samples, frame, submersion);
    else
        submerge_probes(samples, frame, submersion);
}
