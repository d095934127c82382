#include "bots/commands.h"
#include "cli/files.h"
#include "client_cli/flags.h"

#include "platform/process.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RUN, CAPACITY, MERGE };
constexpr int MAX_BOTS = 20000;

#define CAPACITY_THRESHOLDS "tick_ms.p99<16.7,snapshots_per_second.mean>=19"

static const tw_subcommand commands[] = {
    [RUN] = {"", "ADDRESS", "Join the server at HOST:PORT, or an invite, with many players, and measure it", 0, 1},
    [CAPACITY] = {"capacity", "ADDRESS", "Raise the load until a threshold breaks, and print how many players it held",
                  0, 1},
    [MERGE] = {"merge", "REPORT...", "Add up the --json reports of runs from several machines", 1, TW_MAX_ARGUMENTS},
    {},
};

static bool read_mix(const tw_flag *, const char *text, void *field, tw_error *error)
{
    tw_behaviour_mix *mix = field;
    *mix = (tw_behaviour_mix){}; // a flag replaces the environment's mix
    bool is_named[TW_BEHAVIOUR_COUNT] = {};
    double sum = 0;
    for (;;) {
        char name[16], share[32];
        int behaviour, length = 0;
        if (sscanf(text, " %15[^=, ] = %31[^, ] %n", name, share, &length) != 2 ||
            (text[length] && text[length] != ','))
            return tw_fail(error, "write behaviours and their shares, such as swim=8,idle=1,play=1");
        if (!tw_read_choice(&(tw_flag){.value = TW_BEHAVIOUR_NAMES}, name, &behaviour, error))
            return false;
        if (is_named[behaviour])
            return tw_fail(error, "%s is given twice", name);
        is_named[behaviour] = true;
        if (!tw_parse_number(share, 0, 1e6, &mix->shares[behaviour], error))
            return false;
        sum += mix->shares[behaviour];
        if (text[length] == '\0')
            return sum > 0 || tw_fail(error, "at least one share must be above 0");
        text += length + 1;
    }
}

static bool read_gather_area(const tw_flag *, const char *text, void *field, tw_error *error)
{
    tw_gather_area *gather_area = field;
    char x[32], z[32], radius[32], extra;
    if (sscanf(text, " %31[^, ] , %31[^, ] , %31[^, ] %c", x, z, radius, &extra) != 3)
        return tw_fail(error, "write a centre and a radius in metres, such as 0,0,20");
    gather_area->is_set = true;
    return tw_parse_number(x, -1e6, 1e6, &gather_area->x, error) &&
           tw_parse_number(z, -1e6, 1e6, &gather_area->z, error) &&
           tw_parse_number(radius, 1, 1e6, &gather_area->radius, error);
}

static bool read_thresholds(const tw_flag *, const char *text, void *field, tw_error *error)
{
    return tw_thresholds_parse(text, field, error);
}

static const tw_flag load_flags[] = {
    {"count", "N", "How many bots (default 1), or for capacity the most to try (default 3800)",
     TW_INTEGER(tw_load_options, count, 1, MAX_BOTS)},
    {"seconds", "S", "How long to stay once all have joined (default: until stopped), or each step of capacity (10)",
     TW_NUMBER(tw_load_options, seconds, 0.001, 1e9)},
    {"behaviour", TW_BEHAVIOUR_NAMES,
     "What they do (default play; for capacity, swim). Only play needs a view of the world, which costs far more",
     TW_CHOICE(tw_load_options, behaviour)},
    {"mix", "LIST", "Several behaviours and their shares, such as swim=8,idle=1,play=1",
     TW_CUSTOM(tw_load_options, mix, read_mix)},
    {"gather", "X,Z,RADIUS", "Swimmers crowd into this circle (default: each stays near where it entered)",
     TW_CUSTOM(tw_load_options, gather_area, read_gather_area)},
    {"stay", "S", "Each leaves after about this long, and another joins", TW_NUMBER(tw_load_options, stay, 0.1, 1e9)},
    {"witnesses", "N",
     "Bots that check their whole world against the server's (default 2; "
     "below 50 bots, 1 if --require needs it and otherwise 0)",
     TW_INTEGER(tw_load_options, witnesses, 0, MAX_BOTS)},
    {"seed", "N", "Chooses what the bots do", TW_INTEGER(tw_load_options, seed, 0, 1e18)},
    {},
};

static const tw_flag ramp_flags[] = {
    {"ramp-up", "S", "Spread the joins over this long (default: 200 a second)",
     TW_NUMBER(tw_load_options, ramp_up, 0, 1e6)},
    {"ramp-down", "S", "Spread the leaving over this long (default 0)", TW_NUMBER(tw_load_options, ramp_down, 0, 1e6)},
    {},
};

