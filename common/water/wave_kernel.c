#include "water/wave_lanes.h"

constexpr int MAX_ITERATIONS = 48;

typedef struct {
    tw_floats sine, cosine;
} sin_cos;

// Minimax polynomials for sqrt(2) x the sine and cosine of half the angle, then the double-angle formulas. The cosine,
// which gives heights, is good to 3e-6 and the sine to 2e-5.
TW_INLINE sin_cos get_sin_cos(tw_floats turns)
{
    tw_floats t = turns - tw_round(turns), t2 = t * t, t4 = t2 * t2;
    tw_floats s = t * ((4.4428679f - 7.30744328f * t2) + (3.59478673f - 0.78437042f * t2) * t4);
    tw_floats c = (1.41420408f - 6.97764171f * t2) + (5.71523412f - 1.72833549f * t2) * t4;
    return (sin_cos){s * c, 1 - s * s};
}

// The same with three fewer products, good to 3e-4 and 1e-3: a tenth of a millimetre on a 30 cm wave.
TW_INLINE sin_cos approximate_sin_cos(tw_floats turns)
{
    tw_floats t = turns - tw_round(turns), t2 = t * t;
    tw_floats s = t * (4.44153535f + t2 * (-7.26467286f + t2 * 3.25201734f));
    tw_floats c = 1.41336911f + t2 * (-6.91716415f + t2 * 5.06822578f);
    return (sin_cos){s * c, 1 - s * s};
}

void TW_KERNEL(tw_anchor_lanes)(const tw_wave_field *field, const double *x, const double *z, tw_anchors *anchors)
{
    tw_doubles point_x, point_z;
    memcpy(&point_x, x, sizeof point_x);
    memcpy(&point_z, z, sizeof point_z);
    tw_floats cell_x = tw_round(__builtin_convertvector(point_x, tw_floats) * (1.0f / TW_ANCHOR_METRES));
    tw_floats cell_z = tw_round(__builtin_convertvector(point_z, tw_floats) * (1.0f / TW_ANCHOR_METRES));
    tw_floats anchor_x = cell_x * (float)TW_ANCHOR_METRES, anchor_z = cell_z * (float)TW_ANCHOR_METRES;
    anchors->offset.x = __builtin_convertvector(point_x - __builtin_convertvector(anchor_x, tw_doubles), tw_floats);
    anchors->offset.z = __builtin_convertvector(point_z - __builtin_convertvector(anchor_z, tw_doubles), tw_floats);

    tw_uints index_x = (tw_uints) __builtin_convertvector(cell_x, tw_ints),
             index_z = (tw_uints) __builtin_convertvector(cell_z, tw_ints);
    for (uint32_t i = 0, count = field->count; i < count; i++) {
        const tw_wave_terms *wave = &field->terms[i];
        tw_uints phase = wave->phase + wave->anchor_x * index_x + wave->anchor_z * index_z;
        anchors->phase[i] = __builtin_convertvector((tw_ints)phase, tw_floats) * 0x1p-32f;
    }
    for (int lane = 0; field->is_cartoon && lane < TW_LANES; lane++) {
        tw_cartoon_anchor anchor = tw_cartoon_get_anchor(field, anchor_x[lane], anchor_z[lane]);
        anchors->u_x[lane] = anchor.u_x;
        anchors->u_y[lane] = anchor.u_y;
        anchors->u_length[lane] = anchor.u_length;
        anchors->ring_phase[lane] = anchor.ring_phase;
        anchors->band_phase[lane] = anchor.band_phase;
    }
}

