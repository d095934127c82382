// An example game: the first player to swim to every buoy, in order, scores a point.
#include <tidewire_game.h>

enum { RULE_NEAR };

typedef struct {
    uint32_t buoys_passed;
} racer_state;

static void start_race(tidewire_match *match)
{
    tidewire_require_body(match, "buoy", false);
}

static void update_racer(tidewire_match *match, tidewire_player_id player)
{
    racer_state *racer = tidewire_player_get_state(match, player);
    tidewire_body_id buoy = tidewire_find_named_body(match, "buoy", racer->buoys_passed);
    if (!buoy) {
        tidewire_add_score(match, player, 0, 1);
        tidewire_show_banner(match, 3, "%s wins the lap", tidewire_player_get_info(match, player).name);
        TIDEWIRE_EACH_PLAYER (other, match)
            *(racer_state *)tidewire_player_get_state(match, other) = (racer_state){};
        return;
    }
    tidewire_widget marker = {TIDEWIRE_WIDGET_MARKER, "next_buoy", "Next", .body = buoy, .offset.y = 1};
    tidewire_player_set_widget(match, player, 0, marker);
    tidewire_point position = tidewire_body_get_position(match, tidewire_player_get_body(match, player));
    float distance = tidewire_horizontal_distance(position, tidewire_body_get_position(match, buoy));
    if (distance < tidewire_get_rule(match, RULE_NEAR))
        racer->buoys_passed++;
}

const tidewire_game tw_race_game = {
    .name = "race",
    .help = "Swim to each marked buoy in turn.",
    .rules = {[RULE_NEAR] = {.name = "near", .default_value = 2, .min = 1, .max = 50}},
    .player_state_size = sizeof(racer_state),
    .on_start = start_race,
    .on_player_tick = update_racer,
};
