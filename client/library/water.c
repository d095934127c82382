#include "client/water.h"

#include <string.h>

#include "core/assert.h"
#include "core/grid_map.h"

constexpr uint32_t MAX_WEATHER_MESSAGES = 8;

static_assert((long)TIDEWIRE_RIPPLE_TILE == TW_RIPPLE_TILE && (long)TIDEWIRE_RIPPLE_DRY == TW_RIPPLE_DRY &&
              (long)TIDEWIRE_MOST_WAVES == TW_MAX_WAVES && (long)TIDEWIRE_SPLASH_WAKE + 1 == TW_SPLASH_CAUSE_COUNT);

void tw_client_water_reset(tw_client_water *water, tw_tick tick)
{
    tw_ripple_exporter_destroy(water->exporter);
    if (water->ripples)
        tw_ripple_window_destroy(water->ripples);
    free(water->weather.items);
    free(water->splash_events.items);
    memset(water, 0, sizeof *water);
    water->simd = tw_simd_get_best();
    water->tick = tick;
}

void tw_client_water_enable_ripples(tw_client_water *water, tw_ripple_settings settings, const tw_ripple_walls *walls)
{
    water->ripples = tw_ripple_window_create(settings, walls, water->simd);
    water->exporter = tw_ripple_exporter_create(water->ripples);
}

static void drop_oldest_weather(tw_client_water *water)
{
    memmove(water->weather.items, water->weather.items + 1, --water->weather.count * sizeof *water->weather.items);
}

void tw_client_water_read_weather(tw_client_water *water, tw_codec *codec)
{
    tw_weather_message weather = {};
    tw_code_weather(codec, &weather);
    if (codec->invalid_field)
        return;
    if (water->weather.count == MAX_WEATHER_MESSAGES)
        drop_oldest_weather(water);
    TW_PUSH(water->weather, weather);
}

static bool is_expired(const tw_client_water *water, const tw_splash *splash)
{
    return splash->tick + TW_TICKS_PER_SECOND < water->tick;
}

void tw_client_water_add_splash(tw_client_water *water, const tw_splash *splash)
{
    if (water->ripples && tw_ripple_window_add(water->ripples, splash) && !is_expired(water, splash))
        TW_PUSH(water->splash_events, *splash);
}

bool tw_client_water_poll_splash(tw_client_water *water, tidewire_splash *splash)
{
    tw_splash_array *events = &water->splash_events;
    TW_EACH (event, *events) {
        if (event->tick > water->tick)
            continue;
        tw_splash_desc desc = tw_splash_dequantise(event);
        tidewire_vec3 velocity = {desc.velocity.x, desc.velocity.y, desc.velocity.z};
        *splash = (tidewire_splash){
            event->tick, desc.x, desc.z, desc.radius, desc.depth, velocity, (tidewire_splash_cause)desc.cause};
        memmove(event, event + 1, (size_t)(events->items + --events->count - event) * sizeof *event);
        return true;
    }
    return false;
}

static const tw_waves *get_waves_for_tick(const tw_client_water *water, tw_tick tick)
{
    TW_ASSERT(water->weather.count > 0);
    uint32_t index = water->weather.count - 1;
    while (index > 0 && water->weather.items[index].from > tick)
        index--;
    return &water->weather.items[index].waves;
}

void tw_client_water_set_time(tw_client_water *water, tw_tick tick, float fraction)
{
    water->tick = tick;
    water->fraction = fraction;
    while (water->weather.count > 1 && water->weather.items[1].from <= tick)
        drop_oldest_weather(water);
    tw_wave_field_evaluate(&water->waves, get_waves_for_tick(water, tick), tick, fraction, water->simd);
    uint32_t kept_count = 0;
    TW_EACH (splash, water->splash_events)
        if (!is_expired(water, splash))
            water->splash_events.items[kept_count++] = *splash;
    water->splash_events.count = kept_count;
}

void tw_client_water_evaluate_waves(const tw_client_water *water, tw_tick tick, tw_wave_field *waves)
{
    tw_wave_field_evaluate(waves, get_waves_for_tick(water, tick), tick, 0, water->simd);
}

bool tw_client_water_is_exact_at(const tw_client_water *water, tw_point point)
{
    return !water->ripples || (fabs(point.x - water->point_of_view.x) <= TW_RIPPLE_WINDOW &&
                               fabs(point.z - water->point_of_view.z) <= TW_RIPPLE_WINDOW);
}

const tw_ripples *tw_client_water_get_ripples(tw_client_water *water, tw_point point)
{
    if (!water->ripples || !tw_client_water_is_exact_at(water, point))
        return nullptr;
    water->are_ripples_in_use = true;
    return tw_ripple_window_get_field(water->ripples, water->tick, water->point_of_view.x, water->point_of_view.z);
}

