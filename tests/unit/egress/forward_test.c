#include "base/str.h"
#include "egress/forward.h"
#include "support/unit.h"

#include <string.h>

typedef bool direction(struct forward *, const char *, size_t, struct buffer *, struct error *);

/* `expected` is NULL for a refusal. */
static void assert_becomes(direction *pass, const char *text, const char *expected)
{
    char credentials[] = "Proxy-Authorization: secret\r\n";
    const struct proxy proxy = {.variable = "http_proxy", .credentials = credentials};
    const size_t steps[] = {1, strlen(text)};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        AUTO(forward_free)
        struct forward *forward = forward_new(&proxy, 403, &(struct endpoint){"a.test", 81});
        auto_buffer struct buffer out = {0};
        struct error err;
        bool passed = true;
        for (const char *at = text; passed && *at; at += steps[i])
            passed = pass(forward, at, steps[i], &out, &err);
        assert_int_equal(passed, expected != NULL);
        assert_string_equal(buffer_text(&out), expected ? expected : "");
    }
}

UNIT_TEST(one_request_goes_to_the_granted_host_alone)
{
    assert_becomes(forward_request,
                   "POST /x HTTP/1.1\nhost: a.test:22\r\nconnection: upgrade\nContent-Length: 2\n\n"
                   "okGET http://a.test:22/ HTTP/1.1\r\n\r\n",
                   "POST http://a.test:81/x HTTP/1.1\r\nHost: a.test:81\r\nConnection: close\r\n"
                   "Proxy-Authorization: secret\r\nContent-Length: 2\r\n\r\nok");
    assert_becomes(forward_request, "GET http://a.test:22/ HTTP/1.1\r\n\r\n", NULL);
    assert_becomes(forward_request, "TRACE / HTTP/1.1\r\nHost: a.test\r\n\r\n", NULL);
    assert_becomes(forward_request, "PUT / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n", NULL);
    assert_becomes(forward_request, "\x16\x03\x01", NULL);
}

UNIT_TEST(an_error_page_is_withheld)
{
    assert_becomes(forward_answer, "HTTP/1.1 200 OK\r\n\r\nbody",
                   "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\nbody");
    assert_becomes(
        forward_answer, "HTTP/1.1 100 Go\r\n\r\nHTTP/1.1 503 secret\r\nA: secret\r\n\r\nsecret",
        "HTTP/1.1 100 Go\r\n\r\nHTTP/1.1 503 Error\r\nConnection: close\r\nContent-Length: 0\r\n\r\n");
    assert_becomes(forward_answer, "HTTP/1.1 407 secret\r\n\r\n", NULL);
    assert_becomes(forward_answer, "<html>secret", NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_request_goes_to_the_granted_host_alone),
        cmocka_unit_test(an_error_page_is_withheld),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
