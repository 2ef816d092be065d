/* The contract of os/channel.h. mk/cross.mk also links this with macOS's channel, as stream_channel_test. */
#include "os/channel.h"
#include "os/descriptors.h"
#include "support/unit.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <sys/socket.h>

struct pair {
    int ours, theirs;
};

static void pair_free(struct pair *pair)
{
    fd_close(&pair->ours);
    fd_close(&pair->theirs);
}

#define auto_pair AUTO(pair_free) struct pair

static struct pair open_pair(void)
{
    int ends[2];
    assert_true(channel_open(ends));
    return (struct pair){ends[0], ends[1]};
}

/* Each byte of a message is the low byte of its length. */
static bool send_sized(int channel, size_t length, const int *fds, size_t count, enum channel_wait wait)
{
    char bytes[CHANNEL_MOST_BYTES + 1];
    memset(bytes, (char)length, length);
    return channel_send(channel, &(struct buffer){.data = bytes, .length = length}, fds, count, wait);
}

static void expect_sized(int channel, size_t length, size_t fd_count)
{
    auto_message struct message message = {0};
    assert_int_equal(channel_receive(channel, &message, CHANNEL_WAIT), CHANNEL_RECEIVED);
    assert_int_equal(message.bytes.length, length);
    assert_int_equal(message.bytes.data[0], (char)length);
    assert_memory_equal(message.bytes.data, message.bytes.data + 1, length - 1);
    assert_int_equal(message.fd_count, fd_count);
    for (size_t i = 0; i < fd_count; i++)
        assert_int_equal(fcntl(message.fds[i], F_GETFD), FD_CLOEXEC);
}

static enum channel_receipt next_receipt(int channel)
{
    auto_message struct message message = {0};
    return channel_receive(channel, &message, CHANNEL_NO_WAIT);
}

UNIT_TEST(messages_keep_their_bounds_their_order_and_their_own_descriptors)
{
    auto_pair pair = open_pair();
    const int fds[CHANNEL_MOST_FDS] = {0};
    static const size_t sent[][2] = {{1, 0}, {3, 2}, {CHANNEL_MOST_BYTES, 0}, {5, CHANNEL_MOST_FDS},
                                     {7, 1}, {2, 0}};
    assert_int_equal(fcntl(pair.ours, F_GETFD) & fcntl(pair.theirs, F_GETFD), FD_CLOEXEC);
    for (size_t i = 0; i < COUNT_OF(sent); i++)
        assert_true(send_sized(pair.ours, sent[i][0], fds, sent[i][1], CHANNEL_NO_WAIT));
    for (size_t i = 0; i < COUNT_OF(sent); i++)
        expect_sized(pair.theirs, sent[i][0], sent[i][1]);
    assert_int_equal(next_receipt(pair.theirs), CHANNEL_EMPTY);
}

UNIT_TEST(a_message_past_a_limit_is_not_sent)
{
    auto_pair pair = open_pair();
    const int fds[CHANNEL_MOST_FDS + 1] = {0};
    assert_false(send_sized(pair.ours, CHANNEL_MOST_BYTES + 1, NULL, 0, CHANNEL_WAIT));
    assert_false(send_sized(pair.ours, 1, fds, COUNT_OF(fds), CHANNEL_WAIT));
    assert_int_equal(errno, EMSGSIZE);
    assert_int_equal(next_receipt(pair.theirs), CHANNEL_EMPTY);
}

UNIT_TEST(an_end_that_has_stopped_sending_still_receives)
{
    auto_pair pair = open_pair();
    assert_true(send_sized(pair.ours, 9, NULL, 0, CHANNEL_WAIT));
    channel_stop_sending(pair.ours);
    expect_sized(pair.theirs, 9, 0);
    assert_int_equal(next_receipt(pair.theirs), CHANNEL_CLOSED);
    assert_true(send_sized(pair.theirs, 4, NULL, 0, CHANNEL_WAIT));
    expect_sized(pair.ours, 4, 0);
}

UNIT_TEST(what_a_closed_end_sent_is_kept_and_a_send_to_it_raises_no_signal)
{
    auto_pair pair = open_pair();
    assert_true(send_sized(pair.ours, 1, NULL, 0, CHANNEL_WAIT) &&
                send_sized(pair.theirs, 2, NULL, 0, CHANNEL_WAIT));
    fd_close(&pair.theirs);
    expect_sized(pair.ours, 2, 0);
    assert_int_equal(next_receipt(pair.ours), CHANNEL_CLOSED);
    assert_false(send_sized(pair.ours, 1, NULL, 0, CHANNEL_WAIT));
    assert_int_equal(errno, EPIPE);
}

