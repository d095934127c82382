#include "world/movers.h"

#include "core/assert.h"
#include "world/ships.h"

constexpr uint32_t CHARACTERS_PER_TASK = 64;
constexpr uint32_t NO_CHARACTER = UINT32_MAX;

typedef struct {
    uint32_t body;
    uint32_t deck_generation;
    tw_input input;
    tw_avatar avatar;
    float water_height; // within a step
} character;

typedef struct {
    uint32_t body;
    tw_ship_controls controls;
} ship;

// One task's scratch space and output.
typedef struct {
    tw_id_array nearby_bodies;
    TW_ARRAY(tw_collider) colliders;
    TW_ARRAY(tw_body_impulse) impulses;
} workspace;

struct tw_movers {
    tw_bodies *bodies;
    const tw_body_ids *ids;
    TW_ARRAY(character) characters;
    tw_id_array character_by_body;
    TW_ARRAY(workspace) workspaces;
    TW_ARRAY(ship) ships;
    tw_id_array players;
};

tw_movers *tw_movers_create(const tw_scene *scene, tw_bodies *bodies, const tw_body_ids *ids)
{
    tw_movers *movers = TW_NEW(tw_movers, 1);
    *movers = (tw_movers){.bodies = bodies, .ids = ids};
    for (uint32_t index = 0; index < scene->bodies.count; index++) {
        const tw_kind_desc *desc = &scene->kinds.items[scene->bodies.items[index].kind];
        if (desc->mover == TW_MOVER_FREE && desc->floating != TW_FLOAT_POINT && desc->top_speed > 0)
            TW_PUSH(movers->ships, (ship){.body = index});
    }
    return movers;
}

void tw_movers_destroy(tw_movers *movers)
{
    TW_EACH (scratch, movers->workspaces) {
        free(scratch->nearby_bodies.items);
        free(scratch->colliders.items);
        free(scratch->impulses.items);
    }
    free(movers->workspaces.items);
    free(movers->characters.items);
    free(movers->character_by_body.items);
    free(movers->ships.items);
    free(movers->players.items);
    free(movers);
}

static character *find_character(const tw_movers *movers, uint32_t body)
{
    uint32_t index = body < movers->character_by_body.count ? movers->character_by_body.items[body] : NO_CHARACTER;
    return index == NO_CHARACTER ? nullptr : &movers->characters.items[index];
}

static bool is_swimming(const tw_avatar *avatar)
{
    return !avatar->is_fish && avatar->swimmer.mode == TW_SWIMMER_SWIMMING;
}

// Copies the avatar's pose and velocity to its body.
static void update_body(tw_bodies *bodies, const tw_ripples *ripples, const character *mover)
{
    const tw_avatar *avatar = &mover->avatar;
    uint32_t deck = tw_avatar_get_deck(avatar);
    tw_body_state deck_state = deck == TW_NO_BODY ? (tw_body_state){} : tw_bodies_get_state(bodies, deck);
    tw_point position = tw_avatar_get_local_position(avatar);
    float ripple_height =
        ripples && is_swimming(avatar) ? tw_ripples_sample(ripples, position.x, position.z).height : 0;
    tw_bodies_set_state(bodies, mover->body, tw_avatar_get_body_state(avatar, &deck_state, ripple_height));
}

static void append_character(tw_movers *movers, character mover)
{
    while (movers->character_by_body.count <= mover.body)
        TW_PUSH(movers->character_by_body, NO_CHARACTER);
    movers->character_by_body.items[mover.body] = movers->characters.count;
    TW_PUSH(movers->characters, mover);
    if (movers->workspaces.count * CHARACTERS_PER_TASK < movers->characters.count)
        TW_PUSH(movers->workspaces, (workspace){});
}

void tw_movers_add_character(tw_movers *movers, uint32_t body, bool is_player)
{
    tw_mover type = tw_bodies_get_kind(movers->bodies, body)->desc.mover;
    TW_ASSERT((type == TW_MOVER_SWIMMER || type == TW_MOVER_FISH) && !find_character(movers, body));
    append_character(movers, (character){.body = body, .avatar.is_fish = type == TW_MOVER_FISH});
    if (is_player)
        TW_PUSH(movers->players, body);
}

