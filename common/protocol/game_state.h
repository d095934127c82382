// The replicated state of a game, in terms that are specific to no game: players, scores, HUD items, help, chat, and a
// tag on some bodies. Every string is valid UTF-8 with no control characters, except for newlines in `help`.
//
// Each part stores the state's `revision` at its last change, so a sender needs only one number per client to compute a
// delta. A zeroed part is empty.
#pragma once

#include "core/array.h"
#include "core/geometry.h"
#include "core/units.h"

// Sizes of strings include the terminator.
constexpr int TW_NAME_BYTES = 32;
constexpr int TW_LABEL_BYTES = 64;
constexpr int TW_HUD_ID_BYTES = 24;
constexpr int TW_CHAT_BYTES = 160;
constexpr int TW_HELP_BYTES = 1024;
constexpr int TW_MAX_TEAMS = 4;
constexpr int TW_SHARED_HUD_ITEMS = 12;
constexpr int TW_OWN_HUD_ITEMS = 3;
constexpr int TW_CHAT_HISTORY = 16;
constexpr int TW_MAX_PLAYERS = 4095;

#define TW_NO_PLAYER UINT32_MAX

typedef enum {
    TW_HUD_NONE,
    TW_HUD_TEXT,   // a line of status
    TW_HUD_BANNER, // large, in the middle of the screen
    TW_HUD_PROMPT, // what a button would do now, low in the middle
    TW_HUD_METER,  // `text`, and a bar that is `value` 255ths full
    TW_HUD_CLOCK,  // `text`, and the minutes and seconds left until `tick`
    TW_HUD_MARKER, // `text`, drawn at `offset` in the frame of `body`, or of the world if that is TW_NO_BODY
    TW_HUD_TYPE_COUNT
} tw_hud_type;

typedef struct {
    uint8_t type; // tw_hud_type
    uint8_t value;
    uint8_t colour[3]; // sRGB. Black means the viewer's default
    char text[TW_LABEL_BYTES];
    tw_tick tick;
    uint32_t body;
    tw_vec3 offset;
    char id[TW_HUD_ID_BYTES]; // identifies the item to programs, such as "take_helm". It may be empty
} tw_hud_item;

// The animation of a character's legs.
typedef enum {
    TW_GAIT_NONE,
    TW_GAIT_STAND,
    TW_GAIT_WALK,
    TW_GAIT_FALL,
    TW_GAIT_TREAD,
    TW_GAIT_SWIM,
    TW_GAIT_DIVE,
    TW_GAIT_CLIMB,
    TW_GAIT_COUNT
} tw_gait;

// The animation of its arms.
typedef enum {
    TW_ACTION_NONE,
    TW_ACTION_HOLD,  // `held` is in its right hand
    TW_ACTION_CARRY, // both arms forward, on a load or a wheel
    TW_ACTION_PUMP_FAKE,
    TW_ACTION_THROW,
    TW_ACTION_BLOCK,
    TW_ACTION_ROD, // this and the next two show a rod
    TW_ACTION_CAST,
    TW_ACTION_REEL,
    TW_ACTION_COUNT
} tw_action;

// How to draw a body, beyond its kind. It changes often, so it is sent in the body's baseline and has no revision.
typedef struct {
    uint8_t gait, action;
    uint8_t tint[3];   // sRGB, of a character's clothes or a fish's markings. Black means the kind's colour
    uint32_t held;     // a body that it holds, or TW_NO_BODY
    uint32_t line_end; // a body at the end of its fishing line, or TW_NO_BODY
} tw_body_tag;

#define TW_NO_TAG ((tw_body_tag){.held = UINT32_MAX, .line_end = UINT32_MAX})

typedef struct {
    uint32_t revision; // of every field except `hud`
    bool is_present;
    uint8_t team; // counted from 1; 0 for none
    char name[TW_NAME_BYTES];
    int32_t score;
    uint32_t body;

    uint32_t hud_revision;
    tw_hud_item hud[TW_OWN_HUD_ITEMS]; // sent only to this player
} tw_player_info;

typedef struct {
    char name[TW_NAME_BYTES];
    uint8_t colour[3];
    int32_t score;
} tw_team_info;

typedef struct {
    uint32_t revision;
    uint32_t recipient;       // the only player who is shown it, or TW_NO_PLAYER for everyone
    char name[TW_NAME_BYTES]; // empty for a notice from the server
    char text[TW_CHAT_BYTES];
} tw_chat_line;

typedef struct {
    uint32_t revision; // the latest of all those below

    // These never change. The viewer shows `help`; only bots read `game`, to choose how to play.
    char game[TW_NAME_BYTES];
    char help[TW_HELP_BYTES];

    uint32_t teams_revision, team_count;
    tw_team_info teams[TW_MAX_TEAMS];

    uint32_t hud_revision;
    tw_hud_item hud[TW_SHARED_HUD_ITEMS];

    uint32_t players_revision;        // the latest of the players' `revision`s
    TW_ARRAY(tw_player_info) players; // by player number

    uint32_t chat_count; // lines ever added. Line n is at n % TW_CHAT_HISTORY
    tw_chat_line chat[TW_CHAT_HISTORY];

    TW_ARRAY(tw_body_tag) tags; // by body id; bodies beyond its end have no tag
} tw_game_state;

static inline tw_body_tag tw_game_state_get_tag(const tw_game_state *state, uint32_t body)
{
    return body < state->tags.count ? state->tags.items[body] : TW_NO_TAG;
}
