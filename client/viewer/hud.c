#include "viewer/hud.h"

#include <stdarg.h>

#include "core/assert.h"
#include "core/geometry.h"
#include "platform/clock.h"

constexpr float MAX_NAME_DISTANCE = 45; // metres
constexpr int MAX_NAME_LABELS = 24;
constexpr int MAX_SCOREBOARD_ROWS = 14;
constexpr uint32_t MAX_IDLE_CHAT_LINES = 6;
constexpr double CHAT_LINE_SECONDS = 10;
constexpr double NOTICE_SECONDS = 4;
constexpr double GRAPH_SAMPLE_SECONDS = 0.25;

// Black in the game state selects `fallback`.
static tw_colour resolve_colour(const uint8_t rgb[3], tw_colour fallback)
{
    return rgb[0] || rgb[1] || rgb[2] ? (tw_colour){rgb[0], rgb[1], rgb[2], 255} : fallback;
}

// The team's colour, lightened for legibility.
static tw_colour get_player_colour(const tidewire_board *board, const tidewire_player *player)
{
    if (!player->team || player->team > board->team_count)
        return TW_WHITE;
    tw_colour team = resolve_colour(board->teams[player->team - 1].colour, TW_WHITE);
    return (tw_colour){team.red / 2 + 128, team.green / 2 + 128, team.blue / 2 + 128, 255};
}

typedef struct {
    char text[24];
} duration_text;

// For example "3:07".
static duration_text format_duration(uint64_t seconds)
{
    duration_text duration;
    snprintf(duration.text, sizeof duration.text, "%llu:%02d", (unsigned long long)(seconds / 60), (int)(seconds % 60));
    return duration;
}

// ---- World-space labels ----

typedef struct {
    tw_canvas *canvas;
    const tw_frame *frame;
    tw_rect occupied[MAX_NAME_LABELS + TIDEWIRE_HUD_ITEMS];
    int count;
} label_layout;

// Draws `text` above `point`, unless it overlaps an earlier label. The background gives contrast on water and foam.
static void draw_world_label(label_layout *layout, tidewire_point point, tw_text_style style, tw_colour background,
                             const char *text)
{
    float x, y, scale = layout->canvas->scale;
    if (!tw_frame_project_point(layout->frame, point, &x, &y) || fabsf(x) > 1e5f || fabsf(y) > 1e5f)
        return;
    float width = tw_canvas_measure_text(layout->canvas, style, text), height = style.size * TW_LINE_HEIGHT;
    tw_rect rect = {x / scale - width / 2, y / scale - height, width, height};
    for (const tw_rect *other = layout->occupied; other < layout->occupied + layout->count; other++)
        if (rect.x < other->x + other->width + 10 && other->x < rect.x + width + 10 &&
            rect.y < other->y + other->height && other->y < rect.y + height)
            return;
    layout->occupied[layout->count++] = rect;
    tw_canvas_draw_rect(layout->canvas, (tw_rect){rect.x - 5, rect.y, width + 10, height}, 6, background);
    tw_canvas_draw_text(layout->canvas, rect.x, rect.y, style, text);
}

typedef struct {
    const tidewire_body *body;
    float distance;
} nearby_player;

// Fills `nearest` in order of distance from the camera, and returns the count.
static int find_nearest_players(const tw_frame *frame, uint32_t excluded_player, nearby_player *nearest)
{
    tw_point eye = {frame->camera.position.x, frame->camera.position.y, frame->camera.position.z};
    int count = 0;
    for (uint32_t i = 0; i < frame->bodies.count; i++) {
        const tidewire_body *body = &frame->bodies.items[i];
        if (body->player == TIDEWIRE_NONE || body->player == excluded_player)
            continue;
        float distance = tw_distance(eye, (tw_point){body->position.x, body->position.y, body->position.z});
        if (distance > (count == MAX_NAME_LABELS ? nearest[count - 1].distance : MAX_NAME_DISTANCE))
            continue;
        count = TW_MIN(count + 1, MAX_NAME_LABELS);
        int index = count - 1;
        for (; index && nearest[index - 1].distance > distance; index--)
            nearest[index] = nearest[index - 1];
        nearest[index] = (nearby_player){body, distance};
    }
    return count;
}

