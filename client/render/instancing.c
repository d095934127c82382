#include "render/instancing.h"

#include <string.h>

#include "core/hash.h"

constexpr float CREASE_COSINE = 0.82f; // faces that meet at under 35 degrees share smoothed normals
constexpr int MAX_SMOOTHED_FACES = 64; // for each vertex
constexpr uint32_t MAX_CAVITY_LAYERS = 256;
constexpr float FISH_TAIL_ROOT_X = -0.62f;

// Makes a mesh of the indices that were added since the previous mesh.
static void finish_mesh(tw_mesh_pool *pool, bool is_closed)
{
    tw_render_mesh previous = pool->meshes.count ? pool->meshes.items[pool->meshes.count - 1] : (tw_render_mesh){};
    uint32_t first = previous.first_index + previous.index_count;
    TW_PUSH(pool->meshes, (tw_render_mesh){first, pool->indices.count - first, is_closed});
}

static void add_vertex(tw_mesh_pool *pool, tw_vec3 position, tw_vec3 normal, float weight)
{
    TW_PUSH(pool->vertices, (tw_render_vertex){.position = position, .weight = weight, .normal = normal});
}

// Triangulates the last rows x columns vertices. Seen from outside, columns run to the right and rows run up.
static void triangulate_grid(tw_mesh_pool *pool, uint32_t rows, uint32_t columns)
{
    const uint32_t first = pool->vertices.count - rows * columns;
    const uint32_t corners[6] = {0, 1, columns + 1, 0, columns + 1, columns};
    for (uint32_t row = 0; row + 1 < rows; row++)
        for (uint32_t i = 0; i < 6 * (columns - 1); i++)
            TW_PUSH(pool->indices, first + row * columns + i / 6 + corners[i % 6]);
}

static void add_box(tw_mesh_pool *pool)
{
    static const tw_vec3 axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (int face = 0; face < 6; face++) {
        tw_vec3 normal = tw_scale(axes[face % 3], face < 3 ? 1 : -1), right = axes[(face + 1) % 3];
        tw_vec3 up = tw_cross(normal, right);
        for (int i = 0; i < 4; i++)
            add_vertex(pool, tw_add_scaled(tw_add_scaled(normal, right, i & 1 ? 1 : -1), up, i & 2 ? 1 : -1), normal,
                       0);
        triangulate_grid(pool, 2, 2);
    }
    finish_mesh(pool, true);
}

// Each hemisphere has its own copy of the equator.
static void add_capsule(tw_mesh_pool *pool, uint32_t rings_per_hemisphere, uint32_t side_count)
{
    for (uint32_t row = 0; row < 2 * rings_per_hemisphere + 2; row++) {
        bool is_upper = row > rings_per_hemisphere;
        float latitude = ((float)(row - is_upper) / (float)rings_per_hemisphere - 1) * TW_PI_F / 2;
        for (uint32_t column = 0; column <= side_count; column++) {
            float longitude = TW_TAU_F * (float)(column % side_count) / (float)side_count;
            tw_vec3 position = {cosf(latitude) * sinf(longitude), sinf(latitude), cosf(latitude) * cosf(longitude)};
            add_vertex(pool, position, position, is_upper ? 1 : -1);
        }
    }
    triangulate_grid(pool, 2 * rings_per_hemisphere + 2, side_count + 1);
    finish_mesh(pool, true);
}

// `t` runs from 0 at the tail's root to 1 at the nose. The radius peaks at 0.64.
static float get_fish_radius(float t)
{
    float head = (t - 0.64f) / 0.36f;
    return head > 0 ? sqrtf(fmaxf(1 - powf(head, 2.3f), 0)) : 0.16f + 0.84f * sinf(t / 0.64f * TW_PI_F / 2);
}

// `strip` holds pairs of a root vertex and an edge vertex. A `side` of -1 mirrors it in z.
static void add_fin(tw_mesh_pool *pool, const tw_vec3 (*strip)[2], uint32_t pair_count, float side)
{
    tw_vec3 normal = tw_cross(tw_sub(strip[0][1], strip[0][0]), tw_sub(strip[1][1], strip[0][0]));
    normal = tw_normalize((tw_vec3){side * normal.x, side * normal.y, normal.z});
    for (uint32_t i = 0; i < 2 * pair_count; i++) {
        tw_vec3 position = strip[i / 2][i % 2];
        add_vertex(pool, (tw_vec3){position.x, position.y, side * position.z}, normal, i % 2 ? 1 : 0.4f);
    }
    triangulate_grid(pool, pair_count, 2);
}

