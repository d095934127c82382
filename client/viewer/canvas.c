#include "viewer/canvas.h"

#include <SDL.h>
#include <fontconfig/fontconfig.h>
#include <stb_truetype.h>

#include "core/math.h"

constexpr uint32_t ELLIPSIS = 0x2026;
constexpr uint32_t REPLACEMENT = 0xfffd;
constexpr int ATLAS_SIZE = 2048; // pixels, as is the next
constexpr int MAX_GLYPH_SIZE = 255;
constexpr int SLOT_COUNT = 8192;
constexpr int MAX_FACES = 24;

// In pixels.
typedef struct {
    int x, y, width, height; // in the atlas
    int left, top;           // offset from the pen position on the baseline; y is down
    float advance;
} tw_glyph;

typedef struct {
    const FcPattern *pattern;
    unsigned char *file; // null if the face is unusable
    stbtt_fontinfo info;
} face;

// The installed fonts, and a cache of the glyphs that have been rasterized into the atlas.
struct tw_fonts {
    FcConfig *config;         // private, because window decorations may be using the default one
    FcFontSet *candidates[2]; // regular and bold, best first
    face faces[MAX_FACES];
    int face_count;

    int pen_x, pen_y, row_height, glyph_count;
    struct {
        uint32_t key; // 0 for a free slot
        tw_glyph glyph;
    } slots[SLOT_COUNT];
};

static FcFontSet *sort_fonts(FcConfig *config, const char *name)
{
    FcPattern *pattern = FcNameParse((const FcChar8 *)name);
    FcConfigSubstitute(config, pattern, FcMatchPattern);
    FcDefaultSubstitute(pattern);
    FcFontSet *fonts = FcFontSort(config, pattern, FcTrue, nullptr, &(FcResult){});
    FcPatternDestroy(pattern);
    return fonts ? fonts : FcFontSetCreate();
}

static const stbtt_fontinfo *load_face(tw_fonts *fonts, const FcPattern *pattern)
{
    for (int i = 0; i < fonts->face_count; i++)
        if (fonts->faces[i].pattern == pattern)
            return fonts->faces[i].file ? &fonts->faces[i].info : nullptr;
    FcChar8 *path;
    int index = 0;
    if (fonts->face_count == MAX_FACES || FcPatternGetString(pattern, FC_FILE, 0, &path) != FcResultMatch)
        return nullptr;
    FcPatternGetInteger(pattern, FC_INDEX, 0, &index);
    face *loaded = &fonts->faces[fonts->face_count++];
    *loaded = (face){.pattern = pattern, .file = SDL_LoadFile((const char *)path, nullptr)};
    int offset = loaded->file ? stbtt_GetFontOffsetForIndex(loaded->file, index & 0xffff) : -1;
    if (offset >= 0 && stbtt_InitFont(&loaded->info, loaded->file, offset))
        return &loaded->info;
    SDL_free(loaded->file);
    loaded->file = nullptr;
    return nullptr;
}

static const stbtt_fontinfo *find_face(tw_fonts *fonts, uint32_t code_point, bool is_bold)
{
    const FcFontSet *candidates = fonts->candidates[is_bold];
    for (int i = 0; i < candidates->nfont; i++) {
        FcCharSet *characters;
        if (FcPatternGetCharSet(candidates->fonts[i], FC_CHARSET, 0, &characters) != FcResultMatch ||
            !FcCharSetHasChar(characters, code_point))
            continue;
        const stbtt_fontinfo *found = load_face(fonts, candidates->fonts[i]);
        if (found)
            return found;
    }
    // The default face draws its missing-glyph box.
    return code_point == 'a' ? nullptr : find_face(fonts, 'a', is_bold);
}

static bool pack_glyph(tw_fonts *fonts, tw_glyph *glyph)
{
    if (fonts->pen_x + glyph->width > ATLAS_SIZE) {
        fonts->pen_y += fonts->row_height;
        fonts->pen_x = fonts->row_height = 0;
    }
    if (glyph->width > ATLAS_SIZE || fonts->pen_y + glyph->height > ATLAS_SIZE)
        return false;
    glyph->x = fonts->pen_x;
    glyph->y = fonts->pen_y;
    fonts->pen_x += glyph->width;
    fonts->row_height = TW_MAX(fonts->row_height, glyph->height);
    return true;
}

