#include "render/frame_context.h"

#include "core/assert.h"

// These mirror frame.glsl.
constexpr float NEAR_METRES = 0.1f;
constexpr float FAR_METRES = 20000;
constexpr double LOOP_SECONDS = 256;
constexpr double PATTERN_METRES = 240; // a multiple of the period of every pattern on the water

constexpr float DEFAULT_FIELD_OF_VIEW_DEGREES = 55;
constexpr double MAX_STEP_SECONDS = 1;       // by which the effects advance in one frame
constexpr float OPEN_WATER_HALF_SIZE = 1e9f; // metres
constexpr float CARTOON_MEAN_LEVEL = 1.32f;  // of the cartoon wave, in units of its `height`

static vec3s to_cglm(tw_vec3 v)
{
    return (vec3s){{v.x, v.y, v.z}};
}

static void set_camera(tw_frame_uniforms *uniforms, const tw_frame *frame, tw_vec3 eye)
{
    const tw_camera *camera = &frame->camera;
    float field_of_view = camera->field_of_view > 0 ? camera->field_of_view : glm_rad(DEFAULT_FIELD_OF_VIEW_DEGREES);
    float half_height = tanf(field_of_view / 2), width = (float)frame->width, height = (float)frame->height;
    tw_vec3 forward = tw_direction_from_angles(camera->yaw, camera->pitch),
            right = tw_direction_from_angles(camera->yaw + TW_PI_F / 2, 0);
    tw_vec3 up = tw_cross(right, forward);
    uniforms->eye = eye;
    uniforms->view_forward = forward;
    uniforms->view_right = tw_scale(right, half_height * width / height);
    uniforms->view_up = tw_scale(up, half_height);
    uniforms->pixel_angle = 2 * half_height / height;
    uniforms->resolution = (vec2s){{width, height}};
    uniforms->view_projection = glms_mat4_mul(glms_perspective(field_of_view, width / height, NEAR_METRES, FAR_METRES),
                                              glms_look(to_cglm(eye), to_cglm(forward), to_cglm(up)));
}

bool tw_frame_project_point(const tw_frame *frame, tidewire_point point, float *x, float *y)
{
    tw_frame_uniforms view;
    set_camera(&view, frame, (tw_vec3){});
    tidewire_point eye = frame->camera.position;
    vec4s offset = {{(float)(point.x - eye.x), (float)(point.y - eye.y), (float)(point.z - eye.z), 1}};
    vec4s clip = glms_mat4_mulv(view.view_projection, offset);
    if (!(clip.w > NEAR_METRES))
        return false;
    *x = view.resolution.x / 2 * (1 + clip.x / clip.w);
    *y = view.resolution.y / 2 * (1 - clip.y / clip.w);
    return true;
}

static float srgb_to_linear(uint8_t channel)
{
    return powf((float)channel / 255, 2.2f);
}

// Per metre. The weaker a channel is in the water's colour, the faster the water absorbs it.
static float get_extinction(float channel, float max_channel, float clarity)
{
    return (1.3f + 1.15f * logf((max_channel + 1e-3f) / (channel + 0.012f * max_channel + 1e-3f))) / clarity;
}

static void set_lighting(tw_frame_uniforms *u, const tidewire_scene *scene)
{
    u->sun = tw_normalize(tw_vec3_from(scene->sun));
    u->haze = scene->haze;
    u->is_cartoon = scene->is_cartoon;

    // The air mass grows as the sun sets, and attenuates blue most.
    float air_mass = 1 / (TW_MAX(u->sun.y, 0) + 0.06f);
    tw_vec3 transmittance = {expf(-0.04f * air_mass), expf(-0.105f * air_mass), expf(-0.22f * air_mass)};
    u->sun_colour = tw_scale(transmittance, (2.9f - 0.9f * u->sun.y) * (1 - 0.6f * u->haze * u->haze));
    float daylight = 0.7f + 0.3f * glm_smoothstep(0, 0.3f, u->sun.y), overcast = 0.25f * u->haze * u->haze;
    u->ambient = tw_scale((tw_vec3){0.3f + 1.3f * overcast, 0.44f + overcast, 0.6f + 0.5f * overcast}, daylight);

    const uint8_t *srgb = scene->water_colour;
    tw_vec3 rgb = u->water_colour =
        (tw_vec3){srgb_to_linear(srgb[0]), srgb_to_linear(srgb[1]), srgb_to_linear(srgb[2])};
    float max = fmaxf(rgb.x, fmaxf(rgb.y, rgb.z)), clarity = fmaxf(scene->clarity, 0.1f);
    u->extinction = (tw_vec3){get_extinction(rgb.x, max, clarity), get_extinction(rgb.y, max, clarity),
                              get_extinction(rgb.z, max, clarity)};
}

