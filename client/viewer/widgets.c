#include "viewer/widgets.h"

#include "core/assert.h"
#include "core/math.h"

static bool is_continuation_byte(char byte)
{
    return (byte & 0xc0) == 0x80;
}

static void append_text(tw_text_field *field, const char *text)
{
    TW_ASSERT(field->max_bytes < sizeof field->text);
    size_t length = strlen(field->text);
    SDL_utf8strlcpy(field->text + length, text, field->max_bytes + 1 - length);
    for (char *byte = field->text + length; *byte; byte++)
        if ((unsigned char)*byte < ' ')
            *byte = ' ';
}

bool tw_is_paste_event(const SDL_Event *event)
{
    const SDL_Keysym *key = &event->key.keysym;
    return event->type == SDL_KEYDOWN &&
           (((key->mod & KMOD_CTRL) && (key->sym == SDLK_v || key->scancode == SDL_SCANCODE_V)) ||
            ((key->mod & KMOD_SHIFT) && key->sym == SDLK_INSERT));
}

bool tw_text_field_handle_event(tw_text_field *field, const SDL_Event *event)
{
    if (event->type == SDL_TEXTINPUT) {
        append_text(field, event->text.text);
    } else if (tw_is_paste_event(event)) {
        char *pasted = SDL_GetClipboardText();
        append_text(field, pasted);
        SDL_free(pasted);
    } else if (event->type == SDL_KEYDOWN && event->key.keysym.sym == SDLK_BACKSPACE) {
        size_t length = event->key.keysym.mod & KMOD_CTRL ? 0 : strlen(field->text);
        length -= length > 0;
        while (length && is_continuation_byte(field->text[length]))
            length--;
        field->text[length] = 0;
    } else {
        return false;
    }
    return true;
}

void tw_text_field_draw(const tw_text_field *field, tw_canvas *canvas, tw_rect rect, const char *placeholder,
                        bool has_caret)
{
    tw_text_style style = {.size = 15, .colour = *field->text ? TW_WHITE : tw_fade_colour(TW_GREY, 0.7f)};
    float x = rect.x + 10, y = rect.y + (rect.height - style.size * TW_LINE_HEIGHT) / 2;
    char text[sizeof field->text + 32];
    const char *scheme = strstr(field->text, "://"), *visible = text;
    const char *secret = field->is_invite ? strchr(scheme ? scheme + 3 : field->text, '/') : nullptr;
    snprintf(text, sizeof text, "%.*s%s", secret ? (int)(secret + 1 - field->text) : (int)sizeof field->text,
             field->text, secret && secret[1] ? "••••••" : "");
    while (is_continuation_byte(*visible) ||
           (*visible && tw_canvas_measure_text(canvas, style, visible) > rect.width - 22))
        visible++;
    tw_canvas_draw_rect(canvas, rect, 6, (tw_colour){0, 8, 14, 170});
    float width = tw_canvas_draw_text(canvas, x, y, style, *field->text ? visible : placeholder);
    if (has_caret)
        tw_canvas_draw_rect(canvas, (tw_rect){*field->text ? x + width + 1 : x - 3, y + 1, 2, style.size + 3}, 0,
                            TW_ACCENT);
}

void tw_menu_add_item(tw_menu *menu, tw_menu_item item)
{
    if (menu->item_count < TW_MAX_MENU_ITEMS)
        menu->items[menu->item_count++] = item;
}

void tw_menu_select_item(tw_menu *menu, int id)
{
    for (int i = 0; i < menu->item_count; i++)
        if (menu->items[i].id == id)
            menu->selected_index = i;
}

static bool select_item_at(tw_menu *menu, float x, float y)
{
    for (int i = 0; i < menu->item_count; i++) {
        tw_rect rect = menu->items[i].rect;
        if (x >= rect.x && x < rect.x + rect.width && y >= rect.y && y < rect.y + rect.height) {
            menu->selected_index = i;
            return true;
        }
    }
    return false;
}

static SDL_Keycode get_navigation_key(const SDL_Event *event)
{
    if (event->type == SDL_KEYDOWN)
        return event->key.keysym.sym == SDLK_KP_ENTER ? SDLK_RETURN : event->key.keysym.sym;
    if (event->type != SDL_CONTROLLERBUTTONDOWN)
        return SDLK_UNKNOWN;
    return event->cbutton.button == SDL_CONTROLLER_BUTTON_DPAD_UP     ? SDLK_UP
           : event->cbutton.button == SDL_CONTROLLER_BUTTON_DPAD_DOWN ? SDLK_DOWN
           : event->cbutton.button == SDL_CONTROLLER_BUTTON_A         ? SDLK_RETURN
                                                                      : SDLK_UNKNOWN;
}

