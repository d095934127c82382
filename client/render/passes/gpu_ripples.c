#include "render/passes/gpu_ripples.h"

#include <string.h>

#include "core/assert.h"
#include "core/grid_map.h"

// These mirror ripple_slots.glsl and ripple_shade.comp.
constexpr int TILE_SIZE = TIDEWIRE_RIPPLE_TILE;
constexpr int TILE_CELLS = TILE_SIZE * TILE_SIZE;
constexpr int TILE_TEXELS_X = TILE_SIZE / 4;
constexpr int ATLAS_COLUMNS = 64;
constexpr int ROWS_PER_INVOCATION = 16;

constexpr int PATCHES_PER_BATCH = 128;
enum { STEP, PATCH, GATHER, SHADE, PROGRAM_COUNT };
enum { NOW, BEFORE, MASKS, ATLAS_COUNT };

constexpr double FADE_METRES = 8;   // beyond the window
constexpr int MAX_MIPMAP_LEVEL = 4; // at which a ripple averages to zero

typedef struct {
    uint32_t slot[4];
    float now[TILE_CELLS], before[TILE_CELLS];
} packed_patch;

struct tw_gpu_ripples {
    tidewire_ripples *source;
    GLuint programs[PROGRAM_COUNT], storage, uniforms;
    GLuint atlases[ATLAS_COUNT];
    int atlas_rows; // of slots
    packed_patch patch_batch[PATCHES_PER_BATCH];

    // The grid that shaders sample: the part of the window that has tiles, with a border of zeros.
    GLuint grid, normal_map;
    bool is_flat;
    double cell;
    tidewire_point centre;
    int32_t first_tile[2], tile_count[2];
    tw_id_array slots;
};

static void resize_grid(tw_gpu_ripples *ripples, int32_t tiles_x, int32_t tiles_z)
{
    glDeleteTextures(1, &ripples->grid);
    glDeleteTextures(1, &ripples->normal_map);
    int width = tiles_x * TILE_SIZE, height = tiles_z * TILE_SIZE;
    ripples->grid = tw_gl_create_texture((tw_gl_texture_desc){GL_R32F, width, height, .is_unfiltered = true});
    ripples->normal_map =
        tw_gl_create_texture((tw_gl_texture_desc){GL_RGBA16F, width, height, .has_mipmaps = true, .is_zeroed = true});
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, MAX_MIPMAP_LEVEL);
    ripples->tile_count[0] = tiles_x;
    ripples->tile_count[1] = tiles_z;
}

tw_gpu_ripples *tw_gpu_ripples_create(tw_resources *resources)
{
    static const char *const files[PROGRAM_COUNT] = {"ripple_step.comp", "ripple_patch.comp", "ripple_gather.comp",
                                                     "ripple_shade.comp"};
    tw_gpu_ripples *ripples = TW_NEW(tw_gpu_ripples, 1);
    for (int i = 0; i < PROGRAM_COUNT; i++)
        ripples->programs[i] = tw_resources_create_program(resources, files[i], nullptr, nullptr);
    ripples->storage = tw_resources_create_buffer(resources);
    ripples->uniforms = tw_resources_create_buffer(resources);
    resize_grid(ripples, 1, 1);
    return ripples;
}

void tw_gpu_ripples_destroy(tw_gpu_ripples *ripples)
{
    glDeleteTextures(ATLAS_COUNT, ripples->atlases);
    glDeleteTextures(1, &ripples->grid);
    glDeleteTextures(1, &ripples->normal_map);
    free(ripples->slots.items);
    free(ripples);
}

static void write_slot(GLuint atlas, uint32_t slot, GLenum format, GLenum type, const void *values)
{
    glBindTexture(GL_TEXTURE_2D, atlas);
    glTexSubImage2D(GL_TEXTURE_2D, 0, (int)slot % ATLAS_COLUMNS * TILE_TEXELS_X, (int)slot / ATLAS_COLUMNS * TILE_SIZE,
                    TILE_TEXELS_X, TILE_SIZE, format, type, values);
}

static void clear_slot(const tw_gpu_ripples *ripples, uint32_t slot)
{
    static const float zeros[TILE_CELLS];
    write_slot(ripples->atlases[NOW], slot, GL_RGBA, GL_FLOAT, zeros);
    write_slot(ripples->atlases[BEFORE], slot, GL_RGBA, GL_FLOAT, zeros);
}

