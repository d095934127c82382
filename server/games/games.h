// The table of built-in games, for tw_match_create.
#pragma once

// Terminated by nullptr.
extern const struct tidewire_game *const tw_built_in_games[];
