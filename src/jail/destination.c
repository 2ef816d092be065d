#include "jail/destination.h"

#include "base/str.h"

#include <strings.h>
#include <sys/utsname.h>

static bool is_own_name(const char *name)
{
    struct utsname machine;
    return strcasecmp(name, "localhost") == 0 ||
           (uname(&machine) == 0 && strcasecmp(name, machine.nodename) == 0);
}

/* Programs ask for an address's name with no wish to reach it. */
static bool is_routine(const char *name)
{
    return !*name || str_ends(name, ".in-addr.arpa") || str_ends(name, ".ip6.arpa");
}

bool destination_resolve(struct gate *gate, struct event_log *log, const char *name, struct address *address)
{
    *address = address_v4(INADDR_LOOPBACK);
    if (gate_resolve(gate, name, address)) {
        event_log_use(log, JAIL_ACTION_RESOLVE, name);
        return true;
    }
    if (is_own_name(name))
        return true;
    if (is_routine(name))
        return false;
    event_log_denial(log, JAIL_ACTION_RESOLVE, name);
    return !gate->any_public_host && denied_names_add(&gate->denied, name, address);
}

bool destination_is_denied_name(struct gate *gate, struct event_log *log, const struct address *address,
                                uint16_t port)
{
    struct endpoint named = {.port = port};
    if (!denied_names_identify(&gate->denied, address, &named))
        return false;
    auto_strv struct strv targets = {0};
    denied_names_connect(&gate->denied, &named, &targets);
    strv_foreach (target, &targets)
        event_log_denial(log, JAIL_ACTION_CONNECT, target);
    return true;
}

void destination_deny(struct event_log *log, const char *scheme, const struct endpoint *target)
{
    auto_free char *text = str_format("%s%s", scheme, endpoint_format(target).text);
    event_log_denial(log, JAIL_ACTION_CONNECT, text);
}

void destination_deny_site(struct event_log *log, const struct screen *screen, const struct error *err)
{
    destination_deny(log, err->kind == ERROR_REFUSED ? "" : "tcp://", &screen->refused);
}
