layout(location = 0) uniform vec2 viewport_size;

layout(location = 0) in vec4 position; // pixels from the top left, then texels, or pixels from a box's centre
layout(location = 1) in vec3 box_shape;
layout(location = 2) in vec4 tint;

out vec2 local;
flat out vec3 shape;
flat out vec4 colour;

void main()
{
    local = position.zw;
    shape = box_shape;
    colour = tint;
    gl_Position = vec4((position.xy / viewport_size - 0.5) * vec2(2.0, -2.0), 0.0, 1.0);
}
