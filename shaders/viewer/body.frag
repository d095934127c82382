// Lights a body as if it were in air. Alpha is the fraction of that light that is direct sunlight, which the caustics
// modulate; or -1 where the water in front of the fragment is inside the mesh's cavity.
// Variants: SIMPLE MIRROR MIRROR+SIMPLE MARKER
#define VARYING in
#include "body.glsl"
#include "lighting.glsl"

layout(location = 0) out vec4 colour;

vec2 project_box_uv(vec3 point)
{
    vec3 n = abs(local_normal);
    return n.y > max(n.x, n.z) ? point.xz : n.x > n.z ? point.zy : point.xy;
}

// Three bands on each face of a cube map.
vec3 get_ball_albedo(vec3 base)
{
    vec3 point = unit_position.xyz, size = abs(point);
    vec2 face = size.x > max(size.y, size.z) ? point.yz / size.x
                : size.y > size.z            ? point.zx / size.y
                                             : point.xy / size.z;
    float to_seam = min(abs(abs(face.x) - 0.33), 1.0 - max(abs(face.x), abs(face.y)));
    return mix(base, vec3(0.02, 0.07, 0.35), 0.9 * float(abs(face.x) < 0.33 && size.y > max(size.x, size.z))) *
           mix(0.3, 1.0, smoothstep(0.01, 0.05, to_seam));
}

vec3 get_fish_albedo(vec3 base, int layer, vec4 pattern)
{
    vec3 patched = mix(vec3(0.86, 0.82, 0.74), base,
                       smoothstep(0.43, 0.47, pattern.a + 0.25 * (pattern.b - 0.5) + 0.06 * unit_position.y));
    patched = mix(patched, vec3(0.015), smoothstep(0.7, 0.73, pattern.b) * step(0.5, albedo.a));
    vec3 countershaded = mix(mix(base, vec3(0.8), 0.6), base * 0.55, smoothstep(-0.4, 0.6, unit_position.y));
    vec3 skin = layer == KOI ? patched : countershaded;
    float fin_rays = 0.85 + 0.15 * sin(40.0 * atan(unit_position.y + unit_position.z, unit_position.x + 0.4));
    skin = mix(skin, (layer == KOI ? mix(base, vec3(0.9), 0.7) : 0.7 * base) * fin_rays, unit_position.w);
    return skin * smoothstep(0.025, 0.035, length((unit_position.xy - vec2(0.82, 0.14)) * vec2(1.0, 0.25)));
}

vec4 get_albedo(int layer, vec3 n)
{
    bool is_fish = IS_COMPLEX && (material & IS_FISH) != 0u;
    vec2 uv = layer == CRATE  ? 0.5 + 0.5 * project_box_uv(unit_position.xyz)
              : layer == LEAF ? 0.5 + 0.5 * unit_position.xz
                              : project_box_uv(local_position) / surface.x;
    uv = is_fish ? unit_position.xz * vec2(0.36, 0.1) + albedo.a * vec2(7.3, 3.1) : uv;
    vec4 texel = texture(materials, vec3(uv, is_fish ? FOAM_PATTERN : layer));
    vec3 base = albedo.rgb * 2.0 * texel.rgb;
    if (layer == CRATE)
        base *= 0.85 + 0.3 * albedo.a;
    if (layer == ICE)
        base *= mix(vec3(0.5, 0.8, 0.95), vec3(1.0), smoothstep(0.3, 0.8, n.y));
    if (IS_COMPLEX && layer == BALL)
        base = get_ball_albedo(base);
    // Alpha testing is dithered at a distance, where a net's strands are narrower than a pixel.
    float threshold = mix(0.5, dither(gl_FragCoord.xy), saturate(length(fwidth(uv)) * 40.0 - 0.5));
    return is_fish ? vec4(get_fish_albedo(albedo.rgb, layer, texel), 1.0) : vec4(base, float(texel.a >= threshold));
}

// A cavity map holds, for each vertical column of a mesh, the range of heights that water cannot enter.
bool is_water_in_cavity()
{
    float t = get_view_depth(water_depth, ivec2(gl_FragCoord.xy)) * gl_FragCoord.w;
    vec3 water = mix(local_eye, local_position, t);
    vec2 uv = 0.5 + 0.5 * (water.xz - cavity_bounds.xy) / cavity_bounds.zw;
    vec2 span = textureLod(cavity_maps, vec3(uv, float(material >> 16) - 1.0), 0.0).rg;
    return material >> 16 != 0u && t < 1.0 && water.y > span.x && water.y < span.y;
}

void main()
{
    int layer = int(material & LAYER_MASK);
    vec3 n = normalize(normal), to_eye = normalize(eye_offset);
#ifdef MIRROR
    n *= gl_FrontFacing ? -1.0 : 1.0;
#else
    n *= gl_FrontFacing ? 1.0 : -1.0;
#endif
    vec4 base = get_albedo(layer, n);
    if (IS_COMPLEX && base.a == 0.0)
        discard;

#ifdef MARKER
    colour = vec4(pow(base.rgb * (0.75 + 0.25 * n.y), vec3(1.0 / 2.2)), 1.0);
#else
    float n_dot_l = dot(n, to_sun), is_thin = float(layer == CLOTH || layer == LEAF || layer == NET);
    float sun_visibility = sample_shadow(shadow_position, 1.5);
    float diffuse = (max(n_dot_l, 0.0) + 0.4 * is_thin * max(-n_dot_l, 0.0)) * sun_visibility;
    diffuse = layer == ICE ? sqrt(diffuse) * 0.58 : diffuse; // subsurface scattering
    float fresnel = pow(1.0 - saturate(dot(n, to_eye)), 4.0);
    float specular =
        0.05 * surface.z * sun_visibility * get_specular(n, to_eye, to_sun, square(square(surface.y) + 0.03));
    specular *= position.y < (QUALITY == 0 ? 0.0 : sample_swell(position.xz).x)
                    ? 0.1
                    : 1.0; // submerged surfaces have little specular
    if (is_cartoon) {
        diffuse = 0.35 * smoothstep(0.02, 0.06, diffuse) + 0.4 * smoothstep(0.4, 0.44, diffuse);
        specular = 0.3 * step(0.3, specular);
    }
    vec3 indirect = base.rgb * mix(bounce, 1.1 * skylight, 0.55 + 0.45 * n.y) + 0.15 * surface.z * fresnel * skylight;
    vec3 direct = sunlight * (base.rgb * diffuse + min(specular, 3.0));
#ifdef MIRROR
    colour = vec4(direct + indirect, 1.0);
#else
    colour = vec4(direct + indirect,
                  is_water_in_cavity() ? -1.0 : dot(direct, LUMA) / (dot(direct + indirect, LUMA) + 1e-5));
#endif
#endif
}
