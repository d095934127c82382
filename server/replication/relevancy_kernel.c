#include "core/simd.h"
#include "replication/relevancy.h"
#include "water/ripple_window.h"

TW_INLINE tw_ints test_overlap(const tw_splash_history *history, uint32_t first, tw_point_xz centre)
{
    const float half_size = (float)(TW_RIPPLE_WINDOW + TW_RIPPLE_WINDOW_MARGIN + TW_SPLASH_INTEREST_STEP);
    tw_floats dx = tw_max(tw_abs(tw_load(history->x.items + first) - (float)centre.x) - half_size, tw_splat(0));
    tw_floats dz = tw_max(tw_abs(tw_load(history->z.items + first) - (float)centre.z) - half_size, tw_splat(0));
    tw_floats radius = tw_load(history->reach.items + first);
    return dx * dx + dz * dz < radius * radius;
}

void TW_KERNEL(tw_filter_splashes)(const tw_splash_history *history, uint32_t first, uint32_t end,
                                   const tw_splash_interest_area *current, const tw_splash_interest_area *previous,
                                   tw_splash_array *splashes)
{
    for (; first < end; first += TW_LANES) {
        tw_ints mask = test_overlap(history, first, current->centre) & (tw_get_lane_indices() < (int32_t)(end - first));
        if (previous)
            mask &= ~test_overlap(history, first, previous->centre);
        for (uint32_t lanes = tw_mask_bits(mask); lanes; lanes &= lanes - 1)
            TW_PUSH(*splashes, history->splashes.items[first + (uint32_t)__builtin_ctz(lanes)]);
    }
}
