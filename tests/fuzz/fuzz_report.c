// The reports that `tidewire-bots merge` reads, and the thresholds of --require.
#include "bots/html_report.h"
#include "bots/json_report.h"
#include "bots/thresholds.h"

#include <string.h>

static void merge_and_write(const tw_statistics *statistics)
{
    tw_statistics *sum = tw_statistics_create();
    tw_statistics_merge(sum, statistics);
    tw_statistics_merge(sum, statistics);
    json_t *report = tw_statistics_to_report(sum);
    (void)tw_write_html_report("/dev/null", sum, report, nullptr);
    tw_statistics_add_detail(sum, report);
    json_decref(report);
    tw_statistics_destroy(sum);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = TW_NEW(char, size + 1);
    memcpy(text, data, size);
    json_t *report = json_loads(text, 0, nullptr);
    tw_statistics *statistics = report ? tw_statistics_from_report(report, nullptr) : nullptr;
    if (statistics)
        merge_and_write(statistics);
    else
        (void)tw_thresholds_parse(text, &(tw_thresholds){}, nullptr);
    tw_statistics_destroy(statistics);
    json_decref(report);
    free(text);
    return 0;
}
