#include "protocol/messages.h"

#include <float.h>

#include "core/assert.h"

tw_message_type tw_code_type(tw_codec *codec, tw_message_type type)
{
    return (tw_message_type)tw_code_u64(codec, "type", type, TW_MESSAGE_TYPE_COUNT - 1);
}

tw_codec tw_begin_message(tw_bytes *output, tw_message_type type)
{
    TW_ASSERT(type < TW_MESSAGE_TYPE_COUNT);
    tw_codec codec = tw_begin_write(output);
    tw_code_type(&codec, type);
    return codec;
}

void tw_code_hello(tw_codec *codec, tw_hello *hello)
{
    TW_IN_MAP (codec, "hello") {
        TW_CODE_TEXT(codec, hello, name);
        TW_CODE(bool, codec, hello, is_witness);
    }
}

void tw_code_welcome(tw_codec *codec, tw_welcome *welcome)
{
    TW_IN_MAP (codec, "welcome") {
        TW_CODE_UINT(codec, welcome, stream, UINT8_MAX);
        TW_CODE_UINT(codec, welcome, player, TW_MAX_PLAYERS - 1);
        TW_CODE_UINT(codec, welcome, body, TW_MAX_BODIES - 1);
        TW_CODE(bool, codec, welcome, is_host);
    }
}

static void code_fade_values(tw_codec *codec, const char *name, float values[2])
{
    TW_IN_ROW (codec, name)
        for (int i = 0; i < 2; i++)
            values[i] = tw_code_float(codec, name, values[i]);
}

static void code_wave(tw_codec *codec, tw_wave *wave)
{
    TW_IN_ROW (codec, "waves") {
        wave->kx = tw_code_i64(codec, "kx", wave->kx, INT64_MAX);
        wave->kz = tw_code_i64(codec, "kz", wave->kz, INT64_MAX);
        TW_CODE_UINT(codec, wave, rate, UINT64_MAX);
        TW_CODE_UINT(codec, wave, phase, UINT64_MAX);
        code_fade_values(codec, "amplitude", wave->amplitude);
        code_fade_values(codec, "horizontal_amplitude", wave->horizontal_amplitude);
    }
}

void tw_code_weather(tw_codec *codec, tw_weather_message *weather)
{
    tw_waves *waves = &weather->waves;
    TW_IN_MAP (codec, "weather") {
        TW_CODE_UINT(codec, weather, revision, UINT8_MAX);
        TW_CODE_UINT(codec, weather, from, TW_MAX_TICK);
        waves->environment.clock = tw_code_double(codec, "clock", waves->environment.clock, DBL_MAX);
        waves->environment.depth = tw_code_double(codec, "depth", waves->environment.depth, DBL_MAX);
        TW_CODE_UINT(codec, waves, fade_start, TW_MAX_TICK);
        TW_CODE_UINT(codec, waves, fade_end, TW_MAX_TICK);
        TW_CODE(bool, codec, waves, is_cartoon);
        waves->cartoon_size = tw_code_double(codec, "cartoon_size", waves->cartoon_size, DBL_MAX);
        waves->cartoon_speed = tw_code_double(codec, "cartoon_speed", waves->cartoon_speed, DBL_MAX);
        code_fade_values(codec, "cartoon_height", waves->cartoon_height);
        TW_IN_ARRAY (codec, "waves", &waves->count, TW_MAX_WAVES)
            for (uint32_t i = 0; i < waves->count; i++)
                code_wave(codec, &waves->wave[i]);
    }
    if (tw_is_reading(codec))
        tw_require(codec, "waves", tw_waves_are_valid(waves));
}

static void code_focus(tw_codec *codec, tw_focus *focus)
{
    focus->is_set = tw_code_bool(codec, "has_focus", focus->is_set);
    if (!focus->is_set)
        return;
    focus->x = (int32_t)tw_code_i64(codec, "focus", focus->x, (int64_t)TW_MAX_COORDINATE);
    focus->z = (int32_t)tw_code_i64(codec, "focus", focus->z, (int64_t)TW_MAX_COORDINATE);
}

