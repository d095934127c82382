#include "cli/report.h"

#include <math.h>
#include <string.h>

#include "cli/flags.h"
#include "cli/log.h"
#include "core/array.h"
#include "platform/file.h"

// Enough for any rounded value, and too few to show binary noise.
constexpr size_t PRECISION_FLAG = JSON_REAL_PRECISION(15);

json_t *tw_json_from_rounded(double value, int decimals)
{
    double scale = 1;
    while (decimals-- > 0)
        scale *= 10;
    double rounded = rint(value * scale) / scale + 0.0; // never -0
    return isfinite(rounded) ? json_real(rounded) : json_null();
}

json_t *tw_json_from_percentiles(const tw_histogram *histogram, int decimals)
{
    return json_pack("{sososo}", "p50", tw_json_from_rounded(tw_histogram_get_quantile(histogram, 0.5), decimals),
                     "p99", tw_json_from_rounded(tw_histogram_get_quantile(histogram, 0.99), decimals), "max",
                     tw_json_from_rounded(histogram->max, decimals));
}

static int append_text(const char *text, size_t size, void *output)
{
    tw_bytes_append(output, text, size);
    return 0;
}

static void append_json(tw_bytes *output, const json_t *value)
{
    json_dump_callback(value, append_text, output, PRECISION_FLAG | JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
}

// A flat value is printed on one line. Nested containers are indented below their names.
static bool is_flat(json_t *value)
{
    const char *key;
    json_t *member;
    json_object_foreach (value, key, member)
        if (json_is_object(member) || json_is_array(member))
            return false;
    return !json_is_object(json_array_get(value, 0));
}

static void append_flat(tw_bytes *output, json_t *value)
{
    char escaped[2048];
    const char *key, *separator = "";
    json_t *member;
    if (json_is_string(value))
        tw_bytes_append_format(output, "%s", tw_escape_text(json_string_value(value), escaped, sizeof escaped));
    else if (!json_is_object(value))
        append_json(output, value);
    json_object_foreach (value, key, member) {
        tw_bytes_append_format(output, "%s%s ", separator, tw_escape_text(key, escaped, sizeof escaped));
        append_flat(output, member);
        separator = ", ";
    }
}

static void append_members(tw_bytes *output, json_t *container, int indent)
{
    char escaped[256];
    const char *key;
    size_t index;
    json_t *member;
    json_array_foreach (container, index, member) {
        tw_bytes_append_format(output, "%*s", indent, "");
        append_flat(output, member);
        tw_bytes_append(output, "\n", 1);
    }
    json_object_foreach (container, key, member) {
        tw_bytes_append_format(output, "%*s%s:%c", indent, "", tw_escape_text(key, escaped, sizeof escaped),
                               is_flat(member) ? ' ' : '\n');
        if (is_flat(member)) {
            append_flat(output, member);
            tw_bytes_append(output, "\n", 1);
        } else {
            append_members(output, member, indent + 2);
        }
    }
}

int tw_print_report(json_t *report, bool as_json)
{
    tw_log_stop(); // so that the report comes last where both streams are one
    tw_bytes output = {};
    if (as_json) {
        append_json(&output, report);
        tw_bytes_append(&output, "\n", 1);
    } else {
        append_members(&output, report, 0);
    }
    json_decref(report);
    int error_code = tw_file_write(stdout, output.items, output.count);
    free(output.items);
    return error_code ? tw_report_error(TW_EXIT_FAILED, "cannot write the report: %s", strerror(error_code))
                      : TW_EXIT_OK;
}