// ---- Export to a GPU ----

void tw_export_waves(const tw_wave_field *field, double anchor_x, double anchor_z, tidewire_waves *waves)
{
    waves->highest = field->max_height;
    waves->steepness = field->steepness;
    waves->is_cartoon = field->is_cartoon;
    if (field->is_cartoon) {
        tw_cartoon_anchor anchor = tw_cartoon_get_anchor(field, anchor_x, anchor_z);
        waves->cartoon = (typeof(waves->cartoon)){
            field->cartoon_height, (float)field->cartoon_size, field->cartoon_speed, anchor.u_x, anchor.u_y,
            anchor.u_length,       anchor.ring_phase,          anchor.band_phase};
    }
    waves->count = field->count;
    for (uint32_t i = 0; i < field->count; i++) {
        const tw_wave_terms *terms = &field->terms[i];
        waves->waves[i] = (tidewire_wave){.kx = terms->kx,
                                          .kz = terms->kz,
                                          .phase = tw_wave_get_phase(terms, anchor_x, anchor_z),
                                          .amplitude = terms->amplitude,
                                          .reach_x = terms->horizontal_amplitude_x,
                                          .reach_z = terms->horizontal_amplitude_z,
                                          .wavelength = TW_TAU_F / fmaxf(sqrtf(terms->wavenumber_squared), 1e-9f),
                                          .wavenumber = sqrtf(terms->wavenumber_squared)};
    }
}

typedef struct {
    int32_t x, z;
    uint32_t slot; // 0 if the tile is completely dry
    bool is_new;
    tw_tick end_tick;
} allocated_tile;

typedef struct {
    tw_splash splash;
    double covered_radius; // in metres
} live_splash;

struct tidewire_ripples {
    tw_ripple_window *window;
    const tw_ripple_walls *walls;
    tw_ripple_settings settings;
    tw_ripple_stencil stencil;
    TW_ARRAY(live_splash) splashes;
    TW_ARRAY(allocated_tile) allocated;
    tw_grid_map tile_indices;
    tw_id_array free_slots;
    uint32_t slot_count;
    TW_ARRAY(tidewire_ripple_tile) tiles;
    TW_ARRAY(tidewire_ripple_patch) patches;
};

tidewire_ripples *tw_ripple_exporter_create(tw_ripple_window *window)
{
    tidewire_ripples *exporter = TW_NEW(tidewire_ripples, 1);
    exporter->window = window;
    exporter->walls = tw_ripple_window_get_walls(window);
    exporter->settings = tw_ripple_window_get_settings(window);
    exporter->stencil = tw_ripple_stencil_compute(exporter->settings);
    exporter->slot_count = 1;
    return exporter;
}

void tw_ripple_exporter_destroy(tidewire_ripples *exporter)
{
    if (!exporter)
        return;
    free(exporter->splashes.items);
    free(exporter->allocated.items);
    free(exporter->tile_indices.entries);
    free(exporter->free_slots.items);
    free(exporter->tiles.items);
    free(exporter->patches.items);
    free(exporter);
}

static void release_expired(tidewire_ripples *exporter, tw_tick tick)
{
    uint32_t count = 0;
    TW_EACH (live, exporter->splashes)
        if (tw_splash_get_end_tick(&live->splash) > tick)
            exporter->splashes.items[count++] = *live;
    exporter->splashes.count = count;

    for (uint32_t i = exporter->allocated.count; i-- > 0;) {
        allocated_tile tile = exporter->allocated.items[i];
        if (tile.end_tick > tick)
            continue;
        if (tile.slot)
            TW_PUSH(exporter->free_slots, tile.slot);
        allocated_tile last = exporter->allocated.items[i] = exporter->allocated.items[--exporter->allocated.count];
        tw_grid_map_set(&exporter->tile_indices, last.x, last.z, i);
        tw_grid_map_remove(&exporter->tile_indices, tile.x, tile.z);
    }
}

static void allocate_tile(tidewire_ripples *exporter, int32_t x, int32_t z, tw_tick end_tick)
{
    uint32_t index = tw_grid_map_get(&exporter->tile_indices, x, z);
    if (index != TW_NOT_IN_GRID) {
        exporter->allocated.items[index].end_tick = TW_MAX(exporter->allocated.items[index].end_tick, end_tick);
        return;
    }
    uint8_t mask[TW_RIPPLE_TILE_CELLS];
    allocated_tile tile = {x, z, .is_new = true, .end_tick = end_tick};
    if (tw_ripple_walls_build_mask(exporter->walls, exporter->settings.cell, x, z, mask) != TW_TILE_DRY) {
        if (!exporter->free_slots.count && exporter->slot_count == TIDEWIRE_MOST_RIPPLE_SLOTS)
            return;
        tile.slot = exporter->free_slots.count ? exporter->free_slots.items[--exporter->free_slots.count]
                                               : exporter->slot_count++;
    }
    tw_grid_map_set(&exporter->tile_indices, x, z, exporter->allocated.count);
    TW_PUSH(exporter->allocated, tile);
}

