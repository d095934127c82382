// Appends each screen tile to the list of its class.
#include "tiles.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

bool may_show_water(ivec2 corner)
{
    // Uniforms are read before the loop, where they cost llvmpipe less.
    ivec2 last = ivec2(resolution) - 1;
    float ray_y = get_view_ray(vec2(corner)).y;
    vec2 ray_y_gradient = 2.0 * vec2(view_right.y, view_up.y) / resolution;
    bool is_open = is_open_water(), has_water = false;
    for (int i = 0; i < 64; i++) {
        ivec2 pixel = min(corner + ivec2(i & 7, i >> 3), last);
        float water = texelFetch(water_depth, pixel, 0).r;
        bool is_beyond_mesh = water == 1.0 && is_open && ray_y + dot(ray_y_gradient, vec2(pixel - corner)) < 0.0;
        has_water = has_water || is_beyond_mesh || water < texelFetch(scene_depth, pixel, 0).r;
    }
    return has_water;
}

void main()
{
    uvec2 tile = gl_GlobalInvocationID.xy;
    if (any(greaterThanEqual(vec2(8u * tile), resolution)))
        return;
    float lens_radius = NEAR * length(view_forward + view_right + view_up);
    bool is_in_air =
        eye.y - lens_heights.x > lens_radius * (1.1 + length(lens_heights.yz - lens_heights.x) / LENS_STEP);
    uint tile_class = !is_in_air ? TILE_GENERAL : may_show_water(ivec2(8u * tile)) ? TILE_IN_AIR : TILE_NO_WATER;
    uint index = atomicAdd(dispatches[tile_class].w, 1u);
    tiles[3u * index + tile_class] = tile.x | tile.y << 16;
    if (index % dispatches[tile_class].x == 0u)
        atomicAdd(dispatches[tile_class].y, 1u);
}
