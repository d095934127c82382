// Fills the swell map: see sample_swell.
#include "frame.glsl"
#include "waves.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba16f) writeonly uniform image2D swell;

void main()
{
    float size = float(imageSize(swell).x);
    vec2 warped = 2.0 * (vec2(gl_GlobalInvocationID.xy) + 0.5) / size - 1.0, margin = 1.0 - abs(warped);
    float texel = 2.0 * SWELL_WARP_METRES / size / square(min(margin.x, margin.y));
    TwSurface surface = tw_waves_above(eye.xz + SWELL_WARP_METRES * warped / margin, 1.5 * texel, 0.3 * texel);
    imageStore(swell, ivec2(gl_GlobalInvocationID.xy), vec4(surface.shift.y, surface.slope, 0.0));
}
