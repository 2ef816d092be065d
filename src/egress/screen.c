#include "egress/screen.h"

#include "base/str.h"
#include "egress/limits.h"
#include "egress/tls.h"

void screen_init(struct screen *screen, const struct gate *gate, const struct endpoint *target)
{
    /* Where any public host is granted, no site at a public address is out of bounds. */
    const bool open = gate->any_public_host && gate_reach(gate, target) == GATE_PUBLIC;
    *screen = (struct screen){gate, *target, *target, open ? SCREEN_OPEN : SCREEN_AT_START, {0}};
}

static bool is_this_host(const char *host)
{
    struct address address;
    return str_equal(host, "localhost") || (address_parse(host, &address) && address_is_loopback(&address));
}

static bool check_site(struct screen *screen, struct endpoint site, struct error *err)
{
    site.port = screen->target.port;
    if (gate_reach(screen->gate, &site) != GATE_CLOSED ||
        (is_this_host(site.host) && is_this_host(screen->target.host)))
        return true;
    screen->refused = site;
    return error_refuse(err, "the command asked it for the site %s, which is not granted", site.host);
}

/* Only the user can vouch for a host to which the command speaks without naming a site. */
static bool check_unnamed(const struct screen *screen, const char *what, struct error *err)
{
    return gate_reach(screen->gate, &screen->target) == GATE_ANYWHERE ||
           error_refuse(err, "the command sent %s. Only a host that you allow yourself may get that", what);
}

/* With no name in the hello, a shared front end would go by the Host header, which is encrypted. */
static bool check_unnamed_hello(const struct screen *screen, struct error *err)
{
    struct address address;
    return address_parse(screen->target.host, &address) || is_this_host(screen->target.host) ||
           error_set(err, "the command's TLS hello has no server name");
}

static bool check_hello(struct screen *screen, const char *bytes, size_t length, struct error *err)
{
    struct endpoint site;
    const enum tls_hello hello = tls_read_hello((const uint8_t *)bytes, length, &site);
    if (hello == TLS_INCOMPLETE)
        return true;
    if (hello == TLS_MALFORMED)
        return error_set(err, "the command's TLS hello is malformed, or over %d KiB",
                         EGRESS_MOST_HEADER >> 10);
    screen->state = SCREEN_OPEN;
    return hello == TLS_NAMED ? check_site(screen, site, err) : check_unnamed_hello(screen, err);
}

bool screen_say_malformed(struct error *err)
{
    return error_set(err, "the command's HTTP request is malformed, or its head is over %d KiB",
                     EGRESS_MOST_HEADER >> 10);
}

static bool check_requests(struct screen *screen, const char *bytes, size_t length, struct error *err)
{
    struct endpoint site;
    for (size_t used; length; bytes += used, length -= used) {
        switch (http_read(&screen->http, bytes, length, &used, &site)) {
        case HTTP_MORE:
            break;
        case HTTP_NAMED:
            if (!check_site(screen, site, err))
                return false;
            break;
        case HTTP_UNNAMED:
            if (!check_unnamed(screen, "a request with no Host header", err))
                return false;
            break;
        case HTTP_FOREIGN:
            screen->state = SCREEN_OPEN;
            return check_unnamed(screen, "neither TLS nor HTTP", err);
        case HTTP_MALFORMED:
            return screen_say_malformed(err);
        }
    }
    return true;
}

enum screen_verdict screen_check(struct screen *screen, const char *bytes, size_t length, struct error *err)
{
    if (screen->state == SCREEN_OPEN)
        return SCREEN_PASS;
    if (screen->state == SCREEN_AT_START && bytes[0] == TLS_HANDSHAKE_RECORD) {
        if (!check_hello(screen, bytes, length, err))
            return SCREEN_REFUSE;
        return screen->state == SCREEN_OPEN ? SCREEN_PASS : SCREEN_HOLD;
    }
    screen->state = SCREEN_IN_HTTP;
    return check_requests(screen, bytes, length, err) ? SCREEN_PASS : SCREEN_REFUSE;
}

void screen_free(struct screen *screen)
{
    http_reader_free(&screen->http);
}