static void draw_marker(label_layout *layout, tidewire_client *client, const tidewire_hud_item *item)
{
    const tidewire_body *body =
        item->body == TIDEWIRE_NONE ? &(tidewire_body){.rotation.w = 1} : tidewire_find_body(client, item->body);
    if (!body)
        return;
    tidewire_quat q = body->rotation;
    tw_vec3 offset =
        tw_rotate((tw_quat){q.x, q.y, q.z, q.w}, (tw_vec3){item->offset.x, item->offset.y, item->offset.z});
    tidewire_point point = {body->position.x + offset.x, body->position.y + offset.y, body->position.z + offset.z};
    tw_text_style style = {15, resolve_colour(item->colour, TW_ACCENT), .is_bold = true};
    draw_world_label(layout, point, style, TW_LABEL_BACKGROUND, item->text);
}

static void draw_names_and_markers(tw_canvas *canvas, const tw_hud_context *context)
{
    const tidewire_board *board = tidewire_get_board(context->session->client);
    label_layout layout = {.canvas = canvas, .frame = context->frame};
    nearby_player nearest[MAX_NAME_LABELS];
    uint32_t excluded_player = context->shows_own_name ? TIDEWIRE_NONE : context->session->status.player;
    for (int i = 0, count = find_nearest_players(context->frame, excluded_player, nearest); i < count; i++) {
        const tidewire_body *body = nearest[i].body;
        if (body->player >= board->player_count)
            continue;
        const tidewire_player *player = &board->players[body->player];
        tidewire_point point = body->position;
        point.y += context->frame->scene->kinds[body->kind].half_extents.y + 0.2f;
        float opacity = tw_clamp(3 * (1 - nearest[i].distance / MAX_NAME_DISTANCE), 0, 1);
        tw_text_style style = {13, tw_fade_colour(get_player_colour(board, player), opacity), .is_bold = true};
        draw_world_label(&layout, point, style, tw_fade_colour(TW_LABEL_BACKGROUND, 0.6f * opacity), player->name);
    }
    for (const tidewire_hud_item *item = board->hud; item < board->hud + TIDEWIRE_HUD_ITEMS; item++)
        if (item->type == TIDEWIRE_HUD_MARKER)
            draw_marker(&layout, context->session->client, item);
}

// ---- Scores and HUD items ----

// Returns the height used.
static float draw_teams(tw_canvas *canvas, const tidewire_board *board)
{
    constexpr float width = 150;
    constexpr float height = 38;
    constexpr float gap = 6;
    float x = (canvas->width - (width + gap) * (float)board->team_count + gap) / 2;
    for (const tidewire_team *team = board->teams; team < board->teams + board->team_count; team++, x += width + gap) {
        char score[16];
        snprintf(score, sizeof score, "%d", team->score);
        tw_canvas_draw_rect(canvas, (tw_rect){x, 12, width, height}, 8, TW_PANEL_BACKGROUND);
        tw_canvas_draw_rect(canvas, (tw_rect){x + 8, 20, 6, height - 16}, 3, resolve_colour(team->colour, TW_WHITE));
        float score_width =
            tw_canvas_draw_text(canvas, x + width - 12, 15, (tw_text_style){24, TW_WHITE, true, 1, 0}, score);
        tw_canvas_draw_text(canvas, x + 22, 21, (tw_text_style){15, TW_WHITE, .max_width = width - 40 - score_width},
                            team->name);
    }
    return board->team_count ? height + gap : 0;
}

static void draw_meter(tw_canvas *canvas, float y, const tidewire_hud_item *item)
{
    tw_rect bar = {canvas->width / 2 - 120, y + 20, 240, 10};
    tw_canvas_draw_text(canvas, canvas->width / 2, y, (tw_text_style){13, TW_WHITE, true, 0.5f, 0}, item->text);
    tw_canvas_draw_rect(canvas, (tw_rect){bar.x - 2, bar.y - 2, bar.width + 4, bar.height + 4}, 7, TW_PANEL_BACKGROUND);
    bar.width *= (float)item->value / 255;
    tw_canvas_draw_rect(canvas, bar, 5, resolve_colour(item->colour, TW_ACCENT));
}

