// The water's mesh: a quadtree of equal patches that coarsen with distance, after Strugar's CDLOD (2009).
#pragma once

#include "render/frame_context.h"

// The per-instance inputs of water_mesh.vert.
typedef struct {
    float x, z, cell;             // in finest cells, from the grid's origin
    float morph_start, morph_end; // the distances between which it morphs into the next level
} tw_water_patch;

// Mirrors `grid` in water_mesh.vert.
typedef struct {
    float origin_x, origin_z; // a local grid point near the eye
    float finest_cell;
    float eye_clearance; // the eye's vertical distance from the range of the waves
} tw_water_grid;

typedef struct {
    GLuint programs[TW_WAVE_VARIANT_COUNT], wireframe_program, vertex_array, instance_buffer;
    TW_ARRAY(tw_water_patch) patches;
    tw_water_grid grid;
    uint32_t draw_count;
} tw_water_mesh;

void tw_water_mesh_init(tw_water_mesh *mesh, tw_resources *resources);
void tw_water_mesh_release(tw_water_mesh *mesh);

// Selects and uploads the visible patches.
void tw_water_mesh_select_patches(tw_water_mesh *mesh, const tw_frame_context *context);
// `program` is one of `programs`, or `wireframe_program`.
void tw_water_mesh_draw(const tw_water_mesh *mesh, GLuint program, tw_frame_context *context);
