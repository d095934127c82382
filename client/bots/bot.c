#include "bots/bot.h"

#include "client_cli/view_trace.h"

#include "core/assert.h"
#include "core/math.h"
#include "platform/clock.h"
#include "platform/thread.h"

constexpr int MAX_LOGGED_FAILURES = 3;

constexpr double INPUT_INTERVAL = (double)TIDEWIRE_INPUT_TICKS / TIDEWIRE_TICKS_PER_SECOND;

// Seconds from admission until the world has loaded.
constexpr double LOAD_TIMEOUT = 60;

bool tw_bot_connect(tw_bot *bot, const tw_load_options *options, double now, tw_error *error)
{
    TW_ASSERT(!bot->client);
    char name[128];
    snprintf(name, sizeof name, "%.80s %u", options->join.name ? options->join.name : "Bot", bot->number + 1);
    tidewire_options join = options->join;
    join.name = options->join.name && options->count == 1 ? options->join.name : name;
    join.light = !tw_bot_has_view(bot);
    join.witness = bot->is_witness;
    join.bad_link.seed += tw_random_bits(&bot->random);

    tidewire_error failure;
    bot->client = tidewire_connect(&join, &failure);
    if (!bot->client)
        return tw_fail(error, "%s", failure.text);
    uint64_t seed = tw_random_bits(&bot->random);
    bot->play = bot->behaviour == TW_PLAY ? tw_bot_controller_create(seed) : nullptr;
    bot->wanderer = tw_wanderer_start(seed, options->gather_area);
    bot->state = TW_BOT_JOINING;
    bot->started_at = bot->next_service = now;
    bot->leaves_at = INFINITY;
    bot->previous_stats = (tidewire_stats){};
    return true;
}

void tw_bot_close(tw_bot *bot)
{
    if (bot->play)
        tw_bot_controller_destroy(bot->play);
    tidewire_close(bot->client);
    bot->play = nullptr;
    bot->client = nullptr;
    if (bot->state != TW_BOT_FAILED)
        bot->state = TW_BOT_DISCONNECTED;
}

// An outage discards inputs that are then never acknowledged. Each is a sample of the time that it has waited.
static void sample_lost_inputs(tw_bot *bot, tw_sampler *sampler, double now)
{
    for (int64_t i = 1; (double)i * INPUT_INTERVAL < now - bot->acknowledged_at; i++)
        tw_sampler_add(sampler, TW_MEASURE_INPUT, 1000 * (now - bot->acknowledged_at - (double)i * INPUT_INTERVAL));
    bot->acknowledged_at = now;
}

void tw_bot_fail(tw_bot *bot, tw_sampler *sampler, const char *reason, const char *text)
{
    tw_statistics *statistics = sampler->statistics;
    bool is_drop = bot->state == TW_BOT_PLAYING || bot->state == TW_BOT_RECONNECTING;
    if (is_drop)
        sample_lost_inputs(bot, sampler, tw_get_monotonic_time());
    bot->state = TW_BOT_FAILED;
    statistics->totals[is_drop ? TW_TOTAL_DROPPED : TW_TOTAL_REFUSED]++;
    if (tw_count_reason(is_drop ? &statistics->drops : &statistics->refusals, reason, 1) <= MAX_LOGGED_FAILURES)
        tw_log(TW_LOG_ERROR, is_drop ? "dropped" : "refused", "bot %u: %s", bot->number + 1, text);
}

static void start_playing(tw_bot *bot, const tw_load_options *options, tw_sampler *sampler, double now)
{
    tw_sampler_add(sampler, TW_MEASURE_JOIN, 1000 * (now - bot->started_at));
    sampler->statistics->totals[TW_TOTAL_JOINED] += !bot->has_joined;
    sampler->statistics->totals[TW_TOTAL_JOINS]++;
    bot->has_joined = true;
    bot->state = TW_BOT_PLAYING;
    bot->rate_start_stats = tidewire_get_stats(bot->client);
    bot->rate_start_time = bot->acknowledged_at = now;
    // Excludes the inputs that were acknowledged while loading.
    bot->previous_stats.input_messages = bot->rate_start_stats.input_messages;
    if (options->stay > 0 && !bot->trace && !bot->is_witness)
        bot->leaves_at = now + options->stay * tw_random_between(&bot->random, 0.5f, 1.5f);
}

