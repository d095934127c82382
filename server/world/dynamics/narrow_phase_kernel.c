// Manifolds for boxes, spheres and capsules, with one pair of solver bodies in each lane.
#include "core/simd_transpose.h"
#include "world/dynamics/narrow_phase.h"

typedef struct {
    tw_mat3s axes;
    tw_vec3s half, mass_offset;
    tw_floats radius;
} shape_lanes;

typedef struct {
    const uint16_t *candidates;
    uint32_t used_mask; // the lanes with a pair of their own. The others repeat the last pair
    shape_lanes a, b;
    tw_vec3s offset;  // from the centre of `a` to the centre of `b`
    tw_vec3s travel;  // of `b` relative to `a` in this tick
    tw_floats margin; // how much rotation and other contacts may also close the gap
} pair_lanes;

typedef struct {
    tw_vec3s position;
    tw_floats gap;
} point_lanes;

TW_INLINE shape_lanes load_shapes(const void *const bodies[TW_LANES], const tw_rows *position)
{
    tw_rows shape = tw_gather_rows(bodies, offsetof(tw_solver_body, rotation));
    return (shape_lanes){tw_quats_to_mat3s((tw_quats){shape.at[0], shape.at[1], shape.at[2], shape.at[3]}),
                         tw_rows_get_vec3s(&shape, 4), tw_rows_get_vec3s(position, 5), shape.at[7]};
}

TW_INLINE void load_pairs(pair_lanes *pairs, const tw_narrow_job *job, const tw_candidate_queue *queue, uint32_t first)
{
    uint32_t count = TW_MIN(queue->count - first, TW_LANES);
    const void *a[TW_LANES], *b[TW_LANES];
    pairs->candidates = queue->candidates + first;
    pairs->used_mask = (1u << count) - 1;
    for (uint32_t lane = 0; lane < TW_LANES; lane++) {
        const tw_candidate *candidate = &job->candidates[pairs->candidates[TW_MIN(lane, count - 1)]];
        a[lane] = &job->solver_bodies->rows.items[candidate->a];
        b[lane] = &job->solver_bodies->rows.items[candidate->b];
    }
    tw_rows from = tw_gather_rows(a, 0), to = tw_gather_rows(b, 0);
    pairs->offset = (tw_vec3s){(to.at[0] - from.at[0]) + (to.at[1] - from.at[1]), to.at[4] - from.at[4],
                               (to.at[2] - from.at[2]) + (to.at[3] - from.at[3])};
    pairs->a = load_shapes(a, &from);
    pairs->b = load_shapes(b, &to);

    tw_rows motion_a = tw_gather_rows(a, offsetof(tw_solver_body, motion));
    tw_rows motion_b = tw_gather_rows(b, offsetof(tw_solver_body, motion));
    tw_vec3s angular_a = tw_rows_get_vec3s(&motion_a, 3),
             angular = tw_vec3s_sub(tw_rows_get_vec3s(&motion_b, 3), angular_a);
    tw_vec3s arm = tw_vec3s_sub(tw_vec3s_add(pairs->offset, pairs->b.mass_offset), pairs->a.mass_offset);
    tw_vec3s velocity_a = tw_vec3s_add(tw_rows_get_vec3s(&motion_a, 0), tw_vec3s_cross(angular_a, arm));
    pairs->travel =
        tw_vec3s_scale(tw_vec3s_sub(tw_rows_get_vec3s(&motion_b, 0), velocity_a), tw_splat(TW_TICK_SECONDS));
    tw_floats size =
        tw_sqrt(tw_vec3s_dot(pairs->b.half, pairs->b.half) + tw_vec3s_dot(pairs->b.mass_offset, pairs->b.mass_offset));
    pairs->margin = tw_min(size * 0.5f, tw_splat(TW_CONTACT_MARGIN)) +
                    tw_min(tw_sqrt(tw_vec3s_dot(angular, angular)) * TW_TICK_SECONDS, tw_splat(1)) * size;
}

