#include "water/splash.h"

constexpr int MAX_LIFETIME = 1023;

static bool validate_range(const char *name, double value, double min, double max, const char *unit, tw_error *error)
{
    // Scenes hold these as floats, which may round to just outside a limit.
    if (value >= min * (1 - 1e-6) && value <= max * (1 + 1e-6))
        return true;
    return tw_fail(error, "the ripples' %s is %g, and must be from %g to %g %s", name, value, min, max, unit);
}

bool tw_ripple_settings_validate(tw_ripple_settings settings, tw_error *error)
{
    double cell = settings.cell, speed = settings.speed, decay = settings.decay;
    if (!validate_range("cell", cell, TW_MIN_RIPPLE_CELL, TW_MAX_RIPPLE_CELL, "m", error) ||
        !validate_range("speed", speed, TW_MIN_RIPPLE_SPEED, TW_MAX_RIPPLE_SPEED, "m/s", error) ||
        !validate_range("decay", decay, TW_MIN_RIPPLE_DECAY, TW_MAX_RIPPLE_DECAY, "s", error))
        return false;
    double fastest = TW_MAX_CELLS_PER_TICK * TW_TICKS_PER_SECOND;
    if (speed > fastest * cell)
        return tw_fail(error,
                       "ripples with a speed of %g m/s on a cell of %g m would be unstable: lower speed to %g, or "
                       "raise cell to %g",
                       speed, cell, floor(100 * fastest * cell) / 100, ceil(1000 * speed / fastest) / 1000);
    if (speed * decay > TW_MAX_CELLS_PER_DECAY * cell * (1 + 1e-6))
        return tw_fail(error,
                       "ripples would cross %.0f cells before they decay, and the maximum is %d: lower decay to %g, or "
                       "raise cell to %g",
                       speed * decay / cell, TW_MAX_CELLS_PER_DECAY,
                       floor(100 * TW_MAX_CELLS_PER_DECAY * cell / speed) / 100,
                       ceil(1000 * speed * decay / TW_MAX_CELLS_PER_DECAY) / 1000);
    return true;
}

tw_ripple_stencil tw_ripple_stencil_compute(tw_ripple_settings settings)
{
    double damping = tw_exp(-1 / (TW_TICKS_PER_SECOND * settings.decay));
    double cells_per_tick = settings.speed / (TW_TICKS_PER_SECOND * settings.cell);
    tw_ripple_stencil stencil = {.neighbour = (float)(damping * cells_per_tick * cells_per_tick),
                                 .past = (float)(damping * damping),
                                 .damping = (float)damping};
    // Rounded upwards, `own` would let the longest ripples outlive the decay.
    double own = 2 * sqrt((double)stencil.past) - 4.0 * stencil.neighbour;
    stencil.own = (float)(floor(own * 0x1p23) * 0x1p-23);
    return stencil;
}

static double get_max_radius(tw_ripple_settings settings)
{
    return TW_MIN(TW_MAX_SPLASH_RADIUS, TW_MAX_SPLASH_RADIUS_CELLS * settings.cell);
}

bool tw_splash_validate_size(tw_ripple_settings settings, double radius, double depth, tw_error *error)
{
    if (!(radius > 0 && radius <= get_max_radius(settings) * (1 + 1e-6)))
        return tw_fail(error,
                       "a splash's radius is %g, and must be above 0 and at most %g m with a ripple cell of %g m",
                       radius, get_max_radius(settings), settings.cell);
    if (!(fabs(depth) <= TW_MAX_SPLASH_DEPTH))
        return tw_fail(error, "a splash's depth is %g, and must be from %g to %g m", depth, -TW_MAX_SPLASH_DEPTH,
                       TW_MAX_SPLASH_DEPTH);
    return true;
}

// NaN counts as 0.
static int32_t to_units(double value, double min, double max, double unit)
{
    value = isnan(value) ? 0 : value;
    return (int32_t)rint(TW_MIN(TW_MAX(value, min), max) / unit);
}

static int8_t to_speed_units(float speed)
{
    double max_speed = INT8_MAX * TW_SPLASH_SPEED_UNIT;
    return (int8_t)to_units(speed, -max_speed, max_speed, TW_SPLASH_SPEED_UNIT);
}

tw_splash tw_splash_quantise(tw_ripple_settings settings, tw_splash_desc desc, tw_tick tick)
{
    return (tw_splash){
        .tick = tick,
        .x = to_units(desc.x, -TW_MAX_COORDINATE, TW_MAX_COORDINATE, TW_SPLASH_LENGTH_UNIT),
        .z = to_units(desc.z, -TW_MAX_COORDINATE, TW_MAX_COORDINATE, TW_SPLASH_LENGTH_UNIT),
        .radius = (uint16_t)to_units(desc.radius, settings.cell, get_max_radius(settings), TW_SPLASH_LENGTH_UNIT),
        .depth = (int16_t)to_units(desc.depth, -TW_MAX_SPLASH_DEPTH, TW_MAX_SPLASH_DEPTH, TW_SPLASH_DEPTH_UNIT),
        .velocity = {to_speed_units(desc.velocity.x), to_speed_units(desc.velocity.y), to_speed_units(desc.velocity.z)},
        .cause = (uint8_t)desc.cause};
}

