#include "bots/load_generator.h"

#include <stdatomic.h>
#include <string.h>

#include "bots/bot.h"
#include "core/assert.h"
#include "core/math.h"
#include "platform/clock.h"
#include "platform/file.h"
#include "platform/process.h"
#include "platform/socket.h"

constexpr int MAX_READY_SOCKETS = 1024;
constexpr int RESERVED_FILE_COUNT = 32;
constexpr int MAX_JOINS_PER_ITERATION = 4;

// In seconds. A bot is serviced when a datagram comes, and otherwise once a tick, as a player's client is.
constexpr double ITERATION_INTERVAL = 0.002;
constexpr double SERVICE_INTERVAL = 1.0 / TIDEWIRE_TICKS_PER_SECOND;
constexpr double VIEW_INTERVAL = 1.0 / 30;
constexpr double SERVER_CHECK_TIMEOUT = 5;

struct tw_load_generator {
    const tw_load_options *options;
    tw_sampler *sampler;
    tw_bot *bots;
    uint32_t capacity;     // the length of `bots`
    uint32_t target_count; // bots below this index should be connected
    uint32_t max_target_count;
    uint32_t state_counts[TW_BOT_FAILED + 1];
    tw_poll_set sockets;
    double started_at;
    bool shows_status;
    tw_thread view_thread;
    atomic_bool is_stopped;
};

static bool raise_file_limit(const tw_load_options *options, tw_error *error)
{
    const tidewire_bad_link *link = &options->join.bad_link;
    bool has_relay = link->loss + link->delay + link->jitter + link->reorder + link->duplicate + link->rate > 0;
    uint64_t needed = (uint64_t)options->count * (has_relay ? 3 : 1) + RESERVED_FILE_COUNT;
    uint64_t hard_limit = tw_raise_file_limit(needed);
    return hard_limit >= needed ||
           tw_fail(error,
                   "%lld bots need %llu open files, and the hard limit is %llu: raise it with `ulimit -Hn %llu` as "
                   "root, LimitNOFILE= in a systemd unit or --ulimit nofile= in Docker",
                   (long long)options->count, (unsigned long long)needed, (unsigned long long)hard_limit,
                   (unsigned long long)needed);
}

// Each bot takes the behaviour that is furthest below its share, so the first N bots have the mix for any N.
static tw_behaviour choose_behaviour(const tw_behaviour_mix *mix, uint32_t assigned_counts[TW_BEHAVIOUR_COUNT])
{
    int best = 0;
    for (int i = 1; i < TW_BEHAVIOUR_COUNT; i++)
        if (mix->shares[i] / (assigned_counts[i] + 0.5) > mix->shares[best] / (assigned_counts[best] + 0.5))
            best = i;
    assigned_counts[best]++;
    return (tw_behaviour)best;
}

static void assign_roles(tw_load_generator *generator, tw_trace *trace)
{
    const tw_load_options *options = generator->options;
    uint32_t assigned_counts[TW_BEHAVIOUR_COUNT] = {};
    tw_random seeds = {(uint64_t)options->seed};
    // A witness receives extra traffic, so a small run has none by default, and the first bot is chosen last.
    int64_t default_count = generator->capacity >= 50 ? 2 : tw_thresholds_need_witness(&options->thresholds);
    int64_t witnesses = options->witnesses >= 0 ? options->witnesses : default_count;
    uint32_t first_witness = witnesses < generator->capacity;
    for (uint32_t i = 0; i < generator->capacity; i++) {
        tw_bot *bot = &generator->bots[i];
        bot->number = i;
        bot->behaviour = choose_behaviour(&options->mix, assigned_counts);
        bot->is_witness = i >= first_witness && i - first_witness < witnesses;
        bot->trace = i == 0 ? trace : nullptr;
        bot->random.state = tw_random_bits(&seeds);
    }
}

static void *run_view_thread(void *argument)
{
    tw_load_generator *generator = argument;
    while (!generator->is_stopped) {
        double start_time = tw_get_monotonic_time();
        for (uint32_t i = 0; i < generator->capacity && !generator->is_stopped; i++)
            if (tw_bot_has_view(&generator->bots[i]))
                tw_bot_advance_view(&generator->bots[i]);
        // Always sleeps, so that the other thread can take a bot's lock.
        tw_sleep_until(fmax(start_time + VIEW_INTERVAL, tw_get_monotonic_time() + 2 * ITERATION_INTERVAL));
    }
    return nullptr;
}