void tw_movers_remove_character(tw_movers *movers, uint32_t body)
{
    character *mover = find_character(movers, body);
    if (!mover)
        return;
    *mover = movers->characters.items[--movers->characters.count];
    movers->character_by_body.items[mover->body] = movers->character_by_body.items[body];
    movers->character_by_body.items[body] = NO_CHARACTER;
    TW_EACH (player, movers->players)
        if (*player == body)
            *player = movers->players.items[--movers->players.count];
}

void tw_movers_teleport(tw_movers *movers, const tw_ripples *ripples, uint32_t body, tw_point position, float heading)
{
    character *mover = find_character(movers, body);
    if (!mover)
        return;
    if (mover->avatar.is_fish) {
        mover->avatar.fish = tw_fish_make(position, heading);
    } else {
        tw_swimmer old = mover->avatar.swimmer;
        mover->avatar.swimmer = tw_swimmer_make(position, heading);
        mover->avatar.swimmer.speed_penalty = old.speed_penalty;
        mover->avatar.swimmer.faces_view = old.faces_view;
    }
    update_body(movers->bodies, ripples, mover);
}

void tw_movers_place_on_deck(tw_movers *movers, uint32_t body, uint32_t deck, tw_vec3 local_position)
{
    TW_ASSERT(deck < movers->bodies->count);
    character *mover = find_character(movers, body);
    if (!mover || mover->avatar.is_fish)
        return;
    mover->avatar.swimmer.deck = deck;
    mover->avatar.swimmer.position = tw_translate((tw_point){}, local_position);
    mover->avatar.swimmer.velocity = (tw_vec3){};
    mover->avatar.swimmer.mode = TW_SWIMMER_WALKING;
    mover->deck_generation = movers->ids->generations.items[deck];
    update_body(movers->bodies, nullptr, mover);
}

void tw_movers_set_input(tw_movers *movers, uint32_t body, tw_input input)
{
    character *mover = find_character(movers, body);
    if (mover)
        mover->input = input;
}

void tw_movers_steer_ship(tw_movers *movers, uint32_t body, float throttle, float rudder)
{
    TW_EACH (mover, movers->ships)
        if (mover->body == body) {
            mover->controls.throttle = tw_clamp(throttle, -1, 1);
            mover->controls.rudder = tw_clamp(rudder, -1, 1);
        }
}

tw_swimmer *tw_movers_get_swimmer(tw_movers *movers, uint32_t body)
{
    character *mover = find_character(movers, body);
    return mover && !mover->avatar.is_fish ? &mover->avatar.swimmer : nullptr;
}

const tw_avatar *tw_movers_get_avatar(const tw_movers *movers, uint32_t body)
{
    const character *mover = find_character(movers, body);
    return mover ? &mover->avatar : nullptr;
}

uint32_t tw_movers_get_deck(const tw_movers *movers, uint32_t body)
{
    const character *mover = find_character(movers, body);
    return mover ? tw_avatar_get_deck(&mover->avatar) : TW_NO_BODY;
}

const tw_id_array *tw_movers_get_players(const tw_movers *movers)
{
    return &movers->players;
}

uint32_t tw_movers_get_player_count(const tw_movers *movers)
{
    return movers->players.count;
}

typedef struct {
    tw_movers *movers;
    const tw_step_context *context;
    const tw_dynamics *dynamics;
} step_job;

static bool is_alive_and_free(const tw_bodies *bodies, uint32_t index)
{
    return tw_bodies_is_alive(bodies, index) && !(bodies->flags[index] & TW_BODY_HELD);
}

// A rider whose deck was removed or picked up continues from its position in the world.
static void leave_invalid_deck(const tw_movers *movers, character *mover)
{
    uint32_t deck = tw_avatar_get_deck(&mover->avatar);
    if (deck == TW_NO_BODY ||
        (is_alive_and_free(movers->bodies, deck) && movers->ids->generations.items[deck] == mover->deck_generation))
        return;
    tw_body_state state = tw_bodies_get_state(movers->bodies, mover->body);
    mover->avatar.swimmer.deck = TW_NO_BODY;
    mover->avatar.swimmer.position = state.pose.position;
    mover->avatar.swimmer.velocity = state.velocity;
    mover->avatar.swimmer.mode = TW_SWIMMER_AIRBORNE;
}