static const tw_flag capacity_flags[] = {
    {"step", "N", "Bots added at each step (default 100)", TW_INTEGER(tw_load_options, step, 1, MAX_BOTS)},
    {},
};

static const tw_flag report_flags[] = {
    {"require", "LIST",
     "Thresholds on the report; a broken one exits with 1. For capacity the default is '" CAPACITY_THRESHOLDS "'",
     TW_CUSTOM(tw_load_options, thresholds, read_thresholds)},
    {"html", "FILE", "Also write the report as a page with plots", TW_TEXT(tw_load_options, html)},
    {},
};

static const tw_flag_group groups[] = {
    {"Load", load_flags, 0, 1 << RUN | 1 << CAPACITY},
    {nullptr, ramp_flags, 0, 1 << RUN},
    {nullptr, capacity_flags, 0, 1 << CAPACITY},
    {"Joining", tw_join_flags, offsetof(tw_load_options, join), 1 << RUN | 1 << CAPACITY},
    {"A bad link, for each bot", tw_network_simulator_flags, offsetof(tw_load_options, join.bad_link),
     1 << RUN | 1 << CAPACITY},
    {"Output", report_flags, 0, 0},
    {nullptr, tw_output_flags, offsetof(tw_load_options, output), 0},
    {nullptr, tw_trace_flags, offsetof(tw_load_options, trace), 1 << RUN},
    {},
};

static const tw_program program = {"tidewire-bots", "load test a Tidewire server with bots", commands, groups};

static bool apply_defaults(tw_load_options *options, const tw_invocation *invocation, tw_error *error)
{
    bool is_search = invocation->command == CAPACITY, has_mix = false;
    options->join.address = invocation->argument_count > 0 ? invocation->arguments[0] : getenv("TIDEWIRE_ADDRESS");
    if (!options->join.address)
        return tw_fail(error, "give the server's ADDRESS, as HOST:PORT or an invite, or set TIDEWIRE_ADDRESS");
    for (int i = 0; i < TW_BEHAVIOUR_COUNT; i++)
        has_mix |= options->mix.shares[i] > 0;
    if (has_mix && options->behaviour >= 0)
        return tw_fail(error, "give --behaviour or --mix, not both");
    if (!has_mix)
        options->mix.shares[options->behaviour >= 0 ? options->behaviour : is_search ? TW_SWIM : TW_PLAY] = 1;
    if (options->gather_area.is_set && options->mix.shares[TW_SWIM] + options->mix.shares[TW_SPLASH] == 0)
        return tw_fail(error, "--gather steers only the behaviours swim and splash: add --behaviour swim");
    if (options->count == 0)
        options->count = is_search ? TIDEWIRE_MAX_PLAYERS : 1;
    if (is_search && options->seconds == 0)
        options->seconds = 10;
    return !is_search || options->thresholds.count > 0 ||
           tw_thresholds_parse(CAPACITY_THRESHOLDS, &options->thresholds, error);
}

// The name is looked up and the key is read once, not for each bot: a look-up blocks, and a key file may be a pipe.
static bool resolve_address(tw_load_options *options, char invite[TIDEWIRE_INVITE_BYTES], tw_error *error)
{
    tidewire_error resolve_error;
    if (!tidewire_resolve_invite(options->join.address, options->join.key_file, invite, &resolve_error))
        return tw_fail(error, "%s", resolve_error.text);
    if (!tw_check_not_overwritten(options->join.key_file, options->html, error) ||
        !tw_check_not_overwritten(options->join.key_file, options->trace.path, error))
        return false;
    options->join.address = invite;
    options->join.key_file = nullptr;
    return true;
}

int main(int argc, char **argv)
{
    tw_error error;
    tw_load_options options = {.witnesses = -1, .behaviour = -1, .step = 100, .ramp_up = -1};
    tw_invocation invocation = tw_parse_command_line(&program, argc, argv, &options);
    if (invocation.command == MERGE)
        return tw_merge_reports(&options, invocation.arguments, invocation.argument_count);
    char invite[TIDEWIRE_INVITE_BYTES];
    const char *key_file = options.join.key_file;
    if (!apply_defaults(&options, &invocation, &error) || !resolve_address(&options, invite, &error))
        return tw_report_error(TW_EXIT_BAD_INPUT, "%s", error.text);

    tw_catch_stop_signals();
    tw_log_start((tw_log_format)options.output.log_format, (tw_log_level)options.output.log_level);
    tw_warn_if_key_is_exposed(key_file);
    int status = invocation.command == CAPACITY ? tw_find_capacity(&options) : tw_run_load(&options);
    tw_log_stop();
    return status;
}
