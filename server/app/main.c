#include <string.h>

#include "app/commands.h"
#include "core/cpu.h"
#include "core/thread_pool.h"
#include "platform/thread.h"
#include "server/game_server.h"

typedef tw_server_options options;

enum { SERVE, SIMULATE, REPLAY, CHECK, SCENES, INVITE, TOKEN, ADMIN };

static const tw_subcommand commands[] = {
    [SERVE] = {"", "[SCENE]", "Serve a scene file or a built-in scene (default sea)", 0, 1},
    [SIMULATE] = {"simulate", "[SCENE] --ticks N", "Step a scene with no network, as fast as possible", 0, 1},
    [REPLAY] = {"replay", "FILE", "Run a recording again and check its hashes", 1, 1},
    [CHECK] = {"check", "SCENE", "Validate a scene", 1, 1},
    [SCENES] = {"scenes", "[NAME]", "List the built-in scenes, or print one to start your own from", 0, 1},
    [INVITE] = {"invite", "[HOST:PORT]", "Print an invite to a server that players reach at HOST:PORT", 0, 1},
    [TOKEN] = {"token", "[HOST:PORT]", "Print a single-use token, or an invite that carries one", 0, 1},
    [ADMIN] = {"admin", "ACTION...", "Send status, players, kick, ban, unban, weather, scene or drain", 1, 64},
    {},
};

static tw_server_command *const handlers[] = {
    [SERVE] = tw_run_server,   [SIMULATE] = tw_run_simulation, [REPLAY] = tw_run_replay,  [CHECK] = tw_check_scene,
    [SCENES] = tw_list_scenes, [INVITE] = tw_print_invite,     [TOKEN] = tw_print_tokens, [ADMIN] = tw_run_admin_client,
};

static bool read_address(const tw_flag *, const char *text, void *field, tw_error *error)
{
    return tw_address_parse(text, field, error);
}

static bool read_simd(const tw_flag *flag, const char *text, void *field, tw_error *error)
{
    return tw_read_choice(flag, text, field, error) &&
           (*(int *)field <= (int)tw_simd_get_best() ||
            tw_fail(error, "the widest that this CPU has is %s", tw_simd_get_name(tw_simd_get_best())));
}

static bool read_match_by(const tw_flag *flag, const char *text, void *field, tw_error *error)
{
    *(const char **)field = text;
    return tw_read_choice(flag, text, &(int){}, error);
}

static const tw_flag world_flags[] = {
    {"threads", "N", "Threads for the tick (default: the cores available)",
     TW_INTEGER(options, threads, 1, TW_MAX_THREADS)},
    {"simd", "baseline|avx2|avx512", "Instruction set (default: the best that the CPU has)",
     TW_CUSTOM(options, simd, read_simd)},
    {},
};

static const tw_flag scene_flags[] = {
    {"asset-dir", "DIR", "Let a scene read files under DIR, besides those under its own directory. Repeatable",
     TW_DIRECTORIES(options, asset_directories)},
    {},
};

static const tw_flag simulate_flags[] = {
    {"ticks", "N", "How many ticks to step, at 60 to the second", TW_INTEGER(options, ticks, 0, 1e15)},
    {},
};

static const tw_flag record_flags[] = {
    {"record", "FILE", "Record to a new file, or to one named after the time in a directory", TW_TEXT(options, record)},
    {},
};

static const tw_flag listen_flags[] = {
    {"listen", "ADDRESS:PORT", "The server's UDP address (default 127.0.0.1:7654). Port 0 takes a free one",
     TW_CUSTOM(options, listen, read_address)},
    {},
};

static const tw_flag key_flags[] = {
    {"key-file", "FILE",
     "The secret that players need. A server creates it if missing (default: none on loopback, and otherwise "
     "~/.local/state/tidewire/key)",
     TW_TEXT(options, key_file)},
    {},
};

