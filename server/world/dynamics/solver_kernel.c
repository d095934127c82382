// The solver's passes, with one manifold in each lane, reduced to six relative velocities at its centre.
//
// Three of them separate its points: the linear one along the normal, and the angular one about each tangent. Friction
// resists the other three. In those coordinates a pass accesses the bodies once for the whole manifold, and not once
// for each point and direction.
#include "core/simd_transpose.h"
#include "world/dynamics/solver.h"

constexpr int POINTS = TW_MANIFOLD_POINTS;
constexpr int VECTORS_PER_BATCH = TW_BATCH_SIZE / TW_LANES;
constexpr uint32_t INTERLEAVED_VECTORS = 4;

constexpr float MIN_IMPACT_SPEED = 0.5f;      // m/s: a slower contact does not bounce
constexpr float MAX_FRICTION_GAP = 0.004f;    // m: friction acts among the points that are this close to the deepest
constexpr float TWIST_RADIUS_RATIO = 0.6f;    // pressure is spread over a face, and not concentrated at its corners
constexpr float SLOP = 2e-4f;                 // m of overlap that is not corrected
constexpr float VERTICAL_SLOP = 8e-4f;        // m more under a resting body: lifting its corners would rock a stack
constexpr float SEPARATION_FACTOR = 0.9f;     // of an overlap, in each tick
constexpr float MAX_SEPARATION_SPEED = 3.0f;  // m/s
constexpr float MIN_WARM_START_COSINE = 0.9f; // between the last normal and the new one

typedef struct {
    tw_floats xx, yy, zz, xy, xz, yz;
} symmetric_matrix;

typedef struct {
    tw_mat3s frame; // two tangents and the normal
    tw_vec3s arm_a, arm_b;
    symmetric_matrix inverse_inertia_a, inverse_inertia_b;

    // A point separates at (linear along the normal) + x (angular about tangent 1) + y (angular about tangent 2).
    tw_floats x[POINTS], y[POINTS];
    tw_floats mass[POINTS];
    tw_floats coupling[POINTS * (POINTS - 1) / 2]; // of each point's impulse to each later point's speed
    tw_floats target[POINTS], impulse[POINTS];

    tw_mat3s friction_coupling; // of the three normal impulses to the three friction velocities
    tw_vec3s friction_impulse;
    tw_floats slide_mass, twist_mass, twist_coupling_x, twist_coupling_y;
    tw_floats friction, twist_radius;

    tw_floats split_target[POINTS], split_impulse[POINTS];
    tw_floats impact_speed[POINTS]; // positive at an impacting point, negative at a separating one, otherwise 0
    tw_floats restitution, approach_speed;
} constraint;

static_assert(sizeof(constraint) <= TW_CONSTRAINT_FLOATS * sizeof(tw_floats), "TW_CONSTRAINT_FLOATS is too small");

typedef struct {
    tw_vec3s linear, angular;
    tw_floats inverse_mass;
} motion_lanes;

// In both, x and y are for the tangents and z is for the normal.
typedef struct {
    tw_vec3s normal;   // angular, angular, linear
    tw_vec3s friction; // linear, linear, angular
} contact_velocity;

typedef struct {
    tw_vec3s position[POINTS];
    tw_floats gap[POINTS];
} point_lanes;

TW_INLINE motion_lanes gather_motions(const tw_solver_motion *motions, const uint32_t *indices)
{
    const void *records[TW_LANES];
    TW_UNROLLED
    for (int lane = 0; lane < TW_LANES; lane++)
        records[lane] = &motions[indices[lane]];
    tw_rows rows = tw_gather_rows(records, 0);
    return (motion_lanes){tw_rows_get_vec3s(&rows, 0), tw_rows_get_vec3s(&rows, 3), rows.at[6]};
}

TW_INLINE void scatter_motions(tw_solver_motion *motions, const uint32_t *indices, const motion_lanes *m)
{
    void *records[TW_LANES];
    TW_UNROLLED
    for (int lane = 0; lane < TW_LANES; lane++)
        records[lane] = &motions[indices[lane]];
    tw_scatter_rows(records, 0,
                    (tw_rows){{m->linear.x, m->linear.y, m->linear.z, m->angular.x, m->angular.y, m->angular.z,
                               m->inverse_mass, m->inverse_mass}});
}

