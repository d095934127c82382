// A player's character: a swimmer or a fish. The server, the protocol and prediction treat the two alike.
#pragma once

#include "physics/fish.h"
#include "physics/swimmer.h"

typedef struct {
    bool is_fish;
    union {
        tw_swimmer swimmer;
        tw_fish fish;
    };
} tw_avatar;

// The body that it rides, or TW_NO_BODY.
static inline uint32_t tw_avatar_get_deck(const tw_avatar *avatar)
{
    return avatar->is_fish ? TW_NO_BODY : avatar->swimmer.deck;
}

// In its deck's frame, if it has one.
static inline tw_point tw_avatar_get_local_position(const tw_avatar *avatar)
{
    return avatar->is_fish ? avatar->fish.position : avatar->swimmer.position;
}

// A body with no part this near its centre cannot affect a step.
static inline float tw_avatar_get_query_radius(const tw_avatar *avatar, const tw_kind *kind)
{
    return avatar->is_fish ? tw_fish_get_query_radius(kind) : TW_SWIMMER_QUERY_RADIUS;
}

// `impulses` may be nullptr.
void tw_avatar_step(tw_avatar *avatar, const tw_kind *kind, tw_input input, const tw_nearby_colliders *nearby,
                    tw_body_impulses *impulses);

// As tw_swimmer_get_body_state.
tw_body_state tw_avatar_get_body_state(const tw_avatar *avatar, const tw_body_state *deck, float ripple_height);

// The whole state as little-endian bytes, whose count identifies the type. Importing fails, and changes nothing, if a
// number is out of range.
constexpr int TW_SWIMMER_BYTES = 48;
constexpr int TW_FISH_BYTES = 50;
constexpr int TW_MAX_AVATAR_BYTES = TW_FISH_BYTES;
size_t tw_avatar_export(const tw_avatar *avatar, uint8_t bytes[TW_MAX_AVATAR_BYTES]);
[[nodiscard]] bool tw_avatar_import(tw_avatar *avatar, const uint8_t *bytes, size_t size);

void tw_avatar_visit_state(tw_avatar *avatar, tw_state_stream *stream);
