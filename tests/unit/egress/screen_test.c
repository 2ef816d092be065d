#include "base/str.h"
#include "egress/limits.h"
#include "egress/screen.h"
#include "egress/tls.h"
#include "support/unit.h"

#include <string.h>

#define POST "POST / HTTP/1.1\r\nHost: a.test\r\n"
#define OTHER "GET / HTTP/1.1\r\nHost: other.test\r\n\r\n"

/* Shows the bytes to a connection to a.test, `step` at a time, as the relay does. */
static enum screen_verdict show(enum gate_reach reach, const char *bytes, size_t length, size_t step)
{
    const struct strv none = {0};
    auto_strv struct strv hosts = {0};
    strv_split(&hosts, "a.test b.test", ' ');
    const struct gate gate = {.public_hosts = reach == GATE_PUBLIC ? &hosts : &none,
                              .user_hosts = reach == GATE_PUBLIC ? &none : &hosts};
    struct screen screen;
    struct error err;
    enum screen_verdict verdict = SCREEN_PASS;
    screen_init(&screen, &gate, &(struct endpoint){"a.test", 443});
    for (size_t start = 0, end = 0; end < length && verdict != SCREEN_REFUSE;) {
        end = end + step < length ? end + step : length;
        verdict = screen_check(&screen, bytes + start, end - start, &err);
        start = verdict == SCREEN_PASS ? end : start;
    }
    screen_free(&screen);
    return verdict;
}

static void assert_verdict(enum gate_reach reach, const char *bytes, size_t length,
                           enum screen_verdict verdict)
{
    if (show(reach, bytes, length, length) != verdict || show(reach, bytes, length, 1) != verdict)
        fail_msg("misjudged: %.200s", bytes);
}

static void assert_texts(const char *const *texts, size_t count, enum screen_verdict by_catalog,
                         enum screen_verdict by_user)
{
    for (size_t i = 0; i < count; i++) {
        assert_verdict(GATE_PUBLIC, texts[i], strlen(texts[i]), by_catalog);
        assert_verdict(GATE_ANYWHERE, texts[i], strlen(texts[i]), by_user);
    }
}

UNIT_TEST(requests_for_granted_sites_pass_whatever_their_bodies_hold)
{
    static const char *const texts[] = {
        "GET / HTTP/1.1\r\nhOsT:\tA.test.:443 \r\n\r\n",
        "\r\nGET http://b.test/x HTTP/1.0\nHost: b.test\n\n",
        POST "Content-Length: 36\r\n\r\n" OTHER POST "\r\n",
        POST "Transfer-Encoding: Chunked\r\n\r\n24\r\n" OTHER "\r\n0\r\n\r\n" POST "\r\n",
    };
    assert_texts(texts, COUNT_OF(texts), SCREEN_PASS, SCREEN_PASS);
}

UNIT_TEST(another_site_is_refused_wherever_it_is_named)
{
    static const char *const texts[] = {
        OTHER,
        "\r\n" OTHER,
        POST "\r\n" OTHER,
        POST "Content-Length: 2\r\n\r\nxx" OTHER,
        POST "Transfer-Encoding: chunked\r\n\r\n0\r\n\r\n" OTHER,
        "GET http://other.test/ HTTP/1.1\r\n",
        "GET http://a.test@other.test/ HTTP/1.1\r\n",
        "CONNECT other.test:443 HTTP/1.1\r\n",
    };
    assert_texts(texts, COUNT_OF(texts), SCREEN_REFUSE, SCREEN_REFUSE);
}

UNIT_TEST(what_servers_could_read_differently_is_refused)
{
    static const char *const texts[] = {
        POST "Host: a.test\r\n",
        POST " other.test\r\n",
        POST "Host : other.test\r\n",
        POST "X: y\rHost: other.test\r\n",
        POST "X: y\nContent-Length: 36\r\n\r\n" OTHER,
        POST "X: y\nTransfer-Encoding: chunked\r\n\r\n",
        POST "X: y\n\n" POST "Content-Length: 36\r\n\r\n" OTHER,
        POST "Content-Length: +1\r\n",
        POST "Content-Length: 1\r\nContent-Length: 2\r\n",
        POST "Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n",
        POST "Transfer-Encoding: gzip, chunked\r\n",
        POST "Transfer-Encoding: chunked\r\n\r\n1;x\r\n",
        POST "Transfer-Encoding: chunked\r\n\r\n1\n",
        POST "Transfer-Encoding: chunked\r\n\r\n0\r\nHost: other.test\r\n",
        POST "\r\nnot http\n",
        "GET\t/\thttp/1.1\r\n",
        " GET / HTTP/1.1\r\n",
        "PRI * HTTP/2.0\r\n",
    };
    assert_texts(texts, COUNT_OF(texts), SCREEN_REFUSE, SCREEN_REFUSE);
}

