#include "base/str.h"
#include "egress/limits.h"
#include "egress/proxy.h"
#include "support/unit.h"

#include <string.h>

static struct endpoint endpoint_of(const char *text)
{
    struct endpoint endpoint;
    assert_true(endpoint_parse(text, strlen(text), &endpoint));
    return endpoint;
}

/* The proxy's HOST:PORT and its request, "direct", or the error. The caller frees. */
static char *choose(const char *target)
{
    const struct endpoint endpoint = endpoint_of(target);
    struct proxy proxy;
    struct error err;
    if (!proxy_choose(NULL, &endpoint, &proxy, &err))
        return str_copy(err.text);
    char *text = proxy.variable
                     ? str_format("%s %s", endpoint_format(&proxy.endpoint).text, proxy.request.data)
                     : str_copy("direct");
    proxy_free(&proxy);
    return text;
}

static void assert_choice(const char *target, const char *part)
{
    auto_free char *text = choose(target);
    unit_assert_contains(text, part);
    assert_null(strstr(text, "sesame"));
}

UNIT_TEST(no_proxy_covers_domains_ports_and_networks)
{
    static const struct {
        const char *list, *target;
        bool bypassed;
    } rows[] = {
        {"*", "a.test:443", true},
        {"x.test, A.test\r\n", "a.test:443", true},
        {"a.test", "b.a.test:443", true},
        {".a.test", "a.test:443", true},
        {"*.a.test", "b.a.test:443", true},
        {"a.test", "ba.test:443", false},
        {"a.test:80", "a.test:443", false},
        {"a.test:443", "a.test:443", true},
        {",, .", "a.test:443", false},
        {"192.0.2.0/25", "192.0.2.127:80", true},
        {"192.0.2.0/25", "192.0.2.128:80", false},
        {"192.0.2.0/33", "192.0.2.0:80", false},
        {"2.1", "192.0.2.1:80", false},
        {"::1", "[::1]:80", true},
        {"2001:db8::/32", "[2001:db8::1]:80", true},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const struct endpoint target = endpoint_of(rows[i].target);
        if (proxy_is_bypassed(rows[i].list, &target) != rows[i].bypassed)
            fail_msg("\"%s\" misjudges %s", rows[i].list, rows[i].target);
    }
}

UNIT_TEST(the_port_and_the_variables_choose_the_proxy)
{
    clearenv();
    setenv("HTTP_PROXY", "plain.test", 1);
    assert_choice("a.test:443", "direct");
    setenv("https_proxy", "", 1);
    setenv("HTTPS_PROXY", " HTTP://secure.test:3128/\r", 1);
    assert_choice("a.test:80", "plain.test:80 CONNECT a.test:80 HTTP/1.1\r\nHost: a.test:80\r\n\r\n");
    assert_choice("[::1]:443", "secure.test:3128 CONNECT [::1]:443 HTTP/1.1\r\n");
    setenv("no_proxy", "a.test", 1);
    assert_choice("a.test:443", "direct");
}

UNIT_TEST(a_password_is_sent_as_meant_and_is_in_no_message)
{
    static const char *const rows[][2] = {
        {"http://me:p%40ss%2F@p.test", "Basic bWU6cEBzcy8=\r\n\r\n"},
        {"http://me:p@ss/@p.test", "Basic bWU6cEBzcy8=\r\n\r\n"},
        {"me:1%z%@p.test", "Basic bWU6MSV6JQ==\r\n"},
        {"me@p.test", "Basic bWU6\r\n"},
        {"https://me:sesame@p.test", "HTTPS_PROXY names a kind of proxy that is not supported"},
        {"http://me:sesame", "HTTPS_PROXY is not a proxy's URL"},
    };
    clearenv();
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        setenv("HTTPS_PROXY", rows[i][0], 1);
        assert_choice("a.test:443", rows[i][1]);
    }
}

UNIT_TEST(an_answer_ends_at_its_blank_line_and_within_the_limit)
{
    static const char answer[] = "HTTP/1.0 200 OK\r\nVia: x\r\n\r\nhost's bytes";
    size_t head = 0;
    assert_int_equal(proxy_read_answer(answer, strlen(answer), &head), 200);
    assert_string_equal(answer + head, "host's bytes");
    assert_int_equal(proxy_read_answer(answer, head - 1, &head), 0);
    assert_int_equal(proxy_read_answer("SSH-2.0", 7, &head), -1);
    auto_free char *endless = str_format("HTTP/1.1 200 %*s", EGRESS_MOST_HEADER, "");
    assert_int_equal(proxy_read_answer(endless, strlen(endless), &head), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_proxy_covers_domains_ports_and_networks),
        cmocka_unit_test(the_port_and_the_variables_choose_the_proxy),
        cmocka_unit_test(a_password_is_sent_as_meant_and_is_in_no_message),
        cmocka_unit_test(an_answer_ends_at_its_blank_line_and_within_the_limit),
    };
    return cmocka_run_group_tests_name("egress/proxy", tests, NULL, NULL);
}
