// The only way to change a match from outside. The commands of each tick are therefore a complete recording.
#pragma once

#include "physics/input.h"
#include "protocol/game_state.h"
#include "water/waves.h"

typedef enum {
    TW_COMMAND_JOIN,
    TW_COMMAND_LEAVE,
    TW_COMMAND_INPUT, // holds until the next one, so send a zeroed input for a player who has timed out
    TW_COMMAND_CHAT,  // the sender limits the rate
    TW_COMMAND_WEATHER,
    TW_COMMAND_CHAT_REJECTED, // tells the player that the rate limiter dropped a line
    TW_COMMAND_TYPE_COUNT
} tw_command_type;

constexpr int TW_MAX_DELAY_TICKS = 12; // the limit of lag compensation

// Any bytes are safe: text is escaped and need not be terminated, and an invalid command is ignored.
typedef struct {
    tw_command_type type;
    uint32_t player; // below TW_MAX_PLAYERS. The sender of JOIN chooses a free number, preferably the lowest
    union {
        struct {
            char name[TW_NAME_BYTES];
            bool is_host; // may raise and lower the waves
        } join;
        struct {
            tw_input input;
            uint8_t delay_ticks; // how far the world on the player's screen was behind this tick
        } input;
        char chat[TW_CHAT_BYTES];
        struct {
            tw_sea_state sea; // with a height of 0, the scene's own waves
            double scale;     // multiplies the heights
            double seconds;   // of the cross-fade
        } weather;            // ignores `player`, and overrides the game's own weather from then on
    };
} tw_command;
