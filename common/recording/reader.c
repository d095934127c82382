#include "recording/reader.h"

#include "core/assert.h"

tw_recording_level_array tw_recording_list_levels(const tw_recording *recording)
{
    tw_recording_level_array levels = {};
    tw_recording_level level = {};
    bool has_frames = false;
    for (uint32_t i = 1; i <= recording->blocks.count; i++) {
        const tw_block_header *header = i < recording->blocks.count ? &recording->blocks.items[i].header : nullptr;
        if (header && header->type == TW_BLOCK_FRAMES) {
            has_frames = true;
            level.last_tick = header->last_tick;
        }
        if (header && header->type != TW_BLOCK_SOURCE)
            continue;
        level.end_block = i;
        if (has_frames && level.start_tick + level.last_tick <= TW_MAX_TICK) {
            TW_PUSH(levels, level);
            level.start_tick += level.last_tick + 1;
        }
        level.first_block = i;
        has_frames = false;
    }
    return levels;
}

void tw_recording_reader_clear(tw_recording_reader *reader)
{
    tw_frame_coder_clear(&reader->coder);
    free(reader->previous.bodies.items);
    free(reader->frame_block.items);
    free(reader->other_block.items);
    free(reader->splashes.items);
}

static bool has_failed(const tw_recording_reader *reader)
{
    return reader->error.text[0];
}

static void report_invalid_field(tw_recording_reader *reader, const char *invalid_field, uint64_t offset)
{
    if (!invalid_field || has_failed(reader))
        return;
    tw_error cause;
    tw_fail(&cause, "a block has a bad \"%s\"", invalid_field);
    tw_recording_fail(reader->recording, offset, cause.text, &reader->error);
}

void tw_recording_reader_reject(tw_recording_reader *reader, const char *invalid_field)
{
    report_invalid_field(reader, invalid_field, reader->recording->blocks.items[reader->level.first_block].offset);
}

static void read_message(tw_recording_reader *reader, tw_message_type type, tw_span message, uint64_t offset)
{
    tw_codec codec = tw_recording_begin_read(reader->recording, message);
    tw_require(&codec, "type", tw_code_type(&codec, 0) == type);
    reader->on_message(reader->context, type, &codec);
    tw_end_read(&codec);
    report_invalid_field(reader, codec.invalid_field, offset);
}

static bool read_block(tw_recording_reader *reader, const tw_block *block, tw_bytes *contents)
{
    return !has_failed(reader) && tw_recording_read_block(reader->recording, block, contents, &reader->error);
}

static void read_message_block(tw_recording_reader *reader, const tw_block *block, tw_message_type type)
{
    if (read_block(reader, block, &reader->other_block))
        read_message(reader, type, tw_span_from_bytes(reader->other_block), block->offset);
}

static void read_splash_block(tw_recording_reader *reader, const tw_block *block)
{
    if (!read_block(reader, block, &reader->other_block))
        return;
    tw_codec codec = tw_recording_begin_read(reader->recording, tw_span_from_bytes(reader->other_block));
    reader->splashes.count = 0;
    while (codec.input.size && !codec.invalid_field)
        tw_read_recorded_splashes(&codec, &reader->splashes);
    TW_EACH (splash, reader->splashes)
        if (tw_splash_get_end_tick(splash) > reader->tick)
            reader->on_splash(reader->context, splash);
    report_invalid_field(reader, codec.invalid_field, block->offset);
}

// Delivers what precedes the next block of frames whose index is at least `min_index`, and loads that block.
static bool load_frame_block(tw_recording_reader *reader, uint32_t min_index)
{
    while (reader->next_block < reader->level.end_block && !has_failed(reader)) {
        uint32_t index = reader->next_block++;
        const tw_block *block = &reader->recording->blocks.items[index];
        uint32_t type = block->header.type;
        if (type == TW_BLOCK_WEATHER)
            read_message_block(reader, block, TW_MESSAGE_WEATHER);
        else if (type == TW_BLOCK_KINDS && index >= reader->first_unread_kinds_block)
            read_message_block(reader, block, TW_MESSAGE_KINDS);
        else if (type == TW_BLOCK_SPLASHES && block->header.last_tick > reader->tick)
            read_splash_block(reader, block);
        reader->first_unread_kinds_block = TW_MAX(reader->first_unread_kinds_block, reader->next_block);
        if (type == TW_BLOCK_FRAMES && index >= min_index && read_block(reader, block, &reader->frame_block)) {
            reader->frame_codec = tw_recording_begin_read(reader->recording, tw_span_from_bytes(reader->frame_block));
            reader->frame_block_offset = block->offset;
            reader->coder.count = 0;
            return true;
        }
    }
    return false;
}

