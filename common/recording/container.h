// The file that --record writes, which docs/recording.md specifies: a header, then blocks that are each compressed and
// checksummed independently. It is append-only, so a truncated file is valid up to its last complete block.
#pragma once

#include "core/error.h"
#include "core/units.h"
#include "platform/file.h"
#include "protocol/serializer.h"

constexpr int TW_RECORDING_VERSION = 1;
constexpr int TW_BLOCK_TICKS = 30;
constexpr int TW_MAX_BLOCK_BYTES = 128 << 20; // before compression

typedef struct {
    char magic[8];
    uint16_t version;    // of the blocks
    uint16_t protocol;   // of the serialized values in them
    uint32_t simulation; // the version that produced its hashes
} tw_recording_header;

// A reader skips types that it does not know.
typedef enum {
    TW_BLOCK_SOURCE, // a packed scene. It begins a level, whose ticks count from 0
    TW_BLOCK_SCENE,  // this and the next two are each one message of the protocol
    TW_BLOCK_KINDS,
    TW_BLOCK_WEATHER,
    TW_BLOCK_STEPS,    // commands and hashes
    TW_BLOCK_SPLASHES, // `last_tick` is when the last of them ends
    TW_BLOCK_FRAMES,   // recording/frames.h
    TW_BLOCK_END,      // the recording was closed normally
    TW_BLOCK_TYPE_COUNT
} tw_block_type;

typedef struct {
    uint32_t type, size; // of the zstd frame that follows
    tw_tick tick, last_tick;
    uint64_t checksum; // of the fields above
} tw_block_header;

tw_recording_header tw_recording_make_header(uint32_t simulation);

typedef struct ZSTD_CCtx_s tw_block_compressor;

tw_block_compressor *tw_block_compressor_create(void);
void tw_block_compressor_destroy(tw_block_compressor *compressor);
// Appends a complete block. Only the type and the ticks of `header` are read.
void tw_block_append(tw_block_compressor *compressor, tw_bytes *file, tw_block_header header, tw_span contents);

typedef struct {
    tw_block_header header;
    uint64_t offset; // of its header in the file
} tw_block;

typedef enum { TW_RECORDING_COMPLETE, TW_RECORDING_TRUNCATED, TW_RECORDING_CORRUPT } tw_recording_end;

typedef struct {
    char *path;
    FILE *file;
    tw_recording_header header;
    TW_ARRAY(tw_block) blocks; // the first is a source
    tw_recording_end end;
    uint64_t end_offset; // of what follows the last of `blocks`
} tw_recording;

// Indexes the blocks up to the first invalid header. Fails if the file is not a recording, or has a later version.
[[nodiscard]] tw_recording *tw_recording_open(const char *path, tw_error *error);
void tw_recording_close(tw_recording *recording);

// Replaces `contents`. Fails if the block is corrupt.
[[nodiscard]] bool tw_recording_read_block(const tw_recording *recording, const tw_block *block, tw_bytes *contents,
                                           tw_error *error);
// Returns a reader for bytes from the recording, set to its protocol version.
tw_codec tw_recording_begin_read(const tw_recording *recording, tw_span contents);
// Reports that the file is corrupt at `offset`, and returns false.
bool tw_recording_fail(const tw_recording *recording, uint64_t offset, const char *cause, tw_error *error);
