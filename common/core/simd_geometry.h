// Vectors and rotations for kernels, one in each lane.
#pragma once

#include "core/geometry.h"
#include "core/simd.h"

typedef struct {
    tw_floats x, z;
} tw_vec2s; // horizontal vectors

typedef struct {
    tw_floats x, y, z;
} tw_vec3s;

typedef struct {
    tw_floats x, y, z, w;
} tw_quats;

typedef struct {
    tw_vec3s x, y, z; // columns
} tw_mat3s;

TW_INLINE tw_vec3s tw_vec3s_add(tw_vec3s a, tw_vec3s b)
{
    return (tw_vec3s){a.x + b.x, a.y + b.y, a.z + b.z};
}

TW_INLINE tw_vec3s tw_vec3s_sub(tw_vec3s a, tw_vec3s b)
{
    return (tw_vec3s){a.x - b.x, a.y - b.y, a.z - b.z};
}

TW_INLINE tw_vec3s tw_vec3s_scale(tw_vec3s a, tw_floats factor)
{
    return (tw_vec3s){a.x * factor, a.y * factor, a.z * factor};
}

TW_INLINE tw_floats tw_vec3s_dot(tw_vec3s a, tw_vec3s b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

TW_INLINE tw_vec3s tw_vec3s_cross(tw_vec3s a, tw_vec3s b)
{
    return (tw_vec3s){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

TW_INLINE tw_vec3s tw_vec3s_select(tw_ints mask, tw_vec3s a, tw_vec3s b)
{
    return (tw_vec3s){tw_select(mask, a.x, b.x), tw_select(mask, a.y, b.y), tw_select(mask, a.z, b.z)};
}

TW_INLINE tw_vec3s tw_vec3s_mul(tw_vec3s a, tw_vec3s b)
{
    return (tw_vec3s){a.x * b.x, a.y * b.y, a.z * b.z};
}

TW_INLINE tw_vec3s tw_vec3s_splat(tw_vec3 v)
{
    return (tw_vec3s){tw_splat(v.x), tw_splat(v.y), tw_splat(v.z)};
}

TW_INLINE tw_vec3s tw_vec3s_abs(tw_vec3s v)
{
    return (tw_vec3s){tw_abs(v.x), tw_abs(v.y), tw_abs(v.z)};
}

TW_INLINE tw_vec3s tw_vec3s_clamp_length(tw_vec3s v, tw_floats max_length)
{
    tw_floats squared = tw_vec3s_dot(v, v);
    tw_ints is_too_long = squared > max_length * max_length;
    return tw_any(is_too_long) ? tw_vec3s_select(is_too_long, tw_vec3s_scale(v, max_length / tw_sqrt(squared)), v) : v;
}

TW_INLINE tw_vec2s tw_vec2s_select(tw_ints mask, tw_vec2s a, tw_vec2s b)
{
    return (tw_vec2s){tw_select(mask, a.x, b.x), tw_select(mask, a.z, b.z)};
}

TW_INLINE tw_mat3s tw_quats_to_mat3s(tw_quats q)
{
    tw_floats x = 2 * q.x, y = 2 * q.y, z = 2 * q.z;
    return (tw_mat3s){{1 - y * q.y - z * q.z, x * q.y + z * q.w, x * q.z - y * q.w},
                      {x * q.y - z * q.w, 1 - x * q.x - z * q.z, y * q.z + x * q.w},
                      {x * q.z + y * q.w, y * q.z - x * q.w, 1 - x * q.x - y * q.y}};
}

TW_INLINE tw_vec3s tw_vec3s_transform(tw_mat3s m, tw_vec3s v)
{
    return tw_vec3s_add(tw_vec3s_add(tw_vec3s_scale(m.x, v.x), tw_vec3s_scale(m.y, v.y)), tw_vec3s_scale(m.z, v.z));
}

// Multiplies by the transpose, which inverts a rotation.
TW_INLINE tw_vec3s tw_vec3s_inverse_transform(tw_mat3s m, tw_vec3s v)
{
    return (tw_vec3s){tw_vec3s_dot(m.x, v), tw_vec3s_dot(m.y, v), tw_vec3s_dot(m.z, v)};
}

// Applies twice `half_rotation`, a small rotation vector in world space, to `q`.
TW_INLINE tw_quats tw_quats_integrate(tw_quats q, tw_vec3s half_rotation)
{
    tw_vec3s axis = {q.x, q.y, q.z};
    tw_vec3s v =
        tw_vec3s_add(axis, tw_vec3s_add(tw_vec3s_scale(half_rotation, q.w), tw_vec3s_cross(half_rotation, axis)));
    tw_floats w = q.w - tw_vec3s_dot(half_rotation, axis), factor = 1 / tw_sqrt(tw_vec3s_dot(v, v) + w * w);
    return (tw_quats){v.x * factor, v.y * factor, v.z * factor, w * factor};
}

TW_INLINE tw_quats tw_quats_select(tw_ints mask, tw_quats a, tw_quats b)
{
    return (tw_quats){tw_select(mask, a.x, b.x), tw_select(mask, a.y, b.y), tw_select(mask, a.z, b.z),
                      tw_select(mask, a.w, b.w)};
}
