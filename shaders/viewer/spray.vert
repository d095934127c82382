// A billboard for a droplet or for mist, stretched along its velocity.
#include "lighting.glsl"

layout(location = 0) in vec4 centre;        // y is relative to the local water height; w is the radius
layout(location = 1) in vec4 velocity;      // w is its opacity
layout(location = 2) in vec2 seed_and_mist; // a random number, and 1 for mist

out vec2 corner;
flat out vec4 tint;
flat out vec3 particle; // seed_and_mist, and the radius

void main()
{
    vec3 position = centre.xyz + vec3(0.0, sample_swell(centre.xz).x, 0.0), right = normalize(view_right),
         up = normalize(view_up);
    // Clamped to one pixel, with opacity reduced to match, so that it does not alias.
    float radius = max(centre.w, 0.9 * pixel_angle * distance(position, eye));
    vec2 screen_velocity = vec2(dot(velocity.xyz, right), dot(velocity.xyz, up)) + 1e-4,
         along = normalize(screen_velocity);
    corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
    vec2 offset = along * corner.x * (radius + length(screen_velocity) * (0.006 + 0.1 * radius)) +
                  vec2(-along.y, along.x) * corner.y * radius;

    float sun_visibility = sample_shadow(to_shadow_space(position), 1.0),
          backlit = pow(saturate(dot(normalize(position - eye), sun)), 4.0);
    float sparkle = pow(saturate(sin(seconds * 8.0 * PI + seed_and_mist.x * 90.0)), 12.0) * (1.0 - seed_and_mist.y) *
                    get_effect_weight(GLITTER);
    vec3 light =
        1.5 * ambient + sun_colour * sun_visibility * (0.3 + 0.3 * seed_and_mist.x + 0.6 * backlit + 5.0 * sparkle);
    float opacity = velocity.w * square(centre.w / radius) * (1.0 + 2.0 * sparkle) * float(eye.y > lens_heights.x);
    tint = vec4(tone_map(light), min(opacity, 1.0));
    particle = vec3(seed_and_mist, radius);
    gl_Position = view_projection * vec4(position + right * offset.x + up * offset.y, 1.0);
}
