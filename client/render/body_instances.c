#include "render/body_instances.h"

// In metres.
constexpr float CHARACTER_RADIUS = 1.4f;
constexpr float LINE_RADIUS = 30; // bounds a character with a line, which may be in view when the character is not
constexpr float MIN_SHADOW_RADIUS = 0.02f;
constexpr float MAX_MARKER_DISTANCE = 60;

constexpr float MIN_RADIUS_PIXELS = 0.35f;
constexpr tw_cull_class CULLED = TW_CULL_CLASS_COUNT;

typedef struct {
    tw_body_instances *bodies;
    const tw_frame_context *context;
    tw_instancing *instancing;
} instance_builder;

typedef struct {
    tw_cull_class cull_class;
    float pixel_size; // at the body's distance, in metres
} cull_result;

static cull_result cull_sphere(const tw_frame_context *context, tw_vec3 origin, float radius)
{
    float distance = tw_length(tw_sub(origin, context->uniforms.eye));
    float pixel_size = TW_MAX(distance, 0.3f) * context->uniforms.pixel_angle;
    bool has_shadow = distance - radius < context->preset->shadows.distance + 4 * radius && radius > MIN_SHADOW_RADIUS;
    if (radius < MIN_RADIUS_PIXELS * pixel_size)
        return (cull_result){CULLED, pixel_size};
    if (tw_frame_context_is_sphere_visible(context, origin, radius))
        return (cull_result){has_shadow ? TW_CULL_NEAR : TW_CULL_FAR, pixel_size};
    bool is_shadow_visible = has_shadow && tw_frame_context_is_sphere_visible(context, origin, 4 * radius + 4);
    return (cull_result){is_shadow_visible ? TW_CULL_SHADOW_ONLY : CULLED, pixel_size};
}

// Sets `is_new` if the body was not animated in the previous frame.
static tw_body_animation *get_animation(tw_body_instances *bodies, const tidewire_body *body, bool *is_new)
{
    TW_ASSERT(body->id < bodies->animations.count); // the frame's bodies are sorted by id
    tw_body_animation *animation = &bodies->animations.items[body->id];
    *is_new = animation->animated_frame + 1 != bodies->frame_number || animation->generation != body->generation;
    animation->animated_frame = bodies->frame_number;
    animation->generation = body->generation;
    return animation;
}

static int compare_id(const void *key, const void *body)
{
    uint32_t a = *(const uint32_t *)key, b = ((const tidewire_body *)body)->id;
    return (a > b) - (a < b);
}

static const tidewire_body *find_body(tidewire_bodies bodies, uint32_t id)
{
    return id == TIDEWIRE_NONE ? nullptr : bsearch(&id, bodies.items, bodies.count, sizeof *bodies.items, compare_id);
}

static tw_srgb get_body_colour(const tw_frame *frame, const tidewire_body *body)
{
    const tidewire_kind *kind = &frame->scene->kinds[body->kind];
    if (frame->debug_views & TW_DEBUG_COASTING && kind->mover != TIDEWIRE_FIXED)
        return body->is_coasting ? (tw_srgb){40, 200, 60} : (tw_srgb){220, 40, 30};
    const uint8_t *colour = body->tint[0] | body->tint[1] | body->tint[2] ? body->tint : kind->colour;
    return (tw_srgb){colour[0], colour[1], colour[2]};
}

// The phase is integrated, so it stays continuous when the fish's speed changes.
static void animate_fish(const instance_builder *builder, const tidewire_body *body, tw_instance *instance)
{
    bool is_new;
    tw_fish_animator *fish = &get_animation(builder->bodies, body, &is_new)->fish;
    tw_vec3 forward = tw_rotate(instance->rotation, (tw_vec3){1, 0, 0});
    float lengths_per_second = tw_length(tw_vec3_from(body->velocity)) / (2 * instance->scale.x);
    float seconds = builder->context->uniforms.step_seconds, smoothing = TW_MIN(6 * seconds, 1);
    float amplitude = TW_MIN(0.35f + 0.35f * lengths_per_second, 1.2f);
    if (is_new) {
        *fish = (tw_fish_animator){.phase = instance->seed, .amplitude = amplitude};
    } else if (seconds > 0) {
        float yaw_rate = (fish->forward_x * forward.z - fish->forward_z * forward.x) / seconds;
        float rate = TW_TAU_F * TW_MIN(0.5f + 0.8f * lengths_per_second, 6);
        fish->phase = remainderf(fish->phase + rate * seconds, 2 * TW_TAU_F); // the fins beat at half the rate
        fish->amplitude = tw_lerp(fish->amplitude, amplitude, smoothing);
        fish->curvature = tw_lerp(fish->curvature, tw_clamp(0.12f * yaw_rate, -0.3f, 0.3f), smoothing);
    }
    fish->forward_x = forward.x;
    fish->forward_z = forward.z;
    instance->material |= TW_MATERIAL_FISH;
    instance->parameters = (vec4s){{fish->phase, fish->amplitude, fish->curvature}};
}

