// Adds splashes, already stepped to the current tick, to the ripples' tiles.
#include "ripple_slots.glsl"

struct Patch {
    uvec4 slot; // in x
    vec4 now[256], before[256];
};

layout(std430, binding = 0) readonly buffer Patches
{
    Patch patches[];
};

layout(binding = 0, rgba32f) restrict uniform image2D now;
layout(binding = 1, rgba32f) restrict uniform image2D before;

void main()
{
    uint number = gl_WorkGroupID.x;
    ivec2 corner = slot_corner(patches[number].slot.x);
    for (int row = 0; row < ROWS; row++) {
        ivec2 local = first_texel() + ivec2(0, row), at = corner + local;
        int index = local.y * TILE_TEXELS.x + local.x;
        imageStore(now, at, imageLoad(now, at) + patches[number].now[index]);
        imageStore(before, at, imageLoad(before, at) + patches[number].before[index]);
    }
}