static void update_state(tw_bot *bot, const tw_load_options *options, tw_sampler *sampler,
                         const tidewire_status *status, double now)
{
    if (bot->state == TW_BOT_JOINING && (status->state == TIDEWIRE_PLAYING || status->has_played))
        start_playing(bot, options, sampler, now);

    if (status->state == TIDEWIRE_CLOSED) {
        tw_bot_fail(bot, sampler, status->reason, status->text);
    } else if (bot->state == TW_BOT_JOINING && now - bot->started_at > options->join.join_timeout + LOAD_TIMEOUT) {
        tw_bot_fail(bot, sampler, "slow_join", "the server admitted it but has not sent the world");
    } else if (bot->state == TW_BOT_PLAYING && status->state == TIDEWIRE_RECONNECTING) {
        bot->state = TW_BOT_RECONNECTING;
        if (bot->number < MAX_LOGGED_FAILURES)
            tw_log(TW_LOG_WARNING, "reconnecting", "bot %u: %s", bot->number + 1, status->text);
    } else if (bot->state == TW_BOT_RECONNECTING && status->state == TIDEWIRE_PLAYING) {
        bot->state = TW_BOT_PLAYING;
        sampler->statistics->totals[TW_TOTAL_RECONNECTIONS]++;
        sample_lost_inputs(bot, sampler, now);
        if (bot->number < MAX_LOGGED_FAILURES)
            tw_log(TW_LOG_INFO, "rejoined", "bot %u is playing again", bot->number + 1);
    }
}

static void measure_rates(tw_bot *bot, tw_sampler *sampler, const tidewire_stats *stats, double now)
{
    double elapsed = now - bot->rate_start_time;
    tw_sampler_add(sampler, TW_MEASURE_SNAPSHOTS,
                   (double)(stats->snapshots - bot->rate_start_stats.snapshots) / elapsed);
    tw_sampler_add(sampler, TW_MEASURE_DOWN,
                   0.008 * (double)(stats->bytes_received - bot->rate_start_stats.bytes_received) / elapsed);
    tw_sampler_add(sampler, TW_MEASURE_UP,
                   0.008 * (double)(stats->bytes_sent - bot->rate_start_stats.bytes_sent) / elapsed);
    if (stats->round_trip > 0)
        tw_sampler_add(sampler, TW_MEASURE_ROUND_TRIP, 1000 * stats->round_trip);
    bot->rate_start_stats = *stats;
    bot->rate_start_time = now;
}

static void sample_stats(tw_bot *bot, tw_sampler *sampler, double now)
{
    tidewire_stats stats = tidewire_get_stats(bot->client);
    const tidewire_stats *previous_stats = &bot->previous_stats;
    tw_statistics *statistics = sampler->statistics;
    statistics->totals[TW_TOTAL_DATAGRAMS] += stats.datagrams_received - previous_stats->datagrams_received;
    statistics->totals[TW_TOTAL_DATAGRAMS_LOST] += stats.datagrams_lost - previous_stats->datagrams_lost;
    statistics->totals[TW_TOTAL_WITNESS_CHECKS] += stats.witness_checks - previous_stats->witness_checks;
    statistics->totals[TW_TOTAL_WITNESS_MISMATCHES] += stats.witness_mismatches - previous_stats->witness_mismatches;
    statistics->water_error = fmax(statistics->water_error, stats.witness_water_error);
    statistics->body_error = fmax(statistics->body_error, stats.witness_body_error);

    tw_sampler_add(sampler, TW_MEASURE_SNAPSHOT_AGE, 1000 * stats.snapshot_age);
    // Every delayed input is a sample, to avoid coordinated omission.
    for (uint64_t earlier = 0; earlier < stats.input_messages - previous_stats->input_messages; earlier++)
        tw_sampler_add(sampler, TW_MEASURE_INPUT, 1000 * (stats.input_delay + (double)earlier * INPUT_INTERVAL));
    if (stats.input_messages != previous_stats->input_messages && bot->state == TW_BOT_PLAYING)
        bot->acknowledged_at = now;
    if (stats.snapshots != previous_stats->snapshots)
        tw_sampler_add_tick(sampler, stats.newest_tick, stats.server_tick_time, now);
    if (now - bot->rate_start_time >= 1)
        measure_rates(bot, sampler, &stats, now);
    bot->previous_stats = stats;
}