static void draw_items(tw_canvas *canvas, tidewire_client *client, uint32_t own_player, bool shows_banners)
{
    const tidewire_board *board = tidewire_get_board(client);
    uint64_t tick = tidewire_get_moment(client).tick;
    float centre_x = canvas->width / 2, clock_y = 12 + draw_teams(canvas, board), status_y = 12;
    float banner_y = canvas->height * 0.24f, prompt_y = canvas->height - 30;
    char text[128];
    if (own_player < board->player_count && board->players[own_player].score) {
        snprintf(text, sizeof text, "Your score  %d", board->players[own_player].score);
        tw_text_style style = {15, TW_WHITE, .is_bold = true};
        status_y += 4 + tw_canvas_draw_label(canvas, 12, status_y, style, TW_LABEL_BACKGROUND, text);
    }
    for (const tidewire_hud_item *item = board->hud; item < board->hud + TIDEWIRE_HUD_ITEMS; item++) {
        tw_text_style style = {15, resolve_colour(item->colour, TW_WHITE), .align = 0.5f};
        if (item->type == TIDEWIRE_HUD_TEXT) {
            style = (tw_text_style){15, style.colour, .max_width = centre_x - 190};
            status_y += 4 + tw_canvas_draw_label(canvas, 12, status_y, style, TW_LABEL_BACKGROUND, item->text);
        } else if (item->type == TIDEWIRE_HUD_CLOCK) {
            uint64_t seconds = item->tick > tick ? (item->tick - tick - 1) / TIDEWIRE_TICKS_PER_SECOND + 1 : 0;
            snprintf(text, sizeof text, "%s%s%s", item->text, *item->text ? "  " : "", format_duration(seconds).text);
            clock_y += 4 + tw_canvas_draw_label(canvas, centre_x, clock_y, style, TW_LABEL_BACKGROUND, text);
        } else if (item->type == TIDEWIRE_HUD_BANNER && shows_banners) {
            style = (tw_text_style){36, style.colour, true, 0.5f, canvas->width - 60};
            banner_y += tw_canvas_draw_paragraph(canvas, centre_x, banner_y, style, item->text);
        } else if (item->type == TIDEWIRE_HUD_PROMPT && *item->text) {
            tw_canvas_draw_label(canvas, centre_x, prompt_y -= 34, style, TW_LABEL_BACKGROUND, item->text);
        } else if (item->type == TIDEWIRE_HUD_METER) {
            draw_meter(canvas, prompt_y -= 40, item);
        }
    }
}

static bool ranks_above(const tidewire_player *a, const tidewire_player *b)
{
    return a->score != b->score ? a->score > b->score : a < b;
}

// The highest-ranked player below `previous`, which may be null.
static const tidewire_player *find_next_in_rank(const tidewire_board *board, const tidewire_player *previous)
{
    const tidewire_player *best = nullptr;
    for (uint32_t i = 0; i < board->player_count; i++) {
        const tidewire_player *player = &board->players[i];
        if (player->is_present && (!previous || ranks_above(previous, player)) && (!best || ranks_above(player, best)))
            best = player;
    }
    return best;
}

static void draw_score_row(tw_canvas *canvas, tw_rect row, const tidewire_board *board, const tidewire_player *player,
                           int rank)
{
    char number[16];
    float y = row.y + 3;
    snprintf(number, sizeof number, "%d", rank);
    tw_canvas_draw_text(canvas, row.x + 42, y, (tw_text_style){15, TW_GREY, .align = 1}, number);
    tw_colour colour = get_player_colour(board, player);
    tw_canvas_draw_text(canvas, row.x + 56, y, (tw_text_style){15, colour, .max_width = 220}, player->name);
    if (player->team && player->team <= board->team_count)
        tw_canvas_draw_text(canvas, row.x + 290, y, (tw_text_style){15, colour, .max_width = 90},
                            board->teams[player->team - 1].name);
    snprintf(number, sizeof number, "%d", player->score);
    tw_canvas_draw_text(canvas, row.x + row.width - 12, y, (tw_text_style){15, TW_WHITE, true, 1, 0}, number);
}

