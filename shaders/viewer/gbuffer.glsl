// The water's G-buffer: what its mesh writes at each pixel, besides depth.

struct GBufferTexel {
    vec2 shift; // from the rest position
    vec2 slope; // this and the crest include only the waves that the mesh resolves
    float crest;
};

const vec3 GBUFFER_SCALE = vec3(1024.0, 1024.0, 128.0), GBUFFER_LIMITS = vec3(2047.0, 2047.0, 127.0);

uvec2 pack_gbuffer(GBufferTexel gbuffer)
{
    ivec3 quantised =
        ivec3(round(clamp(vec3(gbuffer.slope, gbuffer.crest) * GBUFFER_SCALE, -GBUFFER_LIMITS, GBUFFER_LIMITS)));
    return uvec2(packHalf2x16(gbuffer.shift), (quantised.x & 4095) | (quantised.y & 4095) << 12 | quantised.z << 24);
}

GBufferTexel unpack_gbuffer(uvec2 bits)
{
    vec3 values = vec3(ivec3(bits.y << 20, bits.y << 8, bits.y) >> ivec3(20, 20, 24)) / GBUFFER_SCALE;
    return GBufferTexel(unpackHalf2x16(bits.x), values.xy, values.z);
}
