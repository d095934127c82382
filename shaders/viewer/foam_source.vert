// A quad in the foam's window that covers one tw_foam_source.
#include "frame.glsl"

layout(location = 0) in vec4 centre_and_radius;
layout(location = 1) in vec4 rotation_in;
layout(location = 2) in vec4 shape_in;
layout(location = 3) in vec4 motion_in;

out vec2 position;
flat out vec3 centre;
flat out vec4 rotation, shape, motion;

void main()
{
    centre = centre_and_radius.xyz, rotation = rotation_in, shape = shape_in, motion = motion_in;
    position = centre.xz + (vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0) * centre_and_radius.w;
    gl_Position = vec4(2.0 * get_window_uv(foam_window, position) - 1.0, 0.0, 1.0);
}