TW_INLINE point_lanes gather_points(const void *const manifolds[TW_LANES])
{
    point_lanes points;
    TW_UNROLLED
    for (size_t i = 0; i < POINTS; i += 2) {
        tw_rows rows = tw_gather_rows(manifolds, offsetof(tw_manifold, points) + i * sizeof(tw_contact_point));
        points.position[i] = tw_rows_get_vec3s(&rows, 0);
        points.gap[i] = rows.at[3];
        points.position[i + 1] = tw_rows_get_vec3s(&rows, 4);
        points.gap[i + 1] = rows.at[7];
    }
    return points;
}

TW_INLINE tw_vec3s multiply_symmetric(const symmetric_matrix *m, tw_vec3s v)
{
    return (tw_vec3s){m->xx * v.x + m->xy * v.y + m->xz * v.z, m->xy * v.x + m->yy * v.y + m->yz * v.z,
                      m->xz * v.x + m->yz * v.y + m->zz * v.z};
}

TW_INLINE contact_velocity get_contact_velocity(const constraint *c, const motion_lanes *a, const motion_lanes *b)
{
    tw_vec3s linear = tw_vec3s_inverse_transform(
        c->frame, tw_vec3s_sub(tw_vec3s_add(b->linear, tw_vec3s_cross(b->angular, c->arm_b)),
                               tw_vec3s_add(a->linear, tw_vec3s_cross(a->angular, c->arm_a))));
    tw_vec3s angular = tw_vec3s_inverse_transform(c->frame, tw_vec3s_sub(b->angular, a->angular));
    return (contact_velocity){{angular.x, angular.y, linear.z}, {linear.x, linear.y, angular.z}};
}

TW_INLINE tw_floats get_separation_speed(const constraint *c, int point, tw_vec3s normal_velocity)
{
    return normal_velocity.z + (c->x[point] * normal_velocity.x + c->y[point] * normal_velocity.y);
}

TW_INLINE tw_floats sum_points(const tw_floats values[POINTS])
{
    return (values[0] + values[1]) + (values[2] + values[3]);
}

TW_INLINE tw_floats get_min_of_points(const tw_floats values[POINTS])
{
    return tw_min(tw_min(values[0], values[1]), tw_min(values[2], values[3]));
}

// As make_frame in manifold.c.
TW_INLINE tw_mat3s make_frames(tw_vec3s n)
{
    tw_floats sign = tw_select(n.z < 0, tw_splat(-1), tw_splat(1)), a = -1 / (sign + n.z), b = n.x * n.y * a;
    return (tw_mat3s){{1 + sign * n.x * n.x * a, sign * b, -sign * n.x}, {b, sign + n.y * n.y * a, -n.y}, n};
}

TW_INLINE tw_floats invert_or_zero(tw_floats value)
{
    return tw_mask_lanes(value > 1e-30f, 1 / value);
}

