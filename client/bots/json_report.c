#include "bots/json_report.h"

#include "cli/report.h"

#include <math.h>
#include <string.h>

constexpr int DETAIL_FORMAT = 1;
constexpr int MAX_REASONS = 64;

// Small enough that no sum of reports overflows.
static const json_int_t MAX_COUNT = 1LL << 50;
constexpr double MAX_NUMBER = 1e18;

static json_t *encode_percentiles(const tw_histogram *histogram)
{
    static const struct {
        const char *key;
        double share;
    } points[] = {{"p1", 0.01}, {"p50", 0.5}, {"p95", 0.95}, {"p99", 0.99}};
    double scale = histogram->count > 0 ? 1 : NAN;
    json_t *out = json_object();
    json_object_set_new(out, "mean", tw_json_from_rounded(histogram->sum / (double)histogram->count, 2));
    for (size_t i = 0; i < TW_COUNT(points); i++)
        json_object_set_new(out, points[i].key,
                            tw_json_from_rounded(scale * tw_histogram_get_quantile(histogram, points[i].share), 2));
    json_object_set_new(out, "max", tw_json_from_rounded(scale * histogram->max, 2));
    return out;
}

static json_t *encode_reasons(const tw_reason_counts *counts)
{
    json_t *out = json_object();
    TW_EACH (entry, *counts)
        json_object_set_new(out, entry->reason, json_integer((json_int_t)entry->count));
    return out;
}

json_t *tw_statistics_to_report(const tw_statistics *statistics)
{
    json_t *report = json_object();
    for (int i = 0; i < TW_TOTAL_COUNT; i++)
        json_object_set_new(report, tw_total_names[i], json_integer((json_int_t)statistics->totals[i]));
    double scale = statistics->totals[TW_TOTAL_WITNESS_CHECKS] > 0 ? 1000 : NAN;
    json_object_set_new(report, "witness_water_mm", tw_json_from_rounded(scale * statistics->water_error, 3));
    json_object_set_new(report, "witness_body_mm", tw_json_from_rounded(scale * statistics->body_error, 3));
    json_object_set_new(report, "drops_by_reason", encode_reasons(&statistics->drops));
    json_object_set_new(report, "refusals_by_reason", encode_reasons(&statistics->refusals));
    json_object_set_new(report, "seconds", tw_json_from_rounded(statistics->seconds, 1));
    for (int i = 0; i < TW_MEASURE_COUNT; i++)
        json_object_set_new(report, tw_measure_names[i].key, encode_percentiles(&statistics->measures[i]));
    json_object_set_new(report, "bots_kept_up", json_boolean(!statistics->bots_fell_behind));
    return report;
}

static json_t *encode_histogram(const tw_histogram *histogram)
{
    json_t *buckets = json_array();
    for (size_t i = 0; i < TW_COUNT(histogram->buckets); i++)
        if (histogram->buckets[i] > 0)
            json_array_append_new(buckets, json_pack("[II]", (json_int_t)i, (json_int_t)histogram->buckets[i]));
    return json_pack("{sfsfso}", "sum", histogram->sum, "max", histogram->max, "buckets", buckets);
}

static json_t *encode_point(const tw_timeline_point *point)
{
    json_t *out = json_pack("{sosf}", "time", tw_json_from_rounded(point->time, 2), "players", point->players);
    for (int i = 0; i < TW_MEASURE_COUNT; i++)
        if (!isnan(point->median[i]))
            json_object_set_new(
                out, tw_measure_names[i].key,
                json_pack("[oo]", tw_json_from_rounded(point->median[i], 2), tw_json_from_rounded(point->tail[i], 2)));
    return out;
}

void tw_statistics_add_detail(const tw_statistics *statistics, json_t *report)
{
    json_t *histograms = json_object(), *timeline = json_array();
    for (int i = 0; i < TW_MEASURE_COUNT; i++)
        json_object_set_new(histograms, tw_measure_names[i].key, encode_histogram(&statistics->measures[i]));
    TW_EACH (point, statistics->timeline)
        json_array_append_new(timeline, encode_point(point));
    json_object_set_new(report, "detail",
                        json_pack("{sisoso}", "format", DETAIL_FORMAT, "histograms", histograms, "timeline", timeline));
}