static tw_glyph rasterize_glyph(tw_canvas *canvas, uint32_t code_point, int size, bool is_bold)
{
    const stbtt_fontinfo *font = find_face(canvas->fonts, code_point, is_bold);
    float scale = stbtt_ScaleForMappingEmToPixels(font, (float)size);
    int advance;
    stbtt_GetCodepointHMetrics(font, (int)code_point, &advance, nullptr);
    tw_glyph glyph = {.advance = (float)advance * scale};
    unsigned char *pixels = stbtt_GetCodepointBitmap(font, scale, scale, (int)code_point, &glyph.width, &glyph.height,
                                                     &glyph.left, &glyph.top);
    if (pixels && pack_glyph(canvas->fonts, &glyph)) {
        glBindTexture(GL_TEXTURE_2D, canvas->glyph_atlas);
        glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
        glTexSubImage2D(GL_TEXTURE_2D, 0, glyph.x, glyph.y, glyph.width, glyph.height, GL_RED, GL_UNSIGNED_BYTE,
                        pixels);
        glPixelStorei(GL_UNPACK_ALIGNMENT, 4);
    } else {
        glyph.width = glyph.height = 0;
    }
    stbtt_FreeBitmap(pixels, nullptr);
    return glyph;
}

static tw_glyph get_glyph(tw_canvas *canvas, tw_text_style style, uint32_t code_point)
{
    tw_fonts *fonts = canvas->fonts;
    int size = (int)tw_clamp(rintf(style.size * canvas->scale), 1, MAX_GLYPH_SIZE); // pixels per em
    uint32_t key = code_point << 9 | (uint32_t)size << 1 | style.is_bold, slot = (key * 2654435761u >> 16) % SLOT_COUNT;
    while (fonts->slots[slot].key && fonts->slots[slot].key != key)
        slot = (slot + 1) % SLOT_COUNT;
    if (!fonts->slots[slot].key && fonts->glyph_count < SLOT_COUNT * 3 / 4) {
        fonts->slots[slot].key = key;
        fonts->slots[slot].glyph = rasterize_glyph(canvas, code_point, size, style.is_bold);
        fonts->glyph_count++;
    }
    return fonts->slots[slot].glyph;
}

bool tw_canvas_create(tw_canvas *canvas, tw_error *error)
{
    tw_fonts *fonts = canvas->fonts = TW_NEW(tw_fonts, 1);
    fonts->config = FcInitLoadConfigAndFonts();
    fonts->candidates[0] = sort_fonts(fonts->config, "DejaVu Sans,sans-serif");
    fonts->candidates[1] = sort_fonts(fonts->config, "DejaVu Sans,sans-serif:bold");
    if (!find_face(fonts, 'a', false) || !find_face(fonts, 'a', true))
        return tw_fail(error, "the viewer found no font: install fonts-dejavu-core");
    canvas->glyph_atlas = tw_gl_create_texture(
        (tw_gl_texture_desc){.format = GL_R8, .width = ATLAS_SIZE, .height = ATLAS_SIZE, .is_unfiltered = true});
    canvas->program = tw_gl_create_program("hud.vert", "hud.frag", nullptr, error);
    glGenVertexArrays(1, &canvas->vertex_array);
    glGenBuffers(1, &canvas->buffer);
    glBindVertexArray(canvas->vertex_array);
    tw_gl_set_attributes(canvas->buffer, sizeof(tw_canvas_vertex), false, 0,
                         (tw_gl_attribute[]){{4, GL_FLOAT, offsetof(tw_canvas_vertex, x)},
                                             {3, GL_FLOAT, offsetof(tw_canvas_vertex, half_width)},
                                             {4, GL_UNSIGNED_BYTE, offsetof(tw_canvas_vertex, colour)},
                                             {}});
    return canvas->program;
}

void tw_canvas_destroy(tw_canvas *canvas)
{
    tw_fonts *fonts = canvas->fonts;
    if (!fonts)
        return;
    for (int i = 0; i < fonts->face_count; i++)
        SDL_free(fonts->faces[i].file);
    FcFontSetDestroy(fonts->candidates[0]);
    FcFontSetDestroy(fonts->candidates[1]);
    if (fonts->config)
        FcConfigDestroy(fonts->config);
    free(fonts);
    glDeleteTextures(1, &canvas->glyph_atlas);
    glDeleteProgram(canvas->program);
    glDeleteVertexArrays(1, &canvas->vertex_array);
    glDeleteBuffers(1, &canvas->buffer);
    free(canvas->vertices.items);
}

