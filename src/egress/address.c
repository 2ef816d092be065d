#include "egress/address.h"

#include "base/auto.h"

#include <arpa/inet.h>
#include <string.h>

#define V4(a, b, c, d)                                                                                       \
    {                                                                                                        \
        {                                                                                                    \
            [10] = 0xff, 0xff, a, b, c, d                                                                    \
        }                                                                                                    \
    }

struct range {
    struct address network;
    unsigned bits;
};

static const struct range all_v4 = {V4(0, 0, 0, 0), 96};
static const struct range loopback_v4 = {V4(127, 0, 0, 0), 96 + 8};
static const struct range loopback_v6 = {{{[15] = 1}}, 128};
static const struct range global_v6 = {{{0x20}}, 3};
static const struct range nat64 = {{{0x00, 0x64, 0xff, 0x9b}}, 96};

/* The ranges for documentation are left out: they lead nowhere, and tests use them as public addresses. */
static const struct range special[] = {
    {V4(0, 0, 0, 0), 96 + 8},         /* this host */
    {V4(10, 0, 0, 0), 96 + 8},        /* private */
    {V4(100, 64, 0, 0), 96 + 10},     /* carrier-grade NAT, and overlay networks */
    {V4(127, 0, 0, 0), 96 + 8},       /* loopback */
    {V4(168, 63, 129, 16), 96 + 32},  /* Azure's host agent */
    {V4(169, 254, 0, 0), 96 + 16},    /* link-local, with the clouds' metadata services */
    {V4(172, 16, 0, 0), 96 + 12},     /* private */
    {V4(192, 0, 0, 0), 96 + 24},      /* protocol assignments */
    {V4(192, 168, 0, 0), 96 + 16},    /* private */
    {V4(198, 18, 0, 0), 96 + 15},     /* benchmarking */
    {V4(224, 0, 0, 0), 96 + 3},       /* multicast, reserved and broadcast */
    {{{0x20, 0x01, 0x00, 0x00}}, 23}, /* protocol assignments, with Teredo's tunnels to IPv4 */
    {{{0x20, 0x02}}, 16},             /* 6to4's tunnels */
};

static const struct range metadata[] = {
    {V4(169, 254, 0, 0), 96 + 16},                     /* link-local: most clouds, and their containers */
    {V4(100, 100, 100, 200), 96 + 32},                 /* Alibaba */
    {V4(168, 63, 129, 16), 96 + 32},                   /* Azure's host agent */
    {V4(192, 0, 0, 192), 96 + 32},                     /* Oracle's older cloud */
    {{{0xfe, 0x80}}, 10},                              /* link-local */
    {{{0xfd, 0x00, 0x0e, 0xc2}}, 32},                  /* AWS: ::254 for a machine, and ::23 for a pod */
    {{{0xfd, 0x20, 0x00, 0xce, [14] = 2, 0x54}}, 128}, /* Google */
    {{{0xfd, 0x00, 0x00, 0xc1, [12] = 0xa9, 0xfe, 0xa9, 0xfe}}, 128}, /* Oracle */
    {{{0xfd, 0x00, 0xa9, 0xfe, 0xa9, 0xfe, [15] = 1}}, 128},          /* Akamai */
    {{{0xfd, 0x00, 0x00, 0x42, [15] = 0x42}}, 128},                   /* Scaleway */
};

/* IPv6 addresses that stand for an IPv4 one, and the byte at which that starts. */
static const struct {
    struct range range;
    size_t start;
} carriers[] = {
    {{{{0x00, 0x64, 0xff, 0x9b}}, 32}, 12}, /* NAT64, with its prefix for local use */
    {{{{0x20, 0x02}}, 16}, 2},              /* 6to4 */
    {{{{0}}, 96}, 12},                      /* IPv4-compatible */
};

struct address address_v4(uint32_t number)
{
    struct address address = all_v4.network;
    const uint32_t wire = htonl(number);
    memcpy(address.bytes + 12, &wire, sizeof wire);
    return address;
}

bool address_parse(const char *text, struct address *address)
{
    *address = all_v4.network;
    return inet_pton(AF_INET, text, address->bytes + 12) == 1 ||
           inet_pton(AF_INET6, text, address->bytes) == 1;
}

struct address_text address_format(const struct address *address)
{
    struct address_text out;
    if (address_is_v4(address))
        inet_ntop(AF_INET, address->bytes + 12, out.text, sizeof out.text);
    else
        inet_ntop(AF_INET6, address->bytes, out.text, sizeof out.text);
    return out;
}

bool address_is_within(const struct address *address, const struct address *network, unsigned bits)
{
    const unsigned whole = bits / 8, rest = bits % 8;
    return memcmp(address->bytes, network->bytes, whole) == 0 &&
           (rest == 0 || (address->bytes[whole] ^ network->bytes[whole]) >> (8 - rest) == 0);
}

static bool in_range(const struct address *address, const struct range *range)
{
    return address_is_within(address, &range->network, range->bits);
}

bool address_is_v4(const struct address *address)
{
    return in_range(address, &all_v4);
}

uint32_t address_low_bits(const struct address *address)
{
    uint32_t wire;
    memcpy(&wire, address->bytes + 12, sizeof wire);
    return ntohl(wire);
}

bool address_is_loopback(const struct address *address)
{
    return in_range(address, &loopback_v4) || in_range(address, &loopback_v6);
}

bool address_is_public(const struct address *address)
{
    const struct address reached =
        in_range(address, &nat64) ? address_v4(address_low_bits(address)) : *address;
    for (size_t i = 0; i < COUNT_OF(special); i++)
        if (in_range(&reached, &special[i]))
            return false;
    return address_is_v4(&reached) || in_range(&reached, &global_v6);
}

bool address_is_wildcard(const struct address *address)
{
    return address_is_within(address, address_is_v4(address) ? &all_v4.network : &(struct address){0}, 128);
}

bool address_is_metadata(const struct address *address)
{
    struct address reached = *address;
    for (size_t i = 0; i < COUNT_OF(carriers); i++) {
        if (in_range(address, &carriers[i].range)) {
            reached = all_v4.network;
            memcpy(reached.bytes + 12, address->bytes + carriers[i].start, 4);
        }
    }
    for (size_t i = 0; i < COUNT_OF(metadata); i++)
        if (in_range(&reached, &metadata[i]))
            return true;
    return false;
}

bool address_from_socket(const void *bytes, size_t length, struct address *address, uint16_t *port)
{
    union socket_address given = {.v6 = {0}};
    memcpy(&given, bytes, length < sizeof given ? length : sizeof given);
    if (given.any.sa_family == AF_INET && length >= sizeof given.v4) {
        *address = address_v4(ntohl(given.v4.sin_addr.s_addr));
        *port = ntohs(given.v4.sin_port);
        return true;
    }
    if (given.any.sa_family != AF_INET6 || length < sizeof given.v6)
        return false;
    memcpy(address->bytes, &given.v6.sin6_addr, sizeof address->bytes);
    *port = ntohs(given.v6.sin6_port);
    return true;
}

socklen_t address_to_socket(const struct address *address, uint16_t port, int family,
                            union socket_address *out)
{
    if (family == AF_INET) {
        out->v4 = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(port)};
        out->v4.sin_addr.s_addr = htonl(address_low_bits(address));
        return sizeof out->v4;
    }
    out->v6 = (struct sockaddr_in6){.sin6_family = AF_INET6, .sin6_port = htons(port)};
    memcpy(&out->v6.sin6_addr, address->bytes, sizeof address->bytes);
    return sizeof out->v6;
}
