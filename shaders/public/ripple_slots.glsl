// The layout of the ripples' tiles in their RGBA32F atlases. A texel is four grid points along x.
const ivec2 TILE_TEXELS = ivec2(8, 32);
const uint SLOTS_ACROSS = 64u;

// A work group takes a tile, and each invocation a column of this many texels.
const int ROWS = 16;
layout(local_size_x = 8, local_size_y = 2) in;

ivec2 slot_corner(uint slot)
{
    return ivec2(slot % SLOTS_ACROSS, slot / SLOTS_ACROSS) * TILE_TEXELS;
}

ivec2 first_texel()
{
    return ivec2(gl_LocalInvocationID.xy) * ivec2(1, ROWS);
}
