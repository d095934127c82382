// The protocol's messages, which docs/protocol.md specifies. Each is its type followed by its fields.
//
//     codec = tw_begin_message(&bytes, TW_MESSAGE_CHAT);     codec = tw_begin_read(span);
//     tw_code_chat(&codec, text);                            if (tw_code_type(&codec, 0) == TW_MESSAGE_CHAT)
//                                                                tw_code_chat(&codec, text);
//                                                            if (!tw_end_read(&codec)) ...
#pragma once

#include "protocol/snapshot.h"
#include "water/waves.h"

typedef enum {
    TW_MESSAGE_SNAPSHOT, // from the server
    TW_MESSAGE_SCENE,
    TW_MESSAGE_KINDS,
    TW_MESSAGE_WEATHER,
    TW_MESSAGE_GAME_STATE,
    TW_MESSAGE_WELCOME,
    TW_MESSAGE_HELLO, // from a client
    TW_MESSAGE_INPUT,
    TW_MESSAGE_CHAT,
    TW_MESSAGE_RESTART,
    TW_MESSAGE_TYPE_COUNT
} tw_message_type;

constexpr int TW_SNAPSHOT_TICKS = 3;         // between one client's snapshots
constexpr int TW_INPUT_TICKS = 2;            // between its inputs
constexpr int TW_MAX_INPUTS = 64;            // in one message
constexpr int TW_INPUT_WINDOW = 128;         // ticks ahead for which the server keeps inputs
constexpr int TW_ACKNOWLEDGED_BITS = 32;     // packets that one message can acknowledge
constexpr int TW_MAX_HOLD_TICKS = 120;       // ticks for which a view waits for splashes
constexpr int TW_WITNESS_SAMPLES = 4;        // of the water, and of bodies
constexpr int TW_TICK_TIME_UNITS = 10000;    // per second
constexpr int TW_MAX_SNAPSHOT_BYTES = 1150;  // in one packet
constexpr int TW_PACKET_OVERHEAD_BYTES = 49; // that the transport adds, including IP and UDP headers

// 580 years, and small enough that a double represents it to a thousandth of a tick.
constexpr tw_tick TW_MAX_TICK = (tw_tick)1 << 40;

tw_message_type tw_code_type(tw_codec *codec, tw_message_type type);
// Replaces the contents of `output` with `type`, and returns a writer for the fields.
tw_codec tw_begin_message(tw_bytes *output, tw_message_type type);

// Whether the wrapping sequence number `a` is newer than `b`.
static inline bool tw_is_sequence_after(uint16_t a, uint16_t b)
{
    return (int16_t)(a - b) > 0;
}

typedef struct {
    char name[TW_NAME_BYTES];
    bool is_witness;
} tw_hello;

void tw_code_hello(tw_codec *codec, tw_hello *hello);

// Ends the reliable messages that begin a stream. Snapshots start when an input has this `stream`.
typedef struct {
    uint8_t stream;
    uint32_t player, body;
    bool is_host;
} tw_welcome;

void tw_code_welcome(tw_codec *codec, tw_welcome *welcome);

// The waves from a tick on.
typedef struct {
    uint8_t revision;
    tw_tick from;
    tw_waves waves;
} tw_weather_message;

void tw_code_weather(tw_codec *codec, tw_weather_message *weather);

// A viewpoint other than the player's body, in whole metres.
typedef struct {
    bool is_set;
    int32_t x, z;
} tw_focus;

typedef struct {
    uint8_t stream;
    uint16_t sequence;
    uint16_t newest_packet;
    uint32_t received; // bit n: the packet n before the newest. 0 until one has arrived
    tw_focus focus;
    uint8_t delay; // ticks by which the view is behind the inputs
    tw_tick first_tick;
    uint32_t count;
    tw_input inputs[TW_MAX_INPUTS];
} tw_input_message;

void tw_code_input(tw_codec *codec, tw_input_message *input);

// Samples of the server's world at a snapshot's tick, which a witness client compares with its view.
typedef struct {
    uint32_t water_count, body_count;
    struct {
        double x, z;
        float height;
    } water[TW_WITNESS_SAMPLES];
    struct {
        uint32_t id;
        bool is_exact; // the client has acknowledged the state that it is coasting from
        tw_point position;
    } bodies[TW_WITNESS_SAMPLES];
} tw_witness_samples;

// One packet of a snapshot, up to its splashes and records.
typedef struct {
    uint8_t stream;
    uint16_t sequence;
    tw_tick tick;
    uint8_t weather; // the revision in force
    bool is_loaded;  // the client has acknowledged all that it needs to begin

    bool is_first;    // of its snapshot. The remaining fields are sent only then
    uint16_t echo;    // the newest input message
    uint8_t echo_age; // ticks since it arrived, up to 255
    uint16_t tick_time;
    tw_focus focus;
    tw_span own;           // the exact state of the player's swimmer or fish, or empty
    tw_point own_position; // with `own`: of its body in the world, to a millimetre
    bool has_witness_samples;
    tw_witness_samples witness_samples;
} tw_snapshot_header;

void tw_code_snapshot_header(tw_codec *codec, tw_snapshot_header *header);

typedef struct {
    uint8_t hold; // the view must stay this many ticks behind it, because other packets have splashes of those ticks
    tw_span splashes, records;
} tw_snapshot_payload;

void tw_code_snapshot_payload(tw_codec *codec, tw_snapshot_payload *payload);

void tw_code_chat(tw_codec *codec, char text[TW_CHAT_BYTES]);

typedef struct {
    uint8_t slot; // the shared items, then the player's own
    tw_hud_item item;
} tw_hud_change;

typedef struct {
    uint32_t number;
    bool is_present;
    uint8_t team;
    char name[TW_NAME_BYTES];
    int32_t score;
    uint32_t body;
} tw_player_row;

// The parts of the game state that have changed.
typedef struct {
    bool has_teams;
    uint32_t team_count;
    tw_team_info teams[TW_MAX_TEAMS];
    TW_ARRAY(tw_hud_change) hud;
    TW_ARRAY(tw_player_row) players;
    TW_ARRAY(tw_chat_line) chat;
} tw_game_state_message;

void tw_code_game_state(tw_codec *codec, tw_game_state_message *message);
void tw_game_state_message_clear(tw_game_state_message *message);
