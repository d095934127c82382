// Computes the surface's height at each of a list of positions.
#include "ripples.glsl"
#include "waves.glsl"

layout(local_size_x = 8) in;
layout(std430, binding = 0) readonly buffer Positions
{
    vec2 positions[];
};
layout(std430, binding = 1) writeonly buffer Heights
{
    float heights[];
};
layout(location = 0) uniform uint count;

void main()
{
    uint index = gl_GlobalInvocationID.x;
    if (index < count)
        heights[index] = tw_waves_height(positions[index]) + tw_ripple_height(positions[index]);
}
