// One stage of Stam's stable fluids: advection by default. A texel holds velocity, pressure and divergence.
// Variants: PRESSURE PROJECT
#include "frame.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba16f) writeonly uniform image2D next;
layout(location = 0) uniform vec2 scroll; // the window's movement, as a fraction of its size

ivec2 texel = ivec2(gl_GlobalInvocationID.xy), size = imageSize(next);

vec4 fetch_neighbour(int x, int z)
{
    return texelFetch(eddy_map, clamp(texel + ivec2(x, z), ivec2(0), size - 1), 0);
}

void main()
{
#if defined(PRESSURE)
    vec4 west = fetch_neighbour(-1, 0), east = fetch_neighbour(1, 0), north = fetch_neighbour(0, -1),
         south = fetch_neighbour(0, 1), cell = fetch_neighbour(0, 0);
    cell.w = 0.5 * (east.x - west.x + south.y - north.y);
    cell.z = 0.25 * (west.z + east.z + north.z + south.z - cell.w);
#elif defined(PROJECT)
    vec4 cell = fetch_neighbour(0, 0);
    cell.xy -= 0.5 * vec2(fetch_neighbour(1, 0).z - fetch_neighbour(-1, 0).z,
                          fetch_neighbour(0, 1).z - fetch_neighbour(0, -1).z);
#else
    vec2 uv = (vec2(texel) + 0.5) / vec2(size), previous_uv = uv + scroll;
    previous_uv -= textureLod(eddy_map, previous_uv, 0.0).xy * step_seconds * foam_window.w;
    vec4 cell =
        textureLod(eddy_map, previous_uv, 0.0) * exp(-0.35 * step_seconds) * float(get_window_fade(previous_uv) > 0.01);
    vec2 position = foam_window.xy + uv * foam_window.z;
    vec4 source = textureLod(foam_sources, uv, 0.0);

    // Vortex shedding: the force alternates from side to side.
    vec2 drag = source.xy / max(source.z, 1e-3);
    drag += vec2(-drag.y, drag.x) * 0.45 * sin(seconds * PI + dot(position + pattern_origin, vec2(PI / 4.0)));
    cell.xy = mix(cell.xy, 0.7 * drag, saturate(source.z) * (1.0 - exp(-8.0 * step_seconds)));
    cell.z *= 0.9;
#endif
    imageStore(next, texel, cell);
}
