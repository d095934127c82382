#include "net/address.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool parse_port(const char *text, uint16_t *port)
{
    size_t digit_count = strspn(text, "0123456789");
    unsigned long number = strtoul(text, nullptr, 10);
    *port = (uint16_t)number;
    return digit_count > 0 && text[digit_count] == '\0' && number <= UINT16_MAX;
}

bool tw_address_parse(const char *text, tw_address *address, tw_error *error)
{
    const char *colon = strchr(text, ':');
    size_t length = colon ? (size_t)(colon - text) : strlen(text);
    char host[256];
    if (colon && strchr(colon + 1, ':'))
        return tw_fail(error, "an address is HOST:PORT, with one colon; IPv6 is not supported");
    if (length == 0 || length >= sizeof host)
        return tw_fail(error, "an address is HOST:PORT, such as 127.0.0.1:7654, with a host of 1 to 255 characters");
    memcpy(host, text, length);
    host[length] = '\0';

    address->port = TW_DEFAULT_PORT;
    if (colon && !parse_port(colon + 1, &address->port))
        return tw_fail(error, "the port after \"%s:\" must be a number from 0 to 65535", host);
    const char *message = tw_host_resolve(host, &address->host);
    return !message || tw_fail(error, "cannot find the host \"%s\": %s", host, message);
}

tw_address_text tw_address_format(tw_address address)
{
    tw_address_text result;
    snprintf(result.text, sizeof result.text, "%u.%u.%u.%u:%u", address.host >> 24, address.host >> 16 & 255,
             address.host >> 8 & 255, address.host & 255, address.port);
    return result;
}
