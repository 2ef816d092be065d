/* The dial and the relay, on sockets of the test's own and a clock that it sets. */
#include "base/str.h"
#include "egress/dial.h"
#include "egress/limits.h"
#include "egress/relay.h"
#include "support/unit.h"

#include <string.h>

static const struct strv none = {0};
static const struct endpoint target = {"a.test", 443};
static const struct gate open_gate = {.public_hosts = &none, .user_hosts = &none, .any_public_host = true};

struct line {
    int command, inner, host;
    struct relay *relay;
};

static struct line line_new(void)
{
    int near[2], far[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, near), 0);
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, far), 0);
    return (struct line){near[0], near[1], far[0], relay_new(near[1], far[1], &open_gate, &target, 0)};
}

static void line_free(struct line *line)
{
    relay_free(&line->relay);
    fd_close(&line->command);
    fd_close(&line->inner);
    fd_close(&line->host);
}

static void assert_reads(int fd, const char *expected)
{
    char text[64] = "";
    assert_int_equal(read(fd, text, sizeof text - 1), strlen(expected));
    assert_string_equal(text, expected);
}

UNIT_TEST(each_direction_ends_by_itself)
{
    AUTO(line_free) struct line line = line_new();
    struct error err;
    assert_int_equal(write(line.command, "ask", 3), 3);
    shutdown(line.command, SHUT_WR);
    assert_int_equal(relay_step(line.relay, 0, &err), RELAY_WAITING);
    assert_reads(line.host, "ask");
    assert_reads(line.host, "");
    assert_int_equal(write(line.host, "answer", 6), 6);
    fd_close(&line.host);
    assert_int_equal(relay_step(line.relay, 0, &err), RELAY_ENDED);
    assert_reads(line.command, "answer");
    assert_int_equal(line.relay->up.count, 3);
    assert_int_equal(line.relay->down.count, 6);
}

UNIT_TEST(a_command_that_has_gone_does_not_wait_for_a_silent_host)
{
    AUTO(line_free) struct line line = line_new();
    struct error err;
    fd_close(&line.command);
    assert_int_equal(relay_step(line.relay, 0, &err), RELAY_ENDED);
}

UNIT_TEST(a_command_that_does_not_read_stops_its_host)
{
    static const char block[4096];
    AUTO(line_free) struct line line = line_new();
    struct error err;
    for (int count = 0; write(line.host, block, sizeof block) > 0; count++) {
        assert_in_range(count, 0, 4096);
        assert_int_equal(relay_step(line.relay, 0, &err), RELAY_WAITING);
    }
    struct pollfd sides[2];
    relay_wait(line.relay, sides);
    assert_int_equal(poll(sides, 2, 0), 0);
}

UNIT_TEST(only_idleness_ends_a_slow_connection)
{
    const int64_t idle = EGRESS_IDLE_SECONDS * 1000;
    AUTO(line_free) struct line line = line_new();
    struct error err;
    assert_int_equal(write(line.host, "x", 1), 1);
    assert_int_equal(relay_step(line.relay, idle - 1, &err), RELAY_WAITING);
    assert_int_equal(relay_step(line.relay, 2 * idle - 2, &err), RELAY_WAITING);
    assert_int_equal(relay_step(line.relay, 2 * idle - 1, &err), RELAY_BROKEN);
    assert_string_equal(err.text, "closed after 300 idle seconds");
}

/* Listens on loopback, as the environment's proxy. */
static int listen_as_proxy(void)
{
    const struct address loopback = address_v4(INADDR_LOOPBACK);
    union socket_address name;
    socklen_t length = address_to_socket(&loopback, 0, AF_INET, &name);
    const int listener = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(bind(listener, &name.any, length) || listen(listener, 2) ||
                         getsockname(listener, &name.any, &length),
                     0);
    auto_free char *url = str_format("127.0.0.1:%u", ntohs(name.v4.sin_port));
    clearenv();
    setenv("HTTPS_PROXY", url, 1);
    return listener;
}

UNIT_TEST(a_silent_proxy_times_out_and_a_prompt_host_loses_no_byte)
{
    auto_fd int listener = listen_as_proxy();
    auto_strv struct strv hosts = {0};
    strv_add(&hosts, target.host);
    struct gate gate = {.public_hosts = &none, .user_hosts = &hosts};
    struct error err;
    AUTO(dial_free) struct dial *answered = dial_new(&gate, &target, 0);
    assert_int_equal(dial_step(answered, 0, &err), DIAL_WAITING);
    auto_fd int proxy = accept(listener, NULL, NULL);
    assert_int_equal(write(proxy, "HTTP/1.1 200 OK\r\n\r\nwelcome", 26), 26);
    while (dial_step(answered, 0, &err) == DIAL_WAITING)
        assert_int_equal(poll((struct pollfd[]){dial_wait(answered)}, 1, 30000), 1);
    auto_fd int connected = dial_take(answered);
    assert_reads(connected, "welcome");

    AUTO(dial_free) struct dial *ignored = dial_new(&gate, &target, 0);
    assert_int_equal(dial_step(ignored, EGRESS_CONNECT_SECONDS * 1000 - 1, &err), DIAL_WAITING);
    assert_int_equal(dial_step(ignored, EGRESS_CONNECT_SECONDS * 1000, &err), DIAL_FAILED);
    assert_int_equal(err.code, ETIMEDOUT);
    assert_string_equal(err.text, "the proxy in HTTPS_PROXY: no answer in 60 seconds");
    gate_free(&gate);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_direction_ends_by_itself),
        cmocka_unit_test(a_command_that_has_gone_does_not_wait_for_a_silent_host),
        cmocka_unit_test(a_command_that_does_not_read_stops_its_host),
        cmocka_unit_test(only_idleness_ends_a_slow_connection),
        cmocka_unit_test(a_silent_proxy_times_out_and_a_prompt_host_loses_no_byte),
    };
    return cmocka_run_group_tests_name("egress/relay", tests, NULL, NULL);
}
