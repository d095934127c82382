// Noise that repeats every `period` cells, for the procedural textures.

// Two numbers from 0 to 1.
vec2 hash_cell(ivec2 cell)
{
    uint bits = uint(cell.x) * 0x9e3779b1u ^ (uint(cell.y) + 0x7f4a7c15u) * 0x85ebca6bu;
    bits = (bits ^ (bits >> 15)) * 0x2c1b3c6du;
    bits = (bits ^ (bits >> 12)) * 0x297a2d39u;
    bits ^= bits >> 15;
    return vec2(bits & 0xffffu, bits >> 16) / 65536.0;
}

vec2 hash_periodic_cell(vec2 cell, vec2 period)
{
    return hash_cell(ivec2(cell - period * floor((cell + 0.5) / period)));
}

// Gradient noise, from about -0.5 to 0.5.
float gradient_noise(vec2 p, vec2 period)
{
    vec2 cell = floor(p), f = p - cell, blend = f * f * f * (f * (f * 6.0 - 15.0) + 10.0);
    vec4 corners;
    for (int i = 0; i < 4; i++) {
        vec2 corner = vec2(i & 1, i >> 1);
        corners[i] = dot(hash_periodic_cell(cell + corner, period) * 2.0 - 1.0, f - corner);
    }
    vec2 rows = mix(corners.xz, corners.yw, blend.x);
    return mix(rows.x, rows.y, blend.y);
}

float fractal_noise(vec2 p, vec2 period, int octaves)
{
    float sum = 0.0, weight = 1.0;
    for (int i = 0; i < octaves; i++, p = p * 2.0 + 17.0, period *= 2.0, weight *= 0.52)
        sum += weight * gradient_noise(p, period);
    return sum;
}

// Worley noise: the distances to the nearest and second nearest feature points, and a hash of the nearest.
vec3 cellular_noise(vec2 p, vec2 period)
{
    vec3 nearest = vec3(9.0, 9.0, 0.0);
    for (int i = 0; i < 9; i++) {
        vec2 cell = floor(p) + vec2(i % 3 - 1, i / 3 - 1), jitter = hash_periodic_cell(cell, period);
        float point_distance = distance(cell + jitter, p);
        nearest = point_distance < nearest.x ? vec3(point_distance, nearest.x, fract(jitter.x * 61.0))
                                             : vec3(nearest.x, min(nearest.y, point_distance), nearest.z);
    }
    return nearest;
}
