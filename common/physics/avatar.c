#include "physics/avatar.h"

#include <string.h>

void tw_avatar_step(tw_avatar *avatar, const tw_kind *kind, tw_input input, const tw_nearby_colliders *nearby,
                    tw_body_impulses *impulses)
{
    if (avatar->is_fish)
        tw_fish_step(&avatar->fish, kind, input, nearby, impulses);
    else
        tw_swimmer_step(&avatar->swimmer, input, nearby, impulses);
}

tw_body_state tw_avatar_get_body_state(const tw_avatar *avatar, const tw_body_state *deck, float ripple_height)
{
    return avatar->is_fish ? tw_fish_get_body_state(&avatar->fish)
                           : tw_swimmer_get_body_state(&avatar->swimmer, deck, ripple_height);
}

// An export is the struct's members in order, without padding. The last byte of each is a bool.
constexpr size_t SWIMMER_TAIL_BYTES = TW_SWIMMER_BYTES - sizeof(uint32_t); // after `deck`
static_assert(offsetof(tw_fish, is_airborne) == TW_FISH_BYTES - 1 &&
                  offsetof(tw_swimmer, faces_view) - offsetof(tw_swimmer, position) == SWIMMER_TAIL_BYTES - 1,
              "these structs are part of the protocol");

size_t tw_avatar_export(const tw_avatar *avatar, uint8_t bytes[TW_MAX_AVATAR_BYTES])
{
    if (avatar->is_fish) {
        memcpy(bytes, &avatar->fish, TW_FISH_BYTES);
        return TW_FISH_BYTES;
    }
    memcpy(bytes, &avatar->swimmer.deck, sizeof(uint32_t));
    memcpy(bytes + sizeof(uint32_t), (const char *)&avatar->swimmer + offsetof(tw_swimmer, position),
           SWIMMER_TAIL_BYTES);
    return TW_SWIMMER_BYTES;
}

static bool decode_swimmer(const uint8_t *bytes, tw_swimmer *swimmer)
{
    memcpy(&swimmer->deck, bytes, sizeof(uint32_t));
    memcpy((char *)swimmer + offsetof(tw_swimmer, position), bytes + sizeof(uint32_t), SWIMMER_TAIL_BYTES - 1);
    swimmer->faces_view = bytes[TW_SWIMMER_BYTES - 1];
    return tw_length(swimmer->velocity) <= 2 * TW_MAX_SWIMMER_SPEED && fabsf(swimmer->heading) <= TW_TAU_F &&
           swimmer->mode < TW_SWIMMER_MODE_COUNT && (swimmer->deck == TW_NO_BODY || swimmer->deck < TW_MAX_BODIES);
}

static bool decode_fish(const uint8_t *bytes, tw_fish *fish)
{
    memcpy(fish, bytes, TW_FISH_BYTES - 1);
    fish->is_airborne = bytes[TW_FISH_BYTES - 1];
    return tw_length(fish->velocity) <= 10 * TW_MAX_BODY_SPEED && fabsf(fish->heading) <= TW_TAU_F &&
           fabsf(fish->pitch) <= TW_PI_F && fabsf(fish->yaw_rate) <= 1000;
}

bool tw_avatar_import(tw_avatar *avatar, const uint8_t *bytes, size_t size)
{
    constexpr double limit = 2 * TW_MAX_COORDINATE;
    tw_avatar decoded = {.is_fish = size == TW_FISH_BYTES};
    bool is_valid = decoded.is_fish ? decode_fish(bytes, &decoded.fish)
                                    : size == TW_SWIMMER_BYTES && decode_swimmer(bytes, &decoded.swimmer);
    tw_point position = tw_avatar_get_local_position(&decoded);
    if (!(is_valid && fabs(position.x) <= limit && fabs(position.y) <= limit && fabs(position.z) <= limit))
        return false;
    *avatar = decoded;
    return true;
}

void tw_avatar_visit_state(tw_avatar *avatar, tw_state_stream *stream)
{
    uint8_t bytes[TW_MAX_AVATAR_BYTES];
    uint32_t size = stream->mode == TW_STATE_RESTORE ? 0 : (uint32_t)tw_avatar_export(avatar, bytes);
    size = tw_state_visit_count(stream, size, sizeof bytes, 1, "avatar bytes");
    tw_state_visit_bytes(stream, bytes, size);
    if (tw_state_is_restoring(stream))
        tw_state_check(stream, tw_avatar_import(avatar, bytes, size), "an avatar has a value that is out of range");
}
