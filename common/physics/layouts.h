// Kinds grouped by the instructions that float them. Bodies of one layout can share a SIMD vector, whatever their
// sizes.
#pragma once

#include "physics/kind.h"

constexpr uint32_t TW_NO_LAYOUT = INT32_MAX;  // for a kind that is not free, or floats as a `point`
constexpr uint32_t TW_CACHE_STRIDE = 16;      // floats between one body's cached values: 16 bodies are interleaved
constexpr uint32_t TW_PLANE_SAMPLES = 5;      // the centre, then four round it
constexpr float TW_CENTRE_FIT_METRES = 0.05f; // from the centre to the other samples, for TW_FIT_CENTRE

// The values that a body caches for each water sample. A layout uses one of the three prefixes.
enum {
    TW_CACHE_SHIFT_X, // see tw_wave_query
    TW_CACHE_SHIFT_Z,
    TW_CACHE_SIZE_SHIFT,
    TW_CACHE_IS_SET = TW_CACHE_SIZE_SHIFT, // 0 until the values below have been written
    TW_CACHE_VELOCITY_Y,
    TW_CACHE_SIZE_PLANE,
    TW_CACHE_HEIGHT = TW_CACHE_SIZE_PLANE,
    TW_CACHE_VELOCITY_X,
    TW_CACHE_VELOCITY_Z,
    TW_CACHE_SIZE_STAGGERED,
};

// A kind's constants for the floating kernels. The list is a macro so that kernels get the same struct in lanes.
// Lengths are in the body's axes, from its centre of mass. Volume, inertia and areas are per kilogram of the body.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define TW_FLOAT_TERMS(number, vector, matrix)                                                          \
    vector centre_of_mass; /* from the shape's origin. First, since the integrator reads no more */     \
    vector box_centre, half_extents, centroid;                                                          \
    vector hull_scale, hull_offset; /* transform a hull's vertices */                                   \
    number hull_volume;             /* in cubic metres */                                               \
    matrix inertia, inverse_inertia;                                                                    \
    number volume, added_mass;                                                                          \
    number blur;                         /* see tw_wave_query */                                        \
    number drag;                         /* per second, on the displaced mass */                        \
    number has_default_drag;             /* 1, or 0 if the kind gives a `drag` */                       \
    number viscosity, angular_viscosity; /* parts of the default drag, in the unit of `drag` */         \
    vector drag_area, angular_drag_area; /* times the water's density and a speed, each gives a rate */ \
    number linear_damping, angular_damping, push;                                                       \
    number padding[3]; /* to whole rows of eight */
// NOLINTEND(bugprone-macro-parentheses)

typedef struct {
    TW_FLOAT_TERMS(float, tw_vec3, tw_mat3)
} tw_float_terms;

// The number of cells along each axis of the bounding box. The water is sampled at the centre of each.
typedef struct {
    uint32_t x, y, z;
} tw_sample_grid;

// The water's height at a hull's vertex is a weighted sum of the tangent planes at its samples.
typedef struct {
    uint32_t sample;
    float weight;
} tw_hull_weight;

typedef struct {
    tw_vec3 position; // for a box, of one with half extents of 1
    uint32_t first_weight, weight_count;
} tw_hull_vertex;

// The closed surface by which a `volume` box or mesh displaces water.
typedef struct {
    TW_ARRAY(tw_hull_vertex) vertices;
    TW_ARRAY(tw_hull_weight) weights;
    TW_ARRAY(struct { uint32_t vertex[3]; }) triangles;
} tw_buoyancy_hull;

typedef struct {
    tw_float_mode floating;
    tw_shape_type shape;
    const tw_mesh *mesh;
    tw_plane_fit fit;
    tw_sample_grid grid;
    uint32_t sample_count, samples_per_tick, values_per_sample;
    tw_vec3 *points; // of the samples, in a box from -1 to 1 round the body
    tw_buoyancy_hull hull;
    tw_id_array ids;          // alive and not held, ascending
    tw_id_array free_offsets; // in the sample cache
} tw_layout;

// A range of one layout's `ids`: the work of one thread pool task.
typedef struct {
    uint32_t layout, first, count;
} tw_layout_task;

typedef struct {
    TW_ARRAY(tw_layout) all;
    TW_ARRAY(tw_float_terms) terms; // by kind
    TW_ARRAY(tw_layout_task) tasks;
    uint32_t revision; // of the bodies, when the floating step last built `ids` and `tasks`
} tw_layouts;

// Appends the kind's terms, and returns its layout's index or TW_NO_LAYOUT.
uint32_t tw_layouts_add_kind(tw_layouts *layouts, const tw_kind *kind);
void tw_layouts_destroy(tw_layouts *layouts);
