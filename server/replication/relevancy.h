// Chooses the bodies and splashes that each client is sent, and sorts the bodies into priority buckets.
#pragma once

#include "replication/client_state.h"
#include "replication/interest_grid.h"
#include "replication/replication_cache.h"

// One thread's working memory for relevancy queries. Zeroed, it is ready.
typedef struct {
    tw_id_array candidate_ids;
    tw_relevant_body_array unsorted;
    TW_ARRAY(float) distances;
    tw_bytes sort_keys;
    tw_bytes is_relevant; // by id. All zero between queries
} tw_relevancy_scratch;

void tw_relevancy_scratch_clear(tw_relevancy_scratch *scratch);

// The shared pass, before each of the client's snapshots. It watches and unwatches what the last query changed, adds
// newly spawned bodies, and updates the grid if another query is due. It runs the client's first query itself.
void tw_relevancy_prepare(tw_client_state *client, tw_replication_cache *cache, tw_interest_grid *grid,
                          tw_relevancy_scratch *scratch);

// The per-client pass: runs the query, if one is due. A body that no client was watching has no cache entry until this
// client's next snapshot.
void tw_relevancy_update(tw_client_state *client, const tw_replication_cache *cache, const tw_interest_grid *grid,
                         tw_relevancy_scratch *scratch);

// Unwatches all of the set's bodies.
void tw_relevancy_release(tw_relevant_set *set, tw_replication_cache *cache);

// A linear search. Returns nullptr if body `id` is not in the set.
tw_relevant_body *tw_relevancy_find_body(const tw_relevant_set *set, uint32_t id);

// Appends the splashes that a client at `centre` needs and has not been given: at first the history, then new ones,
// and old ones that its ripple window has moved towards. One comes twice if the window returns, which is harmless.
void tw_relevancy_find_splashes(const tw_world *world, tw_splash_interest_area *interest, tw_point_xz centre,
                                tw_splash_array *splashes);

// The square of splash interest follows the viewpoint in steps of this many metres, because each step searches the
// whole history. The square is larger by the same amount.
constexpr double TW_SPLASH_INTEREST_STEP = 4.0;

// Appends the splashes in [first, end) that reach the square of `current` but not that of `previous`, which is
// optional.
TW_DECLARE_KERNEL(void, tw_filter_splashes,
                  (const tw_splash_history *history, uint32_t first, uint32_t end,
                   const tw_splash_interest_area *current, const tw_splash_interest_area *previous,
                   tw_splash_array *splashes));