static void reserve_slots(tw_gpu_ripples *ripples, uint32_t slot_count)
{
    TW_ASSERT(slot_count <= TIDEWIRE_MOST_RIPPLE_SLOTS);
    int rows = TW_MAX(ripples->atlas_rows, 1), width = ATLAS_COLUMNS * TILE_TEXELS_X;
    while ((uint32_t)rows * ATLAS_COLUMNS < slot_count)
        rows *= 2;
    if (rows == ripples->atlas_rows)
        return;
    for (int i = 0; i < ATLAS_COUNT; i++) {
        GLenum format = i == MASKS ? GL_RGBA8UI : GL_RGBA32F;
        GLuint old = ripples->atlases[i];
        ripples->atlases[i] =
            tw_gl_create_texture((tw_gl_texture_desc){format, width, rows * TILE_SIZE, .is_unfiltered = true});
        if (old)
            glCopyImageSubData(old, GL_TEXTURE_2D, 0, 0, 0, 0, ripples->atlases[i], GL_TEXTURE_2D, 0, 0, 0, 0, width,
                               ripples->atlas_rows * TILE_SIZE, 1);
        glDeleteTextures(1, &old);
    }
    ripples->atlas_rows = rows;
    clear_slot(ripples, 0);
}

static void init_new_tiles(tw_gpu_ripples *ripples, const tidewire_ripple_update *update)
{
    glActiveTexture(GL_TEXTURE0);
    reserve_slots(ripples, update->slot_count);
    for (const tidewire_ripple_tile *tile = update->tiles; tile < update->tiles + update->tile_count; tile++)
        if (tile->is_new) {
            uint8_t mask[TILE_CELLS];
            tidewire_ripple_mask(ripples->source, tile, mask);
            write_slot(ripples->atlases[MASKS], tile->slot, GL_RGBA_INTEGER, GL_UNSIGNED_BYTE, mask);
            clear_slot(ripples, tile->slot);
        }
}

static void upload_storage(const tw_gpu_ripples *ripples, const void *data, size_t size)
{
    tw_gl_stream_block(GL_SHADER_STORAGE_BUFFER, 0, ripples->storage, data, size);
}

static void step_tiles(tw_gpu_ripples *ripples, const tidewire_ripple_update *update)
{
    glUseProgram(ripples->programs[STEP]);
    glUniform3f(0, update->own, update->neighbour, update->past);
    upload_storage(ripples, update->tiles, update->tile_count * sizeof *update->tiles);
    tw_gl_bind_texture(3, ripples->atlases[MASKS]);
    for (uint32_t step = 0; step < update->steps; step++) {
        GLuint now = ripples->atlases[NOW], next = ripples->atlases[BEFORE];
        tw_gl_bind_texture(1, now);
        glBindImageTexture(0, next, 0, GL_FALSE, 0, GL_READ_WRITE, GL_RGBA32F);
        tw_gl_dispatch_groups(update->tile_count, 1, 1);
        ripples->atlases[NOW] = next;
        ripples->atlases[BEFORE] = now;
    }
}

static void add_patches(tw_gpu_ripples *ripples, const tidewire_ripple_update *update)
{
    glUseProgram(ripples->programs[PATCH]);
    glBindImageTexture(0, ripples->atlases[NOW], 0, GL_FALSE, 0, GL_READ_WRITE, GL_RGBA32F);
    glBindImageTexture(1, ripples->atlases[BEFORE], 0, GL_FALSE, 0, GL_READ_WRITE, GL_RGBA32F);
    for (uint32_t first = 0; first < update->patch_count; first += PATCHES_PER_BATCH) {
        uint32_t count = TW_MIN(update->patch_count - first, PATCHES_PER_BATCH);
        for (uint32_t i = 0; i < count; i++) {
            const tidewire_ripple_patch *patch = &update->patches[first + i];
            ripples->patch_batch[i].slot[0] = patch->slot;
            memcpy(ripples->patch_batch[i].now, patch->now, sizeof ripples->patch_batch[i].now);
            memcpy(ripples->patch_batch[i].before, patch->before, sizeof ripples->patch_batch[i].before);
        }
        upload_storage(ripples, ripples->patch_batch, count * sizeof *ripples->patch_batch);
        tw_gl_dispatch_groups(count, 1, 1);
    }
}

// Fits the grid to the tiles inside the window. Returns false if there are none.
static bool fit_grid(tw_gpu_ripples *ripples, const tidewire_ripple_update *update)
{
    double centre[2] = {ripples->centre.x, ripples->centre.z}, tile_metres = TILE_SIZE * update->cell;
    double half = TIDEWIRE_RIPPLE_REACH + FADE_METRES + 4 * update->cell;
    int32_t counts[2];
    for (int axis = 0; axis < 2; axis++) {
        int32_t first = INT32_MAX, last = INT32_MIN;
        for (const tidewire_ripple_tile *tile = update->tiles; tile < update->tiles + update->tile_count; tile++) {
            int32_t coordinate = axis ? tile->z : tile->x;
            first = TW_MIN(first, coordinate - 1);
            last = TW_MAX(last, coordinate + 1);
        }
        first = TW_MAX(first, tw_grid_get_cell(centre[axis] - half, tile_metres));
        last = TW_MIN(last, tw_grid_get_cell(centre[axis] + half, tile_metres));
        if (first > last)
            return false;
        ripples->first_tile[axis] = first;
        counts[axis] = TW_MAX(last - first + 1, ripples->tile_count[axis]);
    }
    if (counts[0] != ripples->tile_count[0] || counts[1] != ripples->tile_count[1])
        resize_grid(ripples, counts[0], counts[1]);
    return true;
}

