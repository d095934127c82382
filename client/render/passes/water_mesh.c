#include "render/passes/water_mesh.h"

constexpr int PATCH_CELLS = 8;
constexpr int PATCH_INDEX_COUNT = 6 * PATCH_CELLS * PATCH_CELLS;
constexpr int MAX_LEVELS = 16;
// llvmpipe shades vertices on the calling thread only. Its other threads rasterise one draw while it shades the next.
constexpr uint32_t SOFTWARE_DRAW_COUNT = 6;

// In metres. The finest cells, or any up to ACCURATE_CELL wide, extend to ACCURATE_DISTANCE. That keeps the triangles
// within 1 cm of the surface for 20 m.
constexpr float ACCURATE_CELL = 0.2f;
constexpr float ACCURATE_DISTANCE = 21.5f;

typedef struct {
    tw_water_mesh *mesh;
    const tw_frame_context *context;
    float ranges[MAX_LEVELS], morph_starts[MAX_LEVELS];
    float horizontal_margin, vertical_margin; // bounds on the water's displacement
} lod_selection;

void tw_water_mesh_init(tw_water_mesh *mesh, tw_resources *resources)
{
    tw_resources_create_wave_programs(resources, "water_mesh.vert", "water_mesh.frag", mesh->programs);
    mesh->wireframe_program = tw_resources_create_program(resources, "water_mesh.vert", "wireframe.frag", nullptr);
    mesh->draw_count = tw_gl_is_software() ? SOFTWARE_DRAW_COUNT : 1;
    mesh->vertex_array = tw_resources_create_vertex_array(resources);
    mesh->instance_buffer = tw_resources_create_buffer(resources);
    tw_gl_set_attributes(
        mesh->instance_buffer, sizeof(tw_water_patch), true, 0,
        (tw_gl_attribute[]){{3, GL_FLOAT, 0}, {2, GL_FLOAT, offsetof(tw_water_patch, morph_start)}, {}});

    constexpr int ROW = PATCH_CELLS + 1;
    static const int corners[6] = {0, ROW, ROW + 1, 0, ROW + 1, 1};
    uint16_t indices[PATCH_INDEX_COUNT];
    for (int i = 0; i < PATCH_INDEX_COUNT; i++)
        indices[i] = (uint16_t)(i / 6 / PATCH_CELLS * ROW + i / 6 % PATCH_CELLS + corners[i % 6]);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, tw_resources_create_buffer(resources));
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, sizeof indices, indices, GL_STATIC_DRAW);
}

void tw_water_mesh_release(tw_water_mesh *mesh)
{
    free(mesh->patches.items);
}

// Tests the patch's bounding box against the water's bounds and the frustum.
static bool is_patch_visible(const lod_selection *selection, tw_vec3 centre, float half_size)
{
    const tw_frame_uniforms *u = &selection->context->uniforms;
    tw_vec3 offset = tw_sub(centre, u->eye);
    for (int i = 0; i < 4; i++) {
        tw_vec3 n = selection->context->frustum_normals[i];
        if (tw_dot(n, offset) < -half_size * (fabsf(n.x) + fabsf(n.z)) - selection->vertical_margin * fabsf(n.y))
            return false;
    }
    return fabsf(centre.x - u->water_centre.x) <= u->water_half_size.x + half_size &&
           fabsf(centre.z - u->water_centre.y) <= u->water_half_size.y + half_size;
}

// (x, z) is the node's corner, in finest cells. A node is split if any of it is within the finer level's range. Its
// children outside that range are fully morphed, which gives them their parent's shape.
static void select_node(const lod_selection *selection, int x, int z, int level)
{
    tw_water_grid grid = selection->mesh->grid;
    int cell = 1 << level, half_cells = cell * PATCH_CELLS / 2;
    float half = (float)half_cells * grid.finest_cell;
    tw_vec3 centre = {grid.origin_x + (float)(x + half_cells) * grid.finest_cell, 0,
                      grid.origin_z + (float)(z + half_cells) * grid.finest_cell};
    if (!is_patch_visible(selection, centre, half + selection->horizontal_margin))
        return;

    tw_vec3 offset = tw_sub(centre, selection->context->uniforms.eye);
    tw_vec3 gap = {fmaxf(fabsf(offset.x) - half, 0), grid.eye_clearance, fmaxf(fabsf(offset.z) - half, 0)};
    if (level == 0 || tw_length(gap) > selection->ranges[level - 1]) {
        TW_PUSH(selection->mesh->patches, (tw_water_patch){(float)x, (float)z, (float)cell,
                                                           selection->morph_starts[level], selection->ranges[level]});
        return;
    }
    // Front to back, for the early depth test.
    int nearest = (offset.x < 0) | (offset.z < 0) << 1;
    for (int i = 0; i < 4; i++)
        select_node(selection, x + ((i ^ nearest) & 1) * half_cells, z + ((i ^ nearest) >> 1) * half_cells, level - 1);
}

