// Anti-aliases by blurring along edges, after Lottes's FXAA. The input's alpha is its luma.
#include "frame.glsl"

layout(location = 0) out vec4 colour;

#if QUALITY == 0

// Five texels, and no filtering.
void main()
{
    ivec2 pixel = ivec2(gl_FragCoord.xy), low = max(pixel - 1, 0),
          high = min(pixel + 1, textureSize(composite_map, 0) - 1);
    vec4 centre = texelFetch(composite_map, pixel, 0);
    vec4 left = texelFetch(composite_map, ivec2(low.x, pixel.y), 0),
         right = texelFetch(composite_map, ivec2(high.x, pixel.y), 0);
    vec4 below = texelFetch(composite_map, ivec2(pixel.x, low.y), 0),
         above = texelFetch(composite_map, ivec2(pixel.x, high.y), 0);
    vec4 differences = abs(vec4(left.a, right.a, below.a, above.a) - centre.a);
    float horizontal = differences.x + differences.y, vertical = differences.z + differences.w;
    vec3 edge = 0.5 * mix(left.rgb + right.rgb, below.rgb + above.rgb, horizontal / (horizontal + vertical + 1e-6));
    colour = vec4(mix(centre.rgb, edge, 0.5 * step(max(0.08, 0.2 * centre.a), horizontal + vertical)), 1.0);
}

#else

vec4 sample_offset(vec2 pixels)
{
    return textureLod(composite_map, (gl_FragCoord.xy + pixels) / resolution, 0.0);
}

void main()
{
    vec4 centre = texelFetch(composite_map, ivec2(gl_FragCoord.xy), 0);
    vec4 corners = vec4(sample_offset(vec2(-0.5, -0.5)).a, sample_offset(vec2(0.5, -0.5)).a,
                        sample_offset(vec2(-0.5, 0.5)).a, sample_offset(vec2(0.5, 0.5)).a);
    float min_luma = min(min(min(corners.x, corners.y), min(corners.z, corners.w)), centre.a);
    float max_luma = max(max(max(corners.x, corners.y), max(corners.z, corners.w)), centre.a);
    colour = vec4(centre.rgb, 1.0);
    if (max_luma - min_luma < max(0.05, 0.12 * max_luma))
        return;

    vec2 edge =
        normalize(vec2(dot(corners, vec4(-1.0, -1.0, 1.0, 1.0)), dot(corners, vec4(1.0, -1.0, 1.0, -1.0))) + 1e-6);
    vec4 narrow = 0.5 * (sample_offset(0.5 * edge) + sample_offset(-0.5 * edge));
    vec2 wide_offset = clamp(edge / (4.0 * min(abs(edge.x), abs(edge.y)) + 1e-3), -1.5, 1.5) * 2.0;
    vec4 wide = 0.5 * narrow + 0.25 * (sample_offset(wide_offset) + sample_offset(-wide_offset));
    colour.rgb = wide.a < min_luma || wide.a > max_luma ? narrow.rgb : wide.rgb;
}

#endif
