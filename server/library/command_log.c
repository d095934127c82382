#include "server/command_log.h"

#include <float.h>
#include <string.h>

constexpr int MAX_COMMANDS = 16 * TW_MAX_PLAYERS;

// Not validated as UTF-8: a replay must give the match the same bytes, and the match sanitizes them.
static void code_raw_text(tw_codec *codec, const char *name, char *text, size_t size)
{
    const char *end = memchr(text, '\0', size);
    tw_span bytes = tw_code_bin(codec, name, (tw_span){(const uint8_t *)text, end ? (size_t)(end - text) : size});
    tw_require(codec, name, bytes.size <= size);
    if (tw_is_reading(codec) && !codec->invalid_field && bytes.size)
        memcpy(text, bytes.data, bytes.size);
}

static void code_input(tw_codec *codec, tw_input *input)
{
    input->forward = (int8_t)tw_code_i64(codec, "forward", input->forward, INT8_MAX);
    input->right = (int8_t)tw_code_i64(codec, "right", input->right, INT8_MAX);
    input->pitch = (int8_t)tw_code_i64(codec, "pitch", input->pitch, INT8_MAX);
    TW_CODE_UINT(codec, input, yaw, UINT16_MAX);
    TW_CODE_UINT(codec, input, buttons, UINT16_MAX);
}

static void code_weather(tw_codec *codec, tw_command *command)
{
    tw_sea_state *sea = &command->weather.sea;
    double *numbers[] = {&sea->height,
                         &sea->period,
                         &sea->direction,
                         &sea->spread,
                         &sea->peakedness,
                         &command->weather.scale,
                         &command->weather.seconds};
    for (size_t i = 0; i < TW_COUNT(numbers); i++)
        *numbers[i] = tw_code_double(codec, "weather", *numbers[i], DBL_MAX);
    TW_CODE_UINT(codec, sea, seed, UINT64_MAX);
    sea->waves = (int)tw_code_i64(codec, "waves", sea->waves, INT32_MAX);
}

static void code_command(tw_codec *codec, tw_command *command)
{
    TW_CODE_UINT(codec, command, type, TW_COMMAND_TYPE_COUNT - 1);
    TW_CODE_UINT(codec, command, player, UINT32_MAX);
    switch (command->type) {
    case TW_COMMAND_JOIN:
        code_raw_text(codec, "name", command->join.name, sizeof command->join.name);
        TW_CODE(bool, codec, &command->join, is_host);
        break;
    case TW_COMMAND_INPUT:
        code_input(codec, &command->input.input);
        TW_CODE_UINT(codec, &command->input, delay_ticks, UINT8_MAX);
        break;
    case TW_COMMAND_CHAT:
        code_raw_text(codec, "chat", command->chat, sizeof command->chat);
        break;
    case TW_COMMAND_WEATHER:
        code_weather(codec, command);
        break;
    case TW_COMMAND_LEAVE:
    case TW_COMMAND_CHAT_REJECTED:
    case TW_COMMAND_TYPE_COUNT:
        break;
    }
}

void tw_code_command_log_entry(tw_codec *codec, tw_command_log_entry *entry)
{
    TW_IN_MAP (codec, "step") {
        // The coding functions assign to every field, so a writer passes a copy.
        TW_CODE_EACH (command, codec, entry, commands, MAX_COMMANDS)
            TW_IN_ROW (codec, "command")
                code_command(codec, tw_is_reading(codec) ? command : (tw_command[]){*command});
        TW_CODE_UINT(codec, entry, hash, UINT64_MAX);
    }
}
