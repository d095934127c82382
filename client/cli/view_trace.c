#include "client_cli/view_trace.h"

#include <math.h>

#include "core/assert.h"

static double sample_gauge(tidewire_client *client, tidewire_spot gauge)
{
    tidewire_water water = tidewire_water_at(client, gauge.x, gauge.z);
    return water.is_exact ? water.height : NAN;
}

void tw_trace_view_with_gauges(tw_trace *trace, tidewire_client *client, const double *gauge_heights)
{
    uint64_t tick = tidewire_get_moment(client).tick;
    if (!tw_trace_is_due(trace, tick))
        return;
    const tidewire_scene *scene = tidewire_get_scene(client);
    TW_ASSERT(scene);
    tw_trace_begin(trace, tick);
    for (uint32_t i = 0; i < scene->gauge_count; i++)
        tw_trace_add_gauge(trace, gauge_heights ? gauge_heights[i] : sample_gauge(client, scene->gauges[i]));
    tidewire_bodies bodies = tidewire_get_bodies(client);
    for (uint32_t i = 0; i < bodies.count; i++) {
        tidewire_point p = bodies.items[i].position;
        tidewire_quat q = bodies.items[i].rotation;
        tw_trace_add_body(trace, bodies.items[i].id, (tw_pose){{p.x, p.y, p.z}, {q.x, q.y, q.z, q.w}});
    }
    tw_trace_end(trace);
}

void tw_trace_view(tw_trace *trace, tidewire_client *client)
{
    tw_trace_view_with_gauges(trace, client, nullptr);
}
