// Composites the lit bodies with the water's G-buffer: sky, water shading, fog and tone mapping.
// Variants: IN_AIR NO_WATER CARTOON CARTOON+IN_AIR CARTOON+NO_WATER
#include "tiles.glsl"
#include "water.glsl"

#if defined(NO_WATER)
const uint TILE_CLASS = TILE_NO_WATER;
#elif defined(IN_AIR)
const uint TILE_CLASS = TILE_IN_AIR;
#else
const uint TILE_CLASS = TILE_GENERAL;
#endif

// On `low`, a span of two adjacent pixels shares the surface's normal, lighting and caustics, which perspective
// stretches horizontally anyway. Each pixel keeps its own depth test and its own refraction.
#if QUALITY == 0 && (defined(NO_WATER) || defined(IN_AIR))
#define SPAN 2
#define SPANS_IN_TILE 32
#else
#define SPAN 1
#define SPANS_IN_TILE 64
#endif

layout(local_size_x = SPANS_IN_TILE) in; // llvmpipe fills its lanes along x only
layout(binding = 0, rgba8) writeonly uniform image2D composite_image;

// The surfaces that one pixel's view ray hits.
struct PixelRay {
    ivec2 pixel;
    vec3 ray;
    vec4 body;
    float body_depth, water_depth;
};

// Shared by the pixels of a span.
struct Lighting {
    Water water;
    vec3 direction; // from the eye to that water
    vec4 reflected;
    float sun_visibility;
    vec3 caustic;
    vec3 sky; // behind the span, or the horizon's colour if it shows no sky
};

bool hits_water(PixelRay hit)
{
    return TILE_CLASS != TILE_NO_WATER && hit.water_depth < hit.body_depth;
}

float get_nearest_depth(PixelRay hit)
{
    return min(hit.water_depth, hit.body_depth);
}

// The height above the surface of a ray's point on the lens, which is the near plane.
float get_lens_clearance(vec3 ray)
{
    vec3 lens = ray * NEAR;
    bool is_over_land = any(greaterThan(abs(eye.xz - water_centre), water_half_size));
    float height = lens_heights.x + dot(lens_heights.yz - lens_heights.x, lens.xz) / LENS_STEP;
    return is_over_land || is_eye_in_cavity ? 1.0 : eye.y + lens.y - height;
}

PixelRay trace_pixel(ivec2 pixel, bool is_in_air)
{
    PixelRay hit = PixelRay(pixel, get_view_ray(vec2(pixel) + 0.5), texelFetch(scene_colour, pixel, 0),
                            get_view_depth(scene_depth, pixel), get_view_depth(water_depth, pixel));
    // Beyond its mesh, the sea is a plane.
    float to_plane = max(abs(eye.y - mean_level), 0.5) / max(abs(hit.ray.y), 1e-5);
    if (hit.water_depth == NO_HIT && (hit.ray.y < 0.0) == is_in_air && is_open_water() && to_plane > 100.0)
        hit.water_depth = min(to_plane, 0.5 * NO_HIT);
    if (hit.body.a < 0.0 || (is_eye_in_cavity && eye.y < lens_heights.x))
        hit.water_depth = NO_HIT;
    return hit;
}

// Screen-space refraction: the pixel that is visible through the water. It is never one in front of the water.
PixelRay refract_ray(PixelRay direct, Water water, bool is_in_air)
{
    vec2 offset = water.normal.xz * -0.6 / (1.0 + 12.0 * wavelet_slope) * get_effect_weight(REFRACTION);
    vec2 pixel_offset =
        vec2(dot(offset, normalize(view_right).xz), 0.7 * dot(offset, normalize(view_forward.xz + 1e-6))) / pixel_angle;
    float thickness = clamp(direct.body_depth - direct.water_depth, 0.0, 1.6);

    // If the first sample hits something shallow, the offset was too large for it and would duplicate it: retry.
    PixelRay result = direct;
    for (int i = 0; i < (QUALITY == 0 ? 1 : 2); i++) {
        ivec2 other = direct.pixel + ivec2(round(pixel_offset * thickness / (direct.water_depth + thickness)));
        PixelRay candidate = trace_pixel(clamp(other, ivec2(0), ivec2(resolution) - 1), is_in_air);
        if (candidate.water_depth < candidate.body_depth)
            result = candidate;
        thickness = clamp(candidate.body_depth - candidate.water_depth, 0.0, thickness);
    }
    return result;
}

