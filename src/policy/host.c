#include "policy/host.h"

#include "base/str.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <string.h>

static bool is_name(const char *name)
{
    if (strlen(name) > 253)
        return false;
    for (;; name++) {
        const size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-_");
        if (!length || length > 63 || name[0] == '-')
            return false;
        if (name[length] != '.') /* a resolver would read "127.1" or "0x7f000001" as an address */
            return !name[length] && strspn(name, "0123456789") < length && !str_starts(name, "0x");
        name += length;
    }
}

/* NULL if the text is neither a name nor an address. */
static char *canonical_name(char *name)
{
    struct in6_addr address;
    char text[INET6_ADDRSTRLEN];
    const bool bracketed = name[0] == '[' && str_ends(name, "]");
    if (bracketed || str_ends(name, "."))
        name[strlen(name) - 1] = '\0';
    if (inet_pton(AF_INET6, name + bracketed, &address) == 1)
        return str_format("[%s]", inet_ntop(AF_INET6, &address, text, sizeof text));
    return inet_pton(AF_INET, name, &address) == 1 || is_name(name) ? str_copy(name) : NULL;
}

static char *canonical(const char *typed, const char **cause)
{
    auto_free char *text = str_copy(typed);
    for (char *at = text; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    char *colon = strrchr(text, ':');
    uint64_t port = 0;
    if (colon && (colon == strchr(text, ':') || colon[-1] == ']')) {
        *colon = '\0';
        *cause = "its port must be a number from 1 to 65535";
        if (!str_to_number(colon + 1, UINT16_MAX, &port) || !port)
            return NULL;
    }
    auto_free char *name = canonical_name(text);
    *cause = "write it as cdn.example.com or example.com:8443, in ASCII";
    return name && port ? str_format("%s:%u", name, (unsigned)port) : TAKE(name);
}

char *host_canonical(const char *typed, struct error *err)
{
    const char *cause;
    char *host = canonical(typed, &cause);
    if (host)
        return host;
    auto_free char *meant = host_of_url(typed);
    if (meant) /* a URL may hold a password, so it is not repeated */
        error_input(err, "a host is wanted, not a URL: write %s", meant);
    else
        error_input(err, "\"%s\" is not a host: %s", typed,
                    strchr(typed, '*') ? "there are no wildcards, so name each one" : cause);
    return NULL;
}

char *host_of_url(const char *url)
{
    if (strncasecmp(url, "http://", 7) != 0 && strncasecmp(url, "https://", 8) != 0)
        return NULL;
    const char *start = strchr(url, ':') + 3, *end = start + strcspn(start, "/\\?#"), *cause;
    const char *user_end = memrchr(start, '@', (size_t)(end - start));
    if (user_end)
        start = user_end + 1;
    auto_free char *authority = str_copy_n(start, (size_t)(end - start));
    return canonical(authority, &cause);
}

bool host_is_proxy_variable(const char *name)
{
    const size_t length = strlen(name);
    return length >= 5 && strcasecmp(name + length - 5, "proxy") == 0;
}

void host_add_mirrors(const struct strv *names, const struct strv *env, struct strv *hosts)
{
    strv_foreach (name, names) {
        const char *value = strv_getenv(env, name);
        auto_free char *host = value && !host_is_proxy_variable(name) ? host_of_url(value) : NULL;
        if (host)
            strv_add_once(hosts, host);
    }
}