static void add_fish(tw_mesh_pool *pool, uint32_t ring_count, uint32_t side_count, bool has_small_fins)
{
    // The tail is twisted out of the vertical plane, so that it is visible from above.
    static const tw_vec3 tail[][2] = {{{-0.56f, 0.18f, 0}, {-1.05f, 0.95f, 0.5f}},
                                      {{-0.6f, 0, 0}, {-0.86f, 0, 0}},
                                      {{-0.56f, -0.18f, 0}, {-1.05f, -0.95f, -0.5f}}};
    static const tw_vec3 dorsal[][2] = {{{0.36f, 0.9f, 0}, {0.2f, 1.5f, 0}},
                                        {{0.05f, 0.8f, 0}, {-0.08f, 1.25f, 0}},
                                        {{-0.3f, 0.5f, 0}, {-0.4f, 0.8f, 0}}};
    static const tw_vec3 pectoral[][2] = {{{0.58f, -0.35f, 0.8f}, {0.42f, -0.55f, 2.1f}},
                                          {{0.52f, -0.35f, 0.8f}, {0.27f, -0.55f, 2.05f}},
                                          {{0.46f, -0.35f, 0.8f}, {0.22f, -0.5f, 1.35f}}};
    static const tw_vec3 pelvic[][2] = {{{0.02f, -0.55f, 0.5f}, {-0.16f, -0.8f, 1.4f}},
                                        {{-0.08f, -0.55f, 0.45f}, {-0.27f, -0.8f, 0.95f}}};
    for (uint32_t row = 0; row <= ring_count; row++) {
        float t = sinf((float)row / (float)ring_count * TW_PI_F / 2), radius = get_fish_radius(t);
        float taper = (get_fish_radius(t - 0.01f) - radius) / (0.01f * (1 - FISH_TAIL_ROOT_X));
        for (uint32_t column = 0; column <= side_count; column++) {
            float angle = TW_TAU_F * (float)(column % side_count) / (float)side_count;
            add_vertex(pool, (tw_vec3){tw_lerp(FISH_TAIL_ROOT_X, 1, t), radius * cosf(angle), radius * sinf(angle)},
                       tw_normalize((tw_vec3){taper, cosf(angle), sinf(angle)}), 0);
        }
    }
    triangulate_grid(pool, ring_count + 1, side_count + 1);
    add_fin(pool, tail, TW_COUNT(tail), 1);
    if (has_small_fins) {
        add_fin(pool, dorsal, TW_COUNT(dorsal), 1);
        for (int side = -1; side <= 1; side += 2) {
            add_fin(pool, pectoral, TW_COUNT(pectoral), (float)side);
            add_fin(pool, pelvic, TW_COUNT(pelvic), (float)side);
        }
    }
    finish_mesh(pool, false);
}

// Its length is twice the triangle's area.
static tw_vec3 get_face_normal(const tidewire_triangles *mesh, uint32_t triangle)
{
    const uint32_t *corners = mesh->indices + 3 * (size_t)triangle;
    tw_vec3 first = tw_vec3_from(mesh->vertices[corners[0]]);
    return tw_cross(tw_sub(tw_vec3_from(mesh->vertices[corners[1]]), first),
                    tw_sub(tw_vec3_from(mesh->vertices[corners[2]]), first));
}

static uint64_t hash_edge(tidewire_vec3 from, tidewire_vec3 to)
{
    // Adding zero converts -0 to 0.
    float coordinates[6] = {from.x + 0.0f, from.y + 0.0f, from.z + 0.0f, to.x + 0.0f, to.y + 0.0f, to.z + 0.0f};
    tw_hash hash = 0;
    TW_HASH_VALUE(&hash, coordinates);
    return hash;
}

// True if every directed edge has an opposite, and the signed volume is positive.
static bool is_mesh_closed(const tidewire_triangles *mesh)
{
    uint64_t unmatched_hashes = 0;
    double volume = 0;
    for (uint32_t corner = 0; corner < 3 * mesh->triangle_count; corner++) {
        tidewire_vec3 from = mesh->vertices[mesh->indices[corner]];
        tidewire_vec3 to = mesh->vertices[mesh->indices[corner - corner % 3 + (corner + 1) % 3]];
        unmatched_hashes += hash_edge(from, to) - hash_edge(to, from);
        volume += tw_dot(tw_vec3_from(from), get_face_normal(mesh, corner / 3));
    }
    return !unmatched_hashes && volume > 0;
}