// Each of the last tick's impulses goes to the nearest point, so points need no feature ids, and no load is lost when a
// corner is clipped away. Writes them to `old_impulses` even where they are unsuitable for a warm start.
TW_INLINE void match_old_impulses(constraint *c, const point_lanes *points, const void *const previous[TW_LANES],
                                  tw_floats old_impulses[POINTS])
{
    tw_rows header = tw_gather_rows(previous, 0), impulses = tw_gather_rows(previous, offsetof(tw_manifold, impulses));
    point_lanes old = gather_points(previous);
    tw_ints is_warm =
        (tw_vec3s_dot(tw_rows_get_vec3s(&header, 0), c->frame.z) > MIN_WARM_START_COSINE) & (header.at[7] == 0);
    TW_UNROLLED
    for (int i = 0; i < POINTS; i++)
        old_impulses[i] = tw_splat(0);
    TW_UNROLLED
    for (int j = 0; j < POINTS; j++) {
        tw_floats distance[POINTS], remaining = impulses.at[j];
        TW_UNROLLED
        for (int i = 0; i < POINTS; i++) {
            tw_vec3s offset = tw_vec3s_sub(points->position[i], old.position[j]);
            distance[i] = tw_select(points->gap[i] < TW_NO_GAP, tw_vec3s_dot(offset, offset), tw_splat(INFINITY));
        }
        tw_floats min_distance = get_min_of_points(distance);
        TW_UNROLLED
        for (int i = 0; i < POINTS; i++) {
            tw_floats assigned = tw_mask_lanes(distance[i] == min_distance, remaining);
            old_impulses[i] += assigned;
            remaining -= assigned;
        }
    }
    TW_UNROLLED
    for (int i = 0; i < POINTS; i++)
        c->impulse[i] = tw_mask_lanes(is_warm, old_impulses[i]);
    tw_vec3s friction = tw_rows_get_vec3s(&impulses, 4);
    c->friction_impulse =
        (tw_vec3s){tw_mask_lanes(is_warm, tw_vec3s_dot(friction, c->frame.x)),
                   tw_mask_lanes(is_warm, tw_vec3s_dot(friction, c->frame.y)), tw_mask_lanes(is_warm, impulses.at[7])};
}

// The manifold's centre, where friction acts, approximates the centre of pressure.
TW_INLINE void set_anchors(constraint *c, const point_lanes *points, tw_vec3s offset_to_a)
{
    tw_floats min_gap = get_min_of_points(points->gap);
    tw_floats base_weight = 0.25f * sum_points(c->impulse) + 1e-20f, weights[POINTS], variance = {};
    TW_UNROLLED
    for (int i = 0; i < POINTS; i++)
        weights[i] =
            c->impulse[i] + base_weight * tw_max(1 - (points->gap[i] - min_gap) * (1 / MAX_FRICTION_GAP), tw_splat(0));
    tw_floats scale = 1 / sum_points(weights);
    tw_vec3s centre = points->position[0];
    TW_UNROLLED
    for (int i = 1; i < POINTS; i++)
        centre = tw_vec3s_add(
            centre, tw_vec3s_scale(tw_vec3s_sub(points->position[i], points->position[0]), weights[i] * scale));
    TW_UNROLLED
    for (int i = 0; i < POINTS; i++) {
        tw_vec3s offset = tw_vec3s_sub(points->position[i], centre);
        c->x[i] = tw_vec3s_dot(offset, c->frame.y);
        c->y[i] = -tw_vec3s_dot(offset, c->frame.x);
        variance += weights[i] * scale * (c->x[i] * c->x[i] + c->y[i] * c->y[i]);
    }
    c->twist_radius = TWIST_RADIUS_RATIO * tw_sqrt(variance);
    c->arm_b = centre;
    c->arm_a = tw_vec3s_sub(centre, offset_to_a);
}

// Adds one body's angular term to the upper triangle of K = J M^-1 J^T. Rows 0 to 2 are `normal`, and 3 to 5
// `friction`.
TW_INLINE void add_angular_response(tw_floats k[6][6], tw_mat3s frame, tw_vec3s arm,
                                    const symmetric_matrix *inverse_inertia)
{
    const tw_vec3s jacobian[6] = {
        frame.x, frame.y, tw_vec3s_cross(arm, frame.z), tw_vec3s_cross(arm, frame.x), tw_vec3s_cross(arm, frame.y),
        frame.z};
    TW_UNROLLED
    for (int i = 0; i < 6; i++) {
        tw_vec3s response = multiply_symmetric(inverse_inertia, jacobian[i]);
        TW_UNROLLED
        for (int j = 0; j < 6; j++)
            if (j >= i)
                k[i][j] += tw_vec3s_dot(response, jacobian[j]);
    }
}

