// The cavity of a hull: the space that would hold water if the hull were filled from above, and that therefore stays
// dry while it floats upright. The server adds it to the displaced volume, and clients draw no water in it.
#pragma once

#include "core/array.h"
#include "core/geometry.h"

// Heights on one vertical line. `bottom` is above `top` if the mesh does not touch the column.
typedef struct {
    double bottom, top;
    double spill_level; // the top of the cavity in or beside this column, or -INFINITY
} tw_cavity_column;

// Where a triangle intersects a column's centre line.
typedef struct {
    uint32_t column, shell;
    int32_t winding; // going up, 1 enters the solid and -1 leaves it
    double y;
} tw_column_crossing;

// A grid of `size` x `size` columns from `min` to `max` in x and z, indexed along x first.
typedef struct {
    tw_point min, max;
    int size;
    tw_cavity_column *columns;
    TW_ARRAY(tw_column_crossing) crossings; // of every triangle added, for callers that need the layers in between
} tw_hull_cavity;

// Create it, add the triangles, which need not be closed or consistently wound, and then fill it.
tw_hull_cavity tw_hull_cavity_create(tw_point min, tw_point max, int size);
// The corners must lie within the grid. `shell` is copied to the triangle's crossings.
void tw_hull_cavity_add_triangle(tw_hull_cavity *cavity, const tw_point corners[3], uint32_t shell);
// Sets each column's `spill_level`.
void tw_hull_cavity_fill(tw_hull_cavity *cavity);
void tw_hull_cavity_clear(tw_hull_cavity *cavity);

constexpr uint32_t TW_CAVITY_MAP_SIZE = 128;

// The dry heights of a column, from the mesh's underside to its top or the spill level. Empty if `low` > `high`.
typedef struct {
    float low, high;
} tw_cavity_span;

// The cavity as a texture for drawing. The cells along its border are empty.
typedef struct {
    float centre_x, centre_z, half_x, half_z; // its bounds, in the mesh's axes
    tw_cavity_span
        *spans; // TW_CAVITY_MAP_SIZE squared, along x first, or null if there is no cavity. Release with free()
} tw_cavity_map;

tw_cavity_map tw_cavity_map_compute(const tw_vec3 *vertices, const uint32_t *indices, uint32_t triangle_count);