void tw_code_input(tw_codec *codec, tw_input_message *input)
{
    TW_CODE_UINT(codec, input, stream, UINT8_MAX);
    TW_CODE_UINT(codec, input, sequence, UINT16_MAX);
    TW_CODE_UINT(codec, input, newest_packet, UINT16_MAX);
    TW_CODE_UINT(codec, input, received, UINT32_MAX);
    code_focus(codec, &input->focus);
    TW_CODE_UINT(codec, input, delay, UINT8_MAX);
    TW_CODE_UINT(codec, input, first_tick, TW_MAX_TICK);
    TW_CODE_UINT(codec, input, count, TW_MAX_INPUTS);
    if (tw_is_reading(codec)) {
        tw_bits bits = tw_bits_begin_read(tw_code_bin(codec, "inputs", (tw_span){}));
        tw_code_inputs(&bits, input->inputs, input->count);
        tw_require(codec, "inputs", !bits.has_failed && !tw_bits_has_more(&bits));
    } else {
        uint8_t packed[TW_MAX_INPUTS * TW_MAX_INPUT_BYTES];
        tw_bits bits = tw_bits_begin_write(packed, sizeof packed);
        tw_code_inputs(&bits, input->inputs, input->count);
        tw_code_bin(codec, "inputs", (tw_span){packed, bits.offset});
    }
}

static double code_coordinate(tw_codec *codec, const char *name, double value)
{
    return tw_code_double(codec, name, value, 2 * TW_MAX_COORDINATE);
}

static double code_millimetres(tw_codec *codec, const char *name, double value)
{
    return (double)tw_code_i64(codec, name, (int64_t)rint(1000 * value), (int64_t)(2000 * TW_MAX_COORDINATE)) / 1000;
}

static tw_point code_point(tw_codec *codec, const char *name, tw_point point,
                           double (*code)(tw_codec *, const char *, double))
{
    point.x = code(codec, name, point.x);
    point.y = code(codec, name, point.y);
    point.z = code(codec, name, point.z);
    return point;
}

static void code_witness_samples(tw_codec *codec, tw_witness_samples *samples)
{
    TW_CODE_UINT(codec, samples, water_count, TW_WITNESS_SAMPLES);
    for (uint32_t i = 0; i < samples->water_count; i++) {
        samples->water[i].x = code_coordinate(codec, "point", samples->water[i].x);
        samples->water[i].z = code_coordinate(codec, "point", samples->water[i].z);
        TW_CODE(float, codec, &samples->water[i], height);
    }
    TW_CODE_UINT(codec, samples, body_count, TW_WITNESS_SAMPLES);
    for (uint32_t i = 0; i < samples->body_count; i++) {
        TW_CODE_UINT(codec, &samples->bodies[i], id, TW_MAX_BODIES - 1);
        TW_CODE(bool, codec, &samples->bodies[i], is_exact);
        samples->bodies[i].position = code_point(codec, "position", samples->bodies[i].position, code_coordinate);
    }
}

void tw_code_snapshot_header(tw_codec *codec, tw_snapshot_header *header)
{
    TW_CODE_UINT(codec, header, stream, UINT8_MAX);
    TW_CODE_UINT(codec, header, sequence, UINT16_MAX);
    TW_CODE_UINT(codec, header, tick, TW_MAX_TICK);
    TW_CODE_UINT(codec, header, weather, UINT8_MAX);
    TW_CODE(bool, codec, header, is_loaded);
    if (!TW_CODE(bool, codec, header, is_first))
        return;
    TW_CODE_UINT(codec, header, echo, UINT16_MAX);
    TW_CODE_UINT(codec, header, echo_age, UINT8_MAX);
    TW_CODE_UINT(codec, header, tick_time, UINT16_MAX);
    code_focus(codec, &header->focus);
    if (TW_CODE(bin, codec, header, own).size)
        header->own_position = code_point(codec, "own_position", header->own_position, code_millimetres);
    if (TW_CODE(bool, codec, header, has_witness_samples))
        code_witness_samples(codec, &header->witness_samples);
}