TW_INLINE void set_effective_masses(constraint *c, tw_floats inverse_mass_sum)
{
    tw_floats k[6][6] = {[2][2] = inverse_mass_sum, [3][3] = inverse_mass_sum, [4][4] = inverse_mass_sum};
    add_angular_response(k, c->frame, c->arm_a, &c->inverse_inertia_a);
    add_angular_response(k, c->frame, c->arm_b, &c->inverse_inertia_b);
    symmetric_matrix normal_block = {k[0][0], k[1][1], k[2][2], k[0][1], k[0][2], k[1][2]};
    TW_UNROLLED
    for (int i = 0; i < POINTS; i++) {
        tw_vec3s response = multiply_symmetric(&normal_block, (tw_vec3s){c->x[i], c->y[i], tw_splat(1)});
        c->mass[i] = invert_or_zero(tw_max(get_separation_speed(c, i, response), inverse_mass_sum));
        TW_UNROLLED
        for (int j = 0; j < POINTS; j++)
            if (j > i)
                c->coupling[j * (j - 1) / 2 + i] = get_separation_speed(c, j, response);
    }
    c->friction_coupling =
        (tw_mat3s){{k[0][3], k[0][4], k[0][5]}, {k[1][3], k[1][4], k[1][5]}, {k[2][3], k[2][4], k[2][5]}};
    // One mass for both tangents makes friction oppose the slip exactly, as Coulomb's law requires.
    c->slide_mass = invert_or_zero(tw_max(k[3][3], k[4][4]) + tw_abs(k[3][4]));
    c->twist_mass = invert_or_zero(k[5][5]);
    c->twist_coupling_x = k[3][5];
    c->twist_coupling_y = k[4][5];
}

// Speculative contacts: a point may approach at the speed that closes its gap in this tick. Returns whether any point
// is an impact.
TW_INLINE bool set_targets(constraint *c, const point_lanes *points, const tw_floats old_impulses[POINTS],
                           tw_vec3s normal_velocity)
{
    const tw_floats zero = {};
    tw_floats slop = SLOP + VERTICAL_SLOP * c->frame.z.y * c->frame.z.y;
    tw_ints has_impact = {};
    c->approach_speed = zero;
    TW_UNROLLED
    for (int i = 0; i < POINTS; i++) {
        tw_floats correction = (-points->gap[i] - slop) * (float)TW_TICKS_PER_SECOND;
        tw_floats approach = tw_mask_lanes(points->gap[i] < TW_NO_GAP, -get_separation_speed(c, i, normal_velocity));
        tw_ints is_impact = (approach > MIN_IMPACT_SPEED) & (old_impulses[i] == 0);
        c->target[i] = tw_max(points->gap[i], zero) * -(float)TW_TICKS_PER_SECOND;
        c->split_target[i] = tw_min(tw_min(correction, correction * SEPARATION_FACTOR), tw_splat(MAX_SEPARATION_SPEED));
        c->split_impulse[i] = zero;
        c->impact_speed[i] = tw_mask_lanes(is_impact | (approach < 0), approach);
        c->approach_speed = tw_max(c->approach_speed, approach);
        has_impact |= is_impact;
    }
    return tw_any(has_impact);
}

TW_INLINE bool prepare_constraint(constraint *c, const tw_solver_job *job, const tw_manifold_batch *batch,
                                  uint32_t first_lane)
{
    static const tw_manifold empty = {
        .points = {{.gap = TW_NO_GAP}, {.gap = TW_NO_GAP}, {.gap = TW_NO_GAP}, {.gap = TW_NO_GAP}}};
    const void *manifolds[TW_LANES], *previous[TW_LANES], *bodies_a[TW_LANES], *bodies_b[TW_LANES];
    for (uint32_t lane = 0; lane < TW_LANES; lane++) {
        const tw_manifold *manifold =
            batch->manifolds[first_lane + lane] ? batch->manifolds[first_lane + lane] : &empty;
        manifolds[lane] = manifold;
        previous[lane] = manifold->previous ? manifold->previous : &empty;
        bodies_a[lane] = &job->solver_bodies[manifold->a];
        bodies_b[lane] = &job->solver_bodies[manifold->b];
    }
    tw_rows header = tw_gather_rows(manifolds, 0);
    point_lanes points = gather_points(manifolds);
    tw_floats old_impulses[POINTS];
    c->frame = make_frames(tw_rows_get_vec3s(&header, 0));
    match_old_impulses(c, &points, previous, old_impulses);
    set_anchors(c, &points, tw_rows_get_vec3s(&header, 3));

    // Each row is the inverse inertia, the square root of the friction, and the restitution.
    tw_rows row_a = tw_gather_rows(bodies_a, offsetof(tw_solver_body, inverse_inertia));
    tw_rows row_b = tw_gather_rows(bodies_b, offsetof(tw_solver_body, inverse_inertia));
    memcpy(&c->inverse_inertia_a, &row_a, sizeof c->inverse_inertia_a);
    memcpy(&c->inverse_inertia_b, &row_b, sizeof c->inverse_inertia_b);
    c->friction = tw_select(row_a.at[6] < 0, row_b.at[6], row_a.at[6]) * row_b.at[6];
    c->restitution = tw_max(row_a.at[7], row_b.at[7]);

    motion_lanes a = gather_motions(job->motions, batch->a + first_lane),
                 b = gather_motions(job->motions, batch->b + first_lane);
    set_effective_masses(c, a.inverse_mass + b.inverse_mass);
    return set_targets(c, &points, old_impulses, get_contact_velocity(c, &a, &b).normal);
}

