#include "bots/html_report.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "core/assert.h"
#include "core/embedded.h"

extern const tw_embedded_file tw_report_templates[];

// A plot's frame in SVG units, as in the template.
constexpr double PLOT_WIDTH = 304;
constexpr double PLOT_HEIGHT = 116;
constexpr int PLAYERS = -1; // instead of a tw_measure

typedef struct template_scope {
    const json_t *value;
    const struct template_scope *parent;
} template_scope;

static void write_value(FILE *out, const json_t *value)
{
    double number = json_number_value(value);
    if (json_is_number(value))
        fprintf(out, "%.*f", json_is_integer(value) || number >= 1000 ? 0 : 2, number);
    else if (!json_is_string(value))
        fputs(json_is_true(value) ? "yes" : json_is_false(value) ? "no" : "&ndash;", out);
    for (const char *text = json_string_value(value); text && *text; text++)
        fprintf(out, strchr("<>&'\"", *text) ? "&#%d;" : "%c", *text);
}

static const json_t *find_value(const template_scope *scope, const char *name)
{
    const json_t *value = strcmp(name, ".") == 0 ? scope->value : json_object_get(scope->value, name);
    return value || !scope->parent ? value : find_value(scope->parent, name);
}

// The subset of Mustache that the template uses: {{name}}, {{#section}} and {{^inverted_section}}.
static void render_template(FILE *out, const char *text, const char *end, const template_scope *scope)
{
    for (const char *tag; (tag = strstr(text, "{{")) && tag < end;) {
        fwrite(text, 1, (size_t)(tag - text), out);
        text = strstr(tag, "}}") + 2;
        bool is_section = tag[2] == '#' || tag[2] == '^';
        char name[32], end_tag[40];
        sscanf(tag + 2 + is_section, "%31[^}]", name);
        const json_t *value = find_value(scope, name);
        if (!is_section) {
            write_value(out, value);
            continue;
        }
        snprintf(end_tag, sizeof end_tag, "{{/%s}}", name);
        const char *section_end = strstr(text, end_tag);
        TW_ASSERT(section_end);
        size_t count = json_is_array(value) ? json_array_size(value) : value && !json_is_false(value);
        for (size_t i = 0; i < (tag[2] == '#' ? count : !count); i++)
            render_template(out, text, section_end,
                            &(template_scope){json_is_array(value) ? json_array_get(value, i) : value, scope});
        text = section_end + strlen(end_tag);
    }
    fwrite(text, 1, (size_t)(end - text), out);
}

// The smallest of 1, 2 and 5 times a power of ten that covers `span` in four steps.
static double get_tick_step(double span)
{
    double min_step = fmax(span, 1) / 4, power = pow(10, floor(log10(min_step)));
    return power * (min_step <= power ? 1 : min_step <= 2 * power ? 2 : min_step <= 5 * power ? 5 : 10);
}

static json_t *build_ticks(double step, double span, double origin, double length)
{
    json_t *ticks = json_array();
    for (int i = 0; i * step <= span; i++)
        json_array_append_new(
            ticks, json_pack("{sfso}", "at", origin + length * i * step / span, "label", json_sprintf("%g", i * step)));
    return ticks;
}

static double get_value(const tw_timeline_point *point, int measure, bool is_tail)
{
    return measure == PLAYERS ? point->players : is_tail ? point->tail[measure] : point->median[measure];
}

typedef struct {
    double start, duration, max_value;
} plot_scale;

static json_t *build_path(const tw_statistics *statistics, plot_scale scale, int measure, bool is_tail)
{
    tw_bytes path = {};
    int gap = 2; // consecutive missing points. A single one is a sample that fell into the next interval
    TW_EACH (point, statistics->timeline) {
        double value = get_value(point, measure, is_tail);
        if (!isnan(value))
            tw_bytes_append_format(&path, gap > 1 ? "M%.1f %.1fh0" : "L%.1f %.1f",
                                   PLOT_WIDTH * (point->time - scale.start) / scale.duration,
                                   PLOT_HEIGHT * (1 - value / scale.max_value));
        gap = isnan(value) ? gap + 1 : 0;
    }
    json_t *text = json_string(path.count ? (char *)path.items : "");
    free(path.items);
    return text;
}

