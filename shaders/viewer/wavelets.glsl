// Samples the wavelets. The layers' tiles are rotated and scaled so that their repeats never align.
#include "frame.glsl"

struct Wavelets {
    vec2 slope;
    float roughness; // the variance of the slopes that filtering removed
    float height;    // in standard deviations, roughly
};

// `along` and `across` are the sides of the patch of water to average over.
Wavelets sample_wavelets(int layer, vec2 rest, vec2 along, vec2 across)
{
    vec4 transform = wavelet_transforms[layer];
    mat2 to_tile = mat2(transform.x, transform.y, -transform.y, transform.x);
    vec3 coordinates = vec3(to_tile * rest + transform.zw, layer);

    // A few taps along the footprint replace anisotropic filtering, which is too slow on a software renderer.
    const int TAPS = 1 << QUALITY;
    float width = max(length(across), 0.6 * length(along) / float(TAPS));
    float lod = log2(max(width * length(transform.xy) * float(textureSize(wavelet_maps, 0).x), 1.0));
    vec4 texel = vec4(0.0);
    for (int i = 0; i < TAPS; i++)
        texel += textureLod(wavelet_maps,
                            coordinates + vec3(to_tile * along * ((float(i) + 0.5) / float(TAPS) - 0.5), 0.0), lod);
    texel /= float(TAPS);
    return Wavelets(texel.xy * to_tile / length(transform.xy), max(texel.z - dot(texel.xy, texel.xy), 0.0), texel.w);
}

// A real ripple is a train of short waves, which the grid cannot resolve, so they are added along the contours of its
// height. `ripples` is from tw_ripple_shading, and `detail_weight` scales the added waves from 0 to 1.
vec2 get_ripple_slope(vec4 ripples, float footprint, float detail_weight)
{
    const float MIN_HEIGHT = 0.006, PHASE_SCALE = 5.5; // the contours' density is capped below this height
    float steepness = length(ripples.xy), height = length(vec2(ripples.z, MIN_HEIGHT));
    float phase = PHASE_SCALE * log((abs(ripples.z) + height) / MIN_HEIGHT), rate = PHASE_SCALE * steepness / height;
    float detail = detail_weight * get_effect_weight(DETAIL) * cos(phase) * saturate(2.0 - rate * footprint);
    return ripples.xy * (1.5 + detail * 3.2 / (1.0 + 14.0 * steepness));
}
