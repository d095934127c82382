// The game API's mathematics, which is the engine's with the public types.
#include "match/state.h"

#define VECTOR(v) TW_CONVERT(tw_vec3, v)
#define POINT(p) TW_CONVERT(tw_point, p)
#define QUAT(q) TW_CONVERT(tw_quat, q)

uint32_t tidewire_seconds_to_ticks(float seconds)
{
    return (uint32_t)rint((double)tw_clamp(seconds, 0, 7e7f) * TW_TICKS_PER_SECOND);
}

float tidewire_clamp(float value, float min, float max)
{
    return tw_clamp(value, min, max);
}

tidewire_vec3 tidewire_scale(tidewire_vec3 v, float factor)
{
    return TW_CONVERT(tidewire_vec3, tw_scale(VECTOR(v), factor));
}

tidewire_vec3 tidewire_add_scaled(tidewire_vec3 a, tidewire_vec3 b, float factor)
{
    return TW_CONVERT(tidewire_vec3, tw_add_scaled(VECTOR(a), VECTOR(b), factor));
}

float tidewire_length(tidewire_vec3 v)
{
    return tw_length(VECTOR(v));
}

tidewire_vec3 tidewire_normalize(tidewire_vec3 v)
{
    return TW_CONVERT(tidewire_vec3, tw_normalize(VECTOR(v)));
}

tidewire_vec3 tidewire_offset(tidewire_point from, tidewire_point to)
{
    return TW_CONVERT(tidewire_vec3, tw_offset(POINT(from), POINT(to)));
}

tidewire_point tidewire_translate(tidewire_point point, tidewire_vec3 offset)
{
    return TW_CONVERT(tidewire_point, tw_translate(POINT(point), VECTOR(offset)));
}

float tidewire_distance(tidewire_point a, tidewire_point b)
{
    return tw_distance(POINT(a), POINT(b));
}

float tidewire_horizontal_distance(tidewire_point a, tidewire_point b)
{
    return tw_horizontal_distance(POINT(a), POINT(b));
}

tidewire_vec3 tidewire_get_direction(float heading, float pitch)
{
    return TW_CONVERT(tidewire_vec3, tw_direction_from_angles(heading, pitch));
}

float tidewire_get_heading(tidewire_vec3 direction)
{
    return tw_get_heading(VECTOR(direction));
}

tidewire_vec3 tidewire_rotate(tidewire_quat rotation, tidewire_vec3 v)
{
    return TW_CONVERT(tidewire_vec3, tw_rotate(QUAT(rotation), VECTOR(v)));
}

tidewire_quat tidewire_turn_towards(tidewire_quat rotation, float heading, float fraction)
{
    return TW_CONVERT(tidewire_quat, tw_quat_nlerp(QUAT(rotation), tw_quat_from_axis_angle(TW_UP, -heading), fraction));
}

tidewire_point tidewire_to_world(tidewire_body_state frame, tidewire_vec3 local)
{
    return tidewire_translate(frame.position, tidewire_rotate(frame.rotation, local));
}

tidewire_vec3 tidewire_to_local(tidewire_body_state frame, tidewire_point point)
{
    return TW_CONVERT(tidewire_vec3, tw_to_local(TW_CONVERT(tw_body_state, frame).pose, POINT(point)));
}