void tw_canvas_begin_frame(tw_canvas *canvas, int pixel_width, int pixel_height)
{
    // The canvas is at least 800 x 500 units. A small framebuffer loses space before it loses legibility.
    float width = (float)pixel_width, height = (float)pixel_height;
    canvas->scale = fminf(fmaxf(height / 800, 1), fminf(width / 800, height / 500));
    canvas->width = width / canvas->scale;
    canvas->height = height / canvas->scale;
    canvas->vertices.count = 0;
    tw_fonts *fonts = canvas->fonts;
    if (fonts->glyph_count > SLOT_COUNT / 2 || fonts->pen_y > ATLAS_SIZE * 3 / 4) { // nearly full: evict all glyphs
        memset(fonts->slots, 0, sizeof fonts->slots);
        fonts->pen_x = fonts->pen_y = fonts->row_height = fonts->glyph_count = 0;
    }
}

void tw_canvas_end_frame(tw_canvas *canvas)
{
    if (!canvas->vertices.count)
        return;
    glUseProgram(canvas->program);
    glUniform2f(0, canvas->width * canvas->scale, canvas->height * canvas->scale);
    tw_gl_bind_texture(0, canvas->glyph_atlas);
    glBindVertexArray(canvas->vertex_array);
    tw_gl_stream_buffer(GL_ARRAY_BUFFER, canvas->buffer, canvas->vertices.items,
                        canvas->vertices.count * sizeof(tw_canvas_vertex));
    glEnable(GL_BLEND);
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
    glDrawArrays(GL_TRIANGLES, 0, (GLsizei)canvas->vertices.count);
    glDisable(GL_BLEND);
}

// In pixels.
static void add_quad(tw_canvas *canvas, tw_canvas_vertex top_left, float width, float height)
{
    static const float corners[6][2] = {{0, 0}, {0, 1}, {1, 0}, {1, 0}, {0, 1}, {1, 1}};
    for (int i = 0; i < 6; i++) {
        tw_canvas_vertex corner = top_left;
        corner.x += corners[i][0] * width;
        corner.u += corners[i][0] * width;
        corner.y += corners[i][1] * height;
        corner.v += corners[i][1] * height;
        TW_PUSH(canvas->vertices, corner);
    }
}

void tw_canvas_draw_rect(tw_canvas *canvas, tw_rect rect, float corner_radius, tw_colour colour)
{
    float x = rintf(rect.x * canvas->scale), width = rintf((rect.x + rect.width) * canvas->scale) - x;
    float y = rintf(rect.y * canvas->scale), height = rintf((rect.y + rect.height) * canvas->scale) - y;
    if (width <= 0 || height <= 0)
        return;
    corner_radius = fminf(corner_radius * canvas->scale, fminf(width, height) / 2);
    add_quad(canvas, (tw_canvas_vertex){x, y, -width / 2, -height / 2, width / 2, height / 2, corner_radius, colour},
             width, height);
}

tw_rect tw_canvas_draw_centred_panel(tw_canvas *canvas, float width, float height, float corner_radius)
{
    tw_rect panel = {(canvas->width - width) / 2, (canvas->height - height) / 2, width, height};
    tw_canvas_draw_rect(canvas, panel, corner_radius, TW_PANEL_BACKGROUND);
    return panel;
}

static tw_glyph consume_glyph(tw_canvas *canvas, tw_text_style style, const char **text)
{
    FcChar32 code_point;
    int length = FcUtf8ToUcs4((const FcChar8 *)*text, &code_point, (int)strnlen(*text, 4));
    *text += TW_MAX(length, 1);
    return get_glyph(canvas, style, length > 0 ? code_point : REPLACEMENT);
}

typedef struct {
    const char *begin, *end;
    float width; // in pixels
} text_line;

// The longest prefix that fits in `max_pixels`, and at least one character.
static text_line fit_line(tw_canvas *canvas, tw_text_style style, const char *text, float max_pixels,
                          bool breaks_at_spaces)
{
    text_line fitted = {text, text, 0}, last_word = fitted;
    while (*text && *text != '\n') {
        if (*text == ' ')
            last_word = fitted;
        float width = fitted.width + consume_glyph(canvas, style, &text).advance;
        if (width > max_pixels && fitted.end != fitted.begin)
            return breaks_at_spaces && last_word.end != last_word.begin ? last_word : fitted;
        fitted.end = text;
        fitted.width = width;
    }
    return fitted;
}

