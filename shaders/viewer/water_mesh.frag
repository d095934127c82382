// Shading is deferred, because the mesh's small triangles would cause heavy overdraw.
#include "gbuffer.glsl"

in vec2 shift;
in vec3 slope_and_crest;
layout(location = 0) out uvec2 gbuffer;

void main()
{
    gbuffer = pack_gbuffer(GBufferTexel(shift, slope_and_crest.xy, slope_and_crest.z));
}
