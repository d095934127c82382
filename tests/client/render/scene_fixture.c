#include "scene_fixture.h"

#include "client/water.h"
#include "gl_validation.h"
#include "viewer/window.h"

scene_fixture fixture;

static tw_window window;
static tw_renderer *renderers[TW_QUALITY_COUNT];
static tidewire_waves exported_waves;

static void require(bool condition, const char *message)
{
    if (condition)
        return;
    fprintf(stderr, "%s\n", message);
    abort();
}

void fixture_open_context(void)
{
    tw_error error;
    require(tw_window_open(&window, &(tw_viewer_options){.offscreen = true, .size = {16, 16}}, &error), error.text);
}

int fixture_set_up(void **)
{
    fixture_open_context();
    glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
    gl_validation_install();
    return 0;
}

static void release_scene(void)
{
    if (fixture.ripples) {
        tw_ripple_exporter_destroy(fixture.frame.water.ripples);
        tw_ripple_window_destroy(fixture.ripples);
    }
    free(fixture.bodies.items);
    tw_gl_target_destroy(&fixture.target);
}

int fixture_tear_down(void **)
{
    release_scene();
    for (int i = 0; i < TW_QUALITY_COUNT; i++)
        tw_renderer_destroy(renderers[i]);
    // The context is not destroyed: that unloads the driver, and LeakSanitizer then reports its caches.
    return tw_gl_get_debug_message_count() != 0;
}

void fixture_reset(tw_quality quality, int width, int height)
{
    tw_error error;
    if (!renderers[quality])
        renderers[quality] = tw_renderer_create(quality, &error);
    require(renderers[quality], error.text);
    release_scene();
    fixture = (scene_fixture){.scene = {.serial = fixture.scene.serial + 1,
                                        .kinds = fixture.kinds,
                                        .sun = {-0.4f, 0.8f, 0.447f},
                                        .water_colour = {11, 61, 89},
                                        .clarity = 12,
                                        .haze = 0.2f},
                              .renderer = renderers[quality],
                              .target = tw_gl_target_create(width, height, GL_RGBA8, 0)};
    fixture.frame = (tw_frame){.framebuffer = fixture.target.framebuffer,
                               .width = width,
                               .height = height,
                               .scene = &fixture.scene,
                               .water = {.waves = &exported_waves}};
}

void fixture_look_at(tidewire_point from, tidewire_point at)
{
    double x = at.x - from.x, z = at.z - from.z;
    fixture.frame.camera =
        (tw_camera){.position = from, .yaw = (float)atan2(z, x), .pitch = (float)atan2(at.y - from.y, hypot(x, z))};
}

void fixture_set_wave(double length, double amplitude, double direction)
{
    tw_error error;
    uint32_t steepest;
    tw_wave_desc wave = {.length = length, .amplitude = amplitude, .direction = direction, .steepness = 1};
    require(tw_waves_from_list(&fixture.waves, (tw_wave_environment){}, &wave, 1, &steepest, &error), error.text);
}

void fixture_set_sea(double height, double period)
{
    tw_waves_from_sea(&fixture.waves, (tw_wave_environment){},
                      (tw_sea_state){.height = height, .period = period, .direction = 150, .seed = 1});
}

void fixture_set_basin(float x, float z, float depth)
{
    fixture.scene.has_basin = true;
    fixture.scene.basin_x = x;
    fixture.scene.basin_z = z;
    fixture.scene.basin_depth = depth;
}

void fixture_set_ripples(tw_ripple_settings settings)
{
    fixture.scene.has_ripples = true;
    fixture.ripples = tw_ripple_window_create(settings, nullptr, TW_SIMD_BASELINE);
    fixture.frame.water.ripples = tw_ripple_exporter_create(fixture.ripples);
}

uint32_t fixture_add_kind(tidewire_kind kind)
{
    tidewire_vec3 half = kind.half_extents;
    kind.bounding_radius = tw_length((tw_vec3){half.x, half.y, half.z});
    fixture.kinds[fixture.scene.kind_count] = kind;
    return fixture.scene.kind_count++;
}

uint32_t fixture_add_box_kind(tidewire_vec3 size, uint32_t rgb)
{
    return fixture_add_kind((tidewire_kind){.size = size,
                                            .half_extents = {size.x / 2, size.y / 2, size.z / 2},
                                            .colour = {(uint8_t)(rgb >> 16), (uint8_t)(rgb >> 8), (uint8_t)rgb}});
}

