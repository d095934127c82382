// The screen's 8 x 8 tiles, in one list for each variant of composite.comp. The shorter variants matter to llvmpipe,
// which executes both sides of every branch.
#include "frame.glsl"

const uint TILE_NO_WATER = 0u, TILE_IN_AIR = 1u, TILE_GENERAL = 2u;

layout(std430, binding = 0) buffer Tiles
{
    uvec4 dispatches[3]; // work groups along x, y and z, then the list's length
    uint tiles[];        // the lists, interleaved; a tile is its x, and from bit 16 its y
};