void tw_hud_draw_scoreboard(tw_canvas *canvas, const tidewire_board *board, uint32_t own_player)
{
    constexpr float row_height = 26;
    const tidewire_player *own = own_player < board->player_count ? &board->players[own_player] : nullptr;
    int present_count = 0, own_rank = 1;
    for (uint32_t i = 0; i < board->player_count; i++) {
        present_count += board->players[i].is_present;
        own_rank += own && board->players[i].is_present && ranks_above(&board->players[i], own);
    }
    int row_count = TW_MIN(present_count, MAX_SCOREBOARD_ROWS);
    tw_rect panel = tw_canvas_draw_centred_panel(canvas, 480, 66 + row_height * (float)row_count, 14);
    char title[32];
    snprintf(title, sizeof title, "%d player%s", present_count, present_count == 1 ? "" : "s");
    tw_canvas_draw_text(canvas, panel.x + 24, panel.y + 14, (tw_text_style){20, TW_WHITE, .is_bold = true}, title);

    tw_rect row = {panel.x + 14, panel.y + 52, panel.width - 28, row_height};
    const tidewire_player *player = nullptr;
    for (int rank = 1; rank <= row_count; rank++, row.y += row_height) {
        bool is_reserved_for_own = own && rank == row_count && own_rank > row_count;
        player = is_reserved_for_own ? own : find_next_in_rank(board, player);
        if (player == own)
            tw_canvas_draw_rect(canvas, row, 6, TW_SELECTION_BACKGROUND);
        draw_score_row(canvas, row, board, player, is_reserved_for_own ? own_rank : rank);
    }
}

// ---- Chat, graphs and help ----

static void draw_chat(tw_canvas *canvas, tw_chat *chat, const tidewire_board *board, double now)
{
    uint32_t line_count = TW_MIN(board->chat_count, TIDEWIRE_CHAT_HISTORY);
    for (uint32_t age = 0; age < TW_MIN(board->chat_count - chat->seen_line_count, line_count); age++)
        chat->arrival_times[(board->chat_count - 1 - age) % TIDEWIRE_CHAT_HISTORY] = now;
    chat->seen_line_count = board->chat_count;

    float y = canvas->height - 44, width = fminf(420, canvas->width / 2 - 140);
    if (chat->is_typing)
        tw_text_field_draw(&chat->draft, canvas, (tw_rect){12, y + 4, 420, 30}, "Enter sends, Escape cancels", true);
    for (uint32_t age = 0; age < (chat->is_typing ? line_count : TW_MIN(line_count, MAX_IDLE_CHAT_LINES)); age++) {
        uint32_t slot = (board->chat_count - 1 - age) % TIDEWIRE_CHAT_HISTORY;
        const tidewire_chat_line *line = &board->chat[slot];
        float opacity =
            chat->is_typing ? 1 : tw_clamp((float)(chat->arrival_times[slot] + CHAT_LINE_SECONDS - now), 0, 1);
        char text[sizeof *line + 2];
        snprintf(text, sizeof text, "%s%s%s", line->name, *line->name ? ": " : "", line->text);
        // Server notices have their own colour, so that players cannot forge them.
        tw_text_style style = {14, tw_fade_colour(*line->name ? TW_WHITE : TW_ACCENT, opacity), .max_width = width};
        y -= tw_canvas_measure_paragraph(canvas, style, text) + 9;
        if (opacity == 0 || y < canvas->height / 3)
            break;
        tw_canvas_draw_label(canvas, 12, y, style, tw_fade_colour(TW_LABEL_BACKGROUND, opacity), text);
    }
}

