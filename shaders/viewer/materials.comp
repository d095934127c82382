// Generates one layer of the materials. A texel holds half of the albedo's multiplier, and the opacity.
#include "frame.glsl"
#include "noise.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba8) writeonly uniform image2DArray layers;
layout(location = 0) uniform int layer;

// 0 on the lines of a grid with a spacing of 1, rising to 1 at `width` from them.
float get_line_mask(float p, float width)
{
    return smoothstep(0.4 * width, width, abs(p - round(p)));
}

vec3 generate_wood(vec2 uv, float boards)
{
    float board = floor(uv.y * boards);
    vec2 random = hash_periodic_cell(vec2(3.0, board), vec2(64.0, boards));
    float grain = fractal_noise(uv * vec2(3.0, 60.0) + floor(random * 40.0), vec2(3.0, 60.0), 3);
    return vec3(0.86 + 0.28 * random.x) + grain * vec3(0.34, 0.40, 0.44);
}

vec3 generate_crate(vec2 uv)
{
    const float FRAME = 0.13, BRACE = 0.085;
    vec2 edge = min(uv, 1.0 - uv);
    float to_frame = min(edge.x, edge.y) - FRAME, to_brace = abs(uv.x - uv.y) * 0.7071 - 0.7 * BRACE;
    float to_batten = min(to_frame, to_brace);
    vec2 along = to_frame < 0.0   ? (edge.y < FRAME ? uv : uv.yx)
                 : to_brace < 0.0 ? vec2(uv.x + uv.y, uv.x - uv.y + 0.5) * 0.7
                                  : uv;
    vec3 colour = generate_wood(along, to_batten < 0.0 ? 1.0 : 6.0);
    if (to_batten >= 0.0)
        return colour * 0.82 * mix(0.3, 1.0, get_line_mask(uv.y * 6.0, 0.05)) *
               mix(0.35, 1.0, smoothstep(0.0, 0.035, to_batten));
    float nail = min(distance(edge, vec2(0.045, 0.08)), distance(edge, vec2(0.09, 0.045)));
    float joint = to_frame < 0.0 ? smoothstep(0.001, 0.006, abs(edge.y - FRAME)) : 1.0;
    float worn = 1.0 + 0.3 * (1.0 - smoothstep(0.0, 0.012, min(min(edge.x, edge.y), -to_batten)));
    return colour * 1.12 * worn * mix(0.5, 1.0, joint) * mix(0.2, 1.0, smoothstep(0.008, 0.013, nail));
}

vec3 generate_planks(vec2 uv)
{
    float joint_offset = hash_cell(ivec2(uv.y * 10.0, 9)).x;
    return generate_wood(uv, 10.0) *
           mix(0.35, 1.0, get_line_mask(uv.y * 10.0, 0.06) * get_line_mask(uv.x + joint_offset, 0.005));
}

vec3 generate_slabs(vec2 uv, float count, float joint_width, float joint_shade, float variation)
{
    vec2 p = uv * count, random = hash_cell(ivec2(p));
    vec3 slab = 1.0 + variation * (random.x - 0.5) * vec3(1.5, 1.0, 0.6);
    return mix(vec3(joint_shade), slab, get_line_mask(p.x, joint_width) * get_line_mask(p.y, joint_width));
}

// Ridges with blue troughs, and a few cracks.
vec3 generate_ice(vec2 uv, float coarse_noise, float fine_noise, float crack)
{
    float ridges = fractal_noise(uv * vec2(5.0, 16.0) + 1.5 * coarse_noise, vec2(5.0, 16.0), 3);
    float hollow = 0.5 * smoothstep(-0.1, 0.25, -ridges) + 0.6 * saturate(-1.5 * coarse_noise) +
                   crack * saturate(3.0 * coarse_noise);
    return 1.0 + 0.14 * fine_noise - hollow * vec3(0.48, 0.33, 0.16);
}

