// The text field and the menu.
#pragma once

#include <SDL.h>

#include "viewer/canvas.h"

// A single line of UTF-8.
typedef struct {
    char text[400];
    size_t max_bytes; // less than sizeof text
    bool is_invite;   // the secret after the address is masked
} tw_text_field;

// Handles text input, Backspace and paste. Returns whether it consumed `event`.
bool tw_text_field_handle_event(tw_text_field *field, const SDL_Event *event);
bool tw_is_paste_event(const SDL_Event *event);

// Draws `placeholder` if the field is empty, and the end of the text if it overflows.
void tw_text_field_draw(const tw_text_field *field, tw_canvas *canvas, tw_rect rect, const char *placeholder,
                        bool has_caret);

typedef struct {
    int id;
    const char *label, *detail; // `detail` may be null
    tw_text_field *field;       // optional. `detail` is its placeholder
    tw_rect rect;               // set by tw_menu_draw
} tw_menu_item;

constexpr int TW_MAX_MENU_ITEMS = 24;
constexpr int TW_NO_MENU_ITEM = -1;

// An immediate-mode list for the keyboard, mouse and gamepad. Its owner rebuilds `items` every frame.
typedef struct {
    const char *title, *subtitle, *message;
    tw_menu_item items[TW_MAX_MENU_ITEMS];
    int item_count, selected_index;
} tw_menu;

void tw_menu_add_item(tw_menu *menu, tw_menu_item item);
void tw_menu_select_item(tw_menu *menu, int id);

// Returns the activated item's id, or TW_NO_MENU_ITEM. `mouse_scale` converts mouse coordinates to canvas units.
int tw_menu_handle_event(tw_menu *menu, const SDL_Event *event, float mouse_scale);

void tw_menu_draw(tw_menu *menu, tw_canvas *canvas);