static void set_sea_state(tw_frame_uniforms *u, const tidewire_waves *waves, bool is_enclosed)
{
    float height_variance = 0, slope_variance = 0, max_slope = 0;
    tw_vec3 wind = {1e-6f, 0, 0};
    for (const tidewire_wave *wave = waves->waves; wave < waves->waves + waves->count; wave++) {
        float slope = wave->amplitude * wave->wavenumber;
        height_variance += wave->amplitude * wave->amplitude / 2;
        slope_variance += slope * slope / 2;
        max_slope += fabsf(slope);
        wind = tw_add_scaled(wind, (tw_vec3){wave->kx, 0, wave->kz}, fabsf(wave->amplitude));
    }
    wind = tw_normalize(wind);
    u->wind = (vec2s){{wind.x, wind.z}};
    u->wave_height = waves->is_cartoon ? waves->cartoon.height : sqrtf(height_variance);
    u->wave_slope = sqrtf(slope_variance);
    u->mean_level = waves->is_cartoon ? CARTOON_MEAN_LEVEL * waves->cartoon.height : 0;
    // A high sea implies a strong wind, which breaks crests at a lower steepness.
    float min_threshold = 0.23f - 0.075f * fminf(u->wave_height, 1.2f);
    u->breaking_threshold = fmaxf(min_threshold, fminf(1.25f * u->wave_slope, 0.7f * max_slope));
    u->wavelet_slope = (is_enclosed ? 0.011f : 0.02f) + 0.36f * fminf(u->wave_slope, 0.14f);
}

// The centre, ahead of the camera, at which a map of this half size covers most of the view.
static tidewire_spot get_map_centre(const tw_camera *camera, float half_size)
{
    float distance = 0.6f * half_size * cosf(camera->pitch);
    return (tidewire_spot){camera->position.x + distance * cosf(camera->yaw),
                           camera->position.z + distance * sinf(camera->yaw)};
}

// Along one axis. The centre is clamped so that few texels fall outside the water's bounds.
static float get_window_corner(double centre, double anchor, float size, int texel_count, float water_half_size)
{
    double texel = size / (double)texel_count, max_offset = fmax(water_half_size - 0.38 * size, 0);
    return (float)(round(fmin(fmax(centre, -max_offset), max_offset) / texel) * texel - size / 2 - anchor);
}

static tw_map_window get_map_window(const tw_frame_context *context, float size, int texel_count)
{
    vec2s half_size = context->uniforms.water_half_size;
    size = fminf(size, 2.64f * fmaxf(half_size.x, half_size.y));
    tidewire_spot centre = get_map_centre(&context->frame->camera, size / 2), anchor = context->frame->water.anchor;
    bool is_enclosed = context->water_bounds.is_enclosed;
    return (tw_map_window){
        get_window_corner(centre.x, anchor.x, size, texel_count, is_enclosed ? half_size.x : INFINITY),
        get_window_corner(centre.z, anchor.z, size, texel_count, is_enclosed ? half_size.y : INFINITY), size, 1 / size};
}