static tw_surfaces sample_cartoon(const tw_wave_field *field, const tw_anchors *anchors, tw_vec2s position)
{
    const float ln_base = 0.75287728f; // of 2.1231
    float size = (float)field->cartoon_size;
    tw_floats dx = position.x * size, dy = position.z * size, u_x = anchors->u_x + dx, u_y = anchors->u_y + dy;
    tw_floats length = tw_sqrt(u_x * u_x + u_y * u_y) + 1e-20f;
    // The difference of two large lengths, without subtracting them.
    tw_floats length_change = (dx * (anchors->u_x + u_x) + dy * (anchors->u_y + u_y)) / (length + anchors->u_length);
    sin_cos ring = get_sin_cos(anchors->ring_phase + length_change * (1 / TW_TAU_F)),
            band = get_sin_cos(anchors->band_phase + dy * (1 / TW_TAU_F));

    tw_floats quarter = (ring.sine + band.sine) * (ln_base / 4), power = tw_splat(1);
    for (int n = 7; n > 0; n--)
        power = 1 + power * quarter * (1.0f / (float)n);
    power *= power;
    tw_floats height = power * power * field->cartoon_height, gain = height * (ln_base * size);
    tw_vec2s slope = {gain * ring.cosine * u_x / length, gain * (ring.cosine * u_y / length + band.cosine)};
    return (tw_surfaces){height, slope, {.y = (slope.x + slope.z) * (field->cartoon_speed / 2)}};
}

// The water whose rest position is given.
typedef struct {
    tw_floats height;
    tw_vec2s back_shift, descent; // minus the sideways shift, and minus the height's gradient by rest position
    tw_vec3s velocity;
    tw_floats strain_xx, strain_xz, strain_zz; // the identity minus the Jacobian of position by rest position
} particle;

// Multiplications bound the speed, so each caller gets only the sums and the accuracy that it needs.
TW_INLINE void sum_waves(const tw_wave_field *field, const tw_anchors *anchors, tw_vec2s rest, tw_wave_detail detail,
                         tw_floats blur, particle *water)
{
    // Three short loops, since one long one needs more registers than AVX2 has and overlaps less.
    tw_floats sines[TW_MAX_WAVES], cosines[TW_MAX_WAVES];
    uint32_t count = field->count;
    for (uint32_t i = 0; i < count; i++)
        sines[i] = anchors->phase[i] + (field->terms[i].kx * rest.x + field->terms[i].kz * rest.z);
    for (uint32_t i = 0; i < count; i++) {
        sin_cos theta = detail == TW_WAVES_EXACT ? get_sin_cos(sines[i]) : approximate_sin_cos(sines[i]);
        sines[i] = theta.sine;
        cosines[i] = theta.cosine;
    }
    particle sum = {};
    for (uint32_t i = 0; i < count; i++) {
        const tw_wave_terms *wave = &field->terms[i];
        tw_floats sine = sines[i], cosine = cosines[i];
        if (detail == TW_WAVES_FILTERED) {
            tw_floats gain = tw_max(1 - blur * wave->wavenumber_squared, tw_splat(0));
            sine *= gain * gain;
            cosine *= gain * gain;
        }
        sum.height += wave->amplitude * cosine;
        sum.back_shift.x += wave->horizontal_amplitude_x * sine;
        sum.back_shift.z += wave->horizontal_amplitude_z * sine;
        sum.velocity.x += wave->flow_x * cosine;
        sum.velocity.y += wave->flow_y * sine;
        sum.velocity.z += wave->flow_z * cosine;
        if (detail == TW_WAVES_APPROXIMATE)
            continue;
        sum.descent.x += wave->slope_x * sine;
        sum.descent.z += wave->slope_z * sine;
        sum.strain_xx += wave->strain_xx * cosine;
        sum.strain_xz += wave->strain_xz * cosine;
        sum.strain_zz += wave->strain_zz * cosine;
    }
    *water = sum;
}

typedef float four_sums [[gnu::vector_size(16)]];

TW_INLINE four_sums load_four(const tw_wave_terms *wave, size_t offset)
{
    four_sums terms;
    memcpy(&terms, (const char *)wave + offset, sizeof terms);
    return terms;
}