vec3 add_sun_disc(vec3 sky, vec3 direction)
{
    float angle = length(direction - sun);
    return sky +
           sun_colour * (1.0 - haze) * (20.0 * (1.0 - smoothstep(0.011, 0.014, angle)) + 1.5 * exp(-70.0 * angle));
}

// Edge detection, from the second difference of inverse depth.
float get_outline(ivec2 pixel, float depth)
{
    int width = 1 + int(resolution.y) / 900;
    float edge = 0.0;
    for (int i = 0; i < 2; i++) {
        ivec2 offset = width * ivec2(i, 1 - i), last = ivec2(resolution) - 1;
        float curvature = 2.0 / depth - 1.0 / get_view_depth(scene_depth, min(pixel + offset, last)) -
                          1.0 / get_view_depth(scene_depth, max(pixel - offset, 0));
        edge = max(edge, curvature * depth);
    }
    return smoothstep(0.02, 0.05, edge) * (1.0 - smoothstep(30.0, 90.0, depth));
}

vec3 get_ripple_debug_colour(Water water)
{
    float height = tanh(clamp(water.ripple * 60.0, -5.0, 5.0));
    return mix(vec3(0.2), height > 0.0 ? vec3(1.5, 0.03, 0.02) : vec3(0.02, 0.1, 1.5), abs(height));
}

// Shades the surface over `background`, the colour of the body or the fog behind it.
vec3 shade_surface(Lighting lighting, PixelRay behind, vec3 background, bool is_in_air)
{
    Water water = lighting.water;
    vec3 direction = lighting.direction;
    vec4 reflected = lighting.reflected;
    if (!is_in_air)
        return shade_water_from_below(water, direction, vec4(background, behind.body_depth < NO_HIT), reflected);

    // A refracted ray is steeper than the view ray, so its path through the water is shorter.
    float direct = (behind.body_depth - behind.water_depth) * length(behind.ray);
    float vertical_depth = max(water.position.y - (eye.y + behind.ray.y * behind.body_depth), 0.0);
    float path = mix(direct, min(direct, 1.3 * vertical_depth), 0.8);
    vec3 transmittance = exp(-extinction * (path + 0.17 / extinction.g)); // biased, so that the waterline is visible
    float sun_visibility = lighting.sun_visibility;

    // Contact foam where geometry intersects open water, in proportion to the waves' slope.
    float contact_foam = (0.3 + 0.42 * saturate(8.0 * wave_slope)) * get_effect_weight(FOAM) * float(is_open_water());
    water.foam = max(water.foam, contact_foam * (1.0 - smoothstep(0.05, 0.4, direct)));
#ifdef CARTOON
    return shade_cartoon_from_above(water, direction, background, transmittance.g, reflected, sun_visibility);
#else
    vec3 deep = water_colour * vec3(1.0, 1.15, 0.95) * get_irradiance(0.45 + 0.55 * sun_visibility) *
                (0.58 + 0.1 * water.relative_height + 1.1 * dot(water.normal.xz, sun.xz - 0.5 * direction.xz));
    return shade_water_from_above(water, direction, mix(max(deep, 0.0), background, transmittance), reflected,
                                  sun_visibility);
#endif
}

PixelRay get_background_ray(PixelRay hit, Water water, bool is_in_air)
{
    PixelRay candidate = refract_ray(hit, water, is_in_air);
    return hits_water(hit) ? candidate : hit;
}

vec3 get_body_position(PixelRay hit)
{
    return eye + hit.ray * hit.body_depth;
}

// The depth of the ray's body below the surface.
float get_submerged_depth(PixelRay hit, Water water, bool is_in_air)
{
    vec3 position = get_body_position(hit);
    float swell = sample_swell(position.xz).x;
    return max((is_in_air ? water.position.y : swell) - position.y, 0.0);
}