static tw_point get_position(const tw_bodies *bodies, const tw_avatar *avatar)
{
    if (tw_avatar_get_deck(avatar) == TW_NO_BODY)
        return tw_avatar_get_local_position(avatar);
    tw_body_state deck = tw_bodies_get_state(bodies, avatar->swimmer.deck);
    return tw_swimmer_get_position(&avatar->swimmer, &deck);
}

static void add_collider(workspace *scratch, const tw_bodies *bodies, uint32_t index)
{
    TW_PUSH(scratch->colliders,
            (tw_collider){index, tw_bodies_get_kind(bodies, index), tw_bodies_get_state(bodies, index)});
}

// In ascending order, with the deck however far it is. The character's step finds scenery in the static world.
static void gather_colliders(const step_job *job, workspace *scratch, const character *mover, tw_point position)
{
    const tw_bodies *bodies = job->movers->bodies;
    float radius = tw_avatar_get_query_radius(&mover->avatar, tw_bodies_get_kind(bodies, mover->body));
    uint32_t deck = tw_avatar_get_deck(&mover->avatar), pending_deck = deck;
    tw_dynamics_query_box(job->dynamics, position, (tw_vec3){radius, radius, radius}, &scratch->nearby_bodies);
    scratch->colliders.count = 0;
    TW_EACH (index, scratch->nearby_bodies) {
        if (pending_deck <= *index) {
            add_collider(scratch, bodies, deck);
            pending_deck = TW_NO_BODY;
        }
        bool is_scenery = *index < job->context->scene->bodies.count &&
                          tw_bodies_get_kind(bodies, *index)->desc.mover == TW_MOVER_FIXED;
        if (*index != mover->body && *index != deck && !is_scenery)
            add_collider(scratch, bodies, *index);
    }
    if (pending_deck != TW_NO_BODY)
        add_collider(scratch, bodies, deck);
}

// Reads the bodies as they were at the start of the tick, and writes only to the task's own characters and workspace.
static void step_characters(void *argument, uint32_t task)
{
    const step_job *job = argument;
    const tw_movers *movers = job->movers;
    workspace *scratch = &movers->workspaces.items[task];
    character *characters = &movers->characters.items[task * CHARACTERS_PER_TASK];
    uint32_t count = TW_MIN(movers->characters.count - task * CHARACTERS_PER_TASK, CHARACTERS_PER_TASK);
    tw_point positions[CHARACTERS_PER_TASK] = {};
    tw_water_sample water[CHARACTERS_PER_TASK];
    for (uint32_t i = 0; i < count; i++) {
        leave_invalid_deck(movers, &characters[i]);
        positions[i] = get_position(movers->bodies, &characters[i].avatar);
    }
    tw_wave_field_sample(job->context->waves, positions, count, water);

    scratch->impulses.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        character *mover = &characters[i];
        gather_colliders(job, scratch, mover, positions[i]);
        tw_nearby_colliders nearby = {.water = water[i],
                                      .colliders = scratch->colliders.items,
                                      .collider_count = scratch->colliders.count,
                                      .static_world = job->context->static_world};
        tw_body_impulses impulses;
        tw_avatar_step(&mover->avatar, tw_bodies_get_kind(movers->bodies, mover->body), mover->input, &nearby,
                       &impulses);
        mover->water_height = water[i].height;
        if (tw_avatar_get_deck(&mover->avatar) != TW_NO_BODY)
            mover->deck_generation = movers->ids->generations.items[mover->avatar.swimmer.deck];
        for (uint32_t j = 0; j < impulses.count; j++)
            TW_PUSH(scratch->impulses, impulses.items[j]);
    }
}

static uint32_t get_task_count(const tw_movers *movers)
{
    return (movers->characters.count + CHARACTERS_PER_TASK - 1) / CHARACTERS_PER_TASK;
}