// `point` is in the mesh's frame. This mirrors is_water_in_cavity in body.frag.
static bool is_in_cavity(const tidewire_cavity *map, tw_vec3 point)
{
    constexpr int SIZE = TIDEWIRE_CAVITY_SIZE;
    float x = ((point.x - map->centre_x) / map->half_x + 1) * SIZE / 2;
    float z = ((point.z - map->centre_z) / map->half_z + 1) * SIZE / 2;
    if (!(x >= 0 && x < SIZE && z >= 0 && z < SIZE))
        return false;
    const float *span = map->spans[(int)z * SIZE + (int)x];
    return point.y > span[0] && point.y < span[1];
}

static void set_mesh_parameters(const instance_builder *builder, const tidewire_kind *kind, tw_instance *instance)
{
    const tw_mesh_cavity *cavity = &builder->instancing->cavities.items[kind->mesh];
    const tidewire_cavity *map = cavity->map;
    instance->scale = (tw_vec3){1, 1, 1};
    instance->material |= TW_MATERIAL_MESH;
    instance->parameters = (vec4s){{map->centre_x, map->centre_z, map->half_x, map->half_z}};
    if (kind->mover == TIDEWIRE_FIXED) // cavities in scenery stay flooded
        return;
    instance->material |= cavity->layer * TW_MATERIAL_CAVITY_LAYER;
    if (builder->context->frame->debug_views & TW_DEBUG_COASTING)
        instance->material |= TW_MATERIAL_OVERRIDE_COLOUR;
    tw_vec3 eye = tw_inverse_rotate(instance->rotation, tw_sub(builder->context->uniforms.eye, instance->origin));
    builder->bodies->is_eye_in_cavity |= cavity->layer && is_in_cavity(map, eye);
}

static void add_rigid_body(const instance_builder *builder, const tidewire_body *body, tw_vec3 origin)
{
    const tw_frame *frame = builder->context->frame;
    const tidewire_kind *kind = &frame->scene->kinds[body->kind];
    cull_result result = cull_sphere(builder->context, origin, kind->bounding_radius);
    if (result.cull_class == CULLED)
        return;
    if (body == frame->first_person_body)
        result.cull_class = TW_CULL_SHADOW_ONLY;
    tw_instance instance = {.origin = origin,
                            .material = kind->texture,
                            .rotation = tw_quat_from(body->rotation),
                            .scale = tw_vec3_from(kind->half_extents),
                            .colour = get_body_colour(frame, body),
                            .seed = tw_get_body_seed(body)};
    uint32_t mesh = TW_PRIMITIVE_BOX;
    if (kind->shape == TIDEWIRE_MESH) {
        mesh = TW_PRIMITIVE_COUNT + kind->mesh;
        set_mesh_parameters(builder, kind, &instance);
    } else if (kind->mover == TIDEWIRE_FISH) {
        float pixels = instance.scale.x / result.pixel_size;
        mesh = pixels > 45 ? TW_PRIMITIVE_FISH_LOD0 : pixels > 14 ? TW_PRIMITIVE_FISH_LOD1 : TW_PRIMITIVE_FISH_LOD2;
        bool has_shadow = pixels >= 5;
        if (!has_shadow && result.cull_class == TW_CULL_SHADOW_ONLY)
            return;
        result.cull_class = has_shadow ? result.cull_class : TW_CULL_FAR;
        animate_fish(builder, body, &instance);
    } else if (kind->shape != TIDEWIRE_BOX) {
        mesh = tw_select_capsule_lod(kind->radius / result.pixel_size);
        instance.scale = (tw_vec3){kind->radius, kind->radius, kind->radius};
        instance.parameters.x = kind->shape == TIDEWIRE_CAPSULE ? kind->length / 2 : 0;
    }
    builder->bodies->has_submerged_scenery |=
        kind->mover == TIDEWIRE_FIXED && origin.y + kind->box_centre.y + kind->half_extents.y < 0;
    tw_instancing_add(builder->instancing, result.cull_class, mesh, &instance);
}

static void add_character(const instance_builder *builder, const tidewire_body *body)
{
    const tw_frame_context *context = builder->context;
    const tw_frame *frame = context->frame;
    const tidewire_body *line_body = find_body(frame->bodies, body->line_end);
    tw_vec3 origin = tw_frame_context_to_local(context, body->position);
    cull_result result = cull_sphere(context, origin, line_body ? LINE_RADIUS : CHARACTER_RADIUS);
    if (result.cull_class == CULLED)
        return;

    bool is_new;
    tw_animator *animator = &get_animation(builder->bodies, body, &is_new)->character;
    const tidewire_body *deck = find_body(frame->bodies, body->deck), *held = find_body(frame->bodies, body->held);
    tw_vec3 velocity = tw_sub(tw_vec3_from(body->velocity), deck ? tw_vec3_from(deck->velocity) : (tw_vec3){});
    tw_animator_advance(animator, body, velocity, context->uniforms.step_seconds, is_new);
    tw_character_model model = {.instancing = builder->instancing,
                                .cull_class = result.cull_class,
                                .origin = origin,
                                .rotation = tw_quat_from(body->rotation),
                                .clothes = get_body_colour(frame, body),
                                .skin_seed = body->id,
                                .pixel_size = result.pixel_size,
                                .has_long_clothes = frame->scene->kinds[body->kind].texture == TIDEWIRE_TEXTURE_CLOTH,
                                .is_first_person = body == frame->first_person_body};
    tw_vec3 line_end = line_body ? tw_frame_context_to_local(context, line_body->position) : origin, hand;
    if (tw_character_add_instances(&model, animator, line_body ? &line_end : nullptr, &hand) && held) {
        float radius = frame->scene->kinds[held->kind].half_extents.y;
        builder->bodies->animations.items[held->id].held_frame = builder->bodies->frame_number;
        add_rigid_body(builder, held, tw_add_scaled(hand, tw_rotate(model.rotation, (tw_vec3){0.6f, 0.8f, 0}), radius));
    }
}

