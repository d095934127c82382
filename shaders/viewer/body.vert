// Transforms an instance of a mesh.
// Variants: SIMPLE SHADOW SHADOW+SIMPLE MIRROR MIRROR+SIMPLE MARKER
#define VARYING out
#include "body.glsl"
#include "lighting.glsl"
#ifdef MARKER
#include "ripples.glsl"
#include "waves.glsl"
#endif

layout(location = 0) in vec4 vertex; // w is tw_render_vertex's weight
layout(location = 1) in vec3 vertex_normal;
layout(location = 2) in vec4 vertex_colour; // used where its alpha is 1
layout(location = 3) in vec3 origin;
layout(location = 4) in vec4 rotation;
layout(location = 5) in vec3 scale;
layout(location = 6) in vec4 parameters; // see tw_instance
layout(location = 7) in vec4 colour;
layout(location = 8) in uint material_in;

// By material layer: see `surface` in body.glsl.
const vec3 SURFACES[13] =
    vec3[](vec3(1.0, 0.3, 1.0), vec3(1.0, 0.45, 0.6), vec3(2.4, 0.45, 0.6), vec3(2.0, 0.15, 1.0), vec3(2.2, 0.6, 0.4),
           vec3(7.0, 0.35, 0.7), vec3(3.0, 0.9, 0.0), vec3(1.0, 0.2, 1.2), vec3(1.6, 0.9, 0.0), vec3(1.0, 0.25, 0.8),
           vec3(2.4, 0.9, 0.0), vec3(1.0, 0.2, 1.5), vec3(2.4, 0.6, 0.3));

// Returns a fish's lateral offset in half lengths: a sway, a yaw, and a wave that travels down the spine and is
// masked at the head. `x` is 1 at the nose and -1 at the tail.
float get_swim_offset(float x)
{
    float phase = parameters.x, amplitude = parameters.y, tail_weight = 1.0 - smoothstep(-1.1, 0.55, x);
    float shift = 0.035 * sin(phase), yaw = 0.06 * x * sin(phase + 0.6),
          wave = 0.3 * tail_weight * sin(phase + 2.6 * x);
    return amplitude * (shift + yaw + wave) + parameters.z * square(x - 0.3);
}

void main()
{
    material = material_in & (get_effect_weight(DRY_HULLS) > 0.0 ? ~0u : 0xffffu);
    bool is_fish = IS_COMPLEX && (material & IS_FISH) != 0u, is_mesh = (material & IS_MESH) != 0u;
    vec3 posed_normal = vertex_normal / scale;
    local_position = vertex.xyz * scale;
    vec3 posed = local_position;
    if (is_fish) {
        float swim_offset = get_swim_offset(vertex.x);
        posed.z += swim_offset * scale.x;
        posed.y += vertex.w * abs(local_position.z) * 0.5 * sin(0.5 * parameters.x);
        posed_normal.x -= posed_normal.z * (get_swim_offset(vertex.x + 0.05) - swim_offset) / 0.05;
    } else if (!is_mesh) {
        local_position =
            local_position * (vertex.w > 0.0 ? 1.0 + parameters.y : 1.0) + vec3(0.0, vertex.w * parameters.x, 0.0);
        posed = local_position;
    }
    vec3 world_position = origin + rotate(rotation, posed);

#ifdef SHADOW
    gl_Position = shadow_projection * vec4(world_position, 1.0);
#else
    position = world_position;
    normal = rotate(rotation, posed_normal);
    eye_offset = eye - world_position;
    shadow_position = to_shadow_space(world_position + normalize(normal) * sign(dot(normal, sun)) * 1.8 * shadow_texel);
    to_sun = sun, sunlight = sun_colour, skylight = ambient;
    bounce = get_irradiance(1.0) * (0.13 + 0.6 * water_colour);
    local_normal = posed_normal;
    unit_position = vec4(is_mesh ? vertex.xyz / max(parameters.z, parameters.w) : vertex.xyz, vertex.w);
    local_eye = inverse_rotate(rotation, eye - origin);
    cavity_bounds = parameters;
    int layer = int(material & LAYER_MASK);
    surface = SURFACES[layer == PLAIN_COLOUR && is_mesh ? PAVING : layer]; // rougher, because meshes have flat faces
    bool has_vertex_colour = vertex_colour.a == 1.0 && (material & OVERRIDES_COLOUR) == 0u;
    albedo = vec4(pow(has_vertex_colour ? vertex_colour.rgb : colour.rgb, vec3(2.2)), colour.a);
#ifdef MARKER
    if ((material & IS_PROBE) != 0u && origin.y < tw_waves_height(origin.xz) + tw_ripple_height(origin.xz))
        albedo.rgb = vec3(0.0, 0.1, 1.0);
#endif
#ifdef MIRROR
    // On flat water this is a planar reflection. On a swell, each vertex is mirrored in the local water height, so that
    // a reflection stays attached to its body. Geometry on the far side of the surface from the eye is clipped.
    float water_height = sample_swell(world_position.xz).x;
    gl_ClipDistance[0] = (world_position.y - water_height) * (eye.y < lens_heights.x ? -1.0 : 1.0) + 0.02;
    world_position.y = 2.0 * water_height - world_position.y;
#endif
    gl_Position = view_projection * vec4(world_position, 1.0);
#endif
}
