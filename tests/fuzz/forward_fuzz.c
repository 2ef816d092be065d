/* The input as a request for a proxy to forward, which must go to the granted host; and as the answer. */
#include "fuzz/fuzz.h"

#include "base/str.h"
#include "egress/forward.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    auto_free char *credentials = str_copy("Proxy-Authorization: Basic eDp5\r\n");
    const struct proxy proxy = {.variable = "http_proxy", .credentials = credentials};
    AUTO(forward_free)
    struct forward *forward = forward_new(&proxy, 403, &(struct endpoint){"granted.test", 80});
    auto_buffer struct buffer request = {0}, answer = {0};
    const char *bytes = (const char *)data;
    const size_t half = size / 2;
    struct error err;
    if (half && forward_request(forward, bytes, half, &request, &err))
        forward_request(forward, bytes + half, size - half, &request, &err);
    FUZZ_REQUIRE(!request.length || str_starts(strchrnul(request.data, ' '), " http://granted.test/"));
    if (half && forward_answer(forward, bytes, half, &answer, &err))
        forward_answer(forward, bytes + half, size - half, &answer, &err);
    return 0;
}