static json_t *describe_measure(int measure)
{
    const tw_measure_name *name = &tw_measure_names[measure];
    return json_pack("{ssssss}", "title", name->title, "unit", name->unit, "tail_name",
                     name->is_low_bad ? "p1" : "p99");
}

static json_t *build_plot(const tw_statistics *statistics, int measure)
{
    double start = INFINITY, end = 0, max_value = 0;
    TW_EACH (point, statistics->timeline) {
        start = fmin(start, point->time - 1);
        end = fmax(end, point->time);
        max_value = fmax(max_value, fmax(get_value(point, measure, false), get_value(point, measure, true)));
    }
    double step = get_tick_step(max_value);
    plot_scale scale = {start, fmax(end - start, 1), step * fmax(ceil(max_value / step), 1)};
    return json_pack("{so*sosososo}", "measure", measure == PLAYERS ? nullptr : describe_measure(measure), "y_ticks",
                     build_ticks(step, scale.max_value, PLOT_HEIGHT, -PLOT_HEIGHT), "x_ticks",
                     build_ticks(get_tick_step(scale.duration), scale.duration, 0, PLOT_WIDTH), "median",
                     build_path(statistics, scale, measure, false), "tail",
                     build_path(statistics, scale, measure, true));
}

// Adds the members of `object` as a row of the last table, or of a new one if `title` is set. Takes over `measure`.
static void add_row(json_t *tables, const char *title, json_t *measure, json_t *object)
{
    json_t *headings = measure ? json_pack("[s]", "") : json_array(), *cells = json_array(), *cell;
    const char *key;
    json_object_foreach (object, key, cell) {
        json_array_append_new(headings, json_string(key));
        json_array_append(cells, cell);
    }
    if (title)
        json_array_append_new(tables, json_pack("{sssOs[]}", "title", title, "headings", headings, "rows"));
    json_array_append_new(json_object_get(json_array_get(tables, json_array_size(tables) - 1), "rows"),
                          json_pack("{so*so}", "measure", measure, "cells", cells));
    json_decref(headings);
}

// `rows` is an array of objects with the same keys, or one object.
static void add_table(json_t *tables, const char *title, json_t *rows)
{
    for (size_t i = 0; i < json_array_size(rows); i++)
        add_row(tables, i == 0 ? title : nullptr, nullptr, json_array_get(rows, i));
    if (json_object_size(rows) > 0)
        add_row(tables, title, nullptr, rows);
}

bool tw_write_html_report(const char *path, const tw_statistics *statistics, json_t *report, tw_error *error)
{
    FILE *out = fopen(path, "we");
    if (!out)
        return tw_fail(error, "cannot write %s: %s", path, strerror(errno));
    json_t *plots = json_array(), *tables = json_array();
    for (int measure = PLAYERS; statistics->timeline.count > 0 && measure < TW_MEASURE_COUNT; measure++)
        json_array_append_new(plots, build_plot(statistics, measure));
    for (int measure = 0; measure < TW_MEASURE_COUNT; measure++)
        add_row(tables, measure == 0 ? "Percentiles" : nullptr, describe_measure(measure),
                json_object_get(report, tw_measure_names[measure].key));
    add_table(tables, "Thresholds", json_object_get(report, "thresholds"));
    add_table(tables, "Steps", json_object_get(report, "steps"));
    add_table(tables, "Drops by reason", json_object_get(report, "drops_by_reason"));
    add_table(tables, "Refusals by reason", json_object_get(report, "refusals_by_reason"));
    json_t *model = json_pack("{sbsoso}", "has_plots", json_array_size(plots) > 0, "plots", plots, "tables", tables);
    const tw_embedded_file *template = tw_embedded_find(tw_report_templates, "report.html");
    render_template(out, template->data, template->data + template->size,
                    &(template_scope){model, &(template_scope){report, nullptr}});
    json_decref(model);
    bool is_written = !ferror(out);
    return (fclose(out) == 0 && is_written) || tw_fail(error, "cannot write %s: %s", path, strerror(errno));
}
