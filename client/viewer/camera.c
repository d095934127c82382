#include "viewer/camera.h"

#include <cglm/struct.h>

#include "core/assert.h"
#include "core/math.h"

constexpr float MAX_PITCH = 1.5f;          // radians
constexpr float ORBIT_PITCH_OFFSET = 0.3f; // radians below the player's look direction
constexpr float ORBIT_RADIUS_SCALE = 5.5f; // body radii, at zoom 0
constexpr float ZOOM_PER_STEP = 0.15f;
constexpr float PIVOT_SMOOTHING_RATE = 6;   // 1/s
constexpr float ARM_RECOVERY_RATE = 3;      // 1/s
constexpr float COLLISION_RADIUS = 0.25f;   // metres
constexpr float WAVE_CLEARANCE = 0.4f;      // metres
constexpr float EYE_HEIGHT_FRACTION = 0.8f; // of the body's half height
constexpr float FLY_SPEED = 8;              // m/s
constexpr float FLY_SPRINT_SCALE = 5;

static vec3s get_direction(float yaw, float pitch)
{
    return glms_vec3_rotate(glms_vec3_rotate(GLMS_XUP, pitch, GLMS_ZUP), -yaw, GLMS_YUP);
}

static tidewire_point translate_point(tidewire_point point, vec3s offset)
{
    return (tidewire_point){point.x + offset.x, point.y + offset.y, point.z + offset.z};
}

void tw_camera_set_free_view(tw_camera_controller *camera, tw_camera view)
{
    *camera = (tw_camera_controller){
        TW_CAMERA_FREE, view, view.yaw, view.pitch, .is_initialized = true, .zoom = camera->zoom, .arm_fraction = 1};
}

void tw_camera_cycle_mode(tw_camera_controller *camera)
{
    camera->mode = (camera->mode + 1) % TW_CAMERA_MODE_COUNT;
    camera->is_on_deck = false;
}

void tw_camera_apply_input(tw_camera_controller *camera, const tw_input_actions *actions, float seconds)
{
    camera->yaw = tw_wrap_angle(camera->yaw + actions->yaw_delta);
    if (actions->pitch_delta != 0)
        camera->pitch = glm_clamp(camera->pitch + actions->pitch_delta, -MAX_PITCH, MAX_PITCH);
    camera->zoom = glm_clamp(camera->zoom - ZOOM_PER_STEP * actions->zoom, -1, 1.8f);
    if (camera->mode != TW_CAMERA_FREE)
        return;
    vec3s motion = glms_vec3_add(glms_vec3_scale(get_direction(camera->yaw, camera->pitch), actions->forward),
                                 glms_vec3_scale(get_direction(camera->yaw + GLM_PI_2f, 0), actions->right));
    motion.y += (float)(!!(actions->pressed & (TIDEWIRE_JUMP | TIDEWIRE_USE)) -
                        !!(actions->pressed & (TIDEWIRE_DIVE | TIDEWIRE_SPAWN)));
    float speed = FLY_SPEED * (actions->pressed & TIDEWIRE_SPRINT ? FLY_SPRINT_SCALE : 1);
    camera->view.position = translate_point(camera->view.position, glms_vec3_scale(motion, speed * seconds));
}

static float get_smoothing_factor(float rate, float seconds)
{
    return 1 - expf(-rate * seconds);
}

// The lift that keeps `eye` above the waves. It fades to zero as `pivot` submerges by half a metre.
static float get_wave_lift(tidewire_client *client, tidewire_point pivot, tidewire_point eye)
{
    float pivot_depth = tidewire_waves_at(client, pivot.x, pivot.z).height - (float)pivot.y;
    float lift = tidewire_waves_at(client, eye.x, eye.z).height + WAVE_CLEARANCE - (float)eye.y;
    return fmaxf(lift, 0) * glm_clamp_zo(1 - 2 * pivot_depth);
}

