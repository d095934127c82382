// Distance, penetration and time of impact between two convex shapes.
#pragma once

#include <stdint.h>

#include "core/geometry.h"

constexpr int TW_MAX_PART_VERTICES = 32;

// Everything within `radius` of the convex hull of `points`: one point for a sphere, two for a capsule.
typedef struct {
    tw_vec3 points[TW_MAX_PART_VERTICES];
    uint32_t count;
    float radius;
    const uint32_t *indices; // of the hull's triangles, if it has any
    uint32_t triangle_count;
} tw_convex;

typedef struct {
    float distance;         // negative for a penetration
    tw_vec3 normal;         // from the first shape towards the second
    tw_vec3 point;          // on the first shape's surface
    uint32_t simplex_cache; // warm-starts a later query. Any value is safe
} tw_separation;

void tw_convex_transform(tw_convex *convex, tw_mat3 rotation, tw_vec3 translation);
tw_bounds tw_convex_get_bounds(const tw_convex *convex);

// For a penetration, the normal is a local minimum of its depth. A distance above `max_distance` may be overestimated.
tw_separation tw_convex_get_separation(const tw_convex *a, const tw_convex *b, float max_distance);

typedef struct {
    tw_separation separation;
    float fraction; // of the translation, at which `separation` holds
    bool hit;
} tw_sweep;

// Translates `b` until it touches `a` or provably misses it. `max_distance` is at least the translation's length.
// `warm_start` has the normal and simplex cache from a nearby pose, either of which may be zero.
tw_sweep tw_convex_sweep(const tw_convex *a, const tw_convex *b, tw_vec3 translation, tw_separation warm_start,
                         float max_distance);
