#include "client_cli/flags.h"

#include <math.h>
#include <string.h>
#include <tidewire.h>

const tw_flag tw_join_flags[] = {
    {"key-file", "FILE", "The server's secret, unless ADDRESS is an invite", TW_TEXT(tidewire_options, key_file)},
    {"token", "TOKEN", "A matchmaker's single-use token", TW_TEXT(tidewire_options, token)},
    {"name", "NAME", "What other players see", TW_TEXT(tidewire_options, name)},
    {"join-timeout", "S", "Timeout for the handshake (default 10)",
     TW_NUMBER(tidewire_options, join_timeout, 0.1, 3600)},
    {},
};

// Converts from the flag's unit to a fraction, seconds or bit/s.
static bool read_scaled(const tw_flag *flag, const char *text, void *field, tw_error *error)
{
    double value, scale = strcmp(flag->value, "PERCENT") == 0 ? 0.01 : strcmp(flag->value, "MS") == 0 ? 0.001 : 1000;
    if (!tw_parse_number(text, flag->min, flag->max, &value, error))
        return false;
    *(double *)field = value > 0 ? value * scale : -0.0; // -0.0 marks an explicit zero, which --bad-link keeps
    return true;
}

static bool read_seed(const tw_flag *, const char *text, void *field, tw_error *error)
{
    return tw_parse_integer(text, 0, INT64_MAX, field, error);
}

static void set_default(double *field, double value)
{
    if (*field == 0 && !signbit(*field))
        *field = value;
}

// Sets only the fields that are still unset, so the other flags override it in any order.
static bool read_typical(const tw_flag *flag, const char *text, void *field, tw_error *error)
{
    bool is_on = false;
    if (!tw_read_switch(flag, text, &is_on, error))
        return false;
    tidewire_bad_link *link = field;
    if (is_on) {
        tidewire_bad_link typical = tidewire_get_typical_bad_link();
        set_default(&link->loss, typical.loss);
        set_default(&link->delay, typical.delay);
        set_default(&link->jitter, typical.jitter);
    }
    return true;
}

#define SCALED(field, limit) TW_CUSTOM(tidewire_bad_link, field, read_scaled), .max = (limit)

const tw_flag tw_network_simulator_flags[] = {
    {"bad-link", nullptr, "A typical one: --loss 5 --delay 75 --jitter 20", .read = read_typical},
    {"loss", "PERCENT", "Datagrams lost, each way", SCALED(loss, 100)},
    {"burst", "N", "The mean number lost in a row (default 1)", TW_NUMBER(tidewire_bad_link, burst, 1, 1000)},
    {"delay", "MS", "Added each way", SCALED(delay, 10000)},
    {"jitter", "MS", "How far the delay varies, up and down", SCALED(jitter, 10000)},
    {"reorder", "PERCENT", "Datagrams held back 50 ms more", SCALED(reorder, 100)},
    {"duplicate", "PERCENT", "Datagrams sent twice", SCALED(duplicate, 100)},
    {"rate", "KBIT", "Maximum kbit/s each way", SCALED(rate, 1e7)},
    {"link-seed", "N", "The simulator's random seed", TW_CUSTOM(tidewire_bad_link, seed, read_seed)},
    {},
};
