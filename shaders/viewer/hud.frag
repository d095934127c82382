layout(binding = 0) uniform sampler2D glyphs;

in vec2 local;
flat in vec3 shape; // a box's half width, half height and rounding; negative for a glyph
flat in vec4 colour;

layout(location = 0) out vec4 result;

void main()
{
    float coverage;
    if (shape.z < 0.0) {
        coverage = texelFetch(glyphs, ivec2(local), 0).r;
    } else {
        vec2 corner = max(abs(local) - shape.xy + shape.z, 0.0);
        coverage = shape.z == 0.0 ? 1.0 : clamp(shape.z + 0.5 - length(corner), 0.0, 1.0);
    }
    result = vec4(colour.rgb, colour.a * coverage);
}
