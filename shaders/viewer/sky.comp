// Generates the sky map, once for each scene. composite.comp adds the sun's disc.
#include "frame.glsl"
#include "noise.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba16f) writeonly uniform image2D sky_image;

const vec2 NOISE_PERIOD = vec2(4096.0);

vec3 get_clear_sky(vec3 direction)
{
    float sun_cosine = dot(direction, sun), dusk = 1.0 - smoothstep(0.03, 0.34, sun.y);
    vec3 zenith = mix(vec3(0.04, 0.18, 0.56), vec3(0.05, 0.12, 0.34), dusk);
    vec3 middle = mix(vec3(0.12, 0.41, 0.9), vec3(0.24, 0.36, 0.62), dusk);
    vec3 horizon =
        mix(vec3(0.58, 0.92, 1.2), vec3(1.35, 0.78, 0.42), dusk * (0.3 + 0.7 * square(0.5 + 0.5 * sun_cosine)));
    vec3 colour = mix(mix(zenith, middle, exp(-3.2 * direction.y)), horizon, exp(-12.0 * direction.y));
    float angle = acos(clamp(sun_cosine, -1.0, 1.0));
    return colour + sun_colour * (0.11 * exp(-3.5 * angle) + 0.6 * exp(-16.0 * angle));
}

// Cumulus clouds on a dome: slices of one noise field, each smaller than the one below and with its own detail
// noise.
vec3 add_clouds(vec3 colour, vec3 direction, float jitter)
{
    const int SLICES = 4 + 4 * QUALITY;
    vec3 lit_colour = 0.85 * sun_colour + 0.9 * ambient, shadow_colour = 0.92 * ambient + 0.06 * sun_colour;
    float transmittance = 1.0 - exp(-11.0 * direction.y), glow = pow(saturate(dot(direction, sun)), 8.0);
    vec2 dome = direction.xz / (direction.y + 0.14);
    float coverage = 0.8 * gradient_noise(dome * 0.45 + vec2(13.1, 7.2), NOISE_PERIOD) - 0.12 + 0.2 * haze;
    vec3 background = colour;
    for (int i = SLICES - 1; i >= 0; i--) {
        float height = (float(i) + (is_cartoon ? 0.5 : jitter)) / float(SLICES);
        vec2 p = dome * (1.45 + 0.2 * height) + vec2(31.0, 11.0);
        float base_density = fractal_noise(p, NOISE_PERIOD, 2),
              sun_gradient = gradient_noise(p + 0.25 * sun.xz, NOISE_PERIOD) - gradient_noise(p, NOISE_PERIOD);
        vec2 detail_position = 4.0 * (dome * (1.45 + 0.07 * height) + vec2(0.13 * height, 50.0));
        float detail = is_cartoon ? 0.0 : fractal_noise(detail_position, NOISE_PERIOD, 2 + QUALITY);
        float density = base_density + coverage + 0.34 * detail - 0.22 * height * height - 0.04 * square(1.0 - height);
        float lit =
            saturate(0.05 + 0.9 * height + 0.55 * exp(-10.0 * max(density, 0.0)) - 1.1 * sun_gradient + 0.35 * detail);
        vec3 cloud =
            mix(shadow_colour, lit_colour, is_cartoon ? 0.3 + 0.7 * step(0.2, height) : lit * lit) * (1.0 + 0.6 * glow);
        float opacity =
            is_cartoon ? smoothstep(0.0, 0.012, density) : 1.0 - exp(-90.0 * max(density, 0.0) / float(SLICES));
        colour = mix(colour, mix(background, cloud, transmittance), opacity);
    }
    return colour;
}

void main()
{
    vec2 uv = (vec2(gl_GlobalInvocationID.xy) + 0.5) / vec2(imageSize(sky_image));
    float height = uv.y * uv.y, horizontal = sqrt(1.0 - height * height);
    vec3 direction = vec3(horizontal * cos(2.0 * PI * uv.x), height, horizontal * sin(2.0 * PI * uv.x));

    vec3 colour = get_clear_sky(direction);
    vec2 cirrus_position = direction.xz / (height + 0.25);
    float cirrus = fractal_noise(
        vec2(0.6 * cirrus_position.x + 0.3 * cirrus_position.y, 2.6 * cirrus_position.y) + 70.0, NOISE_PERIOD, 4);
    colour = mix(colour, 0.45 * sun_colour + ambient,
                 0.16 * smoothstep(0.0, 0.6, cirrus) * saturate(6.0 * height) * float(!is_cartoon));
    colour = add_clouds(colour, direction, dither(vec2(gl_GlobalInvocationID.xy)));

    vec3 fog = mix(vec3(dot(ambient, LUMA)), ambient, 0.5) * 1.5 + 0.14 * sun_colour;
    colour = mix(colour, fog, haze * mix(haze * haze, 1.0, exp(-7.0 * height)));
    imageStore(sky_image, ivec2(gl_GlobalInvocationID.xy), vec4(colour, 1.0));
}