TW_INLINE void route_to_convex(tw_narrow_job *job, const pair_lanes *pairs, int lane, bool needs_sweep)
{
    tw_candidate_queue *queue = &job->routes[TW_ROUTE_CONVEX];
    tw_candidate *candidate = &job->candidates[pairs->candidates[lane]];
    candidate->travel = (tw_vec3){pairs->travel.x[lane], pairs->travel.y[lane], pairs->travel.z[lane]};
    candidate->margin = pairs->margin[lane];
    candidate->needs_sweep = needs_sweep;
    queue->candidates[queue->count++] = pairs->candidates[lane];
}

// Adds a manifold for each lane in `mask`, and appends its candidate to `queue`. The points are relative to the centre
// of `b`, which has moved relative to `a` by `shift`.
TW_INLINE void emit_manifolds(tw_narrow_job *job, const pair_lanes *pairs, uint32_t mask, tw_vec3s normal,
                              tw_vec3s shift, const point_lanes points[TW_MANIFOLD_POINTS], tw_candidate_queue *queue)
{
    tw_manifold discarded, *next = job->manifolds->items + job->manifolds->count;
    void *manifolds[TW_LANES];
    for (int lane = 0; lane < TW_LANES; lane++)
        manifolds[lane] = &discarded;
    for (uint32_t bits = mask & pairs->used_mask; bits; bits &= bits - 1) {
        int lane = __builtin_ctz(bits);
        const tw_candidate *candidate = &job->candidates[pairs->candidates[lane]];
        next->previous = candidate->previous;
        next->a = candidate->a;
        next->b = candidate->b;
        next->part_key = next->simplex_cache = 0;
        candidate->pair->manifold_count = 1;
        queue->candidates[queue->count++] = pairs->candidates[lane];
        manifolds[lane] = next++;
    }
    job->manifolds->count = (uint32_t)(next - job->manifolds->items);
    tw_vec3s to_a =
        tw_vec3s_sub(pairs->a.mass_offset, tw_vec3s_add(tw_vec3s_add(pairs->offset, shift), pairs->b.mass_offset));
    tw_scatter_rows(manifolds, 0, (tw_rows){{normal.x, normal.y, normal.z, to_a.x, to_a.y, to_a.z}});
    TW_UNROLLED
    for (size_t i = 0; i < TW_MANIFOLD_POINTS; i += 2) {
        tw_vec3s p = tw_vec3s_sub(points[i].position, pairs->b.mass_offset);
        tw_vec3s q = tw_vec3s_sub(points[i + 1].position, pairs->b.mass_offset);
        tw_scatter_rows(manifolds, offsetof(tw_manifold, points) + i * sizeof(tw_contact_point),
                        (tw_rows){{p.x, p.y, p.z, points[i].gap, q.x, q.y, q.z, points[i + 1].gap}});
    }
}

// `value`, negated where `sign` is negative.
TW_INLINE tw_floats multiply_by_sign(tw_floats value, tw_floats sign)
{
    return (tw_floats)((tw_ints)value ^ ((tw_ints)sign & INT32_MIN));
}

// Large, but finite, for zero.
TW_INLINE tw_floats get_reciprocal(tw_floats value)
{
    return 1 / tw_select(tw_abs(value) > 1e-12f, value, tw_splat(1e-12f));
}

// Narrows the range [from, to] of t to where start + t / inverse_step lies in [min, max].
TW_INLINE void clip_range(tw_floats *from, tw_floats *to, tw_floats start, tw_floats inverse_step, tw_floats min,
                          tw_floats max)
{
    tw_floats at_min = (min - start) * inverse_step, at_max = (max - start) * inverse_step;
    *from = tw_max(*from, tw_min(at_min, at_max));
    *to = tw_min(*to, tw_max(at_min, at_max));
}

// The axes of `b`, in those of `a`.
TW_INLINE tw_mat3s get_relative_axes(const pair_lanes *pairs)
{
    return (tw_mat3s){tw_vec3s_inverse_transform(pairs->a.axes, pairs->b.axes.x),
                      tw_vec3s_inverse_transform(pairs->a.axes, pairs->b.axes.y),
                      tw_vec3s_inverse_transform(pairs->a.axes, pairs->b.axes.z)};
}

// Box against box, without branches. The normal is the best of the 15 separating axes. The points are the corners of
// the overlap of the two facing faces when projected along it, so crossed edges also get a full manifold.