static bool read_count(const json_t *value, uint64_t *count)
{
    *count = (uint64_t)json_integer_value(value);
    return json_is_integer(value) && *count <= (uint64_t)MAX_COUNT;
}

static bool read_number(const json_t *value, double *number)
{
    *number = json_number_value(value);
    return json_is_number(value) && *number >= 0 && *number <= MAX_NUMBER;
}

static bool read_reasons(json_t *object, tw_reason_counts *counts)
{
    const char *reason;
    json_t *value;
    if (!json_is_object(object) || json_object_size(object) > MAX_REASONS)
        return false;
    json_object_foreach (object, reason, value) {
        uint64_t count;
        if (!read_count(value, &count) || reason[strspn(reason, "abcdefghijklmnopqrstuvwxyz_")] != '\0')
            return false;
        tw_count_reason(counts, reason, count);
    }
    return true;
}

static bool read_histogram(const json_t *detail, tw_histogram *histogram)
{
    size_t index;
    json_t *pair, *buckets = json_object_get(detail, "buckets");
    json_array_foreach (buckets, index, pair) {
        uint64_t bucket, count;
        if (!read_count(json_array_get(pair, 0), &bucket) || !read_count(json_array_get(pair, 1), &count) ||
            bucket >= TW_COUNT(histogram->buckets) || histogram->count > (uint64_t)MAX_COUNT)
            return false;
        histogram->buckets[bucket] += count;
        histogram->count += count;
    }
    return json_is_array(buckets) && read_number(json_object_get(detail, "sum"), &histogram->sum) &&
           read_number(json_object_get(detail, "max"), &histogram->max);
}

static bool read_point(const json_t *detail, tw_timeline_point *point)
{
    for (int i = 0; i < TW_MEASURE_COUNT; i++) {
        const json_t *pair = json_object_get(detail, tw_measure_names[i].key);
        point->median[i] = point->tail[i] = NAN;
        if (pair && (!read_number(json_array_get(pair, 0), &point->median[i]) ||
                     !read_number(json_array_get(pair, 1), &point->tail[i])))
            return false;
    }
    return read_number(json_object_get(detail, "time"), &point->time) &&
           read_number(json_object_get(detail, "players"), &point->players);
}

// Returns the name of the first member that is missing or wrong, or nullptr.
static const char *read_statistics(json_t *report, tw_statistics *statistics)
{
    const json_t *detail = json_object_get(report, "detail");
    if (json_integer_value(json_object_get(detail, "format")) != DETAIL_FORMAT)
        return "detail";
    for (int i = 0; i < TW_TOTAL_COUNT; i++)
        if (!read_count(json_object_get(report, tw_total_names[i]), &statistics->totals[i]))
            return tw_total_names[i];
    for (int i = 0; i < TW_MEASURE_COUNT; i++)
        if (!read_histogram(json_object_get(json_object_get(detail, "histograms"), tw_measure_names[i].key),
                            &statistics->measures[i]))
            return tw_measure_names[i].key;
    if (!read_reasons(json_object_get(report, "drops_by_reason"), &statistics->drops))
        return "drops_by_reason";
    if (!read_reasons(json_object_get(report, "refusals_by_reason"), &statistics->refusals))
        return "refusals_by_reason";
    if (!read_number(json_object_get(report, "seconds"), &statistics->seconds))
        return "seconds";
    statistics->water_error = json_number_value(json_object_get(report, "witness_water_mm")) / 1000;
    statistics->body_error = json_number_value(json_object_get(report, "witness_body_mm")) / 1000;
    statistics->bots_fell_behind = !json_is_true(json_object_get(report, "bots_kept_up"));

    size_t index;
    json_t *item, *timeline = json_object_get(detail, "timeline");
    json_array_foreach (timeline, index, item) {
        tw_timeline_point point;
        if (!read_point(item, &point))
            return "timeline";
        TW_PUSH(statistics->timeline, point);
    }
    return nullptr;
}

tw_statistics *tw_statistics_from_report(json_t *report, tw_error *error)
{
    tw_statistics *statistics = tw_statistics_create();
    const char *invalid_key = read_statistics(report, statistics);
    if (!invalid_key)
        return statistics;
    tw_fail(error, "it is not a report from tidewire-bots --json: \"%s\" is missing or wrong", invalid_key);
    tw_statistics_destroy(statistics);
    return nullptr;
}
