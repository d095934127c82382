#include "recording/container.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>
#include <zstd.h>

#include "core/assert.h"
#include "protocol/messages.h"

static_assert(sizeof(tw_recording_header) == 16 && sizeof(tw_block_header) == 32,
              "headers are stored in their memory layout");

tw_recording_header tw_recording_make_header(uint32_t simulation)
{
    return (tw_recording_header){
        {'T', 'I', 'D', 'E', 'W', 'I', 'R', 'E'}, TW_RECORDING_VERSION, TW_PROTOCOL_VERSION, simulation};
}

static uint64_t compute_checksum(const tw_block_header *header)
{
    return XXH64(header, offsetof(tw_block_header, checksum), 0);
}

tw_block_compressor *tw_block_compressor_create(void)
{
    ZSTD_CCtx *context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    return context;
}

void tw_block_compressor_destroy(tw_block_compressor *compressor)
{
    ZSTD_freeCCtx(compressor);
}

void tw_block_append(tw_block_compressor *compressor, tw_bytes *file, tw_block_header header, tw_span contents)
{
    size_t capacity = ZSTD_compressBound(contents.size);
    TW_RESERVE(*file, file->count + sizeof header + capacity);
    uint8_t *start = file->items + file->count;
    size_t size = ZSTD_compress2(compressor, start + sizeof header, capacity, contents.data, contents.size);
    header.size = ZSTD_isError(size) ? 0 : (uint32_t)size; // which a reader reports as corruption
    header.checksum = compute_checksum(&header);
    memcpy(start, &header, sizeof header);
    file->count += (uint32_t)sizeof header + header.size;
}

static tw_recording_end index_blocks(tw_recording *recording, uint64_t file_size)
{
    for (recording->end_offset = sizeof recording->header;;) {
        tw_block block = {.offset = recording->end_offset};
        const tw_block_header *header = &block.header;
        if (!tw_file_read_at(recording->file, block.offset, &block.header, sizeof block.header))
            return TW_RECORDING_TRUNCATED;
        if (header->checksum != compute_checksum(header) || header->size > ZSTD_COMPRESSBOUND(TW_MAX_BLOCK_BYTES) ||
            header->tick > header->last_tick || header->last_tick > TW_MAX_TICK ||
            (!recording->blocks.count && header->type != TW_BLOCK_SOURCE))
            return TW_RECORDING_CORRUPT;
        if (block.offset + sizeof *header + header->size > file_size)
            return TW_RECORDING_TRUNCATED;
        recording->end_offset += sizeof *header + header->size;
        if (header->type == TW_BLOCK_END)
            return TW_RECORDING_COMPLETE;
        TW_PUSH(recording->blocks, block);
    }
}

static bool index_file(tw_recording *recording, tw_error *error)
{
    const char *path = recording->path;
    tw_file_info info;
    int error_number = tw_file_open_for_reading(path, &recording->file);
    error_number = error_number ? error_number : tw_file_get_info(recording->file, &info);
    if (error_number)
        return tw_fail(error, "cannot read %s: %s", path, strerror(error_number));
    tw_recording_header current = tw_recording_make_header(0), *header = &recording->header;
    if (info.type != TW_FILE_REGULAR || !tw_file_read_at(recording->file, 0, header, sizeof *header) ||
        memcmp(header->magic, current.magic, sizeof current.magic) != 0)
        return tw_fail(error, "%s is not a Tidewire recording (tidewire-server --record FILE makes one)", path);
    if (header->version > current.version || header->protocol > current.protocol)
        return tw_fail(error,
                       "%s is from a later release: it has format %u and protocol %u, and this reads up to %u and %u",
                       path, header->version, header->protocol, current.version, current.protocol);
    recording->end = index_blocks(recording, info.size);
    if (!recording->blocks.count && recording->end == TW_RECORDING_CORRUPT)
        return tw_recording_fail(recording, recording->end_offset, "it does not begin with a scene", error);
    return recording->blocks.count || tw_fail(error, "%s was cut short before its scene was written", path);
}

tw_recording *tw_recording_open(const char *path, tw_error *error)
{
    tw_recording *recording = TW_NEW(tw_recording, 1);
    recording->path = tw_duplicate(path, strlen(path) + 1, 1);
    if (index_file(recording, error))
        return recording;
    tw_recording_close(recording);
    return nullptr;
}

void tw_recording_close(tw_recording *recording)
{
    if (!recording)
        return;
    if (recording->file)
        fclose(recording->file);
    free(recording->blocks.items);
    free(recording->path);
    free(recording);
}

tw_codec tw_recording_begin_read(const tw_recording *recording, tw_span contents)
{
    return (tw_codec){.input = contents, .version = TW_MAX(recording->header.protocol, 1)};
}

bool tw_recording_fail(const tw_recording *recording, uint64_t offset, const char *cause, tw_error *error)
{
    return tw_fail(error, "%s is damaged at byte %" PRIu64 ": %s", recording->path, offset, cause);
}

// Returns nullptr, or the cause of the failure.
static const char *decompress(const void *compressed, size_t size, tw_bytes *contents)
{
    unsigned long long full_size = ZSTD_getFrameContentSize(compressed, size);
    if (full_size > TW_MAX_BLOCK_BYTES)
        return "a block has no size, or one over the limit";
    TW_RESERVE(*contents, full_size + 1);
    size_t result = ZSTD_decompress(contents->items, full_size, compressed, size);
    if (ZSTD_isError(result))
        return ZSTD_getErrorName(result);
    contents->count = (uint32_t)result;
    return nullptr;
}

bool tw_recording_read_block(const tw_recording *recording, const tw_block *block, tw_bytes *contents, tw_error *error)
{
    TW_ASSERT(block->offset < recording->end_offset);
    contents->count = 0;
    void *compressed = tw_allocate(block->header.size, 1);
    const char *cause =
        tw_file_read_at(recording->file, block->offset + sizeof block->header, compressed, block->header.size)
            ? decompress(compressed, block->header.size, contents)
            : "it can no longer be read";
    free(compressed);
    return !cause || tw_recording_fail(recording, block->offset, cause, error);
}