static const tw_flag serve_flags[] = {
    {"public", nullptr, "Admit players who have no key", TW_SWITCH(options, is_public)},
    {"max-players", "N", "The player limit (default 64)", TW_INTEGER(options, max_players, 1, TW_NET_MAX_PEERS)},
    {"budget", "KBIT", "The bandwidth limit per player, in kbit/s (default 256)",
     TW_NUMBER(options, budget_kbit, TW_MIN_BUDGET / 1e3, TW_MAX_BUDGET / 1e3)},
    {"interest", "METRES", "How far from a player bodies are sent (default 200)",
     TW_NUMBER(options, interest, 10, 1e4)},
    {"seconds", "S", "Stop cleanly after this long", TW_NUMBER(options, seconds, 0.001, 1e9)},
    {"stop-when-empty", "S", "Stop once the last player has been gone this long",
     TW_NUMBER(options, stop_when_empty, 0.001, 1e9)},
    {"stall-timeout", "S", "Exit with 1 when no tick ends for this long, for a supervisor that has no watchdog",
     TW_NUMBER(options, stall_timeout, 0.1, 1e9)},
    {"metrics", "ADDRESS:PORT", "Serve /metrics and /healthz over HTTP", TW_TEXT(options, metrics)},
    {},
};

static const tw_flag admin_flags[] = {
    {"admin-socket", "FILE",
     "The Unix socket for admin (default: one named after the port of --listen, unless that is 0)",
     TW_TEXT(options, admin_socket)},
    {},
};

static const tw_flag admin_client_flags[] = {
    {"match-by", "number|name", "What PLAYER is in kick and ban (default: either, unless that is ambiguous)",
     TW_CUSTOM(options, match_by, read_match_by)},
    {"admin-timeout", "S", "Cancel the action if the server has not begun it by then (default 60)",
     TW_NUMBER(options, admin_timeout, 0.1, 3600)},
    {},
};

static const tw_flag token_flags[] = {
    {"count", "N", "How many tokens to print (default 1)", TW_INTEGER(options, token_count, 1, 100000)},
    {"life", "S", "Seconds within which it must be used (default 60)",
     TW_INTEGER(options, token_lifetime, 1, TW_TOKEN_MAX_LIFETIME)},
    {"player", "N", "The matchmaker's number for the player, which bans apply to",
     TW_INTEGER(options, token_player, 0, 0x1p63)},
    {"host-rights", nullptr, "Let the player raise and lower the waves", TW_SWITCH(options, token_is_host)},
    {},
};

static const tw_flag_group groups[] = {
    {"Serving", listen_flags, 0, 1 << SERVE | 1 << INVITE | 1 << ADMIN},
    {nullptr, key_flags, 0, 1 << SERVE | 1 << INVITE | 1 << TOKEN},
    {nullptr, serve_flags, 0, 1 << SERVE},
    {nullptr, admin_flags, 0, 1 << SERVE | 1 << ADMIN},
    {"Simulation", world_flags, 0, 1 << SERVE | 1 << SIMULATE | 1 << REPLAY | 1 << CHECK},
    {nullptr, scene_flags, 0, 1 << SERVE | 1 << SIMULATE | 1 << CHECK},
    {nullptr, simulate_flags, 0, 1 << SIMULATE},
    {"Admin", admin_client_flags, 0, 1 << ADMIN},
    {"Tokens", token_flags, 0, 1 << TOKEN},
    {"Output", tw_output_flags, offsetof(options, output), 0},
    {nullptr, tw_trace_flags, offsetof(options, trace), 1 << SERVE | 1 << SIMULATE | 1 << REPLAY},
    {nullptr, record_flags, 0, 1 << SERVE | 1 << SIMULATE},
    {},
};

static const tw_program program = {"tidewire-server", "the server of Tidewire, multiplayer water", commands, groups};

int main(int argc, char **argv)
{
    options parsed = {.threads = TW_MIN(tw_get_core_count(), TW_MAX_THREADS),
                      .simd = (int)tw_simd_get_best(),
                      .ticks = -1,
                      .listen = {TW_LOOPBACK, TW_DEFAULT_PORT},
                      .max_players = TW_NET_DEFAULT_MAX_PEERS,
                      .admin_timeout = 60, // loading a scene can be slow
                      .token_count = 1,
                      .token_lifetime = 60};
    tw_invocation invocation = tw_parse_command_line(&program, argc, argv, &parsed);
    const char *variable = getenv("TIDEWIRE_SCENE");
    const char *default_scene = variable && *variable ? variable : TW_DEFAULT_SCENE;
    parsed.scene = invocation.argument_count ? invocation.arguments[0] : default_scene;

    tw_log_start((tw_log_format)parsed.output.log_format, (tw_log_level)parsed.output.log_level);
    int status = handlers[invocation.command](&parsed, &invocation);
    tw_log_stop();
    return status;
}