// A level must be unmorphed wherever a patch of the finer level can end, which is up to the diagonal of one of its own
// patches beyond that level's range. Returns the coarsest level.
static int set_lod_ranges(lod_selection *selection, const tw_quality_preset *preset)
{
    tw_water_grid grid = selection->mesh->grid;
    float range = 0;
    for (int level = 0;; level++) {
        float cell = grid.finest_cell * (float)(1 << level), patch_size = cell * PATCH_CELLS;
        float morph_width = (preset->mesh.ring_patches - 1.5f) * patch_size / 2;
        range += preset->mesh.ring_patches * patch_size;
        if ((level == 0 || cell <= ACCURATE_CELL) && 2 * cell > ACCURATE_CELL)
            range = fmaxf(range, ACCURATE_DISTANCE + morph_width);
        selection->morph_starts[level] = range - morph_width;
        selection->ranges[level] = range;
        if (range > preset->mesh.distance + 8 * grid.eye_clearance || level == MAX_LEVELS - 1)
            return level;
    }
}

void tw_water_mesh_select_patches(tw_water_mesh *mesh, const tw_frame_context *context)
{
    const tw_frame *frame = context->frame;
    const tw_quality_preset *preset = context->preset;
    double cell = context->water_bounds.is_enclosed ? preset->mesh.enclosed_water_cell : preset->mesh.open_water_cell;
    int64_t x = llround(frame->camera.position.x / cell), z = llround(frame->camera.position.z / cell);
    // `highest` sums the amplitudes, which greatly overestimates a sea of many waves: cap it at 5 standard deviations.
    float max_height = fminf(frame->water.waves->highest, 5 * context->uniforms.wave_height);
    mesh->grid = (tw_water_grid){(float)((double)x * cell - frame->water.anchor.x),
                                 (float)((double)z * cell - frame->water.anchor.z), (float)cell,
                                 fmaxf(fabsf(context->uniforms.eye.y) - max_height, 0)};
    mesh->patches.count = 0;

    lod_selection selection = {
        mesh, context, .horizontal_margin = frame->water.waves->is_cartoon ? 0 : 0.8f * max_height,
        .vertical_margin = max_height + (frame->scene->has_ripples ? (float)TIDEWIRE_MAX_SPLASH_DEPTH : 0)};
    int root_level = set_lod_ranges(&selection, preset), root_cells = PATCH_CELLS << root_level;
    int root_radius = (int)ceil(selection.ranges[root_level] / (root_cells * cell));
    for (int row = -root_radius; row <= root_radius; row++)
        for (int column = -root_radius; column <= root_radius; column++)
            select_node(&selection, column * root_cells - (int)(x & (root_cells - 1)),
                        row * root_cells - (int)(z & (root_cells - 1)), root_level);
    tw_gl_stream_buffer(GL_ARRAY_BUFFER, mesh->instance_buffer, mesh->patches.items,
                        mesh->patches.count * sizeof(tw_water_patch));
}

void tw_water_mesh_draw(const tw_water_mesh *mesh, GLuint program, tw_frame_context *context)
{
    glUseProgram(program);
    glUniform4f(0, mesh->grid.origin_x, mesh->grid.origin_z, mesh->grid.finest_cell, mesh->grid.eye_clearance);
    glBindVertexArray(mesh->vertex_array);
    for (uint32_t i = 0, count = mesh->patches.count; i < mesh->draw_count; i++) {
        uint32_t first = count * i / mesh->draw_count, end = count * (i + 1) / mesh->draw_count;
        if (i)
            glFlush();
        glDrawElementsInstancedBaseInstance(GL_TRIANGLES, PATCH_INDEX_COUNT, GL_UNSIGNED_SHORT, nullptr,
                                            (GLsizei)(end - first), first);
        context->draw_call_count++;
    }
}
