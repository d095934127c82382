// Shared by the stages that draw bodies. Define VARYING as `out` or `in` first.

// Mirrors tw_material_flag: a layer of `materials`, flags, and from bit 16 the cavity map's layer + 1.
const uint LAYER_MASK = 255u, IS_FISH = 256u, IS_MESH = 512u, OVERRIDES_COLOUR = 1024u, IS_PROBE = 2048u;

// The SIMPLE variant omits fish, balls and nets: see tw_render_queue.
#ifdef SIMPLE
const bool IS_COMPLEX = false;
#else
const bool IS_COMPLEX = true;
#endif

VARYING vec3 local_position;
flat VARYING uint material;
#ifndef SHADOW
VARYING vec3 position, normal, local_normal, eye_offset, shadow_position;
VARYING vec4 unit_position;              // from -1 to 1 across the mesh, and the vertex's weight
flat VARYING vec4 albedo, cavity_bounds; // the albedo's alpha is the instance's seed
flat VARYING vec3 local_eye, surface;    // `surface` is the texture's period in metres, roughness and specular strength
flat VARYING vec3 to_sun, sunlight, skylight, bounce; // in llvmpipe's fragment shaders, far cheaper than uniforms
#endif
