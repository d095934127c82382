// Tidewire's waves on the GPU: a sum of Gerstner waves, or the cartoon wave. It needs no other file.
//
// Positions are (x, z) offsets in metres from an anchor near the camera. The CPU computes each wave's exact phase at
// that anchor, so floats are enough at any distance from the origin and at any time.
#ifndef TW_WAVES_GLSL
#define TW_WAVES_GLSL

#ifndef TW_WAVES_BINDING
#define TW_WAVES_BINDING 1
#endif

// With theta = 2 pi (phase + k . p), the water whose rest position is p is at height amplitude cos theta, and has
// moved sideways by -reach sin theta along k.
struct TwWave {
    vec2 k;      // turns per metre
    float phase; // turns, at the anchor
    float amplitude;
    vec2 reach; // steepness x amplitude x direction
    float wavelength;
    float unused;
};

layout(std140, binding = TW_WAVES_BINDING) uniform TwWaves
{
    vec2 tw_cartoon_u;       // u at the anchor
    vec2 tw_cartoon_phases;  // of |u| and of u.y + 1 at the anchor, in turns
    float tw_cartoon_height; // 0 for Gerstner waves
    float tw_cartoon_size;
    float tw_waves_reach; // no water moves further sideways than this
    int tw_wave_count;
    TwWave tw_waves[256];
};

const float TW_TAU = 6.28318530718;

// GLSL's sin does not guarantee millimetre precision. These series are accurate to 5e-7.
vec2 tw_sin_cos_turns(float turns)
{
    float halves = roundEven(2.0 * turns);
    float x = (turns - 0.5 * halves) * TW_TAU, xx = x * x;
    float s =
        x + x * xx * (-1.0 / 6.0 + xx * (1.0 / 120.0 + xx * (-1.0 / 5040.0 + xx * (1.0 / 362880.0 - xx / 39916800.0))));
    float c = 1.0 + xx * (-0.5 + xx * (1.0 / 24.0 + xx * (-1.0 / 720.0 + xx * (1.0 / 40320.0 - xx / 3628800.0))));
    return vec2(s, c) * (1.0 - 4.0 * fract(0.5 * halves));
}

struct TwSurface {
    vec3 shift;   // from the rest position: sideways in x and z, and the height in y
    vec2 slope;   // of the height, by rest position
    vec3 squeeze; // minus the sideways shift's derivatives: xx, xz and zz
    float crest;  // the sum of k x amplitude x cos theta: highest on sharp crests
};

void tw_add_cartoon_wave(inout TwSurface surface, vec2 rest, float share)
{
    const float LOG2_BASE = 1.08617233; // of 2.1231
    vec2 d = rest * tw_cartoon_size, u = tw_cartoon_u + d;
    // |u| - |u at the anchor|, in a form that loses nothing when both are large.
    float further = dot(2.0 * tw_cartoon_u + d, d) / max(length(u) + length(tw_cartoon_u), 1e-20);
    vec2 ring = tw_sin_cos_turns(tw_cartoon_phases.x + further / TW_TAU);
    vec2 band = tw_sin_cos_turns(tw_cartoon_phases.y + d.y / TW_TAU);
    float height = tw_cartoon_height * exp2(LOG2_BASE * (ring.x + band.x));
    float rate = height * LOG2_BASE * 0.69314718 * tw_cartoon_size * share;
    surface.shift.y += mix(1.32 * tw_cartoon_height, height, share); // its mean
    surface.slope += rate * (ring.y * u / max(length(u), 1e-20) + vec2(0.0, band.y));
}