uint32_t fixture_add_sphere_kind(float radius, uint32_t rgb)
{
    uint32_t kind = fixture_add_box_kind((tidewire_vec3){2 * radius, 2 * radius, 2 * radius}, rgb);
    fixture.kinds[kind].shape = TIDEWIRE_SPHERE;
    fixture.kinds[kind].radius = radius;
    return kind;
}

uint32_t fixture_add_character_kind(uint32_t rgb)
{
    uint32_t kind = fixture_add_box_kind((tidewire_vec3){0.6f, 1.7f, 0.6f}, rgb);
    fixture.kinds[kind].shape = TIDEWIRE_CAPSULE;
    fixture.kinds[kind].mover = TIDEWIRE_SWIMMER;
    fixture.kinds[kind].radius = 0.3f;
    return kind;
}

uint32_t fixture_add_fish_kind(float length, uint32_t rgb)
{
    uint32_t kind = fixture_add_box_kind((tidewire_vec3){length, 0.24f * length, 0.18f * length}, rgb);
    fixture.kinds[kind].mover = TIDEWIRE_FISH;
    return kind;
}

tidewire_body *fixture_add_body(uint32_t kind, double x, double y, double z)
{
    TW_PUSH(fixture.bodies, (tidewire_body){.id = fixture.bodies.count,
                                            .kind = kind,
                                            .position = {x, y, z},
                                            .rotation = {0, 0, 0, 1},
                                            .player = TIDEWIRE_NONE,
                                            .deck = TIDEWIRE_NONE,
                                            .held = TIDEWIRE_NONE,
                                            .line_end = TIDEWIRE_NONE});
    return &fixture.bodies.items[fixture.bodies.count - 1];
}

void fixture_add_splash(double x, double z, float radius, float depth, tidewire_vec3 velocity)
{
    tw_tick tick = fixture.frame.water.moment.tick;
    tw_renderer_add_splash(fixture.renderer,
                           &(tidewire_splash){tick, x, z, radius, depth, velocity, TIDEWIRE_SPLASH_IMPACT});
    if (!fixture.ripples)
        return;
    tw_ripple_settings settings = tw_ripple_window_get_settings(fixture.ripples);
    tw_splash splash =
        tw_splash_quantise(settings, (tw_splash_desc){.x = x, .z = z, .radius = radius, .depth = depth}, tick);
    splash.lifetime = tw_splash_compute_lifetime(settings, radius, depth, false);
    require(tw_ripple_window_add(fixture.ripples, &splash), "tw_ripple_window_add rejected the splash");
}

void fixture_advance(uint32_t ticks)
{
    fixture.frame.water.moment.tick += ticks;
    double seconds = (double)ticks / TW_TICKS_PER_SECOND;
    TW_EACH (body, fixture.bodies) {
        body->position.x += body->velocity.x * seconds;
        body->position.y += body->velocity.y * seconds;
        body->position.z += body->velocity.z * seconds;
    }
}

void fixture_draw(void)
{
    tw_frame *frame = &fixture.frame;
    tidewire_point eye = frame->camera.position;
    frame->bodies = (tidewire_bodies){fixture.bodies.items, fixture.bodies.count};
    frame->water.moment.point_of_view = eye;
    frame->water.anchor = (tidewire_spot){eye.x + fixture.anchor_offset.x, eye.z + fixture.anchor_offset.z};
    tw_wave_field_evaluate(&fixture.field, &fixture.waves, frame->water.moment.tick, 0, TW_SIMD_BASELINE);
    tw_export_waves(&fixture.field, frame->water.anchor.x, frame->water.anchor.z, &exported_waves);
    fixture.scene.is_cartoon = fixture.waves.is_cartoon;

    tw_error error;
    require(tw_renderer_draw(fixture.renderer, frame, &error), error.text);
    require(tw_gl_get_debug_message_count() == 0, "OpenGL reported an error");
}

void fixture_draw_frames(uint32_t frames, uint32_t ticks_per_frame)
{
    for (uint32_t i = 0; i < frames; i++) {
        fixture_advance(ticks_per_frame);
        fixture_draw();
    }
}
