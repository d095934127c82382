// Wavelets too fine to simulate: a tile of MODES x MODES travelling waves for each layer, summed along one axis and
// then along the other. A texel holds the slope, its square, and the height.
//
// Texels a quarter of a tile apart differ by a quarter turn for each cycle, so four share one pass along either axis. A
// work group makes four such rows.
#include "frame.glsl"
#include "noise.glsl"

#if QUALITY == 0
#define MODES 32
#else
#define MODES 64
#endif
const int SIZE = 4 * MODES;

layout(local_size_x = MODES) in;
layout(binding = 0, rgba16f) writeonly uniform image2DArray tiles;

// For each row and each wavenumber along x, the complex height and the complex slope along z.
shared vec4 columns[4][MODES];

vec2 multiply_complex(vec2 value, vec2 factor)
{
    return vec2(value.x * factor.x - value.y * factor.y, value.x * factor.y + value.y * factor.x);
}

vec2 get_phasor(float turns)
{
    float angle = 2.0 * PI * fract(turns);
    return vec2(cos(angle), sin(angle));
}

// Advances four phases by 0, 1, 2 and 3 quarter turns.
void rotate_quarter_turns(inout vec4 cosines, inout vec4 sines)
{
    const vec4 TURN_COS = vec4(1.0, 0.0, -1.0, 0.0), TURN_SIN = vec4(0.0, 1.0, 0.0, -1.0);
    vec4 next = cosines * TURN_COS - sines * TURN_SIN;
    sines = cosines * TURN_SIN + sines * TURN_COS;
    cosines = next;
}

// For each of the four rows.
mat4 sum_column(int column, int row, int layer)
{
    float tiles_per_metre = length(wavelet_transforms[layer].xy);
    vec2 downwind = multiply_complex(wind, wavelet_transforms[layer].xy / tiles_per_metre);
    vec4 quarter_cos = vec4(1.0), quarter_sin = vec4(0.0);
    mat4 sum = mat4(0.0);
    for (int i = 0; i < MODES; i++) {
        vec2 k = vec2(column - MODES / 2, i - MODES / 2), random = hash_cell(ivec2(column + MODES * layer, i));
        float cycles = max(length(k), 0.5), band = cycles / float(MODES / 2);
        // Equal slope in each octave, between soft edges. It comes to an rms slope of about 1.
        float amplitude = 1.15 / (cycles * cycles) * smoothstep(0.08, 0.22, band) * (1.0 - smoothstep(0.65, 1.0, band));
        amplitude *= (0.3 + random.y) * (0.3 + 0.9 * square(0.5 + 0.5 * dot(k, downwind) / cycles));
        float turns_per_loop = round(0.7 * LOOP_SECONDS * sqrt(9.81 * cycles * tiles_per_metre / (2.0 * PI)));
        vec2 wave = amplitude *
                    get_phasor(random.x + k.y * float(row) / float(SIZE) - turns_per_loop * (seconds / LOOP_SECONDS));
        vec4 real = wave.x * quarter_cos - wave.y * quarter_sin,
             imaginary = wave.x * quarter_sin + wave.y * quarter_cos;
        sum += mat4(real, imaginary, real * k.y, imaginary * k.y);
        rotate_quarter_turns(quarter_cos, quarter_sin);
    }
    return transpose(sum);
}

void sum_row(int lane, int quarter, int row, int layer)
{
    vec2 stride = get_phasor(float(lane) / float(SIZE)), phase = get_phasor(-float(lane * MODES / 2) / float(SIZE));
    vec4 height = vec4(0.0), along_x = vec4(0.0), along_z = vec4(0.0);
    vec4 quarter_cos = vec4(1.0), quarter_sin = vec4(0.0);
    for (int i = 0; i < MODES; i++, phase = multiply_complex(phase, stride)) {
        vec4 column = columns[quarter][i];
        vec2 wave = multiply_complex(column.xy, phase), slope = multiply_complex(column.zw, phase);
        height += wave.x * quarter_cos - wave.y * quarter_sin;
        along_x -= float(i - MODES / 2) * (wave.x * quarter_sin + wave.y * quarter_cos);
        along_z -= slope.x * quarter_sin + slope.y * quarter_cos;
        rotate_quarter_turns(quarter_cos, quarter_sin);
    }
    for (int i = 0; i < 4; i++) {
        vec2 slope = vec2(along_x[i], along_z[i]);
        imageStore(tiles, ivec3(lane + i * MODES, row, layer),
                   vec4(slope, dot(slope, slope), height[i] * float(MODES / 8)));
    }
}

void main()
{
    int lane = int(gl_LocalInvocationID.x), row = int(gl_WorkGroupID.y), layer = int(gl_WorkGroupID.z);
    mat4 sums = sum_column(lane, row, layer);
    for (int i = 0; i < 4; i++)
        columns[i][lane] = sums[i];
    memoryBarrierShared();
    barrier();
    sum_row(lane, 0, row, layer);
    sum_row(lane, 1, row + MODES, layer);
    sum_row(lane, 2, row + 2 * MODES, layer);
    sum_row(lane, 3, row + 3 * MODES, layer);
}
