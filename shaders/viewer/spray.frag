#include "frame.glsl"

in vec2 corner;
flat in vec4 tint;
flat in vec3 particle;
layout(location = 0) out vec4 colour;

void main()
{
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float depth_gap =
        min(get_view_depth(scene_depth, pixel), get_view_depth(water_depth, pixel)) - 1.0 / gl_FragCoord.w;
    float radius_squared = dot(corner, corner),
          pattern = texture(materials, vec3(corner * vec2(0.1, 0.2) + particle.x * vec2(17.0, 5.0), FOAM_PATTERN)).r;
    float droplet = 1.0 - smoothstep(0.35, 1.0, radius_squared),
          mist = smoothstep(0.25, 0.75, pattern + 0.3 - 0.6 * radius_squared) * saturate(2.0 - 2.0 * radius_squared);
    float coverage = mix(droplet, mist, particle.y);
    coverage = (is_cartoon ? float(radius_squared < 0.5) : coverage) * tint.a * saturate(0.5 + depth_gap / particle.z);
    colour = vec4(tint.rgb, 1.0) * coverage;
}
