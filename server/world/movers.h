// Bodies that take input: characters (swimmers and players' fish) and ships. `body` is an index in tw_bodies.
#pragma once

#include "physics/avatar.h"
#include "world/body_id.h"
#include "world/dynamics/dynamics.h"
#include "world/splash_emitter.h"

typedef struct tw_movers tw_movers;

// `bodies` and `ids` must outlive the result.
[[nodiscard]] tw_movers *tw_movers_create(const tw_scene *scene, tw_bodies *bodies, const tw_body_ids *ids);
void tw_movers_destroy(tw_movers *movers);
void tw_movers_visit_state(tw_movers *movers, tw_state_stream *stream);

// The first stage of a step: steps characters, and drives ships.
void tw_movers_step(tw_movers *movers, const tw_step_context *context, const tw_dynamics *dynamics,
                    tw_splash_emitter *emitter);
// After integration: moves the characters' bodies to where their steps and their decks have taken them.
void tw_movers_update_bodies(tw_movers *movers, const tw_step_context *context);

// The body's kind must be a swimmer or a fish. Follow it with tw_movers_teleport.
void tw_movers_add_character(tw_movers *movers, uint32_t body, bool is_player);

// These four do nothing if `body` is not a character. `ripples` may be null.
void tw_movers_remove_character(tw_movers *movers, uint32_t body);
void tw_movers_teleport(tw_movers *movers, const tw_ripples *ripples, uint32_t body, tw_point position, float heading);
void tw_movers_place_on_deck(tw_movers *movers, uint32_t body, uint32_t deck, tw_vec3 local_position);
// The input applies until the next call.
void tw_movers_set_input(tw_movers *movers, uint32_t body, tw_input input);

// A ship is a free body of the scene with a `top_speed`. Both values are clamped to [-1, 1], and apply until the next
// call. A positive rudder turns to starboard, from +x towards +z.
void tw_movers_steer_ship(tw_movers *movers, uint32_t body, float throttle, float rudder);

// Null if the body is not one. Valid until a character is added or removed.
tw_swimmer *tw_movers_get_swimmer(tw_movers *movers, uint32_t body);
const tw_avatar *tw_movers_get_avatar(const tw_movers *movers, uint32_t body);

// The body that `body` rides, or TW_NO_BODY.
uint32_t tw_movers_get_deck(const tw_movers *movers, uint32_t body);

// The players' bodies.
const tw_id_array *tw_movers_get_players(const tw_movers *movers);
uint32_t tw_movers_get_player_count(const tw_movers *movers);