// Adds the index for `corner`, reusing the vertex of an earlier corner in its linked list if one is equal.
static void add_corner(tw_mesh_pool *pool, tw_render_vertex vertex, uint32_t corner, const uint32_t *next_links)
{
    uint32_t first_index = pool->indices.count - corner, link = next_links[corner];
    for (int i = 0; link && i < MAX_SMOOTHED_FACES; i++, link = next_links[link - 1]) {
        uint32_t index = pool->indices.items[first_index + link - 1];
        const tw_render_vertex *other = &pool->vertices.items[index];
        if (tw_dot(other->normal, vertex.normal) > 0.99999f && !memcmp(other->colour, vertex.colour, 4)) {
            TW_PUSH(pool->indices, index);
            return;
        }
    }
    TW_PUSH(pool->indices, pool->vertices.count);
    TW_PUSH(pool->vertices, vertex);
}

typedef struct {
    float height;
    uint32_t index, corners[3];
} triangle_key;

static int compare_height_descending(const void *first, const void *second)
{
    const triangle_key *a = first, *b = second;
    return a->height != b->height ? (a->height < b->height ? 1 : -1) : (a->index > b->index) - (a->index < b->index);
}

// Most bodies are viewed from above, so this order lets the early depth test reject what a deck or a roof occludes.
static void sort_triangles_top_down(tw_mesh_pool *pool, uint32_t triangle_count)
{
    triangle_key *keys = TW_NEW(triangle_key, triangle_count);
    uint32_t *indices = pool->indices.items + pool->indices.count - 3 * (size_t)triangle_count;
    for (uint32_t i = 0; i < 3 * triangle_count; i++) {
        keys[i / 3].index = i / 3;
        keys[i / 3].corners[i % 3] = indices[i];
        keys[i / 3].height += pool->vertices.items[indices[i]].position.y;
    }
    qsort(keys, triangle_count, sizeof *keys, compare_height_descending);
    for (uint32_t i = 0; i < 3 * triangle_count; i++)
        indices[i] = keys[i / 3].corners[i % 3];
    free(keys);
}

static void add_scene_mesh(tw_mesh_pool *pool, const tidewire_mesh *mesh)
{
    // For each vertex, a linked list of the corners that use it, latest first. A link is a corner's index + 1.
    const tidewire_triangles *drawn = &mesh->drawn;
    uint32_t corner_count = 3 * drawn->triangle_count;
    uint32_t *heads = TW_NEW(uint32_t, drawn->vertex_count), *next_links = TW_NEW(uint32_t, corner_count);
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        next_links[corner] = heads[drawn->indices[corner]];
        heads[drawn->indices[corner]] = corner + 1;
    }
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        tw_vec3 normal = tw_normalize(get_face_normal(drawn, corner / 3)), sum = tw_scale(normal, 1e-9f);
        uint32_t link = heads[drawn->indices[corner]];
        for (int i = 0; link && i < MAX_SMOOTHED_FACES; i++, link = next_links[link - 1]) {
            tw_vec3 other = get_face_normal(drawn, (link - 1) / 3);
            if (tw_dot(tw_normalize(other), normal) > CREASE_COSINE)
                sum = tw_add(sum, other);
        }
        tw_render_vertex vertex = {tw_vec3_from(drawn->vertices[drawn->indices[corner]]), .normal = tw_normalize(sum)};
        if (mesh->colours) {
            memcpy(vertex.colour, mesh->colours + corner / 3 * 3, 3);
            vertex.colour[3] = 255;
        }
        add_corner(pool, vertex, corner, next_links);
    }
    free(heads);
    free(next_links);
    sort_triangles_top_down(pool, drawn->triangle_count);
    finish_mesh(pool, is_mesh_closed(drawn));
}

