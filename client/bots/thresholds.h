// Conditions on a report, such as "tick_ms.p99<16.7".
#pragma once

#include "core/error.h"

#include <jansson.h>

constexpr int TW_MAX_THRESHOLDS = 32;

typedef struct {
    char name[32], member[8]; // `member` may be empty
    char comparison[3];
    double limit;
} tw_threshold;

typedef struct {
    tw_threshold items[TW_MAX_THRESHOLDS];
    int count;
} tw_thresholds;

// Appends the thresholds of a comma-separated list.
[[nodiscard]] bool tw_thresholds_parse(const char *text, tw_thresholds *thresholds, tw_error *error);

bool tw_thresholds_need_witness(const tw_thresholds *thresholds);

// Adds "thresholds" to the report, if there are any, and returns the first that fails or nullptr. A figure that was
// never measured fails its threshold.
const char *tw_thresholds_evaluate(const tw_thresholds *thresholds, json_t *report);
