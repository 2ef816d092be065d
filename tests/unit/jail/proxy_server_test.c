/* The proxy and Stockade's side of it in one process, with clients and hosts on the loopback's real TCP. */
#include "base/mem.h"
#include "base/str.h"
#include "jail/monitor.h"
#include "jail/proxy/server.h"
#include "os/channel.h"
#include "support/unit.h"

#include <string.h>

#define LOGIN "Proxy-Authorization: Basic c3RvY2thZGU6dG9rZW4=\r\n" /* stockade:token */

struct listener {
    int fd;
    uint16_t port;
};

struct scene {
    struct listener proxy, hosts[2];
    struct jail_plan plan;
    struct jail_host host;
    struct jail_result result;
    struct monitor monitor;
    struct event_log log;
    int events;
    struct proxy_server *server;
};

static struct listener listener_new(void)
{
    const int fd = socket(AF_INET, SOCK_STREAM, 0);
    const struct address loopback = address_v4(INADDR_LOOPBACK);
    union socket_address name;
    socklen_t length = address_to_socket(&loopback, 0, AF_INET, &name);
    assert_true(bind(fd, &name.any, length) == 0 && listen(fd, 8) == 0 &&
                getsockname(fd, &name.any, &length) == 0);
    return (struct listener){fd, ntohs(name.v4.sin_port)};
}

static struct scene *scene_new(void)
{
    struct scene *scene = mem_alloc(1, sizeof *scene);
    scene->proxy = listener_new();
    for (size_t i = 0; i < COUNT_OF(scene->hosts); i++) {
        scene->hosts[i] = listener_new();
        strv_addf(&scene->plan.network.user_hosts, "127.0.0.1:%u", scene->hosts[i].port);
    }
    scene->plan.network.proxy = (struct jail_proxy){scene->proxy.port, "token"};
    setenv("no_proxy", "*", 1);
    int ends[2];
    assert_true(channel_open(ends));
    scene->events = ends[0];
    scene->log = (struct event_log){.channel = ends[1], .plan = &scene->plan};
    monitor_init(&scene->monitor, &scene->plan, &scene->host, &scene->result);
    scene->server = proxy_server_new(&scene->plan.network, &scene->log);
    return scene;
}

static void scene_free(struct scene **variable)
{
    auto_free struct scene *scene = *variable;
    proxy_server_free(&scene->server);
    event_log_finish(&scene->log);
    monitor_free(&scene->monitor);
    jail_result_free(&scene->result);
    jail_plan_free(&scene->plan);
    const int fds[] = {scene->proxy.fd, scene->hosts[0].fd, scene->hosts[1].fd, scene->events,
                       scene->log.channel};
    for (size_t i = 0; i < COUNT_OF(fds); i++)
        close(fds[i]);
}

static void work(struct scene *scene)
{
    auto_message struct message message = {0};
    auto_supervisor_event struct supervisor_event event = {.channel = -1};
    struct pollfd watched[PROXY_SERVER_DESCRIPTORS];
    const size_t count = proxy_server_watch(scene->server, watched);
    poll(watched, count, 0);
    proxy_server_work(scene->server, watched, count);
    while (channel_receive(scene->events, &message, CHANNEL_NO_WAIT) == CHANNEL_RECEIVED) {
        struct wire wire = wire_of(&message.bytes);
        assert_true(supervisor_event_read(&wire, &event));
        event.channel = message_take_fd(&message, 0);
        assert_true(monitor_take(&scene->monitor, &event));
    }
    connector_work(&scene->monitor.connector);
}

static bool becomes_readable(struct scene *scene, int fd, int turns)
{
    for (; turns; turns--) {
        work(scene);
        if (poll(&(struct pollfd){fd, POLLIN, 0}, 1, 1) > 0)
            return true;
    }
    return false;
}

enum {
    A_WHILE = 20,
    PATIENTLY = 30000,
};

static void say(int fd, const char *text)
{
    assert_int_equal(write(fd, text, strlen(text)), strlen(text));
}