UNIT_TEST(only_a_host_of_the_users_gets_bytes_that_name_no_site)
{
    static const char *const texts[] = {"GET / HTTP/1.0\r\n\r\n", "SSH-2.0-client\r\n", "ping\n",
                                        "{\"a\": 1}", "\1\2\3"};
    assert_texts(texts, COUNT_OF(texts), SCREEN_REFUSE, SCREEN_PASS);
}

UNIT_TEST(a_head_may_fill_its_limit_and_no_more)
{
    const int fill = EGRESS_MOST_HEADER - (int)strlen(POST "X:\r\n\r\n");
    auto_free char *full = str_format(POST "X:%*s\r\n\r\n" POST, fill, "");
    auto_free char *over = str_format(POST "X:%*s\r\n\r\n", fill + 1, "");
    assert_verdict(GATE_PUBLIC, full, strlen(full), SCREEN_PASS);
    assert_verdict(GATE_PUBLIC, over, strlen(over), SCREEN_REFUSE);
}

static void add_number(struct buffer *buffer, size_t number, size_t width)
{
    while (width--)
        buffer_add(buffer, &(uint8_t){(uint8_t)(number >> 8 * width)}, 1);
}

/* A ClientHello with a server name extension for each word of `names`, in records of `record` bytes. */
static struct buffer hello(const char *names, size_t padding, size_t record)
{
    static const char zeros[EGRESS_MOST_HEADER];
    auto_strv struct strv list = {0};
    auto_buffer struct buffer extensions = {0};
    auto_buffer struct buffer message = {0};
    struct buffer records = {0};
    add_number(&extensions, 21, 2);
    add_number(&extensions, padding, 2);
    buffer_add(&extensions, zeros, padding);
    strv_split(&list, names, ' ');
    strv_foreach (name, &list) {
        add_number(&extensions, strlen(name) + 5, 4);
        add_number(&extensions, strlen(name) + 3, 2);
        add_number(&extensions, strlen(name), 3);
        buffer_adds(&extensions, name);
    }
    add_number(&message, 1 << 24 | (40 + extensions.length), 4);
    buffer_add(&message, zeros, 38);
    add_number(&message, extensions.length, 2);
    buffer_add(&message, extensions.data, extensions.length);
    for (size_t at = 0; at < message.length; at += record) {
        const size_t length = at + record < message.length ? record : message.length - at;
        add_number(&records, TLS_HANDSHAKE_RECORD << 16 | 0x0301, 3);
        add_number(&records, length, 2);
        buffer_add(&records, message.data + at, length);
    }
    return records;
}

UNIT_TEST(a_hello_needs_one_granted_name_however_it_is_divided)
{
    static const struct {
        const char *names;
        enum screen_verdict verdict;
    } rows[] = {
        {"a.test", SCREEN_PASS},
        {"B.test", SCREEN_PASS},
        {"other.test", SCREEN_REFUSE},
        {"", SCREEN_REFUSE},
        {"a.test other.test", SCREEN_REFUSE},
        {"other.test a.test", SCREEN_REFUSE},
        {"a.test:443", SCREEN_REFUSE},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        for (size_t record = 1; record < 1000; record *= 7) {
            auto_buffer struct buffer bytes = hello(rows[i].names, 10, record);
            assert_verdict(GATE_ANYWHERE, bytes.data, bytes.length, rows[i].verdict);
            assert_verdict(GATE_ANYWHERE, bytes.data, bytes.length - 1, SCREEN_HOLD);
        }
    }
}

UNIT_TEST(a_hello_past_the_limit_is_refused)
{
    auto_buffer struct buffer under = hello("a.test", EGRESS_MOST_HEADER - 100, 16384);
    auto_buffer struct buffer over = hello("a.test", EGRESS_MOST_HEADER, 16384);
    assert_int_equal(show(GATE_PUBLIC, under.data, under.length, 4096), SCREEN_PASS);
    assert_int_equal(show(GATE_PUBLIC, over.data, over.length, 4096), SCREEN_REFUSE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(requests_for_granted_sites_pass_whatever_their_bodies_hold),
        cmocka_unit_test(another_site_is_refused_wherever_it_is_named),
        cmocka_unit_test(what_servers_could_read_differently_is_refused),
        cmocka_unit_test(only_a_host_of_the_users_gets_bytes_that_name_no_site),
        cmocka_unit_test(a_head_may_fill_its_limit_and_no_more),
        cmocka_unit_test(a_hello_needs_one_granted_name_however_it_is_divided),
        cmocka_unit_test(a_hello_past_the_limit_is_refused),
    };
    return cmocka_run_group_tests_name("egress/screen", tests, NULL, NULL);
}
