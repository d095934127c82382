#include "world/dynamics/manifold.h"

constexpr int MAX_CLIPPED_POINTS = 2 * TW_MAX_PART_VERTICES + 1;
constexpr int MAX_POLYGON_VERTICES = MAX_CLIPPED_POINTS - 1;
constexpr int MAX_PLANE_POINTS = 4 * TW_MAX_PART_VERTICES;
constexpr uint32_t ALL_PARTS_KEY = UINT32_MAX;
constexpr float COPLANAR_SLOPE = 1e-3f; // a vertex this close to a triangle's plane is part of the same face
constexpr float MIN_FACE_COSINE = 0.2f; // with the normal: a face that is more nearly edge-on is not clipped

// Columns: two tangents and the unit vector `normal`, right-handed (Duff and others, 2017).
static inline tw_mat3 make_frame(tw_vec3 normal)
{
    float sign = normal.z < 0 ? -1.0f : 1.0f, a = -1 / (sign + normal.z), b = normal.x * normal.y * a;
    return (tw_mat3){{1 + sign * normal.x * normal.x * a, sign * b, -sign * normal.x},
                     {b, sign + normal.y * normal.y * a, -normal.y},
                     normal};
}

static const tw_manifold *find_previous(const tw_candidate *candidate, uint32_t part_key)
{
    for (uint32_t i = 0; i < candidate->previous_count && candidate->previous[i].part_key <= part_key; i++)
        if (candidate->previous[i].part_key == part_key)
            return &candidate->previous[i];
    return nullptr;
}

// Keeps the deepest point, the furthest from it, and the furthest on each side of the line between those two.
static void reduce_points(tw_vec3 normal, const tw_contact_point *points, uint32_t count,
                          tw_contact_point kept[TW_MANIFOLD_POINTS])
{
    tw_mat3 frame = make_frame(normal);
    tw_vec3 slope = tw_add_scaled(tw_scale(frame.x, TW_TIE_SLOPE_U), frame.y, TW_TIE_SLOPE_V);
    uint32_t deepest = 0;
    float min_score = INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        float score = points[i].gap + tw_dot(points[i].position, slope);
        deepest = score < min_score ? i : deepest;
        min_score = TW_MIN(score, min_score);
    }
    tw_contact_point first = points[deepest];
    tw_contact_point unused = {first.position, TW_NO_GAP}, second = unused, left = unused, right = unused;
    float max_squared_distance = 1e-10f;
    for (uint32_t i = 0; i < count; i++) {
        tw_vec3 tangent = tw_cross(normal, tw_sub(points[i].position, first.position));
        if (tw_dot(tangent, tangent) > max_squared_distance) {
            max_squared_distance = tw_dot(tangent, tangent);
            second = points[i];
        }
    }
    tw_vec3 side = tw_cross(normal, tw_sub(second.position, first.position));
    float max_area = 1e-3f * max_squared_distance, min_area = -max_area;
    for (uint32_t i = 0; i < count; i++) {
        float area = tw_dot(side, tw_sub(points[i].position, first.position));
        left = area > max_area ? points[i] : left;
        right = area < min_area ? points[i] : right;
        max_area = TW_MAX(max_area, area);
        min_area = TW_MIN(min_area, area);
    }
    kept[0] = first;
    kept[1] = second;
    kept[2] = left;
    kept[3] = right;
}

// Appends a manifold of at least one point. The caller sets `offset_to_a` and `simplex_cache` if they are not zero.
static tw_manifold *add_manifold(tw_manifold_array *manifolds, const tw_candidate *candidate, uint32_t part_key,
                                 tw_vec3 normal, const tw_contact_point *points, uint32_t count)
{
    TW_RESERVE(*manifolds, manifolds->count + 1);
    tw_manifold *manifold = &manifolds->items[manifolds->count++];
    manifold->normal = normal;
    manifold->offset_to_a = (tw_vec3){};
    manifold->a = candidate->a;
    manifold->b = candidate->b;
    manifold->part_key = part_key;
    manifold->simplex_cache = 0;
    manifold->previous = find_previous(candidate, part_key);
    reduce_points(normal, points, count, manifold->points); // the solver writes the other fields
    candidate->pair->manifold_count++;
    return manifold;
}

// Face clipping works in a frame whose origin is the closest point and whose z axis is the normal.

// A face, anticlockwise. For a sphere or a capsule it is the point or the segment closest to the other shape.
typedef struct {
    tw_vec3 vertices[MAX_POLYGON_VERTICES];
    uint32_t count;
    tw_vec3 normal; // outwards, if it has three or more vertices
} polygon;