constexpr int CORNER_COUNT = 12;        // where four edges enter and leave a rectangle, and its own corners
constexpr float AXIS_TOLERANCE = 1e-4f; // m: a later axis must be this much better, so that rounding does not decide

typedef struct {
    tw_vec3s normal;
    tw_floats gap;
} axis_lanes;

TW_INLINE void select_axis(axis_lanes *best, tw_vec3s normal, tw_floats gap, tw_ints is_better)
{
    best->normal = tw_vec3s_select(is_better, normal, best->normal);
    best->gap = tw_select(is_better, gap, best->gap);
}

// In the axes of `a`. `r` is the rotation by rows, `t` the offset, and `a` and `b` the half extents.
TW_INLINE tw_vec3s find_box_normal(tw_mat3s rotation, tw_vec3s offset, tw_vec3s half_a, tw_vec3s half_b)
{
    const tw_floats zero = {}, one = tw_splat(1);
    const tw_vec3s axes_a[3] = {{one, zero, zero}, {zero, one, zero}, {zero, zero, one}};
    const tw_vec3s axes[3] = {rotation.x, rotation.y, rotation.z};
    const tw_floats r[3][3] = {
        {axes[0].x, axes[1].x, axes[2].x}, {axes[0].y, axes[1].y, axes[2].y}, {axes[0].z, axes[1].z, axes[2].z}};
    const tw_floats t[3] = {offset.x, offset.y, offset.z};
    const tw_floats a[3] = {half_a.x, half_a.y, half_a.z}, b[3] = {half_b.x, half_b.y, half_b.z};
    axis_lanes best = {axes_a[1], tw_splat(-INFINITY)}, edge = best;
    TW_UNROLLED
    for (int i = 0; i < 3; i++) {
        tw_floats gap = tw_abs(t[i]) - a[i] - tw_vec3s_dot(tw_vec3s_abs((tw_vec3s){r[i][0], r[i][1], r[i][2]}), half_b);
        select_axis(&best, axes_a[i], gap, gap > best.gap);
    }
    TW_UNROLLED
    for (int j = 0; j < 3; j++) {
        tw_floats gap = tw_abs(tw_vec3s_dot(offset, axes[j])) - b[j] - tw_vec3s_dot(tw_vec3s_abs(axes[j]), half_a);
        select_axis(&best, axes[j], gap, gap > best.gap + AXIS_TOLERANCE);
    }
    TW_UNROLLED
    for (int k = 0; k < 9; k++) {
        int i = k / 3, i1 = (i + 1) % 3, i2 = (i + 2) % 3, j = k % 3, j1 = (j + 1) % 3, j2 = (j + 2) % 3;
        tw_floats squared_length = r[i1][j] * r[i1][j] + r[i2][j] * r[i2][j], cross[3];
        tw_floats radii =
            a[i1] * tw_abs(r[i2][j]) + a[i2] * tw_abs(r[i1][j]) + b[j1] * tw_abs(r[i][j2]) + b[j2] * tw_abs(r[i][j1]);
        tw_floats gap = (tw_abs(t[i2] * r[i1][j] - t[i1] * r[i2][j]) - radii) / tw_sqrt(squared_length);
        cross[i] = zero;
        cross[i1] = -r[i2][j];
        cross[i2] = r[i1][j];
        select_axis(&edge, (tw_vec3s){cross[0], cross[1], cross[2]}, gap, (gap > edge.gap) & (squared_length > 1e-5f));
    }
    select_axis(&best, tw_vec3s_scale(edge.normal, 1 / tw_sqrt(tw_vec3s_dot(edge.normal, edge.normal))), edge.gap,
                edge.gap > best.gap + AXIS_TOLERANCE);
    return tw_vec3s_scale(best.normal, multiply_by_sign(one, tw_vec3s_dot(best.normal, offset)));
}

// A cyclic permutation of three axes.
typedef struct {
    tw_ints is_x_last, is_y_last;
} permutation;

TW_INLINE permutation order_largest_last(tw_vec3s v)
{
    v = tw_vec3s_abs(v);
    tw_ints is_x_last = v.x > tw_max(v.y, v.z);
    return (permutation){is_x_last, ~is_x_last & (v.y > v.z)};
}

