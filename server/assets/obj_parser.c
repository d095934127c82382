#include "assets/obj_parser.h"

#include <float.h>
#include <string.h>

#include "assets/asset_file.h"
#include "core/assert.h"
#include "scene/names.h"
#include "scene/scene.h"

static const char WHITESPACE[] = " \t\x1a"; // with DOS's end-of-file character

typedef struct {
    tw_obj_model *model;
    uint32_t line_number, triangle_count, material;
    long long max_vertex; // the highest that a face names, from 1. It may be defined after the face
    uint32_t max_vertex_line_number;
    tw_error *error;
} obj_parser;

// Terminates the next line and advances past it. A backslash continues a line, unless the line is a comment.
static char *read_line(char **cursor, uint32_t *line_number)
{
    char *line = *cursor;
    bool is_comment = line[strspn(line, WHITESPACE)] == '#';
    for (;;) {
        char *end = *cursor + strcspn(*cursor, "\r\n");
        bool is_continued = end > *cursor && end[-1] == '\\' && !is_comment;
        *cursor = end + (end[0] == '\r' && end[1] == '\n' ? 2 : end[0] != 0);
        ++*line_number;
        if (!is_continued) {
            *end = 0;
            return line;
        }
        memset(end - 1, ' ', (size_t)(*cursor - end) + 1);
    }
}

// Terminates the next token and advances past it. Returns "" at the end of the line, or at a comment.
static char *read_token(char **cursor)
{
    char *token = *cursor + strspn(*cursor, WHITESPACE);
    if (*token == '#')
        *token = 0;
    *cursor = token + strcspn(token, WHITESPACE);
    if (**cursor)
        *(*cursor)++ = 0;
    return token;
}

// A name is the rest of the line. It may contain spaces, and a # that no space follows, as in "Material #25".
static char *read_name(char *cursor)
{
    char *name = cursor + strspn(cursor, WHITESPACE), *comment = strstr(name, " # ");
    size_t length = comment ? (size_t)(comment - name) : strlen(name);
    while (length && strchr(WHITESPACE, name[length - 1]))
        length--;
    name[length] = 0;
    return name;
}

// Some exporters write their locale's decimal comma.
static bool parse_float(const char *token, float *value)
{
    double number;
    if (!tw_parse_asset_number(token, ".,", &number) || fabs(number) > FLT_MAX)
        return false;
    *value = (float)number;
    return true;
}

static uint32_t intern_material(tw_obj_model *model, const char *name)
{
    uint32_t material = tw_intern(&model->material_names, name, strlen(name));
    if (material == model->material_colours.count)
        TW_PUSH(model->material_colours, TW_BODY_COLOUR);
    return material;
}

static bool parse_vertex(obj_parser *parser, char *cursor)
{
    float coordinates[3];
    for (int i = 0; i < 3; i++) {
        const char *token = read_token(&cursor);
        if (!*token)
            return tw_fail(parser->error, "line %u needs three numbers, with spaces between them", parser->line_number);
        if (!parse_float(token, &coordinates[i]))
            return tw_fail(parser->error, "line %u has %s, which is not a finite number in plain ASCII",
                           parser->line_number, tw_quote_text(token).text);
    }
    TW_PUSH(parser->model->vertices, (tw_vec3){coordinates[0], coordinates[1], coordinates[2]});
    return true;
}

static bool parse_face(obj_parser *parser, char *cursor)
{
    tw_obj_model *model = parser->model;
    tw_obj_face face = {.first = model->indices.count, .material = parser->material};
    for (char *token, *end; *(token = read_token(&cursor)); face.count++) {
        long long vertex = strtoll(token, &end, 10);
        if (vertex < 0) // relative to the newest vertex
            vertex += model->vertices.count + 1;
        if ((*end && *end != '/') || vertex <= 0)
            return tw_fail(parser->error, "line %u has %s, which is not the number of a vertex", parser->line_number,
                           tw_quote_text(token).text);
        if (face.count == TW_MAX_OBJ_FACE_VERTICES)
            return tw_fail(parser->error, "line %u has a face with more than the limit of %u vertices: triangulate it",
                           parser->line_number, TW_MAX_OBJ_FACE_VERTICES);
        if (vertex > parser->max_vertex) {
            parser->max_vertex = vertex;
            parser->max_vertex_line_number = parser->line_number;
        }
        TW_PUSH(model->indices, (uint32_t)(vertex - 1));
    }
    if (face.count < 3)
        return tw_fail(parser->error, "line %u has a face of fewer than three vertices", parser->line_number);
    TW_PUSH(model->faces, face);
    parser->triangle_count += face.count - 2;
    return tw_check_triangle_count(parser->triangle_count, parser->error);
}

