// A program's result, on standard output.
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "cli/histogram.h"

// Prints the object as one line of JSON, or as a "name: value" line for each member, and releases it. Returns
// TW_EXIT_OK, or TW_EXIT_FAILED after a message if the write fails.
int tw_print_report(json_t *report, bool as_json);

// A number with at most this many decimals, or null if it is not finite.
json_t *tw_json_from_rounded(double value, int decimals);

// An object with p50, p99 and max.
json_t *tw_json_from_percentiles(const tw_histogram *histogram, int decimals);