static void add_marker(tw_instancing *instancing, tw_vec3 from, tw_vec3 to, float radius, uint32_t material)
{
    tw_srgb colour = material == TW_MATERIAL_PROBE ? (tw_srgb){255, 140, 0} : (tw_srgb){255, 230, 0};
    tw_instance marker = tw_make_capsule_instance(from, to, radius, radius, colour);
    marker.material = material;
    tw_instancing_add(instancing, TW_CULL_DEBUG, TW_PRIMITIVE_CAPSULE_LOD2, &marker);
}

// A `plane` body lies in its fitted plane, so this is a 5 x 5 grid along its own x and z, and a normal.
static void add_plane_marker(tw_instancing *instancing, tw_vec3 origin, tw_mat3 axes, tw_vec3 half_extents,
                             float radius)
{
    tw_vec3 halves[2] = {tw_scale(axes.x, 1.4f * half_extents.x), tw_scale(axes.z, 1.4f * half_extents.z)};
    for (int i = 0; i < 10; i++) {
        tw_vec3 middle = tw_add_scaled(origin, halves[i / 5], (float)(i % 5 - 2) / 2), half = halves[1 - i / 5];
        add_marker(instancing, tw_sub(middle, half), tw_add(middle, half), radius, TIDEWIRE_TEXTURE_PLAIN);
    }
    add_marker(instancing, origin, tw_add_scaled(origin, axes.y, half_extents.y + 1), radius, TIDEWIRE_TEXTURE_PLAIN);
}

static void add_debug_markers(const tw_frame_context *context, tw_instancing *instancing, const tidewire_body *body)
{
    const tw_frame *frame = context->frame;
    const tidewire_kind *kind = &frame->scene->kinds[body->kind];
    tw_vec3 origin = tw_frame_context_to_local(context, body->position);
    tw_quat rotation = tw_quat_from(body->rotation);
    float distance = tw_length(tw_sub(origin, context->uniforms.eye));
    float pixel_size = distance * context->uniforms.pixel_angle;
    if (kind->mover != TIDEWIRE_FREE || distance > MAX_MARKER_DISTANCE + kind->bounding_radius)
        return;
    if (frame->debug_views & TW_DEBUG_PLANES && kind->floating == TIDEWIRE_PLANE)
        add_plane_marker(instancing, origin, tw_quat_to_mat3(rotation), tw_vec3_from(kind->half_extents),
                         fmaxf(pixel_size, 0.001f));
    for (uint32_t i = 0; frame->debug_views & TW_DEBUG_PROBES && i < kind->probe_count; i++) {
        tw_vec3 probe = tw_add(origin, tw_rotate(rotation, tw_vec3_from(kind->probes[i])));
        add_marker(instancing, probe, probe, fmaxf(0.07f, 2 * pixel_size), TW_MATERIAL_PROBE);
    }
}

void tw_body_instances_add(tw_body_instances *bodies, const tw_frame_context *context, tw_instancing *instancing)
{
    const instance_builder builder = {bodies, context, instancing};
    const tidewire_kind *kinds = context->frame->scene->kinds;
    const tidewire_body *items = context->frame->bodies.items;
    uint32_t count = context->frame->bodies.count;
    bodies->frame_number = TW_MAX(bodies->frame_number + 1, 2); // so that a zeroed animation is new
    bodies->has_submerged_scenery = bodies->is_eye_in_cavity = false;
    while (count && bodies->animations.count <= items[count - 1].id)
        TW_PUSH(bodies->animations, (tw_body_animation){});

    // Characters go first, because they add the bodies that they hold.
    for (uint32_t i = 0; i < count; i++)
        if (kinds[items[i].kind].mover == TIDEWIRE_SWIMMER)
            add_character(&builder, &items[i]);
    for (uint32_t i = 0; i < count; i++)
        if (kinds[items[i].kind].mover != TIDEWIRE_SWIMMER &&
            bodies->animations.items[items[i].id].held_frame != bodies->frame_number)
            add_rigid_body(&builder, &items[i], tw_frame_context_to_local(context, items[i].position));
    for (uint32_t i = 0; context->frame->debug_views & (TW_DEBUG_PROBES | TW_DEBUG_PLANES) && i < count; i++)
        add_debug_markers(context, instancing, &items[i]);
}
