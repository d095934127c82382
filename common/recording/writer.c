#include "recording/writer.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

#include "core/async_queue.h"
#include "platform/process.h"

// Above the first limit frames are dropped, which leaves room for hours of commands below the second.
static constexpr size_t BEHIND_BYTES = 32 << 20;
static constexpr size_t MAX_QUEUED_BYTES = 1 << 30;
static constexpr double CLOSE_TIMEOUT_SECONDS = 5;
static constexpr double BLOCKING_CLOSE_TIMEOUT_SECONDS = 86400;

// Types of queue entry that are not blocks. A frame's game state precedes its bodies.
enum { ENTRY_GAME_STATE = TW_BLOCK_TYPE_COUNT, ENTRY_BODIES };

struct tw_recording_writer {
    tw_path path;
    bool is_blocking;
    tw_async_queue *queue;
    tw_bytes entry; // a tw_block_header and its contents
    atomic_size_t queued_bytes;
    atomic_int error_number;

    // Only the queue's thread uses the rest.
    FILE *file;
    tw_block_compressor *compressor;
    tw_frame_coder coder;
    tw_bytes game_state, frames;
    tw_bytes output; // holds the file's header until the first block is written
};

static void set_error(tw_recording_writer *writer, int error_number)
{
    int expected = 0;
    atomic_compare_exchange_strong(&writer->error_number, &expected, error_number ? error_number : EIO);
}

static void write_block(tw_recording_writer *writer, tw_block_header header, tw_span contents)
{
    tw_block_append(writer->compressor, &writer->output, header, contents);
    if (fwrite(writer->output.items, writer->output.count, 1, writer->file) != 1)
        set_error(writer, errno);
    writer->output.count = 0;
}

static void consume_entry(void *context, const void *entry, size_t size)
{
    tw_recording_writer *writer = context;
    const tw_block_header *header = entry;
    tw_span contents = {(const uint8_t *)(header + 1), size - sizeof *header};
    if (writer->error_number) {
        // Discard the entry, so that the file stays valid up to the error.
    } else if (header->type == ENTRY_GAME_STATE) {
        writer->game_state.count = 0;
        tw_bytes_append(&writer->game_state, contents.data, contents.size);
    } else if (header->type == ENTRY_BODIES) {
        tw_recorded_frame frame = {
            header->tick, {(tw_frame_body *)contents.data, (uint32_t)(contents.size / sizeof(tw_frame_body)), 0}};
        tw_codec codec = tw_begin_append(&writer->frames);
        tw_frame_write(&codec, &writer->coder, &frame, tw_span_from_bytes(writer->game_state));
    } else if (header->type == TW_BLOCK_FRAMES) {
        write_block(writer, *header, tw_span_from_bytes(writer->frames));
        writer->frames.count = writer->coder.count = 0;
    } else {
        write_block(writer, *header, contents);
    }
    writer->queued_bytes -= size;
}

static void resolve_path(tw_path *resolved, const char *path)
{
    tw_file_info info;
    char name[64] = "";
    if (tw_path_get_info(path, &info) == 0 && info.type == TW_FILE_DIRECTORY) {
        struct tm now;
        size_t length = strftime(name, sizeof name, "/%Y%m%d-%H%M%S", gmtime_r(&(time_t){time(nullptr)}, &now));
        snprintf(name + length, sizeof name - length, "-%d.twr", tw_get_process_info().id);
    }
    snprintf(resolved->text, sizeof resolved->text, "%s%s", path, name);
}

static bool open_file(tw_recording_writer *writer, tw_error *error)
{
    const char *path = writer->path.text;
    writer->file = fopen(path, "abe");
    if (!writer->file) // resolve_path has appended a file name to any directory that exists
        return tw_fail(error, "cannot record to %s: %s", path,
                       errno == EISDIR ? "there is no such directory" : strerror(errno));
    setvbuf(writer->file, nullptr, _IONBF, 0);
    // The lock prevents two servers from both finding the file empty.
    bool is_in_use = !tw_file_try_lock(writer->file);
    tw_file_info info;
    return (tw_file_get_info(writer->file, &info) == 0 && info.type != TW_FILE_BLOCK_DEVICE &&
            !(info.type == TW_FILE_REGULAR && (is_in_use || info.size))) ||
           tw_fail(error, "cannot record to %s: it already exists. Remove it, or give another name or a directory",
                   path);
}

