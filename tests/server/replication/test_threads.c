// The per-client pass writes nothing shared: on a thread pool it gives the bytes that one thread gives.
#include "assets/scene_loader.h"
#include "check.h"
#include "core/random.h"
#include "core/thread_pool.h"
#include "games/games.h"
#include "match/match.h"
#include "replication/snapshot_builder.h"

constexpr uint32_t CLIENT_COUNT = 48;
constexpr uint32_t TASK_COUNT = 5;

// One of two replicators of the same world.
typedef struct {
    tw_replication replication;
    tw_snapshot_builder builders[TASK_COUNT];
    tw_client_state clients[CLIENT_COUNT];
    tw_bytes packets[CLIENT_COUNT]; // of this tick
} replicator;

static void store_packet(void *context, uint32_t player, tw_span packet)
{
    tw_bytes_append(&((replicator *)context)->packets[player], packet.data, packet.size);
}

static replicator *create_replicator(const tw_match *match)
{
    replicator *result = TW_NEW(replicator, 1);
    result->replication = (tw_replication){.budget = 64000, .grid.radius = 40};
    tw_replication_set_world(&result->replication, tw_match_get_world(match), tw_match_get_game_state(match));
    for (uint32_t i = 0; i < TASK_COUNT; i++)
        result->builders[i] = (tw_snapshot_builder){.send = store_packet, .context = result};
    for (uint32_t i = 0; i < CLIENT_COUNT; i++)
        tw_client_state_init(&result->clients[i], (tw_welcome){1, i, tw_match_get_player_body(match, i), false}, i % 2);
    return result;
}

static void destroy_replicator(replicator *source)
{
    for (uint32_t i = 0; i < CLIENT_COUNT; i++) {
        tw_relevancy_release(&source->clients[i].relevant, &source->replication.cache);
        tw_client_state_clear(&source->clients[i]);
        free(source->packets[i].items);
    }
    for (uint32_t id = 0; id < source->replication.cache.capacity; id++)
        assert_int_equal(source->replication.cache.entries[id].state, TW_ENTRY_UNWATCHED);
    for (uint32_t i = 0; i < TASK_COUNT; i++)
        tw_snapshot_builder_clear(&source->builders[i]);
    tw_replication_clear(&source->replication);
    free(source);
}

static bool is_due(const replicator *source, uint32_t player)
{
    return player % TW_SNAPSHOT_TICKS == source->replication.cache.world->tick % TW_SNAPSHOT_TICKS;
}

// Clients lose a quarter of their packets, and one in four has a camera that sweeps across the world.
static void run_shared_pass(replicator *source)
{
    tw_tick tick = source->replication.cache.world->tick;
    tw_random random = {tick};
    tw_replication_update(&source->replication);
    for (uint32_t player = 0; player < CLIENT_COUNT; player++) {
        tw_client_state *client = &source->clients[player];
        uint64_t bits = tw_random_bits(&random);
        tw_input_message input = {.stream = 1,
                                  .sequence = (uint16_t)tick,
                                  .newest_packet = (uint16_t)(client->acks.next - 1),
                                  .received = (uint32_t)(bits | bits >> 32),
                                  .focus = {player % 4 == 0, (int32_t)((tick + 10 * player) % 300) - 30, 0}};
        if (!is_due(source, player))
            continue;
        tw_client_state_receive_input(client, &input, tick);
        tw_replication_prepare_client(&source->replication, client, client->bytes_sent + source->packets[player].count);
        source->packets[player].count = 0;
    }
}

// In the reverse of the serial order.
static void build_snapshots(void *context, uint32_t task)
{
    replicator *source = context;
    for (uint32_t player = CLIENT_COUNT; player-- > 0;)
        if (player % TASK_COUNT == task && is_due(source, player))
            tw_snapshot_build(&source->builders[task], &source->replication, &source->clients[player]);
}

// Players join at the first tick. Then they swim in circles, jump and spawn bodies.
static void step_match(tw_match *match)
{
    tw_tick tick = tw_match_get_world(match)->tick;
    tw_command commands[CLIENT_COUNT];
    for (uint32_t player = 0; player < CLIENT_COUNT; player++) {
        tw_tick phase = tick + 17 * player;
        unsigned buttons = (phase % 90 < 5 ? TW_BUTTON_JUMP : 0) | (phase % 400 == 0 ? TW_BUTTON_SPAWN : 0);
        commands[player] = (tw_command){.type = tick ? TW_COMMAND_INPUT : TW_COMMAND_JOIN, .player = player};
        if (tick)
            commands[player].input.input = tw_input_make(1, 0, (float)phase / 40, 0, buttons);
    }
    tw_match_step(match, commands, CLIENT_COUNT);
}

TEST(snapshots_built_on_a_thread_pool_are_identical_to_those_built_on_one_thread)
{
    tw_scene *scene = tw_scene_parse("{spawn_radius: 25, water: {sea: {height: 1, period: 6}, ripples: {cell: 1}},"
                                     " bodies: [{position: [100, 0, 0], grid: {count: [40, 5], pitch: 6}},"
                                     " {size: [1, 0.1, 1], float: point, position: [0, 0, 30]}]}",
                                     nullptr);
    tw_match *match = tw_match_create(tw_built_in_games, scene, (tw_world_options){tw_simd_get_best(), 1}, nullptr);
    tw_thread_pool *pool = tw_thread_pool_create(4);
    assert_non_null(pool);
    step_match(match);
    replicator *serial = create_replicator(match), *parallel = create_replicator(match);
    uint64_t entered_count = 0, dropped_count = 0;
    for (int tick = 0; tick < 360; tick++) {
        step_match(match);
        run_shared_pass(serial);
        run_shared_pass(parallel);
        tw_thread_pool_run(pool, TASK_COUNT, build_snapshots, parallel);
        for (uint32_t player = 0; player < CLIENT_COUNT; player++) {
            if (!is_due(serial, player))
                continue;
            tw_snapshot_build(serial->builders, &serial->replication, &serial->clients[player]);
            const tw_bytes *expected = &serial->packets[player], *actual = &parallel->packets[player];
            assert_at_least(expected->count, 1);
            assert_int_equal(actual->count, expected->count);
            assert_memory_equal(actual->items, expected->items, expected->count);
            entered_count += serial->clients[player].relevant.entered_ids.count;
            dropped_count += serial->clients[player].relevant.dropped_ids.count;
        }
    }
    // Every kind of per-client work took place.
    const tw_snapshot_builder *totals = serial->builders;
    const uint64_t counts[] = {totals->motion_count,      totals->exact_count, totals->splash_count,
                               totals->over_budget_count, entered_count,       dropped_count};
    for (size_t i = 0; i < TW_COUNT(counts); i++)
        assert_at_least(counts[i], 100);
    assert_true(serial->clients[1].is_witness && serial->clients[1].is_loaded);
    destroy_replicator(serial);
    destroy_replicator(parallel);
    tw_thread_pool_destroy(pool);
    tw_match_destroy(match);
    tw_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(snapshots_built_on_a_thread_pool_are_identical_to_those_built_on_one_thread),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
