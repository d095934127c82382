#include "core/simd_transpose.h"
#include "world/dynamics/broad_phase.h"

constexpr float USABLE_SLACK = 0.85f; // the rest is for the travel that the solver adds

TW_INLINE tw_floats load_as_floats(const double *source)
{
    tw_doubles lanes;
    memcpy(&lanes, source, sizeof lanes);
    return __builtin_convertvector(lanes, tw_floats);
}

TW_INLINE uint32_t get_escape_mask(tw_broad_phase *broad, const tw_bodies *bodies, uint32_t first)
{
    const void *proxies[TW_LANES];
    TW_UNROLLED
    for (uint32_t lane = 0; lane < TW_LANES; lane++)
        proxies[lane] = broad->grid.proxies + first + lane;
    tw_rows box = tw_gather_rows(proxies, 0);
    tw_floats slack = box.at[3];
    tw_vec3s position = {load_as_floats(bodies->x + first), tw_load(bodies->y + first),
                         load_as_floats(bodies->z + first)};
    tw_vec3s velocity = {tw_load(bodies->velocity[0] + first), tw_load(bodies->velocity[1] + first),
                         tw_load(bodies->velocity[2] + first)};
    tw_vec3s offset = tw_vec3s_sub(position, tw_rows_get_vec3s(&box, 0));
    tw_vec3s travel = tw_vec3s_scale(velocity, tw_splat(TW_TICK_SECONDS));
    tw_store(broad->travel + first, tw_sqrt(tw_vec3s_dot(travel, travel)));
    tw_floats max_offset = tw_max(tw_max(tw_abs(offset.x) + tw_abs(travel.x), tw_abs(offset.z) + tw_abs(travel.z)),
                                  (tw_abs(offset.y) + tw_abs(travel.y)) * (1 / TW_VERTICAL_SLACK));
    // A fixed body has no slack, and its box fits only its present rotation, so any change to it needs a refit.
    tw_ints was_changed = (slack == 0) & (tw_load_bytes(bodies->undisturbed_ticks + first) == 0);
    return tw_mask_bits((max_offset > slack * USABLE_SLACK) | was_changed);
}

void TW_KERNEL(tw_find_escaping_bodies)(tw_broad_phase *broad, const tw_bodies *bodies, uint32_t first, uint32_t end)
{
    for (uint32_t index = first; index < end; index += TW_MAX_LANES) {
        uint32_t bits = 0;
        for (uint32_t lane = 0; lane < TW_MAX_LANES; lane += TW_LANES)
            bits |= get_escape_mask(broad, bodies, index + lane) << lane;
        broad->escape_masks[index / TW_MAX_LANES] = (uint16_t)bits;
    }
}
