// The 2D overlay. It draws the replicated game state, and has no game-specific code.
#pragma once

#include "viewer/session.h"
#include "viewer/widgets.h"

typedef struct {
    bool is_typing;
    tw_text_field draft;
    uint32_t seen_line_count;
    double arrival_times[TIDEWIRE_CHAT_HISTORY];
} tw_chat;

typedef enum { TW_GRAPH_PING, TW_GRAPH_LOSS, TW_GRAPH_BANDWIDTH, TW_GRAPH_FRAME, TW_GRAPH_COUNT } tw_graph;
constexpr uint32_t TW_GRAPH_SAMPLES = 80;

typedef struct {
    float samples[TW_GRAPH_COUNT][TW_GRAPH_SAMPLES]; // ring buffers
    uint32_t total_sample_count;
    double last_sample_time;
    uint64_t last_bytes_received;
    float max_frame_seconds;
} tw_graphs;

// The zero value is empty.
typedef struct {
    tw_chat chat;
    tw_graphs graphs;
    bool shows_help;
    char notice[600];
    double notice_end_time;
} tw_hud;

// The application state that one frame of the HUD depends on.
typedef struct {
    const tw_frame *frame;
    const tw_viewer_session *session;
    const tw_viewer_options *options;
    tw_menu *menu;    // null if it is closed
    const char *hint; // for the bottom right corner; may be empty
    bool shows_own_name, shows_scoreboard;
    double now;
} tw_hud_context;

// Draws into the bound framebuffer.
void tw_hud_draw(tw_hud *hud, tw_canvas *canvas, const tw_hud_context *context);
void tw_hud_draw_scoreboard(tw_canvas *canvas, const tidewire_board *board, uint32_t own_player);

// Call for every frame, even if the graphs are hidden.
void tw_hud_sample_graphs(tw_hud *hud, const tidewire_stats *stats, float frame_seconds, double now);

// Shows one line for a few seconds.
[[gnu::format(printf, 2, 3)]] void tw_hud_show_notice(tw_hud *hud, const char *format, ...);
