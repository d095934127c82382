// Underwater lighting.
#include "lighting.glsl"

vec3 refracted_sun = refract(-sun, vec3(0.0, 1.0, 0.0), 1.0 / WATER_INDEX);

// The sun's intensity at a point, relative to that under flat water.
float sample_caustic(vec3 position, float lod)
{
    vec2 uv = get_window_uv(caustic_window, position.xz - refracted_sun.xz * position.y / refracted_sun.y);
    return mix(1.0, textureLod(caustic_map, uv, lod).r, get_window_fade(uv) * get_effect_weight(CAUSTICS));
}

// The same in colour, for a point `depth` metres down and `view_distance` metres from the eye.
vec3 sample_caustics_rgb(vec3 position, float depth, float view_distance)
{
    float texel = caustic_window.z / float(textureSize(caustic_map, 0).x),
          lod = log2(max(1.5 * view_distance * pixel_angle / texel, 1.0));
#if QUALITY == 0
    return vec3(sample_caustic(position, lod));
#else
    // Dispersion: blue refracts more than red, which gives the bright lines colour fringes.
    vec3 fringe = vec3(refracted_sun.x, 0.0, refracted_sun.z) * 0.012 * depth;
    return vec3(sample_caustic(position - fringe, lod), sample_caustic(position, lod),
                sample_caustic(position + fringe, lod));
#endif
}

// Converts a body's lighting in air to its lighting `depth` metres down.
vec3 apply_underwater_lighting(vec4 body, vec3 caustic, float depth)
{
    float focus = saturate(1.3 * depth / caustic_depth);
    // Scattering adds some sunlight to shadows.
    vec3 light = mix(vec3(1.5), 0.75 * mix(vec3(1.0), min(caustic, 5.0), focus), max(body.a, 0.0));
    return body.rgb * light * exp(-0.6 * extinction * depth);
}

// The colour of infinitely deep water, looking along `direction` from `depth` metres down.
vec3 get_water_fog(vec3 direction, float depth)
{
    float forward_scattering = square(square(saturate(0.5 - 0.5 * dot(direction, refracted_sun))));
    vec3 glow = mix(water_colour, exp(-2.0 * extinction / extinction.g) * 0.9, 0.3 * saturate(0.5 + direction.y));
    return glow * get_irradiance(1.0) * (0.85 + 0.45 * direction.y + 1.2 * forward_scattering) *
           exp(-0.3 * extinction * depth);
}

// Ray marches the caustic map, and returns a multiplier for the fog.
float get_light_shafts(vec3 direction, float view_distance, vec2 pixel)
{
    const int STEPS = 6 * QUALITY;
    float sum = 0.0, stride = min(view_distance, 6.0) / float(max(STEPS, 1)), jitter = dither(pixel);
    for (int i = 0; i < STEPS; i++)
        sum += sample_caustic(eye + direction * stride * (float(i) + jitter), 1.6 + 0.5 * float(QUALITY)) - 1.0;
    return 1.0 + 0.16 * sum * stride;
}