void tw_hud_sample_graphs(tw_hud *hud, const tidewire_stats *stats, float frame_seconds, double now)
{
    tw_graphs *graphs = &hud->graphs;
    graphs->max_frame_seconds = fmaxf(graphs->max_frame_seconds, frame_seconds);
    if (now < graphs->last_sample_time + GRAPH_SAMPLE_SECONDS)
        return;
    uint32_t slot = graphs->total_sample_count++ % TW_GRAPH_SAMPLES;
    double bits = 8 * (double)(stats->bytes_received - graphs->last_bytes_received);
    graphs->samples[TW_GRAPH_PING][slot] = (float)stats->round_trip * 1e3f;
    graphs->samples[TW_GRAPH_LOSS][slot] = (float)stats->loss * 100;
    graphs->samples[TW_GRAPH_BANDWIDTH][slot] = (float)(bits / (now - graphs->last_sample_time) / 1e3);
    graphs->samples[TW_GRAPH_FRAME][slot] = graphs->max_frame_seconds * 1e3f;
    graphs->last_sample_time = now;
    graphs->last_bytes_received = stats->bytes_received;
    graphs->max_frame_seconds = 0;
}

static void draw_graphs(tw_canvas *canvas, const tw_graphs *graphs)
{
    static const struct {
        const char *name, *unit;
        float min_range;
    } axes[TW_GRAPH_COUNT] = {{"Ping", "ms", 50}, {"Loss", "%", 10}, {"Bandwidth", "kbit/s", 64}, {"Frame", "ms", 33}};
    constexpr float bar_width = 2.5f;
    constexpr float plot_height = 32;
    tw_rect panel = {.y = 12, .width = TW_GRAPH_SAMPLES * bar_width + 16, .height = plot_height + 32};
    panel.x = canvas->width - 12 - panel.width;
    for (int graph = 0; graph < TW_GRAPH_COUNT; graph++, panel.y += panel.height + 5) {
        const float *samples = graphs->samples[graph];
        float range = axes[graph].min_range;
        for (uint32_t i = 0; i < TW_GRAPH_SAMPLES; i++)
            range = fmaxf(range, samples[i]);
        char latest[32];
        snprintf(latest, sizeof latest, "%.1f %s", samples[(graphs->total_sample_count - 1) % TW_GRAPH_SAMPLES],
                 axes[graph].unit);
        tw_canvas_draw_rect(canvas, panel, 8, TW_PANEL_BACKGROUND);
        tw_canvas_draw_text(canvas, panel.x + 8, panel.y + 4, (tw_text_style){.size = 13, TW_GREY}, axes[graph].name);
        tw_canvas_draw_text(canvas, panel.x + panel.width - 8, panel.y + 4, (tw_text_style){13, TW_WHITE, .align = 1},
                            latest);
        for (uint32_t i = 0; i < TW_GRAPH_SAMPLES; i++) {
            float height = 1 + (plot_height - 1) * samples[(graphs->total_sample_count + i) % TW_GRAPH_SAMPLES] / range;
            tw_rect bar = {panel.x + 8 + bar_width * (float)i, panel.y + panel.height - 7 - height, bar_width, height};
            tw_canvas_draw_rect(canvas, bar, 0, tw_fade_colour(TW_ACCENT, 0.8f));
        }
    }
}

enum { ROLE_PLAYER = 1, ROLE_HOST = 2, ROLE_SPECTATOR = 4, ROLE_ANY = ROLE_PLAYER | ROLE_SPECTATOR };

