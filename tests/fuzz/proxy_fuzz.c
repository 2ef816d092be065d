/* The input as a proxy's answer, as NO_PROXY and as HTTPS_PROXY, which must not add a line to the request. */
#include "base/str.h"
#include "egress/proxy.h"
#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct endpoint target = {"192.0.2.1", 443};
    size_t head = 0;
    if (proxy_read_answer((const char *)data, size, &head) > 0)
        FUZZ_REQUIRE(head <= size && proxy_read_answer((const char *)data, head - 1, &head) == 0);

    auto_free char *text = str_copy_n((const char *)data, size);
    proxy_is_bypassed(text, &target);
    struct proxy proxy;
    struct error err;
    size_t lines = 0;
    setenv("https_proxy", text, 1);
    proxy_choose(NULL, &target, &proxy, &err);
    for (size_t i = 0; i < proxy.request.length; i++)
        lines += proxy.request.data[i] == '\n';
    FUZZ_REQUIRE(lines <= 4);
    proxy_free(&proxy);
    return 0;
}