/* "" expects the end of the stream. */
static void hear(struct scene *scene, int fd, const char *expected)
{
    auto_free char *text = mem_alloc(strlen(expected) + 1, 1);
    size_t count = 0;
    for (ssize_t length = 1; length > 0 && (!*expected || count < strlen(expected));
         count += (size_t)length) {
        assert_true(becomes_readable(scene, fd, PATIENTLY));
        length = read(fd, text + count, *expected ? strlen(expected) - count : 1);
        assert_true(*expected ? length > 0 : length == 0);
    }
    assert_string_equal(text, expected);
}

static int client_new(struct scene *scene)
{
    const int fd = socket(AF_INET, SOCK_STREAM, 0);
    const struct address loopback = address_v4(INADDR_LOOPBACK);
    union socket_address name;
    const socklen_t length = address_to_socket(&loopback, scene->proxy.port, AF_INET, &name);
    assert_int_equal(connect(fd, &name.any, length), 0);
    proxy_server_adopt(scene->server, accept(scene->proxy.fd, NULL, NULL));
    return fd;
}

static int host_accept(struct scene *scene, size_t host)
{
    assert_true(becomes_readable(scene, scene->hosts[host].fd, PATIENTLY));
    return accept(scene->hosts[host].fd, NULL, NULL);
}

static void ask(const struct scene *scene, int client, const char *method, size_t host, const char *rest)
{
    const bool is_tunnel = str_equal(method, "CONNECT");
    auto_free char *text =
        str_format("%s %s127.0.0.1:%u%s HTTP/1.1\r\nHost: 127.0.0.1\r\n%s", method,
                   is_tunnel ? "" : "http://", scene->hosts[host].port, is_tunnel ? "" : "/x", rest);
    say(client, text);
}

static void pass_down(struct scene *scene, int host, int client, const char *text)
{
    say(host, text);
    hear(scene, client, text);
}

static void assert_at_rest(struct scene *scene)
{
    struct pollfd watched[PROXY_SERVER_DESCRIPTORS];
    work(scene);
    assert_int_equal(poll(watched, proxy_server_watch(scene->server, watched), 0), 0);
}

UNIT_TEST(requests_for_two_hosts_are_answered_in_order_and_neither_gets_the_token)
{
    AUTO(scene_free) struct scene *scene = scene_new();
    auto_fd int client = client_new(scene);
    ask(scene, client, "PUT", 0, LOGIN "Transfer-Encoding: chunked\r\n\r\n2\r\nab\r\n0\r\n\r\n");
    ask(scene, client, "HEAD", 0, "Proxy-Connection: keep-alive\r\n" LOGIN "\r\n");
    ask(scene, client, "GET", 1, LOGIN "\r\n");

    auto_fd int first = host_accept(scene, 0);
    hear(scene, first,
         "PUT /x HTTP/1.1\r\nHost: 127.0.0.1\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n0\r\n\r\n");
    pass_down(scene, first, client,
              "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n");
    assert_false(becomes_readable(scene, first, A_WHILE));
    assert_at_rest(scene);
    pass_down(scene, first, client, "0\r\n\r\n");
    hear(scene, first, "HEAD /x HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n");
    assert_false(becomes_readable(scene, scene->hosts[1].fd, A_WHILE));
    pass_down(scene, first, client, "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n");

    auto_fd int second = host_accept(scene, 1);
    hear(scene, first, "");
    hear(scene, second, "GET /x HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n");
    pass_down(scene, second, client, "HTTP/1.1 204 No Content\r\n\r\n");
    assert_int_equal(scene->result.connections.count, 2);

    ask(scene, client, "GET", 1, "\r\n");
    hear(scene, client, "HTTP/1.1 407 ");
    hear(scene, second, "");
    assert_int_equal(scene->result.denials.count, 0);
}

