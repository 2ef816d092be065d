/* HOST[:PORT], in one spelling. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    ENDPOINT_MOST_NAME = 253,
    ENDPOINT_HTTP_PORT = 80,
    ENDPOINT_HTTPS_PORT = 443,
};

struct endpoint {
    /* A name in lower case with no last dot, or an address as address_format writes it. */
    char host[ENDPOINT_MOST_NAME + 1];
    uint16_t port; /* 0 if none was given */
};

struct endpoint_text {
    char text[ENDPOINT_MOST_NAME + sizeof "[]:65535"];
};

/* A name has letters, digits, '-', '_' and dots only. IPv6 needs its brackets before a port. */
bool endpoint_parse(const char *text, size_t length, struct endpoint *endpoint);
struct endpoint_text endpoint_format(const struct endpoint *endpoint);
/* Whether a grant's HOST[:PORT] covers an endpoint. One with no port asks about any port. */
bool endpoint_covers(const struct endpoint *granted, const struct endpoint *wanted);