void tw_bot_service(tw_bot *bot, const tw_load_options *options, tw_sampler *sampler, double now)
{
    tidewire_service(bot->client, now);
    tidewire_status status = tidewire_get_status(bot->client);
    update_state(bot, options, sampler, &status, now);
    if (bot->state != TW_BOT_PLAYING && bot->state != TW_BOT_RECONNECTING)
        return;
    sample_stats(bot, sampler, now);
    bool wanders = bot->behaviour == TW_SWIM || bot->behaviour == TW_SPLASH;
    if (wanders && status.state == TIDEWIRE_PLAYING && now - bot->wanderer.updated_at >= 0.1)
        tidewire_set_input(bot->client,
                           tw_wanderer_update(&bot->wanderer, status.position, bot->behaviour == TW_SPLASH, now));
}

void tw_bot_advance_view(tw_bot *bot)
{
    tw_mutex_lock(&bot->view_lock);
    if (bot->client) {
        double now = tw_get_monotonic_time();
        while (bot->trace && tidewire_advance_tick(bot->client, now))
            tw_trace_view(bot->trace, bot->client);
        if (tidewire_advance(bot->client, now) && bot->play)
            tidewire_set_input(bot->client, tw_bot_controller_update(bot->play, bot->client));
    }
    tw_mutex_unlock(&bot->view_lock);
}

// Bots stay near where they entered, so that a long test keeps the density that the scene gave it.
constexpr double DEFAULT_WANDER_RADIUS = 15;
constexpr float MAX_TURN_RATE = 2; // rad/s

tw_wanderer tw_wanderer_start(uint64_t seed, tw_gather_area gather_area)
{
    tw_wanderer wanderer = {.random = {seed}, .area = gather_area};
    wanderer.heading = tw_random_between(&wanderer.random, -TW_PI_F, TW_PI_F);
    return wanderer;
}

tidewire_input tw_wanderer_update(tw_wanderer *wanderer, tidewire_point position, bool splashes, double now)
{
    if (!wanderer->area.is_set)
        wanderer->area = (tw_gather_area){true, position.x, position.z, DEFAULT_WANDER_RADIUS};
    if (now >= wanderer->next_turn_change) {
        wanderer->turn_rate = tw_random_between(&wanderer->random, -0.6f, 0.6f);
        wanderer->next_turn_change = now + tw_random_between(&wanderer->random, 1, 4);
    }
    float turn_rate = wanderer->turn_rate;
    double to_x = wanderer->area.x - position.x, to_z = wanderer->area.z - position.z;
    if (hypot(to_x, to_z) > 0.9 * wanderer->area.radius) {
        float heading_error = tw_wrap_angle((float)atan2(to_z, to_x) - wanderer->heading);
        turn_rate = tw_clamp(3 * heading_error, -MAX_TURN_RATE, MAX_TURN_RATE);
    }
    float elapsed = (float)fmin(now - wanderer->updated_at, 0.25);
    wanderer->heading = tw_wrap_angle(wanderer->heading + turn_rate * elapsed);
    wanderer->updated_at = now;

    tidewire_input input = {.forward = 1, .yaw = wanderer->heading, .buttons = splashes ? TIDEWIRE_SPRINT : 0};
    if (splashes && now >= wanderer->next_jump) {
        input.buttons |= TIDEWIRE_JUMP;
        wanderer->next_jump = now + tw_random_between(&wanderer->random, 0.8f, 1.6f);
    }
    return input;
}
