// Shades the water's surface at one pixel.
#include "gbuffer.glsl"
#include "ripples.glsl"
#include "underwater.glsl"
#include "wavelets.glsl"
#include "waves.glsl"

struct Water {
    vec3 position, normal;
    vec2 rest;
    vec2 swell;            // the slope of the large waves alone
    float roughness;       // the variance of the slopes within the pixel
    float relative_height; // in standard deviations of the waves' height
    float foam;            // from 0 to about 1
    vec2 ripple_slope;     // the ripples' part of the slope
    float ripple;          // the ripples' height
    float footprint;       // of the pixel, in metres
};

Water evaluate_water(vec3 position, GBufferTexel gbuffer, vec3 direction, float view_distance)
{
    Water water;
    water.position = position;
    water.rest = position.xz - gbuffer.shift;

    vec2 swell = QUALITY == 0 ? 0.7 * gbuffer.slope : sample_swell(position.xz).yz,
         forward = normalize(direction.xz + 1e-6);
    float n_dot_v = max(max(abs(direction.y - dot(swell, direction.xz)), 0.6 * abs(direction.y)), 0.004);
    float width = view_distance * pixel_angle;
    vec2 along = forward * width / n_dot_v, across = vec2(-forward.y, forward.x) * width;
    water.footprint = width * pow(n_dot_v, -0.7);
    water.swell = swell;
#if QUALITY > 0
    TwSurface waves = tw_waves_at_rest(water.rest, 2.0 * water.footprint);
    gbuffer = GBufferTexel(gbuffer.shift, tw_unsqueeze(waves, waves.slope), waves.crest);
#endif
    vec4 ripples = tw_ripple_shading(position.xz, water.footprint);
    water.ripple_slope = get_ripple_slope(ripples, water.footprint, 1.0);
    vec2 slope = gbuffer.slope + water.ripple_slope;
    water.ripple = ripples.z;
    // The position is reconstructed from depth, whose error grows quadratically and must not be shaded as a wave.
    float depth_error = 2e-5 * square(view_distance) * max(abs(direction.y), 0.01);
    water.relative_height = (position.y - mean_level) / max(wave_height, max(depth_error, 0.05));
    water.roughness = square(wave_slope) * smoothstep(0.3, 25.0, water.footprint);

    vec2 foam_uv = get_window_uv(foam_window, water.rest);
    vec3 foam_texel = textureLod(foam_map, foam_uv, 0.0).xyz * get_window_fade(foam_uv);
    water.foam = max(foam_texel.x, 0.8 * get_whitecap(gbuffer.crest)) * get_effect_weight(FOAM);
    slope += foam_texel.yz;

    // Gusts roughen the water in patches, which also hides the tiling. The widest layer approximates the wavelengths
    // between the simulated ones, and only at a distance.
    vec2 gust_uv = (water.rest + pattern_origin) / 240.0;
    vec2 triangle_wave = abs(fract(vec2(3.0 * gust_uv.x + 4.0 * gust_uv.y, 5.0 * gust_uv.x - 2.0 * gust_uv.y)) - 0.5);
    float gust = QUALITY == 0 ? 0.25 + 0.5 * (triangle_wave.x + triangle_wave.y)
                              : textureLod(materials, vec3(gust_uv, FOAM_PATTERN), 1.0).b;
    float strength = wavelet_slope * get_effect_weight(DETAIL) * (0.35 + 1.3 * gust) / (1.0 + 8.0 * length(ripples.xy));
    vec3 weights = strength * vec3(1.0, 0.9, 0.9 * smoothstep(15.0, 90.0, view_distance));
    for (int i = QUALITY == 0 ? 1 : 0; i < 3; i++) {
        // `low` has the finest layer or the widest, but not both.
        int layer = QUALITY == 0 && i == 2 && view_distance < 15.0 ? 0 : i;
        weights.x *= QUALITY == 0 && i == 2 ? 1.0 - smoothstep(8.0, 15.0, view_distance) : 1.0;
        Wavelets wavelets = sample_wavelets(layer, water.rest, along, across);
        slope += weights[layer] * wavelets.slope;
        water.roughness += square(weights[layer]) * wavelets.roughness;
        water.foam *= 1.0 + 0.1 * float(layer) * clamp(wavelets.height, -2.0, 2.0) * saturate(12.0 * wavelet_slope);
    }
    water.normal = normalize(vec3(-slope.x, 1.0, -slope.y));
    return water;
}