static void update_orbit(tw_camera_controller *camera, tidewire_client *client, tidewire_point head, float body_radius,
                         float seconds)
{
    float size = glm_clamp(body_radius, 0.4f, 5);
    camera->pivot_height += (head.y - camera->pivot_height) * get_smoothing_factor(PIVOT_SMOOTHING_RATE, seconds);
    camera->pivot_height = fmin(fmax(camera->pivot_height, head.y - size / 2), head.y + size / 2);
    tidewire_point pivot = {head.x, camera->pivot_height + size / 3, head.z};
    camera->view.pitch = fmaxf(camera->pitch - ORBIT_PITCH_OFFSET, -MAX_PITCH);
    vec3s arm = glms_vec3_scale(get_direction(camera->yaw, camera->view.pitch),
                                -ORBIT_RADIUS_SCALE * size * expf(camera->zoom));
    arm.y += get_wave_lift(client, pivot, translate_point(pivot, arm));

    // Cast from the head, which is never inside a wall. The arm shortens immediately and extends smoothly.
    arm.y += (float)(pivot.y - head.y);
    float length = glms_vec3_norm(arm);
    vec3s unit = glms_vec3_normalize(arm);
    float hit_distance = tidewire_cast(client, head, (tidewire_vec3){unit.x, unit.y, unit.z}, length, COLLISION_RADIUS);
    camera->arm_fraction = fminf(hit_distance / length,
                                 glm_lerp(camera->arm_fraction, 1, get_smoothing_factor(ARM_RECOVERY_RATE, seconds)));
    camera->view.position = translate_point(head, glms_vec3_scale(arm, camera->arm_fraction));
}

static float get_heading(const tidewire_body *body)
{
    tidewire_quat q = body->rotation;
    vec3s forward = glms_quat_rotatev(glms_quat_init(q.x, q.y, q.z, q.w), GLMS_XUP);
    return atan2f(forward.z, forward.x);
}

// Only steerable decks rotate the camera: other bodies may spin or capsize.
static void rotate_with_deck(tw_camera_controller *camera, tidewire_client *client, const tidewire_body *body)
{
    const tidewire_body *deck = tidewire_find_body(client, body->deck);
    bool was_on_deck = camera->is_on_deck && camera->deck == body->deck;
    camera->is_on_deck = deck && tidewire_get_scene(client)->kinds[deck->kind].top_speed > 0;
    if (!camera->is_on_deck)
        return;
    if (was_on_deck)
        camera->yaw = tw_wrap_angle(camera->yaw + get_heading(deck) - camera->deck_heading);
    camera->deck = body->deck;
    camera->deck_heading = get_heading(deck);
}

// The initial free camera looks at the spawn area, from the edge of the water if that is bounded.
static void set_overview(tw_camera_controller *camera, const tidewire_scene *scene)
{
    float distance = isfinite(scene->water_half_x) ? glm_clamp(scene->water_half_x, 3, 25)
                                                   : glm_clamp(2 * scene->spawn_radius, 12, 25);
    tw_camera_set_free_view(camera,
                            (tw_camera){{scene->spawn.x - distance, distance / 2, scene->spawn.z}, .pitch = -0.4f});
}

void tw_camera_follow_body(tw_camera_controller *camera, tidewire_client *client, const tidewire_body *body,
                           float seconds)
{
    const tidewire_scene *scene = tidewire_get_scene(client);
    TW_ASSERT(scene);
    if (!camera->is_initialized && camera->mode == TW_CAMERA_FREE)
        set_overview(camera, scene);
    if (body && camera->mode != TW_CAMERA_FREE) {
        const tidewire_kind *kind = &scene->kinds[body->kind];
        rotate_with_deck(camera, client, body);
        tidewire_point head = body->position;
        head.y += kind->box_centre.y + EYE_HEIGHT_FRACTION * kind->half_extents.y;
        if (!camera->is_initialized) {
            camera->yaw = get_heading(body);
            camera->pitch = 0;
            camera->pivot_height = head.y;
            camera->arm_fraction = 1;
            camera->is_initialized = true;
        }
        if (camera->mode == TW_CAMERA_ORBIT)
            update_orbit(camera, client, head, kind->bounding_radius, seconds);
        else
            camera->view.position = head;
    }
    camera->view.yaw = camera->yaw;
    if (camera->mode != TW_CAMERA_ORBIT)
        camera->view.pitch = camera->pitch;
}
