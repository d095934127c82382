#include "render/basin.h"

// In metres.
constexpr float RIM_HEIGHT = (float)TIDEWIRE_BASIN_RIM_HEIGHT;
constexpr float FLOOR_THICKNESS = 0.3f;
constexpr float DECK_WIDTH = 6;
constexpr float LAWN_WIDTH = 1500;
constexpr float AT_FLOOR = -1e9f; // stands for the floor's height

// Four boxes that surround the water.
typedef struct {
    float inner, outer; // metres outwards from the water's edge
    float bottom, top;
    uint32_t material;
    tw_srgb colour;
    tw_cull_class cull_class;
} ring;

typedef struct {
    tw_srgb floor_colour;
    ring rings[6]; // terminated by an `outer` of 0
} basin_style;

// One for each value of the scene's `basin_material`. The floor has the first ring's material.
static const basin_style tile_style = {
    {168, 208, 218},
    {{0, 0.3f, AT_FLOOR, -0.25f, TIDEWIRE_TEXTURE_TILES, {168, 208, 218}, TW_CULL_NEAR},
     {0, 0.3f, -0.25f, RIM_HEIGHT - 0.06f, TIDEWIRE_TEXTURE_TILES, {44, 104, 164}, TW_CULL_NEAR},
     {-0.03f, 0.4f, RIM_HEIGHT - 0.06f, RIM_HEIGHT, TW_LAYER_PAVING, {212, 208, 198}, TW_CULL_NEAR},
     {0.4f, DECK_WIDTH, 0, RIM_HEIGHT, TW_LAYER_PAVING, {170, 152, 130}, TW_CULL_FAR},
     {DECK_WIDTH, LAWN_WIDTH, 0, RIM_HEIGHT - 0.02f, TIDEWIRE_TEXTURE_GRASS, {76, 100, 54}, TW_CULL_FAR}}};
static const basin_style stone_style = {
    {126, 120, 96},
    {{0, 0.4f, AT_FLOOR, RIM_HEIGHT, TIDEWIRE_TEXTURE_STONE, {92, 96, 76}, TW_CULL_NEAR},
     {0.4f, LAWN_WIDTH, 0, RIM_HEIGHT - 0.02f, TIDEWIRE_TEXTURE_GRASS, {76, 100, 54}, TW_CULL_FAR}}};

tw_water_bounds tw_basin_get_bounds(const tidewire_scene *scene)
{
    return (tw_water_bounds){scene->has_basin, scene->basin_x / 2, scene->basin_z / 2, scene->basin_depth};
}

static void add_box(const tw_frame_context *context, tw_instancing *instancing, const ring *part, float x, float z,
                    float half_x, float half_z)
{
    float bottom = part->bottom == AT_FLOOR ? -context->water_bounds.depth : part->bottom;
    tw_instance box = {.origin = tw_frame_context_to_local(context, (tidewire_point){x, (bottom + part->top) / 2, z}),
                       .material = part->material,
                       .rotation = TW_QUAT_IDENTITY,
                       .scale = {half_x, (part->top - bottom) / 2, half_z},
                       .colour = part->colour};
    tw_instancing_add(instancing, part->cull_class, TW_PRIMITIVE_BOX, &box);
}

void tw_basin_add_instances(const tw_frame_context *context, tw_instancing *instancing)
{
    if (!context->water_bounds.is_enclosed)
        return;
    float x = context->water_bounds.half_x, z = context->water_bounds.half_z, y = -context->water_bounds.depth;
    bool is_stone = context->frame->scene->basin_material == TIDEWIRE_TEXTURE_STONE;
    const basin_style *style = is_stone ? &stone_style : &tile_style;
    ring floor = {0, 0, y - FLOOR_THICKNESS, y, style->rings[0].material, style->floor_colour, TW_CULL_NEAR};
    add_box(context, instancing, &floor, 0, 0, x + FLOOR_THICKNESS, z + FLOOR_THICKNESS);
    for (const ring *part = style->rings; part->outer > 0; part++) {
        float middle = (part->inner + part->outer) / 2, half_width = (part->outer - part->inner) / 2;
        for (int side = -1; side <= 1; side += 2) {
            add_box(context, instancing, part, (float)side * (x + middle), 0, half_width, z + part->outer);
            add_box(context, instancing, part, 0, (float)side * (z + middle), x + part->inner, half_width);
        }
    }
}
