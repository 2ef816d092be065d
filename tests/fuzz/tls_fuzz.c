/* A verdict on the start of a connection holds whatever follows, and a name has one spelling. */
#include "egress/tls.h"
#include "fuzz/fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct endpoint site, again;
    const enum tls_hello whole = tls_read_hello(data, size, &site);
    const enum tls_hello start = tls_read_hello(data, size - size / 8, &again);
    FUZZ_REQUIRE(start == TLS_INCOMPLETE || start == whole);
    if (whole == TLS_NAMED)
        FUZZ_REQUIRE(endpoint_parse(site.host, strlen(site.host), &again) &&
                     strcmp(site.host, again.host) == 0);
    return 0;
}
