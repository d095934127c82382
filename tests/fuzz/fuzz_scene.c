// Scene text, and after a zero byte the triangles of the mesh files that it names. No file is opened.
#include <string.h>

#include "assets/scene_loader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *zero = memchr(data, 0, size);
    uint32_t length = (uint32_t)(zero ? (size_t)(zero - data) : size);
    tw_bytes packed = {};
    tw_bytes_append(&packed, &length, sizeof length);
    tw_bytes_append(&packed, data, length);
    if (zero)
        tw_bytes_append(&packed, zero + 1, size - length - 1);

    tw_error error = {""};
    tw_scene *scene = tw_scene_unpack(packed.items, packed.count, &error);
    if (!scene && strncmp(error.text, "scene:", 6) != 0)
        abort();
    for (uint32_t id = 0; scene && id < scene->bodies.count; id += 1 + id / 8) {
        tw_body_state state = tw_scene_get_body_state(scene, id);
        tw_kind kind = tw_kind_derive(&scene->kinds.items[scene->bodies.items[id].kind]);
        tw_mat3 inverse = kind.inverse_inertia;
        if (!isfinite(state.pose.position.x + state.pose.rotation.w + kind.shape.bounding_radius + 1 / kind.mass +
                      inverse.x.x + inverse.y.y + inverse.z.z))
            abort();
    }
    tw_scene_destroy(scene);
    free(packed.items);
    return 0;
}
