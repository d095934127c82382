#include "water/ripple_window.h"

#include <string.h>

// The window updates two copies of the field independently.
typedef enum { INTERNAL_COPY, EXTERNAL_COPY, COPY_COUNT } copy_index;

// Splashes are kept this long after their end, in case a copy is that far behind the newest one.
constexpr int GRACE_TICKS = 20 * TW_TICKS_PER_SECOND;
// After a longer gap, a replay is faster than stepping.
constexpr int MAX_STEPS = 10 * TW_TICKS_PER_SECOND;

typedef struct {
    tw_splash splash;
    bool is_applied[COPY_COUNT];
} entry;

typedef struct {
    bool is_started;
    tw_tick tick;
    double x, z;
    uint32_t revision; // of the entries, when it was last brought up to date
} copy_state;

struct tw_ripple_window {
    tw_ripple_settings settings;
    const tw_ripple_walls *walls;
    TW_ARRAY(entry) entries; // in the order of tw_splash_compare
    uint32_t revision;
    tw_tick expired_tick;
    copy_state copies[COPY_COUNT];
    tw_splash_array missing;
    tw_ripples *field, *patch;
};

tw_ripple_window *tw_ripple_window_create(tw_ripple_settings settings, const tw_ripple_walls *walls, tw_simd simd)
{
    tw_ripple_window *window = TW_NEW(tw_ripple_window, 1);
    window->settings = settings;
    window->walls = walls;
    window->field = tw_ripples_create(settings, walls, simd);
    window->patch = tw_ripples_create(settings, walls, simd);
    return window;
}

void tw_ripple_window_destroy(tw_ripple_window *window)
{
    if (!window)
        return;
    tw_ripples_destroy(window->field);
    tw_ripples_destroy(window->patch);
    free(window->entries.items);
    free(window->missing.items);
    free(window);
}

static void remove_expired(tw_ripple_window *window, tw_tick tick)
{
    uint32_t kept = 0;
    TW_EACH (item, window->entries)
        if (tw_splash_get_end_tick(&item->splash) > tick)
            window->entries.items[kept++] = *item;
    window->entries.count = kept;
    window->expired_tick = tick;
}

bool tw_ripple_window_add(tw_ripple_window *window, const tw_splash *splash)
{
    if (!tw_splash_is_valid(window->settings, splash))
        return false;
    if (splash->tick > window->expired_tick + GRACE_TICKS + TW_TICKS_PER_SECOND)
        remove_expired(window, splash->tick - GRACE_TICKS);
    if (tw_splash_get_end_tick(splash) <= window->expired_tick || window->entries.count == TW_MAX_WINDOW_SPLASHES)
        return false;

    uint32_t first = 0, end = window->entries.count;
    while (first < end) {
        uint32_t middle = (first + end) / 2;
        int order = tw_splash_compare(splash, &window->entries.items[middle].splash);
        if (order == 0)
            return false;
        if (order < 0)
            end = middle;
        else
            first = middle + 1;
    }
    TW_RESERVE(window->entries, window->entries.count + 1);
    entry *slot = &window->entries.items[first];
    memmove(slot + 1, slot, (window->entries.count++ - first) * sizeof *slot);
    *slot = (entry){.splash = *splash};
    window->revision++;
    return true;
}

static bool is_missing(const entry *item, copy_index copy, tw_tick tick)
{
    return !item->is_applied[copy] && item->splash.tick <= tick && tick < tw_splash_get_end_tick(&item->splash);
}

static bool disturbs_square(const tw_ripple_window *window, const tw_splash *splash, tw_tick tick,
                            const copy_state *state, double half)
{
    return tw_splash_get_distance(splash, state->x, state->z, half) <
           tw_splash_get_front_radius(window->settings, splash, tick);
}

// Nothing is replayed until a missing splash has reached the window. Then every splash that soon could is replayed with
// it, since overlapping splashes share their tiles.
static void collect_missing(tw_ripple_window *window, copy_index copy)
{
    const copy_state *state = &window->copies[copy];
    tw_tick tick = state->tick;
    bool is_due = false;
    TW_EACH (item, window->entries)
        is_due = is_due || (is_missing(item, copy, tick) &&
                            disturbs_square(window, &item->splash, tick, state, TW_RIPPLE_WINDOW));
    if (!is_due)
        return;
    TW_EACH (item, window->entries)
        if (is_missing(item, copy, tick) &&
            disturbs_square(window, &item->splash, tw_splash_get_end_tick(&item->splash), state,
                            TW_RIPPLE_WINDOW + TW_RIPPLE_WINDOW_MARGIN)) {
            item->is_applied[copy] = true;
            TW_PUSH(window->missing, item->splash);
        }
}

static tw_ripple_update build_update(tw_ripple_window *window, copy_index copy, tw_tick tick, double x, double z)
{
    copy_state previous = window->copies[copy];
    window->copies[copy] = (copy_state){true, tick, x, z, window->revision};
    bool is_restart = !previous.is_started || tick < previous.tick || tick - previous.tick > MAX_STEPS;
    if (is_restart)
        TW_EACH (item, window->entries)
            item->is_applied[copy] = false;
    window->missing.count = 0;
    if (is_restart || tick != previous.tick || x != previous.x || z != previous.z ||
        window->revision != previous.revision)
        collect_missing(window, copy);
    tw_ripples_replay(window->patch, window->missing.items, window->missing.count, tick);
    return (tw_ripple_update){is_restart, is_restart ? 0 : (uint32_t)(tick - previous.tick), window->patch,
                              window->missing.items, window->missing.count};
}

const tw_ripples *tw_ripple_window_get_field(tw_ripple_window *window, tw_tick tick, double x, double z)
{
    tw_ripple_update update = build_update(window, INTERNAL_COPY, tick, x, z);
    if (update.is_restart)
        tw_ripples_clear(window->field);
    for (uint32_t i = 0; i < update.step_count; i++)
        tw_ripples_step(window->field, nullptr);
    tw_ripples_add(window->field, update.patch);
    return window->field;
}

tw_ripple_update tw_ripple_window_get_update(tw_ripple_window *window, tw_tick tick, double x, double z)
{
    return build_update(window, EXTERNAL_COPY, tick, x, z);
}

void tw_ripple_window_request_restart(tw_ripple_window *window)
{
    window->copies[EXTERNAL_COPY].is_started = false;
}

tw_ripple_settings tw_ripple_window_get_settings(const tw_ripple_window *window)
{
    return window->settings;
}

const tw_ripple_walls *tw_ripple_window_get_walls(const tw_ripple_window *window)
{
    return window->walls;
}
