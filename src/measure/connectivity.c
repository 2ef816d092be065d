#include "measure/connectivity.h"

#include "base/str.h"
#include "egress/dial.h"
#include "os/clock.h"
#include "policy/host.h"

#include <string.h>

enum {
    PROBE_MS = 10000,
    QUICK_PROBE_MS = 20,
};

static enum dial_progress try_host(const struct strv *settings, const struct endpoint *target,
                                   int milliseconds)
{
    const struct strv none = {0};
    struct gate gate = {
        .public_hosts = &none, .user_hosts = &none, .any_public_host = true, .proxy_settings = settings};
    const int64_t deadline = clock_ms() + milliseconds;
    struct dial *dial = dial_new(&gate, target, clock_ms());
    struct error ignored; /* every cause means the same: no outside host was reached */
    enum dial_progress progress;
    while ((progress = dial_step(dial, clock_ms(), &ignored)) == DIAL_WAITING && clock_ms() < deadline) {
        struct pollfd wanted = dial_wait(dial);
        poll(&wanted, 1, QUICK_PROBE_MS);
    }
    dial_free(&dial);
    gate_free(&gate);
    return progress;
}

static enum dial_progress probe(const struct strv *settings, int milliseconds)
{
    const bool offline =
        !getenv("STOCKADE_PROBE_HOST") && str_equal(strv_getenv(settings, "npm_config_offline"), "true");
    const char *registry = strv_getenv(settings, "npm_config_registry") ?: "https://registry.npmjs.org/";
    auto_free char *host = str_copy(getenv("STOCKADE_PROBE_HOST")) ?: host_of_url(registry);
    struct endpoint target;
    if (offline || !host || !endpoint_parse(host, strlen(host), &target))
        return DIAL_FAILED;
    if (!target.port)
        target.port = str_starts(registry, "http:") ? ENDPOINT_HTTP_PORT : ENDPOINT_HTTPS_PORT;
    return try_host(settings, &target, milliseconds);
}

bool connectivity_is_offline(const struct strv *settings)
{
    return probe(settings, QUICK_PROBE_MS) == DIAL_FAILED;
}

bool connectivity_probe(const struct strv *settings)
{
    return probe(settings, PROBE_MS) == DIAL_CONNECTED;
}

bool connectivity_reaches_any(const struct strv *settings, const struct strv *hosts)
{
    if (!connectivity_probe(settings))
        return false;
    strv_foreach (host, hosts) {
        struct endpoint target;
        if (!endpoint_parse(host, strlen(host), &target))
            continue;
        target.port = ENDPOINT_HTTPS_PORT;
        if (try_host(settings, &target, PROBE_MS) == DIAL_CONNECTED)
            return true;
    }
    return false;
}

bool connectivity_shown_by(const struct jail_result *result, bool failed)
{
    const struct jail_connections *connections = &result->connections;
    for (size_t i = 0; i < connections->count; i++)
        if (connections->items[i].received ||
            (failed && str_equal(connections->items[i].error, strerror(ECONNREFUSED))))
            return true;
    return false;
}