TW_INLINE tw_vec3s select_last(permutation order, tw_vec3s if_x, tw_vec3s if_y, tw_vec3s if_z)
{
    return tw_vec3s_select(order.is_x_last, if_x, tw_vec3s_select(order.is_y_last, if_y, if_z));
}

TW_INLINE tw_vec3s permute_vector(permutation order, tw_vec3s v)
{
    return select_last(order, (tw_vec3s){v.y, v.z, v.x}, (tw_vec3s){v.z, v.x, v.y}, v);
}

TW_INLINE tw_mat3s permute_columns(permutation order, tw_mat3s m)
{
    return (tw_mat3s){select_last(order, m.y, m.z, m.x), select_last(order, m.z, m.x, m.y),
                      select_last(order, m.x, m.y, m.z)};
}

// The two faces, projected along the normal. In each vector, x and y lie on the face of `a`, and z is the gap there.
typedef struct {
    tw_floats min_x, max_x, min_y, max_y; // the face of `a`
    tw_vec3s centre, half_edges[2];       // the face of `b`
    tw_floats height;                     // of the face of `a`, relative to the centre of `b`
} face_pair;

TW_INLINE tw_vec3s project_to_face(tw_vec3s normal, tw_floats inverse_normal_z, tw_vec3s v)
{
    tw_floats gap = v.z * inverse_normal_z;
    return (tw_vec3s){v.x - normal.x * gap, v.y - normal.y * gap, gap};
}

// The axes of `a` are permuted so that its face is perpendicular to z.
TW_INLINE face_pair find_faces(tw_vec3s normal, tw_mat3s rotation, tw_vec3s offset, tw_vec3s half_a, tw_vec3s half_b)
{
    tw_mat3s edges = {tw_vec3s_scale(rotation.x, half_b.x), tw_vec3s_scale(rotation.y, half_b.y),
                      tw_vec3s_scale(rotation.z, half_b.z)};
    edges = permute_columns(order_largest_last(tw_vec3s_inverse_transform(rotation, normal)), edges);
    tw_floats height = multiply_by_sign(half_a.z, normal.z) - offset.z, inverse_z = 1 / normal.z;
    tw_vec3s centre = tw_vec3s_scale(edges.z, multiply_by_sign(tw_splat(-1), tw_vec3s_dot(edges.z, normal)));
    centre.z -= height;
    tw_floats x = tw_max(half_a.x - TW_SEAM_TOLERANCE, half_a.x * 0.9f),
              y = tw_max(half_a.y - TW_SEAM_TOLERANCE, half_a.y * 0.9f);
    return (face_pair){-x - offset.x,
                       x - offset.x,
                       -y - offset.y,
                       y - offset.y,
                       project_to_face(normal, inverse_z, centre),
                       {project_to_face(normal, inverse_z, edges.x), project_to_face(normal, inverse_z, edges.y)},
                       height};
}

// A corner that does not exist, or whose gap is above `max_gap`, gets NaN for its x and so loses every comparison.
TW_INLINE void find_corners(const face_pair *faces, tw_floats max_gap, tw_vec3s corners[CORNER_COUNT])
{
    const tw_vec3s *edges = faces->half_edges;
    tw_floats inverse_area = get_reciprocal(edges[0].x * edges[1].y - edges[0].y * edges[1].x);
    TW_UNROLLED
    for (int i = 0; i < 4; i++) {
        tw_vec3s along = edges[i / 2], across = edges[1 - i / 2];
        tw_vec3s midpoint = i % 2 ? tw_vec3s_add(faces->centre, across) : tw_vec3s_sub(faces->centre, across);
        tw_floats from = tw_splat(-1), to = tw_splat(1);
        clip_range(&from, &to, midpoint.x, get_reciprocal(along.x), faces->min_x, faces->max_x);
        clip_range(&from, &to, midpoint.y, get_reciprocal(along.y), faces->min_y, faces->max_y);
        TW_UNROLLED
        for (int end = 0; end < 2; end++) {
            tw_vec3s corner = tw_vec3s_add(midpoint, tw_vec3s_scale(along, end ? to : from));
            corner.x = tw_select((from <= to) & (corner.z <= max_gap), corner.x, tw_splat(NAN));
            corners[2 * i + end] = corner;
        }

        tw_floats x = i % 2 ? faces->max_x : faces->min_x, y = i / 2 ? faces->max_y : faces->min_y;
        tw_floats dx = x - faces->centre.x, dy = y - faces->centre.y;
        tw_floats u = (dx * edges[1].y - dy * edges[1].x) * inverse_area,
                  v = (dy * edges[0].x - dx * edges[0].y) * inverse_area;
        tw_floats gap = faces->centre.z + u * edges[0].z + v * edges[1].z;
        tw_ints exists = (tw_max(tw_abs(u), tw_abs(v)) <= 1) & (gap <= max_gap);
        corners[8 + i] = (tw_vec3s){tw_select(exists, x, tw_splat(NAN)), y, gap};
    }
}