[[gnu::noinline]] static void prepare_batches(const tw_solver_job *job, uint32_t first, uint32_t end)
{
    constraint *c = (constraint *)job->constraints + first * VECTORS_PER_BATCH;
    for (uint32_t batch = first; batch < end; batch++) {
        bool has_impact = false;
        for (uint32_t lane = 0; lane < TW_BATCH_SIZE; lane += TW_LANES)
            has_impact |= prepare_constraint(c++, job, &job->batches[batch], lane);
        job->has_impact[batch] = has_impact;
    }
}

TW_INLINE void store_impulses(const constraint *c, tw_manifold *const *manifolds)
{
    tw_manifold discarded;
    void *records[TW_LANES];
    const tw_floats *speed = c->impact_speed, *impulse = c->impulse;
    tw_floats is_impact =
        tw_mask_lanes(tw_max(tw_max(speed[0], speed[1]), tw_max(speed[2], speed[3])) > 0, tw_splat(1));
    for (int lane = 0; lane < TW_LANES; lane++) {
        tw_manifold *manifold = manifolds[lane] ? manifolds[lane] : &discarded;
        manifold->approach_speed = c->approach_speed[lane];
        manifold->is_impact = is_impact[lane];
        records[lane] = manifold;
    }
    tw_vec3s friction = tw_vec3s_add(tw_vec3s_scale(c->frame.x, c->friction_impulse.x),
                                     tw_vec3s_scale(c->frame.y, c->friction_impulse.y));
    tw_scatter_rows(records, offsetof(tw_manifold, impulses),
                    (tw_rows){{impulse[0], impulse[1], impulse[2], impulse[3], friction.x, friction.y, friction.z,
                               c->friction_impulse.z}});
}

// Converts impulses at the points to one in the coordinates of contact_velocity.normal.
TW_INLINE tw_vec3s combine_impulses(const constraint *c, const tw_floats impulses[POINTS])
{
    tw_vec3s sum = {c->x[0] * impulses[0], c->y[0] * impulses[0], impulses[0]};
    TW_UNROLLED
    for (int i = 1; i < POINTS; i++)
        sum = tw_vec3s_add(sum, (tw_vec3s){c->x[i] * impulses[i], c->y[i] * impulses[i], impulses[i]});
    return sum;
}

TW_INLINE tw_vec3s solve_points(const constraint *c, tw_vec3s normal_velocity, const tw_floats target[POINTS],
                                tw_floats impulse[POINTS], tw_floats *max_change)
{
    tw_floats change[POINTS];
    TW_UNROLLED
    for (int i = 0; i < POINTS; i++) {
        tw_floats error = target[i] - get_separation_speed(c, i, normal_velocity);
        TW_UNROLLED
        for (int j = 0; j < POINTS; j++)
            if (j < i)
                error -= c->coupling[i * (i - 1) / 2 + j] * change[j];
        change[i] = tw_max(error * c->mass[i], -impulse[i]);
        impulse[i] += change[i];
        *max_change = tw_max(*max_change, tw_abs(change[i]));
    }
    return combine_impulses(c, change);
}

