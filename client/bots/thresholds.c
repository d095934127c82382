#include "bots/thresholds.h"

#include "bots/json_report.h"
#include "cli/flags.h"

#include <stdio.h>
#include <string.h>

static json_t *get_figure(const tw_threshold *threshold, const json_t *report)
{
    json_t *figure = json_object_get(report, threshold->name);
    return threshold->member[0] ? json_object_get(figure, threshold->member) : figure;
}

static bool check_figure(const tw_threshold *threshold, tw_error *error)
{
    tw_statistics *empty = tw_statistics_create();
    json_t *report = tw_statistics_to_report(empty);
    const json_t *figure = get_figure(threshold, report);
    bool is_figure = json_is_number(figure) || json_is_null(figure);
    bool has_percentiles = json_object_get(json_object_get(report, threshold->name), "p99") != nullptr;
    json_decref(report);
    tw_statistics_destroy(empty);
    if (is_figure)
        return true;
    if (has_percentiles)
        return tw_fail(error, "%s needs one of .mean, .p1, .p50, .p95, .p99 and .max", threshold->name);
    return tw_fail(error, "the report has no figure \"%s%s%s\": use its names, such as tick_ms.p99 or reconnections",
                   threshold->name, threshold->member[0] ? "." : "", threshold->member);
}

static bool parse_threshold(const char *text, tw_threshold *threshold, tw_error *error)
{
    char path[48], number[32], extra;
    *threshold = (tw_threshold){};
    if (sscanf(text, " %47[a-z0-9_.] %2[<>=] %31s %c", path, threshold->comparison, number, &extra) != 3 ||
        (threshold->comparison[1] != '\0' && threshold->comparison[1] != '='))
        return tw_fail(error, "write a figure, one of < <= = >= >, and a number, in quotes: 'tick_ms.p99<16.7'");
    const char *dot = strchr(path, '.');
    snprintf(threshold->name, sizeof threshold->name, "%.*s", (int)strcspn(path, "."), path);
    snprintf(threshold->member, sizeof threshold->member, "%.7s", dot ? dot + 1 : "");
    return check_figure(threshold, error) && tw_parse_number(number, 0, 1e15, &threshold->limit, error);
}

bool tw_thresholds_parse(const char *text, tw_thresholds *thresholds, tw_error *error)
{
    for (;;) {
        char one[128];
        size_t length = strcspn(text, ",");
        if (thresholds->count == TW_MAX_THRESHOLDS || length >= sizeof one)
            return tw_fail(error, "give at most %d thresholds, with commas between", TW_MAX_THRESHOLDS);
        snprintf(one, sizeof one, "%.*s", (int)length, text);
        if (!parse_threshold(one, &thresholds->items[thresholds->count], error))
            return false;
        thresholds->count++;
        if (text[length] == '\0')
            return true;
        text += length + 1;
    }
}

static bool needs_witness(const tw_threshold *threshold)
{
    return strncmp(threshold->name, "witness_", strlen("witness_")) == 0;
}

bool tw_thresholds_need_witness(const tw_thresholds *thresholds)
{
    for (int i = 0; i < thresholds->count; i++)
        if (needs_witness(&thresholds->items[i]))
            return true;
    return false;
}

static bool is_satisfied(const tw_threshold *threshold, const json_t *figure)
{
    double value = json_number_value(figure);
    int relation = value < threshold->limit ? '<' : value > threshold->limit ? '>' : '=';
    return json_is_number(figure) && strchr(threshold->comparison, relation);
}

const char *tw_thresholds_evaluate(const tw_thresholds *thresholds, json_t *report)
{
    if (thresholds->count == 0)
        return nullptr;
    const char *first_failed = nullptr;
    json_t *results = json_array();
    bool is_witnessed = json_integer_value(json_object_get(report, tw_total_names[TW_TOTAL_WITNESS_CHECKS])) > 0;
    for (const tw_threshold *one = thresholds->items; one < thresholds->items + thresholds->count; one++) {
        json_t *figure = needs_witness(one) && !is_witnessed ? json_null() : get_figure(one, report);
        json_t *text =
            json_sprintf("%s%s%s%s%g", one->name, one->member[0] ? "." : "", one->member, one->comparison, one->limit);
        bool is_held = is_satisfied(one, figure);
        json_array_append_new(results, json_pack("{sosOsb}", "require", text, "value", figure, "held", is_held));
        if (!is_held && !first_failed)
            first_failed = json_string_value(text);
    }
    json_object_set_new(report, "thresholds", results);
    return first_failed;
}