static void allocate_splash_tiles(tidewire_ripples *exporter, live_splash *live, tw_tick tick)
{
    const tw_splash *splash = &live->splash;
    double cell = exporter->settings.cell, tile_size = TW_RIPPLE_TILE * cell;
    double front_radius = tw_splash_get_front_radius(exporter->settings, splash, tick);
    if (front_radius <= live->covered_radius)
        return;
    double radius = live->covered_radius = front_radius + tile_size / 4; // so that this does not run on every tick
    tw_splash_desc desc = tw_splash_dequantise(splash);
    tw_wall_edge bounds = tw_ripple_walls_clip(exporter->walls, desc.x, desc.z, radius, cell);
    for (int32_t z = tw_grid_get_cell(bounds.z[0], tile_size); z <= tw_grid_get_cell(bounds.z[1], tile_size); z++)
        for (int32_t x = tw_grid_get_cell(bounds.x[0], tile_size); x <= tw_grid_get_cell(bounds.x[1], tile_size); x++)
            if (tw_splash_get_distance(splash, (x + 0.5) * tile_size, (z + 0.5) * tile_size, tile_size / 2) < radius)
                allocate_tile(exporter, x, z, tw_splash_get_end_tick(splash));
}

static uint32_t get_slot(const tidewire_ripples *exporter, int32_t x, int32_t z)
{
    uint32_t index = tw_grid_map_get(&exporter->tile_indices, x, z);
    return index == TW_NOT_IN_GRID ? 0 : exporter->allocated.items[index].slot;
}

static void export_tiles(tidewire_ripples *exporter)
{
    exporter->tiles.count = 0;
    TW_EACH (tile, exporter->allocated) {
        int32_t x = tile->x, z = tile->z;
        uint32_t neighbours[] = {get_slot(exporter, x - 1, z), get_slot(exporter, x + 1, z),
                                 get_slot(exporter, x, z - 1), get_slot(exporter, x, z + 1)};
        tidewire_ripple_tile exported = {x, z, tile->slot, tile->is_new, {}};
        memcpy(exported.beside, neighbours, sizeof neighbours);
        if (tile->slot)
            TW_PUSH(exporter->tiles, exported);
        tile->is_new = false;
    }
}

static void export_patches(tidewire_ripples *exporter, const tw_ripples *patch)
{
    exporter->patches.count = 0;
    for (uint32_t i = 0; i < tw_ripples_get_tile_count(patch); i++) {
        tw_ripple_tile_view tile = tw_ripples_get_tile(patch, i);
        uint32_t slot = get_slot(exporter, tile.x, tile.z);
        if (slot)
            TW_PUSH(exporter->patches, (tidewire_ripple_patch){slot, tile.now, tile.before});
    }
}

tidewire_ripple_update tidewire_update_ripples(tidewire_ripples *ripples, tidewire_moment moment, bool is_first)
{
    if (is_first)
        tw_ripple_window_request_restart(ripples->window);
    tw_ripple_update update =
        tw_ripple_window_get_update(ripples->window, moment.tick, moment.point_of_view.x, moment.point_of_view.z);
    release_expired(ripples, update.is_restart ? UINT64_MAX : moment.tick - update.step_count);
    for (uint32_t i = 0; i < update.splash_count; i++)
        TW_PUSH(ripples->splashes, (live_splash){.splash = update.splashes[i]});
    TW_EACH (live, ripples->splashes)
        allocate_splash_tiles(ripples, live, moment.tick);
    export_tiles(ripples);
    export_patches(ripples, update.patch);
    return (tidewire_ripple_update){.cell = ripples->settings.cell,
                                    .own = ripples->stencil.own,
                                    .neighbour = ripples->stencil.neighbour,
                                    .past = ripples->stencil.past,
                                    .steps = update.step_count,
                                    .slot_count = ripples->slot_count,
                                    .tiles = ripples->tiles.items,
                                    .patches = ripples->patches.items,
                                    .tile_count = ripples->tiles.count,
                                    .patch_count = ripples->patches.count};
}

void tidewire_ripple_mask(const tidewire_ripples *ripples, const tidewire_ripple_tile *tile,
                          uint8_t mask[TIDEWIRE_RIPPLE_TILE * TIDEWIRE_RIPPLE_TILE])
{
    if (tw_ripple_walls_build_mask(ripples->walls, ripples->settings.cell, tile->x, tile->z, mask) == TW_TILE_OPEN)
        memset(mask, 0, TW_RIPPLE_TILE_CELLS);
}