vec3 generate_leaf(vec2 uv, float coarse_noise)
{
    vec2 p = 2.0 * uv - 1.0;
    float radius = length(p), turns = atan(p.y, p.x) / (2.0 * PI) + 0.012 * coarse_noise;
    float veins = 1.0 - get_line_mask(turns * 14.0, 0.035 / (radius + 0.05));
    veins = max(veins, 0.6 * smoothstep(0.4, 0.6, radius) * (1.0 - get_line_mask(turns * 14.0 + 0.5, 0.04)));
    vec3 blade = vec3(0.9 + 0.35 * coarse_noise) + vec3(0.5, 0.15, 0.0) * smoothstep(0.75, 1.0, radius);
    return blade + veins * vec3(0.5, 0.42, 0.2);
}

// Red is the foam's coverage threshold, green is the cartoon's cell edges, and blue and alpha are noise.
vec4 generate_foam_pattern(vec2 uv, float coarse_noise, float fine_noise)
{
    vec2 warped_uv = uv + 0.035 * vec2(gradient_noise(uv * 7.0, vec2(7.0)), gradient_noise(uv * 7.0 + 3.0, vec2(7.0)));
    float lace = 0.0, web = 0.0, weight = 0.46;
    for (float count = 7.0; count < 60.0; count = floor(count * 2.6), weight *= 0.78) {
        vec3 cell = cellular_noise(warped_uv * count, vec2(count));
        lace += weight * mix(saturate(2.0 * cell.x * cell.x), square(1.0 - saturate(2.0 * (cell.y - cell.x))), 0.55);
        if (count == 7.0)
            web = saturate(0.95 - 1.5 * (cell.y - cell.x) + 0.3 * (cell.x - 0.45));
    }
    return vec4(lace * 1.05 + 0.2 * coarse_noise + 0.15 * fine_noise, web, 0.5 + coarse_noise,
                0.5 + gradient_noise(uv * 4.0, vec2(4.0)));
}

void main()
{
    vec2 uv = (vec2(gl_GlobalInvocationID.xy) + 0.5) / vec2(imageSize(layers).xy);
    float coarse_noise = fractal_noise(uv * 5.0, vec2(5.0), 5), fine_noise = fractal_noise(uv * 64.0, vec2(64.0), 2);
    vec3 cell = cellular_noise(uv * 5.0 + 0.3 * coarse_noise, vec2(5.0)), colour = vec3(1.0);
    float opacity = 1.0, crack = 1.0 - smoothstep(0.0, 0.05, cell.y - cell.x);
    if (layer == CRATE)
        colour = generate_crate(uv) * (1.0 + 0.25 * coarse_noise);
    else if (layer == PLANKS)
        colour = generate_planks(uv) * (1.0 + 0.2 * coarse_noise);
    else if (layer == TILES)
        colour = generate_slabs(uv, 8.0, 0.045, 0.62, 0.16);
    else if (layer == PAVING)
        colour = generate_slabs(uv, 3.0, 0.016, 0.6, 0.1) * (1.0 + 0.12 * coarse_noise + 0.14 * fine_noise);
    else if (layer == STONE)
        colour = (1.0 + (cell.z - 0.5) * vec3(0.24, 0.2, 0.14) + 0.6 * coarse_noise + 0.4 * fine_noise) *
                 (1.0 - 0.25 * crack);
    else if (layer == ICE)
        colour = generate_ice(uv, coarse_noise, fine_noise, crack);
    else if (layer == GRASS)
        colour = 1.0 + coarse_noise * vec3(0.5, 0.3, 0.15) + fine_noise * vec3(0.8, 0.7, 0.5);
    else if (layer == LEAF)
        colour = generate_leaf(uv, coarse_noise);
    else if (layer == CLOTH)
        colour = vec3(1.0 + 0.1 * coarse_noise + 0.08 * fine_noise) * mix(0.78, 1.0, get_line_mask(uv.x * 3.0, 0.025));
    else if (layer == NET)
        opacity = 1.0 - get_line_mask(uv.x * 14.0, 0.14) * get_line_mask(uv.y * 14.0, 0.14);
    vec4 texel =
        layer == FOAM_PATTERN ? generate_foam_pattern(uv, coarse_noise, fine_noise) : vec4(0.5 * colour, opacity);
    imageStore(layers, ivec3(gl_GlobalInvocationID.xy, layer), texel);
}
