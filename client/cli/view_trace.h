// Writes the trace of a client's view.
#pragma once

#include <tidewire.h>

#include "cli/trace.h"

// Writes the view's line if its tick is due. Call it after each tidewire_advance_tick.
void tw_trace_view(tw_trace *trace, tidewire_client *client);

// The same, with the height of each gauge from `gauge_heights` unless that is null.
void tw_trace_view_with_gauges(tw_trace *trace, tidewire_client *client, const double *gauge_heights);