TW_INLINE void select_corner(tw_vec3s *best, tw_floats *best_score, tw_vec3s corner, tw_floats score)
{
    *best = tw_vec3s_select(score > *best_score, corner, *best);
    *best_score = tw_max(score, *best_score);
}

// As reduce_points in manifold.c.
TW_INLINE void reduce_corners(const tw_vec3s corners[CORNER_COUNT], tw_vec3s kept[TW_MANIFOLD_POINTS])
{
    tw_vec3s first = {.z = tw_splat(TW_NO_GAP)};
    tw_floats max_depth = tw_splat(-INFINITY), max_squared_distance = tw_splat(1e-10f);
    TW_UNROLLED
    for (int i = 0; i < CORNER_COUNT; i++)
        select_corner(&first, &max_depth, corners[i],
                      corners[i].x * TW_TIE_SLOPE_U + corners[i].y * TW_TIE_SLOPE_V - corners[i].z);
    tw_vec3s second = {first.x, first.y, tw_splat(TW_NO_GAP)}, left = second, right = second;
    TW_UNROLLED
    for (int i = 0; i < CORNER_COUNT; i++) {
        tw_floats dx = corners[i].x - first.x, dy = corners[i].y - first.y;
        select_corner(&second, &max_squared_distance, corners[i], dx * dx + dy * dy);
    }
    tw_floats left_area = 1e-3f * max_squared_distance, right_area = left_area;
    TW_UNROLLED
    for (int i = 0; i < CORNER_COUNT; i++) {
        tw_floats area =
            (corners[i].y - first.y) * (second.x - first.x) - (corners[i].x - first.x) * (second.y - first.y);
        select_corner(&left, &left_area, corners[i], area);
        select_corner(&right, &right_area, corners[i], -area);
    }
    kept[0] = first;
    kept[1] = second;
    kept[2] = left;
    kept[3] = right;
}

static inline void collide_boxes(tw_narrow_job *job, const pair_lanes *pairs, tw_candidate_queue *queue)
{
    tw_mat3s rotation = get_relative_axes(pairs);
    tw_vec3s offset = tw_vec3s_inverse_transform(pairs->a.axes, pairs->offset);
    tw_vec3s normal = find_box_normal(rotation, offset, pairs->a.half, pairs->b.half);
    tw_vec3s world_normal = tw_vec3s_transform(pairs->a.axes, normal);

    permutation order = order_largest_last(normal);
    normal = permute_vector(order, normal);
    rotation = (tw_mat3s){permute_vector(order, rotation.x), permute_vector(order, rotation.y),
                          permute_vector(order, rotation.z)};
    face_pair faces = find_faces(normal, rotation, permute_vector(order, offset), permute_vector(order, pairs->a.half),
                                 pairs->b.half);
    tw_vec3s corners[CORNER_COUNT], kept[TW_MANIFOLD_POINTS];
    find_corners(&faces, pairs->margin + tw_max(-tw_vec3s_dot(pairs->travel, world_normal), tw_splat(0)), corners);
    reduce_corners(corners, kept);

    tw_mat3s axes = permute_columns(order, pairs->a.axes);
    point_lanes points[TW_MANIFOLD_POINTS];
    TW_UNROLLED
    for (int i = 0; i < TW_MANIFOLD_POINTS; i++) {
        tw_vec3s on_a = {kept[i].x, kept[i].y, faces.height};
        tw_vec3s to_b = tw_vec3s_scale(normal, tw_select(kept[i].z < TW_NO_GAP, kept[i].z, kept[0].z));
        points[i] = (point_lanes){tw_vec3s_transform(axes, tw_vec3s_add(on_a, to_b)), kept[i].z};
    }
    emit_manifolds(job, pairs, tw_mask_bits(kept[0].z < TW_NO_GAP), world_normal, (tw_vec3s){}, points, queue);
}