void tw_code_snapshot_payload(tw_codec *codec, tw_snapshot_payload *payload)
{
    TW_CODE_UINT(codec, payload, hold, TW_MAX_HOLD_TICKS);
    TW_CODE(bin, codec, payload, splashes);
    TW_CODE(bin, codec, payload, records);
}

void tw_code_chat(tw_codec *codec, char text[TW_CHAT_BYTES])
{
    TW_IN_MAP (codec, "chat")
        tw_code_text(codec, "text", text, TW_CHAT_BYTES);
}

static int32_t code_score(tw_codec *codec, int32_t score)
{
    return (int32_t)tw_code_i64(codec, "score", score, INT32_MAX);
}

static void code_hud_item(tw_codec *codec, tw_hud_item *item)
{
    TW_CODE_UINT(codec, item, type, TW_HUD_TYPE_COUNT - 1);
    if (item->type == TW_HUD_NONE)
        return;
    TW_CODE_UINT(codec, item, value, UINT8_MAX);
    tw_code_colour(codec, "colour", item->colour);
    TW_CODE_TEXT(codec, item, text);
    TW_CODE_UINT(codec, item, tick, UINT64_MAX);
    item->body = tw_code_optional(codec, "body", item->body, TW_MAX_BODIES);
    TW_CODE(vec3, codec, item, offset);
    if (tw_has_version(codec, 2))
        TW_CODE_TEXT(codec, item, id);
}

static void code_player(tw_codec *codec, tw_player_row *row)
{
    TW_CODE_UINT(codec, row, number, TW_MAX_PLAYERS - 1);
    if (!TW_CODE(bool, codec, row, is_present))
        return;
    TW_CODE_UINT(codec, row, team, TW_MAX_TEAMS);
    TW_CODE_TEXT(codec, row, name);
    row->score = code_score(codec, row->score);
    row->body = tw_code_optional(codec, "body", row->body, TW_MAX_BODIES);
}

static void code_team(tw_codec *codec, tw_team_info *team)
{
    TW_IN_ROW (codec, "teams") {
        TW_CODE_TEXT(codec, team, name);
        tw_code_colour(codec, "colour", team->colour);
        team->score = code_score(codec, team->score);
    }
}

void tw_code_game_state(tw_codec *codec, tw_game_state_message *message)
{
    constexpr uint32_t SLOT_COUNT = TW_SHARED_HUD_ITEMS + TW_OWN_HUD_ITEMS;
    TW_IN_MAP (codec, "game_state") {
        if (TW_CODE(bool, codec, message, has_teams))
            TW_IN_ARRAY (codec, "teams", &message->team_count, TW_MAX_TEAMS)
                for (uint32_t i = 0; i < message->team_count; i++)
                    code_team(codec, &message->teams[i]);
        TW_CODE_EACH (change, codec, message, hud, SLOT_COUNT)
            TW_IN_ROW (codec, "hud") {
                TW_CODE_UINT(codec, change, slot, SLOT_COUNT - 1);
                code_hud_item(codec, &change->item);
            }
        TW_CODE_EACH (row, codec, message, players, TW_MAX_PLAYERS)
            TW_IN_ROW (codec, "players")
                code_player(codec, row);
        TW_CODE_EACH (line, codec, message, chat, TW_CHAT_HISTORY)
            TW_IN_ROW (codec, "chat") {
                TW_CODE_TEXT(codec, line, name);
                TW_CODE_TEXT(codec, line, text);
            }
    }
}

void tw_game_state_message_clear(tw_game_state_message *message)
{
    free(message->hud.items);
    free(message->players.items);
    free(message->chat.items);
    *message = (tw_game_state_message){};
}
