#include "egress/endpoint.h"

#include "base/str.h"
#include "egress/address.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static bool parse_name(char *name, struct endpoint *endpoint)
{
    size_t length = strlen(name);
    if (length && name[length - 1] == '.')
        name[--length] = '\0';
    for (size_t i = 0; i < length; i++)
        name[i] = (char)tolower((unsigned char)name[i]);
    if (length == 0 || length > ENDPOINT_MOST_NAME || name[0] == '.' || name[length - 1] == '.' ||
        strstr(name, "..") || strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-_.") != length)
        return false;
    memcpy(endpoint->host, name, length + 1);
    return true;
}

static bool parse_address(const char *text, struct endpoint *endpoint)
{
    struct address address;
    if (!address_parse(text, &address))
        return false;
    snprintf(endpoint->host, sizeof endpoint->host, "%s", address_format(&address).text);
    return true;
}

bool endpoint_parse(const char *text, size_t length, struct endpoint *endpoint)
{
    char host[sizeof(struct endpoint_text)] = "";
    *endpoint = (struct endpoint){0};
    if (length >= sizeof host || memchr(text, '\0', length))
        return false;
    memcpy(host, text, length);
    if (parse_address(host, endpoint))
        return true;

    char *colon = strrchr(host, ':');
    if (colon && !strchr(colon, ']')) {
        uint64_t port;
        if (!str_to_number(colon + 1, UINT16_MAX, &port) || port == 0)
            return false;
        endpoint->port = (uint16_t)port;
        *colon = '\0';
    }
    if (host[0] != '[' || !str_ends(host, "]"))
        return parse_name(host, endpoint);
    host[strlen(host) - 1] = '\0';
    return parse_address(host + 1, endpoint);
}

struct endpoint_text endpoint_format(const struct endpoint *endpoint)
{
    struct endpoint_text out;
    const int length =
        snprintf(out.text, sizeof out.text, strchr(endpoint->host, ':') ? "[%s]" : "%s", endpoint->host);
    if (endpoint->port)
        snprintf(out.text + length, sizeof out.text - (size_t)length, ":%u", endpoint->port);
    return out;
}

bool endpoint_covers(const struct endpoint *granted, const struct endpoint *wanted)
{
    const bool web = wanted->port == ENDPOINT_HTTP_PORT || wanted->port == ENDPOINT_HTTPS_PORT;
    return str_equal(granted->host, wanted->host) &&
           (wanted->port == 0 || (granted->port ? granted->port == wanted->port : web));
}
