/* A host, an endpoint or an address that is accepted has one spelling, which reads back as itself. */
#include "fuzz/fuzz.h"

#include "base/str.h"
#include "egress/address.h"
#include "egress/endpoint.h"
#include "policy/host.h"

#include <string.h>

static void check_host(const char *host)
{
    struct error err;
    auto_free char *again = host ? host_canonical(host, &err) : NULL;
    FUZZ_REQUIRE(!host || str_equal(host, again));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err;
    auto_free char *text = str_copy_n((const char *)data, size);
    auto_free char *typed = host_canonical(text, &err);
    auto_free char *of_url = host_of_url(text);
    check_host(typed);
    check_host(of_url);

    struct endpoint first, second;
    if (endpoint_parse((const char *)data, size, &first)) {
        const struct endpoint_text shown = endpoint_format(&first);
        FUZZ_REQUIRE(endpoint_parse(shown.text, strlen(shown.text), &second));
        FUZZ_REQUIRE(str_equal(first.host, second.host) && first.port == second.port);
    }
    struct address address, again;
    if (address_parse(text, &address)) {
        FUZZ_REQUIRE(address_parse(address_format(&address).text, &again));
        FUZZ_REQUIRE(memcmp(&address, &again, sizeof address) == 0);
    }
    return 0;
}
