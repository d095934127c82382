// Writes a source's velocity times its drag, the drag, and its foam.
#include "frame.glsl"

const float ROUNDED_BOX = 0.0, HULL = 1.0, SPLASH = 2.0; // mirrors tw_foam_source_shape

in vec2 position;
flat in vec3 centre;
flat in vec4 rotation;
flat in vec4 shape;  // half extents, and the radius of its edges
flat in vec4 motion; // velocity along x and z, foam, and tw_foam_source_shape
layout(location = 0) out vec4 source;

float get_signed_distance(vec3 point)
{
    vec3 excess = abs(point) - shape.xyz + shape.w;
    float box = length(max(excess, 0.0)) + min(max(excess.x, max(excess.y, excess.z)), 0.0) - shape.w;
    float oval = (length(point.xz / shape.xz) - 1.0) * min(shape.x, shape.z);
    return motion.w == HULL ? max(oval, box) : box;
}

void main()
{
    // Sweeps the source over the time step, so that a slow frame leaves no gap in a wake.
    vec2 offset = position - centre.xz, displacement = motion.xy * step_seconds;
    offset += displacement * saturate(-dot(offset, displacement) / max(dot(displacement, displacement), 1e-6));

    float signed_distance =
        get_signed_distance(inverse_rotate(rotation, vec3(offset.x, sample_swell(position).x - centre.y, offset.y)));
    float width =
        0.16 + 0.12 * min(min(shape.x, shape.z), 4.0) + 0.5 * foam_window.z / float(textureSize(foam_map, 0).x);
    float drag = 1.0 - smoothstep(0.0, width, signed_distance),
          foam = 1.0 - smoothstep(-0.5 * width, 1.5 * width, signed_distance);
    if (motion.w == SPLASH) {
        foam = 1.0 - smoothstep(0.25, 1.5, length(offset) / shape.x);
        drag = 0.0;
    }
    source = vec4(motion.xy * drag, drag, motion.z * foam);
}