static void gather_grid(tw_gpu_ripples *ripples, const tidewire_ripple_update *update, float fraction)
{
    uint32_t columns = (uint32_t)ripples->tile_count[0], rows = (uint32_t)ripples->tile_count[1];
    TW_RESERVE(ripples->slots, columns * rows);
    memset(ripples->slots.items, 0, columns * rows * sizeof *ripples->slots.items);
    for (const tidewire_ripple_tile *tile = update->tiles; tile < update->tiles + update->tile_count; tile++) {
        uint32_t column = (uint32_t)(tile->x - ripples->first_tile[0]),
                 row = (uint32_t)(tile->z - ripples->first_tile[1]);
        if (column < columns && row < rows)
            ripples->slots.items[row * columns + column] = tile->slot;
    }
    glUseProgram(ripples->programs[GATHER]);
    glUniform1f(0, fraction);
    upload_storage(ripples, ripples->slots.items, columns * rows * sizeof *ripples->slots.items);
    tw_gl_bind_texture(1, ripples->atlases[NOW]);
    tw_gl_bind_texture(2, ripples->atlases[BEFORE]);
    glBindImageTexture(0, ripples->grid, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_R32F);
    tw_gl_dispatch_groups(columns, rows, 1);
}

void tw_gpu_ripples_advance(tw_gpu_ripples *ripples, tidewire_ripples *source, tidewire_moment moment)
{
    bool is_first = source != ripples->source;
    tidewire_ripple_update update =
        source ? tidewire_update_ripples(source, moment, is_first) : (tidewire_ripple_update){.cell = 1};
    if (is_first)
        resize_grid(ripples, 1, 1);
    ripples->source = source;
    ripples->is_flat = true;
    ripples->cell = update.cell;
    ripples->centre = moment.point_of_view;
    if (!update.tile_count)
        return;
    init_new_tiles(ripples, &update);
    step_tiles(ripples, &update);
    add_patches(ripples, &update);
    ripples->is_flat = !fit_grid(ripples, &update);
    if (!ripples->is_flat)
        gather_grid(ripples, &update, moment.fraction);
}

void tw_gpu_ripples_update_normal_map(tw_gpu_ripples *ripples)
{
    if (ripples->is_flat)
        return;
    glUseProgram(ripples->programs[SHADE]);
    glUniform1f(0, (float)(1 / ripples->cell));
    tw_gl_bind_texture(1, ripples->grid);
    glBindImageTexture(0, ripples->normal_map, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA16F);
    tw_gl_dispatch_groups((uint32_t)ripples->tile_count[0],
                          (uint32_t)ripples->tile_count[1] * TILE_SIZE / ROWS_PER_INVOCATION, 1);
    glBindTexture(GL_TEXTURE_2D, ripples->normal_map);
    glGenerateMipmap(GL_TEXTURE_2D);
}

void tw_gpu_ripples_bind(const tw_gpu_ripples *ripples, double anchor_x, double anchor_z)
{
    double tile_metres = TILE_SIZE * ripples->cell;
    struct {
        float origin[2], centre[2], size[2], cells_per_metre, edge, fade, padding[3];
    } block = {{(float)(ripples->first_tile[0] * tile_metres - anchor_x),
                (float)(ripples->first_tile[1] * tile_metres - anchor_z)},
               {(float)(ripples->centre.x - anchor_x), (float)(ripples->centre.z - anchor_z)},
               {(float)(ripples->tile_count[0] * TILE_SIZE), (float)(ripples->tile_count[1] * TILE_SIZE)},
               (float)(1 / ripples->cell),
               ripples->is_flat ? 0 : (float)(TIDEWIRE_RIPPLE_REACH + FADE_METRES),
               .fade = (float)FADE_METRES};
    tw_gl_stream_block(GL_UNIFORM_BUFFER, TW_BLOCK_RIPPLES, ripples->uniforms, &block, sizeof block);
    tw_gl_bind_texture(1, ripples->grid);
    tw_gl_bind_texture(2, ripples->normal_map);
}
