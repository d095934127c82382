// Copies the tiles around the point of view into the one grid that ripples.glsl samples.
#include "ripple_slots.glsl"

layout(std430, binding = 0) readonly buffer Slots
{
    uint slots[]; // for each of the grid's tiles, along x first
};

layout(binding = 1) uniform sampler2D now;
layout(binding = 2) uniform sampler2D before;
layout(binding = 0, r32f) restrict writeonly uniform image2D grid;
layout(location = 0) uniform float fraction; // of a tick after `now`

void main()
{
    ivec2 corner = slot_corner(slots[gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x]);
    for (int row = 0; row < ROWS; row++) {
        ivec2 local = first_texel() + ivec2(0, row);
        ivec2 to = (ivec2(gl_WorkGroupID.xy) * TILE_TEXELS + local) * ivec2(4, 1);
        vec4 values = texelFetch(now, corner + local, 0);
        values += fraction * (values - texelFetch(before, corner + local, 0));
        for (int i = 0; i < 4; i++)
            imageStore(grid, to + ivec2(i, 0), vec4(values[i]));
    }
}
