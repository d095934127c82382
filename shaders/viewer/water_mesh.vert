// One patch of the water's mesh. Towards the end of its level's range, each odd vertex morphs onto its neighbour, so
// that the patch matches the next level where they meet.
// Variants: TW_NO_WAVES TW_32_WAVES
#include "frame.glsl"
#include "ripples.glsl"
#include "waves.glsl"

const int PATCH_CELLS = 8;
const float ACCURATE_DISTANCE = 22.0; // no wave is filtered out within this many metres

// Mirrors tw_water_patch: its corner and cell size, in finest cells from `grid`, and its morph distances.
layout(location = 0) in vec3 patch_origin;
layout(location = 1) in vec2 morph_range;
// Mirrors tw_water_grid: a grid point near the eye, the finest cell, and the eye's clearance from the waves.
layout(location = 0) uniform vec4 grid;

out vec2 shift;
out vec3 slope_and_crest;

float get_eye_distance(vec2 rest)
{
    return length(vec3(rest - eye.xz, grid.w));
}

void main()
{
    vec2 index = vec2(gl_VertexID % (PATCH_CELLS + 1), gl_VertexID / (PATCH_CELLS + 1));
    vec2 cell = patch_origin.xy + index * patch_origin.z;
    float morph =
        saturate((get_eye_distance(grid.xy + cell * grid.z) - morph_range.x) / (morph_range.y - morph_range.x));
    vec2 rest = grid.xy + (cell - mod(index, 2.0) * patch_origin.z * morph) * grid.z;

    float spacing = patch_origin.z * grid.z * (1.0 + morph),
          distance_fade = smoothstep(ACCURATE_DISTANCE, 2.0 * ACCURATE_DISTANCE, get_eye_distance(rest));
    TwSurface surface = tw_waves_at_rest(rest, 2.5 * spacing * distance_fade);
    vec2 position = rest + surface.shift.xz;
    float height = surface.shift.y + tw_ripple_height(position) * (1.0 - distance_fade);

    // The edge overlaps the water's bounds by 2 cm, which hides it inside the walls.
    position = clamp(position, water_centre - water_half_size - 0.02, water_centre + water_half_size + 0.02);
    shift = surface.shift.xz;
    slope_and_crest = vec3(tw_unsqueeze(surface, surface.slope), surface.crest);
    gl_Position = view_projection * vec4(position.x, height, position.y, 1.0);
}