void tw_instancing_init(tw_instancing *instancing, tw_resources *resources)
{
    instancing->vertex_array = tw_resources_create_vertex_array(resources);
    instancing->vertex_buffer = tw_resources_create_buffer(resources);
    instancing->index_buffers[0] = tw_resources_create_buffer(resources);
    instancing->index_buffers[1] = tw_resources_create_buffer(resources);
    instancing->instance_buffer = tw_resources_create_buffer(resources);
    instancing->command_buffer = tw_resources_create_buffer(resources);
    tw_gl_set_attributes(instancing->vertex_buffer, sizeof(tw_render_vertex), false, 0,
                         (tw_gl_attribute[]){{4, GL_FLOAT, offsetof(tw_render_vertex, position)},
                                             {3, GL_FLOAT, offsetof(tw_render_vertex, normal)},
                                             {4, GL_UNSIGNED_BYTE, offsetof(tw_render_vertex, colour)},
                                             {}});
    tw_gl_set_attributes(instancing->instance_buffer, sizeof(tw_instance), true, 3,
                         (tw_gl_attribute[]){{3, GL_FLOAT, offsetof(tw_instance, origin)},
                                             {4, GL_FLOAT, offsetof(tw_instance, rotation)},
                                             {3, GL_FLOAT, offsetof(tw_instance, scale)},
                                             {4, GL_FLOAT, offsetof(tw_instance, parameters)},
                                             {4, GL_UNSIGNED_BYTE, offsetof(tw_instance, colour)},
                                             {1, GL_UNSIGNED_INT, offsetof(tw_instance, material)},
                                             {}});
}

static void unload_scene(tw_instancing *instancing)
{
    for (uint32_t i = 0; i < TW_INSTANCE_GROUP_COUNT * instancing->pool.meshes.count; i++)
        free(instancing->batches[i].items);
    free(instancing->batches);
    TW_EACH (cavity, instancing->cavities)
        free(cavity->map);
    instancing->cavities.count = 0;
    instancing->pool.vertices.count = instancing->pool.indices.count = instancing->pool.meshes.count = 0;
    glDeleteTextures(1, &instancing->cavity_texture);
}

void tw_instancing_release(tw_instancing *instancing)
{
    unload_scene(instancing);
    free(instancing->pool.vertices.items);
    free(instancing->pool.indices.items);
    free(instancing->pool.meshes.items);
    free(instancing->cavities.items);
    free(instancing->commands.items);
}

static void load_cavities(tw_instancing *instancing, const tidewire_scene *scene)
{
    constexpr int SIZE = TIDEWIRE_CAVITY_SIZE;
    uint32_t layer_count = 0;
    for (uint32_t i = 0; i < scene->mesh_count; i++) {
        tidewire_cavity *map = TW_NEW(tidewire_cavity, 1);
        bool has_layer = tidewire_compute_cavity(&scene->meshes[i].drawn, map) && layer_count < MAX_CAVITY_LAYERS;
        TW_PUSH(instancing->cavities, (tw_mesh_cavity){map, has_layer ? ++layer_count : 0});
    }
    instancing->cavity_texture = tw_gl_create_texture(
        (tw_gl_texture_desc){GL_RG32F, SIZE, SIZE, (int)TW_MAX(layer_count, 1), .is_unfiltered = true});
    TW_EACH (cavity, instancing->cavities)
        if (cavity->layer)
            glTexSubImage3D(GL_TEXTURE_2D_ARRAY, 0, 0, 0, (GLint)cavity->layer - 1, SIZE, SIZE, 1, GL_RG, GL_FLOAT,
                            cavity->map->spans);
}

static void upload_static_buffer(GLenum binding, GLuint buffer, const void *data, size_t size)
{
    glBindBuffer(binding, buffer);
    glBufferData(binding, (GLsizeiptr)size, data, GL_STATIC_DRAW);
}

void tw_instancing_load_scene(tw_instancing *instancing, const tidewire_scene *scene)
{
    unload_scene(instancing);
    tw_mesh_pool *pool = &instancing->pool;
    add_box(pool);
    add_capsule(pool, 6, 24);
    add_capsule(pool, 3, 12);
    add_capsule(pool, 2, 7);
    add_fish(pool, 18, 12, true);
    add_fish(pool, 8, 6, true);
    add_fish(pool, 4, 4, false);
    for (uint32_t i = 0; i < scene->mesh_count; i++)
        add_scene_mesh(pool, &scene->meshes[i]);

    instancing->batches = TW_NEW(tw_instance_array, TW_INSTANCE_GROUP_COUNT * (size_t)pool->meshes.count);
    uint32_t *reversed = TW_NEW(uint32_t, pool->indices.count);
    TW_EACH (mesh, pool->meshes)
        for (uint32_t i = 0; i < mesh->index_count; i++)
            reversed[mesh->first_index + i] =
                pool->indices.items[mesh->first_index + mesh->index_count - 3 * (i / 3 + 1) + i % 3];
    size_t index_size = pool->indices.count * sizeof *reversed;
    glBindVertexArray(instancing->vertex_array);
    upload_static_buffer(GL_ARRAY_BUFFER, instancing->vertex_buffer, pool->vertices.items,
                         pool->vertices.count * sizeof(tw_render_vertex));
    upload_static_buffer(GL_ELEMENT_ARRAY_BUFFER, instancing->index_buffers[1], reversed, index_size);
    upload_static_buffer(GL_ELEMENT_ARRAY_BUFFER, instancing->index_buffers[0], pool->indices.items, index_size);
    free(reversed);
    load_cavities(instancing, scene);
}