// Twice the triangle's area in the xy plane, positive if it is anticlockwise.
static float get_signed_area(tw_vec3 a, tw_vec3 b, tw_vec3 c)
{
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

// Andrew's monotone chain.
static void compute_convex_hull(tw_vec3 *points, uint32_t count, polygon *hull)
{
    for (uint32_t i = 1; i < count; i++) {
        tw_vec3 point = points[i];
        uint32_t j = i;
        for (; j > 0 && (points[j - 1].x > point.x || (points[j - 1].x == point.x && points[j - 1].y > point.y)); j--)
            points[j] = points[j - 1];
        points[j] = point;
    }
    uint32_t size = 0, min_size = 2;
    for (uint32_t i = 0; i < 2 * count - 1; i++) {
        tw_vec3 point = points[i < count ? i : 2 * count - 2 - i];
        min_size = i == count ? size + 1 : min_size;
        while (size >= min_size && get_signed_area(hull->vertices[size - 2], hull->vertices[size - 1], point) <= 0)
            size--;
        hull->vertices[size++] = point;
    }
    hull->count = size - 1;
}

// Of the faces at the support vertex along `sign` times z, finds the one whose normal is closest to that direction.
static void find_support_face(const tw_convex *convex, const tw_vec3 *points, float sign, polygon *face)
{
    float support = -INFINITY, best_squared_cosine = MIN_FACE_COSINE * MIN_FACE_COSINE;
    for (uint32_t i = 0; i < convex->count; i++)
        support = TW_MAX(support, points[i].z * sign);
    const uint32_t *best = nullptr;
    for (const uint32_t *i = convex->indices, *end = i + 3 * convex->triangle_count; i < end; i += 3) {
        tw_vec3 p = points[i[0]], q = points[i[1]], r = points[i[2]];
        if (TW_MAX(TW_MAX(p.z * sign, q.z * sign), r.z * sign) < support - TW_SEAM_TOLERANCE)
            continue;
        tw_vec3 normal = tw_cross(tw_sub(q, p), tw_sub(r, p));
        if (normal.z * sign > 0 && normal.z * normal.z > best_squared_cosine * tw_dot(normal, normal)) {
            best_squared_cosine = normal.z * normal.z / tw_dot(normal, normal);
            face->normal = normal;
            best = i;
        }
    }
    face->count = 0;
    if (!best)
        return;
    face->normal = tw_scale(face->normal, 1 / tw_length(face->normal));
    tw_vec3 coplanar[TW_MAX_PART_VERTICES];
    uint32_t count = 0;
    for (uint32_t i = 0; i < convex->count; i++) {
        tw_vec3 offset = tw_sub(points[i], points[best[0]]);
        float height = tw_dot(offset, face->normal);
        if (height * height <= COPLANAR_SLOPE * COPLANAR_SLOPE * tw_dot(offset, offset) &&
            height > -TW_MIN_SHAPE_SIZE / 2)
            coplanar[count++] = points[i];
    }
    if (count >= 3)
        compute_convex_hull(coplanar, count, face);
}

static void find_support_polygon(const tw_convex *convex, tw_mat3 frame, tw_vec3 origin, float sign, polygon *face)
{
    tw_vec3 points[TW_MAX_PART_VERTICES];
    for (uint32_t i = 0; i < convex->count; i++) {
        points[i] = tw_inverse_transform(frame, tw_sub(convex->points[i], origin));
        points[i].z += sign * convex->radius;
    }
    if (convex->triangle_count) {
        find_support_face(convex, points, sign, face);
        return;
    }
    face->count = TW_MIN(convex->count, 2);
    for (uint32_t i = 0; i < face->count; i++)
        face->vertices[i] = points[i];
}

// Sutherland-Hodgman: keeps what is more than TW_SEAM_TOLERANCE to the left of an edge.
static uint32_t clip_to_edge(const tw_vec3 *vertices, uint32_t count, tw_vec3 from, tw_vec3 to, tw_vec3 *kept)
{
    float limit = TW_SEAM_TOLERANCE * sqrtf((to.x - from.x) * (to.x - from.x) + (to.y - from.y) * (to.y - from.y));
    uint32_t size = 0;
    tw_vec3 last = vertices[count - 1];
    float last_side = get_signed_area(from, to, last) - limit;
    for (uint32_t i = 0; i < count && size < MAX_POLYGON_VERTICES - 1; i++) {
        float side = get_signed_area(from, to, vertices[i]) - limit;
        if ((last_side < 0) != (side < 0) && (count > 2 || i == 1))
            kept[size++] = tw_add_scaled(last, tw_sub(vertices[i], last), last_side / (last_side - side));
        if (side >= 0)
            kept[size++] = vertices[i];
        last = vertices[i];
        last_side = side;
    }
    return size;
}

// `closest` holds with `b` moved by `shift`. Writes the points, on the unmoved `b`, whose gap is at most `max_gap`.
static uint32_t clip_faces(const tw_convex *a, const tw_convex *b, tw_vec3 shift, tw_separation closest, float max_gap,
                           tw_contact_point points[MAX_CLIPPED_POINTS])
{
    tw_mat3 frame = make_frame(closest.normal);
    tw_vec3 origin_in_b = tw_sub(closest.point, shift);
    polygon face_a, face_b;
    find_support_polygon(a, frame, closest.point, 1, &face_a);
    find_support_polygon(b, frame, origin_in_b, -1, &face_b);
    bool is_a_reference = face_a.count >= 3;
    polygon *reference = is_a_reference ? &face_a : &face_b, *incident = is_a_reference ? &face_b : &face_a;

    uint32_t count = 0;
    float min_gap = INFINITY;
    if (reference->count >= 3 && incident->count >= 2) {
        tw_vec3 scratch[MAX_POLYGON_VERTICES], *vertices = incident->vertices;
        uint32_t size = incident->count;
        for (uint32_t i = 0; i < reference->count && size; i++) {
            tw_vec3 *kept = vertices == scratch ? incident->vertices : scratch;
            size = clip_to_edge(vertices, size, reference->vertices[i], reference->vertices[(i + 1) % reference->count],
                                kept);
            vertices = kept;
        }
        bool is_face_contact = incident->count >= 3 && TW_MAX(face_a.normal.z, -face_b.normal.z) > 0.999f;
        if (!size && is_face_contact && closest.distance > -2 * TW_SEAM_TOLERANCE)
            return 0;
        for (uint32_t i = 0; i < size; i++) {
            float height = tw_dot(tw_sub(vertices[i], reference->vertices[0]), reference->normal) / reference->normal.z;
            float gap = TW_MAX(is_a_reference ? height : -height, closest.distance);
            tw_vec3 on_b = {vertices[i].x, vertices[i].y, is_a_reference ? vertices[i].z : vertices[i].z - height};
            if (gap <= max_gap)
                points[count++] = (tw_contact_point){tw_add(tw_transform(frame, on_b), origin_in_b), gap};
            min_gap = TW_MIN(min_gap, gap);
        }
    }
    if (!count || min_gap > closest.distance + TW_SEAM_TOLERANCE)
        points[count++] =
            (tw_contact_point){tw_add_scaled(origin_in_b, closest.normal, closest.distance), closest.distance};
    return count;
}

// One body of a pair. Positions are relative to the centre of mass of `b`, in world axes.
typedef struct {
    const tw_kind *kind;
    tw_mat3 axes;
    tw_vec3 origin;
} posed_shape;

static posed_shape get_posed_shape(const tw_solver_bodies *solver_bodies, uint32_t row, const tw_bodies *bodies,
                                   tw_vec3 centre_of_mass)
{
    const tw_kind *kind = tw_bodies_get_kind(bodies, solver_bodies->tags.items[row].index);
    tw_mat3 axes = tw_quat_to_mat3(solver_bodies->rows.items[row].rotation);
    return (posed_shape){kind, axes, tw_sub(centre_of_mass, tw_transform(axes, kind->centre_of_mass))};
}

// Transforms boxes from one body's axes to the other's, and inflates them to cover the tick.
typedef struct {
    tw_mat3 rotation;
    tw_vec3 translation, inflation;
} swept_transform;

static swept_transform make_swept_transform(const posed_shape *from, const posed_shape *to, tw_vec3 travel,
                                            float margin)
{
    tw_vec3 half_travel = tw_inverse_transform(to->axes, tw_scale(travel, 0.5f));
    return (swept_transform){
        {tw_inverse_transform(to->axes, from->axes.x), tw_inverse_transform(to->axes, from->axes.y),
         tw_inverse_transform(to->axes, from->axes.z)},
        tw_add(tw_inverse_transform(to->axes, tw_sub(from->origin, to->origin)), half_travel),
        {fabsf(half_travel.x) + margin, fabsf(half_travel.y) + margin, fabsf(half_travel.z) + margin}};
}

static tw_proxy transform_box(const swept_transform *transform, tw_proxy box)
{
    return (tw_proxy){.centre = tw_add(tw_transform(transform->rotation, box.centre), transform->translation),
                      .half_extents =
                          tw_add(tw_rotate_extents(transform->rotation, box.half_extents), transform->inflation)};
}

static tw_proxy get_box(const tw_kind *kind)
{
    return (tw_proxy){.centre = kind->shape.box_centre, .half_extents = kind->shape.half_extents};
}

static tw_proxy get_part_box(const tw_kind *kind, uint32_t part)
{
    if (kind->desc.shape != TW_SHAPE_MESH)
        return get_box(kind);
    tw_bounds bounds = kind->desc.mesh->part_bounds[part];
    return (tw_proxy){.centre = tw_scale(tw_add(bounds.min, bounds.max), 0.5f),
                      .half_extents = tw_scale(tw_sub(bounds.max, bounds.min), 0.5f)};
}

static void get_part(tw_convex *convex, const posed_shape *shape, uint32_t part)
{
    tw_shape_get_part(&shape->kind->shape, part, convex);
    tw_convex_transform(convex, shape->axes, shape->origin);
}

// The manifold is found at the time of impact, so that a fast body that narrowly misses is not deflected.
static void collide_parts(const tw_candidate *candidate, const tw_convex *a, const tw_convex *b, uint32_t part_key,
                          tw_vec3 offset_to_a, tw_manifold_array *manifolds)
{
    const tw_manifold *previous = find_previous(candidate, part_key);
    tw_separation hint = previous
                             ? (tw_separation){.normal = previous->normal, .simplex_cache = previous->simplex_cache}
                             : (tw_separation){.normal = tw_normalize(tw_sub(b->points[0], a->points[0]))};
    tw_vec3 travel = candidate->travel;
    tw_sweep sweep = tw_convex_sweep(a, b, candidate->needs_sweep ? travel : (tw_vec3){}, hint,
                                     candidate->margin + tw_length(travel));
    tw_separation closest = sweep.separation;
    float approach = -tw_dot(travel, closest.normal), swept_gap = approach * sweep.fraction;
    float max_gap = candidate->margin + TW_MAX(approach, 0) - swept_gap;
    if (!(closest.distance <= max_gap))
        return;
    tw_vec3 shift = tw_scale(travel, sweep.fraction);
    tw_contact_point points[MAX_CLIPPED_POINTS];
    uint32_t count = clip_faces(a, b, shift, closest, max_gap, points);
    for (uint32_t i = 0; i < count; i++)
        points[i].gap += swept_gap;
    if (!count)
        return;
    tw_manifold *manifold = add_manifold(manifolds, candidate, part_key, closest.normal, points, count);
    manifold->offset_to_a = tw_sub(offset_to_a, shift);
    manifold->simplex_cache = closest.simplex_cache;
}

// A body that starts inside a mesh can be stuck between two parts, each pushing it into the other. One manifold that
// pushes it straight out then replaces theirs. Cargo that is only wedged in a hold overlaps by less than `min_depth`.
static void replace_opposing_manifolds(const tw_candidate *candidate, const tw_kind *kind_b, tw_vec3 offset_to_a,
                                       tw_manifold_array *manifolds)
{
    float min_depth = TW_MAX(tw_min_component(kind_b->shape.half_extents) / 4, TW_CONTACT_MARGIN), total_depth = 0;
    uint32_t first = manifolds->count - candidate->pair->manifold_count;
    tw_vec3 net_depth = {};
    for (uint32_t i = first; i < manifolds->count; i++) {
        float depth = TW_MAX(-manifolds->items[i].points[0].gap - min_depth, 0);
        net_depth = tw_add_scaled(net_depth, manifolds->items[i].normal, depth);
        total_depth += depth;
    }
    if (!(tw_length(net_depth) < total_depth / 2))
        return;
    manifolds->count = first;
    candidate->pair->manifold_count = 0;
    tw_vec3 normal = tw_normalize(tw_add_scaled(tw_scale(offset_to_a, -1), TW_UP, 1e-3f));
    tw_contact_point point = {.gap = -total_depth - min_depth};
    add_manifold(manifolds, candidate, ALL_PARTS_KEY, normal, &point, 1)->offset_to_a = offset_to_a;
}

void tw_collide_convex_parts(const tw_candidate *candidate, const tw_solver_bodies *solver_bodies,
                             const tw_bodies *bodies, tw_manifold_array *manifolds)
{
    tw_vec3 offset_to_a = tw_offset(tw_solver_body_get_centre_of_mass(&solver_bodies->rows.items[candidate->b]),
                                    tw_solver_body_get_centre_of_mass(&solver_bodies->rows.items[candidate->a]));
    posed_shape a = get_posed_shape(solver_bodies, candidate->a, bodies, offset_to_a);
    posed_shape b = get_posed_shape(solver_bodies, candidate->b, bodies, (tw_vec3){});
    swept_transform b_to_a = make_swept_transform(&b, &a, candidate->travel, candidate->margin);
    swept_transform a_to_b = make_swept_transform(&a, &b, tw_scale(candidate->travel, -1), candidate->margin);

    tw_proxy b_in_a = transform_box(&b_to_a, get_box(b.kind)), b_parts_in_a[TW_MAX_MESH_PARTS];
    uint32_t b_part_count = tw_shape_get_part_count(&b.kind->shape);
    for (uint32_t j = 0; j < b_part_count; j++)
        b_parts_in_a[j] = transform_box(&b_to_a, get_part_box(b.kind, j));
    for (uint32_t i = 0; i < tw_shape_get_part_count(&a.kind->shape); i++) {
        tw_proxy box_a = get_part_box(a.kind, i);
        if (!tw_proxies_overlap(&box_a, &b_in_a))
            continue;
        tw_proxy a_part_in_b = transform_box(&a_to_b, box_a);
        tw_convex part_a, part_b;
        bool has_part_a = false;
        for (uint32_t j = 0; j < b_part_count; j++) {
            tw_proxy box_b = get_part_box(b.kind, j);
            if (!tw_proxies_overlap(&box_a, &b_parts_in_a[j]) || !tw_proxies_overlap(&a_part_in_b, &box_b))
                continue;
            if (!has_part_a)
                get_part(&part_a, &a, i);
            has_part_a = true;
            get_part(&part_b, &b, j);
            collide_parts(candidate, &part_a, &part_b, i * TW_MAX_MESH_PARTS + j, offset_to_a, manifolds);
        }
    }
    replace_opposing_manifolds(candidate, b.kind, offset_to_a, manifolds);
}

// Writes the vertices that are within `max_gap` of a plane, reducing them whenever `points` fills.
static uint32_t find_plane_points(const tw_kind *kind, tw_mat3 axes, tw_ground_plane plane, float max_gap,
                                  tw_contact_point points[MAX_PLANE_POINTS])
{
    tw_vec3 normal = tw_inverse_transform(axes, plane.normal), centre = kind->centre_of_mass;
    uint32_t count = 0;
    for (uint32_t part = 0; part < tw_shape_get_part_count(&kind->shape); part++) {
        tw_convex convex;
        tw_shape_get_part(&kind->shape, part, &convex);
        if (count + convex.count > MAX_PLANE_POINTS) {
            reduce_points(plane.normal, points, count, points);
            count = TW_MANIFOLD_POINTS;
        }
        for (uint32_t i = 0; i < convex.count; i++) {
            tw_vec3 arm = tw_add_scaled(tw_sub(convex.points[i], centre), normal, -convex.radius);
            float gap = (float)plane.distance + tw_dot(arm, normal);
            if (gap <= max_gap)
                points[count++] = (tw_contact_point){tw_transform(axes, arm), gap};
        }
    }
    return count;
}

void tw_collide_ground(const tw_candidate *candidate, const tw_solver_bodies *solver_bodies,
                       const tw_dynamics_context *context, tw_manifold_array *manifolds)
{
    const tw_solver_body *body = &solver_bodies->rows.items[candidate->b];
    if (isnan(body->y))
        return;
    const tw_kind *kind = tw_bodies_get_kind(context->bodies, solver_bodies->tags.items[candidate->b].index);
    float radius = kind->shape.bounding_radius + tw_length(kind->centre_of_mass);
    float margin = TW_CONTACT_MARGIN + TW_MIN(tw_length(body->motion.angular_velocity) * TW_TICK_SECONDS, 1) * radius;
    tw_ground_plane planes[TW_MAX_GROUND_PLANES];
    uint32_t plane_count =
        tw_static_world_get_planes(context->static_world, tw_solver_body_get_centre_of_mass(body), planes);
    for (const tw_ground_plane *plane = planes; plane < planes + plane_count; plane++) {
        float max_gap = margin + TW_MAX(-tw_dot(body->motion.velocity, plane->normal), 0) * TW_TICK_SECONDS;
        if (plane->distance - radius > max_gap)
            continue;
        tw_contact_point points[MAX_PLANE_POINTS];
        uint32_t count = find_plane_points(kind, tw_quat_to_mat3(body->rotation), *plane, max_gap, points);
        if (count)
            add_manifold(manifolds, candidate, plane->id, plane->normal, points, count);
    }
}
