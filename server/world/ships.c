#include "world/ships.h"

#include "core/units.h"

constexpr float SECONDS_TO_TOP_SPEED = 5.0f;
constexpr float REVERSE_SPEED_RATIO = 0.4f;
constexpr float KEEL_DAMPING = 2.0f;         // 1/s, of sideways velocity
constexpr float CONTROLLER_FREQUENCY = 2.0f; // rad/s
constexpr float MAX_DRAG_RATE = 10.0f;       // 1/s
constexpr float MIN_RUDDER_EFFECT = 0.4f;    // at rest. A real rudder has none, but players need to turn
constexpr float MAX_AGROUND_TRACTION = 0.6f;

// A critically damped PI controller: its integral term balances whatever drag the scene gave the hull. The term is
// limited by the speed, so a blocked ship does not wind it up and climb a beach. Returns the change of `value`.
static float update_controller(float *integral, float target, float value, float max_value)
{
    float error = tw_clamp(target - value, -max_value / 16, max_value / 16);
    float limit = max_value / 16 + MAX_DRAG_RATE * fabsf(value);
    *integral = tw_clamp(*integral + CONTROLLER_FREQUENCY * CONTROLLER_FREQUENCY * (target - value) * TW_TICK_SECONDS,
                         -limit, limit);
    return (*integral + 2 * CONTROLLER_FREQUENCY * error) * TW_TICK_SECONDS;
}

// 1 above 80% of the ship's resting displacement, and 0 below 50%.
static float get_traction(const tw_kind *kind, float submersion, float water_density)
{
    if (kind->desc.floating == TW_FLOAT_PLANE)
        return 1;
    float resting_submersion = TW_MIN(kind->mass / (kind->volume * water_density), 1.0f);
    return tw_clamp((submersion / resting_submersion - 0.5f) / 0.3f, 0, 1);
}

static void update_target_speed(tw_ship_controls *controls, float speed, float top_speed)
{
    if (controls->target_speed == 0 && controls->throttle != 0)
        controls->target_speed = tw_clamp(speed, -top_speed, top_speed);
    float target = top_speed * controls->throttle * (controls->throttle < 0 ? REVERSE_SPEED_RATIO : 1);
    float max_change = top_speed * TW_TICK_SECONDS / SECONDS_TO_TOP_SPEED, max_lead = top_speed / 8;
    target = tw_clamp(target, controls->target_speed - max_change, controls->target_speed + max_change);
    // Anti-windup: a ship that was stopped accelerates again from its actual speed.
    controls->target_speed = tw_clamp(target, TW_MIN(speed, 0.0f) - max_lead, TW_MAX(speed, 0.0f) + max_lead);
}

bool tw_ship_drive(tw_ship_controls *controls, tw_bodies *bodies, uint32_t index, float water_density)
{
    const tw_kind *kind = tw_bodies_get_kind(bodies, index);
    tw_body_state state = tw_bodies_get_state(bodies, index);
    tw_mat3 axes = tw_quat_to_mat3(state.pose.rotation);
    tw_vec3 forward = tw_normalize((tw_vec3){axes.x.x, 0, axes.x.z}), starboard = {-forward.z, 0, forward.x};
    float speed = tw_dot(state.velocity, forward), top_speed = kind->desc.top_speed, turn_rate = kind->desc.turn_rate;

    float traction = get_traction(kind, bodies->submersion[index], water_density);
    if (traction < MAX_AGROUND_TRACTION && bodies->submersion[index] > 0 && controls->throttle * axes.x.y < 0 &&
        fabsf(speed) < 1) {
        // A ship that is aground can always back off downhill.
        float change = copysignf(TW_GRAVITY_F * TW_TICK_SECONDS, controls->throttle);
        tw_bodies_set_velocity(bodies, index, tw_add_scaled(state.velocity, axes.x, change), state.angular_velocity);
        return false;
    }
    bool is_afloat = traction > 0 && axes.y.y > 0;
    bool is_idle = controls->throttle == 0 && controls->rudder == 0 && controls->target_speed == 0;
    if (!is_afloat || is_idle || (bodies->flags[index] & TW_BODY_HELD)) {
        controls->target_speed = controls->thrust_integral = controls->yaw_integral = 0;
        return false;
    }
    update_target_speed(controls, speed, top_speed);
    float rudder_effect = tw_clamp(3 * fabsf(speed) / top_speed, MIN_RUDDER_EFFECT, 1);
    state.angular_velocity.y +=
        update_controller(&controls->yaw_integral, -controls->rudder * turn_rate * rudder_effect,
                          state.angular_velocity.y, 4 * turn_rate);
    state.velocity =
        tw_add_scaled(state.velocity, starboard, -KEEL_DAMPING * TW_TICK_SECONDS * tw_dot(state.velocity, starboard));
    float thrust = update_controller(&controls->thrust_integral, controls->target_speed, speed, top_speed);
    tw_bodies_set_velocity(bodies, index, tw_add_scaled(state.velocity, forward, traction * thrust),
                           state.angular_velocity);
    return true;
}