// A sphere or a capsule against a box, a sphere or a capsule. Without their radii, the first is a segment, which may
// have zero length, and the second is a box, which may have zero thickness. So one routine serves all five pairs.

constexpr int BISECTION_STEPS = 10;
constexpr int MAX_SWEEP_STEPS = 16;
constexpr float SWEEP_TOLERANCE = 1e-3f; // of the sum of the radii

// In the box's frame.
typedef struct {
    tw_vec3s half, centre, axis; // the segment runs from centre - axis to centre + axis
    bool has_length;             // in any lane
} segment_and_box;

// From the closest point of the box to the segment's point at `t`, which runs from -1 to 1.
TW_INLINE tw_vec3s get_offset_from_box(const segment_and_box *shapes, tw_floats t)
{
    tw_vec3s p = tw_vec3s_add(shapes->centre, tw_vec3s_scale(shapes->axis, t)), half = shapes->half;
    return (tw_vec3s){p.x - tw_clamp_lanes(p.x, -half.x, half.x), p.y - tw_clamp_lanes(p.y, -half.y, half.y),
                      p.z - tw_clamp_lanes(p.z, -half.z, half.z)};
}

// The squared distance is convex in t and its derivative is piecewise linear, so this bisects and then interpolates.
TW_INLINE tw_floats find_closest_parameter(const segment_and_box *shapes)
{
    if (!shapes->has_length)
        return tw_splat(-1); // what the search gives for a sphere
    tw_floats min = tw_splat(-1), width = tw_splat(2);
    for (int i = 0; i < BISECTION_STEPS; i++) {
        width *= 0.5f;
        min = tw_select(tw_vec3s_dot(get_offset_from_box(shapes, min + width), shapes->axis) < 0, min + width, min);
    }
    tw_floats at_min = tw_vec3s_dot(get_offset_from_box(shapes, min), shapes->axis);
    tw_floats at_max = tw_vec3s_dot(get_offset_from_box(shapes, min + width), shapes->axis);
    return min + width * tw_select(at_max < 0, tw_splat(1), tw_mask_lanes(at_min < 0, at_min / (at_min - at_max)));
}

typedef struct {
    tw_floats t, distance, fraction; // `fraction` is of the travel
    tw_vec3s normal;                 // out of the box
} sweep_lanes;

// Conservative advancement, as in tw_convex_sweep: moves the segment until it touches, or cannot.
TW_INLINE sweep_lanes sweep_segment(segment_and_box *shapes, tw_vec3s travel, tw_floats radii)
{
    sweep_lanes sweep = {};
    tw_vec3s start = shapes->centre;
    for (int step = 0;; step++) {
        sweep.t = find_closest_parameter(shapes);
        tw_vec3s offset = get_offset_from_box(shapes, sweep.t);
        sweep.distance = tw_sqrt(tw_vec3s_dot(offset, offset));
        sweep.normal = tw_vec3s_scale(offset, get_reciprocal(sweep.distance));
        tw_floats gap = sweep.distance - radii, approach = -tw_vec3s_dot(travel, sweep.normal);
        tw_ints advances = (gap > SWEEP_TOLERANCE * radii) & (gap < approach * (1 - sweep.fraction));
        if (step == MAX_SWEEP_STEPS || !tw_any(advances))
            return sweep;
        sweep.fraction += tw_mask_lanes(advances, gap / approach);
        shapes->centre =
            tw_vec3s_select(advances, tw_vec3s_add(start, tw_vec3s_scale(travel, sweep.fraction)), shapes->centre);
    }
}