int tw_menu_handle_event(tw_menu *menu, const SDL_Event *event, float mouse_scale)
{
    if (!menu->item_count)
        return TW_NO_MENU_ITEM;
    menu->selected_index %= menu->item_count;
    tw_menu_item *item = &menu->items[menu->selected_index];
    if (item->field && tw_text_field_handle_event(item->field, event))
        return TW_NO_MENU_ITEM;
    if (event->type == SDL_MOUSEMOTION && !item->field) // mouse motion must not take the focus from a text field
        select_item_at(menu, (float)event->motion.x * mouse_scale, (float)event->motion.y * mouse_scale);
    if (event->type == SDL_MOUSEBUTTONDOWN && event->button.button == SDL_BUTTON_LEFT &&
        select_item_at(menu, (float)event->button.x * mouse_scale, (float)event->button.y * mouse_scale))
        return menu->items[menu->selected_index].field ? TW_NO_MENU_ITEM : menu->items[menu->selected_index].id;
    SDL_Keycode key = get_navigation_key(event);
    if (key == SDLK_UP || key == SDLK_DOWN || key == SDLK_TAB)
        menu->selected_index = (menu->selected_index + (key == SDLK_UP ? menu->item_count - 1 : 1)) % menu->item_count;
    return key == SDLK_RETURN ? item->id : TW_NO_MENU_ITEM;
}

static void draw_item(const tw_menu_item *item, tw_canvas *canvas, bool is_selected)
{
    const float label_width = 150;
    tw_rect rect = item->rect;
    if (is_selected)
        tw_canvas_draw_rect(canvas, rect, 7, TW_SELECTION_BACKGROUND);
    tw_text_style label = {.size = 17, .colour = is_selected ? TW_ACCENT : TW_WHITE, .is_bold = true};
    float y = rect.y + (rect.height - label.size * TW_LINE_HEIGHT) / 2;
    tw_canvas_draw_text(canvas, rect.x + 14, y, label, item->label);
    tw_rect detail_rect = {rect.x + label_width, rect.y + 3, rect.width - label_width - 4, rect.height - 6};
    if (item->field)
        tw_text_field_draw(item->field, canvas, detail_rect, item->detail, is_selected);
    else if (item->detail)
        tw_canvas_draw_text(canvas, detail_rect.x + 10, y + 2.5f,
                            (tw_text_style){14, TW_GREY, .max_width = detail_rect.width - 14}, item->detail);
}

void tw_menu_draw(tw_menu *menu, tw_canvas *canvas)
{
    const float width = 680, margin = 22, heading_height = 84;
    float centre_x = canvas->width / 2;
    tw_text_style message_style = {15, TW_ERROR_COLOUR, .align = 0.5f, .max_width = width - 2 * margin};
    float message_height = *menu->message ? tw_canvas_measure_paragraph(canvas, message_style, menu->message) + 10 : 0;
    float fixed_height = heading_height + message_height + 2 * margin;
    float row_height = fminf(38, (canvas->height - 16 - fixed_height) / (float)menu->item_count);
    float y = tw_canvas_draw_centred_panel(canvas, width, fixed_height + row_height * (float)menu->item_count, 16).y;
    tw_canvas_draw_text(canvas, centre_x, y + 12, (tw_text_style){38, TW_WHITE, true, .align = 0.5f}, menu->title);
    tw_canvas_draw_text(canvas, centre_x, y + 66,
                        (tw_text_style){15, TW_GREY, .align = 0.5f, .max_width = message_style.max_width},
                        menu->subtitle);
    y += margin + heading_height;
    tw_canvas_draw_paragraph(canvas, centre_x, y - 4, message_style, menu->message);
    for (int i = 0; i < menu->item_count; i++) {
        menu->items[i].rect = (tw_rect){centre_x - width / 2 + margin, y + message_height + row_height * (float)i,
                                        width - 2 * margin, row_height};
        draw_item(&menu->items[i], canvas, i == menu->selected_index % menu->item_count);
    }
}