static bool connect_bot(tw_load_generator *generator, tw_bot *bot, tw_error *error)
{
    if (!tw_bot_connect(bot, generator->options, tw_get_monotonic_time(), error))
        return false;
    int error_code = tw_poll_set_add(generator->sockets, (tw_socket){tidewire_socket(bot->client)}, bot->number);
    return !error_code || tw_fail(error, "cannot poll a socket: %s", strerror(error_code));
}

tw_load_generator *tw_load_generator_create(const tw_load_options *options, tw_trace *trace, tw_error *error)
{
    if (!raise_file_limit(options, error))
        return nullptr;
    tw_load_generator *generator = TW_NEW(tw_load_generator, 1);
    generator->options = options;
    generator->started_at = tw_get_monotonic_time();
    generator->sampler = tw_sampler_create(generator->started_at);
    generator->capacity = (uint32_t)options->count;
    generator->target_count = generator->max_target_count = 1;
    generator->bots = TW_NEW(tw_bot, generator->capacity);
    generator->shows_status = tw_file_is_terminal(stderr) && options->output.log_format == TW_LOG_TEXT &&
                              options->output.log_level == TW_LOG_INFO;
    int error_code = tw_poll_set_create(&generator->sockets);
    assign_roles(generator, trace);
    bool is_started = !error_code ? connect_bot(generator, &generator->bots[0], error)
                                  : tw_fail(error, "cannot poll sockets: %s", strerror(error_code));
    error_code = is_started ? tw_thread_start(&generator->view_thread, run_view_thread, generator) : 0;
    if (error_code)
        tw_fail(error, "cannot start a thread: %s", strerror(error_code));
    else if (is_started)
        return generator;
    tw_load_generator_destroy(generator);
    return nullptr;
}

static void clear_status(const tw_load_generator *generator)
{
    if (generator->shows_status)
        fputs("\r\033[K", stderr);
}

void tw_load_generator_stop(tw_load_generator *generator)
{
    if (atomic_exchange(&generator->is_stopped, true))
        return;
    tw_sampler_stop(generator->sampler, tw_get_monotonic_time());
    tw_thread_join(&generator->view_thread);
    clear_status(generator);
    for (tw_bot *bot = generator->bots; bot < generator->bots + generator->capacity; bot++) {
        if (bot->state == TW_BOT_RECONNECTING)
            tw_bot_fail(bot, generator->sampler, "timed_out", "it lost the server and had not got back in by the end");
        tw_bot_close(bot);
    }
}

void tw_load_generator_destroy(tw_load_generator *generator)
{
    tw_load_generator_stop(generator);
    tw_poll_set_destroy(generator->sockets);
    tw_sampler_destroy(generator->sampler);
    free(generator->bots);
    free(generator);
}

tw_sampler *tw_load_generator_get_sampler(const tw_load_generator *generator)
{
    return generator->sampler;
}

static void service_bot(tw_load_generator *generator, tw_bot *bot)
{
    if (!bot->client || bot->state == TW_BOT_FAILED)
        return;
    double now = tw_get_monotonic_time();
    tw_sampler_add(generator->sampler, TW_MEASURE_BOT_LAG, 1000 * (now - bot->next_service));
    bot->next_service = now + SERVICE_INTERVAL;
    tw_bot_service(bot, generator->options, generator->sampler, now);
}

// Connects or closes the bot as needed. If its view is locked, that is deferred to the next iteration.
static void update_membership(tw_load_generator *generator, tw_bot *bot, double now, int *join_budget)
{
    bool is_targeted = bot->number < generator->target_count;
    bool should_join = bot->state == TW_BOT_DISCONNECTED && is_targeted && *join_budget > 0;
    bool should_leave = bot->state == TW_BOT_PLAYING && (!is_targeted || now >= bot->leaves_at);
    bool should_close = bot->client && (bot->state == TW_BOT_FAILED || should_leave);
    if ((!should_join && !should_close) || !tw_mutex_try_lock(&bot->view_lock))
        return;
    tw_error error;
    if (should_close)
        tw_bot_close(bot);
    else if (!connect_bot(generator, bot, &error))
        tw_bot_fail(bot, generator->sampler, "cannot_start", error.text);
    *join_budget -= should_join;
    tw_mutex_unlock(&bot->view_lock);
}

