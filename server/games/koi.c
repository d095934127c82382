// Each player is a koi, and scores by eating the pellets that fall into the pond.
#include <math.h>
#include <tidewire_game.h>

enum { FISH_LENGTH, FISH_SPEED, FOOD_SECONDS, FOOD_LIFE, MAX_FOOD };

constexpr int FOOD_CAPACITY = 128;
constexpr int FOLLOWED_PLAYER_COUNT = 8;
constexpr int ORBIT_TICKS = 1200;
constexpr float SPLASH_RADIUS = 0.16f; // metres

typedef struct {
    tidewire_body_id body;
    uint32_t age_ticks, is_afloat;
} pellet_state;

typedef struct {
    tidewire_kind_id fish_kind, food_kind;
    float spawn_progress; // the next pellet spawns at 1
    uint32_t pellet_count;
    pellet_state pellets[FOOD_CAPACITY];
} koi_state;

static void start_game(tidewire_match *match)
{
    koi_state *game = tidewire_get_state(match);
    tidewire_kind_desc fish = {TIDEWIRE_KIND_FISH, .size.x = tidewire_get_rule(match, FISH_LENGTH),
                               .speed = tidewire_get_rule(match, FISH_SPEED)};
    game->fish_kind = tidewire_create_kind(match, &fish);
    game->food_kind = tidewire_require_kind(match, "food");
    game->spawn_progress = 1;
}

static tidewire_point find_open_water(tidewire_match *match)
{
    tidewire_match_info info = tidewire_get_match_info(match);
    tidewire_point point = {};
    for (int i = 0; i < 16 && (i == 0 || !tidewire_is_open_water(match, point, 0.15f)); i++)
        point = tidewire_clamp_to_water(match, tidewire_sample_disc(match, info.spawn_centre, info.spawn_radius), 0.6f);
    return point;
}

static tidewire_spawn_point add_player(tidewire_match *match, tidewire_player_id)
{
    const koi_state *game = tidewire_get_state(match);
    tidewire_point point = find_open_water(match);
    point.y = -0.4f * fminf(tidewire_get_water_depth(match, point.x, point.z), 1);
    float heading = tidewire_get_heading(tidewire_offset(point, tidewire_get_match_info(match).spawn_centre));
    return (tidewire_spawn_point){point, heading, .kind = game->fish_kind};
}

static void remove_pellet(tidewire_match *match, koi_state *game, pellet_state *pellet)
{
    tidewire_add_splash(match, tidewire_body_get_position(match, pellet->body), SPLASH_RADIUS, 0.015f, 0);
    tidewire_body_destroy(match, pellet->body);
    *pellet = game->pellets[--game->pellet_count];
}

static void update_player(tidewire_match *match, tidewire_player_id player)
{
    koi_state *game = tidewire_get_state(match);
    float length = tidewire_get_rule(match, FISH_LENGTH);
    tidewire_body_state fish = tidewire_body_get_state(match, tidewire_player_get_body(match, player));
    tidewire_point mouth = tidewire_to_world(fish, (tidewire_vec3){0.4f * length, 0, 0});
    for (uint32_t i = game->pellet_count; i-- > 0;)
        if (tidewire_distance(mouth, tidewire_body_get_position(match, game->pellets[i].body)) < 0.5f * length) {
            remove_pellet(match, game, &game->pellets[i]);
            tidewire_add_score(match, player, 0, 1);
        }
    if (tidewire_player_get_info(match, player).number >= FOLLOWED_PLAYER_COUNT)
        return;
    // The school follows a point that orbits the player, so it stays near without hiding the player.
    float angle = 2 * TIDEWIRE_PI * (float)(tidewire_get_tick(match) % ORBIT_TICKS) / ORBIT_TICKS;
    tidewire_vec3 offset = tidewire_scale(tidewire_get_direction(angle, -0.15f), 2.2f * length);
    tidewire_attract_fish(match, tidewire_translate(fish.position, offset), 9 * length);
}

// In the second half of its life, a pellet attracts the school, which eats it.
static void update_pellet(tidewire_match *match, koi_state *game, pellet_state *pellet)
{
    tidewire_point position = tidewire_body_get_position(match, pellet->body);
    if (!pellet->is_afloat && tidewire_body_get_info(match, pellet->body).submersion > 0) {
        pellet->is_afloat = true;
        tidewire_add_splash(match, position, SPLASH_RADIUS, 0.03f, 0);
    }
    uint32_t life_ticks = tidewire_seconds_to_ticks(tidewire_get_rule(match, FOOD_LIFE));
    if (++pellet->age_ticks < life_ticks / 2)
        return;
    tidewire_attract_fish(match, position, 3);
    if (pellet->age_ticks >= life_ticks || tidewire_find_nearest_fish(match, position, 0.4f))
        remove_pellet(match, game, pellet);
}

static void update_game(tidewire_match *match)
{
    koi_state *game = tidewire_get_state(match);
    float player_count = fmaxf((float)tidewire_get_match_info(match).player_count, 1);
    game->spawn_progress += sqrtf(player_count) / TIDEWIRE_TICKS_PER_SECOND / tidewire_get_rule(match, FOOD_SECONDS);
    if (game->spawn_progress >= 1 && game->pellet_count < (uint32_t)tidewire_get_rule(match, MAX_FOOD)) {
        game->spawn_progress = 0;
        tidewire_point position = tidewire_translate(find_open_water(match), (tidewire_vec3){0, 1.5f, 0});
        tidewire_body_id body =
            tidewire_spawn_body(match, game->food_kind, (tidewire_body_state){.position = position});
        if (body)
            game->pellets[game->pellet_count++] = (pellet_state){.body = body};
    }
    for (uint32_t i = game->pellet_count; i-- > 0;)
        update_pellet(match, game, &game->pellets[i]);
}

const tidewire_game tw_koi_game = {
    .name = "koi",
    .help = "You are a koi. Watch for rings on the water, and eat the food that made them.\n"
            "W A S D: swim where you look. C: down\n"
            "Space: up, and leap at the surface\n"
            "Shift or left click: dart",
    .rules = {[FISH_LENGTH] = {"fish_length", 0.75, 0.1, 5, false},
              [FISH_SPEED] = {"fish_speed", 1.1, 0.1, 10, false},
              [FOOD_SECONDS] = {"food_seconds", 2.5, 0.05, 3600, false},
              [FOOD_LIFE] = {"food_life", 30, 1, 3600, false},
              [MAX_FOOD] = {"most_food", 24, 1, FOOD_CAPACITY, true}},
    .state_size = sizeof(koi_state),
    .on_start = start_game,
    .on_player_join = add_player,
    .on_player_tick = update_player,
    .on_tick = update_game,
};