// The same bits as TW_WAVES_EXACT, for a single point. That would leave all but one lane idle, so here the angles of
// several waves share a vector, and then several sums do. Each sum still takes the waves in order.
static void sum_waves_at_point(const tw_wave_field *field, const tw_anchors *anchors, tw_vec2s rest, particle *water)
{
    float sines[TW_MAX_WAVES + TW_LANES], cosines[TW_MAX_WAVES + TW_LANES];
    uint32_t count = field->count;
    for (uint32_t i = 0; i < count; i++)
        sines[i] = anchors->phase[i][0] + (field->terms[i].kx * rest.x[0] + field->terms[i].kz * rest.z[0]);
    tw_store(sines + count, tw_splat(0));
    for (uint32_t i = 0; i < count; i += TW_LANES) {
        sin_cos theta = get_sin_cos(tw_load(sines + i));
        tw_store(sines + i, theta.sine);
        tw_store(cosines + i, theta.cosine);
    }
    four_sums cosine_sums = {}, strain = {}, sine_sums = {};
    float flow_y = 0;
    for (uint32_t i = 0; i < count; i++) {
        const tw_wave_terms *wave = &field->terms[i];
        cosine_sums += load_four(wave, offsetof(tw_wave_terms, amplitude)) * cosines[i];
        strain += load_four(wave, offsetof(tw_wave_terms, strain_xx)) * cosines[i];
        sine_sums += load_four(wave, offsetof(tw_wave_terms, horizontal_amplitude_x)) * sines[i];
        flow_y += wave->flow_y * sines[i];
    }
    *water = (particle){.height = tw_splat(cosine_sums[0]),
                        .back_shift = {tw_splat(sine_sums[0]), tw_splat(sine_sums[1])},
                        .descent = {tw_splat(sine_sums[2]), tw_splat(sine_sums[3])},
                        .velocity = {tw_splat(cosine_sums[1]), tw_splat(flow_y), tw_splat(cosine_sums[2])},
                        .strain_xx = tw_splat(strain[0]),
                        .strain_xz = tw_splat(strain[1]),
                        .strain_zz = tw_splat(strain[2])};
}

// The Jacobian is symmetric, and positive definite since the waves do not fold.
TW_INLINE tw_vec2s apply_inverse_jacobian(const particle *water, tw_vec2s v)
{
    tw_floats xx = 1 - water->strain_xx, xz = water->strain_xz, zz = 1 - water->strain_zz,
              inverse_determinant = 1 / (xx * zz - xz * xz);
    return (tw_vec2s){(zz * v.x + xz * v.z) * inverse_determinant, (xz * v.x + xx * v.z) * inverse_determinant};
}

TW_INLINE tw_surfaces get_surface(const particle *water, tw_vec2s step)
{
    return (tw_surfaces){water->height - (water->descent.x * step.x + water->descent.z * step.z),
                         apply_inverse_jacobian(water, (tw_vec2s){-water->descent.x, -water->descent.z}),
                         water->velocity};
}

// Newton's method for the `unconverged` lanes, halving any step that increased the residual. A lane keeps its first
// converged result, however long the other lanes take.
static void invert_displacement(const tw_wave_field *field, const tw_anchors *anchors, tw_wave_query *query,
                                tw_vec2s position, tw_ints unconverged, tw_surfaces *surfaces)
{
    tw_vec2s shift = query->shift, best_shift = shift;
    tw_floats best_residual = tw_splat(INFINITY);
    float tolerance_squared =
        query->detail == TW_WAVES_EXACT ? field->tolerance_squared / 16 : field->tolerance_squared;
    for (int iteration = 0; iteration < MAX_ITERATIONS && tw_any(unconverged); iteration++) {
        particle water;
        tw_vec2s rest = {position.x + shift.x, position.z + shift.z};
        if (query->detail == TW_WAVES_FILTERED)
            sum_waves(field, anchors, rest, TW_WAVES_FILTERED, query->blur, &water);
        else if (query->is_single_point)
            sum_waves_at_point(field, anchors, rest, &water);
        else
            sum_waves(field, anchors, rest, TW_WAVES_EXACT, query->blur, &water);
        tw_vec2s residual = {water.back_shift.x - shift.x, water.back_shift.z - shift.z},
                 step = apply_inverse_jacobian(&water, residual);
        tw_vec2s stepped = {shift.x + step.x, shift.z + step.z};
        tw_surfaces estimate = get_surface(&water, step);
        surfaces->height = tw_select(unconverged, estimate.height, surfaces->height);
        surfaces->slope = tw_vec2s_select(unconverged, estimate.slope, surfaces->slope);
        surfaces->velocity = tw_vec3s_select(unconverged, estimate.velocity, surfaces->velocity);
        query->shift = tw_vec2s_select(unconverged, stepped, query->shift);
        unconverged &= step.x * step.x + step.z * step.z > tolerance_squared;

        tw_floats residual_squared = residual.x * residual.x + residual.z * residual.z;
        tw_ints better = residual_squared < best_residual;
        tw_vec2s halved = {(shift.x + best_shift.x) / 2, (shift.z + best_shift.z) / 2};
        best_residual = tw_select(better, residual_squared, best_residual);
        best_shift = tw_vec2s_select(better, shift, best_shift);
        shift = tw_vec2s_select(better, stepped, halved);
    }
}

