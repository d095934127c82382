// Triangle meshes in double precision: the intermediate form of mesh cooking.
#pragma once

#include <string.h>

#include "collision/shape.h"
#include "core/array.h"
#include "core/error.h"
#include "core/geometry.h"

// Mesh cooking allocates many temporaries. After a variable's name, these release it at the end of its scope:
// TW_CLEANUP with the given function, and TW_AUTO_FREE with free(), for a pointer or a TW_ARRAY.
#define TW_CLEANUP(function) [[gnu::cleanup(function)]]
#define TW_AUTO_FREE TW_CLEANUP(tw_free_leading_pointer)

static inline void tw_free_leading_pointer(void *variable)
{
    void *pointer;
    memcpy(&pointer, variable, sizeof pointer);
    free(pointer);
}

// A face's colour is 0xrrggbb, or one of these.
constexpr uint32_t TW_BODY_COLOUR = 1 << 24;
constexpr uint32_t TW_CAP_COLOUR = TW_BODY_COLOUR + 1; // a cap closes a hole, and is not drawn

typedef struct {
    uint32_t corner[3]; // anticlockwise seen from outside
    uint32_t colour;
} tw_face;

// Zeroed, it is empty. It is closed if every edge is used equally often in both directions.
typedef struct {
    TW_ARRAY(tw_point) points;
    TW_ARRAY(tw_face) faces;
} tw_surface;

typedef struct {
    tw_point min, max;
} tw_point_bounds;

// Integrals of 1, of p and of p's outer product over a solid.
typedef struct {
    double volume, first[3], second[3][3];
} tw_moments;

[[nodiscard]] bool tw_check_triangle_count(uint64_t count, tw_error *error);

void tw_surface_clear(tw_surface *surface);
void tw_surface_append(tw_surface *surface, const tw_surface *other);
void tw_surface_add_triangle(tw_surface *surface, tw_point a, tw_point b, tw_point c, uint32_t colour);
// Adds `count` - 2 triangles for a polygon that may be concave. It overwrites `outline`.
void tw_surface_add_polygon(tw_surface *surface, tw_point *outline, uint32_t count, uint32_t colour);
void tw_surface_reverse_winding(tw_surface *surface);
// Copies the listed faces, or the first `count` if `faces` is null, with only the points that they use. `scratch` has
// an entry for each of the surface's points, and needs no clearing between calls.
tw_surface tw_surface_copy_faces(const tw_surface *surface, const uint32_t *faces, uint32_t count, uint32_t *scratch);
void tw_surface_drop_unused_points(tw_surface *surface);
tw_triangles tw_surface_export(const tw_surface *surface);

tw_point_bounds tw_get_point_bounds(const tw_point *points, size_t count);

// Adds the moments of a closed surface, about `origin` and multiplied by `sign`.
void tw_moments_add(tw_moments *moments, const tw_surface *surface, tw_point origin, double sign);
double tw_surface_get_volume(const tw_surface *surface);
tw_point tw_surface_get_centroid(const tw_surface *surface);
// Scales a closed surface and moves it, so that it has this volume and centroid.
void tw_surface_fit(tw_surface *surface, double volume, tw_point centroid);
// Offsets a closed surface inwards until it has this volume. A rod or a plank keeps its length.
void tw_surface_shrink(tw_surface *surface, double volume);

// Along the triangle's normal, and as long as its area.
static inline tw_point tw_get_area_vector(tw_point a, tw_point b, tw_point c)
{
    return tw_point_scale(tw_point_cross(tw_point_sub(b, a), tw_point_sub(c, a)), 0.5);
}

static inline tw_point tw_face_get_point(const tw_surface *surface, const tw_face *face, uint32_t corner)
{
    return surface->points.items[face->corner[corner % 3]];
}

static inline tw_point tw_face_get_area_vector(const tw_surface *surface, const tw_face *face)
{
    return tw_get_area_vector(tw_face_get_point(surface, face, 0), tw_face_get_point(surface, face, 1),
                              tw_face_get_point(surface, face, 2));
}

static inline bool tw_face_is_collapsed(const tw_face *face)
{
    return face->corner[0] == face->corner[1] || face->corner[1] == face->corner[2] ||
           face->corner[2] == face->corner[0];
}

static inline tw_face tw_face_reverse(tw_face face)
{
    return (tw_face){{face.corner[0], face.corner[2], face.corner[1]}, face.colour};
}

static inline tw_point_bounds tw_surface_get_bounds(const tw_surface *surface)
{
    return tw_get_point_bounds(surface->points.items, surface->points.count);
}

static inline double tw_get_bounds_diagonal(tw_point_bounds bounds)
{
    return tw_point_length(tw_point_sub(bounds.max, bounds.min));
}

// Bucket k is items[first[k]] up to items[first[k + 1]].
typedef struct {
    uint32_t *first, *items;
} tw_buckets;

// A stable counting sort of the indices below `count` by keys[index], which is below `key_count`.
tw_buckets tw_sort_into_buckets(const uint32_t *keys, uint32_t count, uint32_t key_count);
void tw_buckets_clear(tw_buckets *buckets);