// The range of t that lies over the closest face, or beside the closest edge.
TW_INLINE void clip_segment(const segment_and_box *shapes, const sweep_lanes *sweep, tw_floats ends[2])
{
    const tw_floats centre[3] = {shapes->centre.x, shapes->centre.y, shapes->centre.z};
    const tw_floats axis[3] = {shapes->axis.x, shapes->axis.y, shapes->axis.z};
    const tw_floats half[3] = {shapes->half.x, shapes->half.y, shapes->half.z};
    const tw_floats normal[3] = {sweep->normal.x, sweep->normal.y, sweep->normal.z};
    tw_floats from = tw_splat(-1), to = tw_splat(1);
    TW_UNROLLED
    for (int i = 0; i < 3; i++) {
        tw_floats bound = tw_select((half[i] > 0) & (tw_abs(normal[i]) < 0.3f), half[i], tw_splat(1e9f));
        clip_range(&from, &to, centre[i], get_reciprocal(axis[i]), -bound, bound);
    }
    ends[0] = tw_select(from <= to, from, sweep->t);
    ends[1] = tw_select(from <= to, to, sweep->t);
}

TW_INLINE tw_vec3s get_core_extents(const shape_lanes *shape)
{
    return tw_vec3s_sub(shape->half, (tw_vec3s){shape->radius, shape->radius, shape->radius});
}

static inline void collide_round_shapes(tw_narrow_job *job, const pair_lanes *pairs, tw_candidate_queue *queue)
{
    const shape_lanes *a = &pairs->a, *b = &pairs->b;
    tw_ints is_b_round = b->radius > 0; // then it is the segment
    tw_floats sign = tw_select(is_b_round, tw_splat(1), tw_splat(-1)), radii = a->radius + b->radius;
    tw_mat3s axes = {tw_vec3s_select(is_b_round, a->axes.x, b->axes.x),
                     tw_vec3s_select(is_b_round, a->axes.y, b->axes.y),
                     tw_vec3s_select(is_b_round, a->axes.z, b->axes.z)};
    tw_floats length = tw_select(is_b_round, get_core_extents(b).y, get_core_extents(a).y);
    segment_and_box shapes = {
        tw_vec3s_select(is_b_round, get_core_extents(a), get_core_extents(b)),
        tw_vec3s_inverse_transform(axes, tw_vec3s_scale(pairs->offset, sign)),
        tw_vec3s_inverse_transform(axes, tw_vec3s_scale(tw_vec3s_select(is_b_round, b->axes.y, a->axes.y), length)),
        tw_any(length > 0)};
    tw_vec3s travel = tw_vec3s_inverse_transform(axes, tw_vec3s_scale(pairs->travel, sign));
    sweep_lanes sweep = sweep_segment(&shapes, travel, radii);

    tw_floats approach = -tw_vec3s_dot(travel, sweep.normal), max_gap = pairs->margin + tw_max(approach, tw_splat(0));
    tw_floats t[3] = {sweep.t};
    clip_segment(&shapes, &sweep, t + 1);
    point_lanes points[TW_MANIFOLD_POINTS];
    TW_UNROLLED
    for (int i = 0; i < 3; i++) {
        tw_vec3s offset = get_offset_from_box(&shapes, t[i]), along = tw_vec3s_scale(shapes.axis, t[i]);
        tw_floats gap = tw_sqrt(tw_vec3s_dot(offset, offset)) - radii + approach * sweep.fraction;
        tw_vec3s on_segment = tw_vec3s_sub(along, tw_vec3s_scale(sweep.normal, b->radius));
        tw_vec3s on_box = tw_vec3s_sub(tw_vec3s_add(shapes.centre, along), offset);
        tw_ints is_used = i ? (gap <= max_gap) & (tw_abs(t[i] - sweep.t) * length > 0.01f * radii) : gap <= max_gap;
        points[i] = (point_lanes){tw_vec3s_transform(axes, tw_vec3s_select(is_b_round, on_segment, on_box)),
                                  tw_select(is_used, gap, tw_splat(TW_NO_GAP))};
    }
    points[3] = (point_lanes){points[0].position, tw_splat(TW_NO_GAP)};

    tw_ints is_deep = sweep.distance < 0.02f * radii; // the cores (nearly) intersect, and give no normal
    for (uint32_t bits = tw_mask_bits(is_deep) & pairs->used_mask; bits; bits &= bits - 1)
        route_to_convex(job, pairs, __builtin_ctz(bits), true);
    emit_manifolds(job, pairs, tw_mask_bits(~is_deep & (points[0].gap < TW_NO_GAP)),
                   tw_vec3s_transform(axes, tw_vec3s_scale(sweep.normal, sign)),
                   tw_vec3s_scale(pairs->travel, sweep.fraction), points, queue);
}

