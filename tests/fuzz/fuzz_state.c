// Edits to a saved world. Each four bytes of the input are a 24-bit offset and a byte to write there, and one byte left
// over truncates the result. A state that is accepted must survive another round trip, and be safe to step.
#include <string.h>

#include "assets/scene_loader.h"
#include "server/world/state_fixture.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const tw_world_options options = {tw_simd_get_best(), 1};
    static tw_scene *scene;
    static tw_bytes original;
    if (!scene) {
        scene = tw_scene_parse(small_scene, nullptr);
        tw_world *world = create_played_world(scene, options);
        while (world->tick < 110)
            play_tick(world);
        tw_world_request_splash(world, (tw_splash_desc){.radius = 1, .depth = 0.1f});
        tw_schools_add_bait(world->schools, (tw_point){}, 5);
        tw_world_save(world, &original);
        tw_world_destroy(world);
    }

    uint32_t count = size % 4 == 1 ? (uint32_t)((uint64_t)original.count * data[size - 1] / 255) : original.count;
    uint8_t *bytes = tw_duplicate(original.items, count, 1);
    for (size_t i = 0; count && i + 4 <= size; i += 4) {
        // Hashed, because a fuzzer favours small numbers.
        tw_random random = {(uint64_t)(data[i] | data[i + 1] << 8 | data[i + 2] << 16)};
        bytes[tw_random_below(&random, count)] = data[i + 3];
    }

    tw_world *world = create_played_world(scene, options);
    tw_error error = {};
    if (tw_world_restore(world, bytes, count, &error)) {
        tw_bytes saved = {};
        tw_world_save(world, &saved);
        tw_hash hash = tw_world_get_hash(world);
        if (!tw_world_restore(world, saved.items, saved.count, nullptr) || tw_world_get_hash(world) != hash)
            abort();
        tw_contact_event_array events = {};
        for (int tick = 0; tick < 12; tick++) {
            tw_world_get_contacts(world, &events);
            play_tick(world);
        }
        free(events.items);
        free(saved.items);
    } else if (!strstr(error.text, "invalid state: ")) {
        abort();
    }
    tw_world_destroy(world);
    free(bytes);
    return 0;
}