TW_INLINE tw_vec3s solve_friction(constraint *c, tw_vec3s velocity, tw_floats *max_change)
{
    tw_vec3s old = c->friction_impulse;
    tw_floats limit = c->friction * sum_points(c->impulse);
    tw_floats x = old.x - velocity.x * c->slide_mass, y = old.y - velocity.y * c->slide_mass;
    tw_floats scale = tw_min(limit / tw_sqrt(x * x + y * y), tw_splat(1)); // 1 for 0 / 0
    x *= scale;
    y *= scale;
    tw_floats twist = velocity.z + c->twist_coupling_x * (x - old.x) + c->twist_coupling_y * (y - old.y);
    c->friction_impulse = (tw_vec3s){
        x, y, tw_clamp_lanes(old.z - twist * c->twist_mass, -limit * c->twist_radius, limit * c->twist_radius)};
    tw_vec3s change = tw_vec3s_sub(c->friction_impulse, old);
    *max_change = tw_max(*max_change, tw_max(tw_abs(change.x), tw_abs(change.y)));
    return change;
}

// A point is an impact only if it received an impulse: another contact may have stopped the body first. A separating
// point may bounce inwards, for the next tick to stop: holding it too would add energy (Moreau's form of Newton's law).
TW_INLINE void set_impact_targets(constraint *c, tw_solver_pass pass)
{
    TW_UNROLLED
    for (int i = 0; i < POINTS; i++) {
        tw_floats *speed = &c->impact_speed[i];
        if (pass == TW_PASS_TARGET_REST) {
            *speed = tw_mask_lanes((c->impulse[i] > 0) | (*speed < 0), *speed);
            c->target[i] = tw_mask_lanes(*speed <= 0, c->target[i]);
        } else {
            c->target[i] += c->restitution * *speed;
        }
    }
}

// One vector of manifolds during a pass.
typedef struct {
    constraint *constraint;
    const uint32_t *indices_a, *indices_b;
    motion_lanes a, b;
    contact_velocity velocity, impulse;
    tw_floats max_change;
} work_item;

TW_INLINE tw_vec3s solve_normals(work_item *item, tw_solver_pass pass)
{
    constraint *c = item->constraint;
    item->max_change = tw_splat(0);
    if (pass == TW_PASS_WARM_START)
        return combine_impulses(c, c->impulse);
    if (pass == TW_PASS_SEPARATE)
        return solve_points(c, item->velocity.normal, c->split_target, c->split_impulse, &item->max_change);
    if (pass == TW_PASS_FRICTION)
        return (tw_vec3s){};
    return solve_points(c, item->velocity.normal, c->target, c->impulse, &item->max_change);
}

TW_INLINE void apply_impulses(const work_item *item, tw_solver_motion *motions, bool has_friction)
{
    const constraint *c = item->constraint;
    const tw_vec3s *normal = &item->impulse.normal, *friction = &item->impulse.friction;
    tw_vec3s linear = tw_vec3s_scale(c->frame.z, normal->z);
    tw_vec3s angular = tw_vec3s_add(tw_vec3s_scale(c->frame.x, normal->x), tw_vec3s_scale(c->frame.y, normal->y));
    if (has_friction) {
        linear = tw_vec3s_add(
            linear, tw_vec3s_add(tw_vec3s_scale(c->frame.x, friction->x), tw_vec3s_scale(c->frame.y, friction->y)));
        angular = tw_vec3s_add(angular, tw_vec3s_scale(c->frame.z, friction->z));
    }
    motion_lanes a = item->a, b = item->b;
    a.linear = tw_vec3s_sub(a.linear, tw_vec3s_scale(linear, a.inverse_mass));
    b.linear = tw_vec3s_add(b.linear, tw_vec3s_scale(linear, b.inverse_mass));
    a.angular = tw_vec3s_sub(
        a.angular, multiply_symmetric(&c->inverse_inertia_a, tw_vec3s_add(tw_vec3s_cross(c->arm_a, linear), angular)));
    b.angular = tw_vec3s_add(
        b.angular, multiply_symmetric(&c->inverse_inertia_b, tw_vec3s_add(tw_vec3s_cross(c->arm_b, linear), angular)));
    scatter_motions(motions, item->indices_a, &a);
    scatter_motions(motions, item->indices_b, &b);
}