// Routing.

// Whether two boxes come within the margin along each axis of `shape`. False for NaN.
TW_INLINE tw_ints may_overlap(const pair_lanes *pairs, const shape_lanes *shape, tw_vec3s other_half)
{
    tw_vec3s offset = tw_vec3s_abs(tw_vec3s_inverse_transform(shape->axes, pairs->offset));
    tw_vec3s travel = tw_vec3s_abs(tw_vec3s_inverse_transform(shape->axes, pairs->travel));
    tw_vec3s gap = tw_vec3s_sub(offset, tw_vec3s_add(tw_vec3s_add(shape->half, other_half), travel));
    return (gap.x <= pairs->margin) & (gap.y <= pairs->margin) & (gap.z <= pairs->margin);
}

TW_INLINE tw_floats get_min_component(tw_vec3s v)
{
    return tw_min(tw_min(v.x, v.y), v.z);
}

// Flat faces need a sweep only if they travel a large part of their size in the tick. On a curved surface the normal
// changes much sooner.
TW_INLINE tw_ints needs_sweep(const pair_lanes *pairs)
{
    tw_floats thickness = get_min_component(pairs->a.half) + get_min_component(pairs->b.half);
    tw_floats squared_size = tw_min(thickness * thickness, 4 * tw_vec3s_dot(pairs->b.half, pairs->b.half));
    tw_ints is_curved = pairs->a.radius + pairs->b.radius > 0;
    return 16 * tw_vec3s_dot(pairs->travel, pairs->travel) >
           tw_select(is_curved, pairs->margin * pairs->margin, squared_size);
}

static inline void route_pairs(tw_narrow_job *job, const pair_lanes *pairs, tw_candidate_queue *)
{
    const tw_solver_body_tag *tags = job->solver_bodies->tags.items;
    tw_mat3s axes = get_relative_axes(pairs);
    axes = (tw_mat3s){tw_vec3s_abs(axes.x), tw_vec3s_abs(axes.y), tw_vec3s_abs(axes.z)};
    tw_ints is_near = may_overlap(pairs, &pairs->a, tw_vec3s_transform(axes, pairs->b.half)) &
                      may_overlap(pairs, &pairs->b, tw_vec3s_inverse_transform(axes, pairs->a.half));
    uint32_t sweep_mask = tw_mask_bits(needs_sweep(pairs));
    for (uint32_t bits = tw_mask_bits(is_near) & pairs->used_mask; bits; bits &= bits - 1) {
        int lane = __builtin_ctz(bits);
        const tw_candidate *candidate = &job->candidates[pairs->candidates[lane]];
        uint32_t shapes = 1u << tags[candidate->a].shape | 1u << tags[candidate->b].shape;
        bool are_boxes = shapes == 1u << TW_SHAPE_BOX;
        if (shapes & 1u << TW_SHAPE_MESH || (are_boxes && sweep_mask >> lane & 1)) {
            route_to_convex(job, pairs, lane, sweep_mask >> lane & 1);
            continue;
        }
        tw_candidate_queue *queue = &job->routes[are_boxes ? TW_ROUTE_BOXES : TW_ROUTE_ROUND];
        queue->candidates[queue->count++] = pairs->candidates[lane];
    }
}

// Empties `queue` through `process`, which may refill it.
TW_INLINE void process_queue(tw_narrow_job *job, tw_candidate_queue *queue,
                             void (*process)(tw_narrow_job *, const pair_lanes *, tw_candidate_queue *))
{
    tw_candidate_queue input = *queue;
    queue->count = 0;
    for (uint32_t first = 0; first < input.count; first += TW_LANES) {
        pair_lanes pairs;
        load_pairs(&pairs, job, &input, first);
        process(job, &pairs, queue);
    }
}

void TW_KERNEL(tw_collide_primitives)(tw_narrow_job *job)
{
    process_queue(job, &job->unrouted, route_pairs);
    process_queue(job, &job->routes[TW_ROUTE_BOXES], collide_boxes);
    process_queue(job, &job->routes[TW_ROUTE_ROUND], collide_round_shapes);
}
