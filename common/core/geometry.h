// Vectors, world points and rotations.
#pragma once

#include <stddef.h>

#include "core/assert.h"
#include "core/math.h"

typedef struct {
    float x, y, z;
} tw_vec3;

// A world position. A float would have 8 mm steps at 100 km, so subtract two points and work with the offset.
typedef struct {
    double x, y, z;
} tw_point;

typedef struct {
    float x, y, z, w;
} tw_quat;

typedef struct {
    tw_vec3 x, y, z; // columns
} tw_mat3;

typedef struct {
    tw_point position;
    tw_quat rotation;
} tw_pose;

typedef struct {
    tw_vec3 min, max;
} tw_bounds;

#define TW_QUAT_IDENTITY ((tw_quat){0, 0, 0, 1})
#define TW_UP ((tw_vec3){0, 1, 0})

static inline tw_vec3 tw_add(tw_vec3 a, tw_vec3 b)
{
    return (tw_vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline tw_vec3 tw_sub(tw_vec3 a, tw_vec3 b)
{
    return (tw_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline tw_vec3 tw_scale(tw_vec3 a, float factor)
{
    return (tw_vec3){a.x * factor, a.y * factor, a.z * factor};
}

static inline tw_vec3 tw_add_scaled(tw_vec3 a, tw_vec3 b, float factor)
{
    return tw_add(a, tw_scale(b, factor));
}

static inline float tw_dot(tw_vec3 a, tw_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline tw_vec3 tw_cross(tw_vec3 a, tw_vec3 b)
{
    return (tw_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// Component-wise.
static inline tw_vec3 tw_vec3_min(tw_vec3 a, tw_vec3 b)
{
    return (tw_vec3){TW_MIN(a.x, b.x), TW_MIN(a.y, b.y), TW_MIN(a.z, b.z)};
}

static inline tw_vec3 tw_vec3_max(tw_vec3 a, tw_vec3 b)
{
    return (tw_vec3){TW_MAX(a.x, b.x), TW_MAX(a.y, b.y), TW_MAX(a.z, b.z)};
}

static inline tw_bounds tw_bounds_from_points(const tw_vec3 *points, size_t count)
{
    TW_ASSERT(count > 0);
    tw_bounds bounds = {points[0], points[0]};
    for (size_t i = 1; i < count; i++)
        bounds = (tw_bounds){tw_vec3_min(bounds.min, points[i]), tw_vec3_max(bounds.max, points[i])};
    return bounds;
}

static inline tw_bounds tw_bounds_expand(tw_bounds bounds, float margin)
{
    tw_vec3 padding = {margin, margin, margin};
    return (tw_bounds){tw_sub(bounds.min, padding), tw_add(bounds.max, padding)};
}

static inline bool tw_bounds_overlap(tw_bounds a, tw_bounds b)
{
    return a.min.x <= b.max.x && b.min.x <= a.max.x && a.min.y <= b.max.y && b.min.y <= a.max.y && a.min.z <= b.max.z &&
           b.min.z <= a.max.z;
}

static inline float tw_min_component(tw_vec3 v)
{
    return TW_MIN(TW_MIN(v.x, v.y), v.z);
}

static inline float tw_length(tw_vec3 a)
{
    return sqrtf(tw_dot(a, a));
}

// A vector too short to have a direction gives zero.
static inline tw_vec3 tw_normalize(tw_vec3 a)
{
    float length = tw_length(a);
    return tw_scale(a, length > 1e-18f ? 1 / length : 0);
}

static inline tw_vec3 tw_clamp_length(tw_vec3 a, float max_length)
{
    return tw_dot(a, a) > max_length * max_length ? tw_scale(tw_normalize(a), max_length) : a;
}

static inline tw_vec3 tw_offset(tw_point from, tw_point to)
{
    return (tw_vec3){(float)(to.x - from.x), (float)(to.y - from.y), (float)(to.z - from.z)};
}

static inline float tw_distance(tw_point a, tw_point b)
{
    return tw_length(tw_offset(a, b));
}

static inline float tw_horizontal_distance(tw_point a, tw_point b)
{
    a.y = b.y;
    return tw_distance(a, b);
}

static inline tw_point tw_translate(tw_point from, tw_vec3 offset)
{
    return (tw_point){from.x + offset.x, from.y + offset.y, from.z + offset.z};
}

// The unit vector at a heading, from +x towards +z, and a pitch above the horizon.
static inline tw_vec3 tw_direction_from_angles(float heading, float pitch)
{
    float horizontal = tw_cosf(pitch);
    return (tw_vec3){horizontal * tw_cosf(heading), tw_sinf(pitch), horizontal * tw_sinf(heading)};
}

static inline float tw_get_heading(tw_vec3 direction)
{
    return (float)tw_atan2(direction.z, direction.x);
}

static inline tw_vec3 tw_rotate(tw_quat q, tw_vec3 v)
{
    tw_vec3 axis = {q.x, q.y, q.z}, cross = tw_scale(tw_cross(axis, v), 2);
    return tw_add(tw_add_scaled(v, cross, q.w), tw_cross(axis, cross));
}

static inline tw_quat tw_quat_inverse(tw_quat q)
{
    return (tw_quat){-q.x, -q.y, -q.z, q.w};
}

static inline tw_vec3 tw_inverse_rotate(tw_quat q, tw_vec3 v)
{
    return tw_rotate(tw_quat_inverse(q), v);
}

// The rotation `b`, then `a`.
static inline tw_quat tw_quat_multiply(tw_quat a, tw_quat b)
{
    return (tw_quat){a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y + a.y * b.w + a.z * b.x - a.x * b.z,
                     a.w * b.z + a.z * b.w + a.x * b.y - a.y * b.x, a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

static inline tw_quat tw_quat_normalize(tw_quat q)
{
    float factor = 1 / sqrtf(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
    return (tw_quat){q.x * factor, q.y * factor, q.z * factor, q.w * factor};
}

// By the right-hand rule. A heading from +x towards +z is therefore a rotation of minus that angle about y.
static inline tw_quat tw_quat_from_axis_angle(tw_vec3 unit_axis, float radians)
{
    tw_vec3 v = tw_scale(unit_axis, tw_sinf(radians / 2));
    return (tw_quat){v.x, v.y, v.z, tw_cosf(radians / 2)};
}

// Along the shorter arc.
static inline tw_quat tw_quat_nlerp(tw_quat a, tw_quat b, float fraction)
{
    float to = a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w < 0 ? -fraction : fraction, from = 1 - fraction;
    return tw_quat_normalize(
        (tw_quat){a.x * from + b.x * to, a.y * from + b.y * to, a.z * from + b.z * to, a.w * from + b.w * to});
}

// Applies a small rotation vector, given in world space, to `q`.
static inline tw_quat tw_quat_integrate(tw_quat q, tw_vec3 rotation)
{
    return tw_quat_normalize(tw_quat_multiply((tw_quat){rotation.x / 2, rotation.y / 2, rotation.z / 2, 1}, q));
}

static inline tw_mat3 tw_quat_to_mat3(tw_quat q)
{
    float x = 2 * q.x, y = 2 * q.y, z = 2 * q.z;
    return (tw_mat3){{1 - y * q.y - z * q.z, x * q.y + z * q.w, x * q.z - y * q.w},
                     {x * q.y - z * q.w, 1 - x * q.x - z * q.z, y * q.z + x * q.w},
                     {x * q.z + y * q.w, y * q.z - x * q.w, 1 - x * q.x - y * q.y}};
}

static inline tw_vec3 tw_transform(tw_mat3 m, tw_vec3 v)
{
    return tw_add_scaled(tw_add_scaled(tw_scale(m.x, v.x), m.y, v.y), m.z, v.z);
}

// Multiplies by the transpose, which inverts a rotation.
static inline tw_vec3 tw_inverse_transform(tw_mat3 m, tw_vec3 v)
{
    return (tw_vec3){tw_dot(m.x, v), tw_dot(m.y, v), tw_dot(m.z, v)};
}

static inline tw_mat3 tw_mat3_scale(tw_mat3 m, float factor)
{
    return (tw_mat3){tw_scale(m.x, factor), tw_scale(m.y, factor), tw_scale(m.z, factor)};
}

// The half extents of the axis-aligned box around a rotated box.
static inline tw_vec3 tw_rotate_extents(tw_mat3 axes, tw_vec3 half_extents)
{
    tw_vec3 x = tw_scale(axes.x, half_extents.x), y = tw_scale(axes.y, half_extents.y),
            z = tw_scale(axes.z, half_extents.z);
    return (tw_vec3){fabsf(x.x) + fabsf(y.x) + fabsf(z.x), fabsf(x.y) + fabsf(y.y) + fabsf(z.y),
                     fabsf(x.z) + fabsf(y.z) + fabsf(z.z)};
}

static inline tw_point tw_to_world(tw_pose pose, tw_vec3 local)
{
    return tw_translate(pose.position, tw_rotate(pose.rotation, local));
}

static inline tw_vec3 tw_to_local(tw_pose pose, tw_point world)
{
    return tw_inverse_rotate(pose.rotation, tw_offset(pose.position, world));
}

// tw_point also serves as a vector of doubles, for geometry that mixes very large and very small sizes.

static inline tw_point tw_vec3_to_point(tw_vec3 v)
{
    return (tw_point){v.x, v.y, v.z};
}

static inline tw_vec3 tw_point_to_vec3(tw_point v)
{
    return (tw_vec3){(float)v.x, (float)v.y, (float)v.z};
}

static inline tw_point tw_point_add(tw_point a, tw_point b)
{
    return (tw_point){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline tw_point tw_point_sub(tw_point a, tw_point b)
{
    return (tw_point){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline tw_point tw_point_scale(tw_point a, double factor)
{
    return (tw_point){a.x * factor, a.y * factor, a.z * factor};
}

static inline tw_point tw_point_add_scaled(tw_point a, tw_point b, double factor)
{
    return tw_point_add(a, tw_point_scale(b, factor));
}

static inline tw_point tw_point_lerp(tw_point from, tw_point to, double fraction)
{
    return tw_point_add(from, tw_point_scale(tw_point_sub(to, from), fraction));
}

static inline double tw_point_dot(tw_point a, tw_point b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline tw_point tw_point_cross(tw_point a, tw_point b)
{
    return (tw_point){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double tw_point_length(tw_point a)
{
    return sqrt(tw_point_dot(a, a));
}

static inline tw_point tw_point_normalize(tw_point a)
{
    double norm = tw_point_length(a);
    return tw_point_scale(a, norm > 1e-150 ? 1 / norm : 0);
}
