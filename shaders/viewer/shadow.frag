// Variants: SHADOW SHADOW+SIMPLE
#define VARYING in
#include "body.glsl"
#include "frame.glsl"

void main()
{
    // A net is finer than the shadow map's texels, so it casts the shadow of a coarser one.
    vec3 strand = abs(fract(local_position * 3.0 + 0.25) - 0.5);
    if (IS_COMPLEX && int(material & LAYER_MASK) == NET && min(strand.x, min(strand.y, strand.z)) > 0.04)
        discard;
}
