// The sky, shadows, fog and tone mapping.
#include "frame.glsl"

// In the sky map, u is the azimuth and v is the square root of the height, which favours the horizon.
vec3 sample_sky(vec3 direction, float lod)
{
    vec2 uv = vec2(atan(direction.z, direction.x + 1e-9) / (2.0 * PI), sqrt(saturate(direction.y)));
    return textureLod(sky_map, uv, lod).rgb;
}

// The weight of the horizon's colour at a distance in metres.
float get_fog_factor(float view_distance)
{
    return 1.0 - exp(-view_distance * (0.00008 + 0.012 * haze * haze * haze + 0.0006 * haze));
}

// With shadows disabled, every point is beyond the shadow map's far plane.
vec3 to_shadow_space(vec3 position)
{
    vec3 coordinates = (shadow_projection * vec4(position, 1.0)).xyz * 0.5 + 0.5;
    return vec3(coordinates.xy, mix(2.0, coordinates.z, get_effect_weight(SHADOWS) > 0.0));
}

float sample_shadow(vec3 coordinates, float softness)
{
#if QUALITY == 0
    float visibility = textureLod(shadow_map, coordinates, 0.0);
#else
    const int TAPS = 4 * QUALITY;
    float visibility = 0.0, radius = softness / float(textureSize(shadow_map, 0).x);
    for (int i = 0; i < TAPS; i++) {
        vec2 spiral = vec2(cos(2.4 * float(i)), sin(2.4 * float(i))) * sqrt((float(i) + 0.5) / float(TAPS));
        visibility += textureLod(shadow_map, coordinates + vec3(spiral * radius, 0.0), 0.0) / float(TAPS);
    }
#endif
    return mix(1.0, visibility, get_window_fade(coordinates.xy) * float(coordinates.z < 1.0));
}

// On a horizontal surface.
vec3 get_irradiance(float sun_visibility)
{
    return ambient + sun_colour * (max(sun.y, 0.0) * sun_visibility);
}

// The GGX specular term without its Fresnel factor, in units of sun_colour.
float get_specular(vec3 normal, vec3 to_eye, vec3 to_sun, float roughness_squared)
{
    float n_dot_h_squared = square(saturate(dot(normal, normalize(to_sun + to_eye))));
    float distribution = roughness_squared / square(n_dot_h_squared * (roughness_squared - 1.0) + 1.0);
    return 0.25 * distribution * saturate(8.0 * dot(normal, to_sun)) / max(dot(normal, to_eye), 0.15);
}

// Narkowicz's fit to the ACES film curve, then the display's gamma.
vec3 tone_map(vec3 light)
{
    vec3 x = 0.64 * max(light, 0.0);
    return pow(min(x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14), 1.0), vec3(1.0 / 2.2));
}