void tw_movers_step(tw_movers *movers, const tw_step_context *context, const tw_dynamics *dynamics,
                    tw_splash_emitter *emitter)
{
    tw_bodies *bodies = movers->bodies;
    tw_thread_pool_run(context->pool, get_task_count(movers), step_characters, &(step_job){movers, context, dynamics});
    for (uint32_t task = 0; task < get_task_count(movers); task++)
        TW_EACH (impulse, movers->workspaces.items[task].impulses)
            tw_bodies_apply_impulse(bodies, impulse->id, impulse->impulse, impulse->point);
    TW_EACH (mover, movers->characters)
        if (mover->avatar.is_fish || (is_swimming(&mover->avatar) && (mover->input.forward || mover->input.right)))
            tw_splash_emitter_emit_wake(emitter, context, mover->body);
    TW_EACH (mover, movers->ships)
        if (tw_bodies_is_alive(bodies, mover->body) &&
            tw_ship_drive(&mover->controls, bodies, mover->body, context->scene->water_density))
            tw_splash_emitter_emit_wake(emitter, context, mover->body);
}

// A swimmer who walks or climbs counts as dry, so that a wave over the deck makes no impact splash.
static float get_submersion(const character *mover)
{
    if (mover->avatar.is_fish)
        return mover->avatar.fish.is_airborne ? 0 : 1;
    if (mover->avatar.swimmer.mode != TW_SWIMMER_SWIMMING && mover->avatar.swimmer.mode != TW_SWIMMER_DIVING)
        return 0;
    float depth = mover->water_height - (float)mover->avatar.swimmer.position.y;
    return tw_clamp(0.5f + depth / (2 * TW_SWIMMER_HALF_HEIGHT), 0.1f, 1);
}

// No character is a deck, so a task never reads what another writes.
static void update_bodies(void *argument, uint32_t task)
{
    const step_job *job = argument;
    uint32_t end = TW_MIN(job->movers->characters.count, (task + 1) * CHARACTERS_PER_TASK);
    for (uint32_t i = task * CHARACTERS_PER_TASK; i < end; i++) {
        const character *mover = &job->movers->characters.items[i];
        update_body(job->movers->bodies, job->context->ripples, mover);
        job->movers->bodies->submersion[mover->body] = get_submersion(mover);
    }
}

void tw_movers_update_bodies(tw_movers *movers, const tw_step_context *context)
{
    tw_thread_pool_run(context->pool, get_task_count(movers), update_bodies, &(step_job){movers, context, nullptr});
}

static void visit_character(character *mover, tw_state_stream *stream)
{
    TW_STATE_VALUE(stream, mover->body);
    TW_STATE_VALUE(stream, mover->deck_generation);
    tw_input_visit_state(&mover->input, stream);
    tw_avatar_visit_state(&mover->avatar, stream);
}

static bool is_character_consistent(const tw_movers *movers, const character *mover)
{
    const tw_bodies *bodies = movers->bodies;
    uint32_t deck = tw_avatar_get_deck(&mover->avatar);
    return tw_bodies_is_alive(bodies, mover->body) && !find_character(movers, mover->body) &&
           tw_bodies_get_kind(bodies, mover->body)->desc.mover ==
               (mover->avatar.is_fish ? TW_MOVER_FISH : TW_MOVER_SWIMMER) &&
           (deck == TW_NO_BODY || deck < bodies->count);
}

void tw_movers_visit_state(tw_movers *movers, tw_state_stream *stream)
{
    uint32_t count =
        tw_state_visit_count(stream, movers->characters.count, movers->bodies->count, sizeof(uint32_t), "characters");
    if (stream->mode != TW_STATE_RESTORE) {
        TW_EACH (mover, movers->characters)
            visit_character(mover, stream);
    } else {
        movers->characters.count = movers->character_by_body.count = 0;
        for (uint32_t i = 0; i < count && !stream->has_failed; i++) {
            character mover = {};
            visit_character(&mover, stream);
            if (tw_state_check(stream, is_character_consistent(movers, &mover), "character %u disagrees with body %u",
                               i, mover.body))
                append_character(movers, mover);
        }
    }
    TW_STATE_ARRAY(stream, movers->players, count);
    for (uint32_t i = 0; tw_state_is_restoring(stream) && i < movers->players.count; i++)
        tw_state_check(stream, find_character(movers, movers->players.items[i]), "player %u is not a character", i);
    TW_EACH (mover, movers->ships)
        TW_STATE_FLOATS(stream, mover->controls, 1e9f);
}
