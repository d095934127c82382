// IPv4 UDP addresses. ENet has no IPv6.
#pragma once

#include "core/error.h"
#include "platform/socket.h"

constexpr int TW_DEFAULT_PORT = 7654;

typedef struct {
    char text[24];
} tw_address_text;

// Parses "HOST:PORT", or "HOST" for the default port. HOST may be a name, and resolving it can block.
[[nodiscard]] bool tw_address_parse(const char *text, tw_address *address, tw_error *error);
tw_address_text tw_address_format(tw_address address);

static inline bool tw_address_is_loopback(tw_address address)
{
    return address.host >> 24 == 127;
}

// The local address for a socket that sends to `remote`: loopback if that is sufficient.
static inline tw_address tw_address_get_bind_address(tw_address remote)
{
    return (tw_address){.host = tw_address_is_loopback(remote) ? TW_LOOPBACK : TW_ANY_HOST};
}

static inline bool tw_address_is_equal(tw_address a, tw_address b)
{
    return a.host == b.host && a.port == b.port;
}