tw_recording_writer *tw_recording_writer_create(const char *path, uint32_t simulation_version, bool is_blocking,
                                                tw_error *error)
{
    tw_recording_writer *writer = TW_NEW(tw_recording_writer, 1);
    resolve_path(&writer->path, path);
    writer->is_blocking = is_blocking;
    tw_async_queue_options options = {consume_entry, writer, is_blocking ? BEHIND_BYTES : MAX_QUEUED_BYTES,
                                      is_blocking};
    writer->queue = open_file(writer, error) ? tw_async_queue_create(options, error) : nullptr;
    if (!writer->queue) {
        if (writer->file)
            fclose(writer->file);
        free(writer);
        return nullptr;
    }
    writer->compressor = tw_block_compressor_create();
    tw_recording_header header = tw_recording_make_header(simulation_version);
    tw_bytes_append(&writer->output, &header, sizeof header);
    return writer;
}

const char *tw_recording_writer_get_path(const tw_recording_writer *writer)
{
    return writer->path.text;
}

bool tw_recording_writer_check(const tw_recording_writer *writer, tw_error *error)
{
    return !writer->error_number || tw_fail(error, "recording has stopped, and %s is good up to here: %s",
                                            writer->path.text, strerror(writer->error_number));
}

bool tw_recording_writer_is_behind(const tw_recording_writer *writer)
{
    return !writer->is_blocking && writer->queued_bytes > BEHIND_BYTES;
}

void tw_recording_writer_add_block(tw_recording_writer *writer, tw_block_header header, tw_span contents)
{
    writer->entry.count = 0;
    tw_bytes_append(&writer->entry, &header, sizeof header);
    tw_bytes_append(&writer->entry, contents.data, contents.size);
    writer->queued_bytes += writer->entry.count;
    if (!tw_async_queue_push(writer->queue, writer->entry.items, writer->entry.count))
        set_error(writer, ENOBUFS);
}

void tw_recording_writer_add_frame(tw_recording_writer *writer, const tw_recorded_frame *frame, tw_span game_state)
{
    tw_span bodies = {(const uint8_t *)frame->bodies.items, frame->bodies.count * sizeof(tw_frame_body)};
    tw_recording_writer_add_block(writer, (tw_block_header){.type = ENTRY_GAME_STATE}, game_state);
    tw_recording_writer_add_block(writer, (tw_block_header){.type = ENTRY_BODIES, .tick = frame->tick}, bodies);
}

bool tw_recording_writer_close(tw_recording_writer *writer, tw_error *error)
{
    if (writer->entry.count)
        tw_recording_writer_add_block(writer, (tw_block_header){.type = TW_BLOCK_END}, (tw_span){});
    // After a timeout the detached thread still uses the writer, so it is not freed.
    if (!tw_async_queue_destroy(writer->queue,
                                writer->is_blocking ? BLOCKING_CLOSE_TIMEOUT_SECONDS : CLOSE_TIMEOUT_SECONDS))
        return tw_fail(error, "%s is cut short: the disk is too slow to wait for", writer->path.text);
    if (fclose(writer->file) != 0)
        set_error(writer, errno);
    bool is_complete = !writer->error_number ||
                       tw_fail(error, "%s is cut short: %s", writer->path.text, strerror(writer->error_number));
    tw_block_compressor_destroy(writer->compressor);
    tw_frame_coder_clear(&writer->coder);
    free(writer->entry.items);
    free(writer->game_state.items);
    free(writer->frames.items);
    free(writer->output.items);
    free(writer);
    return is_complete;
}
