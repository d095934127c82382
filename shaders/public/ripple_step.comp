// One tick of the ripples. It mirrors the CPU's stencil, operation for operation.
#include "ripple_slots.glsl"

struct Tile {
    uvec4 head; // a tidewire_ripple_tile's x, z, slot and is_new
    uvec4 beside;
};

layout(std430, binding = 0) readonly buffer Tiles
{
    Tile tiles[];
};

layout(binding = 1) uniform sampler2D now;
layout(binding = 3) uniform usampler2D masks;
layout(binding = 0, rgba32f) restrict uniform image2D before; // becomes the next tick
layout(location = 0) uniform vec3 rule;                       // own, neighbour, past

const uint DRY = 5u;

void main()
{
    Tile tile = tiles[gl_WorkGroupID.x];
    ivec2 local = first_texel(), at = slot_corner(tile.head.z) + local, last = TILE_TEXELS - 1;
    ivec2 left = local.x > 0 ? at - ivec2(1, 0) : slot_corner(tile.beside.x) + ivec2(last.x, local.y);
    ivec2 right = local.x < last.x ? at + ivec2(1, 0) : slot_corner(tile.beside.y) + ivec2(0, local.y);
    ivec2 start = local.y > 0 ? at - ivec2(0, 1) : slot_corner(tile.beside.z) + ivec2(local.x, last.y);
    ivec2 end = local.y + ROWS <= last.y ? at + ivec2(0, ROWS) : slot_corner(tile.beside.w) + ivec2(local.x, 0);

    vec4 previous = texelFetch(now, start, 0), own = texelFetch(now, at, 0);
    for (int row = 0; row < ROWS; row++) {
        ivec2 down = ivec2(0, row);
        vec4 following = texelFetch(now, row < ROWS - 1 ? at + down + ivec2(0, 1) : end, 0);
        vec4 lefts = vec4(texelFetch(now, left + down, 0).w, own.xyz);
        vec4 rights = vec4(own.yzw, texelFetch(now, right + down, 0).x);
        uvec4 dry_sides = texelFetch(masks, at + down, 0);
        precise vec4 next = (rule.x + vec4(dry_sides) * rule.y) * own +
                            rule.y * ((lefts + rights) + (previous + following)) -
                            rule.z * imageLoad(before, at + down);
        imageStore(before, at + down, mix(next, vec4(0.0), equal(dry_sides, uvec4(DRY))));
        previous = own;
        own = following;
    }
}
