// Instanced drawing. Instances are grouped by render queue, culling class and mesh, so a pass needs one indirect draw
// call for each queue, whatever the number of bodies.
#pragma once

#include "core/assert.h"
#include "render/frame_context.h"

// Primitives span -1 to 1 on each axis. LOD0 is the finest level of detail.
typedef enum {
    TW_PRIMITIVE_BOX,
    TW_PRIMITIVE_CAPSULE_LOD0, // a sphere whose hemispheres the vertex shader separates along y
    TW_PRIMITIVE_CAPSULE_LOD1,
    TW_PRIMITIVE_CAPSULE_LOD2,
    TW_PRIMITIVE_FISH_LOD0,
    TW_PRIMITIVE_FISH_LOD1,
    TW_PRIMITIVE_FISH_LOD2,
    TW_PRIMITIVE_COUNT,
} tw_primitive;

// The per-vertex inputs of body.vert.
typedef struct {
    tw_vec3 position;
    float weight; // -1 or 1 on a capsule's hemispheres, and up to 1 on a fish's fins
    tw_vec3 normal;
    uint8_t colour[4];
} tw_render_vertex;

typedef struct {
    uint32_t first_index, index_count;
    bool is_closed; // with outward normals, so its back faces can be culled
} tw_render_mesh;

// One vertex array and one index array for every mesh.
typedef struct {
    TW_ARRAY(tw_render_vertex) vertices;
    tw_id_array indices;
    TW_ARRAY(tw_render_mesh) meshes; // the scene's mesh i is at TW_PRIMITIVE_COUNT + i
} tw_mesh_pool;

// Mirrors body.glsl. The low byte of a material is a layer of the material texture.
typedef enum : uint32_t {
    TW_MATERIAL_FISH = 1 << 8,
    TW_MATERIAL_MESH = 1 << 9,
    TW_MATERIAL_OVERRIDE_COLOUR = 1 << 10, // a mesh's vertex colours are ignored
    TW_MATERIAL_PROBE = 1 << 11,           // turns blue under water
    TW_MATERIAL_CAVITY_LAYER = 1 << 16,    // multiplied by a tw_mesh_cavity's `layer`
} tw_material_flag;

typedef struct {
    uint8_t red, green, blue;
} tw_srgb;

// The per-instance inputs of body.vert.
typedef struct {
    tw_vec3 origin;
    uint32_t material;
    tw_quat rotation;
    tw_vec3 scale;
    tw_srgb colour;
    uint8_t seed; // varies the texture between bodies
    // A capsule: half its length without caps, and its top radius / bottom radius - 1. A fish: the swim cycle's phase
    // and amplitude, and the spine's curvature. A scene mesh: the centre and half size of its cavity map.
    vec4s parameters;
} tw_instance;

// Ordered so that each pass draws a contiguous range.
typedef enum {
    TW_CULL_SHADOW_ONLY, // outside the view, but its shadow or reflection may be inside
    TW_CULL_NEAR,        // in view
    TW_CULL_FAR,         // in view, but too far or too small for a shadow or a reflection
    TW_CULL_DEBUG,       // a debug marker
    TW_CULL_CLASS_COUNT,
} tw_cull_class;

// Fish, balls and nets need the full shader. The rest use its SIMPLE variant, with back-face culling if closed.
typedef enum { TW_QUEUE_COMPLEX, TW_QUEUE_TWO_SIDED, TW_QUEUE_CLOSED, TW_QUEUE_COUNT } tw_render_queue;

constexpr uint32_t TW_INSTANCE_GROUP_COUNT = (uint32_t)TW_QUEUE_COUNT * TW_CULL_CLASS_COUNT;

typedef TW_ARRAY(tw_instance) tw_instance_array;

typedef struct {
    uint32_t index_count, instance_count, first_index, first_vertex, first_instance;
} tw_draw_command;

typedef struct {
    tidewire_cavity *map;
    uint32_t layer; // its index in the cavity texture + 1, or 0 if the mesh has no cavity
} tw_mesh_cavity;

typedef struct {
    GLuint vertex_array, vertex_buffer, instance_buffer, command_buffer, cavity_texture;
    GLuint index_buffers[2]; // triangles sorted top down, and bottom up
    tw_mesh_pool pool;
    TW_ARRAY(tw_mesh_cavity) cavities; // by scene mesh
    tw_instance_array *batches;        // by queue, then by culling class, then by mesh
    TW_ARRAY(tw_draw_command) commands;
    uint32_t first_commands[TW_INSTANCE_GROUP_COUNT + 1], instance_count;
} tw_instancing;

void tw_instancing_init(tw_instancing *instancing, tw_resources *resources);
void tw_instancing_release(tw_instancing *instancing);

// Uploads the scene's meshes and cavity maps. Must precede the functions below.
void tw_instancing_load_scene(tw_instancing *instancing, const tidewire_scene *scene);

// `mesh` indexes the mesh pool.
static inline void tw_instancing_add(tw_instancing *instancing, tw_cull_class cull_class, uint32_t mesh,
                                     const tw_instance *instance)
{
    TW_ASSERT(cull_class < TW_CULL_CLASS_COUNT && mesh < instancing->pool.meshes.count);
    uint8_t layer = (uint8_t)instance->material;
    tw_render_queue queue = instancing->pool.meshes.items[mesh].is_closed ? TW_QUEUE_CLOSED : TW_QUEUE_TWO_SIDED;
    if (instance->material & TW_MATERIAL_FISH || layer == TIDEWIRE_TEXTURE_NET || layer == TIDEWIRE_TEXTURE_BALL)
        queue = TW_QUEUE_COMPLEX;
    uint32_t group = (uint32_t)queue * TW_CULL_CLASS_COUNT + cull_class;
    tw_instance_array *batch = &instancing->batches[group * instancing->pool.meshes.count + mesh];
    TW_PUSH(*batch, *instance);
}

// Uploads the added instances, and empties the batches for the next frame.
void tw_instancing_upload(tw_instancing *instancing);

// Selects the triangle order that is front to back for a view from below, or from above.
void tw_instancing_set_triangle_order(const tw_instancing *instancing, bool is_from_below);

// Draws the classes from `first` to `last` inclusive.
void tw_instancing_draw(const tw_instancing *instancing, GLuint program, tw_render_queue queue, tw_cull_class first,
                        tw_cull_class last, tw_frame_context *context);

// A hash of the body's id, which varies its texture and the phase of its animation.
static inline uint8_t tw_get_body_seed(const tidewire_body *body)
{
    return (uint8_t)(body->id * 2654435761u >> 24);
}

// `from` and `to` are the centres of its hemispheres.
tw_instance tw_make_capsule_instance(tw_vec3 from, tw_vec3 to, float from_radius, float to_radius, tw_srgb colour);

// The coarsest capsule whose silhouette is accurate to one pixel.
static inline tw_primitive tw_select_capsule_lod(float radius_pixels)
{
    return TW_PRIMITIVE_CAPSULE_LOD2 - (radius_pixels > 6) - (radius_pixels > 18);
}
