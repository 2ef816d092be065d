#include "base/str.h"
#include "jail/connector.h"
#include "os/channel.h"
#include "support/unit.h"

#include <arpa/inet.h>

static bool has_ended(int socket, int milliseconds)
{
    return poll(&(struct pollfd){socket, POLLIN, 0}, 1, milliseconds) > 0;
}

UNIT_TEST(a_socket_that_was_sent_is_kept_until_its_channel_closes)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    auto_fd int listener = socket(AF_INET, SOCK_STREAM, 0);
    assert_true(bind(listener, (struct sockaddr *)&address, sizeof address) == 0 &&
                listen(listener, 1) == 0 &&
                getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0);
    char *target = str_format("127.0.0.1:%d", ntohs(address.sin_port));
    auto_strv struct strv hosts = {0};
    strv_take(&hosts, target);
    clearenv(); /* of the user's proxy */
    auto_jail_result struct jail_result result = {0};
    AUTO(connector_free) struct connector connector;
    connector_init(&connector, &(struct jail_network){.user_hosts = hosts}, &result);
    int ends[2];
    assert_true(channel_open(ends) && connector_open(&connector, target, &ends[1]));

    struct connector_answer answer;
    do
        connector_work(&connector);
    while (!connector_receive_answer(ends[0], &result.connections.items[0].target, &answer));
    assert_int_equal(answer.code, 0);
    auto_fd int server = accept(listener, NULL, NULL);
    close(answer.socket);
    assert_true(connector_close(&connector, answer.number, 0, 0, "cut"));
    connector_work(&connector);
    assert_true(connector.attempt_count == 1 && !has_ended(server, 0));
    close(ends[0]);
    connector_work(&connector);
    assert_true(connector.attempt_count == 0 && has_ended(server, -1));
    assert_string_equal(result.connections.items[0].error, "cut");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_socket_that_was_sent_is_kept_until_its_channel_closes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
