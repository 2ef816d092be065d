/* IP addresses, and which of them are on the public internet. */
#pragma once

#include <netinet/in.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>

/* An IPv4 address is kept in its mapped form, ::ffff:a.b.c.d, so that it has one spelling. */
struct address {
    uint8_t bytes[16];
};

struct address_text {
    char text[INET6_ADDRSTRLEN];
};

union socket_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

struct address address_v4(uint32_t number);
/* Dotted decimal, or IPv6 without brackets. */
bool address_parse(const char *text, struct address *address);
struct address_text address_format(const struct address *address);

bool address_is_v4(const struct address *address);
/* The last four bytes, which are all of an IPv4 address. */
uint32_t address_low_bits(const struct address *address);
bool address_is_loopback(const struct address *address);
bool address_is_public(const struct address *address);
/* 0.0.0.0 or ::, which a connect takes for this machine. */
bool address_is_wildcard(const struct address *address);
/* Link-local, or where a cloud tells a machine its credentials; also by way of NAT64 or 6to4. */
bool address_is_metadata(const struct address *address);
/* Whether its first `bits` bits, of 128, are the network's. */
bool address_is_within(const struct address *address, const struct address *network, unsigned bits);

/* False unless it is a whole AF_INET or AF_INET6 address. */
bool address_from_socket(const void *bytes, size_t length, struct address *address, uint16_t *port);
/* Returns the length. */
socklen_t address_to_socket(const struct address *address, uint16_t port, int family,
                            union socket_address *out);