// The shadow map is snapped to whole texels, so that shadow edges do not shimmer as the camera moves.
static void set_shadow_projection(tw_frame_context *context)
{
    constexpr float SHADOW_NEAR_METRES = -150;
    constexpr float SHADOW_FAR_METRES = 100;
    tw_frame_uniforms *u = &context->uniforms;
    float half = context->preset->shadows.metres / 2;
    u->shadow_texel = 2 * half / (float)context->preset->shadows.size;
    tw_vec3 right = tw_direction_from_angles(atan2f(u->sun.z, u->sun.x) - TW_PI_F / 2, 0), up = tw_cross(u->sun, right);
    tidewire_spot world = get_map_centre(&context->frame->camera, half);
    tw_vec3 centre = tw_frame_context_to_local(context, (tidewire_point){world.x, 0, world.z});
    centre = tw_add_scaled(centre, right, -(float)remainder(world.x * right.x + world.z * right.z, u->shadow_texel));
    centre = tw_add_scaled(centre, up, -(float)remainder(world.x * up.x + world.z * up.z, u->shadow_texel));
    u->shadow_projection = glms_mat4_mul(glms_ortho(-half, half, -half, half, SHADOW_NEAR_METRES, SHADOW_FAR_METRES),
                                         glms_look(to_cglm(centre), to_cglm(tw_scale(u->sun, -1)), to_cglm(up)));
}

// Reduces the anchor modulo each pattern's period, so that the patterns stay fixed in the world.
static void set_pattern_origins(tw_frame_uniforms *u, tidewire_spot anchor)
{
    static const struct {
        double metres, radians;
    } tiles[TW_WAVELET_LAYER_COUNT] = {{2.3, 0.4}, {7.7, 1.5}, {37, 2.9}};
    for (int i = 0; i < TW_WAVELET_LAYER_COUNT; i++) {
        double x = cos(tiles[i].radians) / tiles[i].metres, z = sin(tiles[i].radians) / tiles[i].metres;
        u->wavelet_transforms[i] = (vec4s){{(float)x, (float)z, (float)remainder(x * anchor.x - z * anchor.z, 1),
                                            (float)remainder(z * anchor.x + x * anchor.z, 1)}};
    }
    u->pattern_origin =
        (vec2s){{(float)remainder(anchor.x, PATTERN_METRES), (float)remainder(anchor.z, PATTERN_METRES)}};
}

void tw_frame_context_init(tw_frame_context *context, const tw_frame *frame, const tw_quality_preset *preset,
                           tw_water_bounds water_bounds, double previous_seconds)
{
    const tw_frame_water *water = &frame->water;
    TW_ASSERT(frame->scene && water->waves && water->waves->count <= TIDEWIRE_MOST_WAVES);
    double seconds = ((double)water->moment.tick + water->moment.fraction) / TIDEWIRE_TICKS_PER_SECOND;
    *context = (tw_frame_context){.frame = frame, .preset = preset, .water_bounds = water_bounds, .seconds = seconds};
    if (!water->waves->is_cartoon && (water->waves->count == 0 || water->waves->count == 32))
        context->wave_variant = water->waves->count ? TW_WAVE_VARIANT_32 : TW_WAVE_VARIANT_NONE;

    tw_frame_uniforms *u = &context->uniforms;
    set_camera(u, frame, tw_frame_context_to_local(context, frame->camera.position));
    vec4s planes[6];
    glms_frustum_planes(u->view_projection, planes);
    for (int i = 0; i < 4; i++)
        context->frustum_normals[i] = (tw_vec3){planes[i].x, planes[i].y, planes[i].z};
    set_lighting(u, frame->scene);
    set_sea_state(u, water->waves, water_bounds.is_enclosed);
    set_shadow_projection(context);
    set_pattern_origins(u, water->anchor);

    u->seconds = (float)fmod(seconds, LOOP_SECONDS);
    u->step_seconds = (float)fmin(fmax(seconds - previous_seconds, 0), MAX_STEP_SECONDS);
    u->effects = ~frame->disabled_effects;
    u->shows_ripples = (frame->debug_views & TW_DEBUG_RIPPLES) != 0;
    u->caustic_depth = water_bounds.is_enclosed ? fminf(water_bounds.depth, 4) : 3;
    u->water_half_size = (vec2s){{OPEN_WATER_HALF_SIZE, OPEN_WATER_HALF_SIZE}};
    if (water_bounds.is_enclosed) {
        u->water_centre = (vec2s){{(float)-water->anchor.x, (float)-water->anchor.z}};
        u->water_half_size = (vec2s){{water_bounds.half_x, water_bounds.half_z}};
    }
    u->foam_window = get_map_window(context, preset->foam.metres, preset->foam.eddy_size);
    u->caustic_window = get_map_window(context, preset->caustics.metres, preset->caustics.size);
}