static void read_next_frame(tw_recording_reader *reader, uint32_t min_block_index)
{
    reader->has_next_frame = reader->frame_codec.input.size || load_frame_block(reader, min_block_index);
    if (!reader->has_next_frame)
        return;
    reader->next_game_state = tw_frame_read(&reader->frame_codec, &reader->coder);
    report_invalid_field(reader, reader->frame_codec.invalid_field, reader->frame_block_offset);
}

bool tw_recording_reader_advance(tw_recording_reader *reader, tw_tick tick)
{
    reader->tick = tick;
    for (const tw_recorded_frame *next = &reader->coder.latest;
         !has_failed(reader) && reader->has_next_frame && next->tick <= tick; read_next_frame(reader, 0)) {
        reader->previous.tick = next->tick;
        reader->previous.bodies.count = 0;
        TW_EACH (body, next->bodies)
            TW_PUSH(reader->previous.bodies, *body);
        for (tw_codec messages = tw_begin_read(reader->next_game_state); messages.input.size && !has_failed(reader);)
            read_message(reader, TW_MESSAGE_GAME_STATE, tw_code_bin(&messages, "message", (tw_span){}),
                         reader->frame_block_offset);
    }
    return !has_failed(reader);
}

// A level begins with its source, its scene and its initial kinds, in that order.
bool tw_recording_reader_load_level(tw_recording_reader *reader, tw_recording_level level)
{
    TW_ASSERT(level.first_block + 1 < level.end_block && level.end_block <= reader->recording->blocks.count);
    reader->level = level;
    const tw_block *blocks = reader->recording->blocks.items;
    uint32_t index = level.first_block + 1;
    report_invalid_field(reader, blocks[index].header.type == TW_BLOCK_SCENE ? nullptr : "scene", blocks[index].offset);
    read_message_block(reader, &blocks[index++], TW_MESSAGE_SCENE);
    while (index < level.end_block && blocks[index].header.type == TW_BLOCK_KINDS)
        read_message_block(reader, &blocks[index++], TW_MESSAGE_KINDS);
    reader->first_unread_kinds_block = index;
    return !has_failed(reader);
}

bool tw_recording_reader_seek(tw_recording_reader *reader, tw_tick tick)
{
    TW_ASSERT(reader->level.end_block);
    const tw_block *blocks = reader->recording->blocks.items;
    uint32_t index = reader->level.end_block - 1;
    while (index > reader->level.first_block &&
           !(blocks[index].header.type == TW_BLOCK_FRAMES && blocks[index].header.tick <= tick))
        index--;
    reader->tick = tick;
    reader->next_block = reader->level.first_block;
    reader->frame_codec = (tw_codec){};
    reader->previous.bodies.count = 0;
    read_next_frame(reader, index);
    return tw_recording_reader_advance(reader, tick);
}

tw_recorded_body tw_recording_reader_get_body(const tw_recording_reader *reader, uint32_t id, double time,
                                              tw_vec3 *velocity)
{
    TW_ASSERT(id < reader->previous.bodies.count);
    tw_recorded_body body = tw_frame_body_dequantise(&reader->previous.bodies.items[id]);
    const tw_recorded_frame *next_frame = &reader->coder.latest;
    *velocity = (tw_vec3){};
    if (!reader->has_next_frame || id >= next_frame->bodies.count)
        return body;
    tw_recorded_body next = tw_frame_body_dequantise(&next_frame->bodies.items[id]);
    double ticks = (double)(next_frame->tick - reader->previous.tick);
    tw_vec3 displacement = tw_offset(body.pose.position, next.pose.position);
    tw_vec3 mean_velocity = tw_scale(displacement, (float)(TW_TICKS_PER_SECOND / ticks));
    if (next.kind != body.kind || next.generation != body.generation ||
        !(tw_length(mean_velocity) <= TW_MAX_BODY_SPEED))
        return body; // it is about to be removed or teleported
    float fraction = (float)((time - (double)reader->previous.tick) / ticks);
    body.pose = (tw_pose){tw_translate(body.pose.position, tw_scale(displacement, fraction)),
                          tw_quat_nlerp(body.pose.rotation, next.pose.rotation, fraction)};
    *velocity = mean_velocity;
    return body;
}