static float get_max_pixels(const tw_canvas *canvas, tw_text_style style)
{
    return style.max_width > 0 ? style.max_width * canvas->scale : INFINITY;
}

// The drop shadow keeps text legible on foam and sky.
static void draw_line(tw_canvas *canvas, float x, float y, tw_text_style style, text_line line)
{
    float baseline = rintf((y + style.size * 1.02f) * canvas->scale),
          shadow_offset = fmaxf(rintf(style.size * canvas->scale / 20), 1);
    for (int is_shadow = 1; is_shadow >= 0; is_shadow--) {
        tw_colour colour = is_shadow ? (tw_colour){0, 8, 16, (uint8_t)(style.colour.alpha * 2 / 3)} : style.colour;
        float offset = is_shadow ? shadow_offset : 0, pen = x * canvas->scale - style.align * line.width + offset;
        for (const char *text = line.begin; text < line.end;) {
            tw_glyph glyph = consume_glyph(canvas, style, &text);
            if (glyph.width)
                add_quad(canvas,
                         (tw_canvas_vertex){rintf(pen) + (float)glyph.left, baseline + offset + (float)glyph.top,
                                            (float)glyph.x, (float)glyph.y, -1, -1, -1, colour},
                         (float)glyph.width, (float)glyph.height);
            pen += glyph.advance;
        }
    }
}

float tw_canvas_measure_text(tw_canvas *canvas, tw_text_style style, const char *text)
{
    return fit_line(canvas, style, text, get_max_pixels(canvas, style), false).width / canvas->scale;
}

float tw_canvas_draw_text(tw_canvas *canvas, float x, float y, tw_text_style style, const char *text)
{
    text_line line = fit_line(canvas, style, text, get_max_pixels(canvas, style), false);
    char truncated[512];
    if (*line.end) {
        line = fit_line(canvas, style, text, get_max_pixels(canvas, style) - get_glyph(canvas, style, ELLIPSIS).advance,
                        false);
        snprintf(truncated, sizeof truncated, "%.*s…", (int)(line.end - text), text);
        line = fit_line(canvas, style, truncated, INFINITY, false);
    }
    draw_line(canvas, x, y, style, line);
    return line.width / canvas->scale;
}

// Returns the paragraph's size. Draws it only if `is_drawn`.
static tw_rect lay_out_paragraph(tw_canvas *canvas, float x, float y, tw_text_style style, const char *text,
                                 bool is_drawn)
{
    tw_rect extent = {};
    while (*text) {
        text_line next = fit_line(canvas, style, text, get_max_pixels(canvas, style), true);
        if (is_drawn)
            draw_line(canvas, x, y + extent.height, style, next);
        extent.width = fmaxf(extent.width, next.width / canvas->scale);
        extent.height += style.size * TW_LINE_HEIGHT;
        text = next.end + (*next.end == ' ' || *next.end == '\n');
    }
    return extent;
}

float tw_canvas_draw_paragraph(tw_canvas *canvas, float x, float y, tw_text_style style, const char *text)
{
    return lay_out_paragraph(canvas, x, y, style, text, true).height;
}

float tw_canvas_measure_paragraph(tw_canvas *canvas, tw_text_style style, const char *text)
{
    return lay_out_paragraph(canvas, 0, 0, style, text, false).height;
}

float tw_canvas_draw_label(tw_canvas *canvas, float x, float y, tw_text_style style, tw_colour background,
                           const char *text)
{
    tw_rect rect = lay_out_paragraph(canvas, 0, 0, style, text, false);
    if (rect.height == 0)
        return 0;
    float padding_x = style.size * 0.6f, padding_y = style.size * 0.25f;
    rect = (tw_rect){x - style.align * (rect.width + 2 * padding_x), y, rect.width + 2 * padding_x,
                     rect.height + 2 * padding_y};
    tw_canvas_draw_rect(canvas, rect, style.size * 0.4f, background);
    tw_canvas_draw_paragraph(canvas, x + padding_x * (1 - 2 * style.align), y + padding_y, style, text);
    return rect.height;
}
