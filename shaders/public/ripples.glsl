// Tidewire's ripples on the GPU: add their height to the waves'. It needs no other file.
//
// `place` is an (x, z) offset in metres from the same anchor as in waves.glsl. The waves do not displace ripples
// sideways, so pass the displaced position, not the rest one.
// ripple_gather.comp and ripple_shade.comp fill the textures.
#ifndef TW_RIPPLES_GLSL
#define TW_RIPPLES_GLSL

#ifndef TW_RIPPLES_BINDING
#define TW_RIPPLES_BINDING 2
#endif
#ifndef TW_RIPPLE_GRID_UNIT
#define TW_RIPPLE_GRID_UNIT 1
#endif
#ifndef TW_RIPPLE_SHADING_UNIT
#define TW_RIPPLE_SHADING_UNIT 2
#endif

layout(std140, binding = TW_RIPPLES_BINDING) uniform TwRipples
{
    vec2 tw_ripple_origin; // the position of the grid's first point
    vec2 tw_ripple_centre; // the position of the point of view
    vec2 tw_ripple_size;   // of the grid, in points
    float tw_ripple_cells_per_metre;
    float tw_ripple_edge; // metres each way from the centre at which they have faded out; 0 for flat water
    float tw_ripple_fade; // over this many metres
};

layout(binding = TW_RIPPLE_GRID_UNIT) uniform sampler2D tw_ripple_grid; // R32F: a cubic B-spline's coefficients
layout(binding = TW_RIPPLE_SHADING_UNIT) uniform sampler2D tw_ripple_shading_map;

// 1 inside the window, and 0 wherever the grid cannot be read.
float tw_ripple_share(vec2 place, vec2 cells)
{
    vec2 apart = abs(place - tw_ripple_centre), inside = min(cells - 1.0, tw_ripple_size - 3.0 - cells);
    float share = clamp((tw_ripple_edge - max(apart.x, apart.y)) / tw_ripple_fade, 0.0, 1.0);
    return min(inside.x, inside.y) > 0.0 ? share : 0.0;
}

vec4 tw_ripple_spline_weights(float t)
{
    return (((vec4(-1.0, 3.0, -3.0, 1.0) * t + vec4(3.0, -6.0, 3.0, 0.0)) * t + vec4(-3.0, 0.0, 3.0, 0.0)) * t +
            vec4(1.0, 4.0, 1.0, 0.0)) /
           6.0;
}

// Matches the server's value. It fetches texels, because filtering does not guarantee millimetre precision.
float tw_ripple_height(vec2 place)
{
    vec2 cells = (place - tw_ripple_origin) * tw_ripple_cells_per_metre, whole = floor(cells);
    float share = tw_ripple_share(place, cells), height = 0.0;
    if (share > 0.0) {
        vec4 along_x = tw_ripple_spline_weights(cells.x - whole.x),
             along_z = tw_ripple_spline_weights(cells.y - whole.y);
        for (int row = 0; row < 4; row++) {
            ivec2 at = ivec2(whole) + ivec2(-1, row - 1);
            vec4 line = vec4(texelFetch(tw_ripple_grid, at, 0).r, texelFetch(tw_ripple_grid, at + ivec2(1, 0), 0).r,
                             texelFetch(tw_ripple_grid, at + ivec2(2, 0), 0).r,
                             texelFetch(tw_ripple_grid, at + ivec2(3, 0), 0).r);
            height += along_z[row] * dot(along_x, line);
        }
    }
    return height * share;
}

// For lighting: the slopes along x and z, the height and the Laplacian, averaged over `footprint` metres.
vec4 tw_ripple_shading(vec2 place, float footprint)
{
    vec2 cells = (place - tw_ripple_origin) * tw_ripple_cells_per_metre;
    float texels = footprint * tw_ripple_cells_per_metre;
    return textureLod(tw_ripple_shading_map, (cells + 0.5) / tw_ripple_size, log2(max(texels, 1.0))) *
           tw_ripple_share(place, cells);
}

#endif