static bool add_library(tw_obj_model *model, char *name, tw_error *error)
{
    TW_EACH (library, model->libraries)
        if (strcmp(*library, name) == 0)
            return true;
    TW_PUSH(model->libraries, name);
    return model->libraries.count <= TW_MAX_OBJ_LIBRARIES ||
           tw_fail(error, "it has more than the limit of %u mtllib statements", TW_MAX_OBJ_LIBRARIES);
}

bool tw_obj_parse(tw_obj_model *model, char *text, tw_error *error)
{
    TW_ASSERT(model->faces.count == 0);
    obj_parser parser = {.model = model, .material = intern_material(model, ""), .error = error};
    bool ok = true;
    while (ok && *text) {
        char *cursor = read_line(&text, &parser.line_number);
        const char *keyword = read_token(&cursor);
        if (tw_equals_ignoring_case(keyword, "v"))
            ok = parse_vertex(&parser, cursor);
        else if (tw_equals_ignoring_case(keyword, "f"))
            ok = parse_face(&parser, cursor);
        else if (tw_equals_ignoring_case(keyword, "usemtl"))
            parser.material = intern_material(model, read_name(cursor));
        else if (tw_equals_ignoring_case(keyword, "mtllib"))
            ok = add_library(model, read_name(cursor), error);
    }
    return ok && (parser.max_vertex <= model->vertices.count ||
                  tw_fail(error, "line %u names vertex %lld, but there are only %u", parser.max_vertex_line_number,
                          parser.max_vertex, model->vertices.count));
}

// "Kd r g b", or "Kd r" for a grey. The spectral and CIE XYZ forms give the body's colour.
static uint32_t parse_diffuse_colour(char *cursor)
{
    uint32_t colour = 0;
    float level = 0;
    for (int i = 0; i < 3; i++) {
        const char *token = read_token(&cursor);
        if ((i == 0 || *token) && !parse_float(token, &level))
            return TW_BODY_COLOUR;
        colour = colour << 8 | (uint32_t)rint(255.0 * tw_clamp(level, 0, 1));
    }
    return colour;
}

void tw_obj_parse_materials(tw_obj_model *model, char *text)
{
    uint32_t material = 0, line_number = 0;
    bool is_used = false;
    while (*text) {
        char *cursor = read_line(&text, &line_number);
        const char *keyword = read_token(&cursor);
        if (tw_equals_ignoring_case(keyword, "newmtl")) {
            const char *name = read_name(cursor);
            is_used = *name && tw_intern_table_find(&model->material_names, name, strlen(name), &material);
        } else if (is_used && tw_equals_ignoring_case(keyword, "Kd")) {
            model->material_colours.items[material] = parse_diffuse_colour(cursor);
        }
    }
}

void tw_obj_triangulate(const tw_obj_model *model, tw_surface *triangles)
{
    tw_point *outline TW_AUTO_FREE = TW_NEW(tw_point, TW_MAX_OBJ_FACE_VERTICES);
    TW_EACH (face, model->faces) {
        // Clipping starts at the second vertex, which cuts a convex quad from its first to its third, as exporters do.
        for (uint32_t i = 0; i < face->count; i++) {
            uint32_t vertex = model->indices.items[face->first + (i + 1) % face->count];
            TW_ASSERT(vertex < model->vertices.count);
            outline[i] = tw_vec3_to_point(model->vertices.items[vertex]);
        }
        tw_surface_add_polygon(triangles, outline, face->count, model->material_colours.items[face->material]);
    }
}

void tw_obj_clear(tw_obj_model *model)
{
    free(model->vertices.items);
    free(model->indices.items);
    free(model->faces.items);
    tw_intern_table_clear(&model->material_names);
    free(model->material_colours.items);
    free(model->libraries.items);
    *model = (tw_obj_model){};
}