vec4 sample_foam_pattern(Water water, float size)
{
    float texels = water.footprint * float(textureSize(materials, 0).x) / size;
    return textureLod(materials, vec3((water.rest + pattern_origin) / size, FOAM_PATTERN),
                      log2(max(0.7 * texels, 1.0)));
}

// The fraction of the pixel that foam covers. Thick foam is continuous, and holes open as it decays.
float get_foam_coverage(Water water)
{
    float pattern = QUALITY == 0 ? sample_foam_pattern(water, 3.0).r
                                 : 0.85 * sample_foam_pattern(water, 2.4).r +
                                       0.4 * sample_foam_pattern(water, 240.0 / 37.0).r - 0.1;
    float softness = 0.4 + 0.25 * saturate(2.0 * water.footprint);
    float thickness = pattern + 0.9 * water.foam - 0.76;
    return smoothstep(0.0, softness, thickness) * saturate(0.35 + 0.9 * thickness) * saturate(5.0 * water.foam);
}

// The reflection pass's colour, with its coverage in alpha.
vec4 sample_reflection(vec2 pixel, Water water, float view_distance)
{
    vec3 tilt = water.normal - normalize(vec3(-0.6 * water.swell, 1.0).xzy);
    vec2 distortion = vec2(0.5 * dot(tilt, normalize(view_right)), dot(tilt.xz, normalize(view_forward.xz + 1e-6)));
    vec2 uv =
        pixel / resolution + distortion * 0.55 / (1.0 + 0.12 * view_distance) * vec2(resolution.y / resolution.x, 1.0);
    return textureLod(reflection, uv, 0.0) * get_effect_weight(REFLECTION);
}

// `below` is the radiance that arrives from under the surface.
vec3 shade_water_from_above(Water water, vec3 direction, vec3 below, vec4 reflected, float sun_visibility)
{
    // At a grazing angle, only the slopes that face the eye are visible.
    float slope_deviation = sqrt(water.roughness), grazing = square(1.0 - abs(direction.y));
    vec3 normal = normalize(water.normal - vec3(direction.x, 0.0, direction.z) * 0.85 * slope_deviation * grazing);
    float n_dot_v = clamp(-dot(normal, direction), 0.02, 1.0), fresnel = 0.025 + 0.975 * pow(1.0 - n_dot_v, 5.0);
    // The Fresnel term is exaggerated on the ripples' far slopes, so that they are easy to see.
    fresnel += (1.0 - fresnel) * 0.45 * tanh(min(1.6 * max(-dot(water.ripple_slope, direction.xz), 0.0), 5.0));
    vec3 reflected_ray = reflect(direction, normal);
    reflected_ray.y = abs(reflected_ray.y) + 0.02;
    float lod = log2(1.0 + (0.002 + 0.1 * slope_deviation + 0.2 * wavelet_slope) * float(textureSize(sky_map, 0).x));
    vec3 above = sample_sky(normalize(reflected_ray), lod) * (1.0 - reflected.a) + reflected.rgb;

    // Subsurface scattering: sunlight enters the back of a wave and leaves through its thin crest, tinted green.
    float backlight = square(0.5 + 0.5 * dot(normalize(direction.xz + 1e-6), normalize(sun.xz + 1e-6)));
    float thinness = square(saturate(0.38 + 0.3 * water.relative_height)) *
                     saturate(0.3 + 3.0 * dot(water.normal.xz, -direction.xz));
    vec3 scatter_colour = normalize(water_colour * vec3(1.0, 2.2, 1.0) + 1e-4);
    below += scatter_colour * sun_colour * 0.13 *
             (thinness * saturate(14.0 * wave_slope) + saturate(9.0 * water.ripple)) * (0.45 + backlight) * grazing *
             (0.3 + 0.7 * sun_visibility) * get_effect_weight(CREST_LIGHT);
    // Bubbles under foam turn the water pale.
    below = mix(below, (0.3 * scatter_colour + 0.07) * get_irradiance(0.4 + 0.6 * sun_visibility),
                0.65 * square(saturate(water.foam)));

    float sun_fresnel = 0.02 + 0.98 * pow(1.0 - saturate(dot(sun, normalize(sun - direction))), 5.0);
    float n_dot_h_squared = square(dot(water.normal, normalize(sun - direction))),
          variance = 0.00015 + 0.6 * water.roughness;
    float glitter =
        sun_fresnel * 0.25 * exp((1.0 - 1.0 / max(n_dot_h_squared, 1e-3)) / variance) / (variance * max(n_dot_v, 0.25));
    glitter += 0.06 * sun_fresnel * get_specular(water.normal, -direction, sun, 0.01 + water.roughness);
    vec3 colour = mix(below, above, fresnel);
    colour += sun_colour * 0.6 * min(glitter, 12.0) * sun_visibility * (1.0 - reflected.a) * (1.0 - haze * haze) *
              get_effect_weight(GLITTER);

    vec3 foam = 0.95 * (1.15 * ambient + sun_colour * sun_visibility * saturate(0.15 + 0.85 * dot(water.normal, sun)));
    return mix(colour, foam, get_foam_coverage(water));
}

