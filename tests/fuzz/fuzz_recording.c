// Fuzzes playback. Checksums would reject nearly every mutation, so unless the input starts with the file signature, it
// is a list of blocks (one byte of type, two of ticks, two of size, and the contents) that is encoded first, once for
// each protocol version.
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <tidewire.h>
#include <unistd.h>

#include "recording/container.h"
#include "server/command_log.h"

static void read_command_log(tw_span contents, uint16_t protocol)
{
    tw_command_log_entry entry = {};
    tw_codec codec = tw_begin_read(contents);
    codec.version = protocol;
    while (codec.input.size && !codec.invalid_field)
        tw_code_command_log_entry(&codec, &entry);
    free(entry.commands.items);
}

static void build_recording(tw_bytes *file, const uint8_t *data, size_t size, uint16_t protocol)
{
    static tw_block_compressor *compressor;
    compressor = compressor ? compressor : tw_block_compressor_create();
    tw_recording_header file_header = tw_recording_make_header(0);
    file_header.protocol = protocol;
    tw_bytes_append(file, &file_header, sizeof file_header);
    for (size_t offset = 0; offset + 5 <= size;) {
        tw_block_header header = {
            .type = data[offset], .tick = data[offset + 1], .last_tick = 4 * (tw_tick)data[offset + 2]};
        tw_span contents = {data + offset + 5,
                            TW_MIN((size_t)(data[offset + 3] | data[offset + 4] << 8), size - offset - 5)};
        tw_block_append(compressor, file, header, contents);
        if (header.type == TW_BLOCK_STEPS)
            read_command_log(contents, protocol);
        offset += 5 + contents.size;
    }
}

static void check_view(tidewire_client *client, double now)
{
    if (!tidewire_advance(client, now))
        return;
    tidewire_bodies bodies = tidewire_get_bodies(client);
    for (uint32_t i = 0; i < bodies.count; i++) {
        const tidewire_body *body = &bodies.items[i];
        if (body->kind >= tidewire_get_scene(client)->kind_count ||
            !isfinite(body->position.x + body->rotation.w + body->velocity.y))
            abort();
    }
    for (tidewire_splash splash; tidewire_next_splash(client, &splash);) {
    }
    if (!isfinite(tidewire_waves_at(client, 1, 2).height))
        abort();
}

static void play_file(tw_span file)
{
    int descriptor = memfd_create("recording", 0);
    if (write(descriptor, file.data, file.size) != (ssize_t)file.size)
        abort();
    char path[40];
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    tidewire_client *client = tidewire_open_recording(path, nullptr);
    for (int step = 0; client && step < 8; step++) {
        if (step == 6)
            tidewire_seek(client, 0.9);
        check_view(client, step * step * 0.21);
    }
    tidewire_close(client);
    close(descriptor);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size && data[0] == 'T') {
        play_file((tw_span){data, size});
        return 0;
    }
    for (uint16_t protocol = 1; protocol <= TW_PROTOCOL_VERSION; protocol++) {
        tw_bytes file = {};
        build_recording(&file, data, size, protocol);
        play_file(tw_span_from_bytes(file));
        free(file.items);
    }
    return 0;
}
