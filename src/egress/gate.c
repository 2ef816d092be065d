#include "egress/gate.h"

#include "base/mem.h"
#include "base/str.h"
#include "egress/dns.h"
#include "egress/limits.h"

#include <stdio.h>
#include <string.h>

enum {
    DOCKER_PORT = 2375,
    DOCKER_TLS_PORT = 2376,
};

/* 198.19.200.1, in the range for benchmarks: no client treats it specially, and no public host has it. */
static const uint32_t first_stand_in = 198U << 24 | 19 << 16 | 200 << 8 | 1;

void gate_free(struct gate *gate)
{
    for (size_t i = 0; i < gate->name_count; i++) {
        lookup_free(gate->names[i]);
        free(gate->names[i]);
    }
    free(TAKE(gate->names));
    gate->name_count = 0;
    denied_names_free(&gate->denied);
}

static bool is_listed(const struct strv *hosts, const struct endpoint *wanted)
{
    struct endpoint granted;
    strv_foreach (host, hosts)
        if (endpoint_parse(host, strlen(host), &granted) && endpoint_covers(&granted, wanted))
            return true;
    return false;
}

enum gate_reach gate_reach(const struct gate *gate, const struct endpoint *endpoint)
{
    struct address address;
    if (is_listed(gate->user_hosts, endpoint))
        return GATE_ANYWHERE;
    if (address_parse(endpoint->host, &address) && !address_is_public(&address))
        return GATE_CLOSED;
    return gate->any_public_host || is_listed(gate->public_hosts, endpoint) ? GATE_PUBLIC : GATE_CLOSED;
}

static bool find_or_add(struct gate *gate, const char *host, size_t *index)
{
    for (*index = 0; *index < gate->name_count; ++*index)
        if (str_equal(gate->names[*index]->host, host))
            return true;
    if (gate->name_count == EGRESS_MOST_NAMES)
        return false;
    struct lookup *lookup = mem_alloc(1, sizeof *lookup);
    lookup_init(lookup, host);
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): an array of pointers, so that each lookup stays in place */
    *MEM_APPEND(gate->names, gate->name_count) = lookup;
    return true;
}

bool gate_resolve(struct gate *gate, const char *name, struct address *stand_in)
{
    struct endpoint endpoint;
    size_t index;
    if (!endpoint_parse(name, strlen(name), &endpoint) || gate_reach(gate, &endpoint) == GATE_CLOSED ||
        !find_or_add(gate, endpoint.host, &index))
        return false;
    *stand_in = address_v4(first_stand_in + (uint32_t)index);
    return true;
}

struct endpoint gate_identify(const struct gate *gate, const struct address *address, uint16_t port)
{
    const struct endpoint localhost = {"localhost", port};
    struct endpoint endpoint = {.port = port};
    const struct address_text literal = address_format(address);
    const uint32_t index = address_low_bits(address) - first_stand_in;
    const bool stands_in = address_is_v4(address) && index < gate->name_count;
    snprintf(endpoint.host, sizeof endpoint.host, "%s", stands_in ? gate->names[index]->host : literal.text);
    denied_names_identify(&gate->denied, address, &endpoint);

    /* Clients know this one name without asking. */
    if ((str_equal(endpoint.host, "127.0.0.1") || str_equal(endpoint.host, "::1")) &&
        gate_reach(gate, &endpoint) == GATE_CLOSED && gate_reach(gate, &localhost) == GATE_ANYWHERE)
        return localhost;
    return endpoint;
}

bool gate_withholds(const struct gate *gate, const struct address *address, uint16_t port)
{
    const bool is_docker = (port == DOCKER_PORT || port == DOCKER_TLS_PORT) &&
                           (address_is_loopback(address) || address_is_wildcard(address));
    /* The clouds' resolvers have such addresses too. */
    if (!is_docker && (port == DNS_PORT || !address_is_metadata(address)))
        return false;
    const struct endpoint endpoint = gate_identify(gate, address, port);
    return gate_reach(gate, &endpoint) != GATE_ANYWHERE;
}

struct lookup *gate_lookup(struct gate *gate, const char *host)
{
    size_t index;
    return find_or_add(gate, host, &index) ? gate->names[index] : NULL;
}