// Cel shading: flat colour bands, animated white cell edges, and hard-edged foam and highlights.
vec3 shade_cartoon_from_above(Water water, vec3 direction, vec3 background, float transmittance, vec4 reflected,
                              float sun_visibility)
{
    float edge = min(0.01 + 0.35 * water.footprint, 0.3), wobble = sample_foam_pattern(water, 30.0).a - 0.5;
    float level = water.relative_height + 0.5 * wobble + 4.0 * water.ripple;
    float band = smoothstep(-0.45 - 0.1 * edge, -0.45 + 0.1 * edge, level) +
                 smoothstep(0.7 - 0.1 * edge, 0.7 + 0.1 * edge, level);
    vec3 blue = normalize(water_colour + 1e-4) * 0.55;
    vec3 colour = blue * (0.62 + 0.24 * band) + vec3(0.01, 0.045, 0.02) * band;
    colour = mix(colour, 0.5 * (colour + background * blue * 2.0), step(0.35, transmittance));
    colour *= 1.0 - 0.18 * step(0.5, reflected.a);

    Water drifting = water;
    drifting.rest += 0.35 * sin(seconds * PI / 4.0 + (water.rest.yx + pattern_origin.yx) * (PI / 4.0));
    float web = smoothstep(1.0 - 0.5 * edge, 1.0 + 0.5 * edge,
                           sample_foam_pattern(drifting, 20.0).g + 0.22 * wobble + 0.03 * water.relative_height + 0.1);
    drifting.rest += 7.0;
    colour *= 1.0 - 0.14 * smoothstep(0.8 - edge, 0.8 + edge, sample_foam_pattern(drifting, 20.0).g);

    float foam = smoothstep(0.5 - edge, 0.5 + edge,
                            water.foam + 0.35 * (sample_foam_pattern(water, 6.0).g - 0.6) * saturate(6.0 * water.foam));
    float ring = smoothstep(0.012, 0.015 + 0.02 * edge, water.ripple);
    float glint =
        step(90.0, get_specular(water.normal, -direction, sun, 0.001)) * sun_visibility * get_effect_weight(GLITTER);
    float white = max(max(foam, 0.7 * ring), max(glint, 0.6 * web / (1.0 + 8.0 * water.footprint)));
    return mix(colour, vec3(2.6), white) * get_irradiance(0.45 + 0.55 * smoothstep(0.4, 0.6, sun_visibility)) * 0.8;
}

// The sky is visible in Snell's window. Outside it there is total internal reflection.
vec3 shade_water_from_below(Water water, vec3 direction, vec4 body_above, vec4 reflected)
{
    float n_dot_v = saturate(dot(water.normal, direction)),
          cos_squared = 1.0 - square(WATER_INDEX) * (1.0 - square(n_dot_v));
    vec3 refracted_ray =
        normalize(WATER_INDEX * (direction - n_dot_v * water.normal) + sqrt(max(cos_squared, 0.0)) * water.normal);
    vec3 sky = 1.5 * sample_sky(refracted_ray, 2.0) + sun_colour * 6.0 * pow(saturate(dot(refracted_ray, sun)), 150.0);
    vec3 mirror = get_water_fog(reflect(direction, water.normal), 0.0) * (1.3 + 2.0 * n_dot_v * n_dot_v);
    mirror = mix(mirror, reflected.rgb * exp(-4.0 * extinction), 0.75 * reflected.a);
    vec3 colour =
        mix(mirror, mix(sky, body_above.rgb, body_above.a), smoothstep(-0.02, 0.16 + water.roughness, cos_squared));
    return mix(colour, 0.6 * get_irradiance(1.0), 0.6 * get_foam_coverage(water));
}
