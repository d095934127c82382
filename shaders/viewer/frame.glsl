// The frame's uniforms and shared helpers. Positions are metres from the waves' anchor, and colours are linear.
// The block mirrors tw_frame_uniforms, and the texture units mirror tw_texture_unit.

layout(std140, binding = 0) uniform Frame
{
    mat4 view_projection, shadow_projection;
    vec3 eye;
    float seconds; // wraps at LOOP_SECONDS
    vec3 view_forward;
    float pixel_angle;
    vec3 view_right; // this and view_up extend to the viewport's edge at a depth of 1
    float step_seconds;
    vec3 view_up;
    float haze;
    vec3 sun;
    float wavelet_slope; // rms
    vec3 sun_colour;
    float wave_slope; // rms
    vec3 ambient;
    float wave_height; // rms
    vec3 water_colour;
    float shadow_texel; // metres
    vec3 extinction;    // per metre of water
    float caustic_depth;
    vec2 water_centre, water_half_size; // of the water's bounds
    vec4 foam_window, caustic_window;   // corner, size and 1 / size
    vec4 wavelet_transforms[3];         // cosine and sine over the tile's size, then the anchor's uv in the tile
    vec2 pattern_origin, resolution;
    vec2 wind;
    float breaking_threshold, mean_level;
    uint effects;
    bool shows_ripples, is_cartoon, is_eye_in_cavity;
};

// The water's height at the camera, and LENS_STEP further along x and along z.
layout(std140, binding = 3) uniform Lens
{
    vec4 lens_heights;
};

layout(binding = 4) uniform sampler2D sky_map;
layout(binding = 5) uniform sampler2DArray materials;
layout(binding = 6) uniform sampler2DShadow shadow_map;
layout(binding = 7) uniform sampler2D swell_map;
layout(binding = 8) uniform sampler2DArray wavelet_maps;
layout(binding = 9) uniform sampler2D foam_map;
layout(binding = 10) uniform sampler2D eddy_map;
layout(binding = 11) uniform sampler2D caustic_map;
layout(binding = 12) uniform sampler2D reflection;
layout(binding = 13) uniform sampler2D scene_colour;
layout(binding = 14) uniform sampler2D scene_depth;
layout(binding = 15) uniform sampler2D water_depth;
layout(binding = 16) uniform usampler2D water_gbuffer;
layout(binding = 17) uniform sampler2DArray cavity_maps;
layout(binding = 18) uniform sampler2D foam_sources;
layout(binding = 19) uniform sampler2D composite_map;

const float PI = 3.14159265, LOOP_SECONDS = 256.0, LENS_STEP = 0.05;
const float NEAR = 0.1, FAR = 20000.0, NO_HIT = 1e6;
const float WATER_INDEX = 1.333;
const vec3 LUMA = vec3(0.2126, 0.7152, 0.0722);

// Mirrors tw_effect.
const uint REFRACTION = 1u, REFLECTION = 2u, GLITTER = 4u, CREST_LIGHT = 8u, SHADOWS = 16u, FOAM = 32u, EDDIES = 64u,
           CAUSTICS = 128u, DRY_HULLS = 256u, DETAIL = 512u;

// The layers of `materials`: tidewire_texture, then the viewer's own.
const int PLAIN_COLOUR = 0, CRATE = 1, PLANKS = 2, TILES = 3, STONE = 4, ICE = 5, GRASS = 6, BALL = 7, NET = 8,
          LEAF = 9, CLOTH = 10, KOI = 11, PAVING = 12, FOAM_PATTERN = 13;

// 1 if the effect is enabled, otherwise 0.
float get_effect_weight(uint effect)
{
    return float((effects & effect) != 0u);
}

float saturate(float value)
{
    return clamp(value, 0.0, 1.0);
}

float square(float value)
{
    return value * value;
}

// A low-discrepancy pattern from 0 to 1.
float dither(vec2 pixel)
{
    return fract(dot(pixel, vec2(0.7549, 0.5698)));
}

// Metres along view_forward.
float get_view_depth(sampler2D depths, ivec2 pixel)
{
    float stored = texelFetch(depths, pixel, 0).r;
    return stored == 1.0 ? NO_HIT : NEAR / (1.0 - stored * (1.0 - NEAR / FAR));
}

// The ray from the eye through a pixel, scaled to a depth of 1.
vec3 get_view_ray(vec2 pixel)
{
    vec2 ndc = 2.0 * pixel / resolution - 1.0;
    return view_forward + view_right * ndc.x + view_up * ndc.y;
}

bool is_open_water()
{
    return water_half_size.x > NO_HIT;
}

vec3 rotate(vec4 quaternion, vec3 v)
{
    return v + 2.0 * cross(quaternion.xyz, cross(quaternion.xyz, v) + quaternion.w * v);
}

vec3 inverse_rotate(vec4 quaternion, vec3 v)
{
    return rotate(vec4(-quaternion.xyz, quaternion.w), v);
}

// Waves break where several sharp crests coincide.
float get_whitecap(float crest)
{
    return smoothstep(breaking_threshold, 1.5 * breaking_threshold, crest);
}

// The swell map holds the waves' approximate height and slope everywhere, in texels that grow with distance.
const float SWELL_WARP_METRES = 16.0;

vec3 sample_swell(vec2 position)
{
    vec2 offset = position - eye.xz;
    return textureLod(swell_map, 0.5 + 0.5 * offset / (abs(offset) + SWELL_WARP_METRES), 0.0).xyz;
}

vec2 get_window_uv(vec4 window, vec2 position)
{
    return (position - window.xy) * window.w;
}

// 1 in the middle of a window, and 0 from its edge on.
float get_window_fade(vec2 uv)
{
    vec2 inside = smoothstep(0.0, 0.12, min(uv, 1.0 - uv));
    return inside.x * inside.y;
}