void tw_add_wave(inout TwSurface surface, TwWave wave, vec2 rest, float sharpness)
{
    float share = clamp(wave.wavelength * sharpness - 1.0, 0.0, 1.0);
    vec2 sin_cos = tw_sin_cos_turns(wave.phase + dot(wave.k, rest)) * share, k = wave.k * TW_TAU;
    surface.shift += vec3(-wave.reach.x * sin_cos.x, wave.amplitude * sin_cos.y, -wave.reach.y * sin_cos.x);
    surface.slope -= k * (wave.amplitude * sin_cos.x);
    surface.squeeze += wave.reach.xxy * k.xyy * sin_cos.y;
    surface.crest += wave.amplitude * TW_TAU / wave.wavelength * sin_cos.y;
}

// The water whose rest position is `rest`. Waves shorter than twice `shortest` fade, and are gone at `shortest`: pass
// 0 for the true surface, or a few times the spacing of a distant mesh, which cannot resolve them.
//
// Define TW_NO_WAVES or TW_32_WAVES if there are that many Gerstner waves and no cartoon wave. That removes the
// loop, in which llvmpipe reads each uniform once for every lane.
TwSurface tw_waves_at_rest(vec2 rest, float shortest)
{
    TwSurface surface = TwSurface(vec3(0.0), vec2(0.0), vec3(0.0), 0.0);
    float sharpness = 1.0 / max(shortest, 1e-9);
#if defined(TW_32_WAVES)
#define TW_ADD_1(i) tw_add_wave(surface, tw_waves[i], rest, sharpness);
#define TW_ADD_4(i) TW_ADD_1(i) TW_ADD_1(i + 1) TW_ADD_1(i + 2) TW_ADD_1(i + 3)
    TW_ADD_4(0) TW_ADD_4(4) TW_ADD_4(8) TW_ADD_4(12) TW_ADD_4(16) TW_ADD_4(20) TW_ADD_4(24) TW_ADD_4(28)
#elif !defined(TW_NO_WAVES)
    for (int i = 0; i < tw_wave_count; i++)
        tw_add_wave(surface, tw_waves[i], rest, sharpness);
    if (tw_cartoon_height != 0.0)
        tw_add_cartoon_wave(surface, rest, clamp(TW_TAU / max(tw_cartoon_size, 1e-9) * sharpness - 1.0, 0.0, 1.0));
#endif
    return surface;
}

// Turns a step across the moved surface into a step in rest position. Being symmetric, it also turns a slope by rest
// position into the true slope.
vec2 tw_unsqueeze(TwSurface surface, vec2 v)
{
    vec3 j = vec3(1.0, 0.0, 1.0) - surface.squeeze;
    return vec2(j.z * v.x - j.y * v.y, j.x * v.y - j.y * v.x) / max(j.x * j.z - j.y * j.y, 1e-4);
}

vec3 tw_waves_normal(TwSurface surface)
{
    vec2 slope = tw_unsqueeze(surface, surface.slope);
    return normalize(vec3(-slope.x, 1.0, -slope.y));
}

// The water that is now above `place`, to within `tolerance` metres sideways. Newton's method, with backtracking,
// which it needs to converge beside a very steep crest.
TwSurface tw_waves_above(vec2 place, float shortest, float tolerance)
{
    vec2 rest = place, stride = vec2(0.0);
    TwSurface best = TwSurface(vec3(0.0), vec2(0.0), vec3(0.0), 0.0);
    float best_miss = 1e30;
    for (int i = 0; i < 48 && best_miss > tolerance; i++) {
        TwSurface surface = tw_waves_at_rest(rest + stride, shortest);
        vec2 miss = place - (rest + stride + surface.shift.xz);
        if (length(miss) < best_miss) {
            rest += stride;
            best = surface;
            best_miss = length(miss);
            stride = tw_unsqueeze(surface, miss);
            stride *= min(1.0, tw_waves_reach / max(length(stride), 1e-20));
        } else {
            stride *= 0.5;
        }
    }
    return best;
}

// The waves' height above `place`, to well under a millimetre.
float tw_waves_height(vec2 place)
{
    return tw_waves_above(place, 0.0, 2e-5).shift.y;
}

#endif
