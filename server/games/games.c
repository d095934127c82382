#include "games/games.h"

extern const struct tidewire_game tw_sandbox_game, tw_sail_game, tw_polo_game, tw_koi_game, tw_angler_game;

const struct tidewire_game *const tw_built_in_games[] = {&tw_sandbox_game, &tw_sail_game,   &tw_polo_game,
                                                         &tw_koi_game,     &tw_angler_game, nullptr};