static const struct {
    SDL_Scancode keys[4];
    const char *label, *action;
    int roles;
} help_entries[] = {
    {{SDL_SCANCODE_W, SDL_SCANCODE_A, SDL_SCANCODE_S, SDL_SCANCODE_D}, "", "Move", ROLE_ANY},
    {{}, "Mouse, arrows", "Look", ROLE_PLAYER},
    {{}, "Mouse", "Look", ROLE_SPECTATOR},
    {{}, "Space", "Jump, climb out", ROLE_PLAYER},
    {{SDL_SCANCODE_C}, "", "Dive", ROLE_PLAYER},
    {{SDL_SCANCODE_E, SDL_SCANCODE_Q}, "", "Rise and sink", ROLE_SPECTATOR},
    {{}, "Shift", "Go faster", ROLE_ANY},
    {{}, "Left, right click", "Act", ROLE_PLAYER},
    {{SDL_SCANCODE_E}, "", "Use", ROLE_PLAYER},
    {{SDL_SCANCODE_Q}, "", "Spawn", ROLE_PLAYER},
    {{SDL_SCANCODE_LEFTBRACKET, SDL_SCANCODE_RIGHTBRACKET}, "", "Lower, raise waves", ROLE_HOST},
    {{}, "Space", "Pause", ROLE_SPECTATOR},
    {{}, "Left, right", "Seek 5 s", ROLE_SPECTATOR},
    {{}, "Up, down", "Faster, slower", ROLE_SPECTATOR},
    {{SDL_SCANCODE_V}, "", "Change camera", ROLE_PLAYER},
    {{}, "Wheel", "Zoom", ROLE_PLAYER},
    {{}, "Tab", "Scoreboard", ROLE_ANY},
    {{}, "Enter", "Chat", ROLE_PLAYER},
    {{}, "F2", "Graphs", ROLE_ANY},
    {{}, "F3 to F7", "Debug views", ROLE_ANY},
    {{}, "F8", "Hide the HUD", ROLE_ANY},
    {{}, "F11", "Full screen", ROLE_ANY},
    {{}, "F12", "Screenshot", ROLE_ANY},
    {{}, "Escape", "Menu", ROLE_ANY},
};

// Keys are bound by scancode, so their names depend on the keyboard layout.
static void format_key_names(size_t entry, char *names, size_t size)
{
    snprintf(names, size, "%s", help_entries[entry].label);
    for (int i = 0; i < 4 && help_entries[entry].keys[i]; i++) {
        SDL_strlcat(names, i ? " " : "", size);
        SDL_strlcat(names, SDL_GetKeyName(SDL_GetKeyFromScancode(help_entries[entry].keys[i])), size);
    }
}

static void draw_help(tw_canvas *canvas, const char *game_help, int roles)
{
    constexpr float width = 720;
    constexpr float margin = 24;
    constexpr float row_height = 21;
    int entry_count = 0;
    for (size_t i = 0; i < TW_COUNT(help_entries); i++)
        entry_count += !!(help_entries[i].roles & roles);
    int row_count = (entry_count + 1) / 2, cell = 0;
    float table_height = row_height * (float)row_count + 2 * margin;
    tw_text_style style = {15, TW_WHITE, .max_width = width - 2 * margin};
    while (style.size > 9 && tw_canvas_measure_paragraph(canvas, style, game_help) + table_height > canvas->height - 30)
        style.size--;
    float text_height = *game_help ? tw_canvas_measure_paragraph(canvas, style, game_help) + 16 : 0;
    tw_rect panel = tw_canvas_draw_centred_panel(canvas, width, text_height + table_height, 14);
    tw_canvas_draw_paragraph(canvas, panel.x + margin, panel.y + margin, style, game_help);
    for (size_t i = 0; i < TW_COUNT(help_entries); i++) {
        if (!(help_entries[i].roles & roles))
            continue;
        char names[64];
        format_key_names(i, names, sizeof names);
        float x = panel.x + 165 + (cell < row_count ? 0 : width / 2 - 20);
        float y = panel.y + margin + text_height + row_height * (float)(cell++ % row_count);
        tw_canvas_draw_text(canvas, x, y, (tw_text_style){14, TW_ACCENT, true, 1, 0}, names);
        tw_canvas_draw_text(canvas, x + 14, y, (tw_text_style){.size = 14, TW_GREY}, help_entries[i].action);
    }
}

// ---- Status and composition ----

void tw_hud_show_notice(tw_hud *hud, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(hud->notice, sizeof hud->notice, format, arguments);
    va_end(arguments);
    hud->notice_end_time = tw_get_monotonic_time() + NOTICE_SECONDS;
}

static void draw_connection_status(tw_canvas *canvas, const tidewire_status *status, bool has_scene)
{
    char text[600];
    bool is_error = status->state == TIDEWIRE_RECONNECTING || status->state == TIDEWIRE_CLOSED;
    if (is_error)
        snprintf(text, sizeof text, "%c%s", SDL_toupper(*status->text), status->text + !!*status->text);
    else if (!has_scene)
        snprintf(text, sizeof text, "%s", status->state == TIDEWIRE_CONNECTING ? "Connecting…" : "Loading the water…");
    else
        return;
    tw_text_style style = {20, is_error ? TW_ERROR_COLOUR : TW_WHITE, .align = 0.5f, .max_width = 640};
    tw_canvas_draw_label(canvas, canvas->width / 2, canvas->height * 0.4f, style, TW_PANEL_BACKGROUND, text);
}