UNIT_TEST(a_full_channel_takes_no_part_of_a_message_even_if_its_end_is_made_to_block)
{
    auto_pair pair = open_pair();
    assert_int_equal(fcntl(pair.ours, F_SETFL, 0), 0);
    size_t count = 0;
    while (send_sized(pair.ours, CHANNEL_MOST_BYTES - count, NULL, 0, CHANNEL_NO_WAIT))
        count++;
    assert_true(errno == EAGAIN && count > 1);
    for (size_t i = 0; i < count; i++)
        expect_sized(pair.theirs, CHANNEL_MOST_BYTES - i, 0);
    assert_int_equal(next_receipt(pair.theirs), CHANNEL_EMPTY);
    assert_true(send_sized(pair.ours, 6, NULL, 0, CHANNEL_NO_WAIT));
    expect_sized(pair.theirs, 6, 0);
}

enum {
    MANY = 300
};

static void *send_many(void *channel)
{
    for (size_t i = 0; i < MANY; i++)
        if (!send_sized(*(int *)channel, CHANNEL_MOST_BYTES - i * 100, (int[]){0}, i % 2, CHANNEL_WAIT))
            break;
    channel_stop_sending(*(int *)channel);
    return NULL;
}

UNIT_TEST(both_ends_wait_for_each_other)
{
    auto_pair pair = open_pair();
    pthread_t sender;
    assert_int_equal(pthread_create(&sender, NULL, send_many, &pair.ours), 0);
    for (size_t i = 0; i < MANY; i++)
        expect_sized(pair.theirs, CHANNEL_MOST_BYTES - i * 100, i % 2);
    pthread_join(sender, NULL);
}

static bool is_stream(int channel)
{
    int type = 0;
    getsockopt(channel, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type});
    return type == SOCK_STREAM;
}

UNIT_TEST(too_many_descriptors_break_a_message_and_none_stays_open)
{
    auto_pair pair = open_pair();
    int pipe[2];
    assert_true(descriptors_open_pipe(pipe));
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(100 * sizeof(int))];
    } control = {.header = {.cmsg_len = CMSG_LEN(100 * sizeof(int)),
                            .cmsg_level = SOL_SOCKET,
                            .cmsg_type = SCM_RIGHTS}};
    for (size_t i = 0; i < 100; i++)
        memcpy(CMSG_DATA(&control.header) + i * sizeof(int), &pipe[1], sizeof(int));
    uint32_t frame[] = {4, 0};
    const struct msghdr header = {.msg_iov = &(struct iovec){frame, sizeof frame},
                                  .msg_iovlen = 1,
                                  .msg_control = &control,
                                  .msg_controllen = sizeof control};
    assert_int_equal(sendmsg(pair.ours, &header, 0), sizeof frame);
    close(pipe[1]);
    assert_int_equal(next_receipt(pair.theirs), CHANNEL_BROKEN);
    struct pollfd reader = {pipe[0], POLLIN, 0};
    assert_true(poll(&reader, 1, 0) == 1 && (reader.revents & POLLHUP));
    close(pipe[0]);
}

UNIT_TEST(a_frame_that_is_empty_too_long_cut_short_or_held_back_is_broken)
{
    static const struct {
        uint32_t frame[2];
        size_t sent;
        bool closes;
        enum channel_receipt receipt;
    } cases[] = {
        {{4}, 8, false, CHANNEL_RECEIVED},
        {{0}, 8, false, CHANNEL_BROKEN},
        {{CHANNEL_MOST_BYTES + 1}, 8, false, CHANNEL_BROKEN},
        {{4}, 2, true, CHANNEL_BROKEN},
        {{4}, 7, true, CHANNEL_BROKEN},
        {{4}, 7, false, CHANNEL_BROKEN},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        auto_pair pair = open_pair();
        if (!is_stream(pair.ours))
            skip();
        assert_int_equal(write(pair.ours, cases[i].frame, cases[i].sent), cases[i].sent);
        if (cases[i].closes)
            fd_close(&pair.ours);
        assert_int_equal(next_receipt(pair.theirs), cases[i].receipt);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(messages_keep_their_bounds_their_order_and_their_own_descriptors),
        cmocka_unit_test(a_message_past_a_limit_is_not_sent),
        cmocka_unit_test(an_end_that_has_stopped_sending_still_receives),
        cmocka_unit_test(what_a_closed_end_sent_is_kept_and_a_send_to_it_raises_no_signal),
        cmocka_unit_test(a_full_channel_takes_no_part_of_a_message_even_if_its_end_is_made_to_block),
        cmocka_unit_test(both_ends_wait_for_each_other),
        cmocka_unit_test(too_many_descriptors_break_a_message_and_none_stays_open),
        cmocka_unit_test(a_frame_that_is_empty_too_long_cut_short_or_held_back_is_broken),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