static void show_status(const tw_load_generator *generator, const tw_timeline_point *point, double now)
{
    const uint64_t *totals = generator->sampler->statistics->totals;
    unsigned long long failed = totals[TW_TOTAL_DROPPED] + totals[TW_TOTAL_REFUSED];
    fprintf(stderr,
            "\r\033[K%.0f s  %.0f/%u in  %llu failed  p99: tick %.1f ms  input %.0f ms  lag %.0f ms  %.0f kbit/s\r",
            now - generator->started_at, point->players, generator->capacity, failed,
            fmax(point->tail[TW_MEASURE_TICK], 0), fmax(point->tail[TW_MEASURE_INPUT], 0),
            fmax(point->tail[TW_MEASURE_BOT_LAG], 0), fmax(point->tail[TW_MEASURE_DOWN], 0));
}

// Returns false after a stop signal, or if every bot has failed.
static bool run_iteration(tw_load_generator *generator)
{
    double start_time = tw_get_monotonic_time();
    uint32_t ready[MAX_READY_SOCKETS];
    // Polls without blocking, so that a server on the same machine does not pay to wake this thread per datagram.
    size_t ready_count = tw_poll_set_get_readable(generator->sockets, ready, MAX_READY_SOCKETS);
    for (size_t i = 0; i < ready_count; i++)
        service_bot(generator, &generator->bots[ready[i]]);

    int join_budget = MAX_JOINS_PER_ITERATION;
    generator->max_target_count = TW_MAX(generator->max_target_count, generator->target_count);
    memset(generator->state_counts, 0, sizeof generator->state_counts);
    for (tw_bot *bot = generator->bots; bot < generator->bots + generator->max_target_count; bot++) {
        update_membership(generator, bot, start_time, &join_budget);
        if (start_time >= bot->next_service)
            service_bot(generator, bot);
        generator->state_counts[bot->state]++;
    }

    const tw_timeline_point *point =
        tw_sampler_update_timeline(generator->sampler, generator->state_counts[TW_BOT_PLAYING], start_time);
    if (point && generator->shows_status)
        show_status(generator, point, start_time);
    tw_sleep_until(start_time + ITERATION_INTERVAL);
    return !tw_is_stop_requested() && generator->state_counts[TW_BOT_FAILED] < generator->capacity;
}

static bool have_all_joined(const tw_load_generator *generator)
{
    for (const tw_bot *bot = generator->bots; bot < generator->bots + generator->target_count; bot++)
        if (!bot->has_joined && bot->state != TW_BOT_FAILED)
            return false;
    return true;
}

bool tw_load_generator_ramp(tw_load_generator *generator, uint32_t count, double seconds)
{
    TW_ASSERT(count <= generator->capacity);
    double start_time = tw_get_monotonic_time(), from = generator->target_count;
    do {
        double progress = seconds > 0 ? fmin((tw_get_monotonic_time() - start_time) / seconds, 1) : 1;
        generator->target_count = (uint32_t)((int64_t)from + (int64_t)((count - from) * progress));
        if (!run_iteration(generator))
            return false;
    } while (generator->target_count != count || !have_all_joined(generator));
    return true;
}

bool tw_load_generator_hold(tw_load_generator *generator, double seconds)
{
    for (double end = tw_get_monotonic_time() + seconds; tw_get_monotonic_time() < end;)
        if (!run_iteration(generator))
            return false;
    return true;
}

bool tw_load_generator_check_server(tw_load_generator *generator)
{
    const tidewire_bad_link *link = &generator->options->join.bad_link;
    const uint32_t *counts = generator->state_counts;
    run_iteration(generator); // receives what is already queued
    double start_time = tw_get_monotonic_time() + link->delay + link->jitter;
    while (generator->sampler->sampled_at <= start_time) {
        bool is_joining = counts[TW_BOT_JOINING] > 0 && !tw_is_stop_requested(); // joining has its own timeout
        if (counts[TW_BOT_FAILED] >= generator->target_count ||
            (!is_joining && tw_get_monotonic_time() > start_time + SERVER_CHECK_TIMEOUT)) {
            for (tw_bot *bot = generator->bots; bot < generator->bots + generator->capacity; bot++)
                if (bot->state != TW_BOT_DISCONNECTED && bot->state != TW_BOT_FAILED)
                    tw_bot_fail(bot, generator->sampler, "timed_out", "the server has stopped sending snapshots");
            return false;
        }
        run_iteration(generator);
    }
    return true;
}
