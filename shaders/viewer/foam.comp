// Steps the foam. The map is indexed by rest position, so it follows the waves, and only the eddies advect it.
// A texel also holds the surface slope that the eddies cause.
// Variants: TW_NO_WAVES TW_32_WAVES
#include "frame.glsl"
#include "waves.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba16f) writeonly uniform image2D next;
layout(location = 0) uniform vec2 scroll; // the window's movement, as a fraction of its size

// Foam persists longer on salt water than on fresh water.
float decay_seconds = is_open_water() ? 2.6 : 1.3;

void main()
{
    vec2 uv = (vec2(gl_GlobalInvocationID.xy) + 0.5) / vec2(imageSize(next)),
         rest = foam_window.xy + uv * foam_window.z;
    TwSurface surface = tw_waves_at_rest(rest, 0.0);
    vec2 displaced_uv = uv + surface.shift.xz * foam_window.w;

    // An eddy's low pressure depresses the surface.
    vec2 texel = vec2(1.0 / float(textureSize(eddy_map, 0).x), 0.0);
    vec3 eddy = textureLod(eddy_map, displaced_uv, 0.0).xyz;
    vec2 pressure_gradient = vec2(textureLod(eddy_map, displaced_uv + texel.xy, 0.0).z,
                                  textureLod(eddy_map, displaced_uv + texel.yx, 0.0).z) -
                             eddy.z;
    vec2 dimple = 0.15 * pressure_gradient / (0.04 + length(pressure_gradient)) * get_effect_weight(EDDIES),
         flow = eddy.xy * get_effect_weight(EDDIES);

    vec2 previous_uv = uv + scroll - flow * step_seconds * foam_window.w;
    float remaining = textureLod(foam_map, previous_uv, 0.0).r * exp(-step_seconds / decay_seconds) *
                      float(get_window_fade(previous_uv) > 0.0);
    float emitted = max(textureLod(foam_sources, displaced_uv, 0.0).a, 0.8 * get_whitecap(surface.crest));
    imageStore(next, ivec2(gl_GlobalInvocationID.xy), vec4(max(remaining, emitted), dimple, 0.0));
}