// Each loop body is one long dependency chain. Interleaving a few vectors lets the CPU overlap them.
TW_INLINE tw_floats solve_items(work_item *items, uint32_t count, tw_solver_motion *motions, tw_solver_pass pass)
{
    bool has_friction = pass != TW_PASS_SEPARATE && pass != TW_PASS_NORMALS;
    tw_floats residual = {};
    for (work_item *item = items; item < items + count; item++) {
        item->a = gather_motions(motions, item->indices_a);
        item->b = gather_motions(motions, item->indices_b);
        if (pass != TW_PASS_WARM_START)
            item->velocity = get_contact_velocity(item->constraint, &item->a, &item->b);
    }
    for (work_item *item = items; item < items + count; item++)
        item->impulse.normal = solve_normals(item, pass);
    for (work_item *item = items; has_friction && item < items + count; item++) {
        constraint *c = item->constraint;
        item->impulse.friction =
            pass == TW_PASS_WARM_START
                ? c->friction_impulse
                : solve_friction(c,
                                 tw_vec3s_add(item->velocity.friction,
                                              tw_vec3s_transform(c->friction_coupling, item->impulse.normal)),
                                 &item->max_change);
    }
    for (work_item *item = items; item < items + count; item++) {
        apply_impulses(item, motions, has_friction);
        residual = tw_max(item->max_change * (item->a.inverse_mass + item->b.inverse_mass), residual);
    }
    return residual;
}

TW_INLINE float solve_batches(const tw_solver_job *job, tw_solver_pass pass, uint32_t first, uint32_t end)
{
    tw_floats residuals = {};
    work_item items[INTERLEAVED_VECTORS];
    for (uint32_t next = first * VECTORS_PER_BATCH; next < end * VECTORS_PER_BATCH;) {
        uint32_t count = 0;
        for (; count < INTERLEAVED_VECTORS && next < end * VECTORS_PER_BATCH; next++) {
            uint32_t index = next / VECTORS_PER_BATCH, lane = next % VECTORS_PER_BATCH * TW_LANES;
            const tw_manifold_batch *batch = &job->batches[index];
            if (!batch->manifolds[lane] || (job->solves_only_impacts && !job->has_impact[index]))
                continue;
            items[count].constraint = (constraint *)job->constraints + next;
            items[count].indices_a = batch->a + lane;
            items[count++].indices_b = batch->b + lane;
        }
        if (pass == TW_PASS_TARGET_REST || pass == TW_PASS_TARGET_BOUNCE) {
            while (count)
                set_impact_targets(items[--count].constraint, pass);
        } else {
            residuals = tw_max(solve_items(items, count, job->motions, pass), residuals);
        }
    }
    float residual = 0;
    for (int lane = 0; lane < TW_LANES; lane++)
        residual = TW_MAX(residual, residuals[lane]);
    return residual;
}

// The passes that run in every tick get specialised loops.
float TW_KERNEL(tw_run_solver_pass)(const tw_solver_job *job, tw_solver_pass pass, uint32_t first, uint32_t end)
{
    switch (pass) {
    case TW_PASS_PREPARE:
        prepare_batches(job, first, end);
        return 0;
    case TW_PASS_STORE:
        for (uint32_t i = first * VECTORS_PER_BATCH; i < end * VECTORS_PER_BATCH; i++)
            store_impulses((const constraint *)job->constraints + i,
                           job->batches[i / VECTORS_PER_BATCH].manifolds + i % VECTORS_PER_BATCH * TW_LANES);
        return 0;
    case TW_PASS_WARM_START:
        return solve_batches(job, TW_PASS_WARM_START, first, end);
    case TW_PASS_SOLVE:
        return solve_batches(job, TW_PASS_SOLVE, first, end);
    case TW_PASS_SEPARATE:
        return solve_batches(job, TW_PASS_SEPARATE, first, end);
    default:
        return solve_batches(job, pass, first, end);
    }
}