Lighting compute_lighting(PixelRay first, PixelRay last, bool is_in_air)
{
    Lighting lighting;
    PixelRay water_hit = hits_water(first) ? first : last;
    lighting.direction = normalize(water_hit.ray);
    float depth = get_nearest_depth(water_hit), view_distance = depth * length(water_hit.ray);
    GBufferTexel gbuffer = unpack_gbuffer(texelFetch(water_gbuffer, water_hit.pixel, 0).xy);
    lighting.water = evaluate_water(eye + water_hit.ray * depth, gbuffer, lighting.direction, view_distance);
    lighting.reflected = sample_reflection(0.5 * vec2(first.pixel + last.pixel + 1), lighting.water, view_distance);
    lighting.sun_visibility = sample_shadow(to_shadow_space(lighting.water.position), 3.0);

    PixelRay left = get_background_ray(first, lighting.water, is_in_air),
             right = get_background_ray(last, lighting.water, is_in_air);
    PixelRay submerged = hits_water(first) && left.body_depth < NO_HIT ? left : right;
    lighting.caustic = sample_caustics_rgb(
        get_body_position(submerged), get_submerged_depth(submerged, lighting.water, is_in_air), submerged.body_depth);

    vec3 middle = normalize(first.ray + last.ray);
    lighting.sky = sample_sky(
        middle * vec3(1.0, float(max(get_nearest_depth(first), get_nearest_depth(last)) == NO_HIT), 1.0), 0.0);
    return lighting;
}

// Computes both cases and selects one. llvmpipe would execute both anyway, and without branches it reads uniforms
// faster and computes a span's common subexpressions once.
void shade_pixel(PixelRay hit, Lighting lighting, float clearance)
{
    bool is_in_air = clearance > 0.0, is_water = hits_water(hit);
    vec3 direction = normalize(hit.ray), colour = hit.body.rgb;
    float depth = get_nearest_depth(hit), view_distance = depth * length(hit.ray);

    if (TILE_CLASS != TILE_NO_WATER) {
        PixelRay behind = get_background_ray(hit, lighting.water, is_in_air);
        vec3 submerged = apply_underwater_lighting(behind.body, lighting.caustic,
                                                   get_submerged_depth(behind, lighting.water, is_in_air));
        colour = is_in_air == is_water && behind.body_depth < NO_HIT ? submerged : behind.body.rgb;
        vec3 surface = shade_surface(lighting, behind, colour, is_in_air),
             debug_colour = get_ripple_debug_colour(lighting.water);
        surface = shows_ripples ? debug_colour : surface;
        colour = is_water ? surface : colour;
    }
#ifdef CARTOON
    colour *= 1.0 - 0.85 * get_outline(hit.pixel, depth) * float(!is_water);
#endif

    if (is_in_air) {
        vec3 fogged = mix(colour, lighting.sky, 0.9 * get_fog_factor(view_distance)),
             sky = add_sun_disc(lighting.sky, direction);
        colour = depth < NO_HIT ? fogged : sky;
    } else {
        vec3 fog = get_water_fog(direction, max(lens_heights.x - eye.y, 0.0)) *
                   get_light_shafts(direction, view_distance, vec2(hit.pixel));
        colour = mix(fog, colour, exp(-0.7 * extinction * view_distance));
    }

    // The meniscus where the surface crosses the lens: a dark line with a highlight above it.
    float line = clearance / (NEAR * max(0.004, 1.2 * pixel_angle));
    if (TILE_CLASS == TILE_GENERAL)
        colour = colour * (1.0 - 0.6 * exp(-square(line))) + 0.3 * ambient * exp(-square(line - 1.5));

    vec3 display = tone_map(colour) + (dither(vec2(hit.pixel)) - 0.5) / 255.0;
    imageStore(composite_image, hit.pixel, vec4(display, dot(display, LUMA)));
}

void main()
{
    // Groups past the end of the list store its last tile again, with the same values.
    uint group = min(gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x, dispatches[TILE_CLASS].w - 1u);
    uint tile = tiles[3u * group + TILE_CLASS];
    uint index = gl_LocalInvocationID.x * uint(SPAN);
    ivec2 pixel = ivec2(8u * uvec2(tile & 0xffffu, tile >> 16) + uvec2(index & 7u, index >> 3));
    ivec2 limit = ivec2(resolution) - 1;
    float clearance =
        TILE_CLASS == TILE_GENERAL ? get_lens_clearance(get_view_ray(vec2(min(pixel, limit)) + 0.5)) : 1.0;
    PixelRay first = trace_pixel(min(pixel, limit), clearance > 0.0), last = first;
    if (SPAN == 2)
        last = trace_pixel(min(pixel + ivec2(1, 0), limit), true);
    Lighting lighting = compute_lighting(first, last, clearance > 0.0);
    shade_pixel(first, lighting, clearance);
    if (SPAN == 2)
        shade_pixel(last, lighting, clearance);
}