void TW_KERNEL(tw_sample_lanes)(const tw_wave_field *field, const tw_anchors *anchors, tw_wave_query *query,
                                tw_surfaces *surfaces)
{
    tw_vec2s position = {anchors->offset.x + query->offset.x, anchors->offset.z + query->offset.z};
    if (field->is_cartoon) {
        *surfaces = sample_cartoon(field, anchors, position);
        return;
    }
    tw_ints unconverged = query->active;
    particle water = {};
    if (query->detail == TW_WAVES_APPROXIMATE) {
        sum_waves(field, anchors, (tw_vec2s){position.x + query->shift.x, position.z + query->shift.z},
                  TW_WAVES_APPROXIMATE, query->blur, &water);
        tw_vec2s residual = {water.back_shift.x - query->shift.x, water.back_shift.z - query->shift.z};
        unconverged &=
            residual.x * residual.x + residual.z * residual.z > field->tolerance_squared * (1 - field->steepness);
        query->shift = water.back_shift;
    }
    surfaces->height = water.height;
    surfaces->slope = water.descent;
    surfaces->velocity = water.velocity;
    if (tw_any(unconverged))
        invert_displacement(field, anchors, query, position, unconverged, surfaces);
}

static void anchor_points(const tw_wave_field *field, const tw_point *points, size_t count, tw_anchors *anchors)
{
    double x[TW_LANES], z[TW_LANES];
    for (size_t lane = 0; lane < TW_LANES; lane++) {
        x[lane] = points[TW_MIN(lane, count - 1)].x;
        z[lane] = points[TW_MIN(lane, count - 1)].z;
    }
    TW_KERNEL(tw_anchor_lanes)(field, x, z, anchors);
}

static void write_samples(const tw_surfaces *surfaces, size_t count, tw_water_sample *samples)
{
    tw_vec3s normal = tw_get_normals(surfaces->slope), velocity = surfaces->velocity;
    for (size_t lane = 0; lane < TW_MIN(count, TW_LANES); lane++)
        samples[lane] = (tw_water_sample){surfaces->height[lane],
                                          {normal.x[lane], normal.y[lane], normal.z[lane]},
                                          {velocity.x[lane], velocity.y[lane], velocity.z[lane]}};
}

void TW_KERNEL(tw_sample_waves)(const tw_wave_field *field, const tw_point *points, size_t count,
                                tw_water_sample *samples)
{
    for (size_t first = 0; first < count; first += TW_LANES) {
        tw_anchors anchors;
        anchor_points(field, points + first, count - first, &anchors);
        tw_wave_query query = {.active = ~(tw_ints){}, .is_single_point = count - first == 1};
        tw_surfaces surfaces;
        TW_KERNEL(tw_sample_lanes)(field, &anchors, &query, &surfaces);
        write_samples(&surfaces, count - first, samples + first);
    }
}

tw_point TW_KERNEL(tw_displace_by_waves)(const tw_wave_field *field, tw_point rest, tw_water_sample *sample)
{
    tw_anchors anchors;
    anchor_points(field, &rest, 1, &anchors);
    particle water;
    sum_waves_at_point(field, &anchors, anchors.offset, &water);
    tw_surfaces surfaces =
        field->is_cartoon ? sample_cartoon(field, &anchors, anchors.offset) : get_surface(&water, (tw_vec2s){});
    write_samples(&surfaces, 1, sample);
    return (tw_point){rest.x - water.back_shift.x[0], sample->height, rest.z - water.back_shift.z[0]};
}
