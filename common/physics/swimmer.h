// Character movement: a person who walks, rides decks, jumps, swims, dives and climbs out. The server and a predicting
// client call the same step. From tick N to N + 1:
//
//     tw_point at = tw_swimmer_get_position(&swimmer, deck); // deck: the state of body `swimmer.deck`, or nullptr
//     nearby.water = tw_wave_field_sample_at(&waves, at);    // the waves at tick N, without ripples
//     nearby.colliders = ...;                                // bodies within TW_SWIMMER_QUERY_RADIUS, at tick N
//     tw_swimmer_step(&swimmer, input, &nearby, nullptr);
//     tw_body_state body = tw_swimmer_get_body_state(&swimmer, deck_at_next_tick, ripple_height);
//
// The state never depends on ripples, which a client cannot predict. They only offset the resulting body state.
#pragma once

#include "physics/character_collision.h"
#include "physics/input.h"

constexpr float TW_SWIMMER_MASS = 75.0f;        // kg
constexpr float TW_SWIMMER_DRAFT = 0.4f;        // metres from the surface down to a floating swimmer's centre
constexpr float TW_SWIMMER_QUERY_RADIUS = 1.5f; // a body with no part this near its centre cannot affect a step
constexpr float TW_WALK_SPEED = 3.5f;           // m/s
constexpr float TW_SWIM_SPEED = 2.4f;
constexpr float TW_MAX_SWIMMER_SPEED = 30.0f;

typedef enum : uint8_t {
    TW_SWIMMER_AIRBORNE,
    TW_SWIMMER_WALKING,
    TW_SWIMMER_SWIMMING,
    TW_SWIMMER_DIVING,
    TW_SWIMMER_CLIMBING,
    TW_SWIMMER_MODE_COUNT
} tw_swimmer_mode;

typedef struct {
    uint32_t deck;     // the moving body that it rides, or TW_NO_BODY
    tw_point position; // in the deck's frame if it has one, as is `velocity`
    tw_vec3 velocity;
    float heading; // in the world: radians from +x towards +z
    tw_swimmer_mode mode;
    uint8_t cooldown_ticks; // until it can jump again

    // Set by a game's rules.
    uint8_t speed_penalty; // in 255ths. At 255 it neither moves nor jumps, as at a helm
    bool faces_view;       // it turns to the view direction rather than to the move direction
} tw_swimmer;

tw_kind_desc tw_swimmer_make_kind(void);
tw_swimmer tw_swimmer_make(tw_point position, float heading);

// `impulses` may be nullptr.
void tw_swimmer_step(tw_swimmer *swimmer, tw_input input, const tw_nearby_colliders *nearby,
                     tw_body_impulses *impulses);

// In the world. `deck` is ignored, and may be nullptr, when the swimmer has none.
tw_point tw_swimmer_get_position(const tw_swimmer *swimmer, const tw_body_state *deck);
tw_body_state tw_swimmer_get_body_state(const tw_swimmer *swimmer, const tw_body_state *deck, float ripple_height);