static void draw_playback_bar(tw_canvas *canvas, tidewire_playback playback)
{
    char speed[32], text[96];
    snprintf(speed, sizeof speed, "%g×", playback.speed);
    const char *state = playback.speed == 0 ? "Paused" : speed;
    snprintf(text, sizeof text, "%s / %s    %s", format_duration((uint64_t)playback.seconds).text,
             format_duration((uint64_t)playback.length).text, playback.has_ended ? "The end" : state);
    tw_rect bar = {canvas->width / 2 - 240, canvas->height - 22, 480, 6};
    tw_canvas_draw_label(canvas, canvas->width / 2, bar.y - 34, (tw_text_style){14, TW_WHITE, .align = 0.5f},
                         TW_LABEL_BACKGROUND, text);
    tw_canvas_draw_rect(canvas, bar, 3, TW_PANEL_BACKGROUND);
    bar.width *= tw_clamp((float)(playback.seconds / playback.length), 0, 1);
    tw_canvas_draw_rect(canvas, bar, 3, TW_ACCENT);
}

static void draw_game_overlay(tw_hud *hud, tw_canvas *canvas, const tw_hud_context *context)
{
    const tw_viewer_session *session = context->session;
    TW_ASSERT(session->client);
    const tidewire_board *board = tidewire_get_board(session->client);
    bool is_centre_free = !context->menu && !hud->shows_help && !context->shows_scoreboard;
    if (!context->options->no_hud) {
        if (is_centre_free)
            draw_names_and_markers(canvas, context);
        draw_items(canvas, session->client, session->status.player, is_centre_free);
        if (session->is_recording)
            draw_playback_bar(canvas, tidewire_get_playback(session->client));
        if (context->frame->first_person_body) // the crosshair
            tw_canvas_draw_rect(canvas, (tw_rect){canvas->width / 2 - 2, canvas->height / 2 - 2, 4, 4}, 2, TW_WHITE);
        tw_canvas_draw_text(canvas, canvas->width - 14, canvas->height - 28, (tw_text_style){13, TW_WHITE, .align = 1},
                            context->hint);
    }
    if (!context->options->no_hud || hud->chat.is_typing)
        draw_chat(canvas, &hud->chat, board, context->now);
    if (context->options->debug_views & TW_DEBUG_GRAPHS)
        draw_graphs(canvas, &hud->graphs);
    int roles = session->is_recording ? ROLE_SPECTATOR : ROLE_PLAYER | (session->status.is_host ? ROLE_HOST : 0);
    if (context->shows_scoreboard)
        tw_hud_draw_scoreboard(canvas, board, session->status.player);
    else if (hud->shows_help && !context->menu)
        draw_help(canvas, context->frame->scene->help, roles);
}

void tw_hud_draw(tw_hud *hud, tw_canvas *canvas, const tw_hud_context *context)
{
    tw_canvas_begin_frame(canvas, context->frame->width, context->frame->height);
    if (context->frame->scene)
        draw_game_overlay(hud, canvas, context);
    if (context->menu)
        tw_menu_draw(context->menu, canvas);
    else
        draw_connection_status(canvas, &context->session->status, context->frame->scene);
    float opacity = tw_clamp((float)(hud->notice_end_time - context->now), 0, 1);
    if (opacity > 0 && !context->options->no_hud)
        tw_canvas_draw_label(canvas, canvas->width / 2, context->menu || hud->shows_help ? canvas->height - 40 : 96,
                             (tw_text_style){15, tw_fade_colour(TW_WHITE, opacity), .align = 0.5f, .max_width = 700},
                             tw_fade_colour(TW_PANEL_BACKGROUND, opacity), hud->notice);
    tw_canvas_end_frame(canvas);
}
