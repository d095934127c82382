// A load test as one HTML page with SVG plots, from the template report.html. It has no scripts and fetches nothing.
#pragma once

#include <jansson.h>

#include "bots/statistics.h"
#include "core/error.h"

// `report` is from tw_statistics_to_report(), with "passed" and "verdict" added.
[[nodiscard]] bool tw_write_html_report(const char *path, const tw_statistics *statistics, json_t *report,
                                        tw_error *error);
