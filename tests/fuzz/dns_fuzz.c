/* A query's name is plain text, and its reply is a bounded echo of its question. */
#include "egress/dns.h"
#include "fuzz/fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct address address = address_v4(1);
    struct dns_query query;
    if (!dns_parse_query(data, size, &query))
        return 0;
    FUZZ_REQUIRE(query.length <= size);
    FUZZ_REQUIRE(query.name[strspn(query.name, "abcdefghijklmnopqrstuvwxyz0123456789-_.\\")] == '\0');
    auto_buffer struct buffer reply = {0};
    dns_reply(data, &query, &address, &reply);
    FUZZ_REQUIRE(reply.length <= DNS_MOST_MESSAGE);
    FUZZ_REQUIRE(!dns_parse_query((const uint8_t *)reply.data, reply.length, &query));
    return 0;
}
