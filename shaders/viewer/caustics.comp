// Refracts a grid of sun rays at the surface, and accumulates them at `caustic_depth`. The map is indexed by where a
// ray would have entered flat water, so it serves any depth. RESOLVE filters the counts and clears the next ones.
// Variants: RESOLVE TW_NO_WAVES TW_32_WAVES
#include "frame.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, r32ui) uniform uimage2D counts;

const float RAYS_PER_TEXEL = QUALITY == 0 ? 1.0 : 1.5; // along each side; matches the presets
const float UNIT_COUNT = 4096.0;                       // the count under flat water

#ifdef RESOLVE

layout(binding = 1, r16f) writeonly uniform image2D intensity;
layout(binding = 2, r32ui) writeonly uniform uimage2D next_counts;

void main()
{
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    float sum = 0.0;
    for (int z = -1; z <= 1; z++)
        for (int x = -1; x <= 1; x++)
            sum += float(imageLoad(counts, texel + ivec2(x, z)).r) * float((2 - abs(x)) * (2 - abs(z)));
    imageStore(intensity, texel, vec4(sum / (16.0 * UNIT_COUNT)));
    imageStore(next_counts, texel, uvec4(0u));
}

#else
#include "ripples.glsl"
#include "wavelets.glsl"
#include "waves.glsl"

vec2 get_refracted_offset(vec3 normal, float height)
{
    vec3 ray = refract(-sun, normal, 1.0 / WATER_INDEX);
    return ray.xz * (caustic_depth + height) / max(-ray.y, 0.1);
}

void main()
{
    float texel = caustic_window.z / float(imageSize(counts).x);
    vec2 rest = caustic_window.xy + (vec2(gl_GlobalInvocationID.xy) + 0.5) * texel / RAYS_PER_TEXEL;
    TwSurface surface = tw_waves_at_rest(rest, 0.0);
    vec2 position = rest + surface.shift.xz, slope = tw_unsqueeze(surface, surface.slope);
    slope += get_ripple_slope(tw_ripple_shading(position, 0.0), texel, 0.3);

    // The wavelet slope that focuses light at this depth, whatever the sea state.
    float focusing = (QUALITY == 0 ? 0.27 : 0.13) / max(caustic_depth, 0.7) * get_effect_weight(DETAIL);
    slope += focusing * sample_wavelets(1, rest, vec2(texel, 0.0), vec2(0.0, texel)).slope;

    position += get_refracted_offset(normalize(vec3(-slope.x, 1.0, -slope.y)), surface.shift.y) -
                get_refracted_offset(vec3(0.0, 1.0, 0.0), 0.0);
    vec2 coordinates = (position - caustic_window.xy) / texel - 0.5, fraction = fract(coordinates);
    float area = (1.0 - surface.squeeze.x) * (1.0 - surface.squeeze.z) - square(surface.squeeze.y);
    for (int i = 0; i < 4; i++) {
        ivec2 corner = ivec2(i & 1, i >> 1);
        vec2 weight = mix(1.0 - fraction, fraction, vec2(corner));
        imageAtomicAdd(counts, ivec2(floor(coordinates)) + corner,
                       uint(weight.x * weight.y * max(area, 0.0) * UNIT_COUNT / square(RAYS_PER_TEXEL) + 0.5));
    }
}

#endif
