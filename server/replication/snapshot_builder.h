// Builds snapshots in two passes, as docs/replication.md describes. After each step:
//
//     tw_replication_update(replication);                            // the shared pass, on one thread
//     tw_replication_prepare_client(replication, client, bytes);     // likewise, for each client that is due
//     tw_snapshot_build(builder, replication, client);               // then the per-client pass
//
// The per-client pass writes only to its client and its builder, so threads that each have a builder may run it for
// different clients at once, in any order, with the same result.
#pragma once

#include "replication/relevancy.h"

constexpr int TW_SNAPSHOTS_PER_SECOND = TW_TICKS_PER_SECOND / TW_SNAPSHOT_TICKS;

// What all clients share. Set `grid.radius` and `budget`, zero the rest, and call tw_replication_set_world.
typedef struct {
    uint32_t budget;          // bit/s to each client. This and the next three may change before any update
    bool is_busy;             // the server is short of time
    uint8_t weather_revision; // the one in force
    uint16_t tick_time;       // in TW_TICK_TIME_UNITS

    tw_replication_cache cache;
    tw_interest_grid grid;
    tw_relevancy_scratch scratch;
    int over_budget_ticks; // counts down from the last snapshot that deferred records
} tw_replication;

// Resets the cache, so every client's state must be cleared without tw_relevancy_release.
void tw_replication_set_world(tw_replication *replication, const tw_world *world, const tw_game_state *game_state);
void tw_replication_clear(tw_replication *replication);

void tw_replication_update(tw_replication *replication);
// Every TW_SNAPSHOT_TICKS, once the client has sent an input. `bytes_sent` is the total for its connection.
void tw_replication_prepare_client(tw_replication *replication, tw_client_state *client, uint64_t bytes_sent);

// One thread's working memory and totals. Set `send` and `context`, and zero the rest.
typedef struct {
    void (*send)(void *context, uint32_t player, tw_span packet);
    void *context;
    uint64_t snapshot_count, over_budget_count, motion_count, exact_count, splash_count;

    tw_relevancy_scratch scratch;
    tw_splash_array new_splashes;
    tw_bytes packet, splash_bytes, record_bytes;
} tw_snapshot_builder;

void tw_snapshot_builder_clear(tw_snapshot_builder *builder);

// Prefetches the buffers that the client's next snapshot reads first.
void tw_snapshot_prefetch(const tw_client_state *client);
// Passes each packet of the snapshot to `builder->send`.
void tw_snapshot_build(tw_snapshot_builder *builder, const tw_replication *replication, tw_client_state *client);
