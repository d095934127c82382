// The ripples' normal map: the spline's slopes, height and Laplacian at each grid point.
const int ROWS = 16; // that one invocation walks down
layout(local_size_x = 32) in;

layout(binding = 1) uniform sampler2D grid;
layout(binding = 0, rgba16f) restrict writeonly uniform image2D shading;
layout(location = 0) uniform float cells_per_metre;

// A row's value, slope and curvature along x.
vec3 along_x(ivec2 at)
{
    ivec2 last = textureSize(grid, 0) - 1;
    at = clamp(at, ivec2(1, 0), last - ivec2(1, 0));
    float left = texelFetch(grid, at - ivec2(1, 0), 0).r, own = texelFetch(grid, at, 0).r;
    float right = texelFetch(grid, at + ivec2(1, 0), 0).r;
    return vec3((left + 4.0 * own + right) / 6.0, 0.5 * (right - left), left - 2.0 * own + right);
}

void main()
{
    ivec2 at = ivec2(gl_GlobalInvocationID.xy) * ivec2(1, ROWS);
    vec3 previous = along_x(at - ivec2(0, 1)), own = along_x(at);
    for (int row = 0; row < ROWS; row++, at.y++) {
        vec3 following = along_x(at + ivec2(0, 1)), blended = (previous + 4.0 * own + following) / 6.0;
        vec2 slope = vec2(blended.y, 0.5 * (following.x - previous.x)) * cells_per_metre;
        float laplacian = (blended.z + previous.x - 2.0 * own.x + following.x) * cells_per_metre * cells_per_metre;
        imageStore(shading, at, vec4(slope, blended.x, laplacian));
        previous = own;
        own = following;
    }
}
