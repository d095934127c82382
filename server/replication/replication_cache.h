// Decides when each body needs a new record, and encodes that record once for all clients. Only bodies that are
// relevant to some client cost anything. It changes only in the shared pass.
#pragma once

#include "protocol/scene_message.h"
#include "world/world.h"

// Each level tolerates twice the position error of the one before, for clients that are twice as far away.
constexpr int TW_TOLERANCE_LEVELS = 4;

typedef enum : uint8_t { TW_ENTRY_UNWATCHED, TW_ENTRY_REMOVED, TW_ENTRY_MOVING, TW_ENTRY_COASTING } tw_cache_state;

typedef struct {
    uint16_t revision;          // counts its records, and wraps
    uint16_t baseline_revision; // likewise
    uint16_t motion_tick;       // the low bits
    uint16_t required_tick;     // the low bits, of the last record that any level required
    uint16_t size;              // of its motion record, or an upper bound for its exact record
    uint8_t baseline_size;
    tw_cache_state state;
    bool is_slow; // its previous record stayed within tolerance for a long time
    uint8_t motion[TW_MAX_MOTION_BYTES];
} tw_cache_entry;

// The arrays are indexed by body id.
typedef struct {
    const tw_world *world;
    const tw_game_state *game_state;
    bool refreshes_eagerly; // re-encodes motions that are still within tolerance, for clients that are sent them late

    uint32_t capacity;
    tw_cache_entry *entries;
    uint8_t (*baselines)[TW_MAX_BASELINE_BYTES];
    uint16_t *required_revisions; // by cache key: a client at that level needs this revision or a later one
    struct tw_body_tracker *trackers;
    struct tw_dead_reckoning *dead_reckoning;
    struct tw_record_history **histories;       // nullptr for a body that has never been on a deck
    tw_id_array changed_ids;                    // scratch
    tw_id_array spawned_ids[TW_SNAPSHOT_TICKS]; // by tick, modulo the length
} tw_replication_cache;

// Each cache line of `required_revisions` holds one level, because a client reads mostly one or two levels.
constexpr int TW_CACHE_KEY_BLOCK = 32;

static inline uint32_t tw_make_cache_key(uint32_t id, unsigned level)
{
    return (id / TW_CACHE_KEY_BLOCK * TW_TOLERANCE_LEVELS + level) * TW_CACHE_KEY_BLOCK + id % TW_CACHE_KEY_BLOCK;
}

static inline uint32_t tw_get_cache_key_id(uint32_t key)
{
    return key / (TW_CACHE_KEY_BLOCK * TW_TOLERANCE_LEVELS) * TW_CACHE_KEY_BLOCK + key % TW_CACHE_KEY_BLOCK;
}

// Set `world` and `game_state`, zero the rest, and update it after every step.
void tw_replication_cache_update(tw_replication_cache *cache);
void tw_replication_cache_clear(tw_replication_cache *cache);

// An entry is up to date from its first watch to its last unwatch.
void tw_replication_cache_watch(tw_replication_cache *cache, uint32_t id);
void tw_replication_cache_unwatch(tw_replication_cache *cache, uint32_t id);

// Writes a coasting body's exact record for this tick, and returns its size, which is at most its entry's `size`.
size_t tw_replication_cache_write_exact(const tw_replication_cache *cache, uint32_t id, uint8_t *output);

// A rider's motion record from about one snapshot before its latest, or an empty span.
tw_span tw_replication_cache_get_earlier_motion(const tw_replication_cache *cache, uint32_t id);