void tw_instancing_upload(tw_instancing *instancing)
{
    constexpr size_t STRIDE = sizeof(tw_instance);
    uint32_t mesh_count = instancing->pool.meshes.count, first = 0;
    instancing->instance_count = instancing->commands.count = 0;
    for (uint32_t i = 0; i < TW_INSTANCE_GROUP_COUNT * mesh_count; i++)
        instancing->instance_count += instancing->batches[i].count;
    tw_gl_stream_buffer(GL_ARRAY_BUFFER, instancing->instance_buffer, nullptr, instancing->instance_count * STRIDE);

    for (uint32_t i = 0; i < TW_INSTANCE_GROUP_COUNT * mesh_count; i++) {
        // Boxes, which are mesh 0, are drawn last: they are the floors and walls that the other meshes occlude.
        uint32_t mesh_index = (i + 1) % mesh_count;
        tw_instance_array *batch = &instancing->batches[i - i % mesh_count + mesh_index];
        tw_render_mesh mesh = instancing->pool.meshes.items[mesh_index];
        if (batch->count) {
            glBufferSubData(GL_ARRAY_BUFFER, first * STRIDE, batch->count * STRIDE, batch->items);
            TW_PUSH(instancing->commands,
                    (tw_draw_command){mesh.index_count, batch->count, mesh.first_index, 0, first});
        }
        instancing->first_commands[i / mesh_count + 1] = instancing->commands.count;
        first += batch->count;
        batch->count = 0;
    }
    tw_gl_stream_buffer(GL_DRAW_INDIRECT_BUFFER, instancing->command_buffer, instancing->commands.items,
                        instancing->commands.count * sizeof(tw_draw_command));
    tw_gl_bind_texture_array(TW_UNIT_CAVITIES, instancing->cavity_texture);
}

void tw_instancing_set_triangle_order(const tw_instancing *instancing, bool is_from_below)
{
    glBindVertexArray(instancing->vertex_array);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, instancing->index_buffers[is_from_below]);
}

void tw_instancing_draw(const tw_instancing *instancing, GLuint program, tw_render_queue queue, tw_cull_class first,
                        tw_cull_class last, tw_frame_context *context)
{
    TW_ASSERT(first <= last && last < TW_CULL_CLASS_COUNT);
    const uint32_t *first_commands = instancing->first_commands + (size_t)queue * TW_CULL_CLASS_COUNT;
    uint32_t command_count = first_commands[last + 1] - first_commands[first];
    if (!command_count)
        return;
    glUseProgram(program);
    glBindVertexArray(instancing->vertex_array);
    glBindBuffer(GL_DRAW_INDIRECT_BUFFER, instancing->command_buffer);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes the offset as a pointer
    const void *offset = (const void *)(first_commands[first] * sizeof(tw_draw_command));
    glMultiDrawElementsIndirect(GL_TRIANGLES, GL_UNSIGNED_INT, offset, (GLsizei)command_count, 0);
    context->draw_call_count++;
}

tw_instance tw_make_capsule_instance(tw_vec3 from, tw_vec3 to, float from_radius, float to_radius, tw_srgb colour)
{
    // The shortest arc from +y to the axis, or a half turn about x if they are opposite.
    tw_vec3 axis = tw_sub(to, from);
    float length = tw_length(axis);
    tw_quat arc = {axis.z, 0, -axis.x, length + axis.y};
    return (tw_instance){.origin = tw_add_scaled(from, axis, 0.5f),
                         .rotation = arc.w > 1e-6f * length ? tw_quat_normalize(arc) : (tw_quat){1, 0, 0, 0},
                         .scale = {from_radius, from_radius, from_radius},
                         .colour = colour,
                         .parameters = {{length / 2, to_radius / from_radius - 1}}};
}
