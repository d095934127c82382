// Statistics as a JSON report, and back again for merging.
#pragma once

#include "bots/statistics.h"
#include "core/error.h"

#include <jansson.h>

// The totals and percentiles.
json_t *tw_statistics_to_report(const tw_statistics *statistics);
// Adds the histograms and the timeline, which tw_statistics_from_report() needs.
void tw_statistics_add_detail(const tw_statistics *statistics, json_t *report);

// nullptr if it is not such a report.
[[nodiscard]] tw_statistics *tw_statistics_from_report(json_t *report, tw_error *error);