tw_splash_desc tw_splash_dequantise(const tw_splash *splash)
{
    tw_vec3 units = {splash->velocity[0], splash->velocity[1], splash->velocity[2]};
    return (tw_splash_desc){.x = splash->x * TW_SPLASH_LENGTH_UNIT,
                            .z = splash->z * TW_SPLASH_LENGTH_UNIT,
                            .radius = (float)(splash->radius * TW_SPLASH_LENGTH_UNIT),
                            .depth = (float)(splash->depth * TW_SPLASH_DEPTH_UNIT),
                            .velocity = tw_scale(units, TW_SPLASH_SPEED_UNIT),
                            .cause = (tw_splash_cause)splash->cause};
}

bool tw_splash_is_valid(tw_ripple_settings settings, const tw_splash *splash)
{
    tw_splash clamped = tw_splash_quantise(settings, tw_splash_dequantise(splash), splash->tick);
    return clamped.x == splash->x && clamped.z == splash->z && clamped.radius == splash->radius &&
           clamped.depth == splash->depth && splash->cause < TW_SPLASH_CAUSE_COUNT && splash->tick < UINT64_MAX / 2 &&
           splash->lifetime <= tw_splash_compute_lifetime(settings, settings.cell, INFINITY, true);
}

int tw_splash_compare(const tw_splash *a, const tw_splash *b)
{
    if (a->tick != b->tick)
        return a->tick < b->tick ? -1 : 1;
    if (a->x != b->x)
        return a->x < b->x ? -1 : 1;
    if (a->z != b->z)
        return a->z < b->z ? -1 : 1;
    return a->duplicate_index - b->duplicate_index;
}

// The fraction of its initial height that a ring keeps, apart from damping: an empirical bound that the tests check.
static double get_spreading_factor(tw_ripple_settings settings, double radius, bool near_walls, double seconds)
{
    double travelled = settings.speed * seconds, coarseness = settings.cell / TW_MAX(radius, settings.cell);
    double dispersion_factor = 1 + 1.5 * coarseness * coarseness; // the grid's shortest ripples hardly travel
    return 1.2 * dispersion_factor * (near_walls ? 1 : sqrt(radius / (radius + 3 * travelled)));
}

double tw_splash_get_residual_height(tw_ripple_settings settings, double radius, double depth, bool near_walls,
                                     double seconds)
{
    return fabs(depth) * get_spreading_factor(settings, radius, near_walls, seconds) *
           tw_exp(-seconds / settings.decay);
}

uint16_t tw_splash_compute_lifetime(tw_ripple_settings settings, double radius, double depth, bool near_walls)
{
    const double unit = (double)TW_SPLASH_LIFETIME_UNIT / TW_TICKS_PER_SECOND, max_depth = 1000;
    depth = TW_MIN(fabs(depth), max_depth);
    int low_bound = 0, high_bound = MAX_LIFETIME;
    while (high_bound - low_bound > 1) {
        int lifetime = (low_bound + high_bound) / 2;
        if (tw_splash_get_residual_height(settings, radius, depth, near_walls, lifetime * unit) <
            TW_SPLASH_NEGLIGIBLE_HEIGHT)
            high_bound = lifetime;
        else
            low_bound = lifetime;
    }
    return (uint16_t)high_bound;
}

double tw_splash_get_front_radius(tw_ripple_settings settings, const tw_splash *splash, tw_tick tick)
{
    tw_tick age = TW_MIN(TW_MAX(tick, splash->tick), tw_splash_get_end_tick(splash)) - splash->tick;
    double cells = settings.speed * (double)age / (TW_TICKS_PER_SECOND * settings.cell);
    // On a grid, a faint numerical precursor leads the front by a few cells.
    double precursor_cells = TW_STAMP_MARGIN_CELLS + 2 + cells / 50;
    return TW_STAMP_RADII * splash->radius * TW_SPLASH_LENGTH_UNIT + (cells + precursor_cells) * settings.cell;
}

double tw_splash_get_max_front_radius(tw_ripple_settings settings, const tw_splash *splash)
{
    return tw_splash_get_front_radius(settings, splash, tw_splash_get_end_tick(splash));
}

double tw_splash_get_distance(const tw_splash *splash, double x, double z, double half)
{
    double dx = TW_MAX(fabs(splash->x * TW_SPLASH_LENGTH_UNIT - x) - half, 0);
    double dz = TW_MAX(fabs(splash->z * TW_SPLASH_LENGTH_UNIT - z) - half, 0);
    return sqrt(dx * dx + dz * dz);
}