UNIT_TEST(no_other_host_answers_after_an_answer_of_no_stated_length)
{
    AUTO(scene_free) struct scene *scene = scene_new();
    auto_fd int client = client_new(scene);
    ask(scene, client, "GET", 0, LOGIN "\r\n");
    auto_fd int host = host_accept(scene, 0);
    pass_down(scene, host, client, "HTTP/1.1 200 OK\r\n\r\nsome");
    ask(scene, client, "GET", 1, LOGIN "\r\n");
    hear(scene, client, "");
    assert_int_equal(scene->result.connections.count, 1);
}

UNIT_TEST(a_tunnel_takes_early_bytes_and_outlives_the_end_of_one_direction)
{
    AUTO(scene_free) struct scene *scene = scene_new();
    auto_fd int client = client_new(scene);
    ask(scene, client, "CONNECT", 0, LOGIN "\r\n\1early");
    shutdown(client, SHUT_WR);
    auto_fd int host = host_accept(scene, 0);
    hear(scene, host, "\1early");
    hear(scene, host, "");
    hear(scene, client, "HTTP/1.1 200 Connection Established\r\n\r\n");
    assert_at_rest(scene);
    pass_down(scene, host, client, "late");
    fd_close(&host);
    hear(scene, client, "");
    work(scene);
    const struct jail_connection *record = scene->result.connections.items;
    assert_true(record->sent == 6 && record->received == 4 && !record->is_open && !record->error);
}

UNIT_TEST(a_body_that_two_servers_could_frame_differently_is_denied)
{
    AUTO(scene_free) struct scene *scene = scene_new();
    auto_fd int client = client_new(scene);
    ask(scene, client, "PUT", 0, LOGIN "Transfer-Encoding: chunked\r\n\r\n1;x\r\n");
    auto_fd int host = host_accept(scene, 0);
    hear(scene, host, "PUT /x HTTP/1.1\r\nHost: 127.0.0.1\r\nTransfer-Encoding: chunked\r\n\r\n");
    hear(scene, host, "");
    assert_true(scene->result.denials.partial && scene->result.denials.count == 1);
    unit_assert_contains(scene->result.denials.items->target, "tcp://127.0.0.1:");
}

UNIT_TEST(what_names_no_host_is_refused)
{
    static const char *const requests[] = {"GET / HTTP/1.1\r\n" LOGIN "\r\n", "\026\003\001",
                                           "GET https://a.test/ HTTP/1.1\r\n" LOGIN "\r\n",
                                           "CONNECT a.test HTTP/1.1\r\n" LOGIN "\r\n"};
    AUTO(scene_free) struct scene *scene = scene_new();
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        auto_fd int client = client_new(scene);
        say(client, requests[i]);
        hear(scene, client, "HTTP/1.1 400 ");
    }
    assert_int_equal(scene->result.connections.count + scene->result.denials.count, 0);
}

UNIT_TEST(clients_with_no_token_do_not_keep_the_command_out)
{
    AUTO(scene_free) struct scene *scene = scene_new();
    int silent[EGRESS_MOST_SOCKETS];
    for (size_t i = 0; i < COUNT_OF(silent); i++)
        silent[i] = client_new(scene);
    auto_fd int client = client_new(scene);
    ask(scene, client, "CONNECT", 0, LOGIN "\r\n");
    hear(scene, client, "HTTP/1.1 200 ");
    hear(scene, silent[0], "");
    for (size_t i = 0; i < COUNT_OF(silent); i++)
        close(silent[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(requests_for_two_hosts_are_answered_in_order_and_neither_gets_the_token),
        cmocka_unit_test(no_other_host_answers_after_an_answer_of_no_stated_length),
        cmocka_unit_test(a_tunnel_takes_early_bytes_and_outlives_the_end_of_one_direction),
        cmocka_unit_test(a_body_that_two_servers_could_frame_differently_is_denied),
        cmocka_unit_test(what_names_no_host_is_refused),
        cmocka_unit_test(clients_with_no_token_do_not_keep_the_command_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
